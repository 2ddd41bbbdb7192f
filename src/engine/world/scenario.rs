//! The paper's quest scenarios, laid on any map.

use super::{Cell, Floor, Map, Point, Quest};
use crate::engine::config::Choice;

/// A scenario's quests reach this many world units from their centre.
const QUEST_RADIUS: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scenario {
    None,
    One,
    Centre,
    Quadrants,
    Moving,
}

impl Choice for Scenario {
    const ALL: &'static [Self] = &[Self::None, Self::One, Self::Centre, Self::Quadrants, Self::Moving];

    fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::One => "one",
            Self::Centre => "centre",
            Self::Quadrants => "quadrants",
            Self::Moving => "moving",
        }
    }

    fn summary(self) -> &'static str {
        match self {
            Self::None => "No quest: players spread evenly. Low contention.",
            Self::One => "One quest in the middle: a single crowd. High contention.",
            Self::Centre => "Four quests round the middle. Medium contention.",
            Self::Quadrants => "A quest in each quarter: four crowds that never meet.",
            Self::Moving => "The quests change place every phase, and the crowds follow.",
        }
    }
}

impl Scenario {
    pub fn quests(self, map: &Map, phase_frames: u64) -> Vec<Quest> {
        let bounds = map.bounds();
        let eighths = |x: i32, y: i32| Point::new(bounds.width() * x / 8, bounds.height() * y / 8);
        let square =
            |near, far| vec![eighths(near, near), eighths(far, near), eighths(near, far), eighths(far, far)];
        let phases = match self {
            Self::None => return Vec::new(),
            Self::One => vec![vec![eighths(4, 4)]],
            Self::Centre => vec![square(3, 5)],
            Self::Quadrants => vec![square(2, 6)],
            Self::Moving => vec![
                square(2, 6),
                vec![eighths(4, 2), eighths(4, 6)],
                vec![eighths(4, 4)],
                vec![eighths(2, 4), eighths(6, 4)],
            ],
        };
        phased_quests(map, &phases, phase_frames)
    }
}

/// Quests at the places of each phase in turn, over and over. Each is put on the nearest cell of
/// the map's largest connected area, so that players can reach it.
pub fn phased_quests(map: &Map, phases: &[Vec<Point>], phase_frames: u64) -> Vec<Quest> {
    let floor = Floor::largest(map);
    let radius = QUEST_RADIUS.div_ceil(map.cell_size).min(map.width().min(map.height()).div_ceil(8));
    let mut quests = Vec::new();
    for (phase, places) in (0..).zip(phases) {
        for &place in places {
            let wanted = map.cell_at(place);
            let wanted = Cell::new(wanted.x.min(map.width() - 1), wanted.y.min(map.height() - 1));
            let mut quest = Quest::lasting(floor.nearest(wanted).unwrap_or(wanted), radius);
            if phases.len() > 1 {
                quest.start = phase * phase_frames;
                quest.end = Some(quest.start + phase_frames);
                quest.every = Some(phases.len() as u64 * phase_frames);
            }
            quests.push(quest);
        }
    }
    quests
}
