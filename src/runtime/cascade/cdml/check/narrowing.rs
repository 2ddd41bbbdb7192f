//! Says which constraints are wider than their body needs. The translation goes by what is needed.

use super::Checker;
use crate::runtime::cascade::cdml::diagnostic::Diagnostic;
use crate::runtime::cascade::cdml::model::{Data, Element, Part, Task, Use, Uses};
use crate::runtime::cascade::cdml::syntax::{Constraint, Constraints};

impl Checker {
    pub(super) fn narrow_task(&self, task: &Task, constraints: &Constraints) -> Vec<Diagnostic> {
        let idle = task.channels.iter().enumerate().filter(|(channel, _)| !task.body.sends.contains(channel));
        let idle = idle.map(|(_, it)| {
            Diagnostic::new(
                it.name.span,
                format!("`sends: {}` is not needed", it.name),
                "nothing is sent on it",
            )
        });
        self.narrow(&task.uses, task.element.as_ref(), constraints).into_iter().chain(idle).collect()
    }

    /// Its own constraints are held against those that it inherits.
    pub(super) fn narrow_composed(&self, index: usize, constraints: &Constraints) -> Vec<Diagnostic> {
        let mut inherited = Uses::default();
        for task in self.model.tasks_in(Part::Composed(index)).into_iter().map(|task| &self.model.tasks[task])
        {
            for state in task.uses.state().map(|it| it.0).chain(task.element.as_ref().map(|it| it.list)) {
                inherited.add(Data::State(state), task.use_of(state));
            }
        }
        self.narrow(&inherited, None, constraints)
    }

    pub(super) fn narrow(
        &self,
        uses: &Uses,
        element: Option<&Element>,
        constraints: &Constraints,
    ) -> Vec<Diagnostic> {
        let views = constraints.views.iter().map(|it| ("views", it));
        let stated = views.chain(constraints.modifies.iter().map(|it| ("modifies", it)));
        let note = |(category, Constraint { data: name, after, before }): (&str, &Constraint)| {
            let data = self.data_named(name, element).ok()?;
            let own =
                element.filter(|it| data == Data::State(it.list)).map(|it| (it, uses.of(Data::Element)));
            let Use { reads, writes, .. } = uses.of(data);
            let (narrower, why) = match (category, own) {
                ("modifies", _) if writes != 0 => return None,
                ("modifies", Some((element, own))) if own.writes != 0 => {
                    let written = self.model.spell(&element.name, element.list, own.writes);
                    (Some(element.name.to_string()), format!("only `{written}` is written"))
                }
                ("modifies", _) if reads != 0 => (Some(format!("views: {name}")), "it is only read".into()),
                ("views", _) if reads != 0 && writes == 0 => return None,
                ("views", _) if writes != 0 && data == Data::Element => return None,
                ("views", _) if writes != 0 => {
                    (None, "under `modifies` it is read too, with its changes".into())
                }
                (_, Some((element, own))) if own.reads != 0 => {
                    (Some(format!("views: {}", element.name)), "no other element is read".into())
                }
                _ => (None, "it is never used".into()),
            };
            let outcome =
                narrower.map_or("is dropped".into(), |narrower| format!("is narrowed to `{narrower}`"));
            let kept =
                if after.is_empty() && before.is_empty() { "" } else { "; the order that it states is kept" };
            Some(Diagnostic::new(
                name.span,
                format!("`{category}: {name}` {outcome}"),
                format!("{why}{kept}"),
            ))
        };
        stated.filter_map(note).collect()
    }
}
