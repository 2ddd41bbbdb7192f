//! The third pass: puts the transformations in order, and refuses cycles.

use super::timeline::Timeline;
use super::{all, races};
use crate::runtime::cascade::cdml::diagnostic::{Checked, Diagnostic, Span};
use crate::runtime::cascade::cdml::model::{Model, Order};
use crate::runtime::cascade::cdml::syntax;
use std::collections::BTreeMap;

/// Adds the orders that composition needs, and leaves the model its schedule and the fewest orders that do.
pub fn settle(
    model: &mut Model,
    stated: Vec<Order>,
    written: &[&syntax::Composed],
) -> Result<(), Vec<Diagnostic>> {
    let one = |error| vec![error];
    let flows_alone = Timeline::new(model, &schedule(model).map_err(one)?);
    let mut orders = BTreeMap::new();
    for order in stated.into_iter().chain(composed_orders(model, written, &flows_alone)) {
        orders.entry((order.then, order.first)).or_insert(order);
    }
    model.orders = orders.into_values().collect();
    model.schedule = schedule(model).map_err(one)?;
    let timeline = Timeline::new(model, &model.schedule);
    let pairs = (0..model.tasks.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
    all(pairs.map(|(one, other)| races::check(model, &timeline, one, other)))?;
    let siblings = model.orders.chunk_by(|one, other| one.then == other.then);
    let needed = siblings.flat_map(|all| {
        all.iter().filter(|it| {
            !all.iter().any(|other| other.first != it.first && timeline.ended[other.first][it.first])
        })
    });
    model.orders = needed.cloned().collect();
    Ok(())
}

/// A part waits for an earlier one only where their constraints conflict.
fn composed_orders(model: &Model, written: &[&syntax::Composed], timeline: &Timeline) -> Vec<Order> {
    let mut orders = Vec::new();
    for (composed, written) in model.composed.iter().zip(written) {
        let mut earlier: Vec<usize> = Vec::new();
        for (&part, name) in composed.parts.iter().zip(&written.parts) {
            let tasks = model.tasks_in(part);
            for (&first, &later) in
                earlier.iter().flat_map(|first| tasks.iter().map(move |later| (first, later)))
            {
                let conflicts = races::conflicts(model, timeline, first, later);
                let mut needed: Vec<_> =
                    conflicts.map(|(_, theirs, _)| (theirs.begins_with, theirs.state)).collect();
                needed.sort_unstable();
                needed.dedup_by_key(|it| it.0);
                // An element that flows has been read by the time that any part downstream could change it.
                let wait = |(then, data)| Order {
                    first,
                    then: if then == first { later } else { then },
                    data,
                    span: name.span,
                };
                orders.extend(needed.into_iter().map(wait));
            }
            earlier.extend(tasks);
        }
    }
    orders
}

/// Depth first, so that the tasks keep the order of the file where they can.
fn schedule(model: &Model) -> Checked<Vec<usize>> {
    let mut parents = vec![Vec::new(); model.tasks.len()];
    model.flows.iter().for_each(|flow| parents[flow.to].push((flow.from, "=>", flow.span)));
    model.orders.iter().for_each(|order| parents[order.then].push((order.first, "->", order.span)));
    let mut walk = Walk {
        model,
        parents: &parents,
        path: Vec::new(),
        done: Vec::new(),
        is_done: vec![false; parents.len()],
    };
    (0..parents.len()).try_for_each(|task| walk.visit(task))?;
    Ok(walk.done)
}

struct Walk<'a> {
    model: &'a Model,
    parents: &'a [Vec<(usize, &'static str, Span)>],
    /// Each task with the arrow that leads to it from the next.
    path: Vec<(usize, &'static str)>,
    done: Vec<usize>,
    is_done: Vec<bool>,
}

impl Walk<'_> {
    fn visit(&mut self, task: usize) -> Checked<()> {
        if self.is_done[task] {
            return Ok(());
        }
        for &(parent, arrow, span) in &self.parents[task] {
            self.path.push((task, arrow));
            if let Some(start) = self.path.iter().position(|it| it.0 == parent) {
                let name = |task: usize| &self.model.tasks[task].name;
                let steps: String = self.path[start..]
                    .iter()
                    .rev()
                    .map(|&(task, arrow)| format!(" {arrow} {}", name(task)))
                    .collect();
                let hint = "each `->` is an order and each `=>` a flow; remove one, or leave that data for the next run";
                return Err(Diagnostic::new(
                    span,
                    format!("this closes a cycle: {}{steps}", name(parent)),
                    hint,
                ));
            }
            self.visit(parent)?;
            self.path.pop();
        }
        self.is_done[task] = true;
        self.done.push(task);
        Ok(())
    }
}
