//! A person's autopilot, from the wish to the arrival. A search may cover the whole map, so it has a
//! thread of its own, and the frame only follows the way that comes back.

use crate::engine::game::{Autopilot, Flight, Game, Goal, Order, Person};
use crate::engine::world::Point;
use crate::limits;
use crossbeam::channel::{self, Receiver, Sender, TryRecvError};
use std::fmt;

type Planned = Result<Autopilot, &'static str>;

/// Its thread ends when it is dropped.
pub struct Planner {
    flights: Sender<(Flight, Sender<Planned>)>,
    /// How many more may be handed in during this pass. Making one copies where the apples are.
    room: usize,
}

impl Planner {
    /// If the system has no thread for it, every pilot reports that it is out of order.
    pub fn start() -> Self {
        let (flights, waiting) = channel::bounded::<(Flight, Sender<Planned>)>(limits::WAITING_FLIGHTS);
        let plan = move || waiting.iter().for_each(|(flight, to)| _ = to.send(flight.plan()));
        _ = std::thread::Builder::new().name("autopilot".into()).spawn(plan);
        Self { flights, room: 0 }
    }

    /// Comes before the pilots are steered for a frame.
    pub fn begin_pass(&mut self) {
        self.room = limits::WAITING_FLIGHTS - self.flights.len();
    }

    fn assignment_in(&mut self, flight: Flight) -> Receiver<Planned> {
        let (to, planned) = channel::bounded(1);
        self.room -= 1;
        _ = self.flights.try_send((flight, to));
        planned
    }
}

#[derive(Default)]
pub enum Pilot {
    #[default]
    Off,
    /// It stays so until the planner has room.
    Asked(Goal),
    Planning(Receiver<Planned>),
    Flying(Box<Autopilot>),
}

/// Displayed, it is a line for the person.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PilotNews {
    SetOut { units: u32 },
    Arrived,
    Failed(&'static str),
}

impl fmt::Display for PilotNews {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SetOut { units } => write!(formatter, "Autopilot: {units} units to go."),
            Self::Arrived => write!(formatter, "Autopilot: arrived."),
            Self::Failed(cause) => write!(formatter, "Autopilot: {cause}."),
        }
    }
}

impl Pilot {
    pub fn is_on(&self) -> bool {
        !matches!(self, Self::Off)
    }

    /// The order for the coming frame.
    pub fn steer(
        &mut self,
        game: &Game,
        person: &Person,
        planner: &mut Planner,
        mut tell: impl FnMut(PilotNews),
    ) -> Option<Order> {
        let (at, speed) = (
            game.places()[person.player.index()],
            game.rules().speed_of(game.players()[person.player.index()].speed),
        );
        if let Self::Asked(goal) = *self
            && planner.room > 0
        {
            *self = Self::Planning(planner.assignment_in(game.flight(person, goal)));
        }
        self.take_plan(at).into_iter().for_each(&mut tell);
        let Self::Flying(autopilot) = self else { return None };
        let order = autopilot.steer(at, speed);
        if order.is_none() {
            let has_arrived = autopilot.distance_left(at) == 0;
            tell(if has_arrived { PilotNews::Arrived } else { PilotNews::Failed("the way is blocked") });
            *self = Self::Off;
        }
        order
    }

    fn take_plan(&mut self, at: Point) -> Option<PilotNews> {
        let Self::Planning(planned) = self else { return None };
        let plan = match planned.try_recv() {
            Ok(plan) => plan,
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => Err("out of order"),
        };
        let news;
        (news, *self) = match plan {
            Ok(way) => (PilotNews::SetOut { units: way.distance_left(at) }, Self::Flying(way.into())),
            Err(cause) => (PilotNews::Failed(cause), Self::Off),
        };
        Some(news)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::game::{Passage, PersonKey};
    use crate::engine::server::Change;
    use crate::engine::server::tests::{crowd, start};

    /// Tries `WAITING_FLIGHTS`.
    #[test]
    fn the_planner_takes_only_so_many_flights_in_a_tick() {
        let (mut server, mut planner) = (start(crowd("serial", 1)), Planner::start());
        server.apply(Change::People(vec![Passage::Enter(PersonKey(1))])).unwrap();
        planner.begin_pass();
        for flight in 0..=limits::WAITING_FLIGHTS {
            let mut pilot = Pilot::Asked(Goal::Apple);
            pilot.steer(server.game(), &server.game().persons()[0], &mut planner, drop);
            assert_eq!(matches!(pilot, Pilot::Asked(_)), flight == limits::WAITING_FLIGHTS);
        }
    }
}
