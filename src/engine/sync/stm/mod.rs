//! The paper's Figure 6b: each compound action is one transaction, and takes what it needs as it goes.

mod access;
mod grain;

use super::StrategyInfo;
use super::context::{ActionContext, FrameContext};
use super::recorder::Probe;
use super::schedule::{Finding, Hold, Stepped, YieldPoint, Yielder};
use super::strategy::{DynStrategy, Log, Strategy};
use super::write_set::WriteSet;
use crate::engine::config;
use crate::engine::config::{Family, Granularity, Options};
use crate::engine::game::{ActionBuffers, Outcome, Request};
use crate::engine::probe::{AbortCause, ConflictKind, Contested, Histograms};
use crate::engine::world::{EntityId, World};
use crate::runtime::primitives::Instant;
use crate::runtime::stm;
use crate::runtime::stm::engine::{Conflict, ConflictListener, Context, Engine};
use crate::runtime::stm::{Abort, Cause, Protocol, Readers};
use access::{Opened, Tracked};
use grain::{BY_ENTITY, BY_GRID_UNIT, BY_WORD, Grain};

pub const INFO: StrategyInfo = StrategyInfo {
    family: Family::Optimistic,
    can_abort: true,
    uses_stm: true,
    ..StrategyInfo::new(
        "stm",
        "Transactional memory: each action is a transaction, rerun if it conflicts.",
        build,
    )
};

fn build(options: &Options) -> Box<dyn DynStrategy> {
    match options.granularity {
        Granularity::Word => Transactions::<BY_WORD>::new(options).boxed(options),
        Granularity::Entity => Transactions::<BY_ENTITY>::new(options).boxed(options),
        Granularity::GridUnit => Transactions::<BY_GRID_UNIT>::new(options).boxed(options),
    }
}

struct Transactions<const ORECS: usize> {
    partial_rollback: bool,
    engine: Engine,
    grain: Grain<ORECS>,
}

#[derive(Default)]
struct Scratch {
    context: Context,
    opened: Opened,
    /// How things stood as each sub-action began, with the count of effects, for a partial rollback to return to.
    savepoints: Vec<(Outcome, WriteSet, usize)>,
}

impl<const ORECS: usize> Transactions<ORECS> {
    fn new(options: &Options) -> Self {
        use config::Protocol as Named;
        let protocol = match options.stm {
            Named::PessimisticWait => Protocol::Pessimistic(Readers::Wait),
            Named::PessimisticAbort => Protocol::Pessimistic(Readers::Abort),
            Named::PartlyReadOptimisticWait => Protocol::PartlyReadOptimistic(Readers::Wait),
            Named::PartlyReadOptimisticAbort => Protocol::PartlyReadOptimistic(Readers::Abort),
            Named::ReadOptimisticWait => Protocol::ReadOptimistic(Readers::Wait),
            Named::ReadOptimisticAbort => Protocol::ReadOptimistic(Readers::Abort),
            Named::OptimisticWait => Protocol::Optimistic(Readers::Wait),
            Named::OptimisticAbort => Protocol::Optimistic(Readers::Abort),
            Named::Tl2 => Protocol::Tl2,
        };
        let contention = match options.contention {
            config::Contention::Backoff => stm::Contention::Backoff,
            config::Contention::OlderWins => stm::Contention::OlderWins,
        };
        let config = stm::Config {
            protocol,
            contention,
            partial_rollback: options.partial_rollback,
            workers: options.threads,
            units: 1,
        };
        Self {
            engine: Engine::new(&config),
            partial_rollback: config.partial_rollback,
            grain: Grain::default(),
        }
    }
}

impl<const ORECS: usize> Strategy for Transactions<ORECS> {
    type Scratch = Scratch;

    fn holds(&self, world: &World) -> Vec<Hold> {
        let hold = |(orec, label, is_shared)| {
            Some(Hold {
                player: EntityId(label),
                over: self.grain.describe(orec, world, world.map.bounds())?,
                is_shared,
            })
        };
        self.engine.holds().filter_map(hold).collect()
    }

    fn prepare(&mut self, world: &World) {
        self.grain = Grain::new(world);
        if self.engine.orec_count() != self.grain.orec_count(world) {
            self.engine.resize(self.grain.orec_count(world));
        }
    }

    #[inline(always)]
    fn run(&self, action: &mut ActionContext<impl Probe>, scratch: &mut Scratch) -> Outcome {
        let (is_recorded, yielder, request) = (action.is_recorded(), action.yielder(), action.request);
        let may_be_scripted = action.may_be_scripted();
        let ActionContext { frame, buffers, probe, .. } = action;
        let (outcome, ticket) = if is_recorded {
            let relay = Relay {
                probe: *probe,
                yielder,
                world: frame.world,
                grain: self.grain,
                rules: frame.rules,
                request,
            };
            self.transact::<true, _>(frame, yielder, relay, buffers, scratch, request)
        } else if may_be_scripted {
            self.transact::<true, _>(frame, yielder, (), buffers, scratch, request)
        } else {
            self.transact::<false, _>(frame, yielder, (), buffers, scratch, request)
        };
        action.ticket = ticket;
        outcome
    }

