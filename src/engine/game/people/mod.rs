//! Players that people steer, and the guards that they own.
//!
//! Entity ids close ranks when a player leaves, so a person goes by a key that lasts. What a person
//! asks for is part of the state until its frame has run: the next action then follows from the
//! state, as a bot's does, and the audit, the log and rewinding need nothing more.

pub(super) mod autopilot;
pub(super) mod guarding;
pub(super) mod hits;
pub(super) mod nav_grid;
pub(super) mod passage;
pub(super) mod sight;

use super::{ActionKind, Game, Request, Saved};
use crate::engine::config::Range;
use crate::engine::world::View;
use crate::engine::world::{Direction, Entity, EntityId, MAX_GUARD, Rect, Square};
use crate::limits;
use std::collections::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PersonKey(pub u32);

impl PersonKey {
    /// Whoever sits at the server's own window.
    pub const LOCAL: Self = Self(0);
    /// Keys are below this, which leaves two bits for an [`super::Identity`].
    pub const END: u32 = 1 << 30;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Person {
    pub key: PersonKey,
    pub player: EntityId,
    /// Logged off: the player stays where it is, and hunger spares it.
    pub is_away: bool,
    /// For the next frame alone.
    pub order: Option<Order>,
}

/// What a person asks of one frame. The game holds it to the player's speed and the world's reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order {
    pub heading: Direction,
    pub stride: u8,
    pub intent: Intent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    Nothing,
    Eat,
    /// Standing still with only a guard in reach, that guard. Otherwise a player, by a shot at long range.
    Attack,
    /// This and the next are done standing still, on the square that the player's corner is in.
    Deploy,
    Retrieve,
}

impl Intent {
    pub const ALL: [Self; 5] = [Self::Nothing, Self::Eat, Self::Attack, Self::Deploy, Self::Retrieve];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guard {
    pub square: Square,
    pub owner: PersonKey,
    /// As of the last frame's end. It is 0 only from an order to deploy until that order has run.
    pub strength: u8,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct People {
    /// In the order of their keys.
    pub persons: Vec<Person>,
    /// In the order of their squares.
    pub guards: Vec<Guard>,
}

impl People {
    pub(super) fn index_of(&self, key: PersonKey) -> Result<usize, usize> {
        self.persons.binary_search_by_key(&key, |person| person.key)
    }

    /// For each player, its index among the persons. Empty while there are none, so bots pay one comparison.
    pub(super) fn seats(&self) -> Vec<Option<u32>> {
        let last = self.persons.iter().map(|person| person.player.index()).max();
        let mut seats = vec![None; last.map_or(0, |last| last + 1)];
        (0..).zip(&self.persons).for_each(|(index, person)| seats[person.player.index()] = Some(index));
        seats
    }

    /// For the world's hash. A world without people adds none.
    pub(super) fn words(&self) -> impl Iterator<Item = u64> + '_ {
        let persons = self.persons.iter().flat_map(|Person { key, player, is_away, order }| {
            let order = order.map_or(0, |it| {
                1 << 16 | u64::from(it.stride) << 8 | (it.intent as u64) << 2 | it.heading as u64
            });
            [u64::from(key.0) << 32 | u64::from(player.0), order << 1 | u64::from(*is_away)]
        });
        persons.chain(self.guards.iter().flat_map(|Guard { square, owner, strength }| {
            [Entity::new(EntityId((*strength).into()), square.corner()).to_bits(), owner.0.into()]
        }))
    }

    /// Refuses stored people on whom the rules could not run.
    pub(super) fn check(&self, players: usize, bounds: Rect) -> Result<(), String> {
        let mut seated: Vec<_> = self.persons.iter().map(|person| person.player).collect();
        seated.sort_unstable();
        let persons_fit = self.persons.is_sorted_by(|one, next| one.key < next.key)
            && self.persons.last().is_none_or(|last| last.key.0 < PersonKey::END)
            && seated.is_sorted_by(|one, next| one < next)
            && seated.last().is_none_or(|last| last.index() < players);
        let guard_fits = |guard: &Guard| {
            guard.strength <= MAX_GUARD
                && is_within(guard.square, bounds)
                && self.index_of(guard.owner).is_ok()
        };
        if !persons_fit {
            Err("its people do not match its players".into())
        } else if !self.guards.is_sorted_by(|one, next| one.square < next.square)
            || !self.guards.iter().all(guard_fits)
        {
            Err("it has a guard that cannot be".into())
        } else {
            Ok(())
        }
    }
}

fn is_within(square: Square, bounds: Rect) -> bool {
    bounds.encloses(square.corner().body())
}

impl Saved {
    /// Disbands the guards that have lost their owner or their place on the map.
    pub(super) fn disband_strays(&mut self) {
        let (bounds, state) = (self.map().bounds(), &mut self.state);
        let guards = std::mem::take(&mut state.people.guards);
        let stays =
            |guard: &Guard| state.people.index_of(guard.owner).is_ok() && is_within(guard.square, bounds);
        let (staying, strays): (Vec<_>, Vec<_>) = guards.into_iter().partition(stays);
        state.ledger.brought -= strays.iter().map(|guard| i64::from(guard.strength)).sum::<i64>();
        state.people.guards = staying;
    }
}

impl Game {
    /// In the order of their keys.
    pub fn persons(&self) -> &[Person] {
        &self.state.people.persons
    }

