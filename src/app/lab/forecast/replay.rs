//! The discrete-event model: each thread has a clock, and the one that is furthest behind takes its next step.
//!
//! A line is either in a core's cache or must be fetched from another's, and a store takes it from
//! all the others. A thread that finds a lock taken looks again after each of its real pauses.

use super::hardware::Hardware;
use super::script::{Line, ModelOp, Script};
use crate::engine::world::{NodeId, Rect};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// After so many aborts the real strategies stop an action from aborting again, and so does the model.
const MOST_RETRIES: u32 = 8;

/// Where the time of a stage went. Times but the first are summed over threads.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Account {
    pub stage_ns: f64,
    pub waiting_ns: f64,
    pub aborted_ns: f64,
    pub transfer_ns: f64,
    pub barrier_ns: f64,
    pub waits: u64,
    pub aborts: u64,
}

#[derive(Clone, Default)]
struct LineState {
    /// A bit for each core that has it. With none, the first fetch is free: one thread pays for that too.
    cached_by: u64,
    /// It travels to one writer at a time.
    busy_until: f64,
    /// If it is a lock.
    held_by: u64,
    is_shared: bool,
    waiters: u64,
}

#[derive(Default)]
struct Thread {
    clock: f64,
    /// Its place in its hand, and in that action's steps.
    action: usize,
    step: usize,
    waiting_since: Option<f64>,
    held: Vec<Line>,
    depends: Vec<(NodeId, Option<Rect>)>,
    is_spoiled: bool,
    retries: u32,
    worked_ns: f64,
}

pub struct Model<'a> {
    hardware: &'a Hardware,
    lines: Vec<LineState>,
    threads: Vec<Thread>,
    /// By the bits of the clock, which order as the numbers do while those are positive.
    ready: BinaryHeap<Reverse<(u64, usize)>>,
    pub account: Account,
}

impl<'a> Model<'a> {
    pub fn new(hardware: &'a Hardware, threads: usize, lines: usize) -> Self {
        Self {
            hardware,
            lines: vec![LineState::default(); lines],
            threads: (0..threads).map(|_| Thread::default()).collect(),
            ready: BinaryHeap::new(),
            account: Account::default(),
        }
    }

    /// Each thread runs its hand of players, and all meet at a barrier.
    pub fn run_phase(&mut self, script: &Script, assignments: &[Vec<u32>]) {
        let start = self.threads[0].clock;
        for thread in 0..self.threads.len() {
            self.threads[thread].action = 0;
            self.ready.push(Reverse((start.to_bits(), thread)));
        }
        while let Some(Reverse((_, thread))) = self.ready.pop() {
            let Thread { action, step, .. } = self.threads[thread];
            let Some(&player) = assignments[thread].get(action) else { continue };
            let steps = &script.steps[script.actions[player as usize].clone()];
            if steps.get(step).is_none_or(|step| self.take(thread, step, script)) {
                if step == steps.len() {
                    self.end_action(thread);
                }
                self.ready.push(Reverse((self.threads[thread].clock.to_bits(), thread)));
            }
        }
        self.account.stage_ns += self.meet() - start;
    }

    /// The reply stage leaves each player's surroundings in its thread's cache.
    pub fn read_views(&mut self, script: &Script, assignments: &[Vec<u32>]) {
        for (thread, assignment) in assignments.iter().enumerate() {
            let views =
                assignment.iter().flat_map(|&player| &script.lines[script.views[player as usize].clone()]);
            views.for_each(|&line| self.lines[line as usize].cached_by |= 1 << thread);
        }
    }

    /// The threads count themselves in on one line, in turn, and then each fetches the news.
    fn meet(&mut self) -> f64 {
        let transfer = if self.threads.len() > 1 { self.hardware.transfer_ns } else { 0.0 };
        let mut arrivals: Vec<f64> = self.threads.iter().map(|thread| thread.clock).collect();
        arrivals.sort_by(f64::total_cmp);
        let end = arrivals.iter().fold(0.0, |free: f64, &arrival| free.max(arrival) + transfer) + transfer;
        self.account.barrier_ns += arrivals.iter().map(|arrival| end - arrival).sum::<f64>();
        self.threads.iter_mut().for_each(|thread| thread.clock = end);
        end
    }

