//! Editing the map, and opening and saving it. The rest of the window calls only what is here.
//!
//! The window's thread owns the edited map and draws it at once. The server follows between frames.

mod autosave;
mod bars;
mod clipboard;
mod dialogs;
mod document;
mod filing;
mod gesture;
mod icons;
mod link;
mod menus;
mod preview;
mod quest_handles;
mod quest_panel;
#[cfg(feature = "internals")]
mod rig;
#[cfg(test)]
mod tests;
mod timeline;
mod tool;

pub use filing::{once_map_may_go, once_people_may_leave, once_world_may_end, open_dropped};
pub use gesture::pointer;
pub use menus::{EDIT_KEYS, MAP_KEYS, TOOL_KEYS, file_menu, menus};
pub use preview::draw;
pub use quest_panel::{QUESTS, show as quests_tab};
#[cfg(feature = "internals")]
pub use rig::BrushRig;

use super::App;
use super::background::Background;
use super::session::Session;
use super::settings::Folders;
use crate::engine::edit::{Area, Editor, Shape, Spot, Stamp, region_at};
use crate::engine::world::{Floor, Map};
use crate::services::formats;
use autosave::Autosave;
use document::Document;
use std::sync::Arc;
use tool::{Tool, ToolOptions};

pub struct Studio {
    /// Nobody is there to answer a question, as when the window is to close by itself.
    pub unattended: bool,
    document: Document,
    /// The document that was open before, while the server may still refuse the new one.
    replaced: Option<(u64, Document)>,
    /// How many of the session's worlds are accounted for.
    worlds_seen: u64,
    autosave: Autosave,
    dialog: Option<dialogs::Dialog>,
    started: bool,
    tool: Tool,
    options: ToolOptions,
    gesture: Option<gesture::Gesture>,
    /// Where the last stroke ended.
    last_spot: Option<Spot>,
    /// Places where players are to be removed, once the server's ids can be trusted.
    sweep: Vec<crate::services::picture::Spot>,
    selection: Option<Area>,
    clipboard: Option<Stamp>,
    floating: Option<clipboard::Floating>,
    /// The selected quest's place in the map's list.
    quest: Option<usize>,
    /// What a fill at the pointer would cover on this map.
    fill: Option<(Arc<Map>, Shape)>,
    /// The largest connected area. The server's lags, and stands still in a pause.
    floor: Background<Arc<Map>, Floor>,
}

impl Studio {
    pub fn new(session: &Session, folders: &Folders) -> Self {
        Self {
            unattended: false,
            document: Document::of_session(session),
            replaced: None,
            worlds_seen: session.worlds_opened(),
            autosave: Autosave::new(folders),
            dialog: None,
            started: false,
            tool: Tool::Inspect,
            options: ToolOptions::default(),
            gesture: None,
            last_spot: None,
            sweep: Vec::new(),
            selection: None,
            clipboard: None,
            floating: None,
            quest: None,
            fill: None,
            floor: Background::new(|map, _| Floor::largest(map)),
        }
    }

    pub fn is_asking(&self) -> bool {
        self.dialog.is_some()
    }

    pub fn is_unsaved(&self) -> bool {
        self.document.is_unsaved()
    }

    fn map(&self) -> &Arc<Map> {
        self.document.editor.map()
    }

    fn editor(&mut self) -> &mut Editor {
        &mut self.document.editor
    }

    /// Ends whatever the mouse was doing, and takes it back. Says whether it was doing anything.
    fn abandon_gesture(&mut self) -> bool {
        self.sweep.clear();
        self.document.editor.cancel();
        self.gesture.take().is_some() | self.floating.take().is_some()
    }

    /// The quests with a waypoint that players cannot get to, by their places in the map's list.
    fn unreachable_quests(&self) -> Vec<usize> {
        let map = self.map();
        let survey =
            self.floor.latest().filter(|(of, _)| (of.width(), of.height()) == (map.width(), map.height()));
        let Some((_, floor)) = survey else { return Vec::new() };
        (0..map.quests.len())
            .filter(|&index| !map.quests[index].waypoints().all(|cell| floor.contains(cell)))
            .collect()
    }
}

