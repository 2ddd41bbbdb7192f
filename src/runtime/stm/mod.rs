//! Software transactional memory after libTM, as described in *Transactional Memory Support for
//! Scalable and Transparent Parallelization of Multiplayer Games* (Lupei et al.). It knows nothing
//! of the game, and builds without this crate's default features.
//!
//! Under every [`Protocol`], a transaction never acts on an inconsistent view, nothing deadlocks,
//! and nothing starves: a transaction that has aborted 8 times runs alone.
//!
//! # A bank
//!
//! ```
//! use synquake::stm::{Config, Stm};
//!
//! let stm = Stm::new(Config::default());
//! let accounts: Vec<_> = (0..10).map(|_| stm.shared(100_i64)).collect();
//!
//! std::thread::scope(|scope| {
//!     for teller in 0..4 {
//!         let (stm, accounts) = (&stm, &accounts);
//!         scope.spawn(move || {
//!             let mut worker = stm.worker().expect("there are 8 seats");
//!             for turn in 0..1000 {
//!                 let (from, to) = (&accounts[turn % 10], &accounts[(turn + teller + 1) % 10]);
//!                 worker.atomically(|transaction| {
//!                     let amount = transaction.read(from)? / 2;
//!                     let (left, grown) = (transaction.read(from)? - amount, transaction.read(to)? + amount);
//!                     transaction.write(from, left)?;
//!                     transaction.write(to, grown)
//!                 });
//!             }
//!             assert_eq!(worker.stats().commits, 1000);
//!         });
//!     }
//! });
//!
//! let mut auditor = stm.worker().expect("the tellers have left");
//! let total: i64 = auditor.atomically(|transaction| accounts.iter().map(|account| transaction.read(account)).sum());
//! assert_eq!(total, 1000);
//! ```

#![warn(missing_docs)]
#![cfg_attr(not(feature = "game"), allow(dead_code))]

mod config;
pub(crate) mod engine;
mod memory;
pub(crate) mod stats;
mod transaction;
mod variable;

pub use config::{Config, Contention, Protocol, Readers};
pub use engine::Abort;
pub use memory::{Stm, Worker};
pub use stats::{Cause, Histogram, Stats};
pub use transaction::Transaction;
pub use variable::{Private, Shared, Word};

#[cfg(test)]
mod tests;
