//! Takes every input event from miniquad, and gives egui its keyboard anew.
//!
//! egui's own adapter goes by modifiers that X11 reports one key late, takes Windows' AltGr for Ctrl+Alt, and knows a
//! letter by its place on an American keyboard.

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
    strokes: Vec<Stroke>,
    /// X11 reports a key's character just before the key, and other systems just after it.
    early_character: Option<char>,
}

/// A key going down. A character from an input method has no key.
#[derive(Clone, Copy)]
struct Stroke {
    code: KeyCode,
    character: Option<char>,
    modifiers: KeyMods,
    repeat: bool,
}

/// Ctrl together with Alt is how Windows reports AltGr, which types characters.
fn command(modifiers: KeyMods) -> bool {
    if cfg!(target_os = "macos") { modifiers.logo } else { modifiers.ctrl && !modifiers.alt }
}

fn for_egui(modifiers: KeyMods) -> Modifiers {
    let (KeyMods { shift, ctrl, alt, logo }, is_alt_gr) = (modifiers, modifiers.ctrl && modifiers.alt);
    let mac_cmd = logo && cfg!(target_os = "macos");
    Modifiers {
        alt: alt && !is_alt_gr,
        ctrl: ctrl && !is_alt_gr,
        shift,
        mac_cmd,
        command: command(modifiers),
    }
}

/// The Latin letter that a character stands for in a shortcut.
fn letter_of(character: char, is_command: bool) -> Option<usize> {
    // The Russian letters on the keys from A to Z. X11 gives such keys no code.
    const CYRILLIC: &str = "фисвуапршолдьтщзйкыегмцчня";
    match character {
        // Windows reports Ctrl+A to Ctrl+Z as these, by the layout.
        '\u{1}'..='\u{1a}' if is_command => Some(character as usize - 1),
        'a'..='z' | 'A'..='Z' => Some((character.to_ascii_lowercase() as u8 - b'a').into()),
        _ => CYRILLIC.chars().position(|letter| character.to_lowercase().eq([letter])),
    }
}

impl Stroke {
    /// A letter's key is the one that types that letter, wherever it lies.
    fn press(self) -> KeyPress {
        use KeyCode::*;
        const LETTERS: [KeyCode; 26] =
            [A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W, X, Y, Z];
        let (command, typed) = (command(self.modifiers), self.character.filter(|it| !it.is_control()));
        let letter = self
            .character
            .and_then(|it| letter_of(it, command))
            .filter(|_| ![Enter, KpEnter, Tab, Backspace].contains(&self.code));
        let is_another_sign = LETTERS.contains(&self.code) && typed.is_some_and(|it| !it.is_alphabetic());
        let code = letter.map_or(if is_another_sign { Unknown } else { self.code }, |letter| LETTERS[letter]);
        KeyPress { code, typed, command, shift: self.modifiers.shift, repeat: self.repeat }
    }

    fn events(self, clipboard: impl FnOnce() -> Option<String>) -> Vec<Event> {
        let (KeyPress { code, typed, command, repeat, .. }, modifiers) =
            (self.press(), for_egui(self.modifiers));
        let key = if code == KeyCode::KpEnter {
            Some(egui::Key::Enter)
        } else {
            egui::Key::from_name(&format!("{code:?}"))
        };
        let key = match code {
            KeyCode::X if command => Some(Event::Cut),
            KeyCode::C if command => Some(Event::Copy),
            KeyCode::V if command => clipboard().map(|text| Event::Paste(text.replace("\r\n", "\n"))),
            _ => key.map(|key| Event::Key { key, physical_key: None, pressed: true, repeat, modifiers }),
        };
        key.into_iter()
            .chain(typed.filter(|_| !command && !modifiers.ctrl).map(|it| Event::Text(it.into())))
            .collect()
    }
}

