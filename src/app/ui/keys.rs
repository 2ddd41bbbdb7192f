//! Every key, in one table. `?` lists the same table, so the list cannot go stale.

use super::panels::{switches, transport};
use super::{App, export, studio};
use crate::app::live::Command;
use crate::services::picture::Overlay;
pub use macroquad::input::KeyCode;

/// The name of the key that most shortcuts are held with.
pub const COMMAND: &str = if cfg!(target_os = "macos") { "Cmd" } else { "Ctrl" };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyPress {
    pub code: KeyCode,
    /// What it types on the user's keyboard, if anything.
    pub typed: Option<char>,
    /// Ctrl, or Cmd on macOS.
    pub command: bool,
    pub shift: bool,
    /// It comes from holding the key down.
    pub repeat: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chord {
    Key(KeyCode),
    Shift(KeyCode),
    Command(KeyCode),
    CommandShift(KeyCode),
    /// A digit or a sign, wherever the user's keyboard has it.
    Sign(char),
}

impl Chord {
    pub fn matches(self, press: KeyPress) -> bool {
        let is = |code, command, shift| (press.code, press.command, press.shift) == (code, command, shift);
        match self {
            Self::Key(code) => is(code, false, false),
            Self::Shift(code) => is(code, false, true),
            Self::Command(code) => is(code, true, false),
            Self::CommandShift(code) => is(code, true, true),
            Self::Sign(sign) => press.typed == Some(sign) && !press.command,
        }
    }
}

impl std::fmt::Display for Chord {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let name = |code: KeyCode| match code {
            KeyCode::Equal => "=".into(),
            KeyCode::Minus => "-".into(),
            KeyCode::Escape => "Esc".into(),
            KeyCode::Left => "←".into(),
            KeyCode::Right => "→".into(),
            KeyCode::Up => "↑".into(),
            KeyCode::Down => "↓".into(),
            KeyCode::PageUp => "Page Up".into(),
            KeyCode::PageDown => "Page Down".into(),
            _ => format!("{code:?}").replace("Key", ""),
        };
        match *self {
            Self::Key(code) => write!(formatter, "{}", name(code)),
            Self::Shift(code) => write!(formatter, "Shift+{}", name(code)),
            Self::Command(code) => write!(formatter, "{COMMAND}+{}", name(code)),
            Self::CommandShift(code) => write!(formatter, "{COMMAND}+Shift+{}", name(code)),
            Self::Sign('.') => write!(formatter, "Full stop"),
            Self::Sign(',') => write!(formatter, "Comma"),
            Self::Sign(sign) => write!(formatter, "{sign}"),
        }
    }
}

pub struct Binding {
    pub chord: Chord,
    pub what: &'static str,
    /// Whether it acts again while the key is held.
    pub repeats: bool,
    pub run: fn(&mut App),
}

pub const fn key(chord: Chord, what: &'static str, run: fn(&mut App)) -> Binding {
    Binding { chord, what, repeats: false, run }
}

pub const fn repeating(chord: Chord, what: &'static str, run: fn(&mut App)) -> Binding {
    Binding { chord, what, repeats: true, run }
}

/// The keys by topic. A press runs every binding that it matches.
pub const GROUPS: &[(&str, &[Binding])] = &[
    ("Run", RUN),
    ("Time", super::time::KEYS),
    ("Overlays", OVERLAYS),
    ("View", VIEW),
    ("Learn", super::learn::KEYS),
    ("Scenes", super::scene::KEYS),
    (super::play::PLAY, super::play::KEYS),
    (super::persistence::PERSISTENCE, super::persistence::KEYS),
    ("Export", export::KEYS),
    ("Tools", studio::TOOL_KEYS),
    ("Map", studio::MAP_KEYS),
    ("Edit", studio::EDIT_KEYS),
];

