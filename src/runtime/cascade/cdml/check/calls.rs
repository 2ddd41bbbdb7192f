//! Calls of functions, of a struct's name, and of what is built in.

use super::Meaning;
use super::body::Scope;
use crate::runtime::cascade::cdml::diagnostic::{Checked, Span, refuse, suggest};
use crate::runtime::cascade::cdml::model::{Base, Term, Type, Use, Value, Variable};
use crate::runtime::cascade::cdml::syntax::{Expression, Form, Name};

pub const BUILT_INS: [&str; 8] = ["abs", "clear", "float", "indexOf", "int", "max", "min", "sqrt"];

impl Scope<'_> {
    pub fn call(&mut self, name: &Name, arguments: &[Expression], span: Span) -> Checked<Value> {
        let model = &self.checker.model;
        match self.checker.names.get(&name.text) {
            Some(&Meaning::Function(index)) => {
                let function = &model.functions[index];
                let parameters = function.body.locals[..function.parameters].iter().map(|it| &it.variable);
                let arguments = self.arguments(name, parameters.collect(), arguments, span)?;
                // The caller inherits the function's constraints.
                for (&data, &used) in &function.body.uses.0 {
                    self.body.uses.add(data, Use { span, ..used });
                }
                Ok(Value::new(Term::Call(index, arguments), function.head.kind))
            }
            Some(&Meaning::Type(base @ Base::Struct(index))) => {
                let fields =
                    self.arguments(name, model.structs[index].fields.iter().collect(), arguments, span)?;
                Ok(Value::new(Term::Construct(fields), Type::one(base)))
            }
            Some(Meaning::Transformation(_)) => refuse(
                name.span,
                "a transformation cannot be called",
                "send to it, or list it in a `composed`",
            ),
            _ => self.built_in(name, arguments, span),
        }
    }

    fn arguments(
        &mut self,
        name: &Name,
        wanted: Vec<&Variable>,
        given: &[Expression],
        span: Span,
    ) -> Checked<Vec<Value>> {
        if wanted.len() != given.len() {
            let spelt =
                wanted.iter().map(|it| format!("{} {}", self.checker.model.type_name(it.kind), it.name));
            let hint = format!("it is `{name}({})`", spelt.collect::<Vec<_>>().join(", "));
            return refuse(
                span,
                format!("`{name}` takes {}, not {}", count(wanted.len()), given.len()),
                hint,
            );
        }
        given.iter().zip(wanted).map(|(argument, it)| self.value_of_type(argument, it.kind)).collect()
    }

    fn built_in(&mut self, name: &Name, arguments: &[Expression], span: Span) -> Checked<Value> {
        let of = |values: Vec<Value>| Value {
            kind: values[0].kind,
            known: None,
            term: Term::BuiltIn(name.text.clone(), values),
        };
        match (&*name.text, arguments) {
            ("abs", [number]) => Ok(of(vec![self.number_for("abs", number)?])),
            ("sqrt", [number]) => Ok(of(vec![self.value_of_type(number, Type::FLOAT)?])),
            (word @ ("min" | "max"), [one, other]) => {
                let one = self.number_for(word, one)?;
                let other = self.value_of_type(other, one.kind)?;
                Ok(of(vec![one, other]))
            }
            (word @ ("int" | "float"), [number]) => {
                let kind = if word == "int" { Type::INT } else { Type::FLOAT };
                Ok(Value::new(Term::Convert(self.number_for(word, number)?.into()), kind))
            }
            ("indexOf", [Expression { form: Form::Name(given), .. }])
                if self.element.is_some_and(|element| element.name.text == given.text) =>
            {
                self.body.needs_index = true;
                Ok(Value::new(Term::IndexOfElement, Type::INT))
            }
            ("indexOf", _) => {
                refuse(span, "`indexOf` takes a transformation's own element", "give it the name after `as`")
            }
            ("clear", _) => refuse(span, "`clear` has no result", "write `clear(list);` by itself"),
            (word, _) if BUILT_INS.contains(&word) => {
                let (wanted, example) = if matches!(word, "min" | "max") { (2, "a, b") } else { (1, "a") };
                let message = format!("`{name}` takes {}, not {}", count(wanted), arguments.len());
                refuse(span, message, format!("it is `{name}({example})`"))
            }
            (word, _) if word == self.name.text => {
                refuse(name.span, "a function cannot call itself", "use a loop")
            }
            (word, _) => {
                let known =
                    self.checker.model.functions.iter().map(|it| &*it.head.name.text).chain(BUILT_INS);
                let hint = suggest(word, known, "define it above the functions that call it");
                refuse(name.span, format!("there is no function `{name}`"), hint)
            }
        }
    }
}

fn count(arguments: usize) -> String {
    format!("{arguments} argument{}", if arguments == 1 { "" } else { "s" })
}
