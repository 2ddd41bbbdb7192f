//! Loose crates, which bounce off walls and each other without loss.
//!
//! A crate's contacts, and its response to them, follow from the crates as they were. So they can be
//! worked out for any crate, on any thread, in any order. A crate moves only to where no other is or
//! is going, which keeps them apart whatever the others decide.

use crate::engine::world::{CRATE_SIDE, Crate, Map, Point};

/// The most that a crate moves along either axis in a frame. It is below a crate's side, so none passes through another.
pub const CRATE_SPEED: i32 = 3;
/// Crates whose corners are this far apart along an axis cannot meet in a frame.
const REACH: i32 = CRATE_SIDE + 2 * CRATE_SPEED;

/// The crates as they were, sorted so that each one's neighbours are soon found.
#[derive(Default)]
pub struct BroadPhase {
    crates: Vec<Crate>,
    /// Each one's x and index.
    by_x: Vec<(i32, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contacts {
    /// Whether a wall or the border is in its way, along x and along y.
    walls: [bool; 2],
    /// Of the crates that it would touch, the first that it is closing on, or else the first.
    other: Option<u32>,
    /// Some crate is, or will be, where it is going.
    is_blocked: bool,
}

impl Contacts {
    pub const NONE: Self = Self { walls: [false; 2], other: None, is_blocked: false };
}

impl BroadPhase {
    pub fn fill(&mut self, crates: &[Crate]) {
        crates.clone_into(&mut self.crates);
        self.by_x.clear();
        self.by_x.extend(crates.iter().zip(0..).map(|(it, index)| (it.at.x, index)));
        self.by_x.sort_unstable();
    }

    pub fn contacts(&self, map: &Map, index: usize) -> Contacts {
        let ours = self.crates[index];
        let mut contacts = Contacts { walls: walls_before(map, ours), ..Contacts::NONE };
        let goal = slid(ours, contacts.walls).body();
        let rank = |&other: &u32| (closing_axes(ours, self.crates[other as usize]) == [false; 2], other);
        let first = self.by_x.partition_point(|&(x, _)| x <= ours.at.x - REACH);
        for &(_, other) in self.by_x[first..].iter().take_while(|&&(x, _)| x < ours.at.x + REACH) {
            let theirs = self.crates[other as usize];
            if other as usize == index || (theirs.at.y - ours.at.y).abs() >= REACH {
                continue;
            }
            let their_goal = slid(theirs, walls_before(map, theirs)).body();
            let is_blocked = goal.overlaps(theirs.body()) || goal.overlaps(their_goal);
            contacts.is_blocked |= is_blocked;
            if is_blocked || ours.body().overlaps(their_goal) {
                contacts.other = contacts.other.into_iter().chain([other]).min_by_key(rank);
            }
        }
        contacts
    }

    /// The crate as the frame leaves it. Two that touch each other first trade speeds, as equal masses do.
    /// In a pile-up the others bounce as off a wall, so no energy is made or lost.
    pub fn respond(&self, map: &Map, index: usize, contacts: Contacts) -> Crate {
        let ours = self.crates[index];
        let (old, mut new) = (axes(ours.velocity), axes(ours.velocity));
        if let Some(other) = contacts.other {
            let theirs = self.crates[other as usize];
            let their_contacts = self.contacts(map, other as usize);
            let is_mutual = their_contacts.other == Some(index as u32);
            // Behind one that is faster it only waits, unless that one is held up too.
            let is_jammed = contacts.is_blocked && their_contacts.is_blocked;
            for (axis, is_closing) in closing_axes(ours, theirs).into_iter().enumerate() {
                let gap = axes(theirs.at)[axis] - axes(ours.at)[axis];
                if is_closing && is_mutual {
                    new[axis] = axes(theirs.velocity)[axis];
                } else if is_closing || is_jammed && gap.abs() >= CRATE_SIDE {
                    new[axis] = -gap.signum() * old[axis].abs();
                }
            }
        }
        for axis in (0..2).filter(|&axis| contacts.walls[axis]) {
            new[axis] = -old[axis].signum() * new[axis].abs();
        }
        let at = if contacts.is_blocked { ours.at } else { slid(ours, contacts.walls).at };
        Crate { at, velocity: Point::new(new[0], new[1]) }
    }
}

fn axes(point: Point) -> [i32; 2] {
    [point.x, point.y]
}

/// The axes along which two crates are apart and drawing nearer.
fn closing_axes(one: Crate, other: Crate) -> [bool; 2] {
    [0, 1].map(|axis| {
        let gap = axes(other.at)[axis] - axes(one.at)[axis];
        gap.abs() >= CRATE_SIDE && gap * (axes(one.velocity)[axis] - axes(other.velocity)[axis]) > 0
    })
}

/// After a frame's move, along the axes that no wall bars.
fn slid(it: Crate, walls: [bool; 2]) -> Crate {
    let step = |speed: i32, is_barred: bool| if is_barred { 0 } else { speed };
    Crate {
        at: Point::new(it.at.x + step(it.velocity.x, walls[0]), it.at.y + step(it.velocity.y, walls[1])),
        ..it
    }
}

fn walls_before(map: &Map, it: Crate) -> [bool; 2] {
    let is_barred = |held: [bool; 2]| !map.is_clear(it.body().union(slid(it, held).body()));
    if !is_barred([false; 2]) {
        return [false; 2];
    }
    match [is_barred([false, true]), is_barred([true, false])] {
        // It meets a corner head on, and glances off.
        [false, false] => [true, false],
        walls => walls,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::world::{Bitmap, Rng};

    fn step(map: &Map, crates: &[Crate]) -> Vec<Crate> {
        let mut broad_phase = BroadPhase::default();
        broad_phase.fill(crates);
        (0..crates.len())
            .map(|index| broad_phase.respond(map, index, broad_phase.contacts(map, index)))
            .collect()
    }

    fn at(x: i32, y: i32, velocity: [i32; 2]) -> Crate {
        Crate { at: Point::new(x, y), velocity: Point::new(velocity[0], velocity[1]) }
    }

    #[test]
    fn crates_that_meet_trade_speeds_and_one_at_a_wall_turns_back() {
        let map = Map::new("", 4, Bitmap::from_fn(20, 20, |cell| cell.x == 15));
        let after = step(&map, &[at(10, 10, [3, 1]), at(16, 11, [-1, 2]), at(55, 40, [2, 1])]);
        assert_eq!(after, [at(10, 10, [-1, 1]), at(16, 11, [3, 2]), at(55, 41, [-2, 1])]);
    }

    #[test]
    fn a_crowd_of_crates_never_overlaps_keeps_its_energy_and_keeps_moving() {
        for seed in 0..12 {
            let mut rng = Rng::new(seed);
            let map = Map::new("", rng.between(2, 6), Bitmap::from_fn(24, 24, |_| rng.percent(2)));
            let (side, mut crates) = (map.bounds().width() as u32, Vec::<Crate>::new());
            for _ in 0..side / 3 {
                let velocity = [(); 2].map(|()| [-3, -2, -1, 1, 2, 3][rng.below(6) as usize]);
                let new = at(rng.below(side) as i32, rng.below(side) as i32, velocity);
                let is_free =
                    map.is_clear(new.body()) && crates.iter().all(|it| !it.body().overlaps(new.body()));
                crates.extend(is_free.then_some(new));
            }
            let energy = |crates: &[Crate]| {
                crates.iter().map(|it| it.velocity.x.pow(2) + it.velocity.y.pow(2)).sum::<i32>()
            };
            let mut still_for = vec![0; crates.len()];
            for _ in 0..400 {
                let next = step(&map, &crates);
                assert_eq!(energy(&next), energy(&crates), "seed {seed}");
                for (index, it) in next.iter().enumerate() {
                    still_for[index] = if it.at == crates[index].at { still_for[index] + 1 } else { 0 };
                    assert!(still_for[index] < 50, "seed {seed}: {it:?} is stuck");
                    assert!(map.is_clear(it.body().union(crates[index].body())), "seed {seed}");
                    assert!(
                        next[..index].iter().all(|other| !other.body().overlaps(it.body())),
                        "seed {seed}"
                    );
                }
                crates = next;
            }
        }
    }
}
