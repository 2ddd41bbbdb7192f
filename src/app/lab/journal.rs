//! The record from which an experiment goes on, and from which shards are merged.
//!
//! A journal is a file of JSON lines that only ever grows:
//!
//! ```text
//! {"begin": {"format": 1, "sweep": {...}, "shard": {"index": 2, "count": 8}}}
//! {"run": {"setup": {...}, "repeat": 1, "machine": {...}, "figures": {...}, ...}}
//! ```
//!
//! The last `begin` says what it is for now. A last line that is not whole was cut short by a crash,
//! and is dropped. Each shard has a file of its own, so that all can share one folder.

use super::results::{Results, Run};
use super::setup::SYNC;
use super::sweep::{Shard, Sweep};
use crate::error::{Error, Result, plain_cause};
use crate::limits;
use crate::services::formats::{
    Fault, decode_text, open_for_locking, read_bytes, read_text, write_atomically,
};
use serde::{Deserialize, Serialize};
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

const FORMAT: u32 = 1;
const STEM: &str = "journal";
const EXTENSION: &str = ".jsonl";

/// What a journal is for. The paper's has no sweep.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Purpose {
    format: u32,
    pub sweep: Option<Sweep>,
    pub shard: Option<Shard>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line<P, R> {
    Begin(P),
    Run(R),
}

#[derive(Default)]
pub struct Contents {
    pub purpose: Option<Purpose>,
    /// Bytes in whole lines.
    length: u64,
    /// The last of them has lost its line ending to an editor.
    is_unended: bool,
}

/// Open for appending, and locked against other processes.
pub struct Journal {
    path: PathBuf,
    file: File,
    _lock: File,
}

impl Journal {
    /// Also gives the runs of every journal in the folder, which is made if need be.
    pub fn open(folder: &Path, sweep: Option<&Sweep>, shard: Option<Shard>) -> Result<(Self, Results)> {
        make_folder(folder)?;
        let part = shard.map(|Shard { index, count }| format!("-{index}-of-{count}")).unwrap_or_default();
        let path = folder.join(format!("{STEM}{part}{EXTENSION}"));
        let unwritable = |error| Error::unwritable(&path, plain_cause(&error));
        let mut start = [0; 3];
        if File::open(&path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && is_reencoded(&start)
        {
            write_atomically(&path, read_text(&path, limits::JOURNAL_BYTES)?)?;
        }
        for other in find(folder)? {
            if first_purpose(&other).is_some_and(|purpose| purpose.sweep.is_some() != sweep.is_some()) {
                return Err(taken(folder));
            }
        }
        let mut file = File::options().create(true).append(true).open(&path).map_err(unwritable)?;
        // Windows keeps even readers out of a locked file, and the other shards read this one.
        let locked = if cfg!(windows) { path.with_extension("lock") } else { path.clone() };
        let lock = open_for_locking(&locked).map_err(unwritable)?;
        // Some network file systems have no locks, and a sweep must still run there.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::file(folder, None, "another experiment is running in this folder"));
        }
        let Contents { purpose: before, length, is_unended, .. } = read(&path, drop)?;
        // Windows does not shorten a file through a handle that appends.
        File::options().write(true).open(&path).and_then(|file| file.set_len(length)).map_err(unwritable)?;
        if is_unended {
            file.write_all(b"\n").map_err(unwritable)?;
        }
        let (mut journal, purpose) =
            (Self { path, file, _lock: lock }, Purpose { format: FORMAT, sweep: sweep.cloned(), shard });
        if before.as_ref() != Some(&purpose) {
            journal.append(&Line::Begin(&purpose))?;
        }
        Ok((journal, results_in(folder)?))
    }

    pub fn add(&mut self, run: &Run) -> Result<()> {
        self.append(&Line::Run(run))
    }

    fn append(&mut self, line: &Line<&Purpose, &Run>) -> Result<()> {
        let written = serde_json::to_string(line).map_err(io::Error::from).and_then(|text| {
            // One write, so that a reader finds the whole line or a last one without its end.
            self.file.write_all((text + "\n").as_bytes())
        });
        written.map_err(|error| Error::failed(Error::unwritable(&self.path, plain_cause(&error))))
    }
}

