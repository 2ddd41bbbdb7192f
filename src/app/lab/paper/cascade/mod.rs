//! The Cascade paper's experiments: work size, batch size, the kind of queue, and dataflow against parallel-for.

pub mod chain;

use super::claims::{Claim, Rule};
use super::section::{Occasion, Section};
use crate::app::lab::document::{Document, Table};
use crate::app::lab::estimate::{Repeats, intervals_in_words};
use crate::error::{Error, Result};
use crate::services::picture::chart::{Chart, Point, Scale, Series, Style};
use chain::{Chain, Wiring};
use serde_json::{Value, json};

/// The paper's.
pub const INSTRUCTIONS: [u32; 4] = [4000, 10_000, 20_000, 40_000];
pub const BATCHES: [usize; 5] = [1, 5, 10, 20, 40];
/// As many as the game has players.
pub const ITEMS: usize = 2000;
/// The batch at which the paper finds scaling near linear.
const BATCH: usize = 10;
const FULL_RUNS: u32 = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    Graph(Wiring),
    Loops,
    Ceiling,
}

impl Way {
    fn name(self) -> &'static str {
        match self {
            Self::Graph(Wiring::LockFree) => "dataflow",
            Self::Graph(Wiring::Mutex) => "dataflow, mutex queues",
            Self::Graph(Wiring::Eager) => "dataflow, eager",
            Self::Graph(Wiring::HeldBack) => "the graph with barriers",
            Self::Loops => "rayon's loops",
            Self::Ceiling => "independent runs",
        }
    }
}

const DATAFLOW: Way = Way::Graph(Wiring::LockFree);
const MUTEX: Way = Way::Graph(Wiring::Mutex);
const HELD_BACK: Way = Way::Graph(Wiring::HeldBack);

#[derive(Clone, Copy, Debug, PartialEq)]
struct Trial {
    way: Way,
    instructions: u32,
    has_serial_kernel: bool,
    batch: usize,
    threads: usize,
}

/// What the others differ from.
const BASE: Trial = Trial {
    way: DATAFLOW,
    instructions: INSTRUCTIONS[0],
    has_serial_kernel: false,
    batch: BATCH,
    threads: 1,
};
const UNEVEN: Trial = Trial { has_serial_kernel: true, ..BASE };

struct Times<'a> {
    occasion: &'a Occasion<'a>,
    items: usize,
    trials: Vec<Trial>,
    times_ns: Vec<Repeats>,
}

pub fn measure(occasion: &Occasion<'_>) -> Result<Option<Section>> {
    measure_items(occasion, ITEMS)
}

fn measure_items(occasion: &Occasion<'_>, items: usize) -> Result<Option<Section>> {
    let counts = occasion.thread_counts();
    let pools = counts.iter().map(|&threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build());
    let pools: Vec<_> = pools
        .collect::<std::result::Result<_, _>>()
        .map_err(|cause| Error::failed(format!("cannot start threads: {cause}")))?;
    let chain = |instructions, has_serial_kernel| Chain { items, instructions, has_serial_kernel };
    let sums = INSTRUCTIONS.map(|instructions| (instructions, chain(instructions, false).sum()));
    let sums = std::collections::HashMap::from(sums);
    let (trials, runs) = (trials(&counts), if occasion.is_quick { 1 } else { FULL_RUNS });
    let times_ns = occasion.interleave(&trials, |trial| {
        let (chain, sum) = (chain(trial.instructions, trial.has_serial_kernel), sums[&trial.instructions]);
        let pool = &pools[counts.partition_point(|&count| count < trial.threads)];
        match trial.way {
            Way::Graph(wiring) => chain.dataflow_ns(pool, wiring, trial.batch, runs, sum),
            Way::Loops => chain.loops_ns(pool, trial.batch, runs, sum),
            Way::Ceiling => chain.ceiling_ns(pool, runs),
        }
    });
    Ok(times_ns.map(|times_ns| {
        let times = Times { occasion, items, trials, times_ns };
        Section { key: "cascade", document: times.document(), claims: times.claims(), figures: times.json() }
    }))
}

