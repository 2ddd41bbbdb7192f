//! The second pass: each transformation's signature, channels, filter and body.

use super::body::Scope;
use super::{Checker, clash};
use crate::runtime::cascade::cdml::diagnostic::{Checked, refuse};
use crate::runtime::cascade::cdml::model::{Data, Element, Flow, Part, Task, Type, Variable};
use crate::runtime::cascade::cdml::spelling::snake;
use crate::runtime::cascade::cdml::syntax;
use crate::runtime::cascade::cdml::syntax::{Name, Transformation};

impl Checker {
    pub(super) fn task(
        &self,
        index: usize,
        written: &Transformation,
        all: &[&Transformation],
    ) -> Checked<(Task, Vec<Flow>)> {
        let Transformation { kind, name, .. } = written;
        let item = self.item_of(written).transpose()?;
        let element = written.element.as_ref().map(|element| self.element(element)).transpose()?;
        let (channels, flows) = self.channels(index, element.as_ref(), all)?;
        let scope = || -> Checked<Scope> {
            let mut scope = Scope::of_task(self, (*kind, name), element.as_ref(), &channels)
                .allowing(&written.constraints)?;
            item.clone().map(|item| scope.bind(item)).transpose()?;
            Ok(scope)
        };
        let filter = written.filter.as_ref().map(|test| {
            let mut scope = scope()?;
            Ok((scope.value_of_type(test, Type::BOOL)?, scope.body))
        });
        let (filter, body) = (filter.transpose()?, scope()?.finish(&written.body)?);
        let mut uses = body.uses.clone();
        filter.iter().flat_map(|(_, filter)| &filter.uses.0).for_each(|(&data, &used)| uses.add(data, used));
        Ok((Task { kind: *kind, name: name.clone(), item, element, filter, channels, body, uses }, flows))
    }

    fn item_of(&self, written: &Transformation) -> Option<Checked<Variable>> {
        written.item.as_ref().map(|item| self.copied_variable(item, "an item"))
    }

    fn element(&self, written: &syntax::Element) -> Checked<Element> {
        let syntax::Element { type_name, list: list_name, name } = written;
        let list = self.state_named(list_name)?;
        let declared = &self.model.state[list];
        let actual = self.model.type_name(declared.kind);
        let stated = type_name.as_ref().map(|it| self.type_named(it)).transpose()?;
        if !declared.kind.is_list || stated.is_some_and(|stated| stated != declared.kind) {
            let hint = match declared.kind.is_list {
                true => format!("write `{actual} {list_name} as {name}`"),
                false => "only a list has elements; a `task` runs once".into(),
            };
            return refuse(list_name.span, format!("`{list_name}` is `{actual}`"), hint)
                .map_err(|error| error.and(declared.name.span, "it is declared here"));
        }
        self.check_unused(name, &snake(&name.text))?;
        Ok(Element { list, name: name.clone() })
    }

    /// A channel has the type that its receivers take.
    fn channels(
        &self,
        from: usize,
        element: Option<&Element>,
        all: &[&Transformation],
    ) -> Checked<(Vec<Variable>, Vec<Flow>)> {
        let (mut channels, mut flows) = (Vec::<Variable>::new(), Vec::<Flow>::new());
        for (name, receiver) in &all[from].constraints.sends {
            let Some(receiver) = receiver else {
                return refuse(
                    name.span,
                    format!("`{name}` leads nowhere"),
                    format!("write `{name} => Receiver`"),
                );
            };
            let taken = match self.part_named(receiver)? {
                Part::Task(to) => self.item_of(all[to]).transpose()?.map(|item| (to, item)),
                Part::Composed(_) => None,
            };
            let Some((to, item)) = taken else {
                return refuse(
                    receiver.span,
                    format!("`{receiver}` takes no items"),
                    "send to a `consumer` or a `collector`",
                );
            };
            let channel = channels.iter().position(|it| it.name.text == name.text).unwrap_or(channels.len());
            if channel == channels.len() {
                self.check_unused(name, &snake(&name.text))?;
                let mut others = channels.iter().map(|it| &it.name).chain(element.map(|it| &it.name));
                if let Some(first) = others.find(|other| snake(&other.text) == snake(&name.text)) {
                    return Err(clash(name, first));
                }
                channels.push(Variable { name: name.clone(), kind: item.kind });
            }
            if channels[channel].kind != item.kind {
                let [carried, taken] =
                    [channels[channel].kind, item.kind].map(|kind| self.model.type_name(kind));
                let message = format!("`{name}` carries `{carried}`, but `{receiver}` takes `{taken}`");
                return refuse(receiver.span, message, "give each type a channel of its own")
                    .map_err(|error| error.and(item.name.span, "its item is declared here"));
            }
            if flows.iter().any(|flow| (flow.channel, flow.to) == (channel, to)) {
                return refuse(receiver.span, "this flow is declared twice", "remove one");
            }
            flows.push(Flow { from, channel, to, span: name.span.to(receiver.span) });
        }
        Ok((channels, flows))
    }

    pub(super) fn data_named(&self, name: &Name, element: Option<&Element>) -> Checked<Data> {
        match element {
            Some(element) if element.name.text == name.text => Ok(Data::Element),
            _ => self.state_named(name).map(Data::State),
        }
    }
}
