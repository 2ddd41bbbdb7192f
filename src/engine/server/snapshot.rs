//! The world as the window, pictures and files see it.

use super::{Server, describe_game};
use crate::engine::game::{Game, Guard, Person, PersonKey};
use crate::engine::probe::{AppleView, GuardView, Histograms, PeopleView, PersonView, PlayerView, Snapshot};

impl Server {
    /// Since the last switch of strategy or its settings.
    pub fn histograms(&self) -> Histograms {
        let mut sum = Histograms::default();
        self.pool.lanes.each(|_, lane| sum += &lane.log.histograms);
        sum
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            stats: self.last_stats.clone(),
            detail: self.last_detail.clone(),
            ..self.snapshot_of(&self.core.game, &self.core.threads_of)
        }
    }

    pub(super) fn snapshot_of(&self, game: &Game, threads_of: &[u8]) -> Snapshot {
        let mut options = self.core.options.clone();
        describe_game(game, &mut options);
        let mut entities = game.places().iter().zip(game.world().amounts());
        let players = game.players().iter().zip(threads_of).zip(entities.by_ref());
        let players = players.map(|((player, &thread), (&at, life))| PlayerView {
            at,
            life,
            speed: game.rules().speed_of(player.speed),
            heading: player.heading,
            thread,
        });
        Snapshot {
            frame: game.frame(),
            world_hash: game.hash(),
            options,
            strategy: self.core.info.view(self.core.options.threads),
            map: game.world().map.clone(),
            layout: game.world().tree.layout().clone(),
            floor: game.floor().clone(),
            players: players.collect(),
            apples: entities.map(|(&at, food)| AppleView { at, food }).collect(),
            people: people_in(game),
            pipeline_entities: game.pipeline_entities().cloned(),
            stats: None,
            detail: None,
            histograms: self.histograms(),
            audit: self.core.audit.clone(),
        }
    }
}

fn people_in(game: &Game) -> PeopleView {
    let sums = game.guards_by_owner();
    let persons = game.persons().iter().map(|&Person { key, player, is_away, .. }| PersonView {
        key: key.0,
        player,
        is_away,
        is_local: key == PersonKey::LOCAL,
        guards: sums.get(&key).copied().unwrap_or(0),
    });
    let standing = game.guards().iter().filter(|guard| guard.strength > 0);
    let guards = standing.map(|&Guard { square, owner, strength }| GuardView {
        square,
        strength,
        is_local: owner == PersonKey::LOCAL,
    });
    PeopleView { persons: persons.collect(), guards: guards.collect() }
}
