//! The paper's locality-aware balancer, which finds crowds and keeps each on one thread if it can.
//!
//! Two neighbouring leaves are joined when many conflicts are possible across their border. The
//! connected components are lined up in tree order, so that neighbours in line are neighbours on
//! the map, and the line is cut into equal loads. A cut falls between components where one is near.
//! Otherwise it splits a component, or even a leaf, straight across its longer side.

use super::census::{Census, leaf_of};
use super::{Assignment, Balancer, BalancerInfo, Job};
use crate::engine::probe::LocalityGraph;
use crate::engine::world::{Layout, Point, Rect, Sets};

pub const INFO: BalancerInfo = BalancerInfo {
    name: "locality",
    summary: "Finds crowds as connected leaves and keeps each on one thread, splitting those too large.",
    has_graph: true,
    parameters: &[],
    build: |_| Box::<Locality>::default(),
};

/// A player this near a border is likely to act across it: half of the longest move.
const NEAR_BORDER: i32 = 16;
/// Leaves are joined when more pairs of players than this face each other across their border.
const POSSIBLE_CONFLICTS: u64 = 24;
/// A thread may be this far over its share, in percent, to keep a component or a leaf whole.
const COMPONENT_SLACK: u64 = 5;
const LEAF_SLACK: u64 = 1;

#[derive(Default)]
struct Locality {
    census: Census,
    /// The whole map and each leaf's part of it, kept while the layout stays the same.
    bounds: Rect,
    regions: Vec<Rect>,
    /// For each leaf, the load near its right, lower, left and upper border.
    near_borders: Vec<[u32; 4]>,
    edges: Vec<(usize, usize, u32)>,
    /// Of leaves.
    components: Sets,
    /// The occupied leaves as (root, leaf), component by component.
    line: Vec<(usize, usize)>,
    split_leaf: Vec<u32>,
}

/// Fills one hand after another.
struct Assigner<'a> {
    assignments: &'a mut [Assignment],
    total: u64,
    assigned: u64,
    thread: usize,
}

impl Assigner<'_> {
    /// Where the current thread's share ends.
    fn cut(&self) -> u64 {
        self.total * (self.thread as u64 + 1) / self.assignments.len() as u64
    }

    /// Whether `load` can go whole to one thread, moving on to the next if this one has about enough.
    fn makes_room_for(&mut self, load: u64, slack_percent: u64) -> bool {
        let slack = self.total / self.assignments.len() as u64 * slack_percent / 100;
        if self.assigned + load > self.cut() + slack && self.assigned + slack >= self.cut() {
            self.thread = (self.thread + 1).min(self.assignments.len() - 1);
        }
        self.assigned + load <= self.cut() + slack
    }

    fn give(&mut self, jobs: &[u32], load: u64) {
        self.assignments[self.thread].extend_from_slice(jobs);
        self.assigned += load;
    }

    /// A job goes to the thread whose share holds its middle.
    fn give_one(&mut self, job: u32, load: u64) {
        while self.assigned + load / 2 >= self.cut() && self.thread + 1 < self.assignments.len() {
            self.thread += 1;
        }
        self.give(&[job], load);
    }
}

impl Balancer for Locality {
    fn assign(&mut self, layout: &Layout, jobs: &[Job], assignments: &mut [Assignment]) {
        self.census.take(layout, jobs);
        self.find_edges(layout, jobs);
        self.find_components();
        let mut assigner =
            Assigner { assignments, total: self.census.loads.iter().sum(), assigned: 0, thread: 0 };
        let mut line = std::mem::take(&mut self.line);
        for component in line.chunk_by_mut(|one, other| one.0 == other.0) {
            let load = component.iter().map(|&(_, leaf)| self.census.loads[leaf]).sum();
            if assigner.makes_room_for(load, if component.len() > 1 { COMPONENT_SLACK } else { LEAF_SLACK }) {
                component
                    .iter()
                    .for_each(|&(_, leaf)| assigner.give(self.census.jobs_in(leaf), self.census.loads[leaf]));
            } else {
                self.split(component, jobs, &mut assigner);
            }
        }
        self.line = line;
    }

