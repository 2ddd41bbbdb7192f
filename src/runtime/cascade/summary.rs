//! A [`Recording`], put together from what the workers logged in a run.

use super::lock;
use super::plan::{Plan, TaskPlan};
use super::recording::{EdgeRecord, FlowRecord, Recording, Span, TaskRecord};
use super::state::State;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

impl Recording {
    pub(super) fn of(plan: &Plan, state: &State) -> Option<Self> {
        if !state.event_log.is_on() || state.unfinished.load(Acquire) > 0 {
            return None;
        }
        let tracks: Vec<_> = state.event_log.tracks.iter().map(|track| lock(track)).collect();
        let task = |(index, task): (usize, &TaskPlan)| {
            let tally = &state.tasks[index].tally;
            // A worker may sit down to a task, and find nothing, after it has ended.
            let end = tally.end_ns.load(Relaxed);
            TaskRecord {
                name: task.name.clone(),
                instances: task.limit().unwrap_or(state.workers).min(state.workers),
                time_ns: tracks.iter().map(|track| track.first_ns[index]).fold(end, u64::min)..end,
                busy_ns: tracks.iter().map(|track| track.busy_ns[index]).sum(),
                items: tally.items.load(Relaxed),
                batches: tally.batches.load(Relaxed),
            }
        };
        let tasks: Vec<_> = plan.tasks.iter().enumerate().map(task).collect();
        let duration_ns = tasks.iter().map(|task| task.time_ns.end).max().unwrap_or(0);
        let within_run = |span: &&Span| span.time_ns.end <= duration_ns;
        Some(Self {
            began: tracks[0].began,
            duration_ns,
            tasks,
            edges: (0..plan.tasks.len()).flat_map(|task| edges_to(task, plan, state)).collect(),
            workers: tracks
                .iter()
                .map(|track| track.spans.iter().filter(within_run).cloned().collect())
                .collect(),
            dropped_spans: tracks.iter().map(|track| track.dropped).sum(),
            critical_path: critical_path(plan, state),
        })
    }
}

fn edges_to(to: usize, plan: &Plan, state: &State) -> impl Iterator<Item = EdgeRecord> {
    let (task, state) = (&plan.tasks[to], &state.tasks[to]);
    let flows = task.senders.iter().zip(&state.tally.received).map(move |(&from, items)| {
        let flow = task.input().map(|channel| FlowRecord {
            channel: plan.channels[channel].name.clone(),
            batch: state.batch.load(Relaxed),
            capacity: plan.channels[channel].capacity,
            peak_depth: state.tally.peak_depth.load(Relaxed),
            items: items.load(Relaxed),
        });
        EdgeRecord { from, to, flow }
    });
    task.after.iter().map(move |&from| EdgeRecord { from, to, flow: None }).chain(flows)
}

fn critical_path(plan: &Plan, state: &State) -> Vec<usize> {
    let rank = |&task: &usize| state.tasks[task].tally.end_rank.load(Relaxed);
    let last = (0..plan.tasks.len()).max_by_key(rank);
    let mut path: Vec<_> =
        std::iter::successors(last, |&task| plan.tasks[task].predecessors().max_by_key(rank)).collect();
    path.reverse();
    path
}
