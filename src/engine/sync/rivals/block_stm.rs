//! Gelashvili et al., "Block-STM: Scaling Blockchain Execution by Turning Ordering Curse to a Performance Blessing"
//! (PPoPP 2023).
//!
//! The serial order is fixed beforehand: that of the players' ids. Actions run speculatively on a multi-version memory, in
//! which each reads the writes of the earlier actions that have run so far. An action whose reads have changed runs again.
//! Meanwhile its old writes stand as *estimates*, and whoever reads one is suspended instead of running in vain. The world
//! itself is written only at the end.
//!
//! Where ours departs: an action is far shorter than a blockchain's transaction, so a task is a *group* of consecutive
//! actions, and one lock guards the scheduler. Every group runs once before any is validated, a validation reruns at once
//! what it finds stale, and reads are compared by value. A query reads the earlier moves into and out of its box.

use smallvec::SmallVec;
use synquake::plugin::Ordering::{Acquire, Relaxed, Release};
use synquake::plugin::{
    Action, AtomicU64, Attempt, BatchStrategy, Cause, Entity, Family, Found, Info, Keys, Mutex, Parameter,
    Reads, Rect, Setup, Stage, Table, charge,
};

const VALIDATIONS: usize = 0;
const SUSPENSIONS: usize = 1;
/// Chains that a worker keeps copies of, so that readers need not take turns at their locks.
const COPIES: usize = 64;
/// Most validations are over sooner than another thread would have joined in.
const GROUPS_FOR_A_THREAD: u64 = 4;
/// Each action keeps what it has observed. Room for so many entries is made at the start, or a crowd that gathers would have
/// thousands of small lists grow one by one.
const ROOM_IN_A_SLOT: usize = 128;
const ROOM_IN_ALL: usize = 1 << 18;
const DONE: u64 = u64::MAX;

pub struct BlockStm {
    memory: Memory,
    group: usize,
    groups: Table<Mutex<Vec<Slot>>>,
    /// The first group that has never run.
    fresh: Table<AtomicU64>,
    scheduler: Table<Mutex<Scheduler>>,
    /// Idle threads with a lower number are wanted. The scheduler's lock would be swamped if all came.
    wanted: Table<AtomicU64>,
}

struct Memory {
    keys: Keys,
    chains: Table<Chain>,
    /// A chain whose stamp is below this is of an earlier frame, and counts as empty.
    first_stamp: u64,
}

