//! What the studio draws over the map: what a click would do, the selection, and the quests' handles.

use super::clipboard::Floating;
use super::gesture::{self, Gesture, spot_at};
use super::quest_handles::{self, Handle, middle_of};
use super::tool::Tool;
use super::{Studio, quest_panel};
use crate::app::ui::App;
use crate::engine::edit::{Area, Ink, Shape, Spot};
use crate::engine::world::{Map, Rect};
use crate::services::picture::{Colour, Sketch, Spot as Place, Stroke};

/// Boxes in one preview. A shape of more is shown in part, so that the window stays quick.
const MOST_BOXES: usize = 20_000;
/// Points across a cell from which the grid is shown.
const GRID_FROM: f32 = 9.0;

/// Previews and handles over the map. The pointer is at `app.canvas.hover()`.
pub fn draw(app: &App, sketch: &mut Sketch) {
    let studio = &app.studio;
    if studio.tool != Tool::Inspect {
        grid(studio.map(), sketch);
    }
    if quest_panel::shows_quests(app) {
        quests(app, sketch);
    }
    if app.session.options().physics.has_walls() {
        unreachable_quests(studio, sketch);
    }
    if let Some(area) = studio.selection {
        let accent = sketch.palette.accent;
        sketch.world_box(in_units(studio.map(), area), accent.faded(0.12), accent.stroke(1.5));
    }
    if let Some(place) = app.canvas.hover() {
        under_pointer(app, place, sketch);
    }
}

fn in_units(map: &Map, Area { min, max }: Area) -> Rect {
    let side = map.cell_size as i32;
    Rect::new(min.x * side, min.y * side, (max.x - min.x) * side, (max.y - min.y) * side)
}

fn grid(map: &Map, sketch: &mut Sketch) {
    let (viewport, side) = (sketch.viewport, map.cell_size as i32);
    if side as f32 * viewport.scale < GRID_FROM {
        return;
    }
    let (seen, stroke) =
        (viewport.visible().intersection(map.bounds()), sketch.palette.muted.faded(0.1).stroke(1.0));
    let at = |x: i32, y: i32| viewport.to_picture(Place::new(x as f32, y as f32));
    for x in (seen.min.x / side * side..seen.max.x).step_by(side as usize) {
        sketch.line(at(x, seen.min.y), at(x, seen.max.y), stroke);
    }
    for y in (seen.min.y / side * side..seen.max.y).step_by(side as usize) {
        sketch.line(at(seen.min.x, y), at(seen.max.x, y), stroke);
    }
}

fn under_pointer(app: &App, place: Place, sketch: &mut Sketch) {
    let (studio, palette) = (&app.studio, sketch.palette);
    let (map, at) = (studio.map(), sketch.viewport.to_picture(place));
    let spot = spot_at(map, place);
    let shape = |ink, from, to| gesture::shape(studio.tool, &studio.options, ink, from, to);
    let measure = |sketch: &mut Sketch, area: Area| {
        sketch.label(at.offset(16.0, 18.0), &format!("{} × {}", area.width(), area.height()), palette.text);
    };
    match (studio.gesture, studio.tool) {
        (Some(Gesture::Figure { ink, from, to }), _) => {
            cells(map, &shape(ink, from, to), ink, sketch);
            measure(sketch, Area::between(from, to));
        }
        (Some(Gesture::Marquee { .. }), _) => {
            studio.selection.into_iter().for_each(|area| measure(sketch, area))
        }
        (Some(Gesture::Stroke { ink, .. }), _) => cells(map, &shape(ink, spot, spot), ink, sketch),
        (_, Tool::Select) => match &studio.floating {
            Some(piece) => floating(map, piece, spot - piece.grip, sketch),
            None => sketch.world_box(
                in_units(map, Area::between(spot, spot)),
                Colour::CLEAR,
                palette.accent.stroke(1.0),
            ),
        },
        (_, Tool::Fill) => {
            let ink =
                if spot.on(map).is_some_and(|cell| map.walls.get(cell)) { Ink::Floor } else { Ink::Wall };
            studio.fill.iter().for_each(|(_, shape)| cells(map, shape, ink, sketch));
        }
        (gesture, Tool::Players) => {
            let colour =
                if matches!(gesture, Some(Gesture::Sweep { .. })) { palette.alarm } else { palette.accent };
            sketch.circle(
                at,
                gesture::reach(studio) * sketch.viewport.scale,
                colour.faded(0.15),
                colour.stroke(1.5),
            );
        }
        (None, Tool::Quest | Tool::Path) if spot.on(map).is_some() => {
            new_quest_or_waypoint(app, place, sketch)
        }
        (_, tool) if tool.has_brush() => {
            let ink = gesture::ink_of(tool, false);
            cells(map, &shape(ink, spot, spot), ink, sketch);
        }
        _ => {}
    }
}

fn cells(map: &Map, shape: &Shape, ink: Ink, sketch: &mut Sketch) {
    let colour = match ink {
        Ink::Wall => sketch.palette.accent.faded(0.45),
        Ink::Apple => sketch.palette.good.faded(0.7),
        Ink::Floor | Ink::NoApple => sketch.palette.alarm.faded(0.45),
    };
    let spans = shape
        .0
        .iter()
        .map(|span| Area { min: Spot::new(span.left, span.y), max: Spot::new(span.right, span.y + 1) });
    boxes(map, spans, colour, sketch);
}

