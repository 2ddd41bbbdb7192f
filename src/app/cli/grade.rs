//! `synquake grade`: marks a class's hand-ins by running them again.

use super::arguments::{option, path_operand, path_option};
use super::{interrupt, terminal};
use crate::app::learn::lesson::{BUILT_IN, Course, Step, Task, Trend};
use crate::app::learn::marking::{self, Answer, HandIn, Mark};
use crate::error::{Error, Result};
use crate::services::formats;
use clap::{ArgMatches, Command, value_parser};
use rayon::prelude::*;
use serde_json::Value;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const LESSON: &str = "lesson";
const HAND_INS: &str = "hand-ins";
const OUT: &str = "out";
const PATIENCE: &str = "patience";

pub fn command() -> Command {
    let patience =
        option(PATIENCE, "SECONDS", "A hand-in that takes longer is left unmarked, and its row says so");
    Command::new("grade")
        .about("Marks hand-ins by running them again")
        .arg(path_operand(
            LESSON,
            "LESSON",
            "A lesson's file, a course's file, or `built-in` for the built-in course",
        ))
        .arg(path_operand(HAND_INS, "HAND_IN", "Hand-ins, or folders of them").num_args(1..))
        .arg(path_option(OUT, "FILE.csv", "Gets a row for each hand-in").required(true))
        .arg(patience.default_value("300").value_parser(value_parser!(u32).range(1..)))
        .after_help("Example:\n  synquake grade week-3.toml hand-ins --out marks.csv")
}

pub fn run(matches: &ArgMatches) -> Result<()> {
    let path = |name| matches.get_one::<PathBuf>(name).expect("it is required");
    let (lesson, out) = (path(LESSON), path(OUT));
    let course = if lesson == Path::new(Course::BUILT_IN_NAME) {
        BUILT_IN.clone()
    } else {
        Course::read(lesson)?.into()
    };
    let mut files = Vec::new();
    matches
        .get_many::<PathBuf>(HAND_INS)
        .into_iter()
        .flatten()
        .try_for_each(|path| gather(path, 3, &mut files))?;
    formats::check_writable(out)?;
    let is_out = |file: &PathBuf| {
        out.canonicalize().is_ok_and(|out| file.canonicalize().is_ok_and(|file| file == out))
    };
    if !out.extension().is_some_and(|end| end.eq_ignore_ascii_case("csv")) || is_out(lesson) {
        return Err(Error::file(out, None, "the marks' file must end in .csv"));
    }
    // The last run's marks may lie among the hand-ins.
    files.retain(|file| !is_out(file));
    if files.is_empty() {
        return Err(Error::refused("there are no files among the hand-ins"));
    }
    interrupt::listen();
    let patience = Duration::from_secs(matches.get_one::<u32>(PATIENCE).copied().unwrap_or_default().into());
    let marked: Vec<_> = files.par_iter().map(|file| mark_file(&course, file, patience)).collect();

    doubts(&course, marked.iter().map(|row| row.0.as_str())).for_each(terminal::warn);

    let heading = |([lesson, step], _, _): ([usize; 2], _, _)| format!("lesson_{lesson}_step_{step}");
    let tasks = Vec::from_iter(marking::tasks(&course).map(heading));
    let outcomes = marking::tasks(&course).map(|(_, step, task)| outcome_in_words(step, task));
    let outcomes = outcomes.collect::<Result<Vec<_>>>()?;
    // Without the mark, Excel garbles accented names.
    let mut table = csv::Writer::from_writer(Vec::from("\u{feff}"));
    let head = ["file", "name", "status", "points", "out_of"].map(String::from).into_iter();
    table
        .write_record(head.chain(tasks.iter().flat_map(|task| [task.clone(), format!("{task}_note")])))
        .map_err(Error::failed)?;
    for (file, (name, marks)) in files.iter().zip(&marked) {
        let mut row: Vec<Value> = vec![file.to_string_lossy().into(), name.as_str().into()];
        match marks {
            Ok(marks) => {
                let points = Vec::from_iter(marks.iter().filter_map(|mark| mark.is_earned));
                row.extend([
                    "marked".into(),
                    points.iter().filter(|&&it| it).count().into(),
                    points.len().into(),
                ]);
                row.extend(marks.iter().zip(&outcomes).flat_map(|(mark, outcome)| {
                    [mark.is_earned.map(u8::from).into(), (mark.note.clone() + outcome).into()]
                }));
            }
            Err(error) => {
                terminal::warn(error);
                row.push(format!("not marked: {error}").into());
                row.resize(5 + 2 * tasks.len(), Value::Null);
            }
        }
        table.write_record(row.iter().map(formats::csv_cell)).map_err(Error::failed)?;
    }
    formats::write_atomically(out, table.into_inner().map_err(Error::failed)?)?;
    let count = marked.iter().filter(|row| row.1.is_ok()).count();
    terminal::print(&format!(
        "Marked {count} of {} hand-ins, in {}",
        files.len(),
        terminal::printable(&out.to_string_lossy())
    ))
}

