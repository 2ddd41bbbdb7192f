//! The AI program by itself. `server/tests/pipelines.rs` has the pipelines in running worlds.

use super::{Pipelines, ai, translated};
use crate::engine::config::Options;
use crate::engine::game::{Game, Newcomer, Rules};
use crate::engine::world::{Agent, Bitmap, Cell, MAX_ALERTNESS, Map, PACK, Point};
use crate::runtime::cascade::cdml::Program;

#[test]
fn the_translation_of_the_ai_is_fresh() {
    let program = Program::check("ai.cdml", include_str!("ai.cdml")).unwrap();
    assert_eq!(program.notes(), [""; 0]);
    assert!(
        program.to_rust().lines().eq(include_str!("translated.rs").lines()),
        "in src/engine/server/pipelines, run `synquake cdml translate ai.cdml --out translated.rs`"
    );
    assert_eq!(translated::MAX_ALERTNESS, i32::from(MAX_ALERTNESS));
}

fn game_on(side: u32, is_wall: impl FnMut(Cell) -> bool) -> Game {
    let map = Map::new("", 4, Bitmap::from_fn(side, side, is_wall));
    let mut game = Game::empty(map.into(), Rules::of(&Options::default()), None);
    game.set_pipelines(true);
    game
}

/// The players stand still.
fn think(game: &mut Game) -> Vec<Agent> {
    let mut pipelines = Pipelines::default();
    pipelines.begin(game);
    pipelines.run_serially(game);
    pipelines.commit(game);
    game.end_frame(&mut Vec::new());
    game.pipeline_entities().unwrap().agents.clone()
}

/// One pack west of a wall that runs from north to south, and one player.
fn pack_and_player_at(x: i32) -> Game {
    let mut game = game_on(12, |cell| cell.x == 6);
    game.pipeline_entities_mut().unwrap().agents.iter_mut().for_each(|agent| agent.at = Point::new(18, 20));
    game.add_players(&[Newcomer { at: Point::new(x, 20), life: None }]).unwrap();
    game
}

#[test]
fn alertness_spreads_from_a_leader_and_starts_a_hunt_that_it_tires_of() {
    let mut game = pack_and_player_at(10);
    let frames: Vec<Vec<Agent>> = (0..120).map(|_| think(&mut game)).collect();
    assert!(frames[0][0].alertness > 0 && frames[0][1].alertness == 0);
    for pair in frames.windows(2) {
        assert!(pair[1][1..].iter().all(|follower| follower.alertness == pair[0][0].alertness));
    }
    let hunters = |frame: usize| frames[frame].iter().filter(|agent| agent.is_hunting).count();
    assert_eq!([0, 40, 119].map(hunters), [0, PACK, 0]);
    assert!(frames[40].iter().all(|agent| agent.at.steps_to(Point::new(10, 20)) <= 10));
}

#[test]
fn nobody_sees_or_walks_through_a_wall() {
    let mut game = pack_and_player_at(30);
    for _ in 0..200 {
        assert!(think(&mut game).iter().all(|agent| agent.alertness == 0 && agent.at.x <= 22));
    }
}

#[test]
fn the_steps_give_what_the_programs_own_graph_gives() {
    let mut game = game_on(100, |cell| (cell.x * 7 + cell.y * 13) % 41 == 0);
    game.set_counts(150, 0).unwrap();
    let (mut graph, mut hunts) = (translated::Program::graph(), 0);
    graph.set_batch(2);
    for threads in [1, 2, 3, 8] {
        let threads = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        for _ in 0..15 {
            let agents = game.pipeline_entities().unwrap().agents.iter().enumerate();
            let mut state = translated::State {
                agents: agents.map(|(index, agent)| ai::for_cdml(index, agent)).collect(),
                world: game.save().world(game.world().tree.layout().clone()),
                rng: game.agents_rng(),
            };
            graph.run(&threads, &state.lend());
            assert_eq!(state.agents.iter().map(ai::for_game).collect::<Vec<_>>(), think(&mut game));
            hunts += state.agents.iter().filter(|agent| agent.is_hunting).count();
        }
    }
    assert!(hunts > 0);
}

/// Tries `PACKS` and `CRATES`.
#[test]
fn a_vast_map_gets_no_more_than_the_limits() {
    let map = Map::new("", 256, Bitmap::new(32, 32));
    let mut game = Game::empty(map.into(), Rules::of(&Options::default()), None);
    game.set_pipelines(true);
    let all = game.pipeline_entities().unwrap();
    assert_eq!((all.agents.len(), all.crates.len()), (crate::limits::PACKS * PACK, crate::limits::CRATES));
}
