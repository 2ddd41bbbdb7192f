//! A way to hold a thread before each step of the real strategy code, so that a person or a test
//! can choose the interleaving.

use crate::engine::game::Access;
use crate::engine::probe::{AbortCause, Contested};
use crate::engine::world::{Point, Rect, Thing};

/// What a thread is about to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Lock(Contested),
    Query(Rect),
    Read(Thing),
    Write(Thing, u8),
    Move(Thing, Point),
    Commit,
    Unlock,
    /// Look again at what it is waiting for.
    Wait,
}

/// What came of the step that a thread just took.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    Things(Vec<Thing>),
    Amount(u8),
    Aborted(AbortCause),
}

pub trait Gate: Sync {
    /// Returns when `thread` may take the step. It may unwind instead, to end a thread that is stuck.
    fn before(&self, thread: usize, step: Step);
    fn found(&self, thread: usize, finding: Finding);
}

/// One thread's view of the gate, if there is one.
#[derive(Clone, Copy)]
pub struct Usher<'a> {
    pub gate: Option<&'a dyn Gate>,
    pub thread: usize,
}

impl Usher<'_> {
    #[inline]
    pub fn before(self, step: Step) {
        if let Some(gate) = self.gate {
            gate.before(self.thread, step);
        }
    }

    #[inline]
    pub fn found(self, finding: impl FnOnce() -> Finding) {
        if let Some(gate) = self.gate {
            gate.found(self.thread, finding());
        }
    }
}

/// An access whose every use passes the gate.
pub struct Gated<'a, A>(pub Usher<'a>, pub &'a mut A);

impl<A: Access> Access for Gated<'_, A> {
    type Conflict = A::Conflict;

    #[inline]
    fn query(&mut self, area: Rect) -> Result<&[Thing], A::Conflict> {
        self.0.before(Step::Query(area));
        self.1.query(area).inspect(|things| self.0.found(|| Finding::Things(things.to_vec())))
    }

    #[inline]
    fn read(&mut self, thing: Thing) -> Result<u8, A::Conflict> {
        self.0.before(Step::Read(thing));
        self.1.read(thing).inspect(|&amount| self.0.found(|| Finding::Amount(amount)))
    }

    #[inline]
    fn write(&mut self, thing: Thing, amount: u8) -> Result<(), A::Conflict> {
        self.0.before(Step::Write(thing, amount));
        self.1.write(thing, amount)
    }

    #[inline]
    fn relocate(&mut self, thing: Thing, to: Point) -> Result<(), A::Conflict> {
        self.0.before(Step::Move(thing, to));
        self.1.relocate(thing, to)
    }
}
