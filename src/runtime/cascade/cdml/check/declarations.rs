//! The first pass: types, constants, state and functions, each of which may use those above it.

use super::body::{Scope, always_returns};
use super::calls::BUILT_INS;
use super::{Checker, Meaning, clash};
use crate::runtime::cascade::cdml::diagnostic::{Checked, refuse};
use crate::runtime::cascade::cdml::model::{Base, Function, Part, Struct, Term, Type, Value, Variable};
use crate::runtime::cascade::cdml::parser::past_limit;
use crate::runtime::cascade::cdml::spelling::{TAKEN_TYPES, snake, upper};
use crate::runtime::cascade::cdml::syntax::{Declaration, Expression, Name, TypeName, Typed};
use crate::runtime::cascade::cdml::{limits, syntax};

impl Checker {
    /// Transformations are only named here, and are left in the two lists for the next pass.
    pub(super) fn declare<'a>(
        &mut self,
        declaration: &'a Declaration,
        tasks: &mut Vec<&'a syntax::Transformation>,
        composed: &mut Vec<&'a syntax::Composed>,
    ) -> Checked<()> {
        let is_full = tasks.len() + composed.len() == limits::TRANSFORMATIONS;
        let too_many = |name: &Name| Err(past_limit(name.span, limits::TRANSFORMATIONS, "transformations"));
        match declaration {
            Declaration::Struct(name, fields) => self.declare_struct(name, fields),
            Declaration::Extern(name, path) if path.is_empty() => {
                refuse(name.span, "its Rust type is missing", "name it between the braces")
            }
            Declaration::Extern(name, path) => {
                self.model.externs.push((name.clone(), path.clone()));
                self.define(name, Meaning::Type(Base::Extern(self.model.externs.len() - 1)))
            }
            Declaration::Constant(typed, value) => self.declare_constant(typed, value),
            Declaration::State(typed) if self.model.state.len() == limits::STATE_VARIABLES => {
                Err(past_limit(typed.name.span, limits::STATE_VARIABLES, "state variables"))
            }
            Declaration::State(typed) => {
                self.model.state.push(self.variable(typed)?);
                self.define(&typed.name, Meaning::State(self.model.state.len() - 1))
            }
            Declaration::Function(function) => self.declare_function(function),
            Declaration::Transformation(task) if is_full => too_many(&task.name),
            Declaration::Composed(group) if is_full => too_many(&group.name),
            Declaration::Transformation(task) => {
                tasks.push(task);
                self.define(&task.name, Meaning::Transformation(Part::Task(tasks.len() - 1)))
            }
            Declaration::Composed(group) => {
                composed.push(group);
                self.define(&group.name, Meaning::Transformation(Part::Composed(composed.len() - 1)))
            }
        }
    }

    fn define(&mut self, name: &Name, meaning: Meaning) -> Checked<()> {
        let spelling = match meaning {
            Meaning::Type(_) if !name.text.starts_with(char::is_uppercase) => {
                return refuse(name.span, "a type's name begins with a capital", "rename it");
            }
            Meaning::Type(_) => name.text.clone(),
            Meaning::Constant(_) => upper(&name.text),
            _ => snake(&name.text),
        };
        if TAKEN_TYPES.contains(&&*spelling) || BUILT_INS.contains(&&*name.text) || name.text == "bool" {
            return refuse(name.span, format!("the name `{name}` is reserved"), "choose another");
        }
        self.check_unused(name, &spelling)?;
        self.spellings.insert(spelling, name.clone());
        self.names.insert(name.text.clone(), meaning);
        Ok(())
    }

    pub(super) fn check_unused(&self, name: &Name, spelling: &str) -> Checked<()> {
        let same =
            self.names.get(&name.text).and_then(|_| self.spellings.values().find(|it| it.text == name.text));
        same.or(self.spellings.get(spelling)).map_or(Ok(()), |first| Err(clash(name, first)))
    }

    fn declare_struct(&mut self, name: &Name, written: &[Typed]) -> Checked<()> {
        let mut fields: Vec<Variable> = Vec::new();
        for field in written {
            if let Some(first) = fields.iter().find(|it| snake(&it.name.text) == snake(&field.name.text)) {
                return Err(clash(&field.name, &first.name));
            }
            fields.push(self.copied_variable(field, "a field")?);
        }
        self.model.structs.push(Struct { name: name.clone(), fields });
        self.define(name, Meaning::Type(Base::Struct(self.model.structs.len() - 1)))
    }

    fn declare_constant(&mut self, typed: &Typed, written: &Expression) -> Checked<()> {
        let variable = self.copied_variable(typed, "a constant")?;
        let value = Scope::of_constant(self, &typed.name).value_of_type(written, variable.kind)?;
        if !is_constant(&value) {
            let hint = "a constant is made of numbers, other constants, arithmetic and structs of those";
            return refuse(written.span, "this is not constant", hint);
        }
        self.model.constants.push((variable, value));
        self.define(&typed.name, Meaning::Constant(self.model.constants.len() - 1))
    }

    fn declare_function(&mut self, written: &syntax::Function) -> Checked<()> {
        let (head, constraints) = (self.copied_variable(&written.head, "a result")?, &written.constraints);
        let effects =
            constraints.modifies.iter().map(|it| &it.data).chain(constraints.sends.iter().map(|it| &it.0));
        if let Some(name) =
            effects.chain(constraints.views.iter().flat_map(|it| it.after.iter().chain(&it.before))).next()
        {
            let hint = "state this in the transformations that call it";
            return refuse(name.span, "a function's constraints can only be plain `views`", hint);
        }
        let mut scope = Scope::of_function(self, &head, constraints)?;
        for parameter in &written.parameters {
            scope.bind(self.variable(parameter)?)?;
        }
        let body = scope.finish(&written.body)?;
        if !body.statements.last().is_some_and(always_returns) {
            return refuse(
                head.name.span,
                format!("`{}` may end without a result", head.name),
                "end it with `return`",
            );
        }
        self.notes.extend(self.narrow(&body.uses, None, constraints));
        self.model.functions.push(Function { head, parameters: written.parameters.len(), body });
        self.define(&written.head.name, Meaning::Function(self.model.functions.len() - 1))
    }

    pub(super) fn type_named(&self, TypeName { base: name, is_list }: &TypeName) -> Checked<Type> {
        let base =
            match &*name.text {
                "int" => Base::Int,
                "float" => Base::Float,
                "bool" => Base::Bool,
                "void" => {
                    return refuse(name.span, "there is no type `void`", "what returns nothing is a `task`");
                }
                _ => {
                    let hint = "use `int`, `float`, `bool`, or a struct that is declared above";
                    self.find(name, "type", hint, |it| {
                        if let Meaning::Type(base) = it { Some(base) } else { None }
                    })?
                }
            };
        if *is_list && matches!(base, Base::Extern(_)) {
            return refuse(
                name.span,
                "a list cannot hold an extern type",
                "make the whole list the extern type",
            );
        }
        Ok(Type { base, is_list: *is_list })
    }

    fn variable(&self, typed: &Typed) -> Checked<Variable> {
        Ok(Variable { name: typed.name.clone(), kind: self.type_named(&typed.type_name)? })
    }

    pub(super) fn copied_variable(&self, typed: &Typed, what: &str) -> Checked<Variable> {
        let variable = self.variable(typed)?;
        if !variable.kind.is_copied() {
            let message = format!("{what} cannot be `{}`", self.model.type_name(variable.kind));
            let hint = "only state and a function's parameters can be lists or extern types";
            return refuse(typed.type_name.base.span, message, hint);
        }
        Ok(variable)
    }
}

fn is_constant(value: &Value) -> bool {
    match &value.term {
        Term::Literal(_) | Term::Constant(_) => true,
        Term::Unary(_, operand) => is_constant(operand),
        Term::Binary(_, left, right) => left.kind.is_number() && is_constant(left) && is_constant(right),
        Term::Construct(fields) => fields.iter().all(is_constant),
        _ => false,
    }
}
