//! How one world, as it stands, would scale under several strategies: the figures of the window's Scaling tab.

use super::Sample;
use crate::app::lab::estimate::Estimate;
use crate::engine::config::{Options, Scheduler, Simulate, cores};
use crate::engine::probe::Breakdown;
use crate::engine::server::{Plan, Server, Switch};
use crate::error::Result;
use crate::services::picture::chart::{Chart, Point, Scale, Series, Style, TIME_PARTS};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

const CORES: [usize; 7] = [1, 2, 4, 8, 16, 32, 64];
const SIMULATED_FRAMES: u64 = 3;
/// Real threads are timed for about so long, and the world stands still meanwhile.
const MEASURING: Duration = Duration::from_millis(400);

/// A strategy's place among those of the study, and a count's in [`CORES`].
type Key = (usize, usize);

pub enum Finding {
    Simulated(Key, Box<Sample>),
    Measured(Key, Estimate),
}

/// Times real threads on copies of `world`, in turns, for each count that has cores.
pub fn measure(world: &Server, strategies: &[Switch]) -> Result<Vec<Finding>> {
    let (counts, mut findings) = (CORES.into_iter().take_while(|&count| count <= cores()), Vec::new());
    for (place, strategy) in strategies.iter().enumerate().filter(|_| cores() > 1) {
        let fork = |threads| world.fork_with(options(world, strategy, threads, Simulate::OFF));
        let mut servers = counts.clone().map(fork).collect::<Result<Vec<_>>>()?;
        let (began, mut rounds) = (Instant::now(), Vec::new());
        while rounds.is_empty() || rounds.len() < 15 && began.elapsed() < MEASURING / strategies.len() as u32
        {
            // The first frame wakes the threads.
            let plan = Plan { frames: 2, deadline: None, record_last: false };
            let time = |server: &mut Server| Ok(server.run(plan, &|| false)?[1].request_ns as f64);
            rounds.push(servers.iter_mut().map(time).collect::<Result<Vec<_>>>()?);
        }
        let speedup = |tick: usize| Estimate::of(rounds.iter().map(|ns| ns[0] / ns[tick].max(1.0)));
        findings.extend(
            (1..servers.len()).filter_map(|tick| Some(Finding::Measured((place, tick), speedup(tick)?))),
        );
    }
    Ok(findings)
}

/// Each is worked out as it is asked for, from few cores to many.
pub fn simulate(
    world: Server,
    strategies: Vec<Switch>,
    machine: Simulate,
) -> impl Iterator<Item = Result<Finding>> {
    let count = strategies.len();
    let keys = (0..CORES.len()).flat_map(move |tick| (0..count).map(move |place| (place, tick)));
    keys.map(move |key| {
        let mut sample = Sample::default();
        sample.add_frames(
            &world,
            options(&world, &strategies[key.0], CORES[key.1], machine.clone()),
            SIMULATED_FRAMES,
        )?;
        Ok(Finding::Simulated(key, sample.into()))
    })
}

fn options(world: &Server, strategy: &Switch, threads: usize, simulate: Simulate) -> Options {
    let (mut options, scheduler) = (world.options().clone(), Scheduler::Barriers);
    strategy.apply_to(&mut options);
    Options { threads, simulate, scheduler, audit: false, explain: false, pin: false, ..options }
}

/// What has been found so far.
#[derive(Default)]
pub struct Findings {
    simulated: BTreeMap<Key, Sample>,
    measured: BTreeMap<Key, Estimate>,
}

impl Findings {
    pub fn add(&mut self, finding: Finding) {
        match finding {
            Finding::Simulated(key, sample) => _ = self.simulated.insert(key, *sample),
            Finding::Measured(key, speedup) => _ = self.measured.insert(key, speedup),
        }
    }

    /// `subtitle` says which world and machine.
    pub fn speedups(&self, names: &[&str], subtitle: &str) -> Chart {
        let mut series = Vec::new();
        for (look, &name) in names.iter().enumerate() {
            let simulated = |tick| {
                let [alone, these] = [0, tick].map(|tick| self.simulated.get(&(look, tick)));
                Some(Point::exact(tick, these?.prediction(CORES[tick], alone?)?.speedup))
            };
            let measured = |tick| Some(Point::of(tick, *self.measured.get(&(look, tick))?, false));
            let of = |style, points| Series { name: name.into(), look, style, points };
            series.push(of(Style::Model, (0..CORES.len()).filter_map(simulated).collect()));
            series.push(of(Style::Measured, (0..CORES.len()).filter_map(measured).collect()));
        }
        series.retain(|series| !series.points.is_empty());
        Chart {
            name: "scaling".into(),
            title: "Scaling of the request stage".into(),
            subtitle: format!("{subtitle}. Points: measured on this computer"),
            x_label: "Cores".into(),
            y_label: "Speed-up over one core (×)".into(),
            x: Scale::of(CORES),
            series,
            rule: Some(1.0),
            rows: Vec::new(),
            note: format!("Each simulated figure covers {SIMULATED_FRAMES} frames."),
        }
    }

    pub fn breakdown(&self, strategy: usize, name: &str, subtitle: &str) -> Chart {
        let bar = |tick| {
            let Breakdown { work, sync, waiting, aborted, idle } =
                self.simulated.get(&(strategy, tick))?.split.shares()?;
            Some((
                tick,
                [work, sync.unwrap_or(0.0), waiting, aborted, idle].map(|share| 100.0 * share).into(),
            ))
        };
        let series = Series::stacked(
            TIME_PARTS.into_iter().map(|(_, name, look)| (name, look)),
            (0..CORES.len()).filter_map(bar),
        );
        Chart {
            name: "breakdown".into(),
            title: "Where the time goes".into(),
            subtitle: subtitle.into(),
            x_label: "Cores".into(),
            y_label: format!("The threads' time under {name} (%)"),
            x: Scale::of(CORES).evenly(),
            series,
            rule: None,
            rows: Vec::new(),
            note: "Sync is the strategy's own steps, and cache-line transfers.".into(),
        }
    }
}
