//! The coalescing queue. An update keeps the place of the one that it replaces, so an object that
//! changes all the time is not pushed to the back for ever.

use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasherDefault, Hasher};

/// Places of messages that have left are forgotten only when there are this many, so that a steady
/// set of objects costs one lookup for each update, and no insertion or removal.
const STALE_PLACES: usize = 1 << 14;

pub struct Queue<M> {
    waiting: VecDeque<M>,
    /// How many have left. A message's place is how many came before it, ever.
    left: u64,
    /// The place of each object's latest update, and of the latest tick.
    places: HashMap<u64, u64, BuildHasherDefault<Mixer>>,
    tick_place: Option<u64>,
}

impl<M> Default for Queue<M> {
    fn default() -> Self {
        Self { waiting: VecDeque::new(), left: 0, places: HashMap::default(), tick_place: None }
    }
}

impl<M> Queue<M> {
    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    /// Says whether it replaced a waiting message.
    #[inline]
    pub fn push(&mut self, object: Option<u64>, message: M) -> bool {
        let end = self.end();
        let place = object.map_or(end, |object| {
            let place = self.places.entry(object).or_insert(end);
            if *place < self.left {
                *place = end;
            }
            *place
        });
        self.put(place, message)
    }

    pub fn push_tick(&mut self, tick: M) -> bool {
        let place = self.tick_place.filter(|&place| place >= self.left).unwrap_or(self.end());
        self.tick_place = Some(place);
        self.put(place, tick)
    }

    /// Moves the oldest messages to `inbox`, and says how many.
    pub fn take(&mut self, most: usize, inbox: &mut Vec<M>) -> usize {
        let count = most.min(self.waiting.len());
        inbox.extend(self.waiting.drain(..count));
        self.left += count as u64;
        if self.places.len() > 2 * (self.waiting.len() + count) + STALE_PLACES {
            self.places.retain(|_, place| *place >= self.left);
        }
        count
    }

    fn end(&self) -> u64 {
        self.left + self.waiting.len() as u64
    }

    #[inline]
    fn put(&mut self, place: u64, message: M) -> bool {
        match self.waiting.get_mut((place - self.left) as usize) {
            Some(older) => {
                *older = message;
                true
            }
            None => {
                self.waiting.push_back(message);
                false
            }
        }
    }
}

/// One wide multiplication, folded. Objects are numbered by the program, so no one picks them to collide.
#[derive(Default)]
struct Mixer(u64);

impl Hasher for Mixer {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        // 2^64 over the golden ratio.
        let product = u128::from(self.0 ^ word) * 0x9e37_79b9_7f4a_7c15;
        self.0 = product as u64 ^ (product >> 64) as u64;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn it_equals_a_list_that_is_searched_for_the_older_update(
            steps in prop::collection::vec((prop::option::of(0..6u64), 0..12usize), 0..80),
        ) {
            let (mut queue, mut list) = (Queue::default(), Vec::<(Option<u64>, usize)>::new());
            for (serial, (object, take)) in steps.into_iter().enumerate() {
                let older = list.iter().position(|&(other, _)| object.is_some() && other == object);
                match older {
                    Some(place) => list[place].1 = serial,
                    None => list.push((object, serial)),
                }
                prop_assert_eq!(queue.push(object, (object, serial)), older.is_some());
                let (mut taken, most) = (Vec::new(), take.saturating_sub(8));
                queue.take(most, &mut taken);
                prop_assert_eq!(taken, list.drain(..most.min(list.len())).collect::<Vec<_>>());
                prop_assert_eq!(queue.len(), list.len());
            }
        }
    }

    #[test]
    fn objects_that_come_and_go_are_forgotten() {
        let mut queue = Queue::default();
        for object in 0..5 * STALE_PLACES as u64 {
            queue.push(Some(object), ());
            queue.take(1, &mut Vec::new());
        }
        assert!(queue.places.len() < 2 * STALE_PLACES);
    }
}
