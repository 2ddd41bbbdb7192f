//! What joins transformations: composition, flows, and the operators `<` and `>`.

use super::Checker;
use crate::runtime::cascade::cdml::diagnostic::{Checked, Diagnostic, Span, refuse};
use crate::runtime::cascade::cdml::model::{Action, Composed, Data, Order, Part};
use crate::runtime::cascade::cdml::syntax;
use crate::runtime::cascade::cdml::syntax::{Constraint, Constraints, Name, Transformation};
use std::collections::BTreeMap;

impl Checker {
    pub(super) fn composed(&self, written: &syntax::Composed) -> Checked<Composed> {
        if let Some((channel, _)) = written.constraints.sends.first() {
            return refuse(
                channel.span,
                "a composed transformation inherits its flows",
                "declare this in the part that sends",
            );
        }
        if written.parts.is_empty() {
            return refuse(
                written.name.span,
                format!("`{}` has no parts", written.name),
                "list them, as in `{ look; hunt; }`",
            );
        }
        let parts = written.parts.iter().map(|name| self.part_named(name)).collect::<Checked<_>>()?;
        Ok(Composed { name: written.name.clone(), parts })
    }

    /// Composition makes trees: nothing is a part twice, or a part of itself.
    pub(super) fn check_composition(&self, written: &[&syntax::Composed]) -> Checked<()> {
        let mut wholes: BTreeMap<Part, (usize, &Name)> = BTreeMap::new();
        for (whole, (composed, written)) in self.model.composed.iter().zip(written).enumerate() {
            for (&part, name) in composed.parts.iter().zip(&written.parts) {
                let mut outwards =
                    std::iter::successors(Some(whole), |&it| wholes.get(&Part::Composed(it)).map(|it| it.0));
                if outwards.any(|outer| part == Part::Composed(outer)) {
                    return refuse(
                        name.span,
                        format!("`{name}` is a part of itself"),
                        "remove it from this list",
                    );
                }
                if let Some((_, first)) = wholes.insert(part, (whole, name)) {
                    let error = Diagnostic::new(
                        name.span,
                        format!("`{name}` is a part twice"),
                        "each transformation runs once",
                    );
                    return Err(error.and(first.span, "it is also here"));
                }
            }
        }
        Ok(())
    }

    /// A consumer may change the element that its item comes from only if no other item comes from there.
    pub(super) fn check_senders(&self, index: usize) -> Checked<()> {
        let (task, flows) = (&self.model.tasks[index], self.model.flows_to(index).collect::<Vec<_>>());
        let name = &task.name;
        let (flow, element) = match (&flows[..], &task.element) {
            ([], _) if task.item.is_some() => {
                return refuse(
                    name.span,
                    format!("nothing sends to `{name}`"),
                    format!("add `sends: items => {name}` to a transformation"),
                );
            }
            ([], _) | (_, None) => return Ok(()),
            ([flow, ..], Some(element)) => (flow, element),
        };
        let (sender, list) = (&self.model.tasks[flow.from], &self.model.state[element.list].name);
        let error = |span, message: String, hint: &str| {
            Err(Diagnostic::new(span, message, hint).and(element.name.span, "it takes its element here"))
        };
        let twice = format!("`{name}` may get two items from one element of `{list}`, and race with itself");
        if let Some(second) = flows.get(1) {
            return error(
                second.span,
                twice,
                "a consumer with `from` has one sender; a `collector` may have many",
            );
        }
        if sender.element.as_ref().is_none_or(|theirs| theirs.list != element.list) {
            let message = format!(
                "`{name}` takes items from elements of `{list}`, but `{}` has no such element",
                sender.name
            );
            return error(flow.span, message, "send from an iterator over that list, or leave out `from`");
        }
        match sends_once(&sender.body.statements, flow.channel, None, &mut None) {
            Err(span) => error(span, twice, "send at most once for each element, or to a `collector`"),
            Ok(_) => Ok(()),
        }
    }

