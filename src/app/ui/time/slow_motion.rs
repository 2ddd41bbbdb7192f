//! Plays the request stage of the frame on the screen over many seconds.

use super::LANES;
use crate::app::live::Command;
use crate::app::ui::panels::transport::{Icon, icon_button};
use crate::app::ui::{App, style, widgets, words};
use crate::engine::probe::{FrameDetail, Snapshot};
use crate::engine::world::{Point, Rect};
use crate::services::picture::{Instant, Picture, Scene, Size, conflict_place};
use egui::{Context, RichText, Ui, vec2};
use std::sync::Arc;

/// Each with the seconds for which the median action is on the screen.
const PACES: [(&str, f64); 3] = [("Slow", 2.0), ("Medium", 0.6), ("Fast", 0.08)];
/// The lanes begin by showing so many seconds' worth.
const SECONDS_IN_LANES: f64 = 24.0;
/// World units from the middle of a crowd to its edge.
const CROWD: i32 = 72;
/// A narrower map has no room for the bar's words.
const ROOM_FOR_WORDS: f32 = 760.0;

pub struct SlowMotion {
    snapshot: Arc<Snapshot>,
    ns: f64,
    /// The request stage's.
    length_ns: f64,
    action_ns: f64,
    pace: usize,
    is_playing: bool,
    /// On the window's clock, when `ns` was last moved on.
    moved_at: Option<f64>,
}

impl SlowMotion {
    fn instant(&self) -> Instant {
        Instant { ns: self.ns, ns_per_second: self.action_ns / PACES[self.pace].1 }
    }
}

pub fn instant(app: &App) -> Option<Instant> {
    app.time.slow_motion.as_ref().filter(|it| Arc::ptr_eq(&it.snapshot, app.shown())).map(SlowMotion::instant)
}

/// From the instant on the screen to the request stage's end, one for each `delay` at the chosen pace.
pub fn pictures(
    app: &App,
    size: Size,
    delay: std::time::Duration,
) -> Option<impl Iterator<Item = Picture> + use<>> {
    let (first, length_ns) = (instant(app)?, app.time.slow_motion.as_ref()?.length_ns);
    let (snapshot, Scene { overlays, theme, .. }) = (app.shown().clone(), app.scene());
    let (shown, start_ns) =
        (app.canvas.framed(snapshot.map.bounds()), if first.ns < length_ns { first.ns } else { 0.0 });
    let times_ns =
        (0..).map(move |picture| start_ns + f64::from(picture) * delay.as_secs_f64() * first.ns_per_second);
    Some(times_ns.take_while(move |&ns| ns <= length_ns).map_while(move |ns| {
        Picture::new(
            &Scene { overlays, theme, instant: Some(Instant { ns, ..first }), ..Scene::of(&snapshot) },
            shown,
            size,
        )
        .ok()
    }))
}

fn is_timed(detail: &Arc<FrameDetail>) -> bool {
    !detail.stages.is_empty() && !detail.actions.is_empty()
}

/// A frame without a record, such as one just after a switch, cannot be played. The next one is then run for it.
pub fn toggle(app: &mut App) {
    if app.time.slow_motion.take().is_some() {
        app.time.lanes.show_span(None);
    } else if app.shown().detail.as_ref().is_some_and(is_timed) || app.session.view().rewound.is_some() {
        begin(app);
    } else {
        app.session.send(Command::Step);
        app.time.awaits_slow_motion = true;
    }
}

fn begin(app: &mut App) {
    let snapshot = app.shown().clone();
    let Some((stats, detail)) =
        snapshot.stats.as_ref().zip(snapshot.detail.as_ref().filter(|it| is_timed(it)))
    else {
        return app.notices.tell("No action of this frame was recorded, so there is nothing to play.");
    };
    let mut times_ns =
        Vec::from_iter(detail.actions.iter().map(|action| action.time_ns.end - action.time_ns.start));
    times_ns.sort_unstable();
    let (length_ns, action_ns) = (stats.request_ns as f64, times_ns[times_ns.len() / 2].max(1) as f64);
    super::lanes::grow_dock(app, stats.threads.len());
    app.select(None);
    app.hold(snapshot.clone());
    app.dock_tab = Some(LANES);
    if let Some(place) = crowd_of_conflicts(&snapshot).filter(|_| app.canvas.camera.is_fitted()) {
        app.canvas.look_at_once_laid_out(place);
    }
    let motion =
        SlowMotion { snapshot, ns: 0.0, length_ns, action_ns, pace: 1, is_playing: true, moved_at: None };
    app.time.lanes.show_span(Some(SECONDS_IN_LANES * motion.instant().ns_per_second));
    app.time.slow_motion = Some(motion);
}

