//! Simulated cores: real programs, one to a core, that take turns on one thread.
//!
//! A program needs no code for this. Each of its atomic operations, fences and waits goes through the
//! [primitives](crate::runtime::primitives), which charge it to that core's clock, by a table of [`Costs`] and by who
//! holds the cache line. Before each access to shared memory, the core whose clock is furthest behind runs, to within
//! the time of one transfer. So the same programs and costs give the same run on any host.
//!
//! Memory is sequentially consistent here, so a bug that needs a weaker order never shows. That is left to loom.

mod cache;
mod costs;
pub mod fiber;
mod machine;
#[cfg(test)]
pub mod tests;

pub use costs::{Cost, Costs, Steps, Transfers};

use crate::runtime::primitives::seam;
use fiber::Fiber;
use machine::Machine;
pub use machine::Stop;

/// A core is a bit of a word.
pub const MOST_CORES: usize = 64;
/// When all are asleep they look again this often, since a wait may give up after some rounds.
const LAST_LOOKS: u32 = 1100;

/// Why programs cannot be run to their ends.
#[derive(Debug, thiserror::Error)]
pub enum Halt {
    #[error("deadlock: the simulated cores {0:?} all wait, and no other is left to wake them")]
    Deadlock(Vec<usize>),
    #[error("livelock: the simulated cores take step after step, and none gets anything done")]
    Livelock,
    #[error("there is no memory for a simulated core's stack: {0}")]
    NoStack(#[from] std::io::Error),
}

/// Dropping it unwinds the programs that have not ended, so that their guards run.
pub struct Simulator<'a> {
    /// First, so that they are unwound while the machine is there.
    fibers: Vec<Fiber<'a>>,
    machine: Box<Machine>,
}

impl<'a> Simulator<'a> {
    /// None of the programs has begun.
    pub fn new(costs: Costs, programs: impl IntoIterator<Item = impl FnOnce() + 'a>) -> Result<Self, Halt> {
        let fibers = programs.into_iter().map(Fiber::new).collect::<Result<Vec<_>, _>>()?;
        assert!(fibers.len() <= MOST_CORES, "a simulated machine has at most {MOST_CORES} cores");
        Ok(Self { machine: Box::new(Machine::new(costs, fibers.len())), fibers })
    }

    /// Runs every program to its end, by the clocks. A program's panic goes on from here.
    pub fn run(mut self) -> Result<(), Halt> {
        let (fibers, state) = (&mut self.fibers, &self.machine.state);
        state.borrow_mut().is_timed = true;
        let run = || {
            let (mut is_done, mut looks, mut changes) = (true, 0, 0);
            while !fibers.is_empty() {
                let mut machine = state.borrow_mut();
                if machine.is_livelocked() {
                    return Err(Halt::Livelock);
                } else if let Some(core) = machine.switch(is_done) {
                    drop(machine);
                    is_done = fibers[core].resume();
                    continue;
                } else if machine.asleep == 0 {
                    break;
                }
                looks = if std::mem::replace(&mut changes, machine.changes) == machine.changes {
                    looks + 1
                } else {
                    0
                };
                if looks > LAST_LOOKS {
                    return Err(Halt::Deadlock(
                        (0..fibers.len()).filter(|core| machine.asleep >> core & 1 == 1).collect(),
                    ));
                }
                machine.wake(u64::MAX, 0);
                is_done = true;
            }
            Ok(())
        };
        // SAFETY: the fibers are dropped before the machine.
        unsafe { seam::simulate(&*self.machine, run) }
    }

    /// From now on, [`Self::advance`] also stops before every atomic operation.
    pub fn stop_at_every_step(&mut self) {
        self.machine.state.borrow_mut().stops_at_steps = true;
    }

    /// Runs one core by hand, until its program calls [`hold`], waits or ends.
    pub fn advance(&mut self, core: usize) -> Result<Stop, Halt> {
        let mut state = self.machine.state.borrow_mut();
        (state.running, state.idle_steps) = (core, 0);
        drop(state);
        // SAFETY: the same.
        let has_ended = unsafe { seam::simulate(&*self.machine, || self.fibers[core].resume()) };
        let state = self.machine.state.borrow();
        if state.is_livelocked() {
            Err(Halt::Livelock)
        } else {
            Ok(if has_ended { Stop::Ended } else { state.stop })
        }
    }
}

/// Ends [`Simulator::advance`]. Anywhere else it does nothing.
pub fn hold() {
    seam::with_host(|host| host.hold());
}
