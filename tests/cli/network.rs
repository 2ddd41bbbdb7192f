//! `serve`, `bots` and `join` as processes, over loopback.

use crate::sandbox::{Sandbox, messages};
use std::io::{BufRead, BufReader};
use std::process::{Child, Output};

const WORLD: &str = "--players 20 --apples 20 --threads 2";

/// It is killed if a test fails.
pub struct Serving {
    child: Option<Child>,
    pub address: String,
    /// What it printed up to the address.
    #[cfg_attr(not(unix), expect(dead_code))]
    heading: String,
}

impl Serving {
    pub fn start(sandbox: &Sandbox, flags: &str) -> Self {
        let mut child = sandbox.command(&format!("serve --listen 0 {flags}")).spawn().unwrap();
        let mut heading = String::new();
        for line in BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap) {
            match line.strip_prefix("listening on ") {
                Some(address) => return Self { child: Some(child), address: address.into(), heading },
                None => heading.extend([line.as_str(), "\n"]),
            }
        }
        panic!("{}", messages(&child.wait_with_output().unwrap()));
    }

    #[cfg(unix)]
    fn key(&self) -> &str {
        self.heading.lines().find_map(|line| line.strip_prefix("key ")).unwrap()
    }
}

#[cfg(unix)]
fn terminate(child: Child) -> Output {
    crate::sandbox::signal(&child, "TERM");
    child.wait_with_output().unwrap()
}

impl Drop for Serving {
    fn drop(&mut self) {
        self.child.iter_mut().for_each(|child| _ = child.kill().and_then(|()| child.wait()));
    }
}

#[cfg(unix)]
#[test]
fn robots_play_under_the_audit_and_sigterm_saves_everything() {
    let sandbox = Sandbox::new();
    let mut server = Serving::start(
        &sandbox,
        &format!("{WORLD} --guests --audit --save w --stats s.csv --screenshot s.svg"),
    );
    assert!(server.address.starts_with("127.0.0.1:") && server.heading.contains("admin token "));
    let report =
        sandbox.report(&format!("bots {} --count 12 --seconds 1 --stay 0.5 --delay 20", server.address));
    assert!(report["connected"] == 12 && report["visits"].as_u64() > Some(12), "{report}");
    assert!(
        report["replies"].as_u64() > Some(0) && report["latency_ms"]["p50"].as_f64() >= Some(40.0),
        "{report}"
    );
    assert!(sandbox.text("home/known-servers.txt").contains(server.key()));

    let output = terminate(server.child.take().unwrap());
    assert!(
        output.status.success() && messages(&output).contains("Stopped and saved"),
        "{}",
        messages(&output)
    );
    let saved = sandbox.report("save info w");
    assert!(saved["frame"] == sandbox.csv("s.csv").len() && saved["replayed_frames"] == 0, "{saved}");
    assert!(saved["config"]["players"] == 20 && sandbox.text("s.svg").contains("<svg"));
}

#[cfg(unix)]
#[test]
fn robots_say_that_a_killed_server_is_gone_and_join_it_again_but_not_another() {
    let sandbox = Sandbox::new();
    let first = Serving::start(&sandbox, &format!("{WORLD} --guests --save w --checkpoint-every 99999"));
    let (address, key) = (first.address.clone(), first.key().to_owned());
    let mut bots =
        sandbox.command(&format!("bots {address} --count 3 --seconds 200 --json")).spawn().unwrap();
    // Each tick with an order in it is a change in the log.
    let has_orders = || sandbox.report("save info w")["replayed_changes"].as_u64() > Some(10);
    crate::terminal::eventually(has_orders);
    drop(first);
    let mut said = BufReader::new(bots.stderr.take().unwrap()).lines();
    assert!(said.next().unwrap().unwrap().contains("Trying again"));
    let second = Serving::start(&sandbox, &format!("{WORLD} --guests --resume w --listen {address}"));
    crate::terminal::eventually(has_orders);
    let output = terminate(bots);
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(second.key() == key && output.status.code() == Some(1), "{report}");
    assert!(report["visits"].as_u64() > report["connected"].as_u64(), "{report}");
    drop(second);

    let other = Serving::start(&sandbox, &format!("{WORLD} --guests --listen {address}"));
    let line = format!("bots {address} --count 2 --seconds 0.1");
    let refusal = sandbox.call(&line);
    assert!(refusal.status.code() == Some(1) && messages(&refusal).contains("has changed"));
    assert!(sandbox.done(&format!("{line} --fingerprint {}", other.key())).contains("2 of 2 joined"));
}

