//! Nodes on threads of this process, joined over loopback, so that they can run the tests' own aspects.
//! tests/cli/nodes.rs has the same with real processes.

use super::Node;
use super::endpoint::{Endpoint, Side, configuration};
use super::link::Link;
use super::wire::{self, Done, Extract, Stamped, StepRequest, ToHost, ToNode};
use crate::limits;
use crate::services::scene::effects::{Act, Change, Effects, News, Write};
use crate::services::scene::id::VariableId;
use crate::services::scene::rehearsal::Rehearsal;
use crate::services::scene::tests::{chaos, entity, id, kind, open, registry, run, scene, ticking, value};
use crate::services::scene::world::Stamp;
use crate::services::scene::*;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

fn able(kinds: &[&str]) -> Offer {
    Offer { kinds: Some(kinds.iter().map(|kind| kind.to_string()).collect()), ..Offer::named("") }
}

fn node(offer: Offer, registry: &Registry) -> Node {
    Node::listen("127.0.0.1:0", None, offer, registry.clone(), drop).unwrap()
}

fn over(nodes: &[&Node]) -> Cluster {
    Cluster { endpoints: nodes.iter().map(|node| node.address.clone()).collect(), ..Cluster::local(1) }
}

fn step_until(
    runner: &mut Runner,
    mut step: impl FnMut(&mut Runner),
    is_done: impl Fn(&Notice) -> bool,
) -> Notice {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        step(runner);
        if let Some(notice) = runner.take_notices().into_iter().find(&is_done) {
            return notice;
        }
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn counter() -> Kind {
    ticking("counter", |context| {
        let count = context.get(context.entity(), "count").and_then(|count| count.as_float()).unwrap();
        context.set(context.entity(), "count", Value::Int(count as i64 + 1))
    })
}

fn counters(count: usize) -> impl Iterator<Item = EntitySpec> {
    (0..count).map(|_| entity("counter", &[("count", Value::Int(0))], &["counter"]))
}

fn traffic(runner: &Runner) -> Traffic {
    Traffic::of(&runner.nodes())
}

#[test]
fn any_scene_ends_the_same_on_any_nodes() {
    let kinds = chaos::kinds();
    let (one, other) =
        (node(Offer::named(""), &kinds), node(Offer { strength: 2.0, ..Offer::named("") }, &kinds));
    for seed in 0..6 {
        let mut cluster =
            Cluster { is_eager: seed == 5, snapshot_steps: 25, ..over(&[&one, &other][seed as usize / 4..]) };
        cluster.offer.strength = [1.0, 9.0][seed as usize % 2];
        assert_eq!(
            chaos::hash(seed, 60, Mode::Nodes(cluster)),
            chaos::hash(seed, 60, Mode::Standalone),
            "seed {seed}"
        );
    }
}

#[test]
fn a_late_node_takes_over_work_and_the_scene_ends_the_same() {
    for (seed, strength) in [(1, 1.0), (2, 50.0)] {
        let kinds = chaos::kinds();
        let (early, late) = (node(Offer::named(""), &kinds), node(Offer::named(""), &kinds));
        let (cluster, address) = (over(&[&early, &late]), late.address.clone());
        drop(late);
        let mut runner = open(&chaos::description(seed), kinds.clone(), Mode::Nodes(cluster));
        (0..40).for_each(|_| chaos::step(&mut runner));
        assert!(run(&mut runner, 0)[1].contains("tried again"));
        let _late =
            Node::listen(&address, None, Offer { strength, ..Offer::named("") }, kinds, drop).unwrap();
        step_until(&mut runner, chaos::step, |notice| matches!(notice, Notice::Joined { .. }));
        let taken = runner.nodes().remove(2).running;
        assert!(!taken.is_empty() && (strength == 1.0 || taken.len() == 3), "{taken:?}");
        (0..30).for_each(|_| chaos::step(&mut runner));
        assert_eq!(runner.state_hash(), chaos::hash(seed, runner.steps(), Mode::Standalone), "seed {seed}");
    }
}

#[test]
fn updates_cause_traffic_only_once_another_node_reads_them() {
    let reader = kind("reader", |context, hook| match hook {
        "start" => context.subscribe("read"),
        _ => context.say(&context.get(id(1), "count").unwrap().to_string()),
    });
    let kinds = registry([counter(), reader]);
    let (writing, reading) = (node(able(&["counter"]), &kinds), node(able(&["reader"]), &kinds));
    let start = |count, is_eager| {
        let cluster =
            Cluster { offer: able(&[]), is_eager, snapshot_steps: 1000, ..over(&[&writing, &reading]) };
        let description = scene(counters(count).chain([entity("eye", &[], &["reader"])]));
        let mut runner = open(&description, kinds.clone(), Mode::Nodes(cluster));
        run(&mut runner, 3);
        runner
    };
    let ten_steps = |runner: &mut Runner| {
        let before = traffic(runner);
        run(runner, 10);
        let after = traffic(runner);
        (after.messages - before.messages, after.updates - before.updates, after.bytes - before.bytes)
    };
    let (mut runner, idle) = (start(50, false), ten_steps(&mut start(0, false)));
    assert_eq!(traffic(&runner).updates, 2 * 50, "each first value goes to the host, and on from there");
    assert_eq!((ten_steps(&mut runner), idle.0, idle.1), (idle, 40, 0));
    runner.edit(Edit::Publish("read".into(), Value::Nothing)).unwrap();
    assert_eq!(run(&mut runner, 1), ["`reader` of `eye`: 12"], "a first read waits for the current value");
    assert!(matches!(ten_steps(&mut runner), (40, 20, _)));
    assert!(matches!(ten_steps(&mut start(50, true)), (40, 1000, _)));
}

#[test]
fn a_dead_nodes_aspects_go_on_from_its_snapshot() {
    let kinds = registry([counter()]);
    let (doomed, heir) =
        (node(Offer { strength: 9.0, ..Offer::named("") }, &kinds), node(Offer::named(""), &kinds));
    let cluster = Cluster { offer: able(&[]), snapshot_steps: 10, ..over(&[&doomed, &heir]) };
    let mut runner = open(&scene(counters(1)), kinds, Mode::Nodes(cluster));
    run(&mut runner, 27);
    drop(doomed);
    let told = run(&mut runner, 5);
    assert!(
        matches!(&told[..], [line] if line.contains("It ran 1 aspect. The scene goes back 7 steps")),
        "{told:?}"
    );
    assert_eq!(value(&mut runner, id(1), "count"), Value::Int(31));
    // The heir has sent a snapshot of its own, and no one is left to take it.
    drop(heir);
    assert!(run(&mut runner, 5)[1].contains("no node can run `counter`"));
    assert_eq!((runner.stranded_aspects(), runner.nodes().len()), (1, 3));
}

#[test]
fn a_busy_scene_ends_as_if_none_of_its_nodes_had_died() {
    for seed in 0..8 {
        let kinds = chaos::kinds();
        let mut nodes =
            Vec::from([1.0, 3.0].map(|strength| node(Offer { strength, ..Offer::named("") }, &kinds)));
        // Deaths before the first snapshot, just after one and between two.
        let snapshot_steps = [15, 1, 100, 7][seed as usize % 4];
        let cluster = Cluster { snapshot_steps, is_eager: seed == 5, ..over(&[&nodes[0], &nodes[1]]) };
        let mut undisturbed = open(&chaos::description(seed), kinds.clone(), Mode::Standalone);
        let mut runner = open(&chaos::description(seed), kinds, Mode::Nodes(cluster));
        for _ in 0..3 {
            for _ in 0..20 + seed * 2 {
                [&mut runner, &mut undisturbed].into_iter().for_each(chaos::step);
            }
            nodes.pop();
            // Half of the deaths are found by a look at the values, and half by a step.
            assert!(seed % 2 == 0 || runner.state_hash() == undisturbed.state_hash(), "seed {seed}");
        }
        assert_eq!(runner.state_hash(), undisturbed.state_hash(), "seed {seed}");
        let [told, expected] = [&mut runner, &mut undisturbed].map(|runner| {
            let notices = runner.take_notices().into_iter();
            Vec::from_iter(
                notices
                    .filter(|it| matches!(it, Notice::Said { .. } | Notice::Failed { .. }))
                    .map(|it| it.to_string()),
            )
        });
        assert_eq!(told, expected, "seed {seed}");
        assert_eq!(runner.nodes().iter().filter(|node| node.is_alive).count(), 1);
        let drawn = runner
            .aspects()
            .filter(|it| it.spec.kind == "graphics" && it.state == AspectState::Running(NodeId::HOST));
        let (drawn, figures): (Vec<_>, _) = (drawn.collect(), runner.figures());
        assert!(drawn.iter().all(|aspect| figures.iter().any(|figure| figure.entity == aspect.id.entity)));
    }
}

#[test]
fn a_node_that_stalls_is_given_up() {
    let (_hold, held) = crossbeam::channel::bounded::<()>(0);
    let stalling = node(
        Offer { strength: 9.0, ..Offer::named("") },
        &registry([ticking("counter", move |_| held.recv().or(Ok(())))]),
    );
    let cluster = Cluster { patience: Duration::from_millis(700), ..over(&[&stalling]) };
    let mut runner = open(&scene(counters(1)), registry([counter()]), Mode::Nodes(cluster));
    assert!(run(&mut runner, 10)[1].contains("did not answer for 0.7 s"));
    assert!(value(&mut runner, id(1), "count").as_float() >= Some(7.0));
}

#[test]
fn a_visit_that_ends_on_its_own_error_tells_the_host_why() {
    let node = node(Offer::named(""), &Registry::built_in());
    let mut link = Link::dial(&Endpoint::parse(&node.address, false).unwrap(), None, 1).unwrap();
    link.send(&ToNode::<News>::Hello { release: wire::RELEASE.into(), challenge: [0; 32] }).unwrap();
    assert!(matches!(link.greeting(), Ok(ToHost::Offer { .. })));
    link.send(&ToNode::<News>::Welcome { node: NodeId(1), is_eager: false, world: Box::default() }).unwrap();
    link.send(&<ToNode>::Listed(Ok(Vec::new()))).unwrap();
    let answer = link.greeting::<ToHost>();
    assert!(matches!(&answer, Ok(ToHost::Refusal(cause)) if cause.contains("out of turn")), "{answer:?}");
}

#[test]
fn the_hosts_files_reach_other_nodes() {
    struct Shelf;
    impl Assets for Shelf {
        fn load(&self, request: &str) -> Result<Asset, String> {
            let big = Asset { path: format!("{request}.png"), bytes: vec![7; 300_000] };
            if request == "big" { Ok(big) } else { Err("not ours".into()) }
        }

        fn list(&self, file_type: &str) -> Result<Vec<String>, String> {
            Ok(vec![format!("a.{file_type}")])
        }
    }
    let registry = registry([kind("reader", |context, _| {
        let (big, other) = (context.asset("big")?.bytes.len(), context.asset("../x").unwrap_err());
        context.say(&format!("{big}, {other}, {}", context.assets_of_type("png")?[0]))
    })
    .loading(&["png"])]);
    let node = node(Offer::named(""), &registry);
    let mode = Mode::Nodes(Cluster { offer: able(&[]), ..over(&[&node]) });
    let settings = Settings { mode, registry, assets: Arc::new(Shelf), is_watched: false };
    let mut runner = Runner::open(&scene([entity("e", &[], &["reader"])]), settings).unwrap();
    assert_eq!(run(&mut runner, 1)[1], "`reader` of `e`: 300000, not ours, a.png");
}

/// Opens the rehearsal's scene again, with its scripts on these nodes.
fn scripts_on(nodes: &[&Node], scene: &mut Rehearsal, registry: Registry) {
    let Loaded { description, files } = scene.reloader.scene().clone();
    let mode = Mode::Nodes(Cluster { offer: able(&[]), patience: Duration::from_secs(120), ..over(nodes) });
    let settings = Settings { mode, registry, assets: files, is_watched: false };
    scene.runner = Runner::open(&description, settings).unwrap();
}

#[test]
fn scenes_that_share_a_node_each_run_their_own_script_of_one_name() {
    let node = node(Offer::named(""), &Registry::built_in());
    let mut scenes = ["one", "two"].map(|word| {
        let mut scene = Rehearsal::of_script(&format!(r#"fn on_start() {{ print("{word}") }}"#), "");
        scripts_on(&[&node], &mut scene, Registry::built_in());
        scene
    });
    assert_eq!(scenes.each_mut().map(|scene| scene.run(1).said()), [["one"], ["two"]]);
}

#[test]
fn a_wait_for_a_value_or_for_a_list_of_files_is_not_a_scripts_time() {
    let script = r#"
        fn on_start() { after(3, "") }
        fn on_timer(name) {
            let awaited = if me() == find("a") { get(scene(), "step") } else { scripts() };
            for turn in 0..100 { continue }
            print(awaited)
        }"#;
    // The host answers only once its own aspects have run.
    let slow = ticking("slow", |context| {
        if context.step() == 4 {
            std::thread::sleep(Duration::from_secs(limits::SCRIPT_SECONDS + 1));
        }
        context.set(EntityId::SCENE, "step", Value::Int(context.step() as i64))
    });
    let nodes = [(); 2].map(|()| node(Offer::named(""), &Registry::built_in()));
    let mut scene =
        Rehearsal::of_script(script, r#"<entity><script file="a"/></entity><aspect kind="slow"/>"#);
    scripts_on(&nodes.each_ref(), &mut scene, registry([slow.host_only()]));
    assert_eq!((scene.run(4).faults(), scene.said()), (vec![], vec!["3".into(), r#"["a.rhai"]"#.into()]));
}

#[test]
fn only_those_with_the_same_secret_meet() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    };
    let (ours, as_saved) =
        (file("ours", "correct horse battery"), file("saved", "\u{feff}correct horse battery\r\n"));
    let listen = |secret: &Path| {
        Node::listen(
            "127.0.0.1:0",
            Some(super::Secret::read(secret)?),
            Offer::named(""),
            Registry::built_in(),
            drop,
        )
    };
    let (guarded, open_node) = (listen(&ours).unwrap(), node(Offer::named(""), &Registry::built_in()));
    let joins = |node, secret| {
        let cluster = Cluster { secret, ..over(&[node]) };
        open(&scene([]), Registry::built_in(), Mode::Nodes(cluster)).nodes().len() == 2
    };
    assert!(joins(&guarded, Some(as_saved)));
    assert!(!joins(&guarded, Some(file("theirs", "incorrect horse battery"))));
    assert!(!joins(&guarded, None));
    assert!(!joins(&open_node, Some(ours)));
    assert!(listen(&file("short", "horse")).is_err_and(|error| error.to_string().contains("16 characters")));
}

/// These are only parsed.
#[test]
fn an_endpoint_off_loopback_needs_a_secret_and_none_carries_options() {
    for text in ["7447", "localhost:7447", "tcp/127.0.0.1:7447"] {
        assert_eq!(Endpoint::parse(text, false).unwrap().to_string(), "127.0.0.1:7447");
    }
    assert!(Endpoint::parse("[::1]:1", false).is_ok());
    for text in
        ["0.0.0.0:1", "[::]:1", "192.0.2.1:1", "node.invalid:1", "127.0.0.1.invalid:1", "tls/127.0.0.1:1"]
    {
        assert!(Endpoint::parse(text, false).unwrap_err().to_string().contains("--secret"), "{text}");
        assert!(Endpoint::parse(text, true).is_ok(), "{text}");
    }
    for text in
        ["", ":1", "udp/127.0.0.1:1", "127.0.0.1:1#iface=lo", "a?b:1", "127.0.0.1:70000", "tcp/127.0.0.1:1"]
    {
        assert!(Endpoint::parse(text, true).is_err(), "{text}");
    }
}

#[test]
fn zenoh_takes_our_settings_and_finds_no_one_by_itself() {
    let endpoint = Endpoint::parse("1", false).unwrap();
    for (side, used, unused) in [(Side::Listen, "listen", "connect"), (Side::Connect, "connect", "listen")] {
        let taken = zenoh::Config::from_json5(&configuration(side, &endpoint, None).to_string()).unwrap();
        let setting = |key: &str| taken.get_json(key).unwrap();
        assert_eq!(setting(&format!("{used}/endpoints")), r#"["tcp/127.0.0.1:1"]"#);
        assert_eq!(setting(&format!("{unused}/endpoints")), "[]");
        for key in ["scouting/multicast/enabled", "scouting/gossip/enabled", "adminspace/enabled"] {
            assert_eq!(setting(key), "false", "{key}");
        }
    }
}

fn samples() -> [Vec<u8>; 2] {
    let (writer, variable) = (AspectId { entity: id(1), serial: 2 }, VariableId(3));
    let value =
        Value::Map([("k".into(), Value::List([Value::Vector([0.5, 1.0]), Value::text("é")].into()))].into());
    let write = Write { variable, writer, value: value.clone() };
    let message = Message { topic: "t".into(), sender: id(1), value: Value::Int(-4) };
    let changes =
        [Change::Attach(writer, Box::new(AspectSpec::of("script"))), Change::Reads(variable, NodeId(1))];
    let step = StepRequest {
        news: Extract { writes: vec![&write], changes: &changes, messages: vec![&message] },
        repairs: vec![Stamped { variable, stamp: Stamp { step: 9, writer }, value }],
        adopted: Vec::new(),
        release: vec![writer],
        sends_all: true,
        wants_snapshot: false,
    };
    let effects = Effects {
        writes: vec![write.clone()],
        acts: vec![(writer, Act::Fail(Fault::at("f", Some(1), "c")))],
    };
    let done = Done { effects, reads: vec![variable], topics: vec!["t".into()], ..Done::default() };
    [wire::encode(&ToNode::StepRequest(step), 0).unwrap(), wire::encode(&ToHost::Done(done), 0).unwrap()]
}

#[test]
fn version_1_of_the_wire_format_stays_as_it_is() {
    let hex = |bytes: &Vec<u8>| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    let kept: Vec<_> = include_str!("../../../../tests/data/nodes-1.hex").lines().collect();
    assert_eq!(samples().iter().map(hex).collect::<Vec<_>>(), kept);
    let [step, mut done] = samples();
    assert_eq!(wire::encode(&wire::decode::<ToNode<News>>(&step).unwrap(), 0).unwrap(), step);
    done[3] = 2;
    assert!(wire::decode::<ToHost>(&done).unwrap_err().contains("versions 2 and 1"));
}

#[test]
fn a_mutant_of_a_message_is_an_error_and_no_panic() {
    let decodes =
        |bytes: &[u8]| wire::decode::<ToNode>(bytes).is_ok() | wire::decode::<ToHost>(bytes).is_ok();
    for sample in samples() {
        crate::fuzz::bytes(&sample, 3000, decodes);
    }
    let [step, done] = samples();
    assert!((0..step.len()).all(|end| wire::decode::<ToNode>(&step[..end]).is_err()));
    assert!((0..done.len()).all(|end| wire::decode::<ToHost>(&done[..end]).is_err()));
    let list_of_one = &wire::encode(&Value::List([Value::Nothing].into()), 0).unwrap()[..6];
    let nested = |depth| [&list_of_one[..4], &list_of_one[4..].repeat(depth), &[0]].concat();
    assert!(wire::decode::<Value>(&nested(16)).is_ok() && wire::decode::<Value>(&nested(500_000)).is_err());
}

/// Tries `NODE_MESSAGE_BYTES`.
#[test]
fn a_message_past_the_limit_is_refused_unread() {
    let cause = |bytes| wire::decode::<ToHost>(&vec![0; bytes]).unwrap_err();
    assert!(cause(limits::NODE_MESSAGE_BYTES).contains("not a SynQuake node"));
    assert!(cause(limits::NODE_MESSAGE_BYTES + 1).contains("MiB at most"));
}

/// Tries `NODE_SCENES`.
#[test]
fn a_full_node_says_so_and_has_room_again_when_a_scene_leaves() {
    let node = node(Offer::named(""), &Registry::built_in());
    let visit = || open(&scene([]), Registry::built_in(), Mode::Nodes(over(&[&node])));
    let mut served: Vec<_> = (0..limits::NODE_SCENES).map(|_| visit()).collect();
    assert!(served.iter().all(|runner| runner.nodes().len() == 2));
    let mut last = visit();
    assert!(run(&mut last, 0)[0].contains("scenes at most"));
    served.pop();
    step_until(&mut last, Runner::step, |notice| matches!(notice, Notice::Joined { .. }));
}

#[test]
fn the_scenes_own_game_goes_back_with_it() {
    let script = r#"fn on_start() { every(3, "") }
                    fn on_timer(name) { publish("game.add_players", #{ at: vector(100, 100) }) }"#;
    let hashes = [false, true].map(|dies| {
        let game = r#"<entity name="game"><aspect kind="synquake"/></entity>"#;
        let scene = Rehearsal::of_script(script, game);
        let mut nodes = vec![node(Offer { strength: 9.0, ..Offer::named("") }, &Registry::built_in())];
        let cluster = Cluster { snapshot_steps: 10, ..over(&[&nodes[0]]) };
        let mut scene = Rehearsal::new(
            scene.reloader.scene().clone(),
            crate::services::scene::rehearsal::small_world(),
            Mode::Nodes(cluster),
        );
        scene.run(27);
        nodes.retain(|_| !dies);
        scene.run(10);
        let game = scene.game.snapshot().unwrap();
        assert!(game.players.len() > 210, "the script has added none");
        (scene.runner.state_hash(), game.world_hash)
    });
    assert_eq!(hashes[0], hashes[1]);
}
