//! The one thing that the user is looking into: how it is found under the pointer, and how it is drawn.

use super::records::anomaly_place;
use super::{Colour, Overlay, Scene, Sketch, Spot, Stroke, Viewport, conflict_place, marks};
use crate::engine::probe::{ActionRecord, Anomaly, Contested, FrameDetail, Snapshot, SubActionKind};
use crate::engine::world::{BODY, EntityId, NodeId, Point, Rect};

/// How near a click must be to what it picks, in points.
const REACH: f32 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    Player(EntityId),
    /// By its place among the frame's conflicts.
    Conflict(usize),
    /// By its place among the frame's anomalies.
    Anomaly(usize),
    Node(NodeId),
}

impl Selection {
    /// What is drawn at `spot`. Marks lie above players, and players above their leaf.
    pub fn at(spot: Spot, scene: &Scene, viewport: Viewport) -> Option<Self> {
        let (snapshot, detail) = (scene.snapshot, scene.detail());
        let nearest = |reach: f32, places: &mut dyn Iterator<Item = Option<Point>>| {
            let distances = places
                .enumerate()
                .filter_map(|(index, at)| Some((index, viewport.body_centre(at?).distance(spot))));
            distances
                .filter(|&(_, distance)| distance <= reach)
                .min_by(|a, b| a.1.total_cmp(&b.1))
                .map(|found| found.0)
        };
        let anomaly =
            || nearest(REACH, &mut detail?.anomalies.iter().map(|anomaly| Some(anomaly_place(anomaly))));
        let conflict = || {
            let mut drawn =
                marks::of(snapshot, viewport).into_iter().filter(|_| scene.overlays.has(Overlay::Conflicts));
            drawn.find(|mark| mark.at.distance(spot) <= REACH).map(|mark| mark.conflict)
        };
        let player = || {
            let reach = REACH.max(0.7 * BODY as f32 * viewport.scale);
            nearest(reach, &mut snapshot.players.iter().map(|player| Some(player.at)))
        };
        let place = viewport.to_world(spot).floor();
        let on_a_leaf = scene.overlays.has(Overlay::Leaves) && snapshot.map.bounds().contains(place);
        (anomaly().map(Self::Anomaly))
            .or_else(|| conflict().map(Self::Conflict))
            .or_else(|| player().map(|index| Self::Player(EntityId(index as u32))))
            .or_else(|| on_a_leaf.then(|| Self::Node(snapshot.layout.leaf_at(place))))
    }

    /// Where it is in the world, or `None` if this snapshot has no such thing.
    pub fn place(self, snapshot: &Snapshot) -> Option<Rect> {
        let detail = snapshot.detail.as_deref();
        match self {
            Self::Player(id) => Some(snapshot.players.get(id.index())?.at.body()),
            Self::Conflict(index) => Some(conflict_place(snapshot, detail?.conflicts.get(index)?)?.body()),
            Self::Anomaly(index) => Some(anomaly_place(detail?.anomalies.get(index)?).body()),
            Self::Node(node) => {
                (1..snapshot.layout.leaf_ids().end).contains(&node.0).then(|| snapshot.layout.region(node))
            }
        }
    }

    /// Who it is about. An apple's id may be among them.
    fn players(self, snapshot: &Snapshot) -> Vec<EntityId> {
        let detail = snapshot.detail.as_deref();
        match self {
            Self::Player(id) => vec![id],
            Self::Conflict(index) => {
                let conflict = detail.and_then(|detail| detail.conflicts.get(index));
                conflict
                    .iter()
                    .flat_map(|conflict| [Some(conflict.player), conflict.other])
                    .flatten()
                    .collect()
            }
            Self::Anomaly(index) => match detail.and_then(|detail| detail.anomalies.get(index)) {
                Some(Anomaly::Overlap(one, other)) => vec![one.id(), other.id()],
                Some(Anomaly::LostUpdate { entity, .. } | Anomaly::Unlinked(entity)) => vec![entity.id()],
                None => Vec::new(),
            },
            Self::Node(_) => Vec::new(),
        }
    }

    /// The last actions of those that it is about or, of an anomaly, those that caused it.
    pub fn actions(self, snapshot: &Snapshot) -> impl Iterator<Item = &ActionRecord> {
        let of = |detail| -> Vec<&ActionRecord> {
            let detail: &FrameDetail = detail;
            match self {
                Self::Anomaly(index) => {
                    detail.anomalies.get(index).map(|&it| detail.causes_of(it)).unwrap_or_default()
                }
                _ => self
                    .players(snapshot)
                    .into_iter()
                    .filter_map(|id| detail.actions.get(id.index()))
                    .collect(),
            }
        };
        snapshot.detail.as_deref().map(of).unwrap_or_default().into_iter()
    }

