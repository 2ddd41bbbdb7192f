//! Seeded histories of the collections, against a plain model in the order of their commits.

use super::*;
use std::collections::{BTreeMap, VecDeque};

struct Collections {
    map: Map<u64, String>,
    ordered: OrderedMap<u64, u64>,
    queue: Queue<u64>,
    /// Gives each transaction that writes its place. One that only reads notes where it stood, last of all.
    clock: Shared<u64>,
}

#[derive(Default)]
struct Model {
    map: BTreeMap<u64, String>,
    ordered: BTreeMap<u64, u64>,
    queue: VecDeque<u64>,
}

const CAPACITY: usize = 3;

/// Its kind, its key and its value.
type Operation = (u64, u64, u64);

fn is_a_write((kind, ..): Operation) -> bool {
    kind < 10
}

impl Collections {
    fn apply(&self, t: &mut Transaction, (kind, key, value): Operation) -> Result<String, Abort> {
        Ok(match kind {
            0..3 => format!("{:?}", self.map.insert(t, key, value.to_string())?),
            3 => format!("{:?}", self.map.remove(t, &key)?),
            4..7 => format!("{:?}", self.ordered.insert(t, key, value)?),
            7 => format!("{:?}", self.ordered.remove(t, &key)?),
            8 => format!("{:?}", self.queue.try_push(t, value)?),
            9 => format!("{:?}", self.queue.try_pop(t)?),
            10..14 => format!("{:?}", (self.map.get(t, &key)?, self.ordered.get(t, &key)?)),
            14 => format!("{:?}", self.ordered.range(t, key..key + 40)?),
            _ => format!("{:?}", (self.ordered.first_in(t, key.., 3)?, self.queue.len(t)?)),
        })
    }
}

impl Model {
    fn apply(&mut self, (kind, key, value): Operation) -> String {
        match kind {
            0..3 => format!("{:?}", self.map.insert(key, value.to_string())),
            3 => format!("{:?}", self.map.remove(&key)),
            4..7 => format!("{:?}", self.ordered.insert(key, value)),
            7 => format!("{:?}", self.ordered.remove(&key)),
            8 if self.queue.len() == CAPACITY => format!("Err({value})"),
            8 => {
                self.queue.push_back(value);
                "Ok(())".into()
            }
            9 => format!("{:?}", self.queue.pop_front()),
            10..14 => format!("{:?}", (self.map.get(&key), self.ordered.get(&key))),
            14 => format!("{:?}", Vec::from_iter(self.ordered.range(key..key + 40))),
            _ => format!("{:?}", (Vec::from_iter(self.ordered.range(key..).take(3)), self.queue.len())),
        }
    }
}

/// A transaction's place, its operations and what they gave.
type Record = (u64, [Operation; 2], Vec<String>);

/// `run` calls its argument once for each thread, and gives all the records.
fn check_history(
    stm: &Stm,
    keys: u64,
    run: impl FnOnce(&(dyn Fn(u64) -> Vec<Record> + Sync)) -> Vec<Record>,
) {
    let (map, ordered, queue) = (Map::new_in(stm), OrderedMap::new_in(stm), Queue::bounded_in(stm, CAPACITY));
    let ours = Collections { map, ordered, queue, clock: stm.shared(0) };
    let mut history = run(&|mut seed| {
        let mut below = |bound: u64| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (seed >> 33) % bound
        };
        let mut worker = stm.worker().unwrap();
        let mut transact = |operations: [Operation; 2]| {
            worker.atomically(|t| {
                let results = operations.iter().map(|&it| ours.apply(t, it)).collect::<Result<_, _>>()?;
                let now = t.read(&ours.clock)?;
                let place = if operations.into_iter().any(is_a_write) {
                    t.write(&ours.clock, now + 2).map(|()| now + 1)?
                } else {
                    now
                };
                Ok((place, operations, results))
            })
        };
        (0..150).map(|_| transact([(); 2].map(|()| (below(16), below(keys), below(1000))))).collect()
    });
    history.sort_by_key(|record| record.0);
    let mut model = Model::default();
    for (place, operations, results) in history {
        assert_eq!(results, operations.map(|it| model.apply(it)), "at {place}: {operations:?}");
    }
    assert_eq!(BTreeMap::from_iter(stm.atomically(|t| ours.map.entries(t))), model.map);
}

#[test]
fn histories_on_real_threads_match_the_model() {
    for (config, threads) in configs()
        .filter(|it| !it.partial_rollback)
        .flat_map(|it| [1, 2, 3, 8].map(|threads| (it.clone(), threads)))
    {
        check_history(&Stm::new(config), [6, 400][threads as usize % 2], |work| {
            std::thread::scope(|scope| {
                let threads = Vec::from_iter((0..threads).map(|seed| scope.spawn(move || work(seed))));
                threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
            })
        });
    }
}

