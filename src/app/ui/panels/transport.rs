//! Pause, step, restart and speed, with the frame counter and the audit's badge.

use crate::app::live::{Command, Speed};
use crate::app::ui::time::slow_motion;
use crate::app::ui::{App, studio, style, widgets, words};
use crate::engine::server::{Change, Switch};
use egui::{RichText, Shape, Ui, vec2};

/// Frames a second. Past the last comes flat out.
const SPEEDS: [f64; 9] = [1.0, 2.0, 5.0, 10.0, 20.0, 30.0, 60.0, 120.0, 250.0];

/// With less room than this after the buttons, the speed and the badge go without their words.
const ROOM_FOR_WORDS: f32 = 600.0;
/// With less, that button would push the frame counter onto a second line.
const ROOM_FOR_SLOW_MOTION: f32 = 330.0;

pub fn restart(app: &mut App) {
    studio::once_world_may_end(app, |app| _ = app.session.change(Change::Restart));
}

pub fn toggle_pause(app: &mut App) {
    app.session.send(Command::Pause(!app.session.paused()));
}

fn notch(speed: Speed) -> usize {
    match speed {
        Speed::FramesPerSecond(rate) => SPEEDS.partition_point(|&notch| notch < rate),
        Speed::FlatOut => SPEEDS.len(),
    }
}

fn set_notch(app: &mut App, notch: usize) {
    app.session
        .send(Command::Speed(SPEEDS.get(notch).map_or(Speed::FlatOut, |&rate| Speed::FramesPerSecond(rate))));
}

pub fn step_speed(app: &mut App, steps: isize) {
    set_notch(app, notch(app.session.speed()).saturating_add_signed(steps));
}

pub fn show(app: &mut App, ui: &mut Ui) {
    ui.add_space(10.0);
    ui.spacing_mut().item_spacing.x = 4.0;
    let (icon, tip) =
        if app.session.paused() { (Icon::Run, "Run (Space)") } else { (Icon::Pause, "Pause (Space)") };
    if icon_button(ui, icon, tip) {
        toggle_pause(app);
    }
    if icon_button(ui, Icon::Step, "Step one frame (.)") {
        app.session.send(Command::Step);
    }
    let tip = "Slow motion: play this frame over many seconds (F3)";
    let has_room = ui.available_size_before_wrap().x >= ROOM_FOR_SLOW_MOTION;
    if has_room && icon_button(ui, Icon::SlowMotion, tip) {
        slow_motion::toggle(app);
    }
    if icon_button(ui, Icon::Restart, "Restart with the same seed (R)") {
        restart(app);
    }
    ui.spacing_mut().item_spacing.x = 10.0;
    ui.add_space(8.0);
    let is_wide = ui.available_size_before_wrap().x >= ROOM_FOR_WORDS;
    speed(app, ui, is_wide);
    let room = vec2(ui.available_size_before_wrap().x.max(if is_wide { 0.0 } else { 150.0 }), 24.0);
    ui.allocate_ui_with_layout(room, egui::Layout::right_to_left(egui::Align::Center), |ui| {
        audit_badge(app, ui, is_wide);
        let frame = widgets::bold(format!("Frame {}", words::count(app.shown().frame)));
        ui.label(frame).on_hover_text(format!("The world's hash is {:016x}", app.shown().world_hash));
        if let Some(machine) = app.session.options().simulate.name() {
            let (palette, text) = (app.palette(), if is_wide { format!("SIMULATED: {machine}") } else { "SIM".into() });
            let badge = egui::Button::new(widgets::bold(text).color(palette.panel)).fill(palette.simulated);
            let tip = "The threads run on simulated cores, so every time shown is a model's. Click to see the switch";
            if ui.add(badge.corner_radius(12).truncate()).on_hover_text(tip).clicked() {
                (app.side_tab, app.settings.side_panel) = (super::SIDE_TABS[0].name, true);
            }
        }
    });
}

