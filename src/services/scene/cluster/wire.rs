//! What the host and a node say to each other.
//!
//! A message is the three bytes `SQN`, a byte with the format's version, and a `ToNode` or a `ToHost` in
//! postcard's encoding. Only those first four bytes are the same in every version.

use crate::limits;
use crate::services::scene::aspect_set::Saved;
use crate::services::scene::effects::{Change, Effects, News, Write};
use crate::services::scene::id::VariableId;
use crate::services::scene::world::{Stamp, World};
use crate::services::scene::{AspectId, Asset, Message, NodeId, Offer, Value};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const MAGIC: [u8; 3] = *b"SQN";
const VERSION: u8 = 1;
/// Two releases may simulate differently, even if they share a format.
pub const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// `N` is `News`, or on the sending side an `Extract` of it.
#[derive(Debug, Serialize, Deserialize)]
pub enum ToNode<N = News> {
    Hello {
        release: String,
        challenge: [u8; 32],
    },
    /// The world as the next step's aspects will see it.
    Welcome {
        node: NodeId,
        is_eager: bool,
        world: Box<World>,
    },
    StepRequest(StepRequest<N>),
    /// Within a step: `asker` has begun to read a variable that this node writes.
    Ask {
        asker: NodeId,
        variable: VariableId,
    },
    /// Between steps: the values that this node holds, of these variables or of all.
    Peek(Option<Vec<VariableId>>),
    Fetched(Stamped),
    Loaded(Result<Asset, String>),
    Listed(Result<Vec<String>, String>),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct StepRequest<N> {
    /// Without the node's own writes, which it has kept.
    pub news: N,
    /// Values to take in with the news. The protocol allows them, though a host that winds back has none to send.
    pub repairs: Vec<Stamped>,
    pub adopted: Vec<Saved>,
    /// To be given up after this step. Sorted.
    pub release: Vec<AspectId>,
    /// Aspects are about to move, and their next node must hear of every write.
    pub sends_all: bool,
    pub wants_snapshot: bool,
}

/// One node's share of the news. It is encoded just as `News` is.
#[derive(Serialize)]
pub struct Extract<'a> {
    pub writes: Vec<&'a Write>,
    pub changes: &'a [Change],
    pub messages: Vec<&'a Message>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ToHost {
    Offer {
        offer: Offer,
        proof: Vec<u8>,
    },
    Refusal(String),
    Done(Done),
    /// The first read of a variable that another node writes.
    Fetch(VariableId),
    /// To `Ask`: the value before this step, and this step's writes that `Done` left out.
    Answer {
        asker: NodeId,
        held: Stamped,
        late: Vec<Write>,
    },
    Peeked(Vec<Stamped>),
    Load(String),
    List(String),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Done {
    pub effects: Effects,
    /// The variables that it began to read in this step.
    pub reads: Vec<VariableId>,
    pub topics: Vec<String>,
    pub released: Vec<Saved>,
    pub snapshot: Option<Snapshot>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Snapshot {
    pub aspects: Vec<Saved>,
    /// Those that only this node knows.
    pub values: Vec<Stamped>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamped {
    pub variable: VariableId,
    pub stamp: Stamp,
    pub value: Value,
}

impl Stamped {
    pub fn of(world: &World, variable: VariableId) -> Option<Self> {
        let slot = world.slots.get(variable.index())?;
        Some(Self { variable, stamp: slot.stamp, value: slot.value.clone() })
    }

    pub fn offer_to(&self, world: &mut World) {
        world.offer(self.variable, self.stamp, &self.value);
    }
}

/// `expected_bytes` only saves growing the buffer.
pub fn encode(message: &impl Serialize, expected_bytes: usize) -> Result<Vec<u8>, String> {
    let (whole, mut bytes) = ((MAGIC, VERSION, message), vec![0; expected_bytes + 64]);
    // Filling a slice is quicker than growing a vector.
    match postcard::to_slice(&whole, &mut bytes).map(|used| used.len()) {
        Ok(length) => bytes.truncate(length),
        Err(_) => bytes = postcard::to_stdvec(&whole).map_err(|error| error.to_string())?,
    }
    within_limit(&bytes).map(|()| bytes)
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    within_limit(bytes)?;
    match bytes.strip_prefix(&MAGIC) {
        Some([VERSION, body @ ..]) => match postcard::take_from_bytes(body) {
            Ok((message, [])) => Ok(message),
            _ => Err("it sent a message that cannot be read".into()),
        },
        Some([other, ..]) => {
            Err(format!("the two ends speak versions {other} and {VERSION} of the protocol"))
        }
        _ => Err("it is not a SynQuake node".into()),
    }
}

fn within_limit(bytes: &[u8]) -> Result<(), String> {
    if bytes.len() > limits::NODE_MESSAGE_BYTES {
        return Err(format!(
            "a message between nodes may have {} MiB at most",
            limits::NODE_MESSAGE_BYTES >> 20
        ));
    }
    Ok(())
}
