//! A map as its differences from another, so that one stroke on a huge map takes a few bytes.
//!
//! ```text
//! name (blob), cell size, width, height
//! walls, then orchard:  { 1 + words skipped, word XOR the base's }..., 0
//! number of quests, each:  radius, start, end?, every?, number of waypoints, { x, y }...
//! ```
//! A bitmap's words run row by row, each row padded to whole words. A base of another size counts as empty.

use super::bytes::{Decoded, Put, Reader};
use crate::engine::world::{Bitmap, Cell, Map, Quest};
use crate::limits;

pub fn put(out: &mut Vec<u8>, map: &Map, base: Option<&Map>) {
    out.blob(map.name.as_bytes());
    [map.cell_size, map.width(), map.height()].into_iter().for_each(|number| out.number(number));
    let base = base.filter(|base| (base.width(), base.height()) == (map.width(), map.height()));
    put_bitmap(out, &map.walls, base.map(|base| &base.walls));
    put_bitmap(out, &map.orchard, base.map(|base| &base.orchard));
    out.number(map.quests.len() as u64);
    for quest in &map.quests {
        out.number(quest.radius);
        out.number(quest.start);
        out.optional(quest.end);
        out.optional(quest.every);
        out.number(quest.waypoints().count() as u64);
        quest.waypoints().flat_map(|cell| [cell.x, cell.y]).for_each(|number| out.number(number));
    }
}

fn put_bitmap(out: &mut Vec<u8>, bitmap: &Bitmap, base: Option<&Bitmap>) {
    let mut skipped = 0_u64;
    for y in (0..bitmap.height()).filter(|_| base.is_none_or(|base| !std::ptr::eq(base, bitmap))) {
        for (column, word) in bitmap.row(y).iter().enumerate() {
            skipped += 1;
            let difference = word ^ base.map_or(0, |base| base.row(y)[column]);
            if difference != 0 {
                out.number(std::mem::take(&mut skipped));
                out.word(difference);
            }
        }
    }
    out.push(0);
}

pub fn read(reader: &mut Reader, base: Option<&Map>) -> Decoded<Map> {
    let name = String::from_utf8_lossy(reader.blob()?).into_owned();
    let (cell_size, width, height): (u32, u32, u32) = (reader.number()?, reader.number()?, reader.number()?);
    Map::check_size(width.into(), height.into(), cell_size)?;
    let mut map = match base.filter(|base| (base.width(), base.height()) == (width, height)) {
        Some(base) => Map { name, cell_size, ..base.clone() },
        None => Map::new(name, cell_size, Bitmap::new(width, height)),
    };
    read_bitmap(reader, &mut map.walls)?;
    read_bitmap(reader, &mut map.orchard)?;
    map.quests =
        (0..reader.at_most(limits::QUESTS as u64)?).map(|_| read_quest(reader)).collect::<Decoded<_>>()?;
    map.check().map(|()| map)
}

fn read_bitmap(reader: &mut Reader, bitmap: &mut Bitmap) -> Decoded<()> {
    let stride = u64::from(bitmap.width().div_ceil(64));
    let (words, mut passed) = (stride * u64::from(bitmap.height()), 0);
    while let skipped @ 1.. = reader.at_most(words - passed)? {
        passed += skipped;
        let (left, y) = (((passed - 1) % stride * 64) as u32, ((passed - 1) / stride) as u32);
        let difference = reader.word()?;
        for cell in (0..64).filter(|bit| difference >> bit & 1 == 1).map(|bit| Cell::new(left + bit, y)) {
            bitmap.set(cell, !bitmap.get(cell));
        }
    }
    Ok(())
}

fn read_quest(reader: &mut Reader) -> Decoded<Quest> {
    let (radius, start, end, every) =
        (reader.number()?, reader.number()?, reader.optional()?, reader.optional()?);
    let waypoints = reader.at_most(limits::WAYPOINTS as u64 + 1)?;
    let mut cell = || Ok(Cell::new(reader.number()?, reader.number()?));
    let at = cell()?;
    Ok(Quest { at, radius, start, end, every, path: (1..waypoints).map(|_| cell()).collect::<Decoded<_>>()? })
}
