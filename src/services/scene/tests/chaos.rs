//! A scene that does everything at random. All that an aspect hears goes into all that it does, so any
//! difference in what it hears, or in the order, ends up in the state hash.

use super::{entity, open, registry, scene};
use crate::engine::world::Rng;
use crate::services::scene::value::hashed_text;
use crate::services::scene::*;

const NAMES: [&str; 4] = ["a", "b", "c", "d"];

struct Chaos(u64);

impl Chaos {
    fn hear(&mut self, text: &str, value: &Value) -> Outcome {
        self.0 = value.hashed(hashed_text(self.0, text));
        Ok(())
    }

    fn act(&mut self, context: &mut Context, rng: &mut Rng) -> Outcome {
        let entities: Vec<_> = context.entities().collect();
        let other = entities[rng.below(entities.len() as u32) as usize];
        let (name, number) = (NAMES[rng.below(4) as usize], Value::Int(rng.below(1000).into()));
        match rng.below(100) {
            0..45 => context.set(other, name, number),
            45..60 => self.hear(name, &context.get(other, name).unwrap_or_default()),
            60..64 => self.hear("position", &context.get(other, "position").unwrap_or_default()),
            64..70 => context.watch(other, name),
            70..76 => context.publish(name, number),
            76..79 => context.subscribe(["collision", name][rng.below(2) as usize]),
            79..82 => context.unsubscribe(name),
            82..85 => context.set(other, "impulse", Value::Vector([0.1, 1.0])),
            85..92 if entities.len() < 30 => context.spawn(thing(rng)).map(drop),
            92..95 if other.creator != 0 => context.despawn(other),
            95 if other.creator != 0 => context.detach(other, ["chaos", "physics"][rng.below(2) as usize]),
            96 if other.creator != 0 => context.attach(other, AspectSpec::of("chaos")),
            97 if context.entity().creator != 0 => Err("bad luck".into()),
            _ => Ok(()),
        }
    }
}

impl Aspect for Chaos {
    fn start(&mut self, context: &mut Context) -> Outcome {
        context.set_timer("act", 1 + u64::from(context.rng().below(2)), true)
    }

    fn stop(&mut self, context: &mut Context) -> Outcome {
        context.publish("a", context.get(context.entity(), "memory").unwrap_or_default())
    }

    fn timer(&mut self, context: &mut Context, _: &str) -> Outcome {
        let mut rng = context.rng().keyed(self.0);
        (0..4).try_for_each(|_| self.act(context, &mut rng))?;
        context.set(context.entity(), "memory", Value::Int(self.0.cast_signed()))
    }

    fn variable_set(&mut self, _: &mut Context, written: Written<'_>) -> Outcome {
        self.hear(written.name, written.value)
    }

    fn message(&mut self, _: &mut Context, message: &Message) -> Outcome {
        self.hear(&message.topic, &message.value)
    }

    fn snapshot(&self) -> Vec<u8> {
        self.0.to_le_bytes().into()
    }

    fn restore(&mut self, _: &mut Context, snapshot: &[u8]) -> Outcome {
        self.0 = u64::from_le_bytes(snapshot.try_into().unwrap());
        Ok(())
    }
}

fn thing(rng: &mut Rng) -> EntitySpec {
    let position = Value::Vector([f64::from(rng.below(40)) / 10.0, f64::from(rng.between(15, 50)) / 10.0]);
    entity("thing", &[("position", position)], &["chaos", "physics", "graphics"][rng.below(2) as usize..])
}

pub fn kinds() -> Registry {
    registry([Kind::new("chaos", |_| Ok(Box::new(Chaos(0))))])
}

pub fn description(seed: u64) -> Description {
    let floor = [("body", Value::text("fixed")), ("size", Value::Vector([50.0, 1.0]))];
    let founders = (0..5).map(|_| entity("founder", &[], &["chaos"]));
    Description { seed, ..scene(founders.chain([entity("floor", &floor, &["physics", "graphics"])])) }
}

/// Takes a step, with now and then an edit or a look from outside.
pub fn step(runner: &mut Runner) {
    runner.step();
    let founder = super::id(1 + runner.steps() as u32 % 5);
    match runner.steps() % 7 {
        0 => runner.edit(Edit::Set(founder, "b".into(), Value::Int(-1))).unwrap(),
        3 => {
            let seen = runner.variables(founder).into_iter().map(|(_, value)| value).collect();
            runner.edit(Edit::Publish("c".into(), Value::List(seen))).unwrap();
        }
        5 if runner.steps().is_multiple_of(3) => {
            let aspect = runner.aspects_of(founder).remove(0);
            runner.edit(Edit::Replace(aspect.id, aspect.spec)).unwrap();
        }
        _ => {}
    }
}

pub fn hash(seed: u64, steps: u64, mode: Mode) -> u64 {
    let mut runner = open(&description(seed), kinds(), mode);
    (0..steps).for_each(|_| step(&mut runner));
    assert!(runner.entities().len() > 10, "the scene has died down");
    runner.state_hash()
}

#[test]
fn a_scene_ends_the_same_each_time_and_on_services() {
    let hashes: Vec<_> = (0..6).map(|seed| hash(seed, 80, Mode::Standalone)).collect();
    assert_ne!(hashes[0], hashes[1]);
    for (seed, &expected) in (0..).zip(&hashes) {
        assert_eq!(hash(seed, 80, Mode::Services), expected, "seed {seed}");
    }
}

#[test]
fn the_graphics_service_ends_with_the_same_figures_however_much_it_skipped() {
    for seed in 0..6 {
        let [alone, served] = [Mode::Standalone, Mode::Services].map(|mode| {
            let mut runner = open(&description(seed), kinds(), mode);
            (0..60).for_each(|_| step(&mut runner));
            runner.state_hash();
            runner.figures()
        });
        assert!(alone.len() > 3);
        assert_eq!(alone, served, "seed {seed}");
    }
}
