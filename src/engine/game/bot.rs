//! The robot players. A bot sees its view and the way to its quest, and nothing else.

use super::action::LONG_MOVES;
use super::flow::FlowField;
use super::routes::Guide;
use super::script::{HAS_QUEST, STARTS_AT_RANDOM};
use super::state::{Purpose, State};
use super::surroundings::Surroundings;
use super::{ActionKind, Game, Request, physics};
use crate::engine::config::{Movement, Range};
use crate::engine::world::{Direction, Entity, EntityId, Point, Rng, View, World};

/// A bot with less life than this looks for apples.
const HUNGRY_BELOW: u8 = 50;

// How often, in percent, a bot follows each urge when it has it.
const FLEES: u32 = 30;
const SEEKS_APPLE: u32 = 70;
const SIDESTEPS: u32 = 40;
const KEEPS_HEADING: u32 = 75;
const PICKS_FIGHT: u32 = 50;
const ASSAULTS: u32 = 2;

pub(super) fn has_player_in_reach(view: View<'_>, player: Entity, reach: u32, world: &World) -> bool {
    let (reach, mut entities) = (player.body().grown(reach as i32), view.iter().map(|seen| seen.0));
    entities.any(|it| it.id() != player.id() && world.is_player(it.id()) && reach.overlaps(it.body()))
}

/// Which way to go, and how far in all.
type Course = (Direction, i32);

struct Bot<'a> {
    game: &'a Game,
    at: Point,
    /// The farthest that it can go in one action.
    range: i32,
    rng: Rng,
}

impl Game {
    /// A player's next action: a pure function of the state, given the view that follows from it.
    #[inline(always)]
    pub(super) fn choose(
        &self,
        id: EntityId,
        view: View<'_>,
        around: &Surroundings,
        choices: Rng,
    ) -> Request {
        if let Some(person) = self.person_of(id) {
            return self.obey(person, view);
        }
        let (player, Surroundings { at, life, .. }) = (self.state.players[id.index()], *around);
        let rules = &self.state.rules;
        let is_generated = rules.workload.actions.count() > 0;
        let is_long = rules.range == Range::Long && !is_generated;
        let moves = if is_long { LONG_MOVES as i32 } else { 1 };
        let mut bot = Bot {
            game: self,
            at,
            range: i32::from(rules.speed_of(player.speed)) * moves,
            rng: Purpose::Choice.rng(choices, id),
        };
        if !self.world.guards.is_empty() && player.was_blocked && bot.assaults(Entity::new(id, at), life) {
            let (player, heading) = (Entity::new(id, at), player.heading);
            return Request {
                player,
                heading,
                aside: heading,
                stride: 0,
                kind: ActionKind::Assault,
                draw: 0,
            };
        }
        let apple = around.nearest_apple().filter(|_| life < HUNGRY_BELOW && !is_long);

        let (heading, distance) =
            if let Some(threat) = around.nearest_threat().filter(|_| bot.rng.percent(FLEES)) {
                (bot.towards(threat).turned(2), bot.range)
            } else if let Some(apple) = apple.filter(|_| bot.rng.percent(SEEKS_APPLE)) {
                bot.straight_to(apple)
            } else if player.was_blocked && bot.rng.percent(SIDESTEPS) {
                (bot.sideways(player.heading), bot.range)
            } else if let Some(course) = bot.course_to_quest(id) {
                course
            } else if !player.was_blocked && bot.rng.percent(KEEPS_HEADING) {
                (player.heading, bot.range)
            } else {
                (player.heading.turned(bot.rng.between(1, 3)), bot.range)
            };

        let kind = match (is_long, apple) {
            (true, _) => ActionKind::Shoot,
            (false, Some(_)) => ActionKind::Eat,
            (false, None) if around.sees_weaker && bot.rng.percent(PICKS_FIGHT) => ActionKind::Attack,
            (false, None) => ActionKind::Nothing,
        };
        // Rounding down never overshoots a corner; what is left is covered by the next action.
        let stride = (distance / moves).max(1) as u8;
        let request = Request {
            player: Entity::new(id, at),
            heading,
            aside: bot.sideways(heading),
            stride,
            kind,
            draw: 0,
        };
        if is_generated || rules.workload.movement == Movement::Original {
            bot.under_workload(request, moves)
        } else {
            request
        }
    }
}

fn squared_distance(one: Point, other: Point) -> i64 {
    i64::from(one.x - other.x).pow(2) + i64::from(one.y - other.y).pow(2)
}

