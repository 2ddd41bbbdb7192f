//! Writes a checked program as Rust: its data, one plain function for each body, and the graph.
//!
//! A body's function takes only what it was found to need, so Rust's own compiler holds it, and any
//! embedded Rust in it, to its constraints.

mod bodies;
mod closures;
mod data;
mod values;
mod wiring;

use super::model::{Base, Model, Type};
use super::spelling::snake;
use std::collections::BTreeSet;

/// Lists that would pass this column are written one entry a line.
const WIDTH: usize = 100;

pub fn translate(model: &Model, file: &str) -> String {
    let mut writer = Writer { model, text: String::new(), depth: 0, taken: names_in(model) };
    writer.line(format!(
        "// Translated from {file} by `synquake cdml translate`. Edit that file, not this one."
    ));
    writer.line("");
    writer.line("use synquake::cascade;");
    writer.types_and_constants();
    model.functions.iter().for_each(|function| writer.function(function));
    let filters: Vec<_> = (0..model.tasks.len()).map(|task| writer.task(task)).collect();
    writer.state();
    writer.graph(&filters);
    writer.text
}

struct Writer<'a> {
    model: &'a Model,
    text: String,
    depth: usize,
    /// The names that the graph's code can see.
    taken: BTreeSet<String>,
}

fn names_in(model: &Model) -> BTreeSet<String> {
    let of_tasks = model.tasks.iter().flat_map(|task| {
        let variables = task.item.iter().chain(&task.channels).map(|it| &it.name);
        variables.chain(task.element.iter().map(|it| &it.name)).chain([&task.name])
    });
    let shared = model.state.iter().chain(model.functions.iter().map(|it| &it.head)).map(|it| &it.name);
    of_tasks.chain(shared).map(|name| snake(&name.text)).collect()
}

impl Writer<'_> {
    fn line(&mut self, line: impl AsRef<str>) {
        let line = line.as_ref();
        let indent = if line.is_empty() { 0 } else { self.depth };
        self.text.extend(["    ".repeat(indent).as_str(), line, "\n"]);
    }

    fn open(&mut self, line: impl AsRef<str>) {
        self.line(line);
        self.depth += 1;
    }

    fn close(&mut self, line: &str) {
        self.depth -= 1;
        self.line(line);
    }

    fn list(&mut self, head: &str, entries: &[String], tail: &str) {
        let whole = format!("{head}{}{tail}", entries.join(", "));
        if self.depth * 4 + whole.len() <= WIDTH || entries.is_empty() {
            return self.line(whole);
        }
        self.open(head);
        entries.iter().for_each(|entry| self.line(format!("{entry},")));
        self.close(tail);
    }

    /// A name of the translation's own, which is none of the program's.
    fn fresh(&mut self, wanted: impl Into<String>) -> String {
        let mut name = wanted.into();
        while !self.taken.insert(name.clone()) {
            name.push('_');
        }
        name
    }

    fn state_name(&self, index: usize) -> String {
        snake(&self.model.state[index].name.text)
    }

    fn owned_type(&self, kind: Type) -> String {
        let base = match kind.base {
            Base::Int => "i32".into(),
            Base::Float => "f32".into(),
            base => self.model.type_name(Type::one(base)),
        };
        if kind.is_list { format!("Vec<{base}>") } else { base }
    }

    /// As a function takes it.
    fn passed_type(&self, kind: Type, is_modified: bool) -> String {
        match self.owned_type(kind) {
            owned if is_modified => format!("&mut {owned}"),
            _ if kind.is_list => format!("&[{}]", self.owned_type(Type::one(kind.base))),
            owned if kind.is_copied() => owned,
            owned => format!("&{owned}"),
        }
    }
}
