//! The list of keys, read from the table that acts on them.

use crate::app::ui::keys::GROUPS;
use crate::app::ui::{App, play, widgets};

const MOUSE: [(&str, &str); 4] = [
    ("Inspect a player or a mark", "Click"),
    ("Pan", "Drag"),
    ("Pan, whatever the tool", "Middle drag"),
    ("Zoom at the pointer", "Wheel"),
];

/// Each topic's lines: what is done, and the keys that do it.
fn topics() -> Vec<(&'static str, Vec<(&'static str, String)>)> {
    let mut topics = vec![("Mouse", MOUSE.map(|(what, how)| (what, how.to_owned())).to_vec())];
    for (topic, bindings) in GROUPS {
        let lines = bindings.chunk_by(|a, b| a.what == b.what).map(|same| {
            (
                same[0].what,
                same.iter().map(|binding| binding.chord.to_string()).collect::<Vec<_>>().join("  "),
            )
        });
        let playing =
            play::HELP.iter().filter(|_| *topic == play::PLAY).map(|&(what, how)| (what, how.into()));
        topics.push((topic, lines.chain(playing).collect()));
    }
    topics
}

pub fn show(app: &mut App, ctx: &egui::Context) {
    if !app.help_open {
        return;
    }
    let (closed, dismissed) = widgets::dialog(ctx, "Keys and mouse", 1200.0, |ui| {
        ui.spacing_mut().item_spacing = egui::vec2(32.0, 3.0);
        ui.columns(((ui.available_width() / 290.0) as usize).max(1), |columns| {
            // The longest first, so that the columns end about level.
            let mut topics = topics();
            topics[columns.len().min(3)..].sort_by_key(|topic| std::cmp::Reverse(topic.1.len()));
            for (topic, lines) in topics {
                let shortest =
                    columns.iter_mut().min_by(|a, b| a.cursor().top().total_cmp(&b.cursor().top()));
                let Some(ui) = shortest else { return };
                ui.spacing_mut().item_spacing.x = 8.0;
                widgets::section(ui, topic);
                lines.iter().for_each(|(what, keys)| widgets::fact(ui, what, widgets::bold(keys), ""));
                ui.add_space(6.0);
            }
        });
        widgets::main_button(ui, "Close", "Back to the map (Esc)")
    });
    app.help_open = !closed && !dismissed;
}
