//! The writes that a transaction holds back until it commits.

use super::engine::CORES;
use super::value::Garbage;
use super::variable::Slot;
use crate::runtime::primitives::{AtomicU64, Ordering};
use std::collections::HashMap;
use std::ptr::NonNull;

/// A longer set is searched through an index.
const SHORT: usize = 16;

/// It holds entries only while its transaction has a seat, which keeps their slots alive.
#[derive(Default)]
pub(super) struct WriteSet {
    writes: Vec<Write>,
    /// A bit for the address of each slot, so that most reads need no search.
    filter: u64,
    /// The place of each word's newest write, among the first so many as `hidden` has.
    index: HashMap<(NonNull<Slot>, Part), usize>,
    /// What each of those writes replaced in the index, so that a rollback can put it back.
    hidden: Vec<Option<usize>>,
    /// Values that a commit has replaced, or that were never committed.
    pub garbage: Vec<Garbage>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Value,
    Home,
}

struct Write {
    slot: NonNull<Slot>,
    part: Part,
    /// A packed value that the entry owns, or a home.
    word: u64,
    /// Where the variable was at home when its orec was chosen for locking.
    home: u64,
}

impl Write {
    #[inline(always)]
    fn slot(&self) -> &Slot {
        // SAFETY: the slot had a handle during this transaction, so it is not freed before the seat is given back.
        unsafe { self.slot.as_ref() }
    }
}

impl Slot {
    #[inline(always)]
    pub fn word(&self, part: Part) -> &AtomicU64 {
        if part == Part::Value { &self.value } else { &self.home }
    }

    #[inline(always)]
    fn bit(&self) -> u64 {
        1 << ((std::ptr::from_ref(self).addr() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58)
    }
}

impl WriteSet {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.writes.len()
    }

    /// # Safety
    /// The caller has a seat, and empties the set before it gives that back. For [`Part::Value`], `word` is a packed value
    /// of the slot's type, which the set now owns.
    #[inline(always)]
    pub unsafe fn push(&mut self, slot: &Slot, part: Part, word: u64, home: u64) {
        self.filter |= slot.bit();
        self.writes.push(Write { slot: slot.into(), part, word, home });
    }

    #[inline(always)]
    pub fn may_hold(&self, slot: &Slot) -> bool {
        self.filter != 0 && self.filter & slot.bit() != 0
    }

    #[inline(always)]
    pub fn newest(&mut self, slot: &Slot, part: Part) -> Option<u64> {
        if self.may_hold(slot) { self.search((slot.into(), part)) } else { None }
    }

    fn search(&mut self, key: (NonNull<Slot>, Part)) -> Option<u64> {
        if self.writes.len() - self.hidden.len() > SHORT {
            for (place, write) in self.writes.iter().enumerate().skip(self.hidden.len()) {
                self.hidden.push(self.index.insert((write.slot, write.part), place));
            }
        }
        let recent = self.writes[self.hidden.len()..].iter().rfind(|it| (it.slot, it.part) == key);
        recent.or_else(|| self.writes.get(*self.index.get(&key)?)).map(|write| write.word)
    }

    /// A write reads nothing, so only this tells it that it has locked a former home.
    #[inline(always)]
    pub fn has_moved(&self) -> bool {
        self.writes.iter().any(|write| write.slot().home.on(CORES).load(Ordering::Acquire) != write.home)
    }

    #[inline(always)]
    pub fn orecs(&self) -> impl Iterator<Item = usize> {
        self.writes.iter().map(|write| write.home as u32 as usize)
    }

    /// # Safety
    /// The transaction has committed and holds the orecs. [`Self::forget`] comes next.
    #[inline(always)]
    pub unsafe fn write_back(&mut self) {
        for write in &self.writes {
            let word = write.slot().word(write.part);
            if let (Part::Value, Some(free)) = (write.part, write.slot().free) {
                // SAFETY: the slot gives up its value here, and garbage is freed only when its readers have ended.
                self.garbage.push(unsafe { Garbage::new(word.on(CORES).load(Ordering::Relaxed), free) });
            }
            word.on(CORES).store(write.word, Ordering::Release);
        }
    }

    /// Empties the set without freeing its values.
    #[inline(always)]
    pub fn forget(&mut self) {
        self.writes.clear();
        self.filter = 0;
        if !self.hidden.is_empty() {
            (self.index, self.hidden) = Default::default();
        }
    }

    /// Throws away all but the first `kept` writes. Their values may still be lent out, so they become garbage.
    #[cold]
    pub fn roll_back_to(&mut self, kept: usize) {
        for (hidden, write) in
            self.hidden.drain(kept.min(self.hidden.len())..).zip(&self.writes[kept..]).rev()
        {
            match hidden {
                Some(place) => self.index.insert((write.slot, write.part), place),
                None => self.index.remove(&(write.slot, write.part)),
            };
        }
        for write in self.writes.drain(kept..).filter(|write| write.part == Part::Value) {
            // SAFETY: the entry owned the value, and garbage is freed only when this transaction has ended.
            self.garbage.extend(write.slot().free.map(|free| unsafe { Garbage::new(write.word, free) }));
        }
    }
}
