//! Whole frames: their stages, their scaling, and the same beside another build of the program.

use crate::costs::peak_megabytes;
use crate::measure::{
    FRAMES_PER_ROUND, ROUNDS, Series, Target, interleave, ratio_row, row, run, setup, start, with,
};
use std::sync::Arc;
use std::time::{Duration, Instant};
use synquake::internals::{Bitmap, Cell, Command, FrameStats, Live, Map, Server, load_map};
use synquake::{Options, Physics, Preset};

const WORLDS: [(Preset, &str); 7] = [
    (Preset::Bots, "none"),
    (Preset::Bots, "centre"),
    (Preset::Bots, "one"),
    (Preset::Original, "none"),
    (Preset::Original, "one"),
    (Preset::WriteHeavy, "none"),
    (Preset::WriteHeavy, "one"),
];
const STRATEGIES: [&str; 3] = ["locks", "precise", "stm"];

fn per_action(frames: &[FrameStats], time: fn(&FrameStats) -> u64) -> f64 {
    frames.iter().map(time).sum::<u64>() as f64
        / frames.iter().map(|frame| frame.counters.actions).sum::<u64>() as f64
}

/// Runs one round, and gives the whole frame's nanoseconds per action.
fn frame_cost(server: &mut Server, frames: u64) -> f64 {
    per_action(&run(server, frames), FrameStats::frame_ns)
}

/// Nanoseconds per action on one thread.
pub fn stages() {
    println!("{:<30}{:>10}{:>10}{:>10}{:>10}", "", "frame", "requests", "admin", "replies");
    let parts: [fn(&FrameStats) -> u64; 4] =
        [FrameStats::frame_ns, |it| it.request_ns, |it| it.admin_ns, |it| it.reply_ns];
    for (workload, quests) in WORLDS {
        let options = |sync| with(setup(sync, 1, quests, Physics::On), |options| options.workload = workload);
        let mut sides = STRATEGIES.map(|sync| (start(&options(sync)), parts.map(|_| Series::default())));
        for _ in 0..ROUNDS / 2 {
            for (server, costs) in &mut sides {
                let frames = run(server, FRAMES_PER_ROUND);
                costs.iter_mut().zip(parts).for_each(|(cost, part)| cost.0.push(per_action(&frames, part)));
            }
        }
        for (sync, (_, costs)) in STRATEGIES.iter().zip(sides) {
            let cells = costs.map(|cost| format!("{:>10.0}", cost.median())).concat();
            println!("{:<30}{cells}", format!("{workload}, {quests}, {sync}"));
        }
    }
}

/// The speed-up of whole frames on two threads, beside the most that this machine allows.
pub fn threads() {
    for quests in ["none", "centre", "one"] {
        let mut servers = [1, 2, 1, 1].map(|threads| start(&setup("precise", threads, quests, Physics::On)));
        let cost = |server: &mut Server| frame_cost(server, FRAMES_PER_ROUND);
        let costs = interleave(3, ROUNDS, |contender| match &mut servers[contender..] {
            [one, other] => std::thread::scope(|scope| {
                let other = scope.spawn(|| cost(other));
                cost(one).max(other.join().unwrap()) / 2.0
            }),
            servers => cost(&mut servers[0]),
        });
        ratio_row(&format!("{quests}: the ceiling, two runs at once"), &costs[0], &costs[2], Target::None);
        ratio_row(&format!("{quests}: precise on 2 threads over 1"), &costs[0], &costs[1], Target::None);
        ratio_row(
            &format!("{quests}: its share of the ceiling"),
            &costs[2],
            &costs[1],
            Target::AtLeast(0.85),
        );
    }
}

/// The paper's players and walls at the paper's density, on `times` the area.
pub fn start_sized(options: Options, times: u32) -> Server {
    let paper = load_map(&options).unwrap().map;
    let side = (f64::from(paper.width()) * f64::from(times).sqrt()).round() as u32;
    let walls = Bitmap::from_fn(side, side, |cell| {
        paper.walls.get(Cell::new(cell.x % paper.width(), cell.y % paper.height()))
    });
    let options =
        with(options, |options| (options.players, options.apples) = (Some(2000 * times), Some(1000 * times)));
    Server::new(options, Arc::new(Map::new("tiled", paper.cell_size, walls))).unwrap()
}

pub fn size() {
    for sync in STRATEGIES {
        let mut sides = [(100, 2), (1, 200)]
            .map(|(times, frames)| (start_sized(setup(sync, 2, "none", Physics::On), times), frames));
        let costs = interleave(2, ROUNDS, |side| frame_cost(&mut sides[side].0, sides[side].1));
        ratio_row(
            &format!("{sync}: time per action, 200,000 players over 2,000"),
            &costs[0],
            &costs[1],
            Target::AtMost(1.3),
        );
        if let (Some(large), Some(small)) = (peak_megabytes(sync, 100), peak_megabytes(sync, 1)) {
            row(
                &format!("{sync}: peak memory, likewise"),
                &Series(vec![large / small]),
                Target::None,
                &format!("{large:.1} MB / {small:.1} MB"),
            );
        }
    }
}

/// The window's server thread, flat out and keeping a history, while the window asks for 60 views a second.
pub fn watched() {
    for sync in STRATEGIES {
        let live = Live::start(start_sized(setup(sync, 2, "none", Physics::On), 50), false);
        live.send(Command::KeepHistory(true));
        let mut views: Vec<(Instant, u64)> = Vec::new();
        while views.len() < 31 {
            views.extend(live.view().map(|view| (Instant::now(), view.snapshot.frame)));
            live.events().for_each(drop);
            std::thread::sleep(Duration::from_micros(16_667));
        }
        let ((began, first), (ended, last)) = (views[5], views[30]);
        let rate = |count: u64| count as f64 / (ended - began).as_secs_f64();
        let name = format!("{sync}: frames a second, 100,000 players, watched");
        row(
            &name,
            &Series(vec![rate(last - first)]),
            Target::AtLeast(30.0),
            &format!("{:.1} are shown", rate(25)),
        );
    }
}

/// This build's speed over that of the program which `SYNQUAKE_BASELINE` names, on one thread.
pub fn baseline() {
    let Some(baseline) = std::env::var_os("SYNQUAKE_BASELINE") else {
        return println!("set SYNQUAKE_BASELINE to another build of the program to compare with it");
    };
    let programs = [baseline, env!("CARGO_BIN_EXE_synquake").into()];
    for (sync, quests) in
        STRATEGIES.into_iter().flat_map(|sync| ["none", "centre", "one"].map(|quests| (sync, quests)))
    {
        let report = |program| {
            let line = format!("run --json --threads 1 --frames 400 --sync {sync} --quests {quests}");
            let output = std::process::Command::new(program).args(line.split(' ')).output().unwrap();
            serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()
        };
        let rounds = [(); 5].map(|()| programs.each_ref().map(report));
        assert!(rounds.iter().all(|[old, new]| old["world_hash"] == new["world_hash"]), "the worlds differ");
        for (name, field) in [("frames", "seconds"), ("requests", "request_seconds")] {
            let ratios =
                rounds.iter().map(|[old, new]| old[field].as_f64().unwrap() / new[field].as_f64().unwrap());
            row(
                &format!("{sync}, {quests}: speed-up of {name}"),
                &Series(ratios.collect()),
                Target::None,
                "",
            );
        }
    }
}
