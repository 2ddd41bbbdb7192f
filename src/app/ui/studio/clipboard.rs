//! The selection, the clipboard, and the piece of map that floats under the pointer.

use super::Studio;
use super::tool::{self, Tool};
use crate::app::ui::App;
use crate::engine::edit::{Area, Spot, Stamp};
use crate::engine::world::{Map, Rect};

pub struct Floating {
    pub stamp: Stamp,
    /// The pointer's place in the stamp.
    pub grip: Spot,
    /// What is cleared when it is put down, if it is being moved and not copied.
    pub origin: Option<Area>,
    /// The stamp's walls and its apples, as boxes of cells.
    pub boxes: [Vec<Rect>; 2],
}

impl Floating {
    /// Without a grip it is held by its middle.
    fn new(stamp: Stamp, grip: Option<Spot>, origin: Option<Area>) -> Self {
        let boxes = [&stamp.walls, &stamp.orchard].map(|cells| Map::new("", 1, cells.clone()).wall_rects());
        Self { grip: grip.unwrap_or_else(|| middle(stamp.area(Spot::default()))), stamp, origin, boxes }
    }
}

fn middle(area: Area) -> Spot {
    area.min + Spot::new(area.width() as i32 / 2, area.height() as i32 / 2)
}

/// Lifts the selection if `spot` is in it. Says whether something now floats.
pub fn pick_up(studio: &mut Studio, spot: Spot, copying: bool) -> bool {
    if let Some(area) = studio.selection.filter(|area| area.contains(spot) && studio.floating.is_none()) {
        let stamp = Stamp::copy(studio.map(), area);
        studio.floating = Some(Floating::new(stamp, Some(spot - area.min), (!copying).then_some(area)));
    }
    studio.floating.is_some()
}

pub fn put_down(studio: &mut Studio, spot: Spot) {
    let Some(Floating { stamp, grip, origin, .. }) = studio.floating.take() else { return };
    let area = stamp.area(spot - grip);
    // A click on the selection, or a drop right off the map, changes nothing.
    if area.on(studio.map()).is_none()
        || studio.selection == Some(area) && Stamp::copy(studio.map(), area) == stamp
    {
        return;
    }
    studio.editor().change(if origin.is_some() { "move" } else { "paste" }, |map| {
        origin.into_iter().for_each(|origin| Stamp::clear(map, origin));
        stamp.paste(map, area.min);
    });
    studio.selection = Some(area);
}

pub fn select_all(app: &mut App) {
    tool::choose(app, Tool::Select);
    app.studio.selection = Some(Area::of(app.studio.map()));
}

pub fn copy(app: &mut App) {
    if let Some(area) = app.studio.selection {
        app.studio.clipboard = Some(Stamp::copy(app.studio.map(), area));
    }
}

pub fn cut(app: &mut App) {
    if app.studio.selection.is_some() {
        copy(app);
        delete(app);
    }
}

/// The clipboard follows the pointer until a click puts it down.
pub fn paste(app: &mut App) {
    let Some(stamp) = app.studio.clipboard.clone() else { return };
    tool::choose(app, Tool::Select);
    app.studio.abandon_gesture();
    (app.studio.floating, app.studio.selection) = (Some(Floating::new(stamp, None, None)), None);
}

/// Deletes what is in the selection, or else the selected quest.
pub fn delete(app: &mut App) {
    let shows_quests = super::quest_panel::shows_quests(app);
    let studio = &mut app.studio;
    studio.abandon_gesture();
    if let Some(area) = studio.selection {
        studio.editor().perform("deletion", |map| Stamp::clear(map, area));
    } else if let Some(index) = studio.quest.take_if(|_| shows_quests) {
        studio.editor().perform("deletion of a quest", |map| {
            _ = map.quests.drain(index..map.quests.len().min(index + 1))
        });
    }
}

/// Flips or turns what floats, or else the selection where it lies.
pub fn transform(app: &mut App, how: fn(&Stamp) -> Stamp) {
    let studio = &mut app.studio;
    if let Some(floating) = &mut studio.floating {
        *floating = Floating::new(how(&floating.stamp), None, floating.origin);
    } else if let Some(area) = studio.selection {
        studio.floating = Some(Floating::new(how(&Stamp::copy(studio.map(), area)), None, Some(area)));
        put_down(studio, middle(area));
        studio.editor().commit();
    }
}
