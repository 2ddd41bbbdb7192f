//! A simulated machine that stands for this computer.
//!
//! Transfers and single instructions are timed by themselves. The game's costs are fitted to runs on one thread. No
//! parallel run of the game goes in, so such a run can test the result.

use super::estimate::Estimate;
use super::runner::Runner;
use super::setup::{SYNC, Setup, THREADS};
use super::{ceiling, hardware};
use crate::engine::config::{MachineModel, Options, Simulate, cores};
use crate::engine::probe::{FrameStats, Task};
use crate::engine::server::{Plan, Server};
use crate::error::{Error, Result};
use crate::limits;
use crate::runtime::simulator::{Cost, Transfers};

/// One of a machine's costs.
type Field = fn(&mut MachineModel) -> &mut Cost;
/// The time of one part of a frame.
type Part = fn(&FrameStats) -> u64;

/// Each part of a frame, with the costs that are fitted to it.
const FITS: [(Part, &[Field]); 4] = [
    (
        |frame| frame.request_ns,
        &[
            |it| &mut it.step.access,
            |it| &mut it.step.line,
            |it| &mut it.work.action,
            |it| &mut it.work.query,
            |it| &mut it.work.scan,
            |it| &mut it.work.entry,
            |it| &mut it.work.hit,
            |it| &mut it.work.physics_round,
        ],
    ),
    (|frame| frame.tasks[Task::Upkeep].busy_ns, &[|it| &mut it.work.upkeep]),
    (|frame| frame.tasks[Task::Balance].busy_ns, &[|it| &mut it.work.balance]),
    (|frame| frame.tasks[Task::Replies].busy_ns, &[|it| &mut it.work.view, |it| &mut it.work.seen]),
];

/// Frames that are timed in a row, after one that warms the caches.
const FRAMES: u64 = 3;
/// Looks at the machine before it counts as too busy.
const PATIENCE: usize = 20;

#[derive(Clone, Copy, Debug)]
pub struct Effort {
    pub players: u32,
    /// Frames for the crowds to gather in.
    pub settle: u64,
    pub rounds: usize,
}

impl Effort {
    pub const FULL: Self = Self { players: 2000, settle: 300, rounds: 41 };
    /// Enough for a machine that is used once.
    pub const QUICK: Self = Self { players: 2000, settle: 150, rounds: 5 };
}

pub struct Calibration {
    pub machine: MachineModel,
    /// How far the model's request stage is from the measured one, in the one-thread run where it is farthest.
    pub largest_error: f64,
}

/// Refuses unless two threads really run side by side just now.
pub fn check_quiet() -> Result<()> {
    if cores() < 2 {
        return Err(Error::failed("calibration needs two cores, to time a cache line's way between them"));
    }
    let look = |_| Estimate::of((0..5).map(|_| ceiling::measure(2))).map_or(0.0, |it| it.median);
    let mut best = 0.0f64;
    if (0..PATIENCE).map(look).inspect(|&it| best = best.max(it)).any(|it| ceiling::is_side_by_side(it, 2)) {
        return Ok(());
    }
    Err(Error::failed(format!(
        "this computer is too busy to measure: two threads did only {best:.2} times the work of one. Close other programs and try again"
    )))
}

/// With `transfer_ns`, a transfer costs that between any two cores, and the computer may have just one.
pub fn calibrate(
    effort: Effort,
    transfer_ns: Option<f64>,
    interrupted: &(dyn Fn() -> bool + Sync),
) -> Result<Calibration> {
    let (transfer, cores_per_cluster) = match (hardware::transfers(), transfer_ns) {
        (measured, Some(ns)) => (with_transfer_ns(measured.map(|it| it.0), ns), limits::THREADS),
        // The cores that this computer lacks are imagined as near as those that it has.
        (Some((transfer, size)), None) => (transfer, if size < cores() { size } else { limits::THREADS }),
        (None, None) => {
            return Err(Error::refused(
                "with one core, the cost of a cache-line transfer cannot be measured: give --transfer-ns",
            ));
        }
    };
    let mut machine = MachineModel {
        format: MachineModel::FORMAT,
        name: "calibrated".into(),
        cores: cores().min(limits::THREADS),
        cores_per_cluster,
        transfer,
        step: hardware::steps(),
        ..MachineModel::default()
    };
    let mut runner = Runner::default();
    let worlds = cases(effort).map(|setup| runner.start(&setup, interrupted)).collect::<Result<Vec<_>>>()?;
    let mut timed = vec![Vec::new(); worlds.len()];
    for _ in 0..effort.rounds {
        for (world, frames) in worlds.iter().zip(&mut timed) {
            if interrupted() {
                return Err(Error::failed("stopped before the computer was measured"));
            }
            frames.extend(run(world.fork()?, 1 + FRAMES)?.into_iter().skip(1));
        }
    }
    let mut errors = Vec::new();
    for (part, fields) in FITS {
        let case =
            |(world, frames): (&Server, &Vec<FrameStats>)| Case::of(world, frames, &machine, part, fields);
        let cases = worlds.iter().zip(&timed).map(case).collect::<Result<Vec<_>>>()?;
        let costs = fit(&cases);
        errors.push(cases.iter().map(|case| case.error(&costs).abs()).fold(0.0, f64::max));
        fields.iter().zip(costs).for_each(|(field, ns)| *field(&mut machine) = Cost::from_ns(ns));
    }
    Ok(Calibration { machine, largest_error: errors[0] })
}

