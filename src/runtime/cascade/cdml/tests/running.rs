//! Translations that are kept beside this file, compiled and run.

#[rustfmt::skip]
#[allow(clippy::all)]
#[path = "alertness.rs"]
mod alertness;
#[rustfmt::skip]
#[allow(clippy::all)]
#[path = "tour.rs"]
mod tour;
// The example crate's own code, so that it cannot fall behind the library.
#[allow(dead_code)]
#[path = "../../../../../examples/cdml-build/build.rs"]
mod build_script;
#[path = "../../../../../examples/cdml-build/src/story.rs"]
mod story;

use super::{ALERTNESS, Program, TOUR};
use tour::{Cell, Pair, State};

fn pools() -> impl Iterator<Item = rayon::ThreadPool> {
    [1, 2, 3, 8]
        .into_iter()
        .map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap())
}

#[test]
fn the_kept_translations_are_fresh() {
    for (name, source, kept) in [
        ("alertness.cdml", ALERTNESS, include_str!("alertness.rs")),
        ("tour.cdml", TOUR, include_str!("tour.rs")),
    ] {
        let fresh = Program::check(name, source).unwrap().to_rust();
        assert!(fresh.lines().eq(kept.lines()), "run `synquake cdml translate` on {name} again");
    }
}

#[test]
fn what_rust_would_read_otherwise_keeps_its_meaning() {
    assert!(tour::has_thirty_two_bits() && tour::keeps_its_literals());
    assert_eq!([tour::second_or(&[4, 5], 6), tour::second_or(&[4], 6)], [5, 6]);
}

#[test]
fn followers_see_their_leader_as_it_was_before_the_papers_transformation() {
    let expected = [
        "frame 1: alertness [0, 0, 0, 0], 0 hunting",
        "frame 2: alertness [30, 0, 0, 0], 0 hunting",
        "frame 3: alertness [60, 30, 30, 30], 1 hunting",
        "frame 4: alertness [90, 60, 60, 60], 4 hunting",
    ];
    pools().for_each(|pool| assert_eq!(story::tell(&pool), expected));
}

#[test]
fn every_construct_gives_the_serial_result_at_any_number_of_threads() {
    let start = || State {
        cells: (0..700).map(|value| Cell { value, is_odd: value % 2 == 1, ..Cell::default() }).collect(),
        order: vec![5],
        index: Vec::new(),
        offset: 0,
        total: 9,
        type_: 0,
        root: 0.0,
        bounds: Pair::default(),
        journal: tour::Journal::new(),
    };
    let mut expected = start();
    (0..3).for_each(|_| run_tour_by_hand(&mut expected));
    let sorted = |mut numbers: Vec<i32>| {
        numbers.sort_unstable();
        numbers
    };
    let (mut graph, mut first_order) = (tour::Program::graph(), None);
    let pools: Vec<_> = pools().collect();
    for (pool, batch) in pools.iter().flat_map(|pool| [1, 7, 64].map(|batch| (pool, batch))) {
        let mut state = start();
        graph.set_batch(batch);
        (0..3).for_each(|_| graph.run(pool, &state.lend()));
        assert!(state.cells == expected.cells, "batches of {batch}");
        assert_eq!((&state.index, &state.journal), (&expected.index, &expected.journal));
        assert_eq!(
            (state.total, state.type_, state.bounds),
            (expected.total, expected.type_, expected.bounds)
        );
        assert_eq!(sorted(state.order.clone()), sorted(expected.order.clone()));
        assert!(
            *first_order.get_or_insert(state.order.clone()) == state.order,
            "a collector's order changed"
        );
    }
}

fn run_tour_by_hand(state: &mut State) {
    state.order.clear();
    state.offset += 1;
    for cell in &mut state.cells {
        cell.value = if cell.is_odd { 3 * cell.value + 1 } else { cell.value / 2 };
    }
    let before = state.cells.clone();
    for (at, cell) in state.cells.iter_mut().enumerate() {
        cell.value += before[(at + 1) % before.len()].value % 7;
        cell.is_odd = cell.value % 2 == 1;
        state
            .order
            .extend((0..at as i32 % 3).flat_map(|turn| [1, 2].map(|times| times * (turn + state.offset))));
        state.bounds =
            Pair { low: state.bounds.low.min(-cell.value), high: state.bounds.high.max(cell.value) };
        if cell.is_odd || cell.value > 50 {
            cell.mark = cell.value * if cell.is_odd { 1 } else { 2 };
        }
        state.type_ = (state.type_ + cell.mark) % 1000;
        (cell.range.low, cell.neighbour) = (state.type_, before[at.saturating_sub(1)].neighbour + 1);
    }
    state.total = state.order.iter().sum();
    state.journal.insert(state.total, (state.total.isqrt() + 1).to_string());
    state.index.extend([*state.order.iter().max().unwrap(), (state.total as f32).sqrt().round() as i32]);
}
