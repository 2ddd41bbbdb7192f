//! The game as clients see it.

use super::super::protocol::{Displacement, EntityOnWire, Place, Update};
use super::*;
use crate::engine::game::{Game, Hit, Identity, Person, PersonKey, Sight};
use crate::engine::server::{Change, Gateway};
use crate::engine::world::{Cell, Direction, EntityId, Point, Rng};
use crate::runtime::primitives::lock;
use std::collections::HashMap;
use std::sync::Mutex;

type Worlds = Arc<Mutex<HashMap<u64, Vec<EntityOnWire>>>>;

/// Notes every player and apple after each frame, without the tree or the sight.
struct Witness(Worlds);

impl Gateway for Witness {
    fn admit(&mut self, _: &mut Server, _: bool) {}

    fn take_hits(&mut self, _: &Game, _: &[Hit]) {}

    fn send(&self, game: &Game, _: &Person, _: &Sight) {
        let thing = |(id, &at): (u32, &Point)| {
            let (identity, amount) =
                (game.identity(EntityId(id)).to_bits(), game.world().amount(EntityId(id)));
            EntityOnWire { identity, at: at.into(), amount, owner: None }
        };
        lock(&self.0).insert(game.frame(), (0..).zip(game.places()).map(thing).collect());
    }
}

#[test]
fn a_client_is_sent_the_nearest_256_within_64_units_and_nothing_beyond() {
    for (threads, players) in [(1, 100), (2, 2500), (3, 400), (8, 100)] {
        let mut server = small_world(|options| (options.threads, options.players) = (threads, Some(players)));
        let worlds = Worlds::default();
        server.connect(Box::new(Witness(worlds.clone())));
        let rig = Rig::of(server, "127.0.0.1:0", |_| {});
        let ((mut puppet, key), mut view, mut most) = (Puppet::guest(&rig), Vec::new(), 0);
        for _ in 0..8 {
            let update = puppet.update();
            delta::apply(&mut view, &update).unwrap();
            let mut world = lock(&worlds).remove(&update.frame).unwrap();
            let me =
                world.iter().find(|it| it.identity == Identity::Person(PersonKey(key)).to_bits()).unwrap().at;
            let squared = |it: &EntityOnWire| {
                u32::from(it.at.0.abs_diff(me.0)).pow(2) + u32::from(it.at.1.abs_diff(me.1)).pow(2)
            };
            world.retain(|thing| squared(thing) <= 64 * 64);
            most = most.max(world.len());
            world.sort_by_key(|thing| (squared(thing), thing.identity));
            world.truncate(256);
            world.sort_by_key(|thing| thing.identity);
            assert_eq!(view, world);
        }
        assert!(most > 1 && (players < 2500 || most > 256), "{most}");
    }
}

fn fly_to(client: &mut Client, goal: Point) {
    client.perform(Command::FlyToPlace, &format!("({}, {})", goal.x, goal.y));
    wait_for(client, |model| model.me().unwrap().seen.at == goal && !model.is_flying);
}

#[test]
fn a_guard_hides_its_owner_and_its_fall_is_history_and_news_after_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let rig = Rig::of(
        saved_in(folder.path(), small_world(|options| options.apples = Some(0))),
        "127.0.0.1:0",
        |_| {},
    );
    let (mut ann, mut bob) = (rig.member("ann"), rig.member("bob"));
    let (anns, bobs) = (ann.model().key.unwrap(), bob.model().key.unwrap());
    let sees_ann = |model: &Model| model.things.iter().any(|it| it.seen.identity == Identity::Person(anns));
    fly_to(&mut bob, Point::new(60, 132));
    fly_to(&mut ann, Point::new(130, 132));
    fly_to(&mut bob, Point::new(124, 132));
    wait_for(&mut bob, |model| sees_ann(model) && &*model.name_of(anns) == "ann");
    // Hunger must not decide the fight, however slowly the test runs.
    let feed = |key, life| {
        rig.with_server(move |server| {
            server.apply(Change::Switch(crate::engine::server::Switch::Audit(false))).unwrap();
            server.game().world().set_amount(server.game().person(key).unwrap().player, life)
        })
    };
    feed(anns, 40);
    ann.perform(Command::Deploy, "");
    wait_for_line(&mut ann, "Deployed 10 life");
    ann.perform(Command::Show(Page::Rankings), "");
    wait_for(&mut ann, |model| {
        model.rankings.as_ref().is_some_and(|it| it.rows.iter().any(|row| row.guards == 10))
    });
    wait_for(&mut bob, |model| !sees_ann(model) && model.things.iter().any(|it| it.seen.owner == Some(anns)));
    drop(ann);
    eventually(|| rig.with_server(move |server| server.game().person(anns).unwrap().is_away));

    feed(bobs, 70);
    bob.hold(bob.order_of(Command::Attack));
    wait_for_line(&mut bob, "bob has destroyed a guard of ann");
    wait_for(&mut bob, |model| {
        model.things.iter().any(|it| it.seen.identity == Identity::Person(anns) && it.seen.amount == 1)
    });
    drop(bob);

    let rig = Rig::of(resumed(rig.stop()), "127.0.0.1:0", |_| {});
    let mut ann = playing(rig.settings(login("ANN", PASSWORD)));
    wait_for(&mut ann, |model| model.page == Some(Page::Attacks) && model.posts[1].len() == 3);
    let lines = ann.model().lines_of(Page::Attacks);
    assert!(
        lines.len() == 2 && lines[0].starts_with('*') && lines[0].contains("bob hit you at 130 132"),
        "{lines:?}"
    );
    assert!(lines[1].contains("bob destroyed your guard at 128 128; 10 blows, 10 life lost"), "{lines:?}");
    assert_eq!(ann.model().me().unwrap().seen.at, Point::new(130, 132));
    ann.perform(Command::Show(Page::Attacks), "");
    wait_for(&mut ann, |model| model.attacks.as_ref().unwrap().iter().all(|attack| !attack.is_new));
}

