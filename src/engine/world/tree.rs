//! The areanode tree's contents: for each node, the list of entities that it is the smallest home of.
//!
//! The tree does no locking. Strategies must let only one thread at a time change a list, but may
//! scan one while it changes: see [`List::collect`]. Even without that care nothing here panics or
//! loops, which is what lets `none` run.

use super::hints::GROUP;
use super::list::Arena;
use super::{BoxFilter, Entity, EntityId, Layout, List, NodeId, Point, QueryBuffer, Rect, VectorPath};
use crate::runtime::primitives::Ordering::{Acquire, Relaxed, Release};
use crate::runtime::primitives::native::{AtomicU32, AtomicUsize};
use std::sync::Arc;

/// Arena words per entity that one frame can use up. A full list moves to a block of twice the
/// size, which costs under 5 words per entry in all, and each entity can be in two lists in a frame.
const GROWTH_PER_ENTITY: usize = 10;

pub struct Tree {
    layout: Arc<Layout>,
    /// The group at which each node's block begins.
    blocks: Box<[AtomicU32]>,
    /// An outgrown block is left as it was until the next rebuild, for whoever is still reading it.
    arena: Arena,
    groups_used: AtomicUsize,
    entities: usize,
}

impl Tree {
    /// A tree of entities whose ids are their indexes in `places`.
    pub fn new(layout: Arc<Layout>, places: &[Point]) -> Self {
        let mut tree =
            Self { layout, blocks: Box::default(), arena: Arena::new(0), groups_used: 0.into(), entities: 0 };
        tree.rebuild(places);
        tree
    }

    /// Links every entity afresh, with room to spare in each list.
    pub fn rebuild(&mut self, places: &[Point]) {
        let mut lengths = vec![0; self.layout.leaf_ids().end as usize];
        places.iter().for_each(|&at| lengths[self.layout.home_of(at).index()] += 1);
        // The most that the blocks can need, so that the arena keeps its size while the entities move.
        let groups = lengths.len() + ((4 + 1 + GROWTH_PER_ENTITY) * places.len()).div_ceil(GROUP);
        if self.arena.groups() != groups {
            self.arena = Arena::new(groups);
        }
        (self.groups_used, self.entities) = (0.into(), places.len());
        self.blocks = lengths
            .iter()
            .map(|length| {
                AtomicU32::new(
                    self.allocate(Arena::groups_for(2 * length), std::iter::empty())
                        .expect("the arena is sized for this") as u32,
                )
            })
            .collect();
        for (id, &at) in (0..).zip(places) {
            self.link(self.layout.home_of(at), Entity::new(EntityId(id), at), |_| ());
        }
    }

    /// Whether the arena has run out since the last rebuild, so that an entity is in no list.
    pub fn has_overflowed(&self) -> bool {
        self.groups_used.load(Relaxed) > self.arena.groups()
    }

    /// Whether another frame's moves are sure to fit. If not, it is time to rebuild.
    pub fn has_room(&self) -> bool {
        self.groups_used.load(Relaxed) * GROUP + GROWTH_PER_ENTITY * self.entities <= self.arena_len()
    }

    #[inline]
    pub fn layout(&self) -> &Arc<Layout> {
        &self.layout
    }

    /// In words.
    pub fn arena_len(&self) -> usize {
        self.arena.groups() * GROUP
    }

    pub fn vector_path(&self) -> VectorPath {
        self.arena.path
    }

    #[cfg(test)]
    pub fn set_vector_path(&mut self, path: VectorPath) {
        self.arena.path = path;
    }

    #[inline(always)]
    pub fn list(&self, node: NodeId) -> List<'_> {
        self.arena.list(self.blocks[node.index()].load(Acquire) as usize)
    }

    /// Every entity whose body overlaps `area`, which must overlap the map.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn query<'found>(&self, area: Rect, found: &'found mut QueryBuffer) -> &'found [Entity] {
        let filter = BoxFilter::new(area);
        found.clear();
        self.layout.nodes_near(
            area,
            #[inline(always)]
            |node| self.list(node).collect(&filter, found),
        );
        found.entities()
    }

    /// `on_growth` is told of a list's new block before any reader can reach it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn relocate(&self, relocation: Relocation, on_growth: impl FnOnce(usize)) {
        if relocation.changes_list() {
            self.unlink(relocation.old_home, relocation.old);
            self.link(relocation.new_home, relocation.new, on_growth);
        } else {
            self.list(relocation.old_home).replace(relocation.old, relocation.new);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn plan(&self, entity: Entity, to: Point) -> Relocation {
        Relocation {
            old: entity,
            new: Entity::new(entity.id(), to),
            old_home: self.layout.home_of(entity.at()),
            new_home: self.layout.home_of(to),
        }
    }

    #[inline(always)]
    pub fn unlink(&self, home: NodeId, entity: Entity) {
        self.list(home).remove(entity);
    }

    #[inline(always)]
    pub fn link(&self, home: NodeId, entity: Entity, on_growth: impl FnOnce(usize)) {
        let mut list = self.list(home);
        if list.is_full() {
            // Racing threads can use up the arena, and the admin stage relinks after them. After any
            // other frame it finds `has_overflowed`, and stops the server.
            let Some(first) = self.allocate(2 * list.groups(), list.entities()) else {
                return;
            };
            list = self.arena.list(first);
            on_growth(list.block);
            self.blocks[home.index()].store(first as u32, Release);
        }
        list.push(entity);
    }

    /// Every entry, with the node that lists it.
    pub fn entries(&self) -> impl Iterator<Item = (NodeId, Entity)> + '_ {
        (1..self.blocks.len() as u32)
            .map(NodeId)
            .flat_map(|node| self.list(node).entities().map(move |entity| (node, entity)))
    }

    /// A new block with a copy of `entries`. `Relaxed`: the counter only hands out ranges, and a
    /// block is published through `blocks`.
    #[cold]
    fn allocate(&self, groups: usize, entries: impl Iterator<Item = Entity>) -> Option<usize> {
        let first = self.groups_used.fetch_add(groups, Relaxed);
        (first + groups <= self.arena.groups()).then(|| self.arena.new_list(first, groups, entries))?;
        Some(first)
    }
}

