//! The limits of scenes, their scripts and their nodes.

use super::trial::{Trial, each, on_file, padded};
use super::values::*;
use crate::sandbox::{Sandbox, messages};

const RUN: &str = "scene run --frames 2";
const EMPTY: &str = "<scene format='1'></scene>";

fn scene(sandbox: &Sandbox, contents: String) -> String {
    on_file(sandbox, RUN, "scene.xml", format!("<scene format='1'>{contents}</scene>"))
}

fn variable(sandbox: &Sandbox, name: &str, kind: &str, value: String) -> String {
    let variable = format!("<variable name='{name}' type='{kind}' value='{value}'/>");
    scene(sandbox, format!("<entity>{variable}<aspect kind='physics'/></entity>"))
}

/// A scene whose one script does this in each step.
fn script(sandbox: &Sandbox, steps: usize, body: String) -> String {
    sandbox.write("a.rhai", format!("fn on_start() {{ every(1, \"\") }}\nfn on_timer(name) {{ {body} }}"));
    scene(sandbox, "<script file='a.rhai'/>".into());
    format!("scene run --frames {steps} scene.xml")
}

fn once(sandbox: &Sandbox, body: String) -> String {
    script(sandbox, 4, format!("cancel(name); {body}"))
}

/// Script for a variable `text` of so many bytes.
fn text(bytes: usize) -> String {
    format!("let text = \"\"; text.pad({bytes}, \"x\");")
}

