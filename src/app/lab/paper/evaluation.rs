//! What the SynQuake paper's evaluation says, each claim with the figure of ours that tests it.
//!
//! The numbers here are those of the paper's Table 1 and of its text. Every other claim is tested by
//! its direction alone. The tolerances are ours, and the report prints each one.

use super::claims::{Claim, Rule};
use super::evidence::{Evidence, LEVELS, Reader, THREAD_COUNTS};
use crate::app::lab::estimate::Repeats;
use crate::app::lab::metric::Metric::{Aborts, Speedup, Time, WriteRatio};
use crate::app::lab::setup::{SYNC, Setup, THREADS};
use crate::services::picture::chart::figure;

/// Table 1 in percent, by contention level and thread count.
pub const ABORT_RATES: [[f64; 4]; 3] = [[0.0, 1.0, 2.0, 6.0], [0.0, 1.0, 2.0, 3.0], [0.0, 1.0, 2.0, 2.0]];
pub const WRITE_RATIOS: [[f64; 4]; 3] =
    [[22.74, 22.70, 22.65, 22.56], [4.65, 4.80, 4.76, 4.77], [0.62, 0.62, 0.63, 0.63]];
/// Section 4.3: the STM in one crowd, without physics, at 4 threads.
pub const CROWD_SPEEDUP: f64 = 2.05;
/// Section 4.5.1, under round-robin at 8 threads: the case, its scenario, whether it always writes, and its abort rate.
pub const ROUND_ROBIN: [(&str, &str, bool, f64); 3] = [
    ("low contention", "none", false, 14.0),
    ("high contention", "one", false, 6.0),
    ("high contention, always writing", "one", true, 59.0),
];
/// Section 4.5.2: the STM's time over that of locks on one thread, without physics or quests, and with physics.
pub const BARE_SLOWDOWN: f64 = 3.0;
const SLOWDOWNS_WITH_PHYSICS: (f64, f64) = (1.07, 1.72);

/// How far a ratio of times may be from the paper's, or from 1 where the paper finds no difference.
const TIME_TOLERANCE: f64 = 1.25;
/// The same for a rate, which depends on sizes and speeds that the paper does not give.
const RATE_TOLERANCE: f64 = 2.0;

struct Claims<'a> {
    evidence: &'a Evidence,
    list: Vec<Claim>,
    /// What the claims that follow have in common.
    source: &'static str,
    quantity: &'static str,
}

const TIME_OVER_LOCKS: &str = "time, STM over locks";
const SCALING_OVER_LOCKS: &str = "speed-up, STM over locks";
const SPEEDUP: &str = "speed-up over one thread";
const SCALING_RATIO: &str = "first speed-up over the second";
const TIME_RATIO: &str = "first time over the second";
const ABORT_RATE: &str = "abort rate";
const WRITE_RATIO: &str = "write ratio";

pub fn claims(evidence: &Evidence) -> Vec<Claim> {
    let mut claims = Claims { evidence, list: Vec::new(), source: "", quantity: "" };
    claims.contention();
    claims.default_setting();
    claims.balancing();
    claims.overheads();
    claims.granularity();
    claims.statistics();
    claims.round_robin();
    claims.original_workload();
    claims.list
}

