use super::*;
use crate::engine::config::{Granularity, Protocol};
use crate::engine::game::{Hit, Identity, Passage, Person, PersonKey, Sight};
use crate::engine::world::EntityId;
use std::sync::Mutex;

const PEOPLE: u32 = 120;

#[derive(Default)]
struct Heard {
    updates: Vec<(u64, PersonKey)>,
    hits: Vec<Hit>,
}

/// People who take over players of the crowd, and deploy, retrieve and attack at random.
struct Mob {
    rng: Rng,
    heard: Arc<Mutex<Heard>>,
}

impl Gateway for Mob {
    fn admit(&mut self, server: &mut Server, _: bool) {
        if server.game().persons().is_empty() {
            let all = (1..=PEOPLE).map(|key| Passage::TakeOver(PersonKey(key), EntityId(3 * key)));
            server.apply(Change::People(all.chain([Passage::Park(PersonKey(1))]).collect())).unwrap();
        }
        server.apply(Change::Orders(server.game().random_orders(&mut self.rng))).unwrap();
    }

    fn take_hits(&mut self, _: &Game, hits: &[Hit]) {
        self.heard.lock().unwrap().hits.extend(hits);
    }

    fn send(&self, game: &Game, person: &Person, sight: &Sight) {
        assert!(sight.entities().iter().any(|seen| seen.identity == Identity::Person(person.key)));
        self.heard.lock().unwrap().updates.push((game.frame(), person.key));
    }
}

/// The crowd has gathered by the time that they come.
fn mobbed(options: Options) -> (Server, Arc<Mutex<Heard>>) {
    let (mut server, heard) = (start(options), Arc::<Mutex<Heard>>::default());
    run(&mut server, 6);
    server.connect(Box::new(Mob { rng: Rng::new(5), heard: heard.clone() }));
    (server, heard)
}

#[test]
fn guards_pass_the_audit_under_every_strategy() {
    let strategies = sound_strategies().flat_map(|sync| THREAD_COUNTS.map(|threads| crowd(sync, threads)));
    let protocols = Protocol::ALL.iter().flat_map(|&stm| {
        Granularity::ALL.iter().map(move |&granularity| Options { stm, granularity, ..crowd("stm", 3) })
    });
    for (index, options) in strategies.chain(protocols).enumerate() {
        let range = [Range::Short, Range::Long, Range::Short][index % 3];
        let (mut server, heard) = mobbed(Options { range, partial_rollback: index % 2 == 0, ..options });
        run_under_each_scheduler(&mut server, 7);
        assert_passes_audit(&server);
        assert!(heard.lock().unwrap().hits.iter().any(|hit| hit.on_guard), "{:?}", server.options());
    }
}

#[test]
fn regions_gives_one_world_with_guards_and_none_survives_them() {
    let hashes = THREAD_COUNTS.map(|threads| {
        let (mut server, heard) = mobbed(crowd("regions", threads));
        for &scheduler in Scheduler::ALL.iter().cycle().skip(threads).take(3) {
            switch(&mut server, Switch::Scheduler(scheduler));
            run(&mut server, 10);
        }
        (server.world_hash(), heard.lock().unwrap().hits.clone())
    });
    assert!(hashes.iter().all(|hash| *hash == hashes[0]));

    let (mut server, _) = mobbed(crowd("none", 8));
    run(&mut server, 30);
    switch(&mut server, Switch::Sync("locks".into()));
    run(&mut server, 5);
    assert_passes_audit(&server);
}

#[test]
fn everyone_present_gets_one_update_a_frame_through_switches_and_a_restart() {
    let (mut server, heard) = mobbed(crowd("stm", 3));
    for change in [Change::Switch(Switch::Threads(2)), Change::Restart, Change::Switch(Switch::Apples(9))] {
        server.apply(change).unwrap();
        // A restart leaves out the players of those who came from outside.
        switch(&mut server, Switch::Players(400));
        let first = server.frame() + 1;
        run_under_each_scheduler(&mut server, 1);
        let mut updates = std::mem::take(&mut heard.lock().unwrap().updates);
        updates.sort();
        let expected =
            (first..first + 3).flat_map(|frame| (2..=PEOPLE).map(move |key| (frame, PersonKey(key))));
        assert_eq!(updates, expected.collect::<Vec<_>>());
    }
}

#[test]
fn a_guard_that_falls_is_reported_destroyed_once() {
    let (mut server, heard) = mobbed(crowd("precise", 3));
    let mut destroyed = 0;
    for _ in 0..60 {
        let before = server.game().guards().to_vec();
        run(&mut server, 1);
        let mut fallen: Vec<_> = heard.lock().unwrap().hits.drain(..).filter(|hit| hit.destroyed).collect();
        destroyed += fallen.len();
        for guard in
            before.iter().filter(|old| server.game().guards().iter().all(|it| it.square != old.square))
        {
            let hit =
                fallen.iter().position(|hit| (hit.at, hit.victim) == (guard.square.corner(), guard.owner));
            hit.into_iter().for_each(|hit| _ = fallen.remove(hit));
        }
        assert_eq!(fallen, []);
    }
    assert!(destroyed > 0);
}
