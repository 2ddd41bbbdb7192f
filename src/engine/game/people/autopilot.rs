//! The autopilot: the shortest way to a place, an apple or a quest, and the orders that follow it.
//!
//! It is no part of the state. Like a person's fingers it only gives orders, and those are logged.

use super::nav_grid::NavGrid;
use crate::engine::game::{Game, Intent, Order, Person};
use crate::engine::world::{BODY, Direction, Entity, GUARD_SQUARE, Point, Rect};
use std::collections::VecDeque;

/// A way round whatever it ran into stays within so many units.
const DETOUR_REACH: i32 = 16;
/// It remembers so many things that it ran into.
const BUMPS: usize = 6;
/// It gives up after so many orders that got it no nearer.
const PATIENCE: u32 = 60;
/// Stopped this near to its goal, it has arrived: something stands there.
const NEAR_ENOUGH: u32 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Place(Point),
    Apple,
    Quest,
    /// The nearest of one's own.
    Guard,
}

/// All that planning needs, so that it can be done on another thread.
pub struct Flight {
    nav_grid: NavGrid,
    from: Point,
    goal: Goal,
    targets: Vec<Target>,
}

#[derive(Clone, Copy)]
struct Target {
    at: Point,
    /// Of a quest. Anywhere within it will do, if the centre cannot be had.
    radius: i32,
}

impl Target {
    fn at(at: Point) -> Self {
        Self { at, radius: 0 }
    }

    fn covers(self, at: Point) -> bool {
        i64::from(at.x - self.at.x).pow(2) + i64::from(at.y - self.at.y).pow(2)
            < i64::from(self.radius).pow(2)
    }
}

pub struct Autopilot {
    nav_grid: NavGrid,
    /// The places still to pass, each in line with the one before.
    way: VecDeque<Point>,
    target: Target,
    /// Where the last order began, which way it went, and how far it asked to.
    last: Option<(Point, Direction, i32)>,
    bumps: VecDeque<Rect>,
    /// The shortest that the way has been, and the orders since.
    progress: (u32, u32),
}

impl Game {
    pub fn flight(&self, person: &Person, goal: Goal) -> Flight {
        let (map, from) = (self.world.map.clone(), self.state.places[person.player.index()]);
        let in_sight =
            |apple: &Entity| self.world.guards.is_empty() || !self.world.guards.hide(*apple, person.player);
        let targets = match goal {
            Goal::Place(place) => Vec::from_iter(map.bounds().contains(place).then(|| Target::at(place))),
            Goal::Apple => self
                .entities()
                .skip(self.players().len())
                .filter(in_sight)
                .map(|apple| Target::at(apple.at()))
                .collect(),
            Goal::Quest => map
                .active_quests(self.frame())
                .map(|quest| Target { at: quest.centre, radius: quest.radius })
                .collect(),
            Goal::Guard => Vec::from_iter(self.home(person, from).map(Target::at)),
        };
        let bars = self.guards().iter().filter(|guard| guard.owner != person.key && guard.strength > 0);
        let barred =
            bars.map(|guard| guard.square).filter(|square| !square.area().overlaps(from.body())).collect();
        Flight {
            nav_grid: NavGrid { map, has_walls: self.rules().physics.has_walls(), barred },
            from,
            goal,
            targets,
        }
    }

    /// The clear place nearest to the middle of the person's nearest guard.
    fn home(&self, person: &Person, from: Point) -> Option<Point> {
        let own = self.guards().iter().filter(|guard| guard.owner == person.key);
        let area = own.map(|guard| guard.square.area()).min_by_key(|area| from.steps_to(area.centre()))?;
        let along = |least: i32| (least..least + GUARD_SQUARE).step_by(BODY as usize);
        let places = along(area.min.y).flat_map(|y| along(area.min.x).map(move |x| Point::new(x, y)));
        let clear = places.filter(|at| self.world.map.is_clear(at.body()));
        clear.min_by_key(|at| at.steps_to(area.centre())).or(Some(area.min))
    }
}

impl Flight {
    /// It may search the whole map, so it does not belong on a frame's threads.
    pub fn plan(self) -> Result<Autopilot, &'static str> {
        let (way, target) = self.find_way().ok_or(match self.goal {
            Goal::Place(_) if self.targets.is_empty() => "that place is off the map",
            Goal::Guard if self.targets.is_empty() => "you have no guard",
            Goal::Place(_) | Goal::Guard => "walls or guards bar every way there",
            Goal::Apple => "no apple can be reached from here",
            Goal::Quest if self.targets.is_empty() => "no quest is on",
            Goal::Quest => "no quest can be reached from here",
        })?;
        let (nav_grid, bumps) = (self.nav_grid, VecDeque::new());
        Ok(Autopilot { nav_grid, way, target, last: None, bumps, progress: (u32::MAX, 0) })
    }

    /// Onto the lattice, along it to the nearest target, and off it again.
    fn find_way(&self) -> Option<(VecDeque<Point>, Target)> {
        let Self { nav_grid, from, targets, .. } = self;
        let step = nav_grid.step();
        let start = nav_grid.on_lattice(*from, step).filter(|_| !targets.is_empty())?;
        let landing = |&target: &Target| {
            let at = nav_grid.place_over(target.at)?;
            Some((nav_grid.on_lattice(at, step)?, at, target))
        };
        let mut landings: Vec<_> = targets.iter().filter_map(landing).collect();
        landings.sort_by_key(|(end, ..)| (end.y, end.x));
        let landing_at = |at: Point| {
            let index = landings.binary_search_by_key(&(at.y, at.x), |(end, ..)| (end.y, end.x));
            index.ok().map(|index| landings[index])
        };
        let search = |is_end: &dyn Fn(Point) -> bool| {
            let way = nav_grid.search(start, nav_grid.map.bounds(), step, &[], is_end)?;
            Some(VecDeque::from_iter([Point::new(start.x, from.y), start].into_iter().chain(way)))
        };
        if let Some(mut way) = search(&|at| landing_at(at).is_some()) {
            let (end, at, target) = landing_at(*way.back()?)?;
            way.extend([Point::new(at.x, end.y), at]);
            return Some((way, target));
        }
        let covering = |at: Point| targets.iter().copied().find(|target| target.covers(at));
        let way = (self.goal == Goal::Quest).then(|| search(&|at| covering(at).is_some()))??;
        covering(*way.back()?).map(|target| (way, target))
    }
}

