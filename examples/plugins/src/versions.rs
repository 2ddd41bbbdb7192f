use std::convert::Infallible;
use synquake::plugin::Ordering::SeqCst;
use synquake::plugin::*;

/// Each key has a version, which is odd while a commit has the key locked.
pub struct Versions {
    keys: Keys,
    versions: Table<AtomicU64>,
}

impl Strategy for Versions {
    const INFO: Info = Info::new("versions", "Optimistic, with a version for each cell of the map.")
        .family(Family::Optimistic)
        .parameters(&[Parameter::new("cell", "The side of a cell, in world units", 4..=256, 32)])
        .counters(&["keys_locked"]);

    /// The attempt, the keys that it read with their versions, and the keys that it writes.
    type Worker = (Attempt, Vec<(usize, u64)>, Vec<usize>);

    fn new(setup: &Setup) -> Self {
        let keys = Keys::new(setup, setup.parameter("cell"));
        Self { keys, versions: Table::new(keys.count()) }
    }

    fn run(&self, action: &mut Action<'_>, (attempt, reads, writes): &mut Self::Worker) {
        for tries in 0.. {
            reads.clear();
            let Ok(()) = action.attempt(&mut Reader(self, reads), attempt);

            // Every thread locks in the same order, so no deadlock can form.
            writes.clear();
            writes.extend(self.keys.written(attempt));
            // Two commits could abort each other for ever, so a later try locks its reads too.
            writes.extend(reads.iter().map(|read| read.0).filter(|_| tries > 1));
            writes.sort_unstable();
            writes.dedup();
            for &key in writes.iter() {
                action.wait(None, || self.versions[key].fetch_or(1, SeqCst) % 2 == 0);
            }
            action.count(0, writes.len() as u64);

            // If the reads still hold after this moment, the action can take effect at it.
            action.take_ticket();
            let expected = |key, version| version + u64::from(writes.contains(&key));
            if reads.iter().all(|&(key, it)| self.versions[key].load(SeqCst) == expected(key, it)) {
                action.commit(attempt);
                return writes.iter().for_each(|&key| _ = self.versions[key].fetch_add(1, SeqCst));
            }
            writes.iter().for_each(|&key| _ = self.versions[key].fetch_sub(1, SeqCst));
            action.abort(attempt, Cause::Validation, None);
        }
    }
}

/// Notes a key's version before each read.
struct Reader<'a>(&'a Versions, &'a mut Vec<(usize, u64)>);

impl Reader<'_> {
    fn note(&mut self, action: &mut Action<'_>, key: usize) {
        let mut version = 0;
        action.wait(None, || {
            version = self.0.versions[key].load(SeqCst);
            version % 2 == 0
        });
        self.1.push((key, version));
    }
}

impl Reads for Reader<'_> {
    type Conflict = Infallible;

    fn query(&mut self, action: &mut Action<'_>, area: Rect, found: &mut Found) -> Result<(), Infallible> {
        self.0.keys.of_area(area).for_each(|key| self.note(action, key));
        action.scan(area, found);
        Ok(())
    }

    fn amount(&mut self, action: &mut Action<'_>, entity: Entity) -> Result<u8, Infallible> {
        self.note(action, self.0.keys.of_amount(entity));
        Ok(action.amount(entity))
    }
}
