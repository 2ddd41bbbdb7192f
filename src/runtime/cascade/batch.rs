//! What travels on a channel. Only the two ends know the items' type, so the scheduler is compiled once.

use std::any::Any;
use std::cmp::Ordering;
use std::ops::Range;

/// Room after a buffer's last item, so that two workers' buffers do not share a cache line.
const PADDING_BYTES: usize = 128;

pub trait Items: Any + Send {
    fn count(&self) -> usize;
    fn discard(&mut self);
    fn make_room(&mut self, items: usize);
}

impl<T: Send + 'static> Items for Vec<T> {
    fn count(&self) -> usize {
        self.len()
    }

    fn discard(&mut self) {
        self.clear();
    }

    fn make_room(&mut self, items: usize) {
        self.reserve_exact(items + PADDING_BYTES.div_ceil(size_of::<T>().max(1)));
    }
}

impl dyn Items {
    #[inline]
    pub fn typed<T: 'static>(&mut self) -> &mut Vec<T> {
        (self as &mut dyn Any).downcast_mut().expect("a channel's handle has the type of its batches")
    }
}

/// One step of a batch's descent: it was the `number`th that `task` made of the step before.
#[derive(Clone, Copy)]
pub struct OrderKey {
    pub task: usize,
    pub number: usize,
}

#[repr(align(128))]
pub struct Chunk<I: ?Sized> {
    /// Empty unless a task downstream receives in order.
    pub lineage: Vec<OrderKey>,
    pub items: I,
}

pub type Batch = Box<Chunk<dyn Items>>;

pub fn empty<T: Send + 'static>() -> Batch {
    Box::new(Chunk { lineage: Vec::new(), items: Vec::<T>::new() })
}

/// By route first, so that the order depends neither on timing nor on where batches were cut.
pub fn serial_order(a: &[OrderKey], b: &[OrderKey]) -> Ordering {
    let (task, number) = (|step: &OrderKey| step.task, |step: &OrderKey| step.number);
    let by_route = a.iter().rev().map(task).cmp(b.iter().rev().map(task));
    by_route.then_with(|| a.iter().map(number).cmp(b.iter().map(number)))
}

/// What one call of a task's body is to do. It is passed by reference, since copying it showed in profiles.
pub(super) enum Work<'w> {
    Once,
    Indices(Range<usize>),
    Items(&'w mut dyn Items),
}
