//! Scenes that each show one thing, with the interleaving that shows it.

use super::{Actor, Entry, Scene, Setup, Stage, Stepper};
use crate::engine::config::Options;
use crate::engine::game::ActionKind;
use crate::engine::sync::YieldPoint;
use crate::engine::world::Direction::{Down, Left, Right};
use crate::engine::world::Point;

pub struct Preset {
    /// What a lesson's file calls it.
    pub name: &'static str,
    pub title: &'static str,
    /// What the two players want, and what to look out for.
    pub story: &'static str,
    pub scene: Scene,
    /// The strategy that it opens with.
    pub sync: &'static str,
    pub lock_ordering: bool,
    /// What an actor does whose kind is `Generated`, as `--actions` takes it.
    pub actions: &'static str,
    pub script: &'static [Cue],
}

/// Run this thread until it has come so far. Unlike a count of steps, that means the same under any strategy.
pub type Cue = (usize, Until);

#[derive(Clone, Copy, Debug)]
pub enum Until {
    Queries(usize),
    Reads(usize),
    /// It has taken or tried so many steps of any kind.
    Steps(usize),
    /// It has been chosen so many times.
    Choices(usize),
    Ended,
}

pub const PRESETS: &[Preset] =
    &[LOST_UPDATE, WRITE_SKEW, PHANTOM, DEADLOCK, FALSE_SHARING, RERUN, LONG_ACTION];

pub const LOST_UPDATE: Preset = Preset {
    name: "lost-update",
    title: "Lost update",
    story: "Both players walk up to one apple and take a bite. If both read its food before either writes it, \
            two bites cost the apple only one.",
    scene: Scene::with_apples(
        &[
            Actor::walking(6, 11, Right, 8).and(ActionKind::Eat),
            Actor::walking(35, 11, Left, 8).and(ActionKind::Eat),
        ],
        &[(Point::new(20, 11), 10)],
    ),
    sync: "none",
    lock_ordering: true,
    actions: "bots",
    script: &[(0, Until::Reads(2)), (1, Until::Reads(2))],
};

pub const WRITE_SKEW: Preset = Preset {
    name: "write-skew",
    title: "Write skew",
    story: "Each player walks until it meets the other. Each reads the other's place and writes only its own, \
            so no write is lost. Yet if both look before either moves, they pass through each other.",
    scene: Scene::with_apples(&[Actor::walking(12, 11, Right, 24), Actor::walking(34, 11, Left, 24)], &[]),
    sync: "none",
    lock_ordering: true,
    actions: "bots",
    script: &[(0, Until::Queries(1)), (1, Until::Queries(1))],
};

pub const PHANTOM: Preset = Preset {
    name: "phantom",
    title: "Phantom",
    story: "Player 0 finds its way empty, and then player 1 steps into it. Nothing that player 0 saw has \
            changed, so guarding only the things that it found would not help: the empty box needs guarding too.",
    scene: Scene::with_apples(&[Actor::walking(14, 4, Down, 13), Actor::walking(34, 17, Left, 20)], &[]),
    sync: "none",
    lock_ordering: true,
    actions: "bots",
    script: &[(0, Until::Queries(1)), (1, Until::Ended)],
};

pub const DEADLOCK: Preset = Preset {
    name: "deadlock",
    title: "Deadlock",
    story: "Each player crosses into the other's leaf, so each needs both locks. With lock ordering off, \
            each takes its own leaf first. Turn it on, and no order of steps can make them stick.",
    scene: Scene::with_apples(&[Actor::walking(12, 8, Right, 20), Actor::walking(34, 17, Left, 20)], &[]),
    sync: "locks",
    lock_ordering: false,
    actions: "bots",
    script: &[(0, Until::Steps(1)), (1, Until::Steps(1))],
};

pub const FALSE_SHARING: Preset = Preset {
    name: "false-sharing",
    title: "False sharing",
    story: "The two paths never meet, but they lie in one leaf. Under locks one waits, and under stm one is \
            aborted for having scanned past the other. Under precise neither loses a step.",
    scene: Scene::with_apples(&[Actor::walking(4, 8, Right, 12), Actor::walking(18, 17, Left, 12)], &[]),
    sync: "locks",
    lock_ordering: true,
    actions: "bots",
    script: &[(0, Until::Queries(1)), (1, Until::Ended)],
};