/// Script that makes so many entities with `variables`, some in each step, and then runs `last`.
fn creating(sandbox: &Sandbox, count: usize, each_step: usize, variables: &str, last: &str) -> String {
    let body = format!(
        "{variables} let made = this.made ?? 0; this.made = min(made + {each_step}, {count});
        for index in made..this.made {{ create(\"\", variables) }}
        if made == {count} {{ cancel(name); {last} }}"
    );
    script(sandbox, count / each_step + 5, body)
}

/// Scripts as large as they may be, which with the scene's own file take so many bytes.
fn assets(sandbox: &Sandbox, bytes: usize) -> String {
    let count = SCENE_ASSET_BYTES / SCRIPT_FILE_BYTES;
    let line = scene(sandbox, each(count, |index| format!("<entity><script file='{index}.rhai'/></entity>")));
    let mut left = bytes - sandbox.text("scene.xml").len();
    for index in 0..count {
        let size = left.min(SCRIPT_FILE_BYTES);
        sandbox.write(&format!("{index}.rhai"), padded("", size).replace('#', " "));
        left -= size;
    }
    line
}

trials! {
    file_bytes: SCENE_FILE_BYTES => |sandbox, n| scene(sandbox, " ".repeat(n - EMPTY.len()));
    file_nodes: SCENE_FILE_NODES => |sandbox, n| scene(sandbox, "<!---->".repeat(n - 2));
    #[ignore = "dear"]
    asset_bytes: SCENE_ASSET_BYTES, 1536 MiB, 120 s => assets;
    folder_entries: SCENE_FOLDER_ENTRIES => |sandbox, n| {
        sandbox.write("scripts/a.rhai", "");
        (3..n).for_each(|index| std::fs::write(sandbox.path(&index.to_string()), "").unwrap());
        scene(sandbox, "<script file='a'/>".into())
    };
    entities: SCENE_ENTITIES => |sandbox, n| scene(sandbox, "<entity/>".repeat(n));
    #[ignore = "dear"]
    aspects: SCENE_ASPECTS, 1024 MiB, 60 s => |sandbox, n| {
        let aspects = |count| each(count, |index| format!("<aspect kind='graphics' name='{index}'/>"));
        scene(sandbox, format!("{}{}", format!("<entity>{}</entity>", aspects(4)).repeat(n / 4), aspects(n % 4)))
    };
    // They all watch the same variables, and all leave in the last step.
    #[ignore = "dear"]
    aspects_of_one_entity: SCENE_ASPECTS, 1024 MiB, 60 s => |sandbox, n| {
        scene(sandbox, "<aspect kind='graphics'/>".repeat(n))
    };
    #[ignore = "dear"]
    variables: SCENE_VARIABLES, 1024 MiB, 60 s => |sandbox, n| {
        let variables = "let variables = #{}; for index in 0..250 { variables[`${index}`] = 1 }";
        creating(sandbox, n / 250, 100, variables, &format!("for index in 0..{} {{ set(\"a\", 1) }}", n % 250))
    };
    entity_variables: ENTITY_VARIABLES => |sandbox, n| {
        scene(sandbox, each(n, |index| format!("<variable name='{index}' type='int' value='1'/>")))
    };
    variables_set: ENTITY_VARIABLES => |sandbox, n| once(sandbox, format!("for it in 0..{n} {{ set(`${{it}}`, 1) }}"));
    name_bytes: SCENE_NAME_BYTES => |sandbox, n| variable(sandbox, &"a".repeat(n), "int", "1".into());
    value_bytes: SCENE_VALUE_BYTES => |sandbox, n| variable(sandbox, "a", "text", "x".repeat(n));
    magnitude: SCENE_MAGNITUDE => |sandbox, n| variable(sandbox, "position", "vector", format!("{n}, -{n}"));
    value_depth: SCENE_VALUE_DEPTH => |sandbox, n| {
        let items = format!("{}{}", "<item type='list'>".repeat(n - 1), "</item>".repeat(n - 1));
        scene(sandbox, format!("<variable name='a' type='list'>{items}</variable>"))
    };
    #[ignore = "dear"]
    heap_bytes: SCENE_HEAP_BYTES, 1024 MiB, 60 s, saying "256 MiB" => |sandbox, n| {
        // The script's own parameter counts too.
        let (bytes, share) = (n - "file".len() - "a.rhai".len(), SCENE_VALUE_BYTES / 2);
        let rest = format!("if step() == 2 {{ set(\"rest\", text.sub_string(0, {})) }}", bytes % share);
        let variables = format!("{} {rest} let variables = #{{ a: text }};", text(share));
        creating(sandbox, bytes / share, 64, &variables, "publish(\"\", text)")
    };
    effect_bytes: SCENE_EFFECT_BYTES, saying "16 MiB" => |sandbox, n| {
        // A little of each share goes to the message itself.
        let (count, text) = (n.div_ceil(128 << 10), text(127 << 10));
        once(sandbox, format!("{text} for it in 0..{} {{ publish(\"\", text + \"{:900}\") }}", count, ""))
    };
    messages_in_a_step: SCENE_MESSAGES => |sandbox, n| once(sandbox, format!("for it in 0..{n} {{ publish(\"\") }}"));
    // The first is the script's own, by which it hears of a reload.
    bindings: ASPECT_BINDINGS => |sandbox, n| once(sandbox, format!("for it in 1..{n} {{ after(99, `${{it}}`) }}"));

    #[ignore = "dear"]
    nodes: NODES, 512 MiB, 60 s => |_, n| format!("{RUN} pile --bodies 10 --nodes {n}");
    patience: NODE_PATIENCE_SECONDS => |_, n| format!("{RUN} pile --nodes 2 --patience {n}");
}

/// Tries `NODE_STRENGTH` and `NODE_SECRET_BYTES`.
#[test]
fn a_nodes_strength_and_secret_have_two_ends() {
    let trial = |words| Trial::default().saying(words);
    let (over_nodes, (least, most)) = (format!("{RUN} pile --nodes 2"), NODE_STRENGTH);
    for values in [[least, least * 0.99], [most, most * 1.01]] {
        trial("strength").between(values, |_, strength| format!("{over_nodes} --strength {strength}"));
    }
    let (least, most) = NODE_SECRET_BYTES;
    for values in [[least, least - 1], [most, most + 1]] {
        trial("secret").between(values, |sandbox, bytes| {
            on_file(sandbox, &format!("{over_nodes} --secret"), "secret", "x".repeat(bytes))
        });
    }
}

/// Tries `SCENE_SAID_CHARS` and `SCENE_NOTICES`.
#[test]
fn what_a_script_prints_past_the_limits_is_cut() {
    let sandbox = Sandbox::new();
    let printed =
        |body| messages(&Trial::default().call(&sandbox, &once(&sandbox, body))).matches('§').count();
    for more in [0, 1] {
        assert_eq!(printed(format!("print(\"{}\")", "§".repeat(SCENE_SAID_CHARS + more))), SCENE_SAID_CHARS);
        let lines = SCENE_NOTICES / 2;
        assert_eq!(printed(format!("for it in 0..{} {{ print(\"§\") }}", lines + more)), lines);
    }
}

/// Tries `SCRIPT_SECONDS`.
#[test]
#[ignore = "dear"]
fn a_script_of_few_but_slow_steps_is_stopped_in_time() {
    let (sandbox, start) = (Sandbox::new(), std::time::Instant::now());
    let line = once(&sandbox, "let list = []; list.pad(90000, 1); loop { let copy = list; }".into());
    let output = Trial::default().within(512, SCRIPT_SECONDS + 2).call(&sandbox, &line);
    assert!(messages(&output).contains(&format!("{SCRIPT_SECONDS} seconds")), "{}", messages(&output));
    assert!(start.elapsed().as_secs() >= SCRIPT_SECONDS);
}
