//! `synquake schedule`: what the window's Schedule tab shows, for every scheduler.

use super::arguments::JSON;
use super::flags::{self, CONFIG, Mode};
use super::job::{FILE, Job};
use super::progress::Progress;
use super::{interrupt, summary, terminal};
use crate::error::{Error, Result};
use crate::formats;
use crate::lab::simulation;
use crate::lab::sweep::option_names;
use crate::lab::{Contest, Table};
use crate::picture::schedule::{self, Drawing};
use crate::picture::{Format, words};
use crate::probe::{Task, TaskEdge, TaskSpan, Workload};
use crate::server::{Plan, Server};
use clap::{Arg, ArgMatches, Command};
use serde_json::{Value, json};
use std::time::{Duration, Instant};

pub const NAME: &str = "schedule";
const DEFAULT_FRAMES: u64 = 100;
const LENGTH: Duration = Duration::from_millis(600);
const PROGRESS_EVERY: Duration = Duration::from_millis(100);

fn takes(flag: &str) -> bool {
    [CONFIG, JSON, "screenshot", "size", "theme"].contains(&flag)
        || option_names().iter().any(|name| name == flag)
}

pub fn command() -> Command {
    let arguments =
        flags::arguments(Mode::Run).into_iter().map(|argument| match argument.get_id().as_str() {
            "frames" => {
                argument.help(format!("The frame from which they are compared [default: {DEFAULT_FRAMES}]"))
            }
            "screenshot" => {
                argument.help("A PNG or SVG of every timeline, and of the graph and queues of --scheduler")
            }
            "size" => {
                argument.help("The picture's size in pixels [default: 1500 wide, and as tall as it needs]")
            }
            name if takes(name) => argument,
            _ => argument.hide(true),
        });
    Command::new(NAME)
        .about(
            "Runs every scheduler on copies of one world, and shows their tasks, queues and critical paths",
        )
        .arg(Arg::new(FILE).value_name("FILE").help("The same as --map"))
        .args(arguments)
}

pub fn run(matches: &ArgMatches) -> Result<()> {
    flags::refuse_others(NAME, matches, takes)?;
    let job = Job::read(Mode::Run, &[matches])?;
    job.check_outputs()?;
    let mut server = simulation::start_server(job.options.clone())?;
    interrupt::listen();
    run_until(&mut server, job.frames.unwrap_or(DEFAULT_FRAMES))?;
    let contest = Contest::hold(&server, LENGTH, &interrupt::requested)?;
    if job.printing_outputs().next().is_none() {
        terminal::print_result(job.json, || json(&contest), || lines(&contest))?;
    }
    let Some(path) = &job.screenshot else { return Ok(()) };
    let drawings = [
        Drawing::Timeline(&contest.workloads),
        Drawing::Graph(contest.own()),
        Drawing::Queues(contest.own()),
    ];
    let picture = schedule::page(&contest.world, &drawings, job.theme.unwrap_or_default(), job.size)?;
    formats::write_atomically(path, picture.encode(Format::of(path)?)?).map_err(Error::failed)
}

fn run_until(server: &mut Server, end: u64) -> Result<()> {
    let mut progress = Progress::new(end);
    while server.frame() < end && !interrupt::requested() {
        let deadline = Some(Instant::now() + PROGRESS_EVERY);
        server.run(
            Plan { frames: end - server.frame(), deadline, record_last: false },
            &interrupt::requested,
        )?;
        progress.reached(server.frame());
    }
    drop(progress);
    if server.frame() < end {
        terminal::say(&format!("Stopped at frame {}, so that is where they are compared.", server.frame()));
    }
    Ok(())
}

fn time_over_barriers(workload: &Workload, contest: &Contest) -> f64 {
    workload.frame_ns as f64 / contest.workloads[0].frame_ns.max(1) as f64
}

fn lines(contest: &Contest) -> Vec<String> {
    let setup = summary::setup(&contest.world.options, contest.own().schedule.spans.len());
    let mut lines: Vec<_> = setup.into_iter().map(|(name, text)| format!("{name:<12}{text}")).collect();
    lines.push(format!(
        "{:<12}{} each, from frame {} on",
        "Frames",
        contest.own().frames,
        contest.world.frame
    ));
    for workload in &contest.workloads {
        let (schedule, median) = (&workload.schedule, words::time(workload.frame_ns as f64));
        let (ratio, idle) = (time_over_barriers(workload, contest), 100.0 * workload.idle_share());
        lines.extend([
            String::new(),
            format!(
                "{}: median {median}, {ratio:.2}× the time of barriers, threads idle for {idle:.0}%",
                schedule.scheduler
            ),
            format!("Critical path: {}", schedule::path_in_words(schedule)),
        ]);
        lines.extend(tasks_table(workload).lines());
    }
    lines
}

fn tasks_table(workload: &Workload) -> Table {
    let row = |task: Task| {
        let load = workload.mean(task);
        let counts = [load.received, load.coalesced, load.peak_depth];
        let counts =
            counts.map(|count| if load.received > 0.0 { schedule::items(count) } else { "-".into() });
        let inputs = workload.schedule.edges.iter().filter(|edge| edge.to == task);
        let inputs = inputs
            .map(|edge| format!("{}{}", edge.from.name(), if edge.streams { " (streams)" } else { "" }));
        let inputs = inputs.collect::<Vec<_>>().join(", ");
        [task.name().into(), words::time(load.busy_ns)].into_iter().chain(counts).chain([inputs]).collect()
    };
    let header = Table::new(["Task", "Busy", "Received", "Coalesced", "Peak depth", "After"]);
    Table { rows: workload.schedule.tasks().map(row).collect(), ..header }
}

fn json(contest: &Contest) -> Value {
    let edge =
        |edge: &TaskEdge| json!({ "from": edge.from.name(), "to": edge.to.name(), "streams": edge.streams });
    let span = |it: &TaskSpan| json!({ "task": it.task.name(), "start_ns": it.time_ns.start, "end_ns": it.time_ns.end });
    let scheduler = |workload: &Workload| {
        let schedule = &workload.schedule;
        let tasks = schedule.tasks().map(|task| (task.name().to_owned(), json!(workload.mean(task))));
        json!({
            "scheduler": schedule.scheduler,
            "frames": workload.frames,
            "median_frame_ns": workload.frame_ns,
            "time_over_barriers": time_over_barriers(workload, contest),
            "idle_share": workload.idle_share(),
            "tasks": tasks.collect::<serde_json::Map<_, _>>(),
            "edges": schedule.edges.iter().map(edge).collect::<Value>(),
            "recorded_frame_ns": schedule.frame_ns,
            "critical_path": schedule.critical_path().into_iter().map(Task::name).collect::<Value>(),
            "threads": schedule.spans.iter().map(|spans| spans.iter().map(span).collect::<Value>()).collect::<Value>(),
        })
    };
    json!({
        "config": contest.world.options,
        "frame": contest.world.frame,
        "schedulers": contest.workloads.iter().map(scheduler).collect::<Value>(),
    })
}
