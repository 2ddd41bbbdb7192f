//! One worker's index for building views, in a stage in which nothing is written.
//!
//! The map is cut into square tiles. When a worker first needs a view from a tile, it copies all that can be seen from
//! there out of the tree, sorted into small cells. A view is then one run of entries for each row of cells. Each
//! worker indexes only where its own players stand, so the index needs no serial step and no sharing.

use super::{LANES, SeenList, View, tag};
use crate::engine::world::{BODY, Entity, Point, QueryBuffer, Rect, World};
use fearless_simd::{Simd, i32x8, mask32x8, prelude::*, u16x16, u32x8};

/// A tile is 256 units across.
const TILE_SHIFT: u32 = 8;
/// Cells are 16 units wide and 32 high, so that a view has few runs. In a tile with more entities than this they are
/// 4 by 16, so that its runs hold little that is out of sight.
const CROWDED: usize = 400;
/// With fewer players than this in the average tile, indexing costs more than it saves.
const LEAST_PLAYERS_PER_TILE: usize = 16;

#[derive(Default)]
pub struct ViewIndex {
    /// For each tile of the map, once it is indexed. Empty until the first view.
    tiles: Vec<Option<Cells>>,
    tiles_across: usize,
    /// For each cell of each indexed tile, where its entries begin; and then where the tile's end.
    cell_starts: Vec<u32>,
    entries: SeenList,
    found: QueryBuffer,
}

/// The cells of one tile, which also cover all that can be seen from its edges.
#[derive(Clone, Copy)]
struct Cells {
    origin: Point,
    columns: u32,
    column_shift: u32,
    row_shift: u32,
    /// Where they begin in `cell_starts`.
    first: u32,
}

impl Cells {
    #[inline(always)]
    fn of(&self, at: Point) -> usize {
        let (x, y) = ((at.x - self.origin.x) as u32, (at.y - self.origin.y) as u32);
        (self.first + (y >> self.row_shift) * self.columns + (x >> self.column_shift)) as usize
    }
}

impl ViewIndex {
    /// Forgets the world.
    pub fn clear(&mut self) {
        self.tiles.clear();
        self.cell_starts.clear();
        self.entries.clear();
    }

    /// Adds to `seen` all that `viewer` sees. The world and the sight must stay the same until the next `clear`.
    #[inline(always)]
    pub fn add_view<S: Simd>(
        &mut self,
        simd: S,
        world: &World,
        viewer: Entity,
        sight: i32,
        seen: &mut SeenList,
    ) {
        // The farthest that a corner in sight is from the viewer's, along one axis.
        let (at, start, reach) = (viewer.at(), seen.len, sight + BODY - 1);
        if self.tiles.is_empty() {
            self.lay_tiles(world);
        }
        let tile = (at.y >> TILE_SHIFT) as usize * self.tiles_across + (at.x >> TILE_SHIFT) as usize;
        if let Some(&indexed) = self.tiles.get(tile) {
            let cells = indexed.unwrap_or_else(|| self.index_tile(world, tile, at, reach));
            self.filter(simd, cells, at, reach, seen);
        } else {
            self.query_tree(world, at.body().grown(sight), seen);
        }
        if !world.guards.is_empty() {
            seen.drop_hidden(start, |entity| world.guards.hide(entity, viewer.id()));
        }
    }

    #[inline(never)]
    fn query_tree(&mut self, world: &World, area: Rect, seen: &mut SeenList) {
        for &entity in world.tree.query(area, &mut self.found) {
            seen.push(entity, world.is_player(entity.id()), world.settled_amount(entity.id()));
        }
    }

    /// A sparse world gets none.
    #[inline(never)]
    fn lay_tiles(&mut self, world: &World) {
        let far = world.map.bounds().max;
        let [across, down] = [far.x, far.y].map(|side| (side as usize).div_ceil(1 << TILE_SHIFT));
        if world.player_count() >= LEAST_PLAYERS_PER_TILE * across * down {
            self.tiles.resize(across * down, None);
            self.tiles_across = across;
        }
    }

    /// A counting sort. `cell_starts` first holds where each cell ends, and is then filled backwards.
    #[inline(never)]
    fn index_tile(&mut self, world: &World, tile: usize, viewer: Point, reach: i32) -> Cells {
        let start = |at: i32| (at >> TILE_SHIFT << TILE_SHIFT) - reach;
        let (origin, side) = (Point::new(start(viewer.x), start(viewer.y)), (1 << TILE_SHIFT) + 2 * reach);
        // What overlaps this has its corner in the cells.
        let area = Rect::new(origin.x + BODY - 1, origin.y + BODY - 1, side - (BODY - 1), side - (BODY - 1));
        let (entities, entries) = (world.tree.query(area, &mut self.found), &mut self.entries);
        let (first, (column_shift, row_shift)) =
            (self.cell_starts.len(), if entities.len() > CROWDED { (2, 4) } else { (4, 5) });
        let cells = Cells {
            origin,
            columns: (side >> column_shift) as u32 + 1,
            column_shift,
            row_shift,
            first: first as u32,
        };
        self.cell_starts.resize(first + cells.columns as usize * ((side >> row_shift) as usize + 1) + 1, 0);
        let starts = self.cell_starts.as_mut_slice();
        entities.iter().for_each(|entity| starts[cells.of(entity.at())] += 1);
        let mut end = entries.len as u32;
        for start in &mut starts[first..] {
            end += *start;
            *start = end;
        }
        entries.reserve(entities.len());
        let (places, tags) = (entries.places.as_mut_slice(), entries.tags.as_mut_slice());
        for entity in entities {
            let (id, start) = (entity.id(), &mut starts[cells.of(entity.at())]);
            *start -= 1;
            places[*start as usize] = View::pack(entity.at());
            tags[*start as usize] = tag(id, world.is_player(id), world.settled_amount(id));
        }
        entries.len = end as usize;
        self.tiles[tile] = Some(cells);
        cells
    }

