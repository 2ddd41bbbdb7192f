//! A strategy or a balancer that is a script. The engine knows no language: a [`Program`] comes to it compiled.

use crate::error::Error;
use serde::{Deserialize, Serialize};
use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Whether the name of a strategy or a balancer is that of a script.
pub fn is_script(name: &str) -> bool {
    Path::new(name).extension().is_some_and(|end| end.eq_ignore_ascii_case("rhai"))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    #[default]
    Strategy,
    Balancer,
}

impl Role {
    pub const ALL: [Self; 2] = [Self::Strategy, Self::Balancer];

    /// The option that names it.
    pub fn option(self) -> &'static str {
        ["sync", "balancer"][self as usize]
    }

    pub fn noun(self) -> &'static str {
        ["strategy", "balancer"][self as usize]
    }
}

/// It is stored and compared as its text.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Script {
    pub text: String,
    /// Where the text was read from in this process, if it has a file.
    #[serde(skip)]
    pub file: Option<PathBuf>,
    #[serde(skip)]
    pub program: Option<Arc<dyn Program>>,
}

impl Script {
    pub fn of_text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl PartialEq for Script {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl std::fmt::Debug for Script {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.text.fmt(formatter)
    }
}

/// The texts of the scripts that `sync` and `balancer` name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scripts {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sync: Option<Script>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub balancer: Option<Script>,
}

impl Scripts {
    pub fn is_empty(&self) -> bool {
        self.sync.is_none() && self.balancer.is_none()
    }

    pub fn of(&self, role: Role) -> Option<&Script> {
        [&self.sync, &self.balancer][role as usize].as_ref()
    }

    pub fn slot(&mut self, role: Role) -> &mut Option<Script> {
        if role == Role::Strategy { &mut self.sync } else { &mut self.balancer }
    }

    pub fn program(&self, role: Role) -> Option<&Arc<dyn Program>> {
        self.of(role)?.program.as_ref()
    }
}

/// A compiled script. Unless a call `is_timed`, the host's clock has no say in whether it is stopped.
pub trait Program: Send + Sync + RefUnwindSafe {
    /// A strategy's `run`, for one action. It has not begun.
    fn run(&self, is_timed: bool) -> Result<Box<dyn Running + '_>, Error>;

    /// A balancer's `assign`: a thread for each of the `players`, who are given as x, y and owner.
    fn assign(
        &self,
        players: &[[i64; 3]],
        threads: usize,
        map: [i64; 2],
        is_timed: bool,
    ) -> Result<Vec<usize>, Error>;

    /// Names the script and `line`, or else the line on which its function begins.
    fn error(&self, line: Option<usize>, cause: String) -> Error;
}

/// A script in the middle of an action.
pub trait Running {
    /// Answers its last call, and runs it to the next, which is given with its line. `None` is its end. If the last call
    /// `was_a_wait`, the steps that led to it are not counted.
    fn resume(&mut self, answer: Answer, was_a_wait: bool) -> Result<Option<(Call, usize)>, Error>;
}

/// What a strategy's script asks of the engine. An attempt is known by its number within the action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    Leaves,
    Home,
    Player,
    Thread,
    Lock(i64),
    TryLock(i64),
    Unlock(i64),
    Shared(SharedOperation),
    TakeTicket,
    Perform,
    Attempt,
    ReadLeaves(i64),
    WrittenLeaves(i64),
    Commit(i64),
    Abort(i64),
}

/// On one of a script's shared numbers, whose key comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SharedOperation {
    Load(i64),
    Store(i64, i64),
    FetchAdd(i64, i64),
    CompareAndSwap(i64, i64, i64),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Answer {
    #[default]
    Nothing,
    Truth(bool),
    Number(i64),
    Numbers(Vec<i64>),
}
