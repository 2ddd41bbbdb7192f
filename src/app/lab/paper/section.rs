//! The part of the report that tests one of the other papers.
//!
//! These experiments take seconds and are not runs of the game, so they keep no journal, and are
//! measured afresh each time.

use super::claims::{About, Claim, Rule};
use super::evidence::THREAD_COUNTS;
use crate::app::lab::document::Document;
use crate::app::lab::estimate::Repeats;
use crate::error::Result;
use serde_json::Value;

/// Gives `None` if it was interrupted.
pub type Experiment = fn(&Occasion<'_>) -> Result<Option<Section>>;

/// In the order of the report.
pub const EXPERIMENTS: &[Experiment] = &[
    super::cascade::measure, // Cascade
    super::scenes::measure,  // SDSE
    super::simq::measure,    // SimQ
];

pub struct Occasion<'a> {
    /// A quick experiment takes a few seconds at most.
    pub is_quick: bool,
    pub repeats: u32,
    pub cores: usize,
    pub interrupted: &'a (dyn Fn() -> bool + Sync),
    /// Each with its count of threads, measured once in every repeat.
    ceilings: std::cell::RefCell<Vec<(usize, f64)>>,
}

pub struct Section {
    /// Its name under `sections` in the JSON.
    pub key: &'static str,
    /// Its title becomes the heading. The table of claims goes before the rest.
    pub document: Document,
    pub claims: Vec<Claim>,
    pub figures: Value,
}

impl<'a> Occasion<'a> {
    pub fn new(
        is_quick: bool,
        repeats: u32,
        cores: usize,
        interrupted: &'a (dyn Fn() -> bool + Sync),
    ) -> Self {
        Self { is_quick, repeats, cores, interrupted, ceilings: Default::default() }
    }

    /// Those of 1, 2, 4 and 8 that have a core each.
    pub fn thread_counts(&self) -> Vec<usize> {
        THREAD_COUNTS.into_iter().filter(|&threads| threads <= self.cores.max(1)).collect()
    }

    /// Measures every contender in each repeat, backwards in every other. `None` if it was interrupted.
    pub fn interleave<T>(
        &self,
        contenders: &[T],
        mut measure: impl FnMut(&T) -> f64,
    ) -> Option<Vec<Repeats>> {
        let mut figures = vec![Vec::new(); contenders.len()];
        for (repeat, turn) in
            (1..=self.repeats).flat_map(|at| (0..contenders.len()).map(move |turn| (at, turn)))
        {
            if (self.interrupted)() {
                return None;
            }
            if turn == 0 {
                let several = self.thread_counts().into_iter().skip(1);
                self.ceilings
                    .borrow_mut()
                    .extend(several.map(|threads| (threads, crate::app::lab::ceiling::measure(threads))));
            }
            let at = if repeat % 2 == 1 { turn } else { contenders.len() - 1 - turn };
            figures[at].push((repeat, measure(&contenders[at])));
        }
        Some(figures.into_iter().map(Repeats::from_iter).collect())
    }

    /// Judges a claim about a ratio at `threads`. `read` is asked for one of the `thread_counts`.
    pub fn claim(
        &self,
        about: About<'_>,
        threads: usize,
        rule: Rule,
        read: impl FnOnce(usize) -> Repeats,
    ) -> Claim {
        let ceilings = self.ceilings.borrow().clone().into_iter().filter(|&(count, _)| count == threads);
        let ceiling =
            ceilings.enumerate().map(|(at, (_, ceiling))| (at as u32, ceiling)).collect::<Repeats>().median();
        Claim::judge(about, "×", rule, threads, self.cores, read).under_ceiling(ceiling)
    }
}
