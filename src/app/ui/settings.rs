//! What the window remembers between runs, and where.
//!
//! `settings.toml` holds `format = 1` and any of the fields of [`Settings`].

use crate::engine::config::Choice;
use crate::error::{Error, Result};
use crate::services::formats;
pub use crate::services::formats::Folders;
use crate::services::picture::{Overlay, Overlays, Size, Theme};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::time::{Duration, Instant};
use toml::de::DeValue;

const FORMAT: u32 = 1;
/// The sizes of text and controls on offer, on top of the screen's own scale.
pub const SCALES: [f32; 8] = [0.75, 0.9, 1.0, 1.1, 1.25, 1.5, 2.0, 3.0];

impl Folders {
    fn settings_file(&self) -> PathBuf {
        self.config.join("settings.toml")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    format: u32,
    pub theme: Theme,
    pub scale: f32,
    pub overlays: Overlays,
    pub legend: bool,
    pub side_panel: bool,
    /// Scrolling pans the map, as suits a trackpad, and zooms only with Ctrl.
    pub scroll_pans: bool,
    pub system_dialogs: bool,
    /// In points.
    pub window: Size,
    /// Of exported pictures, in pixels.
    pub picture: Size,
    pub picture_figures: bool,
    /// The newest first.
    pub recent_maps: Vec<String>,
    #[serde(skip)]
    pub imposed: Imposed,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            imposed: Imposed::default(),
            format: FORMAT,
            theme: Theme::default(),
            scale: 1.0,
            overlays: Overlays::default(),
            legend: true,
            side_panel: true,
            scroll_pans: false,
            system_dialogs: true,
            window: Size { width: 1280, height: 720 },
            picture: Size::default(),
            picture_figures: true,
            recent_maps: Vec::new(),
        }
    }
}

impl Settings {
    /// The defaults, if nothing was ever saved.
    pub fn load(folders: &Folders) -> Result<Self> {
        let path = folders.settings_file();
        if !path.exists() {
            return Ok(Self::default());
        }
        let text = formats::read_text(&path, crate::limits::SETTINGS_BYTES)?;
        let mut table = formats::parse_toml(&text).map_err(|fault| fault.in_file(&path))?;
        for key in ["theme", "overlays"] {
            table.get_mut().get_mut(key).into_iter().for_each(|value| lower_case(value.get_mut()));
        }
        let mut settings = Self::deserialize(toml::de::Deserializer::from(table))
            .map_err(|error| formats::toml_fault(&text, &error).in_file(&path))?;
        if settings.format > FORMAT {
            return Err(Error::file(&path, None, "it was written by a newer SynQuake"));
        }
        settings.scale = if settings.scale.is_nan() {
            1.0
        } else {
            settings.scale.clamp(SCALES[0], SCALES[SCALES.len() - 1])
        };
        settings.window.width = settings.window.width.clamp(480, 7680);
        settings.window.height = settings.window.height.clamp(320, 4320);
        if settings.picture.check().is_err() {
            settings.picture = Size::default();
        }
        Ok(settings)
    }

    pub fn save(&self, folders: &Folders) -> Result<()> {
        std::fs::create_dir_all(&folders.config)
            .map_err(|error| Error::file(&folders.config, None, error))?;
        formats::write_atomically(
            &folders.settings_file(),
            toml::to_string(self).map_err(Error::failed)?.as_bytes(),
        )
    }

    pub fn toggle_theme(&mut self) {
        self.theme = if self.theme == Theme::Dark { Theme::Light } else { Theme::Dark };
    }

    /// Goes so many places along [`SCALES`].
    pub fn step_scale(&mut self, steps: isize) {
        let now = SCALES.partition_point(|&scale| scale < self.scale);
        self.scale = SCALES[now.saturating_add_signed(steps).min(SCALES.len() - 1)];
    }
}

/// People type names with capitals.
fn lower_case(value: &mut DeValue) {
    match value {
        DeValue::String(name) => *name = name.trim().to_lowercase().into(),
        DeValue::Array(items) => items.iter_mut().for_each(|item| lower_case(item.get_mut())),
        _ => {}
    }
}

/// What a flag or a lesson has put in place of the user's own choices, each with that choice.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Imposed {
    theme: Option<(Theme, Theme)>,
    overlays: Option<(Overlays, Overlays)>,
}

impl Settings {
    pub fn impose_theme(&mut self, theme: Theme) {
        (self.imposed.theme, self.theme) = (Some((theme, self.own().theme)), theme);
    }

    pub fn impose_overlays(&mut self, overlays: Overlays) {
        (self.imposed.overlays, self.overlays) = (Some((overlays, self.own().overlays)), overlays);
    }

