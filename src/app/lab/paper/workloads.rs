//! The paper's tests under the original program's workload, and a figure that the paper lacks: which strategy
//! wins as actions grow longer and write more.

use super::evaluation::{ABORT_RATES, WRITE_RATIOS};
use super::evidence::{Evidence, LEVELS};
use crate::app::lab::document::{Document, Table};
use crate::app::lab::estimate::Difference;
use crate::app::lab::metric::Metric;
use crate::app::lab::setup::{SYNC, Setup};
use crate::services::picture::chart::{Chart, Point, Scale, Series, Style};

const LENGTHS: [u32; 3] = [1, 4, 16];
/// The percentage of sub-actions that may write. They are moves and attacks in equal parts, and the rest look.
const WRITERS: [u32; 3] = [0, 20, 100];
const RIVALS: [&str; 5] = ["locks", "rw-locks", "stm", "precise", "regions"];

impl Evidence {
    /// The paper's world with the original program's rules.
    pub fn original(&self, quests: &str, sync: &str) -> Setup {
        self.world(quests, sync).with("workload", "original")
    }

    pub fn describe_workloads(&self, document: &mut Document) {
        document.text(
            "Everything above runs the workload bots. These runs use original, whose rules follow a descendant of the \
             paper's own program: one move an action, every second one at random. Neither was tuned toward the paper.",
        );
        document.table(self.both_workloads());
        document.heading("Which strategy wins");
        document.text(format!(
            "The paper has no such figure. Each action has 1, 4 or 16 sub-actions. Those that may write are moves and \
             attacks in equal parts, and the rest only look. 1,000 players gather at four quests, on {} threads.",
            self.most_threads()
        ));
        document.table(self.winners());
        document.charts(WRITERS.map(|writers| self.by_length(writers)).into());
    }

    fn both_workloads(&self) -> Table {
        let threads = self.most_threads();
        let mut table = Table::new(["Contention", "Workload", "Actions that moved", "Write ratio", "Paper"]);
        table.header.extend([
            format!("Abort rate at {threads}"),
            "Paper".into(),
            format!("Time at {threads}, STM over locks"),
        ]);
        for (level, (name, quests)) in LEVELS.into_iter().enumerate() {
            for (workload, world) in
                [("bots", self.world(quests, "stm")), ("original", self.original(quests, "stm"))]
            {
                let show = |threads, metric| {
                    self.measured(threads).read(&world, metric).estimate().map(|it| it.show("%"))
                };
                let ratio = self
                    .measured(threads)
                    .against_locks(Metric::Time, &world)
                    .estimate()
                    .map(|it| it.show("×"));
                let (writes, aborts) = (WRITE_RATIOS[level][0], ABORT_RATES[level][threads.ilog2() as usize]);
                let figures =
                    [show(1, Metric::Moved), show(1, Metric::WriteRatio), Some(format!("{writes}%"))];
                let figures = figures.into_iter().chain([
                    show(threads, Metric::Aborts),
                    Some(format!("{aborts}%")),
                    ratio,
                ]);
                table.rows.push(
                    [name.into(), workload.into()]
                        .into_iter()
                        .chain(figures.map(Option::unwrap_or_default))
                        .collect(),
                );
            }
        }
        table
    }

    /// Long actions are slow, so these worlds are smaller and settle for less long.
    fn mixed(&self, length: u32, writers: u32, sync: &str) -> Setup {
        let half = writers / 2;
        let actions: crate::engine::config::Actions =
            format!("{length}:move={half},attack={half},look={}", 100 - writers)
                .parse()
                .expect("the shares add up to 100");
        let world = self.world("centre", sync).with("players", 1000).with("actions", actions.to_string());
        Setup { settle: world.settle.min(60), frames: world.frames.min(100), ..world }
    }

    fn winners(&self) -> Table {
        let (at, mut table) =
            (self.measured(self.most_threads()), Table::new(["Sub-actions that may write"]));
        table.header.extend(LENGTHS.map(|length| format!("{length} in an action")));
        let winner = |length, writers| {
            let world = self.mixed(length, writers, "locks");
            let times = RIVALS.map(|sync| (sync, at.read(&world.with(SYNC, sync), Metric::Time)));
            let mut ranked = times
                .iter()
                .map(|(sync, times)| Some((*sync, times, times.median()?)))
                .collect::<Option<Vec<_>>>()?;
            ranked.sort_by(|one, other| one.2.total_cmp(&other.2));
            let (first, second, lead) = (ranked[0].0, ranked[1].0, ranked[1].1.over(ranked[0].1).estimate()?);
            Some(match lead.against_one() {
                Difference::Higher => format!("{first}, {} as fast as {second}", lead.show("×")),
                _ => format!("inconclusive: {first} or {second}"),
            })
        };
        for writers in WRITERS {
            let cells = LENGTHS.map(|length| winner(length, writers).unwrap_or_default());
            table.rows.push([format!("{writers}%")].into_iter().chain(cells).collect());
        }
        table
    }

    fn by_length(&self, writers: u32) -> Chart {
        let at = self.measured(self.most_threads());
        let series = |(look, sync): (usize, &str)| {
            let point = |(tick, length)| {
                let ratio = at.against_locks(Metric::Time, &self.mixed(length, writers, sync));
                Some(Point::of(tick, ratio.estimate()?, false))
            };
            Series {
                name: sync.into(),
                look,
                style: Style::Measured,
                points: LENGTHS.into_iter().enumerate().filter_map(point).collect(),
            }
        };
        Chart {
            name: format!("winners-{writers}"),
            title: format!("Strategies against locks, when {writers}% of sub-actions may write"),
            subtitle: format!("map paper, {} threads. Lower is faster.", self.most_threads()),
            x_label: "Sub-actions in an action".into(),
            y_label: "Request time over that of locks (×)".into(),
            x: Scale::of(LENGTHS),
            series: RIVALS.into_iter().enumerate().skip(1).map(series).collect(),
            rule: Some(1.0),
            rows: Vec::new(),
            note: format!("{}.", self.machine.kind()),
        }
    }
}
