//! Cutting a sweep up for a cluster, and putting it together again.
//!
//! A shard takes whole combinations with all their repeats, so that every median comes from one
//! machine, and takes neighbouring ones, so that what is compared mostly does too.

use super::Sweep;
use crate::app::lab::journal;
use crate::app::lab::journal::Journal;
use crate::app::lab::results::Results;
use crate::app::lab::runner::pending;
use crate::error::{Error, Result};
use crate::limits;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// Counted from 1.
    pub index: u64,
    pub count: u64,
}

impl std::str::FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
        match numbers {
            Some((index, count)) if (1..=count).contains(&index) && count <= limits::SWEEP_RUNS => {
                Ok(Self { index, count })
            }
            _ => Err(Error::refused(format!(
                "shard must be I/N, with I from 1 to N and N at most {}, such as 3/8; not `{text:.60}`",
                limits::SWEEP_RUNS
            ))),
        }
    }
}

impl Shard {
    pub(super) fn part_of(self, cells: usize) -> Range<usize> {
        let edge = |index: u64| (cells as u64 * index).div_ceil(self.count) as usize;
        edge(self.index - 1)..edge(self.index)
    }
}

pub struct Merged {
    pub sweep: Sweep,
    pub results: Results,
    /// The shards whose runs are not all there, each with how many it lacks.
    pub missing: Vec<(Shard, usize)>,
}

/// Copies the runs in `sources`, which are folders or journals, into the journal of `folder`.
pub fn merge(sources: &[PathBuf], folder: &Path) -> Result<Merged> {
    let mut found: Option<(Sweep, PathBuf)> = None;
    let (mut runs, mut count) = (Results::default(), 1);
    for source in sources {
        let paths = if source.is_dir() { journal::find(source)? } else { vec![source.clone()] };
        for path in paths {
            let contents = journal::read(&path, |run| _ = runs.add(run))?;
            // A shard that died before its first line is as good as missing.
            let Some(purpose) = contents.purpose else { continue };
            let sweep = purpose
                .sweep
                .ok_or_else(|| Error::file(&path, None, "this is not the journal of a sweep"))?;
            sweep.check_shape().map_err(|error| Error::file(&path, None, error))?;
            let (first, first_path) = found.get_or_insert_with(|| (sweep.clone(), path.clone()));
            if (&first.axes, &first.contenders, first.warmup, first.settle, &first.inputs)
                != (&sweep.axes, &sweep.contenders, sweep.warmup, sweep.settle, &sweep.inputs)
            {
                return Err(Error::file(
                    &path,
                    None,
                    format!("it belongs to another sweep than {}", first_path.display()),
                ));
            }
            if first.build != sweep.build {
                let cause = format!("another build of SynQuake made it than {}", first_path.display());
                return Err(Error::file(&path, None, cause));
            }
            first.repeats = first.repeats.max(sweep.repeats);
            count = purpose.shard.map_or(count, |shard| shard.count.clamp(count, limits::SWEEP_RUNS));
        }
    }
    let names: Vec<_> = sources.iter().map(|source| source.display().to_string()).collect();
    let (sweep, _) = found
        .ok_or_else(|| Error::refused(format!("there is no sweep's journal in {}", names.join(", "))))?;
    let (mut journal, mut results) = Journal::open(folder, Some(&sweep), None)?;
    for run in runs.into_runs() {
        if results.add(run.clone()) {
            journal.add(&run)?;
        }
    }
    results.retain(|run| sweep.counts(run));
    let cells = sweep.cells();
    let lacking = |shard: Shard| {
        let setups =
            Vec::from_iter(cells[shard.part_of(cells.len())].iter().flat_map(|cell| cell.setups.clone()));
        (shard, pending(&setups, sweep.repeats, &results).len())
    };
    let missing =
        (1..=count).map(|index| lacking(Shard { index, count })).filter(|&(_, runs)| runs > 0).collect();
    Ok(Merged { sweep, results, missing })
}
