//! Checkpoints of an array of records that goes on changing while a background thread writes it.
//! It knows nothing of the game, and builds without this crate's default features.
//!
//! Under every [`Algorithm`], a checkpoint is exactly the array as it was when the checkpoint
//! began, however slow the writer is. They differ in what that costs, and in who pays.
//!
//! ```
//! use synquake::checkpoint::{Algorithm, Checkpointer};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("scores");
//! let mut scores = Checkpointer::new(Algorithm::PingPong, vec![0_u32; 1000])?;
//! scores.set(7, 1);
//! scores.save(&path); // The file is written on another thread.
//! scores.set(7, 2);
//! scores.wait()?;
//!
//! let restored = Checkpointer::<u32>::restore(Algorithm::PingPong, &path)?;
//! assert_eq!((restored.get(7), scores.get(7)), (1, 2));
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! [`Checkpointer::begin`] hands the records to a writer of your own instead.

#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]
#![cfg_attr(not(feature = "game"), allow(dead_code))]

mod cells;
mod checkpointer;
mod copy_on_update;
mod file;
mod naive;
pub(crate) mod pass;
mod ping_pong;
pub(crate) mod store;
mod zigzag;

pub use bytemuck::Pod;
pub use checkpointer::{Checkpointer, Stats};
pub use pass::Checkpoint;
pub use store::Algorithm;

#[cfg(test)]
mod tests;
