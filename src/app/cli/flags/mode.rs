//! The commands that run a world, and which of the flags each one takes.

use crate::app::lab::sweep::option_names;
use crate::engine::config::Options;
use crate::engine::server::parameters;
use crate::error::{Error, Result};

const ONLY_WITHOUT_A_WINDOW: [&str; 7] =
    ["json", "dump", "trace", "trace-frames", "gif", "gif-frames", "view"];
const OF_A_PICTURE: [&str; 3] = ["screenshot", "size", "theme"];
const OF_A_STRATEGY: [&str; 8] =
    ["sync", "stm", "granularity", "contention", "partial-rollback", "always-write", "seed", "json"];
const OF_CHECKING: [&str; 2] = ["audit", "explain"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Window,
    Run,
    Serve,
    Race,
    Schedule,
    Forecast,
    Scene,
    Explore,
}

impl Mode {
    pub fn takes(self, flag: &str) -> bool {
        let among = |names: &[&str]| names.contains(&flag);
        let is_usual = || flag == "json" || option_names().iter().any(|name| name == flag);
        match self {
            Self::Run => true,
            Self::Window | Self::Serve => !among(&ONLY_WITHOUT_A_WINDOW),
            Self::Race => is_usual() && !among(&OF_CHECKING),
            Self::Schedule => is_usual() || among(&OF_A_PICTURE),
            Self::Forecast => is_usual(),
            Self::Explore => {
                among(&OF_A_STRATEGY)
                    || parameters().any(|(owner, it)| it.key(owner) == flag.replace('-', "_"))
            }
            Self::Scene => {
                Self::Race.takes(flag)
                    || among(&OF_A_PICTURE)
                    || among(&["overlays", "gif", "gif-frames", "dump"])
            }
        }
    }

    /// Refuses a simulated machine where only real time will do.
    pub fn check_cores(self, options: &Options) -> Result<()> {
        let cause = match self {
            Self::Serve => {
                "`synquake serve` answers real people in real time. Give --simulate off to serve a simulated save or lesson"
            }
            Self::Schedule => {
                "simulated cores always meet at barriers, so there are no schedulers to compare"
            }
            Self::Scene => "a scene's parts run on real threads",
            Self::Window | Self::Run | Self::Race | Self::Forecast | Self::Explore => return Ok(()),
        };
        if options.simulate.is_on() {
            Err(Error::refused(format!("--simulate cannot be used here: {cause}")))
        } else {
            Ok(())
        }
    }

    /// Why a flag that it does not take is refused.
    pub fn refusal(self, flag: &str) -> String {
        let place = match self {
            Self::Window => "the window".into(),
            Self::Scene => "`synquake scene run`".into(),
            command => format!("`synquake {command:?}`").to_lowercase(),
        };
        format!("--{flag} is for `synquake run`, and does nothing in {place}")
    }
}
