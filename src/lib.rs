//! SynQuake: a parallel game server to watch, steer and measure.
//!
//! Three libraries know nothing of the game, and build with `default-features = false`: [`stm`],
//! [`checkpoint`] and [`cascade`]. With the feature `sim`, a `Simulation` runs the world that its
//! `Options` describe, and gives a `Report`, and the module `plugin` adds your own algorithms.

// `internals` exports what is otherwise private. The modules of the real API ask for the lint again.
#![cfg_attr(not(feature = "internals"), warn(missing_docs))]
// Much of the game's inner API has only the window, or the nodes, as its caller.
#![cfg_attr(not(all(feature = "window", feature = "cluster")), allow(dead_code, unused_imports))]

// Translations of CDML name the library as any other crate does.
#[cfg(any(test, feature = "sim"))]
extern crate self as synquake;

#[cfg(feature = "sim")]
mod app;
#[cfg(feature = "sim")]
mod engine;
#[cfg(feature = "sim")]
mod error;
#[cfg(all(test, feature = "sim"))]
mod fuzz;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
#[cfg(feature = "sim")]
mod limits;
#[cfg(feature = "sim")]
pub mod plugin;
mod runtime;
#[cfg(feature = "sim")]
mod services;

#[cfg(feature = "sim")]
pub use app::simulation::{
    ActionTimes, AuditReport, Percentiles, Report, SharingReport, Simulation, SizeCount, TaskReport,
    TransactionSizes,
};
#[cfg(feature = "sim")]
pub use engine::config::{
    Actions, CheckpointAlgorithm, Contention, Granularity, Hits, Movement, Options, Parameters, Physics,
    PlacedPlayer, Preset, Protocol, Range, Scheduler, Simulate, Skew, Speeds, TileList,
};
#[cfg(feature = "sim")]
pub use engine::probe::Breakdown;
#[cfg(feature = "sim")]
pub use error::Error;
pub use runtime::{cascade, checkpoint, stm};

/// The manual's examples of the libraries run as tests.
#[cfg(doctest)]
#[doc = concat!(include_str!("../docs/stm.md"), include_str!("../docs/checkpoint.md"))]
struct Manual;
