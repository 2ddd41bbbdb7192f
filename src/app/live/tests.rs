use super::*;
use crate::engine::server::tests::*;
use crate::engine::server::{Change, Switch};
use std::time::{Duration, Instant};

/// The first view that follows all commands so far and is `wanted`. The deadline only ends a hang.
fn view_where(live: &Live, wanted: impl Fn(&View) -> bool) -> View {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        assert!(Instant::now() < deadline, "no such view came");
        match live.view() {
            Some(view) if view.commands_done == live.commands_sent() && wanted(&view) => return view,
            _ => std::thread::sleep(Duration::from_millis(1)),
        }
    }
}

fn send_all(live: &Live, commands: impl IntoIterator<Item = Command>) {
    for command in commands {
        live.send(command);
    }
}

fn frames_reported(live: &Live) -> Vec<u64> {
    live.events()
        .flat_map(|event| if let Event::Frames(stats) = event { stats } else { Vec::new() })
        .map(|stats| stats.frame)
        .collect()
}

#[test]
fn it_stops_at_the_frame_asked_for_and_reports_each_one() {
    for speed in [Speed::FlatOut, Speed::FramesPerSecond(500.0)] {
        let live = Live::start(start(crowd("regions", 2)), true);
        send_all(&live, [Command::StopAt(40), Command::Speed(speed), Command::Pause(false)]);
        let view = view_where(&live, |view| view.paused);
        assert_eq!(view.snapshot.world_hash, hash_after(crowd("regions", 1), 40));
        assert!(view.snapshot.detail.is_some());
        assert_eq!(frames_reported(&live), (1..=40).collect::<Vec<_>>());
    }
}

#[test]
fn a_pause_always_leaves_something_to_inspect() {
    let live = Live::start(start(crowd("stm", 2)), false);
    for _ in 0..10 {
        view_where(&live, |view| !view.paused && view.snapshot.frame > 0);
        std::thread::sleep(Duration::from_millis(3));
        live.send(Command::Pause(true));
        assert!(view_where(&live, |view| view.paused).snapshot.detail.is_some());
        live.send(Command::Pause(false));
    }
}

#[test]
fn a_refusal_names_its_command_and_a_switch_its_frame() {
    let live = Live::start(start(crowd("stm", 2)), true);
    live.send(Command::Step);
    let refused = live.send(Command::Change(Change::Switch(Switch::Threads(0))));
    live.send(Command::Change(Change::Switch(Switch::Threads(3))));
    view_where(&live, |_| true);
    let events: Vec<Event> = live.events().collect();
    assert!(
        matches!(events[..], [Event::Frames(_), Event::Refused { command, .. }, Event::Switched { frame: 1, .. }] if command == refused),
        "{events:?}"
    );
}

#[test]
fn stepping_in_the_past_replays_and_a_change_branches_off() {
    let live = Live::start(start(crowd("stm", 2)), true);
    live.send(Command::KeepHistory(true));
    send_all(&live, vec![Command::Step; 5]);
    live.send(Command::Rewind(Moment { frame: 2, actions: None }));
    live.send(Command::Step);
    // Refusals leave the later frames alone.
    send_all(
        &live,
        [Command::Change(Change::Switch(Switch::Players(900_000))), Command::Race(vec![Switch::Threads(0)])],
    );
    let view = view_where(&live, |_| true);
    assert_eq!((view.snapshot.frame, view.history.unwrap().frames), (3, 1..=5));
    live.send(Command::Change(Change::Switch(Switch::Sync("locks".into()))));
    let branched = view_where(&live, |_| true);
    assert_eq!(
        (branched.snapshot.world_hash, branched.rewound, branched.history.unwrap().frames),
        (view.snapshot.world_hash, None, 1..=3)
    );
}

#[test]
fn a_rival_starts_from_the_same_world_and_keeps_step() {
    let live = Live::start(start(crowd("regions", 1)), true);
    send_all(
        &live,
        [
            Command::Step,
            Command::Race(vec![Switch::Threads(2)]),
            Command::Change(Change::Switch(Switch::Players(300))),
        ],
    );
    send_all(&live, [Command::StopAt(30), Command::Pause(false)]);
    let view = view_where(&live, |view| view.paused);
    let race = view.race.unwrap();
    assert_eq!((race.rival.world_hash, race.rival.options.threads), (view.snapshot.world_hash, 2));
    assert!(!race.ratios.is_empty() && race.ratios.iter().all(|&ratio| ratio > 0.0));
}
