//! The simulated machines that a world can run on. `docs/simulation.md` describes their files.

use super::{as_name, as_text};
use crate::limits;
use crate::runtime::simulator::{Cost, Costs, Steps, Transfers};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::sync::{Arc, LazyLock};

/// Each with a line for the help, and its file.
pub const BUILT_IN_MACHINES: [(&str, &str, &str); 3] = [
    ("laptop", "8 cores that share one cache.", include_str!("../../../assets/machines/laptop.toml")),
    (
        "paper",
        "A server of 2010: two Xeons of 4 cores each.",
        include_str!("../../../assets/machines/paper.toml"),
    ),
    ("server", "64 cores, in chiplets of 8.", include_str!("../../../assets/machines/server.toml")),
];

static BUILT_IN: LazyLock<[Arc<MachineModel>; 3]> = LazyLock::new(|| {
    BUILT_IN_MACHINES
        .map(|(_, _, text)| Arc::new(toml::from_str(text).expect("the built-in machines are well formed")))
});

/// What the game does between its steps on shared data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    Action,
    Query,
    /// Of one list, of each entry in it, and of each entry that is near the box.
    Scan,
    Entry,
    Hit,
    PhysicsRound,
    /// For each player.
    Upkeep,
    Balance,
    View,
    /// For each entity in a view.
    Seen,
    /// A step that a plug-in takes on data of its own. It costs what an access does.
    Step,
}

/// The price of each kind of [`Work`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WorkCosts {
    pub action: Cost,
    pub query: Cost,
    pub scan: Cost,
    pub entry: Cost,
    pub hit: Cost,
    pub physics_round: Cost,
    pub upkeep: Cost,
    pub balance: Cost,
    pub view: Cost,
    pub seen: Cost,
}

/// What a machine file holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MachineModel {
    pub format: u32,
    pub name: String,
    /// How many it runs unless `--threads` is given.
    pub cores: usize,
    pub cores_per_cluster: usize,
    pub transfer: Transfers,
    pub step: Steps,
    pub work: WorkCosts,
}

impl MachineModel {
    pub const FORMAT: u32 = 1;

    /// Gives the key that is wrong, and why.
    pub fn check(&self) -> Result<(), (&'static str, String)> {
        let counts = [("cores", self.cores), ("cores_per_cluster", self.cores_per_cluster)];
        let is_plain = |letter: char| letter.is_alphanumeric() || " -_.".contains(letter);
        if self.format != Self::FORMAT {
            Err((
                "format",
                format!("this program reads machine files of format {}, not {}", Self::FORMAT, self.format),
            ))
        } else if let Some((key, count)) =
            counts.into_iter().find(|it| !(1..=limits::THREADS).contains(&it.1))
        {
            Err((key, format!("{key} must be from 1 to {}, not {count}", limits::THREADS)))
        } else if !self.name.starts_with(char::is_alphanumeric)
            || self.name.chars().count() > 32
            || !self.name.chars().all(is_plain)
        {
            Err(("name", "a machine's name is 1 to 32 letters, digits, spaces, dashes and dots, and starts with a letter or digit".into()))
        } else {
            Ok(())
        }
    }

    pub fn costs(&self) -> Costs {
        let WorkCosts { action, query, scan, entry, hit, physics_round, upkeep, balance, view, seen } =
            self.work;
        Costs {
            cores_per_cluster: self.cores_per_cluster,
            transfers: self.transfer,
            steps: self.step,
            work: vec![
                action,
                query,
                scan,
                entry,
                hit,
                physics_round,
                upkeep,
                balance,
                view,
                seen,
                self.step.access,
            ],
        }
    }
}

/// Whether a world runs on real threads or on a simulated machine.
///
/// As text it is `off`, the name of a built-in machine, or a whole machine file as one inline table. So a save or a
/// report holds the machine itself, and not the path of its file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Simulate(Option<Arc<MachineModel>>);

as_text!(Simulate);

impl Simulate {
    /// Real threads.
    pub const OFF: Self = Self(None);

    /// The simulated machine's name, unless it is off.
    pub fn name(&self) -> Option<&str> {
        self.machine().map(|machine| machine.name.as_str())
    }

    /// Whether the cores are simulated.
    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn machine(&self) -> Option<&MachineModel> {
        self.0.as_deref()
    }

    pub(crate) fn on(machine: MachineModel) -> Self {
        Self(Some(machine.into()))
    }

    /// By its place in [`BUILT_IN_MACHINES`].
    pub(crate) fn built_in(index: usize) -> Self {
        Self(Some(BUILT_IN[index].clone()))
    }
}

impl std::str::FromStr for Simulate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim_start().starts_with('{') {
            let table = toml::de::ValueDeserializer::parse(text.trim());
            let machine =
                table.and_then(MachineModel::deserialize).map_err(|error| error.message().to_owned())?;
            return machine.check().map(|()| Self::on(machine)).map_err(|(_, cause)| cause);
        }
        match as_name(text.trim()).as_str() {
            "off" | "false" | "no" => Ok(Self::OFF),
            name => BUILT_IN.iter().position(|it| it.name == name).map(Self::built_in).ok_or_else(|| {
                format!("simulate must be off, laptop, paper, server or a machine file, not `{text:.40}`")
            }),
        }
    }
}

impl fmt::Display for Simulate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            None => formatter.write_str("off"),
            Some(machine) if BUILT_IN.contains(machine) => formatter.write_str(&machine.name),
            Some(machine) => {
                write!(formatter, "{}", toml::Value::try_from(&**machine).map_err(|_| fmt::Error)?)
            }
        }
    }
}
