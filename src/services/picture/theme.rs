//! The colours of the map and of the panels round it.
//!
//! Threads take the hues of Okabe and Ito's "Color Universal Design", with blue and orange first.
//! No verdict rests on hue alone: true sharing is a cross, and false sharing a ring.

use super::Colour;
use crate::limits;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    #[default]
    Dark,
    Light,
}

pub struct Palette {
    /// Round the map.
    pub backdrop: Colour,
    pub panel: Colour,
    /// Buttons, fields and cards on a panel.
    pub raised: Colour,
    pub border: Colour,
    pub text: Colour,
    pub muted: Colour,
    /// What is chosen or selected.
    pub accent: Colour,
    pub good: Colour,
    /// Waits, and warnings.
    pub caution: Colour,
    /// True sharing, anomalies and errors.
    pub alarm: Colour,
    /// Marks whatever is simulated.
    pub simulated: Colour,
    pub floor: Colour,
    pub wall: Colour,
    pub apple: Colour,
    pub quest: Colour,
    /// Agents that are not hunting.
    pub agent: Colour,
    /// Crates.
    pub wood: Colour,
    /// Players, while they are not coloured by thread.
    pub player: Colour,
    threads: [Colour; limits::THREADS],
}

/// The first threads take `rgb`. The others go round the colour wheel by the golden angle, so that threads with near
/// numbers are far apart on it, and through three `shades`: the least and the most of a channel.
const fn hues(rgb: [u32; Palette::NAMED_THREADS], shades: [(i32, i32); 3]) -> [Colour; limits::THREADS] {
    const fn channel(degrees: i32, (least, most): (i32, i32)) -> u8 {
        let share = (degrees % 360 - 180).abs() - 60;
        (least
            + (most - least)
                * if share < 0 {
                    0
                } else if share > 60 {
                    60
                } else {
                    share
                }
                / 60) as u8
    }
    let mut colours = [Colour::CLEAR; limits::THREADS];
    let mut index = 0;
    while index < colours.len() {
        let (hue, shade) = (index as i32 * 275 / 2 + 330, shades[index % 3]);
        colours[index] = if index < rgb.len() {
            Colour::hex(rgb[index])
        } else {
            Colour([channel(hue, shade), channel(hue + 240, shade), channel(hue + 120, shade), u8::MAX])
        };
        index += 1;
    }
    colours
}

const DARK: Palette = Palette {
    backdrop: Colour::hex(0x0e1116),
    panel: Colour::hex(0x191d25),
    raised: Colour::hex(0x252b36),
    border: Colour::hex(0x323a48),
    text: Colour::hex(0xe6e9ef),
    muted: Colour::hex(0x9aa4b5),
    accent: Colour::hex(0x7cb7ff),
    good: Colour::hex(0x4fd1a5),
    caution: Colour::hex(0xf2dc5d),
    alarm: Colour::hex(0xff7468),
    simulated: Colour::hex(0xd9a8ff),
    floor: Colour::hex(0x161b23),
    wall: Colour::hex(0x3a4455),
    apple: Colour::hex(0x55896a),
    quest: Colour::hex(0xb9a6f5),
    agent: Colour::hex(0xee9cf0),
    wood: Colour::hex(0xb08d62),
    player: Colour::hex(0xc5cedd),
    threads: hues(
        [0x56b4e9, 0xf0a325, 0x1fc596, 0xe08bbb, 0xf0e442, 0x5b7cfa, 0xe8702a, 0xd9dde4],
        [(80, 250), (160, 255), (70, 200)],
    ),
};

const LIGHT: Palette = Palette {
    backdrop: Colour::hex(0xe6e9ee),
    panel: Colour::hex(0xf8f9fb),
    raised: Colour::hex(0xe9ecf1),
    border: Colour::hex(0xcfd5de),
    text: Colour::hex(0x1b212b),
    muted: Colour::hex(0x586274),
    accent: Colour::hex(0x1560bd),
    good: Colour::hex(0x00735a),
    caution: Colour::hex(0x825e00),
    alarm: Colour::hex(0xc22a22),
    simulated: Colour::hex(0x7a2fc0),
    floor: Colour::hex(0xffffff),
    wall: Colour::hex(0xb4bcc9),
    apple: Colour::hex(0x8cbf9c),
    quest: Colour::hex(0x6d4fc7),
    agent: Colour::hex(0xa12fa6),
    wood: Colour::hex(0x84613a),
    player: Colour::hex(0x4a5568),
    threads: hues(
        [0x0072b2, 0xd68400, 0x009e73, 0xc2609a, 0x8f8500, 0x45a8e0, 0xc44e00, 0x3a4150],
        [(0, 175), (10, 115), (70, 170)],
    ),
};

impl Theme {
    pub fn palette(self) -> &'static Palette {
        match self {
            Self::Dark => &DARK,
            Self::Light => &LIGHT,
        }
    }
}

impl Palette {
    /// A legend lists so many threads one by one.
    pub const NAMED_THREADS: usize = 8;

    #[inline]
    pub fn thread(&self, thread: usize) -> Colour {
        self.threads[thread % limits::THREADS]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The contrast ratio of the Web Content Accessibility Guidelines.
    fn contrast(one: Colour, other: Colour) -> f64 {
        let luminance = |colour: Colour| {
            let [red, green, blue, _] =
                colour.0.map(|value| ((f64::from(value) / 255.0 + 0.055) / 1.055).powf(2.4));
            0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
        };
        let ratio = luminance(one) / luminance(other);
        ratio.max(1.0 / ratio)
    }

    #[test]
    fn every_colour_of_text_is_legible_on_every_surface() {
        for palette in [&DARK, &LIGHT] {
            for ink in
                [palette.text, palette.muted, palette.accent, palette.good, palette.caution, palette.alarm]
            {
                for surface in [palette.panel, palette.raised, palette.floor] {
                    assert!(contrast(ink, surface) >= 4.5, "{ink:?} on {surface:?}");
                }
            }
        }
    }

    #[test]
    fn every_thread_has_a_colour_of_its_own_and_far_from_the_next_ones() {
        for palette in [&DARK, &LIGHT] {
            let distance = |one: usize, other: usize| {
                let channels = palette.thread(one).0.into_iter().zip(palette.thread(other).0);
                channels.map(|(one, other)| u32::from(one.abs_diff(other))).sum::<u32>()
            };
            for thread in 1..limits::THREADS {
                assert!((0..thread).all(|other| distance(thread, other) > 0), "{thread}");
                assert!(distance(thread, thread - 1) > 90, "{thread}");
                assert!(contrast(palette.thread(thread), palette.floor) > 2.0, "{thread}");
            }
        }
    }
}
