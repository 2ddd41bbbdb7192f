//! Split commits, and conflicts that are taken out of simulated frames.

use super::*;
use crate::app::live::History;
use crate::engine::probe::ConflictKind;
use crate::engine::server::{Plan, Server};

#[test]
fn with_commits_split_every_interleaving_is_still_serializable() {
    let (mut rng, mut met_in_a_commit) = (Rng::new(4), 0);
    for options in sound_settings() {
        for _ in 0..12 {
            let setup = Setup {
                detail: Detail::Commits,
                ..Setup::new(Stage::Scene(random_scene(&mut rng)), options.clone())
            };
            let stepper = play_at_random(Stepper::new(setup).unwrap(), &mut rng);
            assert_serializable(&stepper);
            let is_inside =
                |entry: &&Entry| matches!(entry.step, YieldPoint::Validate | YieldPoint::WriteBack);
            met_in_a_commit +=
                stepper.entries().iter().filter(is_inside).filter(|entry| !entry.succeeded()).count();
        }
    }
    assert!(met_in_a_commit > 0);
}

#[test]
fn a_simulated_conflict_opens_just_before_it_happens() {
    for sync in ["locks", "global-lock", "rw-locks", "stm", "precise", "tictoc", "wound-wait"] {
        let (players, quests) = (Some(500), Some("one".into()));
        let options =
            Options { players, quests, threads: 8, simulate: "laptop".parse().unwrap(), ..under(sync) };
        let map = crate::services::formats::load_map(&options).unwrap().map;
        let mut server = Server::new(options, map.into()).unwrap();
        server.keep_history(History::default());
        server.run(Plan { frames: 80, deadline: None, record_last: true }, &|| false).unwrap();
        let conflicts = server.snapshot().detail.unwrap().conflicts.clone();
        let (tried, mut found) = (conflicts.len().min(8), 0);
        for conflict in &conflicts[..tried] {
            let Reenactment { setup, lead_up, script } = Reenactment::of(&server, 80, conflict).unwrap();
            assert_eq!(setup.stage.requests()[0].player.id(), conflict.player);
            let mut stepper = Stepper::after(setup, lead_up.as_deref().unwrap_or_default()).unwrap();
            if lead_up.is_some() {
                let next = stepper.entries().len();
                stepper.advance(stepper.suggestion(&script).unwrap());
                let entry = &stepper.entries()[next];
                assert!(
                    entry.thread == 0
                        && entry.abort_cause().map_or(ConflictKind::Wait, ConflictKind::Abort)
                            == conflict.kind
                );
                found += usize::from(!entry.succeeded());
            }
            assert_serializable(&follow(stepper, &script));
        }
        assert!(tried > 0 && 4 * found >= 3 * tried, "{sync}: {found} of {tried}");
    }
}
