//! `accounts.jsonl`: one JSON value a line, each of which replaces any earlier one about the same thing.
//!
//! ```text
//! {"format":1}
//! {"account":{"key":1,"name":"ann","hash":"$argon2id$...","is_admin":true}}
//! {"played":{"key":1,"day":20812,"millis":61000}}
//! {"attack":{"key":1,"number":0,"attack":{"time":1798189200,"attacker":"a bot",...}}}
//! {"post":{"channel":"radio","post":{"time":1798189200,"from":"ann","text":"hello"}}}
//! ```
//! Lines are appended and synced. The file is replaced whole at the start, when it has doubled, and
//! after an append that failed, so only its last line can ever be torn.

use super::records::Account;
use crate::error::{Error, Result};
use crate::services::formats::private;
use crate::services::net::protocol::{Attack, Channel, Post};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

pub const FORMAT: u32 = 1;
/// A file that is smaller is not worth compacting.
const SMALL_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Record {
    Format(u32),
    Account(Account),
    /// Days are counted from 1970, in UTC.
    Played {
        key: u32,
        day: u64,
        millis: u64,
    },
    Attack {
        key: u32,
        number: u64,
        attack: Attack,
    },
    Post {
        channel: Channel,
        post: Post,
    },
}

/// Gives each record to `take`, which may refuse it with a cause. Errors name `path`.
pub fn read(
    text: &str,
    path: &Path,
    mut take: impl FnMut(Record) -> std::result::Result<(), String>,
) -> Result<()> {
    for (number, line) in (1..).zip(text.split_inclusive('\n')).filter(|(_, line)| !line.trim().is_empty()) {
        let taken = match serde_json::from_str(line) {
            Ok(Record::Format(FORMAT)) => Ok(()),
            Ok(Record::Format(format)) => Err(format!("format {format} is of a newer SynQuake")),
            Ok(record) => take(record),
            Err(error) if error.is_eof() && !line.ends_with('\n') && number > 1 => Ok(()),
            // The parser's message could quote a hash.
            Err(error) => {
                Err(format!("the record is damaged at column {}. Mend or remove the line", error.column()))
            }
        };
        taken.map_err(|cause| Error::file(path, Some(number), cause))?;
    }
    Ok(())
}

pub fn lines(records: &[Record]) -> String {
    records
        .iter()
        .map(|record| serde_json::to_string(record).expect("a record is plain data") + "\n")
        .collect()
}

pub struct Journal {
    path: PathBuf,
    /// Absent while the file's end cannot be trusted.
    file: Option<File>,
    pub bytes: u64,
    bytes_when_whole: u64,
}

impl Journal {
    pub fn new(path: PathBuf) -> Self {
        Self { path, file: None, bytes: 0, bytes_when_whole: 0 }
    }

    /// Whether the next write must be of all the records, and not only of those that have changed.
    pub fn wants_all(&self) -> bool {
        self.file.is_none() || self.bytes > SMALL_BYTES.max(2 * self.bytes_when_whole)
    }

    pub fn write(&mut self, records: &[Record]) -> Result<()> {
        let (text, wants_all) = (lines(records), self.wants_all());
        match self.file.take().filter(|_| !wants_all) {
            Some(mut file) => {
                let appended = file.write_all(text.as_bytes()).and_then(|()| file.sync_data());
                appended.map_err(|error| private::unwritable(&self.path, &error))?;
                (self.file, self.bytes) = (Some(file), self.bytes + text.len() as u64);
            }
            None => {
                self.file = Some(private::write(&self.path, text.as_bytes())?);
                (self.bytes, self.bytes_when_whole) = (text.len() as u64, text.len() as u64);
            }
        }
        Ok(())
    }
}
