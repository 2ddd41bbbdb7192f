//! The paper's figures, drawn from our runs, with `precise` and `regions` added.

use super::evaluation::{BARE_SLOWDOWN, published_speedup};
use super::evidence::{Evidence, LEVELS, Reader, THREAD_COUNTS, under};
use crate::app::lab::estimate::{Difference, Repeats, intervals_in_words};
use crate::app::lab::metric::Metric;
use crate::app::lab::setup::Setup;
use crate::engine::config::Choice;
use crate::services::picture::chart::{Chart, Point, Scale, Series, Style};

/// A strategy keeps its place, and so its colour, in every figure.
pub const STRATEGIES: [&str; 4] = ["locks", "stm", "precise", "regions"];
const AGAINST_LOCKS: &str = "Request time over that of locks (×)";

/// A name, a look, and what runs under them.
type Curve = (String, usize, Setup);

fn strategies(world: &Setup) -> Vec<Curve> {
    STRATEGIES.into_iter().enumerate().map(|(look, sync)| (sync.into(), look, under(world, sync))).collect()
}

/// The STM at each of `units`, among the other strategies.
fn granularities(world: &Setup, units: &[&str]) -> Vec<Curve> {
    let curve = |&unit: &&str| {
        let look = if unit == "entity" {
            1
        } else if unit == "word" {
            5
        } else {
            4
        };
        (format!("stm by {unit}"), look, under(world, "stm").with("granularity", unit))
    };
    let mut curves = strategies(world);
    curves.splice(1..2, units.iter().map(curve));
    curves
}

impl Evidence {
    fn blank(&self, name: &str, title: &str, subtitle: &str) -> Chart {
        Chart {
            name: name.replace(' ', "-").to_lowercase(),
            title: title.into(),
            subtitle: subtitle.into(),
            note: intervals_in_words(self.effort.repeats)
                + if self.is_complete { "" } else { " Some points have fewer." },
            ..Chart::default()
        }
    }

    fn crowd(&self) -> String {
        format!("{} players", self.effort.players.last().unwrap_or(&0))
    }