#[test]
fn the_autopilot_finds_an_apple_and_home_and_says_why_it_cannot_go_elsewhere() {
    let rig = Rig::start(|_| {});
    let mut client = rig.guest();
    let cases = [
        (Command::FlyToQuest, "", "no quest is on"),
        (Command::FlyToPlace, "9000 1", "off the map"),
        (Command::FlyToPlace, "north", "two whole numbers"),
        (Command::FlyToGuard, "", "you have no guard"),
        (Command::Retrieve, "", "Nothing retrieved"),
        (Command::FlyToApple, "", "arrived"),
    ];
    for (command, answer, line) in cases {
        client.perform(command, answer);
        wait_for_line(&mut client, line);
    }
    let (model, me) = (client.model(), client.model().me().unwrap().seen.at);
    assert!(
        model
            .things
            .iter()
            .any(|it| matches!(it.seen.identity, Identity::Apple(_)) && it.seen.at.steps_to(me) <= 10)
    );
    rig.with_server(|server| {
        server.apply(Change::Switch(crate::engine::server::Switch::Audit(false))).unwrap();
        server.game().world().set_amount(server.game().persons()[0].player, 90);
    });
    client.perform(Command::Deploy, "");
    wait_for_line(&mut client, "Deployed 10");
    client.perform(Command::FlyToPlace, if me.x < 128 { "200 100" } else { "50 100" });
    wait_for(&mut client, |model| model.me().unwrap().seen.at.x.abs_diff(me.x) > 40);
    client.perform(Command::FlyToGuard, "");
    wait_for(&mut client, |model| !model.is_flying && model.me().unwrap().seen.at.steps_to(me) <= 26);
    client.perform(Command::Retrieve, "");
    wait_for_line(&mut client, "Retrieved 10");
    client.perform(Command::Show(Page::Diagnostics), "");
    wait_for(&mut client, |model| model.lines_of(Page::Diagnostics).concat().contains("1 of 4096"));
    drop(client);
    rig.stop();
}

#[test]
fn a_newcomer_gets_the_radio_and_the_news_one_of_each_a_tick() {
    let rig = Rig::start(|_| {});
    let (mut ann, _bob) = (rig.member("ann"), rig.member("bob"));
    ["one", "two\u{1b}[31m", "three"].iter().for_each(|text| ann.perform(Command::Talk, text));
    wait_for_line(&mut ann, "ann: three");
    let ((mut puppet, _), mut ticks) = (Puppet::guest(&rig), vec![Vec::new()]);
    puppet.next(|message| {
        match message {
            ToClient::Post { post, is_live: false, .. } => {
                ticks.last_mut().unwrap().push(post.text.to_string())
            }
            ToClient::Update(_) => ticks.push(Vec::new()),
            _ => {}
        }
        (ticks.len() == 5).then_some(())
    });
    let expected = ["three+bob has made an account", "two?[31m+ann has made an account", "one", "", ""];
    assert_eq!(ticks.iter().map(|posts| posts.join("+")).collect::<Vec<_>>(), expected);
}

