//! A map under edit. Changes gather in an open step, such as a stroke, until it is committed as one
//! thing to undo. Tools need no undo code of their own: a step is the difference that it made.

use super::history::{History, Revision, UndoEntry};
use super::patch::{Patch, Side};
use super::roster::{Group, Order, Player, Roster};
use super::{Resize, Spot};
use crate::engine::world::{EntityId, Map, Quest};
use crate::limits;
use std::sync::Arc;

pub struct Editor {
    map: Arc<Map>,
    /// The scenario or file that the quests came from, until they are changed by hand.
    scenario: Option<String>,
    roster: Roster,
    history: History,
    open: Option<OpenUndoEntry>,
}

struct OpenUndoEntry {
    label: &'static str,
    map_before: Arc<Map>,
    scenario_before: Option<String>,
    shift: Spot,
    added: Group,
    removed: Group,
}

impl Editor {
    pub fn new(map: Arc<Map>, scenario: Option<String>) -> Self {
        Self::with_budget(map, scenario, limits::UNDO_BYTES)
    }

    pub(super) fn with_budget(map: Arc<Map>, scenario: Option<String>, bytes: usize) -> Self {
        Self { map, scenario, roster: Roster::default(), history: History::new(bytes), open: None }
    }

    /// Whoever keeps a clone can tell by [`Arc::ptr_eq`] that the map has not changed.
    pub fn map(&self) -> &Arc<Map> {
        &self.map
    }

    pub fn scenario(&self) -> Option<&str> {
        self.scenario.as_deref()
    }

    /// Changes the map within the open step. If none is open, one of this name is opened.
    pub fn change(&mut self, label: &'static str, edit: impl FnOnce(&mut Map)) {
        let mut map = Map::clone(&self.map);
        edit(&mut map);
        if map != *self.map {
            self.open_step(label);
            self.scenario.take_if(|_| map.quests != self.map.quests);
            self.map = Arc::new(map);
        }
    }

    /// Changes the map in a step of its own.
    pub fn perform(&mut self, label: &'static str, edit: impl FnOnce(&mut Map)) {
        self.commit();
        self.change(label, edit);
        self.commit();
    }

    pub fn resize(&mut self, resize: &Resize, name: &str) {
        self.commit();
        self.open_step("resize").shift = resize.shift(&self.map.clone());
        self.change("resize", |map| *map = Map { name: name.into(), ..resize.apply(map) });
        self.commit();
    }

    /// Puts the quests of a scenario or file in place of the map's, within the open step.
    pub fn set_quests(&mut self, scenario: Option<String>, quests: Vec<Quest>) {
        self.open_step("switch of quests");
        self.change("switch of quests", |map| map.quests = quests);
        self.scenario = scenario;
    }

    pub fn add_players(&mut self, players: impl IntoIterator<Item = Player>) {
        let group: Group = players.into_iter().map(|player| (self.roster.new_tag(), player)).collect();
        self.roster.admit(&group);
        self.open_step("new players").added.extend(group);
    }

    /// Each comes with how it is now, which is how an undo brings it back.
    pub fn remove_players(&mut self, players: impl IntoIterator<Item = (EntityId, Player)>) {
        let tagged = players.into_iter().filter_map(|(id, player)| Some((self.roster.tag_of(id)?, player)));
        let group: Group = tagged.collect();
        self.roster.dismiss(&group);
        self.open_step("removal of players").removed.extend(group);
    }

    /// Tells how many players the server has, once it has followed every order.
    pub fn recount_players(&mut self, count: usize) {
        self.roster.recount(count);
    }

    pub fn take_orders(&mut self) -> Vec<Order> {
        self.roster.take_orders()
    }

    fn open_step(&mut self, label: &'static str) -> &mut OpenUndoEntry {
        self.open.get_or_insert_with(|| OpenUndoEntry {
            label,
            map_before: self.map.clone(),
            scenario_before: self.scenario.clone(),
            shift: Spot::default(),
            added: Group::new(),
            removed: Group::new(),
        })
    }

    /// Closes the open step. One that changed nothing leaves no trace.
    pub fn commit(&mut self) {
        let Some(OpenUndoEntry { label, map_before, scenario_before, shift, added, removed }) =
            self.open.take()
        else {
            return;
        };
        let patch = (map_before != self.map).then(|| Patch::between(&map_before, &self.map, shift));
        if patch.is_some() || scenario_before != self.scenario || added.len() + removed.len() > 0 {
            self.history.push(UndoEntry {
                label,
                patch,
                scenario: [scenario_before, self.scenario.clone()],
                added,
                removed,
            });
        }
    }

    /// Takes back the open step.
    pub fn cancel(&mut self) {
        if let Some(step) = self.open.take() {
            (self.map, self.scenario) = (step.map_before, step.scenario_before);
            self.roster.admit(&step.removed);
            self.roster.dismiss(&step.added);
        }
    }

    /// Whether there was anything to undo.
    pub fn undo(&mut self) -> bool {
        self.travel(Side::Before)
    }

    pub fn redo(&mut self) -> bool {
        self.travel(Side::After)
    }

    fn travel(&mut self, side: Side) -> bool {
        self.commit();
        let step = if side == Side::Before { self.history.step_back() } else { self.history.step_forward() };
        let Some(step) = step else { return false };
        if let Some(patch) = &step.patch {
            patch.apply(Arc::make_mut(&mut self.map), side);
        }
        self.scenario.clone_from(&step.scenario[side as usize]);
        let (coming, going) =
            if side == Side::Before { (&step.removed, &step.added) } else { (&step.added, &step.removed) };
        self.roster.admit(coming);
        self.roster.dismiss(going);
        true
    }

    /// Goes back, or forward, to `revision` because what came since was refused.
    pub fn return_to(&mut self, revision: Revision) {
        self.cancel();
        while self.history.revision() > revision && self.undo() {}
        while self.history.revision() < revision && self.redo() {}
    }

    /// `None` while a step is open.
    pub fn revision(&self) -> Option<Revision> {
        self.open.is_none().then(|| self.history.revision())
    }

    pub fn undo_label(&self) -> Option<&'static str> {
        self.open.as_ref().map(|step| step.label).or(self.history.last_done().map(|step| step.label))
    }

    pub fn redo_label(&self) -> Option<&'static str> {
        self.history.next_undone().map(|step| step.label)
    }

    /// The memory that undo and redo hold.
    pub fn history_bytes(&self) -> usize {
        self.history.bytes()
    }
}
