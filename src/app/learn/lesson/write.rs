//! A lesson as a file that needs no other, and that its author can go on editing by hand.

use super::{Lesson, VERSION};
use crate::engine::config::{Choice, Options};
use crate::engine::world::Scenario;
use crate::services::formats;
use crate::services::formats::BuiltInMap;
use serde_json::Value;

pub fn as_toml(lesson: &Lesson) -> String {
    let mut text = format!("format = {VERSION}\n");
    for (key, prose) in [("title", &lesson.title), ("text", &lesson.text), ("try", &lesson.to_try)] {
        text += &format!("{key} = {}\n", toml::Value::from(prose.as_str()));
    }
    let overlays: Vec<_> = lesson.overlays.iter().map(Choice::name).collect();
    text += &format!("overlays = {}\n", toml::Value::from(overlays));
    text.extend(lesson.speed.map(|speed| format!("speed = {speed}\n")));
    text.extend(lesson.stop_at.map(|frame| format!("stop_at = {frame}\n")));
    text.extend(lesson.stepper.map(|preset| format!("stepper = \"{preset}\"\n")));

    if !lesson.options.placed.is_empty() {
        let players =
            lesson.options.placed.iter().map(|it| format!("    [{}, {}, {}],\n", it.x, it.y, it.life));
        text += &format!("placed = [ # x, y, life\n{}]\n", players.collect::<String>());
    }

    let options = lesson.options.clone();
    if is_built_in(lesson) {
        return format!("{text}map = \"{}\"\n{}", options.map, options_table(&options));
    }
    // What these did is part of the map by now.
    let Options {
        map_size,
        walls,
        cell_size,
        layer,
        wall_tiles,
        threshold,
        invert,
        quests,
        phase_frames,
        ..
    } = Options::default();
    let options = Options {
        map_size,
        walls,
        cell_size,
        layer,
        wall_tiles,
        threshold,
        invert,
        quests,
        phase_frames,
        ..options
    };
    format!("{text}{}\n[map]\n{}", options_table(&options), formats::native_map_keys(&lesson.map, "map."))
}

/// Whether the names in the options give this very map on any machine.
fn is_built_in(lesson: &Lesson) -> bool {
    let Options { map, quests, .. } = &lesson.options;
    BuiltInMap::named(map).is_some()
        && quests.as_deref().is_none_or(|quests| Scenario::named(quests).is_some())
        && formats::load_map(&lesson.options).is_ok_and(|named| named.map == *lesson.map)
}

/// The threads are always named, since their default depends on the machine.
fn options_table(options: &Options) -> String {
    let defaults = formats::option_values(&Options::default());
    let mut text = "\n[options]\n".to_owned();
    for (name, value) in formats::option_values(options) {
        if name != "map" && (value != defaults[&name] || name == "threads") {
            let value = match value {
                Value::String(word) => toml::Value::from(word).to_string(),
                // TOML's integers are signed, and a seed is not.
                Value::Number(number) if !number.is_i64() => format!("\"{number}\""),
                other => other.to_string(),
            };
            text += &format!("{name} = {value}\n");
        }
    }
    text
}
