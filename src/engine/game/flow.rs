//! A flow field: for every cell, the directions that lead one step nearer to a goal, round the walls.

use crate::engine::world::{Bitmap, Cell, Direction};

pub struct FlowField {
    /// The width of a row of `ways`, which has a closed cell on every side of the map.
    stride: usize,
    /// A bit for each [`Direction`]. None is set at the goal, or where it cannot be reached from.
    ways: Vec<u8>,
}

impl FlowField {
    /// A breadth-first search of `open`, outwards from `goal`.
    pub fn towards(goal: Cell, open: &Bitmap) -> Self {
        const UNSEEN: u8 = 1 << 4;
        const IN_NEXT_RING: u8 = 1 << 5;
        let stride = open.width() as usize + 2;
        let mut field = Self { stride, ways: vec![0; stride * (open.height() as usize + 2)] };
        for cell in open.cells() {
            let index = field.index(cell);
            field.ways[index] = UNSEEN;
        }
        let (mut ring, mut next) = (Vec::new(), vec![field.index(goal)]);
        let steps = Direction::ALL
            .map(|way| (way.step().y as isize * stride as isize + way.step().x as isize, 1 << way as u8));
        while !next.is_empty() {
            std::mem::swap(&mut ring, &mut next);
            ring.iter().for_each(|&index| field.ways[index] &= !(UNSEEN | IN_NEXT_RING));
            for index in ring.drain(..) {
                for (step, way) in steps {
                    let from = index.wrapping_add_signed(-step);
                    if field.ways[from] == UNSEEN {
                        field.ways[from] = IN_NEXT_RING;
                        next.push(from);
                    }
                    if field.ways[from] & IN_NEXT_RING != 0 {
                        field.ways[from] |= way;
                    }
                }
            }
        }
        field
    }

    /// `cell` must be on the map.
    #[inline]
    pub fn leads(&self, cell: Cell, direction: Direction) -> bool {
        self.ways[self.index(cell)] >> direction as u8 & 1 == 1
    }

    pub fn bytes(&self) -> usize {
        self.ways.len()
    }

    #[inline]
    fn index(&self, cell: Cell) -> usize {
        (cell.y as usize + 1) * self.stride + cell.x as usize + 1
    }
}
