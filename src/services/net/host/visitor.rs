//! What the frame keeps for each client, and the reply that it makes for one.

use super::board::MessageBoard;
use super::gateway::Names;
use super::seat::Seat;
use crate::engine::game::{Game, Identity, Order, Person, PersonKey, Sight};
use crate::engine::server::{Pilot, Planner};
use crate::limits;
use crate::runtime::primitives::lock;
use crate::services::net::delta;
use crate::services::net::protocol::{Channel, EntityOnWire, QuestSite, ToClient, Update};
use std::cell::RefCell;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

/// Past this many, it is forgotten which names a client has, and they are sent again as needed.
const NAMES_REMEMBERED: usize = 512;

thread_local! {
    /// Each worker's room for making a reply in.
    static DRAFT: RefCell<(Vec<EntityOnWire>, Update)> = RefCell::default();
}

pub struct Visitor {
    pub seat: Arc<Seat>,
    pub pilot: Pilot,
    /// The number of its latest order that has run.
    pub order: u32,
    /// The posts that it has been sent, by channel.
    pub read: [Range<u64>; 2],
    /// Which state of the quests it has been sent.
    quests_edition: u64,
    /// Never contended: one worker has this player in a frame.
    known: Mutex<Known>,
}

/// What the client has been told.
#[derive(Default)]
struct Known {
    view: Vec<EntityOnWire>,
    named: HashSet<PersonKey>,
}

impl Visitor {
    pub fn new(seat: Arc<Seat>, boards: &[MessageBoard; 2]) -> Self {
        let read = boards.each_ref().map(MessageBoard::nothing_read);
        Self { seat, pilot: Pilot::Off, order: 0, read, quests_edition: 0, known: Mutex::default() }
    }

    /// The one that the client has given, which comes with its number, or else the autopilot's.
    pub fn order_to_run(
        &mut self,
        given: Option<(u32, Order)>,
        game: &Game,
        person: &Person,
        planner: &mut Planner,
    ) -> Option<Order> {
        let Some((number, order)) = given else {
            return self.pilot.steer(game, person, planner, |news| self.seat.tell(&news.to_string()));
        };
        self.order = number;
        Some(order)
    }

    /// These wait while the client is behind.
    pub fn send_posts_and_quests(&mut self, boards: &[MessageBoard; 2], quests: &[QuestSite], edition: u64) {
        if self.seat.backlog() > limits::VIEW_BACKLOG_BYTES {
            return;
        }
        for (channel, (board, read)) in Channel::ALL.into_iter().zip(boards.iter().zip(&mut self.read)) {
            if let Some((post, is_live)) = board.next(read) {
                self.seat.post(&ToClient::Post { channel, post: post.clone(), is_live });
            }
        }
        if std::mem::replace(&mut self.quests_edition, edition) != edition {
            self.seat.post(&ToClient::Quests(quests.to_vec()));
        }
    }

    /// A client that has fallen behind is skipped, and its next update covers all that it missed.
    pub(super) fn reply(&self, game: &Game, person: &Person, sight: &Sight, names: &Names, guards: u32) {
        if self.seat.backlog() > limits::VIEW_BACKLOG_BYTES {
            self.seat.meters.views_skipped.fetch_add(1, Ordering::Relaxed);
            return;
        }
        let Known { view, named } = &mut *lock(&self.known);
        DRAFT.with_borrow_mut(|(now_seen, draft)| {
            now_seen.clear();
            now_seen.extend(sight.entities().iter().map(EntityOnWire::from));
            delta::compare(view, now_seen, draft);
            view.clone_from(now_seen);
            draft.new.iter().for_each(|thing| self.introduce(thing, named, names));
            let message = ToClient::Update(Update {
                frame: game.frame(),
                order: self.order,
                speed: game.rules().speed_of(game.players()[person.player.index()].speed),
                guards,
                is_flying: self.pilot.is_on(),
                ..std::mem::take(draft)
            });
            self.seat.post(&message);
            if let ToClient::Update(update) = message {
                *draft = update;
            }
        });
    }

    fn introduce(&self, thing: &EntityOnWire, named: &mut HashSet<PersonKey>, names: &Names) {
        let key = match (Identity::from_bits(thing.identity), thing.owner) {
            (Identity::Person(key), _) => key,
            (_, Some(owner)) => PersonKey(owner),
            _ => return,
        };
        if named.len() == NAMES_REMEMBERED {
            named.clear();
        }
        if let Some(name) = names.of_account(key).filter(|_| named.insert(key)) {
            self.seat.post(&ToClient::Name(key.0, name.clone()));
        }
    }
}
