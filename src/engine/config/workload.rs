//! The rules that make one game differ from another, and the presets for them.

use super::{Actions, Hits, Movement, Options, Preset, Verb};
use crate::limits;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// The least and the most units that a player goes in one move, written like `8-32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Speeds {
    pub(crate) least: u8,
    pub(crate) most: u8,
}

impl FromStr for Speeds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (least, most) = text.split_once('-').unwrap_or((text, text));
        let ends = least.trim().parse::<u8>().ok().zip(most.trim().parse().ok());
        let speeds = ends
            .filter(|&(least, most)| 0 < least && least <= most)
            .map(|(least, most)| Self { least, most });
        speeds.ok_or_else(|| {
            format!("speeds are the least and the most, from 1 to 255, such as 8-32, not `{text:.40}`")
        })
    }
}

impl fmt::Display for Speeds {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}-{}", self.least, self.most)
    }
}

super::as_text!(Speeds);

/// Zipf's exponent for the players' choice among quests, to a hundredth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "f64", try_from = "f64")]
pub struct Skew {
    pub(crate) hundredths: u32,
}

impl TryFrom<f64> for Skew {
    type Error = String;

    fn try_from(exponent: f64) -> Result<Self, String> {
        let is_allowed = (0.0..=limits::SKEW.into()).contains(&exponent);
        let skew = is_allowed.then(|| Self { hundredths: (exponent * 100.0).round() as u32 });
        skew.ok_or_else(|| format!("skew must be a number from 0 to {}, not {exponent}", limits::SKEW))
    }
}

impl From<Skew> for f64 {
    fn from(skew: Skew) -> Self {
        Self::from(skew.hundredths) / 100.0
    }
}

impl Skew {
    /// `rank` to the power of minus the exponent. Products and square roots are rounded alike on every platform,
    /// which `powf` is not.
    pub(crate) fn weight(self, rank: u32) -> f64 {
        let mut power = (0..self.hundredths / 100).fold(1.0, |power, _| power * f64::from(rank));
        let (mut root, mut fraction) = (f64::from(rank), self.hundredths % 100);
        for _ in 0..16 {
            (root, fraction) = (root.sqrt(), fraction * 2);
            if fraction >= 100 {
                (power, fraction) = (power * root, fraction - 100);
            }
        }
        1.0 / power
    }
}

/// Every rule of a workload, as it is in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Workload {
    pub actions: Actions,
    pub movement: Movement,
    pub speed: Speeds,
    pub reach: u32,
    pub sight: u32,
    pub hits: Hits,
    pub focus: u32,
    pub skew: Skew,
    /// `None` leaves each quest its own.
    pub quest_radius: Option<u32>,
}

impl Workload {
    pub const BOTS: Self = Self {
        actions: Actions::BOTS,
        movement: Movement::Bots,
        speed: Speeds { least: 8, most: 32 },
        reach: 8,
        sight: 16,
        hits: Hits::Nearest,
        focus: 90,
        skew: Skew { hundredths: 0 },
        quest_radius: None,
    };

    pub fn of(preset: Preset) -> Self {
        let drawn = |count, percents| Actions::drawn(count, percents).expect("a test reads every preset");
        match preset {
            Preset::Bots => Self::BOTS,
            Preset::Original => Self {
                actions: Actions::fixed(&[Verb::Move]).expect("one is within the limit"),
                movement: Movement::Original,
                speed: Speeds { least: 16, most: 32 },
                reach: 50,
                hits: Hits::All,
                ..Self::BOTS
            },
            Preset::ReadHeavy => Self { actions: drawn(6, [15, 0, 0, 85]), ..Self::BOTS },
            Preset::WriteHeavy => {
                Self { actions: drawn(4, [60, 15, 25, 0]), hits: Hits::All, focus: 30, ..Self::BOTS }
            }
            Preset::Long => Self { actions: drawn(16, [40, 20, 20, 20]), ..Self::BOTS },
        }
    }
}

impl Options {
    /// The preset's rules, under those that were given.
    pub(crate) fn rules_of_workload(&self) -> Workload {
        let preset = Workload::of(self.workload);
        Workload {
            actions: self.actions.unwrap_or(preset.actions),
            movement: self.movement.unwrap_or(preset.movement),
            speed: self.speed.unwrap_or(preset.speed),
            reach: self.reach.unwrap_or(preset.reach),
            sight: self.sight.unwrap_or(preset.sight),
            hits: self.hits.unwrap_or(preset.hits),
            focus: self.focus.unwrap_or(preset.focus),
            skew: self.skew.unwrap_or(preset.skew),
            quest_radius: self.quest_radius,
        }
    }

    /// Names a preset, and gives just those of `rules` that differ from it.
    pub(crate) fn set_workload(&mut self, preset: Preset, rules: Workload) {
        fn own<T: PartialEq>(rule: T, usual: T) -> Option<T> {
            (rule != usual).then_some(rule)
        }
        let usual = Workload::of(preset);
        (self.workload, self.quest_radius) = (preset, rules.quest_radius);
        (self.actions, self.movement) =
            (own(rules.actions, usual.actions), own(rules.movement, usual.movement));
        (self.speed, self.hits) = (own(rules.speed, usual.speed), own(rules.hits, usual.hits));
        (self.reach, self.sight) = (own(rules.reach, usual.reach), own(rules.sight, usual.sight));
        (self.focus, self.skew) = (own(rules.focus, usual.focus), own(rules.skew, usual.skew));
    }

    /// With every rule spelt out, as a report shows them.
    pub(crate) fn with_rules_in_force(self) -> Self {
        let Workload { actions, movement, speed, reach, sight, hits, focus, skew, quest_radius: _ } =
            self.rules_of_workload();
        let (actions, movement, speed, hits) = (Some(actions), Some(movement), Some(speed), Some(hits));
        Self {
            actions,
            movement,
            speed,
            hits,
            reach: Some(reach),
            sight: Some(sight),
            focus: Some(focus),
            skew: Some(skew),
            ..self
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::config::Choice;

    #[test]
    fn a_flag_wins_over_any_preset() {
        for &workload in Preset::ALL {
            let options = Options { workload, reach: Some(3), ..Options::default() };
            assert_eq!(options.rules_of_workload(), Workload { reach: 3, ..Workload::of(workload) });
            let mut again = Options::default();
            again.set_workload(workload, options.rules_of_workload());
            assert_eq!(again, options);
        }
    }

    /// Tries `SKEW` and `REACH_OR_SIGHT`.
    #[test]
    fn weights_are_zipfs_and_rules_keep_to_their_limits() {
        for (exponent, rank) in [(0.0, 7), (0.99, 2), (1.5, 4), (2.0, 3), (limits::SKEW.into(), 256)] {
            let weight = Skew::try_from(exponent).unwrap().weight(rank);
            assert!((weight / f64::from(rank).powf(-exponent) - 1.0).abs() < 1e-3, "{exponent} {rank}");
        }
        assert!(
            [-0.1, f64::NAN, f64::from(limits::SKEW) + 0.1].iter().all(|&bad| Skew::try_from(bad).is_err())
        );
        let with =
            |far| Options { reach: Some(far), sight: Some(far), ..Options::default() }.check_limits().is_ok();
        assert!(with(limits::REACH_OR_SIGHT) && !with(limits::REACH_OR_SIGHT + 1));
        assert!(["0-3", "9-8", "1-256", "fast"].iter().all(|bad| bad.parse::<Speeds>().is_err()));
    }
}
