//! The stepper's dialog: the picture and its switches at the left, and the two threads' steps at the right.

use super::{diagram, steps, verdict};
use crate::app::learn::stepper;
use crate::app::learn::stepper::{Cue, PRESETS, Preset, Reenactment, Setup, Stage, Stepper};
use crate::app::live::{Command, Errand};
use crate::app::ui::keys::{KeyCode, KeyPress};
use crate::app::ui::panels::controls;
use crate::app::ui::widgets::row;
use crate::app::ui::{App, style, widgets};
use crate::engine::probe::{ConflictKind, ConflictRecord};
use crate::error::Result;
use egui::{Context, Ui, vec2};

/// Seconds between two steps that are played: long enough to read one.
const PACE: f64 = 1.0;
const WIDEST: f32 = 1500.0;
/// In a lower window the dialog scrolls.
const LEAST_HEIGHT: f32 = 220.0;
const ROOM_FOR_WORDS: f32 = 420.0;
const KEYS: &str = "← and → step a thread. Space takes the suggested step, and Backspace takes one back. \
                    P plays, R starts again, S goes to the next strategy, and the digits choose a preset.";

pub struct Stepping {
    /// Its place among the presets, unless it is out of a real frame.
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
    YieldPoint(usize),
    Suggested,
    PlayOrPause,
    Back,
    /// From the first step.
    Start(Box<Setup>),
    Preset(&'static Preset),
    Close,
}

pub fn open(app: &mut App, preset: &'static Preset) {
    present(app, Stepping::of_preset(preset));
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
    let Some(mut stepping) = app.learn.stepping.take() else { return };
    let now = ctx.input(|input| input.time);
    let mut wishes = Vec::new();
    let (_, dismissed) =
        widgets::dialog(ctx, "Two threads, step by step", WIDEST, |ui| stepping.show(app, ui, &mut wishes));
    wishes.extend(dismissed.then_some(Wish::Close));

    let mut result = stepping.play(now);
    let mut closes = false;
    let (mut keys, mut clicks) = (keys.iter(), wishes.into_iter());
    // A key is read only when its turn comes, since what it means can depend on the keys before it.
    while let Some(wish) = keys.find_map(|&key| stepping.wish_of(key)).or_else(|| clicks.next()) {
        closes |= matches!(wish, Wish::Close);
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

impl Stepping {
    fn of_preset(preset: &'static Preset) -> Result<Self> {
        Ok(Self {
            preset: PRESETS.iter().position(|it| it.name == preset.name),
            story: preset.story.into(),
            script: preset.script.into(),
            stepper: Stepper::new(preset.setup())?,
            due: None,
            was_paused: true,
        })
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
        let stepper = Stepper::after(setup, &lead_up.unwrap_or_default())?;
        Ok(Self { preset: None, story, script, stepper, due: None, was_paused: true })
    }

    fn wish_of(&self, key: KeyPress) -> Option<Wish> {
        let mut setup = self.stepper.setup().clone();
        match key.code {
            _ if key.command => None,
            KeyCode::Left => Some(Wish::YieldPoint(0)),
            KeyCode::Right => Some(Wish::YieldPoint(1)),
            // A presenter's remote control sends Page Down and Page Up.
            KeyCode::Space | KeyCode::PageDown => Some(Wish::Suggested),
            KeyCode::Backspace | KeyCode::PageUp => Some(Wish::Back),
            _ if key.repeat => None,
            KeyCode::P => Some(Wish::PlayOrPause),
            KeyCode::R => Some(Wish::Start(setup.into())),
            KeyCode::S => {
                let names = stepper::strategies().map(|info| info.name);
                let next =
                    names.clone().chain(names).skip_while(|&name| name != setup.options.sync).nth(1)?;
                setup.options.sync = next.into();
                Some(Wish::Start(setup.into()))
            }
            _ => PRESETS.get(key.typed?.to_digit(10)?.checked_sub(1)? as usize).map(Wish::Preset),
        }
    }

    fn grant(&mut self, wish: Wish, now: f64) -> Result<()> {
        let was_playing = self.due.take().is_some();
        match wish {
            Wish::YieldPoint(thread) => self.stepper.advance(thread)?,
            Wish::Suggested => self.take_suggestion()?,
            Wish::PlayOrPause if was_playing => {}
            Wish::PlayOrPause => {
                if self.stepper.ending().is_some() {
                    self.stepper = Stepper::new(self.stepper.setup().clone())?;
                }
                self.due = Some(now);
            }
            Wish::Back => self.stepper = self.stepper.stepped_back()?,
            Wish::Start(setup) => self.stepper = Stepper::new(*setup)?,
            Wish::Preset(preset) => *self = Self { was_paused: self.was_paused, ..Self::of_preset(preset)? },
            Wish::Close => {}
        }
        Ok(())
    }

    fn suggestion(&self) -> Option<usize> {
        self.stepper.suggestion(&self.script)
    }

    fn take_suggestion(&mut self) -> Result<()> {
        self.suggestion().map_or(Ok(()), |thread| self.stepper.advance(thread))
    }

    fn play(&mut self, now: f64) -> Result<()> {
        if self.due.is_some_and(|due| due <= now) {
            self.due = self.suggestion().map(|_| now + PACE);
            self.take_suggestion()?;
        }
        Ok(())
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
            diagram::show(app, ui, &self.stepper);
            ui.label(egui::RichText::new(&self.story).size(15.0).line_height(Some(21.0)));
            ui.add_space(4.0);
            wishes.extend(self.switches(ui).map(|setup| Wish::Start(setup.into())));
            widgets::section(ui, "Keys");
            widgets::note(ui, KEYS);
        });

        let bare =
            style::panel(app.palette(), 0, 0).inner_margin(egui::Margin { top: 8, ..egui::Margin::ZERO });
        let foot = egui::TopBottomPanel::bottom("stepper buttons").frame(bare).show_separator_line(false);
        foot.exact_height(32.0).show_inside(right, |ui| self.transport(ui, wishes));
        wishes.extend(steps::buttons(right, &self.stepper, self.suggestion()).map(Wish::YieldPoint));
        let scroll = egui::ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true);
        scroll.max_height(whole.bottom() - 36.0 - right.cursor().top()).show(right, |ui| {
            steps::columns(ui, &self.stepper);
            verdict::show(ui, &self.stepper);
        });
    }

    /// Gives the setup if the user changed it.
    fn switches(&self, ui: &mut Ui) -> Option<Setup> {
        let (before, info) = (self.stepper.setup(), self.stepper.strategy());
        let mut setup = before.clone();
        let (options, mut strategies) = (&mut setup.options, stepper::strategies());
        let tip = "The real code that the two threads run. A change starts again (S goes to the next)";
        let items = strategies.clone().map(|info| (info.name, info.summary));
        let chosen = row(ui, "Strategy", tip, |ui| widgets::list(ui, "stepped", info.name, items));
        options.sync = chosen.and_then(|at| strategies.nth(at)).map_or(info.name, |info| info.name).into();
        widgets::note(ui, info.summary);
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
        if info.can_abort {
            let tip = "Locking the writes, validating the reads and writing back become steps of their own";
            setup.splits_commit ^= widgets::toggle(ui, setup.splits_commit, "Split commits", tip).is_some();
        }
        let switches = |setup: &Setup| (setup.lock_ordering, setup.splits_commit);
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
            });
        });
    }
}
