//! In a race, the window and the two servers take turns on the cores. Every wait here is bounded.

use super::Shared;
use crate::runtime::primitives::{lock, past_poison};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

/// A window that takes longer than this to draw does not hold the race up any further.
const LONGEST_DRAWING: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct Turns {
    claims: Mutex<Claims>,
    changed: Condvar,
}

/// Whoever finishes hands the turn to the other if it is waiting, so that neither starves.
#[derive(Default)]
struct Claims {
    racing: Claim,
    drawing: Claim,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Claim {
    #[default]
    None,
    Waiting,
    Holding,
}

/// Picks one side's claim, and then the other's.
type Side = fn(&mut Claims) -> (&mut Claim, &mut Claim);
const RACING: Side = |claims| (&mut claims.racing, &mut claims.drawing);
const DRAWING: Side = |claims| (&mut claims.drawing, &mut claims.racing);

impl Turns {
    /// Runs `race` while the window is not drawing.
    pub fn while_not_drawing<R>(&self, race: impl FnOnce() -> R) -> R {
        self.take(RACING, LONGEST_DRAWING);
        let result = race();
        self.give_up(RACING);
        result
    }

    fn take(&self, side: Side, patience: Duration) -> bool {
        let mut claims = lock(&self.claims);
        let (ours, theirs) = side(&mut claims);
        *ours = if *theirs == Claim::Holding { Claim::Waiting } else { Claim::Holding };
        let waited =
            self.changed.wait_timeout_while(claims, patience, |claims| *side(claims).0 == Claim::Waiting);
        let (mut claims, timeout) = past_poison(waited);
        if timeout.timed_out() {
            *side(&mut claims).0 = Claim::None;
        }
        !timeout.timed_out()
    }

    fn give_up(&self, side: Side) {
        let mut claims = lock(&self.claims);
        let (ours, theirs) = side(&mut claims);
        *ours = Claim::None;
        if *theirs == Claim::Waiting {
            *theirs = Claim::Holding;
            self.changed.notify_all();
        }
    }
}

/// The window's turn, which ends when this is dropped.
pub struct DrawingTurn(Arc<Shared>);

impl DrawingTurn {
    pub(super) fn take(shared: &Arc<Shared>, patience: Duration) -> Option<Self> {
        shared.turns.take(DRAWING, patience).then(|| Self(shared.clone()))
    }
}

impl Drop for DrawingTurn {
    fn drop(&mut self) {
        self.0.turns.give_up(DRAWING);
    }
}
