//! The areanode tree's contents: for each node, the list of entities that it is the smallest home of.
//!
//! A list is a run of words in one arena, and each word is a whole [`Thing`], so a query is a
//! straight pass over memory. The tree does no locking. Strategies must let only one thread at a
//! time change a list, but may scan one while it changes: see [`List::collect`]. Even without that
//! care nothing here panics or loops, which is what lets `none` run.

use super::{BODY, EntityId, Layout, NodeId, Point, Rect, Thing};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};

/// The smallest block, with its header: one cache line.
const LEAST_BLOCK: usize = 8;
/// Arena words per entity that one frame can use up. A full list moves to a block of twice the
/// size, which costs under 5 words per entry in all, and each entity can be in two lists in a frame.
const GROWTH_PER_ENTITY: usize = 10;

pub struct Tree {
    layout: Arc<Layout>,
    /// Where each node's block begins.
    blocks: Box<[AtomicU32]>,
    /// A block is a header (capacity in the high half, length in the low) and then its entries.
    /// An outgrown block is left as it was until the next rebuild, for whoever is still reading it.
    arena: Box<[AtomicU64]>,
    used: AtomicUsize,
    entities: usize,
}

/// A node's entries, as they stood when its header was read.
#[derive(Clone, Copy)]
pub struct List<'tree> {
    /// Where the header is in the arena. The entries follow it.
    pub block: usize,
    entries: &'tree [AtomicU64],
}

/// The result of a query, kept between queries so that they allocate nothing.
#[derive(Default)]
pub struct Found {
    things: Vec<Thing>,
    count: usize,
}

impl Found {
    #[inline]
    pub fn clear(&mut self) {
        self.count = 0;
    }

    #[inline]
    pub fn things(&self) -> &[Thing] {
        &self.things[..self.count]
    }
}

/// A box, as the least and greatest packed corner of an entity that overlaps it.
#[derive(Clone, Copy, Default)]
pub struct Sieve {
    least: u64,
    most: u64,
}

impl Sieve {
    const SIGNS: u64 = 1 << (Thing::Y_SHIFT - 1) | 1 << (2 * Thing::Y_SHIFT - 1);

    /// `area` must overlap the map.
    #[inline]
    pub fn new(area: Rect) -> Self {
        let pack = |x: i32, y: i32| x.max(0) as u64 | (y.max(0) as u64) << Thing::Y_SHIFT;
        Self {
            least: pack(area.min.x - (BODY - 1), area.min.y - (BODY - 1)),
            most: pack(area.max.x - 1, area.max.y - 1),
        }
    }

    /// Catches just what has its corner at `at`.
    #[inline]
    pub fn only(at: Point) -> Self {
        let corner = Thing::new(EntityId(0), at).0;
        Self { least: corner, most: corner }
    }

    #[inline]
    pub fn catches(self, thing: Thing) -> bool {
        (thing.0.wrapping_sub(self.least) | self.most.wrapping_sub(thing.0)) & Self::SIGNS == 0
    }
}

impl List<'_> {
    #[inline]
    pub fn len(self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn get(self, index: usize) -> Option<Thing> {
        self.entries.get(index).map(|entry| Thing(entry.load(Acquire)))
    }

    #[inline]
    pub fn position(self, thing: Thing) -> Option<usize> {
        self.entries.iter().position(|entry| entry.load(Acquire) == thing.0)
    }

    /// Adds the entries that `sieve` catches to `found`.
    ///
    /// It scans from the end, and a removal fills its gap from the end. An entity that stays in the
    /// list can thus only move towards entries that are still to be read: a scan that races with a
    /// removal may find it twice, but cannot miss it. `Acquire` keeps the loads in that order.
    #[inline]
    pub fn collect(self, sieve: Sieve, found: &mut Found) {
        if found.things.len() < found.count + self.len() {
            found.things.resize(2 * (found.count + self.len()), Thing::default());
        }
        let (things, mut count) = (found.things.as_mut_slice(), found.count);
        // Storing every entry and counting only the caught ones leaves no branch to mispredict.
        for entry in self.entries.iter().rev() {
            let thing = Thing(entry.load(Acquire));
            things[count] = thing;
            count += usize::from(sieve.catches(thing));
        }
        found.count = count;
    }
}

impl Tree {
    /// A tree of entities whose ids are their indexes in `places`.
    pub fn new(layout: Arc<Layout>, places: &[Point]) -> Self {
        let mut tree =
            Self { layout, blocks: Box::default(), arena: Box::default(), used: 0.into(), entities: 0 };
        tree.rebuild(places);
        tree
    }

