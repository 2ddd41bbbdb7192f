//! The scene's own view, and the mouse and keys that the scene is given.

use super::worker::Order;
use super::{Open, one_line};
use crate::app::ui::app::{Input, POINTS_PER_NOTCH};
use crate::app::ui::canvas::{Textures, paint};
use crate::app::ui::{App, style};
use crate::error::Result;
use crate::services::picture::{Area, Colour, Picture, Size, Spot};
use crate::services::scene;
use crate::services::scene::{Camera, Poster};
use egui::{Event, PointerButton, Response, Sense, Ui};

const ZOOM_PER_NOTCH: f32 = 1.2;
/// In points per metre.
const SCALES: [f32; 2] = [1e-4, 1e5];

#[derive(Default)]
pub struct Stage {
    /// Of the last picture.
    camera: Option<Camera>,
    /// The user has panned or zoomed.
    is_moved: bool,
    /// What a scene without a camera of its own has come to cover. It only grows, or the view would shake.
    covered: Option<Area>,
    /// What the scene was last told of the pointer.
    pointer: Option<(Spot, bool)>,
}

impl Stage {
    pub fn rect(&self) -> egui::Rect {
        self.camera.map_or(egui::Rect::ZERO, |camera| camera.area.into())
    }

    pub fn fit(&mut self) {
        (self.is_moved, self.covered) = (false, None);
    }

    pub fn zoom(&mut self, factor: f32) {
        self.zoom_at(self.rect().center().into(), factor);
    }

    fn zoom_at(&mut self, spot: Spot, factor: f32) {
        let Some(camera) = &mut self.camera else { return };
        let held = camera.to_scene(spot);
        camera.scale = (camera.scale * factor).clamp(SCALES[0], SCALES[1]);
        let now = camera.to_picture(held);
        self.pan(egui::vec2(spot.x - now.x, spot.y - now.y));
    }

    fn pan(&mut self, by: egui::Vec2) {
        let Some(camera) = &mut self.camera else { return };
        (camera.centre, self.is_moved) =
            (camera.centre.offset(-by.x / camera.scale, by.y / camera.scale), true);
    }

    #[cfg(test)]
    pub fn on_screen(&self, at: Spot) -> egui::Pos2 {
        self.camera.unwrap().to_picture(at).into()
    }
}

fn aim(open: &mut Open, area: Area) -> Camera {
    let (stage, view) = (&mut open.stage, &open.view);
    let framed = scene::own_frame(&view.listing.scene_variables).unwrap_or_else(|| {
        let now = scene::frame_round(&view.figures);
        let earlier = stage.covered.filter(|_| view.step > 2);
        *stage
            .covered
            .insert(earlier.map_or(now, |earlier| egui::Rect::from(earlier).union(now.into()).into()))
    });
    let moved = stage.camera.filter(|_| stage.is_moved).map(|camera| Camera { area, ..camera });
    *stage.camera.insert(moved.unwrap_or_else(|| Camera::fitting(framed, area)))
}

pub fn show(open: &mut Open, ui: &mut Ui, input: &Input, textures: &mut Textures, scroll_pans: bool) {
    let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
    let is_listening = open.view.listing.kinds.iter().any(|kind| kind.0 == "input");
    steer_camera(&mut open.stage, &response, input, scroll_pans, is_listening);
    let camera = aim(open, rect.into());
    if let Some(at) = response.interact_pointer_pos().filter(|_| response.clicked()) {
        open.send(Order::Select(scene::entity_at(&open.view.figures, camera.to_scene(at.into()))));
    }
    if is_listening {
        tell_scene(open, &response, input, camera);
    }
    let (palette, painter, figures) = (style::palette(ui), ui.painter_at(rect), &open.view.figures);
    let mut shapes = camera.shapes(figures, palette);
    let selected = figures.iter().filter(|figure| Some(figure.entity) == open.selected);
    shapes.extend(selected.map(|figure| camera.outline(figure, Colour::CLEAR, palette.text.stroke(2.5))));
    paint(&painter, &shapes, textures);
    let (font, ink) = (egui::TextStyle::Small.resolve(ui.style()), palette.muted.into());
    let hint = painter.layout(hint(open, is_listening), font, ink, rect.width() - 16.0);
    painter.galley(rect.center_top() + egui::vec2(-hint.size().x / 2.0, 8.0), hint, ink);
}

