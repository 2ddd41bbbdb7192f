//! A lesson's file. Only `format` and `title` are needed. The manual's page on lessons describes every key.

use super::field::{Field, fields_of, named, version};
use super::task::{Goal, Prediction, PredictionFile, Question, Task};
use super::world::{Source, changes};
use super::{Demonstration, Lesson, Step, VERSION};
use crate::app::learn::stepper::{PRESETS, SceneFile};
use crate::engine::config::Options;
use crate::engine::world::Rect;
use crate::error::Error;
use crate::limits;
use crate::services::formats::{self, Fault, Parsed, quoted};
use std::path::Path;

/// Those of a step come first.
pub(super) const KEYS: [&str; 19] = [
    "text",
    "try",
    "overlays",
    "camera",
    "paused",
    "settle",
    "stepper",
    "placed",
    "question",
    "prediction",
    "goal",
    "options",
    "format",
    "title",
    "speed",
    "stop_at",
    "map",
    "scripts",
    "step",
];
const STEP_KEYS: usize = 12;
/// A step that lacks one of these has the lesson's.
const INHERITED: [&str; 5] = ["overlays", "camera", "paused", "settle", "placed"];

/// `path` is where the files that it names are looked for.
pub fn parse(text: &str, path: &Path) -> Parsed<Lesson> {
    let table = formats::parse_toml(text)?;
    let fields = fields_of(table.get_ref(), text)?;
    let field = |name: &str| named(&fields, name);
    let title = field("title").ok_or_else(|| Fault::new("a lesson needs a `title`"))?;
    let format = version(field("format"), "a lesson", VERSION)?;
    check_keys(&fields, &KEYS)?;
    let table_of = |name| field(name).map_or(Ok(Vec::new()), Field::fields);
    let source =
        Source { path, map: field("map"), options: table_of("options")?, scripts: table_of("scripts")? };
    let steps = match field("step") {
        None => vec![step(&source, format, &field, &[])?],
        Some(list) => {
            let is_a_steps = |it: &&Field| {
                KEYS[..STEP_KEYS - 1].contains(&it.name.as_str()) && !INHERITED.contains(&it.name.as_str())
            };
            if let Some(stray) = fields.iter().find(is_a_steps) {
                return Err(
                    stray.fault(format!("this lesson has steps, so put `{}` under a `[[step]]`", stray.name))
                );
            }
            let items = list.items("tables, each under `[[step]]`")?;
            if !(1..=limits::LESSON_STEPS).contains(&items.len()) {
                return Err(list.fault(format!("a lesson has from 1 to {} steps", limits::LESSON_STEPS)));
            }
            let read = |item: &Field| {
                let own = item.fields()?;
                check_keys(&own, &KEYS[..STEP_KEYS])?;
                let options = named(&own, "options").map_or(Ok(Vec::new()), Field::fields)?;
                step(
                    &source,
                    format,
                    &|name| named(&own, name).or(field(name).filter(|_| INHERITED.contains(&name))),
                    &options,
                )
            };
            items.iter().map(read).collect::<Parsed<_>>()?
        }
    };
    let number = |name, most| field(name).map(|field| field.number(most)).transpose();
    Ok(Lesson {
        title: title_of(title)?,
        speed: number("speed", limits::LESSON_SPEED.into())?.map(|speed| speed as u32),
        stop_at: number("stop_at", limits::FRAMES)?,
        steps,
    })
}

pub(super) fn title_of(field: &Field) -> Parsed<String> {
    let title = field.prose(limits::LESSON_TITLE_CHARS, " ")?.replace("\n\n", " ");
    if title.is_empty() { Err(field.fault("the title is empty")) } else { Ok(title) }
}

