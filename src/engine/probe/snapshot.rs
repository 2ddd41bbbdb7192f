//! The world between two frames, frozen, for anyone to draw or write out.

use super::{AuditStatus, FrameDetail, FrameStats, Histograms};
use crate::engine::config::Options;
use crate::engine::world::{Direction, EntityId, Floor, Layout, Map, PipelineEntities, Point, Square};
use std::sync::Arc;

#[derive(Clone)]
pub struct Snapshot {
    /// How many frames the world has run.
    pub frame: u64,
    pub world_hash: u64,
    /// The options in force, with the counts and the depth filled in.
    pub options: Options,
    pub strategy: StrategyView,
    pub map: Arc<Map>,
    pub layout: Arc<Layout>,
    /// The largest connected area, as bots know it: it lags an edit by a few frames.
    pub floor: Arc<Floor>,
    /// By id.
    pub players: Vec<PlayerView>,
    /// Their ids follow the players'.
    pub apples: Vec<AppleView>,
    pub people: PeopleView,
    /// Present while the pipelines are on.
    pub pipeline_entities: Option<PipelineEntities>,
    /// The frame that led here. `None` before the first.
    pub stats: Option<FrameStats>,
    /// What was recorded of that frame, if anything was and no edit has outdated it.
    pub detail: Option<Arc<FrameDetail>>,
    /// Since the last switch of strategy or its settings.
    pub histograms: Histograms,
    /// Present while the audit is on. It starts afresh at a switch of strategy.
    pub audit: Option<AuditStatus>,
}

/// What follows from the strategy that the options name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StrategyView {
    /// The threads that it runs on, which may be fewer than were asked for.
    pub workers: usize,
    pub uses_stm: bool,
    pub is_sound: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlayerView {
    pub at: Point,
    pub life: u8,
    pub speed: u8,
    pub heading: Direction,
    /// The worker that ran its last action, or before any, the one that will run its first.
    pub thread: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AppleView {
    pub at: Point,
    pub food: u8,
}

/// The players that no bot runs, and their guards.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PeopleView {
    pub persons: Vec<PersonView>,
    pub guards: Vec<GuardView>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PersonView {
    /// Unlike the player's id, it lasts.
    pub key: u32,
    pub player: EntityId,
    pub is_away: bool,
    /// Sits at the server's own window.
    pub is_local: bool,
    /// The strength of its guards together.
    pub guards: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GuardView {
    pub square: Square,
    pub strength: u8,
    /// Its owner sits at the server's own window.
    pub is_local: bool,
}
