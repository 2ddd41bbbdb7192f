//! Where the aspects run: in one thread, as services, or on nodes, and what passes between them.

use super::layout::scroll_area;
use super::listing::{Flow, Listing, Node};
use super::worker::{Order, Spread};
use super::{Open, one_line};
use crate::app::ui::{style, widgets, words};
use crate::limits;
use crate::services::picture::Weight;
use crate::services::scene::{NodeId, NodeStatus};
use egui::{Align, Align2, Layout, Pos2, Sense, Ui, vec2};

const SPREADS: [(&str, &str); 3] = [
    ("Standalone", "Every aspect on one thread. A change here restarts the scene"),
    (
        "SimQ",
        "Physics, scripts and graphics as services with coalescing queues. A change here restarts the scene",
    ),
    ("Nodes", "Several processes on this machine, which sync variables. A change here restarts the scene"),
];
const SYNCS: [(&str, &str); 2] = [
    ("On demand", "A variable's updates are sent only to the nodes that have read it"),
    ("Eager", "Every update is sent to every node"),
];
const USUAL_NODES: usize = 3;

pub fn show(open: &mut Open, ui: &mut Ui) {
    let listing = open.view.listing.clone();
    scroll_area("nodes").show(ui, |ui| {
        if let Some(spread) = choices(open.spread, ui) {
            open.send(Order::Restart(spread));
        }
        ui.columns(2, |columns| {
            let (time, unit) = words::time_and_unit(listing.step_ns);
            widgets::tile(
                &mut columns[0],
                "A step",
                &time,
                unit,
                "The mean of the latest steps, with any wait for other nodes",
            );
            let aspects = listing.kinds.iter().map(|kind| kind.1 as u64).sum();
            widgets::tile(&mut columns[1], "Aspects", &words::count(aspects), "", "On all entities together");
        });
        match open.spread {
            Spread::Standalone => kinds(&listing, ui),
            Spread::Services => services(&listing, ui),
            Spread::Nodes { .. } => cluster(open, &listing, ui),
        }
    });
}

fn choices(spread: Spread, ui: &mut Ui) -> Option<Spread> {
    let spreads =
        [Spread::Standalone, Spread::Services, Spread::Nodes { count: USUAL_NODES, is_eager: false }];
    let current = spreads.iter().position(|&it| it == spread).unwrap_or(2);
    let offered = &SPREADS[..if cfg!(feature = "cluster") { 3 } else { 2 }];
    let chosen = widgets::segments(ui, current, offered).map(|index| spreads[index]);
    if offered.len() < SPREADS.len() {
        widgets::note(ui, "To run on several nodes, build with --features cluster.");
    }
    let Spread::Nodes { count, is_eager } = spread else { return chosen };
    let tip = "How many processes the scene starts with, this one included";
    let counted = widgets::number_row(ui, "Processes", tip, count as u32, 2..=8, limits::NODES as u32);
    let synced = widgets::row(ui, "Sync", "When a variable's updates are sent", |ui| {
        widgets::segments(ui, is_eager.into(), &SYNCS)
    });
    (chosen.or(counted.map(|count| Spread::Nodes { count: count as usize, is_eager })))
        .or(synced.map(|index| Spread::Nodes { count, is_eager: index == 1 }))
}

fn kinds(listing: &Listing, ui: &mut Ui) {
    widgets::section(ui, "In this process");
    for (kind, count) in &listing.kinds {
        widgets::fact(ui, &one_line(kind), words::count(*count as u64), "Aspects of this kind");
    }
}

fn services(listing: &Listing, ui: &mut Ui) {
    let (palette, all) =
        (style::palette(ui), listing.queues.iter().map(|queue| queue.busy.as_secs_f64()).sum::<f64>());
    for (index, queue) in listing.queues.iter().enumerate() {
        widgets::section(ui, queue.name);
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 3.0;
            let share = queue.busy.as_secs_f64() / all.max(f64::MIN_POSITIVE);
            let tip = "Its share of all the services' time";
            widgets::meter(ui, "Work", share, palette.thread(index), &words::percent(share), tip);
            let [now, most, received, coalesced] =
                [queue.depth as u64, queue.peak_depth as u64, queue.received, queue.coalesced]
                    .map(words::count);
            let tip = "Messages in its queue now, and the most that there have been";
            widgets::fact(ui, "Waiting", format!("{now}, at most {most}"), tip);
            widgets::fact(ui, "Received", received, "Messages since the scene began");
            widgets::fact(ui, "Coalesced", coalesced, "Updates that a newer one replaced while they waited");
        });
    }
}

fn cluster(open: &mut Open, listing: &Listing, ui: &mut Ui) {
    if listing.nodes.is_empty() {
        return;
    }
    diagram(&listing.nodes, ui);
    for node in &listing.nodes {
        if card(node, ui) {
            open.send(Order::KillNode(node.status.id));
        }
    }
    if widgets::button(ui, "Add a node", "Start another process, which joins the running scene") {
        open.send(Order::AddNode);
    }
}

