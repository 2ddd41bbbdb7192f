//! `synquake map path`: shortest paths, and how they compare with the published ones.

use super::{Source, pair};
use crate::app::cli::terminal::{print, say};
use crate::engine::world::{Cell, shortest_path};
use crate::error::{Error, Result};
use crate::services::formats;
use crate::services::formats::Journey;
use clap::Args;
use indicatif::ProgressBar;
use rayon::prelude::*;
use serde_json::json;
use std::path::PathBuf;

/// Published lengths are rounded to as few as two decimals.
const PUBLISHED_ROUNDING: f64 = 0.011;

#[derive(Args)]
pub struct PathArguments {
    #[command(flatten)]
    source: Source,
    /// A Moving AI scenario file
    #[arg(long, value_name = "FILE", required_unless_present = "from", conflicts_with_all = ["from", "to"])]
    scen: Option<PathBuf>,
    /// The first cell of one path
    #[arg(long, value_name = "X,Y", requires = "to", value_parser = pair)]
    from: Option<(u32, u32)>,
    /// Its last cell
    #[arg(long, value_name = "X,Y", requires = "from", value_parser = pair)]
    to: Option<(u32, u32)>,
    /// Prints the result as one JSON object
    #[arg(long)]
    json: bool,
}

impl PathArguments {
    pub fn run(self) -> Result<()> {
        let map = self.source.load()?.map;
        let journeys = match &self.scen {
            Some(path) => formats::read_journeys(path, &map)?,
            None => {
                let [from, to] = [self.from, self.to].map(|pair| match pair.unwrap_or_default() {
                    (x, y) if map.walls.covers(Cell::new(x, y)) => Ok(Cell::new(x, y)),
                    (x, y) => Err(Error::refused(format!("({x}, {y}) is outside the map"))),
                });
                vec![Journey { from: from?, to: to?, published: None }]
            }
        };
        let bar = ProgressBar::new(journeys.len() as u64);
        let search = |journey: &Journey| shortest_path(&map.walls, journey.from, journey.to);
        let lengths: Vec<Option<f64>> = journeys.par_iter().map(search).inspect(|_| bar.inc(1)).collect();
        bar.finish_and_clear();
        report_lengths(&journeys, &lengths, self.json)
    }
}

fn report_lengths(journeys: &[Journey], lengths: &[Option<f64>], json: bool) -> Result<()> {
    let compared =
        journeys.iter().zip(lengths).filter_map(|(journey, length)| Some((journey.published?, *length)));
    let differing = compared
        .clone()
        .filter(|(theirs, ours)| ours.is_none_or(|ours| (theirs - ours).abs() > PUBLISHED_ROUNDING))
        .count();
    if json {
        print(&json!({ "lengths": lengths, "differing": differing }).to_string())?;
    } else {
        for length in lengths {
            print(&length.map_or("no path".into(), |length| format!("{length:.5}")))?;
        }
    }
    if let count @ 1.. = compared.count() {
        say(&format!("{} of {count} lengths equal those in the file", count - differing));
    }
    let mut lost = journeys.iter().zip(lengths).filter(|(_, length)| length.is_none());
    let Some((Journey { from, to, .. }, _)) = lost.next() else { return Ok(()) };
    let others = match lost.count() {
        0 => String::new(),
        count => format!(", nor for {count} more"),
    };
    Err(Error::failed(format!(
        "there is no path from ({}, {}) to ({}, {}){others}",
        from.x, from.y, to.x, to.y
    )))
}
