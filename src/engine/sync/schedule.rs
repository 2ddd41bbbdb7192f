//! A way to hold a thread before each step of the real strategy code, so that a person or a test
//! can choose the interleaving.

use crate::engine::config::{SharedOperation, Work};
use crate::engine::game::{Access, ActionBuffers};
use crate::engine::probe::{AbortCause, Contested};
use crate::engine::world::{Entity, EntityId, NodeId, Point, Rect, charge};

/// What a thread is about to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum YieldPoint {
    Lock(Contested),
    Query(Rect),
    Read(Entity),
    Write(Entity, u8),
    Move(Entity, Point),
    /// Begin to commit, by locking what it has written.
    Commit,
    /// Within a commit: check that what it has read still holds.
    Validate,
    /// Within a commit that can no longer fail: make its writes, and unlock.
    WriteBack,
    Unlock,
    /// These three are a script's.
    TryLock(NodeId),
    Release(NodeId),
    Shared(SharedOperation),
    /// One atomic operation, inside another step.
    Atomic,
    /// Look again at what it is waiting for.
    Wait,
}

/// What came of the step that a thread just took.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    Entities(Vec<Entity>),
    Amount(u8),
    Aborted(AbortCause),
    Number(i64),
    /// A try at a lock, or a compare-and-swap, has failed.
    Refused,
    /// A plug-in has locked this part of the map.
    Locked(Rect),
}

/// A lock or an ownership record that an action has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hold {
    pub player: EntityId,
    pub over: Contested,
    /// It has only left a reader's mark.
    pub is_shared: bool,
}

pub trait Schedule {
    /// Returns when `thread` may take the step.
    fn before(&self, thread: usize, step: YieldPoint);
    fn found(&self, thread: usize, finding: Finding);
    /// A script has come to this line.
    fn reached(&self, line: usize);
}

/// One thread's view of the schedule, if there is one.
#[derive(Clone, Copy)]
pub struct Yielder<'a> {
    pub schedule: Option<&'a dyn Schedule>,
    pub thread: usize,
}

impl Yielder<'_> {
    #[inline]
    pub fn before(self, step: YieldPoint) {
        if let Some(schedule) = self.schedule {
            schedule.before(self.thread, step);
        }
    }

    #[inline]
    pub fn found(self, finding: impl FnOnce() -> Finding) {
        if let Some(schedule) = self.schedule {
            schedule.found(self.thread, finding());
        }
    }
}

/// An access whose every use passes the schedule.
pub struct Stepped<'a, A>(pub Yielder<'a>, pub &'a mut A);

impl<A: Access> Access for Stepped<'_, A> {
    type Conflict = A::Conflict;

    #[inline]
    fn query(&mut self, area: Rect) -> Result<&[Entity], A::Conflict> {
        self.0.before(YieldPoint::Query(area));
        charge(Work::Query, 1);
        self.1.query(area).inspect(|entities| self.0.found(|| Finding::Entities(entities.to_vec())))
    }

    #[inline]
    fn read(&mut self, entity: Entity) -> Result<u8, A::Conflict> {
        self.0.before(YieldPoint::Read(entity));
        self.1.read(entity).inspect(|&amount| self.0.found(|| Finding::Amount(amount)))
    }

    #[inline]
    fn write(&mut self, entity: Entity, amount: u8) -> Result<(), A::Conflict> {
        self.0.before(YieldPoint::Write(entity, amount));
        self.1.write(entity, amount)
    }

    #[inline]
    fn relocate(&mut self, entity: Entity, to: Point) -> Result<(), A::Conflict> {
        self.0.before(YieldPoint::Move(entity, to));
        self.1.relocate(entity, to)
    }

    #[inline(always)]
    fn buffers(&mut self) -> &mut ActionBuffers {
        self.1.buffers()
    }
}
