//! The overlays that show what the workers recorded: lock boxes, conflicts, anomalies and the graph.

use super::{Dot, Overlay, Scene, Selection, Shape, Sketch, Stroke, marks};
use crate::engine::probe::{Anomaly, FrameDetail, LocalityGraph};
use crate::engine::world::{Layout, NodeId, Point, Rect};

/// Only a few lock boxes are drawn, and none that overlap, or they would make a tangle.
const MOST_BOXES: usize = 12;
/// More faults than this would hide the map, so only a sample of them is drawn.
const MOST_MARKS: usize = 1500;

pub(super) fn under_players(scene: &Scene, sketch: &mut Sketch) {
    let Some(detail) = scene.detail() else { return };
    if let Some(graph) = detail.graph.as_ref().filter(|_| scene.overlays.has(Overlay::Graph)) {
        components(graph, &scene.snapshot.layout, sketch);
    }
    if scene.overlays.has(Overlay::LockBoxes) && !matches!(scene.selection, Some(Selection::Conflict(_))) {
        lock_boxes(detail, sketch);
    }
}

pub(super) fn over_players(scene: &Scene, sketch: &mut Sketch) {
    let Some(detail) = scene.detail() else { return };
    if let Some(graph) = detail.graph.as_ref().filter(|_| scene.overlays.has(Overlay::Graph)) {
        edges(graph, &scene.snapshot.layout, sketch);
    }
    let (viewport, visible) = (sketch.viewport, sketch.viewport.visible());
    if scene.overlays.has(Overlay::Conflicts) {
        marks::draw(&marks::of(scene.snapshot, viewport), sketch);
    }
    let anomalies = detail.anomalies.iter().map(anomaly_place).filter(|&place| visible.contains(place));
    for place in sample(anomalies.collect(), MOST_MARKS) {
        sketch.anomaly_mark(viewport.body_centre(place));
    }
}

pub(super) fn anomaly_place(anomaly: &Anomaly) -> Point {
    let (Anomaly::Overlap(thing, _) | Anomaly::LostUpdate { entity: thing, .. } | Anomaly::Unlinked(thing)) =
        anomaly;
    thing.at()
}

/// At most `most` of the items, evenly spaced.
fn sample<T>(items: Vec<T>, most: usize) -> impl Iterator<Item = T> {
    let step = items.len().div_ceil(most).max(1);
    items.into_iter().step_by(step)
}

fn lock_boxes(detail: &FrameDetail, sketch: &mut Sketch) {
    let (palette, visible) = (sketch.palette, sketch.viewport.visible());
    let in_view =
        detail.actions.iter().filter(|action| action.locked.is_some() && visible.contains(action.from));
    // By id, so that the same players' boxes are drawn from one frame to the next.
    let mut drawn: Vec<Rect> = Vec::new();
    for action in in_view {
        let area = action.area_of_interest;
        if drawn.len() == MOST_BOXES {
            break;
        } else if drawn.iter().any(|other| other.overlaps(area)) {
            continue;
        }
        if let Some(locked) = action.locked.filter(|_| drawn.is_empty()) {
            sketch.world_box(locked, palette.caution.faded(0.12), palette.caution.stroke(2.0));
        }
        let colour = palette.thread(action.thread.into());
        sketch.world_box(
            area,
            colour.faded(0.06),
            colour.faded(0.9).stroke(if drawn.is_empty() { 2.0 } else { 1.0 }),
        );
        drawn.push(area);
    }
}

fn components(graph: &LocalityGraph, layout: &Layout, sketch: &mut Sketch) {
    for leaves in &graph.components {
        let mut sorted = leaves.clone();
        sorted.sort_unstable();
        let colour = sketch.palette.good;
        for &leaf in leaves {
            let region = layout.region(leaf);
            if !region.overlaps(sketch.viewport.visible()) {
                continue;
            }
            sketch.world_box(region, colour.faded(0.1), Stroke::NONE);
            let (min, max, middle) = (region.min, region.max, region.centre());
            let (top_right, bottom_left) = (Point::new(max.x, min.y), Point::new(min.x, max.y));
            for (from, to, beyond) in [
                (min, top_right, Point::new(middle.x, min.y - 1)),
                (top_right, max, Point::new(max.x, middle.y)),
                (bottom_left, max, Point::new(middle.x, max.y)),
                (min, bottom_left, Point::new(min.x - 1, middle.y)),
            ] {
                let neighbour = layout.leaf_at(beyond);
                if neighbour == leaf || sorted.binary_search(&neighbour).is_err() {
                    let [from, to] = [from, to].map(|corner| sketch.viewport.to_picture(corner));
                    sketch.line(from, to, colour.faded(0.7).stroke(1.0));
                }
            }
        }
    }
}

fn edges(graph: &LocalityGraph, layout: &Layout, sketch: &mut Sketch) {
    let (viewport, colour) = (sketch.viewport, sketch.palette.good);
    let heaviest = graph.edges.iter().map(|edge| edge.2).max().unwrap_or(0).max(1) as f32;
    let middle = |leaf: NodeId| layout.region(leaf).centre();
    for &(one, other, weight) in &graph.edges {
        if layout.region(one).union(layout.region(other)).overlaps(viewport.visible()) {
            let width = 1.0 + 3.0 * (weight as f32 / heaviest).sqrt();
            let [from, to] = [one, other].map(|leaf| viewport.to_picture(middle(leaf)));
            sketch.line(from, to, colour.faded(0.85).stroke(width));
        }
    }
    let side =
        (layout.region(NodeId(layout.leaf_ids().start)).width() as f32 * viewport.scale / 5.0).min(7.0);
    let node = |&leaf: &NodeId| Dot {
        centre: viewport.to_picture(middle(leaf)),
        colour,
        heading: Default::default(),
    };
    sketch.shapes.push(Shape::Dots {
        side,
        sprite: None,
        dots: graph.components.iter().flatten().map(node).collect(),
    });
}
