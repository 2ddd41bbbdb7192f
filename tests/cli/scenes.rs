//! Scenes from files: their options, their errors, their pictures, and saves while they run.

use crate::sandbox::{Sandbox, messages};
use std::io::{BufRead, BufReader};

const COUNTER: &str = r#"<scene format="1">
  <entity name="a"><variable name="word" type="text" value="one"/><script file="a.rhai"/></entity>
</scene>"#;

#[test]
fn a_copy_of_the_pile_runs_as_the_pile_does_and_is_drawn() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.done("scene list").lines().count(), 3);
    sandbox.done("scene copy pile mine");
    let hash = |line: &str| sandbox.report(&format!("scene run {line} --frames 20"))["state_hash"].clone();
    assert_eq!(hash("pile --bodies 9"), hash("mine/pile.xml --set bodies=9 --screenshot a.svg"));
    assert_ne!(hash("pile --bodies 9"), hash("pile --bodies 9 --seed 2 --screenshot a.png --size 300x200"));
    let picture = sandbox.text("a.svg");
    assert_eq!(picture.matches("<polygon").count() + picture.matches("<circle").count(), 9 + 3);
    assert_eq!(image::image_dimensions(sandbox.path("a.png")).unwrap(), (300, 200));
}

#[test]
fn a_scene_steers_a_world_with_the_usual_options() {
    let sandbox = Sandbox::new();
    sandbox.done("scene run tuner --set tuner.optimist=precise --players 77 --map bridge --frames 5 --screenshot a.svg");
    let picture = sandbox.text("a.svg");
    assert!([">precise<", ">77, with", "frame 5"].iter().all(|part| picture.contains(part)));
}

#[test]
fn what_cannot_be_followed_is_refused_before_the_first_step() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.xml", "<scene format='1'>\n<aspect kind='fysics'/></scene>");
    sandbox.refused("scene run bad.xml", &["bad.xml, line 2", "Did you mean `physics`?"]);
    sandbox.refused("scene run pile --set bodis=3", &["Did you mean `bodies`?"]);
    sandbox.refused("scene run pile --set gravity=3", &["is no vector"]);
    sandbox.refused("scene run pile --screenshot none/a.png", &["none/a.png"]);
    sandbox.refused("scene run tuner --map none.toml", &["none.toml"]);
    sandbox.refused("scene copy pyle here", &["Did you mean `pile`?"]);
    sandbox.refused("run pile", &["scene run"]);
}

#[test]
fn a_script_that_takes_too_much_memory_fails_the_run_with_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("s.xml", COUNTER);
    sandbox.write(
        "a.rhai",
        "fn on_start() { let all = []; all.pad(99000, 1); hoard(all) }\nfn hoard(all) { hoard(all + []) }",
    );
    let output = sandbox.call("scene run s.xml --frames 3");
    assert_eq!(output.status.code(), Some(1));
    assert!(
        messages(&output).contains("a.rhai, line 1: the script took more memory"),
        "{}",
        messages(&output)
    );
}

#[test]
fn saved_files_reload_while_the_scene_runs_even_on_another_node() {
    let spreads = if cfg!(feature = "cluster") { &["", "--nodes 2 --can graphics"][..] } else { &[""] };
    for spread in spreads {
        let sandbox = Sandbox::new();
        let script = |verb: &str| {
            format!(
                r#"fn on_start() {{ every(9, "") }} fn on_timer(name) {{ print("{verb} " + get("word")) }}"#
            )
        };
        sandbox.write("s.xml", COUNTER);
        sandbox.write("a.rhai", script("says"));
        let mut run =
            sandbox.command(&format!("scene run s.xml --real-time --frames 3600 {spread}")).spawn().unwrap();
        let mut lines = BufReader::new(run.stderr.take().unwrap()).lines();
        let mut hears = |text: &str| lines.any(|line| line.unwrap().contains(text));
        let mut heard = vec![hears("says one")];
        for (file, text, expected) in [
            ("a.rhai", "fn (".into(), "not reloaded: a.rhai, line 1"),
            ("s.xml", COUNTER.replace("one", "three"), "says three"),
            ("a.rhai", script("shouts"), "shouts three"),
        ] {
            sandbox.write(file, text);
            heard.push(hears(expected));
        }
        _ = run.kill();
        run.wait().unwrap();
        assert_eq!(heard, [true; 4], "{spread}");
    }
}

#[test]
fn no_output_replaces_a_file_of_the_scene() {
    let sandbox = Sandbox::new();
    sandbox.done("scene copy pile p");
    for file in ["p/pile.xml", "p/pile.rhai"] {
        let before = sandbox.text(file);
        for flag in ["--dump", "--gif"] {
            sandbox
                .refused(&format!("scene run p/pile.xml --frames 1 {flag} ./{file}"), &["would overwrite"]);
        }
        assert_eq!(sandbox.text(file), before);
    }
}

#[test]
fn a_scene_passes_over_the_frames_and_outputs_in_a_config_of_run() {
    let sandbox = Sandbox::new();
    sandbox.write("c.toml", "frames = 3\njson = true\ndump = 'w.json'\ngif = 'w.gif'\n");
    let output = sandbox.call("scene run pile --bodies 2 --config c.toml");
    assert!(output.status.success() && !output.stdout.starts_with(b"{"));
    assert_eq!(crate::sandbox::messages(&output).matches("only as a flag").count(), 4);
    assert!(!sandbox.path("w.json").exists() && !sandbox.path("w.gif").exists());
    assert_eq!(sandbox.report("scene run pile --bodies 2 --config c.toml")["frames"], 600);
}
