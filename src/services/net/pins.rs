//! The keys of the servers that this user has been to.
//!
//! ```text
//! format 1
//! 127.0.0.1:7460 <64 hexadecimal digits>
//! ```

use super::tls::Fingerprint;
use crate::error::{Error, Result};
use crate::limits;
use crate::services::formats::private;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const HEADING: &str = "format 1";

/// Which key a client takes for its server's.
#[derive(Clone, Debug, Default)]
pub struct Trust {
    /// Where pins are kept. Without it, a pin lasts as long as the client.
    pub file: Option<PathBuf>,
    /// Only this key will do, and it replaces the pin.
    pub expected: Option<Fingerprint>,
}

impl Trust {
    /// With the pins in the user's own folder.
    pub fn of_user(expected: Option<Fingerprint>) -> Self {
        Self {
            file: Some(crate::services::formats::Folders::of_user().config.join("known-servers.txt")),
            expected,
        }
    }

    /// Says whether the key was pinned just now.
    pub(super) fn check(&self, address: &str, key: &Fingerprint) -> Result<bool> {
        if let Some(expected) = self.expected.as_ref().filter(|&expected| expected != key) {
            return Err(Error::failed(format!(
                "{address} has the key {key}, not {expected}. Nothing was sent"
            )));
        }
        let Some(path) = &self.file else { return Ok(self.expected.is_none()) };
        let _turn = private::lock_beside(path)?;
        let mut pins = read(path)?;
        match pins.insert(address.to_lowercase(), key.clone()) {
            Some(pinned) if pinned == *key => return Ok(false),
            Some(_) if self.expected.is_none() => return Err(changed(address, key)),
            _ => {}
        }
        let lines: String = pins.iter().map(|(address, key)| format!("{address} {key}\n")).collect();
        private::write(path, format!("{HEADING}\n{lines}").as_bytes()).map(|_| true)
    }
}

pub(super) fn changed(address: &str, key: &Fingerprint) -> Error {
    Error::failed(format!(
        "the key of {address} has changed, so nothing was sent. It is another world now, or someone is posing as \
         the server. If its host confirms the new key, connect with --fingerprint {key}"
    ))
}

fn read(path: &Path) -> Result<BTreeMap<String, Fingerprint>> {
    let text = private::read(path, limits::KNOWN_SERVERS_BYTES)?.unwrap_or_default();
    let mut pins = BTreeMap::new();
    for (number, line) in (1..).zip(text.lines()) {
        let refusal = |cause| Error::file(path, Some(number), cause);
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [] | ["format", "1"] => {}
            ["format", _] => return Err(refusal("this format is of a newer SynQuake")),
            [address, key] => _ = pins.insert(address.to_lowercase(), key.parse().map_err(refusal)?),
            _ => return Err(refusal("a line holds an address and a fingerprint")),
        }
    }
    Ok(pins)
}
