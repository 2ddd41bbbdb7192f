//! Expressions as Rust, with no more parentheses than it needs.

use super::Writer;
use super::bodies::Frame;
use crate::runtime::cascade::cdml::model::{Data, Root, Term, Value};
use crate::runtime::cascade::cdml::spelling::{snake, upper};
use crate::runtime::cascade::cdml::syntax::{COMPARISON, OPERATORS, level_of};

const PREFIX: usize = OPERATORS.len();
const ATOM: usize = PREFIX + 1;

/// How tightly it binds. Casts and whatever has braces mislead Rust's parser beside an operator, and have none.
fn level(value: &Value) -> Option<usize> {
    match &value.term {
        Term::Binary(operator, ..) => level_of(operator),
        Term::Unary(..) => Some(PREFIX),
        Term::Length(_) | Term::IndexOfElement | Term::Convert(_) | Term::Construct(_) | Term::Choice(_) => {
            None
        }
        _ => Some(ATOM),
    }
}

impl Writer<'_> {
    pub(super) fn value(&self, frame: &Frame, value: &Value) -> String {
        let all = |values: &[Value]| values.iter().map(|it| self.value(frame, it)).collect::<Vec<_>>();
        match &value.term {
            Term::Literal(text) => text.clone(),
            Term::Constant(index) => upper(&self.model.constants[*index].0.name.text),
            Term::Root(root) => self.root(frame, *root, value.kind.is_copied()),
            Term::Field(whole, field) => {
                format!(
                    "{}.{}",
                    self.whole(frame, whole),
                    snake(&self.model.fields_of(whole.kind)[*field].name.text)
                )
            }
            Term::Index(list, index) => {
                format!("{}[{}]", self.whole(frame, list), self.subscript(frame, index))
            }
            Term::Length(list) => format!("{}.len() as i32", self.whole(frame, list)),
            Term::IndexOfElement => format!("{} as i32", frame.index),
            Term::Call(index, arguments) => {
                let (function, mut arguments) = (&self.model.functions[*index], all(arguments));
                arguments.extend(function.body.uses.state().map(|(state, _)| {
                    self.root(frame, Root::Data(Data::State(state)), self.model.state[state].kind.is_copied())
                }));
                format!("{}({})", snake(&function.head.name.text), arguments.join(", "))
            }
            Term::Construct(values) => {
                let fields =
                    self.model.fields_of(value.kind).iter().map(|it| snake(&it.name.text)).zip(all(values));
                let fields =
                    fields.map(|(name, value)| if name == value { name } else { format!("{name}: {value}") });
                format!("{} {{ {} }}", self.owned_type(value.kind), fields.collect::<Vec<_>>().join(", "))
            }
            Term::BuiltIn(name, values) => {
                format!("{}::{name}({})", self.owned_type(value.kind), all(values).join(", "))
            }
            Term::Convert(inner) => {
                format!("{} as {}", self.at_least(frame, inner, PREFIX), self.owned_type(value.kind))
            }
            Term::Unary(operator, inner) => format!("{operator}{}", self.at_least(frame, inner, ATOM)),
            Term::Binary(operator, left, right) => {
                let own = level_of(operator).unwrap_or(0);
                let left = self.at_least(frame, left, own + usize::from(own == COMPARISON));
                format!("{left} {operator} {}", self.at_least(frame, right, own + 1))
            }
            Term::Choice(parts) => {
                let parts = all(&parts[..]);
                format!("if {} {{ {} }} else {{ {} }}", parts[0], parts[1], parts[2])
            }
        }
    }

    fn at_least(&self, frame: &Frame, value: &Value, least: usize) -> String {
        let text = self.value(frame, value);
        if level(value) >= Some(least) { text } else { format!("({text})") }
    }

    pub(super) fn operand(&self, frame: &Frame, value: &Value) -> String {
        self.at_least(frame, value, 0)
    }

    /// What comes before a dot or a bracket, where Rust follows references by itself.
    pub(super) fn whole(&self, frame: &Frame, value: &Value) -> String {
        match value.term {
            Term::Root(root) => self.root(frame, root, false),
            _ => self.at_least(frame, value, ATOM),
        }
    }

    pub(super) fn subscript(&self, frame: &Frame, index: &Value) -> String {
        match (&index.term, index.known) {
            // A cast would make a `usize` of the number under the minus sign.
            (Term::Literal(_) | Term::Unary(..), Some(known)) => known.to_string(),
            (Term::IndexOfElement, _) => frame.index.clone(),
            _ => format!("{} as usize", self.at_least(frame, index, PREFIX)),
        }
    }

    fn root(&self, frame: &Frame, root: Root, is_copied: bool) -> String {
        let (name, is_reference) = match root {
            Root::Local(local) => (&frame.body.locals[local].variable.name, false),
            Root::Data(data @ Data::State(index)) => {
                (&self.model.state[index].name, frame.body.uses.of(data).writes != 0)
            }
            Root::Data(Data::Element) => {
                (&frame.task.and_then(|it| it.element.as_ref()).expect("it was checked").name, true)
            }
        };
        format!("{}{}", if is_reference && is_copied { "*" } else { "" }, snake(&name.text))
    }
}
