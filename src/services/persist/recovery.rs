//! Bringing a world back: the newest sound checkpoint, then as much of the log as follows it.
//! It changes nothing on the disk and takes no lock.

use super::bytes::{Decoded, FORMAT, Reader};
use super::checkpoint_file::{self, Fault, Image};
use super::folder::{self, Kind, Name};
use super::log_file::{self, Entry, LoggedStep};
use crate::engine::game::RULES_VERSION;
use crate::engine::server::{Change, Server, Switch, replace_absent};
use crate::error::{Error, Result};
use std::path::Path;
use std::time::{Duration, Instant};

/// A running server may prune the files that were just listed. They are listed again so many times.
const ATTEMPTS: usize = 20;

pub struct Recovered {
    pub server: Server,
    pub recovery: Recovery,
    /// The full checkpoint that the world rests on.
    pub(super) base: Name,
}

/// How a world came back.
#[derive(Clone, Debug, Default)]
pub struct Recovery {
    /// The file that it started from, and that file's frame.
    pub checkpoint: String,
    pub checkpoint_frame: u64,
    pub frame: u64,
    pub replayed_frames: u64,
    pub replayed_changes: u64,
    /// Of writes that a crash cut short.
    pub torn_bytes: u64,
    /// Whatever the user should know: each is a sentence without its capital and stop.
    pub warnings: Vec<String>,
    pub took: Duration,
}

impl Recovery {
    fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

/// The files of a folder that holds a world.
pub fn names_in(path: &Path) -> Result<Vec<Name>> {
    let names = folder::list(path)?;
    if names.is_empty() {
        Err(Error::file(path, None, "there is no saved world in this folder"))
    } else {
        Ok(names)
    }
}

pub fn recover(path: &Path) -> Result<Recovered> {
    let mut attempts = 0;
    loop {
        let names = names_in(path)?;
        let recovered = recover_from(path, &names);
        attempts += 1;
        let is_clean = recovered.as_ref().is_ok_and(|recovered| recovered.recovery.warnings.is_empty());
        if is_clean || attempts == ATTEMPTS || folder::list(path)? == names {
            return recovered;
        }
    }
}

fn recover_from(path: &Path, names: &[Name]) -> Result<Recovered> {
    let (start, mut recovery) = (Instant::now(), Recovery::default());
    let (name, image, mut server) = newest_sound_checkpoint(path, names, &mut recovery)?;
    (recovery.checkpoint, recovery.checkpoint_frame) = (name.to_string(), server.frame());
    image.head.absent.iter().for_each(|note| recovery.warn(note.clone()));
    let mut replay = Replay { server: &mut server, step: name.step, recovery: &mut recovery };
    let replayed = folder::logs_after(names, name).into_iter().try_for_each(|log| replay.piece(path, log));
    match replayed {
        Ok(()) | Err(Stop::Gap) => {}
        Err(Stop::Mismatch(cause)) => {
            server = image.server().map_err(|cause| Error::file(&name.within(path), None, cause))?;
            (recovery.replayed_frames, recovery.replayed_changes) = (0, 0);
            recovery.warn(format!("{cause}, so the log is left out and the world is that of its checkpoint"));
        }
    }
    if !crate::engine::server::is_replayable(server.options()) {
        let sync = &server.options().sync;
        recovery
            .warn(format!("frames under `{sync}` cannot be replayed, so they are kept by checkpoints alone"));
    }
    (recovery.frame, recovery.took) = (server.frame(), start.elapsed());
    Ok(Recovered { server, recovery, base: image.base })
}

fn newest_sound_checkpoint(
    path: &Path,
    names: &[Name],
    recovery: &mut Recovery,
) -> Result<(Name, Image, Server)> {
    let mut faults = Vec::new();
    for &name in names.iter().rev().filter(|name| name.kind != Kind::Log) {
        let loaded = checkpoint_file::load(path, name)
            .and_then(|image| Ok((image.server().map_err(|cause| Fault::Damaged(name, cause))?, image)));
        match loaded {
            Ok((server, image)) => {
                for fault in faults {
                    recovery.warn(format!("{fault}, so recovery fell back to the older checkpoint {name}"));
                }
                return Ok((name, image, server));
            }
            Err(Fault::Damaged(name, cause)) => faults.push(format!("{name} is damaged ({cause})")),
            // Falling back would go on from an older world, and in the end prune the newer one.
            Err(Fault::Newer(name, format)) => {
                let cause = format!(
                    "it is in format {format}, and this SynQuake reads up to format {FORMAT}. Use a later release"
                );
                return Err(Error::file(&name.within(path), None, cause));
            }
        }
    }
    let cause = faults.first().map_or("it has a log but no checkpoint", String::as_str);
    Err(Error::file(path, None, format!("the world cannot be recovered, and is left as it is: {cause}")))
}

enum Stop {
    /// The next step is not in the log. The world so far is real.
    Gap,
    /// The log does not fit these rules, so nothing that was replayed can be trusted.
    Mismatch(String),
}

struct Replay<'a> {
    server: &'a mut Server,
    /// The last that the world holds.
    step: u64,
    recovery: &'a mut Recovery,
}