#[cfg(unix)]
#[test]
fn an_account_its_guard_and_its_words_survive_a_kill_and_the_admin_shuts_down() {
    use crate::terminal::{Terminal, eventually};
    let sandbox = Sandbox::new();
    let first = Serving::start(&sandbox, "--players 0 --threads 2 --save w");
    let token = first.heading.lines().find_map(|line| line.strip_prefix("admin token ")).unwrap();
    let address = first.address.clone();
    let mut terminal = Terminal::run(sandbox.command(&format!("join {address} --text --token {token}")));
    for (shown, keys) in [
        ("Name", "\r"),
        ("takes no guests", "ann\r"),
        ("Password for ann", "correct horse\r"),
        ("Make the account", "y\r"),
        ("again", "correct horse\r"),
        ("life ", "g"),
        ("Deployed 10", "tstill here\r"),
        ("ann: still here", ""),
    ] {
        terminal.wait_for(shown);
        terminal.press(keys);
    }
    let frame = || sandbox.report("save info w")["frame"].as_u64().unwrap();
    let deployed_by = frame() + 20;
    eventually(|| sandbox.text("w/accounts.jsonl").contains("still here") && frame() > deployed_by);
    drop(first);
    terminal.wait_for("Reconnecting");

    let mut second =
        Serving::start(&sandbox, &format!("--players 0 --resume w --save copy --listen {address}"));
    assert!(!second.heading.contains("token"));
    for (shown, keys) in
        [("(admin)", ""), ("guards 10", "m"), ("ago  ann: still here", "^yes\r"), ("shutting down", "q")]
    {
        terminal.wait_for(shown);
        terminal.press(keys);
    }
    let output = second.child.take().unwrap().wait_with_output().unwrap();
    assert!(output.status.success() && messages(&output).contains("ann has shut the server down"));
    let (status, shown) = terminal.finish();
    assert!(
        status.success()
            && ![shown, messages(&output), sandbox.text("copy/accounts.jsonl")].concat().contains("horse")
    );
}

#[cfg(unix)]
#[test]
fn the_text_client_ends_when_its_terminal_is_closed() {
    let sandbox = Sandbox::new();
    let server = Serving::start(&sandbox, &format!("{WORLD} --guests"));
    let mut terminal =
        crate::terminal::Terminal::run(sandbox.command(&format!("join {} --text --guest", server.address)));
    terminal.wait_for("life ");
    terminal.hang_up();
    let (status, _) = terminal.finish();
    assert!(matches!(status.code(), Some(0 | 1)), "{status}");
}

#[test]
fn what_cannot_work_is_refused_with_its_cause_and_leaves_no_world() {
    let sandbox = Sandbox::new();
    let server = Serving::start(&sandbox, WORLD);
    sandbox.write("short", "1234\n");
    for (line, naming) in [
        (format!("serve --listen {} --save w", server.address).as_str(), "cannot listen"),
        ("serve --listen a:b", "an address is"),
        ("serve --tick-rate 0", "tick-rate"),
        ("serve --daily-limit 4", "unit"),
        ("serve --json", "--json"),
        ("bots --count 0", "count"),
        ("bots --seconds nan", "seconds"),
        ("bots --delay -1", "delay"),
        ("join --fingerprint 12", "64 hexadecimal"),
        ("join --name 9lives", "begins with a letter"),
        ("join --text --name ann --password-file short", "short, line 1"),
        (&format!("join {} --text --guest", server.address), "needs a terminal"),
    ] {
        sandbox.refused(line, &[naming]);
    }
    assert!(!sandbox.path("w").exists());
    let output: Output = sandbox.call(&format!("bots {}", server.address));
    assert!(output.status.code() == Some(1) && messages(&output).contains("--guests"));
}
