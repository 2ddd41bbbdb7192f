//! The crates' two steps: each one's contacts are found, and those that have any go on to their response.

use super::Slot;
use crate::engine::game::{BroadPhase, Contacts, Game};
use crate::engine::world::Crate;
use crate::runtime::primitives::{lock, past_poison};

#[derive(Default)]
pub struct Collisions {
    broad_phase: BroadPhase,
    drafts: Vec<Slot<Draft>>,
}

#[derive(Clone, Copy)]
enum Draft {
    Untested,
    Touching(Contacts),
    Moved(Crate),
}

impl Collisions {
    pub fn begin(&mut self, crates: &[Crate]) {
        self.broad_phase.fill(crates);
        self.drafts.clear();
        self.drafts.resize_with(crates.len(), || Slot::new(Draft::Untested));
    }

    pub fn len(&self) -> usize {
        self.drafts.len()
    }

    pub fn find_contacts(&self, game: &Game, index: usize) -> bool {
        let map = &game.world().map;
        let draft = match self.broad_phase.contacts(map, index) {
            Contacts::NONE => Draft::Moved(self.broad_phase.respond(map, index, Contacts::NONE)),
            contacts => Draft::Touching(contacts),
        };
        *lock(&self.drafts[index]) = draft;
        matches!(draft, Draft::Touching(_))
    }

    pub fn respond(&self, game: &Game, index: usize) {
        let mut draft = lock(&self.drafts[index]);
        if let Draft::Touching(contacts) = *draft {
            *draft = Draft::Moved(self.broad_phase.respond(&game.world().map, index, contacts));
        }
    }

    pub fn commit(&mut self, crates: &mut [Crate]) {
        for (it, draft) in crates.iter_mut().zip(&mut self.drafts) {
            let Draft::Moved(moved) = *past_poison(draft.get_mut()) else {
                panic!("the scheduler left a crate unfinished")
            };
            *it = moved;
        }
    }
}
