//! The closure that the graph runs for a task: it borrows the state, calls the body, and sends on what comes out.

use super::Writer;
use super::wiring::Names;
use crate::runtime::cascade::cdml::model::{Body, Data, Flow, Task};
use crate::runtime::cascade::cdml::spelling::snake;
use crate::runtime::cascade::cdml::syntax::Kind;
use std::collections::BTreeSet;

impl Writer<'_> {
    pub(super) fn finish_task(&mut self, names: &Names, index: usize) {
        let (model, ours) = (self.model, &names.of_tasks[index]);
        let (task, batch) = (&model.tasks[index], &names.batch);
        let flows: Vec<&Flow> = model.flows.iter().filter(|flow| flow.from == index).collect();
        let outlets = flows
            .iter()
            .map(|flow| &names.of_tasks[flow.to].inbox)
            .chain(task.modifies_element().then_some(&ours.changes));
        BTreeSet::from_iter(outlets).iter().for_each(|channel| self.line(format!(".sends({channel})")));

        let source = task.element.as_ref().filter(|_| task.item.is_none()).map(|element| element.list);
        let state: BTreeSet<usize> = task.uses.state().map(|(state, _)| state).chain(source).collect();
        let shared = if state.is_empty() { "_" } else { &names.shared };
        let instance =
            if task.body.sends.is_empty() && !task.modifies_element() { "_" } else { &names.instance };
        let (closure, inbox) = (format!("move |{shared}, {batch}, {instance}| {{"), &ours.inbox);
        match (task.kind, source) {
            (Kind::Iterator, Some(list)) => {
                self.open(format!(
                    ".for_each_batch(|{shared}| {}.len(), {closure}",
                    self.borrowed(names, list)
                ));
            }
            (Kind::Collector, _) => {
                self.line(".in_order()");
                self.open(format!(".receive_batch({inbox}, {closure}"));
            }
            (Kind::Consumer, _) => self.open(format!(".receive_batch({inbox}, {closure}")),
            _ => self.open(format!(".run(move |{shared}, {instance}| {{")),
        }
        state.iter().for_each(|&state| self.borrow(names, task, state));
        let is_shared = task.body.sends.iter().filter(|&&channel| !self.is_held(&flows, channel)).count() > 1;
        if is_shared {
            self.line(format!("let {instance} = std::cell::RefCell::new({instance});"));
        }
        let send = format!("{instance}{}.send", if is_shared { ".borrow_mut()" } else { "" });
        self.open_loop(names, task, &flows);
        self.call(names, index, &flows, &send);
        if task.kind != Kind::Task {
            self.close("}");
        }
        self.close("});");
        self.depth -= 1;
    }

    /// Over the elements or the items. A `task` has neither, and no loop.
    fn open_loop(&mut self, Names { batch, index: at, .. }: &Names, task: &Task, flows: &[&Flow]) {
        let element = task.element.as_ref().map(|it| {
            format!("{}{}", if task.modifies_element() { "mut " } else { "" }, snake(&it.name.text))
        });
        let item = task.item.as_ref().map(|it| snake(&it.name.text));
        match (task.element.as_ref().map(|it| self.state_name(it.list)), element, item) {
            (Some(list), Some(element), None) => {
                let indices =
                    if task.kind == Kind::Iterator { batch.clone() } else { format!("0..{list}.len()") };
                self.open(format!("for {at} in {indices} {{"));
                self.line(format!("let {element} = {list}[{at}];"));
            }
            (_, Some(element), Some(item)) => {
                let passes_on = task.body.sends.iter().any(|&channel| self.is_held(flows, channel));
                let asks = task.body.needs_index || task.filter.as_ref().is_some_and(|it| it.1.needs_index);
                let at = if passes_on || asks || task.modifies_element() { at } else { "_" };
                self.open(format!("for ({at}, {element}, {item}) in {batch} {{"));
            }
            (_, _, Some(item)) => self.open(format!("for {item} in {batch} {{")),
            _ => {}
        }
    }

    fn borrowed(&self, names: &Names, state: usize) -> String {
        let field = format!("{}.{}", names.shared, self.state_name(state));
        if self.is_locked(state) { format!("Shared::view(&{field})") } else { field }
    }

    fn borrow(&mut self, names: &Names, task: &Task, state: usize) {
        let name = self.state_name(state);
        if task.uses.of(Data::State(state)).writes != 0 {
            return self.line(format!("let mut {name} = Shared::modify(&{}.{name});", names.shared));
        }
        let stars =
            if self.model.state[state].kind.is_copied() { 1 + usize::from(self.is_locked(state)) } else { 0 };
        self.line(format!("let {name} = {}{};", "*".repeat(stars), self.borrowed(names, state)));
    }

    /// An item that travels with its element is held until the body has finished with that element.
    fn is_held(&self, flows: &[&Flow], channel: usize) -> bool {
        flows.iter().any(|flow| flow.channel == channel && self.model.tasks[flow.to].element.is_some())
    }

    fn call(&mut self, names: &Names, index: usize, flows: &[&Flow], send: &str) {
        let (model, ours, Names { index: at, sent, .. }) = (self.model, &names.of_tasks[index], names);
        let task = &model.tasks[index];
        let element = task.element.as_ref().map(|it| snake(&it.name.text)).unwrap_or_default();
        if let Some(((_, body), filter)) = task.filter.as_ref().zip(ours.filter.as_ref()) {
            self.open(format!("if !{filter}({}) {{", self.arguments(names, task, body).join(", ")));
            self.line("continue;");
            self.close("}");
        }
        let (mut arguments, mut held) = (self.arguments(names, task, &task.body), Vec::new());
        for &channel in &task.body.sends {
            let sends = flows.iter().filter(|flow| flow.channel == channel).map(|flow| {
                let item = if model.tasks[flow.to].element.is_some() {
                    format!("({at}, {element}, {sent})")
                } else {
                    sent.clone()
                };
                format!("{send}({}, {item})", names.of_tasks[flow.to].inbox)
            });
            let (name, sends) = (snake(&task.channels[channel].name.text), sends.collect::<Vec<_>>());
            arguments.push(match &sends[..] {
                _ if self.is_held(flows, channel) => format!("|{sent}| {name} = Some({sent})"),
                [one] => format!("|{sent}| {one}"),
                _ => format!("|{sent}| {{ {}; }}", sends.join("; ")),
            });
            held.extend(self.is_held(flows, channel).then_some((name, sends)));
        }
        held.iter().for_each(|(name, _)| self.line(format!("let mut {name} = None;")));
        self.list(&format!("{}(", snake(&task.name.text)), &arguments, ");");
        for (name, sends) in held {
            self.open(format!("if let Some({sent}) = {name} {{"));
            sends.iter().for_each(|send| self.line(format!("{send};")));
            self.close("}");
        }
        if task.modifies_element() {
            self.line(format!("{send}({}, ({at}, {element}));", ours.changes));
        }
    }

    /// For a task's body or its filter, all but the channels.
    fn arguments(&self, names: &Names, task: &Task, body: &Body) -> Vec<String> {
        let lent = if body.uses.of(Data::Element).writes == 0 { "&" } else { "&mut " };
        let element = task.element.iter().map(|it| format!("{lent}{}", snake(&it.name.text)));
        let state = body.uses.state().map(|(state, used)| {
            let prefix = match self.model.state[state].kind.is_copied() {
                _ if used.writes != 0 => "&mut ",
                true if task.uses.of(Data::State(state)).writes != 0 => "**",
                false if self.is_locked(state) => "&",
                _ => "",
            };
            format!("{prefix}{}", self.state_name(state))
        });
        let item = task.item.iter().map(|it| snake(&it.name.text));
        item.chain(element).chain(body.needs_index.then(|| names.index.clone())).chain(state).collect()
    }
}
