//! The SimQ thesis's scaling test, its Figure 5-4: two balanced services against a plain loop.

pub mod pair;
mod timed;

use super::claims::{Claim, Rule};
use super::section::{Occasion, Section};
use crate::app::lab::document::{Document, Table};
use crate::app::lab::estimate::{Repeats, intervals_in_words};
use crate::error::{Error, Result};
use crate::services::picture::chart::{Chart, Point, Scale, Series, Style};
use pair::Pair;
use serde_json::{Value, json};

pub const ENTITIES: [u64; 5] = [100, 200, 300, 400, 500];
/// Some tens of microseconds, where the thesis's times come to 10 ms a step.
pub const STEP_INSTRUCTIONS: u32 = 200_000;
/// Seconds on one thread and on two cores, for each of the `ENTITIES`.
#[expect(clippy::approx_constant, reason = "one of the thesis's times is 3.14 s")]
const PUBLISHED: [(f64, f64); 5] = [(2.0, 1.04), (4.0, 2.09), (6.0, 3.14), (8.0, 4.24), (10.0, 5.33)];
const FULL_PASSES: u32 = 4;

#[derive(Clone, Copy)]
enum Way {
    Serial,
    Ceiling,
    Services,
}

/// The times of a pass over so many entities.
struct Row {
    entities: u64,
    serial: Repeats,
    ceiling: Repeats,
    services: Repeats,
}

pub fn measure(occasion: &Occasion<'_>) -> Result<Option<Section>> {
    measure_steps(occasion, if occasion.is_quick { STEP_INSTRUCTIONS / 2 } else { STEP_INSTRUCTIONS })
}

fn measure_steps(occasion: &Occasion<'_>, instructions: u32) -> Result<Option<Section>> {
    let (passes, mut failure) = (if occasion.is_quick { 1 } else { FULL_PASSES }, None);
    let trials =
        ENTITIES.map(|entities| [Way::Serial, Way::Ceiling, Way::Services].map(|way| (entities, way)));
    let times = occasion.interleave(trials.as_flattened(), |&(entities, way)| {
        let pair = Pair { entities, instructions };
        let time = match way {
            Way::Serial => Ok(pair.serial_ns(passes)),
            Way::Ceiling => pair.ceiling_ns(passes),
            Way::Services => pair.services_ns(passes),
        };
        time.map_err(|cause| failure = Some(cause)).unwrap_or(f64::NAN)
    });
    if let Some(cause) = failure {
        return Err(Error::failed(format!("cannot start a thread: {cause}")));
    }
    let Some(times) = times else { return Ok(None) };
    let timed = timed::table()?;
    let row = |(entities, times): (u64, &[Repeats; 3])| {
        let [serial, ceiling, services] = times.clone();
        Row { entities, serial, ceiling, services }
    };
    let rows: Vec<Row> = ENTITIES.into_iter().zip(times.as_chunks().0).map(row).collect();
    Ok(Some(Section {
        key: "simq",
        document: document(occasion, instructions, &rows, timed),
        claims: claims(occasion, &rows),
        figures: rows.iter().map(|row| row.json(instructions)).collect(),
    }))
}

impl Row {
    fn speedup(&self) -> Repeats {
        self.serial.over(&self.services)
    }

    fn share_of_ceiling(&self) -> Repeats {
        self.ceiling.over(&self.services)
    }

    fn json(&self, instructions: u32) -> Value {
        json!({
            "entities": self.entities,
            "instructions": instructions,
            "serial_ns": self.serial.estimate(),
            "ceiling_ns": self.ceiling.estimate(),
            "services_ns": self.services.estimate(),
            "share_of_ceiling": self.share_of_ceiling().estimate(),
        })
    }
}

/// The thesis's cores were worth two of one. Ours may share a processor, so they are judged by their own ceiling.
fn claims(occasion: &Occasion<'_>, rows: &[Row]) -> Vec<Claim> {
    let claim = |(row, (serial, parallel)): (&Row, (f64, f64))| {
        let words = format!("Two balanced services scale almost linearly with {} entities", row.entities);
        let about = ("Figure 5-4", words.as_str(), "speed over the two cores' ceiling");
        let claim = occasion.claim(about, 2, Rule::near(1.0, 1.0 / 0.92), |_| row.share_of_ceiling());
        Claim { published: Some(format!("{:.2}×", serial / parallel / 2.0)), ..claim }
            .under_ceiling(row.serial.over(&row.ceiling).median())
    };
    rows.iter().zip(PUBLISHED).map(claim).collect()
}

fn document(occasion: &Occasion<'_>, instructions: u32, rows: &[Row], timed: Table) -> Document {
    let mut document = Document::new("SimQ: two services in a pipeline");
    document.text(format!(
        "A producer works on each entity and sets its variable; the update is queued for a consumer, which works \
         as long. A step here is {instructions} instructions, where the thesis's times come to 10 ms, so the queue \
         costs far more in proportion. The ceiling is two serial runs at once."
    ));
    let mut table =
        Table::new(["Entities", "The thesis's speed-up", "Speed-up", "Ceiling", "Share of the ceiling"]);
    for (row, (serial, parallel)) in rows.iter().zip(PUBLISHED) {
        let ours = [row.speedup(), row.serial.over(&row.ceiling), row.share_of_ceiling()];
        let ours = ours.map(|ratio| ratio.estimate().map(|ratio| ratio.show("×")).unwrap_or_default());
        table.rows.push(
            [row.entities.to_string(), format!("{:.2}×", serial / parallel)]
                .into_iter()
                .chain(ours)
                .collect(),
        );
    }
    document.table(table);
    document.charts(vec![chart(occasion, rows)]);
    document.text(format!(
        "In the thesis's section 4.2 a timer drives physics, which feeds graphics. Here it fires every {:?} and \
         moves {} bodies, and the graphics only take time. However slow they are, one update waits for each body.",
        timed::PERIOD,
        timed::BODIES
    ));
    document.table(timed);
    document
}

fn chart(occasion: &Occasion<'_>, rows: &[Row]) -> Chart {
    let measured = |name: &str, look, ratio: fn(&Row) -> Repeats| {
        let point = |(tick, row)| Some(Point::of(tick, ratio(row).estimate()?, occasion.cores < 2));
        let points = rows.iter().enumerate().filter_map(point).collect();
        Series { name: name.into(), look, style: Style::Measured, points }
    };
    let published = PUBLISHED.iter().enumerate().map(|(tick, times)| Point::exact(tick, times.0 / times.1));
    Chart {
        name: "simq-figure-5-4".into(),
        title: "SimQ's Figure 5-4: a producer and a consumer".into(),
        x_label: "Entities".into(),
        y_label: "Speed-up over one thread (×)".into(),
        x: Scale::of(ENTITIES),
        series: vec![
            measured("services", 0, Row::speedup),
            measured("ceiling", 1, |row| row.serial.over(&row.ceiling)),
            Series {
                name: "the thesis".into(),
                look: 0,
                style: Style::Published,
                points: published.collect(),
            },
        ],
        note: intervals_in_words(occasion.repeats),
        ..Chart::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::lab::paper::Verdict;

    #[test]
    fn every_count_of_entities_is_judged_if_there_are_two_cores() {
        for cores in [1, 2] {
            let occasion = Occasion::new(true, 1, cores, &|| false);
            let section = measure_steps(&occasion, 40).unwrap().unwrap();
            assert_eq!((section.claims.len(), section.document.all_charts().count()), (ENTITIES.len(), 1));
            assert!(section.claims.iter().all(|it| (it.verdict == Verdict::NeedsMoreCores) == (cores == 1)));
        }
    }
}
