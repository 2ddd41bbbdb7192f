//! A checkpoint's file: a `.full` one stands alone, and a `.delta` holds what changed since its parent.
//!
//! ```text
//! "SYNQCKPT", format (4 bytes), version of the rules (4 bytes)
//! epoch, step, the parent's step?
//! options (a blob of JSON), chosen depth?, whether races have damaged it
//! frame, world hash (word), players, apples, the ledger (4 words)
//! the map, against the parent's;  the map that bots know, against that
//! the frame at which they learn another?, and if so that map, against the first
//! number of records, each:  in a delta, records skipped;  the record (word)
//! sections, each:  its kind, its body (blob).  Kind 1 holds the people and their guards,
//!     and kind 2 the agents and crates
//! CRC-32 of all before it (4 bytes)
//! ```

use super::bytes::{self, Decoded, FORMAT, Put, Reader};
use super::folder::{Kind, Name};
use super::{map_bytes, people_bytes, pipeline_entity_bytes};
use crate::engine::game::{Game, Ledger, RULES_VERSION, Rules, Summary};
use crate::engine::server::{Server, Setup, check_options};
use crate::engine::world::Map;
use crate::limits;
use crate::services::formats;
use std::path::Path;
use std::sync::Arc;

const MAGIC: &[u8; 8] = b"SYNQCKPT";
/// A full checkpoint is followed by at most so many deltas.
pub const MOST_DELTAS: usize = 16;
const PEOPLE: u64 = 1;
const PIPELINE_ENTITIES: u64 = 2;
/// No world reaches this, and sums of such numbers cannot overflow.
const MOST_IN_LEDGER: u64 = 1 << 60;

/// All of a checkpoint but its records.
#[derive(Clone)]
pub struct Head {
    pub setup: Setup,
    pub summary: Summary,
    /// A sentence on each plug-in that it names and this program lacks.
    pub absent: Vec<String>,
}

/// The checkpoint that a delta follows.
pub struct Parent {
    pub step: u64,
    pub map: Arc<Map>,
}

/// A checkpoint with its deltas applied.
pub struct Image {
    pub head: Head,
    pub records: Vec<u64>,
    /// The full checkpoint that it rests on.
    pub base: Name,
    rules: u32,
}

pub enum Fault {
    Damaged(Name, String),
    /// It is sound, and of a format that a later release wrote.
    Newer(Name, u32),
}

pub fn encode(
    name: Name,
    head: &Head,
    parent: Option<&Parent>,
    records: impl ExactSizeIterator<Item = (usize, u64)>,
) -> Vec<u8> {
    let (Head { setup, summary, .. }, mut out) = (head, bytes::preamble(MAGIC));
    out.reserve(9 * records.len() + 4096);
    out.number(name.epoch);
    out.number(name.step);
    out.optional(parent.map(|parent| parent.step));
    out.blob(&serde_json::to_vec(&setup.options).expect("the options are plain values"));
    out.optional(setup.chosen_depth);
    out.number(setup.is_damaged);
    out.number(summary.frame);
    out.word(summary.hash);
    out.number(summary.players);
    out.number(summary.apples);
    let Ledger { brought, grown, hunger, lost_in_races } = summary.ledger;
    [brought, grown, hunger, lost_in_races].into_iter().for_each(|sum| out.word(sum.cast_unsigned()));
    map_bytes::put(&mut out, &summary.map, parent.map(|parent| &*parent.map));
    map_bytes::put(&mut out, &summary.known, Some(&summary.map));
    out.optional(summary.pending.as_ref().map(|(due, _)| *due));
    summary.pending.iter().for_each(|(_, map)| map_bytes::put(&mut out, map, Some(&summary.map)));
    out.number(records.len() as u64);
    let mut next = 0;
    for (index, record) in records {
        if parent.is_some() {
            out.number((index - std::mem::replace(&mut next, index + 1)) as u64);
        }
        out.word(record);
    }
    put_sections(&mut out, summary);
    out.seal();
    out
}

/// A part of the state that the world does not use has no section.
fn put_sections(out: &mut Vec<u8>, summary: &Summary) {
    let mut section = |kind: u64, put: &dyn Fn(&mut Vec<u8>)| {
        let mut body = Vec::new();
        put(&mut body);
        out.number(kind);
        out.blob(&body);
    };
    if !summary.people.persons.is_empty() {
        section(PEOPLE, &|body| people_bytes::put_people(body, &summary.people));
    }
    if let Some(pipeline_entities) = &summary.pipeline_entities {
        section(PIPELINE_ENTITIES, &|body| pipeline_entity_bytes::put(body, pipeline_entities));
    }
}

fn read_sections(reader: &mut Reader, summary: &mut Summary) -> Decoded<()> {
    while !reader.is_empty() {
        match (reader.number()?, &mut Reader(reader.blob()?)) {
            (PEOPLE, body) => summary.people = people_bytes::read_people(body)?,
            (PIPELINE_ENTITIES, body) => summary.pipeline_entities = Some(pipeline_entity_bytes::read(body)?),
            (kind, _) => return Err(format!("it has a section of the unknown kind {kind}")),
        }
    }
    Ok(())
}

/// Reads a checkpoint, and the ones that it rests on.
pub fn load(folder: &Path, name: Name) -> Result<Image, Fault> {
    load_within(folder, name, MOST_DELTAS)
}

