//! Writing a lesson beside the map. The step that is being written takes its world, its overlays and its camera from the window.

use super::{card, task_form};
use crate::app::learn::lesson::{Demonstration, Lesson, Step, Task};
use crate::app::learn::stepper::PRESETS;
use crate::app::live::Speed;
use crate::app::ui::files::{self, FileRequest};
use crate::app::ui::{App, studio, widgets};
use crate::engine::config::{Options, PlacedPlayer};
use crate::limits;
use egui::{TextEdit, Ui};

/// It outlasts its panel, so that a stray click or a cancelled save loses no words.
#[derive(Default)]
pub struct Draft {
    is_open: bool,
    is_fresh: bool,
    lesson: Option<Lesson>,
    step: usize,
    /// Whether the step starts with the players where they stand now.
    keeps_players: bool,
    /// What the step had under the other kinds of task, so that trying a kind loses nothing.
    other_tasks: Vec<Task>,
    /// The step that was removed last, with its place.
    removed: Option<(usize, Step)>,
    /// The lesson as its file has it.
    saved: Option<Lesson>,
}

impl Draft {
    /// The one that is being written.
    pub fn step(&mut self) -> Option<&mut Step> {
        self.lesson.as_mut().filter(|_| self.is_open)?.steps.get_mut(self.step)
    }
}

fn is_blank(lesson: &Lesson) -> bool {
    lesson.title.is_empty() && lesson.steps.iter().all(|step| step.text.is_empty() && step.task.is_none())
}

/// Before the draft is discarded, or the window closes.
pub fn keep_unsaved(app: &mut App) {
    let Draft { lesson, saved, .. } = &app.learn.draft;
    if let Some(lesson) = lesson.as_ref().filter(|&it| !is_blank(it) && Some(it) != saved.as_ref()) {
        let (stem, text) = (file_stem(&lesson.title, "lesson"), lesson.as_toml());
        files::keep_unsaved(app, "lesson", [&stem, "toml"], &text);
    }
}

pub fn open(app: &mut App) {
    let (open, is_new) = (
        app.learn.open.as_ref().map(|open| open.place.clone()),
        app.learn.draft.lesson.as_ref().is_none_or(is_blank),
    );
    super::close(app);
    let draft = &mut app.learn.draft;
    (draft.is_open, draft.is_fresh, app.side_tab) = (true, true, crate::app::ui::panels::RUN);
    match open {
        _ if !is_new => {
            let step = draft.step;
            turn_to(app, step);
        }
        Some(place) => {
            (draft.lesson, draft.step, draft.keeps_players) =
                (Some(place.lesson().clone()), place.step, false)
        }
        None => {
            let steps = vec![Step::of_world(app.session.options().clone(), app.session.map().clone())];
            draft.lesson = Some(Lesson { title: String::new(), speed: None, stop_at: None, steps });
            (draft.step, draft.keeps_players) = (0, app.session.has_placed_players());
        }
    }
}

/// A file's name from a title or a person's name.
pub fn file_stem(title: &str, otherwise: &str) -> String {
    let words = title.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    Some(words.take(6).collect::<Vec<_>>().join("-").to_lowercase())
        .filter(|it| !it.is_empty())
        .unwrap_or(otherwise.into())
}

/// Puts what the window shows into the step.
fn take_world(app: &mut App) {
    let (shown, map, keeps_players) =
        (app.shown().clone(), app.session.map().clone(), app.learn.draft.keeps_players);
    let camera = Some(app.canvas.framed(map.bounds())).filter(|_| !app.canvas.camera.is_fitted());
    let Some(step) = app.learn.draft.step() else { return };
    let is_visitor =
        |index| shown.people.persons.iter().any(|person| !person.is_local && person.player.index() == index);
    let players = shown.players.iter().enumerate().filter(|&(index, _)| !is_visitor(index));
    let placed = match (keeps_players, map.bounds() == step.map.bounds()) {
        (true, _) => players.map(|(_, it)| PlacedPlayer { x: it.at.x, y: it.at.y, life: it.life }).collect(),
        (false, true) => step.options.placed.clone(),
        (false, false) => Default::default(),
    };
    step.options = Options { placed, ..app.session.options().clone() };
    (step.map, step.camera, step.overlays) = (map, camera, app.settings.overlays);
    step.settle = if keeps_players { 0 } else { step.settle };
    let speed = match app.session.speed() {
        Speed::FramesPerSecond(rate) => rate.ceil() as u32,
        Speed::FlatOut => limits::LESSON_SPEED,
    };
    app.learn.draft.lesson.iter_mut().for_each(|lesson| lesson.speed = Some(speed));
}

