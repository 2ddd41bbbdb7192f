//! Disjoint sets of indexes, by union-find.

#[derive(Default)]
pub struct Sets {
    /// Never above its own index, so a set's root is its first member.
    parents: Vec<usize>,
}

impl Sets {
    /// Puts each of so many indexes in a set of its own.
    pub fn reset(&mut self, count: usize) {
        self.parents.clear();
        self.parents.extend(0..count);
    }

    /// The first member of its set. The path there is halved on the way.
    pub fn root(&mut self, mut index: usize) -> usize {
        while self.parents[index] != index {
            self.parents[index] = self.parents[self.parents[index]];
            index = self.parents[index];
        }
        index
    }

    pub fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.root(one), self.root(other));
        self.parents[one.max(other)] = one.min(other);
    }
}
