//! The Script tab: an editor for a strategy or a balancer, and the button that searches it for a bug.

mod highlight;
#[cfg(test)]
mod tests;
mod view;

pub use view::show;

use super::background::Background;
use super::keys::{Chord, KeyCode, KeyPress};
use super::{App, files, learn, words};
use crate::app::learn::explorer::{self, Exploration};
use crate::app::live::Command;
use crate::engine::config::{Options, Role, Script};
use crate::engine::server::Switch;
use crate::error::{Error, Result};
use crate::limits;
use crate::services::{formats, script};
use std::path::{Path, PathBuf};

pub const SCRIPT: &str = "Script";
/// Seconds between two looks at a script's file.
const WATCH_EVERY: f64 = 0.3;

#[derive(Default)]
pub struct Editor {
    role: Role,
    /// By role.
    buffers: [Buffer; 2],
    search: Option<Search>,
    next_look: f64,
}

#[derive(Default)]
struct Buffer {
    /// Empty until there is a script.
    name: String,
    file: Option<PathBuf>,
    text: String,
    /// The text as its file, its template or the server has it. Whatever differs from that exists only here.
    saved: String,
    /// What the server was last seen to run.
    running: Option<(String, Script)>,
    /// Why the text could not be used.
    error: Option<Error>,
}

struct Search {
    options: Options,
    work: Background<Options, Result<Exploration>>,
    has_ended: bool,
}

pub fn open(app: &mut App) {
    (app.dock_tab, app.is_presenting) = (Some(SCRIPT), false);
}

/// Opens the tab on the script of `role`.
pub fn edit(app: &mut App, role: Role) {
    app.editor.role = role;
    open(app);
}

/// Follows the server's scripts and their files. While the tab is open, the key that saves is the editor's.
pub fn update(app: &mut App, ctx: &egui::Context, all_keys: &[KeyPress], others: &mut Vec<KeyPress>) {
    let now = ctx.input(|input| input.time);
    let looks = now >= app.editor.next_look;
    app.editor.next_look = if looks { now + WATCH_EVERY } else { app.editor.next_look };
    for role in Role::ALL {
        let options = app.session.options();
        let running =
            options.scripts.of(role).map(|script| (options.name_of(role).to_owned(), script.clone()));
        if app.editor.buffers[role as usize].running != running && app.session.caught_up() {
            if let Some((name, script)) = running.clone() {
                load(app, role, name, script.file, script.text);
                app.editor.role = role;
            }
            app.editor.buffers[role as usize].running = running;
        }
        if let Some(file) = app.editor.buffers[role as usize].file.clone() {
            ctx.request_repaint_after_secs(WATCH_EVERY as f32);
            // An editor that saves may leave the file missing or empty for a moment.
            let text = looks.then(|| read(&file).ok()).flatten().filter(|text| !text.is_empty());
            let Buffer { name, saved, running, .. } = &app.editor.buffers[role as usize];
            if let Some(text) = text.filter(|text| text != saved) {
                let is_in_use = running.is_some();
                load(app, role, name.clone(), Some(file), text);
                if is_in_use && let Err(error) = run(app, role) {
                    app.notices.fail(&error);
                }
            }
        }
    }
    let saves = |press: &KeyPress| Chord::Command(KeyCode::S).matches(*press);
    if app.dock_tab == Some(SCRIPT)
        && ctx.memory(|memory| memory.top_modal_layer().is_none())
        && all_keys.iter().any(saves)
    {
        others.retain(|press| !saves(press));
        _ = save(app);
    }
    if let Some(search) = app.editor.search.as_mut().filter(|search| !search.has_ended)
        && let Some(found) = search.work.want(ctx, &search.options)
    {
        search.has_ended = true;
        if let Some(failure) = found.as_ref().ok().and_then(|found| found.failure.clone()) {
            learn::open_failure(app, &failure);
        }
    }
}

fn read(path: &Path) -> Result<String> {
    formats::read_text(path, 2 * limits::SCRIPT_FILE_BYTES as u64)
}

/// Replaces the editor's text. It does not run yet.
fn load(app: &mut App, role: Role, name: String, file: Option<PathBuf>, text: String) {
    if app.editor.buffers[role as usize].text != text {
        keep_unsaved_of(app, role);
    }
    let running = app.editor.buffers[role as usize].running.take();
    app.editor.buffers[role as usize] =
        Buffer { name, file, saved: text.clone(), text, running, error: None };
}

