//! Pictures into an animated GIF.

use super::{Picture, raster};
use crate::error::{Error, Result};
use image::codecs::gif::{GifEncoder, Repeat};
use image::{Delay, Frame, RgbaImage};
use std::collections::HashMap;
use std::time::Duration;

/// A GIF that shows each picture for `delay`, for ever. Pictures are drawn as they come, one at a time.
pub fn gif(pictures: impl IntoIterator<Item = Picture>, delay: Duration) -> Result<Vec<u8>> {
    let mut pictures = pictures.into_iter().peekable();
    if pictures.peek().is_none() {
        return Err(Error::refused("an animation needs at least one frame"));
    }
    let mut file = Vec::new();
    let mut encoder = GifEncoder::new(&mut file);
    encoder.set_repeat(Repeat::Infinite).map_err(Error::failed)?;
    for picture in pictures {
        let mut image = raster::render(&picture)?;
        keep_commonest_colours(&mut image);
        encoder
            .encode_frame(Frame::from_parts(image, 0, 0, Delay::from_saturating_duration(delay)))
            .map_err(Error::failed)?;
    }
    drop(encoder);
    Ok(file)
}

/// Leaves 256 colours, which the encoder then keeps exactly. Its own choice is made for photographs:
/// it samples the picture, so the few pixels of a thread's players would shift in hue from frame to frame.
fn keep_commonest_colours(image: &mut RgbaImage) {
    let pixels = image.as_chunks_mut::<4>().0;
    let mut counts: HashMap<[u8; 4], usize> = HashMap::new();
    for run in pixels.chunk_by(|a, b| a == b) {
        *counts.entry(run[0]).or_default() += run.len();
    }
    let mut colours: Vec<[u8; 4]> = counts.keys().copied().collect();
    colours.sort_by_cached_key(|colour| (std::cmp::Reverse(counts[colour]), *colour));
    let Some((kept, rare)) = colours.split_at_checked(256) else { return };
    let nearest = |colour: &[u8; 4]| {
        let distance =
            |other: &&[u8; 4]| (0..3).map(|at| u32::from(colour[at].abs_diff(other[at])).pow(2)).sum::<u32>();
        (*colour, *kept.iter().min_by_key(distance).unwrap_or(colour))
    };
    let replacements: HashMap<[u8; 4], [u8; 4]> = rare.iter().map(nearest).collect();
    for run in pixels.chunk_by_mut(|a, b| a == b) {
        if let Some(&replacement) = replacements.get(&run[0]) {
            run.fill(replacement);
        }
    }
}