    /// Measured as far as the cores go, and simulated to the end.
    fn by_threads(&self, chart: Chart, curves: &[Curve], metric: Metric) -> Chart {
        let mut series = Vec::new();
        let simulated =
            format!(" Dashed lines are of the simulated paper machine, over {} seeds.", self.effort.seeds);
        let chart = Chart { note: chart.note + if self.has_cores(8) { "" } else { &simulated }, ..chart };
        for (name, look, setup) in curves {
            let mut add =
                |name: String, style, points| series.push(Series { name, look: *look, style, points });
            let ticks = THREAD_COUNTS.into_iter().enumerate();
            let point = |tick, reader: Reader<'_>| {
                Some(Point::of(tick, reader.read(setup, metric).estimate()?, false))
            };
            let real = ticks.clone().filter(|&(_, threads)| self.has_cores(threads));
            add(
                name.clone(),
                Style::Measured,
                real.filter_map(|(tick, threads)| point(tick, self.measured(threads))).collect(),
            );
            if !self.has_cores(8) {
                let points = ticks.clone().filter_map(|(tick, threads)| point(tick, self.modelled(threads)));
                add(name.clone(), Style::Model, points.collect());
            }
            let published = ticks
                .filter_map(|(tick, threads)| Some(Point::exact(tick, published_speedup(setup, threads)?)));
            add(
                format!("{name} in the paper"),
                Style::Published,
                published.filter(|_| metric == Metric::Speedup).collect(),
            );
        }
        let (x, rule) = (Scale::of(THREAD_COUNTS), (metric == Metric::Speedup).then_some(1.0));
        Chart { x, x_label: "Threads".into(), y_label: metric.summary().into(), series, rule, ..chart }
    }

    pub fn figure_9(&self) -> Vec<Chart> {
        let mut charts = Vec::new();
        for (level, quests) in LEVELS {
            let curves = strategies(&self.world(quests, "stm").with("physics", "off"));
            for (part, what, metric) in [("9a", "Scaling", Metric::Speedup), ("9b", "Time", Metric::Time)] {
                let (name, title) = (
                    format!("figure {part} {level}"),
                    format!("Figure {part}. {what} at {level} contention"),
                );
                let subtitle = format!("No physics, quests {quests}, {}", self.crowd());
                charts.push(self.by_threads(self.blank(&name, &title, &subtitle), &curves, metric));
            }
        }
        charts
    }

    pub fn figure_10(&self) -> Vec<Chart> {
        let curves = strategies(&self.world("centre", "stm"));
        let setting = "Physics on, quests centre";
        let mut charts = Vec::new();
        for (what, metric) in [("Time", Metric::Time), ("Scaling", Metric::Speedup)] {
            let title = format!("Figure 10. {what} in the default setting");
            let chart =
                self.blank(&format!("figure 10 {what}"), &title, &format!("{setting}, {}", self.crowd()));
            charts.push(self.by_threads(chart, &curves, metric));
        }
        let mut counts = vec![1, self.most_threads()];
        counts.dedup();
        for threads in counts {
            let title = format!("Figure 10. Time by crowd size, on {}", threads_in_words(threads));
            let at = |setup: &Setup, &players: &u32| {
                self.measured(threads).read(&setup.with("players", players), Metric::Time)
            };
            charts.push(Chart {
                x: Scale::of(self.effort.players),
                x_label: "Players".into(),
                y_label: Metric::Time.summary().into(),
                series: along(&curves, Style::Measured, self.effort.players, at),
                ..self.blank(&format!("figure 10 players {threads}"), &title, setting)
            });
        }
        charts
    }

    pub fn figure_11(&self) -> Vec<Chart> {
        let mut charts = Vec::new();
        for balancer in ["round-robin", "spread", "locality"] {
            for (part, range) in [("11a", "short"), ("11b", "long")] {
                let world = self.world("centre", "stm").with("range", range).with("balancer", balancer);
                let title = format!("Figure {part}. Scaling under {balancer}, at {range} range");
                let subtitle = format!("Physics on, quests centre, {}", self.crowd());
                let chart = self.blank(&format!("figure {part} {balancer}"), &title, &subtitle);
                charts.push(self.by_threads(chart, &strategies(&world), Metric::Speedup));
            }
        }
        charts
    }

    pub fn figure_12(&self) -> Vec<Chart> {
        let chart = |(part, physics, words): (&str, &str, &str)| {
            let curves = granularities(
                &self.world("none", "stm").with("physics", physics),
                &["word", "entity", "grid-unit"],
            );
            let at = |setup: &Setup, &(_, quests): &(&str, &str)| {
                self.measured(1).against_locks(Metric::Time, &setup.with("quests", quests))
            };
            let mut series = along(&curves[1..], Style::Measured, &LEVELS, at);
            if physics == "off" {
                let points = vec![Point::exact(0, BARE_SLOWDOWN)];
                series.push(Series {
                    name: "stm in the paper".into(),
                    look: 1,
                    style: Style::Published,
                    points,
                });
            }
            let title = format!("Figure {part}. Overhead {words} physics");
            Chart {
                x: Scale::of(LEVELS.map(|(level, _)| level)),
                x_label: "Contention".into(),
                y_label: AGAINST_LOCKS.into(),
                series,
                rule: Some(1.0),
                ..self.blank(&format!("figure {part}"), &title, &format!("One thread, {}", self.crowd()))
            }
        };
        [("12a", "off", "without"), ("12b", "on", "with")].map(chart).into()
    }

    pub fn figure_13(&self) -> Vec<Chart> {
        let curves = granularities(&self.world("one", "stm"), &["entity", "grid-unit"]);
        let chart = |(what, metric)| {
            let (title, subtitle) = (
                format!("Figure 13. {what} by granularity"),
                format!("Physics on, quests one, {}", self.crowd()),
            );
            self.by_threads(self.blank(&format!("figure 13 {what}"), &title, &subtitle), &curves, metric)
        };
        [("Time", Metric::Time), ("Scaling", Metric::Speedup)].map(chart).into()
    }

    fn with_rounds(&self, reader: Reader<'_>, setup: &Setup, rounds: u32) -> Repeats {
        let physics = if rounds == 0 { "on".into() } else { rounds.to_string() };
        reader.against_locks(Metric::Time, &setup.with("physics", physics))
    }

    /// The threads that there are, and the model of the paper's 8 if those are more.
    fn physics_readers(&self) -> impl Iterator<Item = Reader<'_>> {
        [self.measured(self.most_threads())].into_iter().chain((!self.has_cores(8)).then(|| self.modelled(8)))
    }

    pub fn physics_figures(&self) -> Vec<Chart> {
        let (curves, rounds) = (strategies(&self.world("centre", "stm")), self.effort.physics_rounds);
        let chart = |reader: Reader<'_>| {
            let (style, kind) =
                if reader.is_model { (Style::Model, " (simulated)") } else { (Style::Measured, "") };
            let title = format!("More physics, on {}{kind}", threads_in_words(reader.threads));
            let subtitle = format!("Quests centre, {}. Below 1 is faster than locks.", self.crowd());
            let blank = self.blank(&format!("physics {}", reader.threads), &title, &subtitle);
            Chart {
                x: Scale::of(rounds),
                x_label: "Extra rounds of arithmetic per action (--physics N)".into(),
                y_label: AGAINST_LOCKS.into(),
                series: along(&curves[1..], style, rounds, |setup, &rounds| {
                    self.with_rounds(reader, setup, rounds)
                }),
                rule: Some(1.0),
                note: if reader.is_model { String::new() } else { blank.note.clone() },
                ..blank
            }
        };
        self.physics_readers().map(chart).collect()
    }

    /// Where the STM overtakes locks, in a sentence for each of those figures.
    pub fn overtaking(&self) -> Vec<String> {
        let (stm, rounds) = (self.world("centre", "stm"), self.effort.physics_rounds);
        let sentence = |reader: Reader<'_>| {
            let ratios: Vec<_> = rounds
                .iter()
                .map(|&rounds| Some((rounds, self.with_rounds(reader, &stm, rounds).estimate()?)))
                .collect();
            let ratios: Vec<_> = ratios.into_iter().collect::<Option<_>>()?;
            let ahead = ratios.iter().rev().take_while(|(_, ratio)| ratio.against_one() == Difference::Lower);
            let finding = match (ahead.last(), ratios.last()?) {
                (Some((rounds, ratio)), _) => format!(
                    "is ahead of locks from {rounds} rounds, where it takes {} their time",
                    ratio.show("×")
                ),
                (None, (rounds, ratio)) => {
                    let noise = if ratio.against_one() == Difference::WithinNoise {
                        ", which is within the noise"
                    } else {
                        ""
                    };
                    format!(
                        "has not overtaken locks by {rounds} rounds, where it takes {} their time{noise}",
                        ratio.show("×")
                    )
                }
            };
            let source = if reader.is_model { "Simulated on" } else { "Measured on" };
            Some(format!("{source} {}, the STM {finding}.", threads_in_words(reader.threads)))
        };
        self.physics_readers().filter_map(sentence).collect()
    }
}

/// A series for each curve, with a point at each of `ticks`.
fn along<T>(
    curves: &[Curve],
    style: Style,
    ticks: &[T],
    read: impl Fn(&Setup, &T) -> Repeats,
) -> Vec<Series> {
    let series = |(name, look, setup): &Curve| {
        let point = |(tick, value)| Some(Point::of(tick, read(setup, value).estimate()?, false));
        Series {
            name: name.clone(),
            look: *look,
            style,
            points: ticks.iter().enumerate().filter_map(point).collect(),
        }
    };
    curves.iter().map(series).collect()
}

fn threads_in_words(threads: usize) -> String {
    if threads == 1 { "one thread".into() } else { format!("{threads} threads") }
}
