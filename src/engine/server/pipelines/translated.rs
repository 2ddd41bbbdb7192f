// Translated from ai.cdml by `synquake cdml translate`. Edit that file, not this one.

use synquake::cascade;

pub const SIGHT: i32 = 32;
pub const MAX_ALERTNESS: i32 = 100;
pub const HUNTING_THRESHOLD: i32 = 50;
pub const CALMING: i32 = 3;
pub const ROAMING_SPEED: i32 = 2;
pub const HUNTING_SPEED: i32 = 5;
pub const STAMINA: i32 = 60;
pub const REST: i32 = 120;

pub type World = crate::engine::world::World;

pub type Rng = crate::engine::world::Rng;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Agent {
    pub position: Point,
    pub heading: i32,
    pub alertness: i32,
    pub quarry: Point,
    pub is_hunting: bool,
    pub fatigue: i32,
    pub is_leader: bool,
    pub pack_leader: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sighting {
    pub disturbance: i32,
    pub player: Point,
}

pub fn is_wall(x: i32, y: i32, world: &World) -> bool {
    let mut found: bool = Default::default();
    {
        fn embedded(world: &World, x: i32, y: i32, found: &mut bool) {
            *found = world.map.walls.get(world.map.cell_at(crate::engine::world::Point::new(x, y)));
        }
        embedded(world, x, y, &mut found);
    }
    found
}

pub fn line_of_sight(eye: Point, target: Point, world: &World) -> bool {
    let steps: i32 = i32::max(i32::abs(target.x - eye.x), i32::abs(target.y - eye.y));
    let mut y: i32 = eye.y;
    for step in 1..steps + 1 {
        let x: i32 = eye.x + (target.x - eye.x) * step / steps;
        let next_y: i32 = eye.y + (target.y - eye.y) * step / steps;
        if is_wall(x, y, world) || next_y != y && is_wall(x, next_y, world) {
            return false;
        }
        y = next_y;
    }
    true
}

pub fn look_around(eye: Point, world: &World) -> Sighting {
    let mut sighting: Sighting = Default::default();
    {
        fn embedded(world: &World, eye: Point, sighting: &mut Sighting) {
            let is_in_sight = |player| line_of_sight(eye, player, world);
            if let Some((distance, player)) = super::sight::nearest_player(world, eye, SIGHT, is_in_sight) {
                *sighting = Sighting { disturbance: 1 + (SIGHT - distance) / 3, player };
            }
        }
        embedded(world, eye, &mut sighting);
    }
    sighting
}

pub fn clearance(start: Point, heading: i32, mut wanted: i32, world: &World) -> i32 {
    {
        fn embedded(world: &World, start: Point, heading: i32, wanted: &mut i32) {
            let direction = crate::engine::world::Direction::Right.turned(heading as u32);
            *wanted = crate::engine::game::clearance(&world.terrain, crate::engine::config::Physics::On, start.into(), direction, *wanted);
        }
        embedded(world, start, heading, &mut wanted);
    }
    wanted
}

pub fn walk(mut at: Point, goal: Point, speed: i32, world: &World) -> Point {
    let east: i32 = i32::min(i32::abs(goal.x - at.x), speed);
    at.x += if goal.x > at.x { clearance(at, 0, east, world) } else { -clearance(at, 2, east, world) };
    let south: i32 = i32::min(i32::abs(goal.y - at.y), speed);
    at.y += if goal.y > at.y { clearance(at, 1, south, world) } else { -clearance(at, 3, south, world) };
    at
}

pub fn post(centre: Point, rank: i32) -> Point {
    Point { x: centre.x + ((rank + 1) % 3 - 1) * 6, y: centre.y + (rank / 3 * 2 - 1) * 4 }
}

pub fn roll(key: i32, mut sides: i32, rng: &Rng) -> i32 {
    {
        fn embedded(rng: &Rng, key: i32, sides: &mut i32) {
            *sides = rng.keyed(key as u64).below(*sides as u32) as i32;
        }
        embedded(rng, key, &mut sides);
    }
    sides
}

/// The iterator `AI.look`.
/// - `views: agent.{position, fatigue, isLeader}, world`
/// - `sends: sightings => AI.distributeAlertness`
pub fn ai_look(agent: &Agent, world: &World, mut sightings: impl FnMut(Sighting)) {
    let mut sighting: Sighting = Default::default();
    if agent.is_leader && agent.fatigue >= 0 {
        sighting = look_around(agent.position, world);
    }
    sightings(sighting);
}

/// The consumer `AI.distributeAlertness`.
/// - `views: agents, world, rng`
/// - `modifies: agent.{position, heading, alertness, quarry, isHunting, fatigue}`
/// - `sends: hunters => AI.initiateHunt`
pub fn ai_distribute_alertness(
    sighting: Sighting,
    agent: &mut Agent,
    position: usize,
    agents: &[Agent],
    world: &World,
    rng: &Rng,
    mut hunters: impl FnMut(Point),
) {
    let leader: Agent = agents[agent.pack_leader as usize];
    if !agent.is_leader {
        agent.alertness = leader.alertness;
        agent.quarry = leader.quarry;
    } else if sighting.disturbance > 0 {
        agent.alertness = i32::min(agent.alertness + sighting.disturbance, MAX_ALERTNESS);
        agent.quarry = sighting.player;
    } else {
        agent.alertness = i32::max(agent.alertness - CALMING, 0);
    }
    let rank: i32 = (position as i32) - agent.pack_leader;
    if agent.alertness > HUNTING_THRESHOLD {
        hunters(post(agent.quarry, rank));
        return;
    }
    agent.is_hunting = false;
    agent.fatigue = i32::min(agent.fatigue + 1, 0);
    let at: Point = agent.position;
    if !agent.is_leader {
        agent.position = walk(at, post(Point { x: leader.position.x, y: leader.position.y + 4 }, rank), HUNTING_SPEED, world);
        return;
    }
    let chance: i32 = roll(position as i32, 64, rng);
    if chance < 2 || clearance(at, agent.heading, ROAMING_SPEED, world) == 0 {
        agent.heading = (agent.heading + 1 + chance % 2 * 2) % 4;
    }
    let ahead: Point = Point { x: (1 - agent.heading) % 2, y: (2 - agent.heading) % 2 };
    agent.position = walk(at, Point { x: at.x + ahead.x * SIGHT, y: at.y + ahead.y * SIGHT }, ROAMING_SPEED, world);
}

/// The consumer `AI.initiateHunt`.
/// - `views: world`
/// - `modifies: hunter.{position, isHunting, fatigue}`
pub fn ai_initiate_hunt(goal: Point, hunter: &mut Agent, world: &World) {
    hunter.is_hunting = true;
    hunter.position = walk(hunter.position, goal, HUNTING_SPEED, world);
    if hunter.is_leader {
        hunter.fatigue = if hunter.fatigue < STAMINA { hunter.fatigue + 1 } else { -REST };
    }
}

/// All that the transformations view and modify.
pub struct State {
    pub agents: Vec<Agent>,
    pub world: World,
    pub rng: Rng,
}

impl State {
    /// What the graph runs on: `graph.run(&pool, &state.lend())`.
    pub fn lend(&mut self) -> Shared<'_> {
        Shared {
            agents: (&mut self.agents).into(),
            world: &self.world,
            rng: &self.rng,
        }
    }
}