/// The writes to one key, in the order of their actions.
#[derive(Default)]
struct Chain {
    /// Moves on at every change.
    stamp: AtomicU64,
    versions: Mutex<SmallVec<[Version; 4]>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Version {
    action: u32,
    value: Value,
    is_estimate: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Value {
    Move(Entity, Entity),
    Amount(u8),
}

#[derive(Clone, Copy)]
enum Read {
    Query(Rect),
    Amount(Entity),
}

/// What an action's reads found in the memory.
#[derive(Default)]
struct Observed {
    stamps: SmallVec<[(usize, u64); 12]>,
    versions: SmallVec<[Version; 4]>,
}

#[derive(Default)]
struct Slot {
    /// The thread of the latest attempt, and the frame's first stamp, if that attempt ran to its end.
    ran: Option<(usize, u64)>,
    attempt: Attempt,
    reads: SmallVec<[Read; 4]>,
    observed: Observed,
    /// What it has in the memory, if `written_in` is this frame's first stamp.
    written: SmallVec<[(usize, Value); 4]>,
    written_in: u64,
}

impl Slot {
    fn with_room(room: usize) -> Self {
        let mut slot = Self::default();
        slot.observed.versions.reserve(room);
        slot.observed.stamps.reserve(room);
        slot.reads.reserve(room / 2);
        slot.written.reserve(room / 2);
        slot
    }
}

#[derive(Default)]
pub struct Worker {
    /// Each is a key, its stamp and its versions.
    copies: Vec<(usize, u64, Vec<Version>)>,
    observed: Observed,
    written: SmallVec<[(usize, Value); 4]>,
    /// Those in which this thread has run an action.
    groups: Vec<usize>,
}

impl BatchStrategy for BlockStm {
    const INFO: Info = Info::new(
        "block-stm",
        "Block-STM: actions run speculatively, and again until they agree with the order of their ids.",
    )
    .family(Family::Deterministic)
    .parameters(&[
        Parameter::new("group", "How many consecutive actions make one task", 1..=256, 32),
        Parameter::new(
            "cell",
            "The side of the cells that share a chain of versions, in world units",
            4..=256,
            32,
        ),
    ])
    .counters(&["validations", "suspensions"]);

    type Worker = Worker;

    fn new(setup: &Setup) -> Self {
        let (keys, group) = (Keys::new(setup, setup.parameter("cell")), setup.parameter("group") as usize);
        let groups: Table<Mutex<Vec<Slot>>> = Table::new(setup.players.div_ceil(group));
        let room = (ROOM_IN_ALL / setup.players.max(1)).min(ROOM_IN_A_SLOT);
        for (index, slots) in groups.iter().enumerate() {
            slots.lock().resize_with(group.min(setup.players - index * group), || Slot::with_room(room));
        }
        let memory = Memory { keys, chains: Table::new(keys.count()), first_stamp: 0 };
        Self { memory, group, groups, fresh: Table::new(1), scheduler: Table::new(1), wanted: Table::new(1) }
    }

    fn begin_frame(&mut self) {
        self.memory.first_stamp += 1 << 32;
        self.fresh[0].store(0, Relaxed);
        let mut scheduler = self.scheduler[0].lock();
        scheduler.begin(self.groups.iter().len());
        self.wanted[0].store(1 + scheduler.stale_count() / GROUPS_FOR_A_THREAD, Relaxed);
    }

    fn run(&self, stage: &mut Stage<'_>, worker: &mut Worker) {
        worker.copies.resize_with(COPIES, Default::default);
        let (wanted, mut ended, thread) = (&self.wanted[0], None, stage.thread() as u64);
        let fresh = std::iter::repeat_with(|| self.fresh[0].fetch_add(1, Relaxed) as usize);
        fresh
            .take_while(|&group| group < self.groups.iter().len())
            .for_each(|group| _ = self.update(stage, worker, group));
        stage.barrier();
        stage.idle(|| wanted.load(Acquire) > thread);
        // One thread has run them in order.
        while stage.threads() > 1 && wanted.load(Acquire) != DONE {
            let mut scheduler = self.scheduler[0].lock();
            ended.take().into_iter().for_each(|ended| scheduler.finish(ended));
            let task = scheduler.take();
            let now =
                if scheduler.running == 0 { DONE } else { scheduler.stale_count() / GROUPS_FOR_A_THREAD };
            if wanted.load(Relaxed) != now {
                wanted.store(now, Release);
            }
            drop(scheduler);
            match task {
                Some(group) => ended = Some(self.update(stage, worker, group)),
                None => stage.idle(|| wanted.load(Acquire) > thread),
            }
        }
        self.write_back(stage, worker);
    }
}

/// How a task went.
struct Ended {
    group: usize,
    has_changed: bool,
    /// The group whose estimate it met.
    awaits: Option<usize>,
}

impl BlockStm {
    /// Runs those actions of a group that have not run, or whose reads have changed.
    fn update(&self, stage: &mut Stage<'_>, worker: &mut Worker, group: usize) -> Ended {
        let (memory, mut ended) = (&self.memory, Ended { group, has_changed: false, awaits: None });
        for (slot, id) in self.groups[group].lock().iter_mut().zip((group * self.group) as u32..) {
            let mut run = || {
                if slot.ran.is_some_and(|(_, frame)| frame == memory.first_stamp) {
                    stage.count(VALIDATIONS, 1);
                    let Some(rival) = memory.validate(worker, id, slot)? else { return Ok(false) };
                    stage.action(id).abort(&slot.attempt, Cause::Validation, Some(rival));
                    slot.written.iter().for_each(|&(key, value)| memory.put(key, id, Some((value, true))));
                }
                worker.groups.extend((worker.groups.last() != Some(&group)).then_some(group));
                memory.execute(stage.action(id), worker, slot)
            };
            match run() {
                Ok(has_changed) => ended.has_changed |= has_changed,
                Err(Estimate(action)) => {
                    stage.count(SUSPENSIONS, 1);
                    return Ended { awaits: Some(action as usize / self.group), ..ended };
                }
            }
        }
        ended
    }

    /// Each thread commits the attempts that it made. Only the last write to an amount reaches the world.
    fn write_back(&self, stage: &mut Stage<'_>, worker: &mut Worker) {
        let Memory { keys, chains, first_stamp } = &self.memory;
        worker.groups.sort_unstable();
        worker.groups.dedup();
        for group in worker.groups.drain(..) {
            for (slot, id) in self.groups[group].lock().iter_mut().zip((group * self.group) as u32..) {
                if slot.ran == Some((stage.thread(), *first_stamp)) {
                    let last =
                        |entity| chains[keys.of_amount(entity)].versions.lock().last().map(|it| it.action);
                    slot.attempt.retain_amounts(|entity| last(entity) == Some(id));
                    let action = stage.action(id);
                    action.take_ticket_at(id);
                    action.commit(&slot.attempt);
                }
            }
        }
    }
}

/// A read met an estimate of this action's.
struct Estimate(u32);

impl Memory {
    /// Adds to `observed` the writes of actions before `id` that bear on a read.
    #[inline]
    fn look(
        &self,
        worker: &mut Worker,
        id: u32,
        read: Read,
        observed: &mut Observed,
    ) -> Result<(), Estimate> {
        let start = observed.versions.len();
        let mut visit = |key: usize| {
            let (stamp, versions) = self.chain(worker, key);
            let earlier = &versions[..versions.partition_point(|version| version.action < id)];
            observed.stamps.push((key, stamp));
            charge(6 + earlier.len());
            match read {
                Read::Amount(_) => observed.versions.extend(earlier.last().copied()),
                Read::Query(area) => observed.versions.extend(earlier.iter().copied().filter(|version| {
                    matches!(version.value, Value::Move(from, to) if from.overlaps(area) || to.overlaps(area))
                })),
            }
        };
        match read {
            Read::Query(area) => self.keys.of_area(area).for_each(visit),
            Read::Amount(entity) => visit(self.keys.of_amount(entity)),
        }
        observed.versions[start..]
            .iter()
            .find(|it| it.is_estimate)
            .map_or(Ok(()), |it| Err(Estimate(it.action)))
    }

    #[inline]
    fn chain<'w>(&self, worker: &'w mut Worker, key: usize) -> (u64, &'w [Version]) {
        let (chain, stamp) = (&self.chains[key], self.chains[key].stamp.load(Acquire));
        if stamp < self.first_stamp {
            return (stamp, &[]);
        }
        // Neighbouring rows of cells must not take each other's copies.
        let copy = &mut worker.copies[(key + key / 32 * 5) % COPIES];
        if (copy.0, copy.1) != (key, stamp) {
            let versions = chain.versions.lock();
            (copy.0, copy.1) = (key, chain.stamp.load(Relaxed));
            copy.2.clear();
            copy.2.extend_from_slice(&versions);
            charge(2 + versions.len() / 2);
        }
        (copy.1, &copy.2)
    }

    /// Replaces an action's version of a key. With the value goes whether it is an estimate.
    fn put(&self, key: usize, action: u32, value: Option<(Value, bool)>) {
        let (chain, mut versions) = (&self.chains[key], self.chains[key].versions.lock());
        let stamp = chain.stamp.load(Relaxed);
        if stamp < self.first_stamp {
            versions.clear();
        }
        // A key that is written often soon needs much more, so it grows once and not by doubling.
        if versions.len() == versions.inline_size() {
            versions.reserve(ROOM_IN_A_SLOT / 4);
        }
        let version = value.map(|(value, is_estimate)| Version { action, value, is_estimate });
        match (versions.binary_search_by_key(&action, |version| version.action), version) {
            (Ok(index), Some(version)) => versions[index] = version,
            (Ok(index), None) => _ = versions.remove(index),
            (Err(index), Some(version)) => versions.insert(index, version),
            (Err(_), None) => {}
        }
        charge(10);
        chain.stamp.store(stamp.max(self.first_stamp) + 1, Release);
    }

    /// Gives an action whose writes have changed what the slot read, if there is one.
    fn validate(&self, worker: &mut Worker, id: u32, slot: &mut Slot) -> Result<Option<u32>, Estimate> {
        if slot.observed.stamps.iter().all(|&(key, stamp)| self.chains[key].stamp.load(Acquire) == stamp) {
            return Ok(None);
        }
        let mut now = std::mem::take(&mut worker.observed);
        now.stamps.clear();
        now.versions.clear();
        let rival = slot.reads.iter().try_for_each(|&read| self.look(worker, id, read, &mut now)).map(|()| {
            let same = now
                .versions
                .iter()
                .zip(&slot.observed.versions)
                .take_while(|(one, other)| one == other)
                .count();
            slot.observed.stamps.clone_from(&now.stamps);
            [&now, &slot.observed].into_iter().filter_map(|it| Some(it.versions.get(same)?.action)).min()
        });
        worker.observed = now;
        rival
    }

    /// Says whether the action's writes differ from those that it had in the memory.
    fn execute(
        &self,
        action: &mut Action<'_>,
        worker: &mut Worker,
        slot: &mut Slot,
    ) -> Result<bool, Estimate> {
        let (id, Slot { ran, attempt, reads, observed, written, written_in }) = (action.player().id(), slot);
        if std::mem::replace(written_in, self.first_stamp) != self.first_stamp {
            written.clear();
        }
        *ran = None;
        reads.clear();
        observed.stamps.clear();
        observed.versions.clear();
        if let Err(estimate) = action.attempt(&mut Reader { memory: self, worker, reads, observed }, attempt)
        {
            action.abort(attempt, Cause::Contention, Some(estimate.0));
            return Err(estimate);
        }
        *ran = Some((action.thread(), self.first_stamp));
        let moved = attempt.moved().map(|(from, to)| Value::Move(from, to));
        let places = self.keys.written(attempt).count() - attempt.amounts().count();
        let values = moved
            .into_iter()
            .cycle()
            .take(places)
            .chain(attempt.amounts().map(|(_, amount)| Value::Amount(amount)));
        let fresh = &mut worker.written;
        fresh.clear();
        fresh.extend(self.keys.written(attempt).zip(values));
        fresh.iter().for_each(|&(key, value)| self.put(key, id, Some((value, false))));
        written
            .iter()
            .filter(|old| fresh.iter().all(|new| new.0 != old.0))
            .for_each(|&(key, _)| self.put(key, id, None));
        let has_changed = fresh != written;
        written.clone_from(fresh);
        charge(24);
        Ok(has_changed)
    }
}

struct Reader<'a> {
    memory: &'a Memory,
    worker: &'a mut Worker,
    reads: &'a mut SmallVec<[Read; 4]>,
    observed: &'a mut Observed,
}

