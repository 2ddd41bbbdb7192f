use super::*;
use crate::limits;

fn end_of(frame: u64) -> Moment {
    Moment { frame, actions: None }
}

#[test]
fn every_past_frame_comes_back_with_its_hash() {
    for sync in ["stm", "none"] {
        let mut server = start(Options { audit: false, ..crowd(sync, 3) });
        server.keep_history(crate::app::live::History::default());
        let mut hashes = Vec::new();
        for frame in 1..=30 {
            run(&mut server, 1);
            hashes.push(server.world_hash());
            if frame % 7 == 0 {
                switch(&mut server, Switch::Players(300 + frame));
            }
        }
        let seen: Vec<u64> =
            (1..=30).map(|frame| server.look_back(end_of(frame)).unwrap().world_hash).collect();
        assert_eq!(seen, hashes, "{sync}");
    }
}

#[test]
fn going_on_from_the_past_under_another_strategy_equals_never_having_left() {
    let mut server = start(crowd("serial", 1));
    server.keep_history(crate::app::live::History::default());
    run(&mut server, 25);
    switch(&mut server, Switch::Range(Range::Long));
    switch(&mut server, Switch::Quests(Some("one".into())));
    switch(&mut server, Switch::Depth(2));
    run(&mut server, 5);
    server.go_back(10).unwrap();
    assert_eq!((server.options(), server.chosen_depth), (&crowd("serial", 1), Some(6)));
    switch(&mut server, Switch::Sync("precise".into()));
    run(&mut server, 30);
    assert_eq!(server.world_hash(), hash_after(crowd("serial", 1), 40));
    assert_eq!(server.history().unwrap().frames, 1..=40);
}

#[test]
fn a_frame_can_be_walked_through_action_by_action() {
    let mut server = start(crowd("locks", 3));
    server.keep_history(crate::app::live::History::default());
    run(&mut server, 6);
    let after = |actions| server.look_back(Moment { frame: 5, actions: Some(actions) }).unwrap();
    let places = |snapshot: &Snapshot| {
        snapshot.players.iter().map(|player| (player.at, player.life)).collect::<Vec<_>>()
    };
    assert_eq!(places(&after(0)), places(&server.look_back(end_of(4)).unwrap()));
    assert_eq!(places(&after(400)), places(&server.look_back(end_of(5)).unwrap()));
    let detail = after(0).detail.unwrap();
    for (count, player) in detail.order.iter().enumerate().step_by(37) {
        let action = &detail.actions[player.index()];
        assert_eq!(
            [count, count + 1].map(|count| after(count).players[player.index()].at),
            [action.from, action.to()]
        );
    }
}

/// Tries `HISTORY_FRAMES`.
#[test]
fn the_history_is_bounded_and_counts_what_it_drops() {
    let mut server = start(Options { players: Some(5), audit: false, ..crowd("serial", 1) });
    server.keep_history(crate::app::live::History::default());
    let frames = limits::HISTORY_FRAMES as u64 + 50;
    run(&mut server, frames);
    let history = server.history().unwrap();
    assert_eq!((history.frames, history.dropped), (51..=frames, 50));
    assert!(server.look_back(end_of(50)).is_err());
}

#[test]
fn a_past_frame_shows_the_options_that_it_ran_under() {
    let mut server = start(crowd("locks", 2));
    server.keep_history(crate::app::live::History::default());
    run(&mut server, 3);
    [Switch::Sync("stm".into()), Switch::Threads(3)].into_iter().for_each(|it| switch(&mut server, it));
    run(&mut server, 3);
    for (frame, sync, workers) in [(3, "locks", 2), (4, "stm", 3)] {
        let past = server.look_back(Moment { frame, actions: None }).unwrap();
        assert_eq!(
            (&*past.options.sync, past.options.threads, past.strategy.workers),
            (sync, workers, workers)
        );
        assert_eq!(past.strategy.uses_stm, sync == "stm");
    }
}