fn speed(app: &mut App, ui: &mut Ui, is_wide: bool) {
    const TIP: &str = "How fast the world is played (Page Up, Page Down)";
    let mut chosen = notch(app.session.speed());
    let size = vec2(if is_wide { 110.0 } else { 56.0 }, 24.0);
    ui.spacing_mut().slider_width = size.x;
    // With its size known, it can wrap to the next line.
    let slider = ui.allocate_ui_with_layout(size, egui::Layout::left_to_right(egui::Align::Center), |ui| {
        widgets::slider(ui, egui::Slider::new(&mut chosen, 0..=SPEEDS.len()))
    });
    if slider.inner.on_hover_text(TIP).changed() {
        set_notch(app, chosen);
    }
    if !is_wide {
        return;
    }
    let text = match (app.session.speed(), app.session.rate()) {
        _ if app.session.paused() => "Paused".into(),
        (Speed::FramesPerSecond(asked), Some(real)) if real < asked * 0.8 => {
            format!("Only {} of {asked} a second", words::amount(real))
        }
        (Speed::FramesPerSecond(1.0), _) => "1 frame a second".into(),
        (Speed::FramesPerSecond(asked), _) => format!("{asked} frames a second"),
        (Speed::FlatOut, Some(real)) => format!("Flat out: {} a second", words::amount(real)),
        (Speed::FlatOut, None) => "Flat out".into(),
    };
    ui.add(egui::Label::new(RichText::new(text).color(app.palette().muted)).extend()).on_hover_text(TIP);
}

fn audit_badge(app: &mut App, ui: &mut Ui, is_wide: bool) {
    let (palette, on) = (app.palette(), app.session.options().audit);
    let (text, colour, tip) = match app.shown().audit.as_ref().filter(|_| on) {
        None if on => ("Audit on".into(), palette.muted, "No frame has been checked yet.".into()),
        None => (
            "Audit off".into(),
            palette.muted,
            "The audit checks every frame against a serial replay.".into(),
        ),
        Some(audit) if audit.frames_failed > 0 => (
            format!(
                "✗ Audit: {} of {} failed",
                words::count(audit.frames_failed),
                words::count(audit.frames_checked)
            ),
            palette.alarm,
            format!(
                "{}.",
                words::capitalised(
                    audit.first_failure.as_deref().unwrap_or("frames differed from their replay")
                )
            ),
        ),
        Some(audit) => (
            format!("✓ Audit: {} passed", words::count(audit.frames_checked)),
            palette.good,
            "Every frame gave the same world as its actions run one at a time.".into(),
        ),
    };
    let text = text.split(':').next().filter(|_| !is_wide).unwrap_or(&text);
    let badge =
        egui::Button::new(RichText::new(text).color(colour)).fill(colour.faded(0.12)).corner_radius(12);
    if ui
        .add(badge)
        .on_hover_text(format!("{tip} Click to turn it {}.", if on { "off" } else { "on" }))
        .clicked()
    {
        app.session.switch(Switch::Audit(!on));
    }
}

#[derive(Clone, Copy)]
pub enum Icon {
    Run,
    Pause,
    Step,
    SlowMotion,
    Restart,
}

pub fn icon_button(ui: &mut Ui, icon: Icon, tip: &str) -> bool {
    let response = ui.add(egui::Button::new("").min_size(vec2(34.0, 24.0))).on_hover_text(tip);
    let (painter, ink) = (ui.painter(), style::palette(ui).text);
    let at = |x: f32, y: f32| response.rect.center() + vec2(x, y);
    let bar = |x: f32, width: f32| {
        painter.rect_filled(egui::Rect::from_min_max(at(x, -5.5), at(x + width, 5.5)), 1, ink)
    };
    let triangle = |corners: [egui::Pos2; 3]| {
        painter.add(Shape::convex_polygon(corners.into(), ink, egui::Stroke::NONE))
    };
    match icon {
        Icon::Run => _ = triangle([at(-4.0, -6.0), at(6.0, 0.0), at(-4.0, 6.0)]),
        Icon::Pause => _ = (bar(-5.0, 3.5), bar(1.5, 3.5)),
        Icon::Step => _ = (triangle([at(-5.5, -5.5), at(2.5, 0.0), at(-5.5, 5.5)]), bar(3.0, 2.5)),
        Icon::SlowMotion => {
            painter.circle_stroke(at(0.0, 0.0), 7.0, (1.4, ink));
            triangle([at(-2.0, -3.8), at(4.0, 0.0), at(-2.0, 3.8)]);
        }
        Icon::Restart => {
            let round =
                (0..=20).map(|step| at(0.0, 0.5) + 5.0 * egui::Vec2::angled(-1.6 + step as f32 * 0.25));
            painter.add(Shape::line(round.collect(), (1.8, ink)));
            triangle([at(0.5, -8.0), at(0.5, -1.0), at(-4.0, -4.5)]);
        }
    }
    response.clicked()
}
