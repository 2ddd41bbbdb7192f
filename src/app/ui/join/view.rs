//! What a player sees: the walls, and the things in sight, gliding from one tick's places to the next.

use crate::app::ui::canvas::{Textures, paint};
use crate::engine::game::{Identity, SIGHT_REACH};
use crate::engine::world::{BODY, Direction, MAX_LIFE, Point, Square};
use crate::services::net::{Client, Destination, Model, Tracked};
use crate::services::picture::{
    Area, Colour, Dot, Layer, Shape, Sketch, Spot, Sprite, Stroke, Theme, Viewport, Weight,
};
use std::time::Instant;

/// World units that are shown beyond the edge of sight.
const MARGIN: f32 = 6.0;
/// Bots this many units away, who could fight the player next, show their life. More bars would bury a crowd.
const LIFE_WITHIN: f32 = 14.0;
/// With more people than this in sight, their names would cover each other.
const MOST_NAMES: usize = 24;

pub fn show(ctx: &egui::Context, client: &Client, zoom: f32, theme: Theme, textures: &mut Textures) {
    egui::CentralPanel::default().frame(egui::Frame::NONE).show(ctx, |ui| {
        let (model, room) = (client.model(), ui.max_rect());
        let progress = model.progress(Instant::now());
        let Some(sketch) = sketch(model, progress, room.into(), zoom, theme) else { return };
        paint(&ui.painter_at(room), &sketch.shapes, textures);
        let map = ui.allocate_rect(room, egui::Sense::CLICK);
        if let Some(pointer) = map.interact_pointer_pos().filter(|_| map.secondary_clicked()) {
            client.fly(Some(Destination::Place(sketch.viewport.to_world(pointer.into()).floor().into())));
        }
        if progress < 1.0 && model.things.iter().any(|thing| thing.place(0.0) != thing.place(1.0)) {
            ctx.request_repaint();
        }
    });
}

fn middle(thing: &Tracked, progress: f32) -> Spot {
    let [x, y] = thing.place(progress).map(|along| along + BODY as f32 / 2.0);
    Spot::new(x, y)
}

/// `None` until the first tick has arrived.
pub(super) fn sketch(model: &Model, progress: f32, area: Area, zoom: f32, theme: Theme) -> Option<Sketch> {
    let (map, centre) = (model.map.as_ref()?, middle(model.me()?, progress));
    let scale = zoom * area.width().min(area.height()).max(1.0) / (2.0 * (SIGHT_REACH as f32 + MARGIN));
    let mut sketch = Sketch::new(Viewport { area, centre, scale }, theme);
    let (palette, viewport) = (sketch.palette, sketch.viewport);
    sketch.world_box(map.bounds(), palette.floor, palette.border.stroke(1.0));
    sketch.circle(
        area.centre(),
        SIGHT_REACH as f32 * scale,
        palette.text.faded(0.035),
        palette.border.stroke(1.0),
    );
    let walls = viewport.area_of(map.bounds());
    sketch.shapes.push(Shape::Cells {
        map: map.clone(),
        layer: Layer::Walls,
        area: walls,
        colour: palette.wall,
    });
    for quest in &model.quests {
        let at = viewport.to_picture(Point::from(quest.centre));
        sketch.circle(
            at,
            (quest.radius as f32 * scale).max(4.0),
            palette.quest.faded(0.1),
            palette.quest.stroke(1.5),
        );
    }
    // Where a guard would stand.
    sketch.world_box(
        Square::at(model.me()?.seen.at).area(),
        Colour::CLEAR,
        palette.accent.faded(0.18).stroke(1.0),
    );
    things(model, progress, &mut sketch);
    Some(sketch)
}

fn things(model: &Model, progress: f32, sketch: &mut Sketch) {
    let (palette, viewport) = (sketch.palette, sketch.viewport);
    let (side, mut apples, mut players) = ((BODY as f32 * viewport.scale).max(3.0), Vec::new(), Vec::new());
    let mut lives = Vec::new();
    for thing in &model.things {
        let (seen, centre) = (thing.seen, viewport.to_picture(middle(thing, progress)));
        let dot = |colour| Dot { centre, colour, heading: heading(thing) };
        match seen.identity {
            Identity::Guard(_) => {
                sketch.guard_mark(Square::at(seen.at), seen.amount, seen.owner == model.key)
            }
            Identity::Apple(_) => apples.push(Dot { heading: Direction::Right, ..dot(palette.apple) }),
            Identity::Bot(_) => players.push(dot(palette.player)),
            Identity::Person(key) => {
                players.push(dot(if Some(key) == model.key { palette.accent } else { palette.thread(1) }))
            }
        }
        let is_near = centre.distance(viewport.area.centre()) <= LIFE_WITHIN * viewport.scale;
        let shows_life =
            matches!((seen.identity, is_near), (Identity::Bot(_), true) | (Identity::Person(_), _));
        lives.extend(shows_life.then_some((centre, thing)));
    }
    sketch.shapes.push(Shape::Dots { side, sprite: Some(Sprite::Apple), dots: apples });
    sketch.shapes.push(Shape::Dots { side, sprite: Some(Sprite::Player), dots: players });
    if side > 5.0 {
        life_bars(model, &lives, side, sketch);
    }
    sketch.person_mark(viewport.area.centre(), palette.accent);
}

/// And the names of other people.
fn life_bars(model: &Model, lives: &[(Spot, &Tracked)], side: f32, sketch: &mut Sketch) {
    let palette = sketch.palette;
    let names = lives.iter().filter(|(_, thing)| matches!(thing.seen.identity, Identity::Person(_))).count();
    for (centre, Tracked { seen, .. }) in lives {
        // The stronger wins a fight, so a bar's colour tells whom to fear.
        let colour = match model.life().map(|mine| seen.amount.cmp(&mine)) {
            Some(std::cmp::Ordering::Greater) => palette.alarm,
            Some(std::cmp::Ordering::Less) => palette.good,
            _ => palette.text,
        };
        let (left, life) =
            (centre.offset(-side * 0.7, -side * 0.9 - 3.0), f32::from(seen.amount) / f32::from(MAX_LIFE));
        sketch.area(Area::new(left.x, left.y, side * 1.4, 2.0), palette.border, Stroke::NONE);
        sketch.area(Area::new(left.x, left.y, side * 1.4 * life, 2.0), colour, Stroke::NONE);
        if let Identity::Person(key) = seen.identity
            && Some(key) != model.key
            && names <= MOST_NAMES
        {
            let name = model.name_of(key).to_string();
            let at = centre.offset(-Weight::Regular.width_of(&name, 12.0) / 2.0, side * 0.5 + 9.0);
            sketch.text(at, name, 12.0, Weight::Regular, palette.text);
        }
    }
}

/// The server does not say which way others face, so it is the way that they last went.
fn heading(thing: &Tracked) -> Direction {
    let [x, y] = [0, 1].map(|axis| thing.place(1.0)[axis] - thing.place(0.0)[axis]);
    match (x.abs() >= y.abs(), x >= 0.0, y >= 0.0) {
        (true, true, _) => Direction::Right,
        (true, false, _) => Direction::Left,
        (false, _, true) => Direction::Down,
        (false, _, false) => Direction::Up,
    }
}