impl Replay<'_> {
    fn piece(&mut self, path: &Path, name: Name) -> std::result::Result<(), Stop> {
        let file = checkpoint_file::read_file(path, name)
            .inspect_err(|cause| self.recovery.warn(format!("{name} cannot be read ({cause})")))
            .unwrap_or_default();
        let contents = log_file::contents(&file);
        self.recovery.torn_bytes += contents.torn_bytes as u64;
        if contents.is_damaged {
            self.recovery.warn(format!("{name} is damaged, and no frame is replayed across the damage"));
        }
        let fits = contents.versions.is_some_and(|it| it.format <= FORMAT && it.rules == RULES_VERSION);
        let mismatch = |cause| Stop::Mismatch(format!("{name} cannot be replayed ({cause})"));
        for mut block in contents.blocks.into_iter().map(Reader) {
            while !block.is_empty() {
                match Entry::read(&mut block).map_err(mismatch)? {
                    entry if entry.step <= self.step => {}
                    _ if !fits => return Err(mismatch("another version of the rules wrote it".into())),
                    entry if entry.step == self.step + 1 => self.entry(&entry).map_err(mismatch)?,
                    _ => {
                        self.recovery.warn(format!(
                            "the log has a gap after frame {}, and what follows it is left out",
                            self.server.frame()
                        ));
                        return Err(Stop::Gap);
                    }
                }
            }
        }
        Ok(())
    }

    /// Frames are replayed from their order alone, so any strategy can stand in for an absent plug-in.
    fn switch_to_what_there_is(&mut self, switch: Switch) -> Result<()> {
        let mut options = self.server.options().clone();
        switch.apply_to(&mut options);
        _ = crate::services::script::attach(&mut options);
        replace_absent(&mut options).into_iter().for_each(|note| self.recovery.warn(note));
        let switch = match switch.role().map_or(switch, |role| Switch::of_role(role, &options)) {
            Switch::Parameter(key, _) if !options.parameters.0.contains_key(&key) => return Ok(()),
            other => other,
        };
        self.server.apply(Change::Switch(switch))
    }

    fn entry(&mut self, entry: &Entry) -> Decoded<()> {
        let game = self.server.game();
        let (done, count) = match entry.decode(&game.world().map, game.players().len())? {
            LoggedStep::Frame(order) => (self.server.replay(&order), &mut self.recovery.replayed_frames),
            LoggedStep::Change(Change::Switch(
                switch @ (Switch::Sync(_) | Switch::Balancer(_) | Switch::Script(..) | Switch::Parameter(..)),
            )) => (self.switch_to_what_there_is(switch), &mut self.recovery.replayed_changes),
            LoggedStep::Change(change) => (self.server.apply(change), &mut self.recovery.replayed_changes),
        };
        done.map_err(|error| error.to_string())?;
        (*count, self.step) = (*count + 1, entry.step);
        if entry.hash.is_some_and(|hash| hash != self.server.world_hash()) {
            return Err(format!("frame {} does not come out as it did", self.server.frame()));
        }
        Ok(())
    }
}
