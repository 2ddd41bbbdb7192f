//! A lesson as a file that needs no other, and that its author can go on editing by hand.

use super::world::{OptionValues, changes};
use super::{Demonstration, Lesson, Step, Task, VERSION};
use crate::engine::config::{Choice, Options, Role};
use crate::engine::world::Scenario;
use crate::services::formats;
use crate::services::formats::BuiltInMap;
use serde::Serialize;
use serde_json::Value;
use std::path::Path;

pub fn as_toml(lesson: &Lesson) -> String {
    let mut text = format!("format = {VERSION}\ntitle = {}\n", value(&lesson.title));
    text.extend(lesson.speed.map(|speed| format!("speed = {speed}\n")));
    text.extend(lesson.stop_at.map(|frame| format!("stop_at = {frame}\n")));
    let mut scripts = Vec::new();
    for step in &lesson.steps {
        text += &step_keys(step, &mut scripts);
    }
    if !scripts.is_empty() {
        text += "\n[scripts]\n";
        text.extend(scripts.iter().map(|(name, script)| format!("{} = {}\n", value(name), value(script))));
    }
    if let Some(step) = lesson.steps.iter().find(|step| !is_built_in(step)) {
        text += &format!("\n[map]\n{}", formats::native_map_keys(&step.map, "map."));
    }
    text
}

/// Whether the lesson's one map of its own would be lost, because two steps have different ones.
pub fn has_two_maps(lesson: &Lesson) -> bool {
    let own = Vec::from_iter(lesson.steps.iter().filter(|step| !is_built_in(step)));
    own.windows(2).any(|pair| pair[0].map != pair[1].map)
}

fn value(value: &impl Serialize) -> toml::Value {
    toml::Value::try_from(value).expect("a lesson is made of plain values")
}

/// `scripts` gathers the texts, each under a name of its own.
fn step_keys(step: &Step, scripts: &mut Vec<(String, String)>) -> String {
    let mut text = "\n[[step]]\n".to_owned();
    for (key, prose) in
        [("text", &step.text), ("try", &step.to_try)].into_iter().filter(|it| !it.1.is_empty())
    {
        text += &format!("{key} = {}\n", value(prose));
    }
    text += &format!("overlays = {}\n", value(&Vec::from_iter(step.overlays.iter().map(Choice::name))));
    text.extend(
        step.camera.map(|it| format!("camera = {}\n", value(&[it.min.x, it.min.y, it.width(), it.height()]))),
    );
    text.extend(step.is_paused.then_some("paused = true\n"));
    text.extend((step.settle > 0).then(|| format!("settle = {}\n", step.settle)));
    if !step.options.placed.is_empty() {
        let players =
            step.options.placed.iter().map(|it| format!("    [{}, {}, {}],\n", it.x, it.y, it.life));
        text += &format!("placed = [ # x, y, life\n{}]\n", players.collect::<String>());
    }
    let table = |name: &str, keys: toml::Value| {
        let lines = keys.as_table().into_iter().flatten().map(|(key, value)| format!("{key} = {value}\n"));
        format!("\n[step.{name}]\n{}", lines.collect::<String>())
    };
    text += &match &step.stepper {
        None => String::new(),
        Some(Demonstration::Preset(name)) => format!("stepper = \"{name}\"\n"),
        Some(Demonstration::Scene(scene)) => table("stepper", value(scene)),
    };
    text.extend(step.task.as_ref().map(|task| match task {
        Task::Question(question) => table("question", value(question)),
        Task::Goal(goal) => table("goal", value(goal)),
        Task::Prediction(prediction) => {
            let words = super::Prediction { change: OptionValues::new(), ..prediction.clone() };
            let mut keys = value(&words);
            keys.as_table_mut().map(|keys| keys.remove("change"));
            table("prediction", keys)
                + "\n[step.prediction.change]\n"
                + &option_lines(prediction.change.clone())
        }
    }));
    text + "\n[step.options]\n" + &option_lines(options_of(step, scripts))
}

/// The threads are always named, since their default depends on the machine.
fn options_of(step: &Step, scripts: &mut Vec<(String, String)>) -> OptionValues {
    let mut values = changes(&Options::default(), &step.options);
    values.insert("threads".into(), step.options.threads.into());
    if is_built_in(step) {
        values.insert("map".into(), step.options.map.clone().into());
    } else {
        // What these did is part of the map by now.
        const OF_THE_MAP: [&str; 10] = [
            "map",
            "map_size",
            "walls",
            "cell_size",
            "layer",
            "wall_tiles",
            "threshold",
            "invert",
            "quests",
            "phase_frames",
        ];
        values.retain(|name, _| !OF_THE_MAP.contains(&name.as_str()));
    }
    for (role, script) in
        Role::ALL.into_iter().filter_map(|role| Some((role, step.options.scripts.of(role)?)))
    {
        let stem = Path::new(step.options.name_of(role)).file_stem().unwrap_or_default().to_string_lossy();
        let names =
            (1..).map(|copy| if copy == 1 { format!("{stem}.rhai") } else { format!("{stem}-{copy}.rhai") });
        let is_free = |name: &String| {
            scripts.iter().all(|(other, text)| {
                super::field::spelling(other) != super::field::spelling(name)
                    || (other, text) == (name, &script.text)
            })
        };
        let named = (names.into_iter().find(is_free).unwrap_or_default(), script.text.clone());
        values.insert(role.option().into(), named.0.clone().into());
        if !scripts.contains(&named) {
            scripts.push(named);
        }
    }
    values
}

/// Whether the names in the options give this very map on any machine.
fn is_built_in(step: &Step) -> bool {
    let Options { map, quests, .. } = &step.options;
    BuiltInMap::named(map).is_some()
        && quests.as_deref().is_none_or(|quests| Scenario::named(quests).is_some())
        && formats::load_map(&step.options).is_ok_and(|named| named.map == *step.map)
}

fn option_lines(values: OptionValues) -> String {
    let line = |(name, value): (String, Value)| match value {
        Value::Null => String::new(),
        Value::String(word) => format!("{name} = {}\n", toml::Value::from(word)),
        // TOML's integers are signed, and a seed is not.
        Value::Number(number) if number.is_u64() && !number.is_i64() => format!("{name} = \"{number}\"\n"),
        other => format!("{name} = {other}\n"),
    };
    values.into_iter().map(line).collect()
}
