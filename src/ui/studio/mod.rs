//! Editing the map, and opening and saving it. The rest of the window calls only what is here.

use super::App;
use super::canvas::MapPointer;
use super::keys::Binding;
use crate::config::Options;
use crate::formats;
use crate::picture::Sketch;
use crate::server::{Change, Switch};
use std::sync::Arc;

#[derive(Default)]
pub struct Studio {}

pub const KEYS: &[Binding] = &[];

/// Entries at the top of the File menu.
pub fn file_menu(_app: &mut App, _ui: &mut egui::Ui) {}

/// Further menus, after the File menu.
pub fn menus(_app: &mut App, _ui: &mut egui::Ui) {}

/// Panels round the map, and dialogs. Called once a picture, after the other panels and before the map.
pub fn show(_app: &mut App, _ctx: &egui::Context) {}

/// A press on the map, which the studio takes by answering `true`. Only then do its drags and its
/// release follow; otherwise it pans or selects.
pub fn pointer(_app: &mut App, _pointer: MapPointer) -> bool {
    false
}

/// Previews and handles over the map. The pointer is at `app.canvas.hover()`.
pub fn draw(_app: &App, _sketch: &mut Sketch) {}

/// Whether the window may close now. If not, the studio asks the user and then sets `app.closing`.
pub fn may_close(_app: &mut App) -> bool {
    true
}

/// The last call before the window is gone, whatever closed it.
pub fn closed(_app: &mut App) {}

/// Replaces the map's quests with a scenario's, or with `None` puts back the map's own.
pub fn set_quests(app: &mut App, scenario: Option<&str>) {
    let options = Options { quests: scenario.map(String::from), ..app.session.options().clone() };
    match formats::load_map(&options) {
        Ok(map) => {
            app.session.change(Change::SetMap(Arc::new(map)));
            app.session.switch(Switch::Quests(options.quests));
        }
        Err(error) => app.notices.fail(&error),
    }
}
