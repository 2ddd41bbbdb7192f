//! The physics option, which is a word or a number.

use crate::error::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;
use std::str::FromStr;

/// Work per action that needs no synchronisation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Physics {
    /// Walls are ignored.
    Off,
    /// Moves and shots stop at walls.
    On,
    /// As `On`, with this many rounds of extra arithmetic.
    Extra(u32),
}

impl Physics {
    pub(crate) fn has_walls(self) -> bool {
        self != Self::Off
    }

    pub(crate) fn extra_rounds(self) -> u32 {
        match self {
            Self::Extra(rounds) => rounds,
            Self::Off | Self::On => 0,
        }
    }
}

impl FromStr for Physics {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text {
            "off" => Ok(Self::Off),
            "on" => Ok(Self::On),
            _ => text.parse().map(Self::Extra).map_err(|_| {
                Error::refused(format!(
                    "physics is `off`, `on` or a number of rounds, not `{}`",
                    text.escape_debug()
                ))
            }),
        }
    }
}

impl fmt::Display for Physics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Off => formatter.pad("off"),
            Self::On => formatter.pad("on"),
            Self::Extra(rounds) => rounds.fmt(formatter),
        }
    }
}

impl Serialize for Physics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Physics {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "physics is \"off\", \"on\" or a number of rounds")]
        enum Written {
            Switch(bool),
            Rounds(u32),
            Word(String),
        }
        match Written::deserialize(deserializer)? {
            Written::Switch(on) => Ok(if on { Self::On } else { Self::Off }),
            Written::Rounds(rounds) => Ok(Self::Extra(rounds)),
            Written::Word(word) => word.parse().map_err(serde::de::Error::custom),
        }
    }
}