    #[inline(always)]
    fn filter<S: Simd>(&self, simd: S, cells: Cells, at: Point, reach: i32, seen: &mut SeenList) {
        let farthest = i32::from(u16::MAX);
        let least = Point::new((at.x - reach).max(0), (at.y - reach).max(0));
        let most = Point::new((at.x + reach).min(farthest), (at.y + reach).min(farthest));
        let (mut cell, last) = (cells.of(least), cells.of(most));
        let (width, starts) =
            (cells.of(Point::new(most.x, least.y)) - cell + 1, &self.cell_starts[..last + 2]);
        seen.reserve((starts[last + 1] - starts[cell]) as usize);
        let halves = |at: Point| u32x8::splat(simd, View::pack(at)).bitcast::<u16x16<S>>();
        let (corner, size) = (halves(least), halves(Point::new(most.x - least.x, most.y - least.y)));
        let (places, tags) = (self.entries.places.as_slice(), self.entries.tags.as_slice());
        let (out_places, mut len) = (seen.places.as_mut_slice(), seen.len as u32);
        let out_tags = &mut seen.tags[..out_places.len()];
        let lanes = i32x8::from_fn(simd, |lane| lane as i32);
        while let (Some(&start), Some(&end)) = (starts.get(cell), starts.get(cell + width)) {
            // The last vector runs past the end of the run, and is read even if it is empty: a branch would cost more.
            let whole = (end - start) as usize / LANES;
            let part = start as usize..start as usize + (whole + 1) * LANES;
            let (places, tags) =
                (places[part.clone()].as_chunks::<LANES>().0, tags[part].as_chunks::<LANES>().0);
            let mut keep = |places: &[u32; LANES], tags: &[u32; LANES], in_run: mask32x8<S>| {
                let (places, tags) = (u32x8::load_array_ref(simd, places), u32x8::load_array_ref(simd, tags));
                let beyond = (places.bitcast::<u16x16<S>>() - corner).saturating_sub(size);
                let is_inside = beyond.bitcast::<u32x8<S>>().simd_eq(0) & in_run;
                let (places, tags, next) =
                    (places.compress(is_inside), tags.compress(is_inside), len as usize);
                places.store_slice(&mut out_places[next..next + LANES]);
                tags.store_slice(&mut out_tags[next..next + LANES]);
                len += is_inside.to_bitmask().count_ones();
            };
            for index in 0..whole {
                keep(&places[index], &tags[index], mask32x8::splat(simd, true));
            }
            keep(&places[whole], &tags[whole], lanes.simd_lt(((end - start) as usize % LANES) as i32));
            cell += cells.columns as usize;
        }
        seen.len = len as usize;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::world::{Bitmap, EntityId, Layout, Map, Rng, Terrain, VectorPath};
    use std::sync::Arc;

    #[test]
    fn views_equal_a_brute_force_scan_on_every_vector_path() {
        let (mut index, mut seen, mut indexed) = (ViewIndex::default(), SeenList::default(), 0);
        for seed in 0..60 {
            let mut rng = Rng::new(seed);
            let (across, down) = [(256, 1), (1, 256), (3, 2), (1, 1), (40, 40)][seed as usize % 5];
            let map = Arc::new(Map::new("", 64, Bitmap::new(4 * across, 4 * down)));
            let (far, players) =
                (map.bounds().max, if across * down == 256 { 4100 } else { rng.between(1, 400) });
            // Most stand by the map's edge, a tile's or a split line.
            let mut along = |side: i32| {
                let line =
                    [0, side, side / 2, 64 * rng.below(side as u32 / 64) as i32][rng.below(4) as usize];
                let spread = *rng.pick(&[2, 20, 300]);
                (line + rng.below(2 * spread) as i32 - spread as i32).clamp(0, side - BODY)
            };
            let places: Vec<Point> =
                (0..players + 50).map(|_| Point::new(along(far.x), along(far.y))).collect();
            let amounts: Vec<u8> = places.iter().map(|_| rng.below(101) as u8).collect();
            let layout = Arc::new(Layout::new(map.bounds(), Some(rng.below(11))));
            let mut world = World::new(Terrain::new(map).into(), layout, &places, &amounts, players);
            let sight = *rng.pick(&[0, 7, 16, 255]);
            for path in VectorPath::all() {
                world.tree.set_vector_path(path);
                index.clear();
                for id in (0..20).map(|_| EntityId(rng.below(players))) {
                    let (viewer, start) = (Entity::new(id, places[id.index()]), seen.len());
                    fearless_simd::dispatch!(path.0, simd => index.add_view(simd, &world, viewer, sight, &mut seen));
                    let mut view: Vec<_> = seen.view(start..seen.len()).iter().collect();
                    view.sort_unstable_by_key(|seen| seen.0.id());
                    let all = (0..)
                        .zip(&places)
                        .map(|(id, &at)| Entity::new(EntityId(id), at))
                        .zip(amounts.clone());
                    let expected: Vec<_> =
                        all.filter(|it| it.0.body().overlaps(viewer.body().grown(sight))).collect();
                    assert_eq!(view, expected, "seed {seed}, {}, {viewer:?}", path.name());
                }
                seen.clear();
            }
            indexed += usize::from(!index.tiles.is_empty());
        }
        assert!((30..55).contains(&indexed), "{indexed} of 60 worlds were indexed");
    }
}
