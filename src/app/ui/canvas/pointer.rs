//! The mouse on the map. Who owns a drag is settled at its press, and does not change until its release.

use crate::app::ui::app::{Input, POINTS_PER_NOTCH};
use crate::app::ui::{App, play, studio};
use crate::services::picture::{Scene, Selection, Spot};
use egui::{Context, Event, Modifiers, PointerButton, Pos2};

/// A press that moves less than this many points is a click.
const CLICK_SLACK: f32 = 4.0;
/// A panel's edge can be grabbed this far into the map.
const PANEL_GRIP: f32 = 5.0;
const ZOOM_PER_NOTCH: f32 = 1.2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Press,
    Drag,
    Release,
}

/// One step of a press on the map. Every move of the mouse is reported, however fast.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapPointer {
    pub phase: Phase,
    /// In world units. It may be off the map.
    pub at: Spot,
    pub button: PointerButton,
    pub modifiers: Modifiers,
    /// Points per world unit.
    pub scale: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Owner {
    Studio,
    /// It has not moved far enough to be a pan.
    Click,
    Pan,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Drag {
    owner: Owner,
    pane: usize,
    button: PointerButton,
    last: Pos2,
}

pub(super) fn handle(app: &mut App, ctx: &Context, input: &Input, menu_was_open: bool) {
    let (events, modifiers, latest) =
        ctx.input(|input| (input.events.clone(), input.modifiers, input.pointer.latest_pos()));
    for event in events {
        match event {
            Event::PointerButton { pos, button, pressed: true, modifiers } if !menu_was_open => {
                press(app, ctx, pos, button, modifiers);
            }
            Event::PointerButton { button, pressed: false, modifiers, .. }
                if app.canvas.drag.is_some_and(|drag| drag.button == button) =>
            {
                release(app, modifiers);
            }
            Event::PointerMoved(position) => drag_to(app, position, modifiers),
            _ => {}
        }
    }
    // A release outside the window is never reported.
    if input.buttons_up {
        release(app, modifiers);
    }
    let hovered = latest.and_then(|position| {
        let pane = app.canvas.drag.map(|drag| drag.pane).or_else(|| pane_at(app, ctx, position))?;
        Some((pane, Spot::from(position)))
    });
    if let Some((pane, position)) = hovered.filter(|_| input.wheel != egui::Vec2::ZERO) {
        scroll(app, pane, position, input.wheel, modifiers);
    }
    app.canvas.hover = hovered.map(|(pane, position)| app.canvas.viewport_of(pane).to_world(position));
    if app.canvas.drag.is_some_and(|drag| drag.owner == Owner::Pan) {
        ctx.set_cursor_icon(egui::CursorIcon::Move);
    }
}

/// The side of the map under `position`, unless a panel or anything that floats is there.
fn pane_at(app: &App, ctx: &Context, position: Pos2) -> Option<usize> {
    let uncovered = ctx.layer_id_at(position).is_none_or(|layer| layer.order == egui::Order::Background);
    app.canvas.panes.iter().position(|pane| uncovered && pane.shrink(PANEL_GRIP).contains(position))
}

fn tell_studio(app: &mut App, drag: Drag, phase: Phase, modifiers: Modifiers) -> bool {
    let viewport = app.canvas.viewport_of(drag.pane);
    let at = viewport.to_world(drag.last.into());
    studio::pointer(app, MapPointer { phase, at, button: drag.button, modifiers, scale: viewport.scale })
}

fn press(app: &mut App, ctx: &Context, position: Pos2, button: PointerButton, modifiers: Modifiers) {
    let Some(pane) = pane_at(app, ctx, position).filter(|_| app.canvas.drag.is_none()) else { return };
    let mut drag = Drag { owner: Owner::Click, pane, button, last: position };
    if button != PointerButton::Middle && tell_studio(app, drag, Phase::Press, modifiers) {
        drag.owner = Owner::Studio;
    }
    app.canvas.drag = Some(drag);
}

fn drag_to(app: &mut App, position: Pos2, modifiers: Modifiers) {
    let Some(mut drag) = app.canvas.drag else { return };
    let moved = position - drag.last;
    if drag.owner == Owner::Click && moved.length() < CLICK_SLACK {
        return;
    }
    drag.last = position;
    if drag.owner == Owner::Studio {
        tell_studio(app, drag, Phase::Drag, modifiers);
    } else {
        drag.owner = Owner::Pan;
        app.canvas.pan(moved.x, moved.y);
    }
    app.canvas.drag = Some(drag);
}

fn release(app: &mut App, modifiers: Modifiers) {
    let Some(drag) = app.canvas.drag.take() else { return };
    match drag.owner {
        Owner::Studio => _ = tell_studio(app, drag, Phase::Release, modifiers),
        Owner::Click if drag.button == PointerButton::Primary => pick(app, drag),
        Owner::Click if drag.button == PointerButton::Secondary => {
            play::fly_to(app, app.canvas.viewport_of(drag.pane).to_world(drag.last.into()));
        }
        Owner::Click | Owner::Pan => {}
    }
}

/// Picks from the picture that the user saw, which is one older than the picture being built.
fn pick(app: &mut App, click: Drag) {
    let Some(seen) = app.canvas.drawn.get(click.pane).cloned() else { return };
    let scene = Scene { snapshot: &seen, ..app.scene() };
    match Selection::at(click.last.into(), &scene, app.canvas.viewport_of(click.pane)) {
        Some(leaf @ Selection::Node(_)) if app.selection() == Some(leaf) => app.select(None),
        Some(leaf @ Selection::Node(_)) => app.select(Some(leaf)),
        Some(selection) => app.inspect_in(seen, selection),
        None => app.select(None),
    }
}

fn scroll(app: &mut App, pane: usize, position: Spot, notches: egui::Vec2, modifiers: Modifiers) {
    let (canvas, moved) = (&mut app.canvas, notches * POINTS_PER_NOTCH);
    if app.settings.scroll_pans && !modifiers.command {
        canvas.pan(moved.x, moved.y);
    } else if notches.x.abs() > notches.y.abs() {
        canvas.pan(moved.x, 0.0);
    } else {
        canvas.camera.zoom(canvas.viewport_of(pane), canvas.world, position, ZOOM_PER_NOTCH.powf(notches.y));
    }
}
