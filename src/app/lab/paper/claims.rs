//! A claim of a paper, the rule by which our figure judges it, and how the verdicts are shown.

use super::evidence::THREAD_COUNTS;
use crate::app::lab::document::Table;
use crate::app::lab::estimate::{Difference, Estimate, Repeats};
use crate::services::picture::chart::figure;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// The whole interval of a ratio is on that side of 1.
    Above,
    Below,
    /// The whole interval is in this range.
    Between(f64, f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum Verdict {
    Reproduced,
    NotReproduced,
    /// The interval lies on both sides of the rule, or the threads did not run side by side.
    Inconclusive,
    NeedsMoreCores,
    /// The experiment was stopped first, or its runs failed.
    NotMeasured,
}

impl From<Verdict> for &str {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Reproduced => "reproduced",
            Verdict::NotReproduced => "not reproduced",
            Verdict::Inconclusive => "inconclusive",
            Verdict::NeedsMoreCores => "needs more cores",
            Verdict::NotMeasured => "not measured",
        }
    }
}

impl Rule {
    pub fn near(value: f64, factor: f64) -> Self {
        Self::Between(value / factor, value * factor)
    }

    fn judge(self, ours: Option<Estimate>) -> Verdict {
        let Some(ours) = ours.filter(|ours| ours.against_one() != Difference::TooFewRepeats) else {
            return Verdict::NotMeasured;
        };
        let (holds, might_hold) = match self {
            Self::Above => (ours.low > 1.0, ours.high > 1.0),
            Self::Below => (ours.high < 1.0, ours.low < 1.0),
            Self::Between(least, most) => {
                (ours.low >= least && ours.high <= most, ours.high >= least && ours.low <= most)
            }
        };
        match (holds, might_hold) {
            (true, _) => Verdict::Reproduced,
            (false, true) => Verdict::Inconclusive,
            (false, false) => Verdict::NotReproduced,
        }
    }

    /// How far the median is from the nearest bound, in widths of the interval.
    fn margin(self, ours: Estimate) -> f64 {
        let (least, most) = if let Self::Between(least, most) = self { (least, most) } else { (1.0, 1.0) };
        (ours.median - least).abs().min((ours.median - most).abs()) / (ours.high - ours.low)
    }

