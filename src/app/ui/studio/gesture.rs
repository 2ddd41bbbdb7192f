//! What the mouse does with each tool. From press to release is one step to undo.

use super::quest_handles::{self, Grip};
use super::tool::{Tool, ToolOptions};
use super::{Studio, clipboard};
use crate::app::ui::App;
use crate::app::ui::canvas::{MapPointer, Phase};
use crate::engine::edit::{Area, Ink, Player, Shape, Spot, paint, region_at};
use crate::engine::world::{BODY, EntityId, Map, Point};
use crate::services::picture::Spot as Place;
use egui::PointerButton;

#[derive(Clone, Copy, Debug)]
pub enum Gesture {
    /// Paints as it goes.
    Stroke {
        ink: Ink,
        last: Spot,
    },
    /// A line or a rectangle, which is painted on release.
    Figure {
        ink: Ink,
        from: Spot,
        to: Spot,
    },
    Marquee {
        from: Spot,
    },
    /// Carries the floating stamp, and puts it down on release.
    Carry,
    /// `last` is where the last group fell.
    Drop {
        last: Place,
    },
    Sweep {
        last: Place,
    },
    Quest(Grip),
}

pub fn spot_at(map: &Map, place: Place) -> Spot {
    Spot::under(place.x / map.cell_size as f32, place.y / map.cell_size as f32)
}

/// What a painting tool covers between two spots.
pub fn shape(tool: Tool, options: &ToolOptions, ink: Ink, from: Spot, to: Spot) -> Shape {
    match (tool, ink) {
        (Tool::Rectangle, _) if options.filled => Area::between(from, to).filled(),
        (Tool::Rectangle, _) => Area::between(from, to).outline(options.brush.size),
        (_, Ink::Apple) if options.brush.size > 2 => options.brush.stroke(from, to).thinned(),
        _ => options.brush.stroke(from, to),
    }
}

pub fn ink_of(tool: Tool, reversed: bool) -> Ink {
    match (tool, reversed) {
        (Tool::Apples, false) => Ink::Apple,
        (Tool::Apples, true) => Ink::NoApple,
        (Tool::Eraser, _) | (_, true) => Ink::Floor,
        _ => Ink::Wall,
    }
}

/// A press on the map, which the studio takes by answering `true`. Only then do its drags and its
/// release follow; otherwise it pans or selects.
pub fn pointer(app: &mut App, pointer: MapPointer) -> bool {
    if app.studio.tool == Tool::Inspect {
        return false;
    }
    if pointer.phase == Phase::Press {
        app.studio.editor().commit();
        app.studio.gesture = press(app, pointer);
    }
    let studio = &mut app.studio;
    studio.gesture = studio.gesture.map(|gesture| drag(studio, gesture, pointer));
    if pointer.phase == Phase::Release {
        release(studio, pointer);
    }
    true
}

fn press(app: &mut App, pointer: MapPointer) -> Option<Gesture> {
    let studio = &mut app.studio;
    let (spot, reversed) = (spot_at(studio.map(), pointer.at), pointer.button == PointerButton::Secondary);
    let ink = ink_of(studio.tool, reversed);
    match studio.tool {
        Tool::Inspect => None,
        Tool::Brush | Tool::Eraser | Tool::Apples => Some(Gesture::Stroke {
            ink,
            last: studio.last_spot.filter(|_| pointer.modifiers.shift).unwrap_or(spot),
        }),
        Tool::Line | Tool::Rectangle => Some(Gesture::Figure { ink, from: spot, to: spot }),
        Tool::Fill => {
            let cell = spot.on(studio.map())?;
            let ink = if studio.map().walls.get(cell) { Ink::Floor } else { ink };
            studio.editor().change("fill", |map| paint(map, &region_at(map, cell), ink));
            None
        }
        Tool::Select if reversed => {
            (studio.selection, studio.floating) = (None, None);
            None
        }
        Tool::Select => {
            if clipboard::pick_up(studio, spot, pointer.modifiers.command) {
                return Some(Gesture::Carry);
            }
            studio.selection = None;
            Some(Gesture::Marquee { from: spot })
        }
        Tool::Players if reversed => Some(Gesture::Sweep { last: pointer.at }),
        Tool::Players => {
            spot.on(studio.map())?;
            drop_group(studio, pointer.at);
            Some(Gesture::Drop { last: pointer.at })
        }
        Tool::Quest | Tool::Path => quest_handles::press(app, pointer).map(Gesture::Quest),
    }
}

