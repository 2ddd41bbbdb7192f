//! Software transactional memory: threads share ordinary values, and change several at once with no locks to order.
//!
//! ```
//! use synquake::stm::{Shared, atomically, try_atomically};
//!
//! let (ours, theirs) = (Shared::new(100), Shared::new(0));
//! let pay = |amount: i64| {
//!     try_atomically(|t| {
//!         t.update(&theirs, |balance| balance + amount)?;
//!         let left = t.read(&ours)? - amount;
//!         if left < 0 {
//!             return t.fail("too little money"); // The write above is undone.
//!         }
//!         t.write(&ours, left)
//!     })
//! };
//! let payments = std::thread::scope(|scope| [scope.spawn(|| pay(70)), scope.spawn(|| pay(70))].map(|it| it.join().unwrap()));
//! assert!(payments.contains(&Ok(())) && payments.contains(&Err("too little money")));
//! assert_eq!(atomically(|t| Ok((t.read(&ours)?, t.read(&theirs)?))), (30, 70));
//! ```
//!
//! A [`Shared`] holds any value that is `Clone + Send + Sync + 'static`. [`Transaction::retry`] waits until something
//! changes. [`Map`], [`OrderedMap`] and [`Queue`] are collections. An [`Stm`] of your own chooses the [`Protocol`].
//!
//! Under every protocol, a transaction never acts on an inconsistent view, nothing deadlocks, and nothing starves: a
//! transaction that has aborted 8 times runs alone.
//!
//! It follows libTM, as described in *Transactional Memory Support for Scalable and Transparent Parallelization of
//! Multiplayer Games* (Lupei et al.). It builds without this crate's default features.

#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]
#![cfg_attr(not(feature = "game"), allow(dead_code))]

mod config;
pub(crate) mod engine;
mod entry;
mod fallible;
mod map;
mod memory;
mod ordered_map;
mod queue;
mod reclamation;
mod seats;
mod sleepers;
pub(crate) mod stats;
mod transaction;
mod value;
mod variable;
mod worker;
mod write_set;

pub use config::{Config, Contention, Protocol, Readers};
pub use engine::Abort;
pub use entry::{Builder, Stm, atomically, drop_old_values, try_atomically};
pub use fallible::Fallible;
pub use map::Map;
pub use ordered_map::OrderedMap;
pub use queue::Queue;
pub use stats::{Cause, Histogram, Stats};
pub use transaction::Transaction;
pub use value::Value;
pub use variable::{Private, Shared, Word};
pub use worker::Worker;

#[cfg(test)]
mod tests;