    /// Links every entity afresh, with room to spare in each list.
    pub fn rebuild(&mut self, places: &[Point]) {
        let mut lengths = vec![0; self.layout.leaf_ids().end as usize];
        places.iter().for_each(|&at| lengths[self.layout.home_of(at).index()] += 1);
        let block_size = |length: usize| (2 * length + 1).next_multiple_of(LEAST_BLOCK);
        // The most that the blocks can need, so that the arena keeps its size while the entities move.
        let size = lengths.len() * LEAST_BLOCK + (2 + 1 + GROWTH_PER_ENTITY) * places.len();
        if self.arena.len() != size {
            self.arena = (0..size).map(|_| AtomicU64::new(0)).collect();
        }
        self.used = 0.into();
        self.entities = places.len();
        self.blocks = lengths
            .iter()
            .map(|&length| AtomicU32::new(self.allocate(block_size(length)).unwrap_or(0) as u32))
            .collect();
        for (id, &at) in (0..).zip(places) {
            self.link(self.layout.home_of(at), Thing::new(EntityId(id), at), |_| ());
        }
    }

    /// Whether another frame's moves are sure to fit. If not, it is time to rebuild.
    pub fn has_room(&self) -> bool {
        self.used.load(Relaxed) + GROWTH_PER_ENTITY * self.entities <= self.arena.len()
    }

    #[inline]
    pub fn layout(&self) -> &Arc<Layout> {
        &self.layout
    }

    pub fn arena_len(&self) -> usize {
        self.arena.len()
    }

