//! The fights of a frame that a person will want to hear of.

use crate::engine::game::{Game, Identity, PersonKey, Transfer};
use crate::engine::world::Point;

/// An attack on a person's player or guard in which life changed hands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hit {
    pub attacker: Identity,
    pub victim: PersonKey,
    /// The player's place, or the corner of the guard's square.
    pub at: Point,
    pub on_guard: bool,
    /// By the victim. Negative if the attacker came off worse.
    pub lost: i8,
    /// The last hit of those that ended a guard.
    pub destroyed: bool,
}

impl Game {
    /// `transfers` are the frame's. The frame must not have ended yet.
    pub fn hits(&self, transfers: &[Transfer]) -> Vec<Hit> {
        let (mut hits, mut retrieved) = (Vec::new(), Vec::new());
        for &Transfer { player, target, gained } in transfers {
            let guard =
                target.id().index().checked_sub(self.places().len()).map(|index| &self.guards()[index]);
            let victim =
                guard.map(|guard| guard.owner).or(self.person_of(target.id()).map(|person| person.key));
            let Some(victim) = victim else { continue };
            let (attacker, at, on_guard) = (self.identity(player), target.at(), guard.is_some());
            if attacker == Identity::Person(victim) {
                retrieved.extend((gained > 0).then_some(at));
            } else {
                let destroyed = on_guard && gained > 0 && self.world.amount(target.id()) == 0;
                hits.push(Hit { attacker, victim, at, on_guard, lost: gained, destroyed });
            }
        }
        // Which thread ran what must not show, and a guard ends once: by its owner's hand, if that took from it.
        hits.sort_by_key(|hit| (hit.victim, hit.attacker));
        let mut ended = retrieved;
        for hit in hits.iter_mut().rev().filter(|hit| hit.destroyed) {
            hit.destroyed = !ended.contains(&hit.at);
            ended.push(hit.at);
        }
        hits
    }
}
