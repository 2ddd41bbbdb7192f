//! Who is strongest, by life and guards together. A table is made only when someone asks, and then
//! serves everyone for five seconds.

use super::gateway::Names;
use crate::engine::game::{Game, Person, PersonKey};
use crate::limits;
use crate::services::net::protocol::{Rank, Rankings};
use std::collections::HashMap;
use std::time::{Duration, Instant};

const FRESH_FOR: Duration = Duration::from_secs(5);

#[derive(Clone, Copy)]
struct Contender {
    person: Person,
    life: u8,
    guards: u32,
}

#[derive(Default)]
pub struct Table {
    made: Option<Instant>,
    contenders: Vec<Contender>,
    /// Each key's index in `contenders`.
    indexes: HashMap<PersonKey, usize>,
}

impl Table {
    pub(super) fn for_person(
        &mut self,
        key: PersonKey,
        game: &Game,
        names: &Names,
        now: Instant,
    ) -> Rankings {
        let made = self.made.filter(|&made| now - made < FRESH_FOR).unwrap_or_else(|| {
            self.rank(game);
            *self.made.insert(now)
        });
        let strongest = 0..self.contenders.len().min(limits::RANKED as usize);
        let own = self.indexes.get(&key).copied().filter(|index| !strongest.contains(index));
        let rows = strongest.chain(own).map(|index| {
            let Contender { person, life, guards } = self.contenders[index];
            Rank {
                place: index as u32 + 1,
                name: names.of(person.key),
                life,
                guards,
                is_away: person.is_away,
            }
        });
        Rankings {
            age_ms: (now - made).as_millis() as u32,
            people: self.contenders.len() as u32,
            rows: rows.collect(),
        }
    }

    fn rank(&mut self, game: &Game) {
        let guards = game.guards_by_owner();
        let contender = |&person: &Person| Contender {
            person,
            life: game.world().amount(person.player),
            guards: guards.get(&person.key).copied().unwrap_or(0),
        };
        self.contenders = game.persons().iter().map(contender).collect();
        // Of two who are as strong, the older key leads.
        let merit =
            |it: &Contender| u64::from(u32::from(it.life) + it.guards) << 32 | u64::from(!it.person.key.0);
        sort_by_planes(&mut self.contenders, 1 << 63, &merit);
        self.indexes = self.contenders.iter().map(|it| it.person.key).zip(0..).collect();
    }
}

/// Space Tyrant's bit-plane sort, in place and from the largest down: those with a 1 in this plane
/// go to the front, and then each part is sorted by the next plane.
fn sort_by_planes<T>(items: &mut [T], plane: u64, key: &impl Fn(&T) -> u64) {
    if items.len() < 2 || plane == 0 {
        return;
    }
    let mut ones = 0;
    for index in 0..items.len() {
        if key(&items[index]) & plane != 0 {
            items.swap(ones, index);
            ones += 1;
        }
    }
    let (front, back) = items.split_at_mut(ones);
    sort_by_planes(front, plane >> 1, key);
    sort_by_planes(back, plane >> 1, key);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::game::Passage;
    use crate::engine::server::Change;
    use crate::engine::world::{Rng, mix};

    #[test]
    fn the_bit_plane_sort_agrees_with_the_library() {
        for seed in 0..200 {
            let mut rng = Rng::new(seed);
            let (count, unused_bits) = (rng.below(300), rng.below(64));
            let mut ours: Vec<u64> = (0..count).map(|_| mix(rng.below(999).into()) >> unused_bits).collect();
            let mut theirs = ours.clone();
            sort_by_planes(&mut ours, 1 << 63, &|&number| number);
            theirs.sort_by(|one, other| other.cmp(one));
            assert_eq!(ours, theirs, "seed {seed}");
        }
    }

    /// Tries `RANKED`.
    #[test]
    fn a_table_lasts_five_seconds_and_shows_the_asker_below_the_strongest() {
        let mut server = crate::services::net::tests::small_world(|_| {});
        server.apply(Change::People((1..=30).map(|key| Passage::Enter(PersonKey(key))).collect())).unwrap();
        let (game, mut table, start) = (server.game(), Table::default(), Instant::now());
        let mut places = |millis| {
            let rankings = table.for_person(
                PersonKey(30),
                game,
                &Names::default(),
                start + Duration::from_millis(millis),
            );
            let place = rankings.rows.iter().find(|row| &*row.name == "player-30").unwrap().place;
            (place, rankings.rows.len() as u32 - limits::RANKED, rankings.age_ms)
        };
        assert_eq!(places(0), (30, 1, 0));
        game.world().set_amount(game.person(PersonKey(30)).unwrap().player, 99);
        assert_eq!([4999, 5000].map(places), [(30, 1, 4999), (1, 0, 0)]);
    }
}
