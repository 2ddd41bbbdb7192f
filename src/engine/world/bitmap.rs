//! One bit for each cell of a map.

use super::Cell;

/// A set of cells. A cell outside it is never in the set.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Bitmap {
    width: u32,
    height: u32,
    /// Row by row, each padded with zeros to whole words; bit 0 is the leftmost cell.
    words: Vec<u64>,
}

impl Bitmap {
    pub fn new(width: u32, height: u32) -> Self {
        Self { width, height, words: vec![0; width.div_ceil(64) as usize * height as usize] }
    }

    pub fn from_fn(width: u32, height: u32, mut is_set: impl FnMut(Cell) -> bool) -> Self {
        let mut bitmap = Self::new(width, height);
        for y in 0..height {
            for x in 0..width {
                let (word, bit) = bitmap.locate(Cell::new(x, y));
                bitmap.words[word] |= u64::from(is_set(Cell::new(x, y))) << bit;
            }
        }
        bitmap
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    pub fn height(&self) -> u32 {
        self.height
    }

    #[inline]
    pub fn covers(&self, cell: Cell) -> bool {
        cell.x < self.width && cell.y < self.height
    }

    #[inline]
    pub fn get(&self, cell: Cell) -> bool {
        let (word, bit) = self.locate(cell);
        self.covers(cell) && self.words[word] >> bit & 1 == 1
    }

    /// Does nothing to a cell outside the bitmap.
    #[inline]
    pub fn set(&mut self, cell: Cell, value: bool) {
        if self.covers(cell) {
            let (word, bit) = self.locate(cell);
            self.words[word] = self.words[word] & !(1 << bit) | u64::from(value) << bit;
        }
    }

    /// Flips the cells of `mask` in one word of row `y`. Those past the right edge stay clear.
    #[inline]
    pub fn flip(&mut self, y: u32, word: usize, mask: u64) {
        let (stride, cells) = (self.stride(), (self.width - word as u32 * 64).min(64));
        self.words[y as usize * stride + word] ^= mask & u64::MAX >> (64 - cells);
    }

    pub fn count(&self) -> u64 {
        self.words.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    /// The words of row `y`; bit 0 of the first is the leftmost cell.
    #[inline]
    pub fn row(&self, y: u32) -> &[u64] {
        let stride = self.stride();
        &self.words[y as usize * stride..][..stride]
    }

    /// The cells in the set, row by row.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + '_ {
        self.cells_of(self.words.iter().copied())
    }

    /// The cells that are in one of two bitmaps of equal size and not in the other.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Cell> + 'a {
        assert_eq!((self.width, self.height), (other.width, other.height));
        self.cells_of(self.words.iter().zip(&other.words).map(|(ours, theirs)| ours ^ theirs))
    }

    /// The cell that is not in the set and is closest to `from`, which the bitmap must cover.
    pub fn nearest_clear(&self, from: Cell) -> Option<Cell> {
        let distance = |cell: &Cell| cell.squared_distance_to(from);
        let mut nearest: Option<Cell> = None;
        for rise in 0..self.height {
            if nearest.is_some_and(|cell| distance(&cell) <= u64::from(rise).pow(2)) {
                break;
            }
            for y in [from.y.wrapping_sub(rise), from.y + rise].into_iter().filter(|&y| y < self.height) {
                let in_row =
                    self.clear_columns_beside(from.x, y).into_iter().flatten().map(|x| Cell::new(x, y));
                nearest = nearest.into_iter().chain(in_row).min_by_key(distance);
            }
        }
        nearest
    }

    /// The nearest clear columns of row `y` at or before `x`, and at or after it.
    fn clear_columns_beside(&self, x: u32, y: u32) -> [Option<u32>; 2] {
        let (row, middle) = (self.row(y), x / 64);
        let clear = |index: u32, ours: u64| {
            Some(!row[index as usize] & if index == middle { ours } else { !0 }).filter(|&bits| bits != 0)
        };
        let before = (0..=middle)
            .rev()
            .find_map(|index| Some(index * 64 + clear(index, !0 >> (63 - x % 64))?.ilog2()));
        let after = (middle..row.len() as u32)
            .find_map(|index| Some(index * 64 + clear(index, !0 << (x % 64))?.trailing_zeros()));
        [before, after.filter(|&x| x < self.width)]
    }

    fn cells_of(&self, words: impl Iterator<Item = u64>) -> impl Iterator<Item = Cell> {
        let stride = self.stride();
        words.enumerate().filter(|&(_, word)| word != 0).flat_map(move |(index, word)| {
            let (left, y) = ((index % stride * 64) as u32, (index / stride) as u32);
            std::iter::successors(Some(word), |rest| Some(rest & (rest - 1)).filter(|&rest| rest != 0))
                .map(move |rest| Cell::new(left + rest.trailing_zeros(), y))
        })
    }

    #[inline]
    fn stride(&self) -> usize {
        self.width.div_ceil(64) as usize
    }

    #[inline]
    fn locate(&self, cell: Cell) -> (usize, u32) {
        (cell.y as usize * self.stride() + cell.x as usize / 64, cell.x % 64)
    }
}

impl std::fmt::Debug for Bitmap {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Bitmap({} x {}, {} set)", self.width, self.height, self.count())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::world::Rng;

    #[test]
    fn the_nearest_clear_cell_is_as_near_as_any() {
        for seed in 0..200 {
            let mut rng = Rng::new(seed);
            let bitmap = Bitmap::from_fn(rng.between(1, 200), rng.between(1, 20), |_| rng.below(300) > 0);
            let from = Cell::new(rng.below(bitmap.width), rng.below(bitmap.height));
            let distance = |cell: Cell| cell.x.abs_diff(from.x).pow(2) + cell.y.abs_diff(from.y).pow(2);
            let clear = Bitmap::from_fn(bitmap.width, bitmap.height, |cell| !bitmap.get(cell));
            let found = bitmap.nearest_clear(from).filter(|&cell| clear.get(cell));
            assert_eq!(found.map(distance), clear.cells().map(distance).min(), "seed {seed}");
        }
    }
}
