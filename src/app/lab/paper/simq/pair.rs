//! The SimQ thesis's test: a producer sets a variable on each entity, and a consumer reads it. Each does
//! the same work on every entity.

use crate::app::lab::paper::cascade::chain::{kernel, time};
use crate::runtime::simq::{Message, Services, Spec};
use std::hint::black_box;
use std::io;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Barrier};

#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub entities: u64,
    /// Of each service, for each entity.
    pub instructions: u32,
}

enum Packet {
    Due(u64),
    Set { entity: u64, value: u64 },
}

impl Message for Packet {
    fn object(&self) -> Option<u64> {
        let (Self::Due(entity) | Self::Set { entity, .. }) = *self;
        Some(entity)
    }
}

impl Pair {
    fn sum(self) -> u64 {
        let both = |entity| kernel(kernel(entity, self.instructions), self.instructions);
        (0..self.entities).map(both).fold(0, u64::wrapping_add)
    }

    /// The time of one pass over the entities in a plain loop.
    pub fn serial_ns(self, passes: u32) -> f64 {
        time(passes, || _ = black_box(black_box(self).sum()))
    }

    /// The time of a pass if two cores shared it perfectly: each makes passes of its own, both at once.
    pub fn ceiling_ns(self, passes: u32) -> io::Result<f64> {
        let start = Barrier::new(2);
        let rate = || {
            start.wait();
            self.serial_ns(passes).recip()
        };
        std::thread::scope(|scope| {
            let other = std::thread::Builder::new().spawn_scoped(scope, rate)?;
            Ok((rate() + other.join().expect("arithmetic does not panic")).recip())
        })
    }

    /// The time of a pass through two services on two workers, from the post until the consumer is done.
    pub fn services_ns(self, passes: u32) -> io::Result<f64> {
        let (mut services, total) = (Services::default(), Arc::new(AtomicU64::new(0)));
        let sum = total.clone();
        let consumer = services.add(Spec::new("consumer"), move |inbox, _| {
            for packet in inbox {
                if let Packet::Set { value, .. } = packet {
                    sum.fetch_add(kernel(value, self.instructions), Relaxed);
                }
            }
        });
        // An entity is passed on as soon as it is done.
        let producer = services.add(Spec::new("producer").batch(1).feeds(consumer), move |inbox, outbox| {
            for packet in inbox {
                if let Packet::Due(entity) = packet {
                    outbox.send(consumer, Packet::Set { entity, value: kernel(entity, self.instructions) });
                }
            }
        });
        let (mut running, expected) = (services.start(2)?, self.sum());
        Ok(time(passes, || {
            let pass = running.post(producer, (0..self.entities).map(Packet::Due));
            pass.and_then(|()| running.settle_all()).expect("arithmetic does not panic");
            assert_eq!(total.swap(0, Relaxed), expected, "the consumer must see every entity once");
        }))
    }
}
