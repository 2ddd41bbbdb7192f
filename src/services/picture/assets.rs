//! The font and the sprites in `assets/`, compiled in.

use super::Colour;
use crate::engine::world::Direction;
use ab_glyph::{Font, FontRef, PxScaleFont, ScaleFont};
use image::RgbaImage;
use image::imageops::{self, FilterType};
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weight {
    Regular,
    Bold,
}

impl Weight {
    pub fn font_file(self) -> &'static [u8] {
        match self {
            Self::Regular => include_bytes!("../../../assets/fonts/Inter-Regular.otf"),
            Self::Bold => include_bytes!("../../../assets/fonts/Inter-SemiBold.otf"),
        }
    }

    /// The font with an em of `size`.
    pub(super) fn font(self, size: f32) -> PxScaleFont<&'static FontRef<'static>> {
        static FONTS: LazyLock<[FontRef; 2]> = LazyLock::new(|| {
            [Weight::Regular, Weight::Bold]
                .map(|weight| FontRef::try_from_slice(weight.font_file()).expect("a built-in font is sound"))
        });
        let font = &FONTS[self as usize];
        font.into_scaled(size * font.height_unscaled() / font.units_per_em().unwrap_or(1.0))
    }

    pub fn width_of(self, text: &str, size: f32) -> f32 {
        let font = self.font(size);
        text.chars().map(|letter| font.h_advance(font.glyph_id(letter))).sum()
    }

    /// From the middle of a line of text down to its baseline.
    pub(super) fn baseline(self, size: f32) -> f32 {
        let font = self.font(size);
        (font.ascent() + font.descent()) / 2.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sprite {
    Player,
    Apple,
}

impl Sprite {
    /// The side of the originals, in pixels.
    pub const SIDE: u32 = 128;

    /// The program's icon, at `side` pixels.
    pub fn icon(side: u32) -> RgbaImage {
        Self::Player.image(side, super::Theme::Dark.palette().thread(0), Direction::Right)
    }

    /// The sprite at `side` pixels, multiplied by `tint` and turned to face `heading`.
    pub fn image(self, side: u32, tint: Colour, heading: Direction) -> RgbaImage {
        static ORIGINALS: LazyLock<[RgbaImage; 2]> = LazyLock::new(|| {
            [
                &include_bytes!("../../../assets/sprites/player.png")[..],
                include_bytes!("../../../assets/sprites/apple.png"),
            ]
            .map(|file| image::load_from_memory(file).expect("a built-in sprite is sound").into_rgba8())
        });
        let mut image = imageops::resize(&ORIGINALS[self as usize], side, side, FilterType::Triangle);
        for pixel in image.pixels_mut() {
            pixel.0 = std::array::from_fn(|channel| {
                (u16::from(pixel.0[channel]) * u16::from(tint.0[channel]) / 255) as u8
            });
        }
        (0..heading as u8).fold(image, |image, _| imageops::rotate90(&image))
    }
}
