//! `scene run` and `node`, with real processes on loopback.

use crate::sandbox::Sandbox;

const PILE: &str = "scene run pile --bodies 30 --frames 90";

#[test]
fn the_pile_ends_the_same_on_services_and_sends_nothing() {
    let sandbox = Sandbox::new();
    let (alone, served) = (sandbox.report(PILE), sandbox.report(&format!("{PILE} --services")));
    assert_eq!(alone["state_hash"], served["state_hash"]);
    assert_eq!(
        (&alone["frames"], &alone["messages"], &served["messages"]),
        (&90.into(), &0.into(), &0.into())
    );
    assert_eq!(served["queues"].as_array().unwrap().len(), 3);
    assert_ne!(alone["state_hash"], sandbox.report(&PILE.replace("30", "31"))["state_hash"]);
}

#[test]
fn options_that_cannot_be_followed_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.refused(&format!("{PILE} --nodes 0"), &["--nodes"]);
    sandbox.refused(&format!("{PILE} --nodes 2 --services"), &["one process"]);
    sandbox.refused("scene run director --bodies 3", &["`bodies`"]);
    if cfg!(feature = "cluster") {
        sandbox.refused("node --listen 0 --can physic", &["Did you mean `physics`?"]);
        sandbox.refused("node --listen 0 --strength 0", &["strength"]);
        sandbox.refused("node --listen 0 --secret missing", &["missing"]);
        sandbox.refused("node --listen tls/127.0.0.1:0", &["--secret"]);
    } else {
        sandbox.refused(&format!("{PILE} --nodes 2"), &["--features cluster"]);
        sandbox.refused("node", &["--features cluster"]);
    }
}

#[cfg(feature = "cluster")]
mod cluster {
    use super::*;
    use std::io::{BufRead, BufReader, Read};
    use std::process::Child;

    struct Running(Child);

    impl Drop for Running {
        fn drop(&mut self) {
            drop((self.0.kill(), self.0.wait()));
        }
    }

    fn node(sandbox: &Sandbox, options: &str) -> (Running, String) {
        let mut node =
            Running(sandbox.command(&format!("node --listen 127.0.0.1:0 {options}")).spawn().unwrap());
        let line = BufReader::new(node.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        (node, line.strip_prefix("listening on ").unwrap().to_owned())
    }

    /// A scene whose script counts in variables that nothing reads, and speaks in step 30.
    fn write_counter(sandbox: &Sandbox, variables: u32) {
        let body = r#"<entity name="b"><aspect kind="physics"/></entity>"#;
        sandbox.write(
            "count.xml",
            format!(
                r#"<scene format="1">{body}<entity name="c"><script file="count.rhai"/></entity></scene>"#
            ),
        );
        sandbox.write(
            "count.rhai",
            format!(
                r#"fn on_start() {{ this.count = 1; every(1, "count"); }}
                fn on_timer(name) {{
                    this.count += 1;
                    for n in 0..{variables} {{ set(scene(), "v" + n, this.count); }}
                    if this.count == 30 {{ print("halfway"); }}
                }}"#
            ),
        );
    }

    #[test]
    fn the_pile_ends_the_same_on_one_node_and_on_three() {
        let sandbox = Sandbox::new();
        let [alone, three, eager] =
            ["", "--nodes 3", "--nodes 3 --eager"].map(|how| sandbox.report(&format!("{PILE} {how}")));
        assert_eq!([&three["state_hash"], &eager["state_hash"]], [&alone["state_hash"]; 2]);
        assert!(
            three["nodes"].as_array().unwrap().iter().all(|node| node["aspects"] != serde_json::json!({}))
        );
        assert!(three["updates"].as_u64().unwrap() * 2 < eager["updates"].as_u64().unwrap());
    }

    #[test]
    fn a_node_with_the_secret_runs_what_the_host_cannot_for_one_scene_after_another() {
        let sandbox = Sandbox::new();
        sandbox.write("secret", "a secret of some length\n");
        let (_node, address) = node(&sandbox, "--secret secret --can physics,script --name far");
        for _ in 0..2 {
            let report =
                sandbox.report(&format!("{PILE} --connect {address} --secret secret --can graphics"));
            assert_eq!(report["nodes"][1]["aspects"], serde_json::json!({ "physics": 34, "script": 1 }));
            assert_eq!(report["state_hash"], sandbox.report(PILE)["state_hash"]);
        }
        let stranger = sandbox.call(&format!("{PILE} --connect {address} --can graphics"));
        assert_eq!(stranger.status.code(), Some(1), "no node could run its physics");
    }

    #[test]
    fn variables_that_no_other_node_reads_cause_no_traffic() {
        let sandbox = Sandbox::new();
        let later_bytes = |variables| {
            write_counter(&sandbox, variables);
            let [short, long] = [40, 80]
                .map(|frames| sandbox.report(&format!("scene run count.xml --nodes 2 --frames {frames}")));
            assert_eq!(
                (&short["updates"], &long["nodes"][1]["aspects"]["script"]),
                (&long["updates"], &1.into())
            );
            long["bytes"].as_u64().unwrap() - short["bytes"].as_u64().unwrap()
        };
        assert_eq!(later_bytes(40), later_bytes(0));
    }

    #[test]
    fn a_scene_finishes_when_a_node_is_killed() {
        let sandbox = Sandbox::new();
        write_counter(&sandbox, 3);
        let (doomed, address) = node(&sandbox, "--strength 100");
        let line = format!(
            "scene run count.xml --connect {address} --frames 300 --snapshot-every 20 --real-time --json"
        );
        let mut scene = Running(sandbox.command(&line).spawn().unwrap());
        let mut told = BufReader::new(scene.0.stderr.take().unwrap()).lines().map(Result::unwrap);
        assert!(told.any(|line| line.contains("halfway")));
        drop(doomed);
        assert!(told.any(|line| line.contains("It ran 2 aspects. The scene goes back")));
        let report: serde_json::Value = serde_json::from_reader(scene.0.stdout.take().unwrap()).unwrap();
        assert!(scene.0.wait().unwrap().success());
        assert_eq!((&report["frames"], &report["nodes"][0]["aspects"]["script"]), (&300.into(), &1.into()));
        assert!((0..=20).contains(&report["deaths"][0]["steps_lost"].as_u64().unwrap()), "{report}");
    }

    #[test]
    fn child_nodes_end_when_their_parent_is_killed() {
        let sandbox = Sandbox::new();
        write_counter(&sandbox, 0);
        let mut scene = Running(
            sandbox.command("scene run count.xml --nodes 3 --frames 99999 --real-time").spawn().unwrap(),
        );
        let mut told = BufReader::new(scene.0.stderr.take().unwrap());
        assert!(told.by_ref().lines().any(|line| line.unwrap().contains("halfway")));
        drop(scene);
        // The children share this pipe, so it ends only when they all have.
        let (ended, has_ended) = std::sync::mpsc::channel();
        std::thread::spawn(move || ended.send(told.read_to_end(&mut Vec::new()).is_ok()));
        assert_eq!(has_ended.recv_timeout(std::time::Duration::from_secs(30)), Ok(true));
    }
}
