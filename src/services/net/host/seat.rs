//! Where a connection and the frame meet. Each side leaves things here for the other, and neither
//! holds a lock for longer than that takes.

use crate::engine::game::{Intent, Order, PersonKey};
use crate::limits;
use crate::runtime::primitives::lock;
use crate::services::net::protocol::{Bye, Cause, Destination, ToClient};
use crate::services::net::text::Text;
use crate::services::net::wire;
use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::Instant;
use tokio::sync::Notify;

pub struct Seat {
    pub key: PersonKey,
    pub name: Text,
    pub address: SocketAddr,
    pub since: Instant,
    pub admin: AtomicBool,
    pub meters: Meters,
    pub inbox: Mutex<Inbox>,
    /// Whole frames, which the connection has yet to take.
    outbox: Mutex<Vec<u8>>,
    pub wake: Notify,
    /// Set once, by whichever side ends it. It holds nothing if the client left.
    ending: OnceLock<Option<Bye>>,
}

/// Only ever shown, and nothing is ordered by them, so they are read and written relaxed.
#[derive(Default)]
pub struct Meters {
    /// 0 until the first pong.
    pub latency_us: AtomicU32,
    pub bytes_sent: AtomicU64,
    pub bytes_received: AtomicU64,
    pub views_skipped: AtomicU64,
}

/// What the client has asked for since the last tick.
#[derive(Default)]
pub struct Inbox {
    /// With their numbers.
    pub orders: VecDeque<(u32, Order)>,
    /// Those that never ran.
    pub orders_passed_over: u64,
    /// The latest word on the autopilot. An order turns it off.
    pub course: Option<Option<Destination>>,
    pub wants_rankings: bool,
    pub wants_diagnostics: bool,
}

impl Inbox {
    /// One order runs in a tick. A newer one replaces the one that waits, so that a burst leaves no
    /// lag behind it. Deploying and retrieving are not repeated as moves are, so they wait their turn.
    pub fn add_order(&mut self, number: u32, order: Order) {
        let is_fleeting =
            |(_, order): &mut (u32, Order)| !matches!(order.intent, Intent::Deploy | Intent::Retrieve);
        let has_replaced = self.orders.pop_back_if(is_fleeting).is_some();
        let has_room = self.orders.len() < limits::WAITING_ORDERS;
        self.orders.extend(has_room.then_some((number, order)));
        self.orders_passed_over += u64::from(has_replaced || !has_room);
        self.course = Some(None);
    }
}

impl Seat {
    pub fn new(key: PersonKey, name: Text, address: SocketAddr, is_admin: bool) -> Self {
        Self {
            key,
            name,
            address,
            since: Instant::now(),
            admin: is_admin.into(),
            meters: Meters::default(),
            inbox: Mutex::default(),
            outbox: Mutex::default(),
            wake: Notify::new(),
            ending: OnceLock::new(),
        }
    }

    pub fn is_admin(&self) -> bool {
        self.admin.load(Ordering::SeqCst)
    }

    /// It never waits. A client for whom too much is waiting is dropped.
    pub fn post(&self, message: &ToClient) {
        let mut outbox = lock(&self.outbox);
        if outbox.len() > limits::OUTPUT_BYTES {
            self.dismiss(Cause::Slow.into());
        } else {
            wire::encode(message, &mut outbox);
        }
        drop(outbox);
        self.wake.notify_one();
    }

    pub fn tell(&self, text: &str) {
        self.post(&ToClient::Note(text.into()));
    }

    /// In bytes.
    pub fn backlog(&self) -> usize {
        lock(&self.outbox).len()
    }

    /// Trades what waits for an empty buffer.
    pub fn take_output(&self, empty: &mut Vec<u8>) {
        debug_assert!(empty.is_empty());
        std::mem::swap(&mut *lock(&self.outbox), empty);
    }

    pub fn dismiss(&self, bye: Bye) {
        self.end(Some(bye));
    }

    pub fn end(&self, ending: Option<Bye>) {
        _ = self.ending.set(ending);
        self.wake.notify_one();
    }

    pub fn ending(&self) -> Option<&Option<Bye>> {
        self.ending.get()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::world::Direction;

    /// Tries `WAITING_ORDERS`.
    #[test]
    fn a_newer_order_replaces_a_waiting_one_unless_that_is_for_a_guard() {
        let waiting = |intents: &[Intent]| {
            let mut inbox = Inbox::default();
            for (number, &intent) in (1..).zip(intents) {
                inbox.add_order(number, Order { heading: Direction::Up, stride: 1, intent });
            }
            assert_eq!(inbox.orders.len() + inbox.orders_passed_over as usize, intents.len());
            inbox.orders.iter().map(|order| order.0).collect::<Vec<_>>()
        };
        assert_eq!(waiting(&[Intent::Nothing, Intent::Eat, Intent::Attack]), [3]);
        assert_eq!(
            waiting(&[Intent::Nothing, Intent::Deploy, Intent::Eat, Intent::Retrieve, Intent::Eat]),
            [2, 4, 5]
        );
        assert_eq!(waiting(&[Intent::Deploy; 100]).len(), limits::WAITING_ORDERS);
    }

    /// Tries `OUTPUT_BYTES`.
    #[test]
    fn a_client_that_takes_nothing_is_dropped_before_its_queue_outgrows_the_limit() {
        let seat = Seat::new(PersonKey(1), "ann".into(), ([127, 0, 0, 1], 1).into(), false);
        (0..10_000).for_each(|_| seat.tell(&"x".repeat(100)));
        assert_eq!(seat.ending(), Some(&Some(Cause::Slow.into())));
        assert!((limits::OUTPUT_BYTES..limits::OUTPUT_BYTES + 200).contains(&seat.backlog()));
    }
}
