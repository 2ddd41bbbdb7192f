//! What an action is made of: how much of it is physics, and what its tracked reads are reads of.
//!
//! The first explains the paper's timings and the second its write ratios, where ours differ.

use super::evaluation::WRITE_RATIOS;
use super::evidence::{Evidence, LEVELS};
use crate::app::lab::document::Table;
use crate::app::lab::forecast::sample_frames;
use crate::app::lab::metric::Metric;
use crate::app::lab::runner::Runner;
use crate::engine::config::Physics;
use crate::engine::game::clearance;
use crate::engine::probe::{FrameDetail, SubActionKind};
use crate::engine::server::Plan;
use crate::engine::world::{BODY, Entity, Terrain, World};
use crate::error::Result;
use crate::services::picture::chart::figure;
use serde::Serialize;
use std::hint::black_box;
use std::time::Instant;

/// Means over the actions of one contention level.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Anatomy {
    pub contention: &'static str,
    /// In finding the walls, timed by itself.
    pub physics_ns: f64,
    /// What the STM registers with: the lists that an action scans, and all that is in them.
    pub lists: f64,
    pub players: f64,
    pub apples: f64,
    /// Those entities that are in a box that the action asked about.
    pub in_boxes: f64,
    /// The share of actions in which the player got anywhere.
    pub moved: f64,
}

pub fn measure(
    evidence: &Evidence,
    runner: &mut Runner,
    interrupted: &(dyn Fn() -> bool + Sync),
) -> Result<Vec<Anatomy>> {
    let mut levels = Vec::new();
    for (contention, quests) in LEVELS {
        let (mut sum, mut actions) = (Anatomy { contention, ..Anatomy::default() }, 0.0);
        sample_frames(
            runner,
            (&evidence.world(quests, "stm"), evidence.effort.samples),
            interrupted,
            |before| {
                let mut after = before.fork()?;
                after.run(Plan { frames: 1, deadline: None, record_last: true }, &|| false)?;
                let detail = after.snapshot().detail.unwrap_or_default();
                sum.add(before.game().world(), &detail);
                sum.physics_ns += physics_ns(before.game().world(), before.options().physics, &detail);
                actions += detail.actions.len() as f64;
                Ok(())
            },
        )?;
        let Anatomy { physics_ns, lists, players, apples, in_boxes, moved, .. } = &mut sum;
        [physics_ns, lists, players, apples, in_boxes, moved].into_iter().for_each(|total| *total /= actions);
        levels.extend((actions > 0.0).then_some(sum));
    }
    Ok(levels)
}

impl Anatomy {
    fn add(&mut self, world: &World, detail: &FrameDetail) {
        let (layout, players) = (world.layout(), detail.actions.len());
        let mut lists: Vec<Vec<Entity>> = vec![Vec::new(); layout.leaf_ids().end as usize];
        world.tree.entries().for_each(|(node, entity)| lists[node.index()].push(entity));
        for action in &detail.actions {
            let mut nodes = Vec::new();
            action.sub_actions().for_each(|part| layout.nodes_near(part.asked, |node| nodes.push(node)));
            nodes.sort_unstable();
            nodes.dedup();
            self.lists += nodes.len() as f64;
            for thing in nodes.iter().flat_map(|&node| &lists[node.index()]) {
                *(if thing.id().index() < players { &mut self.players } else { &mut self.apples }) += 1.0;
                self.in_boxes +=
                    f64::from(action.sub_actions().any(|part| part.asked.overlaps(thing.body())));
            }
            self.moved += f64::from(action.to() != action.from);
        }
    }
}

/// Comparing worlds with and without walls would compare two different crowds, so the frame's own
/// questions about walls are asked again by themselves.
fn physics_ns(world: &World, physics: Physics, detail: &FrameDetail) -> f64 {
    let terrain = Terrain::new(world.map.clone());
    let moves = detail.actions.iter().flat_map(|action| {
        action.sub_actions().filter_map(|part| match part.kind {
            SubActionKind::Move { direction, .. } => {
                Some((action.from, direction, part.asked.width().max(part.asked.height()) - BODY + 1))
            }
            _ => None,
        })
    });
    let moves: Vec<_> = moves.collect();
    let pass = |_| {
        let start = Instant::now();
        moves.iter().for_each(|&(at, direction, wanted)| {
            _ = black_box(clearance(&terrain, physics, at, direction, wanted))
        });
        start.elapsed().as_nanos() as f64
    };
    (0..5).map(pass).fold(f64::MAX, f64::min)
}

pub fn physics_table(evidence: &Evidence, levels: &[Anatomy]) -> Table {
    let mut table = Table::new([
        "Contention",
        "Finding walls",
        "Action under locks",
        "Physics' share",
        "Action under the STM",
        "Physics' share",
    ]);
    for (anatomy, (_, quests)) in levels.iter().zip(LEVELS) {
        let mut row = vec![anatomy.contention.into(), figure(anatomy.physics_ns) + " ns"];
        for sync in ["locks", "stm"] {
            let time = evidence.measured(1).read(&evidence.world(quests, sync), Metric::Time).median();
            row.extend(
                time.map(|ns| [figure(ns) + " ns", figure(100.0 * anatomy.physics_ns / ns) + "%"])
                    .unwrap_or_default(),
            );
        }
        table.rows.push(row);
    }
    table
}

pub fn reads_table(evidence: &Evidence, levels: &[Anatomy]) -> Table {
    let mut table = Table::new([
        "Contention",
        "Actions that move",
        "Writes per action",
        "Reads: lists",
        "Reads: players",
        "Reads: apples",
        "Entities in its boxes",
        "Write ratio",
        "Without apples",
        "Only lists and boxes",
        "Paper",
    ]);
    for ((anatomy, (_, quests)), published) in levels.iter().zip(LEVELS).zip(WRITE_RATIOS) {
        let Some(ratio) =
            evidence.measured(1).read(&evidence.world(quests, "stm"), Metric::WriteRatio).median()
        else {
            continue;
        };
        let Anatomy { lists, players, apples, in_boxes, moved, .. } = *anatomy;
        let writes = (lists + players + apples) * ratio / (100.0 - ratio);
        let with_reads = |reads: f64| 100.0 * writes / (writes + reads);
        let mut row = vec![anatomy.contention.into(), figure(100.0 * moved) + "%"];
        row.extend([writes, lists, players, apples, in_boxes].map(figure));
        row.extend(
            [ratio, with_reads(lists + players), with_reads(lists + in_boxes), published[0]]
                .map(|ratio| figure(ratio) + "%"),
        );
        table.rows.push(row);
    }
    table
}
