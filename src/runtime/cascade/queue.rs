//! A bounded ring of batches, and behind it an overflow for when waiting for room could deadlock.

use super::batch::Batch;
use super::lock;
use crossbeam::queue::ArrayQueue;
use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

/// A queue under a mutex, whose length can be read without it.
#[derive(Default)]
struct Locked {
    batches: Mutex<VecDeque<Batch>>,
    len: AtomicUsize,
}

impl Locked {
    fn len(&self) -> usize {
        self.len.load(SeqCst)
    }

    fn change<R>(&self, change: impl FnOnce(&mut VecDeque<Batch>) -> R) -> R {
        let mut batches = lock(&self.batches);
        let result = change(&mut batches);
        self.len.store(batches.len(), SeqCst);
        result
    }
}

pub struct Queue {
    /// Without it everything goes through `overflow`, which makes the paper's mutex queue.
    notify: Option<ArrayQueue<Batch>>,
    overflow: Locked,
    capacity: usize,
}

impl Queue {
    pub fn new(capacity: usize, is_lock_free: bool) -> Self {
        let overflow = Locked::default();
        overflow.change(|batches| batches.reserve(if is_lock_free { 0 } else { capacity }));
        Self { notify: is_lock_free.then(|| ArrayQueue::new(capacity)), overflow, capacity }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn len(&self) -> usize {
        self.notify.as_ref().map_or(0, ArrayQueue::len) + self.overflow.len()
    }

    pub fn is_empty(&self) -> bool {
        self.notify.as_ref().is_none_or(ArrayQueue::is_empty) && self.overflow.len() == 0
    }

    /// The ring stays shut while anything is in the overflow, or newer batches would overtake it.
    pub fn room(&self) -> usize {
        match &self.notify {
            Some(_) if self.overflow.len() > 0 => 0,
            _ => self.capacity.saturating_sub(self.len()),
        }
    }

    pub fn push(&self, batch: Batch) -> Result<(), Batch> {
        match &self.notify {
            Some(_) if self.overflow.len() > 0 => Err(batch),
            Some(notify) => notify.push(batch),
            None => self.overflow.change(|batches| {
                if batches.len() >= self.capacity {
                    return Err(batch);
                }
                batches.push_back(batch);
                Ok(())
            }),
        }
    }

    pub fn push_or_overflow(&self, batch: Batch) {
        if let Err(batch) = self.push(batch) {
            self.overflow.change(|batches| batches.push_back(batch));
        }
    }

    pub fn pop(&self) -> Option<Batch> {
        let from_ring = || self.notify.as_ref()?.pop();
        from_ring().or_else(|| {
            // The ring may have filled since, and what it holds is older.
            (self.overflow.len() > 0)
                .then(|| self.overflow.change(|batches| from_ring().or_else(|| batches.pop_front())))?
        })
    }
}
