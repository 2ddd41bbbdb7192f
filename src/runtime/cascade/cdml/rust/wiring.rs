//! The graph: a task of the library's for each transformation, and a channel for each that takes items.
//!
//! A body works on a copy of its element. The copies go to a second task, which writes the modified fields
//! back when the first has ended. That is why `views` see the state from before the transformation.

use super::Writer;
use crate::runtime::cascade::cdml::model::{Data, Type};
use crate::runtime::cascade::cdml::spelling::snake;
use crate::runtime::cascade::cdml::syntax::Kind;
use std::collections::BTreeSet;

/// Batches of room in each channel.
const CAPACITY: usize = 16;

/// The variables of the function that builds the graph.
pub struct Names {
    builder: String,
    pub shared: String,
    pub instance: String,
    pub batch: String,
    pub index: String,
    pub sent: String,
    pub of_tasks: Vec<TaskNames>,
}

pub struct TaskNames {
    pub filter: Option<String>,
    handle: String,
    /// The channels that bring it items, and that take away its changed elements.
    pub inbox: String,
    pub changes: String,
    /// The handle of the task that writes those back.
    commit: String,
}

impl Writer<'_> {
    pub(super) fn graph(&mut self, filters: &[Option<String>]) {
        let (model, names) = (self.model, self.names(filters));
        self.line("");
        self.line("/// Names the graph's context, whatever the lifetime of a run's borrow.");
        self.open("pub struct Program {");
        self.line("_unsized: [()],");
        self.close("}");
        self.line("");
        self.open("impl cascade::Context for Program {");
        self.line("type Data<'a> = Shared<'a>;");
        self.close("}");
        self.line("");
        self.open("impl Program {");
        self.line("/// Build it once. Each run of it runs every transformation once.");
        self.open("pub fn graph() -> cascade::Graph<Self> {");
        let binding = if model.tasks.is_empty() { "let" } else { "let mut" };
        self.line(format!("{binding} {} = cascade::Builder::<Self>::new();", names.builder));
        model.schedule.iter().for_each(|&task| self.channels(&names, task));
        let mut awaited = BTreeSet::new();
        for task in 0..model.tasks.len() {
            awaited.extend(self.waits_of(&names, task));
            awaited.extend(self.commit_waits(&names, task));
        }
        for &task in &model.schedule {
            self.line("");
            let handle = awaited.get(&names.of_tasks[task].handle);
            self.begin_task(&names, handle, &model.tasks[task].name.text, self.waits_of(&names, task));
            self.finish_task(&names, task);
            self.add_commit(&names, task, &awaited);
        }
        self.line(format!("{}.build().expect(\"CDML has checked this graph\")", names.builder));
        self.close("}");
        self.close("}");
    }

    fn names(&mut self, filters: &[Option<String>]) -> Names {
        let [builder, shared, instance, batch, index, sent] =
            ["builder", "shared", "instance", "batch", "index", "sent"].map(|name| self.fresh(name));
        let of_tasks = self.model.tasks.iter().zip(filters).map(|(task, filter)| {
            let name = snake(&task.name.text);
            let [handle, inbox, changes, commit] =
                ["task", "inbox", "changes", "commit"].map(|role| self.fresh(format!("{name}_{role}")));
            TaskNames { filter: filter.clone(), handle, inbox, changes, commit }
        });
        Names { builder, shared, instance, batch, index, sent, of_tasks: of_tasks.collect() }
    }

    fn channels(&mut self, names: &Names, index: usize) {
        let (model, ours) = (self.model, &names.of_tasks[index]);
        let task = &model.tasks[index];
        let element =
            task.element.as_ref().map(|it| self.owned_type(Type::one(model.state[it.list].kind.base)));
        let inbox = task.item.as_ref().zip(model.flows_to(index).next()).map(|(item, flow)| {
            let item = self.owned_type(item.kind);
            let carried = element.as_ref().map(|element| format!("(usize, {element}, {item})"));
            (
                &ours.inbox,
                carried.unwrap_or(item),
                model.tasks[flow.from].channels[flow.channel].name.to_string(),
            )
        });
        let changes = element.filter(|_| task.modifies_element());
        let changes = changes.map(|element| (&ours.changes, format!("(usize, {element})"), "changes".into()));
        for (variable, kind, label) in inbox.into_iter().chain(changes) {
            let head = format!("let {variable} = {}.channel::<{kind}>(", names.builder);
            self.list(&head, &[format!("\"{label}\""), CAPACITY.to_string()], ");");
        }
    }

    /// The handles that have all ended when these transformations have, with every change made upstream.
    fn ends_of(&self, names: &Names, tasks: impl Iterator<Item = usize>) -> BTreeSet<String> {
        let (mut ends, mut seen) = (BTreeSet::new(), BTreeSet::new());
        let mut open: Vec<(usize, bool)> = tasks.map(|task| (task, true)).collect();
        while let Some((task, is_named)) = open.pop() {
            if !seen.insert((task, is_named)) {
                continue;
            } else if self.model.tasks[task].modifies_element() {
                ends.insert(names.of_tasks[task].commit.clone());
            } else {
                ends.extend(is_named.then(|| names.of_tasks[task].handle.clone()));
                open.extend(self.model.flows_to(task).map(|flow| (flow.from, false)));
            }
        }
        ends
    }

    fn waits_of(&self, names: &Names, task: usize) -> BTreeSet<String> {
        let ordered = self.model.orders.iter().filter(|order| order.then == task).map(|order| order.first);
        let senders = self.model.flows_to(task).filter(|_| self.model.tasks[task].kind == Kind::Collector);
        self.ends_of(names, ordered.chain(senders.map(|flow| flow.from)))
    }

    fn commit_waits(&self, names: &Names, task: usize) -> BTreeSet<String> {
        if !self.model.tasks[task].modifies_element() {
            return BTreeSet::new();
        }
        let mut waits = self.ends_of(names, self.model.flows_to(task).map(|flow| flow.from));
        waits.insert(names.of_tasks[task].handle.clone());
        waits
    }

    fn begin_task(&mut self, names: &Names, handle: Option<&String>, label: &str, waits: BTreeSet<String>) {
        self.open(format!(
            "{}{}",
            handle.map(|it| format!("let {it} = ")).unwrap_or_default(),
            names.builder
        ));
        self.line(format!(".task(\"{label}\")"));
        waits.iter().for_each(|first| self.line(format!(".after({first})")));
    }

    fn add_commit(&mut self, names: &Names, index: usize, awaited: &BTreeSet<String>) {
        let (model, ours, Names { shared, batch, index: at, .. }) =
            (self.model, &names.of_tasks[index], names);
        let task = &model.tasks[index];
        let Some(element) = task.element.as_ref().filter(|_| task.modifies_element()) else { return };
        let (list, name) = (self.state_name(element.list), snake(&element.name.text));
        self.begin_task(
            names,
            awaited.get(&ours.commit),
            &format!("{} (commit)", task.name),
            self.commit_waits(names, index),
        );
        self.line(".instances(1)");
        self.open(format!(".receive_batch({}, |{shared}, {batch}, _| {{", ours.changes));
        self.line(format!("let mut {list} = Shared::modify(&{shared}.{list});"));
        self.open(format!("for ({at}, {name}) in {batch} {{"));
        match model.some_fields(element.list, task.uses.of(Data::Element).writes) {
            Some(fields) => {
                fields
                    .iter()
                    .map(|it| snake(&it.text))
                    .for_each(|it| self.line(format!("{list}[{at}].{it} = {name}.{it};")));
            }
            None => self.line(format!("{list}[{at}] = {name};")),
        }
        self.close("}");
        self.close("});");
        self.depth -= 1;
    }
}
