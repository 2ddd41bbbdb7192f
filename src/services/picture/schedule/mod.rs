//! How a scheduler ran a frame, in three drawings: its graph, its threads' timeline and its queues.

mod graph;
mod queues;
#[cfg(test)]
mod tests;
mod timeline;

use super::{Area, Colour, Palette, Picture, Size, Sketch, Spot, Stroke, Theme, Viewport, Weight, words};
use crate::engine::probe::{FrameSchedule, Snapshot, Task, Workload};
use crate::engine::world::Rect;
use crate::error::Result;

const TEXT: f32 = 12.0;
const SMALL: f32 = 11.0;
const LINE: f32 = 18.0;
const PAGE_WIDTH: f32 = 1000.0;
const PAGE_MARGIN: f32 = 22.0;
/// Pixels per point, unless a size is asked for.
const PAGE_SCALE: f32 = 1.5;

#[derive(Clone, Copy)]
pub enum Drawing<'a> {
    Graph(&'a Workload),
    /// Several schedulers on one scale of time. The first is what the others are compared with.
    Timeline(&'a [Workload]),
    Queues(&'a Workload),
}

/// Shapes, and what to say about the places that a pointer may rest on.
pub struct Diagram {
    pub sketch: Sketch,
    pub tips: Vec<(Area, String)>,
}

impl Drawing<'_> {
    /// Below the first its text would overlap, and the second is all that it has use for.
    pub fn heights(self) -> (f32, f32) {
        match self {
            Self::Graph(workload) => graph::heights(&workload.schedule),
            Self::Timeline(workloads) => timeline::heights(workloads),
            Self::Queues(workload) => queues::heights(&workload.schedule),
        }
    }

    pub fn draw(self, area: Area, diagram: &mut Diagram) {
        match self {
            Self::Graph(workload) => graph::draw(workload, area, diagram),
            Self::Timeline(workloads) => timeline::draw(workloads, area, diagram),
            Self::Queues(workload) => queues::draw(workload, area, diagram),
        }
    }

    fn title(self) -> String {
        match self {
            Self::Graph(workload) => format!("The graph under {}", workload.schedule.scheduler),
            Self::Timeline(_) => "A recorded frame under each scheduler".into(),
            Self::Queues(workload) => format!("Tasks and queues under {}", workload.schedule.scheduler),
        }
    }
}

impl Diagram {
    pub fn new(theme: Theme) -> Self {
        let no_map = Viewport::fitting(Rect::new(0, 0, 1, 1), Area::default());
        Self { sketch: Sketch::new(no_map, theme), tips: Vec::new() }
    }

    /// Small text that starts at `at`. Gives its right end.
    fn note(&mut self, at: Spot, text: &str, colour: Colour) -> f32 {
        self.sketch.text(at, text, SMALL, Weight::Regular, colour);
        at.x + Weight::Regular.width_of(text, SMALL)
    }
}

/// The drawings, one under another, with the settings of the world that they are of.
pub fn page(world: &Snapshot, drawings: &[Drawing<'_>], theme: Theme, size: Option<Size>) -> Result<Picture> {
    const HEADING: f32 = 44.0;
    let height = drawings.iter().map(|it| HEADING + it.heights().1).sum::<f32>() + 2.0 * PAGE_MARGIN + LINE;
    let pixels = |points: f32| (points * PAGE_SCALE).ceil() as u32;
    let size = size.unwrap_or(Size { width: pixels(PAGE_WIDTH), height: pixels(height) });
    size.check()?;
    let scale = (size.width as f32 / PAGE_WIDTH).min(size.height as f32 / height);
    let whole = Area::new(0.0, 0.0, size.width as f32 / scale, size.height as f32 / scale);
    let (mut diagram, palette) = (Diagram::new(theme), theme.palette());
    diagram.sketch.area(whole, palette.panel, Stroke::NONE);
    let mut at = Spot::new(PAGE_MARGIN, PAGE_MARGIN + LINE / 2.0);
    diagram.sketch.text(at, caption(world), TEXT, Weight::Regular, palette.muted);
    at.y += LINE / 2.0;
    for drawing in drawings {
        diagram.sketch.text(
            at.offset(0.0, HEADING - 20.0),
            drawing.title(),
            15.0,
            Weight::Bold,
            palette.text,
        );
        let area = Area::new(at.x, at.y + HEADING, whole.width() - 2.0 * PAGE_MARGIN, drawing.heights().1);
        drawing.draw(area, &mut diagram);
        at.y = area.max.y;
    }
    Ok(Picture { size, scale, shapes: diagram.sketch.shapes })
}

fn caption(world: &Snapshot) -> String {
    let (options, players) = (&world.options, words::count(world.players.len() as u64));
    let map: String = world.map.name.replace(char::is_control, " ").chars().take(40).collect();
    let threads =
        words::simulated_cores(world).unwrap_or_else(|| format!("threads {}", world.strategy.workers));
    format!(
        "SynQuake, frame {}   ·   {map}   ·   players {players}   ·   {}, {}   ·   {threads}   ·   batch {}   ·   seed {}",
        world.frame, options.sync, options.balancer, options.batch, options.seed
    )
}

/// The steps of one pipeline share a hue, and so do the admin's lesser chores.
fn colour(task: Task, palette: &Palette) -> Colour {
    match task {
        Task::Requests => palette.thread(0),
        Task::Upkeep => palette.thread(6),
        Task::Save => palette.muted,
        Task::Stats => palette.muted.faded(0.7),
        Task::Snapshot => palette.muted.faded(0.45),
        Task::Balance => palette.thread(1),
        Task::Replies | Task::Views => palette.thread(2),
        Task::Bots => palette.thread(4),
        Task::Updates => palette.thread(5),
        Task::Collect => palette.thread(7),
        Task::Sight => palette.quest,
        Task::Alertness => palette.quest.faded(0.7),
        Task::Hunt => palette.quest.faded(0.45),
        Task::Contacts => palette.thread(3),
        Task::Response => palette.thread(3).faded(0.6),
    }
}

pub fn path_in_words(schedule: &FrameSchedule) -> String {
    schedule.critical_path().into_iter().map(Task::name).collect::<Vec<_>>().join(" → ")
}

fn tip(task: Task, workload: &Workload) -> String {
    let load = workload.mean(task);
    let mut tip =
        format!("{}: {}\nBusy for {} a frame.", task.name(), task.summary(), words::time(load.busy_ns));
    if load.received > 0.0 {
        let [received, peak, coalesced] = [load.received, load.peak_depth, load.coalesced].map(items);
        tip +=
            &format!("\nIts queue took {received} a frame, coalesced {coalesced}, and held at most {peak}.");
    }
    tip
}

/// A mean number of items, without the decimals of a whole one.
pub fn items(number: f64) -> String {
    if number.fract() == 0.0 { words::count(number as u64) } else { words::amount(number) }
}