#[cfg(feature = "sim")]
#[test]
fn histories_on_simulated_cores_match_the_model() {
    use crate::runtime::simulator::{Simulator, tests::costs};
    for (protocol, (cores, keys)) in
        protocols().flat_map(|it| [(2, 3), (3, 12), (8, 400)].map(|shape| (it, shape)))
    {
        check_history(&Stm::builder().protocol(protocol).build(), keys, |work| {
            let history = &std::sync::Mutex::new(Vec::new());
            let programs = (0..cores).map(|seed| {
                move || {
                    Some(work(seed)).into_iter().for_each(|records| history.lock().unwrap().extend(records))
                }
            });
            Simulator::new(costs(), programs).unwrap().run().unwrap();
            std::mem::take(&mut history.lock().unwrap())
        });
    }
}

#[test]
fn a_tree_grows_several_levels_and_empties_again() {
    let (map, mut model) = (OrderedMap::new(), BTreeMap::new());
    for turn in 0..9000_u64 {
        let key = turn * 7919 % 3000;
        let (ours, theirs) = if turn / 3000 == 1 {
            (atomically(|t| map.remove(t, &key)), model.remove(&key))
        } else {
            (atomically(|t| map.insert(t, key, turn)), model.insert(key, turn))
        };
        assert_eq!(ours, theirs);
        assert!(turn % 499 != 0 || atomically(|t| map.range(t, ..)) == Vec::from_iter(model.clone()));
    }
}

/// How often a transaction that runs `ours` is aborted when another commits `theirs` in the middle of it.
fn aborts(
    stm: &Stm,
    ours: impl Fn(&mut Transaction) -> Result<(), Abort>,
    theirs: impl Fn(&mut Transaction) -> Result<(), Abort> + Sync,
) -> u64 {
    let (mut worker, mut theirs) = (stm.worker().unwrap(), Some(&theirs));
    worker.atomically(|t| {
        ours(t)?;
        theirs
            .take()
            .into_iter()
            .for_each(|theirs| std::thread::scope(|scope| drop(scope.spawn(move || stm.atomically(theirs)))));
        Ok(())
    });
    worker.stats().aborts()
}

#[test]
fn different_keys_and_different_ends_do_not_conflict_but_a_phantom_does() {
    for protocol in [Protocol::Tl2, Protocol::Optimistic(Readers::Abort)] {
        let stm = Stm::builder().protocol(protocol).build();
        let (map, ordered, queue) = (Map::new_in(&stm), OrderedMap::new_in(&stm), Queue::bounded_in(&stm, 4));
        stm.atomically(|t| map.insert(t, 0, 0).and_then(|_| queue.push(t, 0)));
        let grow = |t: &mut Transaction| (1..2000).try_for_each(|key| map.insert(t, key, key).map(drop));
        assert_eq!(aborts(&stm, |t| map.insert(t, 0, 1).map(drop), grow), 0);
        assert_eq!(aborts(&stm, |t| map.insert(t, 5, 1).map(drop), |t| map.remove(t, &5).map(drop)), 1);
        assert_eq!(aborts(&stm, |t| queue.pop(t).map(drop), |t| queue.push(t, 1)), 0);
        let count = |t: &mut Transaction| ordered.range(t, 3..9).and_then(|found| queue.push(t, found.len()));
        assert_eq!(aborts(&stm, count, |t| ordered.insert(t, 4, ()).map(drop)), 1);
        assert_eq!(stm.atomically(|t| Ok((map.len(t)?, map.get(t, &0)?))), (2000, Some(1)));
    }
}

#[test]
fn a_removed_key_stays_removed_for_its_transaction_while_another_grows_the_map() {
    for protocol in [Protocol::Tl2, Protocol::Optimistic(Readers::Abort)] {
        let stm = Stm::builder().protocol(protocol).build();
        let (map, mut has_grown) = (Map::new_in(&stm), false);
        stm.atomically(|t| map.insert(t, 0, 0));
        stm.atomically(|t| {
            map.remove(t, &0)?;
            if !std::mem::replace(&mut has_grown, true) {
                let grow =
                    || stm.atomically(|t| (1..500).try_for_each(|key| map.insert(t, key, key).map(drop)));
                std::thread::scope(|scope| drop(scope.spawn(grow)));
            }
            map.get(t, &0).map(|found| assert_eq!(found, None))
        });
    }
}
