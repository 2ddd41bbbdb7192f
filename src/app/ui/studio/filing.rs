//! Opening and saving. Another map takes the open one's place only when it has been read in full and
//! the user has said what becomes of unsaved work.

use super::autosave::Orphan;
use super::dialogs::{Dialog, ImportForm, Successor};
use super::document::Document;
use crate::app::ui::files::FileRequest;
use crate::app::ui::{App, words};
use crate::engine::config::Options;
use crate::engine::server::Change;
use crate::engine::world::Map;
use crate::error::Result;
use crate::services::formats;
use crate::services::formats::{BuiltInMap, Import, Loaded, MapFile, MapFormat};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

const RECENT_FILES: usize = 10;
/// A map is roomy for a crowd if each player and apple has this many square units of floor.
const ROOM_EACH: u64 = 64;
/// The players and apples of a world whose options name no counts.
const USUAL_CROWD: u64 = 3000;

static READABLE: LazyLock<Vec<&str>> =
    LazyLock::new(|| MapFormat::ALL.iter().flat_map(|format| format.extensions()).copied().collect());
static WRITABLE: LazyLock<Vec<&str>> = LazyLock::new(|| {
    MapFormat::ALL.iter().filter(|format| format.is_writable()).map(|format| format.extensions()[0]).collect()
});

/// What the user was about to do when a question came up.
pub type Sequel = Box<dyn FnOnce(&mut App)>;

/// As the window opens.
pub fn begin(app: &mut App) {
    if let Some(path) = app.studio.document.source.clone() {
        remember(app, &path);
    }
    offer_recovery(app);
}

/// Says whether there was anything to offer.
pub fn offer_recovery(app: &mut App) -> bool {
    let orphans = app.studio.autosave.orphans();
    app.studio.dialog = (!orphans.is_empty()).then_some(Dialog::Recover(orphans));
    app.studio.dialog.is_some()
}

/// Runs `then` now if nothing is unsaved, and otherwise once the user has saved it or given it up.
pub fn once_work_is_safe(app: &mut App, then: impl FnOnce(&mut App) + 'static) {
    app.studio.gesture = None;
    app.studio.editor().commit();
    if app.studio.document.is_unsaved() {
        app.studio.dialog = Some(Dialog::Unsaved(Box::new(then)));
    } else {
        then(app);
    }
}

/// Runs `then` now, unless the world is served: no slip of the hand should end other people's game.
pub fn once_world_may_end(app: &mut App, then: impl FnOnce(&mut App) + 'static) {
    if app.hosting.is_some() || app.session.view().saving.is_some() {
        app.studio.gesture = None;
        app.studio.dialog = Some(Dialog::EndWorld(Successor::New, Box::new(then)));
    } else {
        then(app);
    }
}

/// Before a saved world is opened. One that is being saved stays in its own folder, so only its people mind.
pub fn once_people_may_leave(app: &mut App, then: impl FnOnce(&mut App) + 'static) {
    if app.hosting.is_some() {
        app.studio.dialog = Some(Dialog::EndWorld(Successor::Saved, Box::new(then)));
    } else {
        then(app);
    }
}

/// Before another map, with a world of its own, takes this one's place.
pub fn once_map_may_go(app: &mut App, then: impl FnOnce(&mut App) + 'static) {
    once_world_may_end(app, |app| once_work_is_safe(app, then));
}

pub fn ask_to_open(app: &mut App) {
    let request =
        FileRequest { title: "Open a map", saving: false, extensions: &READABLE, suggested: "".into() };
    app.files.ask(request, |app, path| open(app, path, false));
}

pub fn ask_for_quests(app: &mut App) {
    let request = FileRequest {
        title: "Load a quest file",
        saving: false,
        extensions: &["txt", "quest"],
        suggested: "".into(),
    };
    app.files.ask(request, |app, path| {
        super::try_set_quests(app, Some(&Path::new(".").join(path).to_string_lossy()))
    });
}

/// Opens a file that was dropped on the window or picked from a menu.
pub fn open_dropped(app: &mut App, path: &Path) {
    if let Err(error) = open(app, path, false) {
        app.notices.fail(&error);
    }
}

/// Asks how to read the file if it leaves that open, or if `with_options`.
pub fn open(app: &mut App, path: &Path, with_options: bool) -> Result<()> {
    if crate::app::learn::lesson::is_lesson(path) {
        return crate::app::ui::learn::begin_file(app, path).inspect(|()| remember(app, path));
    }
    if crate::engine::config::is_script(&path.to_string_lossy()) {
        return crate::app::ui::script::open_file(app, path);
    }
    if crate::services::scene::is_scene(path) {
        return crate::app::ui::scene::open_file(app, path).inspect(|()| remember(app, path));
    }
    let file = MapFile::open(path)?;
    let is_open_question = with_options || file.needs_layer() || file.format().is_picture();
    let plain = (!is_open_question).then(|| file.load(&Import::default())).transpose()?;
    // A layer without floor is the ground, and some of its tiles may be the walls.
    match plain.filter(|loaded| loaded.has_floor() || loaded.layer.is_none()) {
        Some(loaded) => open_imported(app, loaded, path.to_owned(), Import::default()),
        None => app.studio.dialog = Some(Dialog::Import(ImportForm::new(path, file))),
    }
    Ok(())
}

