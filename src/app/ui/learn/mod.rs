//! Teaching: the course, the open lesson beside the map, the stepper, and a teacher's tools.

mod author;
mod card;
mod course_form;
mod diagram;
mod listing;
mod progress;
mod ring;
mod runs;
mod scene_form;
mod shelf;
mod stepping;
mod steps;
mod task;
mod task_form;
#[cfg(test)]
mod tests;
mod verdict;

pub use author::keep_unsaved;
pub use shelf::show as show_tab;
pub use stepping::{open_conflict, open_failure};

use super::app::Input;
use super::keys::{Binding, Chord, KeyCode, key};
use super::{App, panels, script, studio};
use crate::app::learn::lesson::{BUILT_IN, Course, Demonstration, Lesson, Step, Task};
use crate::app::learn::stepper::{PRESETS, Reenactment};
use crate::app::live::{Command, Speed};
use crate::engine::config::{Options, Role};
use crate::engine::server::Change;
use crate::engine::world::{Point, Rect};
use crate::error::Result;
use runs::Runs;
use std::path::Path;
use std::sync::Arc;

pub const LEARN: &str = "Learn";

pub const KEYS: &[Binding] = &[
    key(Chord::Key(KeyCode::F1), "Lessons", |app| (app.side_tab, app.settings.side_panel) = (LEARN, true)),
    key(Chord::Shift(KeyCode::F1), "Step threads by hand", |app| stepping::open(app, &PRESETS[0])),
    key(Chord::Shift(KeyCode::F2), "Script", |app| app.toggle_dock(script::SCRIPT)),
    key(Chord::Shift(KeyCode::PageDown), "Next step of the lesson", |app| turn(app, true)),
    key(Chord::Shift(KeyCode::PageUp), "Step before", |app| turn(app, false)),
];

#[derive(Default)]
pub struct Learn {
    /// The one that the Learn tab lists, unless that is the built-in one.
    course: Option<Arc<Course>>,
    open: Option<Open>,
    progress: progress::Progress,
    stepping: Option<stepping::Stepping>,
    /// A conflict that the server is making ready for the stepper.
    awaited: Option<crossbeam::channel::Receiver<Reenactment>>,
    ring: Option<ring::RingLesson>,
    draft: author::Draft,
    course_form: course_form::CourseForm,
    /// The command line has said at which frame the world stops, and no lesson may change that.
    pub keeps_last_frame: bool,
}

/// One step of a course.
#[derive(Clone)]
struct Place {
    course: Arc<Course>,
    lesson: usize,
    step: usize,
}

impl Place {
    fn lesson(&self) -> &Lesson {
        &self.course.lessons[self.lesson]
    }

    fn step(&self) -> &Step {
        &self.lesson().steps[self.step]
    }

    fn all(course: &Arc<Course>) -> impl Iterator<Item = Self> {
        let steps = move |(lesson, it): (usize, &Lesson)| {
            (0..it.steps.len()).map(move |step| Self { course: course.clone(), lesson, step })
        };
        course.lessons.iter().enumerate().flat_map(steps)
    }

    fn neighbour(&self, is_next: bool) -> Option<Self> {
        let (mut all, here) = (Self::all(&self.course), (self.lesson, self.step));
        if is_next {
            all.find(|it| (it.lesson, it.step) > here)
        } else {
            all.filter(|it| (it.lesson, it.step) < here).last()
        }
    }
}

/// The step whose text is in view.
struct Open {
    place: Place,
    runs: Runs,
    work: task::Work,
    /// Which of the session's worlds it is about.
    world: u64,
}

fn course(app: &App) -> Arc<Course> {
    app.learn.course.clone().unwrap_or_else(|| BUILT_IN.clone())
}

/// Opens the first lesson that the student has not finished.
pub fn go_on(app: &mut App) {
    let course = course(app);
    let lesson = course.lessons.iter().position(|lesson| !progress::of(app).is_finished(lesson));
    go_to(app, Place { course, lesson: lesson.unwrap_or(0), step: 0 });
}

pub fn begin(app: &mut App, course: Course) {
    go_to(app, Place { course: course.into(), lesson: 0, step: 0 });
}

pub fn begin_file(app: &mut App, path: &Path) -> Result<()> {
    Course::read(path).map(|course| begin(app, course))
}

fn turn(app: &mut App, is_next: bool) {
    if let Some(place) = app.learn.open.as_ref().and_then(|open| open.place.neighbour(is_next)) {
        go_to(app, place);
    }
}

/// The step's world, with what the student has changed for its goal.
fn go_to(app: &mut App, place: Place) {
    let options = progress::options_at(app, &place);
    go_to_with(app, place, options);
}

/// Replaces the world, once the user has said what becomes of an unsaved map.
fn go_to_with(app: &mut App, place: Place, options: Options) {
    studio::once_map_may_go(app, |app| {
        if open_world(app, place.step(), options) {
            show_step(app, place);
        }
    });
}

