//! What each colour and mark in a scene means. It lists only what the scene can show.

use super::pipeline_entities::hunt_stroke;
use super::{Area, Colour, Dot, Overlay, Scene, Shape, Sketch, Spot, Sprite, Stroke, Weight};
use crate::engine::world::{Direction, MAX_ALERTNESS};

const ROW: f32 = 19.0;
const MOST_NAMED: usize = 4;
const TEXT_SIZE: f32 = 12.0;
/// From a row's left end to its text.
const INDENT: f32 = 19.0;

#[derive(Clone, Copy)]
enum Swatch {
    Sprite(Sprite, Colour),
    Box(Colour, Stroke),
    Line(Stroke),
    /// A few of many threads' colours.
    Threads,
    Quest,
    Person,
    Verdict(Option<bool>),
    Example,
    Anomaly,
    /// Its radius, its alertness, and whether it hunts.
    Agent(f32, u8, bool),
    Crate,
}

pub struct Legend {
    rows: Vec<(Swatch, String)>,
}

impl Legend {
    pub fn of(scene: &Scene) -> Self {
        let (mut legend, palette) = (Self { rows: Vec::new() }, scene.theme.palette());
        if super::words::simulated_cores(scene.snapshot).is_some() {
            legend.add(Swatch::Box(palette.simulated, Stroke::NONE), "Simulated");
        }
        legend.add_players(scene);
        legend.add(Swatch::Sprite(Sprite::Apple, palette.apple), "Apple");
        legend.add(Swatch::Box(palette.wall, Stroke::NONE), "Wall");
        if !scene.map.quests.is_empty() {
            legend.add(Swatch::Quest, "Quest");
        }
        if !scene.snapshot.people.persons.is_empty() {
            legend.add(Swatch::Person, "Person");
        }
        if !scene.snapshot.people.guards.is_empty() {
            legend.add(Swatch::Box(palette.caution.faded(0.25), palette.caution.stroke(1.0)), "Guard");
        }
        if scene.snapshot.pipeline_entities.is_some() {
            legend.add(Swatch::Agent(5.5, 0, false), "Pack leader");
            legend.add(Swatch::Agent(3.5, 0, false), "Follower");
            legend.add(Swatch::Agent(3.5, MAX_ALERTNESS / 2, false), "… alert");
            legend.add(Swatch::Agent(3.5, MAX_ALERTNESS, true), "… hunting");
            legend.add(Swatch::Crate, "Crate");
        }
        if scene.instant.is_some() {
            let colour = palette.thread(0);
            legend.add(Swatch::Box(Colour::CLEAR, colour.stroke(1.0)), "Running");
            legend.add(Swatch::Box(colour.faded(0.3), colour.stroke(2.0)), "Locked");
            legend.add(Swatch::Line(palette.caution.stroke(2.0)), "Waits for");
            legend.add(Swatch::Line(palette.alarm.stroke(2.0)), "Aborted by");
            return legend;
        }
        legend.add_overlays(scene);
        if let Some(selection) = scene.selection
            && let Some(action) = selection.actions(scene.snapshot).next()
        {
            let colour = palette.thread(action.thread.into());
            if action.locked.is_some() {
                legend
                    .add(Swatch::Box(palette.caution.faded(0.1), palette.caution.stroke(1.5)), "Area locked");
            }
            legend.add(Swatch::Box(Colour::CLEAR, colour.stroke(1.0)), "Could reach");
            legend.add(Swatch::Box(colour.faded(0.4), Stroke::NONE), "Touched");
        }
        legend
    }

    /// For squares that the window draws itself.
    pub fn add_square(&mut self, colour: Colour, text: &str) {
        self.add(Swatch::Box(colour, Stroke::NONE), text);
    }

    fn add(&mut self, swatch: Swatch, text: impl Into<String>) {
        self.rows.push((swatch, text.into()));
    }

    fn add_players(&mut self, scene: &Scene) {
        let palette = scene.theme.palette();
        if !scene.overlays.has(Overlay::Threads) {
            return self.add(Swatch::Sprite(Sprite::Player, palette.player), "Player");
        }
        let threads = scene
            .snapshot
            .stats
            .as_ref()
            .map_or(scene.snapshot.strategy.workers, |stats| stats.threads.len());
        if threads > MOST_NAMED {
            return self.add(Swatch::Threads, format!("{threads} threads"));
        }
        for thread in 0..threads {
            self.add(Swatch::Sprite(Sprite::Player, palette.thread(thread)), format!("Thread {thread}"));
        }
    }

