//! The open map: its editor, its file, and whether it holds work that is in no file.

use super::link::Link;
use crate::app::ui::session::Session;
use crate::engine::config::Options;
use crate::engine::edit::Editor;
use crate::engine::world::{Map, Quest};
use crate::services::formats;
use crate::services::formats::{BuiltInMap, MapFormat};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Document {
    pub editor: Editor,
    pub link: Link,
    /// The file that it was opened from or last saved to, in any format.
    pub source: Option<PathBuf>,
    /// The map as it was opened or saved. A recovered map has none.
    saved: Option<Arc<Map>>,
    /// The quests that a scenario stands in for.
    own_quests: Vec<Quest>,
    /// The map as it was when the user chose to discard its changes.
    given_up: Option<Arc<Map>>,
}

impl Document {
    /// A map that the server has, or is about to be given.
    pub fn new(map: Arc<Map>, source: Option<PathBuf>) -> Self {
        let editor = Editor::new(map.clone(), None);
        Self {
            link: Link::new(&editor),
            editor,
            source,
            own_quests: map.quests.clone(),
            saved: Some(map),
            given_up: None,
        }
    }

    pub fn recovered(map: Arc<Map>, source: Option<PathBuf>) -> Self {
        Self { saved: None, ..Self::new(map, source) }
    }

    /// The map of a world that was opened by something other than the studio.
    pub fn of_session(session: &Session) -> Self {
        let (map, options) = (session.map(), session.options());
        let own = options
            .quests
            .as_ref()
            .and_then(|_| formats::read_map(&Options { quests: None, ..options.clone() }).ok())
            .map(|loaded| loaded.map);
        let own =
            own.map_or_else(|| map.clone(), |own| Arc::new(Map { quests: own.quests, ..Map::clone(map) }));
        let is_file = BuiltInMap::named(&options.map).is_none() && Path::new(&options.map).is_file();
        // Saving the map over a lesson would lose its words.
        let is_file = is_file && !crate::app::learn::lesson::is_lesson(Path::new(&options.map));
        let editor = Editor::new(map.clone(), options.quests.clone());
        Self {
            link: Link::new(&editor),
            editor,
            ..Self::new(own, is_file.then(|| options.map.clone().into()))
        }
    }

    /// Where Save writes. A file in another program's format is never overwritten unasked.
    pub fn file(&self) -> Option<&Path> {
        self.source.as_deref().filter(|path| MapFormat::of_path(path) == Some(MapFormat::Native))
    }

    pub fn title(&self) -> String {
        let file = self.source.as_deref().and_then(Path::file_name);
        file.map_or_else(|| self.editor.map().name.clone(), |name| name.to_string_lossy().into())
    }

    /// Trying a scenario is not work to be saved, but the quests that it stands in for may be.
    pub fn is_unsaved(&self) -> bool {
        let map = self.editor.map();
        let quests = if self.editor.scenario().is_some() { &self.own_quests } else { &map.quests };
        self.saved.as_ref().is_none_or(|saved| {
            let same_cells =
                Arc::ptr_eq(saved, map) || (&saved.walls, &saved.orchard) == (&map.walls, &map.orchard);
            !same_cells || (&saved.name, saved.cell_size, &saved.quests) != (&map.name, map.cell_size, quests)
        })
    }

    pub fn give_up(&mut self) {
        self.given_up = Some(self.editor.map().clone());
    }

    pub fn is_given_up(&self) -> bool {
        self.given_up.as_ref() == Some(self.editor.map())
    }

    /// The map is in a file as it is now.
    pub fn mark_saved(&mut self) {
        self.own_quests.clone_from(&self.editor.map().quests);
        self.saved = Some(self.editor.map().clone());
    }

    pub fn note_own_quests(&mut self) {
        if self.editor.scenario().is_none() && self.own_quests != self.editor.map().quests {
            self.own_quests.clone_from(&self.editor.map().quests);
        }
    }

    /// Should the map have shrunk, those that were cut off are at its edge.
    pub fn own_quests(&self) -> Vec<Quest> {
        let on_map = |quest| {
            crate::engine::edit::shifted(quest, crate::engine::edit::Spot::default(), self.editor.map())
        };
        self.own_quests.iter().map(on_map).collect()
    }
}