    /// The frame in which its actions ran.
    pub fn frame(self, snapshot: &Snapshot) -> u64 {
        let origin = match (self, &snapshot.detail) {
            (Self::Anomaly(index), Some(detail)) => {
                detail.anomalies.get(index).and_then(|&it| detail.origin_of(it))
            }
            _ => None,
        };
        origin.map_or(snapshot.frame, |origin| origin.frame)
    }

    pub(super) fn draw(self, scene: &Scene, sketch: &mut Sketch) {
        let snapshot = scene.snapshot;
        let Some(place) = self.place(snapshot) else { return };
        let palette = sketch.palette;
        if let Self::Node(_) = self {
            return sketch.world_box(place, palette.accent.faded(0.14), palette.accent.stroke(2.0));
        }
        // An action in a crowd can be told from it only if the crowd steps back.
        sketch.world_box(snapshot.map.bounds(), palette.floor.faded(0.6), Stroke::NONE);
        self.actions(snapshot).for_each(|action| areas(action, sketch));
        scene
            .players(self.players(snapshot).iter().filter_map(|id| snapshot.players.get(id.index())), sketch);
        if let Self::Anomaly(_) = self {
            sketch.anomaly_mark(sketch.viewport.body_centre(place.min));
        }
        self.actions(snapshot).for_each(|action| path(action, sketch));
        let centre = sketch.viewport.body_centre(place.min);
        if let (Self::Conflict(index), Some(detail)) = (self, &snapshot.detail) {
            let conflict = &detail.conflicts[index];
            if let Contested::Node(node) = conflict.over {
                let region = snapshot.layout.region(node);
                sketch.world_box(region, Colour::CLEAR, palette.accent.stroke(2.0));
                sketch.free_label(
                    sketch.viewport.to_picture(region.min).offset(3.0, 12.0),
                    "Both wanted",
                    palette.accent,
                );
            }
            sketch.verdict_mark(centre, conflict.verdict.is_true_sharing());
        }
        let radius = (BODY as f32 * sketch.viewport.scale * 0.75).max(7.0) + 4.0;
        sketch.circle(centre, radius, Colour::CLEAR, palette.accent.stroke(2.0));
        for (rank, action) in self.actions(snapshot).enumerate() {
            let at = sketch.viewport.body_centre(action.to()).offset(radius + 3.0, [-14.0, 14.0][rank]);
            sketch.free_label(
                at,
                &format!("Player {}", action.player.0),
                palette.thread(action.thread.into()),
            );
        }
    }
}

/// What the locks took, round what the action could have reached, round what it really touched.
fn areas(action: &ActionRecord, sketch: &mut Sketch) {
    let (palette, colour) = (sketch.palette, sketch.palette.thread(action.thread.into()));
    if let Some(locked) = action.locked {
        sketch.world_box(locked, palette.caution.faded(0.08), palette.caution.stroke(1.5));
    }
    sketch.world_box(action.area_of_interest, Colour::CLEAR, colour.faded(0.8).stroke(1.0));
    for sub_action in action.sub_actions() {
        sketch.world_box(sub_action.touched, colour.faded(0.4), Stroke::NONE);
    }
}

fn path(action: &ActionRecord, sketch: &mut Sketch) {
    let (viewport, palette) = (sketch.viewport, sketch.palette);
    let mut at = viewport.body_centre(action.from);
    sketch.circle(at, 2.5, palette.text, Stroke::NONE);
    for sub_action in action.sub_actions() {
        match sub_action.kind {
            SubActionKind::Move { to, .. } => {
                sketch.arrow(at, viewport.body_centre(to), palette.text.stroke(1.5));
                at = viewport.body_centre(to);
            }
            SubActionKind::HitAll { .. } => {
                let struck = action
                    .contacts
                    .iter()
                    .filter(|it| it.gained != 0 && sub_action.asked.overlaps(it.target.body()));
                for contact in struck {
                    sketch.line(
                        at,
                        viewport.body_centre(contact.target.at()),
                        palette.alarm.faded(0.6).stroke(1.0),
                    );
                }
            }
            SubActionKind::Look => {}
            SubActionKind::Eat(contact)
            | SubActionKind::Attack(contact)
            | SubActionKind::Shoot(contact)
            | SubActionKind::Guard(contact) => {
                if let Some(contact) = contact {
                    sketch.arrow(at, viewport.body_centre(contact.target.at()), palette.alarm.stroke(1.5));
                }
            }
        }
    }
}
