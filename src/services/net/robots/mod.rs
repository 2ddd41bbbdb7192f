//! Robots over real connections, for load.
//!
//! Each sends one order a tick on a schedule that nothing shifts, and an order's latency counts from
//! the time at which it was due. So a stall of the server, or of the robots, shows in every order
//! that it held up.

mod brain;
mod robot;

use super::link::{Dialler, Failure, Lag};
use super::pins::Trust;
use super::tls::Fingerprint;
use crate::error::{Error, Result};
use crate::runtime::primitives::lock;
use hdrhistogram::Histogram;
use serde::Serialize;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep};

/// Handshakes that are under way at once.
const JOINING: usize = 32;
/// How long the last orders' replies are waited for, besides the lag.
const GRACE: Duration = Duration::from_secs(2);
const LOOK_PACE: Duration = Duration::from_millis(20);

#[derive(Clone, Debug)]
pub struct Settings {
    pub address: String,
    pub count: usize,
    /// Counted from when all have joined.
    pub duration: Duration,
    pub trust: Trust,
    pub lag: Lag,
    /// After about so long, a robot leaves and a new one takes its place.
    pub stay: Option<Duration>,
    pub seed: u64,
    /// With it they are not guests, but log in as `robot1`, `robot2` and so on, making those accounts if need be.
    pub password: Option<crate::services::net::Secret>,
}

/// Of the orders that were due in the measured time.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    pub count: usize,
    /// Robots that got in.
    pub connected: usize,
    /// Connections that were made in all.
    pub visits: u64,
    pub seconds: f64,
    pub requests: u64,
    /// Orders that ran and were answered.
    pub replies: u64,
    /// Orders that a newer one replaced before their tick. Their latency ends with its reply.
    pub replaced: u64,
    /// Their latency ends when the waiting did.
    pub unanswered: u64,
    pub latency_ms: Latency,
    /// As the server's frame counter went.
    pub ticks_per_second: f64,
    pub things_in_view: f64,
    pub bytes_sent: u64,
    pub bytes_received: u64,
    /// Connections that were refused or lost, by the reason.
    pub failures: BTreeMap<String, u64>,
    #[serde(skip)]
    pub newly_pinned: Option<Fingerprint>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Latency {
    pub p50: f64,
    pub p90: f64,
    pub p99: f64,
    pub max: f64,
}

struct Swarm {
    settings: Settings,
    dialler: Dialler,
    joining: Semaphore,
    /// Robots whose first try at joining has ended, one way or the other.
    tried: AtomicUsize,
    start: OnceLock<Instant>,
    end: OnceLock<Instant>,
    tally: Mutex<Tally>,
}

struct Tally {
    report: Report,
    latency_us: Histogram<u64>,
    views: u64,
    things: u64,
    /// The newest frame that anyone has been told of, and by how much that has gone up.
    frame: u64,
    ticks: u64,
    /// What has gone wrong for the first time, and is yet to be said.
    news: Vec<Failure>,
}

impl Swarm {
    fn measures(&self, time: Instant) -> bool {
        self.start.get().is_some_and(|&start| time >= start) && !self.is_over(time)
    }

    fn is_over(&self, time: Instant) -> bool {
        self.end.get().is_some_and(|&end| time >= end)
    }

    fn note(&self, failure: Failure) {
        let Tally { report, news, .. } = &mut *lock(&self.tally);
        let count = report.failures.entry(failure.to_string()).or_default();
        news.extend((*count == 0).then_some(failure));
        *count += 1;
    }

    /// Until `is_done`, or until the user has had enough.
    async fn watch(
        &self,
        is_done: impl Fn() -> bool,
        interrupted: &dyn Fn() -> bool,
        say: &dyn Fn(&Failure),
    ) {
        while !is_done() && !interrupted() {
            sleep(LOOK_PACE).await;
            let news = std::mem::take(&mut lock(&self.tally).news);
            news.iter().for_each(say);
        }
    }

    fn report(&self, seconds: f64) -> Report {
        let tally = lock(&self.tally);
        let [p50, p90, p99, max] =
            [0.5, 0.9, 0.99, 1.0].map(|share| tally.latency_us.value_at_quantile(share) as f64 / 1e3);
        Report {
            count: self.settings.count,
            seconds,
            requests: tally.latency_us.len(),
            latency_ms: Latency { p50, p90, p99, max },
            ticks_per_second: tally.ticks as f64 / seconds.max(1e-3),
            things_in_view: tally.things as f64 / tally.views.max(1) as f64,
            newly_pinned: self.dialler.newly_pinned(),
            ..tally.report.clone()
        }
    }
}

/// Fails only if the first robot cannot get in. `say` hears of each kind of failure once.
pub fn run(settings: Settings, interrupted: &dyn Fn() -> bool, say: &dyn Fn(&Failure)) -> Result<Report> {
    let room = super::make_room_for(settings.count);
    if room < settings.count {
        return Err(Error::refused(format!("the system's limit on open files allows only {room} robots")));
    }
    let latency_us = Histogram::new_with_max(1 << 40, 3).expect("the bounds are constants");
    let swarm = Arc::new(Swarm {
        dialler: Dialler::new(&settings.address, settings.trust.clone(), settings.lag),
        settings,
        joining: Semaphore::new(JOINING),
        tried: AtomicUsize::new(0),
        start: OnceLock::new(),
        end: OnceLock::new(),
        tally: Tally {
            report: Report::default(),
            latency_us,
            views: 0,
            things: 0,
            frame: 0,
            ticks: 0,
            news: Vec::new(),
        }
        .into(),
    });
    super::runtime("robots")?.block_on(lead(&swarm, interrupted, say))
}

async fn lead(swarm: &Arc<Swarm>, interrupted: &dyn Fn() -> bool, say: &dyn Fn(&Failure)) -> Result<Report> {
    let Settings { count, duration, ref address, lag, .. } = swarm.settings;
    let has_tried = |count| move || swarm.tried.load(Ordering::SeqCst) >= count;
    // One goes ahead, so that a wrong address is one error and not a thousand.
    let mut robots = vec![tokio::spawn(robot::live(swarm.clone(), 0))];
    while !has_tried(1)() && !interrupted() {
        sleep(LOOK_PACE).await;
    }
    match lock(&swarm.tally).news.pop() {
        Some(Failure::Untrusted(error)) => return Err(error),
        Some(failure) => return Err(Error::failed(format!("cannot join {address}: {failure}"))),
        None => {}
    }
    robots.extend((1..count).map(|number| tokio::spawn(robot::live(swarm.clone(), number))));
    swarm.watch(has_tried(count), interrupted, say).await;
    let start = *swarm.start.get_or_init(Instant::now);
    swarm.watch(|| start.elapsed() + 2 * LOOK_PACE >= duration, interrupted, say).await;
    let end = *swarm
        .end
        .get_or_init(|| if interrupted() { Instant::now() } else { (start + duration).max(Instant::now()) });
    let deadline = end + 2 * GRACE + 2 * (lag.delay + lag.jitter);
    swarm
        .watch(|| robots.iter().all(|robot| robot.is_finished()) || Instant::now() > deadline, &|| false, say)
        .await;
    Ok(swarm.report((end - start).as_secs_f64()))
}
