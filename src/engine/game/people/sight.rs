//! What a person is told of the world: the nearest things, and nothing that a guard hides.

use crate::engine::game::{Game, PersonKey};
use crate::engine::world::{EntityId, Point, QueryBuffer};

/// How far a person sees, from corner to corner in a straight line.
pub const SIGHT_REACH: i32 = 64;
/// The most that it sees at once.
pub const SIGHT_ENTITIES: usize = 256;

/// Names a thing from one frame to the next, though entity ids shift when people come and go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Identity {
    Bot(u32),
    Person(PersonKey),
    /// By its number among the apples.
    Apple(u32),
    /// By its square.
    Guard(u32),
}

impl Identity {
    /// The kind is in the top two bits, so the bits sort as identities do.
    pub fn to_bits(self) -> u32 {
        match self {
            Self::Bot(id) => id,
            Self::Person(key) => 1 << 30 | key.0,
            Self::Apple(number) => 2 << 30 | number,
            Self::Guard(square) => 3 << 30 | square,
        }
    }

    pub fn from_bits(bits: u32) -> Self {
        let number = bits % PersonKey::END;
        [Self::Bot(number), Self::Person(PersonKey(number)), Self::Apple(number), Self::Guard(number)]
            [(bits >> 30) as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seen {
    pub identity: Identity,
    /// Of a guard, its square's corner.
    pub at: Point,
    /// Life, food or strength.
    pub amount: u8,
    /// Of a guard.
    pub owner: Option<PersonKey>,
}

#[derive(Default)]
pub struct Sight {
    found: QueryBuffer,
    /// The square of a thing's distance above its identity; its id; its place.
    ranks: Vec<(u64, EntityId, Point)>,
    entities: Vec<Seen>,
}

impl Sight {
    /// In the order of their identities. The viewer is one of them.
    pub fn entities(&self) -> &[Seen] {
        &self.entities
    }
}

impl Game {
    /// Of a player or an apple.
    pub fn identity(&self, id: EntityId) -> Identity {
        match id.0.checked_sub(self.state.players.len() as u32) {
            Some(apple) => Identity::Apple(apple),
            None => self.person_of(id).map_or(Identity::Bot(id.0), |person| Identity::Person(person.key)),
        }
    }

    pub fn look(&self, viewer: EntityId, Sight { found, ranks, entities }: &mut Sight) {
        let (from, guards) = (self.state.places[viewer.index()], &self.world.guards);
        let area = from.body().grown(SIGHT_REACH);
        ranks.clear();
        let mut consider = |identity: Identity, id, at, nearest: Point| {
            let squared = (nearest.x - from.x).pow(2) + (nearest.y - from.y).pow(2);
            if squared <= SIGHT_REACH.pow(2) {
                ranks.push(((squared as u64) << 32 | u64::from(identity.to_bits()), id, at));
            }
        };
        for &entity in self.world.tree.query(area, found) {
            if guards.is_empty() || !guards.hide(entity, viewer) {
                consider(self.identity(entity.id()), entity.id(), entity.at(), entity.at());
            }
        }
        for post in guards.over(area) {
            consider(
                Identity::Guard(post.square.number()),
                post.id,
                post.square.corner(),
                post.square.nearest_to(from),
            );
        }
        if ranks.len() > SIGHT_ENTITIES {
            ranks.select_nth_unstable_by_key(SIGHT_ENTITIES, |rank| rank.0);
            ranks.truncate(SIGHT_ENTITIES);
        }
        ranks.sort_unstable_by_key(|rank| rank.0 as u32);
        entities.clear();
        entities.extend(ranks.iter().map(|&(rank, id, at)| Seen {
            identity: Identity::from_bits(rank as u32),
            at,
            amount: self.world.amount(id),
            owner: id.index().checked_sub(self.places().len()).map(|guard| self.guards()[guard].owner),
        }));
    }
}
