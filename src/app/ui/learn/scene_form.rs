//! Placing the stepper's players and apples by hand.

use crate::app::learn::stepper::{Actor, Scene};
use crate::app::ui::{style, widgets, words};
use crate::engine::world::{Direction, MAX_FOOD, MAX_LIFE, Point};
use crate::limits;
use egui::{DragValue, Ui};

/// As [`Actor::KINDS`], without the generated one.
const THEN: [&str; 4] = ["moves", "eats", "attacks", "shoots"];

/// The nearest place to the middle at which the scene has room for one more.
fn free_place(scene: &Scene) -> Point {
    let taken = Vec::from_iter(scene.actors.iter().map(|it| it.at).chain(scene.apples.iter().map(|it| it.0)));
    let mut places = [11, 4, 18].into_iter().flat_map(|y| [26, 16, 36, 6].map(|x| Point::new(x, y)));
    places.find(|at| taken.iter().all(|other| !other.body().grown(2).overlaps(at.body()))).unwrap_or_default()
}

pub fn show(scene: &mut Scene, ui: &mut Ui) {
    widgets::note(ui, "Drag players and apples in the picture. Each player moves, and may then act.");
    let (mut removed, has_several) = (None, scene.actors.len() > 1);
    for (thread, actor) in scene.actors.to_mut().iter_mut().enumerate() {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            ui.label(widgets::bold(format!("Player {thread}")).color(style::palette(ui).thread(thread)));
            if widgets::button(ui, words::direction(actor.heading), "Turn it") {
                actor.heading = actor.heading.turned(1);
            }
            ui.add(DragValue::new(&mut actor.stride).range(0..=40).prefix("by "))
                .on_hover_text("How far it moves");
            let kind = Actor::KINDS.iter().position(|&kind| kind == actor.kind).unwrap_or(0);
            if widgets::button(ui, *THEN.get(kind).unwrap_or(&"several"), "What it does after its move") {
                actor.kind = Actor::KINDS[(kind + 1) % THEN.len()];
            }
            ui.add(DragValue::new(&mut actor.life).range(1..=MAX_LIFE).prefix("life "));
            removed =
                removed.or((has_several && widgets::button(ui, "×", "Remove this player")).then_some(thread));
        });
    }
    removed.map(|thread| scene.actors.to_mut().remove(thread));
    ui.horizontal_wrapped(|ui| {
        let at = free_place(scene);
        if scene.actors.len() < limits::STEPPED_THREADS
            && widgets::button(ui, "Add a player", "With a thread of its own")
        {
            scene.actors.to_mut().push(Actor::walking(at.x, at.y, Direction::Left, 8));
        }
        if scene.apples.len() < limits::STEPPED_THREADS
            && widgets::button(ui, "Add an apple", "Something to eat")
        {
            scene.apples.to_mut().push((at, MAX_FOOD));
        }
        if !scene.apples.is_empty() && widgets::button(ui, "Remove an apple", "The last one") {
            scene.apples.to_mut().pop();
        }
        ui.add(DragValue::new(&mut scene.depth).range(0..=Scene::DEEPEST).speed(0.05).prefix("tree depth "))
            .on_hover_text("Each level doubles the leaves");
    });
}

/// Moves whatever is at `from` to `to`, if there is room.
pub fn dragged(scene: &Scene, from: Point, to: Point) -> Option<Scene> {
    let mut moved = scene.clone();
    let places = moved
        .actors
        .to_mut()
        .iter_mut()
        .map(|it| &mut it.at)
        .chain(moved.apples.to_mut().iter_mut().map(|it| &mut it.0));
    *places.min_by_key(|at| at.steps_to(from)).filter(|at| at.steps_to(from) <= 4)? = to;
    (moved != *scene && moved.check().is_ok()).then_some(moved)
}
