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
