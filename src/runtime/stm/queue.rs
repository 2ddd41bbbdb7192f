//! A bounded queue.

use super::{Abort, Shared, Stm, Transaction, Value};

/// A first-in, first-out queue of fixed capacity. It is a ring in which each place says whether it is full, so a push and a
/// pop never read each other's end, and conflict only when the queue is empty or full. A clone is another handle to the same queue.
#[derive(Clone, Debug)]
pub struct Queue<T: 'static> {
    places: std::sync::Arc<[Shared<Option<T>>]>,
    /// How many items have been popped, and how many pushed.
    head: Shared<u64>,
    tail: Shared<u64>,
}

impl<T: Value> Queue<T> {
    /// An empty queue for [`atomically`](super::atomically). All its places are made at once.
    ///
    /// # Panics
    /// If `capacity` is 0.
    pub fn bounded(capacity: usize) -> Self {
        Self::bounded_in(Stm::usual(), capacity)
    }

    /// The same for the transactions of `stm`.
    pub fn bounded_in(stm: &Stm, capacity: usize) -> Self {
        assert!(capacity > 0, "a queue needs room for at least one item");
        // The places lie between the ends, which keeps the ends in different cache lines.
        let (head, places) = (stm.shared(0), (0..capacity).map(|_| stm.shared(None)).collect());
        Self { head, places, tail: stm.shared(0) }
    }

    /// The most items that it holds.
    pub fn capacity(&self) -> usize {
        self.places.len()
    }

    fn place(&self, count: u64) -> &Shared<Option<T>> {
        &self.places[(count % self.places.len() as u64) as usize]
    }

    /// Adds an item at the back. It [retries](Transaction::retry) while the queue is full.
    pub fn push(&self, t: &mut Transaction<'_, '_>, item: T) -> Result<(), Abort> {
        if self.try_push(t, item)?.is_ok() { Ok(()) } else { t.retry() }
    }

    /// Adds an item at the back, or gives it back if the queue is full.
    pub fn try_push(&self, t: &mut Transaction<'_, '_>, item: T) -> Result<Result<(), T>, Abort> {
        let tail = t.read(&self.tail)?;
        if t.inspect(self.place(tail), |_, place| Ok(place.is_some()))? {
            return Ok(Err(item));
        }
        t.write(self.place(tail), Some(item))?;
        t.write(&self.tail, tail + 1).map(Ok)
    }

    /// Takes the item at the front. It [retries](Transaction::retry) while the queue is empty.
    pub fn pop(&self, t: &mut Transaction<'_, '_>) -> Result<T, Abort> {
        self.try_pop(t)?.map_or_else(|| t.retry(), Ok)
    }

    /// Takes the item at the front, if there is one.
    pub fn try_pop(&self, t: &mut Transaction<'_, '_>) -> Result<Option<T>, Abort> {
        let head = t.read(&self.head)?;
        let item = t.read(self.place(head))?;
        if item.is_some() {
            t.write(self.place(head), None)?;
            t.write(&self.head, head + 1)?;
        }
        Ok(item)
    }

    /// How many items it holds. This reads both ends, and so conflicts with every push and pop.
    pub fn len(&self, t: &mut Transaction<'_, '_>) -> Result<usize, Abort> {
        Ok((t.read(&self.tail)? - t.read(&self.head)?) as usize)
    }

    /// Whether it holds none.
    pub fn is_empty(&self, t: &mut Transaction<'_, '_>) -> Result<bool, Abort> {
        let head = t.read(&self.head)?;
        t.inspect(self.place(head), |_, place| Ok(place.is_none()))
    }
}
