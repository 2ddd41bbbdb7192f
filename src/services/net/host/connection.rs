//! A client that is logged in: what it may ask and how often, its pings, and its time.

use super::door::{Ending, Stream, ending_of};
use super::gateway::Mail;
use super::rate::{Bucket, Permit};
use super::seat::Seat;
use super::{Hub, passwords};
use crate::limits;
use crate::runtime::primitives::lock;
use crate::services::net::protocol::{
    Bye, Cause, Channel, Ping, Post, Question, ToClient, ToServer, Welcome,
};
use crate::services::net::text::{Secret, Text};
use crate::services::net::{text, tls};
use ring::digest::{SHA256, digest};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use tokio::sync::watch;
use tokio::time::MissedTickBehavior;

const PING_PACE: Duration = Duration::from_secs(2);
const WALLS_PIECE_BYTES: usize = 16 << 10;
const TIME_WARNING: Duration = Duration::from_secs(300);

struct Connection<'a> {
    hub: &'a Arc<Hub>,
    wire: &'a mut Stream,
    seat: Arc<Seat>,
    permit: &'a Permit,
    newest_walls: watch::Receiver<Arc<Vec<u8>>>,
    /// Those that are being sent, and how many of their bytes have been.
    walls: Option<(Arc<Vec<u8>>, usize)>,
    /// The nonce that is awaited, and when it was sent.
    ping: Option<(u32, Instant)>,
    last_heard: Instant,
    /// The time up to which the account has been charged.
    charged: Instant,
    is_warned: bool,
    messages: Bucket,
    questions: Bucket,
    radio: Bucket,
}

pub(super) async fn serve(hub: &Arc<Hub>, wire: &mut Stream, seat: Arc<Seat>, permit: &Permit) -> Ending {
    let mut connection = Connection {
        hub,
        wire,
        permit,
        newest_walls: hub.packed_walls.clone(),
        walls: None,
        ping: None,
        last_heard: seat.since,
        charged: seat.since,
        is_warned: false,
        messages: Bucket::default(),
        questions: Bucket::default(),
        radio: Bucket::default(),
        seat,
    };
    connection.welcome();
    let Err(ending) = connection.run().await;
    connection.leave(&ending);
    ending
}

