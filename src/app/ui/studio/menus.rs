//! The studio's commands, as keys and as the entries of the File, Edit and Map menus.

use super::dialogs::{Dialog, GenerateForm, SizeForm};
use super::tool::{self, Tool};
use super::{clipboard, filing, quest_panel};
use crate::app::ui::keys::{Binding, Chord, KeyCode, key, repeating};
use crate::app::ui::panels::menus::menu;
use crate::app::ui::{App, widgets};
use crate::engine::edit::Stamp;
use crate::services::formats::BUILT_IN_MAPS;
use egui::Ui;
use std::path::Path;

const NEW: Binding = key(Chord::Command(KeyCode::N), "New map…", |app| {
    app.studio.dialog = Some(Dialog::Size(SizeForm::for_new()))
});
const OPEN: Binding = key(Chord::Command(KeyCode::O), "Open a map…", filing::ask_to_open);
pub const SAVE: Binding =
    key(Chord::Command(KeyCode::S), "Save the map", |app| filing::save(app, Box::new(|_| ())));
const SAVE_AS: Binding =
    key(Chord::CommandShift(KeyCode::S), "Save the map as…", |app| filing::save_as(app, Box::new(|_| ())));
const RESIZE: Binding = key(Chord::Command(KeyCode::R), "Resize or rename…", |app| {
    app.studio.dialog = Some(Dialog::Size(SizeForm::for_resize(app.studio.map())));
});
const GENERATE: Binding = key(Chord::CommandShift(KeyCode::N), "Generate…", |app| {
    app.studio.dialog = Some(Dialog::Generate(GenerateForm::new(app.studio.map())));
});
pub const UNDO: Binding = repeating(Chord::Command(KeyCode::Z), "Undo", undo);
pub const REDO: Binding = repeating(Chord::CommandShift(KeyCode::Z), "Redo", redo);
const CUT: Binding = key(Chord::Command(KeyCode::X), "Cut", clipboard::cut);
const COPY: Binding = key(Chord::Command(KeyCode::C), "Copy", clipboard::copy);
const PASTE: Binding = key(Chord::Command(KeyCode::V), "Paste", clipboard::paste);
const DELETE: Binding = key(Chord::Key(KeyCode::Delete), "Delete", clipboard::delete);
const SELECT_ALL: Binding = key(Chord::Command(KeyCode::A), "Select all", clipboard::select_all);
const MIRROR: Binding =
    key(Chord::Key(KeyCode::X), "Flip left for right", |app| clipboard::transform(app, Stamp::mirrored));
const FLIP: Binding =
    key(Chord::Key(KeyCode::Y), "Flip top for bottom", |app| clipboard::transform(app, Stamp::flipped));
const TURN: Binding =
    key(Chord::Key(KeyCode::Z), "Turn clockwise", |app| clipboard::transform(app, Stamp::turned));

macro_rules! tool_key {
    ($tool:ident) => {
        key(Tool::$tool.chord(), Tool::$tool.name(), |app| tool::choose(app, Tool::$tool))
    };
}

pub const TOOL_KEYS: &[Binding] = &[
    tool_key!(Inspect),
    tool_key!(Brush),
    tool_key!(Eraser),
    tool_key!(Line),
    tool_key!(Rectangle),
    tool_key!(Fill),
    tool_key!(Select),
    tool_key!(Apples),
    tool_key!(Players),
    tool_key!(Quest),
    tool_key!(Path),
    repeating(Chord::Sign('['), "Smaller brush", |app| tool::step_size(app, -1)),
    repeating(Chord::Sign(']'), "Larger brush", |app| tool::step_size(app, 1)),
    key(Chord::Key(KeyCode::Escape), "Cancel, or put the tool down", escape),
];

pub const MAP_KEYS: &[Binding] = &[NEW, OPEN, SAVE, SAVE_AS, RESIZE, GENERATE];

pub const EDIT_KEYS: &[Binding] = &[
    UNDO,
    REDO,
    Binding { chord: Chord::Command(KeyCode::Y), ..REDO },
    CUT,
    COPY,
    PASTE,
    DELETE,
    Binding { chord: Chord::Key(KeyCode::Backspace), ..DELETE },
    SELECT_ALL,
    MIRROR,
    FLIP,
    TURN,
];

/// In the middle of a stroke, it takes back that stroke.
fn undo(app: &mut App) {
    if !app.studio.abandon_gesture() {
        app.studio.editor().undo();
    }
}

fn redo(app: &mut App) {
    app.studio.abandon_gesture();
    app.studio.editor().redo();
}

fn escape(app: &mut App) {
    let studio = &mut app.studio;
    let had_something =
        studio.abandon_gesture() || studio.selection.take().is_some() | studio.quest.take().is_some();
    if !had_something {
        tool::choose(app, Tool::Inspect);
    }
}

