//! Frames of a real run on one thread: what each action cost, and where it went.

use crate::app::lab::estimate::Estimate;
use crate::app::lab::runner::Runner;
use crate::app::lab::setup::{Setup, THREADS};
use crate::app::simulation::Simulation;
use crate::engine::probe::{FrameDetail, FrameStats, Snapshot};
use crate::engine::server::{Plan, Server};
use crate::engine::world::{Entity, EntityId, Layout, NodeId};
use crate::error::Result;
use std::sync::Arc;

/// Frames that are timed without recording, just before each stretch.
const PLAIN_FRAMES: u64 = 5;
/// Frames that are recorded in a row. The first only fills the model's caches.
const STRETCH: u64 = 3;
/// An action that took this many times the 99th percentile was interrupted by the system.
const INTERRUPTED: f64 = 3.0;

pub struct Frame {
    pub before: Snapshot,
    pub detail: Arc<FrameDetail>,
    /// Each player's action, as long as it takes when nothing records it.
    pub costs_ns: Vec<f64>,
    pub admin_ns: f64,
    pub reply_ns: f64,
}

/// Records up to `count` stretches, spread over the setup's measured frames, and hands over each in turn.
pub fn record(
    runner: &mut Runner,
    (setup, count): (&Setup, u64),
    interrupted: &(dyn Fn() -> bool + Sync),
    mut each: impl FnMut(&[Frame]),
) -> Result<()> {
    // The model is of three stages with barriers between them.
    let plain =
        setup.with(THREADS, 1).with("audit", false).with("explain", false).with("scheduler", "barriers");
    let mut server = runner.start(&plain, interrupted)?;
    let count = count.min(setup.frames / (PLAIN_FRAMES + STRETCH)).max(1);
    let first = server.frame().saturating_add(setup.warmup);
    for index in 0..count {
        let middle = first.saturating_add(setup.frames * (2 * index + 1) / (2 * count));
        let (gap, mut simulation) =
            (middle.saturating_sub(server.frame() + PLAIN_FRAMES), Simulation::of_server(server));
        simulation.play(gap, interrupted, &mut |_| ())?;
        if interrupted() {
            break;
        }
        server = simulation.into_server();
        each(&stretch(&mut server)?);
    }
    Ok(())
}

fn stretch(server: &mut Server) -> Result<Vec<Frame>> {
    let plan = |frames, record_last| Plan { frames, deadline: None, record_last };
    let plain = server.run(plan(PLAIN_FRAMES, false), &|| false)?;
    let typical = |stage: fn(&FrameStats) -> u64| {
        Estimate::of(plain.iter().map(|stats| stage(stats) as f64)).map_or(0.0, |estimate| estimate.median)
    };
    let (mut frames, mut before) = (Vec::new(), server.snapshot());
    for _ in 0..STRETCH {
        server.run(plan(1, true), &|| false)?;
        let after = server.snapshot();
        let detail = after.detail.clone().unwrap_or_default();
        let recorded: Vec<f64> =
            detail.actions.iter().map(|action| (action.time_ns.end - action.time_ns.start) as f64).collect();
        frames.push(Frame {
            before: std::mem::replace(&mut before, after),
            detail,
            costs_ns: without_overhead(recorded, typical(|stats| stats.request_ns)),
            admin_ns: typical(|stats| stats.admin_ns),
            reply_ns: typical(|stats| stats.reply_ns),
        });
    }
    Ok(frames)
}

/// Recording reads the clock once for each action, which can cost as much as the action. So the same
/// amount is taken from each, until together they take the `total_ns` of a frame that was not recorded.
fn without_overhead(mut costs: Vec<f64>, total_ns: f64) -> Vec<f64> {
    let mut sorted = costs.clone();
    sorted.sort_by(f64::total_cmp);
    let Some(&long) = sorted.get(sorted.len() * 99 / 100) else { return costs };
    costs.iter_mut().for_each(|cost| *cost = cost.min(INTERRUPTED * long));
    // No action takes less than nothing, and what is left over is taken in proportion.
    let overhead = ((costs.iter().sum::<f64>() - total_ns) / costs.len() as f64).clamp(0.0, sorted[0]);
    costs.iter_mut().for_each(|cost| *cost = (*cost - overhead).max(1.0));
    let scale = total_ns / costs.iter().sum::<f64>();
    costs.into_iter().map(|cost| cost * scale).collect()
}

/// What each areanode held as a frame began.
pub struct Lists<'a> {
    pub layout: &'a Layout,
    by_node: Vec<Vec<Entity>>,
    /// Each entity's place in its list, by id.
    pub slots: Vec<usize>,
}

impl<'a> Lists<'a> {
    pub fn of(snapshot: &'a Snapshot) -> Self {
        let layout = &*snapshot.layout;
        let mut lists =
            Self { layout, by_node: vec![Vec::new(); layout.leaf_ids().end as usize], slots: Vec::new() };
        let places = snapshot
            .players
            .iter()
            .map(|player| player.at)
            .chain(snapshot.apples.iter().map(|apple| apple.at));
        for (id, at) in (0..).zip(places) {
            let list = &mut lists.by_node[layout.home_of(at).index()];
            lists.slots.push(list.len());
            list.push(Entity::new(EntityId(id), at));
        }
        lists
    }

    pub fn of_node(&self, node: NodeId) -> &[Entity] {
        &self.by_node[node.index()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clock_and_an_interruption_are_taken_out_of_the_costs() {
        let real: Vec<f64> = (0..1000).map(|action| f64::from(40 + action % 2 * 120)).collect();
        let mut recorded: Vec<f64> = real.iter().map(|cost| cost + 30.0).collect();
        recorded[1] = 4e6;
        let found = without_overhead(recorded, real.iter().sum());
        assert!(
            found[2..].iter().zip(&real[2..]).all(|(found, real)| (found - real).abs() < 1.0),
            "{found:?}"
        );
        assert!(without_overhead(Vec::new(), 100.0).is_empty());
    }
}
