//! The reply stage in steps that can run while the next deal is still being made.
//!
//! Views are built for the players as they sat in this frame, each worker starting with those whom it
//! has just run. A bot's choice is left at its player's seat. When the new hands are known, each worker
//! collects the choices of its own players. Seats, unlike ids, keep two workers' writes on different
//! cache lines.

use super::crew::{Deals, Lane, PerWorker};
use super::shift::Shift;
use crate::engine::game::{Choice, Views};
use crate::engine::probe::Task;
use crate::engine::world::{EntityId, Thing};
use crate::runtime::primitives::{lock, past_poison};
use crossbeam::atomic::AtomicCell;
use crossbeam::sync::{ShardedLock, ShardedLockReadGuard};
use std::ops::Range;
use std::sync::Mutex;

const _: () = assert!(AtomicCell::<Choice>::is_lock_free());

/// The hands of one frame, laid end to end. A seat is a place in that row.
#[derive(Default)]
pub struct Seating {
    players: Vec<u32>,
    /// By player.
    seats: Vec<u32>,
    /// Where each worker's seats begin, and where the last one's end.
    bounds: Vec<u32>,
    /// By seat.
    choices: Vec<AtomicCell<Choice>>,
}

impl Seating {
    fn follow(&mut self, deals: &Deals) {
        let Self { players, seats, bounds, choices } = self;
        players.clear();
        bounds.clear();
        bounds.push(0);
        deals.read_each(|_, deal| {
            players.extend_from_slice(&deal.hand);
            bounds.push(players.len() as u32);
        });
        seats.resize(players.len(), 0);
        choices.resize_with(players.len(), AtomicCell::default);
        players.iter().zip(0..).for_each(|(&player, seat)| seats[player as usize] = seat);
    }

    pub fn seats_of(&self, thread: usize) -> Range<u32> {
        self.bounds[thread]..self.bounds[thread + 1]
    }

    /// The worker and the seat of an entity, if it is a player.
    pub fn find(&self, id: EntityId) -> Option<(usize, u32)> {
        let seat = *self.seats.get(id.index())?;
        Some((self.bounds.partition_point(|&bound| bound <= seat) - 1, seat))
    }
}

/// Some players' views, on their way to the bots.
#[derive(Default)]
pub struct Batch {
    seats: Vec<u32>,
    views: Views,
}

impl Batch {
    pub fn len(&self) -> usize {
        self.seats.len()
    }
}

pub struct Stream {
    seating: ShardedLock<Seating>,
    next_seating: Mutex<Seating>,
    /// The batch that each worker emptied last, which is still in its cache.
    warm: PerWorker<Option<Box<Batch>>>,
    #[expect(clippy::vec_box, reason = "they travel as boxes")]
    cold: Mutex<Vec<Box<Batch>>>,
}

impl Stream {
    pub fn new(workers: usize) -> Self {
        Self {
            seating: ShardedLock::default(),
            next_seating: Mutex::default(),
            warm: PerWorker::new(workers, |_| None),
            cold: Mutex::default(),
        }
    }

    /// Catches up with hands that were dealt outside its frames.
    pub fn prepare(&self, deals: &Deals) {
        lock(&self.next_seating).follow(deals);
        self.end_frame();
    }

    pub fn seating(&self) -> ShardedLockReadGuard<'_, Seating> {
        past_poison(self.seating.read())
    }

    pub fn balance(&self, shift: &Shift<'_>, thread: usize) {
        shift.step(thread, Task::Balance, |admin, _| {
            admin.run_chore(Task::Balance, shift.crew);
            lock(&self.next_seating).follow(&shift.crew.deals);
        });
    }

    pub fn build_views(
        &self,
        shift: &Shift<'_>,
        thread: usize,
        seats: impl Iterator<Item = u32>,
    ) -> Box<Batch> {
        shift.step(thread, Task::Views, |admin, bench| {
            let warm = self.warm.get(thread).take();
            let mut batch = warm.or_else(|| lock(&self.cold).pop()).unwrap_or_default();
            batch.seats.clear();
            batch.seats.extend(seats);
            let seating = self.seating();
            let players = batch.seats.iter().map(|&seat| EntityId(seating.players[seat as usize]));
            admin.core.game.build_views(players, &mut batch.views, &mut bench.view);
            batch
        })
    }

    /// Calls `tell` with each player in the batch whom a person steers.
    pub fn people_in(&self, shift: &Shift<'_>, batch: &Batch, tell: impl FnMut(EntityId)) {
        let game = &shift.admin().core.game;
        batch.views.players().filter(|&player| game.person_of(player).is_some()).for_each(tell);
    }

    pub fn run_bots(&self, shift: &Shift<'_>, thread: usize, batch: Box<Batch>) {
        shift.step(thread, Task::Bots, |admin, _| {
            let seating = self.seating();
            for (&seat, request) in batch.seats.iter().zip(admin.core.game.choose_actions(&batch.views)) {
                seating.choices[seat as usize].store(request.into());
            }
            if let Some(older) = self.warm.get(thread).replace(batch) {
                lock(&self.cold).push(older);
            }
        });
    }

    pub fn send_updates(&self, shift: &Shift<'_>, thread: usize, players: impl Iterator<Item = EntityId>) {
        shift.step(thread, Task::Updates, |admin, bench| {
            players.for_each(|player| admin.core.send_update(player, &mut bench.sight));
        });
    }

    /// Comes after the bots and the balancer, and after all that read this frame's logs.
    pub fn collect(&self, shift: &Shift<'_>, thread: usize) {
        shift.step(thread, Task::Collect, |admin, _| {
            let (Lane { requests, log, .. }, seating) = (&mut *shift.crew.lanes.get(thread), self.seating());
            let places = admin.core.game.places();
            requests.clear();
            requests.extend(shift.crew.deals.read(thread).hand.iter().map(|&id| {
                let choice = seating.choices[seating.seats[id as usize] as usize].load();
                choice.of(Thing::new(EntityId(id), places[id as usize]))
            }));
            log.make_room_for(requests);
        });
    }

    /// While no step runs.
    pub fn end_frame(&self) {
        let mut seating = past_poison(self.seating.write());
        std::mem::swap(&mut *seating, &mut *lock(&self.next_seating));
    }
}
