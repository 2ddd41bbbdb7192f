//! Agents and crates, as a checkpoint stores them. The log needs none: their frames are worked out again.
//!
//! ```text
//! count, each agent:  x, y, the quarry's x and y, heading, alertness, whether hunting, fatigue (as a byte)
//! count, each crate:  x, y, speed along x and along y (as bytes)
//! ```

use super::bytes::{Decoded, Put, Reader};
use crate::engine::world::{Agent, Crate, Direction, PACK, PipelineEntities, Point};
use crate::limits;

pub fn put(out: &mut Vec<u8>, PipelineEntities { agents, crates }: &PipelineEntities) {
    out.number(agents.len() as u64);
    for &Agent { at, heading, alertness, quarry, is_hunting, fatigue } in agents {
        [at.x, at.y, quarry.x, quarry.y].into_iter().for_each(|it| out.number(it as u16));
        [heading as u8, alertness, is_hunting.into(), fatigue as u8]
            .into_iter()
            .for_each(|it| out.number(it));
    }
    out.number(crates.len() as u64);
    for Crate { at, velocity } in crates {
        [at.x, at.y].into_iter().for_each(|it| out.number(it as u16));
        [velocity.x, velocity.y].into_iter().for_each(|it| out.number(it as u8));
    }
}

pub fn read(reader: &mut Reader) -> Decoded<PipelineEntities> {
    let mut all = PipelineEntities::default();
    for _ in 0..reader.at_most((limits::PACKS * PACK) as u64)? {
        all.agents.push(Agent {
            at: place(reader)?,
            quarry: place(reader)?,
            heading: Direction::Right.turned(reader.at_most(3)? as u32),
            alertness: reader.number()?,
            is_hunting: reader.at_most(1)? == 1,
            fatigue: signed(reader)?,
        });
    }
    for _ in 0..reader.at_most(limits::CRATES as u64)? {
        let at = place(reader)?;
        all.crates.push(Crate { at, velocity: Point::new(signed(reader)?.into(), signed(reader)?.into()) });
    }
    Ok(all)
}

fn place(reader: &mut Reader) -> Decoded<Point> {
    Ok(Point::new(reader.number::<u16>()?.into(), reader.number::<u16>()?.into()))
}

fn signed(reader: &mut Reader) -> Decoded<i8> {
    reader.number().map(u8::cast_signed)
}
