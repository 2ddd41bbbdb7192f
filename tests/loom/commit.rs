//! The commit protocols: the STM's nine, and that of `precise`.

use crate::check_two;
use crate::primitives::native::AtomicU64;
use crate::primitives::{Cores, Ordering};
use crate::stm::config::{Config, Contention, Protocol, Readers};
use crate::stm::engine::{Abort, Attempt, Context, Engine};
use crate::write_log::{Since, WriteLog};

/// Two words, each under the orec of its index.
struct Memory {
    engine: Engine,
    words: [AtomicU64; 2],
}

struct Transaction<'a> {
    attempt: Attempt<'a, ()>,
    words: &'a [AtomicU64; 2],
    writes: Vec<(usize, u64)>,
}

impl Transaction<'_> {
    fn read(&mut self, orec: usize) -> Result<u64, Abort> {
        self.attempt.open_read(orec..orec + 1)?;
        let value = self.words[orec].load(Ordering::Acquire);
        self.attempt.confirm(orec..orec + 1).map(|()| value)
    }

    fn write(&mut self, orec: usize, value: u64) -> Result<(), Abort> {
        self.writes.push((orec, value));
        self.attempt.open_write(orec)
    }

    fn commit(&mut self) -> Result<(), Abort> {
        self.attempt.lock_writes()?;
        let decision = self.attempt.decide(None)?;
        self.writes.iter().for_each(|&(orec, value)| self.words[orec].store(value, Ordering::Release));
        self.attempt.finish(decision);
        Ok(())
    }
}

type Body = fn(&mut Transaction<'_>, usize) -> Result<(), Abort>;

/// Each thread makes one attempt, since a retry begins from nothing. `verify` gets the words and who committed.
fn check_protocols(body: Body, verify: fn([u64; 2], [bool; 2])) {
    let visible = [
        Protocol::Pessimistic,
        Protocol::PartlyReadOptimistic,
        Protocol::ReadOptimistic,
        Protocol::Optimistic,
    ];
    let protocols = visible
        .into_iter()
        .flat_map(|protocol| [protocol(Readers::Wait), protocol(Readers::Abort)])
        .chain([Protocol::Tl2]);
    for (protocol, contention) in protocols.flat_map(|protocol| {
        [Contention::Backoff, Contention::OlderWins].map(|contention| (protocol, contention))
    }) {
        println!("{protocol:?}, {contention:?}");
        let config = Config { protocol, contention, partial_rollback: false, workers: 2, units: 2 };
        let attempt_once = move |memory: &Memory, thread| {
            let mut context = Context::default();
            let mut transaction = Transaction {
                attempt: memory.engine.prepare(thread, &mut context, 0, ()),
                words: &memory.words,
                writes: Vec::new(),
            };
            transaction.attempt.start();
            body(&mut transaction, thread).and_then(|()| transaction.commit()).is_ok()
        };
        check_two(
            move || Memory { engine: Engine::new(&config), words: Default::default() },
            attempt_once,
            move |memory, committed| {
                verify([0, 1].map(|orec| memory.words[orec].load(Ordering::SeqCst)), committed)
            },
        );
    }
}

#[test]
fn no_protocol_loses_an_update() {
    check_protocols(
        |transaction, _| transaction.read(0).and_then(|count| transaction.write(0, count + 1)),
        |words, committed| assert_eq!(words[0], committed.into_iter().map(u64::from).sum::<u64>()),
    );
}

#[test]
fn no_protocol_allows_write_skew() {
    check_protocols(
        |transaction, thread| {
            if transaction.read(1 - thread)? == 0 { transaction.write(thread, 1) } else { Ok(()) }
        },
        |words, _| assert_ne!(words, [1, 1]),
    );
}

#[test]
fn no_protocol_shows_a_reader_half_of_a_commit() {
    check_protocols(
        |transaction, thread| {
            if thread == 0 {
                assert_eq!(transaction.read(0)?, transaction.read(1)?);
                return Ok(());
            }
            transaction.write(0, 1).and_then(|()| transaction.write(1, 1))
        },
        |words, committed| assert_eq!(words, [u64::from(committed[1]); 2]),
    );
}

/// Each thread reads the word of node `reads(thread)`, and writes one more to that of `writes(thread)`.
fn check_precise(reads: fn(usize) -> usize, writes: fn(usize) -> usize, verify: fn([u64; 2], u64)) {
    let attempt_once = move |nodes: &[(WriteLog, AtomicU64); 2], thread: usize| {
        let (source, target) = (&nodes[reads(thread)], &nodes[writes(thread)]);
        let version = source.0.version(Cores);
        let seen = source.1.load(Ordering::Acquire);
        if !target.0.try_lock(Cores, thread as u32) {
            return false;
        }
        let is_valid = source.0.is_unchanged(Cores, version, thread as u32)
            || source.0.since(version, thread as u32, |_| true) == Since::NothingThatMatters;
        if is_valid {
            target.1.store(seen + 1, Ordering::Release);
            target.0.append(Cores, 0);
        }
        target.0.unlock(Cores);
        is_valid
    };
    check_two(Default::default, attempt_once, move |nodes, committed| {
        verify(
            [0, 1].map(|node| nodes[node].1.load(Ordering::SeqCst)),
            committed.into_iter().map(u64::from).sum(),
        )
    });
}

#[test]
fn precise_loses_no_update_and_allows_no_write_skew() {
    check_precise(|_| 0, |_| 0, |words, commits| assert_eq!(words[0], commits));
    check_precise(
        |thread| 1 - thread,
        |thread| thread,
        |words, commits| assert_eq!(words[0].max(words[1]), commits),
    );
}