/// What an undo would do, or why there is none.
pub fn undo_text(app: &App) -> Result<String, &'static str> {
    let step = app.studio.document.editor.undo_label();
    step.map(|step| format!("Undo the {step}")).ok_or("There is no edit to undo")
}

pub fn redo_text(app: &App) -> Result<String, &'static str> {
    let step = app.studio.document.editor.redo_label();
    step.map(|step| format!("Redo the {step}")).ok_or("There is no edit to redo")
}

fn entry(app: &mut App, ui: &mut Ui, binding: &Binding, tip: &str) {
    named_entry(app, ui, binding, Ok(binding.what.into()), tip);
}

/// With a reason in place of its text, it is greyed out.
fn named_entry(app: &mut App, ui: &mut Ui, binding: &Binding, text: Result<String, &str>, tip: &str) {
    let (name, key) = (text.as_deref().unwrap_or(binding.what), binding.chord.to_string());
    if widgets::unless(ui, text.as_ref().err().copied(), |ui| widgets::menu_item(ui, name, &key, tip)) {
        (binding.run)(app);
    }
}

/// Entries at the top of the File menu.
pub fn file_menu(app: &mut App, ui: &mut Ui) {
    entry(app, ui, &NEW, "A blank map of any size");
    entry(app, ui, &OPEN, "Ours, or Moving AI, Tiled, ROS, a picture or a text grid");
    entry(app, ui, &SAVE, "Walls, apples and quests");
    entry(app, ui, &SAVE_AS, "The extension chooses the format");
    if widgets::menu_item(
        ui,
        "Recover unsaved maps…",
        "",
        "Autosaves from windows that did not close in peace",
    ) && !filing::offer_recovery(app)
    {
        app.notices.tell("There are no unsaved maps to recover.");
    }
    if !app.settings.recent_maps.is_empty() {
        widgets::section(ui, "Recent");
    }
    for path in app.settings.recent_maps.clone() {
        let name: String =
            Path::new(&path).file_name().unwrap_or_default().to_string_lossy().chars().take(36).collect();
        if widgets::menu_item(ui, &name, "", &path) {
            filing::open_dropped(app, Path::new(&path));
        }
    }
    ui.separator();
}

/// Further menus, after the File menu.
pub fn menus(app: &mut App, ui: &mut Ui) {
    menu(ui, "Edit", |ui| edit_menu(app, ui));
    menu(ui, "Map", |ui| map_menu(app, ui));
}

fn edit_menu(app: &mut App, ui: &mut Ui) {
    named_entry(app, ui, &UNDO, undo_text(app), "One step for each stroke");
    named_entry(app, ui, &REDO, redo_text(app), "What was last undone");
    ui.separator();
    let selected = app.studio.selection.map(drop).ok_or("Select a part of the map first (M)");
    let copied = app.studio.clipboard.as_ref().map(drop).ok_or("Nothing has been copied");
    let has_quest = app.studio.quest.is_some() && quest_panel::shows_quests(app);
    for (binding, possible, tip) in [
        (CUT, selected, "Copy the selection, and clear it"),
        (COPY, selected, "Walls, apples and quests. They can be pasted into another map"),
        (PASTE, copied, "It follows the pointer until you click"),
        (DELETE, if has_quest { Ok(()) } else { selected }, "The selection, or the selected quest"),
        (SELECT_ALL, Ok(()), "The whole map"),
        (MIRROR, selected, "The selection"),
        (FLIP, selected, "The selection"),
        (TURN, selected, "The selection, by a quarter"),
    ] {
        named_entry(app, ui, &binding, possible.map(|()| binding.what.into()), tip);
    }
}

fn map_menu(app: &mut App, ui: &mut Ui) {
    entry(app, ui, &GENERATE, "A maze, rooms, caves or scattered walls");
    entry(app, ui, &RESIZE, "Add or cut off edges, or change the size of a cell");
    if widgets::menu_item(
        ui,
        "Load a quest file…",
        "",
        "Lines of `phase location x y`, as the original program reads",
    ) {
        filing::ask_for_quests(app);
    }
    if let Some(path) = app.studio.document.source.clone()
        && widgets::menu_item(ui, "Open again with options…", "", "Another layer, threshold or cell size")
        && let Err(error) = filing::open(app, &path, true)
    {
        app.notices.fail(&error);
    }
    widgets::section(ui, "Built in");
    for built_in in BUILT_IN_MAPS {
        if widgets::menu_item(ui, built_in.name, "", built_in.summary) {
            filing::open_built_in(app, built_in);
        }
    }
}