/// A given cost keeps the overlap that was known. With none known, nothing overlaps.
pub fn with_transfer_ns(known: Option<Transfers>, ns: f64) -> Transfers {
    let overlap = known.map_or(1.0, |it| (it.overlapped.ns() / it.within_cluster.ns().max(1.0)).min(1.0));
    Transfers {
        within_cluster: Cost::from_ns(ns),
        between_clusters: Cost::from_ns(ns),
        overlapped: Cost::from_ns(ns * overlap),
    }
}

/// Runs that mix the kinds of work in different shares, so that their costs can be told apart.
fn cases(Effort { players, settle, .. }: Effort) -> impl Iterator<Item = Setup> {
    let plain = Setup { settle, ..Setup::default() }.with(THREADS, 1).with("players", players);
    let worlds = ["none", "centre", "one"].map(|quests| plain.with("quests", quests));
    let heavy = worlds[0].with("physics", "200").with(SYNC, "locks");
    let far = worlds[0].with("range", "long");
    let strategies = |world: Setup| ["serial", "locks", "stm", "precise"].map(|sync| world.with(SYNC, sync));
    worlds.into_iter().chain([far]).flat_map(strategies).chain([heavy])
}

fn run(mut server: Server, frames: u64) -> Result<Vec<FrameStats>> {
    server.run(Plan { frames, deadline: None, record_last: false }, &|| false)
}

/// One equation: how often each cost is paid in a run, and the time that they must account for.
struct Case {
    counts: Vec<f64>,
    /// What the costs that were timed by themselves come to.
    known_ns: f64,
    measured_ns: f64,
}

impl Case {
    /// A cost is counted by simulating a machine on which it alone is 1 µs.
    fn of(
        world: &Server,
        timed: &[FrameStats],
        known: &MachineModel,
        part: Part,
        fields: &[Field],
    ) -> Result<Self> {
        let simulated = |machine: MachineModel| {
            let options = Options { simulate: Simulate::on(machine), ..world.options().clone() };
            Ok::<_, Error>(part(&run(world.fork_with(options)?, 1)?[0]) as f64)
        };
        let count = |field: &Field| {
            let mut machine = MachineModel::default();
            *field(&mut machine) = Cost::from_ns(1000.0);
            Ok(simulated(machine)? / 1000.0)
        };
        let mut times: Vec<u64> = timed.iter().map(part).collect();
        times.sort_unstable();
        Ok(Self {
            counts: fields.iter().map(count).collect::<Result<_>>()?,
            known_ns: simulated(known.clone())?,
            // Other programs only ever add time.
            measured_ns: times[times.len() / 4].max(1) as f64,
        })
    }

    /// As a share of the measured time.
    fn error(&self, costs: &[f64]) -> f64 {
        let fitted: f64 = self.counts.iter().zip(costs).map(|(count, cost)| count * cost).sum();
        (self.known_ns + fitted) / self.measured_ns - 1.0
    }
}

/// Non-negative least squares of the relative errors, by coordinate descent.
fn fit(cases: &[Case]) -> Vec<f64> {
    let mut costs = vec![0.0; cases[0].counts.len()];
    for index in (0..costs.len()).cycle().take(20_000) {
        let slope = |case: &Case| case.counts[index] / case.measured_ns;
        let gradient: f64 = cases.iter().map(|case| slope(case) * case.error(&costs)).sum();
        let curvature: f64 = cases.iter().map(|case| slope(case) * slope(case)).sum();
        costs[index] = (costs[index] - gradient / curvature.max(f64::MIN_POSITIVE)).max(0.0);
    }
    costs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fit_finds_the_costs_that_made_the_times_and_none_below_zero() {
        let found = |costs: [f64; 3]| {
            let case = |counts: [f64; 3]| Case {
                counts: counts.into(),
                known_ns: 50.0,
                measured_ns: 50.0 + counts.iter().zip(costs).map(|(count, cost)| count * cost).sum::<f64>(),
            };
            fit(&[[10.0, 20.0, 1.0], [10.0, 5.0, 9.0], [30.0, 1.0, 4.0], [12.0, 90.0, 2.0]].map(case))
        };
        let costs = [30.0, 0.5, 4.0];
        assert!(found(costs).iter().zip(costs).all(|(found, cost)| (found - cost).abs() < 1e-6));
        assert_eq!(found([30.0, 0.5, -4.0])[2], 0.0);
    }
}