/// Shows another step's world.
fn turn_to(app: &mut App, index: usize) {
    let Some(step) = app.learn.draft.lesson.as_ref().and_then(|lesson| lesson.steps.get(index)).cloned()
    else {
        return;
    };
    let is_same_map = step.map == *app.session.map();
    let turn = move |app: &mut App| {
        if super::open_world(app, &step, step.options.clone()) {
            (app.learn.draft.step, app.learn.draft.keeps_players) = (index, false);
        }
    };
    if is_same_map { studio::once_world_may_end(app, turn) } else { studio::once_map_may_go(app, turn) }
}

pub fn show(app: &mut App, ctx: &egui::Context) {
    if app.learn.draft.step().is_none() {
        return;
    }
    card::frame(app, ctx).show(ctx, |ui| {
        card::foot(app).show_inside(ui, |ui| {
            let obstacle = obstacle(app);
            obstacle.iter().for_each(|cause| _ = widgets::tinted_note(ui, cause, app.palette().caution));
            ui.horizontal_wrapped(|ui| buttons(app, obstacle.as_deref(), ui))
        });
        ui.spacing_mut().scroll.floating_allocated_width = 10.0;
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            title(app, ui);
            ui.horizontal_wrapped(|ui| steps(app, ui));
            let Draft { lesson, step, keeps_players, other_tasks, .. } = &mut app.learn.draft;
            if let Some(step) = lesson.as_mut().and_then(|lesson| lesson.steps.get_mut(*step)) {
                form(step, keeps_players, ui);
                task_form::show(&mut step.task, other_tasks, app.session.options(), ui);
            }
        });
    });
}

fn title(app: &mut App, ui: &mut Ui) {
    let Draft { lesson: Some(lesson), is_fresh, .. } = &mut app.learn.draft else { return };
    widgets::section(ui, "Write a lesson");
    let edit =
        TextEdit::singleline(&mut lesson.title).hint_text("Title").char_limit(limits::LESSON_TITLE_CHARS);
    let field = widgets::field(ui, edit, "What the lesson is called. Hand-ins know it by this title");
    if std::mem::take(is_fresh) {
        field.request_focus();
    }
}

fn steps(app: &mut App, ui: &mut Ui) {
    ui.spacing_mut().item_spacing.x = 3.0;
    let (current, count) =
        (app.learn.draft.step, app.learn.draft.lesson.as_ref().map_or(0, |lesson| lesson.steps.len()));
    let chosen = (0..count)
        .filter(|&index| {
            widgets::chip(ui, index == current, &(index + 1).to_string(), "Write this step, in its own world")
        })
        .last();
    ui.end_row();
    let adds = count < limits::LESSON_STEPS
        && widgets::button(ui, "Add a step", "After this one, with the same world");
    let can_restore = app.learn.draft.removed.is_some() && count < limits::LESSON_STEPS;
    let [moves, removes, restores] = [
        (current > 0, "←", "Move this step one place earlier"),
        (count > 1, "Remove", "Delete this step"),
        (can_restore, "Put back", "The step that was removed last"),
    ]
    .map(|(is_possible, text, tip)| {
        widgets::unless(ui, (!is_possible).then_some(""), |ui| widgets::button(ui, text, tip))
    });
    if chosen.is_none() && !adds && !moves && !removes && !restores {
        return;
    }
    take_world(app);
    let Draft { lesson: Some(Lesson { steps, .. }), step, removed, other_tasks, .. } = &mut app.learn.draft
    else {
        return;
    };
    other_tasks.clear();
    if let Some((place, restored)) = removed.take_if(|_| restores) {
        let place = place.min(count);
        steps.insert(place, restored);
        *step += usize::from(place <= current);
        turn_to(app, place);
    } else if adds {
        let (text, to_try, stepper, task) = Default::default();
        steps.insert(current + 1, Step { text, to_try, stepper, task, ..steps[current].clone() });
        *step += 1;
    } else if moves {
        steps.swap(current - 1, current);
        *step -= 1;
    } else {
        if removes {
            *removed = Some((current, steps.remove(current)));
            *step = current.min(count - 2);
        }
        let next = chosen.unwrap_or(*step);
        turn_to(app, next);
    }
}

