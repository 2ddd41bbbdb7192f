//! Functions, filters and transformations as Rust functions, statement by statement.

use super::Writer;
use crate::runtime::cascade::cdml::embedded::has_long_string;
use crate::runtime::cascade::cdml::model::{
    Action, Body, Data, Embedded, Function, Root, Task, Term, Type, Value, Variable,
};
use crate::runtime::cascade::cdml::spelling::snake;

/// The body that is being written.
pub struct Frame<'a> {
    pub body: &'a Body,
    pub task: Option<&'a Task>,
    /// The parameter that says where the element is in its list.
    pub index: String,
    /// A variable for an index that must be worked out before its list is borrowed.
    at: String,
}

impl<'a> Frame<'a> {
    pub(super) fn new(writer: &Writer, body: &'a Body, task: Option<&'a Task>) -> Self {
        let unused = |mut name: String| {
            while writer.taken.contains(&name)
                || body.locals.iter().any(|it| snake(&it.variable.name.text) == name)
            {
                name.push('_');
            }
            name
        };
        Self { body, task, index: unused("position".into()), at: unused("at".into()) }
    }

    /// As a pattern binds it.
    fn binding(&self, local: usize) -> String {
        let local = &self.body.locals[local];
        let prefix = if local.is_written {
            "mut "
        } else if local.is_read {
            ""
        } else {
            "_"
        };
        format!("{prefix}{}", snake(&local.variable.name.text))
    }

    fn channel(&self, index: usize) -> &Variable {
        &self.task.expect("only a task has channels").channels[index]
    }
}

