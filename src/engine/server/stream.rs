//! The reply stage in steps that can run while the next assign is still being made.
//!
//! Views are built for the players as they sat in this frame, each worker starting with those whom it
//! has just run. A bot's choice is left at its player's seat. When the new hands are known, each worker
//! collects the choices of its own players. Seats, unlike ids, keep two workers' writes on different
//! cache lines.

use super::pool::{Lane, PerWorker, RequestQueues};
use super::runner::FrameRunner;
use crate::engine::game::{Choice, Views};
use crate::engine::probe::Task;
use crate::engine::world::{Entity, EntityId};
use crate::runtime::primitives::{lock, past_poison};
use crossbeam::atomic::AtomicCell;
use crossbeam::sync::{ShardedLock, ShardedLockReadGuard};
use std::ops::Range;
use std::sync::Mutex;

const _: () = assert!(AtomicCell::<Choice>::is_lock_free());

/// The hands of one frame, laid end to end. A seat is a place in that row.
#[derive(Default)]
pub struct AssignmentIndex {
    players: Vec<u32>,
    /// By player.
    seats: Vec<u32>,
    /// Where each worker's seats begin, and where the last one's end.
    bounds: Vec<u32>,
    /// By seat.
    choices: Vec<AtomicCell<Choice>>,
}

impl AssignmentIndex {
    fn follow(&mut self, next_requests: &RequestQueues) {
        let Self { players, seats, bounds, choices } = self;
        players.clear();
        bounds.clear();
        bounds.push(0);
        next_requests.read_each(|_, assign| {
            players.extend_from_slice(&assign.assignment);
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
    index_of_assignments: ShardedLock<AssignmentIndex>,
    next_seating: Mutex<AssignmentIndex>,
    /// The batch that each worker emptied last, which is still in its cache.
    warm: PerWorker<Option<Box<Batch>>>,
    #[expect(clippy::vec_box, reason = "they travel as boxes")]
    cold: Mutex<Vec<Box<Batch>>>,
}

impl Stream {
    pub fn new(workers: usize) -> Self {
        Self {
            index_of_assignments: ShardedLock::default(),
            next_seating: Mutex::default(),
            warm: PerWorker::new(workers, |_| None),
            cold: Mutex::default(),
        }
    }

    /// Catches up with hands that were assigned outside its frames.
    pub fn prepare(&self, next_requests: &RequestQueues) {
        lock(&self.next_seating).follow(next_requests);
        self.end_frame();
    }

    pub fn index_of_assignments(&self) -> ShardedLockReadGuard<'_, AssignmentIndex> {
        past_poison(self.index_of_assignments.read())
    }

    pub fn balance(&self, runner: &FrameRunner<'_>, thread: usize) {
        runner.step(thread, Task::Balance, |admin, _| {
            admin.run_chore(Task::Balance, runner.pool);
            lock(&self.next_seating).follow(&runner.pool.next_requests);
        });
    }

    pub fn build_views(
        &self,
        runner: &FrameRunner<'_>,
        thread: usize,
        seats: impl Iterator<Item = u32>,
    ) -> Box<Batch> {
        runner.step(thread, Task::Views, |admin, scratch| {
            let warm = self.warm.get(thread).take();
            let mut batch = warm.or_else(|| lock(&self.cold).pop()).unwrap_or_default();
            batch.seats.clear();
            batch.seats.extend(seats);
            let index_of_assignments = self.index_of_assignments();
            let players =
                batch.seats.iter().map(|&seat| EntityId(index_of_assignments.players[seat as usize]));
            admin.core.game.build_views(players, &mut batch.views, &mut scratch.view.index);
            batch
        })
    }

    /// Calls `tell` with each player in the batch whom a person steers.
    pub fn people_in(&self, runner: &FrameRunner<'_>, batch: &Batch, tell: impl FnMut(EntityId)) {
        let game = &runner.admin().core.game;
        batch.views.players().filter(|&player| game.person_of(player).is_some()).for_each(tell);
    }

    pub fn run_bots(&self, runner: &FrameRunner<'_>, thread: usize, mut batch: Box<Batch>) {
        runner.step(thread, Task::Bots, |admin, _| {
            let index_of_assignments = self.index_of_assignments();
            for (&seat, request) in batch.seats.iter().zip(admin.core.game.choose_actions(&mut batch.views)) {
                index_of_assignments.choices[seat as usize].store(request.into());
            }
            if let Some(older) = self.warm.get(thread).replace(batch) {
                lock(&self.cold).push(older);
            }
        });
    }

    pub fn send_updates(
        &self,
        runner: &FrameRunner<'_>,
        thread: usize,
        players: impl Iterator<Item = EntityId>,
    ) {
        runner.step(thread, Task::Updates, |admin, scratch| {
            players.for_each(|player| admin.core.send_update(player, &mut scratch.sight));
        });
    }

    /// Comes after the bots and the balancer, and after all that read this frame's logs.
    pub fn collect(&self, runner: &FrameRunner<'_>, thread: usize) {
        runner.step(thread, Task::Collect, |admin, _| {
            let (Lane { requests, log, .. }, index_of_assignments) =
                (&mut *runner.pool.lanes.get(thread), self.index_of_assignments());
            let places = admin.core.game.places();
            requests.clear();
            requests.extend(runner.pool.next_requests.read(thread).assignment.iter().map(|&id| {
                let choice =
                    index_of_assignments.choices[index_of_assignments.seats[id as usize] as usize].load();
                choice.of(Entity::new(EntityId(id), places[id as usize]))
            }));
            log.make_room_for(requests);
        });
    }

    /// While no step runs.
    pub fn end_frame(&self) {
        let mut index_of_assignments = past_poison(self.index_of_assignments.write());
        std::mem::swap(&mut *index_of_assignments, &mut *lock(&self.next_seating));
    }
}