fn form(step: &mut Step, keeps_players: &mut bool, ui: &mut Ui) {
    widgets::note(ui, "The step takes the map, options, scripts, overlays and camera that the window has.");
    widgets::prose_field(
        ui,
        "What to look for",
        "Markdown: **bold**, `code`, lists and headings",
        &mut step.text,
        5,
    );
    widgets::prose_field(
        ui,
        "A thing to try",
        "What the reader should change, and watch",
        &mut step.to_try,
        2,
    );
    ui.checkbox(&mut step.is_paused, "Start paused")
        .on_hover_text("After one frame, so that there is something to see");
    ui.checkbox(keeps_players, "Start with the players where they stand now")
        .on_hover_text("Otherwise they start as the seed has it");
    let current = match step.stepper {
        None => "none",
        Some(Demonstration::Preset(name)) => name,
        Some(Demonstration::Scene(_)) => "your scene",
    };
    let presets =
        [("none", "No button")].into_iter().chain(PRESETS.iter().map(|preset| (preset.name, preset.title)));
    let tip = "What the step's button opens. For a scene of your own, place it in the stepper (Shift+F1) and add it from there";
    if let Some(index) =
        widgets::row(ui, "Stepper", tip, |ui| widgets::list(ui, "demonstration", current, presets))
    {
        step.stepper = index.checked_sub(1).map(|index| Demonstration::Preset(PRESETS[index].name));
    }
}

/// Why the draft cannot be saved yet.
fn obstacle(app: &App) -> Option<String> {
    let Draft { lesson, step: current, .. } = &app.learn.draft;
    let unfinished = |(index, step): (usize, &Step)| {
        let options = if index == *current { app.session.options() } else { &step.options };
        Some(format!("Step {}: {}.", index + 1, step.task.as_ref()?.check(options).err()?))
    };
    let lesson = lesson.as_ref()?;
    let untitled = lesson.title.trim().is_empty().then(|| "A lesson needs a title.".into());
    untitled.or_else(|| lesson.steps.iter().enumerate().find_map(unfinished))
}

fn buttons(app: &mut App, obstacle: Option<&str>, ui: &mut Ui) {
    ui.spacing_mut().item_spacing.x = 4.0;
    let title = app.learn.draft.lesson.as_ref().map(|lesson| lesson.title.clone()).unwrap_or_default();
    let (saves, hands_out) = widgets::unless(ui, obstacle, |ui| {
        let tip = "Save a copy for students, without the answers and their reasons. Mark with your own";
        (
            widgets::main_button(ui, "Save…", "One file, which needs no other"),
            widgets::button(ui, "Without answers…", tip),
        )
    });
    if saves || hands_out {
        take_world(app);
        let suggested =
            format!("{}{}.toml", file_stem(&title, "lesson"), if hands_out { "-students" } else { "" })
                .into();
        app.files.ask(
            FileRequest { title: "Save the lesson", saving: true, extensions: &["toml"], suggested },
            move |app, path| {
                let lesson = app
                    .learn
                    .draft
                    .lesson
                    .clone()
                    .map(|lesson| if hands_out { lesson.without_answers() } else { lesson });
                lesson.map_or(Ok(()), |lesson| lesson.write(path))?;
                if !hands_out {
                    app.learn.draft.saved = app.learn.draft.lesson.clone();
                }
                app.notices.tell(format!("Saved the lesson as {}", path.display()));
                Ok(())
            },
        );
    }
    if widgets::button(ui, "Close", "Put the draft away. Write a lesson brings it back") {
        take_world(app);
        app.learn.draft.is_open = false;
    }
    if widgets::button(ui, "Discard", "Start afresh. A copy of the draft goes to the data folder") {
        take_world(app);
        keep_unsaved(app);
        app.learn.draft = Draft::default();
    }
}
