//! What a run of a scene came to, for people and for scripts.

use crate::app::cli::summary;
use crate::error::{Error, Result};
use crate::limits;
use crate::runtime::simq::QueueStats;
use crate::services::picture::words;
use crate::services::scene::{Description, Mode, NodeStatus, Notice, Runner, Traffic};
use serde_json::{Value, json};
use std::time::Duration;

#[derive(Default)]
pub struct Report {
    scene: String,
    mode: &'static str,
    frames: u64,
    seconds: f64,
    state_hash: u64,
    entities: usize,
    /// Aspects that no node was able to run.
    waiting: usize,
    nodes: Vec<NodeStatus>,
    queues: Vec<QueueStats>,
    failures: Vec<String>,
    deaths: Vec<Value>,
}

impl Report {
    pub fn new(description: &Description, mode: &Mode) -> Self {
        let mode = match mode {
            Mode::Standalone => "standalone",
            Mode::Services => "services",
            Mode::Nodes(cluster) if cluster.is_eager => "nodes, eager",
            Mode::Nodes(_) => "nodes, on demand",
        };
        Self { scene: description.name.clone(), mode, ..Self::default() }
    }

    pub fn note(&mut self, notice: &Notice) {
        match notice {
            Notice::Failed { .. } if self.failures.len() < limits::SCENE_NOTICES => self.failures.push(notice.to_string()),
            Notice::Died { node, name, cause, aspects, steps_lost } => self.deaths.push(
                json!({ "node": node, "name": name, "cause": cause, "aspects": aspects, "steps_lost": steps_lost }),
            ),
            _ => {}
        }
    }

    /// The traffic is read first, for the hash asks the nodes for what they have kept to themselves.
    pub fn finish(&mut self, time: Duration, runner: &mut Runner) {
        (self.frames, self.seconds) = (runner.steps(), time.as_secs_f64());
        (self.nodes, self.queues) = (runner.nodes(), runner.queues());
        self.entities = runner.entities().len();
        self.waiting = runner.stranded_aspects();
        self.state_hash = runner.state_hash();
    }

    pub fn verdict(&self) -> Result<()> {
        match (self.failures.len(), self.waiting) {
            (0, 0) => Ok(()),
            (0, waiting) => {
                Err(Error::failed(format!("no node was able to run {waiting} of the scene's aspects")))
            }
            (failed, _) => {
                Err(Error::failed(format!("{failed} of the scene's aspects stopped with an error")))
            }
        }
    }

    pub fn json(&self) -> Value {
        let node = |node: &NodeStatus| {
            let running = node.running.iter().map(|(kind, count)| (kind.clone(), json!(count)));
            json!({
                "node": node.id,
                "name": node.name,
                "alive": node.is_alive,
                "strength": node.strength,
                "aspects": Value::Object(running.collect()),
                "from_host": node.sent,
                "to_host": node.received,
            })
        };
        let queue = |queue: &QueueStats| {
            json!({
                "service": queue.name,
                "received": queue.received,
                "coalesced": queue.coalesced,
                "peak_depth": queue.peak_depth,
                "busy_seconds": queue.busy.as_secs_f64(),
            })
        };
        let traffic = Traffic::of(&self.nodes);
        json!({
            "scene": self.scene,
            "mode": self.mode,
            "frames": self.frames,
            "seconds": self.seconds,
            "state_hash": format!("{:016x}", self.state_hash),
            "entities": self.entities,
            "messages": traffic.messages,
            "bytes": traffic.bytes,
            "updates": traffic.updates,
            "snapshot_bytes": traffic.snapshot_bytes,
            "nodes": self.nodes.iter().map(node).collect::<Value>(),
            "queues": self.queues.iter().map(queue).collect::<Value>(),
            "failures": self.failures,
            "deaths": self.deaths,
        })
    }

    pub fn lines(&self) -> Vec<String> {
        let (rate, traffic) = (self.frames as f64 / self.seconds.max(1e-9), Traffic::of(&self.nodes));
        let mut rows: Vec<(String, _)> = vec![
            (
                "Scene".into(),
                format!("{}, {} entities; {}", self.scene, words::count(self.entities as u64), self.mode),
            ),
            (
                "Steps".into(),
                format!(
                    "{} in {:.3} s, {} a second",
                    words::count(self.frames),
                    self.seconds,
                    words::count(rate as u64)
                ),
            ),
        ];
        rows.extend(self.nodes.iter().map(|node| (format!("Node {}", node.id.0), work_of(node))));
        rows.extend(self.queues.iter().map(|queue| {
            let busy = words::time(queue.busy.as_nanos() as f64);
            let [received, coalesced, peak] =
                [queue.received, queue.coalesced, queue.peak_depth as u64].map(words::count);
            (
                "Queue".into(),
                format!(
                    "{}: busy for {busy}; {received} received, {coalesced} coalesced, {peak} deep at most",
                    queue.name
                ),
            )
        }));
        if traffic.messages > 0 {
            let [messages, updates, bytes, snapshots] =
                [traffic.messages, traffic.updates, traffic.bytes, traffic.snapshot_bytes].map(words::count);
            let text =
                format!("{messages} messages, {updates} updates, {bytes} bytes ({snapshots} of snapshots)");
            rows.push(("Traffic".into(), text));
        }
        rows.push(("State hash".into(), format!("{:016x}", self.state_hash)));
        summary::lines(&rows)
    }
}

fn work_of(node: &NodeStatus) -> String {
    let kinds: Vec<_> =
        node.running.iter().map(|(kind, count)| format!("{} {kind}", words::count(*count as u64))).collect();
    let work = match (node.is_alive, kinds.is_empty()) {
        (false, _) => "gone".into(),
        (true, true) => "no aspects".into(),
        (true, false) => kinds.join(", "),
    };
    format!("{}: {work}", node.name)
}
