//! What a player can do, and by which key. The terminal and the window both read this table.

use crate::engine::game::{Intent, Order};
use crate::engine::world::Direction;

/// World units in a step: a cell of the built-in maps.
const STEP: u8 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Step(Direction),
    Run(Direction),
    Eat,
    Attack,
    Deploy,
    Retrieve,
    FlyToPlace,
    FlyToApple,
    FlyToQuest,
    FlyToGuard,
    Stop,
    Talk,
    Show(Page),
    ChangePassword,
    ClaimAdmin,
    ResetPassword,
    ShutDown,
    /// This one is for the front end to carry out.
    Quit,
}

/// Text that covers the map until it is closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Page {
    Help,
    Rankings,
    Attacks,
    Radio,
    News,
    Diagnostics,
}

/// One line of the help.
pub struct Binding {
    /// Each key, with what it does.
    pub keys: &'static [(char, Command)],
    pub label: &'static str,
    pub help: &'static str,
}

const fn bind(label: &'static str, keys: &'static [(char, Command)], help: &'static str) -> Binding {
    Binding { keys, label, help }
}

pub const BINDINGS: &[Binding] = {
    use Command::*;
    use Direction::{Down, Left, Right, Up};
    &[
        bind(
            "w a s d",
            &[('w', Step(Up)), ('a', Step(Left)), ('s', Step(Down)), ('d', Step(Right))],
            "step; so do the arrows",
        ),
        bind(
            "W A S D",
            &[('W', Run(Up)), ('A', Run(Left)), ('S', Run(Down)), ('D', Run(Right))],
            "run at full speed",
        ),
        bind("x", &[('x', Eat)], "eat from an apple within reach"),
        bind("f", &[('f', Attack)], "attack a player or a guard; the stronger wins"),
        bind("g", &[('g', Deploy)], "deploy a guard on this square, paid for in life"),
        bind("G", &[('G', Retrieve)], "retrieve life from your guard"),
        bind("0", &[('0', FlyToPlace)], "autopilot to a place"),
        bind("l", &[('l', FlyToApple)], "autopilot to the nearest apple"),
        bind("k", &[('k', FlyToQuest)], "autopilot to the nearest quest"),
        bind("h", &[('h', FlyToGuard)], "autopilot home, to your nearest guard"),
        bind(".", &[('.', Stop)], "stop the autopilot; so does any move"),
        bind("t", &[('t', Talk)], "talk on the radio"),
        bind("m n", &[('m', Show(Page::Radio)), ('n', Show(Page::News))], "the radio's history; the news"),
        bind("r", &[('r', Show(Page::Rankings))], "rankings"),
        bind("e", &[('e', Show(Page::Attacks))], "attacks while you were away, and on your guards"),
        bind("z", &[('z', Show(Page::Diagnostics))], "buffers and backups"),
        bind(
            "p P",
            &[('p', ChangePassword), ('P', ResetPassword)],
            "change your password; reset another's (admin)",
        ),
        bind(
            "! ^",
            &[('!', ClaimAdmin), ('^', ShutDown)],
            "give the admin token; shut the server down (admin)",
        ),
        bind("?", &[('?', Show(Page::Help))], "this help"),
        bind("q", &[('q', Quit)], "leave; an account's player stays in the world"),
    ]
};

impl Command {
    pub fn of_key(key: char) -> Option<Self> {
        BINDINGS.iter().flat_map(|binding| binding.keys).find(|bound| bound.0 == key).map(|bound| bound.1)
    }

    /// The order that it stands for, if it is one, for a player who faces this way.
    pub fn order(self, facing: Direction) -> Option<Order> {
        let (heading, stride, intent) = match self {
            Self::Step(heading) => (heading, STEP, Intent::Nothing),
            Self::Run(heading) => (heading, u8::MAX, Intent::Nothing),
            Self::Eat => (facing, 0, Intent::Eat),
            Self::Attack => (facing, 0, Intent::Attack),
            Self::Deploy => (facing, 0, Intent::Deploy),
            Self::Retrieve => (facing, 0, Intent::Retrieve),
            _ => return None,
        };
        Some(Order { heading, stride, intent })
    }
}
