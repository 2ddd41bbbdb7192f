//! The admin stage's part in saving: it feeds the checkpoint library the records that changed, adds
//! each step to the log, and decides when a checkpoint begins.

use super::archive::Archive;
use super::checkpoint_file::Head;
use super::folder::{Folder, Name};
use super::journal::Journal;
use super::log_file::{self, Entry};
use super::monitor::Monitor;
use crate::engine::game::{Effect, Game, Outcome, Summary, Transfer};
use crate::engine::probe::{SaveStatus, SaveWork};
use crate::engine::server::{Change, HostFiles, SaveSink, Server, Setup};
use crate::engine::world::{EntityId, Map};
use crate::error::{Error, Result, plain_cause};
use crate::runtime::checkpoint::Checkpointer;
use crate::runtime::primitives::lock;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// While the log has a gap, or after a failure, a checkpoint begins this often, even if no frame runs.
const CATCH_UP_EVERY: Duration = Duration::from_millis(300);
/// The log holds the world's hash after each change but orders, and after one frame in so many.
const HASH_EVERY: u64 = 64;

pub struct Saver {
    records: Checkpointer<u64>,
    journal: Journal,
    /// Only the checkpoint writer locks it.
    archive: Arc<Mutex<Archive>>,
    monitor: Arc<Monitor>,
    folder: Arc<Folder>,
    setup: Setup,
    /// The map that the next edit is logged against.
    map: Arc<Map>,
    step: u64,
    /// When the latest checkpoint began. `None` asks for the next without delay.
    last_begun: Option<Instant>,
    /// Of the step that is being taken in: its entry's body, its actions so far, and when that began.
    body: Vec<u8>,
    actions: u64,
    started: Option<Instant>,
    /// What `tend` last saw of the monitor.
    seen: (u64, bool),
    /// Where the latest world that was replaced is kept.
    replaced: Option<PathBuf>,
}

impl Saver {
    /// Returns once the first checkpoint is on the disk. `base` is the one that the world came from.
    pub fn start(server: &Server, folder: Folder, epoch: u32, base: Option<Name>) -> Result<Self> {
        let (game, setup) = (server.game(), server.setup());
        let (folder, monitor) = (Arc::new(folder), Arc::new(Monitor::new()));
        let no_thread = |cause| Error::failed(format!("cannot start a thread to save the world: {cause}"));
        let mut saver = Self {
            records: Checkpointer::new(super::algorithm(setup.options.checkpoint), game.records())
                .map_err(no_thread)?,
            journal: Journal::start(folder.clone(), epoch, monitor.clone()).map_err(no_thread)?,
            archive: Arc::new(Mutex::new(Archive::new(folder.clone(), epoch, monitor.clone(), base))),
            monitor,
            folder,
            setup,
            map: game.world().map.clone(),
            step: 0,
            last_begun: None,
            body: Vec::new(),
            actions: 0,
            started: None,
            seen: (0, false),
            replaced: None,
        };
        saver.begin_checkpoint(game.summary());
        saver.wait().map(|()| saver)
    }

    fn wait(&mut self) -> Result<()> {
        self.records.wait().map_err(|error| {
            let cause = format!("the world cannot be saved: {}", plain_cause(&error));
            Error::failed(Error::file(self.folder.path(), None, cause))
        })
    }

    /// Waits for the writer, and for a checkpoint of the present step if there is a summary of it.
    fn write_last(&mut self, last: Option<Summary>) -> Result<()> {
        // If the one under way fails, the last makes up for it.
        _ = self.records.wait();
        let is_saved = self.monitor.lock().checkpoint.is_some_and(|checkpoint| checkpoint.step == self.step);
        last.filter(|_| !is_saved).into_iter().for_each(|summary| self.begin_checkpoint(summary));
        self.wait()
    }

    /// The writer must be idle.
    fn begin_checkpoint(&mut self, summary: Summary) {
        let (archive, step, frame) = (self.archive.clone(), self.step, summary.frame);
        let (head, start) = (Head { setup: self.setup.clone(), summary, absent: Vec::new() }, Instant::now());
        self.records.begin(move |records| lock(&archive).write(step, &head, records));
        self.last_begun = Some(start);

        let (mut progress, stats) = (self.monitor.lock(), self.records.stats());
        progress.note_work(SaveWork::Pause, start, frame, Some(0));
        let (tally, pause_ns) =
            (progress.tally(self.setup.options.checkpoint), stats.pause.as_nanos() as u64);
        (tally.begun, tally.pause_ns) = (tally.begun + 1, tally.pause_ns + pause_ns);
        tally.longest_pause_ns = tally.longest_pause_ns.max(pause_ns);
        (tally.memory_bytes, tally.state_bytes) = (stats.bytes, self.records.len() * size_of::<u64>());
    }

    /// Ends a step whose entry is in `body`. Without a kind, it leaves a gap in the log.
    fn end_step(&mut self, game: &Game, kind: Option<u64>, has_hash: bool) {
        self.step += 1;
        let is_logged = kind.is_some_and(|kind| {
            let entry =
                Entry { step: self.step, kind, hash: has_hash.then(|| game.hash()), body: &self.body };
            self.journal.add(&entry, game.frame())
        });
        self.body.clear();
        let mut progress = self.monitor.lock();
        progress.note_step(self.step, Instant::now());
        if !is_logged {
            progress.gap = self.step;
        }
    }

