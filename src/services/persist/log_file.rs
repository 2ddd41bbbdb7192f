//! A piece of the action log.
//!
//! ```text
//! file   "SYNQALOG", format (4 bytes), version of the rules (4 bytes), CRC-32 of these;  blocks
//! block  length (4 bytes), CRC-32 of the entries, CRC-32 of these 8 bytes;  entries
//! entry  step, kind, world hash after it? (0, or 1 and a word), body (blob)
//!
//! kind 0, a frame   runs of actions, each:  count, first ticket, actions
//!      1, a switch  JSON
//!      2, a map     against the map before it
//!      3, players who join   { x (word), y (word), life? }...
//!      4, players who leave  { id }...
//!      5, people who come and go, and 6, their orders:  see `people_bytes`
//! ```
//! A run is some of one worker's actions, whose tickets ascend. Sorting them is left to recovery,
//! which is rare. An action is a word of as few bytes as hold a player's id and 3 more bits: the id
//! below, and above it the tickets skipped since the action before. If those bits are all ones, a
//! number follows with the rest.
//!
//! A request follows from the state, which holds people's orders too, so its player's id is enough.
//! A reader stops at a kind that it does not know, and says so.

use super::bytes::{self, Decoded, Put, Reader, Versions};
use super::{map_bytes, people_bytes};
use crate::engine::game::Outcome;
use crate::engine::server::{Change, Newcomer};
use crate::engine::world::{EntityId, Map, Point};
use std::sync::Arc;

const MAGIC: &[u8; 8] = b"SYNQALOG";
const FILE_HEAD: usize = 20;
const BLOCK_HEAD: usize = 12;
const LEAST_GAP_BITS: u32 = 3;

pub const FRAME: u64 = 0;
const SWITCH: u64 = 1;
const MAP: u64 = 2;
const JOIN: u64 = 3;
const LEAVE: u64 = 4;
const PEOPLE: u64 = 5;
const ORDERS: u64 = 6;

pub struct Entry<'a> {
    pub step: u64,
    pub kind: u64,
    pub hash: Option<u64>,
    pub body: &'a [u8],
}

pub enum LoggedStep {
    /// The players, in the order in which their actions took effect.
    Frame(Vec<EntityId>),
    Change(Change),
}

/// How actions are packed in a world of so many players.
#[derive(Clone, Copy)]
struct Packing {
    id_bits: u32,
    width: usize,
    widest_gap: u64,
}

impl Packing {
    fn of(players: usize) -> Self {
        let id_bits = players.next_power_of_two().ilog2();
        let width = (id_bits + LEAST_GAP_BITS).div_ceil(8);
        Self { id_bits, width: width as usize, widest_gap: (1 << (8 * width - id_bits)) - 1 }
    }
}

/// Adds a run to a frame's body. Its tickets must ascend.
#[inline]
pub fn put_run(body: &mut Vec<u8>, players: usize, outcomes: &[Outcome], tickets: impl Iterator<Item = u64>) {
    let (Packing { id_bits, width, widest_gap }, mut tickets) = (Packing::of(players), tickets.peekable());
    let Some(mut next) = tickets.peek().copied() else { return };
    body.number(outcomes.len() as u64);
    body.number(next);
    for (outcome, ticket) in outcomes.iter().zip(tickets) {
        let gap = ticket - std::mem::replace(&mut next, ticket + 1);
        // A whole word and a step back is faster than a copy of unknown length.
        body.word(gap.min(widest_gap) << id_bits | u64::from(outcome.player.id().0));
        body.truncate(body.len() - (8 - width));
        if gap >= widest_gap {
            body.number(gap - widest_gap);
        }
    }
}

fn read_order(mut reader: Reader, players: usize) -> Decoded<Vec<EntityId>> {
    let (Packing { id_bits, width, widest_gap }, mut actions) =
        (Packing::of(players), Vec::with_capacity(players));
    while !reader.is_empty() {
        let (count, mut next) = (reader.at_most((players - actions.len()) as u64)?, reader.number::<u64>()?);
        for _ in 0..count {
            let word = reader.word_of(width)?;
            let gap = word >> id_bits;
            let ticket = next.saturating_add(gap + if gap == widest_gap { reader.number()? } else { 0 });
            actions.push((ticket, EntityId((word & ((1 << id_bits) - 1)) as u32)));
            next = ticket.saturating_add(1);
        }
    }
    actions.sort_by_key(|&(ticket, _)| ticket);
    Ok(actions.into_iter().map(|(_, id)| id).collect())
}

