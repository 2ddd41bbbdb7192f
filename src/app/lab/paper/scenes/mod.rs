//! Carr's stress test of SDSE: the pile, standalone and over nodes, and here on SimQ and in bare rapier too.

pub mod pile;

use super::claims::{Claim, Rule};
use super::section::{Occasion, Section};
use crate::app::lab::document::{Document, Table};
use crate::app::lab::estimate::{Repeats, intervals_in_words};
use crate::error::Result;
use crate::services::picture::chart::{Chart, Point, Scale, Series, Style, figure};
use crate::services::scene::Traffic;
use pile::{BODIES, Pile, STEPS, Way};
use serde_json::{Value, json};

/// Figure 5-2: bodies, and frames a second standalone and on the graphics node.
const PUBLISHED: [(u32, f64, f64); 5] =
    [(10, 952.0, 160.0), (100, 635.0, 61.0), (200, 322.0, 33.0), (300, 187.0, 30.0), (400, 116.0, 25.0)];
const QUICK_BODIES: [u32; 2] = [10, 400];
const QUICK_STEPS: u64 = 200;

struct Row {
    bodies: u32,
    /// By way.
    seconds: Vec<Repeats>,
    traffic: Vec<Traffic>,
}

struct Table52 {
    ways: Vec<Way>,
    steps: u64,
    rows: Vec<Row>,
}

pub fn measure(occasion: &Occasion<'_>) -> Result<Option<Section>> {
    // A test's program cannot be a node, and its build may be far too slow for the whole pile.
    let has_nodes = cfg!(all(feature = "cluster", not(test)));
    let ways: Vec<_> = Way::ALL.into_iter().filter(|way| has_nodes || !way.needs_nodes()).collect();
    let (bodies, steps) = match occasion.is_quick {
        _ if cfg!(test) => (&BODIES[..1], 60),
        true => (&QUICK_BODIES[..], QUICK_STEPS),
        false => (&BODIES[..], STEPS),
    };
    let mut rows = Vec::new();
    for &bodies in bodies {
        let (pile, mut failure) = (Pile::new(bodies, steps, None)?, None);
        let mut traffic = vec![Traffic::default(); ways.len()];
        let seconds = occasion.interleave(&ways, |&way| {
            let (seconds, caused) = pile.run(way).map_err(|error| failure = Some(error)).unwrap_or_default();
            traffic[way as usize] = caused;
            seconds
        });
        failure.map_or(Ok(()), Err)?;
        let Some(seconds) = seconds else { return Ok(None) };
        rows.push(Row { bodies, seconds, traffic });
    }
    let table = Table52 { ways, steps, rows };
    let (document, claims) = (table.document(occasion), table.claims(occasion));
    Ok(Some(Section { key: "scenes", document, claims, figures: table.json() }))
}

impl Row {
    /// Empty for a way that was not measured.
    fn ratio(&self, above: Way, below: Way) -> Repeats {
        let seconds = self.seconds.get(above as usize).map(|above| above.over(&self.seconds[below as usize]));
        seconds.unwrap_or(Repeats::single(None))
    }

    fn published_slowdown(&self) -> Option<f64> {
        PUBLISHED.iter().find(|row| row.0 == self.bodies).map(|(_, alone, networked)| alone / networked)
    }
}

impl Table52 {
    fn claims(&self, occasion: &Occasion<'_>) -> Vec<Claim> {
        let Some(row) = self.rows.iter().rfind(|row| row.published_slowdown().is_some()) else {
            return Vec::new();
        };
        let networked = format!("Two nodes run {} bodies several times slower than one", row.bodies);
        let words = ("Figure 5-2", networked.as_str(), "time over standalone");
        let slowdown =
            occasion.claim(words, 2, Rule::Between(4.0, 10.0), |_| row.ratio(Way::Nodes, Way::Standalone));
        let words = ("Section 6.1", "SimQ is faster than nodes", "time over two nodes'");
        let services = occasion.claim(words, 2, Rule::Below, |_| {
            let nodes = row.seconds.get(Way::Nodes as usize);
            nodes.map_or(Repeats::single(None), |nodes| row.seconds[Way::Services as usize].over(nodes))
        });
        vec![
            Claim {
                published: row.published_slowdown().map(|times| format!("{}×", figure(times))),
                ..slowdown
            },
            services,
        ]
    }

