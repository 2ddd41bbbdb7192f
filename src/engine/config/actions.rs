//! The value of `--actions`: what each generated action is made of.

use super::Choice;
use crate::limits;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// A kind of sub-action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    /// Goes as far as nothing is in the way.
    Move,
    /// Takes food from an apple within reach.
    Eat,
    /// Fights a player within reach.
    Attack,
    /// Reads everything in sight, and writes nothing.
    Look,
}

impl Choice for Verb {
    const ALL: &'static [Self] = &[Self::Move, Self::Eat, Self::Attack, Self::Look];

    fn name(self) -> &'static str {
        ["move", "eat", "attack", "look"][self as usize]
    }

    fn summary(self) -> &'static str {
        [
            "Goes as far as nothing is in the way.",
            "Takes food from an apple within reach.",
            "Fights a player within reach.",
            "Reads everything in sight, and writes nothing.",
        ][self as usize]
    }
}

/// Who decides what an action does. It is written as `bots`, as a list such as `move,move,attack`, or as a count
/// and percentages such as `6:move=50,eat=30,attack=20`. The words `stop` and `straight` may follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Actions {
    /// 0 if the bots choose.
    count: u8,
    mix: Mix,
    /// A move that goes nowhere ends the action.
    pub stops: bool,
    /// All of an action's moves go one way.
    pub is_straight: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mix {
    /// Two bits for each sub-action, the first lowest.
    Fixed(u32),
    /// By [`Verb`].
    Percent([u8; 4]),
}

impl Actions {
    /// Nothing is generated: the bots choose.
    pub const BOTS: Self = Self { count: 0, mix: Mix::Fixed(0), stops: false, is_straight: false };

    pub(crate) fn fixed(verbs: &[Verb]) -> Result<Self, String> {
        let count = Self::check_count(verbs.len() as u64)?;
        let bits = verbs.iter().rev().fold(0, |bits, &verb| bits << 2 | verb as u32);
        Ok(Self { count, mix: Mix::Fixed(bits), ..Self::BOTS })
    }

    pub(crate) fn drawn(count: u64, percents: [u32; 4]) -> Result<Self, String> {
        let count = Self::check_count(count)?;
        match percents.iter().map(|&percent| u64::from(percent)).sum() {
            100 => Ok(Self { count, mix: Mix::Percent(percents.map(|percent| percent as u8)), ..Self::BOTS }),
            sum => Err(format!("the percentages add up to {sum}, and must add up to 100")),
        }
    }

    pub(crate) fn check_count(count: u64) -> Result<u8, String> {
        let most = limits::SUB_ACTIONS as u64;
        if (1..=most).contains(&count) {
            Ok(count as u8)
        } else {
            Err(format!("an action has 1 to {most} sub-actions, not {count}"))
        }
    }

    /// The sub-actions of each action. 0 if the bots choose.
    pub fn count(&self) -> usize {
        self.count.into()
    }

    /// The sub-action at `index`, for a `roll` from 0 to 99.
    #[inline]
    pub(crate) fn verb(&self, index: usize, roll: u32) -> Verb {
        Verb::ALL[match self.mix {
            Mix::Fixed(bits) => (bits >> (2 * index) & 3) as usize,
            Mix::Percent([a, b, c, _]) => {
                [a, a + b, a + b + c].iter().filter(|&&end| roll >= end.into()).count()
            }
        }]
    }

    /// Each verb's share, in whole percent that add up to 100.
    pub(crate) fn percents(&self) -> [u32; 4] {
        let up_to = |verb: usize| {
            let count = (0..self.count()).filter(|&index| (self.verb(index, 0) as usize) < verb).count();
            (100 * count / self.count().max(1)) as u32
        };
        match self.mix {
            Mix::Percent(percents) => percents.map(u32::from),
            Mix::Fixed(_) if self.count == 0 => [100, 0, 0, 0],
            Mix::Fixed(_) => [0, 1, 2, 3].map(|verb| up_to(verb + 1) - up_to(verb)),
        }
    }

    /// The most moves that one action can have.
    pub(crate) fn most_moves(&self) -> usize {
        (0..self.count()).filter(|&index| self.verb(index, 0) == Verb::Move).count()
    }

