//! One line for each connection. Only the lines in view are laid out, as there may be thousands.

use super::Hosting;
use crate::app::ui::{App, style, widgets, words};
use crate::services::net::{Connection, span};
use crate::services::picture::{Selection, Weight};
use egui::{Align, Align2, Color32, Rect, Sense, Ui, vec2};

const ROW: f32 = 20.0;
const KICK_WIDTH: f32 = 52.0;
/// Each column's name, the least width that it needs, and where its text stands. Those that do not fit are left out.
const COLUMNS: [(&str, f32, Align); 7] = [
    ("Name", 120.0, Align::LEFT),
    ("Life", 32.0, Align::RIGHT),
    ("Latency", 66.0, Align::RIGHT),
    ("Out", 74.0, Align::RIGHT),
    ("In", 68.0, Align::RIGHT),
    ("Online", 72.0, Align::RIGHT),
    ("Address", 146.0, Align::RIGHT),
];

pub fn rate(bytes_a_second: f64) -> String {
    format!("{}/s", words::bytes(bytes_a_second))
}

pub fn show(app: &mut App, ui: &mut Ui, hosting: &Hosting) {
    let connections = &hosting.status.connections;
    if connections.is_empty() {
        let address = hosting.status.address;
        widgets::note(ui, "Nobody is connected. From another terminal:");
        ui.monospace(format!("synquake join {address}"));
        hosting
            .status
            .takes_guests
            .then(|| ui.monospace(format!("synquake bots {address} --count 100 --seconds 60")));
        return;
    }
    ui.spacing_mut().item_spacing.y = 0.0;
    let (heading, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::hover());
    cells(ui, heading, COLUMNS.map(|column| column.0.into()), app.palette().muted.into());
    egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW, connections.len(), |ui, rows| {
        connections[rows].iter().for_each(|connection| line(app, ui, hosting, connection));
    });
}

fn line(app: &mut App, ui: &mut Ui, hosting: &Hosting, connection: &Connection) {
    let (palette, snapshot) = (app.palette(), app.shown().clone());
    let player = snapshot.people.persons.iter().find(|it| it.key == connection.key.0).map(|it| it.player);
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::click());
    let traffic = hosting.traffic.get(&connection.key);
    let [out, into] = [0, 1].map(|way| traffic.map(|rates| rate(rates[way])).unwrap_or_default());
    if response.contains_pointer() {
        ui.painter().rect_filled(rect, style::RADIUS, palette.raised);
        app.highlight = player.map(|id| snapshot.players[id.index()].at.body().grown(10));
    }
    let texts = [
        format!("{}{}", connection.name, if connection.is_admin { " (admin)" } else { "" }),
        player.map(|id| snapshot.players[id.index()].life.to_string()).unwrap_or_default(),
        connection.latency.map(|latency| words::time(latency.as_nanos() as f64)).unwrap_or_default(),
        out,
        into,
        span(connection.age.as_secs()),
        connection.address.to_string(),
    ];
    cells(ui, rect, texts, palette.text.into());
    if let Some(player) = player.filter(|_| response.on_hover_text("Click to inspect its player").clicked()) {
        app.inspect(Selection::Player(player));
    }
    let kick = Rect::from_x_y_ranges(rect.right() - KICK_WIDTH..=rect.right() - 10.0, rect.y_range());
    let kicked = ui.interact(kick, ui.id().with(connection.key), Sense::click());
    let colour = if kicked.hovered() { palette.alarm } else { palette.muted };
    ui.painter().text(
        kick.right_center(),
        Align2::RIGHT_CENTER,
        "Kick",
        style::font(12.0, Weight::Regular),
        colour.into(),
    );
    kicked.on_hover_text("End this connection").clicked().then(|| hosting.host.kick(connection.key));
}

fn cells(ui: &Ui, line: Rect, texts: [String; COLUMNS.len()], colour: Color32) {
    let (mut left, room) = (line.left() + 6.0, line.width() - KICK_WIDTH - 6.0);
    let needed = |count: usize| COLUMNS[..count].iter().map(|column| column.1).sum::<f32>();
    let count = (1..=COLUMNS.len()).rfind(|&count| needed(count) <= room).unwrap_or(1);
    for ((_, least, align), text) in COLUMNS.into_iter().zip(texts).take(count) {
        let cell = Rect::from_x_y_ranges(left..=left + least * room / needed(count), line.y_range());
        let (anchor, font) = (Align2([align, Align::Center]), style::font(12.0, Weight::Regular));
        ui.painter_at(cell).text(anchor.pos_in_rect(&cell), anchor, text, font, colour);
        left = cell.right();
    }
}
