//! The two ways to choose schedules: every order up to a few preemptions, and random priorities.

use super::MOST_PREEMPTIONS;
use crate::app::learn::stepper::{Entry, Setup, Stepper};
use crate::engine::world::Rng;
use crate::error::Result;
use std::rc::Rc;

/// After so many steps, threads take turns of random length. No fixed order of turns then keeps a right strategy from
/// finishing, so a run that still goes on is a livelock.
const PLANNED_STEPS: usize = 1500;
/// Schedules that wait to be run, at each count of preemptions. More could never be run anyway.
const MOST_PENDING: usize = 1 << 20;

/// Whether stepping `thread` could do anything: it does not wait, or another has done something since it looked.
fn can_move(stepper: &Stepper, thread: usize) -> bool {
    let mut since = stepper.entries().iter().rev().take_while(|entry| entry.thread != thread);
    !stepper.is_waiting(thread) || since.any(|entry| !(entry.waits && entry.is_retry))
}

fn candidates(stepper: &Stepper) -> Vec<usize> {
    let movable = Vec::from_iter(stepper.live_threads().filter(|&thread| can_move(stepper, thread)));
    if movable.is_empty() { stepper.live_threads().collect() } else { movable }
}

/// The thread that took the last step, unless that step failed. It may then be retrying until another gets out of its way.
fn running(stepper: &Stepper) -> Option<usize> {
    stepper.entries().last().filter(|entry| Entry::succeeded(entry)).map(|entry| entry.thread)
}

/// The running thread if it can go on, and else the next in turn.
fn usual_choice(stepper: &Stepper, candidates: &[usize]) -> usize {
    let last = stepper.choices().last().copied();
    let next_in_turn =
        candidates.iter().copied().find(|&thread| Some(thread) > last).unwrap_or(candidates[0]);
    running(stepper).filter(|thread| candidates.contains(thread)).unwrap_or(next_in_turn)
}

/// Runs to the end. `choose` is given the threads that can move, and picks one.
fn finish(mut stepper: Stepper, mut choose: impl FnMut(&Stepper, &[usize]) -> usize) -> Stepper {
    let mut rng = Rng::new(0);
    while stepper.ending().is_none() {
        let candidates = candidates(&stepper);
        let thread = match stepper.choices() {
            choices if choices.len() < PLANNED_STEPS => choose(&stepper, &candidates),
            [.., last] if candidates.contains(last) && rng.percent(98) => *last,
            _ => *rng.pick(&candidates),
        };
        stepper.advance(thread);
    }
    stepper
}

/// Takes the steps of `order` that can be taken, and then runs to the end without a preemption.
pub(super) fn run_from(setup: &Setup, order: &[usize]) -> Result<Stepper> {
    Ok(finish(Stepper::after(setup.clone(), order)?, usual_choice))
}

/// A schedule that is still to be run: the start of one that has been, and then another thread.
struct Branch {
    world: usize,
    stem: Rc<[usize]>,
    length: usize,
    thread: Option<usize>,
}

/// Runs all schedules without a preemption, then all with one, and so on. A switch is free when the running thread has
/// ended or must wait. Within a count the order is random, so that a search that is cut short has seen some of everything.
pub(super) struct BoundedSearch {
    worlds: Vec<Setup>,
    /// By count of preemptions.
    pending: [Vec<Branch>; MOST_PREEMPTIONS + 1],
    has_dropped: bool,
}

impl BoundedSearch {
    pub fn new(worlds: Vec<Setup>) -> Self {
        let mut pending: [Vec<Branch>; _] = Default::default();
        pending[0].extend((0..worlds.len()).map(|world| Branch {
            world,
            stem: Rc::default(),
            length: 0,
            thread: None,
        }));
        Self { worlds, pending, has_dropped: false }
    }

    pub fn complete_preemptions(&self) -> Option<usize> {
        self.pending
            .iter()
            .take_while(|level| level.is_empty())
            .count()
            .checked_sub(1)
            .filter(|_| !self.has_dropped)
    }

    /// Gives nothing once all have been run.
    pub fn run_next(&mut self, rng: &mut Rng) -> Result<Option<Stepper>> {
        let Some(used) = self.pending.iter().position(|level| !level.is_empty()) else { return Ok(None) };
        let pick = rng.below(self.pending[used].len() as u32) as usize;
        let Branch { world, stem, length, thread } = self.pending[used].swap_remove(pick);
        let start =
            Stepper::after(self.worlds[world].clone(), &[&stem[..length], thread.as_slice()].concat())?;
        let mut others = Vec::new();
        let stepper = finish(start, |stepper, candidates| {
            let chosen = usual_choice(stepper, candidates);
            // After a failed try the thread gives way, and going on all the same counts as a preemption.
            let is_free = stepper.choices().last().is_none_or(|last| !candidates.contains(last));
            let alternatives = candidates.iter().filter(|&&thread| thread != chosen);
            others.extend(
                alternatives.map(|&thread| (used + usize::from(!is_free), stepper.choices().len(), thread)),
            );
            chosen
        });
        let stem: Rc<[usize]> = stepper.choices().into();
        for (preemptions, length, thread) in others {
            match self.pending.get_mut(preemptions) {
                Some(level) if level.len() < MOST_PENDING => {
                    level.push(Branch { world, stem: stem.clone(), length, thread: Some(thread) })
                }
                Some(_) => self.has_dropped = true,
                None => {}
            }
        }
        Ok(Some(stepper))
    }
}

/// PCT, from Burckhardt et al., "A Randomized Scheduler with Probabilistic Guarantees of Finding Bugs" (ASPLOS 2010): the
/// thread of the highest priority runs, and at a few random steps it drops to the lowest. So does one whose try has failed,
/// which would otherwise starve the thread that it is waiting for. A run is expected to take about so many `steps`.
pub(super) fn run_with_priorities(setup: &Setup, steps: usize, rng: &mut Rng) -> Result<Stepper> {
    let stepper = Stepper::new(setup.clone())?;
    let mut ranked = Vec::from_iter(0..stepper.thread_count());
    ranked.sort_by_cached_key(|_| rng.below(u32::MAX));
    let drops = Vec::from_iter((0..rng.between(1, 4)).map(|_| rng.below(steps.max(1) as u32) as usize));
    Ok(finish(stepper, |stepper, candidates| {
        if let Some(&last) = stepper.choices().last()
            && (drops.contains(&stepper.choices().len()) || running(stepper).is_none())
        {
            ranked.sort_by_key(|&thread| thread == last);
        }
        ranked.iter().copied().find(|thread| candidates.contains(thread)).unwrap_or(candidates[0])
    }))
}