    #[inline]
    pub fn list(&self, node: NodeId) -> List<'_> {
        self.list_at(self.blocks[node.index()].load(Acquire) as usize)
    }

    /// The list whose header is at `block`.
    #[inline]
    pub fn list_at(&self, block: usize) -> List<'_> {
        let length = self.arena[block].load(Acquire) as u32 as usize;
        List { block, entries: &self.arena[block + 1..][..length] }
    }

    /// Every entity whose body overlaps `area`, which must overlap the map.
    #[inline]
    pub fn query<'found>(&self, area: Rect, found: &'found mut Found) -> &'found [Thing] {
        let sieve = Sieve::new(area);
        found.clear();
        self.layout.nodes_near(area, |node| self.list(node).collect(sieve, found));
        found.things()
    }

    /// Moves an entity. `on_growth` is told of a list's new block before any reader can reach it.
    #[inline]
    pub fn relocate(&self, thing: Thing, to: Point, on_growth: impl FnOnce(usize)) {
        let (from, onto) = (self.layout.home_of(thing.at()), self.layout.home_of(to));
        if from == onto {
            self.replace(from, thing, Thing::new(thing.id(), to));
        } else {
            self.unlink(from, thing);
            self.link(onto, Thing::new(thing.id(), to), on_growth);
        }
    }

    /// Overwrites an entry of `home`.
    #[inline]
    pub fn replace(&self, home: NodeId, old: Thing, new: Thing) {
        let list = self.list(home);
        if let Some(index) = list.position(old) {
            list.entries[index].store(new.0, Release);
        }
    }

    #[inline]
    pub fn unlink(&self, home: NodeId, thing: Thing) {
        let list = self.list(home);
        if let (Some(index), Some(last)) = (list.position(thing), list.entries.last()) {
            list.entries[index].store(last.load(Relaxed), Release);
            self.set_length(list.block, list.len() - 1);
        }
    }

    #[inline]
    pub fn link(&self, home: NodeId, thing: Thing, on_growth: impl FnOnce(usize)) {
        let mut list = self.list(home);
        if list.len() == self.capacity(list.block) {
            // Only racing threads can use up the arena, and the admin stage relinks after them.
            let Some(block) = self.copy_to_larger_block(list) else { return };
            on_growth(block);
            self.blocks[home.index()].store(block as u32, Release);
            list.block = block;
        }
        self.arena[list.block + 1 + list.len()].store(thing.0, Release);
        self.set_length(list.block, list.len() + 1);
    }

    /// Every entry, with the node that lists it.
    pub fn entries(&self) -> impl Iterator<Item = (NodeId, Thing)> + '_ {
        (1..self.blocks.len() as u32).map(NodeId).flat_map(|node| {
            self.list(node).entries.iter().map(move |entry| (node, Thing(entry.load(Acquire))))
        })
    }

    #[cold]
    fn copy_to_larger_block(&self, list: List<'_>) -> Option<usize> {
        let block = self.allocate(2 * (list.len() + 1))?;
        for (copy, entry) in self.arena[block + 1..].iter().zip(list.entries) {
            copy.store(entry.load(Relaxed), Relaxed);
        }
        self.set_length(block, list.len());
        Some(block)
    }

    fn allocate(&self, size: usize) -> Option<usize> {
        // Relaxed: the counter only hands out ranges. A block is published through `blocks`.
        let block = self.used.fetch_add(size, Relaxed);
        self.arena.get(block..block + size)?[0].store((size as u64 - 1) << 32, Relaxed);
        Some(block)
    }

    #[inline]
    fn capacity(&self, block: usize) -> usize {
        (self.arena[block].load(Relaxed) >> 32) as usize
    }

    #[inline]
    fn set_length(&self, block: usize, length: usize) {
        self.arena[block].store((self.capacity(block) as u64) << 32 | length as u64, Release);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::Dice;

    /// Half of the coordinates fall on or beside a split line.
    fn place(dice: &mut Dice, layout: &Layout) -> Point {
        let mut along = |lines: &[i32]| {
            let last = lines[lines.len() - 1] - BODY;
            let by_line = lines[dice.below(lines.len() as u32) as usize] - dice.below(4) as i32 + 1;
            if dice.percent(50) { by_line.clamp(0, last) } else { dice.below(last as u32 + 1) as i32 }
        };
        Point::new(along(layout.grid_lines().0), along(layout.grid_lines().1))
    }

    #[test]
    fn queries_equal_a_brute_force_scan_while_entities_move() {
        for seed in 0..150 {
            let mut dice = Dice::new(seed);
            let longest = if seed % 10 == 0 { 65_536 } else { 300 };
            let bounds = Rect::new(0, 0, dice.between(2, longest) as i32, dice.between(2, longest) as i32);
            let layout = Arc::new(Layout::new(bounds, Some(dice.below(11))));
            let mut places: Vec<Point> = (0..dice.below(200)).map(|_| place(&mut dice, &layout)).collect();
            let mut tree = Tree::new(layout.clone(), &places);
            for _frame in 0..4 {
                let magnet = place(&mut dice, &layout);
                for (id, at) in (0..).zip(&mut places) {
                    let to = if dice.percent(60) { magnet } else { place(&mut dice, &layout) };
                    tree.relocate(Thing::new(EntityId(id), std::mem::replace(at, to)), to, |_| ());
                }
                for _query in 0..30 {
                    let area = place(&mut dice, &layout).body().grown(dice.below(12) as i32);
                    let area = area
                        .swept(crate::world::Direction::Down.turned(dice.below(4)), dice.below(70) as i32);
                    let mut found: Vec<u32> =
                        tree.query(area, &mut Found::default()).iter().map(|thing| thing.id().0).collect();
                    found.sort_unstable();
                    let expected: Vec<u32> = (0..)
                        .zip(&places)
                        .filter(|(_, at)| at.body().overlaps(area))
                        .map(|(id, _)| id)
                        .collect();
                    assert_eq!(found, expected, "seed {seed}, {area:?}");
                }
                if !tree.has_room() {
                    tree.rebuild(&places);
                    assert!(tree.has_room());
                }
            }
        }
    }

    #[test]
    fn an_entity_lives_in_the_smallest_node_that_contains_it() {
        let mut dice = Dice::new(1);
        let layout = Layout::new(Rect::new(0, 0, 1000, 333), Some(7));
        for _ in 0..2000 {
            let at = place(&mut dice, &layout);
            let holds = |node| layout.region(node).intersection(at.body()) == at.body();
            let home = layout.home_of(at);
            assert!(
                holds(home) && (layout.is_leaf(home) || !home.children().into_iter().any(holds)),
                "{at:?}"
            );
        }
    }

    #[test]
    fn the_papers_map_has_256_leaves_of_64_units() {
        let layout = Layout::new(Rect::new(0, 0, 1024, 1024), None);
        assert_eq!(layout.leaf_ids(), 256..512);
        assert_eq!(layout.region(NodeId(2)), Rect::new(0, 0, 512, 1024));
        assert_eq!(layout.region(NodeId(511)), Rect::new(960, 960, 64, 64));
    }
}
