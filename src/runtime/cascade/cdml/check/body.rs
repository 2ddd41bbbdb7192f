//! Checks the statements of one body.

use super::{Checker, Meaning, clash};
use crate::runtime::cascade::cdml::diagnostic::{Checked, Span, refuse, suggest};
use crate::runtime::cascade::cdml::limits;
use crate::runtime::cascade::cdml::model::{
    Action, Body, Data, Element, Embedded, Local, Root, Term, Type, Value, Variable,
};
use crate::runtime::cascade::cdml::parser::past_limit;
use crate::runtime::cascade::cdml::spelling::snake;
use crate::runtime::cascade::cdml::syntax::{
    Constraint, Constraints, Expression, Kind, Name, Statement, Typed,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Constant,
    /// With the type of its result.
    Function(Type),
    Task(Kind),
}

pub struct Scope<'a> {
    pub(super) checker: &'a Checker,
    pub name: &'a Name,
    pub owner: Owner,
    pub element: Option<&'a Element>,
    pub channels: &'a [Variable],
    pub views: Vec<Data>,
    pub modifies: Vec<Data>,
    /// The locals that can be seen from here, each with its spelling in Rust.
    pub visible: Vec<(usize, String)>,
    /// For each loop round here, the list that it walks.
    pub loops: Vec<Option<Root>>,
    pub body: Body,
}

impl<'a> Scope<'a> {
    pub(super) fn of_constant(checker: &'a Checker, name: &'a Name) -> Self {
        Self {
            checker,
            name,
            owner: Owner::Constant,
            element: None,
            channels: &[],
            views: Vec::new(),
            modifies: Vec::new(),
            visible: Vec::new(),
            loops: Vec::new(),
            body: Body::default(),
        }
    }

    pub(super) fn of_function(
        checker: &'a Checker,
        head: &'a Variable,
        constraints: &Constraints,
    ) -> Checked<Self> {
        Self { owner: Owner::Function(head.kind), ..Self::of_constant(checker, &head.name) }
            .allowing(constraints)
    }

