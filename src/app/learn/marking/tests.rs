//! Scripts on a running server, and the built-in course: each claim holds, and each goal can be met and can be failed.

use super::*;
use crate::app::learn::lesson::{BUILT_IN, Lesson};
use crate::engine::config::Script;
use crate::engine::server::{Change, Switch};
use crate::services::{formats, script};

const LEAF_LOCKS: &str = include_str!("../../../../assets/scripts/leaf-locks.rhai");
const OWN_LOCK: &str = include_str!("../../../../assets/scripts/own-lock.rhai");
const OPTIMISTIC: &str = include_str!("../../../../assets/scripts/optimistic.rhai");

pub fn with_script(mut options: Options, role: Role, text: &str) -> Options {
    options.choose(role, "mine.rhai", Some(Script::of_text(text)));
    script::attach(&mut options).unwrap();
    options
}

fn run(server: &mut Server, frames: u64) -> Result<Vec<FrameStats>> {
    let (end, mut stats) = (server.frame() + frames, Vec::new());
    while server.frame() < end {
        stats.extend(
            server
                .run(Plan { frames: end - server.frame(), deadline: None, record_last: false }, &|| false)?,
        );
    }
    Ok(stats)
}

/// On 1, 2, 3 and 8 threads, real and simulated.
fn servers() -> impl Iterator<Item = Server> {
    ["off", "laptop"].into_iter().flat_map(|machine| {
        [1, 2, 3, 8].map(|threads| {
            let (map, simulate) = ("crossing".into(), machine.parse().unwrap());
            let options = Options {
                map,
                simulate,
                threads,
                players: Some(120),
                apples: Some(30),
                audit: true,
                ..Options::default()
            };
            Server::new(options.clone(), formats::load_map(&options).unwrap().map.into()).unwrap()
        })
    })
}

fn switch(server: &mut Server, role: Role, text: &str) {
    server
        .apply(Change::Switch(Switch::of_role(role, &with_script(Options::default(), role, text))))
        .unwrap();
}

#[test]
fn right_scripts_pass_the_audit() {
    for mut server in servers() {
        switch(&mut server, Role::Balancer, include_str!("../../../../assets/scripts/in-turn.rhai"));
        for text in [LEAF_LOCKS, OWN_LOCK, OPTIMISTIC] {
            switch(&mut server, Role::Strategy, text);
            assert!(
                run(&mut server, 3)
                    .unwrap()
                    .iter()
                    .all(|stats| stats.audit_ok == Some(true) && stats.counters.actions == 120),
                "{text}"
            );
        }
    }
}

/// Tries `ACTION_STEPS`, `BALANCER_STEPS_PER_PLAYER` and `SPIN_ROUNDS`.
#[test]
fn a_wrong_script_is_stopped_at_its_line_and_leaves_the_world_as_it_was() {
    let faults = [
        (Role::Strategy, "loop { }", "steps"),
        (Role::Strategy, "let n = 0; while n >= 0 { n += 1; }", "steps"),
        (Role::Strategy, "lock(0); lock(0);", "lock"),
        (Role::Strategy, "while load(7) == 0 {}", "deadlock"),
        (Role::Strategy, "lock(0); action.perform(); return;", "lock"),
        (Role::Strategy, "unlock(0);", "lock"),
        (Role::Strategy, "action.perform();", "only once"),
        (Role::Strategy, "lock(99999);", "leaf"),
        (Role::Balancer, "return [0];", "player"),
        (Role::Balancer, "loop { }", "steps"),
    ];
    for mut server in servers() {
        for (role, fault, cause) in faults {
            let text = match role {
                // Others act first, so that there is something to undo.
                Role::Strategy => format!(
                    "fn run(action) {{\n if action.player() == 100 {{ {fault} }} action.perform();\n}}"
                ),
                Role::Balancer => format!("\nfn assign(players, threads, map) {{ {fault} }}"),
            };
            let before = server.snapshot().world_hash;
            switch(&mut server, role, &text);
            let error = run(&mut server, 1).unwrap_err();
            assert!(
                matches!(error, Error::Script { line: 2, .. }) && error.to_string().contains(cause),
                "{fault}: {error}"
            );
            assert_eq!(server.snapshot().world_hash, before, "{fault}");
            server.apply(Change::Switch(Switch::of_role(role, &Options::default()))).unwrap();
            assert_eq!(run(&mut server, 1).unwrap()[0].audit_ok, Some(true), "{fault}");
        }
    }
}

fn lesson(name: &str) -> &'static Lesson {
    &BUILT_IN.lessons[Course::built_in_names().position(|other| other == name).unwrap()]
}

fn measured(name: &str, step: usize, change: impl FnOnce(&mut Options)) -> Measured {
    let step = &lesson(name).steps[step];
    let mut options = step.options.clone();
    change(&mut options);
    measure(step, &options, &|| false).unwrap()
}