fn boxes(map: &Map, areas: impl Iterator<Item = Area>, colour: Colour, sketch: &mut Sketch) {
    let seen = sketch.viewport.visible();
    let rects = areas.filter_map(|area| area.on(map)).map(|area| in_units(map, area));
    rects
        .filter(|rect| rect.overlaps(seen))
        .take(MOST_BOXES)
        .for_each(|rect| sketch.world_box(rect, colour, Stroke::NONE));
}

fn floating(map: &Map, piece: &Floating, corner: Spot, sketch: &mut Sketch) {
    let palette = sketch.palette;
    if let Some(origin) = piece.origin {
        sketch.world_box(in_units(map, origin), palette.floor.faded(0.7), Stroke::NONE);
    }
    sketch.world_box(
        in_units(map, piece.stamp.area(corner)),
        palette.floor.faded(0.75),
        palette.accent.stroke(1.5),
    );
    for (rects, colour) in piece.boxes.iter().zip([palette.accent.faded(0.55), palette.good]) {
        let placed = |rect: &Rect| {
            Area::new(corner + Spot::new(rect.min.x, rect.min.y), rect.width() as u32, rect.height() as u32)
        };
        boxes(map, rects.iter().map(placed), colour, sketch);
    }
}

fn new_quest_or_waypoint(app: &App, place: Place, sketch: &mut Sketch) {
    let (studio, viewport, colour) = (&app.studio, sketch.viewport, sketch.palette.quest);
    if quest_handles::handle_at(app, place, viewport.scale).is_some() {
        return;
    }
    let (map, at) = (studio.map(), viewport.to_picture(place));
    let selected = studio.quest.filter(|_| studio.tool == Tool::Path).and_then(|index| map.quests.get(index));
    match selected.and_then(|quest| quest.waypoints().last()) {
        Some(last) => {
            sketch.arrow(viewport.to_picture(middle_of(map, last)), at, colour.faded(0.6).stroke(1.5))
        }
        None => {
            let radius = (quest_handles::new_radius(map) * map.cell_size) as f32 * viewport.scale;
            sketch.circle(at, radius, colour.faded(0.1), colour.faded(0.6).stroke(1.0));
        }
    }
}

/// Every quest, whether it is on or not, with its number, its path and its handles.
fn quests(app: &App, sketch: &mut Sketch) {
    let (studio, viewport, palette) = (&app.studio, sketch.viewport, sketch.palette);
    let map = studio.map();
    let held = match (studio.gesture, app.canvas.hover()) {
        (Some(Gesture::Quest(grip)), _) => Some((grip.quest, grip.handle)),
        (None, Some(place)) if studio.tool.edits_quests() => {
            quest_handles::handle_at(app, place, viewport.scale)
        }
        _ => None,
    };
    for (index, quest) in map.quests.iter().enumerate() {
        let is_selected = studio.quest == Some(index);
        let colour = if is_selected { palette.accent } else { palette.quest };
        let stroke = |handle| {
            if held == Some((index, handle)) { palette.text.stroke(2.5) } else { colour.stroke(1.5) }
        };
        let places: Vec<Place> =
            quest.waypoints().map(|cell| viewport.to_picture(middle_of(map, cell))).collect();
        let (centre, radius) = (places[0], (quest.radius * map.cell_size) as f32 * viewport.scale);
        places.windows(2).for_each(|leg| sketch.arrow(leg[0], leg[1], colour.stroke(1.5)));
        if let ([_, .., last], None) = (&places[..], quest.end) {
            sketch.arrow(*last, centre, colour.faded(0.4).stroke(1.5));
        }
        sketch.circle(centre, radius, Colour::CLEAR, stroke(Handle::Rim));
        sketch.circle(centre, 4.5, colour, stroke(Handle::Body));
        if is_selected {
            sketch.area(
                crate::services::picture::Area::square(centre.offset(radius, 0.0), 7.0),
                palette.panel,
                stroke(Handle::Rim),
            );
        }
        for (waypoint, &place) in places[1..].iter().enumerate() {
            sketch.circle(place, 3.5, palette.panel, stroke(Handle::Waypoint(waypoint)));
        }
        sketch.label(
            centre.offset(radius * 0.7 + 3.0, -radius * 0.7 - 9.0),
            &(index + 1).to_string(),
            colour,
        );
    }
}

fn unreachable_quests(studio: &Studio, sketch: &mut Sketch) {
    let (map, Some((_, floor))) = (studio.map(), studio.floor.latest()) else { return };
    for index in studio.unreachable_quests() {
        let Some(cell) = map.quests[index].waypoints().find(|&cell| !floor.contains(cell)) else { continue };
        let (at, trouble) = (
            sketch.viewport.to_picture(middle_of(map, cell)),
            if map.walls.get(cell) { "is in a wall" } else { "is walled off" },
        );
        sketch.anomaly_mark(at);
        sketch.label(at.offset(12.0, 0.0), &format!("Quest {} {trouble}", index + 1), sketch.palette.alarm);
    }
}