    fn in_words(self, unit: &str) -> String {
        match self {
            Self::Above => "above 1".into(),
            Self::Below => "below 1".into(),
            Self::Between(0.0, most) => format!("at most {}{unit}", figure(most)),
            Self::Between(least, f64::INFINITY) => format!("at least {}{unit}", figure(least)),
            Self::Between(least, most) => format!("{} to {}{unit}", figure(least), figure(most)),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Claim {
    pub source: &'static str,
    pub claim: String,
    pub threads: usize,
    /// What our figure is, and what it has to be.
    pub quantity: &'static str,
    pub unit: &'static str,
    pub rule: String,
    pub published: Option<String>,
    /// Measured at `our_threads`, which is fewer than `threads` if the cores ran out.
    pub ours: Option<Estimate>,
    pub our_threads: usize,
    /// The median of `simulated`.
    pub model: Option<f64>,
    /// At `threads` on the simulated `paper` machine, over several seeds. Only for a claim that needs more cores.
    pub simulated: Option<Estimate>,
    /// By real runs alone.
    pub verdict: Verdict,
    /// By `simulated` alone.
    pub simulated_verdict: Option<Verdict>,
    /// The interval lies on both sides of the rule.
    pub within_noise: bool,
    /// What independent threads gave over one while it was measured, if it is about several.
    pub ceiling: Option<f64>,
    /// The greater, the fewer more repeats it would take to decide it.
    #[serde(skip)]
    pub margin: f64,
    /// The runs of the game that it rests on.
    #[serde(skip)]
    pub setups: Vec<crate::app::lab::setup::Setup>,
}

/// Where a claim stands in its paper, its words, and what our figure is.
pub type About<'a> = (&'static str, &'a str, &'static str);

impl Claim {
    /// `read` is asked for our figure at `threads`, or else at the most of the paper's counts that have a core each.
    pub fn judge(
        (source, claim, quantity): About<'_>,
        unit: &'static str,
        rule: Rule,
        threads: usize,
        cores: usize,
        read: impl FnOnce(usize) -> Repeats,
    ) -> Self {
        let our_threads = THREAD_COUNTS.into_iter().rfind(|&count| count <= threads.min(cores)).unwrap_or(1);
        let has_cores = threads <= cores;
        let ours = (has_cores || our_threads > 1).then(|| read(our_threads).estimate()).flatten();
        let verdict = if has_cores { rule.judge(ours) } else { Verdict::NeedsMoreCores };
        let margin = ours.map_or(0.0, |ours| rule.margin(ours));
        let (claim, rule) = (claim.into(), rule.in_words(unit));
        Self {
            source,
            claim,
            threads,
            quantity,
            unit,
            rule,
            published: None,
            ours,
            our_threads,
            model: None,
            simulated: None,
            simulated_verdict: None,
            verdict,
            within_noise: verdict == Verdict::Inconclusive,
            ceiling: None,
            margin,
            setups: Vec::new(),
        }
    }

    /// Judges it a second way, where the cores are too few for the first.
    pub fn or_simulated(self, rule: Rule, read: impl FnOnce() -> Repeats) -> Self {
        if self.verdict != Verdict::NeedsMoreCores {
            return self;
        }
        let simulated = read().estimate();
        Self {
            model: simulated.map(|it| it.median),
            simulated,
            simulated_verdict: Some(rule.judge(simulated)),
            ..self
        }
    }

    fn verdict_in_words(&self) -> String {
        match self.simulated_verdict {
            Some(verdict) => format!("simulated: {}", <&str>::from(verdict)),
            None => <&str>::from(self.verdict).into(),
        }
    }

    /// Threads that took turns say nothing about threads, whichever way the figure came out.
    pub fn under_ceiling(self, ceiling: Option<f64>) -> Self {
        let is_judged =
            matches!(self.verdict, Verdict::Reproduced | Verdict::NotReproduced | Verdict::Inconclusive);
        let ceiling = ceiling
            .into_iter()
            .chain(self.ceiling)
            .reduce(f64::min)
            .filter(|_| is_judged && self.threads > 1);
        let claim = Self { ceiling, ..self };
        if claim.took_turns() { Self { verdict: Verdict::Inconclusive, ..claim } } else { claim }
    }

    fn took_turns(&self) -> bool {
        self.ceiling.is_some_and(|ceiling| !crate::app::lab::ceiling::is_side_by_side(ceiling, self.threads))
    }

    /// Whether it is open only for want of repeats, and its median is far enough from the rule for more to help.
    pub fn needs_repeats(&self) -> bool {
        self.within_noise && !self.took_turns() && self.margin > 0.1
    }
}

/// The simulated verdicts are counted apart.
pub fn tally(claims: &[Claim]) -> String {
    let measured = claims.iter().filter(|claim| claim.simulated_verdict.is_none()).map(|claim| claim.verdict);
    let (measured, simulated): (Vec<_>, Vec<_>) =
        (measured.collect(), claims.iter().filter_map(|claim| claim.simulated_verdict).collect());
    let mut text = format!("Verdicts on {} claims: {}.", measured.len(), counts(&measured));
    if !simulated.is_empty() {
        text += &format!(
            " {} more need more cores than there are, and were judged on the simulated paper machine, which is a model: {}.",
            simulated.len(),
            counts(&simulated)
        );
    }
    text
}

fn counts(given: &[Verdict]) -> String {
    let verdicts = [
        Verdict::Reproduced,
        Verdict::NotReproduced,
        Verdict::Inconclusive,
        Verdict::NeedsMoreCores,
        Verdict::NotMeasured,
    ];
    let counts =
        verdicts.map(|verdict| (<&str>::from(verdict), given.iter().filter(|&&it| it == verdict).count()));
    let counts: Vec<_> = counts
        .iter()
        .filter(|(_, count)| *count > 0)
        .map(|(verdict, count)| format!("{count} {verdict}"))
        .collect();
    counts.join(", ").replace("needs", "that need")
}

/// For a terminal.
pub fn lines(claims: &[Claim]) -> Vec<String> {
    let mut table = Table::new(["Verdict", "Source", "Threads", "Paper", "Ours", "Claim"]);
    let measured = claims.iter().filter(|claim| claim.verdict != Verdict::NeedsMoreCores);
    for claim in measured.chain(claims.iter().filter(|claim| claim.simulated_verdict.is_some())) {
        let published = claim.published.clone().unwrap_or_else(|| claim.rule.clone());
        table.rows.push(vec![
            claim.verdict_in_words(),
            claim.source.into(),
            claim.threads.to_string(),
            published,
            claim.simulated.map_or_else(|| ours(claim), |it| it.show(claim.unit)),
            claim.claim.clone(),
        ]);
    }
    table.lines().into_iter().chain([String::new(), tally(claims)]).collect()
}

fn ours(claim: &Claim) -> String {
    let Some(ours) = claim.ours else { return String::new() };
    match claim.our_threads {
        threads if threads != claim.threads => format!("{} at {threads}", ours.show(claim.unit)),
        _ if claim.took_turns() => {
            format!(
                "{}, with a ceiling of only {}×",
                ours.show(claim.unit),
                figure(claim.ceiling.unwrap_or_default())
            )
        }
        _ if claim.within_noise => format!("{}, within the noise", ours.show(claim.unit)),
        _ => ours.show(claim.unit),
    }
}

/// Of the claims whose source begins so.
pub fn table(claims: &[Claim], source: &str) -> Table {
    let row = |claim: &Claim| {
        vec![
            claim.claim.clone(),
            claim.threads.to_string(),
            format!("{}: {}", claim.quantity, claim.rule),
            claim.published.clone().unwrap_or_default(),
            ours(claim),
            claim.simulated.map(|it| it.show(claim.unit)).unwrap_or_default(),
            claim.verdict_in_words(),
        ]
    };
    let rows = claims.iter().filter(|claim| claim.source.starts_with(source)).map(row).collect();
    Table { rows, ..Table::new(["Claim", "Threads", "Rule", "Paper", "Measured", "Simulated", "Verdict"]) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verdict_follows_from_the_figures_and_noise_is_no_evidence() {
        let judge = |rule: Rule, values: &[f64]| rule.judge(Estimate::of(values.iter().copied()));
        let (faster, unclear) = ([0.8, 0.85, 0.9, 0.9, 0.95], [0.8, 0.85, 0.9, 0.9, 1.05]);
        assert_eq!(judge(Rule::Below, &faster), Verdict::Reproduced);
        assert_eq!(judge(Rule::Above, &faster), Verdict::NotReproduced);
        assert_eq!([Rule::Below, Rule::Above].map(|rule| judge(rule, &unclear)), [Verdict::Inconclusive; 2]);
        assert_eq!(judge(Rule::near(1.5, 2.0), &faster), Verdict::Reproduced);
        assert_eq!(judge(Rule::near(1.7, 2.0), &faster), Verdict::Inconclusive);
        assert_eq!(judge(Rule::near(2.0, 2.0), &faster), Verdict::NotReproduced);
        assert_eq!(judge(Rule::Below, &faster[..4]), Verdict::NotMeasured);
    }

    #[test]
    fn no_claim_about_threads_is_decided_while_they_take_turns() {
        for rule in [Rule::Above, Rule::Below] {
            let judged = |threads, ceiling| {
                let read = |_| (1..=9).map(|repeat| (repeat, 1.07)).collect();
                Claim::judge(("", "", ""), "×", rule, threads, 2, read).under_ceiling(Some(ceiling))
            };
            assert_eq!(
                (judged(2, 1.1).verdict, judged(2, 1.1).needs_repeats()),
                (Verdict::Inconclusive, false)
            );
            assert!(
                [judged(2, 1.9), judged(1, 0.5)].iter().all(|claim| claim.verdict != Verdict::Inconclusive)
            );
            assert_eq!(judged(4, 1.1).verdict, Verdict::NeedsMoreCores);
        }
    }
}
