//! The messages of version 1, as `docs/protocol.md` describes them.
//!
//! postcard writes a variant as its index and a struct as its fields in order, so any change here is
//! a new version. [`ToServer::Hello`] and [`ToClient::Bye`] with [`Cause::Version`] never change.

use super::text::{Secret, Text};
use crate::engine::game::{Intent, Order};
use crate::engine::world::{Direction, Point};
use serde::{Deserialize, Serialize};

pub const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ToServer {
    Hello {
        version: u32,
    },
    Enter(Credentials),
    Pong(u32),
    /// Numbers count up from 1. The server only echoes them.
    Order(u32, #[serde(with = "OrderOnWire")] Order),
    /// Without a destination, it turns the autopilot off.
    Fly(Option<Destination>),
    Ask(Question),
    Radio(Text),
    ClaimAdmin(Secret),
    ShutDown,
    ChangePassword {
        old: Secret,
        new: Secret,
    },
    /// For the admin.
    ResetPassword {
        name: Text,
        new: Secret,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Credentials {
    Guest,
    Login {
        name: Text,
        password: Secret,
    },
    /// With the password of an account that has this name, it is a login, so it is safe to repeat.
    Register {
        name: Text,
        password: Secret,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Order")]
struct OrderOnWire {
    #[serde(with = "DirectionOnWire")]
    heading: Direction,
    stride: u8,
    #[serde(with = "IntentOnWire")]
    intent: Intent,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Direction")]
enum DirectionOnWire {
    Right,
    Down,
    Left,
    Up,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Intent")]
enum IntentOnWire {
    Nothing,
    Eat,
    Attack,
    Deploy,
    Retrieve,
}

/// In world units, which fit 16 bits on any map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place(pub u16, pub u16);

impl From<Point> for Place {
    fn from(point: Point) -> Self {
        let [x, y] = [point.x, point.y].map(|along| along.clamp(0, u16::MAX.into()) as u16);
        Self(x, y)
    }
}

impl From<Place> for Point {
    fn from(Place(x, y): Place) -> Self {
        Self::new(x.into(), y.into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Destination {
    Place(Place),
    Apple,
    Quest,
    /// The nearest of one's own.
    Guard,
}

impl From<Destination> for crate::engine::game::Goal {
    fn from(destination: Destination) -> Self {
        match destination {
            Destination::Place(place) => Self::Place(place.into()),
            Destination::Apple => Self::Apple,
            Destination::Quest => Self::Quest,
            Destination::Guard => Self::Guard,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Question {
    Rankings,
    Attacks,
    Diagnostics,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ToClient {
    Bye(Bye),
    Welcome(Welcome),
    Ping(Ping),
    /// One piece of the packed walls. The piece at offset 0 begins a new map.
    Walls {
        offset: u32,
        total: u32,
        bytes: Vec<u8>,
    },
    Quests(Vec<QuestSite>),
    /// Comes before the first update that shows this account's player or guard.
    Name(u32, Text),
    Update(Update),
    /// A post that is not live is from before the login.
    Post {
        channel: Channel,
        post: Post,
        is_live: bool,
    },
    Rankings(Rankings),
    Attacks(Vec<Attack>),
    Diagnostics(Vec<(Text, Text)>),
    Note(Text),
    MadeAdmin,
    /// Only ever in answer to `ChangePassword`.
    PasswordChanged,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bye {
    pub cause: Cause,
    pub text: Text,
}

/// Why the server ends a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Cause {
    Version,
    Garbage,
    TooLarge,
    Flood,
    Slow,
    Silent,
    Full,
    Crowded,
    NoGuests,
    NoAccount,
    WrongPassword,
    NameTaken,
    Unfit,
    TooManyFailures,
    TimeUp,
    Replaced,
    Kicked,
    ShuttingDown,
    Disk,
}

impl Cause {
    pub fn text(self) -> &'static str {
        match self {
            Self::Version => "the server speaks another version of the protocol",
            Self::Garbage => "a message made no sense",
            Self::TooLarge => "a message was too large",
            Self::Flood => "too many messages were sent",
            Self::Slow => "messages were read too slowly",
            Self::Silent => "nothing was sent for too long",
            Self::Full => "the server is full",
            Self::Crowded => "too many connections come from this address",
            Self::NoGuests => "the server takes no guests: it was started without --guests",
            Self::NoAccount => "no account has this name",
            Self::WrongPassword => "the password is wrong",
            Self::NameTaken => "this name is taken",
            Self::Unfit => "the name or the password is not allowed",
            Self::TooManyFailures => "too many logins from this address have failed. Wait a minute",
            Self::TimeUp => "today's time is used up. A new day begins at 00:00 UTC",
            Self::Replaced => "this account has logged in elsewhere",
            Self::Kicked => "the host has ended this connection",
            Self::ShuttingDown => "the server is shutting down",
            Self::Disk => "the server cannot write to its disk",
        }
    }

    /// Whether a client that was playing should try again by itself.
    pub fn passes(self) -> bool {
        matches!(self, Self::Slow | Self::Silent | Self::Full | Self::Crowded | Self::ShuttingDown)
    }

    pub fn because(self, text: &str) -> Bye {
        Bye { cause: self, text: text.into() }
    }
}

impl From<Cause> for Bye {
    fn from(cause: Cause) -> Self {
        cause.because(cause.text())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Welcome {
    pub key: u32,
    pub name: Text,
    pub is_admin: bool,
    pub tick_us: u32,
    /// The server's clock. Every time in the protocol is in seconds since 1970.
    pub time: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ping {
    /// For the pong. It cannot be known without reading all that came before it.
    pub nonce: u32,
    pub tick_us: u32,
    pub is_paused: bool,
    /// The round trip of the ping before.
    pub latency_us: Option<u32>,
    pub seconds_left: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QuestSite {
    pub centre: Place,
    pub radius: u32,
}

/// One tick's reply. Indexes are into the view as the update before left it, sorted by identity.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Update {
    pub frame: u64,
    /// The number of the latest order that has run, or 0.
    pub order: u32,
    pub speed: u8,
    /// The life in all of one's guards.
    pub guards: u32,
    pub is_flying: bool,
    pub changed: Vec<Displacement>,
    pub gone: Vec<u8>,
    pub new: Vec<EntityOnWire>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Displacement {
    pub index: u8,
    /// Added modulo 2^16.
    pub by: (i16, i16),
    pub amount: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EntityOnWire {
    pub identity: u32,
    pub at: Place,
    pub amount: u8,
    pub owner: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    Radio,
    News,
}

impl Channel {
    pub const ALL: [Self; 2] = [Self::Radio, Self::News];
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Post {
    pub time: u64,
    /// Empty for news.
    pub from: Text,
    pub text: Text,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rankings {
    pub age_ms: u32,
    pub people: u32,
    /// The strongest, and then the one who asked if that is not among them.
    pub rows: Vec<Rank>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rank {
    pub place: u32,
    pub name: Text,
    pub life: u8,
    pub guards: u32,
    pub is_away: bool,
}

/// A run of hits by one attacker on one target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attack {
    /// Of the latest hit.
    pub time: u64,
    pub attacker: Text,
    pub at: Place,
    pub on_guard: bool,
    #[serde(rename = "blows")]
    pub hits: u32,
    /// Negative if the attacker came off worse.
    pub lost: i32,
    pub destroyed: bool,
    /// Its victim has not been shown it before.
    pub is_new: bool,
}
