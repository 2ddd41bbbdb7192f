//! A strategy that is a script. The script runs on a stack of its own and asks for one [`Call`] at a time, which is made
//! here. So a simulated core is charged for those alone, and the stepper can stop before each.

use super::action::{Action, Local, Reads};
use super::waits::{Wait, Waits};
use super::{Attempt, Entity, Found, Rect, Table};
use crate::engine::config::{Answer, Call, Family, Options, Program, Role, Running, SharedOperation};
use crate::engine::game::Request;
use crate::engine::probe::Contested;
use crate::engine::sync::StrategyInfo;
use crate::engine::sync::context::FrameContext;
use crate::engine::sync::list_locks::PerNode;
use crate::engine::sync::recorder::Recorder;
use crate::engine::sync::schedule::{Finding, YieldPoint};
use crate::engine::sync::strategy::{DynStrategy, Log};
use crate::engine::world::{self, Layout, NodeId, World};
use crate::error::{Error, Result};
use crate::limits;
use crate::runtime::primitives::Ordering::{Relaxed, SeqCst};
use crate::runtime::primitives::{AtomicU64, Backoff, Cores, SpinLock, native, past_poison};
use crate::runtime::stm::Cause;
use crossbeam::utils::CachePadded;
use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::{Arc, OnceLock, RwLock};

/// Nothing says that a script is right, so its frames are treated as those of `none` are.
pub const SCRIPT: StrategyInfo = StrategyInfo {
    family: Family::Other,
    holds_locks: true,
    can_abort: true,
    is_sound: false,
    ..StrategyInfo::new("script", "A script of your own.", build)
};

fn build(options: &Options) -> Box<dyn DynStrategy> {
    Box::new(Scripted {
        program: options.scripts.program(Role::Strategy).expect("the options were checked").clone(),
        threads: options.threads,
        is_simulated: options.simulate.is_on(),
        leaves: Table::new(0),
        lists: PerNode::default(),
        numbers: RwLock::default(),
        waits: Waits::default(),
        failure: OnceLock::new(),
    })
}

struct Scripted {
    program: Arc<dyn Program>,
    threads: usize,
    is_simulated: bool,
    leaves: Table<Leaf>,
    lists: PerNode<SpinLock>,
    /// The map's lock is never held across a step.
    numbers: RwLock<BTreeMap<i64, Arc<CachePadded<AtomicU64>>>>,
    waits: Waits,
    /// The first error. It stops every thread.
    failure: OnceLock<Error>,
}

#[derive(Default)]
struct Leaf {
    lock: SpinLock,
    /// To name an abort's rival: the count of changes after the last commit here, above that player's id.
    last_write: native::AtomicU64,
}

const PLAYER_BITS: u32 = 24;

impl DynStrategy for Scripted {
    fn prepare(&mut self, world: &World) {
        self.leaves = Table::new(world.layout().leaf_ids().len());
        self.lists.fit(world);
        self.numbers = RwLock::default();
        self.waits.begin_frame(self.threads);
    }

    fn run(
        &self,
        frame: FrameContext<'_>,
        thread: usize,
        requests: &[Request],
        log: &mut Log,
        recorder: Option<&mut Recorder>,
    ) {
        let (first_effect, mut local) = (log.buffers.effects.len(), Local::default());
        let mut action = Action::new(frame, thread, &self.lists, log, recorder, &mut local);
        for &request in requests {
            action.begin(request);
            if let Err(error) = self.run_action(&mut action) {
                // The server catches this, and undoes the frame.
                std::panic::resume_unwind(Box::new(self.failure.get_or_init(|| error).clone()));
            }
            action.end();
        }
        self.waits.note_done(thread);
        log.count_sub_actions(frame, requests, first_effect);
    }
}

impl Scripted {
    fn run_action(&self, action: &mut Action<'_>) -> Result<()> {
        let is_real = !self.is_simulated && action.frame.schedule.is_none();
        let mut state = ActionState {
            strategy: self,
            layout: action.frame.world.layout(),
            player: action.player().id(),
            script: self.program.run(is_real)?,
            line: 0,
            held: Vec::new(),
            looks: Vec::new(),
            attempt: None,
            attempts: 0,
            backoff: is_real.then(Backoff::default),
        };
        let mut next = Next::Answer(Answer::Nothing);
        loop {
            next = match next {
                Next::Answer(answer) => state.resume(answer, false)?,
                Next::Call(call) => state.make(action, call)?,
                Next::End => break,
            };
        }
        let error = |line, cause: String| Err(self.program.error(line, cause));
        match state.held.first() {
            Some(&(leaf, line)) => {
                error(Some(line), format!("leaf {leaf} is locked here, and is still locked when `run` ends"))
            }
            None if !action.is_committed => error(
                None,
                "`run` ended without acting: call `action.perform()`, or commit an attempt".into(),
            ),
            None => Ok(()),
        }
    }
}