    /// Says whether the thread can go on.
    fn take(&mut self, thread: usize, step: &ModelOp, script: &Script) -> bool {
        match *step {
            ModelOp::Work(ns) => {
                self.threads[thread].clock += ns;
                self.threads[thread].worked_ns += ns;
            }
            ModelOp::Load(ref lines) => self.fetch(thread, &script.lines[lines.clone()], false),
            ModelOp::Store(ref lines) => self.fetch(thread, &script.lines[lines.clone()], true),
            ModelOp::Lock { lock, shared } => {
                if !self.try_lock(thread, lock, shared) {
                    return false;
                }
            }
            ModelOp::Unlock(lock) => self.unlock(thread, lock),
            ModelOp::Depend(node, area) => self.threads[thread].depends.push((node, area)),
            ModelOp::Validate
                if self.threads[thread].is_spoiled && self.threads[thread].retries < MOST_RETRIES =>
            {
                self.abort(thread);
                return true;
            }
            ModelOp::Validate => {}
            ModelOp::Publish(written, at) => {
                let is_hit = |&(node, area): &(NodeId, Option<Rect>)| {
                    node == written && area.is_none_or(|area| area.overlaps(at.body()))
                };
                for (_, other) in self.threads.iter_mut().enumerate().filter(|&(other, _)| other != thread) {
                    other.is_spoiled |= other.depends.iter().any(is_hit);
                }
            }
        }
        self.threads[thread].step += 1;
        true
    }

    fn fetch(&mut self, thread: usize, lines: &[Line], is_store: bool) {
        let (me, now) = (1u64 << thread, self.threads[thread].clock);
        let (mut misses, mut start) = (0, now);
        for &line in lines {
            let line = &mut self.lines[line as usize];
            if line.cached_by & !me != 0 && (is_store || line.cached_by & me == 0) {
                misses += 1;
                start = start.max(line.busy_until);
                if is_store {
                    line.busy_until = line.busy_until.max(now) + self.hardware.transfer_ns;
                }
            }
            line.cached_by = if is_store { me } else { line.cached_by | me };
        }
        if misses > 0 {
            self.stall(
                thread,
                start - now + self.hardware.transfer_ns + f64::from(misses - 1) * self.hardware.overlapped_ns,
            );
        }
    }

    fn stall(&mut self, thread: usize, ns: f64) {
        self.threads[thread].clock += ns;
        self.account.transfer_ns += ns;
    }

    fn try_lock(&mut self, thread: usize, lock: Line, shared: bool) -> bool {
        let (me, now) = (1u64 << thread, self.threads[thread].clock);
        let line = &mut self.lines[lock as usize];
        if line.held_by != 0 && !(shared && line.is_shared) {
            // Its look at the lock leaves a copy, which the holder must take back to unlock.
            (line.waiters, line.cached_by) = (line.waiters | me, line.cached_by | me);
            self.threads[thread].waiting_since.get_or_insert(now);
            return false;
        }
        (line.held_by, line.is_shared) = (line.held_by | me, shared);
        if let Some(since) = self.threads[thread].waiting_since.take() {
            self.account.waits += 1;
            self.account.waiting_ns += now - since;
        }
        self.threads[thread].held.push(lock);
        self.fetch(thread, &[lock], true);
        true
    }

