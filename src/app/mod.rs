//! What people do with the engine: the library's `Simulation`, experiments, lessons, the window and the command line.

pub mod cli;
pub mod lab;
pub mod learn;
pub mod live;
pub mod simulation;
#[cfg(feature = "window")]
pub mod ui;
