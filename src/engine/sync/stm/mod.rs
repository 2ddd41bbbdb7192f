//! The paper's Figure 6b: each compound action is one transaction, and takes what it needs as it goes.

mod access;
mod grain;

use super::StrategyInfo;
use super::gate::{Finding, Gated, Step, Usher};
use super::pending::Pending;
use super::recorder::Probe;
use super::strategy::{Atomically, Log, Strategy};
use super::turn::{Stage, Turn};
use crate::engine::config;
use crate::engine::config::{Granularity, Options};
use crate::engine::game::{Outcome, Request};
use crate::engine::probe::{AbortCause, ConflictKind, Contested, Histograms};
use crate::engine::world::{Board, EntityId, Found};
use crate::runtime::primitives::Instant;
use crate::runtime::stm;
use crate::runtime::stm::engine::{Clash, Context, Engine, Watch};
use crate::runtime::stm::{Abort, Cause, Protocol, Readers};
use access::{Opened, Tracked};
use grain::{BY_ENTITY, BY_GRID_UNIT, BY_WORD, Grain};

pub const INFO: StrategyInfo = StrategyInfo {
    can_abort: true,
    uses_stm: true,
    ..StrategyInfo::new(
        "stm",
        "The paper's transactional memory: each action is a transaction, rerun if it conflicts.",
        build,
    )
};

fn build(options: &Options) -> Box<dyn Strategy> {
    match options.granularity {
        Granularity::Word => Transactions::<BY_WORD>::new(options).boxed(options),
        Granularity::Entity => Transactions::<BY_ENTITY>::new(options).boxed(options),
        Granularity::GridUnit => Transactions::<BY_GRID_UNIT>::new(options).boxed(options),
    }
}

struct Transactions<const UNITS: usize> {
    partial_rollback: bool,
    engine: Engine,
    grain: Grain<UNITS>,
}

#[derive(Default)]
struct Scratch {
    context: Context,
    opened: Opened,
    /// How things stood as each sub-action began, for a partial rollback to return to.
    savepoints: Vec<(Outcome, Pending)>,
}

impl<const UNITS: usize> Transactions<UNITS> {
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

impl<const UNITS: usize> Atomically for Transactions<UNITS> {
    type Scratch = Scratch;

    fn prepare(&mut self, board: &Board) {
        self.grain = Grain::new(board);
        if self.engine.unit_count() != self.grain.unit_count(board) {
            self.engine.resize(self.grain.unit_count(board));
        }
    }

    #[inline(always)]
    fn act<P: Probe>(&self, turn: &mut Turn<'_, P>, scratch: &mut Scratch, request: &Request) -> Outcome {
        let Turn { stage, thread, found, probe, .. } = turn;
        let (outcome, ticket) = if P::ON {
            let relay = Relay {
                probe: *probe,
                usher: stage.usher::<P>(*thread),
                board: stage.board,
                grain: self.grain,
                request,
            };
            self.transact(stage, relay.usher, relay, found, scratch, request)
        } else {
            self.transact(stage, stage.usher::<P>(*thread), (), found, scratch, request)
        };
        turn.ticket = ticket;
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

impl<const UNITS: usize> Transactions<UNITS> {
    /// Runs an action until it commits, and gives its ticket too.
    #[inline(always)]
    fn transact<W: Watch>(
        &self,
        stage: &Stage<'_>,
        usher: Usher<'_>,
        watch: W,
        found: &mut Found,
        scratch: &mut Scratch,
        request: &Request,
    ) -> (Outcome, u64) {
        let attempt = self.engine.prepare(usher.thread, &mut scratch.context, request.player.id().0, watch);
        scratch.opened.forget_all(stage.board);
        scratch.savepoints.clear();
        let (mut outcome, pending) = (Outcome::begin(request), Pending::new(stage.board, request.player));
        let mut access = Tracked {
            attempt,
            board: stage.board,
            grain: self.grain,
            found,
            opened: &mut scratch.opened,
            pending,
        };
        access.attempt.start();
        let mut index = 0;
        loop {
            let step = if index < request.sub_actions() {
                if self.partial_rollback {
                    scratch.savepoints.push((outcome, access.pending));
                    access.attempt.begin_step();
                }
                if W::ON {
                    stage
                        .rules
                        .perform_sub_action(
                            stage.board,
                            request,
                            index,
                            &mut outcome,
                            &mut Gated(usher, &mut access),
                        )
                        .map_err(drop)
                } else {
                    stage
                        .rules
                        .perform_sub_action(stage.board, request, index, &mut outcome, &mut access)
                        .map_err(drop)
                }
            } else if let Ok(ticket) = commit(stage, usher, &mut access) {
                return (outcome, ticket);
            } else {
                Err(())
            };
            index += 1;
            if step.is_err() {
                index = access.attempt.recover();
                let start = (Outcome::begin(request), Pending::new(stage.board, request.player));
                (outcome, access.pending) = scratch.savepoints.drain(index..).next().unwrap_or(start);
                access.opened.forget_all(stage.board);
            }
        }
    }
}

/// Gives the action's ticket.
#[inline(always)]
fn commit<W: Watch, const UNITS: usize>(
    stage: &Stage<'_>,
    usher: Usher<'_>,
    access: &mut Tracked<'_, W, UNITS>,
) -> Result<u64, Abort> {
    usher.before(Step::Commit);
    access.attempt.lock_writes()?;
    let decision = access.attempt.decide(stage.tickets)?;
    access
        .pending
        .write_back(stage.board, |block| access.attempt.adopt(access.grain.header(block), &decision));
    let ticket = decision.ticket;
    access.attempt.finish(decision);
    Ok(ticket)
}

fn abort_cause(cause: Cause) -> AbortCause {
    match cause {
        Cause::Invalidated => AbortCause::Invalidated,
        Cause::Validation => AbortCause::Validation,
        Cause::Contention => AbortCause::Contention,
        Cause::Deadlock => AbortCause::Deadlock,
    }
}

/// Passes the engine's conflicts on to the probe, in the game's terms.
struct Relay<'a, P, const UNITS: usize> {
    probe: &'a mut P,
    usher: Usher<'a>,
    board: &'a Board,
    grain: Grain<UNITS>,
    request: &'a Request,
}

impl<P: Probe, const UNITS: usize> Relay<'_, P, UNITS> {
    fn report(&mut self, kind: ConflictKind, clash: Clash, since: Instant) {
        if P::ON {
            let own_leaf = Contested::Node(self.board.layout().leaf_at(self.request.player.at()));
            let over = clash.unit.map_or(Contested::World, |unit| {
                self.grain.describe(unit, self.board, self.request.area_of_interest()).unwrap_or(own_leaf)
            });
            self.probe.conflict(kind, clash.rival.map(EntityId), over, since);
        }
    }
}

impl<P: Probe, const UNITS: usize> Watch for Relay<'_, P, UNITS> {
    const ON: bool = P::ON;

    fn waited(&mut self, clash: Clash, since: Instant) {
        self.report(ConflictKind::Wait, clash, since);
    }

    fn aborted(&mut self, cause: Cause, clash: Clash, since: Instant) {
        self.report(ConflictKind::Abort(abort_cause(cause)), clash, since);
        self.usher.found(|| Finding::Aborted(abort_cause(cause)));
    }

    fn blocked(&mut self) {
        self.usher.before(Step::Wait);
    }
}
