//! One areanode's list of entities, and the scan that every query comes down to.
//!
//! A list is a block of words, a header and then the entries, with a [hint](super::hints) for each word. One thread at
//! a time may change a list, and any number may scan it meanwhile.

use super::hints::{GROUP, HintFilter, Hints, each_bit, list_bits};
use super::{BoxFilter, Entity, QueryBuffer, VectorPath};
use crate::engine::config::Work;
use crate::runtime::primitives::Ordering::{Acquire, Relaxed, Release};
use crate::runtime::primitives::native::AtomicU64;
use crate::runtime::primitives::seam::{Access, Host, address_of, with_host};
use crate::runtime::primitives::{Line, fence};
use fearless_simd::{Level, Simd, dispatch};

/// Four cache lines. A block is one group or an even number of them, so no two lists share a line.
type Group = [AtomicU64; GROUP];

/// Room for lists.
pub(super) struct Arena {
    lines: Box<[Line]>,
    /// By group.
    hints: Box<[Hints]>,
    pub path: VectorPath,
}

impl Arena {
    pub fn new(groups: usize) -> Self {
        Self {
            lines: (0..groups * GROUP / Line::WORDS).map(|_| Line::default()).collect(),
            hints: (0..groups).map(|_| Hints::default()).collect(),
            path: VectorPath::best(),
        }
    }

    pub fn groups(&self) -> usize {
        self.hints.len()
    }

    #[inline(always)]
    fn words(&self) -> &[AtomicU64] {
        Line::flatten(&self.lines)
    }

    /// The groups of a block for so many entries.
    pub fn groups_for(entries: usize) -> usize {
        if entries < GROUP { 1 } else { 2 * (entries / (2 * GROUP) + 1) }
    }

    /// The list whose block begins with this group.
    #[inline(always)]
    pub fn list(&self, group: usize) -> List<'_> {
        let first = &self.words().as_chunks().0[group];
        List { block: group * GROUP, header: Header(first[0].load(Acquire)), first, arena: self }
    }

    /// Starts a list in some groups that nobody can reach yet.
    pub fn new_list(&self, first: usize, groups: usize, entities: impl Iterator<Item = Entity>) {
        let list = self.list(first);
        let length = entities.fold(0, |index, entity| {
            list.store(index, entity);
            index + 1
        });
        list.first[0].store((groups as u64) << Header::GROUPS_SHIFT | length as u64, Relaxed);
    }
}

/// Bits 0 to 21 hold the list's length, 22 to 41 the groups of its block, and the rest count removals.
#[derive(Clone, Copy)]
struct Header(u64);

impl Header {
    const GROUPS_SHIFT: u32 = 22;
    const REMOVALS_SHIFT: u32 = 42;
}

/// A node's list, as long as it was when its header was read.
#[derive(Clone, Copy)]
pub struct List<'tree> {
    /// Where the header is in the tree's arena, in words. The entries follow it.
    pub block: usize,
    header: Header,
    first: &'tree Group,
    arena: &'tree Arena,
}