fn trials(thread_counts: &[usize]) -> Vec<Trial> {
    let mut kinds = Vec::from(INSTRUCTIONS.map(|instructions| Trial { instructions, ..BASE }));
    kinds.extend(BATCHES.iter().flat_map(|&batch| [DATAFLOW, MUTEX].map(|way| Trial { way, batch, ..BASE })));
    kinds.extend([Way::Ceiling, Way::Loops, HELD_BACK].map(|way| Trial { way, ..BASE }));
    kinds.extend([DATAFLOW, Way::Loops, HELD_BACK].map(|way| Trial { way, ..UNEVEN }));
    let mut trials = Vec::new();
    for trial in kinds.into_iter().flat_map(|kind| thread_counts.iter().map(move |&threads| kind.on(threads)))
    {
        if !trials.contains(&trial) {
            trials.push(trial);
        }
    }
    trials
}

impl Trial {
    fn on(self, threads: usize) -> Self {
        Self { threads, ..self }
    }
}

impl Times<'_> {
    /// The time of one trial over that of another, repeat by repeat.
    fn ratio(&self, above: Trial, below: Trial) -> Repeats {
        let time = |trial| {
            &self.times_ns[self.trials.iter().position(|&other| other == trial).expect("it was planned")]
        };
        time(above).over(time(below))
    }

    fn claims(&self) -> Vec<Claim> {
        let compare = |words, threads, rule, above: Trial, below: Trial| {
            self.occasion
                .claim(words, threads, rule, |threads| self.ratio(above.on(threads), below.on(threads)))
        };
        let (heavy, single) = (Trial { instructions: 40_000, ..BASE }, Trial { batch: 1, ..BASE });
        let words = ("Figure 6", "Items of 40K instructions scale almost linearly", "time over one thread's");
        let scaling =
            self.occasion.claim(words, 8, Rule::near(0.14, 1.25), |n| self.ratio(heavy.on(n), heavy));
        let mut claims = vec![Claim { published: Some("0.14×".into()), ..scaling }];
        for threads in [2, 8] {
            let words = (
                "Figure 2",
                "Dataflow beats parallel-for after a serial producer",
                "time with barriers over without",
            );
            let barriers = compare(words, threads, Rule::Above, Trial { way: HELD_BACK, ..UNEVEN }, UNEVEN);
            claims.push(Claim { published: (threads == 8).then(|| "12 ms over 7 ms".into()), ..barriers });
            let words =
                ("Figure 7", "Batches of 1 are slower than batches of 10", "first time over the second");
            claims.push(compare(words, threads, Rule::Above, single, BASE));
            let words = (
                "Section 3.4",
                "Small work is faster on a lock-free queue",
                "time with a mutex over without",
            );
            claims.push(compare(words, threads, Rule::Above, Trial { way: MUTEX, ..single }, single));
        }
        claims
    }

    fn document(&self) -> Document {
        let mut document = Document::new("Cascade: dataflow between tasks");
        document.text(format!(
            "A source sends {} items through three kernels, as in the Cascade paper's Figure 3. Each kernel spends \
             the stated instructions on each item: 4,000 in batches of {BATCH}, unless a plot says otherwise. The \
             paper had 8 cores; its claims about a direction are also judged at 2.",
            self.items
        ));
        document.charts(self.charts());
        document.text(
            "With a serial first kernel, a barrier leaves every core but one idle. The ceiling is what the same \
             threads get done when each makes serial runs of its own. Each cell is a time over that of dataflow.",
        );
        document.table(self.rivals());
        document
    }

    fn charts(&self) -> Vec<Chart> {
        let counts = self.occasion.thread_counts();
        let most = counts[counts.len() - 1];
        let scaling =
            |trial: Trial| counts.iter().map(|&threads| self.ratio(trial.on(threads), trial)).collect();
        let by_work = INSTRUCTIONS.map(|instructions| {
            (format!("{}K instructions", instructions / 1000), scaling(Trial { instructions, ..BASE }))
        });
        let by_batch = BATCHES.map(|batch| (format!("batch {batch}"), scaling(Trial { batch, ..BASE })));
        let ceiling = Trial { way: Way::Ceiling, ..BASE }.on(most);
        let by_queue = [DATAFLOW, MUTEX].map(|way| {
            let times = BATCHES.map(|batch| self.ratio(Trial { way, batch, ..BASE }.on(most), ceiling));
            (way.name().into(), times.into())
        });
        let by_threads = |chart| Chart {
            x_label: "Threads".into(),
            y_label: "Time over one thread's".into(),
            x: Scale::of(&counts),
            ..chart
        };
        vec![
            by_threads(self.chart("figure-6", "Cascade's Figure 6: work size", by_work)),
            by_threads(self.chart("figure-7", "Cascade's Figure 7: batch size", by_batch)),
            Chart {
                subtitle: format!("Threads: {most}"),
                x_label: "Batch size".into(),
                y_label: "Time over the ceiling's".into(),
                x: Scale::of(BATCHES),
                rule: Some(1.0),
                ..self.chart("queues", "Cascade: lock-free and mutex queues", by_queue)
            },
        ]
    }

    fn chart(
        &self,
        name: &str,
        title: &str,
        lines: impl IntoIterator<Item = (String, Vec<Repeats>)>,
    ) -> Chart {
        let series = |(look, (name, values)): (usize, (String, Vec<Repeats>))| {
            let point = |(tick, value): (usize, &Repeats)| Some(Point::of(tick, value.estimate()?, false));
            Series {
                name,
                look,
                style: Style::Measured,
                points: values.iter().enumerate().filter_map(point).collect(),
            }
        };
        Chart {
            name: format!("cascade-{name}"),
            title: title.into(),
            series: lines.into_iter().enumerate().map(series).collect(),
            note: intervals_in_words(self.occasion.repeats),
            ..Chart::default()
        }
    }

    fn rivals(&self) -> Table {
        let mut table =
            Table::new(["First kernel", "Threads", "Rayon's loops", "The graph with barriers", "Ceiling"]);
        for (name, base) in [("parallel", BASE), ("serial", UNEVEN)] {
            for threads in self.occasion.thread_counts() {
                let rivals = [
                    Trial { way: Way::Loops, ..base },
                    Trial { way: HELD_BACK, ..base },
                    Trial { way: Way::Ceiling, ..BASE },
                ];
                let cells = rivals.map(|rival| {
                    let ratio = self.ratio(rival.on(threads), base.on(threads)).estimate();
                    ratio.map(|ratio| ratio.show("×")).unwrap_or_default()
                });
                table.rows.push([name.into(), threads.to_string()].into_iter().chain(cells).collect());
            }
        }
        table
    }

    fn json(&self) -> Value {
        let row = |(trial, time_ns): (&Trial, &Repeats)| {
            json!({
                "way": trial.way.name(),
                "items": self.items,
                "instructions": trial.instructions,
                "serial_kernel": trial.has_serial_kernel,
                "batch": trial.batch,
                "threads": trial.threads,
                "run_ns": time_ns.estimate(),
            })
        };
        self.trials.iter().zip(&self.times_ns).map(row).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::lab::paper::Verdict;

    #[test]
    fn every_plot_and_claim_gets_its_figures_on_any_number_of_cores() {
        for cores in [1, 3, 8] {
            let occasion = Occasion::new(true, 1, cores, &|| false);
            let section = measure_items(&occasion, 7).unwrap().unwrap();
            assert_eq!(section.document.all_charts().count(), 3);
            for claim in section.claims {
                assert_eq!(claim.verdict == Verdict::NeedsMoreCores, claim.threads > cores, "{claim:?}");
                assert_eq!(claim.ours.is_some(), cores > 1, "{claim:?}");
            }
        }
    }

    #[test]
    fn an_interrupted_experiment_gives_no_section() {
        let occasion = Occasion::new(true, 9, 2, &|| true);
        assert!(measure_items(&occasion, 7).unwrap().is_none());
    }
}
