//! What bots know of the map, and how they come to know of an edit.
//!
//! Flow fields take long to build on a large map, so after an edit they are rebuilt on another
//! thread. They take over at a frame fixed by the edit, however long that thread took: the admin
//! stage waits if it must. The clock therefore never decides where a bot goes.

use super::flow::FlowField;
use crate::engine::config::Skew;
use crate::engine::world::{ActiveQuest, Cell, EntityId, Floor, Map, Terrain, mix};
use crate::limits;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// A rebuild is given one frame for each so many cells, and from 2 to 64 in all.
const CELLS_PER_FRAME: u64 = 1 << 15;

/// A map with a digest of all that matters to the game, taken once.
#[derive(Clone)]
pub struct DigestedMap {
    pub map: Arc<Map>,
    pub terrain: Arc<Terrain>,
    pub digest: u64,
    /// The orchard's cells, to draw from at random.
    pub orchard: Arc<[Cell]>,
}

impl DigestedMap {
    pub fn new(map: Arc<Map>) -> Self {
        Self::of(Terrain::new(map))
    }

    pub fn edited(&self, map: Arc<Map>) -> Self {
        Self::of(self.terrain.edited(map))
    }

    fn of(terrain: Terrain) -> Self {
        let map = terrain.map().clone();
        let cells = [&map.walls, &map.orchard]
            .into_iter()
            .flat_map(|bitmap| (0..bitmap.height()).flat_map(|y| bitmap.row(y)))
            .copied();
        let quests = map.quests.iter().flat_map(|quest| {
            let numbers = [
                quest.radius.into(),
                quest.start,
                quest.end.unwrap_or(0),
                quest.every.unwrap_or(0),
                quest.path.len() as u64,
            ];
            numbers.into_iter().chain(quest.waypoints().flat_map(|cell| [cell.x.into(), cell.y.into()]))
        });
        let digest = digest(
            [map.width(), map.height(), map.cell_size].map(u64::from).into_iter().chain(cells).chain(quests),
        );
        Self { orchard: map.orchard.cells().collect(), map, terrain: terrain.into(), digest }
    }
}

pub fn digest(words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(0, |digest, word| mix(digest ^ word).wrapping_add(1))
}

/// Which map the bots go by, and which they will go by next. This is part of the world's state.
#[derive(Clone)]
pub struct Knowledge {
    pub known: DigestedMap,
    /// The frame at which it takes over, and the map.
    pub pending: Option<(u64, DigestedMap)>,
}

impl Knowledge {
    pub fn of(chart: &DigestedMap) -> Self {
        Self { known: chart.clone(), pending: None }
    }

    /// Takes over a rebuild that is due, and starts one if `actual` is news.
    pub fn follow(&mut self, actual: &DigestedMap, frame: u64) {
        if let Some((_, chart)) = self.pending.take_if(|(due, _)| *due <= frame) {
            self.known = chart;
        }
        let grid = |map: &Map| (map.width(), map.height(), map.cell_size);
        if grid(&self.known.map) != grid(&actual.map) {
            *self = Self::of(actual);
        } else if self.pending.is_none() && self.known.digest != actual.digest {
            let cells = u64::from(actual.map.width()) * u64::from(actual.map.height());
            self.pending = Some((frame + (cells / CELLS_PER_FRAME).clamp(2, 64), actual.clone()));
        }
    }
}

type LazyField = Arc<OnceLock<Arc<FlowField>>>;

/// What follows from one map, each part worked out by whoever needs it first.
struct Survey {
    chart: DigestedMap,
    floor: OnceLock<Arc<Floor>>,
    fields: Mutex<HashMap<Cell, LazyField>>,
}

impl Survey {
    fn new(chart: &DigestedMap) -> Self {
        Self { chart: chart.clone(), floor: OnceLock::new(), fields: Mutex::default() }
    }

    /// A survey of `chart` that keeps this one's work if only quests or apples have changed.
    fn successor(&self, chart: &DigestedMap) -> Self {
        let mut survey = Self::new(chart);
        if (&chart.map.walls, chart.map.cell_size) == (&self.chart.map.walls, self.chart.map.cell_size) {
            let mut fields = self.fields().clone();
            fields.retain(|&goal, _| survey.has_goal(goal));
            (survey.floor, survey.fields) = (self.floor.clone(), Mutex::new(fields));
        }
        survey
    }

    fn fields(&self) -> std::sync::MutexGuard<'_, HashMap<Cell, LazyField>> {
        self.fields.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn has_goal(&self, goal: Cell) -> bool {
        self.chart.map.quests.iter().any(|quest| quest.waypoints().any(|waypoint| waypoint == goal))
    }

    fn floor(&self) -> &Arc<Floor> {
        self.floor.get_or_init(|| Arc::new(Floor::largest(&self.chart.map)))
    }

    fn field(&self, goal: Cell) -> Arc<FlowField> {
        let lazy = self.fields().entry(goal).or_default().clone();
        let build = || {
            let (map, open) = (&self.chart.map, Floor::open_cells(&self.chart.map));
            // A quest on a wall draws players to the floor beside it.
            let goal = if open.get(goal) { goal } else { self.floor().nearest(goal).unwrap_or(goal) };
            debug_assert!(map.walls.covers(goal));
            Arc::new(FlowField::towards(goal, &open))
        };
        lazy.get_or_init(build).clone()
    }

