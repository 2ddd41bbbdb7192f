//! The world as shapes: the map, quests, apples and players, with the overlays between them.

use super::{
    Colour, Dot, Heat, Instant, Layer, Overlay, Overlays, Selection, Shape, Sketch, Sprite, Stroke, Theme,
    Viewport, people, pipeline_entities, records,
};
use crate::engine::probe::{FrameDetail, PlayerView, Snapshot};
use crate::engine::world::{BODY, Direction, MAX_LIFE, Map, Point};
use std::sync::Arc;

/// Bodies this many points across are drawn as sprites.
pub(super) const SPRITES_FROM: f32 = 5.0;
/// Players this many points across show their life.
const LIFE_BARS_FROM: f32 = 28.0;
/// Lines of the leaf grid that are closer than this would only grey the map.
const CLOSEST_LINES: f32 = 4.0;

/// All that decides what a picture of the world shows.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub snapshot: &'a Snapshot,
    /// It may be newer than the snapshot's: an edit shows before the server has seen it.
    pub map: &'a Arc<Map>,
    pub overlays: Overlays,
    pub theme: Theme,
    /// Without it, the heat overlay shows the snapshot's frame alone.
    pub heat: Option<&'a Heat>,
    pub selection: Option<Selection>,
    /// Shows the snapshot's frame as it stood at that time, in place of its end.
    pub instant: Option<Instant>,
}

impl<'a> Scene<'a> {
    /// The snapshot with the usual overlays and theme.
    pub fn of(snapshot: &'a Snapshot) -> Self {
        let (overlays, theme) = Default::default();
        Self { snapshot, map: &snapshot.map, overlays, theme, heat: None, selection: None, instant: None }
    }

