//! Quests under the mouse: placing them, and pulling their centres, rims and waypoints.

use super::Studio;
use super::gesture::spot_at;
use super::tool::Tool;
use crate::app::ui::App;
use crate::app::ui::canvas::MapPointer;
use crate::engine::edit::Spot;
use crate::engine::world::{Cell, Map, Quest};
use crate::error::Error;
use crate::limits;
use crate::services::picture::Spot as Place;

/// How near a handle the pointer must be, in points.
const SLACK: f32 = 7.0;
/// Of a new quest, in world units.
const NEW_RADIUS: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handle {
    /// The whole quest, with its path.
    Body,
    Rim,
    /// By its place in the path.
    Waypoint(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Grip {
    pub quest: usize,
    pub handle: Handle,
    pressed_at: Place,
    /// From the pointer to the quest's own cell.
    offset: Spot,
}

pub fn middle_of(map: &Map, cell: Cell) -> Place {
    Place::new((cell.x as f32 + 0.5) * map.cell_size as f32, (cell.y as f32 + 0.5) * map.cell_size as f32)
}

/// The radius, in cells, of a quest that is placed with a click.
pub fn new_radius(map: &Map) -> u32 {
    NEW_RADIUS.div_ceil(map.cell_size).min(map.width().min(map.height()).div_ceil(8))
}

/// The quest and handle at a place. Small handles come before large, and the selected quest before others.
pub fn handle_at(app: &App, place: Place, scale: f32) -> Option<(usize, Handle)> {
    let (map, slack) = (app.studio.map(), SLACK / scale);
    let mut found = Vec::new();
    for (index, quest) in map.quests.iter().enumerate() {
        let distance = |cell| middle_of(map, cell).distance(place);
        let (from_centre, radius) = (distance(quest.at), (quest.radius * map.cell_size) as f32);
        let waypoint = quest.path.iter().rposition(|&cell| distance(cell) <= slack);
        let hit = match waypoint {
            Some(waypoint) => Some((0, Handle::Waypoint(waypoint))),
            None if from_centre <= slack.min(radius / 2.0).max(slack / 2.0) => Some((0, Handle::Body)),
            None if app.studio.tool == Tool::Path && app.studio.quest.is_some() => None,
            None if (from_centre - radius).abs() <= slack => Some((1, Handle::Rim)),
            None => (from_centre < radius).then_some((2, Handle::Body)),
        };
        found.extend(
            hit.map(|(rank, handle)| ((rank, app.studio.quest != Some(index), quest.radius), index, handle)),
        );
    }
    let on_its_way = || {
        let mut active = map.active_quests(app.shown().frame).filter(|_| app.studio.tool == Tool::Quest);
        active
            .find(|quest| place.distance(quest.centre.into()) <= quest.radius as f32)
            .map(|quest| (quest.index, Handle::Body))
    };
    found.into_iter().min_by_key(|hit| hit.0).map(|(_, index, handle)| (index, handle)).or_else(on_its_way)
}

pub fn press(app: &mut App, pointer: MapPointer) -> Option<Grip> {
    let (hit, spot) = (handle_at(app, pointer.at, pointer.scale), spot_at(app.studio.map(), pointer.at));
    if pointer.button == egui::PointerButton::Secondary {
        delete(&mut app.studio, hit?);
        return None;
    }
    let (quest, handle) = match hit {
        Some(hit) => hit,
        None => {
            let cell = spot.on(app.studio.map())?;
            add(&mut app.studio, cell).inspect_err(|error| app.notices.fail(error)).ok()?
        }
    };
    app.studio.quest = Some(quest);
    Some(Grip {
        quest,
        handle,
        pressed_at: pointer.at,
        offset: Spot::from(app.studio.map().quests[quest].at) - spot,
    })
}

/// A waypoint of the selected quest with the path tool, and otherwise a quest, whose rim is then held.
fn add(studio: &mut Studio, cell: Cell) -> Result<(usize, Handle), Error> {
    let map = studio.map().clone();
    match studio.quest.filter(|&index| studio.tool == Tool::Path && index < map.quests.len()) {
        Some(index) if map.quests[index].path.len() == limits::WAYPOINTS => {
            Err(Error::refused(format!("a path has at most {} waypoints", limits::WAYPOINTS)))
        }
        Some(index) => {
            studio.editor().change("new waypoint", |map| map.quests[index].path.push(cell));
            Ok((index, Handle::Waypoint(map.quests[index].path.len())))
        }
        None if map.quests.len() == limits::QUESTS => {
            Err(Error::refused(format!("a map has at most {} quests", limits::QUESTS)))
        }
        None => {
            studio.editor().change("new quest", |map| map.quests.push(Quest::lasting(cell, new_radius(map))));
            Ok((map.quests.len(), Handle::Rim))
        }
    }
}

fn delete(studio: &mut Studio, (quest, handle): (usize, Handle)) {
    if let Handle::Waypoint(waypoint) = handle {
        studio.editor().change("deletion of a waypoint", |map| _ = map.quests[quest].path.remove(waypoint));
    } else {
        studio.editor().change("deletion of a quest", |map| _ = map.quests.remove(quest));
        studio.quest = None;
    }
}

pub fn drag(studio: &mut Studio, grip: Grip, pointer: MapPointer) {
    let map = studio.map().clone();
    let Some(mut quest) = map.quests.get(grip.quest).cloned() else { return };
    let spot = spot_at(&map, pointer.at);
    // A click only selects. A new quest keeps its radius until the pointer has clearly left its centre.
    let is_new = grip.handle == Handle::Rim && grip.offset == Spot::default();
    let is_still = pointer.at.distance(grip.pressed_at) * pointer.scale < SLACK / 2.0;
    if is_still && (is_new || studio.document.editor.revision().is_some()) {
        return;
    }
    match grip.handle {
        Handle::Body => {
            let shift = Spot::from((spot + grip.offset).nearest_on(&map)) - quest.at.into();
            let cells = std::iter::once(&mut quest.at).chain(&mut quest.path);
            cells.for_each(|cell| *cell = (Spot::from(*cell) + shift).nearest_on(&map));
        }
        Handle::Rim => {
            let cells = middle_of(&map, quest.at).distance(pointer.at) / map.cell_size as f32;
            quest.radius = (cells.round() as u32).clamp(1, limits::MAP_SIDE_CELLS);
        }
        Handle::Waypoint(index) => {
            quest.path.get_mut(index).into_iter().for_each(|cell| *cell = spot.nearest_on(&map))
        }
    }
    studio.editor().change("change of a quest", |map| map.quests[grip.quest] = quest);
}
