//! The stepper's dialog: the scene and its switches at the left, and the two threads' steps at the right.

use super::{diagram, steps, verdict};
use crate::server::Command;
use crate::server::stepper::{self, PRESETS, Preset, Setup, Stepper};
use crate::ui::keys::{KeyCode, KeyPress};
use crate::ui::widgets::{self, row};
use crate::ui::{App, style};
use egui::{Context, Ui, vec2};

/// Seconds between two steps that are played: long enough to read one.
const PACE: f64 = 1.0;
const WIDEST: f32 = 1500.0;
/// In a lower window the dialog scrolls.
const LEAST_HEIGHT: f32 = 220.0;
const ROOM_FOR_WORDS: f32 = 420.0;
const GUTTER: f32 = 20.0;
const KEYS: &str = "← and → step a thread. Space takes the suggested step, and Backspace takes one back. \
                    P plays, R starts again, S goes to the next strategy, and the digits choose a scene.";

pub struct Stepping {
    preset: &'static Preset,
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
    Close,
}

pub fn open(app: &mut App, preset: &'static Preset) {
    match Stepper::new(preset.setup()) {
        Ok(stepper) => {
            let was_paused = app.learn.stepping.as_ref().map_or(app.session.paused(), |open| open.was_paused);
            app.learn.stepping = Some(Stepping { preset, stepper, due: None, was_paused });
            app.session.send(Command::Pause(true));
        }
        Err(error) => app.notices.fail(&error),
    }
}

