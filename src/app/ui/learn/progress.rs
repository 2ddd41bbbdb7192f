//! A student's answers, kept in `progress.json` as soon as they change, and the hand-in that is made of them.

use super::Place;
use crate::app::learn::lesson::{Lesson, Task};
use crate::app::learn::marking::{Answer, HandIn};
use crate::app::ui::files::FileRequest;
use crate::app::ui::{App, widgets};
use crate::engine::config::Options;
use crate::error::{Error, Result};

#[derive(Default)]
pub struct Progress {
    /// Read when it is first needed.
    answers: Option<HandIn>,
    /// The file could not be read or written, and is left alone.
    has_failed: bool,
}

impl HandIn {
    pub(super) fn steps_done(&self, lesson: &Lesson) -> usize {
        (1..=lesson.steps.len())
            .filter(|&step| self.answer(&lesson.title, step).is_some_and(|answer| answer.is_done))
            .count()
    }

    pub(super) fn is_finished(&self, lesson: &Lesson) -> bool {
        self.steps_done(lesson) == lesson.steps.len()
    }
}

/// Does something with the file, unless that has failed before.
fn with_file(app: &mut App, work: impl FnOnce(&mut HandIn, &std::path::Path) -> Result<()>) {
    let (Progress { answers, has_failed }, path) =
        (&mut app.learn.progress, app.folders.data.join("progress.json"));
    if !*has_failed && let Err(error) = work(answers.get_or_insert_default(), &path) {
        *has_failed = true;
        app.notices.fail(&Error::failed(format!(
            "{error}. Your progress is not being kept, so export a hand-in before you leave"
        )));
    }
}

fn read_again(app: &mut App) {
    with_file(
        app,
        |answers, path| if path.exists() { HandIn::read(path).map(|read| *answers = read) } else { Ok(()) },
    );
}

pub fn of(app: &mut App) -> &HandIn {
    if app.learn.progress.answers.is_none() {
        read_again(app);
    }
    app.learn.progress.answers.get_or_insert_default()
}

/// The file is read first, since another window may have added to it.
fn change(app: &mut App, change: impl FnOnce(&mut HandIn)) {
    read_again(app);
    let answers = app.learn.progress.answers.get_or_insert_default();
    let before = answers.clone();
    change(answers);
    if *answers != before {
        _ = std::fs::create_dir_all(&app.folders.data);
        with_file(app, |answers, path| answers.write(path));
    }
}

pub fn answer(app: &mut App, place: &Place) -> Answer {
    of(app).answer(&place.lesson().title, place.step + 1).cloned().unwrap_or_default()
}

pub fn record(app: &mut App, place: &Place, edit: impl FnOnce(&mut Answer)) {
    change(app, |answers| edit(answers.answer_mut(&place.lesson().title, place.step + 1)));
}

/// The step's options, with what the student has changed for its goal.
pub fn options_at(app: &mut App, place: &Place) -> Options {
    match &place.step().task {
        Some(Task::Goal(goal)) => goal.options(place.step(), &answer(app, place)).ok(),
        _ => None,
    }
    .unwrap_or_else(|| place.step().options.clone())
}

pub fn hand_in(app: &mut App, ui: &mut egui::Ui) {
    let mut name = of(app).name.clone();
    let field = egui::TextEdit::singleline(&mut name).hint_text("Your name").char_limit(200);
    if widgets::field(ui, field, "It goes into the hand-in, and into your teacher's table of marks").changed()
    {
        change(app, |answers| answers.name = name.clone());
    }
    let (obstacle, tip) = (
        name.trim().is_empty().then_some("Type your name first"),
        "One file with all your answers to this course",
    );
    if widgets::unless(ui, obstacle, |ui| widgets::button(ui, "Export the hand-in…", tip)) {
        let suggested = format!("{}.json", super::author::file_stem(&name, "hand-in")).into();
        let request =
            FileRequest { title: "Export the hand-in", saving: true, extensions: &["json"], suggested };
        app.files.ask(request, |app, path| {
            let course = super::course(app);
            read_again(app);
            of(app)
                .for_course(&course)
                .write(path)
                .map(|()| app.notices.tell(format!("Saved {}", path.display())))
        });
    }
}
