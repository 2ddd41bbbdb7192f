//! Takes every input event from miniquad, and mends what egui makes of them.
//!
//! X11 reports with each key the modifiers as they were *before* it. egui therefore believes that
//! Ctrl is still down after its release: it would drop the next character and stop scrolling.

use crate::app::ui::app::{Input, POINTS_PER_NOTCH};
use crate::app::ui::keys::KeyPress;
use egui::{Event, Modifiers, Vec2, vec2};
use macroquad::miniquad::{EventHandler, KeyCode, KeyMods, MouseButton};

/// What miniquad reports for one notch. A Mac's trackpad reports points, and its wheel 10 or more.
const NOTCH: f32 = if cfg!(target_os = "windows") {
    120.0
} else if cfg!(target_os = "macos") {
    40.0
} else {
    1.0
};

#[derive(Default)]
pub struct Listener {
    input: Input,
    /// Whether anything at all has happened since the last picture.
    pub stirred: bool,
    held: KeyMods,
    down: Vec<KeyCode>,
    /// What egui was last told.
    believed: KeyMods,
    /// Characters that egui has dropped.
    dropped: String,
    /// X11 reports a key's character just before the key, and other systems just after it.
    early_character: Option<char>,
}

fn command(modifiers: KeyMods) -> bool {
    if cfg!(target_os = "macos") { modifiers.logo } else { modifiers.ctrl }
}

impl Listener {
    /// Corrects egui's input for this picture, and gives ours.
    pub fn finish(&mut self, ctx: &egui::Context, buttons_up: bool) -> Input {
        let KeyMods { shift, ctrl, alt, logo } = self.held;
        let held = Modifiers {
            alt,
            ctrl,
            shift,
            mac_cmd: logo && cfg!(target_os = "macos"),
            command: command(self.held),
        };
        ctx.input_mut(|input| {
            input.modifiers = held;
            input.smooth_scroll_delta = self.input.wheel * POINTS_PER_NOTCH;
            for event in &mut input.events {
                if let Event::PointerButton { modifiers, .. } = event {
                    *modifiers = held;
                }
            }
            if !self.dropped.is_empty() {
                let with_ctrl = |event: &Event| matches!(event, Event::Key { pressed: true, modifiers, .. } if modifiers.ctrl);
                let place = input.events.iter().rposition(with_ctrl).map_or(0, |index| index + 1);
                input.events.insert(place, Event::Text(std::mem::take(&mut self.dropped)));
            }
        });
        self.stirred = false;
        Input { buttons_up, down: self.down.clone(), ..std::mem::take(&mut self.input) }
    }

    fn track(&mut self, code: KeyCode, reported: KeyMods, down: bool) {
        (self.held, self.believed, self.stirred) = (reported, reported, true);
        self.down.retain(|&other| other != code);
        self.down.extend(down.then_some(code));
        match code {
            KeyCode::LeftShift | KeyCode::RightShift => self.held.shift = down,
            KeyCode::LeftControl | KeyCode::RightControl => self.held.ctrl = down,
            KeyCode::LeftAlt | KeyCode::RightAlt => self.held.alt = down,
            KeyCode::LeftSuper | KeyCode::RightSuper => self.held.logo = down,
            _ => {}
        }
    }
}

impl EventHandler for Listener {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn mouse_motion_event(&mut self, _x: f32, _y: f32) {
        self.stirred = true;
    }

    fn mouse_button_down_event(&mut self, _button: MouseButton, _x: f32, _y: f32) {
        self.stirred = true;
    }

    fn mouse_button_up_event(&mut self, _button: MouseButton, _x: f32, _y: f32) {
        self.stirred = true;
    }

    fn mouse_wheel_event(&mut self, x: f32, y: f32) {
        let notches: Vec2 = if self.held.shift && x == 0.0 { vec2(y, 0.0) } else { vec2(x, y) };
        self.input.wheel += notches / NOTCH;
        self.stirred = true;
    }

    fn char_event(&mut self, character: char, modifiers: KeyMods, _repeat: bool) {
        if character.is_control() {
            return;
        }
        if self.believed.ctrl && !modifiers.ctrl {
            self.dropped.push(character);
        }
        match self.input.keys.last_mut() {
            Some(press) if !cfg!(target_os = "linux") => press.typed = Some(character),
            _ => self.early_character = cfg!(target_os = "linux").then_some(character),
        }
    }

    fn key_down_event(&mut self, code: KeyCode, modifiers: KeyMods, repeat: bool) {
        self.track(code, modifiers, true);
        let typed = self.early_character.take();
        self.input.keys.push(KeyPress {
            code,
            typed,
            command: command(modifiers),
            shift: modifiers.shift,
            repeat,
        });
    }

    fn key_up_event(&mut self, code: KeyCode, modifiers: KeyMods) {
        self.track(code, modifiers, false);
    }

    /// The window has lost the keyboard, and will not hear of any key's release.
    fn window_minimized_event(&mut self) {
        self.down.clear();
        self.held = KeyMods::default();
    }
}