fn first_purpose(path: &Path) -> Option<Purpose> {
    let mut lines =
        serde_json::Deserializer::from_reader(io::BufReader::new(File::open(path).ok()?)).into_iter();
    match lines.next()?.ok()? {
        Line::<_, Run>::Begin(purpose) => Some(purpose),
        Line::Run(_) => None,
    }
}

pub fn taken(folder: &Path) -> Error {
    Error::file(folder, None, "it holds another command's results; choose another folder")
}

pub fn make_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(|error| {
        let cause = if folder.is_file() { "a file has that name".into() } else { plain_cause(&error) };
        Error::file(folder, None, format!("the folder cannot be made: {cause}"))
    })
}

/// The journals in a folder, by name.
pub fn find(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).map_err(|error| Error::unusable(folder, &error))?;
    let is_journal = |name: &str| name.starts_with(STEM) && name.ends_with(EXTENSION);
    let journals = entries.flatten().filter(|entry| entry.file_name().to_str().is_some_and(is_journal));
    let mut paths: Vec<_> = journals.map(|entry| entry.path()).collect();
    paths.sort();
    Ok(paths)
}

pub fn results_in(folder: &Path) -> Result<Results> {
    let mut results = Results::default();
    for path in find(folder)? {
        read(&path, |run| _ = results.add(run))?;
    }
    Ok(results)
}

/// Whether an editor has given the file a byte order mark.
fn is_reencoded(bytes: &[u8]) -> bool {
    encoding_rs::Encoding::for_bom(bytes).is_some()
}

/// Gives each run to `take`.
pub fn read(path: &Path, mut take: impl FnMut(Run)) -> Result<Contents> {
    let (mut bytes, mut contents) = (read_bytes(path, limits::JOURNAL_BYTES)?, Contents::default());
    // Not as a rule, since a crash may leave zeros or half a character at the end.
    if is_reencoded(&bytes) {
        bytes = decode_text(&bytes).map_err(|fault| fault.in_file(path))?.into();
    }
    // JSON has no bare carriage return, so one without a line feed is a line ending too. Lengths stay as they are.
    for index in 0..bytes.len() {
        if bytes[index] == b'\r' && bytes.get(index + 1) != Some(&b'\n') {
            bytes[index] = b'\n';
        }
    }
    for (index, line) in bytes.split_inclusive(|&byte| byte == b'\n').enumerate() {
        let fault = |cause: String| Fault::at(index + 1, cause).in_file(path);
        let (parsed, is_unended) =
            (serde_json::from_slice::<serde_json::Value>(line), !line.ends_with(b"\n"));
        if is_unended && parsed.is_err() {
            break;
        }
        (contents.length, contents.is_unended) = (contents.length + line.len() as u64, is_unended);
        if line.trim_ascii().is_empty() {
            continue;
        }
        let damaged = |error: serde_json::Error| {
            // The parser sees each line as its first.
            let error = error.to_string().replace(" at line 1 column ", " at column ");
            fault(format!("the line is damaged ({error}). Delete it, and its run is done again"))
        };
        let value = parsed.map_err(damaged)?;
        if let Some(format) = value["begin"].get("format").filter(|&format| format != FORMAT) {
            return Err(fault(format!("this SynQuake reads journals of format {FORMAT}, not {format}")));
        }
        match serde_json::from_value::<Line<Purpose, Run>>(value).map_err(damaged)? {
            Line::Begin(purpose) => contents.purpose = Some(purpose),
            Line::Run(mut run) => {
                // Builds without a checksum wrote 0 for a ratio that they had not counted.
                if !run.machine.version.contains('+')
                    && run.config.get(SYNC).is_some_and(|sync| sync != "stm")
                {
                    run.figures.remove("write_ratio");
                }
                take(run);
            }
        }
    }
    Ok(contents)
}