enum Next {
    Answer(Answer),
    Call(Call),
    End,
}

/// A call that changed nothing, with its line and its answer. Making it again, with the same answer, is a wait.
type Look = (usize, Call, Answer);

struct ActionState<'a> {
    strategy: &'a Scripted,
    layout: &'a Layout,
    player: u32,
    script: Box<dyn Running + 'a>,
    /// Of the latest call.
    line: usize,
    /// Each leaf with the line that locked it.
    held: Vec<(i64, usize)>,
    /// Since the action last changed anything.
    looks: Vec<Look>,
    /// The latest, until it is committed or aborted.
    attempt: Option<OpenAttempt>,
    attempts: i64,
    /// On real threads, a script that keeps failing gives way. Whoever is in its way may be off its core.
    backoff: Option<Backoff>,
}

struct OpenAttempt {
    attempt: Attempt,
    read: Vec<i64>,
    written: Vec<i64>,
    changes_before: u64,
}

impl ActionState<'_> {
    fn error(&self, cause: impl Into<String>) -> Error {
        self.strategy.program.error(Some(self.line), cause.into())
    }

    fn resume(&mut self, answer: Answer, was_a_wait: bool) -> Result<Next> {
        self.strategy.failure.get().map_or(Ok(()), |error| Err(error.clone()))?;
        Ok(self.script.resume(answer, was_a_wait)?.map_or(Next::End, |(call, line)| {
            self.line = line;
            Next::Call(call)
        }))
    }

    fn make(&mut self, action: &mut Action<'_>, call: Call) -> Result<Next> {
        action.frame.schedule.inspect(|schedule| schedule.reached(self.line));
        let (yielder, first_leaf) = (action.yielder(), self.layout.leaf_ids().start);
        let answer = match call {
            Call::Leaves => Answer::Numbers(leaves_under(self.layout, [action.area().inner()])),
            Call::Home => Answer::Number((action.own_leaf().0 - first_leaf).into()),
            Call::Player => Answer::Number(self.player.into()),
            Call::Thread => Answer::Number(action.thread() as i64),
            Call::Lock(leaf) => self.lock(action, leaf).map(|()| Answer::Nothing)?,
            Call::Unlock(leaf) => self.unlock(action, leaf).map(|()| Answer::Nothing)?,
            Call::TryLock(leaf) => {
                yielder.before(YieldPoint::TryLock(self.node(leaf)?));
                return self.make_unless_repeated(action, call);
            }
            Call::Shared(operation) => {
                yielder.before(YieldPoint::Shared(operation));
                return self.make_unless_repeated(action, call);
            }
            Call::TakeTicket => {
                action.take_ticket();
                Answer::Nothing
            }
            Call::Perform => {
                self.attempt(action)?;
                self.commit(action, self.attempts).map(|()| Answer::Nothing)?
            }
            Call::Attempt => self.attempt(action).map(|()| Answer::Number(self.attempts))?,
            Call::ReadLeaves(number) => Answer::Numbers(self.open(number)?.read.clone()),
            Call::WrittenLeaves(number) => Answer::Numbers(self.open(number)?.written.clone()),
            Call::Commit(number) => self.commit(action, number).map(|()| Answer::Nothing)?,
            Call::Abort(number) => {
                self.open(number).map(|_| Answer::Nothing).inspect(|_| self.abort(action))?
            }
        };
        Ok(Next::Answer(answer))
    }

    fn node(&self, leaf: i64) -> Result<NodeId> {
        let leaves = self.layout.leaf_ids();
        let found = usize::try_from(leaf).ok().and_then(|leaf| leaves.clone().nth(leaf));
        found.map(NodeId).ok_or_else(|| {
            self.error(format!("there is no leaf {leaf}: they go from 0 to {}", leaves.len() - 1))
        })
    }

    /// Gives the holder's id if the lock is taken.
    fn try_lock(&mut self, leaf: i64) -> Result<Option<u32>> {
        self.node(leaf)?;
        let holder = self.strategy.leaves[leaf as usize].lock.try_lock(Cores::ANY, self.player).err();
        if holder == Some(self.player) {
            return Err(
                self.error(format!("this action has locked leaf {leaf} already, and would wait for itself"))
            );
        } else if holder.is_none() {
            self.held.push((leaf, self.line));
            self.note_change();
        }
        Ok(holder)
    }

    fn lock(&mut self, action: &mut Action<'_>, leaf: i64) -> Result<()> {
        let node = self.node(leaf)?;
        action.yielder().before(YieldPoint::Lock(Contested::Node(node)));
        if let Some(holder) = self.try_lock(leaf)? {
            self.wait(action, Some(leaf), Some(holder), |state| {
                let is_free = !state.strategy.leaves[leaf as usize].lock.is_locked();
                Ok((is_free && state.try_lock(leaf)?.is_none()).then_some(()))
            })?;
        }
        action.note_locked(|| Rect::of(self.layout.region(node)));
        Ok(())
    }

    fn unlock(&mut self, action: &mut Action<'_>, leaf: i64) -> Result<()> {
        let node = self.node(leaf)?;
        let place = self.held.iter().position(|held| held.0 == leaf);
        let place = place
            .ok_or_else(|| self.error(format!("this action unlocks leaf {leaf}, which it has not locked")))?;
        action.yielder().before(YieldPoint::Release(node));
        self.held.remove(place);
        self.strategy.leaves[leaf as usize].lock.unlock(Cores::ANY);
        self.note_change();
        Ok(())
    }

    fn note_change(&mut self) {
        self.looks.clear();
        self.strategy.waits.note_change();
    }

    /// Calls `look` until that gives something. The stepper finds deadlocks by itself.
    fn wait<T>(
        &mut self,
        action: &mut Action<'_>,
        leaf: Option<i64>,
        rival: Option<u32>,
        mut look: impl FnMut(&mut Self) -> Result<Option<T>>,
    ) -> Result<T> {
        let (strategy, thread, is_stepped) =
            (self.strategy, action.thread(), action.frame.schedule.is_some());
        let (node, mut found) = (leaf.map_or(Ok(action.own_leaf()), |leaf| self.node(leaf))?, None);
        let patience = if leaf.is_some() { 0 } else { limits::SPIN_ROUNDS };
        action.wait_over(node, rival, || {
            let wait = Wait { line: self.line, leaf, changes: strategy.waits.changes(), patience };
            found = strategy.failure.get().cloned().map(Err).or_else(|| look(self).transpose());
            if found.is_none() && !is_stepped {
                found = strategy.waits.note_look(thread, wait).map(|cause| Err(self.error(cause)));
            }
            found.is_some()
        });
        strategy.waits.note_running(thread);
        found.expect("the wait ended because there is one")
    }

    /// Makes a call that may be one round of the script's own spin loop. If it is, the loop goes on as a wait.
    fn make_unless_repeated(&mut self, action: &mut Action<'_>, call: Call) -> Result<Next> {
        let (mut answer, is_repeat) = self.look(call)?;
        let first = (self.line, call);
        let mut next = None;
        if is_repeat {
            next = self.spin_once(first, answer.clone())?;
            if next.is_none() {
                next = Some(self.wait(action, None, None, |state| {
                    let is_repeat;
                    (answer, is_repeat) = state.look(call)?;
                    if is_repeat {
                        state.spin_once(first, answer.clone())
                    } else {
                        Ok(Some(Next::Answer(answer.clone())))
                    }
                })?);
            }
        }
        match (call, &answer) {
            (Call::TryLock(leaf), Answer::Truth(true)) => {
                self.node(leaf).map(|node| action.note_locked(|| Rect::of(self.layout.region(node))))?
            }
            (_, &Answer::Number(number)) => action.yielder().found(|| Finding::Number(number)),
            (_, Answer::Truth(false)) => {
                action.yielder().found(|| Finding::Refused);
                self.backoff.iter_mut().for_each(Backoff::snooze);
            }
            _ => {}
        }
        Ok(next.unwrap_or(Next::Answer(answer)))
    }

    /// Runs the script round its loop. Gives nothing if it has come back to the `first` call, having changed nothing.
    fn spin_once(&mut self, first: (usize, Call), mut reply: Answer) -> Result<Option<Next>> {
        for _ in 0..=self.looks.len() {
            match self.resume(reply, true)? {
                Next::Call(call) if (self.line, call) == first => return Ok(None),
                Next::Call(call @ Call::Shared(SharedOperation::Load(_)))
                    if self.looks.iter().any(|look| (look.0, look.1) == (self.line, call)) =>
                {
                    match self.look(call)? {
                        (same, true) => reply = same,
                        (new, false) => return Ok(Some(Next::Answer(new))),
                    }
                }
                other => return Ok(Some(other)),
            }
        }
        Ok(Some(Next::Answer(reply)))
    }

    /// Gives the answer, and whether the call only repeats an earlier one.
    fn look(&mut self, call: Call) -> Result<(Answer, bool)> {
        use SharedOperation::{CompareAndSwap, FetchAdd, Load, Store};
        let (answer, has_changed) = match call {
            Call::TryLock(leaf) => {
                self.try_lock(leaf).map(|holder| (Answer::Truth(holder.is_none()), holder.is_none()))?
            }
            Call::Shared(Load(key)) => (Answer::Number(self.number(key)?.load(SeqCst) as i64), false),
            Call::Shared(Store(key, value)) => {
                self.number(key)?.store(value as u64, SeqCst);
                (Answer::Nothing, true)
            }
            Call::Shared(FetchAdd(key, more)) => {
                (Answer::Number(self.number(key)?.fetch_add(more as u64, SeqCst) as i64), more != 0)
            }
            Call::Shared(CompareAndSwap(key, old, new)) => {
                let swapped =
                    self.number(key)?.compare_exchange(old as u64, new as u64, SeqCst, SeqCst).is_ok();
                (Answer::Truth(swapped), swapped)
            }
            other => unreachable!("{other:?} is no look at shared data"),
        };
        let look = (self.line, call, answer.clone());
        let is_repeat = !has_changed && self.looks.contains(&look);
        if has_changed {
            self.note_change();
        } else if !is_repeat {
            self.looks.drain(..self.looks.len().saturating_sub(MOST_LOOKS));
            self.looks.push(look);
        }
        Ok((answer, is_repeat))
    }

    fn number(&self, key: i64) -> Result<Arc<CachePadded<AtomicU64>>> {
        if let Some(number) = past_poison(self.strategy.numbers.read()).get(&key) {
            return Ok(number.clone());
        }
        let mut numbers = past_poison(self.strategy.numbers.write());
        if numbers.len() >= limits::SHARED_NUMBERS {
            return Err(self.error(format!(
                "the script uses more than the limit of {} shared numbers",
                limits::SHARED_NUMBERS
            )));
        }
        Ok(numbers.entry(key).or_default().clone())
    }

    fn attempt(&mut self, action: &mut Action<'_>) -> Result<()> {
        if action.is_committed {
            return Err(
                self.error("this action has been performed or committed already, and may act only once")
            );
        }
        // One that was left open is as good as aborted.
        self.abort(action);
        let (mut attempt, mut reads, changes_before) =
            (Attempt::default(), Boxes(Vec::new()), self.strategy.waits.changes());
        let Ok(()) = action.attempt(&mut reads, &mut attempt);
        let moved = attempt.moved().into_iter().flat_map(|(from, to)| [from, to]);
        let written =
            leaves_under(self.layout, moved.chain(attempt.amounts().map(|it| it.0)).map(|it| it.0.body()));
        self.attempt =
            Some(OpenAttempt { attempt, read: leaves_under(self.layout, reads.0), written, changes_before });
        self.attempts += 1;
        self.looks.clear();
        Ok(())
    }

    fn open(&self, number: i64) -> Result<&OpenAttempt> {
        let open = self.attempt.as_ref().filter(|_| number == self.attempts);
        open.ok_or_else(|| self.error("this attempt has been committed or aborted already"))
    }

    fn commit(&mut self, action: &mut Action<'_>, number: i64) -> Result<()> {
        let open = self.open(number)?;
        action.commit(&open.attempt);
        self.strategy.waits.note_change();
        let write = self.strategy.waits.changes() << PLAYER_BITS | u64::from(self.player);
        open.written
            .iter()
            .for_each(|&leaf| self.strategy.leaves[leaf as usize].last_write.store(write, Relaxed));
        (self.attempt, self.looks) = Default::default();
        Ok(())
    }

    fn abort(&mut self, action: &mut Action<'_>) {
        let Some(open) = self.attempt.take() else { return };
        let writes =
            open.read.iter().map(|&leaf| self.strategy.leaves[leaf as usize].last_write.load(Relaxed));
        let rival = writes.filter(|write| write >> PLAYER_BITS > open.changes_before).min();
        action.abort(&open.attempt, Cause::Validation, rival.map(|write| write as u32 % (1 << PLAYER_BITS)));
        self.backoff.iter_mut().for_each(Backoff::snooze);
    }
}

/// A loop that looks at more than this in a round is not seen as a wait.
const MOST_LOOKS: usize = 64;

/// Their numbers, in tree order and each once.
fn leaves_under(layout: &Layout, areas: impl IntoIterator<Item = world::Rect>) -> Vec<i64> {
    let mut leaves = Vec::new();
    for area in areas.into_iter().filter(|area| area.overlaps(layout.region(NodeId::ROOT))) {
        layout.leaves_under(area, |leaf| leaves.push(i64::from(leaf.0 - layout.leaf_ids().start)));
    }
    leaves.sort_unstable();
    leaves.dedup();
    leaves
}

/// The boxes that an attempt has read.
struct Boxes(Vec<world::Rect>);

impl Reads for Boxes {
    type Conflict = Infallible;

    fn query(
        &mut self,
        action: &mut Action<'_>,
        area: Rect,
        found: &mut Found,
    ) -> std::result::Result<(), Infallible> {
        self.0.push(area.inner());
        action.scan(area, found);
        Ok(())
    }

    fn amount(&mut self, action: &mut Action<'_>, entity: Entity) -> std::result::Result<u8, Infallible> {
        self.0.push(entity.0.body());
        Ok(action.amount(entity))
    }
}
