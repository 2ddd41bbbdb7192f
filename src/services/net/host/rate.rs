//! Limits on how often and how many: token buckets, and what is counted for each address.

use crate::limits;
use crate::runtime::primitives::lock;
use crate::services::net::protocol::Cause;
use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// So many at once, and then one more in each interval.
pub type Rate = (u32, Duration);

/// A token bucket, kept as the time at which it will be full again.
#[derive(Clone, Copy, Default)]
pub struct Bucket(Option<Instant>);

impl Bucket {
    pub fn take(&mut self, (burst, interval): Rate, now: Instant) -> bool {
        let full = self.0.map_or(now, |full| full.max(now)) + interval;
        let is_allowed = full <= now + interval * burst;
        if is_allowed {
            self.0 = Some(full);
        }
        is_allowed
    }

    fn is_full(self, now: Instant) -> bool {
        self.0.is_none_or(|full| full <= now)
    }
}

#[derive(Default)]
struct Caller {
    open: usize,
    connections: Bucket,
    failures: Bucket,
    registrations: Bucket,
}

#[derive(Default)]
struct Callers {
    by_address: HashMap<IpAddr, Caller>,
    pruning: Bucket,
}

#[derive(Default)]
struct Counts {
    callers: Mutex<Callers>,
    logging_in: AtomicUsize,
    seated: AtomicUsize,
}

pub struct Admission {
    most_per_address: usize,
    counts: Arc<Counts>,
}

/// A connection's place in the counts, which it gives up by being dropped.
pub struct Permit {
    counts: Arc<Counts>,
    origin: IpAddr,
    is_seated: AtomicBool,
}

/// One subscriber has a whole /64 of IPv6, and one machine all of loopback.
fn origin_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        address if address.is_loopback() => Ipv6Addr::LOCALHOST.into(),
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

impl Admission {
    pub fn new(most_per_address: usize) -> Self {
        Self { most_per_address, counts: Arc::default() }
    }

    pub fn admit(&self, address: IpAddr, now: Instant) -> Result<Permit, Cause> {
        let (origin, mut callers) = (origin_of(address), lock(&self.counts.callers));
        if callers.pruning.take((1, Duration::from_secs(5)), now) {
            callers.by_address.retain(|_, it| {
                it.open > 0
                    || [it.connections, it.failures, it.registrations].iter().any(|it| !it.is_full(now))
            });
        }
        let is_known = callers.by_address.contains_key(&origin) || origin.is_loopback();
        if self.logging_in() >= limits::LOGGING_IN
            || !is_known && callers.by_address.len() >= limits::ADDRESSES
        {
            return Err(Cause::Full);
        }
        let caller = callers.by_address.entry(origin).or_default();
        // All that an address may have open can come at once, as a class does after a restart.
        let rate = (2 * self.most_per_address as u32, limits::CONNECTION_INTERVAL);
        if !origin.is_loopback()
            && (caller.open >= self.most_per_address || !caller.connections.take(rate, now))
        {
            return Err(Cause::Crowded);
        }
        caller.open += 1;
        self.counts.logging_in.fetch_add(1, Ordering::SeqCst);
        Ok(Permit { counts: self.counts.clone(), origin, is_seated: AtomicBool::new(false) })
    }

    pub fn logging_in(&self) -> usize {
        self.counts.logging_in.load(Ordering::SeqCst)
    }

    /// Those who are being seen out count too.
    pub fn seated(&self) -> usize {
        self.counts.seated.load(Ordering::SeqCst)
    }
}

impl Permit {
    pub fn sit_down(&self) {
        if !self.is_seated.swap(true, Ordering::SeqCst) {
            self.counts.seated.fetch_add(1, Ordering::SeqCst);
            self.counts.logging_in.fetch_sub(1, Ordering::SeqCst);
        }
    }

    pub fn may_guess(&self, now: Instant) -> bool {
        self.with_caller(|caller| caller.failures).take(limits::FAILED_LOGINS, now)
    }

    pub fn note_failure(&self, now: Instant) {
        self.with_caller(|caller| caller.failures.take(limits::FAILED_LOGINS, now));
    }

