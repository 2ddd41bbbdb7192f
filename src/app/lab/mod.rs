//! Experiments: one run and its report, lessons, sweeps over options, the papers' figures, and forecasts
//! for more cores than there are.
//!
//! The last three rest on one path. A [`Setup`] is run some number of times, each [`Run`] goes into a
//! journal as it ends, and the [`Results`] become a document of charts and tables.

#[cfg(feature = "game")]
pub mod calibration;
#[cfg(feature = "game")]
mod ceiling;
mod document;
mod estimate;
#[cfg(feature = "game")]
pub mod forecast;
#[cfg(feature = "game")]
mod hardware;
mod journal;
mod machine;
mod metric;
mod outputs;
#[cfg(feature = "game")]
pub mod paper;
pub mod race;
mod results;
mod runner;
mod setup;
#[cfg(test)]
mod soak;
pub mod sweep;
#[cfg(test)]
mod tests;

pub use document::Table;
pub use journal::make_folder;
#[cfg(feature = "game")]
pub use machine::Machine;
pub use metric::Metric;
pub use outputs::REPORT_FILE;
pub use results::{Results, Run};
pub use runner::{Advance, Event, Watch};
pub use setup::{Setup, plain};
