//! Running setups, in interleaved order.

use super::machine::Machine;
use super::results::{Results, Run, figures_of};
use super::setup::Setup;
use crate::app::simulation::{Report, Simulation, start_server};
use crate::engine::config::{Options, Physics};
use crate::engine::server::{Change, Server, Switch};
use crate::error::Result;
use crate::services::formats::option_values;
use rayon::prelude::*;
use std::collections::HashSet;
use std::time::{SystemTime, UNIX_EPOCH};

/// Settled worlds are kept until they hold this many entities in all. A small one counts for its map.
const KEPT_ENTITIES: u64 = 1_000_000;
const LEAST_WEIGHT: u64 = 20_000;

/// Whoever waits for an experiment: the terminal or the window.
pub struct Watch<'a> {
    pub interrupted: &'a (dyn Fn() -> bool + Sync),
    pub on: &'a mut dyn FnMut(Event<'_>),
}

pub enum Event<'a> {
    /// What an earlier command had done already. It comes once, before any run.
    Found(&'a Results),
    Advanced(Advance),
    Ran(&'a Run),
}

/// How far the runs that were left to do have come.
#[derive(Clone, Copy, Debug, Default)]
pub struct Advance {
    pub runs_done: usize,
    pub runs: usize,
    pub frames_done: u64,
    pub frames: u64,
}

/// The runs that `results` lacks: one of each setup and then the next of each, so that a machine's
/// drift falls on all alike. Every other round goes backwards, so that none is always the first.
pub fn pending<'a>(setups: &'a [Setup], repeats: u32, results: &Results) -> Vec<(&'a Setup, u32)> {
    let done: Vec<HashSet<u32>> =
        setups.iter().map(|setup| results.runs_of(setup).map(|run| run.repeat).collect()).collect();
    let mut order = Vec::new();
    for repeat in 1..=repeats {
        let first = order.len();
        // A simulated run would only give the same figures again.
        let is_due = |setup: &Setup| repeat == 1 || !setup.is_simulated();
        let missing =
            setups.iter().zip(&done).filter(|(setup, done)| is_due(setup) && !done.contains(&repeat));
        order.extend(missing.map(|(setup, _)| (setup, repeat)));
        if repeat % 2 == 0 {
            order[first..].reverse();
        }
    }
    order
}

#[derive(Default)]
pub struct Runner {
    /// Worlds after their `settle` frames, each with the options and the count that made it.
    settled: Vec<(Options, u64, Server)>,
}

impl Runner {
    /// Runs what is pending, and hands each run to `keep` as it ends. An interrupted run is dropped.
    pub fn complete(
        &mut self,
        (setups, repeats): (&[Setup], u32),
        results: &mut Results,
        watch: &mut Watch<'_>,
        mut keep: impl FnMut(&mut Run) -> Result<()>,
    ) -> Result<()> {
        let (order, machine) = (pending(setups, repeats, results), Machine::this());
        let frames = order.iter().fold(0u64, |sum, (setup, _)| sum.saturating_add(setup.work()));
        let mut advance = Advance { runs: order.len(), frames, ..Advance::default() };
        (watch.on)(Event::Found(results));
        // Simulated runs do not disturb each other's figures, so several go side by side.
        let alike = order.chunk_by(|one, next| one.0.is_simulated() && next.0.is_simulated());
        for batch in alike.flat_map(|runs| runs.chunks(4 * machine.cores)) {
            let started = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
            let interrupted = watch.interrupted;
            let reports: Vec<_> = if let [(setup, _)] = batch {
                let mut reached = |frames| {
                    (watch.on)(Event::Advanced(Advance {
                        frames_done: advance.frames_done + frames,
                        ..advance
                    }))
                };
                vec![
                    self.start(setup, interrupted)
                        .and_then(|server| measure(server, setup, interrupted, &mut reached)),
                ]
            } else {
                let servers =
                    Vec::from_iter(batch.iter().map(|&(setup, _)| (setup, self.start(setup, interrupted))));
                servers
                    .into_par_iter()
                    .with_max_len(1)
                    .map(|(setup, server)| measure(server?, setup, interrupted, &mut |_| ()))
                    .collect()
            };
            if interrupted() {
                break;
            }
            for (&(setup, repeat), report) in batch.iter().zip(reports) {
                let options =
                    report.as_ref().map(|report| report.config.clone()).or_else(|_| setup.options())?;
                let workers = crate::engine::sync::named(&options.sync)?.workers(options.threads);
                let mut run = Run {
                    setup: setup.clone(),
                    repeat,
                    machine: machine.clone(),
                    started,
                    oversubscribed: workers > machine.cores && !options.simulate.is_on(),
                    config: option_values(&options),
                    figures: report.as_ref().map(figures_of).unwrap_or_default(),
                    error: report.err().map(|error| error.to_string()),
                };
                keep(&mut run)?;
                advance.runs_done += 1;
                advance.frames_done = advance.frames_done.saturating_add(setup.work());
                (watch.on)(Event::Advanced(advance));
                (watch.on)(Event::Ran(&run));
                results.add(run);
            }
        }
        Ok(())
    }