    fn graph(&self, layout: &Layout) -> Option<LocalityGraph> {
        let id_of = |leaf| leaf_of(layout, leaf);
        let components =
            self.line.chunk_by(|one, other| one.0 == other.0).filter(|component| component.len() > 1);
        Some(LocalityGraph {
            edges: self
                .edges
                .iter()
                .map(|&(one, other, conflicts)| (id_of(one), id_of(other), conflicts))
                .collect(),
            components: components
                .map(|component| component.iter().map(|&(_, leaf)| id_of(leaf)).collect())
                .collect(),
        })
    }
}

impl Locality {
    fn find_edges(&mut self, layout: &Layout, jobs: &[Job]) {
        let (leaves, bounds) = (self.census.loads.len(), layout.region(crate::engine::world::NodeId::ROOT));
        if (self.regions.len(), self.bounds) != (leaves, bounds) {
            (self.regions, self.bounds) =
                ((0..leaves).map(|leaf| layout.region(leaf_of(layout, leaf))).collect(), bounds);
        }
        self.near_borders.clear();
        self.near_borders.resize(leaves, [0; 4]);
        for (job, &leaf) in jobs.iter().zip(&self.census.leaves) {
            let Rect { min, max } = self.regions[leaf as usize];
            let gaps = [max.x - 1 - job.at.x, max.y - 1 - job.at.y, job.at.x - min.x, job.at.y - min.y];
            for (near, gap) in self.near_borders[leaf as usize].iter_mut().zip(gaps) {
                *near += job.load * u32::from(gap < NEAR_BORDER);
            }
        }
        self.edges.clear();
        for leaf in self.census.occupied() {
            let Rect { min, max } = self.regions[leaf];
            for (side, across) in [Point::new(max.x, min.y), Point::new(min.x, max.y)].into_iter().enumerate()
            {
                let neighbour = (layout.leaf_at(across).0 - layout.leaf_ids().start) as usize;
                let conflicts = u64::from(self.near_borders[leaf][side])
                    * u64::from(self.near_borders[neighbour][side + 2]);
                if neighbour != leaf && conflicts > POSSIBLE_CONFLICTS {
                    self.edges.push((leaf, neighbour, conflicts.try_into().unwrap_or(u32::MAX)));
                }
            }
        }
    }

    fn find_components(&mut self) {
        self.components.reset(self.census.loads.len());
        self.edges.iter().for_each(|&(one, other, _)| self.components.join(one, other));
        self.line.clear();
        self.line.extend(self.census.occupied().map(|leaf| (self.components.root(leaf), leaf)));
        self.line.sort_unstable();
    }

    fn split(&mut self, component: &mut [(usize, usize)], jobs: &[Job], assigner: &mut Assigner<'_>) {
        let extent =
            component.iter().map(|&(_, leaf)| self.regions[leaf]).reduce(Rect::union).unwrap_or_default();
        // A round crowd always splits the same way, or players would change threads with every frame.
        let is_tall = extent.height() > 2 * extent.width();
        let sweep = |at: Point| if is_tall { (at.y, at.x) } else { (at.x, at.y) };
        component.sort_unstable_by_key(|&(_, leaf)| sweep(self.regions[leaf].min));
        for &(_, leaf) in &*component {
            if assigner.makes_room_for(self.census.loads[leaf], LEAF_SLACK) {
                assigner.give(self.census.jobs_in(leaf), self.census.loads[leaf]);
            } else {
                self.split_leaf.clear();
                self.split_leaf.extend_from_slice(self.census.jobs_in(leaf));
                self.split_leaf.sort_unstable_by_key(|&job| sweep(jobs[job as usize].at));
                self.split_leaf
                    .iter()
                    .for_each(|&job| assigner.give_one(job, jobs[job as usize].load.into()));
            }
        }
    }
}
