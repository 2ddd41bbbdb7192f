//! The accounts and the key of a world that is served.

use super::records::Records;
use crate::engine::server::{Accounts, HostFiles, Server};
use crate::error::Result;
use crate::services::formats::private;
use crate::services::net::tls;
use rcgen::KeyPair;
use std::path::Path;
use std::sync::Arc;

pub struct LiveAccounts {
    pub key: KeyPair,
    pub records: Arc<Records>,
}

impl LiveAccounts {
    /// A world without a key gets a new one if it is being saved, and otherwise the one in `key_folder`.
    pub fn of(server: &Server, key_folder: Option<&Path>) -> Result<Self> {
        let files = server.accounts().files();
        let key = match (&files.key, key_folder.filter(|_| server.save_sink().is_none())) {
            (Some(text), _) => tls::parse_key(text, &files.folder.join(HostFiles::KEY))?,
            (None, Some(folder)) => tls::kept_key(&folder.join(HostFiles::KEY))?,
            (None, None) => tls::new_key()?,
        };
        Ok(Self { key, records: Arc::new(Records::open(&files, server.game())?) })
    }
}

impl Accounts for LiveAccounts {
    fn files(&self) -> HostFiles {
        HostFiles {
            key: Some(self.key.serialize_pem()),
            accounts: Some(self.records.text()),
            ..HostFiles::default()
        }
    }

    fn keep_in(&self, folder: Option<&Path>) -> Result<()> {
        if let Some(path) = folder.map(|folder| folder.join(HostFiles::KEY)).filter(|path| !path.exists()) {
            private::write(&path, self.key.serialize_pem().as_bytes())?;
        }
        self.records.keep_in(folder.map(|folder| folder.join(HostFiles::ACCOUNTS)))
    }
}