/// The direction from one place to another that is in line with it.
fn heading_to(from: Point, to: Point) -> Option<Direction> {
    Direction::ALL.into_iter().find(|&way| from != to && from.lead_of(to, way) == from.steps_to(to) as i32)
}

impl Autopilot {
    /// In units.
    pub fn distance_left(&self, at: Point) -> u32 {
        self.way.iter().fold((0, at), |(sum, last), &next| (sum + last.steps_to(next), next)).0
    }

    pub fn way(&self) -> impl Iterator<Item = Point> + '_ {
        self.way.iter().copied()
    }

    /// The order for the next frame, given where the last one left the player. `None` once it has
    /// arrived, or given up: then [`Self::distance_left`] is not 0.
    pub fn steer(&mut self, at: Point, speed: u8) -> Option<Order> {
        let is_stopped = self.last.take().is_some_and(|last| self.take_in(last, at));
        while self.way.pop_front_if(|next| *next == at).is_some() {}
        let (left, (least, since)) = (self.distance_left(at), self.progress);
        self.progress = if left < least { (left, 0) } else { (least, since + 1) };
        if is_stopped && (left <= NEAR_ENOUGH || self.target.covers(at)) {
            self.way.clear();
        }
        if since >= PATIENCE {
            return None;
        }
        if is_stopped || heading_to(at, *self.way.front()?).is_none() {
            self.go_round(at);
        }
        // Hemmed in and off its way, it waits for the crowd to move.
        let heading = heading_to(at, *self.way.front()?);
        let ahead = |last: &mut Point, &next: &Point| {
            let last = std::mem::replace(last, next);
            (next == last || heading_to(last, next) == heading).then(|| at.steps_to(next))
        };
        let run =
            self.way.iter().scan(at, ahead).take(usize::from(speed) + 1).last().filter(|_| heading.is_some());
        let (heading, stride) = (heading.unwrap_or_default(), run.unwrap_or(0).min(speed.into()) as u8);
        self.last = Some((at, heading, stride.into()));
        Some(Order { heading, stride, intent: Intent::Nothing })
    }

    /// Drops the places that the last order passed, and says whether something stopped it.
    fn take_in(&mut self, (mut from, heading, asked): (Point, Direction, i32), at: Point) -> bool {
        let went = from.lead_of(at, heading);
        while let Some(passed) = self.way.pop_front_if(|next| {
            *next == from || heading_to(from, *next) == Some(heading) && next.lead_of(at, heading) >= 0
        }) {
            from = passed;
        }
        if went < asked {
            // All that it knows is that something touches its front.
            let front = at.moved(heading, BODY).body();
            self.bumps.truncate(BUMPS - 1);
            self.bumps
                .push_front(front.swept(heading.turned(1), BODY - 1).swept(heading.turned(3), BODY - 1));
        }
        went < asked
    }

    /// Rejoins the way beyond the latest bump, if it can nearby.
    fn go_round(&mut self, at: Point) {
        let area = at.body().grown(DETOUR_REACH).intersection(self.nav_grid.map.bounds());
        // A new world, or a resized map, can put the player where the map that it planned on never reached.
        if !area.contains(at) {
            return;
        }
        self.bumps.retain(|bump| !bump.overlaps(at.body()));
        let bumps = self.bumps.make_contiguous();
        // The lattice can be coarser than the detour's reach, so the way ahead is laid out unit by unit.
        let (mut ahead, mut last) = (Vec::new(), at);
        'way: for (index, &next) in self.way.iter().enumerate() {
            while last != next {
                last = heading_to(last, next).map_or(next, |heading| last.moved(heading, 1));
                if !area.contains(last) || ahead.len() > 4 * DETOUR_REACH as usize {
                    break 'way;
                }
                ahead.push((last, index));
            }
        }
        let is_bumped = |&(place, _): &(Point, usize)| bumps.iter().any(|bump| bump.overlaps(place.body()));
        let beyond = &ahead[ahead.iter().rposition(is_bumped).map_or(0, |last| last + 1)..];
        let rejoins = |place: Point| beyond.iter().rfind(|end| end.0 == place).map(|end| end.1);
        match self.nav_grid.search(at, area, 1, bumps, |place| place != at && rejoins(place).is_some()) {
            Some(mut detour) => {
                detour.extend(self.way.drain(detour.back().and_then(|&end| rejoins(end)).unwrap_or(0)..));
                self.way = detour;
            }
            // What it ran into may have moved on.
            None => self.bumps.clear(),
        }
    }
}
