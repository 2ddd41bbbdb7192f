//! The stepper's dialog: the picture and the strategy's code at the left, and the threads' steps at the right.

use super::{diagram, listing, scene_form, steps, verdict};
use crate::app::learn::explorer::Failure;
use crate::app::learn::lesson::Demonstration;
use crate::app::learn::stepper;
use crate::app::learn::stepper::{
    Cue, Detail, PRESETS, Preset, Reenactment, SceneFile, Setup, Stage, Stepper, cues_of,
};
use crate::app::live::{Command, Errand};
use crate::app::ui::keys::{KeyCode, KeyPress};
use crate::app::ui::panels::controls;
use crate::app::ui::widgets::row;
use crate::app::ui::{App, capture, export, markdown, style, widgets, words};
use crate::engine::config::Role;
use crate::engine::probe::{ConflictKind, ConflictRecord};
use crate::error::{Error, Result};
use egui::{Context, Ui, vec2};

/// Seconds between two steps that are played: long enough to read one.
const PACE: f64 = 1.0;
const TITLE: &str = "Threads, step by step";
const WIDEST: f32 = 1500.0;
/// In a lower window the dialog scrolls.
const LEAST_HEIGHT: f32 = 220.0;
const ROOM_FOR_WORDS: f32 = 500.0;
const KEYS: &str = "The arrow keys step a thread. Space takes the suggested step, and Backspace takes one back. \
                    P plays, R starts again, S goes to the next strategy, and the digits choose a preset.";

pub struct Stepping {
    /// Its place among the presets, if it is one.
    preset: Option<usize>,
    story: String,
    script: Vec<Cue>,
    pub stepper: Stepper,
    /// While the suggested steps are being played: when the next is due.
    due: Option<f64>,
    /// The world behind the dialog is paused meanwhile.
    was_paused: bool,
}

