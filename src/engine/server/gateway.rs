//! How people reach the world: a gateway lets them in before each frame, and answers them after it.

use super::pool::Lanes;
use super::{Core, Server};
use crate::engine::game::{Game, Hit, Person, PersonKey, Sight, ViewBuffers};
use crate::engine::world::EntityId;

/// No call may wait for a network or a disk.
pub trait Gateway: Send + Sync {
    /// Comes just before each frame, and now and then while none runs. It applies `Change::People` and
    /// `Change::Orders`. A rewind, a restart or a crash can change who is in the world without a word.
    fn admit(&mut self, server: &mut Server, will_run: bool);
    /// In the admin stage, if any fell.
    fn take_hits(&mut self, game: &Game, hits: &[Hit]);
    /// In the reply stage, on the workers, once for each person who is not away. Whoever sits at the
    /// server's own window sees the whole world, and is left out.
    fn send(&self, _: &Game, _: &Person, _: &Sight) {}
    /// It is dropped after the `admit` in which this became true.
    fn is_closed(&self) -> bool {
        false
    }
}

impl Server {
    pub fn connect(&mut self, gateway: Box<dyn Gateway>) {
        self.core.gateways.push(gateway);
    }

    pub fn has_gateway(&self) -> bool {
        !self.core.gateways.is_empty()
    }

    /// Becomes another server. People's connections outlast the world that they were in.
    pub fn replace_with(&mut self, mut other: Self) {
        other.core.gateways.append(&mut self.core.gateways);
        *self = other;
    }

    /// Gives each gateway its turn.
    pub fn admit(&mut self, will_run: bool) {
        if self.failure.is_some() {
            return;
        }
        let mut gateways = std::mem::take(&mut self.core.gateways);
        gateways.retain_mut(|gateway| {
            gateway.admit(self, will_run);
            !gateway.is_closed()
        });
        gateways.append(&mut self.core.gateways);
        self.core.gateways = gateways;
    }

    /// Orders change nobody's next action but that of those who gave them.
    pub(super) fn follow_orders(&mut self) {
        let (game, mut view) = (&self.core.game, ViewBuffers::default());
        self.core.strategy.prepare(game.world());
        if self.needs_replies {
            return;
        }
        self.pool.lanes.each(|_, lane| {
            for request in &mut lane.requests {
                let player = request.player.id();
                if game.person_of(player).is_some_and(|person| person.order.is_some()) {
                    *request = game.next_action(player, &mut view);
                }
            }
        });
    }
}

impl Core {
    /// Comes after the frame's outcomes were taken in, and before it ends.
    pub(super) fn report_hits(&mut self, lanes: &Lanes) {
        if self.gateways.is_empty() {
            return;
        }
        let mut transfers = Vec::new();
        lanes.each(|_, lane| {
            transfers
                .extend(crate::engine::game::Transfer::all(&lane.log.outcomes, &lane.log.buffers.effects))
        });
        let hits = self.game.hits(&transfers);
        if !hits.is_empty() {
            self.gateways.iter_mut().for_each(|gateway| gateway.take_hits(&self.game, &hits));
        }
    }

    pub(super) fn send_updates(&self, assignment: &[u32], sight: &mut Sight) {
        if !self.gateways.is_empty() {
            assignment.iter().for_each(|&player| self.send_update(EntityId(player), sight));
        }
    }

    /// Tells whoever steers this player what it now sees. `sight` is only room to work in.
    pub(super) fn send_update(&self, player: EntityId, sight: &mut Sight) {
        if let Some(person) = self.game.person_of(player)
            && !person.is_away
            && person.key != PersonKey::LOCAL
        {
            self.game.look(player, sight);
            self.gateways.iter().for_each(|gateway| gateway.send(&self.game, person, sight));
        }
    }
}
