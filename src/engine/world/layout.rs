//! The shape of the areanode tree: which node covers what. It holds no entities and never changes.
//!
//! The root covers the map, and each level halves its parent's longer side, which on a square map
//! is x and y in turn. The leaves form a grid, so tables take a point to its leaf without a descent.

use super::{BODY, Point, Rect};
use crate::limits;
use std::ops::Range;

/// Without a depth from the user, leaves are about this many units across.
const USUAL_LEAF_SIDE: i32 = 64;

/// The root is 1, and the children of `n` are `2n` and `2n + 1`. Leaves ascend in depth-first order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

impl NodeId {
    pub const ROOT: Self = Self(1);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn level(self) -> u32 {
        self.0.ilog2()
    }

    pub fn children(self) -> [Self; 2] {
        [Self(self.0 * 2), Self(self.0 * 2 + 1)]
    }

    /// The lowest common ancestor of two nodes on one level.
    #[inline]
    fn joined_with(self, other: Self) -> Self {
        Self(self.0 >> (u32::BITS - (self.0 ^ other.0).leading_zeros()))
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Layout {
    depth: u32,
    /// 2 to the power of the depth.
    first_leaf: u32,
    x: Axis,
    y: Axis,
}

/// How one axis is cut into the strips (columns or rows) of the leaf grid.
#[derive(Debug, PartialEq, Eq)]
struct Axis {
    /// The bits of a leaf's id that this axis decides.
    mask: u32,
    /// For each coordinate, those bits.
    bits_at: Vec<u16>,
    /// Where each strip begins, and where the last one ends.
    edges: Vec<i32>,
}

impl Axis {
    fn new(length: i32, mask: u32) -> Self {
        let strips = 1i64 << mask.count_ones();
        let edges: Vec<i32> = (0..=strips).map(|strip| (strip * i64::from(length) / strips) as i32).collect();
        let mut axis = Self { mask, bits_at: Vec::with_capacity(length as usize), edges };
        let mut bits = 0;
        for strip in 1..axis.edges.len() {
            axis.bits_at.resize(axis.edges[strip] as usize, bits as u16);
            bits = axis.next(bits);
        }
        axis
    }

    /// Coordinates off the map belong to the nearest strip.
    #[inline]
    fn bits(&self, coordinate: i32) -> u32 {
        self.bits_at[(coordinate.max(0) as usize).min(self.bits_at.len() - 1)].into()
    }

    /// The bits of the following strip: adds one, carrying across the other axis's bits.
    #[inline]
    fn next(&self, bits: u32) -> u32 {
        bits.wrapping_sub(self.mask) & self.mask
    }

    /// The extent of the strips under the coordinates from `start` to just short of `end`.
    fn cover(&self, start: i32, end: i32) -> Range<i32> {
        let inner = &self.edges[1..self.edges.len() - 1];
        self.edges[inner.partition_point(|&edge| edge <= start)]
            ..self.edges[inner.partition_point(|&edge| edge < end) + 1]
    }

    fn strip_of(&self, leaf: NodeId) -> usize {
        let ours = (0..limits::TREE_DEPTH).rev().filter(|bit| self.mask >> bit & 1 == 1);
        ours.fold(0, |strip, bit| strip << 1 | (leaf.0 >> bit & 1) as usize)
    }
}

impl Layout {
    /// A tree over `bounds`. It stops short of `depth` where leaves would be smaller than a player.
    pub fn new(bounds: Rect, depth: Option<u32>) -> Self {
        let (mut width, mut height) = (bounds.width(), bounds.height());
        let longest_unsplit = if depth.is_some() { 2 * BODY - 1 } else { USUAL_LEAF_SIDE * 10 / 7 };
        let (mut levels, mut x_mask, mut y_mask) = (0, 0, 0);
        while levels < depth.unwrap_or(limits::TREE_DEPTH) && width.max(height) > longest_unsplit {
            let splits_x = width >= height;
            (x_mask, y_mask) = (x_mask << 1 | u32::from(splits_x), y_mask << 1 | u32::from(!splits_x));
            *(if splits_x { &mut width } else { &mut height }) /= 2;
            levels += 1;
        }
        Self {
            depth: levels,
            first_leaf: 1 << levels,
            x: Axis::new(bounds.width(), x_mask),
            y: Axis::new(bounds.height(), y_mask),
        }
    }

    pub fn depth(&self) -> u32 {
        self.depth
    }

    /// The ids of the leaves. Its end is the size of a table with a place for every node.
    #[inline]
    pub fn leaf_ids(&self) -> Range<u32> {
        self.first_leaf..2 * self.first_leaf
    }

    #[inline]
    pub fn is_leaf(&self, node: NodeId) -> bool {
        node.0 >= self.first_leaf
    }

    /// The x of every vertical line of the leaf grid, and the y of every horizontal one.
    pub fn grid_lines(&self) -> (&[i32], &[i32]) {
        (&self.x.edges, &self.y.edges)
    }

    /// The part of the map that a node covers.
    pub fn region(&self, node: NodeId) -> Rect {
        let below = self.depth - node.level();
        let (first, last) = (NodeId(node.0 << below), NodeId(((node.0 + 1) << below) - 1));
        Rect {
            min: Point::new(self.x.edges[self.x.strip_of(first)], self.y.edges[self.y.strip_of(first)]),
            max: Point::new(self.x.edges[self.x.strip_of(last) + 1], self.y.edges[self.y.strip_of(last) + 1]),
        }
    }

    #[inline]
    pub fn leaf_at(&self, point: Point) -> NodeId {
        self.leaf(self.x.bits(point.x), self.y.bits(point.y))
    }

    /// The smallest node that contains an entity with its corner at `at`.
    #[inline(always)]
    pub fn home_of(&self, at: Point) -> NodeId {
        self.leaf_at(at).joined_with(self.leaf_at(Point::new(at.x + BODY - 1, at.y + BODY - 1)))
    }

    /// The box round the leaves under `area`.
    pub fn cover(&self, area: Rect) -> Rect {
        let (x, y) = (self.x.cover(area.min.x, area.max.x), self.y.cover(area.min.y, area.max.y));
        Rect { min: Point::new(x.start, y.start), max: Point::new(x.end, y.end) }
    }

    /// Visits each leaf under `area` once, row by row.
    #[inline(always)]
    pub fn leaves_under(&self, area: Rect, mut visit: impl FnMut(NodeId)) {
        let (first_x, last_x) = (self.x.bits(area.min.x), self.x.bits(area.max.x - 1));
        let (mut y, last_y) = (self.y.bits(area.min.y), self.y.bits(area.max.y - 1));
        let mut x = first_x;
        loop {
            visit(self.leaf(x, y));
            if x != last_x {
                x = self.x.next(x);
            } else if y != last_y {
                (x, y) = (first_x, self.y.next(y));
            } else {
                return;
            }
        }
    }

    /// Visits, once each, every node that can hold an entity that overlaps `area`.
    ///
    /// An inner node holds only entities that lie across its own split line, so it is visited only
    /// when the area comes near that line. Most queries therefore never touch the upper nodes.
    #[inline(always)]
    pub fn nodes_near(&self, area: Rect, mut visit: impl FnMut(NodeId)) {
        let area = area.grown(BODY - 1);
        let (first_x, last_x) = (self.x.bits(area.min.x), self.x.bits(area.max.x - 1));
        let (first_y, last_y) = (self.y.bits(area.min.y), self.y.bits(area.max.y - 1));
        let (first, last) = (self.leaf(first_x, first_y), self.leaf(last_x, last_y));
        // One leaf and two are by far the most common, and are spared the branches of the walk.
        if first == last {
            visit(first);
        } else if (last == self.leaf(self.x.next(first_x), first_y))
            | (last == self.leaf(first_x, self.y.next(first_y)))
        {
            visit(first);
            visit(last);
            visit(first.joined_with(last));
        } else {
            self.walk([first_x, last_x], [first_y, last_y], &mut visit);
        }
    }

    /// Visits a block of leaves, given by their bits, and the nodes whose split lines run between them.
    #[inline(never)]
    fn walk(&self, [first_x, last_x]: [u32; 2], [first_y, last_y]: [u32; 2], visit: &mut dyn FnMut(NodeId)) {
        let (mut x, mut y) = (first_x, first_y);
        loop {
            let leaf = self.leaf(x, y);
            visit(leaf);
            // A split line runs past many leaves. Its node is visited at the first of them in the area.
            if y != last_y {
                let parent = leaf.joined_with(self.leaf(x, self.y.next(y)));
                if x == first_x || x & self.bits_below(parent) == 0 {
                    visit(parent);
                }
            }
            if x != last_x {
                x = self.x.next(x);
                let parent = leaf.joined_with(self.leaf(x, y));
                if y == first_y || y & self.bits_below(parent) == 0 {
                    visit(parent);
                }
            } else if y != last_y {
                (x, y) = (first_x, self.y.next(y));
            } else {
                return;
            }
        }
    }

    /// The bits in which the leaves under `node` differ.
    #[inline]
    fn bits_below(&self, node: NodeId) -> u32 {
        (1 << (self.depth - node.level())) - 1
    }

    #[inline]
    fn leaf(&self, x_bits: u32, y_bits: u32) -> NodeId {
        NodeId(self.first_leaf | x_bits | y_bits)
    }
}
