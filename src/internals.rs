//! What this project's benchmarks need of the private modules. It promises nothing.

pub use crate::app::lab::paper::cascade::chain::{Chain, Wiring};
pub use crate::app::lab::paper::cascade::{BATCHES, INSTRUCTIONS, ITEMS};
pub use crate::app::lab::paper::scenes::pile::{
    BODIES as PILE_BODIES, Pile, STEPS as PILE_STEPS, Way as PileWay,
};
pub use crate::app::lab::paper::simq::pair::Pair;
pub use crate::app::lab::paper::simq::{ENTITIES, STEP_INSTRUCTIONS};
pub use crate::app::live::{Command, History, Live};
#[cfg(feature = "window")]
pub use crate::app::ui::BrushRig;
#[cfg(feature = "window")]
pub use crate::app::ui::Textures;
#[cfg(feature = "window")]
pub use crate::app::ui::paint;
pub use crate::engine::config::Choice;
pub use crate::engine::edit::{Landscape, Recipe};
pub use crate::engine::probe::{FrameStats, Snapshot};
pub use crate::engine::server::{Change, Plan, Server, Switch};
pub use crate::engine::sync::strategies;
pub use crate::engine::world::{Bitmap, Cell, Map, Scenario};
pub use crate::services::formats::{load_map, write_map};
pub use crate::services::persist::comparison::{Measurement, Workload, measure};
pub use crate::services::persist::{recover, save};
pub use crate::services::picture::{Area, Heat, Overlay, Overlays, Scene, Viewport};
