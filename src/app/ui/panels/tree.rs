//! The areanode tree, a row to a level. Pointing at a node lights up the map, and the other way round.

use crate::app::ui::{App, widgets, words};
use crate::engine::probe::{Contested, Snapshot};
use crate::engine::world::NodeId;
use crate::services::picture::{Palette, Selection};
use egui::{Painter, Pos2, Rect, Ui, pos2};

/// Nodes narrower than this many points are drawn as part of their ancestor.
const NARROWEST: f32 = 2.5;

/// The node in which a conflict happened.
pub fn node_of(snapshot: &Snapshot, over: Contested) -> NodeId {
    match over {
        Contested::World => NodeId::ROOT,
        Contested::Node(node) => node,
        Contested::Entity(thing) => snapshot.layout.home_of(thing.at()),
    }
}

/// What each drawn node holds, by its id. The last row stands for all that is below it too.
struct Census {
    depth: u32,
    players: Vec<u32>,
    conflicts: Vec<u32>,
}

impl Census {
    fn of(snapshot: &Snapshot, depth: u32) -> Self {
        let mut census = Self { depth, players: vec![0; 2 << depth], conflicts: vec![0; 2 << depth] };
        for player in &snapshot.players {
            let node = census.drawn_as(snapshot.layout.home_of(player.at));
            census.players[node.index()] += 1;
        }
        for conflict in snapshot.detail.iter().flat_map(|detail| &detail.conflicts) {
            let node = census.drawn_as(node_of(snapshot, conflict.over));
            census.conflicts[node.index()] += 1;
        }
        census
    }

    fn drawn_as(&self, node: NodeId) -> NodeId {
        NodeId(node.0 >> node.level().saturating_sub(self.depth))
    }

    /// Inner nodes have a row each, and the leaves' bars have the lower third.
    fn centre(&self, node: NodeId, room: Rect) -> Pos2 {
        let across = ((node.0 - (1 << node.level())) as f32 + 0.5) / (1 << node.level()) as f32;
        let down = node.level() as f32 / self.depth.max(1) as f32 * 0.68;
        pos2(room.left() + across * room.width(), room.top() + down * room.height())
    }

    fn node_at(&self, position: Pos2, room: Rect) -> NodeId {
        let down = (position.y - room.top()) / (room.height() * 0.68);
        let level = ((down * self.depth as f32).round() as u32).min(self.depth);
        let across = ((position.x - room.left()) / room.width() * (1 << level) as f32) as u32;
        NodeId((1 << level) + across.min((1 << level) - 1))
    }
}

pub fn show(app: &mut App, ui: &mut Ui) {
    let (snapshot, palette) = (app.shown().clone(), app.palette());
    widgets::note(
        ui,
        "Dots and bars show the players in each node's list, and red a conflict. Point at the tree or at the map.",
    );
    let (response, painter) =
        ui.allocate_painter(ui.available_size().max(egui::vec2(20.0, 20.0)), egui::Sense::click());
    let room = response.rect.shrink2(egui::vec2(0.0, 6.0));
    let census = Census::of(
        &snapshot,
        snapshot.layout.depth().min(((room.width() / NARROWEST) as u32).max(1).ilog2()),
    );
    draw(&census, &painter, room, palette);

    let pointed = response.hover_pos().map(|position| census.node_at(position, room));
    let on_map = app.canvas.hover().map(|spot| spot.floor()).filter(|&at| snapshot.map.bounds().contains(at));
    let selected = app.selection().and_then(|selection| match selection {
        Selection::Node(node) => Some(node),
        _ => Some(snapshot.layout.home_of(selection.place(&snapshot)?.min)),
    });
    let hovered = pointed.or(on_map.map(|at| snapshot.layout.leaf_at(at)));
    for (node, colour) in [(selected, palette.accent), (hovered, palette.text)] {
        let Some(node) = node.map(|node| census.drawn_as(node)) else { continue };
        let path = (0..=node.level()).map(|up| census.centre(NodeId(node.0 >> up), room));
        painter.add(egui::Shape::line(path.collect(), (1.5, colour)));
        painter.circle_stroke(census.centre(node, room), 5.0, colour.stroke(1.5));
    }
    app.highlight = hovered.map(|node| snapshot.layout.region(node)).or(app.highlight);
    if let Some(node) = pointed {
        if response.clicked() {
            app.inspect(Selection::Node(node));
        }
        let (name, index) = (words::capitalised(&words::node(&snapshot, node)), node.index());
        response.on_hover_text_at_pointer(format!(
            "{name}\nPlayers: {}\nConflicts: {}",
            census.players[index], census.conflicts[index]
        ));
    }
}

fn draw(census: &Census, painter: &Painter, room: Rect, palette: &Palette) {
    let fullest = census.players.iter().copied().max().unwrap_or(0).max(1) as f32;
    let width = room.width() / (1 << census.depth) as f32;
    let nodes = || (1..2 << census.depth).map(NodeId);
    for node in nodes().skip(1) {
        let ends = [node, NodeId(node.0 / 2)].map(|end| census.centre(end, room));
        painter.line_segment(ends, palette.border.stroke(1.0));
    }
    for node in nodes().filter(|node| census.players[node.index()] + census.conflicts[node.index()] > 0) {
        let (centre, fullness) =
            (census.centre(node, room), (census.players[node.index()] as f32 / fullest).sqrt());
        let colour = if census.conflicts[node.index()] > 0 { palette.alarm } else { palette.muted };
        if node.level() == census.depth {
            let size = egui::vec2((width - 1.0).min(16.0), 2.0 + fullness * room.height() * 0.32);
            painter.rect_filled(egui::Align2::CENTER_TOP.anchor_size(centre, size), 0, colour);
        } else {
            painter.circle_filled(centre, 1.5 + 5.0 * fullness, colour);
        }
    }
}