    /// What is saved: without what was imposed, but with whatever the user has changed since.
    fn own(&self) -> Self {
        let mut own = Self { imposed: Imposed::default(), ..self.clone() };
        if let Some((_, before)) = self.imposed.theme.filter(|&(imposed, _)| imposed == self.theme) {
            own.theme = before;
        }
        if let Some((imposed, before)) = self.imposed.overlays {
            let is_imposed = |it: &&Overlay| {
                self.overlays.has(**it) == imposed.has(**it) && imposed.has(**it) != before.has(**it)
            };
            Overlay::ALL.iter().filter(is_imposed).for_each(|&overlay| own.overlays.toggle(overlay));
        }
        own
    }
}

/// Saves the settings when they have changed, but not at every step of a drag.
pub struct SettingsWriter {
    /// `None` if the file could not be read or written. It is then left alone.
    saved: Option<Settings>,
    last_saved: Instant,
}

impl SettingsWriter {
    const INTERVAL: Duration = Duration::from_secs(1);

    pub fn new(saved: Option<Settings>) -> Self {
        Self { saved: saved.as_ref().map(Settings::own), last_saved: Instant::now() }
    }

    pub fn save_soon(&mut self, settings: &Settings, folders: &Folders) -> Result<()> {
        if self.last_saved.elapsed() < Self::INTERVAL { Ok(()) } else { self.save_now(settings, folders) }
    }

    pub fn save_now(&mut self, settings: &Settings, folders: &Folders) -> Result<()> {
        let own = settings.own();
        if self.saved.take_if(|saved| *saved != own).is_some() {
            own.save(folders)?;
            *self = Self::new(Some(own));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::services::picture::Overlay;

    fn loaded(text: &str) -> Result<Settings> {
        let home = tempfile::tempdir().unwrap();
        std::fs::write(home.path().join("settings.toml"), text).unwrap();
        Settings::load(&Folders::within(home.path().into()))
    }

    #[test]
    fn the_first_format_still_loads_and_survives_a_save() {
        let settings = loaded(include_str!("../../../tests/data/settings-1.toml")).unwrap();
        assert_eq!((settings.theme, settings.scale), (Theme::Light, 1.5));
        assert_eq!(Vec::from(settings.overlays), [Overlay::LockBoxes, Overlay::Heat]);
        let home = tempfile::tempdir().unwrap();
        let folders = Folders::within(home.path().join("not yet made"));
        settings.save(&folders).unwrap();
        assert_eq!(Settings::load(&folders), Ok(settings));
    }

    #[test]
    fn wild_numbers_are_tamed_and_broken_files_are_named() {
        let settings = loaded("scale = nan\nwindow = { width = 0, height = 99999 }").unwrap();
        assert_eq!((settings.scale, settings.window), (1.0, Size { width: 480, height: 4320 }));
        assert!(loaded("format = 1\ntheme = 3").unwrap_err().to_string().contains("line 2"));
        assert_eq!(
            loaded("theme = 'Light'\noverlays = ['Heat']"),
            loaded("theme = 'light'\noverlays = ['heat']")
        );
        assert!(loaded("format = 2").unwrap_err().to_string().contains("newer"));
    }

    #[test]
    fn a_mutant_gives_settings_that_can_be_used_or_is_refused() {
        let home = tempfile::tempdir().unwrap();
        let folders = Folders::within(home.path().into());
        crate::fuzz::file(
            &folders.settings_file(),
            include_bytes!("../../../tests/data/settings-1.toml"),
            1000,
            |_| {
                Settings::load(&folders).map(|settings| {
                    assert!((SCALES[0]..=3.0).contains(&settings.scale));
                    assert_eq!([settings.window.check(), settings.picture.check()], [Ok(()), Ok(())]);
                })
            },
        );
    }

    /// Tries `SETTINGS_BYTES`.
    #[test]
    fn a_file_past_its_limit_is_refused() {
        let comment = "#".repeat(crate::limits::SETTINGS_BYTES as usize);
        assert_eq!(loaded(&comment), Ok(Settings::default()));
        assert!(loaded(&format!("{comment}#")).unwrap_err().to_string().contains("limit of 1 MiB"));
    }

    #[test]
    fn what_a_flag_or_a_lesson_imposes_is_not_saved_but_what_the_user_changes_is() {
        let (usual, mut heat) = (Settings::default(), Overlays::default());
        heat.toggle(Overlay::Heat);
        let mut settings = usual.clone();
        settings.impose_theme(Theme::Light);
        settings.impose_overlays(heat);
        settings.impose_overlays(heat);
        assert_eq!((settings.theme, settings.overlays, settings.own()), (Theme::Light, heat, usual.clone()));
        settings.overlays.toggle(Overlay::Graph);
        let own = settings.own().overlays;
        assert_eq!(
            (own.has(Overlay::Graph), own.has(Overlay::Heat)),
            (true, usual.overlays.has(Overlay::Heat))
        );
    }
}