enum Wish {
    Step(usize),
    Suggested,
    PlayOrPause,
    Back,
    /// From the first step.
    Start(Box<Setup>),
    Preset(&'static Preset),
    Export,
    Screenshot,
    AddToLesson,
    Close,
}

pub fn open(app: &mut App, preset: &'static Preset) {
    present(app, Stepping::of_preset(preset));
}

/// A scene runs under the strategy that the world has now, which may be the student's own.
pub fn open_demonstration(app: &mut App, demonstration: &Demonstration) {
    let stepping = match demonstration {
        Demonstration::Preset(name) => Stepping::of_preset(Preset::named(name).unwrap_or(&PRESETS[0])),
        Demonstration::Scene(scene) => {
            scene.setup(app.session.options()).map_err(Error::refused).and_then(|setup| {
                Stepping::after(
                    setup,
                    scene.story.clone(),
                    cues_of(&scene.order),
                    if scene.opens { &scene.order } else { &[] },
                )
            })
        }
    };
    present(app, stepping);
}

pub fn open_failure(app: &mut App, Failure { setup, order, cause, .. }: &Failure) {
    let story = format!(
        "The explorer found this order of steps. {} Go back, or press Play to watch it happen.",
        words::sentence(cause)
    );
    present(app, Stepping::after(setup.clone(), story, cues_of(order), order));
}

/// The server has the frame in its history, so it is asked to work out how the conflict came about.
pub fn open_conflict(app: &mut App, frame: u64, conflict: ConflictRecord) {
    let (sender, receiver) = crossbeam::channel::bounded(1);
    app.learn.awaited = Some(receiver);
    app.send_while_holding(Command::Errand(Errand::new(move |server| {
        Reenactment::of(server, frame, &conflict).map(|found| _ = sender.send(found))
    })));
}

fn present(app: &mut App, stepping: Result<Stepping>) {
    match stepping {
        Ok(stepping) => {
            let was_paused = app.learn.stepping.as_ref().map_or(app.session.paused(), |open| open.was_paused);
            app.learn.stepping = Some(Stepping { was_paused, ..stepping });
            app.send_while_holding(Command::Pause(true));
        }
        Err(error) => app.notices.fail(&error),
    }
}

pub fn show(app: &mut App, ctx: &Context, keys: &[KeyPress]) {
    if let Some(found) = app.learn.awaited.as_ref().and_then(|awaited| awaited.try_recv().ok()) {
        present(app, Stepping::of_conflict(found));
    }
    let Some(mut stepping) = app.learn.stepping.take_if(|_| !app.files.is_open()) else { return };
    let now = ctx.input(|input| input.time);
    let mut wishes = Vec::new();
    let (_, dismissed) = widgets::dialog(ctx, TITLE, WIDEST, |ui| stepping.show(app, ui, &mut wishes));
    wishes.extend(dismissed.then_some(Wish::Close));

    stepping.play(now);
    let (mut result, mut closes) = (Ok(()), false);
    let is_typing = ctx.wants_keyboard_input();
    let (mut keys, mut clicks) = (keys.iter().filter(|_| !is_typing), wishes.into_iter());
    // A key is read only when its turn comes, since what it means can depend on the keys before it.
    while let Some(wish) = keys.find_map(|&key| stepping.wish_of(key)).or_else(|| clicks.next()) {
        closes |= matches!(wish, Wish::Close | Wish::AddToLesson);
        match wish {
            Wish::Export => export::ask_for(app, "Export the steps", picture),
            Wish::Screenshot => export::ask_for_screenshot(app),
            Wish::AddToLesson => {
                let scene = SceneFile::of(stepping.stepper.setup());
                let scene =
                    scene.map(|scene| scene.told(String::new(), stepping.stepper.choices().into(), false));
                app.learn
                    .draft
                    .step()
                    .into_iter()
                    .for_each(|step| step.stepper = scene.clone().map(Demonstration::Scene));
            }
            _ => {}
        }
        result = result.and_then(|()| stepping.grant(wish, now));
        ctx.request_repaint();
    }
    if let Some(due) = stepping.due {
        ctx.request_repaint_after_secs(if due - now < PACE { (due - now) as f32 } else { 0.0 });
    }
    if closes || result.inspect_err(|error| app.notices.fail(error)).is_err() {
        // Only a world that was running is told to run: that command also leaves a rewound frame.
        if !stepping.was_paused {
            app.session.send(Command::Pause(false));
        }
    } else {
        app.learn.stepping = Some(stepping);
    }
}

/// Every step, however many there are.
fn picture(app: &mut App) -> Result<crate::services::picture::Picture> {
    let stepping = app.learn.stepping.take().ok_or_else(|| Error::refused("the stepper is closed"))?;
    let (stepper, room) =
        (&stepping.stepper, vec2(1200.0, 900.0 + 60.0 * stepping.stepper.entries().len() as f32));
    let picture = capture::picture(app, room, |app, ui| {
        let name = stepping.preset.map_or(TITLE, |preset| PRESETS[preset].title);
        let setup = stepper.setup();
        let order =
            if setup.heeds_lock_ordering() && !setup.lock_ordering { " without lock ordering" } else { "" };
        ui.heading(format!("{name}, under {}{order}", words::file_name(&setup.options.sync)));
        let whole = ui.available_rect_before_wrap();
        let [mut left, mut right] = widgets::panes(ui, whole, 0.4 * whole.width());
        diagram::show(app, &mut left, stepper);
        listing::code(&mut left, stepper);
        steps::buttons(&mut right, stepper, None);
        listing::sets(&mut right, stepper);
        steps::columns(&mut right, stepper);
        verdict::show(&mut right, stepper);
        ui.advance_cursor_after_rect(left.min_rect().union(right.min_rect()));
    });
    app.learn.stepping = Some(stepping);
    Ok(picture)
}

impl Stepping {
    fn after(setup: Setup, story: String, script: Vec<Cue>, taken: &[usize]) -> Result<Self> {
        Ok(Self {
            preset: None,
            story,
            script,
            stepper: Stepper::after(setup, taken)?,
            due: None,
            was_paused: true,
        })
    }

    fn of_preset(preset: &'static Preset) -> Result<Self> {
        let stepping = Self::after(preset.setup(), preset.story.into(), preset.script.into(), &[])?;
        Ok(Self { preset: PRESETS.iter().position(|it| it.name == preset.name), ..stepping })
    }

    fn of_conflict(Reenactment { setup, lead_up, script }: Reenactment) -> Result<Self> {
        let mut story = String::new();
        if let Stage::Excerpt(excerpt) = &setup.stage {
            let ([ours, theirs], [core, other]) =
                (excerpt.requests.map(|it| it.player.id().0), excerpt.cores);
            let (was, will) = match excerpt.kind {
                ConflictKind::Wait => ("waited for", "has to wait"),
                ConflictKind::Abort(_) => ("was aborted by", "is aborted"),
            };
            story = format!(
                "In frame {}, player {ours} on core {core} {was} player {theirs} on core {other}. Here they are threads 0 and 1. ",
                excerpt.frame
            );
            story += &match lead_up {
                Some(_) => format!("They have been stepped to just before that: at its next step, thread 0 {will}."),
                None => "Alone, these two actions do not collide in that way, so a third must have had a part in it.".into(),
            };
        }
        Self::after(setup, story, script, &lead_up.unwrap_or_default())
    }

