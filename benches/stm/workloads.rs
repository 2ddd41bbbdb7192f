//! The workloads, written once for every STM.

pub const VARIABLES: usize = 4096;
pub const SCAN_READS: usize = 64;
pub const QUEUE_CAPACITY: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Workload {
    /// Moves 1 between two variables.
    Bank,
    /// Reads 64 variables, and writes their sum to another.
    Scan,
    /// Swaps two strings of 24 bytes.
    Swap,
    /// Looks a key up, or with this percentage replaces its value.
    Map(u64),
    /// Pushes and pops in turn. Of two threads, one pushes and the other pops.
    Queue,
    /// After STAMP's vacation: looks at four offers in three tables, books the cheapest and bills a customer. One in ten
    /// cancels a customer or changes prices instead.
    Vacation,
}

impl Workload {
    pub const ALL: [Self; 7] =
        [Self::Bank, Self::Scan, Self::Swap, Self::Map(10), Self::Map(50), Self::Queue, Self::Vacation];

    pub fn name(self) -> &'static str {
        ["bank", "scan", "swap", "map-10", "map-50", "queue", "vacation"]
            [Self::ALL.iter().position(|&it| it == self).unwrap()]
    }

    /// For each thread and round.
    pub fn transactions(self) -> u32 {
        if matches!(self, Self::Scan | Self::Vacation) { 8000 } else { 60_000 }
    }
}

/// A transaction's variables follow from one draw, so that a retry touches the same ones.
pub fn variable(draw: u64, number: usize) -> usize {
    ((draw >> 52) as usize + number * ((draw >> 40) as usize | 1)) % VARIABLES
}

pub fn percent(draw: u64) -> u64 {
    (draw >> 20) % 100
}

/// Expects `new`, `read`, `write`, `Map` and `Queue` of one STM in scope, and the macros `thread_state!` and `transact!`.
macro_rules! workloads {
    () => {
        pub fn run(workload: Workload, threads: usize) -> f64 {
            use crate::time;
            use crate::workloads::*;
            let table = || {
                let (map, state) = (Map::new(), thread_state!());
                (0..VARIABLES).for_each(|key| _ = transact!(state, |t| map.insert(t, key, 1000)));
                map
            };
            macro_rules! timed {
                (|$thread:pat_param, $turn:ident, $draw:pat_param, $t:ident| $body:expr) => {
                    time(workload, threads, |$thread| {
                        let (state, mut $turn) = (thread_state!(), 0_usize);
                        move |$draw| {
                            $turn += 1;
                            std::hint::black_box((transact!(state, |$t| $body), $turn));
                        }
                    })
                };
            }
            match workload {
                Workload::Bank => {
                    let accounts = &Vec::from_iter((0..VARIABLES).map(|_| new(1_i64)));
                    timed!(|_, turn, draw, t| {
                        for (number, change) in [(0, -1), (1, 1)] {
                            let balance = read(t, &accounts[variable(draw, number)])?;
                            write(t, &accounts[variable(draw, number)], balance + change)?;
                        }
                        Ok(())
                    })
                }
                Workload::Scan => {
                    let accounts = &Vec::from_iter((0..VARIABLES).map(|_| new(1_i64)));
                    timed!(|_, turn, draw, t| {
                        let mut sum = 0_i64;
                        for number in 0..SCAN_READS {
                            sum = sum.wrapping_add(read(t, &accounts[variable(draw, number)])?);
                        }
                        write(t, &accounts[variable(draw, SCAN_READS)], sum)
                    })
                }
                Workload::Swap => {
                    let names = &Vec::from_iter((0..VARIABLES).map(|at| new(format!("{at:024}"))));
                    timed!(|_, turn, draw, t| {
                        let [one, other] = [0, 1].map(|number| &names[variable(draw, number)]);
                        let (first, second) = (read(t, one)?, read(t, other)?);
                        write(t, one, second)?;
                        write(t, other, first)
                    })
                }
                Workload::Map(writes) => {
                    let map = &table();
                    timed!(|_, turn, draw, t| if percent(draw) < writes {
                        map.insert(t, variable(draw, 0), draw)
                    } else {
                        map.get(t, &variable(draw, 0))
                    })
                }
                Workload::Queue => {
                    let queue = &Queue::bounded(QUEUE_CAPACITY);
                    timed!(|thread, turn, draw, t| if thread == 0 && (threads > 1 || turn % 2 == 1) {
                        queue.push(t, draw).map(|()| 0)
                    } else {
                        queue.pop(t)
                    })
                }
                Workload::Vacation => {
                    // An offer's price is in its low bits, and the number booked in the others.
                    let (offers, bills) = (&[table(), table(), table()], &table());
                    timed!(|_, turn, draw, t| {
                        let (customer, mut cheapest) = (variable(draw, 9), None);
                        match percent(draw) {
                            0..5 => return bills.remove(t, &customer),
                            5..10 => return offers[customer % 3].insert(t, variable(draw, 0), draw >> 54),
                            _ => {}
                        }
                        for number in 0..4 {
                            let (kind, key) = ((customer + number) % 3, variable(draw, number));
                            let offer =
                                offers[kind].get(t, &key)?.map(|offer| (offer % 1024, offer, kind, key));
                            cheapest = [cheapest, offer].into_iter().flatten().min();
                        }
                        let Some((price, offer, kind, key)) = cheapest else { return Ok(None) };
                        offers[kind].insert(t, key, offer + 1024)?;
                        let bill = bills.get(t, &customer)?.unwrap_or(0);
                        bills.insert(t, customer, bill + price)
                    })
                }
            }
        }
    };
}

