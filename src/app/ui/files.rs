//! Asking for a file: the system's dialog where there is one, and always a field to type a path in.

use super::{App, widgets};
use crate::error::{Error, Result};
use crossbeam::channel::{Receiver, bounded};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// A system without dialogs answers just as a user who cancels does, only faster than this.
const NO_DIALOG_WITHIN: Duration = Duration::from_millis(1500);

#[derive(Clone, Debug)]
pub struct FileRequest {
    pub title: &'static str,
    /// Whether the file will be written, not read.
    pub saving: bool,
    /// Without dots. When saving, the first is added to a name that has none. An empty list asks for a folder.
    pub extensions: &'static [&'static str],
    /// What the field holds at first. A bare name is put in the folder that was last used.
    pub suggested: PathBuf,
}

impl FileRequest {
    fn is_for_folder(&self) -> bool {
        self.extensions.is_empty()
    }
}

/// Uses the chosen file. After an error the dialog stays open and shows it.
type Chosen = Box<dyn FnMut(&mut App, &std::path::Path) -> Result<()>>;

#[derive(Default)]
pub struct FileDialog {
    question: Option<Question>,
    folder: Option<PathBuf>,
}

struct Question {
    request: FileRequest,
    chosen: Chosen,
    typed: String,
    edited: bool,
    fresh: bool,
    /// The system's dialog, while it is open.
    browsing: Option<(Receiver<Option<PathBuf>>, Instant)>,
    /// A file that exists, and that the user has been warned of.
    replacing: Option<PathBuf>,
    problem: Option<String>,
}

impl FileDialog {
    pub fn ask(
        &mut self,
        request: FileRequest,
        chosen: impl FnMut(&mut App, &std::path::Path) -> Result<()> + 'static,
    ) {
        let folder = self.folder.clone().or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        self.question = Some(Question {
            typed: folder.join(&request.suggested).to_string_lossy().into(),
            request,
            chosen: Box::new(chosen),
            edited: false,
            fresh: true,
            browsing: None,
            replacing: None,
            problem: None,
        });
    }

    pub fn is_open(&self) -> bool {
        self.question.is_some()
    }
}

enum Answer {
    Waiting,
    Cancelled,
    File(PathBuf),
}

pub fn show(app: &mut App, ctx: &egui::Context) {
    let Some(mut question) = app.files.question.take() else { return };
    if question.fresh && app.settings.system_dialogs {
        question.browse(ctx);
    }
    let answer = match widgets::dialog(ctx, question.request.title, 520.0, |ui| question.show(ui)) {
        (_, true) => Answer::Cancelled,
        (Answer::Waiting, _) => question.browsed(),
        (answer, _) => answer,
    };
    match answer {
        Answer::Waiting => {}
        Answer::Cancelled => return,
        Answer::File(path) => match (question.chosen)(app, &path) {
            Ok(()) => {
                app.files.folder =
                    std::path::absolute(path).ok().and_then(|path| Some(path.parent()?.into()));
                return ctx.request_repaint();
            }
            Err(error) => (question.problem, question.replacing) = (Some(error.to_string()), None),
        },
    }
    app.files.question = Some(question);
}

impl Question {
    fn show(&mut self, ui: &mut egui::Ui) -> Answer {
        let palette = super::style::palette(ui);
        let entered = self.field(ui);
        match (&self.problem, &self.replacing) {
            (_, Some(_)) => {
                widgets::tinted_note(ui, "There is already a file of that name.", palette.caution)
            }
            (Some(problem), _) => widgets::tinted_note(ui, problem, palette.alarm),
            _ if self.request.is_for_folder() => widgets::note(ui, "Type the path of a folder."),
            _ => widgets::note(
                ui,
                format!("Type a path that ends in .{}", self.request.extensions.join(", .")),
            ),
        };
        ui.add_space(4.0);
        let verb = match (self.request.saving, &self.replacing) {
            (false, _) => "Open",
            (true, None) => "Save",
            (true, Some(_)) => "Replace",
        };
        let buttons = ui.horizontal(|ui| {
            if widgets::main_button(ui, verb, "Use this path (Enter)") || entered {
                return self.confirm();
            }
            if widgets::button(ui, "Browse…", "Choose in the system's own dialog") && self.browsing.is_none()
            {
                self.edited = false;
                self.browse(ui.ctx());
            }
            if widgets::button(ui, "Cancel", "Do nothing (Esc)") {
                Answer::Cancelled
            } else {
                Answer::Waiting
            }
        });
        buttons.inner
    }

