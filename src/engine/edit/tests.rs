use super::*;
use crate::engine::config::Choice;
use crate::engine::world::{Bitmap, Cell, Direction, EntityId, Floor, Map, Point, Quest, Rng, Scenario};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::collections::BTreeSet;
use std::sync::Arc;

const PENCIL: Brush = Brush { size: 1, round: true };

fn blank(width: u32, height: u32) -> Map {
    Map::new("blank", 4, Bitmap::new(width, height))
}

fn noisy(rng: &mut Rng) -> Map {
    let density = rng.below(60);
    Map::new("noisy", 4, Bitmap::from_fn(rng.between(1, 150), rng.between(1, 20), |_| rng.percent(density)))
}

fn any_spot(rng: &mut Rng) -> Spot {
    Spot::new(rng.below(170) as i32 - 10, rng.below(40) as i32 - 10)
}

/// One step of any kind. The players' `at.x` names them.
fn edit_at_random(editor: &mut Editor, players: &[i32], rng: &mut Rng) {
    let (from, to) = (any_spot(rng), any_spot(rng));
    let (area, cell) = (Area::between(from, to), from.nearest_on(editor.map()));
    let ink = [Ink::Wall, Ink::Floor, Ink::Apple, Ink::NoApple][rng.below(4) as usize];
    let brush = Brush { size: rng.between(1, 9), round: rng.percent(50) };
    let (width, height) = (rng.between(1, 150), rng.between(1, 20));
    let player = |name: i32| Player { at: Point::new(name, 0), life: None };
    match rng.below(11) {
        0 => [to, any_spot(rng)]
            .into_iter()
            .for_each(|to| editor.change("", |map| paint(map, &brush.stroke(from, to), ink))),
        1 => editor.change("", |map| paint(map, &area.outline(brush.size), ink)),
        2 => editor.change("", |map| paint(map, &region_at(map, cell), ink)),
        3 => editor.change("", |map| {
            let stamp = Stamp::copy(map, area).turned();
            Stamp::clear(map, area);
            stamp.paste(map, any_spot(rng));
        }),
        4 => {
            let anchor = [0; 2].map(|_| Anchor::ALL[rng.below(3) as usize]);
            editor.resize(&Resize { width, height, cell_size: rng.between(2, 9), anchor }, "");
        }
        5 => editor.change("", |map| {
            let quest = Quest { path: vec![to.nearest_on(map)], ..Quest::lasting(cell, 3) };
            map.quests.insert(rng.below(map.quests.len() as u32) as usize, quest);
        }),
        6 => editor.change("", |map| map.quests.retain(|_| rng.percent(70))),
        7 => editor.set_quests(Some("moving".into()), Scenario::Moving.quests(editor.map(), 9)),
        8 => {
            let landscape = Landscape::ALL[rng.below(4) as usize];
            let recipe = Recipe { landscape, width, height, cell_size: 4, density: 30, seed: 1 };
            editor.change("", |map| *map = recipe.generate().unwrap());
        }
        9 => editor.add_players([0; 3].map(|_| player(rng.between(100, 1 << 30) as i32))),
        _ => {
            let everyone = (0..).zip(players).map(|(id, &name)| (EntityId(id), player(name)));
            editor.remove_players(everyone.filter(|_| rng.percent(30)));
        }
    }
}

