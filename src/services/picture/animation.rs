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
    let mut table = ColourTable::default();
    for picture in pictures {
        let mut image = raster::render(&picture)?;
        table.reduce(&mut image);
        encoder
            .encode_frame(Frame::from_parts(image, 0, 0, Delay::from_saturating_duration(delay)))
            .map_err(Error::failed)?;
    }
    drop(encoder);
    Ok(file)
}

/// At most 256 colours for the whole animation, which the encoder then keeps exactly. Its own choice is made for each
/// frame, as for a photograph, so the few pixels of a thread's players would shift in hue from one frame to the next.
#[derive(Default)]
struct ColourTable {
    kept: Vec<[u8; 4]>,
    /// Once made, a choice never changes.
    replacements: HashMap<[u8; 4], [u8; 4]>,
}

impl ColourTable {
    /// The rest of the table is for what appears later, such as the first conflict's mark.
    const FIRST_FRAME: usize = 180;
    /// A colour is kept if its pixels, times its squared distance from the nearest kept one, come to this. Edges then
    /// share colours, while a flat area and a small mark of a new hue each get their own.
    const NOTICEABLE: usize = 12_000;

    fn reduce(&mut self, image: &mut RgbaImage) {
        let (pixels, mut counts) = (image.as_chunks_mut::<4>().0, HashMap::<[u8; 4], usize>::new());
        for run in pixels.chunk_by(|a, b| a == b).filter(|run| !self.replacements.contains_key(&run[0])) {
            *counts.entry(run[0]).or_default() += run.len();
        }
        let (mut colours, room) =
            (Vec::from_iter(counts), if self.kept.is_empty() { Self::FIRST_FRAME } else { 256 });
        colours.sort_unstable_by_key(|&(colour, count)| (std::cmp::Reverse(count), colour));
        for (colour, count) in colours {
            let distance = |other: [u8; 4]| {
                (0..3).map(|at| usize::from(colour[at].abs_diff(other[at])).pow(2)).sum::<usize>()
            };
            let nearest = self.kept.iter().copied().min_by_key(|&other| distance(other));
            let nearest = nearest
                .filter(|&other| self.kept.len() >= room || count * distance(other) < Self::NOTICEABLE);
            self.kept.extend(nearest.is_none().then_some(colour));
            self.replacements.insert(colour, nearest.unwrap_or(colour));
        }
        for run in pixels.chunk_by_mut(|a, b| a == b) {
            run.fill(self.replacements[&run[0]]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::world::Rng;

    #[test]
    fn a_colour_looks_the_same_in_every_frame_and_all_frames_fit_one_table() {
        let (mut table, mut rng, mut seen) = (ColourTable::default(), Rng::new(3), HashMap::new());
        for _ in 0..6 {
            let mut shade = || (rng.below(12) * 23) as u8;
            let before = RgbaImage::from_fn(90, 90, |_, _| [shade(), shade(), shade(), 255].into());
            let mut after = before.clone();
            table.reduce(&mut after);
            assert!(
                before
                    .pixels()
                    .zip(after.pixels())
                    .all(|(before, after)| seen.entry(before.0).or_insert(after.0) == &after.0)
            );
        }
        assert!((100..=256).contains(&std::collections::HashSet::<_>::from_iter(seen.values()).len()));
    }
}