impl Listener {
    /// Corrects egui's input for this picture, and gives ours.
    pub fn finish(&mut self, ctx: &egui::Context, buttons_up: bool) -> Input {
        let (held, strokes) = (for_egui(self.held), std::mem::take(&mut self.strokes));
        let keyboard = Vec::from_iter(
            strokes.iter().flat_map(|stroke| stroke.events(macroquad::miniquad::window::clipboard_get)),
        );
        self.input.keys = strokes.into_iter().map(Stroke::press).collect();
        ctx.input_mut(|input| {
            input.modifiers = held;
            input.smooth_scroll_delta = self.input.wheel * POINTS_PER_NOTCH;
            for event in &mut input.events {
                if let Event::PointerButton { modifiers, .. } = event {
                    *modifiers = held;
                }
            }
            input.events.retain(|event| {
                !matches!(event, Event::Key { pressed: true, .. } | Event::Text(_) | Event::Copy | Event::Cut)
            });
            input.events.extend(keyboard);
        });
        self.stirred = false;
        Input { buttons_up, down: self.down.clone(), ..std::mem::take(&mut self.input) }
    }

    fn track(&mut self, code: KeyCode, reported: KeyMods, down: bool) {
        (self.held, self.stirred) = (reported, true);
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

    fn char_event(&mut self, character: char, modifiers: KeyMods, repeat: bool) {
        self.stirred = true;
        // A Mac gives its arrow and function keys characters for private use.
        if ('\u{e000}'..='\u{f8ff}').contains(&character) {
            return;
        }
        match self.strokes.last_mut() {
            _ if cfg!(target_os = "linux") => self.early_character = Some(character),
            Some(Stroke { character: slot @ None, .. }) => *slot = Some(character),
            _ => self.strokes.push(Stroke {
                code: KeyCode::Unknown,
                character: Some(character),
                modifiers,
                repeat,
            }),
        }
    }

    fn key_down_event(&mut self, code: KeyCode, modifiers: KeyMods, repeat: bool) {
        self.track(code, modifiers, true);
        self.strokes.push(Stroke { code, character: self.early_character.take(), modifiers, repeat });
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

#[cfg(all(test, not(target_os = "macos")))]
mod tests {
    use super::*;

    fn stroke(code: KeyCode, character: char, ctrl: bool, alt: bool) -> Stroke {
        Stroke {
            code,
            character: Some(character),
            modifiers: KeyMods { ctrl, alt, ..Default::default() },
            repeat: false,
        }
    }

    fn text(stroke: Stroke) -> String {
        stroke
            .events(|| None)
            .iter()
            .filter_map(|event| if let Event::Text(text) = event { Some(text.as_str()) } else { None })
            .collect()
    }

    #[test]
    fn alt_gr_types_its_character_and_is_no_shortcut() {
        for (code, character) in
            [(KeyCode::Q, '@'), (KeyCode::Minus, '\\'), (KeyCode::RightBracket, '~'), (KeyCode::X, 'ź')]
        {
            let stroke = stroke(code, character, true, true);
            assert!(
                text(stroke) == character.to_string()
                    && !stroke.press().command
                    && !stroke.events(|| None).contains(&Event::Cut)
            );
        }
    }

    #[test]
    fn a_shortcut_follows_the_letter_on_any_layout_and_types_nothing() {
        use KeyCode::*;
        // QWERTZ and AZERTY on Windows, and Russian and American on X11.
        for (place, character, letter) in [
            (Y, '\u{1a}', Z),
            (Q, '\u{1}', A),
            (Unknown, 'ы', S),
            (Unknown, 'Я', Z),
            (S, 's', S),
            (Backspace, '\u{8}', Backspace),
        ] {
            let stroke = stroke(place, character, true, false);
            assert_eq!((stroke.press().code, text(stroke).as_str()), (letter, ""));
        }
        assert_eq!(
            [stroke(Unknown, 'з', false, false), stroke(M, ',', false, false)].map(|it| it.press().code),
            [P, Unknown]
        );
    }
}
