//! The stepper's picture: shared memory as it is now, with each thread's locks, boxes and held-back move.

use crate::app::learn::stepper::{Ending, Entry, Stepper};
use crate::app::ui::{App, canvas};
use crate::engine::probe::{Anomaly, Contested};
use crate::engine::sync::YieldPoint;
use crate::engine::world::{BODY, Direction, NodeId, Point};
use crate::services::picture::{Colour, Dot, Shape, Sketch, Spot, Sprite, Stroke, Viewport, Weight};
use egui::{Sense, Ui, vec2};

const TIP: &str = "Shared memory as it is now. A box is what a thread has asked about, a tinted leaf is locked, \
                   and a ring is a move that is held back until the commit.";

/// In a narrower leaf, labels are cut short.
const ROOM_FOR_WORDS: f32 = 226.0;

/// While the pointer drags, gives where it last was and where it is, as the corners of entities.
pub fn show(app: &mut App, ui: &mut Ui, stepper: &Stepper) -> Option<(Point, Point)> {
    let (width, world) = (ui.available_width(), stepper.setup().stage.bounds());
    let scale = width / world.width() as f32;
    let (rect, response) = ui.allocate_exact_size(vec2(width, scale * world.height() as f32), Sense::drag());
    let response = response.on_hover_text(TIP);
    let viewport = Viewport { area: rect.into(), centre: world.centre().into(), scale };
    let mut sketch = Sketch::new(viewport, app.settings.theme);
    sketch.world_box(world, sketch.palette.floor, Stroke::NONE);
    let (map, colour) = (&stepper.world().map, sketch.palette.wall);
    for wall in map.wall_rects().into_iter().filter(|wall| wall.overlaps(world)) {
        sketch.world_box(wall, colour, Stroke::NONE);
    }
    stepper.world().layout().leaves_under(world, |id| leaf(&mut sketch, stepper, id));
    (0..stepper.thread_count()).for_each(|thread| action(&mut sketch, stepper, thread));
    things(&mut sketch, stepper);
    anomalies(&mut sketch, stepper);
    canvas::paint(&ui.painter_at(rect.expand(1.0)), &sketch.shapes, &mut app.canvas.textures);
    let corner = |at: egui::Pos2| viewport.to_world(at.into()).offset(-0.5, -0.5).floor();
    response
        .interact_pointer_pos()
        .filter(|_| response.dragged())
        .map(|at| (corner(at - response.drag_delta()), corner(at)))
}

/// The steps that were carried out in the attempt that `thread` is in the middle of, latest first.
fn attempt(stepper: &Stepper, thread: usize) -> impl Iterator<Item = YieldPoint> {
    let is_under_way = stepper.next(thread).is_some() || stepper.is_waiting(thread);
    let entries =
        stepper.entries_of(thread).rev().take_while(move |entry| is_under_way && !entry.is_aborted());
    entries.filter(|entry| entry.succeeded()).map(|entry| entry.step)
}

fn leaf(sketch: &mut Sketch, stepper: &Stepper, leaf: NodeId) {
    let (region, palette) = (stepper.world().layout().region(leaf), sketch.palette);
    let is_it = |over| over == Contested::Node(leaf) || over == Contested::World;
    let area = sketch.viewport.area_of(region);
    sketch.area(area, Colour::CLEAR, palette.border.stroke(1.5));
    let Some(area) = area.within(sketch.viewport.area) else { return };
    let (number, has_room) =
        (leaf.0 - stepper.world().layout().leaf_ids().start, area.width() > 70.0 && area.height() > 40.0);
    let name = if has_room { format!("Leaf {number}") } else { number.to_string() };
    sketch.text(Spot::new(area.min.x + 8.0, area.max.y - 13.0), name, 12.0, Weight::Regular, palette.muted);
    let (who, holds) = (if area.width() < ROOM_FOR_WORDS / 2.0 { "T" } else { "Thread " }, stepper.holds());
    for thread in 0..stepper.thread_count() {
        let (colour, at) = (palette.thread(thread), area.min.offset(10.0, 18.0));
        let is_last_try =
            |entry: &Entry| entry.waits && matches!(entry.step, YieldPoint::Lock(over) if is_it(over));
        if holds.iter().any(|hold| is_it(hold.over) && stepper.thread_of(hold.player) == Some(thread)) {
            sketch.area(area.grown(-2.0 - 2.0 * thread as f32), colour.faded(0.12), colour.stroke(2.0));
            has_room.then(|| sketch.free_label(at, &format!("{who}{thread} holds"), colour));
        } else if has_room && stepper.entries_of(thread).next_back().is_some_and(is_last_try) {
            sketch.free_label(at, &format!("{who}{thread} waits"), palette.caution);
        }
    }
}

