//! People, their guards and their orders, as checkpoints and the log store them.
//!
//! ```text
//! people   count, each:  key, player, whether away, order?;  count, each:  x, y, owner's key, strength
//! order    one number: the heading in bits 0 and 1, the intent in 2 to 4, and the stride above
//! passage  kind (enter, park, leave, release, take over), key, and for the last the player
//! ```

use super::bytes::{Decoded, Put, Reader};
use crate::engine::game::{Guard, Intent, Order, Passage, People, Person, PersonKey};
use crate::engine::world::{Direction, EntityId, Point, Square};

fn packed(Order { heading, stride, intent }: Order) -> u16 {
    u16::from(stride) << 5 | (intent as u16) << 2 | heading as u16
}

fn unpacked(bits: u16) -> Decoded<Order> {
    let intent = *Intent::ALL.get(usize::from(bits >> 2 & 7)).ok_or("it holds an order of no known kind")?;
    Ok(Order { heading: Direction::Right.turned(u32::from(bits & 3)), stride: (bits >> 5) as u8, intent })
}

pub fn put_people(out: &mut Vec<u8>, People { persons, guards }: &People) {
    out.number(persons.len() as u64);
    for person in persons {
        [person.key.0, person.player.0, person.is_away.into()].into_iter().for_each(|it| out.number(it));
        out.optional(person.order.map(packed));
    }
    out.number(guards.len() as u64);
    for Guard { square, owner, strength } in guards {
        let Point { x, y } = square.corner();
        [x as u32, y as u32, owner.0, (*strength).into()].into_iter().for_each(|it| out.number(it));
    }
}

pub fn read_people(reader: &mut Reader) -> Decoded<People> {
    let mut people = People::default();
    for _ in 0..reader.number::<u32>()? {
        people.persons.push(Person {
            key: PersonKey(reader.number()?),
            player: EntityId(reader.number()?),
            is_away: reader.at_most(1)? == 1,
            order: reader.optional()?.map(unpacked).transpose()?,
        });
    }
    for _ in 0..reader.number::<u32>()? {
        let square = Square::at(Point::new(reader.number::<u16>()?.into(), reader.number::<u16>()?.into()));
        people.guards.push(Guard { square, owner: PersonKey(reader.number()?), strength: reader.number()? });
    }
    Ok(people)
}

pub fn put_order(out: &mut Vec<u8>, (key, order): (PersonKey, Order)) {
    out.number(key.0);
    out.number(packed(order));
}

pub fn read_order(reader: &mut Reader) -> Decoded<(PersonKey, Order)> {
    Ok((PersonKey(reader.number()?), unpacked(reader.number()?)?))
}

pub fn put_passage(out: &mut Vec<u8>, passage: Passage) {
    let (kind, key, player) = match passage {
        Passage::Enter(key) => (0, key, None),
        Passage::Park(key) => (1, key, None),
        Passage::Leave(key) => (2, key, None),
        Passage::Release(key) => (3, key, None),
        Passage::TakeOver(key, player) => (4, key, Some(player.0)),
    };
    [kind, key.0].into_iter().chain(player).for_each(|number| out.number(number));
}

pub fn read_passage(reader: &mut Reader) -> Decoded<Passage> {
    let (kind, key) = (reader.at_most(4)?, PersonKey(reader.number()?));
    Ok(match kind {
        0 => Passage::Enter(key),
        1 => Passage::Park(key),
        2 => Passage::Leave(key),
        3 => Passage::Release(key),
        _ => Passage::TakeOver(key, EntityId(reader.number()?)),
    })
}
