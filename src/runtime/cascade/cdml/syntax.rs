//! A program as it was written, before any name is looked up.

use super::diagnostic::Span;

/// A transformation's name may have dots in it.
#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

impl std::fmt::Display for Name {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.text)
    }
}

pub struct TypeName {
    pub base: Name,
    pub is_list: bool,
}

/// A field, a parameter or a variable.
pub struct Typed {
    pub type_name: TypeName,
    pub name: Name,
}

pub enum Declaration {
    Struct(Name, Vec<Typed>),
    /// A Rust type under a CDML name.
    Extern(Name, String),
    Constant(Typed, Expression),
    State(Typed),
    Function(Function),
    Transformation(Box<Transformation>),
    Composed(Composed),
}

pub struct Function {
    /// Its name and what it returns.
    pub head: Typed,
    pub parameters: Vec<Typed>,
    pub constraints: Constraints,
    pub body: Vec<Statement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Runs once.
    Task,
    /// Runs for each element of a list, in parallel.
    Iterator,
    /// Runs for each element of a list, in order.
    Sequence,
    /// Runs for each item that is sent to it, in parallel.
    Consumer,
    /// Runs for each item that is sent to it, in order.
    Collector,
}

impl Kind {
    pub const ALL: [Self; 5] = [Self::Task, Self::Iterator, Self::Sequence, Self::Consumer, Self::Collector];

    pub fn word(self) -> &'static str {
        ["task", "iterator", "sequence", "consumer", "collector"][self as usize]
    }

    pub fn is_parallel(self) -> bool {
        matches!(self, Self::Iterator | Self::Consumer)
    }
}

pub struct Transformation {
    pub kind: Kind,
    pub name: Name,
    /// What is sent to it.
    pub item: Option<Typed>,
    pub element: Option<Element>,
    pub filter: Option<Expression>,
    pub constraints: Constraints,
    pub body: Vec<Statement>,
}

/// `Entity[] enemies as agent`, or `from enemies as agent`.
pub struct Element {
    pub type_name: Option<TypeName>,
    pub list: Name,
    pub name: Name,
}

pub struct Composed {
    pub name: Name,
    pub constraints: Constraints,
    pub parts: Vec<Name>,
}

#[derive(Default)]
pub struct Constraints {
    pub views: Vec<Constraint>,
    pub modifies: Vec<Constraint>,
    /// Each channel with a receiver. Embedded Rust names the channel alone.
    pub sends: Vec<(Name, Option<Name>)>,
}

pub struct Constraint {
    pub data: Name,
    /// `< Other`.
    pub after: Vec<Name>,
    /// `> Other`.
    pub before: Vec<Name>,
}

pub enum Statement {
    Declare(Typed, Option<Expression>),
    /// `=`, `+=` and the like.
    Assign(Expression, &'static str, Expression),
    /// `<<`.
    Send(Name, Expression),
    Clear(Name),
    If(Vec<(Expression, Vec<Statement>)>, Vec<Statement>),
    While(Expression, Vec<Statement>),
    /// Over a range if it has an end, and otherwise over a list.
    For(Typed, Expression, Option<Expression>, Vec<Statement>),
    /// `break` or `continue`.
    Jump(Name),
    Return(Span, Option<Expression>),
    Rust(Constraints, String),
}

pub struct Expression {
    pub form: Form,
    pub span: Span,
    pub height: usize,
}

pub enum Form {
    Number(String),
    Bool(bool),
    Name(Name),
    Field(Box<Expression>, Name),
    Index(Box<Expression>, Box<Expression>),
    Call(Name, Vec<Expression>),
    Unary(&'static str, Box<Expression>),
    Binary(&'static str, Box<Expression>, Box<Expression>),
    Choice(Box<[Expression; 3]>),
}

/// From the loosest to the tightest.
pub const OPERATORS: [&[&str]; 5] =
    [&["||"], &["&&"], &["==", "!=", "<", "<=", ">", ">="], &["+", "-"], &["*", "/", "%"]];

/// The level of the comparisons in [`OPERATORS`].
pub const COMPARISON: usize = 2;

pub fn level_of(operator: &str) -> Option<usize> {
    OPERATORS.iter().position(|level| level.contains(&operator))
}
