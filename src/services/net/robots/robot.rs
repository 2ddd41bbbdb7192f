//! One robot: its visits, its schedule, and its share of the tally.

use super::brain::Brain;
use super::{GRACE, Swarm};
use crate::engine::game::PersonKey;
use crate::engine::world::Rng;
use crate::runtime::primitives::lock;
use crate::services::net::link::{Failure, Link};
use crate::services::net::protocol::{Credentials, ToClient, ToServer, Update, Welcome};
use crate::services::net::tick_of;
use crate::services::net::wire::Fault;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;
use tokio::time::{Instant, sleep, sleep_until};

/// Orders that may await their replies. A server that has paused gets no more.
const MOST_PENDING: usize = 4096;

pub(super) async fn live(swarm: Arc<Swarm>, number: usize) {
    let mut rng = Rng::new(swarm.settings.seed).keyed(number as u64);
    let credentials = swarm.settings.password.clone().map_or(Credentials::Guest, |password| {
        Credentials::Register { name: format!("robot{}", number + 1).into(), password }
    });
    let (mut has_tried, mut has_joined) = (false, false);
    while !swarm.is_over(Instant::now()) {
        let turn = swarm.joining.acquire().await;
        let entered = swarm.dialler.enter(credentials.clone()).await;
        drop(turn);
        match &entered {
            Ok(_) => {
                let report = &mut lock(&swarm.tally).report;
                report.connected += usize::from(!std::mem::replace(&mut has_joined, true));
                report.visits += 1;
            }
            Err(failure) => swarm.note(failure.clone()),
        }
        swarm.tried.fetch_add(usize::from(!std::mem::replace(&mut has_tried, true)), Ordering::SeqCst);
        let visit = match entered {
            Ok((link, welcome)) => {
                let mut visit = Visit::new(&swarm, link, &welcome, number, &mut rng);
                visit.play().await.inspect_err(|failure| swarm.note(failure.clone()))
            }
            Err(failure) => Err(failure),
        };
        match visit {
            Ok(()) => {}
            // At different times, or all would knock at once.
            Err(failure) if failure.passes() => {
                sleep(Duration::from_millis(rng.between(250, 1250).into())).await
            }
            Err(_) => return,
        }
    }
}

struct Visit<'a> {
    swarm: &'a Swarm,
    link: Link,
    brain: Brain,
    tick: Duration,
    /// When the next order is.
    due: Instant,
    leaves: Option<Instant>,
    sent: u32,
    /// When each order that has no reply yet was due. The last is number `sent`.
    pending: VecDeque<Instant>,
    /// The bytes each way that have been looked at.
    counted: [u64; 2],
}

impl<'a> Visit<'a> {
    fn new(swarm: &'a Swarm, link: Link, welcome: &Welcome, number: usize, rng: &mut Rng) -> Self {
        let (now, tick) = (Instant::now(), tick_of(welcome.tick_us));
        Self {
            swarm,
            link,
            tick,
            // Robots know nothing of when the server ticks, so their orders fall evenly over a tick.
            due: now + tick * rng.below(1000) / 1000,
            leaves: swarm.settings.stay.map(|stay| now + stay * rng.between(500, 1500) / 1000),
            brain: Brain::new(PersonKey(welcome.key), number, rng.keyed(welcome.key.into())),
            sent: 0,
            pending: VecDeque::new(),
            counted: [0; 2],
        }
    }

    async fn play(&mut self) -> Result<(), Failure> {
        let lag = self.swarm.settings.lag;
        let (mut timer, mut is_leaving) = (std::pin::pin!(sleep_until(self.due)), false);
        while !is_leaving || !self.pending.is_empty() {
            tokio::select! {
                biased;
                () = &mut timer => {
                    if is_leaving {
                        break;
                    }
                    is_leaving = self.swarm.is_over(self.due) || self.leaves.is_some_and(|leaves| self.due >= leaves);
                    if is_leaving {
                        self.due += GRACE + 2 * (lag.delay + lag.jitter);
                    } else {
                        self.send_order();
                    }
                    timer.as_mut().reset(self.due);
                }
                message = self.link.receive() => match message? {
                    ToClient::Update(update) => self.take(&update).ok_or(Fault::Garbage)?,
                    ToClient::Quests(quests) => self.brain.take_quests(&quests),
                    ToClient::Ping(ping) => self.tick = tick_of(ping.tick_us),
                    _ => {}
                },
            }
        }
        Ok(())
    }

    fn send_order(&mut self) {
        if self.pending.len() < MOST_PENDING {
            self.sent = self.sent.wrapping_add(1);
            self.link.send(ToServer::Order(self.sent, self.brain.choose()));
            self.pending.push_back(self.due);
        }
        self.due += self.tick;
    }

    fn take(&mut self, update: &Update) -> Option<()> {
        let (now, things) = (Instant::now(), self.brain.see(update)?);
        let (tally, later) = (&mut *lock(&self.swarm.tally), self.sent.wrapping_sub(update.order) as usize);
        while self.pending.len() > later {
            let due = self.pending.pop_front()?;
            if self.swarm.measures(due) {
                tally.latency_us.saturating_record((now - due).as_micros() as u64);
                *(if self.pending.len() == later {
                    &mut tally.report.replies
                } else {
                    &mut tally.report.replaced
                }) += 1;
            }
        }
        let bytes = [self.link.wire.bytes_sent, self.link.wire.bytes_received];
        let before = std::mem::replace(&mut self.counted, bytes);
        if self.swarm.measures(now) {
            tally.report.bytes_sent += bytes[0] - before[0];
            tally.report.bytes_received += bytes[1] - before[1];
            (tally.views, tally.things) = (tally.views + 1, tally.things + things as u64);
            tally.ticks += if tally.frame > 0 { update.frame.saturating_sub(tally.frame) } else { 0 };
        }
        tally.frame = tally.frame.max(update.frame);
        Some(())
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        let mut tally = lock(&self.swarm.tally);
        for due in self.pending.iter().filter(|&&due| self.swarm.measures(due)) {
            tally.latency_us.saturating_record(due.elapsed().as_micros() as u64);
            tally.report.unanswered += 1;
        }
    }
}
