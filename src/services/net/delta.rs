//! A view as its changes from the one before. Both ends keep the same list, sorted by identity.
//!
//! The stream is reliable and in order, so nothing is acknowledged and nothing sent twice.

use super::protocol::{Displacement, EntityOnWire, Place, Update};
use crate::engine::game::{Identity, PersonKey, Seen};

/// An index is one byte.
const MOST_THINGS: usize = 256;

impl From<&Seen> for EntityOnWire {
    fn from(seen: &Seen) -> Self {
        let (identity, owner) = (seen.identity.to_bits(), seen.owner.map(|owner| owner.0));
        Self { identity, at: seen.at.into(), amount: seen.amount, owner }
    }
}

impl From<&EntityOnWire> for Seen {
    fn from(thing: &EntityOnWire) -> Self {
        let (identity, owner) = (Identity::from_bits(thing.identity), thing.owner.map(PersonKey));
        Self { identity, at: thing.at.into(), amount: thing.amount, owner }
    }
}

/// Sets the update's lists to what leads from one view to the other.
pub fn compare(before: &[EntityOnWire], after: &[EntityOnWire], update: &mut Update) {
    let Update { changed, gone, new, .. } = update;
    changed.clear();
    gone.clear();
    new.clear();
    let mut old = (0..=u8::MAX).zip(before).peekable();
    for thing in after {
        while let Some((index, _)) = old.next_if(|(_, old)| old.identity < thing.identity) {
            gone.push(index);
        }
        match old.next_if(|(_, old)| (old.identity, old.owner) == (thing.identity, thing.owner)) {
            Some((_, old)) if old == thing => {}
            Some((index, old)) => {
                let by = (thing.at.0.wrapping_sub(old.at.0) as i16, thing.at.1.wrapping_sub(old.at.1) as i16);
                changed.push(Displacement { index, by, amount: thing.amount });
            }
            None => new.push(*thing),
        }
    }
    gone.extend(old.map(|(index, _)| index));
}

/// `None` if the update does not fit the view, which is then of no more use.
pub fn apply(view: &mut Vec<EntityOnWire>, update: &Update) -> Option<()> {
    for &Displacement { index, by, amount } in &update.changed {
        let thing = view.get_mut(usize::from(index))?;
        thing.at = Place(thing.at.0.wrapping_add_signed(by.0), thing.at.1.wrapping_add_signed(by.1));
        thing.amount = amount;
    }
    let (mut gone, mut indexes) = (update.gone.iter().map(|&index| usize::from(index)).peekable(), 0..);
    view.retain(|_| indexes.next().and_then(|index| gone.next_if_eq(&index)).is_none());
    if gone.next().is_some() || view.len() + update.new.len() > MOST_THINGS {
        return None;
    }
    // Merges from the back, so that nothing is moved twice.
    let mut old = view.len();
    view.extend_from_slice(&update.new);
    for (smaller, thing) in update.new.iter().enumerate().rev() {
        while old > 0 && view[old - 1].identity > thing.identity {
            view[old + smaller] = view[old - 1];
            old -= 1;
        }
        view[old + smaller] = *thing;
    }
    view.is_sorted_by(|one, next| one.identity < next.identity).then_some(())
}