/// The other crates have no map or bounded ring, so they get what their users would write: a table that is large enough from
/// the start, with a variable for each bucket, and a ring like ours.
macro_rules! collections {
    () => {
        struct Map(Vec<Variable<Vec<(usize, u64)>>>, std::hash::RandomState);

        impl Map {
            fn new() -> Self {
                Self(
                    (0..2 * crate::workloads::VARIABLES).map(|_| new(Vec::new())).collect(),
                    Default::default(),
                )
            }

            fn bucket(&self, key: usize) -> &Variable<Vec<(usize, u64)>> {
                &self.0[std::hash::BuildHasher::hash_one(&self.1, key) as usize % self.0.len()]
            }

            fn get(&self, t: &mut Transaction, key: &usize) -> Outcome<Option<u64>> {
                look(t, self.bucket(*key), |entries| {
                    entries.iter().find(|entry| entry.0 == *key).map(|entry| entry.1)
                })
            }

            fn set(&self, t: &mut Transaction, key: usize, value: Option<u64>) -> Outcome<Option<u64>> {
                let bucket = self.bucket(key);
                let mut entries = read(t, bucket)?;
                let old = entries.iter().position(|entry| entry.0 == key).map(|at| entries.swap_remove(at).1);
                entries.extend(value.map(|value| (key, value)));
                write(t, bucket, entries).map(|()| old)
            }

            fn insert(&self, t: &mut Transaction, key: usize, value: u64) -> Outcome<Option<u64>> {
                self.set(t, key, Some(value))
            }

            fn remove(&self, t: &mut Transaction, key: &usize) -> Outcome<Option<u64>> {
                self.set(t, *key, None)
            }
        }

        struct Queue(Vec<Variable<Option<u64>>>, [Variable<usize>; 2]);

        impl Queue {
            fn bounded(capacity: usize) -> Self {
                Self((0..capacity).map(|_| new(None)).collect(), [new(0), new(0)])
            }

            fn exchange(&self, t: &mut Transaction, item: Option<u64>) -> Outcome<u64> {
                let end = &self.1[usize::from(item.is_some())];
                let at = read(t, end)?;
                let old = read(t, &self.0[at])?;
                if old.is_some() == item.is_some() {
                    return retry();
                }
                write(t, &self.0[at], item)?;
                write(t, end, (at + 1) % self.0.len()).map(|()| old.unwrap_or(0))
            }

            fn push(&self, t: &mut Transaction, item: u64) -> Outcome<()> {
                self.exchange(t, Some(item)).map(drop)
            }

            fn pop(&self, t: &mut Transaction) -> Outcome<u64> {
                self.exchange(t, None)
            }
        }
    };
}

pub(crate) use {collections, workloads};