/// Says whether it could.
fn open_world(app: &mut App, step: &Step, options: Options) -> bool {
    let Ok(options) = step.settled(options).inspect_err(|error| app.notices.fail(error)) else {
        return false;
    };
    // Its words are about one world.
    app.session.send(Command::EndRace);
    app.session.change(Change::Open(options.into(), step.map.clone()));
    app.select(None);
    app.settings.impose_overlays(step.overlays);
    frame_and_pace(app, step);
    true
}

fn frame_and_pace(app: &mut App, step: &Step) {
    app.canvas.camera.frame(step.camera.or_else(|| round_the_crowd(app.session.options())));
    // One frame, so that the overlays have something to show.
    let is_paused = step.is_paused && !app.learn.keeps_last_frame;
    app.session.send(if is_paused { Command::Step } else { Command::Pause(false) });
}

/// A box round all but the outermost of the players that start in a chosen place.
fn round_the_crowd(options: &Options) -> Option<Rect> {
    let [xs, ys] = [true, false].map(|is_x| {
        let mut places = Vec::from_iter(options.placed.iter().map(|it| if is_x { it.x } else { it.y }));
        places.sort_unstable();
        places.get(places.len() / 20).copied().zip(places.iter().nth_back(places.len() / 20).copied())
    });
    xs.zip(ys).map(|(xs, ys)| Rect { min: Point::new(xs.0, ys.0), max: Point::new(xs.1, ys.1) }.grown(24))
}

/// Shows a course whose first world is running already.
pub fn present(app: &mut App, course: Course) {
    let place = Place { course: course.into(), lesson: 0, step: 0 };
    let (step, options) = (place.step(), progress::options_at(app, &place));
    if options != step.options && !app.learn.keeps_last_frame {
        return go_to_with(app, place, options);
    }
    frame_and_pace(app, step);
    show_step(app, place);
}

fn show_step(app: &mut App, place: Place) {
    close(app);
    let (lesson, step) = (place.lesson(), place.step());
    (app.side_tab, app.learn.course) = (panels::RUN, Some(place.course.clone()));
    let speed = lesson.speed.map(|rate| Speed::FramesPerSecond(rate.into()));
    app.session.send(Command::Speed(speed.unwrap_or(super::session::FIRST_SPEED)));
    if let Some(frame) = lesson.stop_at.filter(|_| !app.learn.keeps_last_frame) {
        app.session.send(Command::StopAt(frame));
    }
    match Role::ALL.into_iter().find(|&role| step.options.scripts.of(role).is_some()) {
        Some(role) if !app.is_presenting => script::edit(app, role),
        _ => app.dock_tab = app.dock_tab.filter(|&tab| tab != script::SCRIPT),
    }
    if let Some(demonstration @ Demonstration::Scene(scene)) = &step.stepper
        && scene.opens
    {
        stepping::open_demonstration(app, demonstration);
    }
    if step.task.is_none()
        && !app.learn.keeps_last_frame
        && place.course.lessons.iter().flat_map(|it| &it.steps).count() > 1
    {
        progress::record(app, &place, |answer| answer.is_done = true);
    }
    app.learn.open = Some(Open {
        place,
        runs: Runs::default(),
        work: task::Work::default(),
        world: app.session.worlds_opened(),
    });
}

pub fn is_open(app: &App) -> bool {
    app.learn.open.is_some()
}

/// Puts the text away. The world goes on.
pub fn close(app: &mut App) {
    if app.learn.open.take().is_some_and(|open| open.place.lesson().stop_at.is_some())
        && !app.learn.keeps_last_frame
    {
        app.session.send(Command::StopAt(u64::MAX));
    }
}

/// Whether the open lesson's goal is to write the script of `role`.
pub fn asks_for_script(app: &App, role: Role) -> bool {
    let step = app.learn.open.as_ref().map(|open| open.place.step());
    step.is_some_and(
        |step| matches!(&step.task, Some(Task::Goal(goal)) if goal.scripted_roles(step).any(|it| it == role)),
    )
}

/// Whether the running script of `role` goes into the student's progress.
pub fn keeps_script(app: &mut App, role: Role) -> bool {
    let Some(place) = app.learn.open.as_ref().map(|open| open.place.clone()) else { return false };
    matches!(&place.step().task, Some(Task::Goal(goal)) if goal.allows(role.option()))
        && !progress::answer(app, &place).is_done
}

/// The open lesson's panel, or its author's. It comes before the bars that lie only over the map.
pub fn panel(app: &mut App, ctx: &egui::Context) {
    if app.learn.open.as_ref().is_some_and(|open| open.world != app.session.worlds_opened()) {
        close(app);
    }
    if app.learn.open.is_some() { card::show(app, ctx) } else { author::show(app, ctx) }
}

pub fn dialogs(app: &mut App, ctx: &egui::Context, input: &Input) {
    course_form::show(app, ctx);
    ring::show(app, ctx);
    stepping::show(app, ctx, &input.keys);
}