/// A box round the thickest crowd of the frame's conflicts, if there is one.
fn crowd_of_conflicts(snapshot: &Snapshot) -> Option<Rect> {
    let conflicts = &snapshot.detail.as_ref()?.conflicts;
    let places: Vec<_> = conflicts.iter().filter_map(|conflict| conflict_place(snapshot, conflict)).collect();
    let near = |centre: Point| places.iter().filter(move |at| centre.body().grown(CROWD).contains(**at));
    let centre = places.iter().step_by(places.len() / 64 + 1).max_by_key(|&&at| near(at).count())?;
    near(*centre).map(|at| at.body()).reduce(Rect::union).filter(|_| near(*centre).count() >= 8)
}

/// It ends when another frame comes on the screen.
pub fn update(app: &mut App, ctx: &Context) {
    if app.session.caught_up() && std::mem::take(&mut app.time.awaits_slow_motion) {
        begin(app);
    }
    if app.time.slow_motion.is_some() && instant(app).is_none() {
        toggle(app);
    }
    let Some(motion) = &mut app.time.slow_motion else { return };
    let now = ctx.input(|input| input.time);
    let seconds = motion.moved_at.replace(now).map_or(0.0, |then| (now - then).min(0.25));
    if motion.is_playing {
        motion.ns = (motion.ns + seconds * motion.instant().ns_per_second).min(motion.length_ns);
        motion.is_playing = motion.ns < motion.length_ns;
        ctx.request_repaint();
    }
}

/// Floats over the top of the map.
pub fn bar(app: &mut App, ctx: &Context) {
    let (map, palette) = (app.canvas.rect(), app.palette());
    let Some(motion) = &mut app.time.slow_motion else { return };
    let area = egui::Area::new(egui::Id::new("slow motion"))
        .order(egui::Order::Middle)
        .pivot(egui::Align2::CENTER_TOP);
    let shown = area.fixed_pos(map.center_top() + vec2(0.0, 8.0)).show(ctx, |ui| {
        style::floating(palette)
            .show(ui, |ui| ui.horizontal(|ui| controls(motion, ui, map.width() >= ROOM_FOR_WORDS)).inner)
    });
    if shown.inner.inner {
        toggle(app);
    }
}

/// Says whether the user has closed it.
fn controls(motion: &mut SlowMotion, ui: &mut Ui, is_wide: bool) -> bool {
    ui.spacing_mut().item_spacing.x = 6.0;
    let (icon, tip) =
        if motion.is_playing { (Icon::Pause, "Hold this instant") } else { (Icon::Run, "Play on") };
    if icon_button(ui, icon, tip) {
        motion.is_playing ^= true;
        motion.ns = if motion.ns < motion.length_ns { motion.ns } else { 0.0 };
    }
    let (snapshot, instant) = (motion.snapshot.clone(), motion.instant());
    let Some(detail) = &snapshot.detail else { return true };
    // A second early, so that the eye is there when it happens.
    let starts =
        detail.conflicts.iter().map(|conflict| conflict.time_ns.start as f64 - instant.ns_per_second);
    let next = starts.filter(|&ns| ns > motion.ns).min_by(f64::total_cmp);
    let obstacle = next.is_none().then_some("No wait or abort is left in this frame");
    if widgets::unless(ui, obstacle, |ui| icon_button(ui, Icon::Step, "On to the next wait or abort")) {
        motion.ns = next.unwrap_or(motion.ns);
    }
    ui.spacing_mut().slider_width = if is_wide { 130.0 } else { 60.0 };
    let place =
        format!("{} of the request stage's {}", words::time(motion.ns), words::time(motion.length_ns));
    widgets::slider(ui, egui::Slider::new(&mut motion.ns, 0.0..=motion.length_ns).smart_aim(false))
        .on_hover_text(place);
    if is_wide {
        let running = instant.running(detail);
        let waiting = running.iter().filter(|core| core.wait.is_some()).count();
        let text = format!("{} running, {waiting} waiting", running.len() - waiting);
        ui.add_sized([140.0, 20.0], egui::Label::new(RichText::new(text).small()));
    }
    let paces = PACES.map(|(name, _)| (name, "How fast the frame is played"));
    let chosen = ui.allocate_ui(vec2(180.0, 24.0), |ui| widgets::segments(ui, motion.pace, &paces));
    motion.pace = chosen.inner.unwrap_or(motion.pace);
    widgets::button(ui, "×", "End the slow motion (F3)")
}