impl Bot<'_> {
    /// A bot that is stuck beside a weaker guard sometimes fights it.
    #[cold]
    fn assaults(&mut self, player: Entity, life: u8) -> bool {
        let world = &self.game.world;
        let foe = self.game.state.rules.foe_in_reach(world, player);
        foe.is_some_and(|post| world.amount(post.id) < life) && self.rng.percent(ASSAULTS)
    }

    /// Puts generated sub-actions in place of the bot's choice, or the original's way to move in place of its course.
    #[inline(never)]
    fn under_workload(&mut self, mut request: Request, moves: i32) -> Request {
        let (State { rules, frame, .. }, id) = (&self.game.state, request.player.id());
        request.draw =
            self.game.state.rng(Purpose::Script, id).below(u32::MAX) & !(HAS_QUEST | STARTS_AT_RANDOM);
        let actions = rules.workload.actions;
        if rules.workload.movement == Movement::Original {
            let course = self.game.routes.guide_of(id).map(|guide| self.way_to(guide));
            let (heading, distance) = course.unwrap_or((request.heading, self.range));
            (request.heading, request.stride) = (heading, (distance / moves).max(1) as u8);
            // An action with an odd number of moves leaves the next to begin with the other kind.
            let moves_before = frame * actions.most_moves().max(1) as u64 + u64::from(id.0);
            request.draw |= if course.is_some() { HAS_QUEST } else { 0 }
                | if moves_before % 2 == 1 { STARTS_AT_RANDOM } else { 0 };
            if actions.count() == 0 {
                (request.heading, request.stride) = rules.original_move(&request, 0);
            }
            request.aside = self.sideways(request.heading);
        }
        Request { kind: if actions.count() > 0 { ActionKind::Generated } else { request.kind }, ..request }
    }

    #[inline(always)]
    fn course_to_quest(&mut self, id: EntityId) -> Option<Course> {
        let (guide, workload) = (self.game.routes.guide_of(id)?, &self.game.state.rules.workload);
        let radius = i64::from(guide.quest.with_radius(workload.quest_radius).radius);
        let is_outside = squared_distance(self.at, guide.quest.centre) > radius * radius;
        (is_outside && self.rng.percent(workload.focus)).then(|| self.way_to(guide))
    }

    #[inline(always)]
    fn way_to(&mut self, Guide { quest, field }: &Guide) -> Course {
        let to_centre = |from| squared_distance(from, quest.centre);
        // A travelling quest has left its waypoint behind; those who are near it need no field.
        let waypoint = self.game.world.map.cell_rect(quest.waypoint).centre();
        let field = field.as_deref().filter(|_| to_centre(self.at) > 2 * to_centre(waypoint));
        field.and_then(|field| self.along(field, waypoint)).unwrap_or_else(|| self.straight_to(quest.centre))
    }

    /// Follows a flow field until it turns, which may be sooner than the shortest usual move.
    #[inline(never)]
    fn along(&mut self, field: &FlowField, goal: Point) -> Option<Course> {
        let map = &self.game.world.map;
        let mut cell = map.cell_at(self.at);
        let preferred = self.towards(goal);
        let heading = [0, 1, 3, 2]
            .map(|quarters| preferred.turned(quarters))
            .into_iter()
            .find(|&way| field.leads(cell, way))?;
        let corner = map.cell_rect(cell).min;
        let mut distance = 0;
        while distance < self.range && field.leads(cell, heading) {
            cell = cell.neighbour(heading);
            distance = self.at.lead_of(map.cell_rect(cell).min, heading);
        }
        // The field knows only the cell under the bot's corner. If the rest of it catches on a wall, line up.
        let line_up = if heading.is_horizontal() { Direction::Up } else { Direction::Left };
        let offset = self.at.lead_of(corner, line_up);
        if offset > 0
            && physics::clearance(
                &self.game.world.terrain,
                self.game.state.rules.physics,
                self.at,
                heading,
                1,
            ) == 0
        {
            return Some((line_up, offset.min(self.range)));
        }
        Some((heading, distance.min(self.range)))
    }

    #[inline(always)]
    fn straight_to(&mut self, goal: Point) -> Course {
        let heading = self.towards(goal);
        (
            heading,
            self.at
                .lead_of(goal, heading)
                .clamp(self.game.state.rules.workload.speed.least.into(), self.range),
        )
    }

    /// Each axis is chosen in proportion to the distance along it, which makes for straight lines.
    #[inline(always)]
    fn towards(&mut self, goal: Point) -> Direction {
        let is_horizontal = self.rng.below(self.at.steps_to(goal)) < self.at.x.abs_diff(goal.x);
        match (is_horizontal, goal.x > self.at.x, goal.y > self.at.y) {
            (true, true, _) => Direction::Right,
            (true, false, _) => Direction::Left,
            (false, _, true) => Direction::Down,
            (false, _, false) => Direction::Up,
        }
    }

    #[inline(always)]
    fn sideways(&mut self, heading: Direction) -> Direction {
        heading.turned(1 + 2 * self.rng.below(2))
    }
}