    /// A server under the setup's options, on a world that has settled but not warmed up.
    pub fn start(&mut self, setup: &Setup, interrupted: &(dyn Fn() -> bool + Sync)) -> Result<Server> {
        let options = setup.options()?;
        if setup.settle == 0 {
            return start_server(options, |_| ());
        }
        let mut server = self.settled(&options, setup.settle, interrupted)?.fork()?;
        for switch in switches(&options) {
            server.apply(Change::Switch(switch))?;
        }
        Ok(server)
    }

    fn settled(
        &mut self,
        options: &Options,
        frames: u64,
        stop: &(dyn Fn() -> bool + Sync),
    ) -> Result<&Server> {
        // Extra rounds of physics change how long an action takes, and nothing that it does.
        let physics = if options.physics.has_walls() { Physics::On } else { Physics::Off };
        let serial = Options { sync: "serial".into(), threads: 1, physics, ..Options::default() };
        let mut world = options.clone();
        switches(&serial).iter().for_each(|switch| switch.apply_to(&mut world));
        world.parameters = Default::default();
        if let Some(index) = self.settled.iter().position(|kept| kept.0 == world && kept.1 == frames) {
            return Ok(&self.settled[index].2);
        }
        let weight = |(_, _, server): &(_, _, Server)| {
            let Options { players, apples, .. } = server.options();
            u64::from(players.unwrap_or(0) + apples.unwrap_or(0)).max(LEAST_WEIGHT)
        };
        if self.settled.iter().map(weight).sum::<u64>() >= KEPT_ENTITIES {
            self.settled.clear();
        }
        let mut simulation = Simulation::new(world.clone())?;
        simulation.play(frames, stop, &mut |_| ())?;
        self.settled.push((world, simulation.frame(), simulation.into_server()));
        Ok(&self.settled[self.settled.len() - 1].2)
    }
}

fn measure(
    server: Server,
    setup: &Setup,
    interrupted: &(dyn Fn() -> bool + Sync),
    reached: &mut dyn FnMut(u64),
) -> Result<Report> {
    let mut simulation = Simulation::of_server(server);
    let first = simulation.frame();
    let mut progress = |frame| reached(frame - first);
    simulation.play(setup.warmup, interrupted, &mut progress)?;
    let mut simulation = Simulation::of_server(simulation.into_server());
    simulation.play(setup.frames, interrupted, &mut progress)?;
    Ok(simulation.report())
}

/// What may differ between runs that start from one settled world.
fn switches(options: &Options) -> Vec<Switch> {
    let mut switches = vec![Switch::Simulate(options.simulate.clone())];
    switches.extend(Switch::of_sharing(options));
    switches.extend([
        Switch::Physics(options.physics),
        Switch::Audit(options.audit),
        Switch::Explain(options.explain),
    ]);
    switches
}
