//! A table of the tasks: how busy each one was, and what went through the queue that leads into it.

use super::{Diagram, TEXT, colour, items, tip};
use crate::engine::probe::{FrameSchedule, MeanLoad, Workload};
use crate::services::picture::{Area, Spot, Stroke, Weight, words};

const NAMES_WIDTH: f32 = 90.0;
const FIGURE_WIDTH: f32 = 58.0;

type Column = (&'static str, fn(&MeanLoad) -> f64, fn(f64) -> String);

const COLUMNS: [Column; 4] = [
    ("Busy a frame", |load| load.busy_ns, words::time),
    ("Received a frame", |load| load.received, items),
    ("Coalesced a frame", |load| load.coalesced, items),
    ("Peak queue depth", |load| load.peak_depth, items),
];

pub fn heights(schedule: &FrameSchedule) -> (f32, f32) {
    let rows = schedule.tasks().count() as f32 + 1.0;
    (rows * 15.0, rows * 21.0)
}

pub fn draw(workload: &Workload, area: Area, diagram: &mut Diagram) {
    let palette = diagram.sketch.palette;
    let loads: Vec<_> = workload.schedule.tasks().map(|task| (task, workload.mean(task))).collect();
    let (pitch, width) = (area.height() / (loads.len() + 1) as f32, (area.width() - NAMES_WIDTH) / 4.0);
    let middle = |row: usize| area.min.y + (row as f32 + 0.5) * pitch;
    for (row, &(task, _)) in loads.iter().enumerate() {
        let at = Spot::new(area.min.x, middle(row + 1));
        diagram.sketch.text(at, task.name(), TEXT, Weight::Regular, palette.text);
        diagram.tips.push((Area::new(at.x, at.y - pitch / 2.0, area.width(), pitch), tip(task, workload)));
    }
    for (column, (name, read, in_words)) in COLUMNS.into_iter().enumerate() {
        let left = area.min.x + NAMES_WIDTH + column as f32 * width;
        diagram.note(Spot::new(left, middle(0)), name, palette.muted);
        let most = loads.iter().map(|(_, load)| read(load)).fold(f64::MIN_POSITIVE, f64::max);
        for (row, (task, load)) in loads.iter().enumerate() {
            let (at, has_queue) = (Spot::new(left, middle(row + 1)), load.received > 0.0);
            if column > 0 && !has_queue {
                diagram.note(at, "–", palette.muted);
                continue;
            }
            diagram.sketch.text(at, in_words(read(load)), TEXT, Weight::Regular, palette.text);
            let length = (width - FIGURE_WIDTH - 14.0).max(0.0) * (read(load) / most) as f32;
            let bar = Area::new(left + FIGURE_WIDTH, at.y - 4.0, length, 8.0);
            if length > 0.0 {
                diagram.sketch.area(bar, colour(*task, palette), Stroke::NONE);
            }
        }
    }
}
