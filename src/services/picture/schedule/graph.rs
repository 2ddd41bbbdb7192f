//! The task graph, from left to right. A task stands one column after the latest task that leads to it.

use super::{Diagram, LINE, SMALL, TEXT, colour, items, path_in_words, tip};
use crate::engine::probe::{FrameSchedule, Task, TaskEdge, Workload};
use crate::services::picture::{Area, Spot, Stroke, Weight, words};

const NODE_HEIGHT: f32 = 36.0;
const WIDEST_NODE: f32 = 136.0;
/// The lowest node that has room for its two lines.
const TWO_LINES: f32 = 28.0;
const LEAST_GAP: f32 = 14.0;

/// In columns and rows.
#[derive(Clone, Copy)]
struct Place {
    task: Task,
    column: usize,
    row: f32,
    /// The task that put it in its column.
    parent: Option<Task>,
}

/// The places, and how many rows they take. A task stands in the middle of those that it is the parent of.
fn lay_out(schedule: &FrameSchedule) -> (Vec<Place>, f32) {
    let mut places: Vec<Place> = Vec::new();
    for task in schedule.tasks() {
        let leads_here =
            |place: &&Place| schedule.edges.iter().any(|it| (it.from, it.to) == (place.task, task));
        let parent = places.iter().filter(leads_here).max_by_key(|place| place.column);
        let (column, parent) = (parent.map_or(0, |it| it.column + 1), parent.map(|it| it.task));
        places.push(Place { task, column, row: 0.0, parent });
    }
    let mut rows = 0.0;
    give_rows(&mut places, None, &mut rows);
    (places, rows)
}

fn give_rows(places: &mut [Place], parent: Option<Task>, rows: &mut f32) {
    for at in 0..places.len() {
        if places[at].parent == parent {
            let first = *rows;
            give_rows(places, Some(places[at].task), rows);
            *rows = rows.max(first + 1.0);
            places[at].row = (first + *rows - 1.0) / 2.0;
        }
    }
}

pub fn heights(schedule: &FrameSchedule) -> (f32, f32) {
    let rows = lay_out(schedule).1;
    (rows * (TWO_LINES + 3.0) + LINE + 4.0, rows * (NODE_HEIGHT + 14.0) + LINE + 4.0)
}

struct Grid {
    places: Vec<Place>,
    origin: Spot,
    pitch: Spot,
    node: Spot,
}

impl Grid {
    fn new(schedule: &FrameSchedule, area: Area) -> Self {
        let (places, rows) = lay_out(schedule);
        let gaps = places.iter().map(|place| place.column).max().unwrap_or(0).max(1) as f32;
        let width = ((area.width() - 2.0 - gaps * LEAST_GAP) / (gaps + 1.0)).clamp(1.0, WIDEST_NODE);
        let pitch = Spot::new((area.width() - 2.0 - width) / gaps, area.height() / rows.max(1.0));
        let node = Spot::new(width, (pitch.y - 3.0).min(NODE_HEIGHT));
        Self { places, origin: area.min.offset(1.0, pitch.y / 2.0), pitch, node }
    }

    /// The middle of a node's left side.
    fn spot(&self, column: usize, row: f32) -> Spot {
        self.origin.offset(column as f32 * self.pitch.x, row * self.pitch.y)
    }

    /// The corners of an edge. It changes row only between two columns, so it crosses no node.
    fn route(&self, edge: &TaskEdge) -> Option<Vec<Spot>> {
        let place = |task| self.places.iter().find(|place| place.task == task);
        let (from, to) = (place(edge.from)?, place(edge.to)?);
        let between = || self.places.iter().filter(|it| (from.column + 1..to.column).contains(&it.column));
        let is_clear = |row: &f32| *row >= 0.0 && between().all(|it| (it.row - row).abs() >= 0.5);
        let row = [from.row, to.row, from.row - 1.0].into_iter().find(is_clear).unwrap_or(from.row + 1.0);
        let exit = |column, row| self.spot(column, row).offset(self.node.x, 0.0);
        let (end, run_in) = (self.spot(to.column, to.row), ((self.pitch.x - self.node.x) / 2.0).min(10.0));
        let mut corners = vec![exit(from.column, from.row)];
        if to.column > from.column + 1 {
            corners.extend([self.spot(from.column + 1, row), exit(to.column - 1, row)]);
        }
        corners.extend([end.offset(-run_in, 0.0), end]);
        Some(corners)
    }
}

