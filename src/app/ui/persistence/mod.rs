//! Saving the world from the window, watching the writer at work, and the checkpoint exercise.
//!
//! All that touches the disk is an errand on the server's thread, so the window never waits for it.

mod comparison;
mod exercise;
mod lanes;
mod panel;
mod table;
#[cfg(test)]
mod tests;
mod ticks;

pub use panel::{draw, show as show_tab, shows_changes};

use super::files::FileRequest;
use super::keys::{Binding, Chord, KeyCode, key};
use super::{App, widgets, words};
use crate::app::live::{Command, Errand};
use crate::engine::probe::SaveStatus;
use crate::engine::server::Server;
use crate::error::{Error, Result};
use crate::runtime::primitives::lock;
use crate::services::persist;
use crate::services::persist::{Recovered, Recovery};
use crossbeam::channel::{Receiver, bounded};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub const PERSISTENCE: &str = "Persistence";

pub const KEYS: &[Binding] = &[
    key(Chord::Key(KeyCode::F4), "The Persistence panel", |app| app.toggle_dock(PERSISTENCE)),
    key(Chord::Shift(KeyCode::F4), "The checkpoint exercise", open_exercise),
];

#[derive(Default)]
pub struct Persistence {
    hides_dirty: bool,
    /// A place in the lanes' list of spans of time.
    lanes_zoom: usize,
    /// Errands that are under way: each one's command, and where its news will come.
    errands: Vec<(u64, Receiver<News>)>,
    /// What the user has been told: where the world is saved, and whether that is in trouble.
    told: Option<(PathBuf, bool)>,
    told_replaced: Option<PathBuf>,
    exercise: exercise::Exercise,
}

/// What an errand that succeeded has to say.
#[derive(Default)]
struct News {
    text: String,
    warnings: Vec<Error>,
    is_another_world: bool,
}

fn status(app: &App) -> Option<Arc<SaveStatus>> {
    app.session.view().saving.clone()
}

/// The last part of a folder's path, as plain text.
fn name_of(folder: &Path) -> String {
    folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy().replace(char::is_control, " ")
}

pub fn file_menu(app: &mut App, ui: &mut egui::Ui) {
    if widgets::menu_item(ui, "Open world…", "", OPEN_TIP) {
        ask_to_open(app);
    }
    if widgets::menu_item(ui, "Save world…", "", SAVE_TIP) {
        ask_to_save(app);
    }
    if status(app).is_some() && widgets::menu_item(ui, "Stop saving", "", STOP_TIP) {
        stop(app);
    }
    ui.separator();
}

const OPEN_TIP: &str = "Go on from a saved world, with its players, map and options, and keep saving it";
const SAVE_TIP: &str = "Keep this world in a new folder from now on, so that it survives closing and crashes";
const STOP_TIP: &str = "Write a last checkpoint, and let the world run on unsaved";

/// For the bar under the map.
pub fn progress(app: &App) -> Option<String> {
    let status = status(app)?;
    let trouble = if status.problem.is_some() { "Disk trouble: saved only" } else { "Saved" };
    Some(format!("{trouble} to frame {}", words::count(status.safe_frame)))
}

fn open_exercise(app: &mut App) {
    app.persistence.exercise.is_open = true;
}

fn ask_to_save(app: &mut App) {
    let request =
        FileRequest { title: "Save the world", saving: true, extensions: &[], suggested: "world".into() };
    app.files.ask(request, |app, folder| {
        persist::check_holds_no_world(folder)?;
        let folder = folder.to_owned();
        send(app, false, move |server| {
            persist::save(server, &folder)?;
            Ok(News {
                text: format!("The world is kept in the folder {} from now on.", name_of(&folder)),
                ..News::default()
            })
        });
        Ok(())
    });
}

fn ask_to_open(app: &mut App) {
    let request =
        FileRequest { title: "Open a saved world", saving: false, extensions: &[], suggested: "".into() };
    app.files.ask(request, |app, folder| {
        persist::check_holds_world(folder)?;
        let folder = folder.to_owned();
        super::studio::once_people_may_leave(app, |app| open(app, folder));
        Ok(())
    });
}

fn open(app: &mut App, folder: PathBuf) {
    let host = app.hosting.as_ref().map(|hosting| hosting.owner.clone());
    send(app, true, move |server| {
        if server
            .save_sink()
            .is_some_and(|save_sink| persist::is_same_folder(&save_sink.status().folder, &folder))
        {
            server.stop_saving()?;
        }
        let Recovered { server: mut opened, recovery, .. } = persist::resume(&folder, |_| Ok(()))?;
        let mut warnings = warnings_of(&recovery, &folder);
        match host {
            None => server.stop_saving()?,
            Some(host) => {
                lock(&host).hand_over(server, &mut opened)?;
                // The people have left, so there is no going back to the old world.
                warnings.extend(server.stop_saving().err());
            }
        }
        server.replace_with(opened);
        let text = format!("Opened {} at frame {}.", name_of(&folder), words::count(recovery.frame));
        Ok(News { text, warnings, is_another_world: true })
    });
}