/// Panels round the map, and dialogs. Called once a picture, after the other panels and before the map.
pub fn show(app: &mut App, ctx: &egui::Context) {
    if !std::mem::replace(&mut app.studio.started, true) && !app.studio.unattended {
        filing::begin(app);
    }
    link::listen(app);
    if !app.scenes.is_in_view() && !app.is_presenting {
        bars::show(app, ctx);
    }
    dialogs::show(app, ctx);
}

pub fn take_brush(app: &mut App) {
    tool::choose(app, Tool::Brush);
}

/// Passes on this picture's edits. Called after the mouse has been handled and before the map is drawn.
pub fn settle(app: &mut App, ctx: &egui::Context) {
    gesture::sweep_players(app);
    link::send(app);
    let hover = app.canvas.hover();
    let studio = &mut app.studio;
    let map = studio.map().clone();
    studio.quest = studio.quest.filter(|&index| index < map.quests.len());
    studio.selection = studio.selection.and_then(|area| area.on(&map));
    if studio.gesture.is_none() && !map.quests.is_empty() {
        studio.floor.want(ctx, &map);
    }
    let to_fill =
        hover.filter(|_| studio.tool == Tool::Fill).and_then(|at| gesture::spot_at(&map, at).on(&map));
    studio.fill = to_fill.map(|cell| {
        let known =
            studio.fill.take().filter(|(of, shape)| Arc::ptr_eq(of, &map) && shape.contains(cell.into()));
        known.unwrap_or_else(|| (map.clone(), region_at(&map, cell)))
    });
    if hover.is_some() && studio.tool != Tool::Inspect {
        ctx.set_cursor_icon(egui::CursorIcon::Crosshair);
    }
    if let Err(error) = studio.autosave.tend(ctx, &studio.document) {
        app.notices.fail(&error);
    }
}

/// Whether the user is in the middle of an edit.
pub fn is_editing(app: &App) -> bool {
    app.studio.gesture.is_some() || app.studio.document.editor.revision().is_none()
}

/// Changes the map in a step that can be undone. It is not the user's work, so it alone needs no saving.
pub fn edit_for_scene(app: &mut App, edit: impl FnOnce(&mut Map)) {
    link::listen(app);
    let document = &mut app.studio.document;
    let was_saved = !document.is_unsaved();
    document.editor.perform("scene's edit", edit);
    if was_saved {
        document.mark_saved();
    }
    link::send(app);
}

/// Whether the window may close now. If not, the studio asks the user and then sets `app.closing`.
pub fn may_close(app: &mut App) -> bool {
    filing::once_work_is_safe(app, |app| app.closing = true);
    app.closing
}

/// The last call before the window is gone, whatever closed it.
pub fn closed(app: &mut App) {
    // There is no window left to complain in, and the last timed autosave is still there.
    _ = app.studio.autosave.set_aside(&app.studio.document);
}

/// Replaces the map's quests with a scenario's, or with `None` puts back the map's own.
pub fn set_quests(app: &mut App, scenario: Option<&str>) {
    if let Err(error) = try_set_quests(app, scenario) {
        app.notices.fail(&error);
    }
}

fn try_set_quests(app: &mut App, scenario: Option<&str>) -> crate::error::Result<()> {
    let (phase_frames, mut notes) = (app.session.options().phase_frames, Vec::new());
    let quests = match scenario {
        Some(name) => formats::load_quests(name, app.studio.map(), phase_frames, &mut notes)?,
        None => app.studio.document.own_quests(),
    };
    notes.into_iter().for_each(|note| app.notices.tell(note));
    let editor = app.studio.editor();
    editor.commit();
    editor.set_quests(scenario.map(String::from), quests);
    editor.commit();
    link::send(app);
    Ok(())
}
