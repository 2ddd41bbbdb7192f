//! Plain records of what happened in a frame. Workers write them; pictures, files and the window read them.

mod detail;
mod lanes;
mod saving;
mod schedule;
mod snapshot;
mod stats;
mod time_split;
mod workload;

pub use detail::*;
pub use lanes::*;
pub use saving::*;
pub use schedule::*;
pub use snapshot::*;
pub use stats::*;
pub use time_split::{Breakdown, Latencies, TimeSplit};
pub use workload::*;
