//! `synquake ring`: the lesson on ring indexes that share a word, without a window.

use super::arguments::{JSON, json_switch, option};
use super::terminal;
use crate::app::learn::lesson::ring;
use crate::app::learn::lesson::ring::{Packing, Tally};
use crate::error::Result;
use clap::{ArgMatches, Command, value_parser};
use serde_json::json;
use std::time::Duration;

/// For each size and packing.
const TIME: Duration = Duration::from_millis(100);

pub fn command() -> Command {
    let size = option("size", "N", "Slots in the ring, a power of two [default: each from 4 up]");
    Command::new("ring")
        .about("Counts the updates that two threads lose when their ring's indexes share a word")
        .arg(size.value_parser(value_parser!(u32)))
        .arg(json_switch())
}

pub fn run(matches: &ArgMatches) -> Result<()> {
    let sizes = matches.get_one::<u32>("size").map_or_else(|| ring::sizes().collect(), |&size| vec![size]);
    let measure = |size| {
        Ok((size, ring::run(size, Packing::OneWord, TIME)?, ring::run(size, Packing::WordEach, TIME)?))
    };
    let rings = sizes.into_iter().map(measure).collect::<Result<Vec<_>>>()?;
    if matches.get_flag(JSON) {
        let rings =
            rings.iter().map(|(size, one, each)| json!({"size": size, "one_word": one, "word_each": each}));
        return terminal::print(&json!({"rings": rings.collect::<Vec<_>>()}).to_string());
    }
    let mut lines = vec![format!(
        "{:>5}  {:<26}{:>11}{:>14}{:>10}{:>10}",
        "size", "", "sent", "lost updates", "skipped", "repeated"
    )];
    for (size, one, each) in rings {
        for (packing, Tally { sent, lost_updates, skipped, repeated }) in
            Packing::ALL.into_iter().zip([one, each])
        {
            let name = packing.name().to_lowercase();
            lines.push(format!(
                "{size:>5}  {name:<26}{sent:>11}{lost_updates:>14}{skipped:>10}{repeated:>10}"
            ));
        }
    }
    terminal::print(&lines.join("\n"))
}