impl Connection<'_> {
    fn welcome(&mut self) {
        let Seat { key, name, address, .. } = &*self.seat;
        let (is_admin, tick_us) = (self.seat.is_admin(), self.hub.ticks.tick_us());
        self.wire.queue(&ToClient::Welcome(Welcome {
            key: key.0,
            name: name.clone(),
            is_admin,
            tick_us,
            time: text::now(),
        }));
        self.newest_walls.mark_changed();
        if !text::is_guest(*key) {
            self.seat.post(&ToClient::Attacks(self.hub.records.show_attacks(*key)));
            self.hub.notice(format!("{name} logged in from {address}"));
        }
    }

    async fn run(&mut self) -> Result<std::convert::Infallible, Ending> {
        let mut beats = tokio::time::interval(PING_PACE.min(self.hub.settings.patience / 4));
        beats.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            if let Some(ending) = self.seat.ending() {
                return Err(ending.clone());
            }
            if self.wire.outgoing.is_empty() {
                self.seat.take_output(&mut self.wire.outgoing);
                self.queue_walls();
            }
            tokio::select! {
                biased;
                message = self.wire.next() => match message.map_err(ending_of)? {
                    Some(message) => self.take(message).await?,
                    None => self.seat.meters.bytes_sent.store(self.wire.bytes_sent, Ordering::Relaxed),
                },
                () = self.seat.wake.notified() => {}
                _ = beats.tick() => self.beat()?,
            }
        }
    }

    /// One piece at a time, between the updates. A newer map waits until this one is whole.
    fn queue_walls(&mut self) {
        if self.walls.is_none() && self.newest_walls.has_changed().unwrap_or(false) {
            self.walls = Some((self.newest_walls.borrow_and_update().clone(), 0));
        }
        let Some((walls, offset)) = self.walls.take() else { return };
        let end = walls.len().min(offset + WALLS_PIECE_BYTES);
        let bytes = walls[offset..end].to_vec();
        self.wire.queue(&ToClient::Walls { offset: offset as u32, total: walls.len() as u32, bytes });
        self.walls = (end < walls.len()).then_some((walls, end));
    }

    async fn take(&mut self, message: ToServer) -> Result<(), Bye> {
        let now = Instant::now();
        self.last_heard = now;
        self.seat.meters.bytes_received.store(self.wire.bytes_received, Ordering::Relaxed);
        let each_second = 2 * self.hub.settings.tick_rate.max(self.hub.ticks.rate()) + limits::SPARE_MESSAGES;
        if !self
            .messages
            .take((each_second * limits::BURST_SECONDS, Duration::from_secs(1) / each_second), now)
        {
            return Err(Cause::Flood.into());
        }
        match message {
            ToServer::Hello { .. } | ToServer::Enter(_) => return Err(Cause::Garbage.into()),
            ToServer::Pong(nonce) => {
                let (_, sent) = self.ping.take_if(|ping| ping.0 == nonce).ok_or(Cause::Garbage)?;
                self.seat.meters.latency_us.store((now - sent).as_micros().max(1) as u32, Ordering::Relaxed);
            }
            ToServer::Order(number, order) => lock(&self.seat.inbox).add_order(number, order),
            ToServer::Fly(None) => lock(&self.seat.inbox).course = Some(None),
            _ if !self.questions.take(limits::QUESTIONS, now) => self.seat.tell("Not so fast."),
            ToServer::Fly(destination) => lock(&self.seat.inbox).course = Some(destination),
            ToServer::Ask(Question::Rankings) => lock(&self.seat.inbox).wants_rankings = true,
            ToServer::Ask(Question::Diagnostics) => lock(&self.seat.inbox).wants_diagnostics = true,
            ToServer::Ask(Question::Attacks) => {
                self.seat.post(&ToClient::Attacks(self.hub.records.show_attacks(self.seat.key)));
            }
            ToServer::Radio(text) => self.talk(&text, now),
            ToServer::ClaimAdmin(token) => match self.claim_admin(token).await {
                Ok(()) => self.seat.post(&ToClient::MadeAdmin),
                Err(refusal) => self.seat.tell(refusal),
            },
            ToServer::ChangePassword { old, new } => {
                match passwords::change(self.hub, &self.seat, self.permit, old, new).await {
                    Ok(()) => self.seat.post(&ToClient::PasswordChanged),
                    Err(refusal) => self.seat.tell(&refusal),
                }
            }
            ToServer::ResetPassword { name, new } => {
                let reset = passwords::reset(self.hub, &self.seat, name.clone(), new).await;
                self.seat.tell(&reset.err().unwrap_or_else(|| format!("{name} has the new password now.")));
            }
            ToServer::ShutDown if self.seat.is_admin() => {
                self.hub.announce(&format!("{} has shut the server down", self.seat.name));
                self.hub.shutdown_asked.store(true, Ordering::SeqCst);
            }
            ToServer::ShutDown => self.seat.tell("Only the admin can shut the server down."),
        }
        Ok(())
    }

    fn talk(&mut self, text: &Text, now: Instant) {
        let text: String = text.trim().chars().take(limits::RADIO_CHARS).collect();
        let post = Post { time: text::now(), from: self.seat.name.clone(), text: text.into() };
        // Half of the gateway's mail is kept for those who arrive.
        let has_room = self.radio.take(limits::RADIO, now) && self.hub.to_gateway.len() < limits::MAIL / 2;
        if !post.text.is_empty()
            && (!has_room || self.hub.to_gateway.try_send(Mail::Post(Channel::Radio, post)).is_err())
        {
            self.seat.tell("That was not sent. Wait a moment between messages.");
        }
    }

    async fn claim_admin(&mut self, given: Secret) -> Result<(), &'static str> {
        if text::is_guest(self.seat.key) {
            return Err("A guest cannot be the admin. Make an account first.");
        }
        if !self.permit.may_guess(Instant::now()) {
            return Err("Too many tries have failed. Wait a minute.");
        }
        // Comparing digests takes no longer for a guess that begins right.
        let hash = |token: &str| digest(&SHA256, token.trim().as_bytes());
        let token = match &mut *lock(&self.hub.admin_token) {
            None => return Err("The server has its admin already."),
            token => token.take_if(|token| hash(token).as_ref() == hash(&given.0).as_ref()),
        };
        if token.is_none() {
            self.permit.note_failure(Instant::now());
            return Err("That is not the token.");
        }
        let (records, key) = (self.hub.records.clone(), self.seat.key);
        if !matches!(tokio::task::spawn_blocking(move || records.make_admin(key)).await, Ok(Ok(()))) {
            *lock(&self.hub.admin_token) = token;
            return Err("The server cannot write to its disk.");
        }
        self.seat.admin.store(true, Ordering::SeqCst);
        self.hub.announce(&format!("{} is the admin", self.seat.name));
        Ok(())
    }

    fn beat(&mut self) -> Result<(), Bye> {
        let (time_left, patience) = (self.charge(), self.hub.settings.patience);
        match time_left {
            Some(Duration::ZERO) => return Err(Cause::TimeUp.into()),
            Some(left) if left <= TIME_WARNING && !std::mem::replace(&mut self.is_warned, true) => {
                self.seat.tell(&format!("Your time is up in {}.", text::span(left.as_secs())));
            }
            _ => {}
        }
        match self.ping {
            Some((_, sent)) if sent.elapsed() < patience => {}
            // It talks, but has not read as far as the ping.
            Some(_) if self.last_heard.elapsed() < patience / 2 => return Err(Cause::Slow.into()),
            Some(_) => return Err(Cause::Silent.into()),
            None => {
                let nonce = u32::from_le_bytes(tls::random());
                self.ping = Some((nonce, Instant::now()));
                self.wire.queue(&ToClient::Ping(Ping {
                    nonce,
                    tick_us: self.hub.ticks.tick_us(),
                    is_paused: self.hub.ticks.is_paused(),
                    latency_us: Some(self.seat.meters.latency_us.load(Ordering::Relaxed))
                        .filter(|&it| it > 0),
                    seconds_left: time_left.map(|left| left.as_secs() as u32),
                }));
            }
        }
        Ok(())
    }

    /// Books the time since the last call, and gives what is left.
    fn charge(&mut self) -> Option<Duration> {
        let (key, limit) = (self.seat.key, self.hub.settings.daily_limit);
        if text::is_guest(key) {
            return limit.map(|limit| limit.saturating_sub(self.seat.since.elapsed()));
        }
        let since = std::mem::replace(&mut self.charged, Instant::now());
        self.hub.records.charge(key, self.charged - since);
        self.hub.records.time_left(key, limit)
    }

    fn leave(&mut self, ending: &Ending) {
        self.charge();
        self.seat.end(ending.clone());
        let mut seats = lock(&self.hub.seats);
        if seats.get(&self.seat.key).is_some_and(|seat| Arc::ptr_eq(seat, &self.seat)) {
            seats.remove(&self.seat.key);
        }
        drop(seats);
        if ending.is_none() && !text::is_guest(self.seat.key) {
            self.hub.notice(format!("{} logged off", self.seat.name));
        }
    }
}