/// The host above the others, since all traffic passes through it. An arrow's width grows with the logarithm of its bytes.
fn diagram(nodes: &[Node], ui: &mut Ui) {
    const RADIUS: f32 = 12.0;
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 104.0), Sense::hover());
    response.on_hover_text("All traffic passes through node 0. A wider arrow carries more bytes");
    let (palette, painter) = (style::palette(ui), ui.painter());
    let (host, others) = (rect.center_top() + vec2(0.0, RADIUS + 4.0), (nodes.len() - 1).max(1) as f32);
    for (index, Node { status, flows }) in nodes.iter().enumerate() {
        let across = rect.left() + rect.width() * (index as f32 - 0.5) / others;
        let at =
            if status.id == NodeId::HOST { host } else { Pos2::new(across, rect.bottom() - RADIUS - 2.0) };
        let own = if status.is_alive { palette.thread(status.id.0.into()) } else { palette.border };
        for (flow, from, to, colour) in [(flows[0], host, at, palette.thread(0)), (flows[1], at, host, own)] {
            if status.is_alive && status.id != NodeId::HOST && flow.bytes > 0.0 {
                let (way, width) =
                    ((to - from).normalized(), (flow.bytes.log10() as f32 * 1.2 - 1.0).clamp(1.0, 6.0));
                let [from, tip] = [from + way * (RADIUS + 5.0), to - way * (RADIUS + 4.0)]
                    .map(|end| end + way.rot90() * 5.5);
                let (neck, barb) = (tip - way * 8.0, way.rot90() * (2.5 + width / 2.0));
                painter.line_segment([from, neck], colour.stroke(width));
                painter.add(egui::Shape::convex_polygon(
                    vec![tip, neck - barb, neck + barb],
                    colour,
                    egui::Stroke::NONE,
                ));
            }
        }
        painter.circle(at, RADIUS, palette.raised, own.stroke(2.0));
        let ink = if status.is_alive { palette.text } else { palette.muted };
        painter.text(at, Align2::CENTER_CENTER, status.id.0, style::font(12.0, Weight::Bold), ink.into());
    }
}

/// Says whether the user wants the node killed.
fn card(node: &Node, ui: &mut Ui) -> bool {
    let (palette, status) = (style::palette(ui), &node.status);
    let colour = if status.is_alive { palette.thread(status.id.0.into()) } else { palette.muted };
    widgets::callout(ui, colour, |ui| {
        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (2.0, 16.0);
        ui.spacing_mut().button_padding.y = 0.0;
        let is_killed = ui.horizontal(|ui| heading(status, ui)).inner;
        if status.is_alive {
            work(node, ui);
        }
        is_killed
    })
}

fn heading(status: &NodeStatus, ui: &mut Ui) -> bool {
    let ([strength, load], kinds) =
        ([status.strength, status.load].map(words::amount), status.kinds.join(", "));
    let tip = format!("{}. Strength {strength}, load {load}. It can run {kinds}", status.name);
    ui.label(widgets::bold(words::capitalised(&status.id.to_string()))).on_hover_text(one_line(&tip));
    let (tip, mut is_killed) =
        ("End its process. Its aspects restart elsewhere from their last snapshot", false);
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| match (status.id, status.is_alive) {
        (NodeId::HOST, _) => _ = widgets::note(ui, "this window"),
        (_, false) => _ = widgets::tinted_note(ui, "gone", style::palette(ui).alarm),
        (_, true) => is_killed = widgets::chip(ui, false, "Kill", tip),
    });
    is_killed
}

/// What a node runs, and its traffic with the host.
fn work(Node { status, flows }: &Node, ui: &mut Ui) {
    let running: Vec<_> = status
        .running
        .iter()
        .map(|(kind, count)| format!("{} {kind}", words::count(*count as u64)))
        .collect();
    let running = if running.is_empty() { "No aspects".into() } else { one_line(&running.join(", ")) };
    widgets::tinted_note(ui, running, style::palette(ui).text);
    if status.id == NodeId::HOST {
        return;
    }
    for (name, flow, total) in [("In", flows[0], status.sent), ("Out", flows[1], status.received)] {
        let [messages, updates] = [total.messages, total.updates].map(words::count);
        let [all, snapshots] = [total.bytes, total.snapshot_bytes].map(|bytes| words::bytes(bytes as f64));
        let tip = format!(
            "In all: {messages} messages with {updates} updates, in {all}. Recovery snapshots took {snapshots} of that"
        );
        widgets::fact(ui, name, egui::RichText::new(each_step(flow)).small(), &tip);
    }
}

fn each_step(flow: Flow) -> String {
    format!("{}, {} a step", words::counted(flow.updates.round() as u64, "update"), words::bytes(flow.bytes))
}