    /// For the world's hash.
    pub(crate) fn word(&self) -> u64 {
        let (is_drawn, mix) = match self.mix {
            Mix::Fixed(bits) => (false, bits),
            Mix::Percent(percents) => (true, u32::from_le_bytes(percents)),
        };
        let flags =
            [is_drawn, self.stops, self.is_straight].iter().fold(0, |flags, &on| flags << 1 | u64::from(on));
        u64::from(mix) << 32 | u64::from(self.count) << 8 | flags
    }
}

impl FromStr for Actions {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_lowercase();
        if text == "bots" {
            return Ok(Self::BOTS);
        }
        let (count, list) =
            text.split_once(':').map_or((None, &*text), |(count, list)| (Some(count.trim()), list));
        let mut items: Vec<&str> = list.split(',').map(str::trim).filter(|item| !item.is_empty()).collect();
        let [stops, is_straight] =
            ["stop", "straight"].map(|word| items.extract_if(.., |item| *item == word).count() > 0);
        let verb = |name: &str| Verb::read("sub-action", name).map_err(|error| error.to_string());
        let actions = match count {
            None if list.contains('=') => {
                Err("percentages need a count before them, as in 6:move=50,eat=50".into())
            }
            None => Self::fixed(&items.into_iter().map(verb).collect::<Result<Vec<_>, _>>()?),
            Some(count) => {
                let mut percents = [None; 4];
                for item in items {
                    let (name, percent) = item.split_once('=').unwrap_or((item, ""));
                    let percent = percent.trim().trim_end_matches('%').parse();
                    let percent = percent
                        .map_err(|_| format!("`{item:.40}` needs a whole percentage, as in move=50"))?;
                    if percents[verb(name.trim())? as usize].replace(percent).is_some() {
                        return Err(format!("`{}` is given twice", name.trim()));
                    }
                }
                let count =
                    count.parse().map_err(|_| format!("`{count:.40}` is not a count of sub-actions"))?;
                Self::drawn(count, percents.map(Option::unwrap_or_default))
            }
        };
        Ok(Self { stops, is_straight, ..actions? })
    }
}

impl fmt::Display for Actions {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut items: Vec<String> = match self.mix {
            _ if self.count == 0 => return formatter.write_str("bots"),
            Mix::Fixed(_) => (0..self.count()).map(|index| self.verb(index, 0).name().into()).collect(),
            Mix::Percent(percents) => {
                write!(formatter, "{}:", self.count)?;
                let shares = Verb::ALL.iter().zip(percents).filter(|&(_, percent)| percent > 0);
                shares.map(|(verb, percent)| format!("{}={percent}", verb.name())).collect()
            }
        };
        items.extend(
            self.stops.then(|| "stop".into()).into_iter().chain(self.is_straight.then(|| "straight".into())),
        );
        formatter.write_str(&items.join(","))
    }
}

super::as_text!(Actions);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn actions_read_as_they_are_written_or_typed() {
        for (typed, written) in [
            ("bots", "bots"),
            ("Move, move ,ATTACK,", "move,move,attack"),
            ("6: attack=20%, move = 50,eat=30,look=0", "6:move=50,eat=30,attack=20"),
            ("straight,look,move,stop", "look,move,stop,straight"),
        ] {
            let actions: Actions = typed.parse().unwrap();
            assert_eq!((actions.to_string(), written.parse()), (written.into(), Ok(actions)));
            assert_eq!(actions.percents().iter().sum::<u32>(), 100);
        }
    }

    /// Tries `SUB_ACTIONS`.
    #[test]
    fn a_mistake_is_refused_with_its_cause() {
        assert_eq!("look,".repeat(limits::SUB_ACTIONS).parse::<Actions>().unwrap().count(), 16);
        for (bad, cause) in [
            ("3:move=50,eat=30", "add up to 80"),
            (&"look,".repeat(limits::SUB_ACTIONS + 1), "1 to 16"),
            ("0:move=100", "1 to 16"),
            ("", "1 to 16"),
            ("move,jump", "jump"),
            ("move=100", "count"),
            ("2:move", "percentage"),
            ("2:move=50,move=50", "twice"),
        ] {
            assert!(bad.parse::<Actions>().unwrap_err().contains(cause), "{bad}");
        }
    }
}
