//! The exercise of the sheet *Persistence* (Managing Massive Multiplayer Online Games), tick by tick.
//!
//! The library's own code takes the updates and gives out the objects. What is told of each step is
//! read off its arrays before and after. In a tick, a write finishes, a checkpoint starts, updates
//! apply, and the writer takes its next object.

mod machine;
mod schedule;
#[cfg(test)]
mod tests;

pub use crate::runtime::checkpoint::pass::{Row, Slot};
pub use schedule::{SHEET, Schedule};

use crate::engine::config::{CheckpointAlgorithm, Choice};
use machine::Machine;

/// How many times an object has been updated: the primes on its value.
pub type Version = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Sound(CheckpointAlgorithm),
    /// Copy-on-Update as the sheet has it. It can store a state that never existed, so only the exercise offers it.
    Sheet,
}

impl Choice for Method {
    const ALL: &'static [Self] = &[
        Self::Sound(CheckpointAlgorithm::Naive),
        Self::Sound(CheckpointAlgorithm::CopyOnUpdate),
        Self::Sheet,
        Self::Sound(CheckpointAlgorithm::Zigzag),
        Self::Sound(CheckpointAlgorithm::PingPong),
        Self::Sound(CheckpointAlgorithm::DirtyBlocks),
    ];

    fn name(self) -> &'static str {
        match self {
            Self::Sound(algorithm) => algorithm.name(),
            Self::Sheet => "copy-on-update-sheet",
        }
    }

    fn summary(self) -> &'static str {
        match self {
            Self::Sound(algorithm) => algorithm.summary(),
            Self::Sheet => {
                "Flawed: copies the new value once a period, so it can store a state that never existed."
            }
        }
    }
}

pub struct Explanation {
    /// From tick 0 until the last update is on the disk.
    pub ticks: Vec<Tick>,
    pub checkpoints: Vec<Stored>,
    /// Ticks at which a checkpoint fell due while the writer was busy.
    pub skipped: Vec<u32>,
}

/// What happened in a tick, and how things stood at its end.
pub struct Tick {
    pub events: Vec<Event>,
    /// The algorithm's arrays, and last the disk.
    pub rows: Vec<Row<Version>>,
    /// The value that is on its way to the disk.
    pub writing: Option<(usize, Version)>,
}

pub struct Event {
    pub what: String,
    /// Each copy and flag that it caused, such as `MR[O1] = 1`.
    pub effects: Vec<String>,
}

/// A finished checkpoint.
pub struct Stored {
    pub start: u32,
    pub end: u32,
    pub objects_written: usize,
    /// What the disk held at its end, and what the state was at its start.
    pub versions: Vec<Version>,
    pub actual: Vec<Version>,
    /// Whether the state was ever `versions` between two ticks.
    pub existed: bool,
}

/// Such as `o3''`. Objects are counted from 1 when they are shown.
pub fn value(object: usize, version: Version) -> String {
    match version {
        0..=4 => format!("o{}{}", object + 1, "'".repeat(version as usize)),
        _ => format!("o{}({version})", object + 1),
    }
}

pub fn values(versions: &[Version]) -> String {
    versions.iter().enumerate().map(|(object, &version)| value(object, version)).collect::<Vec<_>>().join(" ")
}

pub fn slot(object: usize, slot: Slot<Version>) -> String {
    match slot {
        Slot::Unused => "-".into(),
        Slot::Record(version) => value(object, version),
        Slot::Flag(is_set) => u8::from(is_set).to_string(),
    }
}

impl Stored {
    /// What is wrong with it, if anything is.
    pub fn flaw(&self) -> Option<String> {
        let (start, actual) = (self.start, values(&self.actual));
        match (self.versions == self.actual, self.existed) {
            (true, _) => None,
            (false, true) => Some(format!("out of date: at t{start} the state was {actual}")),
            (false, false) => Some(format!("a state that never existed: at t{start} it was {actual}")),
        }
    }
}

impl Explanation {
    /// The tick at which the last update reached the disk.
    pub fn end(&self) -> u32 {
        self.ticks.len() as u32 - 1
    }

    pub fn flawed(&self) -> usize {
        self.checkpoints.iter().filter(|stored| stored.flaw().is_some()).count()
    }

    pub fn objects_written(&self) -> usize {
        self.checkpoints.iter().map(|checkpoint| checkpoint.objects_written).sum()
    }
}

