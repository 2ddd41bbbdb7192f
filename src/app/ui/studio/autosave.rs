//! A copy of unsaved work, which outlives a crash and is offered back.
//!
//! Each is an ordinary map file in `autosaves/`, whose first line is a comment that names the file it
//! was opened from. Its window holds a lock on a `.lock` file beside it. The system lets go of that
//! however the program ends, so an autosave whose lock is free has lost its window.

use super::document::Document;
use crate::app::ui::settings::Folders;
use crate::engine::world::Map;
use crate::error::{Error, Result};
use crate::services::formats;
use crate::services::formats::{Import, MapFile};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

const INTERVAL: Duration = Duration::from_secs(2);
const SOURCE_COMMENT: &str = "# Unsaved changes to ";

pub struct Autosave {
    folder: PathBuf,
    slot: Option<Slot>,
    /// What the slot holds or is being given, and since when.
    written: Option<(Arc<Map>, Instant)>,
    writing: Option<JoinHandle<Result<()>>>,
    /// A failure is reported once, and not after every stroke.
    failing: bool,
}

/// The right to one autosave's file.
pub struct Slot {
    path: PathBuf,
    _lock: File,
}

/// An autosave that has lost its window.
pub struct Orphan {
    pub slot: Slot,
    pub map: Map,
    pub source: Option<PathBuf>,
    pub age: Duration,
}

impl Slot {
    fn claim(path: PathBuf) -> std::io::Result<Self> {
        let lock = File::create(path.with_extension("lock"))?;
        lock.try_lock()?;
        Ok(Self { path, _lock: lock })
    }

    pub fn discard(self) {
        _ = fs::remove_file(&self.path);
        _ = fs::remove_file(self.path.with_extension("lock"));
    }
}

impl Autosave {
    pub fn new(folders: &Folders) -> Self {
        Self {
            folder: folders.data.join("autosaves"),
            slot: None,
            written: None,
            writing: None,
            failing: false,
        }
    }

    /// Call it in every picture. It writes on another thread, and removes a copy that is no longer needed.
    pub fn tend(&mut self, ctx: &egui::Context, document: &Document) -> Result<()> {
        let outcome = match self.writing.take_if(|thread| thread.is_finished()) {
            Some(thread) => thread.join().unwrap_or(Ok(())).inspect(|()| self.failing = false),
            None => Ok(()),
        };
        let outcome = outcome.and_then(|()| self.write_if_due(ctx, document));
        outcome.or_else(|error| match std::mem::replace(&mut self.failing, true) {
            true => Ok(()),
            false => Err(Error::failed(format!("the autosave failed, so save your map soon: {error}"))),
        })
    }

    fn write_if_due(&mut self, ctx: &egui::Context, document: &Document) -> Result<()> {
        let (map, written) = (document.editor.map(), self.written.as_ref());
        if self.writing.is_some() {
            ctx.request_repaint_after(INTERVAL / 4);
        } else if !document.is_unsaved() {
            self.discard();
        } else if written.is_none_or(|(written, _)| !Arc::ptr_eq(written, map)) {
            match written.and_then(|(_, when)| INTERVAL.checked_sub(when.elapsed())) {
                Some(wait) => ctx.request_repaint_after(wait),
                None => self.writing = Some(std::thread::spawn(self.job(document)?)),
            }
        }
        Ok(())
    }

    fn job(&mut self, document: &Document) -> Result<impl FnOnce() -> Result<()> + use<>> {
        let map = document.editor.map().clone();
        self.written = Some((map.clone(), Instant::now()));
        let slot = self.slot.take().map_or_else(|| self.new_slot(), Ok)?;
        let path = self.slot.insert(slot).path.clone();
        let source = document.source.as_ref().and_then(|source| std::path::absolute(source).ok());
        let source = serde_json::json!(source.as_deref().and_then(Path::to_str));
        Ok(move || {
            formats::write_atomically(
                &path,
                format!("{SOURCE_COMMENT}{source}\n{}", formats::native_text(&map)),
            )
        })
    }

    fn new_slot(&self) -> Result<Slot> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
        let path = self.folder.join(format!("{now}-{}.toml", std::process::id()));
        fs::create_dir_all(&self.folder)
            .and_then(|()| Slot::claim(path))
            .map_err(|error| Error::file(&self.folder, None, error))
    }

    fn discard(&mut self) {
        _ = self.writing.take().map(JoinHandle::join);
        self.slot.take().into_iter().for_each(Slot::discard);
        self.written = None;
    }

    /// Leaves the document's unsaved work to be recovered later. Says whether there was any.
    pub fn set_aside(&mut self, document: &Document) -> Result<bool> {
        if !document.is_unsaved() || document.is_given_up() {
            self.discard();
            return Ok(false);
        }
        _ = self.writing.take().map(JoinHandle::join);
        let outcome = self.job(document).and_then(|write| write());
        (self.slot, self.written) = (None, None);
        outcome.map(|()| true)
    }

    /// Goes on with a recovered autosave, so that its work is never without a copy.
    pub fn adopt(&mut self, slot: Slot) {
        self.discard();
        self.slot = Some(slot);
    }

    /// The newest first. One that cannot be read is left alone.
    pub fn orphans(&self) -> Vec<Orphan> {
        let paths = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut orphans: Vec<Orphan> = paths
            .filter(|path| path.extension().is_some_and(|it| it == "toml"))
            .filter_map(read_orphan)
            .collect();
        orphans.sort_by_key(|orphan| orphan.age);
        orphans
    }
}

fn read_orphan(path: PathBuf) -> Option<Orphan> {
    let slot = Slot::claim(path).ok()?;
    let map = MapFile::open(&slot.path).and_then(|file| file.load(&Import::default())).ok()?.map;
    let file = File::open(&slot.path).ok()?;
    let age = file.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default();
    let first_line = BufReader::new(file).lines().next()?.ok()?;
    let source = first_line.strip_prefix(SOURCE_COMMENT).and_then(|json| serde_json::from_str(json).ok());
    Some(Orphan { slot, map, source, age })
}