impl List<'_> {
    #[inline]
    pub fn len(self) -> usize {
        self.header.0 as usize & ((1 << Header::GROUPS_SHIFT) - 1)
    }

    #[inline(always)]
    fn load(self, index: usize) -> Entity {
        Entity(self.arena.words()[self.block + 1 + index].load(Acquire))
    }

    #[inline(always)]
    fn set(self, index: usize, entity: Entity) {
        let (arena, word) = (self.arena, self.block + 1 + index);
        with_host(move |host| {
            host.touch(Access::Store, address_of(&arena.words()[word]));
            host.touch(Access::Store, address_of(&arena.hints[word / GROUP]));
        });
        self.store(index, entity);
    }

    #[inline(always)]
    fn set_header(self, header: u64) {
        let word = &self.first[0];
        with_host(move |host| host.touch(Access::Store, address_of(word)));
        word.store(header, Release);
    }

    /// A scan is one step of a simulated core. It is priced by its entries and cache lines, whatever the vectors.
    #[inline(always)]
    fn announce_scan(self, hint: [u8; 4]) {
        let Self { block, header, arena, .. } = self;
        with_host(move |host| Self { header, ..arena.list(block / GROUP) }.price_scan(host, hint));
    }

    fn price_scan(self, host: &dyn Host, hint: [u8; 4]) {
        host.touch(Access::Load, address_of(self.first));
        let hints = &self.arena.hints[self.block / GROUP..][..self.len() / GROUP + 1];
        host.read_lines(&mut hints.iter().map(address_of), false);
        let mut hits = 0;
        let mut read = |first: usize, slots: u64| {
            let lines = (first..).step_by(Line::WORDS).zip(slots.to_le_bytes()).filter(|line| line.1 != 0);
            host.read_lines(
                &mut lines.map(|line| address_of(&self.arena.words()[self.block + line.0])),
                false,
            );
            hits += slots.count_ones();
        };
        if self.len() < GROUP {
            read(0, self.candidates(hint));
        } else {
            dispatch!(self.arena.path.0, simd => self.each_pair(simd, hint, &mut read));
        }
        for (work, count) in [(Work::Scan, 1), (Work::Entry, self.len() as u64), (Work::Hit, hits.into())] {
            host.work(work as usize, count);
        }
    }

    #[inline(always)]
    fn store(self, index: usize, entity: Entity) {
        let word = self.block + 1 + index;
        self.arena.words()[word].store(entity.0, Release);
        self.arena.hints[word / GROUP].set(word % GROUP, entity.at());
    }

    pub fn get(self, index: usize) -> Option<Entity> {
        (index < self.len()).then(|| self.load(index))
    }

    pub fn entities(self) -> impl Iterator<Item = Entity> {
        (0..self.len()).map(move |index| self.load(index))
    }

    /// Of a list in one group: a bit for each slot whose hint passes. The header is no entry.
    #[inline(always)]
    fn candidates(self, hint: [u8; 4]) -> u64 {
        let hints = &self.arena.hints[self.block / GROUP];
        // For one group, a call into wider vectors would cost more than it saved.
        dispatch!(Level::baseline(), simd => hints.candidates(simd, &HintFilter::new(simd, hint)))
            & ((2 << self.len()) - 2)
    }

    /// Of a longer list: the same for each pair of groups, with the pair's first slot.
    #[inline(always)]
    fn each_pair<S: Simd>(self, simd: S, hint: [u8; 4], mut visit: impl FnMut(usize, u64)) {
        let (filter, pairs) = (HintFilter::new(simd, hint), self.len() / (2 * GROUP) + 1);
        let hints = &self.arena.hints[self.block / GROUP..].as_chunks::<2>().0[..pairs];
        // Only the last pair has slots past the end, and only the first has the header.
        let mut entries = u64::MAX >> (2 * GROUP - 1 - self.len() % (2 * GROUP));
        for (pair, [early, late]) in hints.iter().enumerate().rev() {
            let slots = early.candidates(simd, &filter) | late.candidates(simd, &filter) << GROUP;
            visit(
                pair * 2 * GROUP,
                slots & std::mem::replace(&mut entries, u64::MAX) & !u64::from(pair == 0),
            );
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn position(self, entity: Entity) -> Option<usize> {
        let (hint, mut found) = ([entity.at().x as u8, entity.at().y as u8, 0, 0], 0_usize);
        self.announce_scan(hint);
        if self.len() < GROUP {
            each_bit(self.candidates(hint), |slot| {
                found = if self.first[slot % GROUP].load(Relaxed) == entity.0 { slot } else { found };
            });
        } else {
            found = self.slot_in_long(hint, entity);
        }
        found.checked_sub(1)
    }

    #[inline(never)]
    fn slot_in_long(self, hint: [u8; 4], entity: Entity) -> usize {
        dispatch!(self.arena.path.0, simd => {
            let mut found = 0;
            self.each_pair(simd, hint, #[inline(always)] |first, slots| each_bit(slots, |slot| {
                found = if self.load(first + slot - 1) == entity { first + slot } else { found };
            }));
            found
        })
    }

    /// Adds the entries that `filter` catches to `found`.
    ///
    /// Another thread may be changing the list, and still the scan cannot miss an entity that stays where it is. Only
    /// a removal moves such an entity's entry: it copies the last entry into the gap, and then counts itself in the
    /// header. Until that count, the last entry is also in its old slot, so the scan finds it once or twice. A scan that
    /// finds the count changed starts again.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn collect(self, filter: &BoxFilter, found: &mut QueryBuffer) {
        if !self.try_collect(filter, found) {
            self.collect_again(filter, found);
        }
    }

    #[inline(always)]
    fn try_collect(self, filter: &BoxFilter, found: &mut QueryBuffer) -> bool {
        if self.len() == 0 {
            return true;
        }
        self.announce_scan(filter.hint);
        if self.len() >= GROUP {
            self.collect_long(filter, found)
        } else {
            let (room, mut caught) = (found.spare(GROUP), 0);
            // Storing every candidate and counting only the caught ones leaves no branch to mispredict.
            each_bit(self.candidates(filter.hint), |slot| {
                let entity = Entity(self.first[slot % GROUP].load(Relaxed));
                room[caught % GROUP] = entity;
                caught += usize::from(filter.catches(entity));
            });
            self.keep_if_undisturbed(caught, found)
        }
    }

    #[inline(never)]
    fn collect_long(self, filter: &BoxFilter, found: &mut QueryBuffer) -> bool {
        let (candidates, room) = found.spare_with_slots(self.len());
        let caught = dispatch!(self.arena.path.0, simd => {
            // All the slots first, and then the entries: a loop over each pair's bits would end unpredictably each time.
            let (filter, words, mut count) = (*filter, &self.arena.words()[self.block..], 0);
            self.each_pair(simd, filter.hint, #[inline(always)] |first, slots| count += list_bits(simd, slots, first as u32, &mut candidates[count..]));
            let (room, mut caught) = (&mut room[..count], 0);
            for &slot in &candidates[..count] {
                let entity = Entity(words[slot as usize].load(Relaxed));
                room[caught] = entity;
                caught += usize::from(filter.catches(entity));
            }
            caught
        });
        self.keep_if_undisturbed(caught, found)
    }

    #[cold]
    fn collect_again(self, filter: &BoxFilter, found: &mut QueryBuffer) {
        while !self.arena.list(self.block / GROUP).try_collect(filter, found) {}
    }

    #[inline(always)]
    fn keep_if_undisturbed(self, caught: usize, found: &mut QueryBuffer) -> bool {
        // Whoever reuses the last slot stores with `Release`, after the count.
        fence(Acquire);
        let is_undisturbed = (self.first[0].load(Acquire) ^ self.header.0) >> Header::REMOVALS_SHIFT == 0;
        if is_undisturbed {
            found.count += caught;
        }
        is_undisturbed
    }

    /// Overwrites an entry.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn replace(self, old: Entity, new: Entity) {
        if let Some(index) = self.position(old) {
            self.set(index, new);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn remove(self, entity: Entity) {
        if let Some(index) = self.position(entity) {
            self.set(index, self.load(self.len() - 1));
            self.set_header(self.header.0.wrapping_add((1 << Header::REMOVALS_SHIFT) - 1));
        }
    }

    /// Adds an entry to a list that is not full.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn push(self, entity: Entity) {
        self.set(self.len(), entity);
        self.set_header(self.header.0 + 1);
    }

    /// Of its block.
    #[inline]
    pub(super) fn groups(self) -> usize {
        (self.header.0 % (1 << Header::REMOVALS_SHIFT)) as usize >> Header::GROUPS_SHIFT
    }

    #[inline]
    pub(super) fn is_full(self) -> bool {
        self.len() + 1 == GROUP * self.groups()
    }
}