fn drag(studio: &mut Studio, gesture: Gesture, pointer: MapPointer) -> Gesture {
    let (spot, reach) = (spot_at(studio.map(), pointer.at), reach(studio));
    match gesture {
        Gesture::Stroke { ink, last } => {
            apply(studio, ink, last, spot);
            Gesture::Stroke { ink, last: spot }
        }
        Gesture::Figure { ink, from, .. } => {
            let to = match (pointer.modifiers.shift, studio.tool) {
                (false, _) => spot,
                (true, Tool::Line) => spot.aligned_with(from),
                (true, _) => spot.squared_with(from),
            };
            Gesture::Figure { ink, from, to }
        }
        Gesture::Marquee { from } if from != spot || studio.selection.is_some() => {
            studio.selection = Area::between(from, spot).on(studio.map());
            gesture
        }
        Gesture::Drop { last }
            if last.distance(pointer.at) > 2.0 * reach && spot.on(studio.map()).is_some() =>
        {
            drop_group(studio, pointer.at);
            Gesture::Drop { last: pointer.at }
        }
        Gesture::Sweep { last } => {
            let steps = (2.0 * last.distance(pointer.at) / reach).ceil().clamp(1.0, 256.0);
            let (x, y) = ((pointer.at.x - last.x) / steps, (pointer.at.y - last.y) / steps);
            studio.sweep.extend((1..=steps as u32).map(|step| last.offset(x * step as f32, y * step as f32)));
            Gesture::Sweep { last: pointer.at }
        }
        Gesture::Quest(grip) => {
            quest_handles::drag(studio, grip, pointer);
            gesture
        }
        Gesture::Marquee { .. } | Gesture::Drop { .. } | Gesture::Carry => gesture,
    }
}

fn release(studio: &mut Studio, pointer: MapPointer) {
    match studio.gesture.take() {
        Some(Gesture::Figure { ink, from, to }) => apply(studio, ink, from, to),
        Some(Gesture::Carry) => clipboard::put_down(studio, spot_at(studio.map(), pointer.at)),
        _ => {}
    }
    if studio.sweep.is_empty() {
        studio.editor().commit();
    }
}

fn apply(studio: &mut Studio, ink: Ink, from: Spot, to: Spot) {
    let label = match (studio.tool, ink) {
        (_, Ink::Floor | Ink::NoApple) => "erasing",
        (_, Ink::Apple) => "planting",
        (Tool::Line, _) => "line",
        (Tool::Rectangle, _) => "rectangle",
        _ => "stroke",
    };
    let shape = shape(studio.tool, &studio.options, ink, from, to);
    studio.editor().change(label, |map| paint(map, &shape, ink));
    studio.last_spot = Some(to);
}

/// Of the players' tool, in world units.
pub fn reach(studio: &Studio) -> f32 {
    (studio.options.reach * studio.map().cell_size) as f32
}

/// Spreads a group evenly over a disc, as the seeds of a sunflower are.
fn drop_group(studio: &mut Studio, centre: Place) {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    let (count, reach, last) = (studio.options.group, reach(studio), studio.map().bounds().max);
    studio.editor().add_players((0..count).map(|index| {
        let (radius, angle) = (reach * (index as f32 / count as f32).sqrt(), GOLDEN_ANGLE * index as f32);
        let at = centre.offset(radius * angle.cos(), radius * angle.sin()).floor();
        Player { at: Point::new(at.x.clamp(0, last.x - BODY), at.y.clamp(0, last.y - BODY)), life: None }
    }));
}

/// Removes the bots that the tool has passed over. It waits for the server, since an order that
/// is on its way changes the ids.
pub fn sweep_players(app: &mut App) {
    let studio = &mut app.studio;
    if studio.sweep.is_empty() || !app.session.caught_up() {
        return;
    }
    let (places, reach, players) =
        (std::mem::take(&mut studio.sweep), reach(studio), &app.session.view().snapshot.players);
    let persons = &app.session.view().snapshot.people.persons;
    let swept = (0..)
        .zip(players)
        .filter(|(_, player)| places.iter().any(|place| place.distance(player.at.into()) <= reach))
        .filter(|&(id, _)| persons.iter().all(|person| person.player != EntityId(id)));
    studio.editor().recount_players(players.len());
    studio.editor().remove_players(
        swept.map(|(id, player)| (EntityId(id), Player { at: player.at, life: Some(player.life) })),
    );
    if studio.gesture.is_none() {
        studio.editor().commit();
    }
}
