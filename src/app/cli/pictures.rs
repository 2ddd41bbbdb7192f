//! `--screenshot` and `--gif`, of a world or of a scene.

use super::job::Job;
use crate::engine::probe::Snapshot;
use crate::error::Result;
use crate::services::formats::write_atomically;
use crate::services::picture;
use crate::services::picture::{Format, Heat, Picture, Scene, Size};
use std::ops::Range;
use std::time::Duration;

const DEFAULT_GIF_FRAMES: u32 = 50;
const GIF_SIZE: Size = Size { width: 1000, height: 720 };
const GIF_DELAY: Duration = Duration::from_millis(100);

pub fn of_world(job: &Job, snapshot: &Snapshot, heat: Option<&Heat>, size: Size) -> Result<Picture> {
    let (overlays, theme) = (job.overlays.unwrap_or_default(), job.theme.unwrap_or_default());
    let scene = Scene { overlays, theme, heat, ..Scene::of(snapshot) };
    Picture::new(&scene, job.view.unwrap_or(snapshot.map.bounds()), size)
}

/// Does nothing unless the job asks for one.
pub fn write_screenshot(job: &Job, draw: impl FnOnce(Size) -> Result<Picture>) -> Result<()> {
    let Some(path) = &job.screenshot else { return Ok(()) };
    write_atomically(path, draw(job.size.unwrap_or_default())?.encode(Format::of(path)?)?)
}

/// Does nothing unless the job asks for one. Only one picture is in memory at a time.
///
/// `draw` runs on to a frame and draws it. It also gives the frame that it reached, since falling short
/// ends the animation.
pub fn write_gif(
    job: &Job,
    frames: Range<u64>,
    mut draw: impl FnMut(u64, Size) -> (Result<Picture>, u64),
) -> Result<()> {
    let Some(path) = &job.gif else { return Ok(()) };
    let length = frames.end.saturating_sub(frames.start);
    let count = u64::from(job.gif_frames.unwrap_or(DEFAULT_GIF_FRAMES)).min(length.max(1));
    let (mut is_cut_short, mut drawn) = (false, Ok(()));
    let pictures = (1..=count).map_while(|number| {
        let wanted = frames.start + length * number / count;
        let (picture, reached) = (!is_cut_short).then(|| draw(wanted, job.size.unwrap_or(GIF_SIZE)))?;
        is_cut_short = reached < wanted;
        picture.map_err(|error| drawn = Err(error)).ok()
    });
    let written = picture::gif(pictures, GIF_DELAY).and_then(|file| write_atomically(path, file));
    drawn.and(written)
}