    fn document(&self, occasion: &Occasion<'_>) -> Document {
        let mut document = Document::new("SDSE: the pile");
        document.text(format!(
            "This tests section 5.1 of \u{201c}Towards Automatic Parallel Game Engine Architectures\u{201d}, by David Carr. \
             A script drops bodies into a bin for {} steps, with sleeping off. On two nodes, physics is in one process, \
             and another reads every pose. Every run ends with every body in the same place. The paper's pile was in \
             three dimensions and was rendered; ours is flat, and its graphics only keeps a list of shapes.",
            self.steps
        ));
        if !self.ways.contains(&Way::Nodes) {
            document.warning("This build has no nodes. Build with --features cluster to measure them.");
        }
        document.table(self.table());
        document.charts(vec![self.chart(occasion)]);
        document
    }

    fn table(&self) -> Table {
        let mut table = Table::new([
            "Bodies",
            "Standalone, steps a second",
            "Standalone over bare rapier",
            "SimQ over standalone",
            "Two nodes over standalone",
            "The same, eager",
            "The same in the paper",
            "kB a step, on demand",
            "kB a step, eager",
        ]);
        for row in &self.rows {
            let rate = row.seconds[Way::Standalone as usize]
                .median()
                .map(|seconds| figure(self.steps as f64 / seconds));
            let ratio = |above, below| row.ratio(above, below).estimate().map(|ratio| ratio.show("×"));
            let kilobytes = |way: Way| {
                row.traffic.get(way as usize).map(|it| figure(it.bytes as f64 / 1e3 / self.steps as f64))
            };
            let cells = [
                Some(row.bodies.to_string()),
                rate,
                ratio(Way::Standalone, Way::Bare),
                ratio(Way::Services, Way::Standalone),
                ratio(Way::Nodes, Way::Standalone),
                ratio(Way::EagerNodes, Way::Standalone),
                row.published_slowdown().map(|times| format!("{}×", figure(times))),
                kilobytes(Way::Nodes),
                kilobytes(Way::EagerNodes),
            ];
            table.rows.push(cells.map(Option::unwrap_or_default).into());
        }
        table
    }

    fn chart(&self, occasion: &Occasion<'_>) -> Chart {
        let series = |&way: &Way| {
            let point = |(tick, row): (usize, &Row)| {
                Some(Point::of(tick, row.ratio(way, Way::Bare).estimate()?, false))
            };
            let points = self.rows.iter().enumerate().filter_map(point).collect();
            Series { name: way.name().into(), look: way as usize - 1, style: Style::Measured, points }
        };
        Chart {
            name: "scenes-pile".into(),
            title: "SDSE's Figure 5-3: the pile".into(),
            x_label: "Bodies".into(),
            y_label: "Time over bare rapier's".into(),
            x: Scale::of(self.rows.iter().map(|row| row.bodies)),
            series: self.ways[1..].iter().map(series).collect(),
            rule: Some(1.0),
            note: intervals_in_words(occasion.repeats),
            ..Chart::default()
        }
    }

    fn json(&self) -> Value {
        let runs = self.rows.iter().flat_map(|row| {
            self.ways.iter().map(move |&way| {
                let (seconds, traffic) = (row.seconds[way as usize].estimate(), row.traffic[way as usize]);
                json!({ "way": way.name(), "bodies": row.bodies, "steps": self.steps, "seconds": seconds, "traffic": traffic })
            })
        });
        runs.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bare_loop_does_the_scenes_own_work_and_the_section_says_what_it_lacks() {
        let occasion = Occasion::new(true, 1, 2, &|| false);
        let section = measure(&occasion).unwrap().unwrap();
        assert_eq!(section.figures.as_array().unwrap().len(), 3);
        assert!(section.claims.iter().all(|claim| claim.ours.is_none()));
        assert!(section.document.html().contains("has no nodes"));
        assert!(measure(&Occasion::new(true, 1, 2, &|| true)).unwrap().is_none());
    }
}
