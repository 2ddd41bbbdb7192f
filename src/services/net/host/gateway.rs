//! The network's part in a frame: one pass over the clients before it, and their replies after it.

use super::backup_writer::{BackupQueue, Entry};
use super::board::MessageBoard;
use super::rankings::Table;
use super::seat::Seat;
use super::status::news;
use super::visitor::Visitor;
use super::{Hub, diagnostics};
use crate::engine::game::{Game, Hit, Identity, Order, Passage, Person, PersonKey, Sight};
use crate::engine::server::{Change, Gateway, Pilot, Planner, Server};
use crate::engine::world::Map;
use crate::limits;
use crate::runtime::primitives::lock;
use crate::services::net::protocol::{Attack, Cause, Channel, Post, QuestSite, ToClient};
use crate::services::net::text;
use crate::services::net::text::Text;
use crossbeam::channel::Receiver;
use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};
use std::time::Instant;
use tokio::sync::watch;

pub enum Mail {
    Arrival(Arc<Seat>),
    Post(Channel, Post),
}

/// The frame's own copy of the accounts' names, so that it never takes the records' lock.
#[derive(Default)]
pub(super) struct Names(HashMap<PersonKey, Text>);

impl Names {
    pub fn of_account(&self, key: PersonKey) -> Option<&Text> {
        if text::is_guest(key) { None } else { self.0.get(&key) }
    }

    pub fn of(&self, key: PersonKey) -> Text {
        self.of_account(key).cloned().unwrap_or_else(|| text::name_by_key(key))
    }
}

pub(super) struct NetworkGateway {
    hub: Arc<Hub>,
    mail: Receiver<Mail>,
    queue: BackupQueue,
    maps: watch::Sender<Arc<Map>>,
    planner: Planner,
    visitors: BTreeMap<PersonKey, Visitor>,
    names: Names,
    boards: [MessageBoard; 2],
    rankings: Table,
    quests: Vec<QuestSite>,
    quests_edition: u64,
    /// Summed by the first worker that needs it in a frame.
    guards: OnceLock<HashMap<PersonKey, u32>>,
    /// When the last tick began, unless the server has paused since.
    last_tick: Option<Instant>,
    is_closed: bool,
}

impl NetworkGateway {
    pub fn new(
        hub: Arc<Hub>,
        mail: Receiver<Mail>,
        queue: BackupQueue,
        maps: watch::Sender<Arc<Map>>,
    ) -> Self {
        Self {
            names: Names(hub.records.names()),
            boards: hub.records.boards(),
            hub,
            mail,
            queue,
            maps,
            planner: Planner::start(),
            visitors: BTreeMap::new(),
            rankings: Table::default(),
            quests: Vec::new(),
            quests_edition: 0,
            guards: OnceLock::new(),
            last_tick: None,
            is_closed: false,
        }
    }

    fn take_pulse(&mut self, will_run: bool, now: Instant) {
        let (ticks, last) =
            (&self.hub.ticks, std::mem::replace(&mut self.last_tick, will_run.then_some(now)));
        let has_overrun = will_run && last.is_some_and(|last| now - last > ticks.tick() * 3 / 2);
        ticks.paused.store(!will_run, Ordering::Relaxed);
        ticks.ticks.fetch_add(will_run.into(), Ordering::Relaxed);
        ticks.overruns.fetch_add(has_overrun.into(), Ordering::Relaxed);
    }

    fn open_mail(&mut self) {
        for _ in 0..self.mail.len() {
            match self.mail.try_recv() {
                Ok(Mail::Arrival(seat)) => {
                    self.names.0.extend((!text::is_guest(seat.key)).then(|| (seat.key, seat.name.clone())));
                    self.visitors.insert(seat.key, Visitor::new(seat, &self.boards));
                }
                Ok(Mail::Post(channel, post)) => self.publish(channel, post),
                Err(_) => break,
            }
        }
    }

    fn publish(&mut self, channel: Channel, post: Post) {
        self.queue.hand_in(Entry::Post(channel, post.clone()));
        self.boards[channel as usize].add(post);
    }

    /// Makes the people in the world those who are connected, whatever has happened to either.
    fn reconcile(&mut self, server: &mut Server) {
        self.visitors.retain(|_, visitor| visitor.seat.ending().is_none() && !self.is_closed);
        let is_present = |game: &Game, key| game.person(key).is_some_and(|person| !person.is_away);
        let gone = server
            .game()
            .persons()
            .iter()
            .filter(|it| it.key != PersonKey::LOCAL && !self.visitors.contains_key(&it.key));
        let mut passages: Vec<_> = gone
            .filter_map(|person| match text::is_guest(person.key) {
                true => Some(Passage::Leave(person.key)),
                false => (!person.is_away).then_some(Passage::Park(person.key)),
            })
            .collect();
        let coming = self.visitors.keys().copied().filter(|&key| !is_present(server.game(), key));
        let coming: Vec<_> = coming.take(limits::ARRIVALS_IN_A_TICK).collect();
        passages.extend(coming.iter().copied().map(Passage::Enter));
        if !passages.is_empty() {
            // Whoever it leaves outside is told so below.
            _ = server.apply(Change::People(passages));
        }
        for key in coming.into_iter().filter(|&key| !is_present(server.game(), key)) {
            self.visitors[&key].seat.dismiss(Cause::Full.because("the world has no room for another player"));
        }
    }