    fn tally(scratch: &mut Scratch, log: &mut Log) {
        let (stats, counters) = (std::mem::take(&mut scratch.context.stats), &mut log.counters);
        for cause in Cause::ALL {
            counters.aborts_by_cause[abort_cause(cause) as usize] += stats.aborts_by(cause);
        }
        counters.commits += stats.commits;
        counters.partial_rollbacks += stats.partial_rollbacks;
        counters.ran_alone += stats.ran_alone;
        counters.lock_waits += stats.waits;
        counters.wait_ns += stats.waited.as_nanos() as u64;
        counters.wasted_ns += stats.wasted.as_nanos() as u64;
        counters.reads += stats.reads;
        counters.writes += stats.writes;
        log.histograms += &Histograms {
            retries: stats.retries.0,
            read_set: stats.read_set.0,
            write_set: stats.write_set.0,
        };
    }
}

impl<const ORECS: usize> Transactions<ORECS> {
    /// Runs an action until it commits, and gives its ticket too.
    #[inline(always)]
    fn transact<const SCRIPTS: bool, W: ConflictListener>(
        &self,
        frame: &FrameContext<'_>,
        yielder: Yielder<'_>,
        watch: W,
        buffers: &mut ActionBuffers,
        scratch: &mut Scratch,
        request: &Request,
    ) -> (Outcome, u64) {
        let attempt = self.engine.prepare(yielder.thread, &mut scratch.context, request.player.id().0, watch);
        scratch.opened.forget_all(frame.world);
        scratch.savepoints.clear();
        let first_effect = buffers.effects.len();
        let (mut outcome, write_set) = (Outcome::begin(request), WriteSet::new(frame.world, request.player));
        let mut access = Tracked {
            attempt,
            world: frame.world,
            grain: self.grain,
            buffers,
            opened: &mut scratch.opened,
            write_set,
        };
        access.attempt.start();
        let mut index = 0;
        loop {
            let step = if index < frame.rules.sub_actions::<SCRIPTS>(request) {
                if self.partial_rollback {
                    scratch.savepoints.push((outcome, access.write_set, access.buffers.effects.len()));
                    access.attempt.begin_step();
                }
                if W::ON {
                    frame
                        .rules
                        .perform_sub_action::<SCRIPTS, _>(
                            frame.world,
                            request,
                            index,
                            &mut outcome,
                            &mut Stepped(yielder, &mut access),
                        )
                        .map_err(drop)
                } else {
                    frame
                        .rules
                        .perform_sub_action::<SCRIPTS, _>(
                            frame.world,
                            request,
                            index,
                            &mut outcome,
                            &mut access,
                        )
                        .map_err(drop)
                }
            } else if let Ok(ticket) = commit(frame, yielder, &mut access) {
                return (outcome, ticket);
            } else {
                Err(())
            };
            index += 1;
            if step.is_err() {
                index = access.attempt.recover();
                let start =
                    (Outcome::begin(request), WriteSet::new(frame.world, request.player), first_effect);
                let effects;
                (outcome, access.write_set, effects) =
                    scratch.savepoints.drain(index..).next().unwrap_or(start);
                access.buffers.effects.truncate(effects);
                access.buffers.written.truncate(access.write_set.target_writes as usize);
                access.opened.forget_all(frame.world);
            }
        }
    }
}

/// Gives the action's ticket.
#[inline(always)]
fn commit<W: ConflictListener, const ORECS: usize>(
    frame: &FrameContext<'_>,
    yielder: Yielder<'_>,
    access: &mut Tracked<'_, W, ORECS>,
) -> Result<u64, Abort> {
    yielder.before(YieldPoint::Commit);
    access.attempt.lock_writes()?;
    yielder.before(YieldPoint::Validate);
    let decision = access.attempt.decide(frame.tickets)?;
    yielder.before(YieldPoint::WriteBack);
    access.write_set.write_back(frame.world, &access.buffers.written, |block| {
        access.attempt.adopt(access.grain.header(block), &decision)
    });
    let ticket = decision.ticket;
    access.attempt.finish(decision);
    Ok(ticket)
}

pub(super) fn abort_cause(cause: Cause) -> AbortCause {
    match cause {
        Cause::Invalidated => AbortCause::Invalidated,
        Cause::Validation => AbortCause::Validation,
        Cause::Contention => AbortCause::Contention,
        Cause::Deadlock => AbortCause::Deadlock,
    }
}

/// Passes the engine's conflicts on to the probe, in the game's terms.
struct Relay<'a, P, const ORECS: usize> {
    probe: &'a mut P,
    yielder: Yielder<'a>,
    world: &'a World,
    grain: Grain<ORECS>,
    rules: &'a crate::engine::game::Rules,
    request: &'a Request,
}

impl<P: Probe, const ORECS: usize> Relay<'_, P, ORECS> {
    fn report(&mut self, kind: ConflictKind, conflict: Conflict, since: Instant) {
        if P::ON {
            let own_leaf = Contested::Node(self.world.layout().leaf_at(self.request.player.at()));
            let over = conflict.orec.map_or(Contested::World, |orec| {
                self.grain
                    .describe(orec, self.world, self.rules.area_of_interest::<true>(self.request))
                    .unwrap_or(own_leaf)
            });
            self.probe.conflict(kind, conflict.rival.map(EntityId), over, since);
        }
    }
}

impl<P: Probe, const ORECS: usize> ConflictListener for Relay<'_, P, ORECS> {
    const ON: bool = P::ON;

    fn waited(&mut self, conflict: Conflict, since: Instant) {
        self.report(ConflictKind::Wait, conflict, since);
    }

    fn aborted(&mut self, cause: Cause, conflict: Conflict, since: Instant) {
        self.report(ConflictKind::Abort(abort_cause(cause)), conflict, since);
        self.yielder.found(|| Finding::Aborted(abort_cause(cause)));
    }

    fn blocked(&mut self) {
        self.yielder.before(YieldPoint::Wait);
    }
}