fn hint(open: &Open, is_listening: bool) -> String {
    let own_hint = open.view.listing.scene_variables.iter().find(|variable| variable.0 == "hint");
    let own_hint = one_line(own_hint.and_then(|variable| variable.1.as_text()).unwrap_or_default());
    let hint = match (open.view.figures.is_empty(), is_listening) {
        _ if open.view.orders_done < 2 => "Starting…",
        (true, _) if open.view.listing.steers_the_game() => {
            "This scene draws nothing. It steers the map (F10)."
        }
        (true, _) => "Nothing is drawn yet.",
        (false, _) if !own_hint.is_empty() => &own_hint,
        (false, true) => "The scene follows the left button. Click to select, and pan with the right.",
        (false, false) => "Click to select, and drag to pan.",
    };
    hint.into()
}

fn steer_camera(
    stage: &mut Stage,
    response: &Response,
    input: &Input,
    scroll_pans: bool,
    is_listening: bool,
) {
    if response.dragged() && !(is_listening && response.dragged_by(PointerButton::Primary)) {
        stage.pan(response.drag_delta());
    }
    let Some(at) = response.hover_pos().filter(|_| input.wheel != egui::Vec2::ZERO) else { return };
    if scroll_pans && !response.ctx.input(|input| input.modifiers.command) {
        stage.pan(input.wheel * POINTS_PER_NOTCH);
    } else {
        stage.zoom_at(at.into(), ZOOM_PER_NOTCH.powf(input.wheel.y));
    }
}

fn tell_scene(open: &mut Open, response: &Response, input: &Input, camera: Camera) {
    // A release outside the window is never reported.
    let is_held = response.is_pointer_button_down_on() && !input.buttons_up;
    let is_pressed = is_held && response.ctx.input(|input| input.pointer.primary_down());
    let at = response.interact_pointer_pos().or(response.hover_pos()).map(|at| camera.to_scene(at.into()));
    if let Some(at) = at.or(open.stage.pointer.map(|told| told.0)) {
        // A quick click goes down and up between two pictures.
        let is_unseen = response.clicked() && open.stage.pointer.is_none_or(|told| !told.1);
        for is_pressed in is_unseen.then_some(true).into_iter().chain([is_pressed]) {
            let before = open.stage.pointer.replace((at, is_pressed));
            // Moves would pile up in a pause.
            if before.is_none_or(|before| before.1 != is_pressed || before.0 != at && !open.is_paused) {
                open.send(Order::Input(scene::Input::Pointer {
                    position: [at.x.into(), at.y.into()],
                    is_pressed,
                }));
            }
        }
    }
    let is_typing = response.ctx.wants_keyboard_input() || style::something_floats(&response.ctx);
    for event in response.ctx.input(|input| input.events.clone()) {
        if let Event::Key { key, pressed, repeat: false, modifiers, .. } = event
            && !(pressed && (is_typing || modifiers.command))
        {
            open.send(Order::Input(scene::Input::Key { name: key.name().to_lowercase(), is_down: pressed }));
        }
    }
}

/// What the scene's view shows now, while it has the map's place.
pub fn picture(app: &App, size: Size) -> Option<Result<Picture>> {
    let Open { view, stage, .. } = app.scenes.in_view()?;
    let own = || {
        let framed = scene::own_frame(&view.listing.scene_variables).or(stage.covered);
        framed.unwrap_or_else(|| scene::frame_round(&view.figures))
    };
    let framed = stage.camera.filter(|_| stage.is_moved).map_or_else(own, Camera::framed);
    let poster = Poster {
        name: &view.listing.name,
        step: view.step,
        figures: &view.figures,
        framed,
        theme: app.settings.theme,
    };
    Some(poster.picture(size))
}