    fn follow_map(&mut self, game: &Game) {
        let map = &game.world().map;
        if !Arc::ptr_eq(&self.maps.borrow(), map) {
            self.maps.send_replace(map.clone());
        }
        let quests = map
            .active_quests(game.frame())
            .map(|quest| quest.with_radius(game.rules().workload.quest_radius));
        let quests: Vec<_> =
            quests.map(|it| QuestSite { centre: it.centre.into(), radius: it.radius as u32 }).collect();
        if quests != self.quests {
            (self.quests, self.quests_edition) = (quests, self.quests_edition + 1);
        }
    }

    /// Takes one order from each client, and gives it what else is due.
    fn permit(&mut self, server: &Server, will_run: bool, now: Instant) -> Vec<(PersonKey, Order)> {
        let (game, mut orders) = (server.game(), Vec::new());
        let saving = LazyCell::new(|| server.save_sink().map(|save_sink| save_sink.status()));
        let mut answers = 0;
        self.planner.begin_pass();
        for (&key, visitor) in &mut self.visitors {
            let Some(person) = game.person(key).filter(|person| !person.is_away) else { continue };
            let mut inbox = lock(&visitor.seat.inbox);
            let (given, course) = (inbox.orders.pop_front_if(|_| will_run), inbox.course.take());
            let has_time = answers < limits::ANSWERS_IN_A_TICK;
            let wants_rankings = has_time && std::mem::take(&mut inbox.wants_rankings);
            let wants_diagnostics = has_time && std::mem::take(&mut inbox.wants_diagnostics);
            drop(inbox);
            answers += usize::from(wants_rankings || wants_diagnostics);
            if let Some(course) = course {
                visitor.pilot = course.map_or(Pilot::Off, |to| Pilot::Asked(to.into()));
            }
            if will_run {
                let order = visitor.order_to_run(given, game, person, &mut self.planner);
                orders.extend(order.map(|order| (key, order)));
            }
            if wants_rankings {
                visitor.seat.post(&ToClient::Rankings(self.rankings.for_person(key, game, &self.names, now)));
            }
            if wants_diagnostics {
                let rows = diagnostics::rows(&self.hub, visitor, game, saving.as_ref(), &self.queue);
                visitor.seat.post(&ToClient::Diagnostics(rows));
            }
            visitor.send_posts_and_quests(&self.boards, &self.quests, self.quests_edition);
        }
        orders
    }
}

impl Gateway for NetworkGateway {
    fn admit(&mut self, server: &mut Server, will_run: bool) {
        let now = Instant::now();
        self.is_closed = self.hub.is_closing.load(Ordering::SeqCst);
        self.guards.take();
        self.take_pulse(will_run, now);
        self.open_mail();
        self.reconcile(server);
        self.follow_map(server.game());
        let orders = self.permit(server, will_run, now);
        if !orders.is_empty() {
            // The game passes over an order that it cannot follow.
            _ = server.apply(Change::Orders(orders));
        }
    }

    /// Someone who is there sees a hit fall, so only those on the absent and on guards are history.
    fn take_hits(&mut self, game: &Game, hits: &[Hit]) {
        let (mut attacks, time) = (Vec::new(), text::now());
        for &Hit { attacker, victim, at, on_guard, lost, destroyed } in hits {
            let is_away = || game.person(victim).is_some_and(|person| person.is_away);
            if self.names.of_account(victim).is_none() || !on_guard && !is_away() {
                continue;
            }
            let attacker =
                if let Identity::Person(key) = attacker { self.names.of(key) } else { "a bot".into() };
            if destroyed {
                self.publish(
                    Channel::News,
                    news(&format!("{attacker} has destroyed a guard of {}", self.names.of(victim))),
                );
            }
            let (at, lost) = (at.into(), lost.into());
            attacks.push((
                victim,
                Attack { time, attacker, at, on_guard, hits: 1, lost, destroyed, is_new: true },
            ));
        }
        if !attacks.is_empty() {
            self.queue.hand_in(Entry::Attacks(attacks));
        }
    }

    fn send(&self, game: &Game, person: &Person, sight: &Sight) {
        if let Some(visitor) = self.visitors.get(&person.key) {
            let guards = self.guards.get_or_init(|| game.guards_by_owner()).get(&person.key);
            visitor.reply(game, person, sight, &self.names, guards.copied().unwrap_or(0));
        }
    }

    fn is_closed(&self) -> bool {
        self.is_closed
    }
}
