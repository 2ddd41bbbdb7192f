use super::*;
use crate::services::scene::Registry;
use crate::services::scene::rehearsal::{Rehearsal, scene_of};

fn printed(script: &str, steps: u64) -> Vec<String> {
    let mut scene = Rehearsal::of_script(script, "");
    assert_eq!(scene.run(steps).faults(), [""; 0]);
    scene.said()
}

/// The fault of a script, beside which another must have gone on counting.
fn fault(script: &str) -> String {
    let entities =
        ["a", "b"].map(|name| format!(r#"<entity name="{name}"><script file="{name}.rhai"/></entity>"#));
    let counter = r#"fn on_start() { every(1, "") } fn on_timer(name) { set("step", step()) }"#;
    let files = [("scene.xml", &*scene_of(&entities.concat())), ("a.rhai", script), ("b.rhai", counter)];
    let mut scene = Rehearsal::of_files(&files);
    assert_eq!(scene.run(12).get("b", "step"), Value::Int(12));
    let [fault] = scene.faults().try_into().unwrap_or_else(|faults| panic!("{script}: {faults:?}"));
    fault
}

#[test]
fn every_hook_is_called_in_its_step() {
    let script = r#"
        fn on_start() {
            print(`${step()} start`);
            subscribe("hello"); watch(scene(), "x"); after(3, "once"); every(2, "often");
            publish("hello", [1, "two"]);
        }
        fn on_message(topic, value) { print(`${step()} ${topic} ${value} ${sender().name()}`) }
        fn on_set(entity, name, value) { print(`${step()} ${entity.name()} ${name} ${value}`) }
        fn on_timer(name) { print(`${step()} ${name}`); if step() == 5 { cancel("often"); remove(me()) } }
        fn on_stop() { print(`${step()} stop`) }"#;
    let mut scene = Rehearsal::of_script(script, "");
    scene.run(2).set("scene", "x", Value::Vector([1.0, 2.5]));
    let expected = [
        "1 start",
        r#"2 hello [1, "two"] a"#,
        "3 scene x (1.0, 2.5)",
        "3 often",
        "4 once",
        "5 often",
        "6 stop",
    ];
    assert_eq!(scene.run(8).said(), expected);
}

#[test]
fn what_is_created_on_stopping_has_an_id_of_its_own() {
    let script = r#"
        fn on_start() { remove(me()); this.first = create("first", #{}) }
        fn on_stop() { print(create("second", #{}) == this.first) }"#;
    assert_eq!(printed(script, 3), ["false"]);
}

#[test]
fn a_script_creates_and_removes_entities_and_aspects() {
    let script = r#"
        fn on_start() {
            if parameter("word") != () { return print(parameter("word")); }
            this.ball = create("ball", #{ position: vector(0, 5) }, ["graphics"]);
            attach(this.ball, #{ kind: "script", name: "echo", file: scripts()[0], word: "child" });
            after(2, "detach"); after(4, "remove");
        }
        fn on_timer(name) { if name == "detach" { detach(this.ball, "graphics") } else { remove(find("ball")) } }"#;
    let mut scene = Rehearsal::of_script(script, "");
    assert_eq!(scene.run(2).said(), ["child"]);
    assert_eq!(scene.runner.figures()[0].position, [0.0, 5.0]);
    let ball = scene.run(2).named("ball")[0];
    assert_eq!(scene.runner.aspects_of(ball).iter().map(|it| &it.spec.name).collect::<Vec<_>>(), ["echo"]);
    assert!(scene.run(1).named("ball").is_empty());
}

#[test]
fn constants_closures_and_vectors_work_in_every_function() {
    let script = "
        const LIMIT = 1 + 1; const UP = vector(0, 1);
        fn scaled(list, by) { list.filter(|item| item >= LIMIT).map(|item| item * by) }
        fn on_start() {
            let sum = 0;
            scaled([1, 2, 3], 10).for_each(|| sum += this);
            let place = 2 * UP - vector(4, 6) / 2; place.x += 5;
            print(`${sum} ${place} ${vector(3, 4).length()} ${get(\"missing\") ?? 7}`);
        }";
    assert_eq!(printed(script, 1), ["50 (3.0, -1.0) 5.0 7"]);
}

#[test]
fn random_numbers_follow_from_the_seed_and_never_repeat_between_hooks() {
    let script = r#"
        fn on_start() { every(1, "one"); every(1, "two") }
        fn on_timer(name) { print(random()); let die = random(1, 7); if die < 1 || die > 6 { throw die } }"#;
    let with_seed = |seed| {
        let scene =
            format!(r#"<scene format="1" seed="{seed}"><script file="a"/><script file="a"/></scene>"#);
        Rehearsal::of_files(&[("scene.xml", &scene), ("a.rhai", script)]).run(26).said()
    };
    let numbers = with_seed(1);
    assert_eq!(numbers, with_seed(1));
    assert_eq!(numbers.iter().chain(&with_seed(2)).collect::<std::collections::HashSet<_>>().len(), 200);
}

#[test]
fn an_error_names_the_file_and_line_and_stops_that_script_alone() {
    for (script, expected) in [
        ("fn on_start() {\n let x = ;\n}", "a.rhai, line 2: "),
        ("fn inner() {\n 1 / 0\n}\nfn on_start() {\n inner()\n}", "a.rhai, line 2: Division by zero"),
        ("fn on_start() {\n\n sett(1)\n}", "a.rhai, line 3: there is no function `sett (i64)`"),
        ("fn on_start() {\n throw \"enough\"\n}", "a.rhai, line 2: enough"),
        ("fn on_start() {\n set(\"x\", 0.0 / 0.0)\n}", "a.rhai, line 2: `x`: NaN is not a finite number"),
        ("\nfn on_strat() {}", "a.rhai, line 2: there is no hook `on_strat`. Did you mean `on_start`?"),
        ("\n\nfn on_timer() {}", "a.rhai, line 3: write this hook as `fn on_timer(name)`"),
        ("\nlet count = 0;", "a.rhai, line 2: hooks cannot see `count`"),
        ("\nset(\"x\", 1);", "a.rhai, line 2: the scene can be reached only from within a hook"),
        ("\nfn on_start() { this.f = || 1 }", "a.rhai, line 2: `this` holds a function"),
        (
            "fn on_start() {\n attach(me(), #{ kind: \"script\", file: \"../a\" })\n}",
            "a.rhai, line 2: there is no file",
        ),
    ] {
        let fault = fault(script);
        assert!(fault.starts_with(expected), "{fault}");
    }
}

#[test]
fn a_mutant_of_a_script_runs_or_is_stopped_with_its_name() {
    let sample = r#"const SIZE = 2;
        fn on_start() { this.made = [create("b", #{ radius: 0.5, shape: "circle" }, ["physics"])]; every(1, "t") }
        fn on_timer(name) {
            set(this.made[0], "position", vector(random(1, 7), 1.5) * SIZE); watch("x"); set("x", step() % 3);
            subscribe(name); publish(name, #{ at: [1, "é"] }); after(2, `t${time()}`)
        }"#;
    crate::fuzz::bytes(sample.as_bytes(), 300, |mutant| {
        let faults = Rehearsal::of_script(&String::from_utf8_lossy(mutant), "").run(4).faults();
        // What is refused only after the hook has ended is blamed on the script's line in the scene.
        let is_named = |fault: &String| fault.starts_with("a.rhai") || fault.starts_with("scene.xml, line 2");
        assert!(faults.iter().all(|fault| is_named(fault) && !fault.contains("panic")), "{faults:?}");
        faults.is_empty()
    });
}

#[test]
fn a_script_has_no_way_to_files_the_clock_or_new_code() {
    for statement in [
        r#"import "a" as a"#,
        r#"eval("1")"#,
        "timestamp()",
        "sleep(9)",
        "sleep(9.0)",
        r#"open_file("a.rhai")"#,
    ] {
        assert!(
            fault(&format!("fn on_start() {{\n{statement};\n}}")).starts_with("a.rhai, line 2: "),
            "{statement}"
        );
    }
}

#[test]
fn every_way_to_take_too_much_meets_a_limit() {
    let big = r#"let text = ""; text.pad(500000, "x");"#;
    for (body, limit) in [
        ("loop { try { loop {} } catch {} }", "5000000 steps"),
        ("on_start()", "deeper than the limit of 64"),
        (r#"let text = "x"; loop { text += text }"#, "1024 KiB"),
        ("let list = [1]; loop { list += list }", "100000 items"),
        (&format!(r#"{big} text.replace("x", text + "")"#), "1024 KiB"),
        // Rhai counts neither the keys of a map nor what several values hold together.
        (&format!("{big} let map = #{{}}; map[text] = 1; [].pad(50000, map)"), "64 MiB"),
        (&format!("{big} let map = #{{}}; for key in 0..9999 {{ map[text + key] = 1 }}"), "64 MiB"),
        ("let list = []; list.pad(99000, 1); hoard(list)", "64 MiB"),
        ("let chain = || 1; loop { let last = chain; chain = || last }", "64 MiB"),
        (&format!("{big} for key in 0..9 {{ this[text + key] = 1 }}"), "4 MiB"),
        ("for level in 0..3000 { this = [take(this)] } print(this)", "deeper than the limit of 16"),
        (&format!("{}1{}", "(".repeat(9000), ")".repeat(9000)), "nested deeper"),
        ("let own; let f = || own; own = f; #{ f: f }.to_json()", "holds a function"),
        // Closures that the library calls, and text that it parses.
        ("for turn in 0..9999 { [1].map(|x| { for turn in 0..9999 { continue } }) }", "5000000 steps"),
        ("[3, 1, 2].sort(|a, b| { loop {} }); print(1)", "5000000 steps"),
        ("[1].map(|x| on_start())", "deeper than the limit of 64"),
        (r#"parse_json(`{"a": on_start()}`)"#, "not JSON"),
        (r#"let text = ""; text.pad(9999, "["); call(Fn("parse_json"), text)"#, "recursion limit"),
        ("blob(1 << 40)", "100000 items"),
        ("let bytes = blob(); bytes.pad(1 << 40, 1)", "100000 items"),
        (r#"let text = ""; text.pad(1 << 40, 'x')"#, "1024 KiB"),
        ("let f = curry(Fn(\"hoard\"), 1)", "curry"),
    ] {
        let fault =
            fault(&format!("fn hoard(list) {{ hoard(list + []); list }}\nfn on_start() {{ {body} }}"));
        assert!(fault.starts_with("a.rhai, line ") && fault.contains(limit), "{body:.80}: {fault:.200}");
    }
    assert_eq!(
        printed(r#"fn on_start() { let text = "a"; text.pad(5, ""); text.pad(4, "bc"); print(text) }"#, 1),
        ["abcb"]
    );
}

/// Tries `SCRIPT_FILE_BYTES`, `SCRIPT_CALL_DEPTH`, `SCRIPT_TEXT_BYTES`, `SCRIPT_ITEMS`, `SCRIPT_STATE_BYTES`,
/// `SCRIPT_STEPS` and `SCRIPT_NESTING`.
#[test]
fn a_script_may_reach_a_limit_but_not_pass_it() {
    let in_start =
        |body: &str| format!("fn down(n) {{ if n > 1 {{ down(n - 1) }} }} fn on_start() {{ {body} }}");
    let state_besides_key = 2 * size_of::<Value>() + size_of::<String>();
    let cases: [(usize, &dyn Fn(usize) -> String); 7] = [
        // Each turn is a step, and getting to the first takes three.
        (limits::SCRIPT_STEPS as usize, &|steps| {
            in_start(&format!("for turn in 0..{} {{ continue }}", steps - 3))
        }),
        (limits::SCRIPT_NESTING, &|depth| {
            format!("fn on_start() {}{}", "{".repeat(depth), "}".repeat(depth))
        }),
        (limits::SCRIPT_FILE_BYTES, &|bytes| " ".repeat(bytes)),
        (limits::SCRIPT_CALL_DEPTH, &|depth| in_start(&format!("down({depth})"))),
        (limits::SCRIPT_TEXT_BYTES, &|bytes| in_start(&format!(r#"let text = ""; text.pad({bytes}, 'x')"#))),
        (limits::SCRIPT_ITEMS, &|items| {
            in_start(&format!("let list = []; list.pad({}, 1); list.push(1)", items - 1))
        }),
        (limits::SCRIPT_STATE_BYTES, &|bytes| {
            // Five keys, of which the last takes up what is left.
            let rest = bytes - state_besides_key - 4 * (state_besides_key - size_of::<Value>()) - 4_000_000;
            let keys = [1_000_000, 1_000_000, 1_000_000, 1_000_000, rest].into_iter().zip('a'..);
            in_start(
                &keys
                    .map(|(length, fill)| {
                        format!(r#"let key = ""; key.pad({length}, '{fill}'); this[key] = 1;"#)
                    })
                    .collect::<String>(),
            )
        }),
    ];
    for (limit, script) in cases {
        printed(&script(limit), 1);
        assert!(fault(&script(limit + 1)).contains("limit"), "{limit}");
    }
}

/// Tries `SCRIPT_CALL_BYTES`, to within one block, since Rhai's own records count too.
#[test]
fn a_call_may_hold_nearly_its_limit_of_memory() {
    const BLOCK: usize = 64 << 10;
    let holding = |bytes: usize| {
        let blocks: String =
            (0..bytes / BLOCK).map(|block| format!("let b{block} = blob({BLOCK});")).collect();
        format!(r#"fn on_start() {{ {blocks} print("held") }}"#)
    };
    assert_eq!(printed(&holding(limits::SCRIPT_CALL_BYTES - BLOCK), 1), ["held"]);
    assert!(fault(&holding(limits::SCRIPT_CALL_BYTES)).contains("64 MiB"));
}

#[test]
fn the_manuals_example_bounces() {
    let block = |language: &str| {
        include_str!("../../../../docs/scenes.md").split("```").find_map(|part| part.strip_prefix(language))
    };
    let mut scene =
        Rehearsal::of_files(&[("ball.xml", block("xml").unwrap()), ("ball.rhai", block("rust").unwrap())]);
    assert_eq!(scene.run(260).said(), ["3 bounces"]);
}

#[test]
fn closures_that_hold_each_other_are_freed() {
    let script = r#"
        fn on_start() { every(1, "") }
        fn on_timer(name) { let list = []; list.pad(20000, 1); let own; let f = || [own, list]; own = f; }"#;
    let mut scene = Rehearsal::of_script(script, "");
    scene.run(3);
    let meter = sandbox::Meter::start();
    assert_eq!(scene.run(20).faults(), [""; 0]);
    assert!(meter.growth() < 300_000, "{} bytes are left", meter.growth());
}

#[test]
fn what_the_host_receives_while_a_script_waits_is_not_the_scripts_memory() {
    let receive = || std::hint::black_box(vec![0_u8; 2 * limits::SCRIPT_CALL_BYTES]);
    let runs = |is_waiting| {
        sandbox::enclosed(|| {
            let _received = if is_waiting { sandbox::off_the_clock(receive) } else { receive() };
            ENGINE.run("for turn in 0..9 { continue }").is_ok()
        })
    };
    assert_eq!([true, false].map(runs), [Ok(true), Ok(false)]);
}

/// Tries `SCRIPTS_STATE_BYTES`.
#[test]
fn the_scripts_of_a_node_share_one_limit_on_what_they_keep() {
    let script = r#"fn on_start() { let text = ""; text.pad(1000, "x"); this = []; this.pad(1000, text) }"#;
    let mut scene = Rehearsal::of_script(script, &r#"<script file="a"/>"#.repeat(270));
    let faults = scene.run(1).faults();
    assert!((1..15).contains(&faults.len()) && faults[0].contains("256 MiB"), "{faults:?}");
}

/// Runs a script, and in each step moves it to a new instance by its snapshot.
struct Migrant(Kind, AspectSpec, Box<dyn Aspect>);

impl Aspect for Migrant {
    fn start(&mut self, context: &mut Context) -> Outcome {
        self.2.start(context)
    }

    fn timer(&mut self, context: &mut Context, name: &str) -> Outcome {
        let snapshot = self.2.snapshot();
        self.2 = (self.0.make)(&self.1)?;
        self.2.restore(context, &snapshot)?;
        self.2.timer(context, name)
    }
}

#[test]
fn a_script_goes_on_from_its_snapshot_as_if_it_had_never_moved() {
    let script = r#"
        fn on_start() { this.all = [#{ who: me(), at: vector(1, 2), text: "é", none: (), on: true }]; every(1, "") }
        fn on_timer(name) { this.all.push([random(), step()]); print(`${this} ${this.all[0].at} ${this.all[0].who}`) }"#;
    let mut stayed = Rehearsal::of_script(script, "");
    let mut registry = Registry::built_in();
    registry.register(Kind::new(SCRIPT, |spec| {
        Ok(Box::new(Migrant(kind(), spec.clone(), (kind().make)(spec)?)))
    }));
    let loaded = stayed.reloader.scene().clone();
    let settings = crate::services::scene::Settings { registry, assets: loaded.files, ..Default::default() };
    let mut moved = Rehearsal::of_script("", "");
    moved.runner = crate::services::scene::Runner::open(&loaded.description, settings).unwrap();
    let said = stayed.run(6).said();
    assert_eq!((said.len(), moved.run(6).said()), (5, said));
}

#[test]
fn a_limit_that_the_library_swallows_still_stops_the_script() {
    for last in ["[3, 1, 2].sort(|a, b| { loop {} })", "[1, 1].dedup(|a, b| { loop {} })"] {
        assert!(fault(&format!("fn on_start() {{ {last} }}")).contains("5000000 steps"), "{last}");
    }
}

#[test]
fn json_is_read_as_data_and_a_cycle_of_closures_can_be_printed_and_compared() {
    let json = r#"fn on_start() { let it = parse_json(`{"a": [1, 2.5, null], "b": "x"}`); print(it.a[0] + it.a[1]); print(it.b) }"#;
    assert_eq!(printed(json, 1), ["3.5", "x"]);
    let cycle = "fn on_start() { let own; let f = || own; own = [f, f]; to_debug(f); `${own}`; switch own { [1] => 1, _ => 2 }; print(1) }";
    assert_eq!(printed(cycle, 1), ["1"]);
}
