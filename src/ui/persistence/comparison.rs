//! The exercise's last question: the methods side by side, on the schedule and measured at scale.

use super::panel::{TableRow, table};
use crate::config::Choice;
use crate::error::Result;
use crate::persist::comparison::{self, Measurement, USUAL, USUAL_WORDS};
use crate::persist::exercise::{self, Method, Schedule};
use crate::ui::{style, widgets, words};
use crossbeam::channel::{Receiver, bounded};
use egui::Ui;

const ROW_HEIGHT: f32 = 18.0;
const OF_SCHEDULE: [(&str, &str); 4] = [
    ("Objects written", "In all of its checkpoints"),
    ("Skipped", "Checkpoints that fell due while the writer was busy"),
    ("All on disk", "The tick at which the last update reached the disk"),
    ("Flawed", "Checkpoints that differ from the state at their start"),
];
const MEASURED: [(&str, &str); 5] = [
    ("Pause", "How long beginning a checkpoint holds up the game, with waking the writer"),
    ("Update", "The time of one update"),
    ("Written", "The share of the records in a checkpoint"),
    ("Flags", "Flags that the writer read, over the number of records"),
    ("Memory", "Over the size of the records"),
];

type Measured = Result<[Vec<Measurement>; 2]>;

#[derive(Default)]
pub struct Comparison {
    /// Each method's cells, and the schedule that they are of.
    of_schedule: Option<(Schedule, Vec<Vec<String>>)>,
    measuring: Option<Receiver<Measured>>,
    measured: Option<Measured>,
}

impl Comparison {
    fn measure(&mut self, ctx: egui::Context) {
        let (sender, receiver) = bounded(1);
        self.measuring = Some(receiver);
        std::thread::spawn(move || {
            let [few, many] = USUAL.map(comparison::measure::<USUAL_WORDS>);
            _ = sender.send(few.and_then(|few| Ok([few, many?])));
            ctx.request_repaint();
        });
    }
}

fn cells(method: Method, schedule: &Schedule) -> Vec<String> {
    let explanation = exercise::explain(method, schedule);
    let (written, skipped) = (explanation.objects_written(), explanation.skipped.len());
    vec![
        written.to_string(),
        skipped.to_string(),
        format!("t{}", explanation.end()),
        explanation.flawed().to_string(),
    ]
}

pub fn show(comparison: &mut Comparison, schedule: &Schedule, current: Method, ui: &mut Ui) {
    comparison.of_schedule.take_if(|(of, _)| of != schedule);
    let (_, rows) = comparison.of_schedule.get_or_insert_with(|| {
        (schedule.clone(), Method::ALL.iter().map(|&method| cells(method, schedule)).collect())
    });
    let row = |method: Method, cells| TableRow {
        name: method.name(),
        tip: method.summary(),
        is_current: method == current,
        cells,
    };
    widgets::section(ui, "On this schedule");
    table(
        ui,
        "",
        &OF_SCHEDULE,
        Method::ALL.iter().zip(&*rows).map(|(&method, cells)| row(method, cells.clone())),
        ROW_HEIGHT,
    );

    if let Some(measured) = comparison.measuring.as_ref().and_then(|receiver| receiver.try_recv().ok()) {
        (comparison.measured, comparison.measuring) = (Some(measured), None);
    }
    widgets::section(
        ui,
        &format!(
            "Measured here, in memory, on {} records of {} bytes",
            words::count(USUAL[0].records as u64),
            8 * USUAL_WORDS
        ),
    );
    match &comparison.measured {
        Some(Ok(measured)) => {
            ui.columns(2, |columns| {
                for ((ui, workload), measured) in columns.iter_mut().zip(USUAL).zip(measured) {
                    let rows = measured.iter().map(|one| {
                        let (times, shares) = (
                            [one.pause_ns, one.update_ns].map(words::time),
                            [one.written, one.flags_read].map(words::percent),
                        );
                        row(
                            Method::Sound(one.algorithm),
                            [&times[..], &shares, &[format!("{:.2} ×", one.memory)]].concat(),
                        )
                    });
                    table(
                        ui,
                        &format!("{} updates", words::count(workload.updates as u64)),
                        &MEASURED,
                        rows,
                        ROW_HEIGHT,
                    );
                }
            });
            ui.add_space(6.0);
            comparison::findings(&measured[0], &measured[1])
                .into_iter()
                .for_each(|finding| _ = ui.add(egui::Label::new(finding).wrap()));
        }
        Some(Err(error)) => {
            _ = widgets::tinted_note(ui, words::capitalised(&error.to_string()), style::palette(ui).alarm)
        }
        None => {}
    }
    let tip =
        "It takes a moment. A world that is running competes for the cores, so pause it for steadier figures";
    if comparison.measuring.is_some() {
        widgets::note(ui, "Measuring…");
        ui.ctx().request_repaint_after(std::time::Duration::from_millis(100));
    } else if comparison.measured.is_none() || widgets::button(ui, "Measure again", tip) {
        comparison.measure(ui.ctx().clone());
    }
}
