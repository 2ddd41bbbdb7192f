//! Concurrency, with no knowledge of the game.

pub mod cascade;
pub mod checkpoint;
pub mod primitives;
#[cfg(feature = "sim")]
pub mod simq;
#[cfg(feature = "sim")]
pub mod simulator;
pub mod stm;
