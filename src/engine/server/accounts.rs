//! The accounts and the server's key, which belong to the world: a person's player is known by the
//! number of their account.

use super::Server;
use crate::error::Result;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The texts of the two files. A world that was never served has neither.
#[derive(Clone, Default)]
pub struct HostFiles {
    /// Where they were read, for errors to name.
    pub folder: PathBuf,
    pub key: Option<String>,
    pub accounts: Option<String>,
}

impl HostFiles {
    pub const KEY: &str = "server-key.pem";
    pub const ACCOUNTS: &str = "accounts.jsonl";

    pub fn by_name(&mut self) -> [(&'static str, &mut Option<String>); 2] {
        [(Self::KEY, &mut self.key), (Self::ACCOUNTS, &mut self.accounts)]
    }
}

/// A world's accounts: the files as they were read or, once it is served, the host's own records.
pub trait Accounts: Send + Sync {
    fn files(&self) -> HostFiles;
    /// Writes what is due to the present folder. From now on changes go to this one, if any.
    fn keep_in(&self, folder: Option<&Path>) -> Result<()>;
}

impl Accounts for HostFiles {
    fn files(&self) -> HostFiles {
        self.clone()
    }

    fn keep_in(&self, _: Option<&Path>) -> Result<()> {
        Ok(())
    }
}

impl Server {
    pub fn accounts(&self) -> Arc<dyn Accounts> {
        self.accounts.clone()
    }

    /// They are kept with the world from now on.
    pub fn set_accounts(&mut self, accounts: Arc<dyn Accounts>) -> Result<()> {
        accounts.keep_in(self.save_sink().map(|save_sink| save_sink.status().folder).as_deref())?;
        self.accounts = accounts;
        Ok(())
    }
}
