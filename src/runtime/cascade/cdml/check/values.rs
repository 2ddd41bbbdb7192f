//! Gives each expression its type. Nothing converts by itself.

use super::Meaning;
use super::body::Scope;
use crate::runtime::cascade::cdml::diagnostic::{Checked, Span, refuse, suggest};
use crate::runtime::cascade::cdml::model::{Data, Root, Term, Type, Value};
use crate::runtime::cascade::cdml::syntax::{COMPARISON, Expression, Form, Name, level_of};

impl Scope<'_> {
    pub fn value(&mut self, expression: &Expression) -> Checked<Value> {
        let value = self.path(expression)?;
        self.read(&value, expression.span).map(|()| value)
    }

    pub fn value_of_type(&mut self, expression: &Expression, wanted: Type) -> Checked<Value> {
        let value = self.value(expression)?;
        if value.kind == wanted {
            return Ok(value);
        }
        let [needed, found] = [wanted, value.kind].map(|kind| self.checker.model.type_name(kind));
        let hint = match value.kind.is_number() {
            true if wanted.is_number() => format!("convert it with `{needed}(...)`"),
            true if wanted == Type::BOOL => "compare it with something".into(),
            _ => format!("give a value of type `{needed}`"),
        };
        refuse(expression.span, format!("expected `{needed}`, but this is `{found}`"), hint)
    }

    /// As [`Self::value`], but a variable or a part of one does not yet count as read.
    pub fn path(&mut self, expression: &Expression) -> Checked<Value> {
        let span = expression.span;
        match &expression.form {
            Form::Number(text) => number(text, span),
            Form::Bool(truth) => Ok(Value::new(Term::Literal(truth.to_string()), Type::BOOL)),
            Form::Name(name) => self.named(name),
            Form::Field(whole, field) => self.field(whole, field),
            Form::Index(list, index) => self.index(list, index),
            Form::Call(name, arguments) => self.call(name, arguments, span),
            Form::Unary("!", operand) => {
                Ok(Value::new(Term::Unary("!", self.value_of_type(operand, Type::BOOL)?.into()), Type::BOOL))
            }
            Form::Unary(operator, operand) => {
                let operand = self.number_for(operator, operand)?;
                let known = operand.known.map(|it| work_out(0, "-", it, span)).transpose()?;
                Ok(Value { kind: operand.kind, known, term: Term::Unary(operator, operand.into()) })
            }
            Form::Binary(operator, left, right) => self.binary(operator, left, right, span),
            Form::Choice(parts) => {
                let (test, chosen) = (self.value_of_type(&parts[0], Type::BOOL)?, self.copied(&parts[1])?);
                let (kind, otherwise) = (chosen.kind, self.value_of_type(&parts[2], chosen.kind)?);
                Ok(Value::new(Term::Choice([test, chosen, otherwise].into()), kind))
            }
        }
    }

    pub fn named(&self, name: &Name) -> Checked<Value> {
        let (model, root) = (&self.checker.model, |root, kind| Ok(Value::new(Term::Root(root), kind)));
        let locals = self.visible.iter().map(|&(local, _)| (local, &self.body.locals[local].variable));
        if let Some((local, variable)) = locals.clone().find(|(_, it)| it.name.text == name.text) {
            return root(Root::Local(local), variable.kind);
        }
        if let Some(element) = self.element.filter(|it| it.name.text == name.text) {
            return root(Root::Data(Data::Element), Type::one(model.state[element.list].kind.base));
        }
        match self.checker.names.get(&name.text) {
            Some(&Meaning::State(index)) => root(Root::Data(Data::State(index)), model.state[index].kind),
            Some(&Meaning::Constant(index)) => {
                let Value { kind, known, .. } = model.constants[index].1;
                Ok(Value { term: Term::Constant(index), kind, known })
            }
            _ => {
                let shared = model.state.iter().chain(model.constants.iter().map(|it| &it.0));
                let known = locals
                    .map(|it| it.1)
                    .chain(shared)
                    .map(|it| &it.name)
                    .chain(self.element.map(|it| &it.name));
                let hint = suggest(&name.text, known.map(|it| &*it.text), "declare it before it is used");
                refuse(name.span, format!("there is no variable `{name}`"), hint)
            }
        }
    }

    fn field(&mut self, whole: &Expression, field: &Name) -> Checked<Value> {
        let (whole, model) = (self.path(whole)?, &self.checker.model);
        if whole.kind.is_list && field.text == "length" {
            return Ok(Value::new(Term::Length(whole.into()), Type::INT));
        }
        let fields = if whole.kind.is_list { &[] } else { model.fields_of(whole.kind) };
        if let Some(index) = fields.iter().position(|it| it.name.text == field.text) {
            return Ok(Value::new(Term::Field(whole.into(), index), fields[index].kind));
        }
        let names: Vec<&str> = fields.iter().map(|it| &*it.name.text).collect();
        let hint = match names.is_empty() {
            false => format!("it has {}", names.join(", ")),
            true if whole.kind.is_list => {
                "a list has `length`, and its elements are reached with `[...]`".into()
            }
            true => "only a struct has fields".into(),
        };
        let message = format!("`{}` has no field `{field}`", model.type_name(whole.kind));
        refuse(field.span, message, suggest(&field.text, names, &hint))
    }

    fn index(&mut self, written: &Expression, position: &Expression) -> Checked<Value> {
        let list = self.path(written)?;
        if !list.kind.is_list {
            let kind = self.checker.model.type_name(list.kind);
            return refuse(written.span, format!("this is `{kind}`, not a list"), "leave out the `[...]`");
        }
        let (kind, index) = (Type::one(list.kind.base), self.value_of_type(position, Type::INT)?);
        if index.known.is_some_and(i32::is_negative) {
            return refuse(position.span, "this index is negative", "a list counts from 0");
        }
        Ok(Value::new(Term::Index(list.into(), index.into()), kind))
    }

    fn binary(
        &mut self,
        operator: &'static str,
        left: &Expression,
        right: &Expression,
        span: Span,
    ) -> Checked<Value> {
        let left = match operator {
            "&&" | "||" => self.value_of_type(left, Type::BOOL)?,
            "==" | "!=" => self.copied(left)?,
            _ => self.number_for(operator, left)?,
        };
        let right = self.value_of_type(right, left.kind)?;
        let kind = if level_of(operator) == Some(COMPARISON) { Type::BOOL } else { left.kind };
        let known = match (left.known, right.known) {
            (_, Some(0)) if matches!(operator, "/" | "%") => {
                return refuse(span, "this divides by zero", "divide by something else");
            }
            (Some(left), Some(right)) if kind == Type::INT => Some(work_out(left, operator, right, span)?),
            _ => None,
        };
        Ok(Value { term: Term::Binary(operator, left.into(), right.into()), kind, known })
    }

    pub fn number_for(&mut self, operation: &str, expression: &Expression) -> Checked<Value> {
        let value = self.value(expression)?;
        if value.kind.is_number() {
            return Ok(value);
        }
        let message = format!(
            "`{operation}` needs a number, and this is `{}`",
            self.checker.model.type_name(value.kind)
        );
        refuse(expression.span, message, "give it an `int` or a `float`")
    }

    fn copied(&mut self, expression: &Expression) -> Checked<Value> {
        let value = self.value(expression)?;
        if value.kind.is_copied() {
            return Ok(value);
        }
        let message = format!("a whole `{}` cannot be used here", self.checker.model.type_name(value.kind));
        refuse(expression.span, message, "it can only be passed to a function or to Rust")
    }
}

fn number(text: &str, span: Span) -> Checked<Value> {
    if !text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
        return refuse(span, format!("`{text}` is not a number"), "write it like `12` or `0.5`");
    }
    match (text.parse::<i32>(), text.parse::<f32>()) {
        (Ok(whole), _) => {
            Ok(Value { term: Term::Literal(whole.to_string()), kind: Type::INT, known: Some(whole) })
        }
        (_, Ok(real)) if text.contains('.') && real.is_finite() => {
            // Without the suffix, Rust would work out `int(0.29 * 100.0)` in 64 bits.
            Ok(Value::new(Term::Literal(format!("{text}_f32")), Type::FLOAT))
        }
        _ => refuse(span, "this number is too large", "`int` and `float` have 32 bits"),
    }
}

/// Rust refuses arithmetic that is sure to overflow, and its message would be about the translation.
fn work_out(left: i32, operator: &str, right: i32, span: Span) -> Checked<i32> {
    let result = match operator {
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "/" => left.checked_div(right),
        _ => left.checked_rem(right),
    };
    result.map_or_else(|| refuse(span, "this overflows", "an `int` has 32 bits"), Ok)
}
