//! The list of map formats, and how a file's is told. Contents count for more than the extension.

use super::{DEFAULT_CELL_SIZE, moving_ai};
use crate::engine::world::Map;
use crate::error::{Error, Result};
use crate::services::formats::fault::{Fault, Parsed};
use crate::services::formats::text::lines;
use image::ImageFormat;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapFormat {
    Native,
    MovingAi,
    Tmx,
    Tmj,
    Text,
    Png,
    Pgm,
    Bmp,
    Jpeg,
    Gif,
    Ros,
}

/// One of these is in every project and level that LDtk saves.
const LDTK_KEYS: [&str; 2] = ["\"jsonVersion\"", "\"layerInstances\""];

impl MapFormat {
    pub const ALL: [Self; 11] = {
        use MapFormat::*;
        [Native, MovingAi, Tmx, Tmj, Text, Png, Pgm, Bmp, Jpeg, Gif, Ros]
    };

    pub fn name(self) -> &'static str {
        self.entry().0
    }

    /// The first is the usual one.
    pub fn extensions(self) -> &'static [&'static str] {
        self.entry().1
    }

    fn entry(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Native => ("SynQuake", &["toml"]),
            Self::MovingAi => ("Moving AI", &["map"]),
            Self::Tmx => ("Tiled XML", &["tmx"]),
            Self::Tmj => ("Tiled JSON", &["tmj", "json"]),
            Self::Text => ("text grid", &["txt"]),
            Self::Png => ("PNG", &["png"]),
            Self::Pgm => ("PGM", &["pgm", "pbm", "ppm", "pnm"]),
            Self::Bmp => ("BMP", &["bmp"]),
            Self::Jpeg => ("JPEG", &["jpg", "jpeg"]),
            Self::Gif => ("GIF", &["gif"]),
            Self::Ros => ("ROS", &["yaml", "yml"]),
        }
    }

    pub fn is_picture(self) -> bool {
        matches!(self, Self::Png | Self::Pgm | Self::Bmp | Self::Jpeg | Self::Gif)
    }

    pub fn is_writable(self) -> bool {
        !matches!(self, Self::Jpeg | Self::Gif | Self::Ros)
    }

    pub fn of_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?.to_ascii_lowercase();
        Self::ALL.into_iter().find(|format| format.extensions().contains(&extension.as_str()))
    }

    pub fn for_writing(path: &Path) -> Result<Self> {
        // The other extensions of a format name its relatives, which are only read.
        let is_usual = |format: &Self| {
            path.extension().is_some_and(|it| it.eq_ignore_ascii_case(format.extensions()[0]))
        };
        Self::of_path(path).filter(|format| format.is_writable() && is_usual(format)).ok_or_else(|| {
            let choices = Self::listed(|format| format.is_writable());
            Error::file(
                path,
                None,
                format!("the extension names no format that can be written: use {choices}"),
            )
        })
    }

    /// What a file of this format cannot keep of `map`, in words, if there is anything.
    pub fn losses(self, map: &Map) -> Option<String> {
        let losses = [
            (!map.quests.is_empty(), "quests"),
            (map.orchard.count() > 0 && self != Self::Text, "apples"),
            (map.cell_size != DEFAULT_CELL_SIZE, "cell size"),
        ];
        let lost: Vec<&str> = losses.iter().filter(|loss| loss.0).map(|loss| loss.1).collect();
        let (last, others) = lost.split_last().filter(|_| self != Self::Native)?;
        let and = if others.is_empty() { "" } else { " and " };
        Some(format!("{}{and}{last}", others.join(", ")))
    }

    pub(super) fn of_picture(bytes: &[u8]) -> Option<Self> {
        match image::guess_format(bytes).ok()? {
            ImageFormat::Png => Some(Self::Png),
            ImageFormat::Pnm => Some(Self::Pgm),
            ImageFormat::Bmp => Some(Self::Bmp),
            ImageFormat::Jpeg => Some(Self::Jpeg),
            ImageFormat::Gif => Some(Self::Gif),
            _ => None,
        }
    }

    /// `named` is the format that the file's extension names.
    pub(super) fn of_text(text: &str, named: Option<Self>) -> Parsed<Self> {
        let (_, first) = lines(text).next().ok_or_else(|| Fault::new("the file is empty"))?;
        let has_key = |key: &str| lines(text).take(100).any(|(_, line)| line.starts_with(key));
        Ok(match named {
            Some(format @ (Self::Native | Self::Ros)) => format,
            _ if first.starts_with('<') => Self::Tmx,
            _ if first.starts_with('{') && LDTK_KEYS.iter().any(|key| text.contains(key)) => {
                return Err(Fault::new(
                    "this is an LDtk project, which is read by its Tiled export: turn on `Save Tiled (TMX) files` \
                     in its project settings, and open a level's .tmx",
                ));
            }
            _ if first.starts_with('{') => Self::Tmj,
            _ if moving_ai::has_header(text) => Self::MovingAi,
            _ if has_key("format =") || has_key("format=") => Self::Native,
            _ if has_key("image:") => Self::Ros,
            _ if first.chars().all(|letter| "#.a".contains(letter)) => Self::Text,
            Some(format) => format,
            None => {
                let choices = Self::listed(|_| true);
                return Err(Fault::new(format!("this is not a map in a format that can be read: {choices}")));
            }
        })
    }

    fn listed(wanted: fn(&Self) -> bool) -> String {
        let extensions =
            Self::ALL.into_iter().filter(wanted).map(|format| format!(".{}", format.extensions()[0]));
        extensions.collect::<Vec<_>>().join(", ")
    }
}