impl Reader<'_> {
    #[inline]
    fn look(&mut self, action: &Action<'_>, read: Read) -> Result<&[Version], Estimate> {
        let start = self.observed.versions.len();
        self.reads.push(read);
        self.memory.look(self.worker, action.player().id(), read, self.observed)?;
        Ok(&self.observed.versions[start..])
    }
}

impl Reads for Reader<'_> {
    type Conflict = Estimate;

    #[inline]
    fn query(&mut self, action: &mut Action<'_>, area: Rect, found: &mut Found) -> Result<(), Estimate> {
        let moves = self.look(action, Read::Query(area))?;
        action.scan(area, found);
        if !moves.is_empty() {
            charge(found.iter().len() * (8 + moves.len() * moves.len().min(64) / 16) / 8);
            let may_have_moved = moves.iter().fold(0u64, |bits, version| bits | 1 << (version.action % 64));
            found.retain(|entity| {
                may_have_moved >> (entity.id() % 64) & 1 == 0
                    || moves.iter().all(|it| it.action != entity.id())
            });
            for version in moves {
                match version.value {
                    Value::Move(_, to) if to.overlaps(area) => found.push(to),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn amount(&mut self, action: &mut Action<'_>, entity: Entity) -> Result<u8, Estimate> {
        Ok(match self.look(action, Read::Amount(entity))? {
            [Version { value: Value::Amount(amount), .. }] => *amount,
            _ => action.amount(entity),
        })
    }
}

/// Which groups still need a task. Its sets have a bit for each group.
#[derive(Default)]
struct Scheduler {
    groups: usize,
    /// An earlier group's writes have changed since this one's latest task began.
    stale: Vec<u64>,
    /// It is running or suspended.
    unavailable: Vec<u64>,
    /// Each suspended group, with the one that it awaits.
    suspended: Vec<(usize, usize)>,
    running: usize,
}

impl Scheduler {
    /// For the time when every group has run once.
    fn begin(&mut self, groups: usize) {
        self.groups = groups;
        self.stale.resize(groups.div_ceil(64), 0);
        self.unavailable.resize(groups.div_ceil(64), 0);
        self.outdate_after(0);
    }

    fn outdate_after(&mut self, group: usize) {
        for word in group / 64..self.stale.len() {
            let below =
                |end: usize| u64::MAX.unbounded_shr(64 - end.saturating_sub(64 * word).min(64) as u32);
            self.stale[word] |= below(self.groups) & !below(group + 1);
        }
    }

    fn available(&self) -> impl Iterator<Item = u64> {
        self.stale.iter().zip(&self.unavailable).map(|(stale, unavailable)| stale & !unavailable)
    }

    fn stale_count(&self) -> u64 {
        self.available().map(|bits| u64::from(bits.count_ones())).sum()
    }

    fn next_stale(&self) -> Option<usize> {
        self.available()
            .enumerate()
            .find(|&(_, bits)| bits != 0)
            .map(|(word, bits)| 64 * word + bits.trailing_zeros() as usize)
    }

    fn take(&mut self) -> Option<usize> {
        let group = self.next_stale()?;
        self.stale[group / 64] &= !(1 << (group % 64));
        self.unavailable[group / 64] |= 1 << (group % 64);
        self.running += 1;
        charge(4);
        Some(group)
    }

    fn finish(&mut self, Ended { group, has_changed, awaits }: Ended) {
        self.running -= 1;
        if has_changed {
            self.outdate_after(group);
        }
        self.stale[group / 64] |= u64::from(awaits.is_some()) << (group % 64);
        match awaits {
            Some(other) if self.unavailable[other / 64] >> (other % 64) & 1 == 1 => {
                self.suspended.push((group, other))
            }
            _ => {
                let resumed = self
                    .suspended
                    .extract_if(.., |&mut (_, awaited)| awaited == group)
                    .map(|(resumed, _)| resumed);
                resumed.chain([group]).for_each(|group| self.unavailable[group / 64] &= !(1 << (group % 64)));
            }
        }
    }
}