    /// Drops the fields that no quest is using, once they take too much memory.
    fn trim(&self, in_use: &[Guide]) {
        let mut fields = self.fields();
        let is_idle = |goal: &Cell| in_use.iter().all(|guide| guide.quest.waypoint != *goal);
        let idle = fields.iter().filter(|(goal, _)| is_idle(goal)).filter_map(|(_, field)| field.get());
        if idle.map(|field| field.bytes()).sum::<usize>() > limits::IDLE_FLOW_FIELD_BYTES {
            fields.retain(|goal, _| !is_idle(goal));
        }
    }
}

/// An active quest, and the way to it if that is known yet.
pub struct Guide {
    pub quest: ActiveQuest,
    pub field: Option<Arc<FlowField>>,
}

/// The flow fields of a [`Knowledge`]. It is a cache, and no part of the state.
pub struct Routes {
    /// Where each guide's share of the players ends, out of 2^32. Empty if the shares are equal.
    shares: Vec<u64>,
    known: Arc<Survey>,
    pending: Option<Arc<Survey>>,
    pub guides: Vec<Guide>,
}

impl Routes {
    pub fn new(chart: &DigestedMap) -> Self {
        Self { known: Arc::new(Survey::new(chart)), pending: None, guides: Vec::new(), shares: Vec::new() }
    }

    /// Shares this cache with a copy of the world.
    pub fn share(&self) -> Self {
        Self {
            known: self.known.clone(),
            pending: self.pending.clone(),
            guides: Vec::new(),
            shares: Vec::new(),
        }
    }

    pub fn floor(&self) -> &Arc<Floor> {
        self.known.floor()
    }

    /// Catches up with `knowledge`, and lists the quests of `actual` that are on in `frame`.
    pub fn update(&mut self, knowledge: &Knowledge, actual: &Map, frame: u64, needs_fields: bool) {
        if self.known.chart.digest != knowledge.known.digest {
            let ready = self.pending.take().filter(|survey| survey.chart.digest == knowledge.known.digest);
            self.known = ready.unwrap_or_else(|| Arc::new(self.known.successor(&knowledge.known)));
        }
        if let Some((due, chart)) = &knowledge.pending
            && self.pending.as_ref().is_none_or(|survey| survey.chart.digest != chart.digest)
        {
            let survey = Arc::new(self.known.successor(chart));
            self.pending = Some(survey.clone());
            build_in_background(survey, *due, needs_fields);
        }
        self.guides.clear();
        for quest in actual.active_quests(frame) {
            let field = (needs_fields && self.known.has_goal(quest.waypoint))
                .then(|| self.known.field(quest.waypoint));
            self.guides.push(Guide { quest, field });
        }
        self.known.trim(&self.guides);
    }

    /// Gives the quests their shares of the players by Zipf's law, the first the most.
    pub fn share_out(&mut self, skew: Skew) {
        self.shares.clear();
        if skew != Skew::default() {
            let weights = (1..=self.guides.len() as u32).map(|rank| skew.weight(rank));
            let (total, mut sum) = (weights.clone().sum::<f64>(), 0.0);
            self.shares.extend(weights.map(|weight| {
                sum += weight;
                (sum / total * (1u64 << 32) as f64) as u64
            }));
        }
    }

    /// The quest of a player, if any is on.
    #[inline]
    pub fn guide_of(&self, player: EntityId) -> Option<&Guide> {
        if self.shares.is_empty() {
            return self.guides.get(player.index().checked_rem(self.guides.len())?);
        }
        // Multiples of the golden ratio spread any run of ids evenly.
        let place = u64::from(player.0.wrapping_mul(0x9e37_79b9));
        self.guides.get(self.shares.partition_point(|&end| end <= place)).or(self.guides.last())
    }
}

fn build_in_background(survey: Arc<Survey>, due: u64, needs_fields: bool) {
    let build = move || {
        survey.floor();
        for quest in survey.chart.map.active_quests(due).filter(|_| needs_fields) {
            survey.field(quest.waypoint);
        }
    };
    // If no thread is to be had, the admin stage builds the fields itself when they fall due.
    drop(std::thread::Builder::new().name("routes".into()).spawn(build));
}

#[cfg(test)]
mod tests {
    use super::*;

    use crate::engine::world::Bitmap;

    /// Tries `IDLE_FLOW_FIELD_BYTES`.
    #[test]
    fn idle_fields_are_kept_until_they_pass_their_limit() {
        let survey = Survey::new(&DigestedMap::new(Map::new("", 4, Bitmap::new(254, 254)).into()));
        let field = survey.field(Cell::new(0, 0));
        let fitting = limits::IDLE_FLOW_FIELD_BYTES / field.bytes();
        for (count, kept) in [(fitting, fitting), (fitting + 1, 0)] {
            let goals = (0..count as u32).map(|index| Cell::new(index % 254, index / 254));
            *survey.fields() = goals.map(|goal| (goal, Arc::new(field.clone().into()))).collect();
            survey.trim(&[]);
            assert_eq!(survey.fields().len(), kept);
        }
    }
}
