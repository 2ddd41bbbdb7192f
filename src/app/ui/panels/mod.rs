//! The panels round the map, one to a file. A new tab is one file and one line in a list here.

pub mod controls;
mod cores;
mod dock;
mod help;
mod inspector;
pub mod menus;
pub mod overlays;
mod readings;
mod sharing;
mod start;
mod stm;
pub mod switches;
pub mod transport;
mod tree;
mod workload;

use super::{App, learn, persistence, race, scene, studio, style, time, widgets};
use egui::{Context, Ui};

const SIDE_WIDTH: f32 = 324.0;
/// A window narrower than this keeps all its room for the map.
const NARROWEST_WITH_SIDE: f32 = 520.0;
const NARROWEST_DOCK: f32 = 640.0;

pub struct Tab {
    pub name: &'static str,
    pub tip: &'static str,
    pub show: fn(&mut App, &mut Ui),
}

pub const RUN: &str = "Run";
pub const INSPECT: &str = "Inspect";

/// Each is drawn in a column that scrolls.
pub const SIDE_TABS: &[Tab] = &[
    Tab { name: "Start", tip: "The few switches that matter most, and the lessons", show: start::show },
    Tab { name: RUN, tip: "Every switch, and how the server is doing", show: switches::show },
    Tab { name: "STM", tip: "The transactional memory's settings and counts", show: stm::show },
    Tab {
        name: INSPECT,
        tip: "Why a player waited or aborted, and whether it had to",
        show: inspector::show,
    },
    Tab { name: learn::LEARN, tip: "Lessons, and two threads to step by hand (F1)", show: learn::show_tab },
];

/// Each fills the dock under the map.
pub const DOCK_TABS: &[Tab] = &[
    Tab { name: time::LANES, tip: "What each thread did in this frame (F5)", show: time::lanes::show },
    Tab {
        name: super::schedule::SCHEDULE,
        tip: "The frame's tasks and queues, and the schedulers side by side (Shift+F5)",
        show: super::schedule::show,
    },
    Tab {
        name: time::PLOTS,
        tip: "Frame time, throughput, aborts and imbalance over time (F6)",
        show: time::plots::show,
    },
    Tab {
        name: super::scaling::SCALING,
        tip: "Speed-up on 1 to 64 simulated cores, and where the time goes (Shift+F6)",
        show: super::scaling::show,
    },
    Tab {
        name: time::REWIND,
        tip: "Go back to a frame or an action, and on from there (F7)",
        show: time::rewind::show,
    },
    Tab { name: race::RACE, tip: "Run two configurations side by side (F8)", show: race::show },
    Tab {
        name: studio::QUESTS,
        tip: "When each quest starts, ends and comes round again",
        show: studio::quests_tab,
    },
    Tab {
        name: persistence::PERSISTENCE,
        tip: "Save the world, watch its checkpoints being written, and crash it (F4)",
        show: persistence::show_tab,
    },
    Tab {
        name: super::people::PEOPLE,
        tip: "Play a player, and see who is connected",
        show: super::people::show,
    },
    Tab { name: super::lab::LAB, tip: "Measure every combination of some options", show: super::lab::show },
    Tab { name: "Tree", tip: "The areanode tree, lit up with the map", show: tree::show },
];

pub fn show(app: &mut App, ctx: &Context) {
    let palette = app.palette();
    egui::TopBottomPanel::top("top bar").frame(style::panel(palette, 10, 8)).show(ctx, |ui| {
        ui.horizontal_wrapped(|ui| {
            menus::show(app, ui);
            if app.scenes.is_in_view() { scene::top_bar(app, ui) } else { transport::show(app, ui) }
        });
    });
    if app.scenes.is_in_view() {
        return help::show(app, ctx);
    }
    // The dock needs its width more than the side panel needs its height.
    let dock_spans_window = ctx.screen_rect().width() < SIDE_WIDTH + NARROWEST_DOCK;
    if dock_spans_window {
        dock::show(app, ctx);
    }
    if app.settings.side_panel && has_room_for_side(ctx) {
        let side = egui::SidePanel::right("side").frame(style::panel(palette, 0, 0)).resizable(false);
        side.exact_width(SIDE_WIDTH).show(ctx, |ui| side_panel(app, ui));
    }
    learn::panel(app, ctx);
    if !dock_spans_window {
        dock::show(app, ctx);
    }
    scene::panel(app, ctx);
    egui::TopBottomPanel::top("overlays")
        .frame(style::panel(palette, 10, 5))
        .show(ctx, |ui| overlays::show(app, ui));
    super::play::show(app, ctx);
    help::show(app, ctx);
}

fn has_room_for_side(ctx: &Context) -> bool {
    ctx.screen_rect().width() >= NARROWEST_WITH_SIDE
}

fn side_panel(app: &mut App, ui: &mut Ui) {
    let margin =
        |top, bottom| egui::Frame::new().inner_margin(egui::Margin { left: 14, right: 14, top, bottom });
    let mut open = SIDE_TABS.iter().position(|tab| tab.name == app.side_tab).unwrap_or(0);
    let names: Vec<_> = SIDE_TABS.iter().map(|tab| (tab.name, tab.tip)).collect();
    open = margin(8, 0).show(ui, |ui| widgets::segments(ui, open, &names)).inner.unwrap_or(open);
    app.side_tab = SIDE_TABS[open].name;
    egui::ScrollArea::vertical().id_salt(app.side_tab).auto_shrink(false).drag_to_scroll(false).show(
        ui,
        |ui| {
            margin(0, 10).show(ui, |ui| (SIDE_TABS[open].show)(app, ui));
        },
    );
}
