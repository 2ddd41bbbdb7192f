//! Wait-Free Ping-Pong: an update goes to the state and to one of two buffers, while the writer
//! empties the other. A checkpoint swaps them, which takes the same time whatever their size.

use super::pass::{Checkpoint, Pass, Row, reclaim};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub struct PingPong<T> {
    live: Vec<T>,
    filling: Buffer<T>,
    emptying: Arc<Buffer<T>>,
    /// The bits that are set in `filling`.
    dirty_count: usize,
}

struct Buffer<T> {
    /// Of the records and of their bits.
    names: [&'static str; 2],
    records: Vec<T>,
    /// A bit for each record. One thread has a buffer at a time, and handing it over orders what
    /// they do, so `Relaxed` is enough. They are atomic so that the writer can clear them.
    dirty: Vec<AtomicU64>,
}

impl<T: Copy> Buffer<T> {
    fn new(names: [&'static str; 2], records: &[T]) -> Self {
        let dirty = (0..records.len().div_ceil(64)).map(|_| AtomicU64::new(0)).collect();
        Self { names, records: records.to_vec(), dirty }
    }

    fn is_dirty(&self, index: usize) -> bool {
        self.dirty[index / 64].load(Relaxed) >> (index % 64) & 1 == 1
    }

    fn rows(&self) -> [Row<T>; 2] {
        let flags = || (0..self.records.len()).map(|index| self.is_dirty(index));
        let records = flags().zip(&self.records).map(|(is_dirty, &record)| is_dirty.then_some(record));
        [Row::of_records(self.names[0], records), Row::of_flags(self.names[1], flags())]
    }
}

impl<T: Copy + Send + Sync + 'static> PingPong<T> {
    pub fn new(live: Vec<T>) -> Self {
        Self {
            filling: Buffer::new(["odd", "odd dirty"], &live),
            emptying: Arc::new(Buffer::new(["even", "even dirty"], &live)),
            live,
            dirty_count: 0,
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> T {
        self.live[index]
    }

    #[inline]
    pub fn set(&mut self, index: usize, record: T) {
        (self.live[index], self.filling.records[index]) = (record, record);
        let (word, bit) = (self.filling.dirty[index / 64].get_mut(), 1 << (index % 64));
        self.dirty_count += usize::from(*word & bit == 0);
        *word |= bit;
    }

    pub fn is_dirty(&self, index: usize) -> bool {
        self.filling.is_dirty(index)
    }

    pub fn begin(&mut self, must_be_full: bool) -> Checkpoint<T> {
        if must_be_full {
            (0..self.live.len()).for_each(|index| self.set(index, self.live[index]));
        }
        std::mem::swap(&mut self.filling, reclaim(&mut self.emptying));
        let reader = Reader { buffer: self.emptying.clone(), word: 0 };
        Checkpoint::new(reader, std::mem::take(&mut self.dirty_count), must_be_full)
    }

    pub fn bytes(&self) -> usize {
        3 * size_of_val(&self.live[..]) + 2 * size_of_val(&self.filling.dirty[..])
    }

    pub fn rows(&self) -> Vec<Row<T>> {
        let mut buffers = [&self.filling, &*self.emptying];
        buffers.sort_by_key(|buffer| std::cmp::Reverse(buffer.names));
        let state = Row::of_records("state", self.live.iter().copied().map(Some));
        std::iter::once(state).chain(buffers.into_iter().flat_map(Buffer::rows)).collect()
    }
}

struct Reader<T> {
    buffer: Arc<Buffer<T>>,
    /// All bits before this word are clear.
    word: usize,
}

impl<T: Copy + Send + Sync> Pass<T> for Reader<T> {
    fn take(&mut self) -> (usize, T) {
        loop {
            let word = &self.buffer.dirty[self.word];
            let bits = word.load(Relaxed);
            if bits != 0 {
                word.store(bits & (bits - 1), Relaxed);
                let index = self.word * 64 + bits.trailing_zeros() as usize;
                return (index, self.buffer.records[index]);
            }
            self.word += 1;
        }
    }

    fn flags_read(&self) -> usize {
        ((self.word + 1) * 64).min(self.buffer.records.len())
    }
}
