//! The People tab: the way to play here, and while the world is served, who is connected to it.

mod table;
#[cfg(test)]
mod tests;

use super::{App, play, widgets, words};
use crate::app::live::{Command, Speed};
use crate::engine::game::PersonKey;
use crate::runtime::primitives::lock;
use crate::services::net::{Host, HostHandle, HostStatus};
use egui::{Context, Ui};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

pub const PEOPLE: &str = "People";
const REFRESH: Duration = Duration::from_millis(500);
const FACTS_WIDTH: f32 = 270.0;
const SERVE: &str = "synquake serve --window --guests";

pub struct Hosting {
    /// Locked for long only while it is handed over to another world.
    pub owner: Arc<Mutex<Host>>,
    host: HostHandle,
    status: HostStatus,
    read_at: Instant,
    /// Bytes a second to and from each connection, between the last two readings.
    traffic: HashMap<PersonKey, [f64; 2]>,
}

pub fn begin(app: &mut App, owner: Arc<Mutex<Host>>, tick_rate: u32) {
    let host = lock(&owner).handle();
    app.session.send(Command::Speed(Speed::FramesPerSecond(tick_rate.into())));
    app.hosting = Some(Hosting {
        status: host.status(),
        owner,
        host,
        read_at: Instant::now(),
        traffic: HashMap::new(),
    });
    app.dock_tab = Some(PEOPLE);
}

/// The window's speed is the server's tick rate, and the admin can close the window.
pub fn update(app: &mut App, ctx: &Context) {
    let Some(hosting) = &mut app.hosting else { return };
    let rate =
        if let Speed::FramesPerSecond(rate) = app.session.speed() { Some(rate) } else { app.session.rate() };
    rate.into_iter().for_each(|rate| hosting.host.set_tick_rate(rate));
    app.closing |= hosting.host.shutdown_asked();
    if hosting.read_at.elapsed() >= REFRESH {
        hosting.read();
    }
    ctx.request_repaint_after(REFRESH);
}

impl Hosting {
    fn read(&mut self) {
        if let Ok(owner) = self.owner.try_lock() {
            self.host = owner.handle();
        }
        let (status, seconds) = (self.host.status(), self.read_at.elapsed().as_secs_f64());
        let bytes = |it: &crate::services::net::Connection| (it.key, [it.bytes_sent, it.bytes_received]);
        let before: HashMap<_, _> = self.status.connections.iter().map(bytes).collect();
        let rates = status.connections.iter().map(bytes).filter_map(|(key, now)| {
            let before = before.get(&key)?;
            Some((key, [0, 1].map(|way| now[way].saturating_sub(before[way]) as f64 / seconds)))
        });
        (self.traffic, self.read_at) = (rates.collect(), Instant::now());
        self.status = status;
    }
}

pub fn show(app: &mut App, ui: &mut Ui) {
    let Some(hosting) = app.hosting.take() else {
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| alone(app, ui));
        return;
    };
    let pages = [("Server", "Its address and its figures"), ("Connections", "Who is connected")];
    let [server, connections] = widgets::panes_or_pages(ui, FACTS_WIDTH, pages);
    if let Some(mut ui) = server {
        egui::ScrollArea::vertical().auto_shrink(false).show(&mut ui, |ui| facts(app, ui, &hosting));
    }
    connections.into_iter().for_each(|mut ui| table::show(app, &mut ui, &hosting));
    app.hosting = Some(hosting);
}

fn play_button(app: &mut App, ui: &mut Ui) {
    let text = if app.playing.is_some() { "Stop playing" } else { "Play a player" };
    if widgets::button(ui, text, "The selected one, or one near the middle of the view (F2)") {
        play::toggle(app);
    }
}

fn alone(app: &mut App, ui: &mut Ui) {
    ui.horizontal_wrapped(|ui| {
        play_button(app, ui);
        ui.label("The keyboard takes over from a bot. Your actions go through the same strategy and audit as theirs.");
    });
    ui.horizontal_wrapped(|ui| {
        if widgets::button(ui, "Copy command", SERVE) {
            ui.ctx().copy_text(SERVE.into());
        }
        ui.label("This window is not on the network. To let people and robots join, start it as");
        ui.monospace(SERVE);
    });
}

fn facts(app: &mut App, ui: &mut Ui, Hosting { status, traffic, .. }: &Hosting) {
    ui.set_max_width(ui.available_width() - 10.0);
    ui.spacing_mut().item_spacing.y = 4.0;
    if let Some(problem) = &status.problem {
        widgets::tinted_note(ui, words::capitalised(problem), app.palette().alarm);
    }
    let [out, into] = [0, 1].map(|way| table::rate(traffic.values().map(|rates| rates[way]).sum()));
    let [connected, most, accounts] =
        [status.connections.len(), status.most_clients, status.accounts].map(|it| words::count(it as u64));
    let reasons: String =
        status.drops.iter().map(|(cause, count)| format!("\n{count}: {}", cause.text())).collect();
    let dropped = words::count(status.drops.iter().map(|drop| drop.1).sum());
    let late = format!("{} of {}", words::count(status.overruns), words::count(status.ticks));
    let key = format!("The key that clients pin is {}", status.fingerprint);
    let reasons = format!("Connections that were ended or turned away{reasons}");
    for (name, value, tip) in [
        ("Address", status.address.to_string(), key.as_str()),
        ("Connected", format!("{connected} of {most}"), "The most is set by --max-clients"),
        ("Accounts", accounts, "Those that this world has, online or not"),
        ("Guests", if status.takes_guests { "allowed" } else { "not allowed" }.into(), "Set by --guests"),
        ("Out, in", format!("{out}, {into}"), "Messages, without what TLS and TCP add"),
        ("Late ticks", late, "Those that began more than half a tick late"),
        ("Dropped", dropped, &reasons),
    ] {
        widgets::fact(ui, name, value, tip);
    }
    ui.horizontal_wrapped(|ui| {
        play_button(app, ui);
        let tip = "The first account to give it, with the key !, becomes the admin";
        if let Some(token) = &status.admin_token
            && widgets::button(ui, "Copy admin token", tip)
        {
            ui.ctx().copy_text(token.clone());
        }
    });
}
