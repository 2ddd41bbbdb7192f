//! A picture to take away: the map, and beside it the map's name, the settings and the legend.

use super::{Area, Legend, Scene, Shape, Sketch, Spot, Stroke, Viewport, Weight, raster, svg};
use crate::engine::probe::Snapshot;
use crate::engine::world::Rect;
use crate::error::{Error, Result};
use crate::limits;
use std::path::Path;

/// The page is laid out on at least this many points, and scaled to the size that was asked for.
const PAGE: Spot = Spot::new(1000.0, 720.0);
/// The width of the column of text.
const COLUMN: f32 = 290.0;
const PADDING: f32 = 22.0;

/// In pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

impl Default for Size {
    fn default() -> Self {
        Self { width: 1515, height: 1080 }
    }
}

impl Size {
    pub fn check(self) -> Result<()> {
        let (Self { width, height }, most) = (self, limits::PICTURE_SIDE);
        if width.min(height) == 0 || width.max(height) > most {
            return Err(Error::refused(format!(
                "a picture of {width} x {height} pixels cannot be made: each side must be from 1 to {most}"
            )));
        }
        Ok(())
    }
}

/// Reads `1920x1080`.
impl std::str::FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| {
            Some(Self { width: width.trim().parse().ok()?, height: height.trim().parse().ok()? })
        });
        let size = sides.ok_or_else(|| {
            Error::refused(format!(
                "a size is a width and a height, such as 1920x1080, not `{}`",
                text.escape_debug()
            ))
        })?;
        size.check().map(|()| size)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Png,
    Svg,
}

impl Format {
    /// The format that a file's extension names.
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("png") => Ok(Self::Png),
            Some("svg") => Ok(Self::Svg),
            _ => Err(Error::file(path, None, "a picture's name must end in .png or .svg")),
        }
    }
}

/// What a caption tells besides the settings.
#[derive(Default)]
pub struct Notes {
    /// Each after its name.
    pub figures: Vec<(&'static str, String)>,
    /// Paragraphs.
    pub explanation: Vec<String>,
}

/// A finished list of shapes. It borrows nothing, so another thread can encode it.
pub struct Picture {
    pub(super) size: Size,
    /// Pixels per point.
    pub(super) scale: f32,
    pub(super) shapes: Vec<Shape>,
}

impl Picture {
    /// Shows at least the part `shown` of the world.
    pub fn new(scene: &Scene, shown: Rect, size: Size) -> Result<Self> {
        Self::with_notes(scene, shown, size, &Notes::default())
    }

    pub fn with_notes(scene: &Scene, shown: Rect, size: Size, notes: &Notes) -> Result<Self> {
        size.check()?;
        let caption_height = caption(
            scene,
            notes,
            0.0,
            &mut Sketch::new(Viewport::fitting(shown, Area::default()), scene.theme),
        );
        let scale = (size.width as f32 / PAGE.x).min(size.height as f32 / PAGE.y.max(caption_height));
        let (width, height) = (size.width as f32 / scale, size.height as f32 / scale);
        let mut sketch = scene.sketch(Viewport::fitting(shown, Area::new(0.0, 0.0, width - COLUMN, height)));
        let (page, palette) = (Area::new(0.0, 0.0, width, height), sketch.palette);
        sketch.shapes.insert(0, Shape::Box { area: page, fill: palette.backdrop, stroke: Stroke::NONE });
        sketch.area(Area::new(width - COLUMN, 0.0, COLUMN, height), palette.panel, Stroke::NONE);
        caption(scene, notes, width - COLUMN, &mut sketch);
        Ok(Self { size, scale, shapes: sketch.shapes })
    }

    /// Whatever `draw` puts on a page of this size.
    pub fn of_shapes(size: Size, draw: impl FnOnce(Area) -> Vec<Shape>) -> Result<Self> {
        size.check()?;
        let scale = (size.width as f32 / PAGE.x).min(size.height as f32 / PAGE.y);
        let shapes = draw(Area::new(0.0, 0.0, size.width as f32 / scale, size.height as f32 / scale));
        Ok(Self { size, scale, shapes })
    }

    /// A page of `points`, which is as wide as `width` pixels, or narrower if it would be too high.
    pub fn of_page(points: Spot, width: u32, shapes: Vec<Shape>) -> Self {
        let scale = (width as f32 / points.x).min(limits::PICTURE_SIDE as f32 / points.y);
        let [width, height] = [points.x, points.y].map(|side| ((side * scale) as u32).max(1));
        Self { size: Size { width, height }, scale, shapes }
    }

    /// Both on one page, which is twice as wide.
    pub fn beside(self, right: Self) -> Self {
        let page =
            Area::new(0.0, 0.0, self.size.width as f32 / self.scale, self.size.height as f32 / self.scale);
        let [left, mut right] =
            [self.shapes, right.shapes].map(|shapes| Shape::Clipped { area: page, shapes });
        right.shift(page.width(), 0.0);
        Self::of_page(
            page.max.offset(page.width(), 0.0),
            (2 * self.size.width).min(limits::PICTURE_SIDE),
            vec![left, right],
        )
    }

