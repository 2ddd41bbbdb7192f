//! Verifies a program, in three passes: declarations, bodies, and the order between transformations.
//!
//! A pass reports an error for each declaration that has one. The next pass runs only if it had none.

mod access;
mod body;
mod calls;
mod declarations;
mod links;
mod narrowing;
mod order;
mod races;
mod tasks;
mod timeline;
mod values;

use super::diagnostic::{Checked, Diagnostic, refuse, suggest};
use super::model::{Base, Model, Part};
use super::syntax::{Declaration, Name};
use std::collections::BTreeMap;

/// The rest are left out of the report.
const ERRORS_SHOWN: usize = 20;

/// What a name at the top level stands for.
#[derive(Clone, Copy)]
enum Meaning {
    Type(Base),
    Constant(usize),
    State(usize),
    Function(usize),
    Transformation(Part),
}

#[derive(Default)]
struct Checker {
    model: Model,
    names: BTreeMap<String, Meaning>,
    /// By its spelling in Rust, the name that took it.
    spellings: BTreeMap<String, Name>,
    notes: Vec<Diagnostic>,
}

/// The program and the constraints that were narrowed, or its errors.
pub fn check(file: &[Declaration]) -> Result<(Model, Vec<Diagnostic>), Vec<Diagnostic>> {
    let (mut checker, mut tasks, mut composed) = (Checker::default(), Vec::new(), Vec::new());
    // Each declaration rests on those before it, so one error here would breed others.
    for declaration in file {
        checker.declare(declaration, &mut tasks, &mut composed).map_err(|error| vec![error])?;
    }
    checker.model.composed = all(composed.iter().map(|it| checker.composed(it)))?;
    checker.check_composition(&composed).map_err(|error| vec![error])?;
    let checked = all(tasks.iter().enumerate().map(|(index, task)| checker.task(index, task, &tasks)))?;
    for ((task, flows), written) in checked.into_iter().zip(&tasks) {
        checker.notes.extend(checker.narrow_task(&task, &written.constraints));
        checker.model.tasks.push(task);
        checker.model.flows.extend(flows);
    }
    all((0..tasks.len()).map(|task| checker.check_senders(task)))?;
    let stated = tasks.iter().enumerate().map(|(index, task)| (Part::Task(index), &task.constraints));
    let stated =
        stated.chain(composed.iter().enumerate().map(|(index, it)| (Part::Composed(index), &it.constraints)));
    let orders = all(stated.map(|(part, constraints)| checker.stated_orders(part, constraints, &tasks)))?;
    for (index, written) in composed.iter().enumerate() {
        checker.notes.extend(checker.narrow_composed(index, &written.constraints));
    }
    order::settle(&mut checker.model, orders.concat(), &composed)?;
    checker.notes.sort_by_key(|note| note.span);
    Ok((checker.model, checker.notes))
}

fn all<T>(results: impl Iterator<Item = Checked<T>>) -> Result<Vec<T>, Vec<Diagnostic>> {
    let (mut values, mut errors) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(_) if errors.len() == ERRORS_SHOWN => break,
            Err(error) => errors.push(error),
        }
    }
    if errors.is_empty() { Ok(values) } else { Err(errors) }
}

impl Checker {
    /// Looks a name up among those that `pick` accepts.
    fn find<T>(
        &self,
        name: &Name,
        what: &str,
        hint: &str,
        pick: impl Fn(Meaning) -> Option<T>,
    ) -> Checked<T> {
        if let Some(found) = self.names.get(&name.text).copied().and_then(&pick) {
            return Ok(found);
        }
        let known =
            self.names.iter().filter(|(_, meaning)| pick(**meaning).is_some()).map(|(name, _)| &**name);
        refuse(name.span, format!("there is no {what} `{name}`"), suggest(&name.text, known, hint))
    }

    fn state_named(&self, name: &Name) -> Checked<usize> {
        let hint = format!("declare it at the top level, as in `int {name};`");
        self.find(name, "state", &hint, |it| if let Meaning::State(index) = it { Some(index) } else { None })
    }

    fn part_named(&self, name: &Name) -> Checked<Part> {
        let pick = |it| if let Meaning::Transformation(part) = it { Some(part) } else { None };
        self.find(name, "transformation", "define it anywhere in this file", pick)
    }
}

pub fn clash(name: &Name, first: &Name) -> Diagnostic {
    let message = match name.text == first.text {
        true => format!("`{name}` is declared twice"),
        false => format!("`{name}` and `{first}` would have the same name in Rust"),
    };
    Diagnostic::new(name.span, message, "rename one of them").and(first.span, "the other is here")
}
