//! Interleaved measurement, and the rows of the table.
//!
//! The machine's speed drifts, so the contenders take turns in short rounds, and a ratio is the
//! median of the ratios within each round.

use synquake::internals::{FrameStats, Plan, Server, load_map};
use synquake::{Options, Physics};

/// 20 rounds of 50 frames are the paper's 1,000.
pub const ROUNDS: usize = 20;
pub const FRAMES_PER_ROUND: u64 = 50;

/// What the command line names, without the flags that Cargo adds.
pub fn words() -> Vec<String> {
    std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect()
}

/// The sections that the command line names, or all. Each prints its heading as it is taken.
pub fn chosen<T: Copy>(sections: &[(&str, T)]) -> impl Iterator<Item = T> {
    let (wanted, names): (_, Vec<_>) = (words(), sections.iter().map(|section| section.0).collect());
    if let Some(unknown) = wanted.iter().find(|word| !names.contains(&word.as_str())) {
        eprintln!("there is no section `{unknown}`; choose from {}", names.join(", "));
        std::process::exit(2);
    }
    let is_wanted = move |name| wanted.is_empty() || wanted.iter().any(|word| word == name);
    sections.iter().filter(move |section| is_wanted(section.0)).map(|&(name, section)| {
        println!("\n== {name}");
        section
    })
}

/// The paper's setup.
pub fn setup(sync: &str, threads: usize, quests: &str, physics: Physics) -> Options {
    let mut options = Options::default();
    (options.sync, options.threads, options.quests, options.physics) =
        (sync.into(), threads, Some(quests.into()), physics);
    options
}

pub fn with(mut options: Options, change: impl FnOnce(&mut Options)) -> Options {
    change(&mut options);
    options
}

pub fn start(options: &Options) -> Server {
    Server::new(options.clone(), load_map(options).unwrap().map.into()).unwrap()
}

pub fn run(server: &mut Server, frames: u64) -> Vec<FrameStats> {
    server.run(Plan { frames, deadline: None, record_last: false }, &|| false).unwrap()
}

/// Runs one round, and gives the request stage's nanoseconds per action.
pub fn request_cost(server: &mut Server) -> f64 {
    let frames = run(server, FRAMES_PER_ROUND);
    frames.iter().map(|frame| frame.request_ns).sum::<u64>() as f64
        / frames.iter().map(|frame| frame.counters.actions).sum::<u64>() as f64
}

/// One contender's figure in each round.
#[derive(Clone, Default)]
pub struct Series(pub Vec<f64>);

impl Series {
    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }

    fn quantile(&self, share: f64) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted[((sorted.len() - 1) as f64 * share).round() as usize]
    }

    pub fn over(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(ours, theirs)| ours / theirs).collect())
    }
}

/// Gives each of `count` contenders a turn in every round, with a different one going first.
pub fn interleave(count: usize, rounds: usize, mut turn: impl FnMut(usize) -> f64) -> Vec<Series> {
    let mut series = vec![Series::default(); count];
    for (round, place) in (0..rounds).flat_map(|round| (0..count).map(move |place| (round, place))) {
        let contender = (round + place) % count;
        series[contender].0.push(turn(contender));
    }
    series
}

pub fn request_costs(contenders: &[Options]) -> Vec<Series> {
    let mut servers: Vec<Server> = contenders.iter().map(start).collect();
    interleave(servers.len(), ROUNDS, |contender| request_cost(&mut servers[contender]))
}

#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
    None,
}

/// Prints the median of `figures`, its quartiles, and whether it meets the target.
pub fn row(name: &str, figures: &Series, target: Target, note: &str) {
    let median = figures.median();
    let verdict = |is_met| if is_met { "met" } else { "MISSED" };
    let target = match target {
        Target::AtMost(most) => format!("<= {most} {}", verdict(median <= most)),
        Target::AtLeast(least) => format!(">= {least} {}", verdict(median >= least)),
        Target::None => String::new(),
    };
    let spread = format!("{:.2} to {:.2}", figures.quantile(0.25), figures.quantile(0.75));
    println!("{name:<58} {median:>8.2}  {spread:<18} {target:<15} {note}");
}

/// A row for the ratio of two costs in nanoseconds.
pub fn ratio_row(name: &str, above: &Series, below: &Series, target: Target) {
    row(name, &above.over(below), target, &format!("{:.0} ns / {:.0} ns", above.median(), below.median()));
}