impl Claims<'_> {
    fn about(&mut self, source: &'static str, quantity: &'static str) {
        (self.source, self.quantity) = (source, quantity);
    }

    /// A claim about scaling that names no thread count is about the paper's largest.
    fn add(
        &mut self,
        claim: impl Into<String>,
        threads: usize,
        rule: Rule,
        read: impl Fn(Reader<'_>) -> Repeats,
    ) -> &mut Claim {
        let evidence = self.evidence;
        let unit = if [ABORT_RATE, WRITE_RATIO].contains(&self.quantity) { "%" } else { "×" };
        let (about, cores) = ((self.source, &*claim.into(), self.quantity), evidence.machine.cores);
        let (judged, setups) = evidence.noting_runs(|| {
            Claim::judge(about, unit, rule, threads, cores, |threads| read(evidence.measured(threads)))
        });
        let judged = judged.under_ceiling(evidence.ceiling_of(&setups));
        let judged = judged.or_simulated(rule, || read(evidence.modelled(threads)));
        self.list.push_mut(Claim { setups, ..judged })
    }

    fn bare(&self, quests: &str, sync: &str) -> Setup {
        self.evidence.world(quests, sync).with("physics", "off")
    }

    fn contention(&mut self) {
        let [low, medium, high] =
            LEVELS.map(|(_, quests)| ["locks", "stm"].map(|sync| self.bare(quests, sync)));
        for ((level, _), [_, stm]) in LEVELS.into_iter().zip([&low, &medium, &high]) {
            self.about("Figure 9", SCALING_OVER_LOCKS);
            self.add(format!("The STM scales better at {level} contention"), 8, Rule::Above, |at| {
                at.against_locks(Speedup, stm)
            });
            self.about("Figure 9", TIME_OVER_LOCKS);
            let claim = format!("Without physics the STM takes longer at {level} contention");
            self.add(claim, 1, Rule::Above, |at| at.against_locks(Time, stm));
        }
        self.about("Figure 9", SPEEDUP);
        for (name, setup) in ["Locks scale", "The STM scales"].into_iter().zip(&low) {
            self.add(format!("{name} at low contention"), 8, Rule::Above, |at| at.read(setup, Speedup));
        }
        self.add("Locks do not scale at high contention", 4, Rule::Between(0.0, TIME_TOLERANCE), |at| {
            at.read(&high[0], Speedup)
        });
        let rule = Rule::near(CROWD_SPEEDUP, TIME_TOLERANCE);
        self.add("The STM scales at high contention", 4, rule, |at| at.read(&high[1], Speedup)).published =
            Some(format!("{CROWD_SPEEDUP}×"));
        self.about("Figure 9", SCALING_RATIO);
        self.add("Locks scale worse at medium contention than at low", 8, Rule::Below, |at| {
            at.ratio(Speedup, &medium[0], &low[0])
        });
        let alike = Rule::near(1.0, TIME_TOLERANCE);
        self.add("The STM scales alike at medium and low contention", 8, alike, |at| {
            at.ratio(Speedup, &medium[1], &low[1])
        });
    }

    fn default_setting(&mut self) {
        let stm = self.evidence.world("centre", "stm");
        self.about("Figure 10", TIME_OVER_LOCKS);
        for threads in THREAD_COUNTS {
            let (word, rule) = if threads == 1 { ("slower", Rule::Above) } else { ("faster", Rule::Below) };
            self.add(format!("The STM is {word} than locks"), threads, rule, |at| {
                at.against_locks(Time, &stm)
            });
        }
        self.about("Figure 10", SCALING_OVER_LOCKS);
        self.add("The STM scales better than locks", 8, Rule::Above, |at| at.against_locks(Speedup, &stm));
    }

    fn balancing(&mut self) {
        let evidence = self.evidence;
        let world = |sync, range, balancer| {
            evidence.world("centre", sync).with("range", range).with("balancer", balancer)
        };
        self.about("Figure 11", SCALING_RATIO);
        let mut compare = |claim: String, rule, [one, other]: [Setup; 2]| {
            _ = self.add(claim, 8, rule, |at| at.ratio(Speedup, &one, &other))
        };
        for (sync, name) in [("locks", "locks"), ("stm", "the STM")] {
            for pair @ [better, worse] in [["locality", "spread"], ["spread", "round-robin"]] {
                let claim = format!("At short range under {name}, {better} scales better than {worse}");
                compare(claim, Rule::Above, pair.map(|balancer| world(sync, "short", balancer)));
            }
        }
        let ranges = ["long", "short"].map(|range| world("locks", range, "locality"));
        compare("Locks scale worse at long range than at short".into(), Rule::Below, ranges);
        let far = |sync| ["locality", "round-robin"].map(|balancer| world(sync, "long", balancer));
        let alike = Rule::near(1.0, TIME_TOLERANCE);
        compare(
            "At long range under locks, locality and round-robin scale alike".into(),
            alike,
            far("locks"),
        );
        compare(
            "At long range under the STM, locality still beats round-robin".into(),
            Rule::Above,
            far("stm"),
        );
    }

    fn overheads(&mut self) {
        let [low, medium, high] = LEVELS.map(|(_, quests)| self.bare(quests, "stm"));
        let by = |setup: &Setup, unit: &str| setup.with("granularity", unit);
        self.about("Figure 12a", TIME_OVER_LOCKS);
        let rule = Rule::near(BARE_SLOWDOWN, TIME_TOLERANCE);
        self.add("The STM's slowdown without quests", 1, rule, |at| at.against_locks(Time, &low)).published =
            Some(format!("{BARE_SLOWDOWN}×"));
        self.about("Figure 12a", TIME_RATIO);
        let alike = Rule::near(1.0, TIME_TOLERANCE);
        self.add("Without quests, words and grid units cost alike", 1, alike, |at| {
            at.ratio(Time, &by(&low, "word"), &by(&low, "grid-unit"))
        });
        for (level, setup, unit) in
            [("high", &high, "entity"), ("high", &high, "grid-unit"), ("medium", &medium, "grid-unit")]
        {
            let claim = format!("At {level} contention, tracking by word costs more than by {unit}");
            self.add(claim, 1, Rule::Above, |at| at.ratio(Time, &by(setup, "word"), &by(setup, unit)));
        }
        self.about("Figure 12a", "first slowdown over the second");
        for (claim, more, less) in [
            ("high contention than at medium", &high, &medium),
            ("medium contention than at low", &medium, &low),
        ] {
            let read = |at: Reader<'_>| at.against_locks(Time, more).over(&at.against_locks(Time, less));
            self.add(format!("The slowdown is greater at {claim}"), 1, Rule::Above, read);
        }
        let (least, most) = SLOWDOWNS_WITH_PHYSICS;
        for (level, quests) in LEVELS {
            let (walled, bare) = (self.evidence.world(quests, "stm"), self.bare(quests, "stm"));
            self.about("Figure 12b", TIME_OVER_LOCKS);
            let claim = format!("The STM's slowdown with physics, at {level} contention");
            self.add(claim, 1, Rule::Between(least, most), |at| at.against_locks(Time, &walled)).published =
                Some(format!("{least} to {most}×"));
            self.about("Figure 12b", "slowdown with physics over without");
            let read = |at: Reader<'_>| at.against_locks(Time, &walled).over(&at.against_locks(Time, &bare));
            self.add(format!("Physics hides the STM's overhead at {level} contention"), 1, Rule::Below, read);
        }
    }

    fn granularity(&mut self) {
        let entity = self.evidence.world("one", "stm");
        let grid = entity.with("granularity", "grid-unit");
        self.about("Figure 13", TIME_RATIO);
        self.add("Grid units cost less than entities", 1, Rule::Below, |at| at.ratio(Time, &grid, &entity));
        self.add("Entities end up faster than grid units", 8, Rule::Below, |at| {
            at.ratio(Time, &entity, &grid)
        });
        self.about("Figure 13", SCALING_RATIO);
        self.add("Entities scale better than grid units", 8, Rule::Above, |at| {
            at.ratio(Speedup, &entity, &grid)
        });
    }

    /// The paper's main claims again. They keep the rules that they have under `bots`.
    fn original_workload(&mut self) {
        for (index, (level, quests)) in LEVELS.into_iter().enumerate() {
            let (world, ratio) = (self.evidence.original(quests, "stm"), WRITE_RATIOS[index][0]);
            self.about("Original, Table 1", WRITE_RATIO);
            let (claim, rule) =
                (format!("The write ratio at {level} contention"), Rule::near(ratio, RATE_TOLERANCE));
            self.add(claim, 1, rule, |at| at.read(&world, WriteRatio)).published = Some(format!("{ratio}%"));
            let claim = format!("The abort rate at {level} contention");
            self.abort_rate("Original, Table 1", claim, (&world, 2), ABORT_RATES[index][1]);
        }
        let world = self.evidence.original("centre", "stm");
        self.about("Original, Figure 10", TIME_OVER_LOCKS);
        self.add("The STM is slower than locks", 1, Rule::Above, |at| at.against_locks(Time, &world));
        self.add("The STM is faster than locks", 2, Rule::Below, |at| at.against_locks(Time, &world));
    }

    fn statistics(&mut self) {
        let worlds = LEVELS.map(|(_, quests)| self.evidence.world(quests, "stm"));
        for (index, ((level, _), world)) in LEVELS.into_iter().zip(&worlds).enumerate() {
            let ratio = WRITE_RATIOS[index][0];
            self.about("Table 1", WRITE_RATIO);
            let claim = format!("The write ratio at {level} contention");
            self.add(claim, 1, Rule::near(ratio, RATE_TOLERANCE), |at| at.read(world, WriteRatio))
                .published = Some(format!("{ratio}%"));
            if let Some(next) = worlds.get(index + 1) {
                self.about("Table 1", "first write ratio over the second");
                let claim = format!(
                    "The write ratio is higher at {level} contention than at {}",
                    LEVELS[index + 1].0
                );
                self.add(claim, 1, Rule::Above, |at| at.ratio(WriteRatio, world, next)).published =
                    Some(format!("{}×", figure(ratio / WRITE_RATIOS[index + 1][0])));
            }
            for (threads, rate) in THREAD_COUNTS.into_iter().zip(ABORT_RATES[index]).skip(1) {
                self.abort_rate(
                    "Table 1",
                    format!("The abort rate at {level} contention"),
                    (world, threads),
                    rate,
                );
            }
        }
    }

    fn round_robin(&mut self) {
        for (case, quests, always_write, rate) in ROUND_ROBIN {
            let world = round_robin(self.evidence, quests, always_write);
            self.abort_rate(
                "Section 4.5.1",
                format!("The abort rate under round-robin at {case}"),
                (&world, 8),
                rate,
            );
            self.about("Section 4.5.1", SCALING_OVER_LOCKS);
            let rule = Rule::Between(1.0 / TIME_TOLERANCE, f64::INFINITY);
            self.add(
                format!("The STM scales no worse than locks under round-robin at {case}"),
                8,
                rule,
                |at| at.against_locks(Speedup, &world),
            );
        }
    }

    fn abort_rate(
        &mut self,
        source: &'static str,
        claim: String,
        (world, threads): (&Setup, usize),
        rate: f64,
    ) {
        self.about(source, ABORT_RATE);
        let rule = Rule::Between(rate / RATE_TOLERANCE, (rate * RATE_TOLERANCE).min(100.0));
        self.add(claim, threads, rule, |at| at.read(world, Aborts)).published = Some(format!("{rate}%"));
    }
}

pub fn round_robin(evidence: &Evidence, quests: &str, always_write: bool) -> Setup {
    evidence.world(quests, "stm").with("balancer", "round-robin").with("always_write", always_write)
}

/// The one speed-up that the paper gives as a number, if this is its world.
pub fn published_speedup(setup: &Setup, threads: usize) -> Option<f64> {
    let mut given = setup.given.clone();
    given.retain(|name, _| ![THREADS, "players", "seed"].contains(&name.as_str()));
    let crowd = Setup::default().with("quests", "one").with("physics", "off").with(SYNC, "stm");
    (threads == 4 && given == crowd.given).then_some(CROWD_SPEEDUP)
}
