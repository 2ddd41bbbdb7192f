//! Writes out a recorded action as the steps that its strategy takes.

use super::recording::{Frame, Lists};
use super::script::{Memory, ModelOp, Place, Script};
use crate::engine::config::{Granularity, Options, Protocol};
use crate::engine::probe::{ActionRecord, SubActionKind};
use crate::engine::sync::{Concurrency, StrategyInfo};
use crate::engine::world::{Entity, NodeId, Point, Rect};
use std::ops::Range;

/// Entries of a list, or ownership records, in a cache line.
const PER_LINE: usize = 8;
/// Units whose reader marks share a line.
const MARKS_PER_LINE: usize = 64;

/// The families of strategy that the model tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Unguarded,
    GlobalLock,
    LeafLocks { shares: bool },
    Stm { granularity: Granularity, visible_readers: bool },
    Precise,
    Regions,
}

impl Family {
    pub fn of(info: &StrategyInfo, options: &Options) -> Self {
        match info {
            _ if info.name == "global-lock" => Self::GlobalLock,
            _ if info.concurrency == Concurrency::ByRegion => Self::Regions,
            _ if info.uses_stm => {
                Self::Stm { granularity: options.granularity, visible_readers: options.stm != Protocol::Tl2 }
            }
            _ if info.holds_locks => Self::LeafLocks { shares: info.can_abort },
            _ if info.can_abort => Self::Precise,
            _ => Self::Unguarded,
        }
    }
}

/// One word that an action changes.
#[derive(Clone, Copy)]
struct Write {
    node: NodeId,
    at: Point,
    /// In the list: 0 is its header. With `amount`, the entity's entry, which itself stays as it is.
    word: usize,
    amount: Option<u32>,
}

struct Writer<'a> {
    family: Family,
    lists: &'a Lists<'a>,
    memory: &'a mut Memory,
    script: Script,
}

pub fn write(frame: &Frame, family: Family, memory: &mut Memory) -> Script {
    let lists = Lists::of(&frame.before);
    let mut writer = Writer { family, lists: &lists, memory, script: Script::default() };
    for (action, &cost) in frame.detail.actions.iter().zip(&frame.costs_ns) {
        let first = writer.script.steps.len();
        writer.action(action, cost, frame.before.options.always_write);
        writer.script.actions.push(first..writer.script.steps.len());
        writer.view(action.to());
    }
    writer.script
}