    fn wish_of(&self, key: KeyPress) -> Option<Wish> {
        let mut setup = self.stepper.setup().clone();
        match key.code {
            _ if export::PICTURE_KEY.matches(key) => Some(Wish::Export),
            _ if export::SCREENSHOT_KEY.matches(key) => Some(Wish::Screenshot),
            _ if key.command => None,
            KeyCode::Left => Some(Wish::Step(0)),
            KeyCode::Right => Some(Wish::Step(1)),
            KeyCode::Up => Some(Wish::Step(2)),
            KeyCode::Down => Some(Wish::Step(3)),
            // A presenter's remote control sends Page Down and Page Up.
            KeyCode::Space | KeyCode::PageDown => Some(Wish::Suggested),
            KeyCode::Backspace | KeyCode::PageUp => Some(Wish::Back),
            _ if key.repeat => None,
            KeyCode::P => Some(Wish::PlayOrPause),
            KeyCode::R => Some(Wish::Start(setup.into())),
            KeyCode::S => {
                let names = stepper::strategies().map(|info| info.name);
                let next = names
                    .clone()
                    .skip_while(|&name| name != setup.options.sync)
                    .skip(1)
                    .chain(names)
                    .next()?;
                setup.options.choose(Role::Strategy, next, None);
                Some(Wish::Start(setup.into()))
            }
            _ => PRESETS.get(key.typed?.to_digit(10)?.checked_sub(1)? as usize).map(Wish::Preset),
        }
    }

    fn grant(&mut self, wish: Wish, now: f64) -> Result<()> {
        let was_playing = self.due.take().is_some();
        match wish {
            Wish::Step(thread) => self.stepper.advance(thread),
            Wish::Suggested => self.take_suggestion(),
            Wish::PlayOrPause if was_playing => {}
            Wish::PlayOrPause => {
                if self.stepper.ending().is_some() {
                    self.stepper = Stepper::new(self.stepper.setup().clone())?;
                }
                self.due = Some(now);
            }
            Wish::Back => self.stepper = self.stepper.stepped_back()?,
            Wish::Start(setup) => {
                if matches!((&setup.stage, &self.stepper.setup().stage), (Stage::Scene(new), Stage::Scene(old)) if new != old)
                {
                    (self.preset, self.story, self.script) =
                        (None, "A scene of your own.".into(), Vec::new());
                }
                self.stepper = Stepper::new(*setup)?;
            }
            Wish::Preset(preset) => *self = Self { was_paused: self.was_paused, ..Self::of_preset(preset)? },
            Wish::Export | Wish::Screenshot | Wish::AddToLesson | Wish::Close => {}
        }
        Ok(())
    }

    fn suggestion(&self) -> Option<usize> {
        self.stepper.suggestion(&self.script)
    }

    fn take_suggestion(&mut self) {
        self.suggestion().into_iter().for_each(|thread| self.stepper.advance(thread));
    }

    fn play(&mut self, now: f64) {
        if self.due.is_some_and(|due| due <= now) {
            self.due = self.suggestion().map(|_| now + PACE);
            self.take_suggestion();
        }
    }

    fn show(&self, app: &mut App, ui: &mut Ui, wishes: &mut Vec<Wish>) {
        let tips: Vec<_> =
            (1..).zip(PRESETS).map(|(key, preset)| format!("{} ({key})", preset.story)).collect();
        let tabs: Vec<_> =
            PRESETS.iter().zip(&tips).map(|(preset, tip)| (preset.title, tip.as_str())).collect();
        let current = self.preset.unwrap_or(PRESETS.len());
        wishes.extend(widgets::segments(ui, current, &tabs).map(|index| Wish::Preset(&PRESETS[index])));
        ui.add_space(4.0);

        let height = (ui.ctx().screen_rect().height() - 136.0).clamp(LEAST_HEIGHT, 900.0);
        let (whole, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), egui::Sense::hover());
        let [left, right] = &mut widgets::panes(ui, whole, 0.38 * whole.width());

        egui::ScrollArea::vertical().show(left, |ui| {
            let mut setup = self.stepper.setup().clone();
            let dragged = diagram::show(app, ui, &self.stepper);
            // A script is long, and matters more than the story.
            let is_script = setup.options.scripts.sync.is_some();
            if is_script {
                listing::code(ui, &self.stepper);
            }
            markdown::show(ui, &self.story, 14.0);
            if !is_script {
                listing::code(ui, &self.stepper);
            }
            wishes.extend(self.switches(app, ui).map(|setup| Wish::Start(setup.into())));
            if let Stage::Scene(before) = &self.stepper.setup().stage {
                let mut scene = dragged.and_then(|(from, to)| scene_form::dragged(before, from, to)).unwrap_or(before.clone());
                egui::CollapsingHeader::new("Place the players").show_unindented(ui, |ui| scene_form::show(&mut scene, ui));
                if scene != *before && scene.check().is_ok() {
                    setup.stage = Stage::Scene(scene);
                    wishes.push(Wish::Start(setup.into()));
                }
                let tip = "The step's button will open this scene under the lesson's strategy, and suggest the steps that you have taken";
                let adds = app.learn.draft.step().is_some() && widgets::button(ui, "Add to the lesson", tip);
                wishes.extend(adds.then_some(Wish::AddToLesson));
            }
            widgets::section(ui, "Keys");
            widgets::note(ui, KEYS);
        });