/// Where the player means to go, what it has asked about, and where it will be if it commits.
fn action(sketch: &mut Sketch, stepper: &Stepper, thread: usize) {
    let (colour, viewport) = (sketch.palette.thread(thread), sketch.viewport);
    let request = stepper.setup().stage.requests()[thread];
    let own = stepper.entities().into_iter().find(|(entity, _)| entity.id() == request.player.id());
    let now = own.map_or(request.player, |(entity, _)| entity).at();
    let mut strength = 1.0;
    for entry in stepper.entries_of(thread).rev() {
        if entry.is_aborted() {
            strength = 0.3;
        } else if let (YieldPoint::Query(area), false) = (entry.step, entry.waits) {
            let shown = viewport.area_of(area).grown(1.0 + 2.0 * thread as f32);
            sketch.area(shown, colour.faded(0.08 * strength), colour.faded(0.8 * strength).stroke(1.2));
        }
    }
    let from = request.player.at();
    let held_back = attempt(stepper, thread).find_map(|step| match step {
        YieldPoint::Move(_, to) if to != now => Some(to),
        _ => None,
    });
    if let Some(to) = held_back {
        sketch.circle(viewport.body_centre(to), viewport.scale, Colour::CLEAR, colour.stroke(2.0));
    }
    let wanted = from.moved(request.heading, i32::from(request.stride) * request.moves() as i32);
    let is_over = stepper.next(thread).is_none() && !stepper.is_waiting(thread);
    let (to, opacity) = if now != from || is_over { (now, 0.9) } else { (held_back.unwrap_or(wanted), 0.5) };
    if from.steps_to(to) > BODY as u32 {
        let tip = viewport.body_centre(to.moved(request.heading, -1));
        sketch.arrow(viewport.body_centre(from), tip, colour.faded(opacity).stroke(1.8));
    }
}

fn things(sketch: &mut Sketch, stepper: &Stepper) {
    let (viewport, palette) = (sketch.viewport, sketch.palette);
    let is_terse = viewport.area.width() < 2.0 * ROOM_FOR_WORDS;
    let mut entities = stepper.entities();
    // In a crowd only the actors are labelled, and they are drawn last.
    let is_crowd = entities.len() > 3;
    entities.sort_by_key(|(thing, _)| stepper.thread_of(thing.id()));
    for (thing, amount) in entities {
        let (id, centre) = (thing.id().index(), viewport.body_centre(thing.at()));
        // Thread 0's label goes above its player and thread 1's below, so that they stay apart when the two meet.
        let (sprite, colour, heading, name, rows) = match stepper.thread_of(thing.id()) {
            Some(thread) => {
                let name = if is_terse && !is_crowd {
                    format!("Life {amount}")
                } else {
                    format!("Player {id}, life {amount}")
                };
                let heading = stepper.setup().stage.requests()[thread].heading;
                (Sprite::Player, palette.thread(thread), heading, name, [-1.0, 1.0][thread % 2])
            }
            None if !stepper.world().is_apple(thing.id()) => {
                (Sprite::Player, palette.player.faded(0.35), Direction::Right, String::new(), 0.0)
            }
            None if is_terse => {
                (Sprite::Apple, palette.apple, Direction::Right, format!("Food {amount}"), -2.0)
            }
            None => (Sprite::Apple, palette.apple, Direction::Right, format!("Apple, food {amount}"), 2.0),
        };
        let dots = vec![Dot { centre, colour, heading }];
        sketch.shapes.push(Shape::Dots { side: viewport.scale * 2.6, sprite: Some(sprite), dots });
        let at = centre.offset(if is_terse { -24.0 } else { -48.0 }, rows * (viewport.scale + 15.0));
        if !is_crowd || stepper.thread_of(thing.id()).is_some() {
            sketch.free_label(at, &name, colour);
        }
    }
}

fn anomalies(sketch: &mut Sketch, stepper: &Stepper) {
    let Some(Ending::Finished(summary)) = stepper.ending() else { return };
    for &(Anomaly::Overlap(thing, _)
    | Anomaly::LostUpdate { entity: thing, .. }
    | Anomaly::Unlinked(thing)) in &summary.anomalies
    {
        let beside = Point::new(thing.at().x + BODY, thing.at().y - 1);
        sketch.anomaly_mark(sketch.viewport.body_centre(beside).offset(4.0, 0.0));
    }
}
