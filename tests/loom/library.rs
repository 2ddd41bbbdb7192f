//! The STM's library: no wake-up is lost, and no value is freed while it is read. loom reports a thread that sleeps for ever.

use crate::check_two;
use crate::primitives::PARKS_AT_ONCE;
use crate::stm::config::{Protocol, Readers};
use crate::stm::entry::Stm;
use crate::stm::variable::Shared;
use crate::waiting::Plain;
use loom::cell::Cell;
use std::sync::Arc;

/// One with invisible readers, and the laziest and the most eager with visible ones.
const PROTOCOLS: [Protocol; 3] =
    [Protocol::Tl2, Protocol::Optimistic(Readers::Abort), Protocol::Pessimistic(Readers::Wait)];

fn memory(protocol: Protocol) -> Stm {
    Stm::builder().protocol(protocol).workers(2).units(2).build()
}

#[test]
fn a_write_to_what_either_choice_has_read_wakes_the_sleeper() {
    PARKS_AT_ONCE.set(true);
    for (protocol, written) in PROTOCOLS.into_iter().flat_map(|protocol| [(protocol, 0), (protocol, 1)]) {
        let make = move || {
            let stm = memory(protocol);
            ([stm.shared(false), stm.shared(false)], stm)
        };
        let work = move |(flags, stm): &([Shared<bool>; 2], Stm), thread| {
            stm.worker().unwrap().atomically(|t| match thread {
                0 => t.or_else(
                    |t| if t.read(&flags[0])? { Ok(0) } else { t.retry() },
                    |t| if t.read(&flags[1])? { Ok(1) } else { t.retry() },
                ),
                _ => t.write(&flags[written], true).map(|()| written),
            })
        };
        check_two(make, work, move |_, seen| assert_eq!(seen, [written; 2]));
    }
}

/// Counts its drops in a plain cell, so that a drop which is not ordered after a read is a race.
#[derive(Clone)]
struct Counted(Arc<Plain>);

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.0.set(self.0.0.get() + 1);
    }
}

#[test]
fn an_old_value_is_dropped_once_and_only_after_its_reader_has_ended() {
    for protocol in PROTOCOLS {
        let make = move || {
            let (stm, drops) = (memory(protocol), Arc::new(Plain(Cell::new(0))));
            (stm.shared(Some(Counted(drops.clone()))), drops, stm)
        };
        let work = |(variable, _, stm): &(Shared<Option<Counted>>, Arc<Plain>, Stm), thread| {
            stm.worker().unwrap().atomically(|t| match thread {
                0 => {
                    t.inspect(variable, |_, value| Ok(value.as_ref().map_or(0, |counted| counted.0.0.get())))
                }
                _ => t.write(variable, None).map(|()| 0),
            })
        };
        check_two(make, work, |(_, drops, stm), seen| {
            drop(stm.worker());
            assert_eq!((seen, drops.0.get()), ([0, 0], 1));
        });
    }
}

/// Under the library's deferred clock, which the checks of the engine alone do not use.
#[test]
fn no_write_is_skewed_and_no_reader_sees_half_a_commit() {
    let make = || {
        let stm = memory(Protocol::Tl2);
        ([stm.shared(0), stm.shared(0)], stm)
    };
    let skew = |(pair, stm): &([Shared<u32>; 2], Stm), thread: usize| {
        stm.worker().unwrap().atomically(|t| {
            t.read(&pair[1 - thread]).and_then(|seen| t.write(&pair[thread], 1).map(|()| seen))
        })
    };
    check_two(make, skew, |_, seen| assert_eq!(seen[0] + seen[1], 1));
    let tear = |(pair, stm): &([Shared<u32>; 2], Stm), thread: usize| {
        let mut worker = stm.worker().unwrap();
        for value in 1..=1 + thread as u32 {
            worker.atomically(|t| match thread {
                0 => t
                    .read(&pair[0])
                    .and_then(|first| t.read(&pair[1]).map(|second| assert_eq!(first, second))),
                _ => pair.iter().try_for_each(|variable| t.write(variable, value)),
            });
        }
    };
    check_two(make, tear, |_, _| ());
}
