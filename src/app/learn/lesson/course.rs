//! Lessons in order. A course's file names them, and the built-in course is compiled in.

use super::field::{fields_of, named, version};
use super::{Lesson, read};
use crate::error::{Error, Result};
use crate::limits;
use crate::services::formats::{self, Fault, Parsed};
use std::path::Path;
use std::sync::{Arc, LazyLock};

const VERSION: u64 = 1;

#[derive(Clone, Debug, PartialEq)]
pub struct Course {
    pub title: String,
    /// At least one. A hand-in knows them by their titles, which all differ.
    pub lessons: Vec<Lesson>,
}

macro_rules! built_in {
    ($($name:literal),+) => {
        &[$(($name, include_str!(concat!("../../../../assets/lessons/", $name, ".toml")))),+]
    };
}

const FILES: &[(&str, &str)] = built_in!(
    "leaves",
    "why-synchronise",
    "first-lock",
    "deadlock",
    "false-sharing",
    "one-crowd",
    "scaling",
    "balancers",
    "readers",
    "granularity",
    "validation",
    "determinism"
);

pub static BUILT_IN: LazyLock<Arc<Course>> = LazyLock::new(|| {
    let read = |&(name, text): &(&str, &str)| {
        read::parse(text, Path::new(name))
            .unwrap_or_else(|fault| panic!("a test reads every built-in lesson: {name}: {fault:?}"))
    };
    Course { title: "Threads that share a world".into(), lessons: FILES.iter().map(read).collect() }.into()
});

impl From<Lesson> for Course {
    fn from(lesson: Lesson) -> Self {
        Self { title: lesson.title.clone(), lessons: vec![lesson] }
    }
}

impl Course {
    /// What a command takes for the built-in course.
    pub const BUILT_IN_NAME: &str = "built-in";

    /// A lesson's file gives a course of that one lesson.
    pub fn read(path: &Path) -> Result<Self> {
        let text = formats::read_text(path, limits::MAP_FILE_BYTES)?;
        parse(&text, path).map_err(|fault| fault.in_file(path))
    }

    /// The names by which a course's file lists the lessons of [`BUILT_IN`], in their order.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> + Clone {
        FILES.iter().map(|file| file.0)
    }

    /// `lessons` are built-in names and files. A file under the course's folder is named from there, so that the folder can move.
    pub fn write(title: &str, lessons: &[String], path: &Path) -> Result<()> {
        let folder = std::path::absolute(path).unwrap_or_default().with_file_name("");
        let short = |name: &String| {
            Path::new(name)
                .strip_prefix(&folder)
                .map_or(name.clone(), |it| it.to_string_lossy().replace('\\', "/"))
        };
        let [title, names] = [title.into(), toml::Value::from(Vec::from_iter(lessons.iter().map(short)))];
        let text = format!("format = {VERSION}\ntitle = {title}\nlessons = {names}\n");
        if lessons.iter().any(|name| Path::new(name) == std::path::absolute(path).unwrap_or_default()) {
            return Err(Error::file(path, None, "this is one of the course's own lessons"));
        }
        parse(&text, path).map_err(|fault| Error::refused(fault.cause))?;
        formats::write_atomically(path, text)
    }
}

fn parse(text: &str, path: &Path) -> Parsed<Course> {
    let table = formats::parse_toml(text)?;
    let fields = fields_of(table.get_ref(), text)?;
    let Some(list) = named(&fields, "lessons") else { return read::parse(text, path).map(Course::from) };
    version(named(&fields, "format"), "a course", VERSION)?;
    read::check_keys(&fields, &["format", "title", "lessons"])?;
    let title =
        read::title_of(named(&fields, "title").ok_or_else(|| Fault::new("a course needs a `title`"))?)?;
    let (items, mut lessons) = (list.items("lessons' files")?, Vec::<Lesson>::new());
    if !(1..=limits::LESSON_STEPS).contains(&items.len()) {
        return Err(list.fault(format!("a course has from 1 to {} lessons", limits::LESSON_STEPS)));
    }
    for item in items {
        let name = item.string()?;
        let lesson = if name.contains('.') {
            Lesson::read(&path.with_file_name("").join(name)).map_err(|error| item.fault(error))?
        } else {
            let name = item.among("built-in lesson", name, Course::built_in_names())?;
            BUILT_IN.lessons[Course::built_in_names().take_while(|&other| other != name).count()].clone()
        };
        if lessons.iter().any(|other| other.title == lesson.title) {
            return Err(item.fault(format!("two lessons have the title {}", formats::quoted(&lesson.title))));
        }
        lessons.push(lesson);
    }
    Ok(Course { title, lessons })
}
