//! The exercise's last question: the methods side by side, on the schedule and measured at scale.

use super::table::{self, Row};
use crate::app::ui::background::Background;
use crate::app::ui::{style, widgets, words};
use crate::engine::config::Choice;
use crate::error::Result;
use crate::services::persist::comparison::{Measurement, USUAL, USUAL_WORDS};
use crate::services::persist::exercise::{Method, Schedule};
use crate::services::persist::{comparison, exercise};
use egui::Ui;

const ROW_HEIGHT: f32 = 18.0;
/// In less, one table stands under the other.
const ROOM_FOR_TWO: f32 = 860.0;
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

pub struct Comparison {
    /// Each method's cells, and the schedule that they are of.
    of_schedule: Option<(Schedule, Vec<Vec<String>>)>,
    /// With few updates and with many. They are asked for by the number of their round.
    measurements: Background<u32, Result<[Vec<Measurement>; 2]>>,
    round: u32,
}

impl Default for Comparison {
    fn default() -> Self {
        let measurements = Background::new(|_, _| {
            let [few, many] = USUAL.map(comparison::measure::<USUAL_WORDS>);
            Ok([few?, many?])
        });
        Self { of_schedule: None, measurements, round: 0 }
    }
}

impl Comparison {
    pub fn show(&mut self, schedule: &Schedule, current: Method, ui: &mut Ui) {
        self.of_schedule.take_if(|(of, _)| of != schedule);
        let (_, cells) = self.of_schedule.get_or_insert_with(|| {
            (schedule.clone(), Method::ALL.iter().map(|&method| cells(method, schedule)).collect())
        });
        widgets::section(ui, "On this schedule");
        let rows =
            Method::ALL.iter().zip(&*cells).map(|(&method, cells)| row(method, current, cells.clone()));
        table::show(ui, "", &OF_SCHEDULE, rows, ROW_HEIGHT);

        let (records, bytes) = (words::count(USUAL[0].records as u64), 8 * USUAL_WORDS);
        widgets::section(ui, &format!("Measured here, in memory, on {records} records of {bytes} bytes"));
        let is_ready = self.measurements.want(ui.ctx(), &self.round).is_some();
        match self.measurements.latest().map(|latest| &latest.1) {
            Some(Ok(measured)) => at_scale(measured, current, ui),
            Some(Err(error)) => {
                widgets::tinted_note(ui, words::capitalised(&error.to_string()), style::palette(ui).alarm);
            }
            None => {}
        }
        let tip = "It takes a moment. A world that is running competes for the cores, so pause it for steadier figures";
        if !is_ready {
            widgets::note(ui, "Measuring…");
        } else if widgets::button(ui, "Measure again", tip) {
            self.round += 1;
        }
    }
}

fn row(method: Method, current: Method, cells: Vec<String>) -> Row {
    Row { name: method.name(), tip: method.summary(), is_current: method == current, cells }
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

fn at_scale(measured: &[Vec<Measurement>; 2], current: Method, ui: &mut Ui) {
    let (count, tables) =
        (if ui.available_width() < ROOM_FOR_TWO { 1 } else { 2 }, USUAL.iter().zip(measured));
    ui.columns(count, |columns| {
        for (place, (workload, measured)) in tables.enumerate() {
            let rows = measured.iter().map(|one| {
                let times = [one.pause_ns, one.update_ns].map(words::time);
                let shares = [one.written, one.flags_read].map(words::percent);
                let cells = [&times[..], &shares, &[format!("{:.2} ×", one.memory)]].concat();
                row(Method::Sound(one.algorithm), current, cells)
            });
            let title = words::counted(workload.updates as u64, "update");
            table::show(&mut columns[place % count], &title, &MEASURED, rows, ROW_HEIGHT);
        }
    });
    ui.add_space(6.0);
    for finding in comparison::findings(&measured[0], &measured[1]) {
        ui.add(egui::Label::new(finding).wrap());
    }
}
