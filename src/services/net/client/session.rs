//! The client's thread: it logs in, paces the orders, and comes back when the server does.

use super::{Shared, Standing, Tone};
use crate::engine::game::{Intent, Order};
use crate::limits;
use crate::runtime::primitives::lock;
use crate::services::net::link::{Dialler, Failure, Link};
use crate::services::net::protocol::{Credentials, ToClient, ToServer};
use crate::services::net::text::Secret;
use crate::services::net::wire::Fault;
use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until};

/// The wait before trying again doubles from the one to the other.
const RETRY: RangeInclusive<Duration> = Duration::from_millis(250)..=Duration::from_secs(4);

pub enum Wish {
    Order(Order),
    Hold(Option<Order>),
    Send(ToServer),
}

pub struct Session {
    shared: Arc<Shared>,
    wishes: mpsc::Receiver<Wish>,
    credentials: Credentials,
    admin_token: Option<Secret>,
    held: Option<Order>,
    /// What the server was asked to change the password to. Reconnecting takes it once that is done.
    new_password: Option<Secret>,
}

/// The orders of one connection.
#[derive(Default)]
struct Orders {
    waiting: VecDeque<Order>,
    sent: u32,
    /// Those that deploy or retrieve, by number, until their outcome has been told.
    awaited: VecDeque<(u32, Intent)>,
}

impl Session {
    pub(super) fn new(
        shared: Arc<Shared>,
        wishes: mpsc::Receiver<Wish>,
        credentials: Credentials,
        admin_token: Option<Secret>,
    ) -> Self {
        Self { shared, wishes, credentials, admin_token, held: None, new_password: None }
    }

    /// A first login that fails is not tried again: its address or its password is more likely wrong.
    pub async fn run(mut self, dialler: Dialler) {
        let (mut wait, mut has_played) = (*RETRY.start(), false);
        loop {
            let Some(entered) = self.offline(dialler.enter(self.credentials.clone())).await else { return };
            if let Some(key) = dialler.newly_pinned().filter(|_| !has_played) {
                self.shared.change(|model| {
                    model.say(Tone::Plain, format!("Pinned key: {key}"));
                    model.newly_pinned = Some(key);
                });
            }
            let failure = match entered {
                Ok((link, welcome)) => {
                    self.shared.change(|model| model.welcome(welcome));
                    (wait, has_played) = (*RETRY.start(), true);
                    let Err(failure) = self.play(link).await else { return };
                    failure
                }
                Err(failure) => failure,
            };
            let goes_on = has_played && failure.passes();
            self.tell(failure, goes_on);
            if !goes_on || self.offline(sleep(wait)).await.is_none() {
                return;
            }
            wait = (wait * 2).min(*RETRY.end());
        }
    }

    fn tell(&self, failure: Failure, goes_on: bool) {
        self.shared.change(|model| {
            if !goes_on {
                model.say(Tone::Warning, format!("Disconnected: {failure}."));
            } else if model.standing == Standing::Playing {
                model.say(Tone::Warning, format!("Disconnected: {failure}. Trying to reconnect."));
            }
            model.standing = if goes_on { Standing::Reconnecting(failure) } else { Standing::Ended(failure) };
        });
    }

    /// Awaits `work`, unless the client is dropped first. Keys that are pressed meanwhile do nothing later.
    async fn offline<T>(&mut self, work: impl Future<Output = T>) -> Option<T> {
        tokio::pin!(work);
        loop {
            tokio::select! {
                done = &mut work => return Some(done),
                wish = self.wishes.recv() => match wish? {
                    Wish::Hold(order) => self.held = order,
                    Wish::Order(_) => {}
                    Wish::Send(_) => self.shared.change(|model| model.say(Tone::Warning, "Not connected.")),
                },
            }
        }
    }

    /// Ends well only when the client is dropped.
    async fn play(&mut self, mut link: Link) -> Result<(), Failure> {
        let (mut orders, mut due) = (Orders::default(), Instant::now());
        self.admin_token.take().into_iter().for_each(|token| link.send(ToServer::ClaimAdmin(token)));
        loop {
            tokio::select! {
                message = link.receive() => self.take(message?, &mut orders).ok_or(Fault::Garbage)?,
                wish = self.wishes.recv() => match wish {
                    None => return Ok(()),
                    Some(Wish::Order(order)) => orders.add(order),
                    Some(Wish::Hold(order)) => self.held = order,
                    Some(Wish::Send(message)) => {
                        if let ToServer::ChangePassword { new, .. } = &message {
                            self.new_password = Some(new.clone());
                        }
                        link.send(message);
                    }
                },
                () = sleep_until(due), if self.held.is_some() || !orders.waiting.is_empty() => {
                    let order = orders.waiting.pop_front().or(self.held);
                    order.into_iter().for_each(|order| link.send(orders.number(order)));
                    // In a run of orders, a timer's lateness must not add up.
                    let (now, tick) = (Instant::now(), lock(&self.shared.0).0.tick);
                    due = if now < due + tick / 2 { due + tick } else { now + tick };
                }
            }
        }
    }

    fn take(&mut self, message: ToClient, orders: &mut Orders) -> Option<()> {
        if let (
            ToClient::PasswordChanged,
            Credentials::Login { password, .. } | Credentials::Register { password, .. },
        ) = (&message, &mut self.credentials)
        {
            *password = self.new_password.clone()?;
        }
        let done = if let ToClient::Update(update) = &message { update.order } else { 0 };
        self.shared.change(|model| {
            let before = model.guards;
            model.take(message, std::time::Instant::now())?;
            while let Some((_, intent)) = orders.awaited.pop_front_if(|(number, _)| *number <= done) {
                model.say(Tone::Plain, outcome(intent, before, model.guards));
            }
            Some(())
        })
    }
}

impl Orders {
    fn add(&mut self, order: Order) {
        let repeats = self.waiting.back() == Some(&order);
        if !repeats && self.waiting.len() < limits::WAITING_ORDERS {
            self.waiting.push_back(order);
        }
    }

    fn number(&mut self, order: Order) -> ToServer {
        self.sent += 1;
        if matches!(order.intent, Intent::Deploy | Intent::Retrieve)
            && self.awaited.len() < limits::WAITING_ORDERS
        {
            self.awaited.push_back((self.sent, order.intent));
        }
        ToServer::Order(self.sent, order)
    }
}

fn outcome(intent: Intent, before: u32, after: u32) -> String {
    match intent {
        Intent::Deploy if after > before => {
            format!("Deployed {} life. Your guards hold {after}.", after - before)
        }
        Intent::Deploy => {
            "Nothing deployed: that takes life to spare, and room for your guard on this square.".into()
        }
        _ if after < before => format!("Retrieved {} life. Your guards hold {after}.", before - after),
        _ => "Nothing retrieved: that takes a guard of yours on this square, and room for more life.".into(),
    }
}
