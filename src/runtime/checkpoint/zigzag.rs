//! Wait-Free Zigzag: each record has two copies. MR names the one that is current, and MW the one
//! that updates go to. MW stands still between checkpoints, so the other copy is the writer's.

use super::cells::Cells;
use super::pass::{Checkpoint, Pass, Row, reclaim};
use std::sync::Arc;

pub struct Zigzag<T> {
    shared: Arc<Shared<T>>,
    /// MR, a bit for each record.
    read_from: Vec<u64>,
}

struct Shared<T> {
    copies: [Cells<T>; 2],
    /// MW. It changes only while no checkpoint shares it.
    write_to: Vec<u64>,
}

#[inline]
fn bit(bits: &[u64], index: usize) -> usize {
    (bits[index / 64] >> (index % 64) & 1) as usize
}

impl<T: Copy + Send + Sync + 'static> Zigzag<T> {
    pub fn new(records: Vec<T>) -> Self {
        let words = records.len().div_ceil(64);
        let copies = [Cells::new(records.clone()), Cells::new(records)];
        Self { shared: Arc::new(Shared { copies, write_to: vec![!0; words] }), read_from: vec![0; words] }
    }

    #[inline]
    pub fn get(&self, index: usize) -> T {
        self.copy(bit(&self.read_from, index), index)
    }

    #[inline]
    fn copy(&self, copy: usize, index: usize) -> T {
        // SAFETY: only `set` writes, and it cannot run while `self` is borrowed.
        unsafe { self.shared.copies[copy].read(index) }
    }

    #[inline]
    pub fn set(&mut self, index: usize, record: T) {
        let copy = bit(&self.shared.write_to, index);
        // SAFETY: `&mut self` shuts out the owner's reads. A checkpoint reads only the copy that MW
        // does not name, and MW changes only after `reclaim`, which comes after all of its reads.
        unsafe { self.shared.copies[copy].write(index, record) };
        let word = &mut self.read_from[index / 64];
        *word = *word & !(1 << (index % 64)) | (copy as u64) << (index % 64);
    }

    pub fn is_dirty(&self, index: usize) -> bool {
        bit(&self.read_from, index) == bit(&self.shared.write_to, index)
    }

    pub fn begin(&mut self, _must_be_full: bool) -> Checkpoint<T> {
        // Flipping MW wherever it equals MR leaves it the opposite of MR everywhere.
        let write_to = &mut reclaim(&mut self.shared).write_to;
        write_to.iter_mut().zip(&self.read_from).for_each(|(write, read)| *write = !read);
        Checkpoint::new(Reader { shared: self.shared.clone(), next: 0 }, self.shared.copies[0].len(), true)
    }

    pub fn bytes(&self) -> usize {
        2 * (self.shared.copies[0].bytes() + size_of_val(&self.read_from[..]))
    }

    pub fn rows(&self) -> Vec<Row<T>> {
        let indexes = || 0..self.shared.copies[0].len();
        vec![
            Row::of_records("GS[0]", indexes().map(|index| Some(self.copy(0, index)))),
            Row::of_records("GS[1]", indexes().map(|index| Some(self.copy(1, index)))),
            Row::of_flags("MR", indexes().map(|index| bit(&self.read_from, index) == 1)),
            Row::of_flags("MW", indexes().map(|index| bit(&self.shared.write_to, index) == 1)),
        ]
    }
}

struct Reader<T> {
    shared: Arc<Shared<T>>,
    next: usize,
}

impl<T: Copy + Send + Sync> Pass<T> for Reader<T> {
    fn take(&mut self) -> (usize, T) {
        let index = self.next;
        self.next += 1;
        // SAFETY: the owner writes only the copy that MW names, and cannot change MW while we share
        // it. Its earlier writes came before this reader was made.
        (index, unsafe { self.shared.copies[1 - bit(&self.shared.write_to, index)].read(index) })
    }

    fn flags_read(&self) -> usize {
        self.next
    }
}