/// What a prediction comes to, which is the same for everyone.
fn outcome_in_words(step: &Step, task: &Task) -> Result<String> {
    let Task::Prediction(prediction) = task else { return Ok(String::new()) };
    let [before, after] = marking::outcome(step, prediction, &|| false)?;
    Ok(format!(" (measured: {})", Trend::of(before, after).words().to_lowercase()))
}

/// What would make the marks other than the teacher expects.
fn doubts<'a>(course: &'a Course, names: impl Iterator<Item = &'a str>) -> impl Iterator<Item = String> {
    let lacks_answer =
        |task: &Task| matches!(task, Task::Question(it) if it.answer.is_none() && !it.choices.is_empty());
    let unanswered = marking::tasks(course).filter(move |task| lacks_answer(task.2)).map(|([lesson, step], ..)| {
        format!("step {step} of lesson {lesson} has no right choice, so it earns no point. Is this the students' copy?")
    });
    let mut seen = HashSet::new();
    let repeated = names.filter(move |name| !name.is_empty() && !seen.insert(name.trim().to_lowercase()));
    unanswered.chain(repeated.map(|name| format!("more than one hand-in has the name `{name:.60}`")))
}

/// Course sites put each student's file in a folder of its own. Hidden files are the system's.
fn gather(path: &Path, levels: usize, files: &mut Vec<PathBuf>) -> Result<()> {
    if !path.is_dir() || levels == 0 {
        return path
            .symlink_metadata()
            .map(|_| files.push(path.into()))
            .map_err(|error| Error::unusable(path, &error));
    }
    let entries = std::fs::read_dir(path).map_err(|error| Error::unusable(path, &error))?;
    let mut entries = Vec::from_iter(
        entries.flatten().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.')),
    );
    entries.sort_by_key(std::fs::DirEntry::file_name);
    entries.iter().try_for_each(|entry| gather(&entry.path(), levels - 1, files))
}

/// Gives the student's name, and a mark for each task.
fn mark_file(course: &Course, file: &Path, patience: Duration) -> (String, Result<Vec<Mark>>) {
    let hand_in = if file.is_file() {
        HandIn::read(file)
    } else {
        Err(Error::file(file, None, "this is no plain file"))
    };
    let hand_in = match hand_in {
        Ok(hand_in) => hand_in,
        Err(error) => return (String::new(), Err(error)),
    };
    // A lesson that was renamed, or the wrong course, must not pass for a class that knew nothing.
    let is_foreign = |answer: &&Answer| course.lessons.iter().all(|lesson| lesson.title != answer.lesson);
    if let Some(Answer { lesson, .. }) = hand_in.answers.iter().find(is_foreign) {
        let cause = format!(
            "it answers the lesson `{lesson:.60}`, and no lesson that is being marked has that title"
        );
        if hand_in.answers.iter().all(|answer| is_foreign(&answer)) {
            return (hand_in.name.clone(), Err(Error::file(file, None, cause)));
        }
        terminal::warn(Error::file(file, None, cause));
    }
    let deadline = Instant::now() + patience;
    let interrupted = || interrupt::requested() || Instant::now() > deadline;
    let mark = |([lesson, number], step, task): ([usize; 2], _, _)| {
        marking::mark(step, task, hand_in.answer(&course.lessons[lesson - 1].title, number), &interrupted)
    };
    let mark_all = || {
        let marks = marking::tasks(course).map(mark).collect();
        // A mark must not depend on the computer, so a run that was cut short gives none.
        if interrupted() {
            Err(Error::file(file, None, "it was stopped before its end. See --patience"))
        } else {
            Ok(marks)
        }
    };
    // A thread of its own, since a server's pool must not be waited for from inside another pool.
    let marks = std::thread::scope(|scope| scope.spawn(mark_all).join());
    (hand_in.name.clone(), marks.unwrap_or_else(|_| Err(Error::file(file, None, "marking it failed"))))
}