/// The state, while it is lent to a run.
pub struct Shared<'a> {
    agents: std::sync::RwLock<&'a mut Vec<Agent>>,
    world: &'a World,
    rng: &'a Rng,
}

// The constraints keep the tasks apart, so a lock is waited for only while changes to some fields
// of a list are made beside a task that views others.
impl Shared<'_> {
    fn view<T>(lock: &std::sync::RwLock<T>) -> std::sync::RwLockReadGuard<'_, T> {
        lock.read().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    /// It never queues: that would block a receiver that runs inside a send by one who is viewing.
    fn modify<T>(lock: &std::sync::RwLock<T>) -> std::sync::RwLockWriteGuard<'_, T> {
        loop {
            match lock.try_write() {
                Ok(guard) => return guard,
                Err(std::sync::TryLockError::Poisoned(error)) => return error.into_inner(),
                Err(std::sync::TryLockError::WouldBlock) => std::thread::yield_now(),
            }
        }
    }
}

/// Names the graph's context, whatever the lifetime of a run's borrow.
pub struct Program {
    _unsized: [()],
}

impl cascade::Context for Program {
    type Data<'a> = Shared<'a>;
}

impl Program {
    /// Build it once. Each run of it runs every transformation once.
    pub fn graph() -> cascade::Graph<Self> {
        let mut builder = cascade::Builder::<Self>::new();
        let ai_distribute_alertness_inbox = builder.channel::<(usize, Agent, Sighting)>(
            "sightings",
            16,
        );
        let ai_distribute_alertness_changes = builder.channel::<(usize, Agent)>("changes", 16);
        let ai_initiate_hunt_inbox = builder.channel::<(usize, Agent, Point)>("hunters", 16);
        let ai_initiate_hunt_changes = builder.channel::<(usize, Agent)>("changes", 16);

        let ai_look_task = builder
            .task("AI.look")
            .sends(ai_distribute_alertness_inbox)
            .for_each_batch(|shared| Shared::view(&shared.agents).len(), move |shared, batch, instance| {
                let agents = Shared::view(&shared.agents);
                let world = shared.world;
                for index in batch {
                    let agent = agents[index];
                    let mut sightings = None;
                    ai_look(&agent, world, |sent| sightings = Some(sent));
                    if let Some(sent) = sightings {
                        instance.send(ai_distribute_alertness_inbox, (index, agent, sent));
                    }
                }
            });

        let ai_distribute_alertness_task = builder
            .task("AI.distributeAlertness")
            .sends(ai_distribute_alertness_changes)
            .sends(ai_initiate_hunt_inbox)
            .receive_batch(ai_distribute_alertness_inbox, move |shared, batch, instance| {
                let agents = Shared::view(&shared.agents);
                let world = shared.world;
                let rng = shared.rng;
                for (index, mut agent, sighting) in batch {
                    let mut hunters = None;
                    ai_distribute_alertness(
                        sighting,
                        &mut agent,
                        index,
                        &agents,
                        world,
                        rng,
                        |sent| hunters = Some(sent),
                    );
                    if let Some(sent) = hunters {
                        instance.send(ai_initiate_hunt_inbox, (index, agent, sent));
                    }
                    instance.send(ai_distribute_alertness_changes, (index, agent));
                }
            });
        let ai_distribute_alertness_commit = builder
            .task("AI.distributeAlertness (commit)")
            .after(ai_distribute_alertness_task)
            .after(ai_look_task)
            .instances(1)
            .receive_batch(ai_distribute_alertness_changes, |shared, batch, _| {
                let mut agents = Shared::modify(&shared.agents);
                for (index, agent) in batch {
                    agents[index].position = agent.position;
                    agents[index].heading = agent.heading;
                    agents[index].alertness = agent.alertness;
                    agents[index].quarry = agent.quarry;
                    agents[index].is_hunting = agent.is_hunting;
                    agents[index].fatigue = agent.fatigue;
                }
            });

        let ai_initiate_hunt_task = builder
            .task("AI.initiateHunt")
            .sends(ai_initiate_hunt_changes)
            .receive_batch(ai_initiate_hunt_inbox, move |shared, batch, instance| {
                let world = shared.world;
                for (index, mut hunter, goal) in batch {
                    ai_initiate_hunt(goal, &mut hunter, world);
                    instance.send(ai_initiate_hunt_changes, (index, hunter));
                }
            });
        builder
            .task("AI.initiateHunt (commit)")
            .after(ai_distribute_alertness_commit)
            .after(ai_initiate_hunt_task)
            .instances(1)
            .receive_batch(ai_initiate_hunt_changes, |shared, batch, _| {
                let mut agents = Shared::modify(&shared.agents);
                for (index, hunter) in batch {
                    agents[index].position = hunter.position;
                    agents[index].is_hunting = hunter.is_hunting;
                    agents[index].fatigue = hunter.fatigue;
                }
            });
        builder.build().expect("CDML has checked this graph")
    }
}