pub(super) fn check_keys(fields: &[Field], keys: &[&str]) -> Parsed<()> {
    let Some(stray) = fields.iter().find(|field| !keys.contains(&field.name.as_str())) else { return Ok(()) };
    Err(
        if keys.contains(&"options") && formats::option_values(&Options::default()).contains_key(&stray.name)
        {
            let table = if keys.contains(&"step") { "options" } else { "step.options" };
            stray.fault(format!("{} is an option: put it under `[{table}]`", quoted(&stray.name)))
        } else {
            stray.fault(Error::unknown_name("key", &stray.name, keys.iter().copied()))
        },
    )
}

fn step<'a>(
    source: &Source<'a>,
    format: u64,
    field: &dyn Fn(&str) -> Option<&'a Field<'a>>,
    own: &[Field<'a>],
) -> Parsed<Step> {
    let prose = |name| match (field(name), format) {
        (None, _) => Ok(String::new()),
        // Format 1 joined the lines of a paragraph, so its texts were wrapped to suit the file.
        (Some(text), 1 | 2) => {
            text.prose(limits::LESSON_TEXT_CHARS, if format == 1 { " " } else { "\n" }).map(as_markdown)
        }
        (Some(text), _) => text.markdown(limits::LESSON_TEXT_CHARS),
    };
    let (options, map) = source.world(own, field("placed"))?;
    let mut tasks = ["question", "prediction", "goal"].into_iter().filter_map(field);
    let task = tasks.next().map(|it| task(source, it, &options)).transpose()?;
    if let Some(second) = tasks.next() {
        return Err(second
            .fault("a step has one question, prediction or goal. Give this one a `[[step]]` of its own"));
    }
    let settle = field("settle").filter(|it| it.whole() != Some(0));
    Ok(Step {
        text: prose("text")?,
        to_try: prose("try")?,
        overlays: field("overlays").map(Field::overlays).transpose()?.unwrap_or_default(),
        camera: field("camera").map(camera).transpose()?,
        is_paused: field("paused").map(Field::parsed).transpose()?.unwrap_or(false),
        settle: settle.map(|it| it.number(limits::LESSON_FRAMES)).transpose()?.unwrap_or(0),
        stepper: field("stepper").map(|it| demonstration(it, &options)).transpose()?,
        task,
        options,
        map: map.into(),
    })
}

/// Plain text, as Markdown that shows the same.
fn as_markdown(plain: String) -> String {
    plain
        .chars()
        .flat_map(|letter| r"\`*_[<&#>=".contains(letter).then_some('\\').into_iter().chain([letter]))
        .collect()
}

fn camera(field: &Field) -> Parsed<Rect> {
    match field.parsed::<[u16; 4]>().map(|numbers| numbers.map(i32::from)) {
        Ok([x, y, width, height]) if width > 0 && height > 0 => Ok(Rect::new(x, y, width, height)),
        _ => Err(field.fault("the camera is [x, y, width, height], in world units")),
    }
}

fn demonstration(field: &Field, options: &Options) -> Parsed<Demonstration> {
    if !field.value.get_ref().is_table() {
        return field
            .among("stepper preset", field.string()?, PRESETS.iter().map(|it| it.name))
            .map(Demonstration::Preset);
    }
    let scene: SceneFile = field.parsed()?;
    scene.setup(options).map(|_| Demonstration::Scene(scene)).map_err(|cause| field.fault(cause))
}

fn task<'a>(source: &Source<'a>, field: &Field<'a>, options: &Options) -> Parsed<Task> {
    let task = match field.name.as_str() {
        "question" => Task::Question(field.parsed::<Question>()?),
        "goal" => Task::Goal(field.parsed::<Goal>()?),
        _ => {
            let (PredictionFile { ask, figure, why, .. }, own) = (field.parsed()?, field.fields()?);
            let change = named(&own, "change").map_or(Ok(Vec::new()), Field::fields)?;
            let changed = source.set_all(options.clone(), &change)?;
            Task::Prediction(Prediction { ask, figure, why, change: changes(options, &changed) })
        }
    };
    task.check(options).map(|()| task).map_err(|cause| field.fault(cause))
}
