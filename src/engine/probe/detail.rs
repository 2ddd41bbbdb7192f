//! What the workers record in a frame that someone will look at. Times count from the frame's start.

use super::{AbortCause, FrameSchedule};
use crate::engine::world::{Direction, Entity, EntityId, NodeId, Point, Rect};
use smallvec::SmallVec;
use std::ops::Range;

/// One recorded frame.
#[derive(Clone, Debug, Default)]
pub struct FrameDetail {
    /// One for each player, by id.
    pub actions: Vec<ActionRecord>,
    pub conflicts: Vec<ConflictRecord>,
    /// Conflicts past the limit, which were counted but not recorded.
    pub conflicts_dropped: u64,
    /// Each worker's stages, by thread. The gaps between them were spent at barriers.
    pub stages: Vec<Vec<StageSpan>>,
    /// The same by task, with the graph that ordered them.
    pub schedule: Option<FrameSchedule>,
    /// What went wrong for want of synchronisation.
    pub anomalies: Vec<Anomaly>,
    /// How the overlaps among them came about, unless that was in a frame which was not recorded.
    pub origins: Vec<std::sync::Arc<OverlapOrigin>>,
    /// Present under the balancer that builds one.
    pub graph: Option<LocalityGraph>,
    /// The players in the order in which their actions took effect, if tickets were drawn.
    pub order: Vec<EntityId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Requests,
    Admin,
    Replies,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StageSpan {
    pub stage: Stage,
    pub time_ns: Range<u64>,
}

/// One action, as it finally ran.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ActionRecord {
    pub player: EntityId,
    pub thread: u8,
    /// From its first attempt to its end, with every wait and abort.
    pub time_ns: Range<u64>,
    pub from: Point,
    /// The usual action's are kept inline, since a frame may have 100,000 actions.
    pub sub_actions: SmallVec<[SubAction; 2]>,
    /// Those whose life or food an eat, an attack or a shot read, and what it won from each.
    pub contacts: SmallVec<[Contact; 1]>,
    /// The expanded area of interest: a box round every way that the action could have gone.
    pub area_of_interest: Rect,
    /// What a locking strategy held for it: whole leaves, or the whole map.
    pub locked: Option<Rect>,
    /// How long it held that.
    pub held_ns: u64,
    pub waits: u32,
    pub aborts: u32,
}

impl ActionRecord {
    pub fn sub_actions(&self) -> impl Iterator<Item = &SubAction> {
        self.sub_actions.iter()
    }

    /// Where the player ended up.
    pub fn to(&self) -> Point {
        let ends = self.sub_actions().filter_map(|sub_action| match sub_action.kind {
            SubActionKind::Move { to, .. } => Some(to),
            _ => None,
        });
        ends.last().unwrap_or(self.from)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SubAction {
    pub kind: SubActionKind,
    /// The box that it asked about.
    pub asked: Rect,
    /// The part of that box on which its outcome depended: a move ignores all past what stopped it.
    pub touched: Rect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubActionKind {
    Move {
        direction: Direction,
        to: Point,
        stopped: bool,
    },
    Eat(Option<Contact>),
    Attack(Option<Contact>),
    Shoot(Option<Contact>),
    /// Life put into a guard, taken back, or fought over.
    Guard(Option<Contact>),
    /// An eat or an attack that hit all within reach: how many it found, and the life that it won in all.
    HitAll {
        verb: crate::engine::config::Verb,
        targets: u32,
        gained: i32,
    },
    Look,
}

/// What an eat, attack or shot found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contact {
    pub target: Entity,
    /// Life that the player won from the target: 1, -1, or 0 if neither was written.
    pub gained: i8,
}

/// One wait or abort.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConflictRecord {
    pub kind: ConflictKind,
    /// Whose action lost the time, and on which thread.
    pub player: EntityId,
    pub thread: u8,
    /// Whose action was in the way, if that is known. Its record has its thread.
    pub other: Option<EntityId>,
    pub over: Contested,
    /// The time lost: the wait, or the attempt that was thrown away.
    pub time_ns: Range<u64>,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConflictKind {
    Wait,
    Abort(AbortCause),
}

/// What two actions met over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contested {
    /// The global lock, or a transaction that ran alone.
    World,
    /// A leaf or inner node: its lock, or its list of entities.
    Node(NodeId),
    Entity(Entity),
}

/// Whether a conflict had to happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// True sharing: `writer` moved into or out of a place on which the other's outcome depended.
    MovedInTheWay { writer: EntityId },
    /// True sharing: `writer` changed the life or food of `entity`, which the other read.
    ChangedAmount { writer: EntityId, entity: EntityId },
    /// False sharing: the two only wanted the same lock.
    SharedLock,
    /// False sharing: the two only used the same areanode or list.
    SharedGridUnit,
    /// False sharing: one merely scanned past what the other wrote.
    ScannedPast,
    /// The other party is not known, so there is nothing to compare.
    Unknown,
}

impl Verdict {
    /// `None` when there is no verdict.
    pub fn is_true_sharing(self) -> Option<bool> {
        match self {
            Self::MovedInTheWay { .. } | Self::ChangedAmount { .. } => Some(true),
            Self::SharedLock | Self::SharedGridUnit | Self::ScannedPast => Some(false),
            Self::Unknown => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anomaly {
    /// Two solid things in one place.
    Overlap(Entity, Entity),
    /// The entity's life or food is off by `error` from what the frame's actions added and took.
    LostUpdate { entity: Entity, error: i32 },
    /// Two threads changed a list at once, and the entity fell out of the tree.
    Unlinked(Entity),
}

/// The actions that made an overlap, which may have stood for many frames since.
#[derive(Clone, Debug, PartialEq)]
pub struct OverlapOrigin {
    /// Where the two stand now.
    pub pair: (Entity, Entity),
    pub frame: u64,
    /// One for each of the two that is a player.
    pub actions: Vec<ActionRecord>,
}

impl FrameDetail {
    pub fn origin_of(&self, anomaly: Anomaly) -> Option<&OverlapOrigin> {
        self.origins
            .iter()
            .map(|origin| &**origin)
            .find(|it| Anomaly::Overlap(it.pair.0, it.pair.1) == anomaly)
    }

    /// The actions that caused an anomaly, two at most.
    pub fn causes_of(&self, anomaly: Anomaly) -> Vec<&ActionRecord> {
        match anomaly {
            Anomaly::Overlap(..) => {
                self.origin_of(anomaly).into_iter().flat_map(|origin| &origin.actions).collect()
            }
            Anomaly::Unlinked(entity) => self.actions.get(entity.id().index()).into_iter().collect(),
            Anomaly::LostUpdate { entity, .. } => {
                let mut writers = self.actions.iter().filter(|action| action.changes_amount_of(entity.id()));
                let first = writers.next();
                first
                    .into_iter()
                    .chain(writers.find(|other| Some(other.thread) != first.map(|it| it.thread)))
                    .collect()
            }
        }
    }
}

impl ActionRecord {
    fn changes_amount_of(&self, entity: EntityId) -> bool {
        self.contacts
            .iter()
            .any(|contact| contact.gained != 0 && [self.player, contact.target.id()].contains(&entity))
    }
}

/// The locality balancer's view of the map.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LocalityGraph {
    /// Neighbouring leaves, with the possible conflicts across their border.
    pub edges: Vec<(NodeId, NodeId, u32)>,
    /// The leaves of each connected component that has an edge.
    pub components: Vec<Vec<NodeId>>,
}
