//! The difference between two maps, which leads from either to the other. Its size grows with what
//! changed: cells are kept as the words in which they differ, and quests as the stretch that differs.

use super::resize::cut;
use super::{Area, Spot};
use crate::engine::world::{Bitmap, Map, Quest};

/// Indexes the pairs of a patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
}

pub struct Patch {
    /// How far the cells moved, in a resize.
    shift: Spot,
    /// How many quests at the start of the list are the same on both sides.
    common_quests: usize,
    sides: [Particulars; 2],
}

/// What one side has that cannot be had from the other.
struct Particulars {
    name: String,
    size: (u32, u32),
    cell_size: u32,
    quests: Vec<Quest>,
    /// For the walls and the orchard, from the other side's cells once they are in this side's frame.
    flips: [Box<[Flip]>; 2],
}

struct Flip {
    y: u32,
    word: u32,
    mask: u64,
}

impl Patch {
    pub fn between(before: &Map, after: &Map, shift: Spot) -> Self {
        let (old, new) = (&before.quests, &after.quests);
        let common_quests = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        let (old, new) = (&old[common_quests..], &new[common_quests..]);
        let common_tail = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
        let side = |map: &Map, quests: &[Quest], other: &Map, corner: Spot| {
            let frame = Area::new(corner, map.width(), map.height());
            Particulars {
                name: map.name.clone(),
                size: (map.width(), map.height()),
                cell_size: map.cell_size,
                quests: quests[..quests.len() - common_tail].to_vec(),
                flips: [
                    flips(&cut(&other.walls, frame), &map.walls),
                    flips(&cut(&other.orchard, frame), &map.orchard),
                ],
            }
        };
        let sides = [side(before, old, after, shift), side(after, new, before, Spot::default() - shift)];
        Self { shift, common_quests, sides }
    }

    /// Turns the map on the other side into the one on `side`.
    pub fn apply(&self, map: &mut Map, side: Side) {
        let (wanted, other) = (&self.sides[side as usize], &self.sides[1 - side as usize]);
        let corner = if side == Side::Before { self.shift } else { Spot::default() - self.shift };
        for (cells, flips) in [&mut map.walls, &mut map.orchard].into_iter().zip(&wanted.flips) {
            if wanted.size != other.size || corner != Spot::default() {
                *cells = cut(cells, Area::new(corner, wanted.size.0, wanted.size.1));
            }
            flips.iter().for_each(|flip| cells.flip(flip.y, flip.word as usize, flip.mask));
        }
        map.name.clone_from(&wanted.name);
        map.cell_size = wanted.cell_size;
        let differing = self.common_quests..self.common_quests + other.quests.len();
        map.quests.splice(differing, wanted.quests.iter().cloned());
    }

    /// The memory that it holds outside itself.
    pub fn bytes(&self) -> usize {
        let of_side = |side: &Particulars| {
            let quests = side.quests.iter().map(|quest| size_of::<Quest>() + size_of_val(&quest.path[..]));
            side.name.len()
                + quests.chain(side.flips.iter().map(|flips| size_of_val(&flips[..]))).sum::<usize>()
        };
        self.sides.iter().map(of_side).sum()
    }
}

fn flips(from: &Bitmap, to: &Bitmap) -> Box<[Flip]> {
    let words = (0..to.height()).flat_map(|y| {
        (0..).zip(from.row(y).iter().zip(to.row(y))).map(move |(word, (from, to))| Flip {
            y,
            word,
            mask: from ^ to,
        })
    });
    words.filter(|flip| flip.mask != 0).collect()
}
