//! What a race comes to: who is faster, by how much, and how sure that is. The server runs its turns.

use crate::engine::config::{Options, Scheduler};
use crate::engine::server::Switch;
use crate::engine::sync;
use crate::services::picture::words;
use serde::Serialize;

/// With fewer pairs of turns than this, no winner is named.
const FEWEST_PAIRS: usize = 5;

/// Percentiles of our time over the rival's. Above 1, the rival is faster.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Outcome {
    pub low: f64,
    pub median: f64,
    pub high: f64,
    pub pairs: usize,
}

pub fn is_sound(ratio: &f64) -> bool {
    ratio.is_finite() && *ratio > 0.0
}

impl Outcome {
    pub fn of(ratios: &[f64]) -> Option<Self> {
        let mut sorted: Vec<f64> = ratios.iter().copied().filter(is_sound).collect();
        sorted.sort_by(f64::total_cmp);
        let quartile =
            |quarters: usize| sorted.get((sorted.len() * quarters).div_ceil(4).checked_sub(1)?).copied();
        let [low, median, high] = [1, 2, 3].map(quartile);
        Some(Self { low: low?, median: median?, high: high?, pairs: sorted.len() })
    }

    /// The side with the better median, and how many times as fast it is: at the least, typically, and at the most.
    fn leader(&self) -> (usize, [f64; 3]) {
        let Self { low, median, high, .. } = *self;
        if median > 1.0 { (1, [low, median, high]) } else { (0, [high, median, low].map(f64::recip)) }
    }

    /// A side wins only if it was faster in three pairs out of four.
    pub fn headline(&self, names: &[String; 2]) -> String {
        let (side, [least, typical, _]) = self.leader();
        match self.pairs {
            ..FEWEST_PAIRS => "Too early to tell".into(),
            _ if least <= 1.0 => "Too close to call".into(),
            _ => format!("{} is {typical:.2}× as fast as {}", names[side], names[1 - side]),
        }
    }

    pub fn spread(&self, of_whole_frames: bool) -> String {
        let timed = if of_whole_frames { "frames" } else { "requests" };
        let (side, [least, typical, most]) = self.leader();
        let (side, pairs) = (["left", "right"][side], words::count(self.pairs as u64));
        format!(
            "The {side} ran its {timed} {typical:.2}× as fast. The middle half of {pairs} pairs of turns lies from {least:.2}× to {most:.2}×."
        )
    }
}

/// Until the user says otherwise, a rival takes the paper's other strategy.
pub fn usual_rival(ours: &Options) -> Switch {
    Switch::Sync(if ours.sync == "locks" { "stm" } else { "locks" }.into())
}

/// Each side's strategy, and whatever else sets it apart from the other.
pub fn names(ours: &Options, theirs: &Options) -> [String; 2] {
    let uses_stm = |side: &Options| sync::named(&side.sync).is_ok_and(|strategy| strategy.uses_stm);
    let both_use_stm = uses_stm(ours) && uses_stm(theirs);
    let matters = |switch: &Switch| match switch {
        Switch::Sync(_) | Switch::Script(crate::engine::config::Role::Strategy, ..) => false,
        Switch::Protocol(_) | Switch::Granularity(_) | Switch::Contention(_) | Switch::PartialRollback(_) => {
            both_use_stm
        }
        Switch::Batch(_) => ours.scheduler != Scheduler::Barriers && theirs.scheduler != Scheduler::Barriers,
        _ => true,
    };
    let names = [(ours, theirs), (theirs, ours)].map(|(side, other)| {
        let others = Switch::of_sharing(other);
        let own =
            Switch::of_sharing(side).into_iter().filter(|switch| matters(switch) && !others.contains(switch));
        let own: Vec<String> = own.map(|switch| switch.to_string()).collect();
        if own.is_empty() { side.sync.clone() } else { format!("{} ({})", side.sync, own.join(", ")) }
    });
    let names = if ours.simulate.is_on() { names.map(|name| format!("simulated {name}")) } else { names };
    if names[0] == names[1] { ["left", "right"].map(|side| format!("{} ({side})", names[0])) } else { names }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::config::Protocol;

    fn headline(ratios: &[f64]) -> Option<String> {
        Some(Outcome::of(ratios)?.headline(&["stm".into(), "locks".into()]))
    }

    #[test]
    fn the_faster_side_is_named_whichever_it_is_and_one_stall_changes_nothing() {
        assert_eq!(headline(&[1.9, 2.0, 2.0, 2.1, 0.01]).unwrap(), "locks is 2.00× as fast as stm");
        assert_eq!(headline(&[0.4, 0.5, 0.5, 0.8, 90.0]).unwrap(), "stm is 2.00× as fast as locks");
        assert!(
            Outcome::of(&[0.4, 0.4, 0.5, 0.8, 90.0]).unwrap().spread(false).ends_with("from 1.25× to 2.50×.")
        );
    }

    #[test]
    fn no_winner_is_named_on_little_or_mixed_evidence() {
        assert_eq!(headline(&[3.0; 4]).unwrap(), "Too early to tell");
        assert_eq!(headline(&[0.8, 0.9, 1.1, 1.2, 1.3]).unwrap(), "Too close to call");
        assert_eq!(headline(&[f64::NAN, f64::INFINITY, 0.0]), None);
    }

    #[test]
    fn names_say_what_differs_and_never_match() {
        let stm = Options { threads: 2, ..Options::default() };
        let tl2 = Options { stm: Protocol::Tl2, ..stm.clone() };
        let locks = Options { sync: "locks".into(), ..tl2.clone() };
        assert_eq!(names(&stm, &locks), ["stm", "locks"]);
        assert_eq!(names(&stm, &tl2), ["stm (optimistic-abort)", "stm (tl2)"]);
        assert_eq!(
            names(&locks, &Options { threads: 1, ..locks.clone() }),
            ["locks (threads 2)", "locks (threads 1)"]
        );
        assert_eq!(names(&stm, &stm), ["stm (left)", "stm (right)"]);
    }
}