pub fn show(app: &mut App, ctx: &Context, keys: &[KeyPress]) {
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
    fn wish_of(&self, key: KeyPress) -> Option<Wish> {
        let mut setup = self.stepper.setup().clone();
        match key.code {
            _ if key.command => None,
            KeyCode::Left => Some(Wish::Step(0)),
            KeyCode::Right => Some(Wish::Step(1)),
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

    fn grant(&mut self, wish: Wish, now: f64) -> crate::error::Result<()> {
        let was_playing = self.due.take().is_some();
        match wish {
            Wish::Step(thread) => self.stepper.advance(thread)?,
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
            Wish::Preset(preset) => (self.preset, self.stepper) = (preset, Stepper::new(preset.setup())?),
            Wish::Close => {}
        }
        Ok(())
    }

    fn suggestion(&self) -> Option<usize> {
        self.stepper.suggestion(self.preset.script)
    }

    fn take_suggestion(&mut self) -> crate::error::Result<()> {
        self.suggestion().map_or(Ok(()), |thread| self.stepper.advance(thread))
    }

    fn play(&mut self, now: f64) -> crate::error::Result<()> {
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
        let current = PRESETS.iter().position(|preset| preset.name == self.preset.name).unwrap_or(0);
        wishes.extend(widgets::segments(ui, current, &tabs).map(|index| Wish::Preset(&PRESETS[index])));
        ui.add_space(4.0);

        let height = (ui.ctx().screen_rect().height() - 136.0).clamp(LEAST_HEIGHT, 900.0);
        let (whole, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), egui::Sense::hover());
        let (left, right) = whole.split_left_right_at_fraction(0.41);
        let mut part = |rect| ui.new_child(egui::UiBuilder::new().max_rect(rect));
        let (left, right) = (&mut part(left.with_max_x(left.right() - GUTTER)), &mut part(right));

        egui::ScrollArea::vertical().id_salt("scene").show(left, |ui| {
            diagram::show(app, ui, &self.stepper);
            ui.label(egui::RichText::new(self.preset.story).size(15.0).line_height(Some(21.0)));
            ui.add_space(4.0);
            wishes.extend(self.switches(ui).map(|setup| Wish::Start(setup.into())));
            widgets::section(ui, "Keys");
            widgets::note(ui, KEYS);
        });

        let bare =
            style::panel(app.palette(), 0, 0).inner_margin(egui::Margin { top: 8, ..egui::Margin::ZERO });
        let foot = egui::TopBottomPanel::bottom("stepper buttons").frame(bare).show_separator_line(false);
        foot.exact_height(32.0).show_inside(right, |ui| self.transport(ui, wishes));
        wishes.extend(steps::buttons(right, &self.stepper, self.suggestion()).map(Wish::Step));
        let scroll = egui::ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true);
        scroll.max_height(whole.bottom() - 36.0 - right.cursor().top()).show(right, |ui| {
            steps::columns(ui, &self.stepper);
            verdict::show(ui, &self.stepper);
        });
    }

    /// Gives the setup if the user changed it.
    fn switches(&self, ui: &mut Ui) -> Option<Setup> {
        let (mut setup, info) = (self.stepper.setup().clone(), self.stepper.strategy());
        let (options, mut changed) = (&mut setup.options, false);
        fn set<T>(changed: &mut bool, setting: &mut T, chosen: Option<T>) {
            *changed |= chosen.map(|chosen| *setting = chosen).is_some();
        }
        let strategies = stepper::strategies().map(|info| (info.name, info.summary));
        let tip = "The real code that the two threads run. A change starts again (S goes to the next)";
        let chosen =
            row(ui, "Strategy", tip, |ui| widgets::list(ui, "stepped", info.name, strategies.clone()));
        set(
            &mut changed,
            &mut options.sync,
            chosen.and_then(|at| Some(strategies.clone().nth(at)?.0.into())),
        );
        widgets::note(ui, info.summary);
        if info.uses_stm {
            let tip = "When conflicts are found, and what a writer does about readers";
            let chosen = row(ui, "Protocol", tip, |ui| widgets::choice(ui, "stepped protocol", options.stm));
            set(&mut changed, &mut options.stm, chosen);
            let tip = "What one ownership record guards";
            let chosen =
                row(ui, "Granularity", tip, |ui| widgets::choice(ui, "stepped grain", options.granularity));
            set(&mut changed, &mut options.granularity, chosen);
            let tip = "Which of two transactions gives way";
            let chosen =
                row(ui, "Contention", tip, |ui| widgets::choice(ui, "stepped manager", options.contention));
            set(&mut changed, &mut options.contention, chosen);
            let tip = "A conflict reruns the action only from the sub-action that it touched";
            let chosen = widgets::toggle(ui, options.partial_rollback, "Partial rollback", tip);
            set(&mut changed, &mut options.partial_rollback, chosen);
        }
        if self.stepper.setup().heeds_lock_ordering() {
            let tip =
                "On, every action takes its leaves in the tree's order. Off, it takes its own leaf first";
            let chosen = widgets::toggle(ui, setup.lock_ordering, "Lock ordering", tip);
            set(&mut changed, &mut setup.lock_ordering, chosen);
        }
        changed.then_some(setup)
    }

    fn transport(&self, ui: &mut Ui, wishes: &mut Vec<Wish>) {
        ui.horizontal(|ui| {
            let is_narrow = ui.available_width() < ROOM_FOR_WORDS;
            let play = if self.due.is_some() { "Pause" } else { "Play" };
            let plays = widgets::main_button(ui, play, "Take the suggested steps, one a second (P)");
            wishes.extend(plays.then_some(Wish::PlayOrPause));
            let (has_begun, again) = (!self.stepper.entries().is_empty(), self.stepper.setup().clone());
            for (text, tip, is_possible, wish) in [
                (
                    if is_narrow { "Step" } else { "Suggested step" },
                    "The one that is outlined (Space)",
                    self.suggestion().is_some(),
                    Wish::Suggested,
                ),
                ("Back", "Take back the last step (Backspace)", has_begun, Wish::Back),
                (
                    if is_narrow { "Again" } else { "Start again" },
                    "Take back every step (R)",
                    has_begun,
                    Wish::Start(again.into()),
                ),
            ] {
                let button = ui.add_enabled(is_possible, egui::Button::new(text));
                wishes
                    .extend(button.on_hover_text(tip).on_disabled_hover_text(tip).clicked().then_some(wish));
            }
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                wishes.extend(widgets::button(ui, "Close", "Back to the world (Esc)").then_some(Wish::Close));
            });
        });
    }
}
