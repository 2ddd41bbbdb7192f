//! What the host sees of its server, and what it can do to it.

use super::Hub;
use super::gateway::Mail;
use crate::engine::game::PersonKey;
use crate::limits;
use crate::runtime::primitives::lock;
use crate::services::net::protocol::{Bye, Cause, Channel, Post};
use crate::services::net::text;
use crate::services::net::text::Text;
use crate::services::net::tls::Fingerprint;
use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};
use std::time::Duration;

/// It may outlive its host.
#[derive(Clone)]
pub struct HostHandle(pub(super) Arc<Hub>);

#[derive(Clone, Debug)]
pub struct HostStatus {
    pub address: SocketAddr,
    pub fingerprint: Fingerprint,
    /// Until there is an admin.
    pub admin_token: Option<String>,
    pub takes_guests: bool,
    /// Fewer than were asked for, if the system allows too few open files.
    pub most_clients: usize,
    pub accounts: usize,
    pub ticks: u64,
    /// Ticks that began more than half a tick late.
    pub overruns: u64,
    /// By key: accounts and then guests, each from the oldest.
    pub connections: Vec<Connection>,
    /// How many were dropped or turned away, for each reason.
    pub drops: Vec<(Cause, u64)>,
    /// Why the accounts are not reaching the disk, while they are not.
    pub problem: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Connection {
    pub key: PersonKey,
    pub name: Text,
    pub address: SocketAddr,
    pub is_admin: bool,
    pub age: Duration,
    /// The latest ping's round trip.
    pub latency: Option<Duration>,
    /// Of messages, without what TLS and TCP add.
    pub bytes_sent: u64,
    pub bytes_received: u64,
}

/// A line for the host: a login, or a drop with its reason. Guests come and go without one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    /// Counts from 1.
    pub number: u64,
    pub text: String,
}

#[derive(Default)]
pub(super) struct ServerLog {
    notices: VecDeque<Notice>,
    drops: BTreeMap<Cause, u64>,
}

/// How the ticks are going. Nothing is ordered by these, so they are read and written relaxed.
#[derive(Default)]
pub(super) struct TickMeter {
    tick_us: AtomicU32,
    pub paused: AtomicBool,
    pub ticks: AtomicU64,
    pub overruns: AtomicU64,
}

impl TickMeter {
    pub fn new(rate: u32) -> Self {
        Self { tick_us: (1_000_000 / rate.max(1)).into(), ..Self::default() }
    }

    pub fn tick_us(&self) -> u32 {
        self.tick_us.load(Ordering::Relaxed)
    }

    pub fn tick(&self) -> Duration {
        Duration::from_micros(self.tick_us().into())
    }

    pub fn rate(&self) -> u32 {
        1_000_000 / self.tick_us()
    }

    pub fn is_paused(&self) -> bool {
        self.paused.load(Ordering::Relaxed)
    }
}

impl Hub {
    pub fn notice(&self, text: String) {
        let notices = &mut lock(&self.log).notices;
        let number = notices.back().map_or(1, |last| last.number + 1);
        if notices.len() == limits::LOG_LINES {
            notices.pop_front();
        }
        notices.push_back(Notice { number, text });
    }

    pub fn note_drop(&self, who: &str, bye: &Bye) {
        if bye.cause != Cause::ShuttingDown {
            *lock(&self.log).drops.entry(bye.cause).or_default() += 1;
            self.notice(format!("dropped {who}: {}", bye.text));
        }
    }

    /// To the host, and on the news.
    pub fn announce(&self, text: &str) {
        self.notice(text.into());
        _ = self.to_gateway.try_send(Mail::Post(Channel::News, news(text)));
    }
}

pub(super) fn news(text: &str) -> Post {
    Post { time: text::now(), from: Text::default(), text: text.into() }
}

impl HostHandle {
    /// It waits for no frame and no disk.
    pub fn status(&self) -> HostStatus {
        let hub = &self.0;
        let seats: Vec<_> = lock(&hub.seats).values().cloned().collect();
        let connections = seats.iter().map(|seat| Connection {
            key: seat.key,
            name: seat.name.clone(),
            address: seat.address,
            is_admin: seat.is_admin(),
            age: seat.since.elapsed(),
            latency: Some(Duration::from_micros(seat.meters.latency_us.load(Ordering::Relaxed).into()))
                .filter(|latency| !latency.is_zero()),
            bytes_sent: seat.meters.bytes_sent.load(Ordering::Relaxed),
            bytes_received: seat.meters.bytes_received.load(Ordering::Relaxed),
        });
        let (admin_token, backups) = (lock(&hub.admin_token).clone(), hub.records.backups());
        let drops = lock(&hub.log).drops.iter().map(|(&cause, &count)| (cause, count)).collect();
        HostStatus {
            address: hub.address,
            fingerprint: hub.fingerprint.clone(),
            admin_token,
            takes_guests: hub.settings.guests,
            most_clients: hub.settings.most_clients,
            accounts: backups.accounts,
            ticks: hub.ticks.ticks.load(Ordering::Relaxed),
            overruns: hub.ticks.overruns.load(Ordering::Relaxed),
            connections: connections.collect(),
            drops,
            problem: backups.problem,
        }
    }

    /// As in the status.
    pub fn problem(&self) -> Option<String> {
        self.0.records.backups().problem
    }

    /// The latest, of those whose number is above `after`.
    pub fn notices(&self, after: u64) -> Vec<Notice> {
        lock(&self.0.log).notices.iter().filter(|notice| notice.number > after).cloned().collect()
    }

    pub fn kick(&self, key: PersonKey) {
        lock(&self.0.seats).get(&key).into_iter().for_each(|seat| seat.dismiss(Cause::Kicked.into()));
    }

    /// For whoever paces the frames, when that pace changes. Clients glide and send by it.
    pub fn set_tick_rate(&self, rate: f64) {
        let micros = (1e6 / rate.clamp(0.001, limits::TICK_RATE.into())) as u32;
        self.0.ticks.tick_us.store(micros.max(1), Ordering::Relaxed);
    }

    /// By the admin. Whoever owns the host then stops it, and saves the world.
    pub fn shutdown_asked(&self) -> bool {
        self.0.shutdown_asked.load(Ordering::SeqCst)
    }
}
