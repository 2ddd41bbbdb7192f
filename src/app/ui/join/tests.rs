//! A client's window on a real server, without a display.

use super::*;
use crate::app::live::{Command as ToServer, Live, Speed};
use crate::app::ui::driver::{tap, texts_in};
use crate::engine::config::Options;
use crate::engine::server::Server;
use crate::services::net::{Credentials, Host, HostSettings, Lag, Model, Port, Trust};
use crate::services::picture::{Area, Shape};
use egui::Event;
use std::time::{Duration, Instant};

struct Table {
    join: Join,
    ctx: Context,
    texts: Vec<String>,
    host: Option<Host>,
    _live: Live,
}

impl Table {
    fn new(guests: bool, asks_who: bool) -> Self {
        let options = Options { players: Some(0), map: "empty".into(), threads: 2, ..Options::default() };
        let map = crate::services::formats::load_map(&options).unwrap().map.into();
        let (mut server, port) = (Server::new(options, map).unwrap(), Port::open("127.0.0.1:0").unwrap());
        let (address, trust) = (port.address().to_string(), Trust { file: None, expected: None });
        let host =
            Host::start(port, &mut server, HostSettings { guests, ..HostSettings::default() }).unwrap();
        let live = Live::start(server, true);
        live.send(ToServer::Speed(Speed::FramesPerSecond(20.0)));
        live.send(ToServer::Pause(false));
        let server = ClientSettings {
            address,
            credentials: Credentials::Guest,
            admin_token: None,
            trust,
            lag: Lag::default(),
        };
        let ctx = Context::default();
        style::install_fonts(&ctx);
        Self {
            join: Join::new(server, asks_who, Settings::default()),
            ctx,
            texts: Vec::new(),
            host: Some(host),
            _live: live,
        }
    }

    fn show(&mut self, events: Vec<Event>, input: Input) {
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(1280.0, 720.0)));
        let (raw, mut input) = (egui::RawInput { screen_rect, events, ..Default::default() }, input);
        self.join.poll();
        let output = self.ctx.run(raw, |ctx| self.join.show(ctx, &std::mem::take(&mut input)));
        self.texts = texts_in(&output).into_iter().map(|text| text.0).collect();
    }

    #[track_caller]
    fn until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed() < Duration::from_secs(60), "gave up at {:?}", self.texts);
            std::thread::sleep(Duration::from_millis(5));
            self.show(Vec::new(), Input::default());
        }
    }

    #[track_caller]
    fn until_shown(&mut self, part: &str) {
        self.until(|table| table.texts.iter().any(|text| text.contains(part)));
    }

    fn key(&mut self, typed: char) {
        let press = KeyPress {
            code: KeyCode::Unknown,
            typed: Some(typed),
            command: false,
            shift: false,
            repeat: false,
        };
        self.show(vec![Event::Text(typed.into())], Input { keys: vec![press], ..Input::default() });
        (0..2).for_each(|_| self.show(Vec::new(), Input::default()));
    }

    fn write(&mut self, text: &str, then: egui::Key) {
        self.show(vec![Event::Text(text.into())], Input::default());
        self.show(tap(then), Input::default());
        self.show(Vec::new(), Input::default());
    }

    fn model(&self) -> &Model {
        self.join.client.as_ref().unwrap().model()
    }
}

#[test]
fn a_guest_deploys_talks_reads_the_rankings_and_is_told_when_the_server_goes() {
    let mut table = Table::new(true, false);
    table.until_shown("Guards 0");
    table.key('g');
    table.until_shown("Guards 10");
    table.key('t');
    table.write("good morning", egui::Key::Enter);
    table.until_shown(": good morning");
    table.key('r');
    table.until_shown("1 ranked");
    table.host.take().unwrap().stop().unwrap();
    table.until_shown("Reconnecting");
}

#[test]
fn a_refusal_leads_back_to_the_form_with_its_reason() {
    let mut table = Table::new(false, false);
    table.until_shown("takes no guests");
    table.show(Vec::new(), Input::default());
    table.write("nobody", egui::Key::Tab);
    table.write("a long password", egui::Key::Enter);
    table.until_shown("No account has this name");
    assert!(table.texts.iter().all(|text| !text.contains("a long password")));
}

#[test]
fn the_view_glides_between_ticks() {
    let mut table = Table::new(true, false);
    table.until_shown("Guards 0");
    let is_moving = |table: &Table| table.model().me().is_some_and(|me| me.place(0.0) != me.place(1.0));
    while !is_moving(&table) {
        "wasd".chars().for_each(|key| table.key(key));
    }
    let walls_at = |progress| {
        let sketch =
            view::sketch(table.model(), progress, Area::new(0.0, 0.0, 600.0, 600.0), 1.0, Theme::Dark)
                .unwrap();
        sketch
            .shapes
            .iter()
            .find_map(|shape| if let Shape::Cells { area, .. } = shape { Some(area.min) } else { None })
            .unwrap()
    };
    let [start, middle, end] = [0.0, 0.5, 1.0].map(walls_at);
    assert!(start != end && (start.distance(middle) - middle.distance(end)).abs() < 0.01);
}
