//! Concurrency, with no knowledge of the game.

pub mod cascade;
pub mod checkpoint;
pub mod primitives;
#[cfg(feature = "game")]
pub mod simq;
pub mod stm;
