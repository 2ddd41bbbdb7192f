//! The cores' clocks, and what each step does to them.

use super::cache::{Caches, Place};
use super::{Costs, fiber};
use crate::runtime::primitives::seam::{Access, Host};
use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::{Duration, Instant};

/// A wait that loads more cache lines than this in a round is stepped through, and never sleeps.
const MOST_WATCHED: usize = 32;
/// Steps that the cores may take together while none makes progress.
const MOST_IDLE_STEPS: u64 = 20_000_000;

/// Times are in picoseconds.
struct Core {
    place: Place,
    clock: u64,
    /// When its buffered stores will have their cache lines. A fence or an update waits for that.
    stores_done: u64,
    worked: u64,
    /// It has only loaded since it last missed, so another miss overlaps with that one.
    is_fetching: bool,
    /// The lines that it has loaded since its last round of a wait, each with its count of changes then.
    watched: Vec<(usize, u32)>,
    is_watching: bool,
    /// It is run by hand, and has changed nothing since a round of a wait. Stopping at each look would hide that it waits.
    is_looking: bool,
}

/// Why a core that is run by hand has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Held,
    BeforeStep,
    Waiting,
    Ended,
}

/// A clock above a core's number, so that the least is the core to run next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn(u64);

impl Turn {
    fn new(clock: u64, core: usize) -> Self {
        Self(clock.saturating_mul(64) & !63 | core as u64)
    }
}

pub(super) struct State {
    costs: Costs,
    caches: Caches,
    cores: Vec<Core>,
    pub running: usize,
    /// The cores that are neither running, asleep nor done.
    ready: BinaryHeap<Reverse<Turn>>,
    /// A bit for each core.
    pub asleep: u64,
    /// Off, a core runs until it is held, whatever the clocks say.
    pub is_timed: bool,
    pub stops_at_steps: bool,
    pub stop: Stop,
    /// Counts every change to shared memory.
    pub changes: u64,
    pub idle_steps: u64,
}

pub(super) struct Machine {
    pub state: RefCell<State>,
    /// The real time that stands for 0 on the cores' clocks.
    epoch: Instant,
}

impl Machine {
    pub fn new(costs: Costs, count: usize) -> Self {
        let core = |core| Core {
            place: Place::of(core, &costs),
            clock: 0,
            stores_done: 0,
            worked: 0,
            is_fetching: false,
            watched: Vec::new(),
            is_watching: false,
            is_looking: false,
        };
        let state = State {
            cores: (0..count).map(core).collect(),
            costs,
            caches: Caches::default(),
            running: 0,
            ready: (0..count).map(|core| Reverse(Turn::new(0, core))).collect(),
            asleep: 0,
            is_timed: false,
            stops_at_steps: false,
            stop: Stop::Held,
            changes: 0,
            idle_steps: 0,
        };
        Self { state: state.into(), epoch: Instant::now() }
    }

    /// Lets every core whose clock is behind this one's run first. What they do cannot reach this core in less than a
    /// transfer, so a plain load or store may be ahead by that much, which saves most switches.
    #[inline(always)]
    fn take_turn(&self, access: Access) {
        let mut state = self.state.borrow_mut();
        state.idle_steps += 1;
        let lead = if access == Access::Update { 0 } else { state.costs.transfers.within_cluster.ps() };
        let turn = Turn::new(state.cores[state.running].clock.saturating_sub(lead), state.running);
        let is_ahead = state.ready.peek().is_some_and(|next| next.0 < turn);
        if state.is_timed && is_ahead || state.is_livelocked() {
            drop(state);
            fiber::suspend();
        } else if state.stops_at_steps && (access == Access::Store || !state.cores[state.running].is_looking)
        {
            drop(state);
            self.stop_by_hand(Stop::BeforeStep);
        }
    }

    #[cold]
    fn stop_by_hand(&self, stop: Stop) {
        let mut state = self.state.borrow_mut();
        if !state.is_timed {
            let running = state.running;
            (state.stop, state.cores[running].is_looking) = (stop, stop == Stop::Waiting);
            drop(state);
            fiber::suspend();
        }
    }
}

impl State {
    fn turn(&self) -> Turn {
        Turn::new(self.cores[self.running].clock, self.running)
    }

    pub fn is_livelocked(&self) -> bool {
        self.idle_steps > MOST_IDLE_STEPS
    }

    /// Picks the next core to run, once the last has given way or, if it `is_done`, ended.
    pub fn switch(&mut self, is_done: bool) -> Option<usize> {
        let own = Reverse(self.turn());
        let next = if is_done || self.asleep >> self.running & 1 == 1 {
            self.ready.pop()?
        } else {
            self.ready.peek_mut().map_or(own, |mut next| std::mem::replace(&mut *next, own))
        };
        self.running = (next.0.0 % 64) as usize;
        Some(self.running)
    }

    /// A sleeper stands for a thread that looks again after each yield, so it wakes at its first look after `time`.
    pub fn wake(&mut self, sleepers: u64, time: u64) {
        let (mut waking, period) = (sleepers & self.asleep, self.costs.steps.yield_core.ps().max(1));
        self.asleep &= !waking;
        while waking != 0 {
            let core = waking.trailing_zeros() as usize;
            let clock = &mut self.cores[core].clock;
            *clock += time.saturating_sub(*clock).next_multiple_of(period);
            self.ready.push(Reverse(Turn::new(*clock, core)));
            waking &= waking - 1;
        }
    }