#[test]
fn each_prediction_comes_out_as_its_lesson_explains() {
    use Trend::*;
    let predictions = tasks(&BUILT_IN).filter_map(|(place, step, task)| match task {
        Task::Prediction(prediction) => Some((place, outcome(step, prediction, &|| false).unwrap())),
        _ => None,
    });
    let outcomes = Vec::from_iter(predictions);
    let trends = Vec::from_iter(outcomes.iter().map(|&(_, [before, after])| Trend::of(before, after)));
    assert_eq!(trends, [Rises, Falls, Rises, Stays, Rises, Rises, Rises, Rises], "{outcomes:?}");
}

#[test]
fn what_the_lessons_say_of_their_worlds_is_true() {
    assert!(measured("why-synchronise", 0, |_| ()).of(Figure::WrongFrames) > 0.0);
    assert_eq!(
        measured("why-synchronise", 2, |options| options.sync = "global-lock".into()).of(Figure::WrongFrames),
        0.0
    );
    assert!(measured("first-lock", 0, |_| ()).of(Figure::WrongFrames) < 50.0);
    assert!(measured("false-sharing", 0, |_| ()).of(Figure::FalseSharing) > 90.0);
    assert!(measured("false-sharing", 1, |options| options.sync = "precise".into()).of(Figure::Aborts) < 5.0);
    assert!(measured("scaling", 0, |_| ()).of(Figure::Speedup) > 4.0);
    let [in_turn, blocks] = ["round-robin", "blocks"]
        .map(|name| measured("balancers", 0, |options| options.balancer = name.into()));
    assert!(
        in_turn.of(Figure::Imbalance) < 1.1 && blocks.of(Figure::Waits) < in_turn.of(Figure::Waits) / 10.0
    );
    assert_eq!(measured("deadlock", 1, |_| ()).of(Figure::WrongFrames), 0.0);
    let waits = |granularity| {
        measured("granularity", 0, |options| options.granularity = granularity).of(Figure::Waits)
    };
    assert!(
        waits(crate::engine::config::Granularity::Entity)
            < waits(crate::engine::config::Granularity::GridUnit)
    );
    let (step, frames) = (&lesson("determinism").steps[0], lesson("determinism").stop_at.unwrap());
    let is_repeated = |sync: &str| {
        let [two, four] = [2, 4].map(|threads| {
            let mut server =
                Server::new(Options { sync: sync.into(), threads, ..step.options.clone() }, step.map.clone())
                    .unwrap();
            run(&mut server, frames).map(|_| server.snapshot().world_hash).unwrap()
        });
        two == four
    };
    assert_eq!(["stm", "block-stm"].map(is_repeated), [false, true]);
}

#[test]
fn each_goal_is_failed_as_it_is_set_and_met_by_a_solution() {
    let by_crowd = "fn assign(players, threads, map) { players.map(|player| if player.y < map.height / 2 { 0 } else { 1 }) }";
    let values = |json: &str| Answer { options: serde_json::from_str(json).unwrap(), ..Answer::default() };
    let scripted = |role, text| Answer {
        scripts: with_script(Options::default(), role, text).scripts,
        ..Answer::default()
    };
    let solutions = [
        scripted(Role::Strategy, LEAF_LOCKS),
        scripted(Role::Strategy, OWN_LOCK),
        scripted(Role::Strategy, LEAF_LOCKS),
        values(r#"{"sync": "precise"}"#),
        values(r#"{"sync": "precise", "threads": 64}"#),
        scripted(Role::Balancer, by_crowd),
        values(r#"{"depth": 10, "granularity": "entity"}"#),
        scripted(Role::Strategy, OPTIMISTIC),
    ];
    let goals = Vec::from_iter(tasks(&BUILT_IN).filter(|(.., task)| matches!(task, Task::Goal(_))));
    assert_eq!(goals.len(), solutions.len());
    let mut wrong = Vec::new();
    for ((place, step, task), solution) in goals.into_iter().zip(solutions) {
        // It claims to be done, and it makes the world easier.
        let cheat = Answer { is_done: true, ..values(r#"{"players": 2}"#) };
        // Where a script is asked for, the best built-in algorithm earns nothing.
        let built_in = match Role::ALL.map(|role| solution.scripts.of(role).is_some()) {
            [true, _] => values(r#"{"sync": "precise"}"#),
            [_, true] => values(r#"{"balancer": "locality"}"#),
            _ => Answer::default(),
        };
        let marks = [Answer::default(), cheat, built_in, solution]
            .map(|answer| mark(step, task, Some(&answer), &|| false));
        wrong.extend(
            (marks.each_ref().map(|mark| mark.is_earned) != [false, false, false, true].map(Some))
                .then_some((place, marks)),
        );
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
