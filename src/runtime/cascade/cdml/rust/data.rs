//! The translation's types: the program's own, its state, and that state as a run borrows it.

use super::Writer;
use super::bodies::Frame;
use crate::runtime::cascade::cdml::model::{Base, Body, Variable};
use crate::runtime::cascade::cdml::spelling::{snake, upper};

const LOCKS: &str = "\
// The constraints keep the tasks apart, so a lock is waited for only while changes to some fields
// of a list are made beside a task that views others.
impl Shared<'_> {
    fn view<T>(lock: &std::sync::RwLock<T>) -> std::sync::RwLockReadGuard<'_, T> {
        lock.read().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    /// It never queues: that would block a receiver that runs inside a send by one who is viewing.
    fn modify<T>(lock: &std::sync::RwLock<T>) -> std::sync::RwLockWriteGuard<'_, T> {
        loop {
            match lock.try_write() {
                Ok(guard) => return guard,
                Err(std::sync::TryLockError::Poisoned(error)) => return error.into_inner(),
                Err(std::sync::TryLockError::WouldBlock) => std::thread::yield_now(),
            }
        }
    }
}";

impl Writer<'_> {
    pub(super) fn types_and_constants(&mut self) {
        let (model, no_body) = (self.model, Body::default());
        if !model.constants.is_empty() {
            self.line("");
        }
        for (Variable { name, kind }, value) in &model.constants {
            let value = self.value(&Frame::new(self, &no_body, None), value);
            self.line(format!("pub const {}: {} = {value};", upper(&name.text), self.owned_type(*kind)));
        }
        for (name, path) in &model.externs {
            self.line("");
            // A comment at the path's end must not swallow the semicolon.
            self.line(format!("pub type {name} = {path}{};", if path.contains("//") { "\n" } else { "" }));
        }
        for declared in &model.structs {
            self.line("");
            self.line("#[derive(Clone, Copy, Debug, Default, PartialEq)]");
            self.structure(&declared.name.text, &declared.fields);
        }
    }

    fn structure(&mut self, name: &str, fields: &[Variable]) {
        self.open(format!("pub struct {name} {{"));
        for field in fields {
            self.line(format!("pub {}: {},", snake(&field.name.text), self.owned_type(field.kind)));
        }
        self.close("}");
    }

    pub(super) fn is_locked(&self, state: usize) -> bool {
        self.model.tasks.iter().any(|task| task.use_of(state).writes != 0)
    }

    pub(super) fn state(&mut self) {
        let state = &self.model.state;
        self.line("");
        self.line("/// All that the transformations view and modify.");
        if !state.iter().any(|variable| matches!(variable.kind.base, Base::Extern(_))) {
            self.line("#[derive(Clone, Debug, Default, PartialEq)]");
        }
        self.structure("State", state);

        let is_used = |&index: &usize| {
            self.model.tasks.iter().map(|it| it.use_of(index)).any(|it| it.reads | it.writes != 0)
        };
        let field = |index: usize| {
            let (name, kind) = (self.state_name(index), self.owned_type(state[index].kind));
            match self.is_locked(index) {
                true => [
                    format!("{name}: std::sync::RwLock<&'a mut {kind}>,"),
                    format!("{name}: (&mut self.{name}).into(),"),
                ],
                false => [format!("{name}: &'a {kind},"), format!("{name}: &self.{name},")],
            }
        };
        let mut fields: Vec<[String; 2]> = (0..state.len()).filter(is_used).map(field).collect();
        if fields.is_empty() {
            fields.push(["_state: &'a State,".into(), "_state: self,".into()]);
        }
        self.line("");
        self.open("impl State {");
        self.line("/// What the graph runs on: `graph.run(&pool, &state.lend())`.");
        self.open("pub fn lend(&mut self) -> Shared<'_> {");
        self.open("Shared {");
        fields.iter().for_each(|[_, lent]| self.line(lent));
        (0..3).for_each(|_| self.close("}"));
        self.line("");
        self.line("/// The state, while it is lent to a run.");
        self.open("pub struct Shared<'a> {");
        fields.iter().for_each(|[declared, _]| self.line(declared));
        self.close("}");
        if (0..state.len()).any(|index| self.is_locked(index)) {
            self.line("");
            LOCKS.lines().for_each(|line| self.line(line));
        }
    }
}