pub fn draw(workload: &Workload, area: Area, diagram: &mut Diagram) {
    let (schedule, palette) = (&workload.schedule, diagram.sketch.palette);
    let grid = Grid::new(schedule, Area { max: area.max.offset(0.0, -LINE - 4.0), ..area });
    let path = schedule.critical_path();
    let is_critical = |edge: &TaskEdge| path.windows(2).any(|pair| pair == [edge.from, edge.to]);
    let mut edges = schedule.edges.clone();
    edges.sort_by_key(is_critical);
    for (edge, corners) in edges.iter().filter_map(|edge| Some((edge, grid.route(edge)?))) {
        let ink = if is_critical(edge) { palette.accent } else { palette.muted };
        draw_edge(&corners, edge.streams, ink.stroke(if is_critical(edge) { 2.0 } else { 1.0 }), diagram);
    }
    for place in &grid.places {
        let left = grid.spot(place.column, place.row);
        let node = Area::new(left.x, left.y - grid.node.y / 2.0, grid.node.x, grid.node.y);
        draw_node(place.task, workload, node, path.contains(&place.task), diagram);
    }
    let mut at = Spot::new(area.min.x, area.max.y - LINE / 2.0);
    let path = format!("Critical path: {}", path_in_words(schedule));
    at.x = diagram.note(at, &path, palette.accent);
    let keys = [(false, "comes before"), (true, "streams to")];
    for (streams, meaning) in keys.into_iter().filter(move |_| at.x + 250.0 < area.max.x) {
        let sample = [at.offset(22.0, 0.0), at.offset(46.0, 0.0)];
        draw_edge(&sample, streams, palette.muted.stroke(1.0), diagram);
        at.x = diagram.note(at.offset(52.0, 0.0), meaning, palette.muted);
    }
}

/// As in the paper, a dataflow edge is hollow and a logical one thin.
fn draw_edge(corners: &[Spot], streams: bool, stroke: Stroke, diagram: &mut Diagram) {
    let (sketch, end) = (&mut diagram.sketch, corners[corners.len() - 1]);
    let head = if streams { 6.0 } else { 4.0 };
    let mut shaft = corners.to_vec();
    shaft[corners.len() - 1].x -= if streams { 4.0 } else { 1.0 };
    let pipe = [stroke.colour.stroke(2.0 * stroke.width + 2.5), sketch.palette.panel.stroke(2.5)];
    for &stroke in if streams { &pipe[..] } else { std::slice::from_ref(&stroke) } {
        shaft.windows(2).filter(|it| it[0] != it[1]).for_each(|it| sketch.line(it[0], it[1], stroke));
    }
    for side in [-head, head] {
        sketch.line(end.offset(-1.0, 0.0), end.offset(-1.0 - head * 1.2, side), stroke);
    }
}

fn draw_node(task: Task, workload: &Workload, node: Area, is_critical: bool, diagram: &mut Diagram) {
    let (palette, load) = (diagram.sketch.palette, workload.mean(task));
    let outline = if is_critical { palette.accent.stroke(1.5) } else { palette.border.stroke(1.0) };
    diagram.sketch.area(node, palette.raised, outline);
    let swatch = Area::new(node.min.x + 1.0, node.min.y + 1.0, 4.0, node.height() - 2.0);
    diagram.sketch.area(swatch, colour(task, palette), Stroke::NONE);
    let (at, room) = (Spot::new(node.min.x + 10.0, node.centre().y), node.width() - 13.0);
    let size = TEXT * (room / Weight::Bold.width_of(task.name(), TEXT)).clamp(0.1, 1.0);
    diagram.sketch.text(at.offset(0.0, -6.5), task.name(), size, Weight::Bold, palette.text);
    let busy = words::time(load.busy_ns);
    let queued = (load.received > 0.0).then(|| format!("{busy} · queue {}", items(load.peak_depth)));
    let fits = |text: &String| Weight::Regular.width_of(text, SMALL) <= room;
    if let Some(figures) = queued.into_iter().chain([busy]).find(fits) {
        diagram.note(at.offset(0.0, 6.5), &figures, palette.muted);
    }
    diagram.tips.push((node, tip(task, workload)));
}