const RUN: &[Binding] = &[
    key(Chord::Key(KeyCode::Space), "Pause or run", transport::toggle_pause),
    repeating(Chord::Sign('.'), "Step one frame", |app| _ = app.session.send(Command::Step)),
    key(Chord::Key(KeyCode::R), "Restart with the same seed", transport::restart),
    key(Chord::Key(KeyCode::PageUp), "Faster", |app| transport::step_speed(app, 1)),
    key(Chord::Key(KeyCode::PageDown), "Slower", |app| transport::step_speed(app, -1)),
    key(Chord::Key(KeyCode::S), "Next strategy", switches::next_strategy),
    key(Chord::Key(KeyCode::B), "Next balancer", switches::next_balancer),
    key(Chord::Command(KeyCode::Q), "Quit", App::request_close),
];

const OVERLAYS: &[Binding] = &[
    key(Chord::Sign('1'), "Leaves", |app| app.settings.overlays.toggle(Overlay::Leaves)),
    key(Chord::Sign('2'), "Threads", |app| app.settings.overlays.toggle(Overlay::Threads)),
    key(Chord::Sign('3'), "Lock boxes", |app| app.settings.overlays.toggle(Overlay::LockBoxes)),
    key(Chord::Sign('4'), "Conflicts", |app| app.settings.overlays.toggle(Overlay::Conflicts)),
    key(Chord::Sign('5'), "Heat", |app| app.settings.overlays.toggle(Overlay::Heat)),
    key(Chord::Sign('6'), "Graph", |app| app.settings.overlays.toggle(Overlay::Graph)),
];

const VIEW: &[Binding] = &[
    key(Chord::Sign('0'), "Fit the map", |app| app.canvas.camera.fit()),
    repeating(Chord::Sign('+'), "Zoom in", |app| app.canvas.zoom(1.5)),
    repeating(Chord::Sign('='), "Zoom in", |app| app.canvas.zoom(1.5)),
    repeating(Chord::Sign('-'), "Zoom out", |app| app.canvas.zoom(1.0 / 1.5)),
    repeating(Chord::Key(KeyCode::Left), "Pan", |app| app.canvas.pan(60.0, 0.0)),
    repeating(Chord::Key(KeyCode::Right), "Pan", |app| app.canvas.pan(-60.0, 0.0)),
    repeating(Chord::Key(KeyCode::Up), "Pan", |app| app.canvas.pan(0.0, 60.0)),
    repeating(Chord::Key(KeyCode::Down), "Pan", |app| app.canvas.pan(0.0, -60.0)),
    key(Chord::Key(KeyCode::Escape), "Select nothing, or end the presentation", |app| {
        app.is_presenting &= app.selection().is_some();
        app.select(None);
    }),
    key(Chord::Key(KeyCode::C), "Go to the last conflict", super::panels::inspector::go_to_last_conflict),
    key(Chord::Key(KeyCode::F11), "Presentation", |app| app.is_presenting ^= true),
    key(Chord::Key(KeyCode::F9), "Side panel", |app| app.settings.side_panel ^= true),
    key(Chord::Command(KeyCode::T), "Light or dark", |app| app.settings.toggle_theme()),
    key(Chord::Command(KeyCode::Equal), "Larger scale", |app| app.settings.step_scale(1)),
    key(Chord::Command(KeyCode::Minus), "Smaller scale", |app| app.settings.step_scale(-1)),
    key(Chord::Sign('?'), "This list", |app| app.help_open = true),
];

pub fn bindings() -> impl Iterator<Item = &'static Binding> {
    GROUPS.iter().flat_map(|group| group.1)
}

pub fn act(app: &mut App, presses: &[KeyPress]) {
    for &press in presses {
        // What follows the key that opened a dialog was meant for the dialog.
        if app.files.is_open() || app.studio.is_asking() {
            return;
        }
        for binding in
            bindings().filter(|binding| binding.chord.matches(press) && (binding.repeats || !press.repeat))
        {
            (binding.run)(app);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_but_escape_has_two_meanings() {
        let chords: Vec<Chord> = bindings().map(|binding| binding.chord).collect();
        for (index, chord) in
            chords.iter().enumerate().filter(|(_, chord)| **chord != Chord::Key(KeyCode::Escape))
        {
            assert!(!chords[..index].contains(chord), "{chord} is bound twice");
        }
    }
}