/// Follows the editor's orders as the server does, and returns all that undo must restore.
fn state(editor: &mut Editor, players: &mut Vec<i32>) -> (Map, Option<String>, BTreeSet<i32>) {
    for order in editor.take_orders() {
        match order {
            Order::Add(group) => players.extend(group.iter().map(|player| player.at.x)),
            Order::Remove(ids) => ids.iter().rev().for_each(|id| _ = players.remove(id.index())),
        }
    }
    (Map::clone(editor.map()), editor.scenario().map(str::to_owned), players.iter().copied().collect())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_run_of_edits_undone_gives_the_first_map_and_redone_gives_the_last(seed: u64, edits in 1..25usize) {
        let mut rng = Rng::new(seed);
        let (mut editor, mut players) = (Editor::new(Arc::new(noisy(&mut rng)), None), (0..9).collect::<Vec<_>>());
        editor.recount_players(players.len());
        let mut states = vec![state(&mut editor, &mut players)];
        for _ in 0..edits {
            edit_at_random(&mut editor, &players, &mut rng);
            if rng.percent(15) { editor.cancel() } else { editor.commit() }
            states.push(state(&mut editor, &mut players));
            let map = editor.map();
            prop_assert!(map.check().is_ok() && map.orchard.cells().all(|cell| !map.walls.get(cell)));
        }
        states.dedup();
        for expected in states.iter().rev().skip(1) {
            prop_assert!(editor.undo());
            prop_assert_eq!(&state(&mut editor, &mut players), expected);
        }
        prop_assert!(!editor.undo());
        for expected in &states[1..] {
            prop_assert!(editor.redo());
            prop_assert_eq!(&state(&mut editor, &mut players), expected);
        }
        prop_assert!(!editor.redo());
    }

    #[test]
    fn a_stroke_of_any_speed_leaves_no_gap(ends in [0..99i32, 0..99i32, 0..99i32, 0..99i32], size in 1..8u32, round: bool) {
        let (from, to) = (Spot::new(ends[0], ends[1]), Spot::new(ends[2], ends[3]));
        let mut map = Map::new("", 4, Bitmap::from_fn(99, 99, |_| true));
        paint(&mut map, &Brush { size, round }.stroke(from, to), Ink::Floor);
        let floor = Floor::largest(&map);
        prop_assert!(floor.contains(from.nearest_on(&map)) && floor.contains(to.nearest_on(&map)));
        prop_assert_eq!(u64::from(floor.count()) + map.walls.count(), 99 * 99);
        prop_assert!(size > 1 || floor.count() == 1 + from.x.abs_diff(to.x) + from.y.abs_diff(to.y));
    }

    #[test]
    fn a_fill_covers_what_a_flood_of_single_cells_does(seed: u64) {
        let mut rng = Rng::new(seed);
        let map = noisy(&mut rng);
        let start = any_spot(&mut rng).nearest_on(&map);
        let (mut flooded, mut pending) = (BTreeSet::new(), vec![start]);
        while let Some(cell) = pending.pop() {
            if map.walls.covers(cell) && map.walls.get(cell) == map.walls.get(start) && flooded.insert(cell) {
                pending.extend(Direction::ALL.map(|direction| cell.neighbour(direction)));
            }
        }
        let mut filled: Vec<Cell> = region_at(&map, start).spots().filter_map(|spot| spot.on(&map)).collect();
        filled.sort();
        prop_assert_eq!(filled, Vec::from_iter(flooded));
    }

    #[test]
    fn a_paste_puts_each_copied_cell_in_its_place_and_touches_no_other(seed: u64) {
        let mut rng = Rng::new(seed);
        let map = noisy(&mut rng);
        let (area, corner) = (Area::between(any_spot(&mut rng), any_spot(&mut rng)), any_spot(&mut rng));
        let (stamp, mut pasted) = (Stamp::copy(&map, area), map.clone());
        stamp.paste(&mut pasted, corner);
        let expected = Bitmap::from_fn(map.width(), map.height(), |cell| {
            let spot = Spot::from(cell);
            let source = if stamp.area(corner).contains(spot) { spot - corner + area.min } else { spot };
            source.on(&map).is_some_and(|cell| map.walls.get(cell))
        });
        prop_assert_eq!(pasted.walls, expected);
        prop_assert_eq!(stamp.turned().turned(), stamp.mirrored().flipped());
    }
}

/// Tries `BRUSH_CELLS`.
#[test]
fn a_round_brush_is_as_wide_as_its_size() {
    let cells = |size| Brush { size, round: true }.stroke(Spot::default(), Spot::default());
    assert_eq!([1, 2, 3, 4, 5].map(|size| cells(size).spots().count()), [1, 4, 5, 12, 21]);
    for size in 1..=crate::limits::BRUSH_CELLS + 1 {
        let width = cells(size).0.iter().map(|span| span.right - span.left).max();
        assert_eq!(width, Some(size.min(crate::limits::BRUSH_CELLS) as i32));
    }
}

#[test]
fn undo_memory_follows_the_change_and_not_the_map() {
    let bytes = |side: u32| {
        let walls = Bitmap::from_fn(side, side, |cell| cell.x % 2 == 0);
        let mut editor = Editor::new(Arc::new(Map::new("", 4, walls)), None);
        editor.perform("", |map| paint(map, &PENCIL.stroke(Spot::new(1, 1), Spot::new(40, 30)), Ink::Wall));
        editor.resize(
            &Resize { width: side + 9, height: side + 9, cell_size: 4, anchor: [Anchor::Middle; 2] },
            "",
        );
        editor.history_bytes()
    };
    assert_eq!(bytes(64), bytes(1024));
    assert!(bytes(64) < 2048);
}

#[test]
fn past_its_budget_the_history_forgets_the_oldest_steps() {
    let mut editor = Editor::with_budget(Arc::new(blank(64, 64)), None, 4000);
    for x in 0..64 {
        editor.perform("", |map| map.walls.set(Cell::new(x, 0), true));
    }
    assert!(editor.history_bytes() <= 4000);
    let undone = std::iter::from_fn(|| editor.undo().then_some(())).count() as u64;
    assert!((2..64).contains(&undone) && editor.map().walls.count() == 64 - undone);
}

#[test]
fn a_resize_keeps_the_anchored_corner_and_moves_cut_off_quests_to_the_edge() {
    let mut map = blank(10, 10);
    map.walls.set(Cell::new(9, 9), true);
    let travelling = |at, to| Quest { path: vec![to], ..Quest::lasting(at, 1) };
    map.quests = vec![Quest::lasting(Cell::new(1, 1), 1), travelling(Cell::new(8, 8), Cell::new(0, 9))];
    let resized = Resize { width: 4, height: 20, cell_size: 4, anchor: [Anchor::End; 2] }.apply(&map);
    assert_eq!(resized.walls.cells().collect::<Vec<_>>(), [Cell::new(3, 19)]);
    assert_eq!(
        resized.quests,
        [Quest::lasting(Cell::new(0, 11), 1), travelling(Cell::new(2, 18), Cell::new(0, 19))]
    );
}