/// A script that only the progress holds is about to be dropped from it.
pub fn keep_running(app: &mut App) {
    app.editor
        .buffers
        .iter_mut()
        .filter(|buffer| buffer.file.is_none())
        .for_each(|buffer| buffer.saved.clear());
}

pub fn keep_unsaved(app: &mut App) {
    Role::ALL.into_iter().for_each(|role| keep_unsaved_of(app, role));
}

fn keep_unsaved_of(app: &mut App, role: Role) {
    let Buffer { text, saved, .. } = &app.editor.buffers[role as usize];
    if text != saved && !text.trim().is_empty() {
        files::keep_unsaved(app, "script", [role.noun(), "rhai"], &text.clone());
    }
}

/// Hands the editor's text to the server, for its next frame.
fn run(app: &mut App, role: Role) -> Result<()> {
    let (buffer, mut options) = (&mut app.editor.buffers[role as usize], app.session.options().clone());
    options.choose(
        role,
        &buffer.name,
        Some(Script { file: buffer.file.clone(), ..Script::of_text(&buffer.text) }),
    );
    buffer.error = script::attach(&mut options).err();
    buffer.error.clone().map_or(Ok(()), Err)?;
    buffer.running = options.scripts.of(role).map(|script| (buffer.name.clone(), script.clone()));
    // A lesson keeps its student's script with the progress.
    if learn::keeps_script(app, role) {
        let buffer = &mut app.editor.buffers[role as usize];
        buffer.saved = buffer.text.clone();
    }
    let was_stopped = app.session.crash().is_some();
    app.session.switch(Switch::of_role(role, &options));
    if was_stopped {
        app.session.send(Command::Pause(false));
    }
    Ok(())
}

/// Writes the script's file, if it has one, and runs it. An error stays beside the text.
fn save(app: &mut App) -> Result<()> {
    let role = app.editor.role;
    let buffer = &mut app.editor.buffers[role as usize];
    if buffer.name.is_empty() {
        return Ok(());
    } else if let Some(file) = buffer.file.as_ref().filter(|_| buffer.text != buffer.saved) {
        formats::write_atomically(file, &buffer.text)
            .inspect_err(|error| buffer.error = Some(error.clone()))?;
        buffer.saved = buffer.text.clone();
    }
    run(app, role)
}

/// Runs what has been typed into the scripts that are in use, so that a check never judges an older text.
pub fn run_edits(app: &mut App) -> Result<()> {
    let Buffer { text, running, .. } = &app.editor.buffers[app.editor.role as usize];
    if running.as_ref().is_some_and(|(_, script)| script.text != *text) { save(app) } else { Ok(()) }
}

/// A strategy or a balancer, by the function that it defines.
pub fn open_file(app: &mut App, path: &Path) -> Result<()> {
    let text = read(path)?;
    let role =
        if text.contains("fn assign") && !text.contains("fn run") { Role::Balancer } else { Role::Strategy };
    load(app, role, path.to_string_lossy().into(), Some(path.into()), text);
    edit(app, role);
    // The editor shows what is wrong with it.
    _ = run(app, role);
    Ok(())
}

fn save_as(app: &mut App, path: &Path) -> Result<()> {
    if !crate::engine::config::is_script(&path.to_string_lossy()) {
        return Err(Error::file(path, None, "a script's name must end in .rhai"));
    }
    let role = app.editor.role;
    let buffer = &mut app.editor.buffers[role as usize];
    formats::write_atomically(path, &buffer.text)?;
    (buffer.name, buffer.file, buffer.saved) =
        (path.to_string_lossy().into(), Some(path.into()), buffer.text.clone());
    app.notices.tell(format!(
        "Saved {}. It also runs when another editor saves it.",
        words::file_name(&buffer.name)
    ));
    _ = run(app, role);
    Ok(())
}

fn find_a_bug(app: &mut App) {
    if run_edits(app).is_ok() {
        let work = Background::new(|options, interrupted| {
            explorer::explore(options, explorer::USUAL_SCHEDULES, interrupted)
        });
        app.editor.search = Some(Search { options: app.session.options().clone(), work, has_ended: false });
    }
}