    pub(super) fn of_task(
        checker: &'a Checker,
        (kind, name): (Kind, &'a Name),
        element: Option<&'a Element>,
        channels: &'a [Variable],
    ) -> Self {
        Self { owner: Owner::Task(kind), element, channels, ..Self::of_constant(checker, name) }
    }

    pub fn allowing(self, constraints: &Constraints) -> Checked<Self> {
        let resolve = |list: &[Constraint]| -> Checked<Vec<Data>> {
            list.iter().map(|constraint| self.checker.data_named(&constraint.data, self.element)).collect()
        };
        Ok(Self { views: resolve(&constraints.views)?, modifies: resolve(&constraints.modifies)?, ..self })
    }

    pub fn finish(mut self, statements: &[Statement]) -> Checked<Body> {
        self.body.statements = self.block(statements)?;
        Ok(self.body)
    }

    /// Nothing may hide another name, so each name means one thing throughout a body.
    pub fn bind(&mut self, variable: Variable) -> Checked<usize> {
        let (name, spelling) = (&variable.name, snake(&variable.name.text));
        self.checker.check_unused(name, &spelling)?;
        let local =
            self.visible.iter().find(|it| it.1 == spelling).map(|it| &self.body.locals[it.0].variable.name);
        let mut others =
            self.element.iter().map(|it| &it.name).chain(self.channels.iter().map(|it| &it.name));
        if let Some(first) = local.or_else(|| others.find(|other| snake(&other.text) == spelling)) {
            return Err(clash(name, first));
        }
        if self.visible.len() == limits::LIST_ENTRIES {
            return Err(past_limit(name.span, limits::LIST_ENTRIES, "variables"));
        }
        self.visible.push((self.body.locals.len(), spelling));
        self.body.locals.push(Local { variable, is_read: false, is_written: false });
        Ok(self.body.locals.len() - 1)
    }

    fn block(&mut self, statements: &[Statement]) -> Checked<Vec<Action>> {
        let outer = self.visible.len();
        let mut actions = statements.iter().map(|it| self.statement(it)).collect::<Checked<Vec<_>>>()?;
        self.visible.truncate(outer);
        // Rust would take a loop or an `if` after the last `return` for the function's result.
        actions.truncate(actions.iter().position(always_returns).map_or(usize::MAX, |at| at + 1));
        Ok(actions)
    }

    fn statement(&mut self, statement: &Statement) -> Checked<Action> {
        Ok(match statement {
            Statement::Declare(typed, value) => {
                let variable = self.checker.copied_variable(typed, "a local variable")?;
                let value = value.as_ref().map(|it| self.value_of_type(it, variable.kind)).transpose()?;
                Action::Declare(self.bind(variable)?, value)
            }
            Statement::Assign(place, operator, value) => self.assignment(place, operator, value)?,
            Statement::Send(target, value) => self.send(target, value)?,
            Statement::Clear(list) => Action::Clear(self.resized_list(list)?),
            Statement::If(arms, otherwise) => {
                let arm = |(test, block): &(_, Vec<_>)| {
                    Ok((self.value_of_type(test, Type::BOOL)?, self.block(block)?))
                };
                Action::If(arms.iter().map(arm).collect::<Checked<_>>()?, self.block(otherwise)?)
            }
            Statement::While(test, block) => {
                Action::While(self.value_of_type(test, Type::BOOL)?, self.loop_block(None, block)?)
            }
            Statement::For(typed, first, end, block) => self.for_loop(typed, first, end.as_ref(), block)?,
            Statement::Jump(word) if self.loops.is_empty() => {
                return refuse(
                    word.span,
                    format!("`{word}` is outside any loop"),
                    "leave a body with `return`",
                );
            }
            Statement::Jump(word) => Action::Jump(word.text.clone()),
            Statement::Return(span, value) => Action::Return(match (self.owner, value) {
                (Owner::Function(kind), Some(value)) => Some(self.value_of_type(value, kind)?),
                (Owner::Function(_), None) => {
                    return refuse(*span, "a function needs a result", "return a value");
                }
                (_, Some(value)) => {
                    return refuse(
                        value.span,
                        "a transformation has no result",
                        "send it on a channel, with `<<`",
                    );
                }
                (_, None) => None,
            }),
            Statement::Rust(constraints, code) => Action::Rust(self.embedded(constraints, code)?),
        })
    }

    fn loop_block(&mut self, list: Option<Root>, block: &[Statement]) -> Checked<Vec<Action>> {
        self.loops.push(list);
        let actions = self.block(block);
        self.loops.pop();
        actions
    }

    fn for_loop(
        &mut self,
        typed: &Typed,
        first: &Expression,
        end: Option<&Expression>,
        block: &[Statement],
    ) -> Checked<Action> {
        let variable = self.checker.copied_variable(typed, "a loop's variable")?;
        if end.is_some() && variable.kind != Type::INT {
            return refuse(typed.type_name.base.span, "a range counts in whole numbers", "make it `int`");
        }
        let first = self.value_of_type(first, Type { is_list: end.is_none(), ..variable.kind })?;
        let end = end.map(|end| self.value_of_type(end, Type::INT)).transpose()?;
        let list = first.place().filter(|_| end.is_none()).map(|(root, _)| root);
        let local = self.bind(variable)?;
        let block = self.loop_block(list, block)?;
        self.visible.pop();
        Ok(Action::For(local, first, end, block))
    }

    fn assignment(
        &mut self,
        target: &Expression,
        operator: &'static str,
        written: &Expression,
    ) -> Checked<Action> {
        let place = self.path(target)?;
        let kind = self.checker.model.type_name(place.kind);
        if !place.kind.is_copied() {
            let hint = "change a list by its elements, `<<` or `clear`, and an extern type from Rust";
            return refuse(target.span, format!("a whole `{kind}` cannot be assigned"), hint);
        }
        if operator != "=" && !place.kind.is_number() {
            return refuse(
                target.span,
                format!("`{operator}` needs a number, and this is `{kind}`"),
                "use `=`",
            );
        }
        self.write(&place, target.span)?;
        let value = self.value_of_type(written, place.kind)?;
        if matches!(operator, "/=" | "%=") && value.known == Some(0) {
            return refuse(written.span, "this divides by zero", "divide by something else");
        }
        Ok(Action::Assign(place, operator, value))
    }

    fn send(&mut self, target: &Name, written: &Expression) -> Checked<Action> {
        if matches!(self.checker.names.get(&target.text), Some(Meaning::State(_))) {
            let list = self.resized_list(target)?;
            let element = Type::one(self.checker.model.state[list].kind.base);
            return Ok(Action::Append(list, self.value_of_type(written, element)?));
        }
        let (channel, value) = (self.channel(target)?, self.value(written)?);
        let Variable { name, kind } = &self.channels[channel];
        if value.kind != *kind {
            let [sent, taken] = [value.kind, *kind].map(|kind| self.checker.model.type_name(kind));
            let message = format!("this sends `{sent}` on `{name}`, whose receiver takes `{taken}`");
            return refuse(
                written.span,
                message,
                format!("send a value of type `{taken}`, or change the receiver"),
            )
            .map_err(|error| error.and(name.span, "the flow is declared here"));
        }
        Ok(Action::Send(channel, value, target.span))
    }

    fn channel(&mut self, name: &Name) -> Checked<usize> {
        let Some(channel) = self.channels.iter().position(|it| it.name.text == name.text) else {
            let hint = match self.owner {
                Owner::Task(_) => format!("add `sends: {name} => Receiver` to its constraints"),
                _ => "only a transformation can send".into(),
            };
            let hint = suggest(&name.text, self.channels.iter().map(|it| &*it.name.text), &hint);
            return refuse(
                name.span,
                format!("`{}` sends on `{name}` without declaring it", self.name),
                hint,
            );
        };
        if !self.body.sends.contains(&channel) {
            self.body.sends.push(channel);
        }
        Ok(channel)
    }

    fn resized_list(&mut self, name: &Name) -> Checked<usize> {
        let index = self.checker.state_named(name)?;
        let kind = self.checker.model.state[index].kind;
        if !kind.is_list {
            return refuse(name.span, format!("`{name}` is not a list"), "assign to it with `=`");
        }
        self.write(&Value::new(Term::Root(Root::Data(Data::State(index))), kind), name.span).map(|()| index)
    }

    /// Rust cannot be analysed, so it counts as touching the whole of all that it is given.
    fn embedded(&mut self, constraints: &Constraints, code: &str) -> Checked<Embedded> {
        let Constraints { views, modifies, sends } = constraints;
        let links = views.iter().chain(modifies).flat_map(|it| it.after.iter().chain(&it.before));
        if let Some(name) = links.chain(sends.iter().flat_map(|it| &it.1)).next() {
            let hint = "state this in the transformation's own constraints";
            return refuse(name.span, "a block of Rust only names what it is given", hint);
        }
        let names: Vec<&Name> =
            views.iter().chain(modifies).map(|it| &it.data).chain(sends.iter().map(|it| &it.0)).collect();
        if let Some(at) = (0..names.len()).find(|&at| names[..at].iter().any(|it| it.text == names[at].text))
        {
            return refuse(
                names[at].span,
                format!("`{}` is given twice", names[at]),
                "`modifies` lets it read, too",
            );
        }
        let mut given = |list: &[Constraint], touch: fn(&mut Self, &Value, Span) -> Checked<()>| {
            let one = |Constraint { data, .. }: &Constraint| {
                let value = self.named(data)?;
                if value.place().is_none() {
                    return refuse(
                        data.span,
                        format!("`{data}` is a constant"),
                        "Rust can use it without being given it",
                    );
                }
                touch(self, &value, data.span).map(|()| value)
            };
            list.iter().map(one).collect::<Checked<Vec<Value>>>()
        };
        let (views, modifies) = (given(views, Self::read)?, given(modifies, Self::write)?);
        let sends =
            sends.iter().map(|(name, _)| Ok((self.channel(name)?, name.span))).collect::<Checked<_>>()?;
        Ok(Embedded { views, modifies, sends, code: code.into() })
    }
}

pub fn always_returns(action: &Action) -> bool {
    match action {
        Action::If(arms, otherwise) => {
            arms.iter().map(|arm| &arm.1).chain([otherwise]).all(|it| it.last().is_some_and(always_returns))
        }
        other => matches!(other, Action::Return(_)),
    }
}
