//! Makes in a running scene the changes that were made to its file, and no others. A body that has
//! fallen stays where it is, unless its `position` is what was edited.

use crate::services::scene::{AspectSpec, Description, Edit, EntityId, EntitySpec, Runner, Value};
use std::collections::{HashMap, VecDeque};

/// `ids` holds the running entities for those of `old`, and afterwards for those of `new`.
/// Says whether all could be done without a restart.
pub fn apply(old: &Description, new: &Description, ids: &mut Vec<EntityId>, runner: &mut Runner) -> bool {
    let mut is_whole = (old.step_seconds, old.seed) == (new.step_seconds, new.seed);
    let old_ids = std::mem::take(ids);
    // Entities of one name are paired in their order.
    let mut unpaired: HashMap<&str, VecDeque<usize>> = HashMap::new();
    (old.entities.iter().enumerate())
        .for_each(|(index, entity)| unpaired.entry(&entity.name).or_default().push_back(index));
    let mut formers = Vec::new();
    for entity in &new.entities {
        let former = unpaired.get_mut(entity.name.as_str()).and_then(VecDeque::pop_front);
        let kept = former.filter(|&index| can_become(&old.entities[index], entity));
        if let (Some(index), None) = (former, kept) {
            _ = runner.edit(Edit::Despawn(old_ids[index]));
        }
        // Empty at first, since its variables may name entities that come later.
        let blank = EntitySpec { name: entity.name.clone(), ..EntitySpec::default() };
        let id = kept.map_or_else(|| runner.spawn(&blank), |index| Ok(old_ids[index]));
        is_whole &= id.is_ok();
        ids.push(id.unwrap_or(NOBODY));
        formers.push(kept.map_or(blank, |index| running(&old.entities[index], &old_ids)));
    }
    let mut removed: Vec<usize> = unpaired.into_values().flatten().collect();
    removed.sort_unstable();
    // A script may have removed it already.
    removed.into_iter().for_each(|index| _ = runner.edit(Edit::Despawn(old_ids[index])));
    let (old_scene, new_scene) = (running(&own_entity(old), &old_ids), running(&own_entity(new), ids));
    is_whole &= can_become(&old_scene, &new_scene) & change(EntityId::SCENE, &old_scene, &new_scene, runner);
    for ((&id, former), entity) in ids.iter().zip(&formers).zip(&new.entities) {
        is_whole &= change(id, former, &running(entity, ids), runner);
    }
    is_whole
}

/// Stands for an entity that could not be created.
const NOBODY: EntityId = EntityId { creator: 0, number: u32::MAX };

fn own_entity(scene: &Description) -> EntitySpec {
    EntitySpec { name: String::new(), variables: scene.variables.clone(), aspects: scene.aspects.clone() }
}

/// A variable can be neither removed nor given another type.
fn can_become(old: &EntitySpec, new: &EntitySpec) -> bool {
    let stays = |(name, value): &(String, Value)| {
        new.variables.iter().any(|new| new.0 == *name && new.1.type_name() == value.type_name())
    };
    old.variables.iter().all(stays)
}

/// The same entity, with the running ids in place of the file's.
fn running(entity: &EntitySpec, ids: &[EntityId]) -> EntitySpec {
    let mut entity = entity.clone();
    let parameters = entity.aspects.iter_mut().flat_map(|aspect| &mut aspect.parameters);
    entity.variables.iter_mut().chain(parameters).for_each(|(_, value)| renumber(value, ids));
    entity
}

fn renumber(value: &mut Value, ids: &[EntityId]) {
    match value {
        Value::Entity(id) if *id != EntityId::SCENE => *id = ids[id.number as usize - 1],
        Value::List(items) => items.iter_mut().for_each(|item| renumber(item, ids)),
        Value::Map(items) => items.iter_mut().for_each(|(_, item)| renumber(item, ids)),
        _ => {}
    }
}

/// An aspect that has only moved to another line goes on running.
fn is_same(one: &AspectSpec, other: &AspectSpec) -> bool {
    (&one.kind, &one.name, &one.parameters) == (&other.kind, &other.name, &other.parameters)
}

fn change(id: EntityId, old: &EntitySpec, new: &EntitySpec, runner: &mut Runner) -> bool {
    let changed = new.variables.iter().filter(|variable| !old.variables.contains(variable));
    let mut edits: Vec<Edit> =
        changed.map(|(name, value)| Edit::Set(id, name.clone(), value.clone())).collect();
    let (mut added, mut attached) = (new.aspects.clone(), runner.aspects_of(id));
    for aspect in &old.aspects {
        let running = attached.iter().position(|it| is_same(&it.spec, aspect)).map(|at| attached.remove(at));
        match added.iter().position(|new| is_same(new, aspect)) {
            Some(place) => drop(added.remove(place)),
            None => edits.extend(running.map(|running| Edit::Detach(running.id))),
        }
    }
    edits.extend(added.into_iter().map(|aspect| Edit::Attach(id, aspect)));
    edits.into_iter().map(|edit| runner.edit(edit)).filter(Result::is_err).count() == 0
}