#[test]
fn clients_follow_an_edit_of_the_walls_and_come_back_into_a_restarted_world() {
    let rig = Rig::start(|_| {});
    let (mut client, mut rng) = (rig.guest(), Rng::new(2));
    // Large and noisy enough to take several pieces.
    let mut map = Map::new("larger", 4, Bitmap::from_fn(700, 500, |_| rng.percent(15)));
    map.orchard.set(map.walls.nearest_clear(Cell::new(9, 9)).unwrap(), true);
    let walls = map.walls.clone();
    rig.with_server(|server| server.apply(Change::SetMap(map.into())).unwrap());
    wait_for(&mut client, |model| model.map.as_ref().is_some_and(|map| map.walls == walls));
    assert_eq!(client.model().map.as_ref().unwrap().orchard.count(), 0);
    let frame = client.model().frame;
    rig.with_server(|server| server.apply(Change::Restart).unwrap());
    wait_for(&mut client, |model| model.frame != frame && model.me().is_some());
    eventually(|| rig.with_server(|server| server.game().persons().len() == 1));
    rig.stop();
}

#[test]
fn things_glide_on_from_where_they_were_drawn_when_a_tick_comes_early() {
    let (mut model, start) = (Model::default(), Instant::now());
    model.tick = Duration::from_millis(50);
    let bot = EntityOnWire { identity: 0, at: Place(100, 9), amount: 1, owner: None };
    let step = |by| {
        ToClient::Update(Update {
            changed: vec![Displacement { index: 0, by: (by, 0), amount: 1 }],
            ..Update::default()
        })
    };
    let time = |millis| start + Duration::from_millis(millis);
    let x = |model: &Model, millis| model.things[0].place(model.progress(time(millis)))[0].round();
    model.take(ToClient::Update(Update { new: vec![bot], ..Update::default() }), start).unwrap();
    model.take(step(10), time(50)).unwrap();
    assert_eq!([50, 75, 100, 999].map(|millis| x(&model, millis)), [100.0, 105.0, 110.0, 110.0]);
    model.take(step(10), time(80)).unwrap();
    assert_eq!([80, 999].map(|millis| x(&model, millis)), [106.0, 120.0]);
    model.take(step(900), time(130)).unwrap();
    assert_eq!(x(&model, 130), 1020.0);
}

#[test]
fn a_delay_is_added_each_way_and_jitter_keeps_the_order() {
    let rig = Rig::start(|settings| settings.patience = Duration::from_secs(4));
    let lag = Lag { delay: Duration::from_millis(40), jitter: Duration::from_millis(30) };
    let mut client = playing(ClientSettings { lag, ..rig.settings(Credentials::Guest) });
    client.hold(client.order_of(Command::Run(Direction::Up)));
    ["1", "2", "3", "4"].iter().for_each(|text| client.perform(Command::Talk, text));
    wait_for(&mut client, |model| model.latency.is_some() && model.posts[0].len() == 4);
    assert!(client.model().latency.unwrap() >= 2 * lag.delay);
    assert!(client.model().posts[0].iter().map(|post| &*post.text).eq(["1", "2", "3", "4"]));
    let connection = &rig.handle.status().connections[0];
    assert!(
        connection.latency >= Some(2 * lag.delay)
            && connection.bytes_sent > 0
            && connection.bytes_received > 0
    );
}

#[test]
fn robots_account_for_every_request_and_a_stall_shows_in_their_latency() {
    let rig = Rig::start(|_| {});
    let (address, duration) = (rig.address.clone(), Duration::from_millis(1500));
    let settings = robots::Settings {
        password: None,
        address,
        count: 5,
        duration,
        trust: Trust::default(),
        lag: Lag::default(),
        stay: None,
        seed: 1,
    };
    let report = std::thread::scope(|scope| {
        let robots = scope.spawn(|| robots::run(settings, &|| false, &|failure| panic!("{failure}")));
        rig.wait_until(|status| status.connections.len() == 5);
        rig.with_server(|_| std::thread::sleep(Duration::from_millis(600)));
        robots.join().unwrap().unwrap()
    });
    assert!(
        report.requests as f64 >= 5.0 * (100.0 * report.seconds - 1.0) && report.connected == 5,
        "{report:?}"
    );
    assert_eq!(report.requests, report.replies + report.replaced + report.unanswered);
    assert!(
        report.replaced > 0 && report.latency_ms.p90 > 100.0 && rig.handle.status().overruns > 0,
        "{report:?}"
    );
    rig.stop();
}