    pub(super) fn detail(&self) -> Option<&'a FrameDetail> {
        self.snapshot.detail.as_deref()
    }

    pub fn sketch(&self, viewport: Viewport) -> Sketch {
        let mut sketch = Sketch::new(viewport, self.theme);
        let quest = sketch.palette.quest;
        self.ground(&mut sketch);
        self.quests(&mut sketch, quest.faded(0.1), Stroke::NONE);
        if let Some((instant, detail)) = self.instant.zip(self.detail()) {
            self.apples(&mut sketch);
            instant.draw(self, detail, &mut sketch);
            return sketch;
        }
        records::under_players(self, &mut sketch);
        people::guards(self, &mut sketch);
        self.apples(&mut sketch);
        self.players(self.snapshot.players.iter(), &mut sketch);
        self.snapshot.pipeline_entities.iter().for_each(|all| pipeline_entities::draw(all, &mut sketch));
        people::persons(self, &mut sketch);
        // A crowd would hide the very quest that draws it.
        self.quests(&mut sketch, Colour::CLEAR, quest.stroke(1.5));
        if self.overlays.has(Overlay::Heat) {
            match self.heat {
                Some(heat) => heat.draw(&mut sketch),
                None => Heat::of(self.snapshot).draw(&mut sketch),
            }
        }
        records::over_players(self, &mut sketch);
        if let Some(selection) = self.selection {
            selection.draw(self, &mut sketch);
        }
        sketch
    }

    fn ground(&self, sketch: &mut Sketch) {
        let (palette, bounds) = (sketch.palette, self.map.bounds());
        sketch.world_box(bounds, palette.floor, Stroke::NONE);
        if self.overlays.has(Overlay::Leaves) {
            self.leaves(sketch);
        }
        // Without physics the walls stop nobody, and they should look it.
        let wall = palette.wall.faded(if self.snapshot.options.physics.has_walls() { 1.0 } else { 0.35 });
        let area = sketch.viewport.area_of(bounds);
        for (layer, colour) in [(Layer::Orchard, palette.apple.faded(0.25)), (Layer::Walls, wall)] {
            if layer.of(self.map).cells().next().is_some() {
                sketch.shapes.push(Shape::Cells { map: self.map.clone(), layer, area, colour });
            }
        }
        sketch.world_box(bounds, Colour::CLEAR, palette.border.stroke(1.0));
    }

    fn leaves(&self, sketch: &mut Sketch) {
        let (viewport, stroke) = (
            sketch.viewport,
            sketch.palette.muted.faded(if self.theme == Theme::Light { 0.45 } else { 0.26 }).stroke(1.0),
        );
        let Some(area) = viewport.area_of(self.snapshot.map.bounds()).within(viewport.area) else { return };
        let (columns, rows) = self.snapshot.layout.grid_lines();
        let every = |edges: &[i32]| {
            let gap = (edges[1] - edges[0]).max(1) as f32 * viewport.scale;
            ((CLOSEST_LINES / gap).ceil() as usize).clamp(1, edges.len()).next_power_of_two()
        };
        for &x in columns.iter().step_by(every(columns)) {
            let x = viewport.to_picture(Point::new(x, 0)).x;
            if area.min.x < x && x < area.max.x {
                sketch.line(
                    area.min.offset(x - area.min.x, 0.0),
                    area.max.offset(x - area.max.x, 0.0),
                    stroke,
                );
            }
        }
        for &y in rows.iter().step_by(every(rows)) {
            let y = viewport.to_picture(Point::new(0, y)).y;
            if area.min.y < y && y < area.max.y {
                sketch.line(
                    area.min.offset(0.0, y - area.min.y),
                    area.max.offset(0.0, y - area.max.y),
                    stroke,
                );
            }
        }
    }

    fn quests(&self, sketch: &mut Sketch, fill: Colour, stroke: Stroke) {
        for quest in self
            .map
            .active_quests(self.snapshot.frame)
            .map(|quest| quest.with_radius(self.snapshot.options.quest_radius))
        {
            let radius = (quest.radius as f32 * sketch.viewport.scale).max(4.0);
            sketch.circle(sketch.viewport.to_picture(quest.centre), radius, fill, stroke);
        }
    }

    fn apples(&self, sketch: &mut Sketch) {
        let (viewport, colour) = (sketch.viewport, sketch.palette.apple);
        let visible = viewport.visible();
        let in_view = self.snapshot.apples.iter().filter(|apple| visible.contains(apple.at));
        let dots = in_view.map(|apple| Dot {
            centre: viewport.body_centre(apple.at),
            colour,
            heading: Direction::Right,
        });
        let side = self.body_side(viewport, 2.0);
        let sprite = (side >= SPRITES_FROM).then_some(Sprite::Apple);
        sketch.shapes.push(Shape::Dots { side, sprite, dots: dots.collect() });
    }

    pub(super) fn players(&self, players: impl Iterator<Item = &'a PlayerView> + Clone, sketch: &mut Sketch) {
        let (viewport, palette) = (sketch.viewport, sketch.palette);
        let (visible, by_thread) = (viewport.visible(), self.overlays.has(Overlay::Threads));
        let in_view = || players.clone().filter(|player| visible.contains(player.at));
        let dots = in_view().map(|player| Dot {
            centre: viewport.body_centre(player.at),
            colour: if by_thread { palette.thread(player.thread.into()) } else { palette.player },
            heading: player.heading,
        });
        let side = self.body_side(viewport, 3.0);
        let sprite = (side >= SPRITES_FROM).then_some(Sprite::Player);
        sketch.shapes.push(Shape::Dots { side, sprite, dots: dots.collect() });
        if side >= LIFE_BARS_FROM {
            for player in in_view() {
                let left = viewport.body_centre(player.at).offset(-side * 0.25, -side * 0.45);
                let life = f32::from(player.life) / f32::from(MAX_LIFE);
                sketch.line(left, left.offset(side * 0.5, 0.0), palette.border.stroke(2.0));
                sketch.line(left, left.offset(side * 0.5 * life, 0.0), palette.text.stroke(2.0));
            }
        }
    }

    /// A body's true size, or up to `legible` points where that would be too small to see. A great
    /// many bodies are enlarged less, or they would cover the map.
    pub(super) fn body_side(&self, viewport: Viewport, legible: f32) -> f32 {
        let bodies = self.snapshot.players.len() + self.snapshot.apples.len();
        let room = (self.map.bounds().area() as f32 / bodies.max(1) as f32).sqrt() * viewport.scale;
        (BODY as f32 * viewport.scale).max(legible.min(room / 3.0)).max(1.0)
    }
}
