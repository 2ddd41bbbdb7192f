//! Pictures as maps: a cell for each pixel, and dark is wall. What is transparent is always floor.

use super::{DEFAULT_CELL_SIZE, MapFormat};
use crate::engine::world::{Bitmap, Cell, Map};
use crate::limits;
use crate::services::formats::fault::{Fault, Parsed};
use image::codecs::pnm::{PnmSubtype, SampleEncoding};
use image::{DynamicImage, GrayAlphaImage, GrayImage, ImageError, ImageOutputFormat, Luma};
use std::io::Cursor;

/// A pixel darker than this is a wall.
pub const DEFAULT_THRESHOLD: u8 = 128;

pub struct Shades(GrayAlphaImage);

impl Shades {
    pub fn read(bytes: &[u8]) -> Parsed<Self> {
        decode(bytes).map(|picture| Self(picture.into_luma_alpha8()))
    }

    pub fn map(&self, name: &str, threshold: u8, invert: bool) -> Map {
        let walls = Bitmap::from_fn(self.0.width(), self.0.height(), |cell| {
            let [brightness, opacity] = self.0.get_pixel(cell.x, cell.y).0;
            opacity >= 128 && (brightness < threshold) != invert
        });
        Map::new(name, DEFAULT_CELL_SIZE, walls)
    }
}

/// The size in the header is checked before any pixel is unpacked.
pub fn decode(bytes: &[u8]) -> Parsed<DynamicImage> {
    let format = image::guess_format(bytes).ok().filter(|_| MapFormat::of_picture(bytes).is_some());
    let format = format.ok_or_else(|| Fault::new("this is not a PNG, PGM, JPEG, BMP or GIF picture"))?;
    let reader = || {
        let mut reader = image::io::Reader::with_format(Cursor::new(bytes), format);
        let mut allowance = image::io::Limits::default();
        allowance.max_alloc = Some(limits::PICTURE_BYTES);
        reader.limits(allowance);
        reader
    };
    let fault = |error: ImageError| match error {
        ImageError::Limits(_) => {
            Fault::new(format!("the picture is larger than the limit of {0} x {0}", limits::MAP_SIDE_CELLS))
        }
        _ => Fault::new(format!("the picture is cut short or damaged: {error}")),
    };
    let (width, height) = reader().into_dimensions().map_err(fault)?;
    Map::check_size(width.into(), height.into(), DEFAULT_CELL_SIZE)?;
    reader().decode().map_err(fault)
}

pub fn write(walls: &Bitmap, format: MapFormat) -> Result<Vec<u8>, String> {
    let shade = |x, y| Luma([if walls.get(Cell::new(x, y)) { 0 } else { u8::MAX }]);
    let format = match format {
        MapFormat::Pgm => ImageOutputFormat::Pnm(PnmSubtype::Graymap(SampleEncoding::Binary)),
        MapFormat::Bmp => ImageOutputFormat::Bmp,
        _ => ImageOutputFormat::Png,
    };
    let mut bytes = Cursor::new(Vec::new());
    let picture = GrayImage::from_fn(walls.width(), walls.height(), shade);
    picture.write_to(&mut bytes, format).map_err(|error| error.to_string())?;
    Ok(bytes.into_inner())
}
