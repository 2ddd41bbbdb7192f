//! Agents and crates. An agent is a ring that fills as it grows alert, and a hunt is a line to the quarry.

use super::{Area, Colour, Palette, Sketch, Spot, Stroke};
use crate::engine::world::{Agent, BODY, CRATE_SIDE, MAX_ALERTNESS, PACK, PipelineEntities};

/// In points: the least that keeps a crate and a follower apart from the players' dots.
const LEAST_CRATE: f32 = 4.0;
const LEAST_RADIUS: f32 = 2.0;
const LEADER_GROWTH: f32 = 1.5;
/// Crates this many points across show their slats.
const SLATS_FROM: f32 = 10.0;

pub fn draw(PipelineEntities { agents, crates }: &PipelineEntities, sketch: &mut Sketch) {
    let (viewport, palette) = (sketch.viewport, sketch.palette);
    let visible = viewport.visible().grown(CRATE_SIDE);
    let side = (CRATE_SIDE as f32 * viewport.scale).max(LEAST_CRATE);
    for it in crates.iter().filter(|it| visible.contains(it.at)) {
        sketch.crate_mark(viewport.area_of(it.body()).centre(), side);
    }
    let hunts = agents.iter().filter(|agent| agent.is_hunting);
    for agent in hunts.filter(|agent| visible.overlaps(agent.at.body().union(agent.quarry.body()))) {
        sketch.line(viewport.body_centre(agent.at), viewport.body_centre(agent.quarry), hunt_stroke(palette));
    }
    let radius = (BODY as f32 / 2.0 * viewport.scale).max(LEAST_RADIUS);
    for (index, agent) in agents.iter().enumerate().filter(|(_, agent)| visible.contains(agent.at)) {
        let Agent { at, alertness, is_hunting, .. } = *agent;
        let radius = if index.is_multiple_of(PACK) { radius * LEADER_GROWTH } else { radius };
        sketch.agent_mark(viewport.body_centre(at), radius, alertness, is_hunting);
    }
}

pub fn hunt_stroke(palette: &Palette) -> Stroke {
    palette.alarm.faded(0.55).stroke(1.0)
}

impl Sketch {
    pub(super) fn agent_mark(&mut self, centre: Spot, radius: f32, alertness: u8, is_hunting: bool) {
        let colour = if is_hunting { self.palette.alarm } else { self.palette.agent };
        let fill = colour.faded(f32::from(alertness) / f32::from(MAX_ALERTNESS));
        self.circle(centre, radius, if alertness == 0 { Colour::CLEAR } else { fill }, colour.stroke(1.2));
    }

    pub(super) fn crate_mark(&mut self, centre: Spot, side: f32) {
        let (area, stroke) = (Area::square(centre, side), self.palette.wood.stroke(1.0));
        self.area(area, self.palette.wood.faded(0.35), stroke);
        if side >= SLATS_FROM {
            self.line(area.min, area.max, stroke);
            self.line(area.min.offset(side, 0.0), area.min.offset(0.0, side), stroke);
        }
    }
}
