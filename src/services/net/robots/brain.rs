//! How a robot plays, from what the server tells it alone. It has the local bots' urges, but no
//! flow field: it heads straight for its quest, and steps aside when it is stopped.

use crate::engine::game::{Identity, Intent, Order, PersonKey};
use crate::engine::world::{Direction, Point, Rng};
use crate::services::net::delta;
use crate::services::net::protocol::{EntityOnWire, Place, QuestSite, Update};

const HUNGRY_BELOW: u8 = 50;
/// It looks no farther for an apple.
const SCENT: u32 = 24;

pub struct Brain {
    identity: u32,
    number: usize,
    rng: Rng,
    view: Vec<EntityOnWire>,
    quest: Option<QuestSite>,
    heading: Direction,
    last_at: Option<Place>,
}

impl Brain {
    pub fn new(key: PersonKey, number: usize, rng: Rng) -> Self {
        let identity = Identity::Person(key).to_bits();
        Self {
            identity,
            number,
            rng,
            view: Vec::new(),
            quest: None,
            heading: Direction::Right,
            last_at: None,
        }
    }

    /// Gives how many things are now in view, or `None` if the update does not fit.
    pub fn see(&mut self, update: &Update) -> Option<usize> {
        delta::apply(&mut self.view, update).map(|()| self.view.len())
    }

    pub fn take_quests(&mut self, quests: &[QuestSite]) {
        self.quest = self.number.checked_rem(quests.len()).map(|index| quests[index]);
    }

    pub fn choose(&mut self) -> Order {
        let me = self
            .view
            .binary_search_by_key(&self.identity, |thing| thing.identity)
            .map(|index| self.view[index]);
        let Ok(me) = me else { return Order { heading: self.heading, stride: 0, intent: Intent::Nothing } };
        let (at, was_stopped) = (Point::from(me.at), self.last_at.replace(me.at) == Some(me.at));
        let apple = self.nearest_apple(at).filter(|_| me.amount < HUNGRY_BELOW);
        let quest = self.quest.map(|quest| (Point::from(quest.centre), quest.radius));
        let quest = quest.filter(|&(centre, radius)| at.steps_to(centre) > radius).map(|(centre, _)| centre);
        let goal = apple.filter(|_| self.rng.percent(70)).or_else(|| quest.filter(|_| self.rng.percent(90)));
        let (heading, stride) = match goal {
            _ if was_stopped && self.rng.percent(60) => {
                (self.heading.turned(1 + 2 * self.rng.below(2)), u8::MAX)
            }
            Some(goal) => self.towards(at, goal),
            None if self.rng.percent(75) => (self.heading, u8::MAX),
            None => (self.heading.turned(self.rng.between(1, 3)), u8::MAX),
        };
        let intent = match apple {
            Some(_) => Intent::Eat,
            None if self.rng.percent(50) => Intent::Attack,
            None => Intent::Nothing,
        };
        self.heading = heading;
        Order { heading, stride, intent }
    }

    fn nearest_apple(&self, at: Point) -> Option<Point> {
        let start_of = |first: Identity| self.view.partition_point(|thing| thing.identity < first.to_bits());
        let apples = self.view[start_of(Identity::Apple(0))..start_of(Identity::Guard(0))].iter();
        apples
            .map(|apple| apple.at.into())
            .filter(|&apple| at.steps_to(apple) <= SCENT)
            .min_by_key(|&it| at.steps_to(it))
    }

    /// Along an axis that is drawn in proportion to the distance along it.
    fn towards(&mut self, at: Point, goal: Point) -> (Direction, u8) {
        let axis = if self.rng.below(at.steps_to(goal)) < at.x.abs_diff(goal.x) {
            Direction::Right
        } else {
            Direction::Down
        };
        let lead = at.lead_of(goal, axis);
        (if lead < 0 { axis.turned(2) } else { axis }, lead.unsigned_abs().min(u8::MAX.into()) as u8)
    }
}