    fn unlock(&mut self, thread: usize, lock: Line) {
        self.fetch(thread, &[lock], true);
        self.threads[thread].held.retain(|&held| held != lock);
        let (now, line) = (self.threads[thread].clock, &mut self.lines[lock as usize]);
        line.held_by &= !(1 << thread);
        let waiters = if line.held_by == 0 { std::mem::take(&mut line.waiters) } else { 0 };
        for (index, waiter) in
            self.threads.iter_mut().enumerate().filter(|&(index, _)| waiters >> index & 1 == 1)
        {
            let since = waiter.waiting_since.unwrap_or(now);
            waiter.clock = since + next_look(&self.hardware.pauses_ns, now - since);
            self.ready.push(Reverse((waiter.clock.to_bits(), index)));
        }
    }

    fn abort(&mut self, thread: usize) {
        while let Some(&lock) = self.threads[thread].held.last() {
            self.unlock(thread, lock);
        }
        let state = &mut self.threads[thread];
        self.account.aborts += 1;
        self.account.aborted_ns += state.worked_ns;
        state.begin_attempt(state.retries + 1);
    }

    fn end_action(&mut self, thread: usize) {
        self.threads[thread].action += 1;
        self.threads[thread].begin_attempt(0);
    }
}

impl Thread {
    fn begin_attempt(&mut self, retries: u32) {
        self.depends.clear();
        (self.step, self.is_spoiled, self.worked_ns, self.retries) = (0, false, 0.0, retries);
    }
}

/// When a waiter first looks at its lock after `waited_ns`, counted from the start of its wait.
fn next_look(pauses_ns: &[f64], waited_ns: f64) -> f64 {
    let mut look = 0.0;
    for pause in pauses_ns {
        look += pause;
        if look >= waited_ns {
            return look;
        }
    }
    pauses_ns.last().map_or(waited_ns, |pause| look + ((waited_ns - look) / pause).ceil() * pause)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::world::Point;

    /// Four players with the same steps, assigned evenly.
    fn replay(steps: &[ModelOp], threads: usize, transfer_ns: f64) -> Account {
        let script = Script {
            steps: steps.into(),
            lines: vec![0],
            actions: vec![0..steps.len(); 4],
            views: Vec::new(),
        };
        let hardware = Hardware { transfer_ns, overlapped_ns: 0.0, pauses_ns: vec![1.0] };
        let mut model = Model::new(&hardware, threads, 1);
        model.run_phase(&script, &vec![vec![0; 4 / threads]; threads]);
        model.account
    }

    #[test]
    fn free_work_divides_and_locked_work_does_not() {
        let locked = |shared| [ModelOp::Lock { lock: 0, shared }, ModelOp::Work(100.0), ModelOp::Unlock(0)];
        assert_eq!(replay(&[ModelOp::Work(100.0)], 4, 0.0).stage_ns, 100.0);
        assert_eq!(replay(&locked(true), 4, 0.0).stage_ns, 100.0);
        let queue = replay(&locked(false), 4, 0.0);
        assert_eq!((queue.stage_ns, queue.waits, queue.waiting_ns), (400.0, 3, 600.0));
    }

    #[test]
    fn a_commit_aborts_only_those_whose_box_it_is_in() {
        let attempt = |x| {
            let depend = ModelOp::Depend(NodeId::ROOT, Some(Rect::new(0, 0, 10, 10)));
            [
                depend,
                ModelOp::Work(100.0),
                ModelOp::Validate,
                ModelOp::Publish(NodeId::ROOT, Point::new(x, 0)),
            ]
        };
        assert_eq!(replay(&attempt(50), 4, 0.0).aborts, 0);
        let clash = replay(&attempt(5), 4, 0.0);
        assert_eq!((clash.stage_ns, clash.aborts, clash.aborted_ns), (400.0, 6, 600.0));
    }

    #[test]
    fn a_line_costs_only_when_it_changes_core() {
        let steps = [ModelOp::Store(0..1), ModelOp::Work(100.0)];
        assert_eq!(replay(&steps, 1, 30.0).stage_ns, 400.0);
        assert_eq!(replay(&steps, 2, 30.0).transfer_ns, 90.0);
    }
}
