//! What each thread of the stepper has read, has written and holds, in the attempt that it is making.

use super::{Entry, Stepper};
use crate::engine::probe::Contested;
use crate::engine::sync::{Finding, Hold, YieldPoint};
use crate::engine::world::{EntityId, Point, Rect};

/// A member of a read set or of a write set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Datum {
    /// Who is in this box.
    Area(Rect),
    /// Life or food, with the value.
    Amount(EntityId, u8),
    Place(Point),
}

impl Stepper {
    /// The entries of its latest attempt.
    fn attempt(&self, thread: usize) -> impl Iterator<Item = &Entry> {
        let start = self.entries.iter().rposition(|entry| entry.thread == thread && entry.is_aborted());
        self.entries[start.map_or(0, |abort| abort + 1)..].iter().filter(move |entry| entry.thread == thread)
    }

    pub fn read_set(&self, thread: usize) -> Vec<Datum> {
        // With atomic operations as steps, a read's value comes some entries after it.
        let (mut reads, mut asked) = (Vec::new(), None);
        for entry in self.attempt(thread) {
            asked = Some(entry.step).filter(|&step| step != YieldPoint::Atomic).or(asked);
            reads.extend(entry.findings.iter().filter_map(|finding| match (asked?, finding) {
                (YieldPoint::Query(area), Finding::Entities(_)) => Some(Datum::Area(area)),
                (YieldPoint::Read(entity), &Finding::Amount(amount)) => {
                    Some(Datum::Amount(entity.id(), amount))
                }
                _ => None,
            }));
        }
        reads
    }

    pub fn write_set(&self, thread: usize) -> Vec<Datum> {
        let written = |entry: &Entry| match entry.step {
            YieldPoint::Write(entity, amount) => Some(Datum::Amount(entity.id(), amount)),
            YieldPoint::Move(_, to) => Some(Datum::Place(to)),
            _ => None,
        };
        self.attempt(thread).filter(|entry| entry.succeeded()).filter_map(written).collect()
    }

    fn is_under_way(&self, thread: usize) -> bool {
        self.threads[thread].next.is_some()
    }

    /// Every lock and ownership record that is held, as far as the steps or the strategy tell.
    pub fn holds(&self) -> Vec<Hold> {
        let (mut holds, is_script) = (self.workers.holds(), self.setup.options.scripts.sync.is_some());
        for (thread, request) in
            self.setup.stage.requests().iter().enumerate().filter(|it| self.is_under_way(it.0))
        {
            // A script's locks outlast an abort. Reader-writer locks are shared until an action has aborted.
            let entries: Vec<_> =
                if is_script { self.entries_of(thread).collect() } else { self.attempt(thread).collect() };
            let is_shared =
                self.info.can_abort && !is_script && !self.entries_of(thread).any(Entry::is_aborted);
            let hold = |over| Hold { player: request.player.id(), over, is_shared };
            for entry in entries.into_iter().filter(|entry| entry.succeeded()) {
                match entry.step {
                    YieldPoint::Lock(over) => holds.push(hold(over)),
                    YieldPoint::TryLock(leaf) => holds.push(hold(Contested::Node(leaf))),
                    YieldPoint::Release(leaf) => holds.retain(|&it| it != hold(Contested::Node(leaf))),
                    _ => {}
                }
            }
        }
        holds
    }

    /// The parts of the map that a plug-in says it has locked for `thread`.
    pub fn locked_areas(&self, thread: usize) -> Vec<Rect> {
        let is_told = self.is_under_way(thread) && self.setup.options.scripts.sync.is_none();
        let findings = self.attempt(thread).filter(|_| is_told).flat_map(|entry| &entry.findings);
        findings
            .filter_map(|finding| if let Finding::Locked(area) = finding { Some(*area) } else { None })
            .collect()
    }
}
