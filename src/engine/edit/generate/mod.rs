//! Maps made from a seed. Whatever the landscape, a last pass joins all the floor into one area.

mod connect;
mod landscapes;

use crate::engine::config::Choice;
use crate::engine::world::{BODY, Bitmap, Cell, Map, Rng};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landscape {
    Maze,
    Rooms,
    Caves,
    Scatter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recipe {
    pub landscape: Landscape,
    pub width: u32,
    pub height: u32,
    pub cell_size: u32,
    /// From 0 to 100. More gives more wall; the landscape's summary says how.
    pub density: u32,
    pub seed: u64,
}

impl Choice for Landscape {
    const ALL: &'static [Self] = &[Self::Maze, Self::Rooms, Self::Caves, Self::Scatter];

    fn name(self) -> &'static str {
        match self {
            Self::Maze => "maze",
            Self::Rooms => "rooms",
            Self::Caves => "caves",
            Self::Scatter => "scatter",
        }
    }

    fn summary(self) -> &'static str {
        match self {
            Self::Maze => "Corridors. At density 100 one way joins any two places; less opens loops.",
            Self::Rooms => "Rooms joined by passages. More density makes the rooms smaller.",
            Self::Caves => "Winding caverns. The density is the share of rock, before tunnels are dug.",
            Self::Scatter => "Blocks of wall on open ground. The density is the share that they cover.",
        }
    }
}

impl Landscape {
    pub fn usual_density(self) -> u32 {
        match self {
            Self::Maze => 85,
            Self::Rooms | Self::Caves => 40,
            Self::Scatter => 10,
        }
    }
}

impl Recipe {
    pub fn generate(&self) -> Result<Map, String> {
        Map::check_size(self.width.into(), self.height.into(), self.cell_size)?;
        if self.density > 100 {
            return Err(format!("the density must be from 0 to 100, not {}", self.density));
        }
        // Where a cell is smaller than a player, the plan is drawn coarser so that every gap lets one through.
        let scale = (BODY as u32).div_ceil(self.cell_size);
        let (width, height) = (self.width / scale, self.height / scale);
        let draw = match self.landscape {
            Landscape::Maze => landscapes::maze,
            Landscape::Rooms => landscapes::rooms,
            Landscape::Caves => landscapes::caves,
            Landscape::Scatter => landscapes::scatter,
        };
        let mut plan = Map::new("", self.cell_size, Bitmap::new(width, height));
        draw(&mut plan, self.density, &mut Rng::new(self.seed));
        connect::join_floor(&mut plan);
        let walls = Bitmap::from_fn(self.width, self.height, |cell| {
            plan.walls.get(Cell::new((cell.x / scale).min(width - 1), (cell.y / scale).min(height - 1)))
        });
        Ok(Map::new(format!("{} {}", self.landscape.name(), self.seed), self.cell_size, walls))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::world::Floor;

    fn recipe(landscape: Landscape, density: u32, seed: u64) -> Recipe {
        Recipe { landscape, width: 128, height: 96, cell_size: 4, density, seed }
    }

    #[test]
    fn players_can_walk_all_over_any_generated_map() {
        for (&landscape, seed) in
            Landscape::ALL.iter().flat_map(|landscape| std::iter::repeat(landscape).zip(0..60))
        {
            let mut rng = Rng::new(seed);
            let (cell_size, longest) = (rng.between(1, 4), if seed % 3 == 0 { 6 } else { 120 });
            let [width, height] = [0; 2].map(|_| rng.between(if cell_size == 1 { 2 } else { 1 }, longest));
            let recipe = Recipe { landscape, width, height, cell_size, density: rng.below(11) * 10, seed };
            let map = recipe.generate().unwrap();
            let (reached, open) = (u64::from(Floor::largest(&map).count()), Floor::open_cells(&map).count());
            assert!(reached == open && open > 0, "{recipe:?}");
            assert_eq!((map.width(), map.height()), (width, height));
        }
    }

    #[test]
    fn the_seed_fixes_the_map_and_more_density_gives_more_wall() {
        for &landscape in Landscape::ALL {
            let walls = |density, seed| recipe(landscape, density, seed).generate().unwrap().walls;
            assert!(walls(40, 1) == walls(40, 1) && walls(40, 1) != walls(40, 2), "{landscape:?}");
            assert!(
                [10, 35, 60].map(|density| walls(density, 1).count()).is_sorted_by(|a, b| a < b),
                "{landscape:?}"
            );
        }
    }

    #[test]
    fn the_density_of_caves_and_scatter_is_about_their_share_of_wall() {
        for landscape in [Landscape::Caves, Landscape::Scatter] {
            let share = recipe(landscape, 30, 1).generate().unwrap().walls.count() * 100 / (128 * 96);
            assert!((27..=33).contains(&share), "{landscape:?}: {share}");
        }
    }
}
