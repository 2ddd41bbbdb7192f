//! `synquake schedule`: what the window's Schedule tab shows, for every scheduler.

use super::flags::{self, Mode};
use super::job::{self, Job};
use super::{interrupt, pictures, summary, terminal, world};
use crate::app::lab::Table;
use crate::app::live::Contest;
use crate::engine::probe::{Task, TaskEdge, TaskSpan, Workload};
use crate::error::{Error, Result};
use crate::services::picture::schedule::Drawing;
use crate::services::picture::{schedule, words};
use clap::{ArgMatches, Command};
use serde_json::{Value, json};
use std::time::Duration;

const LENGTH: Duration = Duration::from_millis(600);

pub fn command() -> Command {
    let frames = world::frames_help();
    let helps = [
        ("frames", &*frames),
        ("screenshot", "Draws every timeline, and the graph and queues of --scheduler, as .png or .svg"),
        ("size", "The size of the picture, in pixels [default: 1500 wide, and as tall as it needs]"),
    ];
    Command::new("schedule")
        .about(
            "Runs every scheduler on copies of one world, and shows their tasks, queues and critical paths",
        )
        .arg(job::file())
        .args(flags::arguments(Mode::Schedule, &helps))
}

pub fn run(matches: &ArgMatches) -> Result<()> {
    let job = Job::read(Mode::Schedule, &[matches])?;
    job.check_outputs()?;
    let contest = Contest::hold(&world::to_compare(&job)?, LENGTH, &interrupt::requested)?;
    job.print(&terminal::result(job.json, || json(&contest), || lines(&contest)))?;
    let drawings = [
        Drawing::Timeline(&contest.workloads),
        Drawing::Graph(contest.own()),
        Drawing::Queues(contest.own()),
    ];
    let page = |_| schedule::page(&contest.world, &drawings, job.theme.unwrap_or_default(), job.size);
    pictures::write_screenshot(&job, page).map_err(Error::failed)
}

fn time_over_barriers(workload: &Workload, contest: &Contest) -> f64 {
    workload.frame_ns as f64 / contest.workloads[0].frame_ns.max(1) as f64
}

fn lines(contest: &Contest) -> Vec<String> {
    let mut rows = summary::setup(&contest.world.options, contest.own().schedule.spans.len());
    rows.push(("Frames", format!("{} each, from frame {} on", contest.own().frames, contest.world.frame)));
    let mut lines = summary::lines(&rows);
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