        let bare =
            style::panel(app.palette(), 0, 0).inner_margin(egui::Margin { top: 8, ..egui::Margin::ZERO });
        let foot = egui::TopBottomPanel::bottom("stepper buttons").frame(bare).show_separator_line(false);
        foot.exact_height(32.0).show_inside(right, |ui| self.transport(ui, wishes));
        wishes.extend(steps::buttons(right, &self.stepper, self.suggestion()).map(Wish::Step));
        listing::sets(right, &self.stepper);
        let scroll = egui::ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true);
        scroll.max_height(whole.bottom() - 36.0 - right.cursor().top()).show(right, |ui| {
            steps::columns(ui, &self.stepper);
            verdict::show(ui, &self.stepper);
        });
    }

    /// Gives the setup if the user changed it.
    fn switches(&self, app: &App, ui: &mut Ui) -> Option<Setup> {
        let (before, info, world) = (self.stepper.setup(), self.stepper.strategy(), app.session.options());
        let mut setup = before.clone();
        let (options, tip) = (
            &mut setup.options,
            "The real code that the threads run. A change starts again (S goes to the next)",
        );
        let own = world
            .scripts
            .sync
            .iter()
            .map(|_| (words::file_name(&world.sync), "The script that the world runs"));
        let items = stepper::strategies().map(|info| (info.name, info.summary)).chain(own);
        if let Some(at) = row(ui, "Strategy", tip, |ui| {
            widgets::list(ui, "stepped", words::file_name(&options.sync), items)
        }) {
            match stepper::strategies().nth(at) {
                Some(info) => options.choose(Role::Strategy, info.name, None),
                None => options.choose(Role::Strategy, &world.sync, world.scripts.sync.clone()),
            }
        }
        if info.uses_stm {
            for control in
                [controls::protocol, controls::granularity, controls::contention, controls::partial_rollback]
            {
                control(ui, options).into_iter().for_each(|switch| switch.apply_to(options));
            }
        }
        if before.heeds_lock_ordering() {
            let tip =
                "On, every action takes its leaves in the tree's order. Off, it takes its own leaf first";
            setup.lock_ordering ^= widgets::toggle(ui, setup.lock_ordering, "Lock ordering", tip).is_some();
        }
        let details = [
            ("Accesses", "Each query, read, write, lock and commit is a step"),
            (
                "Split commits",
                "Locking the writes, validating the reads and writing back become steps of their own",
            ),
            ("Atomics", "Every atomic operation is a step too"),
        ];
        let chosen = row(ui, "Steps", "How fine the steps are", |ui| {
            widgets::segments(ui, setup.detail as usize, &details)
        });
        setup.detail =
            chosen.map_or(setup.detail, |index| [Detail::Accesses, Detail::Commits, Detail::Atomics][index]);
        let switches = |setup: &Setup| (setup.lock_ordering, setup.detail);
        (setup.options != before.options || switches(&setup) != switches(before)).then_some(setup)
    }

    fn transport(&self, ui: &mut Ui, wishes: &mut Vec<Wish>) {
        ui.horizontal(|ui| {
            let is_narrow = ui.available_width() < ROOM_FOR_WORDS;
            let play = if self.due.is_some() { "Pause" } else { "Play" };
            let plays = widgets::main_button(ui, play, "Take the suggested steps, one a second (P)");
            wishes.extend(plays.then_some(Wish::PlayOrPause));
            let (step, again) = if is_narrow { ("Step", "Again") } else { ("Suggested step", "Start again") };
            let is_over = self.suggestion().is_none().then_some("No step is left");
            let is_new = self.stepper.entries().is_empty().then_some("No step has been taken");
            for (text, tip, obstacle, wish) in [
                (step, "The one that is outlined (Space)", is_over, Wish::Suggested),
                ("Back", "Take back the last step (Backspace)", is_new, Wish::Back),
                (again, "Take back every step (R)", is_new, Wish::Start(self.stepper.setup().clone().into())),
            ] {
                wishes.extend(
                    widgets::unless(ui, obstacle, |ui| widgets::button(ui, text, tip)).then_some(wish),
                );
            }
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                wishes.extend(widgets::button(ui, "Close", "Back to the world (Esc)").then_some(Wish::Close));
                let tip = format!("Every step, as PNG or SVG ({})", export::PICTURE_KEY);
                wishes.extend((!is_narrow && widgets::button(ui, "Export…", &tip)).then_some(Wish::Export));
            });
        });
    }
}
