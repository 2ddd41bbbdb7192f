use super::*;
use crate::engine::world::Cell;
use crate::limits;
use crate::services::scene::rehearsal::Rehearsal;

const GAME: &str = r#"<entity name="game"><aspect kind="synquake"/></entity>"#;

/// Runs these statements in the second step, and prints what the game answers.
fn after(statements: &str) -> Rehearsal {
    let script = format!(
        r#"fn on_start() {{ after(1, ""); subscribe("game.seen") }}
           fn on_timer(name) {{ let game = find("game"); {statements} }}
           fn on_message(topic, seen) {{ print(`${{seen.crowd}} ${{seen.players.len()}} ${{seen.wall}}`) }}"#
    );
    let mut scene = Rehearsal::of_script(&script, GAME);
    assert_eq!(scene.run(5).faults(), [""; 0]);
    scene
}

#[test]
fn the_variables_follow_a_world_that_runs_a_frame_in_each_step() {
    let mut scene = after(r#"publish("game.look", #{ at: vector(512, 512), radius: 2000 })"#);
    let figures =
        ["frame", "actions", "players", "sync", "map_size"].map(|name| scene.get("game", name).to_string());
    assert_eq!(figures, ["5", "1000", "200", "regions", "1024.0, 1024.0"]);
    assert_eq!(scene.said(), ["200 200 false"]);
    assert_eq!(scene.runner.state_hash(), after("").runner.state_hash());
}

#[test]
fn a_script_steers_the_strategy_the_quests_the_walls_and_the_players() {
    let mut scene = after(
        r#"set(game, "sync", "locks"); set(game, "threads", 3); set(game, "range", "long");
           publish("game.clear_walls", #{ at: vector(-9, -9), size: vector(9999, 9999) });
           publish("game.build_walls", #{ at: vector(40, 80), size: vector(8, 13) });
           publish("game.set_quests", [#{ at: vector(400, 200) }]);
           publish("game.add_quest", #{ at: vector(41, 81), radius: 8, frames: 50 });
           publish("game.remove_players", #{ at: vector(0, 0), radius: 9999, count: 30 });
           publish("game.add_players", #{ at: vector(900, 900), count: 5 });"#,
    );
    let world = scene.game.snapshot().unwrap();
    assert_eq!((world.options.sync.as_str(), world.options.threads, world.players.len()), ("locks", 3, 175));
    assert_eq!((world.map.walls.count(), world.map.walls.get(Cell::new(11, 23))), (8, true));
    let [lasting, brief] = world.map.quests.clone().try_into().unwrap();
    assert_eq!((lasting.at, brief.end, world.map.walls.get(brief.at)), (Cell::new(100, 50), Some(52), false));
    assert_eq!([scene.get("game", "players"), scene.get("game", "walls")], [175, 8].map(Value::Int));
    assert_eq!(scene.said(), [""; 0]);
}

#[test]
fn a_request_that_cannot_be_followed_is_told_and_changes_nothing() {
    let untouched = after("").game.snapshot().unwrap().world_hash;
    for (statement, cause) in [
        (r#"set(game, "sync", "lock")"#, "Did you mean `locks`?"),
        (r#"set(game, "threads", -1)"#, "is not a count"),
        (r#"set(game, "players", 999999)"#, "refused `players`"),
        (r#"publish("game.add_quest", #{ at: vector(5000, 0) })"#, "from `a`: (5000, 0) is outside the map"),
        (r#"publish("game.add_quest", #{ at: vector(5, 0), raduis: 1 })"#, "Did you mean `radius`?"),
        (r#"publish("game.add_players", #{ at: vector(5, 0), count: 1e9 })"#, "`count` must be"),
        (r#"publish("game.build_walls", 3)"#, "needs a map with at, size"),
        (r#"publish("game.build_walls", #{ at: vector(0, 0), size: vector(1e300, 1e300) })"#, "refused"),
    ] {
        let mut scene = after(statement);
        let said = scene.said().concat();
        assert!(said.contains(cause), "{statement}: {said}");
        assert_eq!(
            (scene.game.snapshot().unwrap().world_hash, scene.get("game", "sync")),
            (untouched, Value::text("regions"))
        );
    }
}

/// Tries `SCENE_NEWCOMERS` and `SCENE_GAME_BACKLOG`.
#[test]
fn requests_may_reach_a_limit_but_not_pass_it() {
    let world = after("").game.snapshot().unwrap();
    let add = |count: usize| {
        let fields = [("at", Value::Vector([9.0, 9.0])), ("count", readings::int(count))];
        requests::read("game.add_players", &readings::map(fields), &world)
    };
    assert!(add(limits::SCENE_NEWCOMERS).is_ok() && add(limits::SCENE_NEWCOMERS + 1).is_err());
    let link = GameLink::to_window(world.clone());
    let taken = (0..=limits::SCENE_GAME_BACKLOG)
        .filter(|_| link.steer(Steer::Map(MapEdit::SetQuests(vec![]))).is_ok());
    assert_eq!([taken.count(), link.exchange(&world, []).len()], [limits::SCENE_GAME_BACKLOG; 2]);
}