fn load_within(folder: &Path, name: Name, most_deltas: usize) -> Result<Image, Fault> {
    let damaged = |cause: String| Fault::Damaged(name, cause);
    let file = read_file(folder, name).map_err(damaged)?;
    let mut reader = Reader(bytes::unseal(&file).ok_or_else(|| damaged("its checksum is wrong".into()))?);
    let versions = reader.preamble(MAGIC).map_err(damaged)?;
    if versions.format > FORMAT {
        return Err(Fault::Newer(name, versions.format));
    }
    let parent = match read_place(&mut reader, name).map_err(damaged)? {
        None => None,
        Some(_) if most_deltas == 0 => return Err(damaged("it rests on too many others".into())),
        Some(step) => {
            let [full, delta] = [Kind::Full, Kind::Delta].map(|kind| Name { step, kind, ..name });
            let parent =
                if delta.within(folder).exists() && !full.within(folder).exists() { delta } else { full };
            Some(load_within(folder, parent, most_deltas - 1)?)
        }
    };
    let mut head =
        read_head(&mut reader, parent.as_ref().map(|parent| &*parent.head.summary.map)).map_err(damaged)?;
    let base = parent.as_ref().map_or(name, |parent| parent.base);
    let records = read_records(&mut reader, parent.map(|parent| parent.records)).map_err(damaged)?;
    read_sections(&mut reader, &mut head.summary).map_err(damaged)?;
    Ok(Image { head, records, base, rules: versions.rules })
}

pub fn read_file(folder: &Path, name: Name) -> Decoded<Vec<u8>> {
    formats::read_bytes(&name.within(folder), limits::SAVE_FILE_BYTES).map_err(|error| match error {
        crate::error::Error::File { cause, .. } => cause,
        other => other.to_string(),
    })
}

/// Gives the parent's step.
fn read_place(reader: &mut Reader, name: Name) -> Decoded<Option<u64>> {
    let (epoch, step, parent): (_, _, Option<u64>) = (reader.number()?, reader.number()?, reader.optional()?);
    let kind = if parent.is_some() { Kind::Delta } else { Kind::Full };
    let written_as = Name { epoch, step, kind };
    if written_as == name { Ok(parent) } else { Err(format!("it was written as {written_as}")) }
}

fn read_head(reader: &mut Reader, parent_map: Option<&Map>) -> Decoded<Head> {
    let mut options = serde_json::from_slice(reader.blob()?)
        .map_err(|cause| format!("its options cannot be read: {cause}"))?;
    // A script that does not compile any more counts as absent.
    _ = crate::services::script::attach(&mut options);
    let absent = crate::engine::server::replace_absent(&mut options);
    check_options(&options).map_err(|error| error.to_string())?;
    let chosen_depth = reader.optional::<u32>()?.map(|depth| depth.min(limits::TREE_DEPTH));
    let setup = Setup { options, chosen_depth, is_damaged: reader.at_most(1)? == 1 };
    let (frame, hash) = (reader.at_most(limits::FRAMES)?, reader.word()?);
    let (players, apples) =
        (reader.at_most(limits::PLAYERS.into())? as u32, reader.at_most(limits::APPLES.into())? as u32);
    let mut sum = || {
        let sum = Some(reader.word()?.cast_signed()).filter(|sum| sum.unsigned_abs() < MOST_IN_LEDGER);
        sum.ok_or_else(|| "its ledger is out of range".to_owned())
    };
    let ledger = Ledger { brought: sum()?, grown: sum()?, hunger: sum()?, lost_in_races: sum()? };
    let map = Arc::new(map_bytes::read(reader, parent_map)?);
    let known = read_variant(reader, &map)?;
    let pending = match reader.optional()? {
        Some(due) => Some((due, read_variant(reader, &map)?)),
        None => None,
    };
    let (people, pipeline_entities) = Default::default();
    let summary =
        Summary { frame, hash, players, apples, ledger, people, pipeline_entities, map, known, pending };
    Ok(Head { setup, summary, absent })
}

/// A map that bots know of. It is mostly the actual one, and always on the same grid.
fn read_variant(reader: &mut Reader, actual: &Arc<Map>) -> Decoded<Arc<Map>> {
    match map_bytes::read(reader, Some(actual))? {
        map if map == **actual => Ok(actual.clone()),
        map if (map.bounds(), map.cell_size) == (actual.bounds(), actual.cell_size) => Ok(Arc::new(map)),
        _ => Err("its maps differ in size".into()),
    }
}

fn read_records(reader: &mut Reader, parent: Option<Vec<u64>>) -> Decoded<Vec<u64>> {
    let count = reader.at_most(u64::from(limits::PLAYERS + limits::APPLES))?;
    let Some(mut records) = parent else { return (0..count).map(|_| reader.word()).collect() };
    let mut rest = records.iter_mut();
    for _ in 0..count {
        let record = rest.nth(reader.number()?).ok_or("it changes a record that its parent lacks")?;
        *record = reader.word()?;
    }
    Ok(records)
}

impl Image {
    pub fn server(&self) -> Decoded<Server> {
        let Head { setup, summary, .. } = &self.head;
        let game =
            Game::from_records(summary, &self.records, Rules::of(&setup.options), setup.options.depth)?;
        if self.rules == RULES_VERSION && game.hash() != summary.hash {
            return Err("its world does not have the hash that was saved with it".into());
        }
        Server::resume(setup.clone(), game).map_err(|error| error.to_string())
    }
}
