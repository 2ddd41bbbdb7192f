//! What watching costs in CPU time, and what a run costs in memory.

use crate::frames::start_sized;
use crate::measure::{Series, Target, interleave, row, run, setup, start, with};
use cpu_time::ThreadTime;
use std::time::{Duration, Instant};
use synquake::Physics;
use synquake::internals::{Plan, Server};

/// The window shows 60 frames a second.
const PICTURE: Duration = Duration::from_micros(16_667);
const PICTURES_PER_ROUND: u32 = 6;

#[derive(Clone, Copy, PartialEq)]
enum Watching {
    Off,
    Shown,
    ShownWithHistory,
    EveryFrame,
    Audit,
    Explain,
}

/// The workers' CPU time per action over one round.
fn cpu_cost(server: &mut Server, watching: Watching) -> f64 {
    let cpu = |server: &Server| {
        server.on_each_worker(|| ThreadTime::now().as_duration()).into_iter().sum::<Duration>()
    };
    let (before, began, mut actions) = (cpu(server), Instant::now(), 0);
    while began.elapsed() < PICTURE * PICTURES_PER_ROUND {
        let frames = if watching == Watching::EveryFrame { 1 } else { u64::MAX };
        let record_last =
            matches!(watching, Watching::Shown | Watching::ShownWithHistory | Watching::EveryFrame);
        let stats = server
            .run(Plan { frames, deadline: Some(Instant::now() + PICTURE), record_last }, &|| false)
            .unwrap();
        actions += stats.iter().map(|frame| frame.counters.actions).sum::<u64>();
    }
    (cpu(server) - before).as_nanos() as f64 / actions as f64
}

pub fn recording() {
    let cases = [
        (Watching::Off, "", Target::None),
        (Watching::Shown, "overlays and lanes, 60 times a second", Target::AtMost(1.15)),
        (Watching::ShownWithHistory, "the same, keeping a history to rewind", Target::None),
        (Watching::EveryFrame, "recording every frame", Target::None),
        (Watching::Audit, "the audit", Target::None),
        (Watching::Explain, "explaining every frame", Target::None),
    ];
    for sync in ["locks", "stm"] {
        let mut servers = cases.map(|(watching, ..)| {
            let options = setup(sync, 2, "none", Physics::On);
            let mut server = start(&with(options, |options| {
                (options.audit, options.explain) =
                    (watching == Watching::Audit, watching == Watching::Explain)
            }));
            if watching == Watching::ShownWithHistory {
                server.keep_history(synquake::internals::History::default());
            }
            server
        });
        let costs = interleave(cases.len(), 9, |case| cpu_cost(&mut servers[case], cases[case].0));
        for ((_, name, target), cost) in cases.iter().zip(&costs).skip(1) {
            row(&format!("{sync}: CPU time with {name}"), &cost.over(&costs[0]), *target, "");
        }
    }
}

pub fn memory() {
    if let (Some(early), Some(late)) = (child(&["watch", "2000"]), child(&["watch", "100000"])) {
        row(
            "peak memory after 100,000 watched frames over 2,000",
            &Series(vec![late / early]),
            Target::AtMost(1.05),
            &format!("{late:.1} MB / {early:.1} MB"),
        );
    }
}

/// The peak memory of a process that runs `times` the paper's world without a quest. Linux alone reports it.
pub fn peak_megabytes(sync: &str, times: u32) -> Option<f64> {
    child(&[&times.to_string(), sync])
}

/// Memory is measured in a process of its own, which is this program run again.
fn child(words: &[&str]) -> Option<f64> {
    let output =
        std::process::Command::new(std::env::current_exe().ok()?).arg("child").args(words).output().ok()?;
    String::from_utf8(output.stdout).ok()?.trim().parse().ok()
}

/// Does the child's part if `words` ask for it.
pub fn serve_as_child(words: &[String]) -> bool {
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["child", "watch", frames] => {
            let mut server = start(&setup("stm", 2, "none", Physics::On));
            server.keep_history(synquake::internals::History::default());
            while server.frame() < frames.parse().unwrap() {
                server.run(Plan { frames: 20, deadline: None, record_last: true }, &|| false).unwrap();
                server.snapshot();
            }
        }
        ["child", times, sync] => {
            drop(run(&mut start_sized(setup(sync, 2, "none", Physics::On), times.parse().unwrap()), 100))
        }
        _ => return false,
    }
    let status = std::fs::read_to_string("/proc/self/status").ok().filter(|_| cfg!(target_os = "linux"));
    let status = status.unwrap_or_default();
    let kilobytes = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok());
    kilobytes.into_iter().for_each(|kilobytes| println!("{}", kilobytes * 1024.0 / 1e6));
    true
}
