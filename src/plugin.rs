//! Bring your own strategy or balancer, and run it in the whole program.
//!
//! Implement [`Strategy`], [`BatchStrategy`] or [`Balancer`], and name it in [`main!`](crate::main). Your program then has
//! every command of `synquake`, with your plug-in among the built-in ones. The manual's page *Extending* has two full examples.
//!
//! ```
//! use synquake::plugin::{Action, AtomicU32, Info, Ordering::SeqCst, Plugin, Setup, Strategy};
//!
//! struct OneLock(AtomicU32);
//!
//! impl Strategy for OneLock {
//!     const INFO: Info = Info::new("one-lock", "One lock round every action.");
//!     type Worker = ();
//!
//!     fn new(_: &Setup) -> Self {
//!         Self(AtomicU32::new(0))
//!     }
//!
//!     fn run(&self, action: &mut Action<'_>, _: &mut ()) {
//!         action.wait(None, || self.0.swap(1, SeqCst) == 0);
//!         action.perform();
//!         self.0.store(0, SeqCst);
//!     }
//! }
//!
//! Plugin::strategy::<OneLock>().audit()?;
//! # Ok::<(), synquake::Error>(())
//! ```
//!
//! Take atomics, [`Mutex`] and waits from this module and not from `std`. The same code then runs on real threads, on
//! simulated cores and in the stepper. Keep a thread's state in its `Worker`, since simulated cores share thread-locals.

pub use crate::engine::balance::plugin::{Balancer, Job};
pub use crate::engine::config::{Family, Info, Parameter, Setup};
pub use crate::engine::sync::plugin::{
    Action, Attempt, BatchStrategy, Entity, Found, Keys, Mutex, MutexGuard, Point, Reads, Rect, Stage,
    Strategy, Table, charge,
};
pub use crate::runtime::primitives::{AtomicU32, AtomicU64, Ordering, fence};
pub use crate::runtime::stm::Cause;

use crate::engine::balance::{self, BalancerInfo};
use crate::engine::sync::{self, StrategyInfo};
use crate::error::{Error, Result};
use crate::{Options, Preset, Simulation};
use std::any::TypeId;
use std::process::ExitCode;

/// A strategy or a balancer that is ready to be added to the program.
#[derive(Clone, Copy)]
pub struct Plugin {
    info: Info,
    kind: Kind,
    id: TypeId,
}

#[derive(Clone, Copy)]
enum Kind {
    Strategy(StrategyInfo),
    Balancer(BalancerInfo),
}

impl Plugin {
    /// One that runs action by action.
    pub fn strategy<S: Strategy>() -> Self {
        Self { info: S::INFO, kind: Kind::Strategy(sync::plugin::of_strategy::<S>()), id: TypeId::of::<S>() }
    }

    /// One that owns the whole request stage.
    pub fn batch_strategy<S: BatchStrategy>() -> Self {
        Self {
            info: S::INFO,
            kind: Kind::Strategy(sync::plugin::of_batch_strategy::<S>()),
            id: TypeId::of::<S>(),
        }
    }

    /// One that gives players to threads.
    pub fn balancer<B: Balancer>() -> Self {
        Self {
            info: B::INFO,
            kind: Kind::Balancer(balance::plugin::of_balancer::<B>()),
            id: TypeId::of::<B>(),
        }
    }

    /// Lets [`Options`] name it from now on. [`main!`](crate::main) and [`audit`](Self::audit) do this themselves, and
    /// doing it again does no harm.
    ///
    /// # Errors
    /// One of its names is taken or badly formed, it has too many counters, or a parameter's default is not allowed.
    pub fn register(self) -> Result<()> {
        static REGISTERED: std::sync::Mutex<Vec<TypeId>> = std::sync::Mutex::new(Vec::new());
        let mut registered = crate::runtime::primitives::lock(&REGISTERED);
        if !registered.contains(&self.id) {
            check(&self.info).map_err(|cause| {
                Error::refused(format!("the plug-in `{}` cannot be added: {cause}", self.info.name))
            })?;
            match self.kind {
                Kind::Strategy(info) => sync::register(info),
                Kind::Balancer(info) => balance::register(info),
            }
            registered.push(self.id);
        }
        Ok(())
    }