    /// The path field, which keeps the keyboard. Says whether Enter was pressed in it.
    fn field(&mut self, ui: &mut egui::Ui) -> bool {
        let id = egui::Id::new("path field");
        if std::mem::take(&mut self.fresh) {
            let ends = [0, self.typed.chars().count()].map(egui::text::CCursor::new);
            let mut state = egui::text_edit::TextEditState::default();
            state.cursor.set_char_range(Some(egui::text::CCursorRange::two(ends[0], ends[1])));
            state.store(ui.ctx(), id);
        }
        if ui.memory(|memory| memory.focused().is_none()) {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let field = egui::TextEdit::singleline(&mut self.typed).id(id);
        let response = widgets::field(ui, field, "Type or paste it. ~ stands for your home folder");
        if response.changed() {
            (self.edited, self.replacing, self.problem) = (true, None, None);
        }
        response.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
    }

    fn confirm(&mut self) -> Answer {
        if self.request.is_for_folder() && !self.typed.trim().is_empty() {
            return Answer::File(cleaned(&self.typed));
        }
        match typed_path(&self.typed).map(|path| self.completed(path)) {
            Err(error) => self.problem = Some(error.to_string()),
            Ok(path) if self.request.saving && path.exists() && self.replacing.as_ref() != Some(&path) => {
                self.replacing = Some(path);
            }
            Ok(path) => return Answer::File(path),
        }
        Answer::Waiting
    }

    fn completed(&self, path: PathBuf) -> PathBuf {
        match self.request.extensions.first() {
            Some(extension) if self.request.saving && path.extension().is_none() => {
                path.with_extension(extension)
            }
            _ => path,
        }
    }

    fn browse(&mut self, ctx: &egui::Context) {
        let (start, saving) = (PathBuf::from(&self.typed), self.request.saving);
        let picks_folder = self.request.is_for_folder() && !saving;
        let dialog = rfd::FileDialog::new().set_title(self.request.title);
        // On Linux a filter minds the case.
        let either_case: Vec<_> =
            self.request.extensions.iter().flat_map(|it| [it.to_string(), it.to_uppercase()]).collect();
        let dialog = match self.request.extensions {
            [] => dialog,
            extensions => dialog.add_filter(extensions.join(", "), &either_case),
        };
        let dialog = match (start.is_dir(), start.parent(), start.file_name()) {
            (false, Some(folder), Some(name)) => {
                dialog.set_directory(folder).set_file_name(name.to_string_lossy())
            }
            _ => dialog.set_directory(&start),
        };
        let ((answer, answered), ctx) = (bounded(1), ctx.clone());
        self.browsing = Some((answered, Instant::now()));
        let run = move || {
            _ = answer.send(match (picks_folder, saving) {
                (true, _) => dialog.pick_folder(),
                (false, true) => dialog.save_file(),
                (false, false) => dialog.pick_file(),
            });
            ctx.request_repaint();
        };
        // macOS allows dialogs on the main thread only, and may draw while one is open. So it runs between two of our frames.
        #[cfg(target_os = "macos")]
        dispatch2::DispatchQueue::main().exec_async(run);
        #[cfg(not(target_os = "macos"))]
        std::thread::spawn(run);
    }

    fn browsed(&mut self) -> Answer {
        let answer = self
            .browsing
            .as_ref()
            .and_then(|(answered, since)| Some((answered.try_recv().ok()?, since.elapsed())));
        let Some((path, took)) = answer else { return Answer::Waiting };
        self.browsing = None;
        match path {
            // The system has asked about replacing this very name.
            Some(path) => {
                self.typed = path.to_string_lossy().into();
                if self.completed(path.clone()) == path { Answer::File(path) } else { self.confirm() }
            }
            None if took > NO_DIALOG_WITHIN && !self.edited => Answer::Cancelled,
            None => Answer::Waiting,
        }
    }
}

/// A path as people type and paste it: with spaces or quotes round it, or `~` for their home.
fn cleaned(typed: &str) -> PathBuf {
    let typed = typed.trim();
    let unquoted = |quote| typed.strip_prefix(quote)?.strip_suffix(quote);
    let path = PathBuf::from(unquoted('"').or_else(|| unquoted('\'')).unwrap_or(typed));
    match (path.strip_prefix("~"), dirs::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    }
}

fn typed_path(typed: &str) -> Result<PathBuf> {
    let path = cleaned(typed);
    if path.file_name().is_none() || path.is_dir() {
        return Err(Error::refused("Type the name of a file, not of a folder."));
    }
    Ok(path)
}

/// Text that is about to be lost goes to a file of its own, in the data folder's `unsaved-{kind}s`.
pub fn keep_unsaved(app: &mut App, kind: &str, [stem, extension]: [&str; 2], text: &str) {
    let folder = app.folders.data.join(format!("unsaved-{kind}s"));
    let path = folder.join(format!("{stem}-{:08x}.{extension}", crc32fast::hash(text.as_bytes())));
    let made =
        std::fs::create_dir_all(&folder).map_err(|error| crate::error::Error::unusable(&folder, &error));
    match made.and_then(|()| crate::services::formats::write_atomically(&path, text)) {
        Ok(()) => app.notices.tell(format!("A copy of your {kind} is kept as {}", path.display())),
        Err(error) => app.notices.fail(&error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pasted_path_reads_like_a_clean_one() {
        for typed in ["a b/é.png", "  a b/é.png\n", "\"a b/é.png\"", " 'a b/é.png' "] {
            assert_eq!(typed_path(typed), Ok("a b/é.png".into()));
        }
        assert_eq!(typed_path("~/x.png").ok(), dirs::home_dir().map(|home| home.join("x.png")));
        assert!(["", " ", ".", "/"].iter().all(|typed| typed_path(typed).is_err()));
    }
}