impl Writer<'_> {
    pub(super) fn function(&mut self, Function { head, parameters, body }: &Function) {
        let frame = Frame::new(self, body, None);
        self.line("");
        self.signature(&frame, &snake(&head.name.text), *parameters, Some(head.kind));
        match body.statements.split_last() {
            Some((Action::Return(Some(result)), rest)) => {
                self.block(&frame, rest);
                self.line(self.value(&frame, result));
            }
            _ => self.block(&frame, &body.statements),
        }
        self.close("}");
    }

    /// Returns the name of its filter's function, if it has one.
    pub(super) fn task(&mut self, index: usize) -> Option<String> {
        let task = &self.model.tasks[index];
        let (name, items) = (snake(&task.name.text), usize::from(task.item.is_some()));
        let filter = task.filter.as_ref().map(|(test, body)| {
            let (filter, frame) = (self.fresh(format!("{name}_filter")), Frame::new(self, body, Some(task)));
            self.line("");
            self.line(format!("/// Whether `{}` runs for this one.", task.name));
            self.signature(&frame, &filter, items, Some(Type::BOOL));
            self.line(self.value(&frame, test));
            self.close("}");
            filter
        });
        self.line("");
        self.line(format!("/// The {} `{}`.", task.kind.word(), task.name));
        let constraints: Vec<String> =
            self.model.constraints_of(index).into_iter().chain(self.model.sends_of(index)).collect();
        constraints.iter().for_each(|line| self.line(format!("/// - `{line}`")));
        let frame = Frame::new(self, &task.body, Some(task));
        self.signature(&frame, &name, items, None);
        self.block(&frame, &task.body.statements);
        self.close("}");
        filter
    }

    /// Its own parameters, its element, that element's index, the state that it touches, and its channels.
    fn signature(&mut self, frame: &Frame, name: &str, parameters: usize, result: Option<Type>) {
        let (body, state) = (frame.body, &self.model.state);
        let own = |local| {
            format!("{}: {}", frame.binding(local), self.passed_type(body.locals[local].variable.kind, false))
        };
        let mut list: Vec<String> = (0..parameters).map(own).collect();
        if let Some(element) = frame.task.and_then(|task| task.element.as_ref()) {
            let (used, kind) =
                (body.uses.of(Data::Element), self.owned_type(Type::one(state[element.list].kind.base)));
            let (unused, lent) = (
                if used.reads | used.writes == 0 { "_" } else { "" },
                if used.writes == 0 { "&" } else { "&mut " },
            );
            list.push(format!("{unused}{}: {lent}{kind}", snake(&element.name.text)));
        }
        list.extend(body.needs_index.then(|| format!("{}: usize", frame.index)));
        list.extend(body.uses.state().map(|(index, used)| {
            format!("{}: {}", self.state_name(index), self.passed_type(state[index].kind, used.writes != 0))
        }));
        list.extend(body.sends.iter().map(|&channel| self.sender(frame.channel(channel))));
        let result = result.map(|kind| format!(" -> {}", self.owned_type(kind))).unwrap_or_default();
        self.list(&format!("pub fn {name}("), &list, &format!("){result} {{"));
        self.depth += 1;
    }

    fn sender(&self, channel: &Variable) -> String {
        format!("mut {}: impl FnMut({})", snake(&channel.name.text), self.owned_type(channel.kind))
    }

    fn block(&mut self, frame: &Frame, actions: &[Action]) {
        actions.iter().for_each(|action| self.action(frame, action));
    }

    fn braced(&mut self, frame: &Frame, head: String, actions: &[Action]) {
        self.open(head + " {");
        self.block(frame, actions);
        self.close("}");
    }

    fn action(&mut self, frame: &Frame, action: &Action) {
        let value = |value| self.value(frame, value);
        let line = match action {
            Action::Declare(local, first) => {
                let kind = self.owned_type(frame.body.locals[*local].variable.kind);
                format!(
                    "let {}: {kind} = {};",
                    frame.binding(*local),
                    first.as_ref().map_or("Default::default()".into(), value)
                )
            }
            Action::Assign(place, operator, new) => return self.assignment(frame, place, operator, new),
            Action::Send(channel, item, _) => {
                format!("{}({});", snake(&frame.channel(*channel).name.text), value(item))
            }
            Action::Append(list, item) => format!("{}.push({});", self.state_name(*list), value(item)),
            Action::Clear(list) => format!("{}.clear();", self.state_name(*list)),
            Action::If(arms, otherwise) => return self.branches(frame, arms, otherwise),
            Action::While(test, block) => {
                let head = format!("while {}", value(test));
                return self.braced(frame, if head == "while true" { "loop".into() } else { head }, block);
            }
            Action::For(local, first, end, block) => {
                let over = match end {
                    Some(end) => format!("{}..{}", self.operand(frame, first), self.operand(frame, end)),
                    None => format!("{}.iter().copied()", value(first)),
                };
                return self.braced(frame, format!("for {} in {over}", frame.binding(*local)), block);
            }
            Action::Jump(word) => format!("{word};"),
            Action::Return(result) => {
                result.as_ref().map_or("return;".into(), |it| format!("return {};", value(it)))
            }
            Action::Rust(block) => return self.embedded(frame, block),
        };
        self.line(line);
    }

    /// Rust does not let the index of a list that is being changed look into that list.
    fn assignment(&mut self, frame: &Frame, place: &Value, operator: &str, new: &Value) {
        let mut element = place;
        while let Term::Field(whole, _) = &element.term {
            element = whole;
        }
        let mut target = self.value(frame, place);
        if let Term::Index(list, index) = &element.term {
            let (list, index) = (self.value(frame, list), self.subscript(frame, index));
            if index.contains(&list) {
                self.line(format!("let {} = {index};", frame.at));
                target = target.replacen(&format!("[{index}]"), &format!("[{}]", frame.at), 1);
            }
        }
        self.line(format!("{target} {operator} {};", self.value(frame, new)));
    }

    fn branches(&mut self, frame: &Frame, arms: &[(Value, Vec<Action>)], otherwise: &[Action]) {
        for (number, (test, block)) in arms.iter().enumerate() {
            self.open(format!(
                "{}if {} {{",
                if number == 0 { "" } else { "} else " },
                self.value(frame, test)
            ));
            self.block(frame, block);
            self.depth -= 1;
        }
        if otherwise.is_empty() { self.line("}") } else { self.braced(frame, "} else".into(), otherwise) }
    }

    /// A nested function captures nothing, so the block has what it is passed and no more.
    fn embedded(&mut self, frame: &Frame, Embedded { views, modifies, sends, code }: &Embedded) {
        let given = views.iter().map(|it| (it, false)).chain(modifies.iter().map(|it| (it, true)));
        let given = given.map(|(value, is_modified)| {
            let name = self.whole(frame, value);
            let argument = match value.term {
                _ if !is_modified => self.value(frame, value),
                Term::Root(Root::Local(_)) => format!("&mut {name}"),
                _ => name.clone(),
            };
            (format!("{name}: {}", self.passed_type(value.kind, is_modified)), argument)
        });
        let channels = sends.iter().map(|it| frame.channel(it.0));
        let channels = channels.map(|it| (self.sender(it), format!("&mut {}", snake(&it.name.text))));
        let (parameters, arguments): (Vec<String>, Vec<String>) = given.chain(channels).unzip();
        self.open("{");
        self.list("fn embedded(", &parameters, ") {");
        self.depth += 1;
        self.verbatim(code);
        self.close("}");
        self.list("embedded(", &arguments, ");");
        self.close("}");
    }

    /// Indented to fit, unless that might change a string of several lines.
    fn verbatim(&mut self, code: &str) {
        if has_long_string(code) {
            return self.line(code.trim());
        }
        let margin = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let least =
            code.lines().skip(1).filter(|line| !line.trim().is_empty()).map(margin).min().unwrap_or(0);
        code.trim().lines().for_each(|line| self.line(line[least.min(margin(line))..].trim_end()));
    }
}
