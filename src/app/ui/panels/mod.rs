//! The panels round the map, one to a file. A new tab is one file and one line in a list here.

pub mod controls;
mod cores;
mod dock;
mod help;
pub mod inspector;
pub mod menus;
pub mod overlays;
pub mod readings;
mod sharing;
mod start;
mod stm;
pub mod switches;
pub mod transport;
mod tree;
mod workload;

use super::{App, learn, persistence, presentation, race, scene, script, studio, style, time, widgets};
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
    Tab { name: "Start", tip: "Three ways in, and the few switches that matter most", show: start::show },
    Tab { name: RUN, tip: "Every switch, and how the server is doing", show: switches::show },
    Tab { name: "STM", tip: "The transactional memory's settings and counts", show: stm::show },
    Tab {
        name: INSPECT,
        tip: "Why a player waited or aborted, and whether it had to",
        show: inspector::show,
    },
    Tab { name: learn::LEARN, tip: "The course, and threads to step by hand (F1)", show: learn::show_tab },
];

/// It fills the dock under the map.
pub struct DockTab {
    pub name: &'static str,
    pub tip: &'static str,
    /// Until the user drags the dock's edge.
    pub height: f32,
    pub show: fn(&mut App, &mut Ui),
}

pub const DOCK_TABS: &[DockTab] = &[
    DockTab {
        name: script::SCRIPT,
        tip: "Write a strategy or a balancer, and search it for bugs (Shift+F2)",
        height: 290.0,
        show: script::show,
    },
    DockTab {
        name: time::LANES,
        tip: "What each thread did in this frame (F5)",
        height: 200.0,
        show: time::lanes::show,
    },
    DockTab {
        name: super::schedule::SCHEDULE,
        tip: "The frame's tasks and queues, and the schedulers side by side (Shift+F5)",
        height: 310.0,
        show: super::schedule::show,
    },
    DockTab {
        name: time::PLOTS,
        tip: "Frame time, throughput, aborts and imbalance over time (F6)",
        height: 200.0,
        show: time::plots::show,
    },
    DockTab {
        name: super::scaling::SCALING,
        tip: "Speed-up on 1 to 64 simulated cores, and where the time goes (Shift+F6)",
        height: 330.0,
        show: super::scaling::show,
    },
    DockTab {
        name: time::REWIND,
        tip: "Go back to a frame or an action, and on from there (F7)",
        height: 200.0,
        show: time::rewind::show,
    },
    DockTab {
        name: race::RACE,
        tip: "Run two configurations side by side (F8)",
        height: 200.0,
        show: race::show,
    },
    DockTab {
        name: studio::QUESTS,
        tip: "When each quest starts, ends and comes round again",
        height: 200.0,
        show: studio::quests_tab,
    },
    DockTab {
        name: persistence::PERSISTENCE,
        tip: "Save the world, watch its checkpoints being written, and crash it (F4)",
        height: 200.0,
        show: persistence::show_tab,
    },
    DockTab {
        name: super::people::PEOPLE,
        tip: "Play a player, and see who is connected",
        height: 200.0,
        show: super::people::show,
    },
    DockTab {
        name: super::lab::LAB,
        tip: "Measure every combination of some options",
        height: 340.0,
        show: super::lab::show,
    },
    DockTab { name: "Tree", tip: "The areanode tree, lit up with the map", height: 200.0, show: tree::show },
];

pub fn show(app: &mut App, ctx: &Context) {
    let palette = app.palette();
    if app.is_presenting {
        return presentation::show(app, ctx);
    }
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
    // A lesson's script needs the width more than the switches do.
    let is_scripting = app.dock_tab == Some(script::SCRIPT)
        && learn::is_open(app)
        && app.side_tab == RUN
        && ctx.screen_rect().width() < 1600.0;
    if app.settings.side_panel && has_room_for_side(ctx) && !is_scripting {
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