fn warnings_of(recovery: &Recovery, folder: &Path) -> Vec<Error> {
    recovery.warnings.iter().map(|warning| Error::file(folder, None, warning)).collect()
}

fn stop(app: &mut App) {
    send(app, false, |server| server.stop_saving().map(|()| News::default()));
}

/// Throws away the server and all that has not reached the disk, and recovers as a new process would.
fn crash(app: &mut App) {
    send(app, true, |server| {
        let Some(save_sink) = server.save_sink() else {
            return Err(Error::refused("the world is not being saved"));
        };
        let (folder, frame) = (save_sink.status().folder, server.frame());
        server.cut_off_save_sink();
        let Recovered { server: mut recovered, recovery, .. } = persist::resume(&folder, |_| Ok(()))?;
        // The host has not crashed, and goes on with the accounts that it holds.
        recovered.set_accounts(server.accounts())?;
        server.replace_with(recovered);
        let warnings = warnings_of(&recovery, &folder);
        let [crashed, back, checkpoint, replayed] =
            [frame, recovery.frame, recovery.checkpoint_frame, recovery.replayed_frames].map(words::count);
        let took = words::time(recovery.took.as_nanos() as f64);
        let text = format!(
            "Crashed at frame {crashed}, and came back at frame {back} in {took}: the checkpoint of frame {checkpoint}, and {replayed} more from the log."
        );
        Ok(News { text, warnings, is_another_world: false })
    });
}

/// An errand that fails is reported as any refused command is.
fn send(
    app: &mut App,
    replaces_world: bool,
    work: impl FnOnce(&mut Server) -> Result<News> + Send + 'static,
) {
    let (sender, receiver) = bounded(1);
    let errand = Errand::new(move |server| work(server).map(|news| _ = sender.send(news)));
    let command =
        app.session.send(Command::Errand(if replaces_world { errand.replacing_world() } else { errand }));
    app.persistence.errands.push((command, receiver));
}

/// Passes on the news of errands and of the disk. It comes before the panels, once the view shows what was done.
pub fn listen(app: &mut App) {
    let done = app.session.view().commands_done;
    let ended = app.persistence.errands.extract_if(.., |&mut (command, _)| command <= done);
    for news in ended.filter_map(|(_, news)| news.try_recv().ok()).collect::<Vec<_>>() {
        if news.is_another_world {
            app.session.note_another_world();
            app.select(None);
            app.canvas.camera.fit();
        }
        if !news.text.is_empty() {
            app.notices.tell(news.text);
        }
        news.warnings.iter().for_each(|warning| app.notices.fail(warning));
    }
    let status = status(app);
    let replaced = status.as_ref().and_then(|status| status.replaced.clone());
    if std::mem::replace(&mut app.persistence.told_replaced, replaced.clone()) != replaced
        && let Some(folder) = replaced
    {
        app.notices.tell(format!("The world before this one is kept in {}.", folder.display()));
    }
    let now = status.as_ref().map(|status| (status.folder.clone(), status.problem.is_some()));
    match (std::mem::replace(&mut app.persistence.told, now), status) {
        (Some((folder, _)), None) => app
            .notices
            .tell(format!("Saving has stopped. What was saved stays in the folder {}.", name_of(&folder))),
        (told, Some(status)) => {
            match (told.is_some_and(|(_, was_in_trouble)| was_in_trouble), &status.problem) {
                (false, Some(problem)) => app.notices.fail(&Error::file(
                    &status.folder,
                    None,
                    format!("{problem}. The world runs on."),
                )),
                (true, None) => app.notices.tell("The world is being saved again."),
                _ => {}
            }
        }
        (None, None) => {}
    }
}

pub fn show(app: &mut App, ctx: &egui::Context) {
    exercise::show(&mut app.persistence.exercise, ctx);
}

/// As the window closes: waits until the world is on the disk, if it is being saved or about to be.
pub fn closed(app: &mut App) -> Result<()> {
    if status(app).is_none() && app.persistence.errands.is_empty() {
        return Ok(());
    }
    let (sender, receiver) = bounded(1);
    app.session.send(Command::Errand(Errand::new(move |server| {
        _ = sender.send(server.stop_saving());
        Ok(())
    })));
    receiver.recv().unwrap_or_else(|_| {
        Err(Error::failed("the server had stopped, so the last moments may not have been saved"))
    })
}
