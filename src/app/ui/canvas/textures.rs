//! Walls and sprites as textures. A brush stroke uploads only the patch that it changed.

use crate::engine::world::{Bitmap, Cell, Direction, Map};
use crate::services::picture::{Colour, Layer, Sprite, coverage, reduction};
use egui::{Color32, ColorImage, Context, TextureHandle, TextureId, TextureOptions, Vec2, vec2};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

#[derive(Default)]
pub struct Textures {
    /// By the side in pixels. The painter has no mipmaps, so each size is scaled beforehand.
    sprites: HashMap<(Sprite, u32), TextureHandle>,
    /// By the reduction, each with the map that it shows.
    cells: HashMap<(Layer, u32), (TextureHandle, Arc<Map>)>,
    /// Those of one picture only, and that picture's number.
    transient: (Vec<TextureHandle>, u64),
}

impl Textures {
    /// A texture that lasts until another is asked for in a later picture.
    pub fn transient(&mut self, ctx: &Context, image: ColorImage) -> TextureId {
        if self.transient.1 != ctx.cumulative_pass_nr() {
            self.transient = (Vec::new(), ctx.cumulative_pass_nr());
        }
        self.transient.0.push_mut(upload(ctx, image, TextureOptions::NEAREST)).id()
    }

    pub fn sprite(&mut self, ctx: &Context, sprite: Sprite, pixels: f32) -> TextureId {
        let side = (pixels as u32).min(Sprite::SIDE).next_power_of_two();
        let load = || {
            let image = sprite.image(side, Colour::hex(0xffffff), Direction::Right);
            let pixels = image.pixels().map(|pixel| Colour(pixel.0).into()).collect();
            upload(ctx, ColorImage { size: [side as usize; 2], pixels }, TextureOptions::LINEAR)
        };
        self.sprites.entry((sprite, side)).or_insert_with(load).id()
    }

    /// A white texture of a layer, and the share of its width and height that the map takes up.
    pub fn cells(
        &mut self,
        ctx: &Context,
        map: &Arc<Map>,
        layer: Layer,
        pixels_per_cell: f32,
    ) -> (TextureId, Vec2) {
        let (bitmap, reduction) = (layer.of(map), reduction(pixels_per_cell));
        let (width, height) = (map.width().div_ceil(reduction), map.height().div_ceil(reduction));
        let options = if reduction == 1 { TextureOptions::NEAREST } else { TextureOptions::LINEAR };
        self.cells.retain(|_, (_, shown)| (shown.width(), shown.height()) == (map.width(), map.height()));
        let (texture, shown) = (self.cells.entry((layer, reduction))).or_insert_with(|| {
            (upload(ctx, patch(bitmap, reduction, 0..width, 0..height), options), map.clone())
        });
        if !Arc::ptr_eq(shown, map) {
            if let Some((columns, rows)) = changed_blocks(layer.of(shown), bitmap, reduction) {
                let corner = [columns.start as usize, rows.start as usize];
                texture.set_partial(corner, patch(bitmap, reduction, columns, rows), options);
            }
            *shown = map.clone();
        }
        let used =
            vec2(map.width() as f32 / width as f32, map.height() as f32 / height as f32) / reduction as f32;
        (texture.id(), used)
    }
}

/// `Context::load_texture` refuses sides above 2048, because the painter never tells it the true limit.
fn upload(ctx: &Context, image: ColorImage, options: TextureOptions) -> TextureHandle {
    let id = ctx.tex_manager().write().alloc("map".into(), image.into(), options);
    TextureHandle::new(ctx.tex_manager(), id)
}

fn patch(bitmap: &Bitmap, reduction: u32, columns: Range<u32>, rows: Range<u32>) -> ColorImage {
    let size = [columns.len(), rows.len()];
    let blocks = rows.flat_map(|y| columns.clone().map(move |x| Cell::new(x, y)));
    let white = |alpha| Color32::from_rgba_premultiplied(alpha, alpha, alpha, alpha);
    ColorImage { size, pixels: blocks.map(|block| white(coverage(bitmap, reduction, block))).collect() }
}

/// The columns and rows of the tightest box round the blocks that differ.
fn changed_blocks(old: &Bitmap, new: &Bitmap, reduction: u32) -> Option<(Range<u32>, Range<u32>)> {
    let blocks = old.differences(new).map(|cell| (cell.x / reduction, cell.y / reduction));
    let join = |a: Range<u32>, b: Range<u32>| a.start.min(b.start)..a.end.max(b.end);
    blocks.map(|(x, y)| (x..x + 1, y..y + 1)).reduce(|a, b| (join(a.0, b.0), join(a.1, b.1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_uploads_only_the_patch_that_it_changed() {
        let (ctx, mut textures) = (Context::default(), Textures::default());
        let mut map = Arc::new(Map::new("", 4, Bitmap::new(300, 200)));
        let mut uploads = |map: &Arc<Map>| {
            let (id, _) = textures.cells(&ctx, map, Layer::Walls, 2.0);
            let changes =
                ctx.tex_manager().write().take_delta().set.into_iter().filter(|change| change.0 == id);
            changes.map(|(_, change)| (change.pos, change.image.size())).collect::<Vec<_>>()
        };
        assert_eq!((uploads(&map), uploads(&map)), (vec![(None, [300, 200])], vec![]));
        [Cell::new(70, 9), Cell::new(72, 5)]
            .into_iter()
            .for_each(|cell| Arc::make_mut(&mut map).walls.set(cell, true));
        assert_eq!(uploads(&map), [(Some([70, 5]), [3, 5])]);
    }
}
