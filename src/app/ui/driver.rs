//! Drives the whole app, on a real server, without a display. Controls are found by their text.

use super::app::Input;
use super::keys::{Chord, KeyCode, KeyPress};
use super::session::Session;
use super::settings::{Folders, Settings};
use super::{App, style};
use crate::app::live::{Command, Speed};
use crate::engine::config::Options;
use crate::engine::server::Server;
use crate::services::picture::Spot;
use egui::{Event, Modifiers, PointerButton, Pos2, Rect, Vec2};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub struct Driver {
    pub app: App,
    /// Of the window, in points.
    pub size: Vec2,
    pub clipboard: String,
    ctx: egui::Context,
    /// Every piece of text in the last picture, from the bottom layer up.
    texts: Vec<(String, Rect)>,
    home: tempfile::TempDir,
    pictures: u32,
    button_down: bool,
}

impl Driver {
    /// A few hundred players on two threads.
    pub fn options() -> Options {
        Options { players: Some(300), apples: Some(100), threads: 2, ..Options::default() }
    }

    /// A paused window.
    pub fn new(options: Options) -> Self {
        let map = Arc::new(crate::services::formats::load_map(&options).unwrap().map);
        let mut session = Session::start(Server::new(options, map).unwrap(), None, Box::new(|_, _| ()));
        session.send(Command::Pause(true));
        session.send(Command::Speed(Speed::FlatOut));
        let (home, ctx) = (tempfile::tempdir().unwrap(), egui::Context::default());
        let mut settings = Settings::default();
        settings.system_dialogs = false;
        style::install_fonts(&ctx);
        let mut app = App::new(session, settings, Folders::within(home.path().into()));
        app.side_tab = super::panels::RUN;
        let size = egui::vec2(1280.0, 720.0);
        let mut driver = Self {
            app,
            size,
            clipboard: String::new(),
            ctx,
            texts: Vec::new(),
            home,
            pictures: 0,
            button_down: false,
        };
        driver.settle();
        driver
    }

    /// A path in a folder of the test's own.
    pub fn file(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    /// Builds one picture.
    pub fn show(&mut self, events: Vec<Event>, input: Input) {
        self.pictures += 1;
        let raw = egui::RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, self.size)),
            time: Some(f64::from(self.pictures) / 10.0),
            events,
            ..Default::default()
        };
        let mut input = Input { buttons_up: !self.button_down, ..input };
        let output = self.ctx.run(raw, |ctx| {
            self.app.show(ctx, &input);
            input.keys.clear();
        });
        self.texts = texts_in(&output);
        for command in output.platform_output.commands {
            if let egui::OutputCommand::CopyText(text) = command {
                self.clipboard = text;
            }
        }
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, done: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !done(self) {
            assert!(
                start.elapsed() < Duration::from_secs(60),
                "gave up waiting for {what}: {:?}",
                self.texts()
            );
            std::thread::sleep(Duration::from_millis(2));
            self.app.poll();
            self.show(Vec::new(), Input::default());
        }
    }

    /// Waits until the server has dealt with every command, and the window shows that.
    pub fn settle(&mut self) {
        self.until("the server", |driver| driver.app.session.caught_up());
        // What the answer brings up, such as a notice, is unseen in its first picture.
        let soon = self.pictures + 3;
        self.until("the server", |driver| driver.app.session.caught_up() && driver.pictures >= soon);
    }

    pub fn step(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.key(Chord::Sign('.')));
    }

    pub fn texts(&self) -> Vec<&str> {
        self.texts.iter().map(|text| text.0.as_str()).collect()
    }

    pub fn shows(&self, part: &str) -> bool {
        self.texts.iter().any(|text| text.0.contains(part))
    }

    pub fn key(&mut self, chord: Chord) {
        let press = |code, command, shift| KeyPress { code, typed: None, command, shift, repeat: false };
        let press = match chord {
            Chord::Key(code) => press(code, false, false),
            Chord::Shift(code) => press(code, false, true),
            Chord::Command(code) => press(code, true, false),
            Chord::CommandShift(code) => press(code, true, true),
            Chord::Sign(sign) => KeyPress { typed: Some(sign), ..press(KeyCode::Unknown, false, false) },
        };
        let events = if press.code == KeyCode::Escape { tap(egui::Key::Escape) } else { Vec::new() };
        self.show(events, Input { keys: vec![press], ..Input::default() });
        self.settle();
    }

    /// Types into whatever has the keyboard, and presses Enter.
    pub fn enter(&mut self, text: &str) {
        self.show(vec![Event::Text(text.into())], Input::default());
        self.show(tap(egui::Key::Enter), Input::default());
        self.settle();
    }

    /// Answers the file dialog with a name in the test's folder.
    pub fn choose_file(&mut self, name: &str) -> PathBuf {
        let path = self.file(name);
        self.enter(path.to_str().unwrap());
        path
    }

    /// The topmost text whose first line is `text`.
    #[track_caller]
    pub fn find(&self, text: &str) -> Pos2 {
        let found = self.texts.iter().rfind(|shown| shown.0.lines().next() == Some(text));
        found.unwrap_or_else(|| panic!("`{text}` is not among {:?}", self.texts())).1.center()
    }

    #[track_caller]
    pub fn click(&mut self, text: &str) {
        self.drag(&[self.find(text)]);
    }

    /// Where a place in the world is in the window.
    pub fn on_map(&self, place: impl Into<Spot>) -> Pos2 {
        self.app.canvas.viewport().to_picture(place).into()
    }

    /// Presses at the first position and lets go at the last. With only one, it is a click.
    pub fn drag(&mut self, through: &[Pos2]) {
        let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
        self.show(vec![Event::PointerMoved(through[0])], Input::default());
        // egui lays a new tooltip out unseen for one picture, in which it may cover its control.
        self.show(Vec::new(), Input::default());
        self.button_down = true;
        self.show(
            vec![Event::PointerButton { pos: through[0], button, pressed: true, modifiers }],
            Input::default(),
        );
        self.show(through.iter().copied().map(Event::PointerMoved).collect(), Input::default());
        self.button_down = false;
        let pos = through[through.len() - 1];
        self.show(vec![Event::PointerButton { pos, button, pressed: false, modifiers }], Input::default());
        self.settle();
    }
}

/// Every piece of text in a picture, from the bottom layer up.
pub fn texts_in(output: &egui::FullOutput) -> Vec<(String, Rect)> {
    (output.shapes.iter())
        .filter_map(|clipped| match &clipped.shape {
            egui::Shape::Text(text) => Some((text.galley.text().into(), text.visual_bounding_rect())),
            _ => None,
        })
        .collect()
}

pub fn tap(key: egui::Key) -> Vec<Event> {
    [true, false]
        .map(|pressed| Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers: Modifiers::NONE,
        })
        .into()
}
