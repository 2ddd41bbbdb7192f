//! A compound action: what a player asks for, and what came of it.

use crate::engine::config::Range;
use crate::engine::world::{BODY, Direction, Entity, EntityId, GUARD_SQUARE, Rect};

pub const LEAST_SPEED: u8 = 8;
pub const MOST_SPEED: u8 = 32;
/// How far round itself a player can eat or attack.
pub const ARM_REACH: i32 = 8;
pub const SHOT_REACH: i32 = 64;
/// How far from a player the corner of a guard's square can be, while the square is within its arm's reach.
pub const GUARD_REACH: i32 = ARM_REACH + GUARD_SQUARE;
// A guard is dealt with standing still, so the reach of a short action covers it, and so do `regions`.
const _: () = assert!(GUARD_REACH <= MOST_SPEED as i32 + ARM_REACH);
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
    /// The length of each move, up to [`MOST_SPEED`].
    pub stride: u8,
    pub kind: ActionKind,
}

/// A request without its player, small enough to pass between threads as one word.
#[derive(Clone, Copy)]
#[repr(align(4))]
pub struct Choice {
    heading: Direction,
    aside: Direction,
    stride: u8,
    kind: ActionKind,
}

impl Default for Choice {
    fn default() -> Self {
        Self { heading: Direction::Up, aside: Direction::Up, stride: 0, kind: ActionKind::Nothing }
    }
}

impl Choice {
    #[inline]
    pub fn of(self, player: Entity) -> Request {
        let Self { heading, aside, stride, kind } = self;
        Request { player, heading, aside, stride, kind }
    }
}

impl From<Request> for Choice {
    #[inline]
    fn from(Request { player: _, heading, aside, stride, kind }: Request) -> Self {
        Self { heading, aside, stride, kind }
    }
}

/// An action's result so far. It is all that one sub-action hands to the next.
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
}

impl Request {
    #[inline]
    pub fn moves(&self) -> usize {
        if self.kind == ActionKind::Shoot { LONG_MOVES } else { 1 }
    }

    #[inline]
    pub fn sub_actions(&self) -> usize {
        self.moves() + usize::from(self.kind != ActionKind::Nothing)
    }

    /// The tightest box round every way that the action can go, grown by an entity's size so that
    /// whatever it can touch lies wholly inside.
    #[inline]
    pub fn area_of_interest(&self) -> Rect {
        let (body, stride) = (self.player.body(), i32::from(self.stride));
        let reached = match self.kind {
            ActionKind::Nothing => body.swept(self.heading, stride),
            ActionKind::Eat | ActionKind::Attack => body.swept(self.heading, stride).grown(ARM_REACH),
            ActionKind::Deploy | ActionKind::Retrieve | ActionKind::Assault => {
                body.swept(self.heading, stride).grown(GUARD_REACH)
            }
            ActionKind::Shoot => {
                body.swept(self.heading, 3 * stride + SHOT_REACH).swept(self.aside, 2 * stride + SHOT_REACH)
            }
        };
        reached.grown(BODY)
    }

    /// The farthest from its player's corner that any area of interest extends.
    pub fn longest_reach(range: Range) -> i32 {
        let speed = i32::from(MOST_SPEED);
        2 * BODY
            + if range == Range::Long { LONG_MOVES as i32 * speed + SHOT_REACH } else { speed + ARM_REACH }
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
        }
    }

    #[inline]
    pub fn target(&self) -> Option<Entity> {
        (self.target.id() != self.player.id()).then_some(self.target)
    }

    /// What it added to the player's life and to its target's life or food.
    pub fn transfers(&self) -> [(EntityId, i8); 2] {
        [(self.player.id(), self.gained), (self.target.id(), -self.gained)]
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