    fn note_change(&mut self, line: usize, time: u64) {
        let line = &mut self.caches.lines[line];
        line.changes = line.changes.wrapping_add(1);
        (self.changes, self.cores[self.running].is_looking) = (self.changes + 1, false);
        if line.sleepers != 0 {
            let sleepers = std::mem::take(&mut line.sleepers);
            self.wake(sleepers, time);
        }
    }

    #[inline(always)]
    fn access(&mut self, access: Access, address: usize) {
        let index = self.caches.index_of(address);
        let (core, line) = (&mut self.cores[self.running], &mut self.caches.lines[index]);
        if core.is_watching && access != Access::Store {
            core.watched.push((index, line.changes));
            core.is_watching = core.watched.len() <= MOST_WATCHED;
        }
        if access == Access::Load {
            if let Some(transfer) = line.share(core.place, &self.costs) {
                let overlaps = std::mem::replace(&mut core.is_fetching, true);
                let overlapped = self.costs.transfers.overlapped.ps().min(transfer);
                core.clock = core.clock.max(line.free_at) + if overlaps { overlapped } else { transfer };
            }
            return;
        }
        let (began, transfer) = (core.clock, line.own(core.place, &self.costs));
        if let Some(transfer) = transfer {
            line.free_at = line.free_at.max(began) + transfer;
            core.stores_done = core.stores_done.max(line.free_at);
        }
        core.is_fetching = false;
        if access == Access::Store {
            self.note_change(index, began);
        } else {
            core.clock = core.clock.max(core.stores_done);
        }
    }

    /// Also ends a round of a wait.
    fn pause(&mut self, time: u64) {
        let core = &mut self.cores[self.running];
        // A wait that took no time would keep the core that it waits for from ever running.
        core.clock += time.max(1);
        core.watched.clear();
        (core.is_watching, core.is_fetching) = (true, false);
    }
}

impl Host for Machine {
    fn step(&self, access: Access, address: usize) {
        self.take_turn(access);
        let state = &mut *self.state.borrow_mut();
        state.access(access, address);
        let steps = &state.costs.steps;
        state.cores[state.running].clock +=
            if access == Access::Update { steps.update } else { steps.access }.ps();
    }

    fn touch(&self, access: Access, address: usize) {
        self.take_turn(access);
        self.state.borrow_mut().access(access, address);
    }

    fn note_change(&self, address: usize) {
        let state = &mut *self.state.borrow_mut();
        let line = state.caches.index_of(address);
        state.note_change(line, state.cores[state.running].clock);
    }

    fn read_lines(&self, addresses: &mut dyn Iterator<Item = usize>, are_words: bool) {
        let state = &mut *self.state.borrow_mut();
        let count = addresses.fold(0, |count, address| {
            state.access(Access::Load, address);
            count + u64::from(are_words)
        });
        state.cores[state.running].clock += count * state.costs.steps.line.ps();
    }

    fn fence(&self) {
        let state = &mut *self.state.borrow_mut();
        let core = &mut state.cores[state.running];
        (core.clock, core.is_fetching) =
            (core.clock.max(core.stores_done) + state.costs.steps.fence.ps(), false);
    }

    fn spin(&self, pauses: u32) {
        let mut state = self.state.borrow_mut();
        let (time, stops) = (u64::from(pauses) * state.costs.steps.pause.ps(), state.stops_at_steps);
        state.pause(time);
        drop(state);
        if stops {
            self.stop_by_hand(Stop::Waiting);
        }
    }

    fn yield_core(&self) {
        let mut guard = self.state.borrow_mut();
        let State { cores, caches, running, asleep, is_timed, costs, .. } = &mut *guard;
        let core = &cores[*running];
        let is_unchanged = |&(line, changes): &(usize, u32)| caches.lines[line].changes == changes;
        let sleeps = *is_timed
            && core.is_watching
            && !core.watched.is_empty()
            && core.watched.iter().all(is_unchanged);
        if sleeps {
            core.watched.iter().for_each(|&(line, _)| caches.lines[line].sleepers |= core.place.core);
            *asleep |= core.place.core;
        }
        let time = costs.steps.yield_core.ps();
        guard.pause(time);
        drop(guard);
        if sleeps { fiber::suspend() } else { self.stop_by_hand(Stop::Waiting) }
    }

    fn work(&self, kind: usize, count: u64) {
        let state = &mut *self.state.borrow_mut();
        let time = state.costs.work.get(kind).map_or(0, |cost| cost.ps() * count);
        let core = &mut state.cores[state.running];
        (core.clock, core.worked, core.is_fetching) = (core.clock + time, core.worked + time, false);
    }

    fn note_progress(&self) {
        self.state.borrow_mut().idle_steps = 0;
    }

    fn hold(&self) {
        self.stop_by_hand(Stop::Held);
    }

    fn now(&self) -> Instant {
        let state = self.state.borrow();
        self.epoch + Duration::from_nanos(state.cores[state.running].clock / 1000)
    }

    fn worked_ps(&self) -> u64 {
        let state = self.state.borrow();
        state.cores[state.running].worked
    }
}