    fn add_overlays(&mut self, scene: &Scene) {
        let (palette, detail) = (scene.theme.palette(), scene.detail());
        let outline = |colour: Colour| Swatch::Box(Colour::CLEAR, colour.stroke(1.0));
        for overlay in scene.overlays.iter() {
            match overlay {
                Overlay::Threads => {}
                Overlay::Leaves => self.add(outline(palette.muted.faded(0.5)), "Leaf"),
                Overlay::LockBoxes => {
                    self.add(outline(palette.thread(0)), "Area of interest (a few)");
                    self.add(
                        Swatch::Box(palette.caution.faded(0.12), palette.caution.stroke(1.5)),
                        "Locked for one",
                    );
                }
                Overlay::Conflicts => {
                    self.add(Swatch::Verdict(Some(true)), "True sharing");
                    self.add(Swatch::Verdict(Some(false)), "False sharing");
                    if detail.is_some_and(|detail| {
                        detail.conflicts.iter().any(|it| it.verdict.is_true_sharing().is_none())
                    }) {
                        self.add(Swatch::Verdict(None), "Cause unknown");
                    }
                    self.add(Swatch::Example, "Costliest example");
                }
                Overlay::Heat => {
                    self.add(Swatch::Box(palette.alarm.faded(0.6), Stroke::NONE), "Waits, aborts")
                }
                Overlay::Graph => {
                    self.add(Swatch::Line(palette.good.stroke(2.5)), "Graph edge");
                    self.add(Swatch::Box(palette.good.faded(0.1), palette.good.stroke(1.0)), "Component");
                }
            }
        }
        if !scene.snapshot.strategy.is_sound || detail.is_some_and(|detail| !detail.anomalies.is_empty()) {
            self.add(Swatch::Anomaly, "Fault in the world");
        }
    }

    pub fn height(&self) -> f32 {
        self.rows.len() as f32 * ROW
    }

    /// Fills lines of `width` from left to right, so a width of 0 gives a column. Gives each entry's place and text.
    pub fn draw(&self, top_left: Spot, width: f32, sketch: &mut Sketch) -> Vec<(Area, &str)> {
        let (palette, mut at, mut places) = (sketch.palette, top_left, Vec::new());
        for (swatch, text) in &self.rows {
            let own = INDENT + Weight::Regular.width_of(text, TEXT_SIZE);
            if at.x > top_left.x && at.x + own > top_left.x + width {
                at = Spot::new(top_left.x, at.y + ROW);
            }
            places.push((Area::new(at.x, at.y, own, ROW), text.as_str()));
            let centre = at.offset(7.0, ROW / 2.0);
            at.x += own + 12.0;
            match *swatch {
                Swatch::Sprite(sprite, colour) => {
                    let dots = vec![Dot { centre, colour, heading: Direction::Right }];
                    sketch.shapes.push(Shape::Dots { side: 12.0, sprite: Some(sprite), dots });
                }
                Swatch::Box(fill, stroke) => sketch.area(Area::square(centre, 11.0), fill, stroke),
                Swatch::Line(stroke) => {
                    sketch.line(centre.offset(-6.0, 0.0), centre.offset(6.0, 0.0), stroke)
                }
                Swatch::Threads => (0..9).for_each(|thread| {
                    let at = centre.offset((thread % 3) as f32 * 4.5 - 4.5, (thread / 3) as f32 * 4.5 - 4.5);
                    sketch.area(Area::square(at, 3.8), palette.thread(thread), Stroke::NONE);
                }),
                Swatch::Quest => {
                    sketch.circle(centre, 6.0, palette.quest.faded(0.25), palette.quest.stroke(1.5))
                }
                Swatch::Person => sketch.diamond(centre, 6.0, palette.text),
                Swatch::Verdict(true_sharing) => sketch.verdict_mark(centre, true_sharing),
                Swatch::Agent(radius, alertness, is_hunting) => {
                    if is_hunting {
                        sketch.line(centre, centre.offset(11.0, 0.0), hunt_stroke(palette));
                    }
                    sketch.agent_mark(centre, radius, alertness, is_hunting);
                }
                Swatch::Crate => sketch.crate_mark(centre, 10.0),
                Swatch::Example => sketch.circle(centre, 6.5, Colour::CLEAR, palette.accent.stroke(2.0)),
                Swatch::Anomaly => sketch.anomaly_mark(centre),
            }
            sketch.text(centre.offset(INDENT - 7.0, 0.0), text, TEXT_SIZE, Weight::Regular, palette.muted);
        }
        places
    }
}
