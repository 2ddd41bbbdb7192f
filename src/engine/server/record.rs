//! A frame's actions, gathered from the workers. The audit, the history and the overlays all start from this.

use super::pool::Lanes;
use crate::engine::game::{Outcome, Request};
use crate::engine::probe::{Anomaly, ConflictRecord, FrameSchedule, LocalityGraph, OverlapOrigin};
use crate::engine::sync::Timing;

#[derive(Default)]
pub struct FrameRecord {
    /// One worker's after another's. `outcomes` and, in a recorded frame, `timings` run in step with them.
    pub requests: Vec<Request>,
    pub outcomes: Vec<Outcome>,
    /// Of the scripted actions.
    pub effects: Vec<crate::engine::game::Effect>,
    pub timings: Vec<Timing>,
    pub threads: Vec<u8>,
    /// Indexes of the actions in their order of effect. Empty unless tickets were drawn.
    pub order: Vec<u32>,
    pub conflicts: Vec<ConflictRecord>,
    pub conflicts_dropped: u64,
    /// Under a batch strategy, two actions on one thread can conflict.
    pub is_batch: bool,
    pub schedule: Option<FrameSchedule>,
    pub anomalies: Vec<Anomaly>,
    pub origins: Vec<std::sync::Arc<OverlapOrigin>>,
    pub graph: Option<LocalityGraph>,
}

impl FrameRecord {
    pub fn gather(lanes: &Lanes, actions: usize) -> Self {
        let mut record = Self {
            requests: Vec::with_capacity(actions),
            outcomes: Vec::with_capacity(actions),
            ..Self::default()
        };
        let mut tickets = Vec::new();
        lanes.each(|thread, lane| {
            record.requests.extend_from_slice(&lane.requests);
            record.outcomes.extend_from_slice(&lane.log.outcomes);
            record.effects.extend_from_slice(&lane.log.buffers.effects);
            record.timings.extend_from_slice(&lane.recorder.timings);
            record.threads.resize(record.requests.len(), thread as u8);
            record.conflicts.extend_from_slice(&lane.recorder.conflicts);
            record.conflicts_dropped += lane.recorder.conflicts_dropped;
            tickets.extend_from_slice(&lane.log.tickets);
        });
        record.order = (0..tickets.len() as u32).collect();
        // Each worker's tickets ascend already, and a stable sort merges such runs.
        record.order.sort_by_key(|&action| tickets[action as usize]);
        record
    }

    /// The worker of each player, by id.
    pub fn threads_by_player(&self) -> Vec<u8> {
        let mut threads = vec![0; self.requests.len()];
        self.requests
            .iter()
            .zip(&self.threads)
            .for_each(|(request, &thread)| threads[request.player.id().index()] = thread);
        threads
    }

    pub fn bytes(&self) -> usize {
        let per_action = size_of::<Request>() + size_of::<Outcome>() + size_of::<u8>() + size_of::<u32>();
        self.requests.len() * per_action
            + size_of_val(&self.timings[..])
            + size_of_val(&self.conflicts[..])
            + size_of_val(&self.anomalies[..])
            + size_of_val(&self.origins[..])
            + size_of_val(&self.effects[..])
            + self
                .schedule
                .iter()
                .flat_map(|it| &it.spans)
                .map(|spans| size_of_val(&spans[..]))
                .sum::<usize>()
    }
}
