//! What lies round a player's view: its figures above, the log below, and a page at the side.

use crate::app::ui::{style, widgets, words};
use crate::engine::world::MAX_LIFE;
use crate::services::net::{Client, Command, Line, Model, Page, Prompt, Standing, Tone};
use egui::{Context, RichText, TopBottomPanel, Ui};

const LOG_HEIGHT: f32 = 84.0;
const PAGE_WIDTH: f32 = 520.0;
const BUTTONS: [(&str, Command, &str); 6] = [
    ("Rankings", Command::Show(Page::Rankings), "Everyone by life and guards (R)"),
    ("Attacks", Command::Show(Page::Attacks), "On you while you were away, and on your guards (E)"),
    ("Radio", Command::Show(Page::Radio), "What has been said (M). T talks"),
    ("News", Command::Show(Page::News), "What has happened (N)"),
    ("Server", Command::Show(Page::Diagnostics), "Its buffers and backups (Z)"),
    ("Keys", Command::Show(Page::Help), "Every key (?). A right click flies there"),
];

fn frame(ctx: &Context, x: i8, y: i8) -> egui::Frame {
    style::panel(style::theme(ctx).palette(), x, y)
}

/// Gives the command of a button that was pressed.
pub fn top(ctx: &Context, model: &Model, address: &str) -> Option<Command> {
    let mut pressed = None;
    TopBottomPanel::top("figures").frame(frame(ctx, 10, 8)).show(ctx, |ui| {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            for (name, command, tip) in BUTTONS {
                let is_open = model.page.map(Command::Show) == Some(command);
                pressed = pressed.or(widgets::chip(ui, is_open, name, tip).then_some(command));
            }
            ui.add_space(12.0);
            ui.spacing_mut().item_spacing.x = 14.0;
            figures(ui, model, address);
        });
    });
    pressed
}

fn figures(ui: &mut Ui, model: &Model, address: &str) {
    let palette = style::palette(ui);
    let mut say = |text: RichText| _ = ui.add(egui::Label::new(text).extend());
    match &model.standing {
        Standing::Playing => {}
        Standing::Connecting => return say(RichText::new(format!("Connecting to {address}…"))),
        Standing::Reconnecting(_) | Standing::Ended(_) => {
            return say(widgets::bold("The server has gone away. Reconnecting…").color(palette.alarm));
        }
    }
    say(widgets::bold(format!("{}{}", model.name, if model.is_admin { " (admin)" } else { "" }))
        .color(palette.accent));
    if let Some(me) = model.me() {
        say(format!("Life {} of {MAX_LIFE}", me.seen.amount).into());
        say(format!("Guards {}", model.guards).into());
        say(format!("At ({}, {})", me.seen.at.x, me.seen.at.y).into());
    }
    let latency = model.latency.map(|latency| format!("Latency {}", words::time(latency.as_nanos() as f64)));
    let left = model.time_left.map(|left| format!("{} min left today", left.as_secs().div_ceil(60)));
    [latency, left].into_iter().flatten().for_each(|text| say(RichText::new(text).color(palette.muted)));
    for (is_on, text) in [(model.is_flying, "Autopilot"), (model.is_paused, "The host has paused the world")]
    {
        is_on.then(|| say(widgets::bold(text).color(palette.caution)));
    }
}

/// With the field for a prompt's answer, while one is asked.
pub fn log(ctx: &Context, client: &mut Client, prompt: &mut Option<Prompt>) {
    TopBottomPanel::bottom("log").frame(frame(ctx, 12, 8)).show(ctx, |ui| {
        let (palette, height) = (style::palette(ui), LOG_HEIGHT.min(ctx.screen_rect().height() / 5.0));
        let lines = egui::ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true);
        lines.min_scrolled_height(height).max_height(height).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for Line { tone, text } in &client.model().log {
                let colour = match tone {
                    Tone::Plain => palette.muted,
                    Tone::Radio => palette.text,
                    Tone::News => palette.good,
                    Tone::Warning => palette.alarm,
                };
                ui.add(egui::Label::new(RichText::new(text).color(colour)).wrap());
            }
        });
        let Some(asked) = prompt else { return };
        ui.horizontal(|ui| {
            ui.label(widgets::bold(asked.question()));
            let is_hidden = asked.is_hidden();
            let field = egui::TextEdit::singleline(&mut asked.typed).password(is_hidden);
            const HOW: &str = "Enter sends it, and Esc does not";
            widgets::field(ui, field.hint_text(HOW), HOW).request_focus();
        });
        let [is_sent, is_cancelled] =
            [egui::Key::Enter, egui::Key::Escape].map(|key| ui.input(|it| it.key_pressed(key)));
        *prompt = prompt.take().filter(|_| !is_cancelled);
        if is_sent {
            *prompt = prompt.take().and_then(|asked| asked.enter(client));
        }
    });
}

pub fn page(ctx: &Context, client: &Client) {
    let Some(page) = client.model().page else { return };
    let side = egui::SidePanel::right("page").frame(frame(ctx, 14, 10)).resizable(false);
    side.exact_width(PAGE_WIDTH.min(ctx.screen_rect().width() * 0.6)).show(ctx, |ui| {
        ui.horizontal(|ui| {
            ui.heading(page.title());
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                widgets::button(ui, "Close", "Back to the map (Esc)").then(|| client.show(None));
            });
        });
        // Posts wrap, and tables keep their columns.
        let is_prose = matches!(page, Page::Radio | Page::News | Page::Attacks);
        egui::ScrollArea::new([!is_prose, true]).id_salt(page.title()).auto_shrink(false).show(ui, |ui| {
            for line in client.model().lines_of(page) {
                let label = egui::Label::new(RichText::new(line).monospace());
                ui.add(if is_prose { label.wrap() } else { label.extend() });
            }
        });
    });
}