pub const RERUN: Preset = Preset {
    name: "rerun",
    title: "Rerun",
    story: "Player 0 makes three moves and shoots. Before it commits, player 1 steps into the line of fire. \
            See how much is run again, and then turn on partial rollback.",
    scene: Scene::with_apples(
        &[
            Actor::walking(2, 14, Right, 8).and(ActionKind::Shoot).with_life(60),
            Actor::walking(40, 5, Down, 9).with_life(40),
        ],
        &[],
    ),
    sync: "stm",
    lock_ordering: true,
    actions: "bots",
    script: &[(0, Until::Queries(4)), (1, Until::Ended)],
};

pub const LONG_ACTION: Preset = Preset {
    name: "long-action",
    title: "Long action",
    story: "Player 0 attacks, moves and attacks again. Its second attack must see the life that its first has won, \
            though nothing is committed yet. Meanwhile player 1 walks off, and both attacks are thrown away.",
    scene: Scene::with_apples(
        &[
            Actor::walking(6, 8, Right, 4).and(ActionKind::Generated).with_life(60),
            Actor::walking(14, 12, Right, 20).with_life(40),
        ],
        &[],
    ),
    sync: "precise",
    lock_ordering: true,
    actions: "attack,move,attack",
    script: &[(0, Until::Reads(4)), (1, Until::Ended)],
};

impl Preset {
    pub fn named(name: &str) -> Option<&'static Self> {
        PRESETS.iter().find(|preset| preset.name == name)
    }

    pub fn setup(&self) -> Setup {
        let options =
            Options { sync: self.sync.into(), actions: self.actions.parse().ok(), ..Options::default() };
        Setup { lock_ordering: self.lock_ordering, ..Setup::new(Stage::Scene(self.scene.clone()), options) }
    }
}

impl Stepper {
    /// The thread that `script` would step next, from wherever the user has got to. Where the strategy
    /// does not allow what the script wants, it is another one.
    pub fn suggestion(&self, script: &[Cue]) -> Option<usize> {
        let cues =
            script.iter().copied().chain((0..self.thread_count()).map(|thread| (thread, Until::Ended)));
        let (wanted, until) = cues.into_iter().find(|&cue| !self.has_reached(cue))?;
        let other = self.live_threads().find(|&thread| !self.is_shut_out(thread));
        Some(
            other
                .filter(|_| self.is_shut_out(wanted) && !matches!(until, Until::Steps(_) | Until::Choices(_)))
                .unwrap_or(wanted),
        )
    }

    fn has_reached(&self, (thread, until): Cue) -> bool {
        let taken =
            |counts: fn(YieldPoint) -> bool| self.entries_of(thread).filter(|it| counts(it.step)).count();
        self.next(thread).is_none()
            || match until {
                Until::Steps(count) => taken(|_| true) >= count,
                Until::Queries(count) => taken(|step| matches!(step, YieldPoint::Query(_))) >= count,
                Until::Reads(count) => taken(|step| matches!(step, YieldPoint::Read(_))) >= count,
                Until::Choices(count) => self.choices().iter().filter(|&&it| it == thread).count() >= count,
                Until::Ended => false,
            }
    }

    /// It is waiting, and no other thread has given up anything since it last looked.
    fn is_shut_out(&self, thread: usize) -> bool {
        let mut since = self.entries().iter().rev().take_while(|entry| entry.thread != thread);
        let gave_way = |entry: &Entry| {
            entry.is_aborted()
                || self.next(entry.thread).is_none()
                || matches!(entry.step, YieldPoint::Release(_))
        };
        self.is_waiting(thread) && !since.any(gave_way)
    }
}

/// Cues that suggest a step on each of these threads in turn.
pub fn cues_of(order: &[usize]) -> Vec<Cue> {
    let mut taken = [0; crate::limits::STEPPED_THREADS];
    let cue = |&thread: &usize| {
        taken[thread] += 1;
        (thread, Until::Choices(taken[thread]))
    };
    order.iter().map(cue).collect()
}