pub fn open_imported(app: &mut App, Loaded { map, notes, .. }: Loaded, path: PathBuf, import: Import) {
    once_map_may_go(app, move |app| {
        notes.iter().for_each(|note| app.notices.tell(words::sentence(note)));
        remember(app, &path);
        let name = path.to_string_lossy().into_owned();
        start_world(app, Document::new(Arc::new(map), Some(path)), name, import);
    });
}

pub fn open_built_in(app: &mut App, built_in: &'static BuiltInMap) {
    open_unfiled(app, built_in.map(), built_in.name);
}

pub fn open_unfiled(app: &mut App, map: Map, name: &'static str) {
    once_map_may_go(app, move |app| {
        start_world(app, Document::new(Arc::new(map), None), name.into(), Import::default())
    });
}

pub fn recover(app: &mut App, Orphan { slot, map, source, .. }: Orphan) {
    once_map_may_go(app, move |app| {
        let name = source.as_ref().map_or_else(|| map.name.clone(), |path| path.to_string_lossy().into());
        start_world(app, Document::recovered(Arc::new(map), source), name, Import::default());
        app.studio.autosave.adopt(slot);
    });
}

/// The counts of players and apples are kept, unless the old map or the new is too small for them to mean anything.
fn start_world(app: &mut App, document: Document, name: String, import: Import) {
    let (map, old) = (document.editor.map().clone(), app.session.options().clone());
    let room =
        |map: &Map| (map.bounds().area() - map.walls.count() * u64::from(map.cell_size).pow(2)) / ROOM_EACH;
    let crowd = u64::from(old.players.unwrap_or(0) + old.apples.unwrap_or(0));
    let keeps_counts = room(app.studio.map()) >= USUAL_CROWD && room(&map) >= crowd;
    let (players, apples) = if keeps_counts { (old.players, old.apples) } else { (None, None) };
    let Import { cell_size, layer, wall_tiles, threshold, invert } = import;
    let options = Options {
        map: name,
        cell_size,
        layer,
        wall_tiles,
        threshold,
        invert,
        players,
        apples,
        quests: None,
        depth: None,
        placed: Arc::default(),
        map_size: None,
        walls: None,
        ..old
    };
    let command = app.session.change(Change::Open(Box::new(options), map));
    let studio = &mut app.studio;
    studio.abandon_gesture();
    studio.replaced = Some((command, std::mem::replace(&mut studio.document, document)));
    (studio.worlds_seen, studio.selection, studio.quest, studio.last_spot) =
        (app.session.worlds_opened(), None, None, None);
    app.select(None);
    app.canvas.camera.fit();
}

pub fn save(app: &mut App, then: Sequel) {
    let Some(path) = app.studio.document.file().map(Path::to_owned) else { return save_as(app, then) };
    match write(app, &path) {
        Ok(_) => then(app),
        Err(error) => app.notices.fail(&error),
    }
}

pub fn save_as(app: &mut App, then: Sequel) {
    let stem: String =
        app.studio.map().name.chars().map(|it| if it.is_alphanumeric() { it } else { '-' }).collect();
    let source = app.studio.document.source.as_ref().and_then(|path| std::path::absolute(path).ok());
    let suggested = source.unwrap_or_else(|| stem.to_lowercase().into()).with_extension("toml");
    let mut then = Some(then);
    let request = FileRequest { title: "Save the map", saving: true, extensions: &WRITABLE, suggested };
    app.files.ask(request, move |app, path| {
        if let (true, Some(then)) = (write(app, path)?, then.take()) {
            then(app);
        }
        Ok(())
    });
}

/// Says whether the file holds the whole map.
fn write(app: &mut App, path: &Path) -> Result<bool> {
    let (map, format) = (app.studio.map().clone(), MapFormat::for_writing(path)?);
    formats::write_map(path, &map)?;
    remember(app, path);
    if let Some(losses) = format.losses(&map) {
        app.notices.tell(format!(
            "Wrote {} without the map's {losses}. A .toml file keeps everything.",
            path.display()
        ));
        return Ok(false);
    }
    app.studio.document.mark_saved();
    app.studio.document.source = Some(path.to_owned());
    app.studio.document.link.new_name = Some(path.to_string_lossy().into());
    app.notices.tell(format!("Saved {}", path.display()));
    Ok(true)
}

fn remember(app: &mut App, path: &Path) {
    if let Some(path) =
        std::path::absolute(path).ok().and_then(|path| path.into_os_string().into_string().ok())
    {
        let recent = &mut app.settings.recent_maps;
        recent.retain(|known| *known != path);
        recent.insert(0, path);
        recent.truncate(RECENT_FILES);
    }
}
