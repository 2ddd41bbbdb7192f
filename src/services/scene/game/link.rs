//! The world that a scene steers: one of its own, or the one that runs in the window.

use crate::engine::config::Options;
use crate::engine::probe::{Counters, FrameStats, Snapshot};
use crate::engine::server::{Change, Plan, Server};
use crate::engine::world::{Cell, Map, Quest, Rect};
use crate::error::{Error, Result};
use crate::limits;
use crate::runtime::primitives::lock;
use crate::services::formats;
use crate::services::scene::registry::External;
use std::sync::{Arc, Mutex};

/// Something that a scene does to the world.
#[derive(Clone, Debug, PartialEq)]
pub enum Steer {
    Change(Change),
    /// Not a whole map, so that what the user has painted meanwhile is kept.
    Map(MapEdit),
}

#[derive(Clone, Debug, PartialEq)]
pub enum MapEdit {
    SetQuests(Vec<Quest>),
    AddQuest(Quest),
    /// Builds or clears every cell under a box in world units.
    Walls(Rect, bool),
}

impl MapEdit {
    pub fn apply_to(&self, map: &mut Map) {
        match *self {
            Self::SetQuests(ref quests) => {
                map.quests = quests.iter().map(|quest| on_floor(quest, map)).collect()
            }
            Self::AddQuest(ref quest) => map.quests.push(on_floor(quest, map)),
            Self::Walls(area, is_wall) => {
                let area = area.intersection(map.bounds());
                if area.width() <= 0 || area.height() <= 0 {
                    return;
                }
                let cells =
                    |from: i32, to: i32| from as u32 / map.cell_size..(to as u32).div_ceil(map.cell_size);
                let (columns, rows) = (cells(area.min.x, area.max.x), cells(area.min.y, area.max.y));
                for cell in rows.flat_map(|y| columns.clone().map(move |x| Cell::new(x, y))) {
                    map.walls.set(cell, is_wall);
                    if is_wall {
                        map.orchard.set(cell, false);
                    }
                }
            }
        }
    }
}

/// A quest in a wall moves to the nearest floor.
fn on_floor(quest: &Quest, map: &Map) -> Quest {
    let clear = map.walls.covers(quest.at).then(|| map.walls.nearest_clear(quest.at));
    Quest { at: clear.flatten().unwrap_or(quest.at), ..quest.clone() }
}

/// What has been counted in the frames since the last reading.
#[derive(Clone, Copy, Debug, Default)]
pub struct Recent {
    pub frames: u64,
    pub frame_ns: u64,
    pub counters: Counters,
}

impl Recent {
    fn add<'a>(&mut self, frames: impl IntoIterator<Item = &'a FrameStats>) {
        for stats in frames {
            self.frames += 1;
            self.frame_ns += stats.frame_ns();
            self.counters += &stats.counters;
        }
    }
}

pub struct Reading {
    pub snapshot: Arc<Snapshot>,
    pub recent: Recent,
}

#[derive(Clone)]
pub struct GameLink(Arc<Mutex<World>>);

enum World {
    /// The server starts when it is first read, so a scene that leaves the game alone pays nothing.
    Own {
        options: Box<Options>,
        server: Option<Box<Server>>,
        step: u64,
        /// It and `step` as they were at the scene's last snapshot, if it had started.
        mark: Option<Box<(Server, u64)>>,
    },
    Window {
        snapshot: Arc<Snapshot>,
        recent: Box<Recent>,
        steers: Vec<Steer>,
        /// The scene is repeating steps whose changes this world has had, and keeps.
        is_repeating: bool,
    },
}

impl GameLink {
    /// A world of the scene's own, which runs one frame in each of its steps.
    pub fn own(options: Options) -> Self {
        Self(Arc::new(World::Own { options: options.into(), server: None, step: 0, mark: None }.into()))
    }

    /// A world that runs at its own pace. Whoever runs it calls [`Self::exchange`].
    pub fn to_window(snapshot: Arc<Snapshot>) -> Self {
        Self(Arc::new(
            World::Window { snapshot, recent: Box::default(), steers: Vec::new(), is_repeating: false }
                .into(),
        ))
    }