impl Writer<'_> {
    fn action(&mut self, action: &ActionRecord, cost_ns: f64, always_write: bool) {
        let (layout, writes) = (self.lists.layout, self.writes(action, always_write));
        let held = self.opening_locks(action, &writes);
        held.iter().for_each(|&(place, shared)| self.lock(place, shared));
        let mut scans = Vec::new();
        for asked in action.sub_actions().map(|sub_action| sub_action.asked) {
            layout.nodes_near(asked, |node| scans.push((node, asked)));
        }
        // The cost is spread over the scans by the lines that each one reads, and a last share is the commit's.
        let weight = |node| (2 + self.lists.of_node(node).len() / PER_LINE) as f64;
        let weights: Vec<f64> = scans.iter().map(|&(node, _)| weight(node)).collect();
        let share = cost_ns / (2.0 + weights.iter().sum::<f64>());
        for (&(node, asked), weight) in scans.iter().zip(weights) {
            self.scan(node, asked, weight * share);
        }
        let contacts = contacts(action).flat_map(|(target, _)| [action.player.0, target.id().0]);
        self.load(contacts.map(Place::Amount));
        self.commit(&scans, &writes, 2.0 * share);
        held.iter().for_each(|&(place, _)| self.unlock(place));
    }

    fn writes(&self, action: &ActionRecord, always_write: bool) -> Vec<Write> {
        let (lists, to, player) = (self.lists, action.to(), Entity::new(action.player, action.from));
        let entry = |thing: Entity| Write {
            node: lists.layout.home_of(thing.at()),
            at: thing.at(),
            word: 1 + lists.slots[thing.id().index()],
            amount: None,
        };
        let (own, onto, mut writes) = (entry(player), lists.layout.home_of(to), Vec::new());
        if onto != own.node {
            let (arrival, end) = (Write { node: onto, at: to, ..own }, |node| lists.of_node(node).len());
            writes.extend([own.word, 0, end(own.node)].map(|word| Write { word, ..own }));
            writes.extend([0, 1 + end(onto)].map(|word| Write { word, ..arrival }));
        } else if to != action.from || always_write {
            writes.extend([own, Write { at: to, ..own }]);
        }
        for (target, _) in contacts(action).filter(|&(_, gained)| gained != 0) {
            writes.extend([player, target].map(|thing| Write { amount: Some(thing.id().0), ..entry(thing) }));
        }
        writes
    }

    /// What is held from the action's start to its end, and whether it is shared.
    fn opening_locks(&self, action: &ActionRecord, writes: &[Write]) -> Vec<(Place, bool)> {
        let (layout, mut leaves) = (self.lists.layout, Vec::new());
        match self.family {
            Family::GlobalLock => vec![(Place::World, false)],
            Family::LeafLocks { shares } => {
                layout.leaves_under(action.area_of_interest, |leaf| leaves.push(leaf));
                leaves.sort_unstable();
                let is_written = |leaf| writes.iter().any(|write| layout.leaf_at(write.at) == leaf);
                leaves.into_iter().map(|leaf| (Place::Lock(leaf), shares && !is_written(leaf))).collect()
            }
            _ => Vec::new(),
        }
    }

    fn scan(&mut self, node: NodeId, asked: Rect, work_ns: f64) {
        let (length, is_leaf) = (self.lists.of_node(node).len(), self.lists.layout.is_leaf(node));
        let mut places: Vec<Place> = (0..=length / PER_LINE).map(|line| Place::List(node, line)).collect();
        let is_locked = self.family == Family::LeafLocks { shares: false } && !is_leaf && length > 0;
        match self.family {
            Family::Stm { visible_readers, .. } => {
                let units = self.unit(length);
                if visible_readers {
                    self.store((0..=units / MARKS_PER_LINE).map(|group| Place::Marks(node, group)));
                    self.script.steps.push(ModelOp::Validate);
                }
                places.extend((0..=units / PER_LINE).map(|line| Place::Records(node, line)));
                self.script.steps.push(ModelOp::Depend(node, None));
            }
            Family::Precise => {
                places.push(Place::Lock(node));
                self.script.steps.push(ModelOp::Depend(node, Some(asked)));
            }
            _ if is_locked => self.lock(Place::Lock(node), false),
            _ => {}
        }
        self.load(places);
        self.script.steps.push(ModelOp::Work(work_ns));
        if is_locked {
            self.unlock(Place::Lock(node));
        }
    }

    /// The STM's unit, within its node, that guards a word of a list.
    fn unit(&self, word: usize) -> usize {
        match self.family {
            Family::Stm { granularity: Granularity::Word, .. } => 2 * word,
            Family::Stm { granularity: Granularity::Entity, .. } => word,
            _ => 0,
        }
    }

    fn commit(&mut self, scans: &[(NodeId, Rect)], writes: &[Write], work_ns: f64) {
        let (family, layout) = (self.family, self.lists.layout);
        let needs_lock = |write: &&Write| match family {
            Family::Precise => true,
            Family::Regions => write.amount.is_none(),
            Family::LeafLocks { .. } => write.amount.is_none() && !layout.is_leaf(write.node),
            _ => false,
        };
        let mut nodes: Vec<NodeId> = writes.iter().filter(needs_lock).map(|write| write.node).collect();
        nodes.sort_unstable();
        nodes.dedup();
        nodes.iter().for_each(|&node| self.lock(Place::Lock(node), false));
        let mut stores: Vec<Place> = writes
            .iter()
            .map(|write| write.amount.map_or(Place::List(write.node, write.word / PER_LINE), Place::Amount))
            .collect();
        match family {
            Family::Stm { visible_readers, .. } => {
                let records: Vec<_> = writes
                    .iter()
                    .map(|write| Place::Records(write.node, self.unit(write.word) / PER_LINE))
                    .collect();
                self.store(records);
                if visible_readers {
                    let marks = |&(node, _): &(NodeId, Rect)| {
                        (0..=self.unit(self.lists.of_node(node).len()) / MARKS_PER_LINE)
                            .map(move |group| Place::Marks(node, group))
                    };
                    stores.extend(scans.iter().flat_map(marks));
                } else {
                    self.store(writes.first().map(|_| Place::World));
                }
            }
            Family::Precise => self.load(scans.iter().map(|&(node, _)| Place::Lock(node))),
            _ => {}
        }
        if matches!(family, Family::Stm { .. } | Family::Precise) {
            // By word, life and food have units of their own, which a scan does not read.
            let by_word = matches!(family, Family::Stm { granularity: Granularity::Word, .. });
            let published = writes.iter().filter(|write| !by_word || write.amount.is_none());
            self.script.steps.push(ModelOp::Validate);
            self.script.steps.extend(published.map(|write| ModelOp::Publish(write.node, write.at)));
        }
        self.store(stores);
        self.script.steps.push(ModelOp::Work(work_ns));
        nodes.iter().for_each(|&node| self.unlock(Place::Lock(node)));
    }

    fn view(&mut self, at: Point) {
        let (area, lists, mut places) =
            (at.body().grown(crate::engine::config::Workload::BOTS.sight as i32), self.lists, Vec::new());
        lists.layout.nodes_near(area, |node| {
            let things = lists.of_node(node);
            places.extend((0..=things.len() / PER_LINE).map(|line| Place::List(node, line)));
            places.extend(
                things
                    .iter()
                    .filter(|thing| thing.body().overlaps(area))
                    .map(|thing| Place::Amount(thing.id().0)),
            );
        });
        let lines = self.lines(places);
        self.script.views.push(lines);
    }

    fn lines(&mut self, places: impl IntoIterator<Item = Place>) -> Range<usize> {
        let first = self.script.lines.len();
        self.script.lines.extend(places.into_iter().map(|place| self.memory.line(place)));
        first..self.script.lines.len()
    }

    fn load(&mut self, places: impl IntoIterator<Item = Place>) {
        let lines = self.lines(places);
        self.script.steps.extend((!lines.is_empty()).then_some(ModelOp::Load(lines)));
    }

    fn store(&mut self, places: impl IntoIterator<Item = Place>) {
        let lines = self.lines(places);
        self.script.steps.extend((!lines.is_empty()).then_some(ModelOp::Store(lines)));
    }

    fn lock(&mut self, place: Place, shared: bool) {
        self.script.steps.push(ModelOp::Lock { lock: self.memory.line(place), shared });
    }

    fn unlock(&mut self, place: Place) {
        self.script.steps.push(ModelOp::Unlock(self.memory.line(place)));
    }
}

/// What the action ate, fought or shot, and the life that it won.
fn contacts(action: &ActionRecord) -> impl Iterator<Item = (Entity, i8)> {
    action.sub_actions().filter_map(|sub_action| match sub_action.kind {
        SubActionKind::Move { .. } | SubActionKind::HitAll { .. } | SubActionKind::Look => None,
        SubActionKind::Eat(contact)
        | SubActionKind::Attack(contact)
        | SubActionKind::Shoot(contact)
        | SubActionKind::Guard(contact) => contact.map(|contact| (contact.target, contact.gained)),
    })
}