    pub fn may_register(&self, now: Instant) -> bool {
        self.origin.is_loopback()
            || self.with_caller(|caller| caller.registrations.take(limits::REGISTRATIONS, now))
    }

    fn with_caller<R>(&self, work: impl FnOnce(&mut Caller) -> R) -> R {
        work(lock(&self.counts.callers).by_address.entry(self.origin).or_default())
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.with_caller(|caller| caller.open -= 1);
        let count = if *self.is_seated.get_mut() { &self.counts.seated } else { &self.counts.logging_in };
        count.fetch_sub(1, Ordering::SeqCst);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(text: &str) -> IpAddr {
        text.parse().unwrap()
    }

    #[test]
    fn a_bucket_gives_its_burst_and_then_one_in_each_interval() {
        let (mut bucket, start, rate) = (Bucket::default(), Instant::now(), (3, Duration::from_secs(2)));
        let mut taken =
            |seconds| (0..9).filter(|_| bucket.take(rate, start + Duration::from_secs(seconds))).count();
        assert_eq!([0, 1, 2, 6, 600].map(&mut taken), [3, 0, 1, 2, 3]);
    }

    /// Tries `REGISTRATIONS` and `FAILED_LOGINS`.
    #[test]
    fn limits_for_an_address_spare_loopback_but_for_failed_logins() {
        let (admission, now) = (Admission::new(2), Instant::now());
        let admit = |text| admission.admit(address(text), now);
        for same in
            [["192.0.2.1", "::ffff:192.0.2.1", "192.0.2.1"], ["2001:db8::1", "2001:db8::2", "2001:db8::3"]]
        {
            assert_eq!(same.map(admit).map(|permit| permit.err()), [None, None, Some(Cause::Crowded)]);
        }
        let comings = (0..9).filter(|_| admit("192.0.2.2").is_ok()).count();
        let (far, near) =
            (admit("192.0.2.3").unwrap(), ["127.0.0.1", "127.0.0.2", "::1"].map(|it| admit(it).unwrap()));
        let registrations =
            [&far, &near[0]].map(|permit| (0..500).filter(|_| permit.may_register(now)).count() as u32);
        assert_eq!((comings, registrations), (4, [limits::REGISTRATIONS.0, 500]));

        for _ in 0..limits::FAILED_LOGINS.0 {
            assert!(near[0].may_guess(now));
            near[0].note_failure(now);
        }
        assert!(near.iter().all(|permit| !permit.may_guess(now)) && far.may_guess(now));
        assert!(near[1].may_guess(now + limits::FAILED_LOGINS.1));
    }

    /// Tries `LOGGING_IN`.
    #[test]
    fn those_who_never_log_in_are_bounded_and_addresses_are_forgotten() {
        let (admission, now) = (Admission::new(1), Instant::now());
        let admit =
            |number: u128| admission.admit(Ipv6Addr::from_bits(0x2001_0db8 << 96 | number << 64).into(), now);
        let passes: Vec<_> = (0..2000).filter_map(|number| admit(number).ok()).collect();
        assert_eq!(passes.len(), limits::LOGGING_IN);
        passes[0].sit_down();
        assert!(admit(5000).is_ok());
        drop(passes);
        drop(admission.admit(address("::1"), now + Duration::from_secs(3600)));
        assert_eq!(
            (lock(&admission.counts.callers).by_address.len(), admission.logging_in(), admission.seated()),
            (1, 0, 0)
        );
    }

    /// Tries `ADDRESSES` and `CONNECTION_INTERVAL`.
    #[test]
    fn so_many_addresses_are_counted_and_each_may_come_again_after_an_interval() {
        let (admission, now) = (Admission::new(1), Instant::now());
        let admits = |number, at| admission.admit(std::net::Ipv4Addr::from_bits(number).into(), at).is_ok();
        assert_eq!(
            (0..=limits::ADDRESSES as u32).filter(|&number| admits(number, now)).count(),
            limits::ADDRESSES
        );
        let later = now + limits::CONNECTION_INTERVAL;
        assert_eq!(
            [now, now, later - Duration::from_nanos(1), later].map(|at| admits(0, at)),
            [true, false, false, true]
        );
    }
}
