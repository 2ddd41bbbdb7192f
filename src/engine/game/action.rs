//! A compound action: what a player asks for, and what came of it.

use crate::engine::world::{Direction, Entity, GUARD_SQUARE};

/// A player is born with a speed in this range, which the rules then stretch to their own.
pub const LEAST_SPEED: u8 = 8;
pub const MOST_SPEED: u8 = 32;
/// How far round itself a person reaches a guard, and a bot fears a stronger player.
pub const ARM_REACH: i32 = 8;
pub const SHOT_REACH: i32 = 64;
/// How far from a player the corner of a guard's square can be, while the square is within its arm's reach.
pub const GUARD_REACH: i32 = ARM_REACH + GUARD_SQUARE;
pub const LONG_MOVES: usize = 3;

/// What a player does once it has moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    Nothing,
    Eat,
    Attack,
    /// The long action, which has three moves where the others have one.
    Shoot,
    /// Puts life into the player's own guard, on the square that it stands in.
    Deploy,
    Retrieve,
    /// Fights someone else's guard.
    Assault,
    /// The sub-actions that the rules generate from the request's `draw`.
    Generated,
}

impl ActionKind {
    #[inline]
    pub fn is_on_guard(self) -> bool {
        matches!(self, Self::Deploy | Self::Retrieve | Self::Assault)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    /// Only its own action moves a player, so its place is known before the action runs.
    pub player: Entity,
    pub heading: Direction,
    /// After a move that was stopped, the next one changes between `heading` and this.
    pub aside: Direction,
    /// The length of each move.
    pub stride: u8,
    pub kind: ActionKind,
    /// Of a generated action, all that is random in it.
    pub draw: u32,
}

/// A request without its player, small enough to pass between threads as one word.
#[derive(Clone, Copy)]
#[repr(align(8))]
pub struct Choice {
    heading: Direction,
    aside: Direction,
    stride: u8,
    kind: ActionKind,
    draw: u32,
}

impl Default for Choice {
    fn default() -> Self {
        Self { heading: Direction::Up, aside: Direction::Up, stride: 0, kind: ActionKind::Nothing, draw: 0 }
    }
}

impl Choice {
    #[inline]
    pub fn of(self, player: Entity) -> Request {
        let Self { heading, aside, stride, kind, draw } = self;
        Request { player, heading, aside, stride, kind, draw }
    }
}

impl From<Request> for Choice {
    #[inline]
    fn from(Request { player: _, heading, aside, stride, kind, draw }: Request) -> Self {
        Self { heading, aside, stride, kind, draw }
    }
}

/// An action's result so far. It is all that one sub-action hands to the next.
/// An action that follows a [`Script`](super::script::Script) has its legs and its targets among the [`Effect`](super::Effect)s instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The player, where it now stands.
    pub player: Entity,
    /// What its kind of action found, or itself.
    target: Entity,
    /// Life that the player won from the target: 1, 0 or -1, or up to 10 either way with its own guard.
    pub gained: i8,
    /// How far each move went.
    pub legs: [u8; LONG_MOVES],
    /// Of the latest move.
    pub heading: Direction,
    pub stopped: bool,
    /// A move went nowhere, and the rules end the action at that.
    pub(super) has_ended: bool,
}

impl Request {
    #[inline]
    pub fn moves(&self) -> usize {
        if self.kind == ActionKind::Shoot { LONG_MOVES } else { 1 }
    }

    #[inline]
    pub(super) fn sub_actions(&self) -> usize {
        self.moves() + usize::from(self.kind != ActionKind::Nothing)
    }
}

impl Outcome {
    /// Before the first sub-action.
    #[inline]
    pub fn begin(request: &Request) -> Self {
        let player = request.player;
        Self {
            player,
            target: player,
            gained: 0,
            legs: [0; LONG_MOVES],
            heading: request.heading,
            stopped: false,
            has_ended: false,
        }
    }

    #[inline]
    pub fn target(&self) -> Option<Entity> {
        (self.target.id() != self.player.id()).then_some(self.target)
    }

    #[inline]
    pub(super) fn set_target(&mut self, target: Entity) {
        self.target = target;
    }

    /// The direction of the next move.
    #[inline]
    pub(super) fn next_heading(&self, request: &Request) -> Direction {
        match (self.stopped, self.heading == request.heading) {
            (false, _) => self.heading,
            (true, true) => request.aside,
            (true, false) => request.heading,
        }
    }
}