    /// Hands the scene the newest world and the frames that led to it, and takes what it wants done.
    pub fn exchange<'a>(
        &self,
        newest: &Arc<Snapshot>,
        frames: impl IntoIterator<Item = &'a FrameStats>,
    ) -> Vec<Steer> {
        let World::Window { snapshot, recent, steers, .. } = &mut *lock(&self.0) else { return Vec::new() };
        *snapshot = newest.clone();
        recent.add(frames);
        std::mem::take(steers)
    }

    /// Finds out now whether a world of the scene's own can be made.
    pub fn start(&self) -> Result<()> {
        let World::Own { options, server, .. } = &mut *lock(&self.0) else { return Ok(()) };
        started(options, server).map(drop)
    }

    /// Whether a change has been made by the time that [`Self::steer`] returns.
    pub fn is_prompt(&self) -> bool {
        matches!(*lock(&self.0), World::Own { .. })
    }

    /// The world as it stands, if it has been started.
    pub fn snapshot(&self) -> Option<Arc<Snapshot>> {
        match &*lock(&self.0) {
            World::Own { server, .. } => Some(Arc::new(server.as_ref()?.snapshot())),
            World::Window { snapshot, .. } => Some(snapshot.clone()),
        }
    }

    /// Reads the world. One of the scene's own first runs a frame, if this step has had none.
    pub fn read(&self, now: u64) -> Result<Reading> {
        match &mut *lock(&self.0) {
            World::Own { options, server, step, .. } => {
                let (server, mut recent) = (started(options, server)?, Recent::default());
                if std::mem::replace(step, now) != now {
                    recent
                        .add(&server.run(Plan { frames: 1, deadline: None, record_last: false }, &|| false)?);
                }
                Ok(Reading { snapshot: Arc::new(server.snapshot()), recent })
            }
            World::Window { snapshot, recent, .. } => {
                Ok(Reading { snapshot: snapshot.clone(), recent: std::mem::take(&mut **recent) })
            }
        }
    }

    pub fn steer(&self, steer: Steer) -> Result<()> {
        match (&mut *lock(&self.0), steer) {
            (World::Own { options, server, .. }, Steer::Change(change)) => {
                started(options, server)?.apply(change)
            }
            (World::Own { options, server, .. }, Steer::Map(edit)) => {
                let server = started(options, server)?;
                let mut map = Map::clone(&server.snapshot().map);
                edit.apply_to(&mut map);
                map.check().map_err(Error::refused)?;
                server.apply(Change::SetMap(map.into()))
            }
            (World::Window { is_repeating: true, .. }, _) => Ok(()),
            (World::Window { steers, .. }, _) if steers.len() >= limits::SCENE_GAME_BACKLOG => {
                Err(Error::refused(format!("{} changes are waiting for the game already", steers.len())))
            }
            (World::Window { steers, .. }, steer) => {
                steers.push(steer);
                Ok(())
            }
        }
    }
}

impl External for GameLink {
    fn mark(&self) {
        if let World::Own { server, step, mark, .. } = &mut *lock(&self.0) {
            *mark = server.as_ref().map(|server| (copy_of(server), *step).into());
        }
    }

    fn wind_back(&self) {
        match &mut *lock(&self.0) {
            World::Own { server, step, mark, .. } => {
                *server = mark.as_ref().map(|mark| copy_of(&mark.0).into());
                *step = mark.as_ref().map_or(0, |mark| mark.1);
            }
            World::Window { is_repeating, .. } => *is_repeating = true,
        }
    }

    fn go_on(&self) {
        if let World::Window { is_repeating, .. } = &mut *lock(&self.0) {
            *is_repeating = false;
        }
    }
}

fn copy_of(server: &Server) -> Server {
    server.fork().expect("the system could start as many threads a moment ago")
}

fn started<'a>(options: &Options, server: &'a mut Option<Box<Server>>) -> Result<&'a mut Server> {
    match server {
        Some(server) => Ok(server),
        None => {
            Ok(server.insert(Server::new(options.clone(), formats::load_map(options)?.map.into())?.into()))
        }
    }
}