    /// The logical dependencies that `<` and `>` state.
    pub(super) fn stated_orders(
        &self,
        part: Part,
        constraints: &Constraints,
        written: &[&Transformation],
    ) -> Checked<Vec<Order>> {
        let (ours, mut orders) = (self.model.tasks_in(part), Vec::new());
        let element =
            if let Part::Task(task) = part { self.model.tasks[task].element.as_ref() } else { None };
        let views = constraints.views.iter().map(|it| (it, true));
        for (Constraint { data: name, after, before }, is_view) in
            views.chain(constraints.modifies.iter().map(|it| (it, false)))
        {
            let data = match self.data_named(name, element)? {
                Data::State(index) => index,
                Data::Element => element.map_or(0, |it| it.list),
            };
            let touching = |tasks: &[usize], must_modify| -> Vec<usize> {
                tasks
                    .iter()
                    .copied()
                    .filter(|&task| self.touches(task, written[task], data, must_modify))
                    .collect()
            };
            // An order that was stated is kept, even if no part of a composed transformation needs it.
            let ours =
                Some(touching(&ours, false)).filter(|it| !it.is_empty()).unwrap_or_else(|| ours.clone());
            for (other, is_first) in
                after.iter().map(|it| (it, true)).chain(before.iter().map(|it| (it, false)))
            {
                let theirs = touching(&self.model.tasks_in(self.part_named(other)?), is_view);
                if theirs.is_empty() {
                    let (verb, list) =
                        (if is_view { "modify" } else { "view or modify" }, &self.model.state[data].name);
                    return refuse(
                        other.span,
                        format!("`{other}` does not {verb} `{list}`"),
                        "name a transformation that does",
                    );
                }
                for (&our, &their) in ours.iter().flat_map(|our| theirs.iter().map(move |their| (our, their)))
                {
                    let (first, then) = if is_first { (their, our) } else { (our, their) };
                    orders.push(Order { first, then, data, span: other.span });
                }
                // Orders between large composed transformations would otherwise pile up.
                if orders.len() > written.len().pow(2) {
                    orders.sort_by_key(|order| (order.first, order.then));
                    orders.dedup_by_key(|order| (order.first, order.then));
                }
            }
        }
        Ok(orders)
    }

    /// What was declared counts as well, so that narrowing never takes an order away.
    fn touches(&self, index: usize, written: &Transformation, data: usize, must_modify: bool) -> bool {
        let (task, name) = (&self.model.tasks[index], &self.model.state[data].name);
        let own =
            task.element.as_ref().filter(|element| element.list == data).map(|element| &element.name.text);
        let lists = |list: &[Constraint]| {
            list.iter().any(|it| it.data.text == name.text || Some(&it.data.text) == own)
        };
        lists(&written.constraints.modifies)
            || !must_modify && (task.use_of(data).reads != 0 || lists(&written.constraints.views))
    }
}

/// Where a send may have happened when these actions run to their end. An error is where a second one may.
/// `jumped` is told the same of the ways that leave them by `break` or `continue`.
fn sends_once(
    actions: &[Action],
    channel: usize,
    mut sent: Option<Span>,
    jumped: &mut Option<Span>,
) -> Result<Option<Span>, Span> {
    for action in actions {
        match action {
            Action::Send(used, _, span) if *used == channel && sent.replace(*span).is_some() => {
                return Err(*span);
            }
            Action::Rust(block) => {
                block.sends.iter().find(|it| it.0 == channel).map_or(Ok(()), |it| Err(it.1))?
            }
            Action::If(arms, otherwise) => {
                let before = sent.take();
                for block in arms.iter().map(|arm| &arm.1).chain([otherwise]) {
                    sent = sends_once(block, channel, before, jumped)?.or(sent);
                }
            }
            Action::While(_, block) | Action::For(.., block) => {
                let mut jumped = None;
                match sends_once(block, channel, sent, &mut jumped)?.or(jumped) {
                    Some(span) if sent.is_none() => return Err(span),
                    _ => {}
                }
            }
            Action::Jump(_) => {
                *jumped = jumped.or(sent);
                return Ok(None);
            }
            Action::Return(_) => return Ok(None),
            _ => {}
        }
    }
    Ok(sent)
}
