//! The commands that run a world, and which of the flags each one takes.

use crate::app::lab::sweep::option_names;

const ONLY_WITHOUT_A_WINDOW: [&str; 7] =
    ["json", "dump", "trace", "trace-frames", "gif", "gif-frames", "view"];
const OF_A_PICTURE: [&str; 3] = ["screenshot", "size", "theme"];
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
            Self::Scene => {
                Self::Race.takes(flag)
                    || among(&OF_A_PICTURE)
                    || among(&["overlays", "gif", "gif-frames", "dump"])
            }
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
