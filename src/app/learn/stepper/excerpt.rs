//! Two actions out of a real frame, and an interleaving in which they collide as they did there.

use super::presets::{Cue, Until};
use super::{Detail, Setup, Stage, Stepper};
use crate::engine::game::{Game, Request};
use crate::engine::probe::{ConflictKind, ConflictRecord};
use crate::engine::server::Server;
use crate::engine::server::record::FrameRecord;
use crate::engine::sync::YieldPoint;
use crate::engine::world::Rect;
use crate::error::{Error, Result};
use std::sync::Arc;

/// World units that are shown round the two areas of interest.
const MARGIN: i32 = 6;
/// Each try copies the world, so the tries of a search copy at most so many players in all.
const SEARCHED_PLAYERS: usize = 1_000_000;
/// More than an action of 16 sub-actions takes.
const MOST_STEPS: usize = 400;

/// Thread 0 runs the action that lost time, and thread 1 its rival.
pub struct Excerpt {
    /// As it was before the first of the two took effect.
    game: Game,
    pub requests: [Request; 2],
    pub bounds: Rect,
    pub frame: u64,
    /// The threads that ran them in that frame.
    pub cores: [u8; 2],
    pub kind: ConflictKind,
}

impl std::fmt::Debug for Excerpt {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:?} in frame {}", self.requests, self.frame)
    }
}

/// How to play an excerpt.
#[derive(Clone, Debug)]
pub struct Reenactment {
    pub setup: Setup,
    /// The threads to step, up to just before the conflict. `None` if the two actions alone never have it.
    pub lead_up: Option<Vec<usize>>,
    /// It goes through the lead-up and the conflict.
    pub script: Vec<Cue>,
}

impl Excerpt {
    pub(super) fn game(&self) -> Game {
        self.game.restore(self.game.save(), self.game.world().tree.layout().clone())
    }
}

impl Reenactment {
    /// `frame` must be in the server's history.
    pub fn of(server: &Server, frame: u64, conflict: &ConflictRecord) -> Result<Self> {
        let past = server.past(frame)?;
        let (record, rules) = (&past.record, past.before.rules());
        let index_of = |player| record.requests.iter().position(|request| request.player.id() == player);
        let actions = index_of(conflict.player).and_then(|ours| {
            Some([
                ours,
                conflict.other.and_then(index_of).or_else(|| likeliest_rival(record, ours, conflict))?,
            ])
        });
        let actions = actions.ok_or_else(|| Error::refused("no other action ran during that conflict"))?;
        let first = record.order.iter().position(|&action| actions.contains(&(action as usize))).unwrap_or(0);
        let requests = actions.map(|action| record.requests[action]);
        let [one, other] = requests.map(|request| rules.area_of_interest::<true>(&request));
        let excerpt = Excerpt {
            game: server.game_within(past, first),
            requests,
            bounds: shown_area(one, other),
            frame,
            cores: actions.map(|action| record.threads[action]),
            kind: conflict.kind,
        };
        let mut setup = Setup::new(Stage::Excerpt(Arc::new(excerpt)), past.options.clone());
        let mut tries = (SEARCHED_PLAYERS / record.requests.len()).clamp(20, 500);
        // Whole commits are easier to follow, so they are split only if the conflict needs it.
        for detail in [Detail::Accesses, Detail::Commits] {
            setup.detail = detail;
            if let Some(found) = search(&setup, conflict.kind, &mut tries)? {
                return Ok(found);
            }
        }
        Ok(Self { setup, lead_up: None, script: Vec::new() })
    }
}

/// For a strategy that could not name one: the nearest of the actions that ran on other threads at the time.
fn likeliest_rival(record: &FrameRecord, ours: usize, conflict: &ConflictRecord) -> Option<usize> {
    let is_beside = |&action: &usize| {
        let time = &record.timings[action].time_ns;
        record.threads[action] != conflict.thread
            && time.start <= conflict.time_ns.end
            && conflict.time_ns.start <= time.end
    };
    let at = |action: usize| record.requests[action].player.at();
    (0..record.timings.len()).filter(is_beside).min_by_key(|&action| at(action).steps_to(at(ours)))
}

/// A box round both, half again as wide as it is high.
fn shown_area(one: Rect, other: Rect) -> Rect {
    let both = one.union(other);
    let height = both.height().max(both.width() * 2 / 3) + 2 * MARGIN;
    Rect::new(both.centre().x - height * 3 / 4, both.centre().y - height / 2, height * 3 / 2, height)
}

/// Thread 0 takes some steps, thread 1 takes some, and thread 0 goes on. That is two preemptions at most.
fn search(setup: &Setup, kind: ConflictKind, tries: &mut usize) -> Result<Option<Reenactment>> {
    let ([ours, theirs], mut left) = ([steps_alone(setup, 0)?, steps_alone(setup, 1)?], *tries / 2);
    // A wait is likeliest when the rival has gone first, and an abort when the rival goes last.
    let before_commit = ours.iter().position(|&step| step == YieldPoint::Commit).unwrap_or(0);
    let firsts = if kind == ConflictKind::Wait { [0, before_commit] } else { [before_commit, 0] };
    let others = (1..ours.len()).rev().filter(|&count| count != before_commit);
    for first in firsts.into_iter().chain(others) {
        for turn in 0..theirs.len() {
            let second = if kind == ConflictKind::Wait { turn + 1 } else { theirs.len() - turn };
            let Some(fewer) = left.checked_sub(1) else { return Ok(None) };
            (left, *tries) = (fewer, *tries - 1);
            if let Some(found) = try_order(setup, kind, first, second)? {
                return Ok(Some(found));
            }
        }
    }
    Ok(None)
}

fn steps_alone(setup: &Setup, thread: usize) -> Result<Vec<YieldPoint>> {
    let stepper = Stepper::after(setup.clone(), &[thread; MOST_STEPS])?;
    Ok(stepper.entries().iter().map(|entry| entry.step).collect())
}

/// Finds the step of thread 0 that has the conflict, if one has.
fn try_order(setup: &Setup, kind: ConflictKind, first: usize, second: usize) -> Result<Option<Reenactment>> {
    let mut stepper = Stepper::after(setup.clone(), &[vec![0; first], vec![1; second]].concat())?;
    while stepper.next(0).is_some() && stepper.choices.len() < 2 * MOST_STEPS {
        let (choices, entries) = (stepper.choices.len(), stepper.entries().len());
        stepper.advance(0);
        let entry = &stepper.entries()[entries];
        let met = entry.abort_cause().map(ConflictKind::Abort).or(entry.waits.then_some(ConflictKind::Wait));
        if met == Some(kind) {
            let steps =
                |thread| stepper.entries()[..=entries].iter().filter(|it| it.thread == thread).count();
            let script = [(0, first), (1, steps(1)), (0, steps(0))]
                .map(|(thread, count)| (thread, Until::Steps(count)));
            let lead_up = Some(stepper.choices[..choices].into());
            return Ok(Some(Reenactment { setup: setup.clone(), lead_up, script: script.into() }));
        } else if entry.is_aborted() || entry.waits && entry.is_retry {
            break;
        }
    }
    Ok(None)
}