    /// The test kit. It audits small dense worlds of several workloads under this plug-in, on 1, 2, 3 and 8 real threads
    /// and on 2, 8 and 64 simulated cores. That takes a few seconds, and is no proof.
    ///
    /// # Errors
    /// The first frame that was not serializable, deadlocked or panicked, with a command line that runs it again.
    pub fn audit(self) -> Result<()> {
        self.register()?;
        // Simulated cores go first, since they report a deadlock where real threads would hang.
        let machines =
            [("laptop", 2), ("paper", 8), ("server", 64), ("off", 1), ("off", 2), ("off", 3), ("off", 8)];
        let workloads = [Preset::Bots, Preset::WriteHeavy, Preset::Long];
        for (seed, ((machine, threads), workload)) in
            (1..).zip(machines.into_iter().flat_map(|it| workloads.map(|load| (it, load))))
        {
            let (players, apples, map_size, quests) = (Some(150), Some(80), Some(128), Some("one".into()));
            let (simulate, balancer) = (machine.parse().map_err(Error::refused)?, "round-robin".into());
            let mut options = Options {
                players,
                apples,
                map_size,
                quests,
                simulate,
                balancer,
                threads,
                workload,
                seed,
                audit: true,
                ..Options::default()
            };
            *(if matches!(self.kind, Kind::Strategy(_)) {
                &mut options.sync
            } else {
                &mut options.balancer
            }) = self.info.name.into();
            let mut simulation = Simulation::new(options.clone())?;
            let failure = simulation.run(6).err().map(|error| error.to_string());
            if let Some(cause) = failure.or_else(|| simulation.report().audit?.first_failure) {
                let command = crate::services::formats::command_line("run", &options);
                return Err(Error::failed(format!("{cause}. To see it again: {command} --frames 6")));
            }
        }
        Ok(())
    }
}

impl std::fmt::Debug for Plugin {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.info.fmt(formatter)
    }
}

fn check(Info { name, parameters, counters, .. }: &Info) -> std::result::Result<(), String> {
    let is_plain = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '-';
    let is_name = |name: &str| {
        name.starts_with(|first: char| first.is_ascii_lowercase())
            && name.len() <= 32
            && name.chars().all(is_plain)
    };
    let flags = Vec::from_iter(parameters.iter().map(|it| format!("{name}-{}", it.name)));
    let mut names = parameters
        .iter()
        .map(|it| it.name.to_owned())
        .chain(counters.iter().map(|it| it.replace('_', "-")))
        .chain([(*name).into()]);
    let is_taken =
        |&(index, flag): &(usize, &String)| crate::app::cli::has_flag(flag) || flags[..index].contains(flag);
    if let Some(bad) = names.find(|name| !is_name(name)) {
        Err(format!(
            "a name is up to 32 lower-case letters, digits and dashes, and begins with a letter, unlike `{bad}`"
        ))
    } else if sync::named(name).is_ok() || balance::named(name).is_ok() {
        Err("that name is taken".into())
    } else if let Some((_, flag)) = flags.iter().enumerate().find(is_taken) {
        Err(format!("the flag --{flag} is taken"))
    } else if let Some(parameter) = parameters.iter().find(|it| !(it.least..=it.most).contains(&it.default)) {
        Err(format!("the default of `{}` is not among its allowed values", parameter.name))
    } else if counters.len() > Info::MOST_COUNTERS {
        Err(format!("it has more than {} counters", Info::MOST_COUNTERS))
    } else {
        Ok(())
    }
}

/// What [`main!`](crate::main) calls.
#[doc(hidden)]
pub fn run(plugins: &[Plugin]) -> ExitCode {
    crate::app::cli::main(plugins.iter().try_for_each(|plugin| plugin.register()))
}

/// What limits the memory of scripts, where there are any.
#[cfg(feature = "game")]
#[doc(hidden)]
pub use crate::services::script::MeteredAllocator as Allocator;
#[cfg(not(feature = "game"))]
#[doc(hidden)]
pub use std::alloc::System as Allocator;

/// Defines a program's `main`: all of `synquake`, with these [`Plugin`](crate::plugin::Plugin)s added.
///
/// It also sets the global allocator, which limits the memory of scripts.
///
/// ```no_run
/// synquake::main!(/* Plugin::strategy::<Mine>(), Plugin::balancer::<Columns>() */);
/// ```
#[macro_export]
macro_rules! main {
    ($($plugin:expr),* $(,)?) => {
        #[global_allocator]
        static ALLOCATOR: $crate::plugin::Allocator = $crate::plugin::Allocator;

        fn main() -> ::std::process::ExitCode {
            $crate::plugin::run(&[$($plugin),*])
        }
    };
}
