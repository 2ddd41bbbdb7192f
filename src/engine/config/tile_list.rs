//! The value of `--wall-tiles`.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

/// Tiles of a Tiled map, by the numbers that its file gives them, written like `2,5-9`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct TileList(Vec<RangeInclusive<u32>>);

impl TileList {
    /// Whether the list holds this tile.
    pub fn contains(&self, tile: u32) -> bool {
        let after = self.0.partition_point(|range| *range.start() <= tile);
        after > 0 && self.0[after - 1].contains(&tile)
    }

    /// Sorted and joined, so that equal lists are written alike.
    fn of_ranges(mut ranges: Vec<RangeInclusive<u32>>) -> Self {
        ranges.sort_by_key(|range| *range.start());
        ranges.dedup_by(|next, kept| {
            let touches = *next.start() <= kept.end().saturating_add(1);
            if touches {
                *kept = *kept.start()..=*kept.end().max(next.end());
            }
            touches
        });
        Self(ranges)
    }
}

impl FromIterator<u32> for TileList {
    fn from_iter<I: IntoIterator<Item = u32>>(tiles: I) -> Self {
        Self::of_ranges(tiles.into_iter().map(|tile| tile..=tile).collect())
    }
}

impl FromStr for TileList {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let range = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            let ends = first.trim().parse::<u32>().ok().zip(last.trim().parse().ok());
            ends.filter(|&(first, last)| 0 < first && first <= last)
                .map(|(first, last)| first..=last)
                .ok_or_else(|| {
                    format!("expected tile numbers from 1 up, such as 2,5-9, not `{:.40}`", part.trim())
                })
        };
        let parts = text.split(',').filter(|part| !part.trim().is_empty());
        parts.map(range).collect::<Result<_, _>>().map(Self::of_ranges)
    }
}

super::as_text!(TileList);

impl fmt::Display for TileList {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.0.iter().map(|range| match range.clone().into_inner() {
            (first, last) if first == last => first.to_string(),
            (first, last) => format!("{first}-{last}"),
        });
        formatter.write_str(&parts.collect::<Vec<_>>().join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn ranges_are_joined_and_bad_ones_refused() {
        assert_eq!("9, 2,5 - 8,6,".parse::<TileList>().unwrap().to_string(), "2,5-9");
        for bad in ["0", "5-2", "-1", "two", "1-2-3", "4294967296"] {
            assert!(bad.parse::<TileList>().unwrap_err().contains(bad), "{bad}");
        }
    }

    proptest! {
        #[test]
        fn a_written_list_holds_just_its_tiles(tiles in prop::collection::vec(1..40u32, 0..30)) {
            let list: TileList = tiles.iter().copied().collect::<TileList>().to_string().parse().unwrap();
            prop_assert!((0..45).all(|tile| list.contains(tile) == tiles.contains(&tile)));
        }
    }
}