    pub fn person(&self, key: PersonKey) -> Option<&Person> {
        self.state.people.index_of(key).ok().map(|index| &self.persons()[index])
    }

    /// Whoever steers this player, unless a bot does.
    #[inline]
    pub fn person_of(&self, player: EntityId) -> Option<&Person> {
        self.seats.get(player.index())?.map(|index| &self.persons()[index as usize])
    }

    /// The players that the option counts: all but those of people who came over the network.
    pub fn resident_count(&self) -> u32 {
        (self.players().len() - self.persons().iter().filter(|it| it.key != PersonKey::LOCAL).count()) as u32
    }

    /// In the order of their squares.
    pub fn guards(&self) -> &[Guard] {
        &self.state.people.guards
    }

    /// The strength of all the guards of each who has any.
    pub fn guards_by_owner(&self) -> HashMap<PersonKey, u32> {
        let mut sums = HashMap::new();
        self.guards()
            .iter()
            .for_each(|guard| *sums.entry(guard.owner).or_default() += u32::from(guard.strength));
        sums
    }

    /// A later order replaces an earlier one. Those of people who are not here are passed over.
    pub fn give_orders(&mut self, orders: &[(PersonKey, Order)]) {
        let guards = self.guards().len();
        for &(key, order) in orders {
            let Ok(index) = self.state.people.index_of(key) else { continue };
            let person = &mut self.state.people.persons[index];
            if !person.is_away {
                person.order = Some(order);
                if order.intent == Intent::Deploy {
                    let square = Square::at(self.state.places[person.player.index()]);
                    self.stake(square, key);
                }
            }
        }
        if self.guards().len() != guards {
            self.state.post_guards(&mut self.world);
        }
    }

    /// An action cannot make an entity, so a new guard's place is made first, with no strength.
    fn stake(&mut self, square: Square, owner: PersonKey) {
        let guards = &mut self.state.people.guards;
        if let Err(index) = guards.binary_search_by_key(&square, |guard| guard.square)
            && guards.iter().filter(|guard| guard.owner == owner).count() < limits::GUARDS_EACH
        {
            guards.insert(index, Guard { square, owner, strength: 0 });
        }
    }

    /// Takes in the guards' strengths after a frame's actions. Those that have none left go, and so do the orders.
    pub(super) fn settle_people(&mut self) {
        let People { persons, guards } = &mut self.state.people;
        persons.iter_mut().for_each(|person| person.order = None);
        let mut is_reposted = false;
        for (guard, strength) in guards.iter_mut().zip(self.world.strengths()) {
            is_reposted |= guard.strength == 0 || strength == 0;
            guard.strength = strength;
        }
        if is_reposted {
            guards.retain(|guard| guard.strength > 0);
            self.state.post_guards(&mut self.world);
        }
    }

    /// A person's next action. Without an order it stands still.
    #[cold]
    pub(super) fn obey(&self, person: &Person, view: View<'_>) -> Request {
        let me = self.state.players[person.player.index()];
        let player = Entity::new(person.player, self.state.places[person.player.index()]);
        let Order { heading, stride, intent } =
            person.order.unwrap_or(Order { heading: me.heading, stride: 0, intent: Intent::Nothing });
        let faces_only_a_guard = || {
            stride == 0
                && self.state.rules.foe_in_reach(&self.world, player).is_some()
                && !super::bot::has_player_in_reach(
                    view,
                    player,
                    self.state.rules.workload.reach,
                    &self.world,
                )
        };
        let kind = match intent {
            Intent::Nothing => ActionKind::Nothing,
            Intent::Eat => ActionKind::Eat,
            Intent::Attack if faces_only_a_guard() => ActionKind::Assault,
            Intent::Attack if self.state.rules.range == Range::Long => ActionKind::Shoot,
            Intent::Attack => ActionKind::Attack,
            Intent::Deploy => ActionKind::Deploy,
            Intent::Retrieve => ActionKind::Retrieve,
        };
        let stride = if kind.is_on_guard() { 0 } else { stride.min(self.state.rules.speed_of(me.speed)) };
        Request { player, heading, aside: heading.turned(1), stride, kind, draw: 0 }
    }
}
