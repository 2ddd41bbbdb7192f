//! Two transformations race if one writes a field that the other touches, and nothing orders them.

use super::timeline::Timeline;
use crate::runtime::cascade::cdml::diagnostic::{Checked, Diagnostic};
use crate::runtime::cascade::cdml::model::{Data, Fields, LENGTH, Model, Root, Task, Term, Use, Value};

#[derive(Clone, Copy)]
pub struct Access {
    task: usize,
    /// The task at whose start it may begin. An element that flows is read where its flow begins.
    pub begins_with: usize,
    pub state: usize,
    is_element: bool,
    used: Use,
}

pub fn check(model: &Model, timeline: &Timeline, one: usize, other: usize) -> Checked<()> {
    let precedes = |first: &Access, then: &Access| timeline.before[then.begins_with][first.task];
    let mut conflicts = conflicts(model, timeline, one, other);
    match conflicts.find(|(ours, theirs, _)| !precedes(ours, theirs) && !precedes(theirs, ours)) {
        Some((ours, theirs, fields)) if ours.used.writes & fields != 0 && !timeline.upstream[one][other] => {
            Err(race(model, timeline, ours, theirs, fields))
        }
        Some((ours, theirs, fields)) => Err(race(model, timeline, theirs, ours, fields)),
        None => Ok(()),
    }
}

/// The pairs of accesses that need an order, each with the fields that it is over.
pub fn conflicts(
    model: &Model,
    timeline: &Timeline,
    one: usize,
    other: usize,
) -> impl Iterator<Item = (Access, Access, Fields)> {
    let (our_element, their_element) =
        (element_access(model, timeline, one), element_access(model, timeline, other));
    let whole = |task: usize, state: usize| {
        // What is changed in place is held as a whole meanwhile.
        let used = model.tasks[task].uses.of(Data::State(state));
        let used = Use { writes: if used.writes == 0 { 0 } else { !0 }, ..used };
        Access { task, begins_with: task, state, is_element: false, used }
    };
    let ours = model.tasks[one].uses.state().map(move |(state, _)| whole(one, state)).chain(our_element);
    let pairs = ours.flat_map(move |ours| {
        let theirs =
            their_element.filter(|it| it.state == ours.state).into_iter().chain([whole(other, ours.state)]);
        theirs.map(move |theirs| (ours, theirs))
    });
    pairs.filter_map(|(ours, theirs)| {
        let (our, their) = (ours.used, theirs.used);
        let fields = our.writes & (their.reads | their.writes) | their.writes & our.reads;
        let is_safe = || {
            is_handed_on(timeline, &ours, &theirs)
                || is_handed_on(timeline, &theirs, &ours)
                || ours.is_element
                    && theirs.is_element
                    && filters_exclude(&model.tasks[ours.task], &model.tasks[theirs.task])
        };
        (fields != 0 && !is_safe()).then_some((ours, theirs, fields))
    })
}

fn element_access(model: &Model, timeline: &Timeline, task: usize) -> Option<Access> {
    let element = model.tasks[task].element.as_ref()?;
    let used = model.tasks[task].uses.0.get(&Data::Element).copied();
    let used = used.unwrap_or(Use { span: element.name.span, ..Use::default() });
    let begins_with = timeline.origin[task];
    Some(Access {
        task,
        begins_with,
        state: element.list,
        is_element: true,
        used: Use { reads: used.reads | LENGTH, ..used },
    })
}

/// An element travels with its item, and a change to it is made only when all who are upstream have ended.
fn is_handed_on(timeline: &Timeline, sender: &Access, receiver: &Access) -> bool {
    timeline.upstream[receiver.task][sender.task]
        && receiver.is_element
        && (sender.is_element || sender.used.writes == 0)
}

/// Whether no element can pass both filters, which must test one field that neither task changes.
fn filters_exclude(one: &Task, other: &Task) -> bool {
    let test =
        |task: &Task| task.filter.as_ref().filter(|_| task.item.is_none()).and_then(|it| field_test(&it.0));
    let (Some((field, is_equal, value)), Some(theirs)) = (test(one), test(other)) else { return false };
    let written = one.uses.of(Data::Element).writes | other.uses.of(Data::Element).writes;
    let differ = match (is_equal, theirs.1) {
        (true, true) => value != theirs.2,
        (false, false) => false,
        _ => value == theirs.2,
    };
    field == theirs.0 && written >> field & 1 == 0 && differ
}

/// A filter as a field of the element, and a value that it must or must not equal. `true` is 1.
fn field_test(filter: &Value) -> Option<(usize, bool, i32)> {
    let field = |value: &Value| match &value.term {
        Term::Field(whole, field) if matches!(whole.term, Term::Root(Root::Data(Data::Element))) => {
            Some(*field)
        }
        _ => None,
    };
    match &filter.term {
        Term::Unary("!", inner) => {
            field_test(inner).map(|(field, is_equal, value)| (field, !is_equal, value))
        }
        Term::Binary(operator @ ("==" | "!="), left, right) => match &right.term {
            Term::Literal(word) if word == "true" || word == "false" => {
                Some((field(left)?, (*operator == "==") == (word == "true"), 1))
            }
            _ => Some((field(left)?, *operator == "==", right.known?)),
        },
        _ => Some((field(filter)?, true, 1)),
    }
}

fn race(model: &Model, timeline: &Timeline, writer: Access, other: Access, fields: Fields) -> Diagnostic {
    let (name, data) = (|task: usize| &model.tasks[task].name, &model.state[writer.state].name);
    let fields = if writer.is_element { fields } else { !0 };
    let message = format!(
        "`{}` and `{}` may race on `{}`",
        name(writer.task),
        name(other.task),
        model.spell(data, writer.state, fields)
    );
    let (category, first, then) =
        (if other.used.writes == 0 { "views" } else { "modifies" }, name(writer.task), name(other.task));
    let after = format!(
        "give `{}` the constraint `{category}: {data} < {first}` to come after it",
        name(other.begins_with)
    );
    let hint = if timeline.upstream[other.task][writer.task] {
        format!("`{then}` starts with the first item; {after}")
    } else if writer.is_element && other.is_element && writer.begins_with == other.begins_with {
        "each has its own copy of the element; send from one to the other instead".into()
    } else {
        format!(
            "{after}, or `{data} > {}` to come before; or list both in a `composed`",
            name(writer.begins_with)
        )
    };
    Diagnostic::new(other.used.span, message, hint).and(writer.used.span, format!("`{first}` writes it here"))
}