    fn catch_up(&mut self, game: &Game) {
        // The writer is asked first: once it is idle, what it did is in the monitor.
        if self.records.is_busy() || self.last_begun.is_some_and(|begun| begun.elapsed() < CATCH_UP_EVERY) {
            return;
        }
        let progress = self.monitor.lock();
        if progress.has_gap() || progress.checkpoint_failure.is_some() {
            drop(progress);
            self.begin_checkpoint(game.summary());
        }
    }

    #[inline]
    fn refresh(&mut self, game: &Game, id: EntityId) {
        // A guard has no record: each checkpoint holds all of them.
        if id.index() >= self.records.len() {
            return;
        }
        let record = game.record(id);
        if record != self.records.get(id.index()) {
            self.records.set(id.index(), record);
        }
    }
}

impl SaveSink for Saver {
    fn take_actions(&mut self, game: &Game, outcomes: &[Outcome], tickets: &[u64]) {
        self.started.get_or_insert_with(Instant::now);
        let (players, first) = (game.players().len(), self.actions);
        self.actions += outcomes.len() as u64;
        match tickets {
            [] => log_file::put_run(&mut self.body, players, outcomes, first..self.actions),
            // A strategy's serial order may be a logical one, in which a worker's tickets do not ascend.
            _ => {
                _ = tickets.chunk_by(|one, next| one < next).fold(outcomes, |outcomes, tickets| {
                    let (run, rest) = outcomes.split_at(tickets.len());
                    log_file::put_run(&mut self.body, players, run, tickets.iter().copied());
                    rest
                })
            }
        }
        for outcome in outcomes {
            if outcome.gained != 0 {
                outcome
                    .target()
                    .into_iter()
                    .chain([outcome.player])
                    .for_each(|it| self.refresh(game, it.id()));
                continue;
            }
            let player = outcome.player.id();
            let before = self.records.get(player.index());
            let record = game.moved_record(player, before);
            if record != before {
                self.records.set(player.index(), record);
            }
        }
    }

    fn take_effects(&mut self, game: &Game, effects: &[Effect]) {
        Transfer::all(&[], effects).flat_map(Transfer::changes).for_each(|(id, _)| self.refresh(game, id));
    }

    fn end_frame(&mut self, game: &Game, regrown: &[EntityId], is_serializable: bool) {
        let hungry = (0..if game.was_hungry() { game.players().len() as u32 } else { 0 }).map(EntityId);
        regrown.iter().copied().chain(hungry).for_each(|id| self.refresh(game, id));
        self.setup.is_damaged |= !is_serializable;
        self.actions = 0;
        self.end_step(
            game,
            is_serializable.then_some(log_file::FRAME),
            game.frame().is_multiple_of(HASH_EVERY),
        );

        let (is_due, is_busy) = (
            game.frame().is_multiple_of(self.setup.options.frames_between_checkpoints()),
            self.records.is_busy(),
        );
        let mut progress = self.monitor.lock();
        let tally = progress.tally(self.setup.options.checkpoint);
        tally.frames += 1;
        tally.frame_ns += self.started.take().map_or(0, |started| started.elapsed().as_nanos() as u64);
        if is_due && is_busy {
            tally.skipped += 1;
            progress.note_work(SaveWork::Skip, Instant::now(), game.frame(), Some(0));
        }
        drop(progress);
        if is_due && !is_busy { self.begin_checkpoint(game.summary()) } else { self.catch_up(game) }
    }

    fn take_change(&mut self, game: &Game, setup: Setup, change: Option<&Change>) {
        let (algorithm, entities) = (setup.options.checkpoint, game.places().len());
        // Orders come before every frame, and touch no record.
        let is_orders = matches!(change, Some(Change::Orders(_)));
        if (algorithm, entities) != (self.setup.options.checkpoint, self.records.len()) {
            self.records.reset(super::algorithm(algorithm), game.records());
        } else if !is_orders {
            (0..entities as u32).for_each(|id| self.refresh(game, EntityId(id)));
        }
        let kind = change.and_then(|change| log_file::put_change(&mut self.body, change, &self.map));
        (self.setup, self.map) = (setup, game.world().map.clone());
        self.end_step(game, kind, !is_orders);
        self.last_begun.take_if(|_| kind.is_none());
        self.catch_up(game);
    }

    fn set_aside(&mut self, last: Option<Summary>, files: &HostFiles) -> Result<()> {
        self.write_last(last)?;
        self.replaced = Some(self.folder.set_aside(|copy| super::host_files::write(copy, files.clone()))?);
        Ok(())
    }

    fn tend(&mut self, game: &Game) -> bool {
        self.catch_up(game);
        let progress = self.monitor.lock();
        let now = (progress.revision, progress.problem().is_some());
        std::mem::replace(&mut self.seen, now) != now
    }

    fn problem(&self) -> Option<String> {
        self.monitor.lock().problem()
    }

    fn status(&self) -> SaveStatus {
        let dirty = (0..self.records.len()).map(|index| self.records.is_dirty(index)).collect();
        SaveStatus {
            folder: self.folder.path().into(),
            replaced: self.replaced.clone(),
            dirty,
            ..self.monitor.lock().status()
        }
    }

    fn close(mut self: Box<Self>, last: Option<Summary>) -> Result<()> {
        self.journal.finish();
        self.write_last(last).map_err(|error| {
            Error::failed(format!(
                "{error}. It would resume at frame {}",
                self.monitor.lock().status().safe_frame
            ))
        })
    }

    fn cut_off(self: Box<Self>) {
        self.folder.cut_off();
    }
}
