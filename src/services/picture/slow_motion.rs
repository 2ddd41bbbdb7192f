//! One instant within a recorded frame: what each core is running, what it holds, and whom it waits for.

use super::scene::SPRITES_FROM;
use super::{Colour, Dot, Scene, Shape, Sketch, Spot, Sprite, Stroke, Weight};
use crate::engine::probe::{ActionRecord, ConflictKind, ConflictRecord, Contested, FrameDetail};
use crate::engine::world::EntityId;

/// Seconds on the screen for which an abort flashes, and a finished action glows.
const FLASH: f64 = 0.9;
const GLOW: f64 = 0.7;
/// With more at work, full-sized flashes and labels would cover each other.
const MANY_CORES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instant {
    /// Since the frame began.
    pub ns: f64,
    /// How much of the frame passes in a second on the screen.
    pub ns_per_second: f64,
}

/// What a core is doing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Running<'a> {
    pub action: &'a ActionRecord,
    pub wait: Option<&'a ConflictRecord>,
    pub holds_locks: bool,
    /// Attempts that have been thrown away so far.
    pub aborts: usize,
    /// How far its last attempt has come, from 0 to 1.
    progress: f32,
}

impl Instant {
    /// At most one for each thread.
    pub fn running(self, detail: &FrameDetail) -> Vec<Running<'_>> {
        let is_now =
            |time_ns: &std::ops::Range<u64>| (time_ns.start as f64..time_ns.end as f64).contains(&self.ns);
        let actions = detail.actions.iter().filter(|action| is_now(&action.time_ns));
        let running = actions.map(|action| {
            let own = detail.conflicts.iter().filter(|conflict| conflict.player == action.player);
            let (waits, aborts): (Vec<_>, Vec<_>) = own.clone().partition(|it| it.kind == ConflictKind::Wait);
            let (from, end) =
                (own.map(|it| it.time_ns.end).fold(action.time_ns.start, u64::max), action.time_ns.end);
            Running {
                action,
                wait: waits.into_iter().find(|wait| is_now(&wait.time_ns)),
                holds_locks: action.locked.is_some() && self.ns >= end.saturating_sub(action.held_ns) as f64,
                aborts: aborts.iter().filter(|abort| abort.time_ns.end as f64 <= self.ns).count(),
                progress: ((self.ns - from as f64) / end.saturating_sub(from).max(1) as f64).clamp(0.0, 1.0)
                    as f32,
            }
        });
        running.collect()
    }

    /// 1 at `ns`, and falling to 0 over so many seconds on the screen. `None` outside that time.
    fn fading(self, ns: u64, seconds: f64) -> Option<f32> {
        let age = (self.ns - ns as f64) / (self.ns_per_second * seconds);
        (0.0..1.0).contains(&age).then_some(1.0 - age as f32)
    }

    pub(super) fn draw(self, scene: &Scene, detail: &FrameDetail, sketch: &mut Sketch) {
        let (running, viewport, palette) = (self.running(detail), sketch.viewport, sketch.palette);
        let place = |player: EntityId| {
            let action = detail.actions.get(player.index())?;
            let done = if self.ns >= action.time_ns.end as f64 { 1.0 } else { 0.0 };
            let share = running.iter().find(|it| it.action.player == player).map_or(done, |it| it.progress);
            let [from, to] = [action.from, action.to()].map(|at| viewport.body_centre(at));
            Some(from.offset((to.x - from.x) * share, (to.y - from.y) * share))
        };
        running.iter().for_each(|core| self.areas(scene, core, sketch));

        // Those that are still to act are faint, so the frame's progress shows as the crowd takes colour.
        let (side, visible) = (scene.body_side(viewport, 3.0), viewport.visible());
        let mut dots = Vec::new();
        for (action, player) in detail.actions.iter().zip(&scene.snapshot.players) {
            let Some(centre) = visible.contains(action.from).then(|| place(action.player)).flatten() else {
                continue;
            };
            let colour = palette.thread(action.thread.into());
            let glow = self.fading(action.time_ns.end, GLOW).unwrap_or(0.0);
            if glow > 0.0 {
                sketch.circle(centre, side * 0.6 + 5.0 * glow, colour.faded(0.3 * glow), Stroke::NONE);
            }
            let has_acted = self.ns >= action.time_ns.end as f64;
            let colour = if has_acted { colour.faded(0.5 + 0.5 * glow) } else { palette.player.faded(0.2) };
            dots.push(Dot { centre, colour, heading: player.heading });
        }
        sketch.shapes.push(Shape::Dots {
            side,
            sprite: (side >= SPRITES_FROM).then_some(Sprite::Player),
            dots,
        });

        let (radius, is_crowded) = ((side * 0.7).max(8.0), running.len() > MANY_CORES);
        for abort in detail.conflicts.iter().filter(|conflict| conflict.kind != ConflictKind::Wait) {
            let Some((flash, at)) = self.fading(abort.time_ns.end, FLASH).zip(place(abort.player)) else {
                continue;
            };
            let (reach, fill) = if is_crowded { (8.0, 0.1) } else { (28.0, 0.25) };
            let wave = radius + reach * (1.0 - flash * flash);
            sketch.circle(
                at,
                wave,
                palette.alarm.faded(fill * flash),
                palette.alarm.faded(flash).stroke(2.0),
            );
            if let Some(rival) = abort.other.and_then(place) {
                pointer(sketch, rival, at, radius, palette.alarm.faded(flash));
            }
        }
        for core in &running {
            if let Some((at, holder)) =
                place(core.action.player).zip(core.wait.and_then(|it| place(it.other?)))
            {
                pointer(sketch, at, holder, radius, palette.caution);
            }
        }
        for (core, at) in running.iter().filter_map(|core| Some((core, place(core.action.player)?))) {
            self.token(core, at, radius, sketch);
            if core.aborts > 0 && !is_crowded {
                sketch.label(
                    at.offset(radius + 4.0, -radius - 4.0),
                    &format!("try {}", core.aborts + 1),
                    palette.alarm,
                );
            }
        }
    }

    /// What the action may touch, what it has locked, and what it is waiting for.
    fn areas(self, scene: &Scene, core: &Running<'_>, sketch: &mut Sketch) {
        let (palette, action) = (sketch.palette, core.action);
        let colour = palette.thread(action.thread.into());
        match (action.locked.filter(|_| core.holds_locks), core.wait.map(|wait| wait.over)) {
            (_, Some(Contested::Node(node))) if scene.snapshot.layout.is_leaf(node) => {
                sketch.world_box(
                    scene.snapshot.layout.region(node),
                    Colour::CLEAR,
                    palette.caution.faded(0.8).stroke(1.2),
                );
            }
            (_, Some(_)) => {}
            (Some(locked), None) => sketch.world_box(locked, colour.faded(0.2), colour.stroke(2.0)),
            (None, None) => {
                sketch.world_box(action.area_of_interest, colour.faded(0.09), colour.faded(0.75).stroke(1.0))
            }
        }
    }

    /// The core's number on the player that it runs: solid while it works, and hollow while it waits.
    fn token(self, core: &Running<'_>, at: Spot, radius: f32, sketch: &mut Sketch) {
        let (palette, number) = (sketch.palette, core.action.thread.to_string());
        let colour = palette.thread(core.action.thread.into());
        let ink = if let Some(wait) = core.wait {
            let pulse = ((self.ns - wait.time_ns.start as f64) / self.ns_per_second).fract() as f32;
            sketch.circle(
                at,
                radius + 8.0 * pulse,
                Colour::CLEAR,
                palette.caution.faded(0.7 * (1.0 - pulse)).stroke(1.5),
            );
            sketch.circle(at, radius, palette.floor, palette.caution.stroke(2.0));
            colour
        } else {
            sketch.circle(at, radius + 7.0, colour.faded(0.12), Stroke::NONE);
            sketch.circle(at, radius + 3.5, colour.faded(0.25), Stroke::NONE);
            sketch.circle(at, radius, colour, palette.floor.stroke(1.0));
            palette.floor
        };
        sketch.text(
            at.offset(-Weight::Bold.width_of(&number, 10.5) / 2.0, 0.0),
            number,
            10.5,
            Weight::Bold,
            ink,
        );
    }
}

/// An arrow between the rims of two tokens.
fn pointer(sketch: &mut Sketch, from: Spot, to: Spot, radius: f32, colour: Colour) {
    let rim = (radius + 2.0) / from.distance(to);
    if rim < 0.5 {
        let (x, y) = ((to.x - from.x) * rim, (to.y - from.y) * rim);
        sketch.arrow(from.offset(x, y), to.offset(-x, -y), colour.stroke(1.8));
    }
}
