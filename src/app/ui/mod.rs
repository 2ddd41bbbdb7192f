//! The window. It shows the newest snapshot and sends commands; it never waits for the server.
//!
//! [`shell`] is all that knows of the operating system's window. The rest is an [`App`] of plain
//! state and functions that draw it with egui, so tests drive it without a display.

mod app;
mod background;
mod canvas;
mod capture;
#[cfg(test)]
mod driver;
mod export;
mod figures;
mod files;
mod join;
mod keys;
mod lab;
mod learn;
mod markdown;
mod notices;
mod panels;
mod people;
mod persistence;
mod play;
mod presentation;
mod race;
mod scaling;
mod scene;
mod schedule;
mod script;
mod session;
mod settings;
mod shell;
mod studio;
mod style;
#[cfg(test)]
mod tests;
mod time;
mod timeline;
mod widgets;
mod words;

use crate::engine::config::Options;
use crate::engine::probe::{FrameStats, Snapshot};
use crate::services::picture::{Overlays, Size, Theme};
use app::App;
#[cfg(feature = "internals")]
pub use canvas::{Textures, paint};
pub use shell::{join, open};
use std::path::PathBuf;
use std::sync::Arc;
#[cfg(feature = "internals")]
pub use studio::BrushRig;

/// Takes the figures of frames as they run, in order, with the options that they ran under.
pub type FrameSink = Box<dyn FnMut(&Options, &[FrameStats])>;

/// What the command line asks of the window.
pub struct Launch {
    /// Closes the window once the world's frame counter reaches this.
    pub frames: Option<u64>,
    /// Written as the window closes: a PNG of the whole window, or an SVG of the map.
    pub screenshot: Option<PathBuf>,
    /// In place of the remembered ones.
    pub overlays: Option<Overlays>,
    pub theme: Option<Theme>,
    /// Of the screenshot. With it, a PNG too shows the map and not the window.
    pub size: Option<Size>,
    /// Its words are shown. Its world is the server's already.
    pub lesson: Option<crate::app::learn::lesson::Course>,
    /// Opened on top of the world.
    pub scene: Option<crate::services::scene::Loaded>,
    /// With its ticks a second. Its gateway is the server's already.
    pub host: Option<(std::sync::Arc<std::sync::Mutex<crate::services::net::Host>>, u32)>,
    /// How the Lab reads an option's value.
    pub read_option: crate::app::lab::sweep::OptionReader,
    pub on_frames: FrameSink,
    /// Asked often. Once it is true the window closes without a question.
    pub interrupted: Box<dyn Fn() -> bool>,
}

impl Default for Launch {
    fn default() -> Self {
        Self {
            frames: None,
            screenshot: None,
            overlays: None,
            theme: None,
            size: None,
            lesson: None,
            scene: None,
            host: None,
            read_option: crate::app::lab::sweep::read_literally,
            on_frames: Box::new(|_, _| ()),
            interrupted: Box::new(|| false),
        }
    }
}

/// How things stood when the window closed.
pub struct Closed {
    pub snapshot: Arc<Snapshot>,
}
