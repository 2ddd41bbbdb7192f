//! Holds each read and write against the constraints, and records what a body really touches.

use super::body::{Owner, Scope};
use crate::runtime::cascade::cdml::diagnostic::{Checked, Span, refuse};
use crate::runtime::cascade::cdml::model::{Data, LENGTH, Root, Use, Value};

impl Scope<'_> {
    pub fn read(&mut self, value: &Value, span: Span) -> Checked<()> {
        match value.place() {
            Some((Root::Local(local), _)) => self.body.locals[local].is_read = true,
            Some((Root::Data(data), reads)) => {
                if let Data::State(index) = data
                    && !self.views.contains(&data)
                    && !self.modifies.contains(&data)
                {
                    let name = &self.checker.model.state[index].name;
                    if self.owner == Owner::Constant {
                        return refuse(
                            span,
                            format!("a constant cannot depend on `{name}`"),
                            "make it a function",
                        );
                    }
                    let message = format!("`{}` reads `{name}` without declaring it", self.name);
                    return refuse(span, message, format!("add `views: {name}` to its constraints"));
                }
                self.body.uses.add(data, Use { reads: reads | self.length_of(data), writes: 0, span });
            }
            None => {}
        }
        Ok(())
    }

    pub fn write(&mut self, value: &Value, span: Span) -> Checked<()> {
        match value.place().filter(|&(_, fields)| fields != LENGTH) {
            None => refuse(span, "this cannot be assigned to", "assign to a variable, a field or an element"),
            Some((Root::Local(local), _)) if !self.body.locals[local].variable.kind.is_copied() => {
                refuse(span, "a function cannot change what it is lent", "return the new value")
            }
            Some((Root::Local(local), _)) => {
                self.body.locals[local].is_written = true;
                Ok(())
            }
            Some((Root::Data(data), writes)) => {
                self.check_may_write(data, span)?;
                self.body.uses.add(data, Use { reads: self.length_of(data), writes, span });
                Ok(())
            }
        }
    }

    fn check_may_write(&self, data: Data, span: Span) -> Checked<()> {
        let (task, state) = (self.name, &self.checker.model.state);
        let Owner::Task(kind) = self.owner else {
            return refuse(span, "a function cannot change the state", "return the new value");
        };
        let (name, list) = match (data, self.element) {
            (Data::State(index), _) => (&state[index].name, index),
            (Data::Element, element) => element.map(|it| (&it.name, it.list)).expect("an element was named"),
        };
        let own = self.element.filter(|element| data == Data::State(element.list)).map(|it| &it.name);
        if kind.is_parallel() && data != Data::Element {
            let hint = match own {
                Some(own) => format!("change only `{own}`, or send the change to a `collector`"),
                None => "send the change to a `collector`, which takes one item at a time".into(),
            };
            refuse(span, format!("the instances of `{task}` may race with each other on `{name}`"), hint)
        } else if let Some(own) = own {
            let message = format!("`{task}` can change `{name}` only through `{own}`");
            refuse(span, message, "a `task` with a `for` loop over a range can change any element")
        } else if !self.modifies.contains(&data) && !self.modifies.contains(&Data::State(list)) {
            let message = format!("`{task}` changes `{name}` without declaring it");
            refuse(span, message, format!("add `modifies: {name}` to its constraints"))
        } else if self.loops.contains(&Some(Root::Data(data))) {
            refuse(
                span,
                format!("`{name}` is changed while a loop walks it"),
                format!("loop over `0..{name}.length`"),
            )
        } else {
            Ok(())
        }
    }

    /// Whoever touches a list's elements depends on its length.
    fn length_of(&self, data: Data) -> u64 {
        if matches!(data, Data::State(index) if self.checker.model.state[index].kind.is_list) {
            LENGTH
        } else {
            0
        }
    }
}
