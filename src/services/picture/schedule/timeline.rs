//! What each thread did through one frame, as in Figure 2 of the Cascade paper, for several schedulers.

use super::{Diagram, LINE, SMALL, TEXT, colour};
use crate::engine::probe::{Task, TaskSpan, Workload};
use crate::services::picture::{Area, Spot, Stroke, Weight, words};

const LABELS_WIDTH: f32 = 58.0;
const HEADLINE: f32 = 21.0;
/// The axis, and two lines of legend.
const FOOT: f32 = 3.0 * LINE;
const TALLEST_LANE: f32 = 26.0;

fn lane_count(workloads: &[Workload]) -> f32 {
    workloads.iter().map(|workload| workload.schedule.spans.len()).sum::<usize>().max(1) as f32
}

pub fn heights(workloads: &[Workload]) -> (f32, f32) {
    let (fixed, lanes) = (workloads.len() as f32 * HEADLINE + FOOT, lane_count(workloads));
    (fixed + lanes * 6.0, fixed + (lanes * TALLEST_LANE).min(lanes * 6.0 + 300.0))
}

pub fn draw(workloads: &[Workload], area: Area, diagram: &mut Diagram) {
    let palette = diagram.sketch.palette;
    let longest_ns = workloads.iter().map(|it| it.schedule.frame_ns).max().unwrap_or(0).max(1) as f64;
    let (left, width) = (area.min.x + LABELS_WIDTH, (area.width() - LABELS_WIDTH).max(1.0));
    let x_of = |ns: u64| left + (ns as f64 / longest_ns).min(1.0) as f32 * width;
    let pitch = (area.height() - workloads.len() as f32 * HEADLINE - FOOT) / lane_count(workloads);
    let mut y = area.min.y;
    for workload in workloads {
        let (schedule, at) = (&workload.schedule, Spot::new(area.min.x, y + HEADLINE / 2.0));
        diagram.sketch.text(at, schedule.scheduler.to_string(), TEXT, Weight::Bold, palette.text);
        diagram.note(at.offset(LABELS_WIDTH + 6.0, 0.0), &headline(workload, &workloads[0]), palette.muted);
        y += HEADLINE;
        for (thread, spans) in schedule.spans.iter().enumerate() {
            let lane = Area::new(left, y, x_of(schedule.frame_ns) - left, pitch - (pitch / 8.0).min(2.0));
            if pitch >= SMALL {
                diagram.note(
                    Spot::new(area.min.x, lane.centre().y),
                    &format!("thread {thread}"),
                    palette.muted,
                );
            }
            draw_lane(spans, lane, &x_of, diagram);
            y += pitch;
        }
    }
    let step = words::round_step(longest_ns * 90.0 / f64::from(width)).max(1.0) as usize;
    for ns in (0..longest_ns as u64).step_by(step).filter(|&ns| x_of(ns) + 50.0 < area.max.x) {
        diagram.sketch.line(Spot::new(x_of(ns), y), Spot::new(x_of(ns), y + 12.0), palette.muted.stroke(1.0));
        let label = if ns == 0 { "0".into() } else { words::time(ns as f64) };
        diagram.note(Spot::new(x_of(ns) + 4.0, y + 8.0), &label, palette.muted);
    }
    draw_legend(workloads, Area::new(left, y + LINE, width, 2.0 * LINE), diagram);
}

fn headline(workload: &Workload, first: &Workload) -> String {
    let schedule = &workload.schedule;
    let ratio = match workload.frame_ns as f64 / first.frame_ns.max(1) as f64 {
        _ if schedule.scheduler == first.schedule.scheduler => String::new(),
        ratio => format!(", {ratio:.2}× the time of {}", first.schedule.scheduler),
    };
    let [median, recorded] = [workload.frame_ns, schedule.frame_ns].map(|ns| words::time(ns as f64));
    let idle = 100.0 * workload.idle_share();
    format!(
        "Median {median}{ratio}; threads idle for {idle:.0}%. This frame took {recorded}, with recording."
    )
}

fn draw_lane(spans: &[TaskSpan], lane: Area, x_of: &dyn Fn(u64) -> f32, diagram: &mut Diagram) {
    let palette = diagram.sketch.palette;
    diagram.sketch.area(lane, palette.raised, Stroke::NONE);
    let mut covered_to = lane.min.x;
    for TaskSpan { task, time_ns } in spans {
        let (from, to) = (x_of(time_ns.start).max(covered_to), x_of(time_ns.end));
        // A batch of one makes thousands of spans. Of those in one point, the last stands for all.
        if to - covered_to < 1.0 {
            continue;
        }
        let block = Area::new(from.min(to - 1.0), lane.min.y, (to - from).max(1.0), lane.height());
        diagram.sketch.area(block, colour(*task, palette), Stroke::NONE);
        let [start, length] = [time_ns.start, time_ns.end - time_ns.start].map(|ns| words::time(ns as f64));
        diagram.tips.push((block, format!("{}: {length}, from {start}\n{}", task.name(), task.summary())));
        covered_to = to;
    }
}

fn draw_legend(workloads: &[Workload], area: Area, diagram: &mut Diagram) {
    let palette = diagram.sketch.palette;
    let ran = |&task: &Task| workloads.iter().any(|workload| workload.schedule.extent_ns(task).is_some());
    let keys = Task::ALL.into_iter().filter(ran).map(|task| (task.name(), colour(task, palette)));
    let mut at = area.min.offset(0.0, LINE / 2.0);
    for (name, fill) in keys.chain([("idle", palette.raised)]) {
        if at.x + 14.0 + Weight::Regular.width_of(name, SMALL) > area.max.x {
            at = Spot::new(area.min.x, at.y + LINE);
        }
        diagram.sketch.area(Area::square(at.offset(5.0, 0.0), 10.0), fill, Stroke::NONE);
        at.x = diagram.note(at.offset(14.0, 0.0), name, palette.muted) + 12.0;
    }
}
