//! A checked program: names are indices, every value has a type, and every body says what it touches.

use super::diagnostic::Span;
use super::syntax::{Kind, Name};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Model {
    pub structs: Vec<Struct>,
    pub externs: Vec<(Name, String)>,
    pub constants: Vec<(Variable, Value)>,
    pub state: Vec<Variable>,
    pub functions: Vec<Function>,
    pub tasks: Vec<Task>,
    pub composed: Vec<Composed>,
    pub flows: Vec<Flow>,
    /// None follows from the others.
    pub orders: Vec<Order>,
    /// The tasks, each after all that it waits for or hears from.
    pub schedule: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Int,
    Float,
    Bool,
    Struct(usize),
    Extern(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub base: Base,
    pub is_list: bool,
}

impl Type {
    pub const INT: Self = Self::one(Base::Int);
    pub const FLOAT: Self = Self::one(Base::Float);
    pub const BOOL: Self = Self::one(Base::Bool);

    pub const fn one(base: Base) -> Self {
        Self { base, is_list: false }
    }

    pub fn is_number(self) -> bool {
        self == Self::INT || self == Self::FLOAT
    }

    /// Lists and extern types are only ever lent.
    pub fn is_copied(self) -> bool {
        !self.is_list && !matches!(self.base, Base::Extern(_))
    }
}

#[derive(Clone)]
pub struct Variable {
    pub name: Name,
    pub kind: Type,
}

pub struct Struct {
    pub name: Name,
    pub fields: Vec<Variable>,
}

pub struct Function {
    pub head: Variable,
    /// The first so many of the body's locals.
    pub parameters: usize,
    pub body: Body,
}

/// A transformation that is not composed.
pub struct Task {
    pub kind: Kind,
    pub name: Name,
    /// What is sent to it. It is the first local of the filter and of the body.
    pub item: Option<Variable>,
    pub element: Option<Element>,
    pub filter: Option<(Value, Body)>,
    pub channels: Vec<Variable>,
    pub body: Body,
    /// Of the filter and the body: the constraints as they are once narrowed.
    pub uses: Uses,
}

#[derive(Clone)]
pub struct Element {
    /// In the state.
    pub list: usize,
    pub name: Name,
}

pub struct Composed {
    pub name: Name,
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Task(usize),
    Composed(usize),
}

pub struct Flow {
    pub from: usize,
    /// Among the sender's.
    pub channel: usize,
    pub to: usize,
    pub span: Span,
}

/// A logical dependency.
#[derive(Clone)]
pub struct Order {
    pub first: usize,
    pub then: usize,
    /// The state variable that it is about.
    pub data: usize,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Data {
    /// The one element that this call is for.
    Element,
    State(usize),
}

/// A set of a struct's fields, by bit. A value that is no struct has them all.
pub type Fields = u64;
/// A list's length counts as one more field.
pub const LENGTH: Fields = 1 << 63;
pub const EVERY_FIELD: Fields = !LENGTH;

#[derive(Clone, Copy, Default)]
pub struct Use {
    pub reads: Fields,
    pub writes: Fields,
    /// Of the first write, or else of the first read.
    pub span: Span,
}

#[derive(Clone, Default)]
pub struct Uses(pub BTreeMap<Data, Use>);

impl Uses {
    pub fn add(&mut self, data: Data, more: Use) {
        let known = self.0.entry(data).or_insert(more);
        let span = if known.writes == 0 && more.writes != 0 { more.span } else { known.span };
        *known = Use { reads: known.reads | more.reads, writes: known.writes | more.writes, span };
    }

    pub fn of(&self, data: Data) -> Use {
        self.0.get(&data).copied().unwrap_or_default()
    }

    /// The state variables that are touched, in the order of their declarations.
    pub fn state(&self) -> impl Iterator<Item = (usize, Use)> {
        self.0.iter().filter_map(|(data, &used)| match data {
            Data::State(index) => Some((*index, used)),
            Data::Element => None,
        })
    }
}

#[derive(Default)]
pub struct Body {
    pub statements: Vec<Action>,
    pub locals: Vec<Local>,
    pub uses: Uses,
    /// The channels that it sends on.
    pub sends: Vec<usize>,
    /// It asks where in its list its element is.
    pub needs_index: bool,
}

pub struct Local {
    pub variable: Variable,
    pub is_read: bool,
    pub is_written: bool,
}

pub enum Action {
    Declare(usize, Option<Value>),
    Assign(Value, &'static str, Value),
    Send(usize, Value, Span),
    Append(usize, Value),
    Clear(usize),
    If(Vec<(Value, Vec<Action>)>, Vec<Action>),
    While(Value, Vec<Action>),
    For(usize, Value, Option<Value>, Vec<Action>),
    Jump(String),
    Return(Option<Value>),
    Rust(Embedded),
}

pub struct Embedded {
    pub views: Vec<Value>,
    pub modifies: Vec<Value>,
    pub sends: Vec<(usize, Span)>,
    pub code: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Root {
    Local(usize),
    Data(Data),
}

pub struct Value {
    pub term: Term,
    pub kind: Type,
    /// If it is an `int` that needs no running to work out.
    pub known: Option<i32>,
}

pub enum Term {
    /// As Rust spells it.
    Literal(String),
    Constant(usize),
    Root(Root),
    Field(Box<Value>, usize),
    Index(Box<Value>, Box<Value>),
    Length(Box<Value>),
    IndexOfElement,
    Call(usize, Vec<Value>),
    Construct(Vec<Value>),
    /// `abs`, `min`, `max` or `sqrt`.
    BuiltIn(String, Vec<Value>),
    Convert(Box<Value>),
    Unary(&'static str, Box<Value>),
    Binary(&'static str, Box<Value>, Box<Value>),
    Choice(Box<[Value; 3]>),
}

impl Value {
    pub fn new(term: Term, kind: Type) -> Self {
        Self { term, kind, known: None }
    }

    /// The variable that this is a part of, and which of that variable's fields it covers.
    pub fn place(&self) -> Option<(Root, Fields)> {
        match &self.term {
            Term::Root(root) => Some((*root, if self.kind.is_list { !0 } else { EVERY_FIELD })),
            Term::Index(list, _) => list.place().map(|(root, _)| (root, EVERY_FIELD)),
            Term::Length(list) => list.place().map(|(root, _)| (root, LENGTH)),
            Term::Field(whole, field) => {
                whole.place().map(|(root, all)| (root, if all == EVERY_FIELD { 1 << field } else { all }))
            }
            _ => None,
        }
    }
}

impl Model {
    /// As CDML spells it.
    pub fn type_name(&self, kind: Type) -> String {
        let base = match kind.base {
            Base::Int => "int",
            Base::Float => "float",
            Base::Bool => "bool",
            Base::Struct(index) => &self.structs[index].name.text,
            Base::Extern(index) => &self.externs[index].0.text,
        };
        format!("{base}{}", if kind.is_list { "[]" } else { "" })
    }

    pub fn fields_of(&self, kind: Type) -> &[Variable] {
        match kind.base {
            Base::Struct(index) => &self.structs[index].fields,
            _ => &[],
        }
    }

    /// Those of a state variable's fields that are in the set, or nothing if that is the whole of it.
    pub fn some_fields(&self, state: usize, set: Fields) -> Option<Vec<&Name>> {
        let all = self.fields_of(self.state[state].kind);
        let some = all.iter().enumerate().filter(|(bit, _)| set >> bit & 1 == 1);
        Some(some.map(|(_, field)| &field.name).collect::<Vec<_>>()).filter(|some| some.len() < all.len())
    }

    /// Such as `agent.alertness` or `enemies.{position, alertness}`.
    pub fn spell(&self, name: &Name, state: usize, set: Fields) -> String {
        match self.some_fields(state, set).as_deref() {
            _ if set == LENGTH => format!("{name}.length"),
            None | Some([]) => name.to_string(),
            Some([field]) => format!("{name}.{field}"),
            Some(fields) => {
                format!("{name}.{{{}}}", fields.iter().map(|it| &*it.text).collect::<Vec<_>>().join(", "))
            }
        }
    }

    /// A task's narrowed constraints, as one line for what it only reads and one for what it writes.
    pub fn constraints_of(&self, task: usize) -> Vec<String> {
        let task = &self.tasks[task];
        let line = |category: &str, fields: fn(&Use) -> Fields| {
            let touched = task.uses.0.iter().filter(|(_, used)| fields(used) != 0);
            let spelt: Vec<String> = touched
                .filter_map(|(data, used)| match *data {
                    Data::State(index) => Some(self.spell(&self.state[index].name, index, fields(used))),
                    Data::Element => {
                        task.element.as_ref().map(|it| self.spell(&it.name, it.list, fields(used)))
                    }
                })
                .collect();
            (!spelt.is_empty()).then(|| format!("{category}: {}", spelt.join(", ")))
        };
        let viewed = line("views", |used| if used.writes == 0 { used.reads } else { 0 });
        viewed.into_iter().chain(line("modifies", |used| used.writes)).collect()
    }

    pub fn sends_of(&self, task: usize) -> impl Iterator<Item = String> {
        let flows = self.flows.iter().filter(move |flow| flow.from == task);
        flows.map(move |flow| {
            format!("sends: {} => {}", self.tasks[task].channels[flow.channel].name, self.tasks[flow.to].name)
        })
    }

    pub fn flows_to(&self, task: usize) -> impl Iterator<Item = &Flow> {
        self.flows.iter().filter(move |flow| flow.to == task)
    }

    /// The tasks in a part, in the order in which they were listed.
    pub fn tasks_in(&self, part: Part) -> Vec<usize> {
        match part {
            Part::Task(task) => vec![task],
            Part::Composed(index) => {
                self.composed[index].parts.iter().flat_map(|&it| self.tasks_in(it)).collect()
            }
        }
    }
}

impl Task {
    /// What it does to a state variable, through its element or not.
    pub fn use_of(&self, state: usize) -> Use {
        let mut used = self.uses.of(Data::State(state));
        if self.element.as_ref().is_some_and(|element| element.list == state) {
            let own = self.uses.of(Data::Element);
            (used.reads, used.writes) = (used.reads | own.reads | LENGTH, used.writes | own.writes);
        }
        used
    }

    pub fn modifies_element(&self) -> bool {
        self.uses.of(Data::Element).writes != 0
    }
}
