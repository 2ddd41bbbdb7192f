//! Which tasks are sure to have ended before which others begin.

use crate::runtime::cascade::cdml::model::Model;
use crate::runtime::cascade::cdml::syntax::Kind;

/// Who is sure to have ended before whom.
pub struct Timeline {
    /// Those that have ended, their changes made, before it does anything.
    pub before: Relation,
    /// Those that have ended when it has.
    pub ended: Relation,
    /// Those whose items reach it, directly or not.
    pub upstream: Relation,
    /// Where its chain of first senders begins.
    pub origin: Vec<usize>,
}

impl Timeline {
    pub fn new(model: &Model, schedule: &[usize]) -> Self {
        let count = schedule.len();
        let empty = vec![vec![false; count]; count];
        let (mut before, mut ended, mut upstream) = (empty.clone(), empty.clone(), empty);
        let mut origin = vec![0; count];
        for &task in schedule {
            let senders: Vec<usize> = model.flows_to(task).map(|flow| flow.from).collect();
            let mut parents: Vec<usize> =
                model.orders.iter().filter(|it| it.then == task).map(|it| it.first).collect();
            if model.tasks[task].kind == Kind::Collector {
                parents.extend(&senders);
            }
            origin[task] = senders.first().map_or(task, |&sender| origin[sender]);
            for other in 0..count {
                // It does nothing until an item comes, and any of its senders may be the first.
                before[task][other] = parents.iter().any(|&parent| ended[parent][other])
                    || !senders.is_empty() && senders.iter().all(|&sender| before[sender][other]);
                ended[task][other] =
                    other == task || parents.iter().chain(&senders).any(|&it| ended[it][other]);
                upstream[task][other] =
                    senders.iter().any(|&sender| sender == other || upstream[sender][other]);
            }
        }
        Self { before, ended, upstream, origin }
    }
}

/// For each task, a set of tasks.
pub type Relation = Vec<Vec<bool>>;
