//! The game's part of the reply stage: each player's view, and its next action.
//!
//! Players go through it in batches, one step at a time. A step's loads and arithmetic for several players then
//! overlap in the processor, where a bot's unpredictable branches would have made each wait for the last.

use super::surroundings::Surroundings;
use super::{Game, Request};
use crate::engine::world::{Entity, EntityId, SeenList, ViewIndex};
use fearless_simd::dispatch;

/// Small enough that a crowd's views are still in the cache when the bots read them.
const BATCH: usize = 16;

/// What a worker keeps to build views. It must be [cleared](Self::clear) whenever the world has changed.
#[derive(Default)]
pub struct ViewBuffers {
    pub index: ViewIndex,
    views: Views,
}

impl ViewBuffers {
    pub fn clear(&mut self) {
        self.index.clear();
    }
}

/// The views of several players, end to end.
#[derive(Default)]
pub struct Views {
    seen: SeenList,
    viewers: Vec<Viewer>,
    surroundings: Vec<Surroundings>,
}

#[derive(Clone, Copy)]
struct Viewer {
    player: Entity,
    life: u8,
    /// Its part of the list.
    start: u32,
    end: u32,
}

impl Views {
    pub fn players(&self) -> impl Iterator<Item = EntityId> {
        self.viewers.iter().map(|viewer| viewer.player.id())
    }
}

impl Game {
    /// Adds each player's next action to `requests`. Gives the sum of the views' lengths.
    pub fn next_actions(
        &self,
        players: &[u32],
        buffers: &mut ViewBuffers,
        requests: &mut Vec<Request>,
    ) -> usize {
        let mut seen = 0;
        for batch in players.chunks(BATCH) {
            self.build_views(batch.iter().copied().map(EntityId), &mut buffers.views, &mut buffers.index);
            requests.extend(self.choose_actions(&mut buffers.views));
            seen += buffers.views.seen.len();
        }
        seen
    }

    pub fn next_action(&self, id: EntityId, buffers: &mut ViewBuffers) -> Request {
        self.build_views(std::iter::once(id), &mut buffers.views, &mut buffers.index);
        self.choose_actions(&mut buffers.views).next().expect("there is one view")
    }

    pub fn build_views(
        &self,
        players: impl Iterator<Item = EntityId>,
        views: &mut Views,
        index: &mut ViewIndex,
    ) {
        let player = |id: EntityId| Entity::new(id, self.state.places[id.index()]);
        views.viewers.clear();
        views.viewers.extend(players.map(|id| Viewer {
            player: player(id),
            life: self.world.settled_amount(id),
            start: 0,
            end: 0,
        }));
        self.fill_views(views, index);
    }

    fn fill_views(&self, Views { seen, viewers, .. }: &mut Views, index: &mut ViewIndex) {
        let sight = self.state.rules.workload.sight as i32;
        seen.clear();
        dispatch!(self.world.tree.vector_path().0, simd => for viewer in viewers {
            viewer.start = seen.len() as u32;
            index.add_view(simd, &self.world, viewer.player, sight, seen);
            viewer.end = seen.len() as u32;
        });
    }

    pub fn choose_actions(&self, views: &mut Views) -> impl Iterator<Item = Request> {
        let Views { seen, viewers, surroundings } = views;
        let seen = &*seen;
        let view_of = move |viewer: &Viewer| seen.view(viewer.start as usize..viewer.end as usize);
        surroundings.clear();
        dispatch!(self.world.tree.vector_path().0, simd => for viewer in &*viewers {
            surroundings.push(Surroundings::of(simd, view_of(viewer), viewer.player.at(), viewer.life));
        });
        let rng = self.state.frame_rng();
        viewers
            .iter()
            .zip(&*surroundings)
            .map(move |(viewer, around)| self.choose(viewer.player.id(), view_of(viewer), around, rng))
    }
}