pub fn explain(method: Method, schedule: &Schedule) -> Explanation {
    let zeros = vec![0; schedule.objects];
    let mut run = Run {
        schedule,
        machine: Machine::new(method, schedule.objects),
        past: vec![zeros.clone()],
        state: zeros.clone(),
        disk: zeros,
        open: None,
        writing: None,
        events: vec![Event { what: "the disk holds the first state".into(), effects: Vec::new() }],
        explanation: Explanation { ticks: Vec::new(), checkpoints: Vec::new(), skipped: Vec::new() },
    };
    let last_update = schedule.updates.last().map_or(0, |&(tick, _)| tick);
    for tick in 0.. {
        run.tick(tick);
        if tick >= last_update
            && run.explanation.checkpoints.last().is_some_and(|last| last.versions == run.state)
        {
            break;
        }
    }
    run.explanation
}

struct Run<'a> {
    schedule: &'a Schedule,
    machine: Machine,
    /// The truth, kept apart from the algorithm, and every value that it has had between ticks.
    state: Vec<Version>,
    past: Vec<Vec<Version>>,
    disk: Vec<Version>,
    /// The checkpoint that is being written.
    open: Option<Stored>,
    /// The object that is being written, and the tick at which that ends.
    writing: Option<((usize, Version), u32)>,
    events: Vec<Event>,
    explanation: Explanation,
}

impl Run<'_> {
    fn tick(&mut self, tick: u32) {
        if let Some(((object, version), _)) = self.writing.take_if(|&mut (_, end)| end == tick) {
            self.disk[object] = version;
            self.act(|_| format!("{} reaches the disk", value(object, version)));
            self.close_if_done(tick);
        }
        if tick > 0 && tick.is_multiple_of(self.schedule.every) {
            self.start_checkpoint(tick);
        }
        for &(_, object) in self.schedule.updates.iter().filter(|&&(at, _)| at == tick) {
            self.state[object] += 1;
            let version = self.state[object];
            self.act(|machine| {
                machine.set(object, version);
                format!("O{} becomes {}", object + 1, value(object, version))
            });
        }
        if self.past.last() != Some(&self.state) {
            self.past.push(self.state.clone());
        }
        if self.open.is_some() && self.writing.is_none() {
            let mut taken = (0, 0);
            self.act(|machine| {
                taken = machine.take();
                format!("the writer takes {}", value(taken.0, taken.1))
            });
            self.writing = Some((taken, tick + self.schedule.write_ticks));
        }
        let mut rows = self.machine.rows();
        rows.push(Row::of_records("disk", self.disk.iter().copied().map(Some)));
        let (events, writing) = (std::mem::take(&mut self.events), self.writing.map(|(taken, _)| taken));
        self.explanation.ticks.push(Tick { events, rows, writing });
    }

    fn start_checkpoint(&mut self, tick: u32) {
        if self.open.is_some() {
            self.explanation.skipped.push(tick);
            return self.act(|_| "a checkpoint is skipped: the writer is still busy".into());
        }
        self.act(|machine| {
            machine.begin();
            let count = machine.left();
            format!("a checkpoint starts, with {count} object{} to write", if count == 1 { "" } else { "s" })
        });
        let (objects_written, actual) = (self.machine.left(), self.state.clone());
        self.open = Some(Stored {
            start: tick,
            end: tick,
            objects_written,
            versions: Vec::new(),
            actual,
            existed: true,
        });
        self.close_if_done(tick);
    }

    fn close_if_done(&mut self, tick: u32) {
        let Some(open) = self.open.take_if(|_| self.machine.left() == 0) else { return };
        let stored = Stored {
            end: tick,
            versions: self.disk.clone(),
            existed: self.past.contains(&self.disk),
            ..open
        };
        self.act(|machine| {
            machine.finish();
            let flaw = stored.flaw().map_or(String::new(), |flaw| format!(", which is {flaw}"));
            format!("the checkpoint of t{} is complete: {}{flaw}", stored.start, values(&stored.versions))
        });
        self.explanation.checkpoints.push(stored);
    }

    /// Does something, and notes what it says of itself and what it changed in the arrays.
    fn act(&mut self, action: impl FnOnce(&mut Machine) -> String) {
        let before = self.machine.rows();
        let (what, mut effects) = (action(&mut self.machine), Vec::new());
        for (old, new) in before.iter().zip(self.machine.rows()) {
            for (object, (&old, &now)) in old.slots.iter().zip(&new.slots).enumerate() {
                let place =
                    if new.name.contains("block") { String::new() } else { format!("[O{}]", object + 1) };
                effects.extend(
                    (old != now && now != Slot::Unused)
                        .then(|| format!("{}{place} = {}", new.name, slot(object, now))),
                );
            }
        }
        self.events.push(Event { what, effects });
    }
}