/// Writes a change's body and gives its kind, unless it starts another world.
pub fn put_change(body: &mut Vec<u8>, change: &Change, map_before: &Map) -> Option<u64> {
    match change {
        Change::Switch(switch) => serde_json::to_writer(body, switch).ok().map(|()| SWITCH),
        Change::SetMap(map) => {
            map_bytes::put(body, map, Some(map_before));
            Some(MAP)
        }
        Change::AddPlayers(newcomers) => {
            for Newcomer { at, life } in newcomers {
                [at.x, at.y].into_iter().for_each(|place| body.word(i64::from(place).cast_unsigned()));
                body.optional(*life);
            }
            Some(JOIN)
        }
        Change::RemovePlayers(ids) => {
            ids.iter().for_each(|id| body.number(id.0));
            Some(LEAVE)
        }
        Change::People(passages) => {
            passages.iter().for_each(|&passage| people_bytes::put_passage(body, passage));
            Some(PEOPLE)
        }
        Change::Orders(orders) => {
            orders.iter().for_each(|&order| people_bytes::put_order(body, order));
            Some(ORDERS)
        }
        Change::Restart | Change::Open(..) => None,
    }
}

impl<'a> Entry<'a> {
    pub fn put(&self, out: &mut Vec<u8>) {
        out.number(self.step);
        out.number(self.kind);
        out.number(self.hash.is_some());
        self.hash.into_iter().for_each(|hash| out.word(hash));
        out.blob(self.body);
    }

    pub fn read(reader: &mut Reader<'a>) -> Decoded<Self> {
        let (step, kind) = (reader.number()?, reader.number()?);
        let hash = if reader.at_most(1)? == 1 { Some(reader.word()?) } else { None };
        Ok(Self { step, kind, hash, body: reader.blob()? })
    }

    /// What it does to a world with this map and so many players.
    pub fn decode(&self, map: &Map, players: usize) -> Decoded<LoggedStep> {
        fn all<T>(mut reader: Reader, one: impl Fn(&mut Reader) -> Decoded<T>) -> Decoded<Vec<T>> {
            std::iter::from_fn(|| (!reader.is_empty()).then(|| one(&mut reader))).collect()
        }
        let mut reader = Reader(self.body);
        Ok(LoggedStep::Change(match self.kind {
            FRAME => return read_order(reader, players).map(LoggedStep::Frame),
            SWITCH => Change::Switch(
                serde_json::from_slice(self.body)
                    .map_err(|cause| format!("a switch cannot be read: {cause}"))?,
            ),
            MAP => Change::SetMap(Arc::new(map_bytes::read(&mut reader, Some(map))?)),
            JOIN => Change::AddPlayers(all(reader, |reader| {
                Ok(Newcomer {
                    at: Point::new(reader.word()? as i32, reader.word()? as i32),
                    life: reader.optional()?,
                })
            })?),
            LEAVE => Change::RemovePlayers(all(reader, |reader| reader.number().map(EntityId))?),
            PEOPLE => Change::People(all(reader, people_bytes::read_passage)?),
            ORDERS => Change::Orders(all(reader, people_bytes::read_order)?),
            kind => return Err(format!("it has an entry of kind {kind}, which a later SynQuake wrote")),
        }))
    }
}

pub fn file_head() -> Vec<u8> {
    let mut head = bytes::preamble(MAGIC);
    head.seal();
    head
}

/// Empties a block, but for the room that [`seal_block`] fills.
pub fn clear_block(block: &mut Vec<u8>) {
    block.clear();
    block.resize(BLOCK_HEAD, 0);
}

pub fn seal_block(block: &mut [u8]) {
    let (room, entries) = block.split_at_mut(BLOCK_HEAD);
    let mut head = [entries.len() as u32, crc32fast::hash(entries)].map(u32::to_le_bytes).concat();
    head.seal();
    room.copy_from_slice(&head);
}

/// What can be trusted of a file.
#[derive(Default)]
pub struct Contents<'a> {
    pub versions: Option<Versions>,
    /// The entries of each sound block.
    pub blocks: Vec<&'a [u8]>,
    /// Bytes at the end that a write never finished. A crash leaves such a tail, and it is no damage.
    pub torn_bytes: usize,
    pub is_damaged: bool,
}

pub fn contents(file: &[u8]) -> Contents<'_> {
    let (mut contents, mut rest) = (Contents::default(), file);
    while !rest.is_empty() {
        let head_bytes = if contents.versions.is_none() { FILE_HEAD } else { BLOCK_HEAD };
        let Some((head, after)) = rest.split_at_checked(head_bytes) else { break };
        let Some(head) = bytes::unseal(head) else {
            // After a power cut, a file can be longer than what reached it, and read as zeros there.
            contents.is_damaged |= rest.iter().any(|&byte| byte != 0);
            break;
        };
        if contents.versions.is_none() {
            (contents.versions, rest) = (Reader(head).preamble(MAGIC).ok(), after);
            continue;
        }
        let [length, sum] = [0, 1].map(|field| u32::from_le_bytes(head.as_chunks().0[field]));
        let Some((entries, after)) = after.split_at_checked(length as usize) else { break };
        if crc32fast::hash(entries) == sum {
            contents.blocks.push(entries);
        } else {
            contents.is_damaged = true;
        }
        rest = after;
    }
    Contents { torn_bytes: if contents.is_damaged { 0 } else { rest.len() }, ..contents }
}
