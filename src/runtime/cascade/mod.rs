//! A task graph in which a consumer can start before its producer has finished, after Cascade,
//! the environment with which its authors parallelised the game engine Cube 2.
//!
//! A [`Builder`] joins tasks by two kinds of edge. A logical edge ([`NewTask::after`]) holds a task back
//! until another has ended. A dataflow edge is a typed, bounded [`Channel`], whose items travel in
//! batches while their sender is still at work. The [`Graph`] is built once and run any number of times,
//! and each run lends its tasks a context.
//!
//! ```
//! use std::sync::Mutex;
//! use synquake::cascade::Builder;
//!
//! struct World {
//!     heights: Vec<u32>,
//!     peaks: Mutex<Vec<usize>>,
//! }
//!
//! let mut builder = Builder::<World>::new();
//! let peaks = builder.channel::<usize>("peaks", 8);
//! builder.task("search").sends(peaks).for_each(
//!     |world| world.heights.len(),
//!     move |world, place, instance| {
//!         if world.heights[place] > 6 {
//!             instance.send(peaks, place);
//!         }
//!     },
//! );
//! builder.task("list").in_order().receive(peaks, |world, place, _| world.peaks.lock().unwrap().push(place));
//! let mut graph = builder.build()?;
//!
//! let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build()?;
//! let world = World { heights: vec![3, 9, 4, 7, 8], peaks: Mutex::default() };
//! graph.run(&pool, &world);
//! assert_eq!(*world.peaks.lock().unwrap(), [1, 3, 4]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # A full channel
//! A sender that finds a channel full runs the receiver itself, inside [`Instance::send`], and may do so
//! once it is three quarters full. If all its instances are busy, the sender helps further downstream, or
//! waits. So do not send while holding a lock that a task downstream takes.
//!
//! Only if the receiver cannot run there and then, because a logical edge holds it back or it is pinned
//! to a worker that is doing something else, does the channel grow past its capacity. It keeps that room
//! for later runs. No graph can therefore deadlock on its channels, at any number of threads.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod batch;
mod builder;
pub mod cdml;
mod error;
mod graph;
mod instance;
mod plan;
mod queue;
mod recording;
mod state;
mod summary;
#[cfg(test)]
mod tests;
mod wait;
mod worker;

pub use builder::{Builder, Channel, NewTask, Task};
pub use error::{Abandoned, BuildError, TaskError};
pub use graph::{Context, Graph};
pub use instance::Instance;
pub use recording::{EdgeRecord, FlowRecord, Recording, Span, TaskRecord};

/// The most tasks in a graph. A sender may run a whole chain of receivers on its own stack.
pub const MAX_TASKS: usize = 1024;
/// The most items in a batch.
pub const MAX_BATCH: usize = 1 << 16;
/// The most batches that a channel can be made to hold.
pub const MAX_CAPACITY: usize = 1 << 16;

/// Every mutex here guards data that is rebuilt after a panic, so poison means nothing.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
