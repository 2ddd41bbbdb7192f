//! The map in the middle of the window: once, or in a race twice, side by side under one camera.

mod camera;
mod paint;
mod pointer;
mod textures;

pub use paint::paint;
pub use pointer::{MapPointer, Phase};
pub use textures::Textures;

use super::app::Input;
use super::{App, markdown, panels, studio, style};
use crate::engine::probe::Snapshot;
use crate::engine::world::Rect;
use crate::services::picture::{Area, Legend, Scene, Selection, Sketch, Spot, Viewport};
use camera::Camera;
use std::sync::Arc;

/// Looking at something shows about this many world units round it.
const CLOSE_UP: i32 = 48;

#[derive(Default)]
pub struct Canvas {
    pub camera: Camera,
    pub textures: Textures,
    /// Where our world is drawn, and in a race the rival's.
    panes: Vec<egui::Rect>,
    drawn: Vec<Arc<Snapshot>>,
    world: Rect,
    drag: Option<pointer::Drag>,
    hover: Option<Spot>,
    /// To be looked at when the map's room in the next picture is known.
    wanted: Option<Rect>,
}

impl Canvas {
    /// All the room that the map has in the window.
    pub fn rect(&self) -> egui::Rect {
        self.panes.iter().copied().reduce(egui::Rect::union).unwrap_or(egui::Rect::ZERO)
    }

    pub fn panes(&self) -> &[egui::Rect] {
        &self.panes
    }

    /// What each pane showed in the last picture.
    pub fn drawn(&self) -> &[Arc<Snapshot>] {
        &self.drawn
    }

    /// The place in the world under the pointer, unless it is over a panel. It may be off the map.
    pub fn hover(&self) -> Option<Spot> {
        self.hover
    }

    pub fn viewport(&self) -> Viewport {
        self.viewport_of(0)
    }

    fn viewport_of(&self, pane: usize) -> Viewport {
        self.camera.viewport(self.world, self.panes.get(pane).map_or_else(Area::default, |&pane| pane.into()))
    }

    /// The part of `world` that is in view.
    pub fn framed(&self, world: Rect) -> Rect {
        if self.camera.is_fitted() { world } else { self.viewport().visible().intersection(world) }
    }

    pub fn zoom(&mut self, factor: f32) {
        let from = self.viewport();
        self.camera.zoom(from, self.world, from.area.centre(), factor);
    }

    pub fn pan(&mut self, x: f32, y: f32) {
        self.camera.pan(self.viewport(), x, y);
    }

    pub fn look_at_once_laid_out(&mut self, place: Rect) {
        self.wanted = Some(place);
    }

    /// Fills the view with `place` and its surroundings.
    pub fn look_at(&mut self, place: Rect) {
        let close = Viewport::fitting(place.grown(CLOSE_UP / 2), self.viewport().area);
        self.camera.look_at(close.centre, close.scale);
    }
}

pub fn show(app: &mut App, ctx: &egui::Context, input: &Input, menu_was_open: bool) {
    if app.settings.legend {
        legend(app, ctx);
    }
    egui::CentralPanel::default().frame(egui::Frame::NONE).show(ctx, |ui| {
        let whole = ui.max_rect();
        let (left, right) = whole.split_left_right_at_fraction(0.5);
        app.canvas.panes = if app.session.view().race.is_some() { vec![left, right] } else { vec![whole] };
        app.canvas.world = app.session.map().bounds();
        pointer::handle(app, ctx, input, menu_was_open);
        studio::settle(app, ctx);
        app.canvas.world = app.session.map().bounds();
        app.canvas.wanted.take().into_iter().for_each(|place| app.canvas.look_at(place));
        follow(app);
        app.canvas.drawn = app.sides();
        for (index, pane) in app.canvas.panes.clone().into_iter().enumerate() {
            let sketch = sketch(app, index);
            paint(&ui.painter_at(pane), &sketch.shapes, &mut app.canvas.textures);
        }
        if app.canvas.panes.len() > 1 {
            ui.painter().vline(right.left(), whole.y_range(), app.palette().border.stroke(2.0));
        }
        if app.shown().options.simulate.is_on() {
            ui.painter().rect_stroke(whole, 0, app.palette().simulated.stroke(2.0), egui::StrokeKind::Inside);
        }
    });
    panels::overlays::hints(app, ctx);
}

fn follow(app: &mut App) {
    if let (true, Some(place)) =
        (app.canvas.camera.following, app.selection().and_then(|it| it.place(app.shown())))
    {
        let scale = app.canvas.viewport().scale;
        app.canvas.camera.look_at(place.centre().into(), scale);
    }
}

fn sketch(app: &App, pane: usize) -> Sketch {
    let mut scene = Scene { snapshot: &app.canvas.drawn[pane], ..app.scene() };
    // A conflict or an anomaly happened on one side only, and the heat is that of ours.
    let is_on_both = |selection: &Selection| matches!(selection, Selection::Player(_) | Selection::Node(_));
    scene.selection = scene.selection.filter(|selection| pane == app.shown_side() || is_on_both(selection));
    scene.heat = scene.heat.filter(|_| pane == 0);
    scene.instant = scene.instant.filter(|_| pane == app.shown_side());
    let mut sketch = scene.sketch(app.canvas.viewport_of(pane));
    if let Some(place) = app.highlight {
        sketch.world_box(place, sketch.palette.accent.faded(0.2), sketch.palette.accent.stroke(1.5));
    }
    if pane == 0 {
        super::persistence::draw(app, &mut sketch);
        super::play::draw(app, &mut sketch);
    }
    studio::draw(app, &mut sketch);
    sketch
}

/// Under the map. Its height follows only its width, so that the map stays still when an entry comes or goes.
fn legend(app: &mut App, ctx: &egui::Context) {
    let room = ctx.available_rect();
    let height = 19.0 * if room.width() < 560.0 { 3.0 } else { 2.0 };
    if room.height() < 5.0 * height {
        return;
    }
    let mut legend = Legend::of(&app.scene());
    if super::persistence::shows_changes(app) {
        legend.add_square(app.palette().quest.faded(0.6), "Changed since the checkpoint");
    }
    let panel = egui::TopBottomPanel::bottom("legend").frame(style::panel(app.palette(), 10, 2));
    panel.exact_height(height + 4.0).show(ctx, |ui| {
        let (room, mut sketch) = (ui.max_rect(), Sketch::new(app.canvas.viewport(), app.settings.theme));
        for (place, text) in legend.draw(room.min.into(), room.width(), &mut sketch) {
            if let Some(meaning) = markdown::meaning(text) {
                ui.interact(place.into(), ui.id().with(text), egui::Sense::hover()).on_hover_text(meaning);
            }
        }
        paint(ui.painter(), &sketch.shapes, &mut app.canvas.textures);
    });
}
