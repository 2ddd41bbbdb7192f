// Translated from alertness.cdml by `synquake cdml translate`. Edit that file, not this one.

use synquake::cascade;

pub const HUNTINGTHRESHOLD: i32 = 50;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Entity {
    pub position: Point,
    pub alertness: i32,
    pub is_leader: bool,
    pub pack_leader: i32,
}

pub fn line_of_sight(from: Point, to: Point, wall_x: i32) -> bool {
    (from.x < wall_x) == (to.x < wall_x)
}

/// The task `Input.check`.
/// - `views: joystick`
/// - `modifies: playerPos, hunts`
pub fn input_check(player_pos: &mut Point, joystick: Point, hunts: &mut Vec<Point>) {
    player_pos.x += joystick.x;
    player_pos.y += joystick.y;
    hunts.clear();
}

/// The iterator `distributeAlertness`.
/// - `views: enemies.alertness, disturbanceLevel, playerPos, wallX`
/// - `modifies: agent.alertness`
/// - `sends: hunters => AI.initiateHunt`
pub fn distribute_alertness(
    agent: &mut Entity,
    enemies: &[Entity],
    disturbance_level: i32,
    player_pos: Point,
    wall_x: i32,
    mut hunters: impl FnMut(Entity),
) {
    if agent.is_leader == true {
        if line_of_sight(player_pos, agent.position, wall_x) {
            agent.alertness += disturbance_level;
        }
    } else {
        agent.alertness = enemies[agent.pack_leader as usize].alertness;
    }
    if agent.alertness > HUNTINGTHRESHOLD {
        hunters(*agent);
    }
}

/// The collector `AI.initiateHunt`.
/// - `modifies: hunts`
pub fn ai_initiate_hunt(hunter: Entity, hunts: &mut Vec<Point>) {
    hunts.push(hunter.position);
}

/// All that the transformations view and modify.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub enemies: Vec<Entity>,
    pub disturbance_level: i32,
    pub player_pos: Point,
    pub joystick: Point,
    pub wall_x: i32,
    pub hunts: Vec<Point>,
}

impl State {
    /// What the graph runs on: `graph.run(&pool, &state.lend())`.
    pub fn lend(&mut self) -> Shared<'_> {
        Shared {
            enemies: (&mut self.enemies).into(),
            disturbance_level: &self.disturbance_level,
            player_pos: (&mut self.player_pos).into(),
            joystick: &self.joystick,
            wall_x: &self.wall_x,
            hunts: (&mut self.hunts).into(),
        }
    }
}

/// The state, while it is lent to a run.
pub struct Shared<'a> {
    enemies: std::sync::RwLock<&'a mut Vec<Entity>>,
    disturbance_level: &'a i32,
    player_pos: std::sync::RwLock<&'a mut Point>,
    joystick: &'a Point,
    wall_x: &'a i32,
    hunts: std::sync::RwLock<&'a mut Vec<Point>>,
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
        let distribute_alertness_changes = builder.channel::<(usize, Entity)>("changes", 16);
        let ai_initiate_hunt_inbox = builder.channel::<Entity>("hunters", 16);

        let input_check_task = builder
            .task("Input.check")
            .run(move |shared, _| {
                let mut player_pos = Shared::modify(&shared.player_pos);
                let joystick = *shared.joystick;
                let mut hunts = Shared::modify(&shared.hunts);
                input_check(&mut player_pos, joystick, &mut hunts);
            });

        let distribute_alertness_task = builder
            .task("distributeAlertness")
            .after(input_check_task)
            .sends(ai_initiate_hunt_inbox)
            .sends(distribute_alertness_changes)
            .for_each_batch(|shared| Shared::view(&shared.enemies).len(), move |shared, batch, instance| {
                let enemies = Shared::view(&shared.enemies);
                let disturbance_level = *shared.disturbance_level;
                let player_pos = **Shared::view(&shared.player_pos);
                let wall_x = *shared.wall_x;
                for index in batch {
                    let mut agent = enemies[index];
                    distribute_alertness(
                        &mut agent,
                        &enemies,
                        disturbance_level,
                        player_pos,
                        wall_x,
                        |sent| instance.send(ai_initiate_hunt_inbox, sent),
                    );
                    instance.send(distribute_alertness_changes, (index, agent));
                }
            });
        let distribute_alertness_commit = builder
            .task("distributeAlertness (commit)")
            .after(distribute_alertness_task)
            .instances(1)
            .receive_batch(distribute_alertness_changes, |shared, batch, _| {
                let mut enemies = Shared::modify(&shared.enemies);
                for (index, agent) in batch {
                    enemies[index].alertness = agent.alertness;
                }
            });

        builder
            .task("AI.initiateHunt")
            .after(distribute_alertness_commit)
            .in_order()
            .receive_batch(ai_initiate_hunt_inbox, move |shared, batch, _| {
                let mut hunts = Shared::modify(&shared.hunts);
                for hunter in batch {
                    ai_initiate_hunt(hunter, &mut hunts);
                }
            });
        builder.build().expect("CDML has checked this graph")
    }
}