/// A move of one entity, with the nodes that it leaves and enters.
#[derive(Clone, Copy)]
pub struct Relocation {
    pub old: Entity,
    pub new: Entity,
    pub old_home: NodeId,
    pub new_home: NodeId,
}

impl Relocation {
    #[inline]
    pub fn changes_list(self) -> bool {
        self.old_home != self.new_home
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::world::{BODY, Rng};

    /// Half of the coordinates fall on or beside a split line.
    fn place(rng: &mut Rng, layout: &Layout) -> Point {
        let mut along = |lines: &[i32]| {
            let last = lines[lines.len() - 1] - BODY;
            let by_line = lines[rng.below(lines.len() as u32) as usize] - rng.below(4) as i32 + 1;
            if rng.percent(50) { by_line.clamp(0, last) } else { rng.below(last as u32 + 1) as i32 }
        };
        Point::new(along(layout.grid_lines().0), along(layout.grid_lines().1))
    }

    #[test]
    fn queries_equal_a_brute_force_scan_while_entities_move() {
        for seed in 0..150 {
            let mut rng = Rng::new(seed);
            let longest = if seed % 10 == 0 { 65_536 } else { 300 };
            let bounds = Rect::new(0, 0, rng.between(2, longest) as i32, rng.between(2, longest) as i32);
            let layout = Arc::new(Layout::new(bounds, Some(rng.below(11))));
            let mut places: Vec<Point> = (0..rng.below(200)).map(|_| place(&mut rng, &layout)).collect();
            let mut tree = Tree::new(layout.clone(), &places);
            for path in VectorPath::all() {
                tree.set_vector_path(path);
                let magnet = place(&mut rng, &layout);
                for (id, at) in (0..).zip(&mut places) {
                    let to = if rng.percent(60) { magnet } else { place(&mut rng, &layout) };
                    tree.relocate(
                        tree.plan(Entity::new(EntityId(id), std::mem::replace(at, to)), to),
                        |_| (),
                    );
                }
                for _query in 0..30 {
                    let area = place(&mut rng, &layout).body().grown(rng.below(12) as i32);
                    let area = area.swept(
                        crate::engine::world::Direction::Down.turned(rng.below(4)),
                        rng.below(if seed % 10 == 0 { 600 } else { 70 }) as i32,
                    );
                    let mut found: Vec<u32> = tree
                        .query(area, &mut QueryBuffer::default())
                        .iter()
                        .map(|entity| entity.id().0)
                        .collect();
                    found.sort_unstable();
                    let expected: Vec<u32> = (0..)
                        .zip(&places)
                        .filter(|(_, at)| at.body().overlaps(area))
                        .map(|(id, _)| id)
                        .collect();
                    assert_eq!(found, expected, "seed {seed}, {}, {area:?}", path.name());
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
        let mut rng = Rng::new(1);
        let layout = Layout::new(Rect::new(0, 0, 1000, 333), Some(7));
        for _ in 0..2000 {
            let at = place(&mut rng, &layout);
            let holds = |node| layout.region(node).encloses(at.body());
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

    #[test]
    fn a_tree_that_has_lost_an_entity_says_so() {
        let (layout, at) = (Arc::new(Layout::new(Rect::new(0, 0, 64, 64), Some(0))), Point::new(1, 1));
        let tree = Tree::new(layout.clone(), &[at]);
        for id in 1..200 {
            tree.link(layout.home_of(at), Entity::new(EntityId(id), at), |_| ());
            assert_eq!(tree.has_overflowed(), tree.entries().count() <= id as usize);
        }
        assert!(tree.has_overflowed());
    }

    #[test]
    fn a_scan_finds_all_that_stays_put_while_another_thread_changes_the_list() {
        for (path, count) in VectorPath::all().into_iter().flat_map(|path| [(path, 20), (path, 150)]) {
            let layout = Arc::new(Layout::new(Rect::new(0, 0, 1024, 1024), Some(0)));
            // Odd ones stand in the box. Even ones are far away, and have the same hints.
            let places: Vec<Point> = (0..count).map(|id| Point::new(id + (id + 1) % 2 * 256, 9)).collect();
            let mut tree = Tree::new(layout, &places);
            tree.set_vector_path(path);
            std::thread::scope(|scope| {
                let writer = scope.spawn(|| {
                    let mut rng = Rng::new(1);
                    for _ in 0..20_000 {
                        // Taking out two before putting them back leaves an odd one last, now and then.
                        let first = rng.below(count as u32 / 2 - 1) * 2;
                        let both =
                            [first, first + 2].map(|id| Entity::new(EntityId(id), places[id as usize]));
                        both.iter().for_each(|&entity| tree.unlink(NodeId::ROOT, entity));
                        both.iter().for_each(|&entity| tree.link(NodeId::ROOT, entity, |_| ()));
                        std::hint::spin_loop();
                    }
                });
                let mut found = QueryBuffer::default();
                loop {
                    let mut ids = Vec::from_iter(
                        tree.query(Rect::new(0, 0, 200, 20), &mut found).iter().map(|it| it.id().0),
                    );
                    ids.sort_unstable();
                    ids.dedup();
                    assert!(ids.iter().copied().eq((1..count as u32).step_by(2)), "{}: {ids:?}", path.name());
                    if writer.is_finished() {
                        break;
                    }
                }
            });
        }
    }
}
