//! Checkpoints of an array of records that goes on changing while a background thread writes it.
//! It knows nothing of the game, and builds without this crate's default features.
//!
//! Under every [`Algorithm`], a checkpoint is exactly the array as it was when the checkpoint
//! began, however slow the writer is. They differ in what that costs, and in who pays.
//!
//! ```
//! use std::sync::{Arc, Mutex};
//! use synquake::checkpoint::{Algorithm, Checkpointer};
//!
//! let disk = Arc::new(Mutex::new(vec![0_u32; 1000]));
//! let mut scores = Checkpointer::new(Algorithm::PingPong, vec![0_u32; 1000])?;
//! scores.set(7, 1);
//!
//! let file = disk.clone();
//! scores.begin(move |checkpoint| {
//!     // This runs on the writer's thread.
//!     checkpoint.for_each(|(index, score)| file.lock().unwrap()[index] = score);
//!     Ok(())
//! });
//! scores.set(7, 2);
//!
//! scores.wait()?;
//! assert_eq!((disk.lock().unwrap()[7], scores.get(7)), (1, 2));
//! # Ok::<(), std::io::Error>(())
//! ```

#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]
#![cfg_attr(not(feature = "game"), allow(dead_code))]

mod cells;
mod checkpointer;
mod copy_on_update;
mod naive;
pub(crate) mod pass;
mod ping_pong;
pub(crate) mod store;
mod zigzag;

pub use checkpointer::{Checkpointer, Stats};
pub use pass::Checkpoint;
pub use store::Algorithm;

#[cfg(test)]
mod tests;
