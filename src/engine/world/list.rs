//! One areanode's list of entities, and the scan that every query comes down to.
//!
//! A list is a block of words: a header, the entries, and then vacant words. Neither a header nor a
//! vacant word looks like an entity on any map, so a scan runs over whole cache lines, unrolled,
//! with nothing to decide until the line's end.

use super::{BODY, Entity, Point, Rect};
use crate::runtime::primitives::AtomicU64;
use crate::runtime::primitives::Ordering::{Acquire, Relaxed, Release};

/// Blocks are made of lines of this many words.
pub(super) const LINE: usize = 8;
pub(super) type Line = [AtomicU64; LINE];

/// An x beyond every map. A header is this, with the block's lines where y would be and the list's
/// length where the id would be.
pub(super) const VACANT: u64 = (1 << (Entity::Y_SHIFT - 1)) - 1;
const LENGTH_SHIFT: u32 = 2 * Entity::Y_SHIFT;

pub(super) fn header(lines: usize, length: usize) -> u64 {
    VACANT | (lines as u64) << Entity::Y_SHIFT | (length as u64) << LENGTH_SHIFT
}

/// A node's list, as long as it was when its header was read.
#[derive(Clone, Copy)]
pub struct List<'tree> {
    /// Where the header is in the tree's arena, in words. The entries follow it.
    pub block: usize,
    header: u64,
    /// The lines that are in use.
    lines: &'tree [Line],
}

/// The result of a query, kept between queries so that they allocate nothing.
#[derive(Default)]
pub struct QueryBuffer {
    entities: Vec<Entity>,
    count: usize,
}

impl QueryBuffer {
    #[inline]
    pub fn clear(&mut self) {
        self.count = 0;
    }

    #[inline]
    pub fn entities(&self) -> &[Entity] {
        &self.entities[..self.count]
    }

    #[cold]
    fn grow(&mut self, more: usize) {
        self.entities.resize(2 * (self.count + more), Entity::default());
    }
}

/// A box, as two numbers to add to a [`Entity`]. The first sum has a coordinate's sign bit set if the
/// entity lies before the box on that axis, and the second if it lies beyond.
#[derive(Clone, Copy, Default)]
pub struct BoxFilter {
    before: u64,
    beyond: u64,
}

impl BoxFilter {
    const SIGNS: u64 = 1 << (Entity::Y_SHIFT - 1) | 1 << (2 * Entity::Y_SHIFT - 1);

    /// Catches what overlaps `area`, which must overlap the map.
    #[inline]
    pub fn new(area: Rect) -> Self {
        let (least, end) =
            (Point::new((area.min.x - (BODY - 1)).max(0), (area.min.y - (BODY - 1)).max(0)), area.max);
        let pack = |point: Point| point.x as u64 | (point.y as u64) << Entity::Y_SHIFT;
        Self { before: pack(least).wrapping_neg(), beyond: Self::SIGNS - pack(end) }
    }

    #[inline]
    pub fn catches(self, entity: Entity) -> bool {
        (entity.0.wrapping_add(self.before) | entity.0.wrapping_add(self.beyond)) & Self::SIGNS == 0
    }
}

impl<'tree> List<'tree> {
    /// The list whose header begins line `first` of `arena`.
    #[inline(always)]
    pub(super) fn at(arena: &'tree [Line], first: usize) -> Self {
        let header = arena[first][0].load(Acquire);
        Self {
            block: first * LINE,
            header,
            lines: &arena[first..first + (header >> LENGTH_SHIFT) as usize / LINE + 1],
        }
    }

    #[inline]
    pub fn len(self) -> usize {
        (self.header >> LENGTH_SHIFT) as usize
    }

    pub fn get(self, index: usize) -> Option<Entity> {
        let word = self.words()[1..=self.len()].get(index)?.load(Acquire);
        (word != VACANT).then_some(Entity(word))
    }

    pub fn entities(self) -> impl Iterator<Item = Entity> {
        (0..self.len()).filter_map(move |index| self.get(index))
    }

    #[inline(always)]
    pub fn position(self, entity: Entity) -> Option<usize> {
        for (first, line) in (0_usize..).step_by(LINE).zip(self.lines) {
            let pick = |found, index: usize| {
                std::hint::select_unpredictable(line[index].load(Acquire) == entity.0, index, found)
            };
            let index = (0..LINE).fold(LINE, pick);
            if index < LINE {
                return (first + index).checked_sub(1);
            }
        }
        None
    }

    /// Adds the entries that `filter` catches to `found`.
    ///
    /// It scans from the end, and a removal fills its gap from the end. An entity that stays in the
    /// list can thus only move towards entries that are still to be read: a scan that races with a
    /// removal may find it twice, but cannot miss it. `Acquire` keeps the loads in that order.
    #[inline(always)]
    pub fn collect(self, filter: BoxFilter, found: &mut QueryBuffer) {
        if found.entities.len() < found.count + self.words().len() {
            found.grow(self.words().len());
        }
        let (entities, mut count) = (found.entities.as_mut_slice(), found.count);
        for line in self.lines.iter().rev() {
            // Storing every word and counting only the caught ones leaves no branch to mispredict.
            let (next, mut caught) = (&mut entities[count..count + LINE], 0);
            for word in line.iter().rev() {
                let entity = Entity(word.load(Acquire));
                next[caught] = entity;
                caught += usize::from(filter.catches(entity));
            }
            count += caught;
        }
        found.count = count;
    }

    /// Overwrites an entry.
    #[inline(always)]
    pub(super) fn replace(self, old: Entity, new: Entity) {
        if let Some(index) = self.position(old) {
            self.words()[1 + index].store(new.0, Release);
        }
    }

    #[inline(always)]
    pub(super) fn remove(self, entity: Entity) {
        if let Some(index) = self.position(entity).filter(|&index| index < self.len()) {
            let last = &self.words()[self.len()];
            self.words()[1 + index].store(last.load(Relaxed), Release);
            last.store(VACANT, Release);
            self.words()[0].store(self.header - (1 << LENGTH_SHIFT), Release);
        }
    }

    /// Adds an entry to a list that is not full. `arena` is the one that the list is in.
    #[inline(always)]
    pub(super) fn push(self, arena: &[Line], entity: Entity) {
        arena.as_flattened()[self.block + 1 + self.len()].store(entity.0, Release);
        self.words()[0].store(self.header + (1 << LENGTH_SHIFT), Release);
    }

    #[inline]
    pub(super) fn is_full(self) -> bool {
        self.len() + 1 == LINE * (self.header >> Entity::Y_SHIFT & ((1 << Entity::Y_SHIFT) - 1)) as usize
    }

    /// With the header.
    #[inline]
    pub(super) fn words(self) -> &'tree [AtomicU64] {
        self.lines.as_flattened()
    }
}
