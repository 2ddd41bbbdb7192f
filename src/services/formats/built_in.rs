//! The maps that are compiled in, from `maps/`.

use super::map::native;
use crate::engine::world::Map;

pub struct BuiltInMap {
    /// What `--map` takes.
    pub name: &'static str,
    /// One sentence on the point that it makes.
    pub summary: &'static str,
    text: &'static str,
}

macro_rules! built_in {
    ($($name:literal: $summary:literal,)+) => {
        &[$(BuiltInMap { name: $name, summary: $summary, text: include_str!(concat!("../../../maps/", $name, ".toml")) }),+]
    };
}

pub const BUILT_IN_MAPS: &[BuiltInMap] = built_in! {
    "paper": "The standard benchmark: blocks of wall on 5% of the map, and four quests round the middle.",
    "empty": "No walls and no quests: a blank page, and the least contention.",
    "bridge": "The quest changes bank, and everyone squeezes through the same few leaves.",
    "halls": "Four crowds that never meet: the locality balancer gives each to one thread.",
    "neighbours": "Two crowds in one half of the map: fixed blocks leave a thread idle.",
    "crossroads": "One quest where the root's split lines cross, so the crowd shares the top of the tree.",
    "parade": "A travelling quest drags the hot spot from leaf to leaf, and the balancer must follow.",
    "crossing": "Two crowds travel across a small map and through each other, close enough to see each player.",
    "orchard": "Players graze where apples grow, so their conflicts are over food as well as room.",
    "labyrinth": "Queues form at the gates of five rings: many small hot spots that drain into one.",
};

impl BuiltInMap {
    pub fn named(name: &str) -> Option<&'static Self> {
        BUILT_IN_MAPS.iter().find(|map| map.name == name)
    }

    pub fn map(&self) -> Map {
        native::read(self.text, self.name).expect("a test reads every built-in map")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::world::{Floor, Scenario};

    #[test]
    fn every_built_in_map_is_connected_and_its_quests_can_be_reached() {
        for built_in in BUILT_IN_MAPS {
            let map = built_in.map();
            let floor = Floor::largest(&map);
            let cells = u64::from(map.width() * map.height());
            assert_eq!(u64::from(floor.count()) + map.walls.count(), cells, "{}", built_in.name);
            let mut waypoints = map.quests.iter().flat_map(|quest| quest.waypoints());
            assert!(waypoints.all(|cell| floor.contains(cell)), "{}", built_in.name);
        }
    }

    #[test]
    fn the_paper_map_has_a_twentieth_of_wall_and_none_where_a_scenario_puts_a_quest() {
        let [paper, empty] = ["paper", "empty"].map(|name| BuiltInMap::named(name).unwrap().map());
        assert_eq!(paper.walls.count(), (256 * 256u64).div_ceil(20));
        assert_eq!(paper.quests, Scenario::Centre.quests(&paper, 250));
        assert_eq!(Scenario::Moving.quests(&paper, 250), Scenario::Moving.quests(&empty, 250));
    }
}
