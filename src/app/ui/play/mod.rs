//! Playing in the server's own window: the keyboard takes over a player, and its bot rests.

pub mod controls;
#[cfg(test)]
mod tests;

use super::app::Input;
use super::keys::{Binding, Chord, KeyCode, KeyPress, key};
use super::session::FIRST_SPEED;
use super::{App, style, widgets};
use crate::app::live::{Command, Errand, Speed};
use crate::engine::game::Goal;
use crate::engine::probe::{PersonView, PlayerView, Snapshot};
use crate::engine::server::LocalSeat;
use crate::engine::world::{Direction, EntityId, MAX_LIFE, Point};
use crate::services::net::Command as Key;
use crate::services::picture::{Selection, Sketch, Spot};
use controls::Held;
use egui::{Context, RichText};

pub const PLAY: &str = "Play";
pub const KEYS: &[Binding] = &[key(Chord::Key(KeyCode::F2), "Play a player, or stop", toggle)];
/// While playing, these come before the window's other keys.
pub const HELP: [(&str, &str); 5] = [
    ("Step; with Shift, run", "W A S D  or arrows"),
    ("Eat, attack", "X  F"),
    ("Deploy a guard, retrieve it", "G  Shift+G"),
    ("Autopilot: apple, quest, guard", "L  K  H"),
    ("Autopilot to a place", "Right click"),
];
/// World units round the player that are in view at first.
const FIRST_VIEW: i32 = 40;

pub struct Playing {
    seat: LocalSeat,
    heading: Direction,
    held: Held,
    /// Where the camera last found the player.
    seen_at: Option<Point>,
}

fn me(snapshot: &Snapshot) -> Option<(&PersonView, &PlayerView)> {
    let me = snapshot.people.persons.iter().find(|person| person.is_local)?;
    Some((me, &snapshot.players[me.player.index()]))
}

/// Whether no one else steers it.
pub fn is_free(snapshot: &Snapshot, player: EntityId) -> bool {
    snapshot.people.persons.iter().all(|person| person.player != player || person.is_local)
}

/// Takes the selected player, or else the one nearest to the middle of the view.
pub fn toggle(app: &mut App) {
    if app.playing.take().is_some() {
        return;
    }
    let (snapshot, middle) = (app.shown(), app.canvas.viewport().centre.floor());
    let selected = match app.selection() {
        Some(Selection::Player(id)) => Some(id),
        _ => me(snapshot).map(|(person, _)| person.player),
    };
    let free = (0..snapshot.players.len() as u32).map(EntityId).filter(|&id| is_free(snapshot, id));
    match free.min_by_key(|&id| (Some(id) != selected, snapshot.players[id.index()].at.steps_to(middle))) {
        Some(player) => take_over(app, player),
        None => app.notices.tell("There is no bot to take over. Add some players first."),
    }
}

pub fn take_over(app: &mut App, player: EntityId) {
    let (seat, gateway) = LocalSeat::at(player);
    let PlayerView { at, heading, .. } = app.shown().players[player.index()];
    app.playing = Some(Playing { seat, heading, held: Held::default(), seen_at: None });
    if app.session.speed() == Speed::FlatOut {
        app.session.send(Command::Speed(FIRST_SPEED));
    }
    // Running comes first: it leaves a past frame, which would undo the takeover.
    app.session.send(Command::Pause(false));
    app.session.send(Command::Errand(Errand::new(|server| {
        server.connect(gateway);
        Ok(())
    })));
    app.canvas.look_at(at.body().grown(FIRST_VIEW));
}

/// Acts on the player's keys, and gives the others.
pub fn take_keys(app: &mut App, ctx: &Context, input: &Input, is_typing: bool) -> Vec<KeyPress> {
    let mut others = if is_typing { Vec::new() } else { input.keys.clone() };
    let Some(playing) = &mut app.playing else { return others };
    // A scene in view has the keys.
    let has_keys = !is_typing && !app.scenes.is_in_view();
    let held = playing.held.update(ctx, input, has_keys);
    playing.seat.hold(held.and_then(|command| command.order(playing.heading)));
    if !has_keys {
        return others;
    }
    let mut stops = false;
    others.retain(|&press| {
        let command = controls::command_of(press);
        match (command, command.and_then(|command| command.order(playing.heading))) {
            // What is held down is sent in every frame already.
            (_, Some(_)) if press.repeat && held.is_some() => {}
            (_, Some(order)) => {
                playing.heading = order.heading;
                playing.seat.order(order);
            }
            (Some(Key::FlyToApple), _) => playing.seat.fly(Goal::Apple),
            (Some(Key::FlyToQuest), _) => playing.seat.fly(Goal::Quest),
            (Some(Key::FlyToGuard), _) => playing.seat.fly(Goal::Guard),
            _ if command == Some(Key::Quit) || press.code == KeyCode::Escape => stops = true,
            _ => return true,
        }
        false
    });
    app.playing.take_if(|_| stops);
    others
}

pub fn fly_to(app: &App, place: Spot) {
    app.playing.iter().for_each(|playing| playing.seat.fly(Goal::Place(place.floor())));
}

/// Keeps the player in view, and passes on what the seat has to say.
pub fn follow(app: &mut App) {
    if app.playing.take_if(|playing| playing.seat.is_over()).is_some() {
        app.notices.tell("Your player has left the world.");
    }
    let at = me(app.shown()).map(|(_, me)| me.at);
    let Some(playing) = &mut app.playing else { return };
    playing.seat.take_news().into_iter().for_each(|news| app.notices.tell(news));
    if let Some(at) = at.filter(|&at| playing.seen_at.replace(at) != Some(at)) {
        let scale = app.canvas.viewport().scale;
        app.canvas.camera.look_at(at.body().centre().into(), scale);
    }
}

/// The autopilot's way.
pub fn draw(app: &App, sketch: &mut Sketch) {
    let (Some(playing), Some((_, me))) = (&app.playing, me(app.shown())) else { return };
    let (viewport, stroke) = (sketch.viewport, sketch.palette.accent.faded(0.7).stroke(1.5));
    let mut corners: Vec<Point> = vec![me.at];
    for next in playing.seat.way() {
        if let [.., before, last] = corners[..]
            && (before.x == last.x && last.x == next.x || before.y == last.y && last.y == next.y)
        {
            corners.pop();
        }
        corners.push(next);
    }
    corners
        .windows(2)
        .for_each(|leg| sketch.line(viewport.body_centre(leg[0]), viewport.body_centre(leg[1]), stroke));
}

/// The bar over the map that says who is being played.
pub fn show(app: &mut App, ctx: &Context) {
    let (snapshot, palette) = (app.shown().clone(), app.palette());
    let Some((person, me)) = me(&snapshot).filter(|_| app.playing.is_some()) else { return };
    egui::TopBottomPanel::top("playing").frame(style::panel(palette, 10, 5)).show(ctx, |ui| {
        ui.horizontal_wrapped(|ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            if widgets::button(ui, "Stop playing", "Its bot takes over again, and your guards go (Esc)") {
                app.playing = None;
            }
            ui.label(widgets::bold(format!("Player {}", person.player.0)).color(palette.accent));
            ui.label(format!("Life {} of {MAX_LIFE}", me.life));
            ui.label(format!("Guards {}", person.guards));
            let keys = "Arrows move  ·  X eats  ·  F attacks  ·  G guards  ·  L, K, H or a right click flies";
            ui.horizontal(|ui| {
                ui.add(egui::Label::new(RichText::new(keys).small().color(palette.muted)).truncate())
            });
        });
    });
}
