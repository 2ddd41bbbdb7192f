//! The gate of the stepper. Only whoever has the manual schedule runs: one of the two workers, or their conductor.

use crate::engine::sync::{Finding, Schedule, YieldPoint};
use crate::runtime::primitives::{lock, past_poison};
use std::sync::{Condvar, Mutex};
use std::time::Duration;

/// A step takes microseconds. One that takes this long is in a wait that passes no gate.
const LONGEST_STEP: Duration = Duration::from_secs(20);

/// What a worker hands back with the manual schedule.
#[derive(Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// The step that it is held before. `None` once it has ended.
    pub next: Option<YieldPoint>,
}

#[derive(Default)]
pub struct ManualSchedule {
    state: Mutex<State>,
    passed: Condvar,
}

#[derive(Default)]
struct State {
    /// `None` is the conductor.
    runner: Option<usize>,
    report: Report,
    dismissed: bool,
}

impl ManualSchedule {
    /// Lets `thread` run to its next gate. `None` if it never comes to one.
    pub fn lend(&self, thread: usize) -> Option<Report> {
        let mut state = lock(&self.state);
        state.runner = Some(thread);
        self.passed.notify_all();
        let waited = self.passed.wait_timeout_while(state, LONGEST_STEP, |state| state.runner.is_some());
        let (mut state, timeout) = past_poison(waited);
        (!timeout.timed_out()).then(|| std::mem::take(&mut state.report))
    }

    /// Makes every worker that is held, or comes to a gate later, unwind.
    pub fn dismiss(&self) {
        lock(&self.state).dismissed = true;
        self.passed.notify_all();
    }

    /// Runs a worker's whole action, from its first turn, and hands the manual schedule back however that ends.
    pub fn carry<R>(&self, thread: usize, action: impl FnOnce() -> R) -> R {
        struct HandBack<'a>(&'a ManualSchedule);

        impl Drop for HandBack<'_> {
            fn drop(&mut self) {
                self.0.hand_back(None);
            }
        }

        self.await_turn(thread);
        let _hand_back = HandBack(self);
        action()
    }

    fn hand_back(&self, next: Option<YieldPoint>) {
        let mut state = lock(&self.state);
        (state.report.next, state.runner) = (next, None);
        self.passed.notify_all();
    }

    fn await_turn(&self, thread: usize) {
        let is_held = |state: &mut State| state.runner != Some(thread) && !state.dismissed;
        if past_poison(self.passed.wait_while(lock(&self.state), is_held)).dismissed {
            // Unlike a panic this prints nothing. The strategy's guards give back its locks on the way out.
            std::panic::resume_unwind(Box::new(()));
        }
    }
}

impl Schedule for ManualSchedule {
    fn before(&self, thread: usize, step: YieldPoint) {
        self.hand_back(Some(step));
        self.await_turn(thread);
    }

    fn found(&self, _thread: usize, finding: Finding) {
        lock(&self.state).report.findings.push(finding);
    }
}
