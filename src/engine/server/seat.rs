//! The gateway of whoever sits at the server's own window, and has taken over a player there.

use super::{Change, Gateway, Pilot, PilotNews, Planner, Server};
use crate::engine::game::{Game, Goal, Hit, Order, Passage, Person, PersonKey};
use crate::engine::world::{EntityId, Point};
use crate::limits;
use crate::runtime::primitives::lock;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

/// The window's end. Dropping it hands the player back to its bot.
pub struct LocalSeat(Arc<Mutex<Wishes>>);

#[derive(Default)]
struct Wishes {
    /// One leaves in each frame.
    waiting: VecDeque<Order>,
    /// For every frame that has no other.
    held: Option<Order>,
    pilot: Pilot,
    /// What the player should be told next.
    news: Option<String>,
    /// The player has left the world, or the person has left the seat.
    is_over: bool,
}

struct Door {
    wishes: Arc<Mutex<Wishes>>,
    /// Until it has been taken over.
    player: Option<EntityId>,
    planner: Planner,
    is_closed: bool,
}

impl LocalSeat {
    /// The gateway is for [`Server::connect`].
    pub fn at(player: EntityId) -> (Self, Box<dyn Gateway>) {
        let wishes = Arc::<Mutex<Wishes>>::default();
        let door = Door {
            wishes: wishes.clone(),
            player: Some(player),
            planner: Planner::start(),
            is_closed: false,
        };
        (Self(wishes), Box::new(door))
    }

    /// One that equals the last in the queue is dropped, so that a repeating key builds up no lag.
    pub fn order(&self, order: Order) {
        let waiting = &mut lock(&self.0).waiting;
        if waiting.back() != Some(&order) && waiting.len() < limits::SEAT_ORDERS {
            waiting.push_back(order);
        }
    }

    pub fn hold(&self, order: Option<Order>) {
        lock(&self.0).held = order;
    }

    pub fn fly(&self, goal: Goal) {
        lock(&self.0).pilot = Pilot::Asked(goal);
    }

    /// The places that the autopilot has yet to pass.
    pub fn way(&self) -> Vec<Point> {
        match &lock(&self.0).pilot {
            Pilot::Flying(autopilot) => autopilot.way().collect(),
            _ => Vec::new(),
        }
    }

    pub fn take_news(&self) -> Option<String> {
        lock(&self.0).news.take()
    }

    pub fn is_over(&self) -> bool {
        lock(&self.0).is_over
    }
}

impl Drop for LocalSeat {
    fn drop(&mut self) {
        lock(&self.0).is_over = true;
    }
}

impl Wishes {
    /// A move ends the flight. The window draws the way, so it needs to be told only of a failure.
    fn next_order(&mut self, game: &Game, person: &Person, planner: &mut Planner) -> Option<Order> {
        let order = self.waiting.pop_front().or(self.held);
        if order.is_some_and(|order| order.stride > 0) {
            self.pilot = Pilot::Off;
        }
        let tell = |news| {
            if let PilotNews::Failed(_) = news {
                self.news = Some(news.to_string());
            }
        };
        planner.begin_pass();
        order.or_else(|| self.pilot.steer(game, person, planner, tell))
    }
}

impl Gateway for Door {
    fn admit(&mut self, server: &mut Server, will_run: bool) {
        const ME: PersonKey = PersonKey::LOCAL;
        // Neither kind of change can be refused.
        if let Some(player) = self.player.take()
            && server.game().person(ME).is_none_or(|me| me.player != player)
        {
            _ = server.apply(Change::People(vec![Passage::Release(ME), Passage::TakeOver(ME, player)]));
        }
        let (mut wishes, me) = (lock(&self.wishes), server.game().person(ME).copied());
        wishes.is_over |= me.is_none();
        self.is_closed = wishes.is_over;
        let change = match me {
            Some(_) if wishes.is_over => Some(Change::People(vec![Passage::Release(ME)])),
            Some(me) if will_run => wishes
                .next_order(server.game(), &me, &mut self.planner)
                .map(|it| Change::Orders(vec![(ME, it)])),
            _ => None,
        };
        drop(wishes);
        change.into_iter().for_each(|change| _ = server.apply(change));
    }

    fn take_hits(&mut self, _: &Game, hits: &[Hit]) {
        if let Some(Hit { at, .. }) = hits.iter().find(|hit| hit.victim == PersonKey::LOCAL && hit.destroyed)
        {
            lock(&self.wishes).news = Some(format!("Your guard at ({}, {}) has been destroyed.", at.x, at.y));
        }
    }

    fn is_closed(&self) -> bool {
        self.is_closed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    use crate::engine::game::Intent;
    use crate::engine::world::Direction;

    /// Tries `SEAT_ORDERS`.
    #[test]
    fn orders_past_the_limit_are_dropped() {
        let (seat, _door) = LocalSeat::at(EntityId(0));
        for stride in 0..=limits::SEAT_ORDERS as u8 {
            seat.order(Order { heading: Direction::ALL[0], stride, intent: Intent::Nothing });
        }
        assert!(lock(&seat.0).waiting.iter().map(|order| order.stride).eq(0..limits::SEAT_ORDERS as u8));
    }
}
