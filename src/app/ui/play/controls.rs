//! The keys of a player, at the server's window or at a client's. They are those of the terminal, and the arrows.

use crate::app::ui::app::Input;
use crate::app::ui::keys::{KeyCode, KeyPress};
use crate::engine::world::Direction;
use crate::services::net::Command;

pub fn command_of(press: KeyPress) -> Option<Command> {
    let arrows = [KeyCode::Right, KeyCode::Down, KeyCode::Left, KeyCode::Up];
    match arrows.into_iter().zip(Direction::ALL).find(|arrow| arrow.0 == press.code) {
        _ if press.command => None,
        Some((_, heading)) if press.shift => Some(Command::Run(heading)),
        Some((_, heading)) => Some(Command::Step(heading)),
        None => Command::of_key(press.typed?),
    }
}

/// The keys that act for as long as they are down, oldest first, each with the time of its press.
#[derive(Default)]
pub struct Held(Vec<(KeyCode, Command, f64)>);

/// Seconds. A key that is let go sooner is a tap, and acts once.
const TAP: f64 = 0.12;

impl Held {
    /// What is being asked for in every frame. The latest key wins.
    pub fn update(&mut self, ctx: &egui::Context, input: &Input, is_playing: bool) -> Option<Command> {
        let now = ctx.input(|input| input.time);
        for &press in input.keys.iter().filter(|press| !press.repeat) {
            if let Some(command @ (Command::Step(_) | Command::Run(_) | Command::Eat | Command::Attack)) =
                command_of(press)
            {
                self.0.retain(|held| held.0 != press.code);
                self.0.push((press.code, command, now));
            }
        }
        self.0.retain(|held| is_playing && input.down.contains(&held.0));
        if self.0.last().is_some_and(|held| now - held.2 < TAP) {
            ctx.request_repaint_after_secs(TAP as f32 / 2.0);
        }
        self.0.iter().rfind(|held| now - held.2 >= TAP).map(|held| held.1)
    }
}
