//! Medians and their confidence intervals, and whether a difference is more than noise.
//!
//! Timings are skewed and have outliers, so nothing here assumes a distribution. The interval runs
//! between two of the sorted values, chosen by the binomial chance that the true median lies outside.

use crate::services::picture::chart::{Point, figure};
use serde::Serialize;
use std::collections::BTreeMap;

const CONFIDENCE: f64 = 0.95;
/// With fewer, one side would win every repeat by chance too often: once in 8 times with 4.
pub const LEAST_REPEATS: usize = 5;

/// A figure in each repeat, by the repeat's number.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Repeats(BTreeMap<u32, f64>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    pub median: f64,
    pub low: f64,
    pub high: f64,
    /// Of the interval. It is below 0.95 only for fewer than 6 repeats, and the interval is then their range.
    pub confidence: f64,
    pub repeats: usize,
}

/// How a ratio stands to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Difference {
    Higher,
    Lower,
    WithinNoise,
    TooFewRepeats,
}

impl FromIterator<(u32, f64)> for Repeats {
    fn from_iter<I: IntoIterator<Item = (u32, f64)>>(values: I) -> Self {
        Self(values.into_iter().filter(|(_, value)| value.is_finite()).collect())
    }
}

impl Repeats {
    pub fn single(value: Option<f64>) -> Self {
        value.map(|value| (1, value)).into_iter().collect()
    }

    /// Those of several seeds as one, so that two such pools still pair up by seed and repeat.
    pub fn pooled(seeds: impl Iterator<Item = Self>) -> Self {
        let numbered = |(seed, repeats): (u32, Self)| {
            repeats.0.into_iter().map(move |(repeat, value)| (seed << 20 | repeat, value))
        };
        (0..).zip(seeds).flat_map(numbered).collect()
    }

    /// The ratio within each repeat. Its two runs were close in time, so a machine's drift cancels.
    pub fn over(&self, other: &Self) -> Self {
        self.0.iter().filter_map(|(&repeat, ours)| Some((repeat, ours / other.0.get(&repeat)?))).collect()
    }

    pub fn median(&self) -> Option<f64> {
        self.estimate().map(|estimate| estimate.median)
    }

    pub fn estimate(&self) -> Option<Estimate> {
        Estimate::of(self.0.values().copied())
    }
}

impl Point {
    pub fn of(tick: usize, estimate: Estimate, oversubscribed: bool) -> Self {
        Self { tick, y: estimate.median, low: estimate.low, high: estimate.high, oversubscribed }
    }
}

impl Estimate {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut sorted: Vec<f64> = values.into_iter().collect();
        sorted.sort_by(f64::total_cmp);
        let last = sorted.len().checked_sub(1)?;
        let (skipped, confidence) = trimming(sorted.len());
        Some(Self {
            median: sorted[last / 2].midpoint(sorted[last.div_ceil(2)]),
            low: sorted[skipped],
            high: sorted[last - skipped],
            confidence,
            repeats: sorted.len(),
        })
    }

    pub fn against_one(self) -> Difference {
        match self {
            _ if self.repeats < LEAST_REPEATS => Difference::TooFewRepeats,
            _ if self.low > 1.0 => Difference::Higher,
            _ if self.high < 1.0 => Difference::Lower,
            _ => Difference::WithinNoise,
        }
    }

    /// `1.25× (1.20–1.31)`, without an interval that would say nothing.
    pub fn show(self, unit: &str) -> String {
        let [median, low, high] = [self.median, self.low, self.high].map(figure);
        if low == high { format!("{median}{unit}") } else { format!("{median}{unit} ({low}–{high})") }
    }
}

/// How many values can be left out at each end of `count`, and the confidence that remains.
fn trimming(count: usize) -> (usize, f64) {
    // In logarithms, since one half to the power of a large count underflows.
    let mut log_term = count as f64 * 0.5f64.ln();
    let (mut skipped, mut tail) = (0, log_term.exp());
    loop {
        log_term += ((count - skipped) as f64 / (skipped + 1) as f64).ln();
        if 1.0 - 2.0 * (tail + log_term.exp()) < CONFIDENCE {
            return (skipped, 1.0 - 2.0 * tail);
        }
        (skipped, tail) = (skipped + 1, tail + log_term.exp());
    }
}

/// What the bars and brackets mean, for a caption.
pub fn intervals_in_words(repeats: u32) -> String {
    match (repeats, trimming(repeats.max(1) as usize).1) {
        (0 | 1, _) => "Single runs, so the noise is unknown.".into(),
        (_, confidence) => {
            format!("Medians of {repeats} repeats, with {:.0}% confidence intervals.", confidence * 100.0)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::world::Rng;

    #[test]
    fn intervals_take_the_ranks_of_the_binomial_tables() {
        for (count, low, high) in [(1, 1, 1), (5, 1, 5), (6, 1, 6), (9, 2, 8), (20, 6, 15), (100, 40, 61)] {
            let estimate = Estimate::of((1..=count).rev().map(f64::from)).unwrap();
            assert_eq!((estimate.low, estimate.high), (low.into(), high.into()), "{count}");
            assert_eq!(estimate.median, f64::from(count + 1) / 2.0);
        }
        assert!((trimming(5).1 - 0.9375).abs() < 1e-12 && trimming(5000).1 < 0.96);
        assert_eq!(Estimate::of([]), None);
    }

    #[test]
    fn skewed_noise_is_seldom_called_a_difference_and_a_real_one_is_found() {
        let mut rng = Rng::new(3);
        let mut timings = |scale: f64| -> Repeats {
            (0..9)
                .map(|repeat| (repeat, scale * (1.0 + (f64::from(rng.below(9999)) / 1e4).powi(4))))
                .collect()
        };
        let mut found = |scale| {
            let ratios = (0..2000).map(|_| timings(scale).over(&timings(1.0)).estimate().unwrap());
            ratios.filter(|ratio| ratio.against_one() != Difference::WithinNoise).count()
        };
        let (false_alarms, hits) = (found(1.0), found(2.0));
        assert!((40..=120).contains(&false_alarms) && hits == 2000, "{false_alarms}, {hits}");
        assert_eq!(Estimate::of([9.0; 4]).unwrap().against_one(), Difference::TooFewRepeats);
    }
}