    pub fn encode(&self, format: Format) -> Result<Vec<u8>> {
        match format {
            Format::Png => raster::encode_png(&raster::render(self)?),
            Format::Svg => svg::render(self).map(String::into_bytes),
        }
    }
}

/// Fills the column that begins at `left`, and gives the height that it needs.
fn caption(scene: &Scene, notes: &Notes, left: f32, sketch: &mut Sketch) -> f32 {
    let mut at = Spot::new(left + PADDING, PADDING + 10.0);
    let (palette, room) = (sketch.palette, COLUMN - 2.0 * PADDING);
    let name: String =
        scene.map.name.chars().map(|letter| if letter.is_control() { ' ' } else { letter }).collect();
    let size = (19.0 * room / Weight::Bold.width_of(&name, 19.0).max(room)).max(12.0);
    for line in wrapped(&name, size, room) {
        sketch.text(at, line, size, Weight::Bold, palette.text);
        at.y += size * 1.3;
    }
    sketch.text(
        at,
        format!("SynQuake, frame {}", scene.snapshot.frame),
        12.0,
        Weight::Regular,
        palette.muted,
    );
    at.y += 30.0;
    for paragraph in &notes.explanation {
        for line in wrapped(paragraph, 12.5, room) {
            sketch.text(at, line, 12.5, Weight::Regular, palette.text);
            at.y += 17.0;
        }
        at.y += 9.0;
    }
    for (name, figure) in &notes.figures {
        sketch.text(at, *name, 12.0, Weight::Regular, palette.muted);
        sketch.text(at.offset(74.0, 0.0), figure, 14.0, Weight::Bold, palette.text);
        at.y += 21.0;
    }
    at.y += if notes.figures.is_empty() { 0.0 } else { 9.0 };
    for (option, value) in settings(scene.snapshot) {
        sketch.text(at, option, 12.0, Weight::Regular, palette.muted);
        sketch.text(at.offset(74.0, 0.0), value, 12.0, Weight::Regular, palette.text);
        at.y += 18.0;
    }
    sketch.line(at, at.offset(room, 0.0), palette.border.stroke(1.0));
    let legend = Legend::of(scene);
    legend.draw(at.offset(0.0, 10.0), 0.0, sketch);
    at.y + legend.height() + PADDING
}

/// Breaks bold text into lines no wider than `room`, after a space where there is one.
fn wrapped(text: &str, size: f32, room: f32) -> Vec<String> {
    let (mut lines, mut line) = (Vec::new(), String::new());
    for letter in text.chars() {
        line.push(letter);
        if Weight::Bold.width_of(&line, size) > room + 1.0 {
            let rest =
                line.split_off(line.rfind(' ').map_or(line.len() - letter.len_utf8(), |space| space + 1));
            lines.push(std::mem::replace(&mut line, rest));
        }
    }
    lines.push(line);
    lines
}

fn settings(snapshot: &Snapshot) -> Vec<(&'static str, String)> {
    let options = &snapshot.options;
    let file_name = |name: &str| {
        Path::new(name).file_name().unwrap_or_default().to_string_lossy().chars().take(26).collect()
    };
    let mut rows = vec![("Strategy", file_name(&options.sync))];
    if snapshot.strategy.uses_stm {
        rows.push(("Protocol", options.stm.to_string()));
        rows.push(("Granularity", options.granularity.to_string()));
        rows.push(("Contention", options.contention.to_string()));
        rows.extend(options.partial_rollback.then(|| ("Rollback", "partial".into())));
    }
    rows.extend(options.always_write.then(|| ("Writes", "always".into())));
    rows.extend([
        ("Balancer", file_name(&options.balancer)),
        ("Threads", snapshot.strategy.workers.to_string()),
    ]);
    let machine = options.simulate.name().filter(|_| super::words::simulated_cores(snapshot).is_some());
    rows.extend(machine.map(|name| ("Simulated", name.chars().take(26).collect())));
    rows.extend([
        ("Players", format!("{}, with {} apples", snapshot.players.len(), snapshot.apples.len())),
        ("Quests", options.quests.as_deref().map_or("the map's own".into(), file_name)),
        ("Actions", format!("{} range, physics {}", options.range, options.physics)),
        ("Tree depth", snapshot.layout.depth().to_string()),
        ("Seed", options.seed.to_string()),
    ]);
    let pipeline_entities = snapshot.pipeline_entities.iter();
    rows.extend(
        pipeline_entities
            .map(|all| ("Pipelines", format!("{} agents, {} crates", all.agents.len(), all.crates.len()))),
    );
    rows
}
