//! What the exercise steps: an algorithm of the library with its writer held still, or the sheet's flawed one.

use super::{Method, Row, Version};
use crate::runtime::checkpoint::Checkpoint;
use crate::runtime::checkpoint::store::Store;

pub enum Machine {
    Library(Store<Version>, Option<Checkpoint<Version>>),
    Sheet(Sheet),
}

/// An object's first update in a period copies its new value to the shadow, and later ones do not.
/// They are copied when the next checkpoint has begun, and so reach the disk a period late.
pub struct Sheet {
    state: Vec<Version>,
    /// A value here is marked dirty.
    shadow: Vec<Option<Version>>,
    to_write: Vec<Option<Version>>,
}

impl Machine {
    pub fn new(method: Method, objects: usize) -> Self {
        let state = vec![0; objects];
        match method {
            Method::Sound(choice) => {
                Self::Library(Store::new(crate::services::persist::algorithm(choice), state), None)
            }
            Method::Sheet => {
                Self::Sheet(Sheet { state, shadow: vec![None; objects], to_write: vec![None; objects] })
            }
        }
    }

    pub fn set(&mut self, object: usize, version: Version) {
        match self {
            Self::Library(store, _) => store.set(object, version),
            Self::Sheet(sheet) => {
                sheet.state[object] = version;
                sheet.shadow[object].get_or_insert(version);
            }
        }
    }

    pub fn begin(&mut self) {
        match self {
            Self::Library(store, checkpoint) => *checkpoint = Some(store.begin(false)),
            Self::Sheet(Sheet { state, shadow, to_write }) => {
                to_write.clone_from(shadow);
                for (copy, &version) in shadow.iter_mut().zip(&*state) {
                    *copy = copy.filter(|&copied| copied != version).map(|_| version);
                }
            }
        }
    }

    /// Objects that the writer has still to take.
    pub fn left(&self) -> usize {
        match self {
            Self::Library(_, checkpoint) => checkpoint.as_ref().map_or(0, Checkpoint::len),
            Self::Sheet(sheet) => sheet.to_write.iter().flatten().count(),
        }
    }

    pub fn take(&mut self) -> (usize, Version) {
        let taken = match self {
            Self::Library(_, checkpoint) => checkpoint.as_mut().and_then(Iterator::next),
            Self::Sheet(sheet) => {
                sheet.to_write.iter_mut().enumerate().find_map(|(object, copy)| Some((object, copy.take()?)))
            }
        };
        taken.expect("a checkpoint is open only while it has objects left")
    }

    pub fn finish(&mut self) {
        if let Self::Library(_, checkpoint) = self {
            *checkpoint = None;
        }
    }

    pub fn rows(&self) -> Vec<Row<Version>> {
        match self {
            Self::Library(store, _) => store.rows(),
            Self::Sheet(Sheet { state, shadow, to_write }) => vec![
                Row::of_records("state", state.iter().copied().map(Some)),
                Row::of_records("shadow", shadow.iter().copied()),
                Row::of_flags("dirty", shadow.iter().map(Option::is_some)),
                Row::of_records("to write", to_write.iter().copied()),
            ],
        }
    }
}
