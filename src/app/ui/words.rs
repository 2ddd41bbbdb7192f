//! Figures and records in plain words.

use crate::engine::probe::{
    AbortCause, ActionRecord, Anomaly, ConflictKind, ConflictRecord, Contact, Contested, Snapshot,
    SubActionKind, Verdict,
};
use crate::engine::world::{Direction, EntityId, NodeId, Point};
pub use crate::services::picture::words::simulated_cores;
pub use crate::services::picture::words::{amount, count, time, time_and_unit};

pub fn percent(share: f64) -> String {
    match share * 100.0 {
        0.0 => "0%".into(),
        percent @ ..0.995 => format!("{percent:.2}%"),
        percent @ ..9.95 => format!("{percent:.1}%"),
        percent => format!("{percent:.0}%"),
    }
}

pub fn bytes(count: f64) -> String {
    match count {
        ..999.5 => format!("{:.0} B", count.abs()),
        ..999_500.0 => format!("{} kB", amount(count / 1e3)),
        _ => format!("{} MB", amount(count / 1e6)),
    }
}

/// `1 thread`, `2 threads`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

pub fn entity(snapshot: &Snapshot, id: EntityId) -> String {
    match id.index().checked_sub(snapshot.players.len()) {
        None => format!("player {}", id.0),
        Some(apple) if apple < snapshot.apples.len() => format!("apple {}", id.0),
        Some(_) => "a guard".into(),
    }
}

/// Leaves are counted from 0, in the tree's order.
pub fn node(snapshot: &Snapshot, node: NodeId) -> String {
    match node {
        _ if snapshot.layout.is_leaf(node) => format!("leaf {}", node.0 - snapshot.layout.leaf_ids().start),
        NodeId::ROOT => "the root".into(),
        _ => format!("inner areanode {}", node.0),
    }
}

/// A script is known by its path, which has no room in a list.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

pub fn sentence(text: &str) -> String {
    capitalised(text) + "."
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_default()
}

pub fn direction(direction: Direction) -> &'static str {
    ["right", "down", "left", "up"][direction as usize]
}

/// What each of an action's sub-actions did.
pub fn sub_actions(snapshot: &Snapshot, action: &ActionRecord) -> Vec<String> {
    let mut at = action.from;
    let told = action.sub_actions().map(|step| {
        let sentence = sub_action(snapshot, at, step.kind);
        if let SubActionKind::Move { to, .. } = step.kind {
            at = to;
        }
        sentence
    });
    told.collect()
}

fn sub_action(snapshot: &Snapshot, from: Point, kind: SubActionKind) -> String {
    let outcome = |verb: &str, Contact { target, gained }: Contact| {
        let result = match gained {
            0 => "to no effect".into(),
            1.. => format!("and won {gained} life"),
            _ => format!("and lost {} life", gained.unsigned_abs()),
        };
        format!("{verb} {} {result}", entity(snapshot, target.id()))
    };
    match kind {
        SubActionKind::Move { direction: way, to, stopped } => match (from.steps_to(to), stopped) {
            (0, _) => format!("Could not move {}", direction(way)),
            (steps, true) => format!("Moved {steps} {} and was stopped", direction(way)),
            (steps, false) => format!("Moved {steps} {}", direction(way)),
        },
        SubActionKind::Eat(found) => {
            found.map_or("Found nothing to eat".into(), |found| outcome("Bit", found))
        }
        SubActionKind::Attack(found) => {
            found.map_or("Found nobody to attack".into(), |found| outcome("Attacked", found))
        }
        SubActionKind::Guard(found) => {
            found.map_or("Found no guard".into(), |found| outcome("Reached", found))
        }
        SubActionKind::Look => "Looked round".into(),
        SubActionKind::HitAll { verb, targets, gained } => {
            let (deed, kind) = if verb == crate::engine::config::Verb::Eat {
                ("Bit", "apple")
            } else {
                ("Attacked", "player")
            };
            let result = if gained < 0 { "lost" } else { "won" };
            format!(
                "{deed} {targets} {kind}{} and {result} {} life",
                if targets == 1 { "" } else { "s" },
                gained.abs()
            )
        }
        SubActionKind::Shoot(found) => found.map_or("Shot and missed".into(), |found| outcome("Shot", found)),
    }
}

pub fn contested(snapshot: &Snapshot, over: Contested) -> String {
    match over {
        Contested::World => "the whole world".into(),
        Contested::Node(id) => node(snapshot, id),
        Contested::Entity(thing) => format!("the data of {}", entity(snapshot, thing.id())),
    }
}

pub fn abort_cause(cause: AbortCause) -> &'static str {
    match cause {
        AbortCause::Invalidated => "Another action was about to write what it had read, and aborted it.",
        AbortCause::Validation => "What it had read was written before it could commit.",
        AbortCause::Contention => "It lost a lock to another transaction.",
        AbortCause::Deadlock => "It was the youngest in a cycle of waits.",
        AbortCause::Overflow => "A leaf saw too many writes for its reads to be checked.",
    }
}

pub fn time_lost(conflict: &ConflictRecord) -> u64 {
    conflict.time_ns.end.saturating_sub(conflict.time_ns.start)
}

/// Who lost how much time, to whom and over what.
pub fn conflict(snapshot: &Snapshot, conflict: &ConflictRecord) -> String {
    let (player, lost) = (conflict.player.0, time(time_lost(conflict) as f64));
    let other = conflict.other.map_or("another action".into(), |other| entity(snapshot, other));
    let over = contested(snapshot, conflict.over);
    match conflict.kind {
        ConflictKind::Wait => format!("Player {player} waited {lost} for {other}, who held {over}."),
        ConflictKind::Abort(cause) => {
            format!(
                "Player {player}'s action was aborted and lost {lost}: it clashed with that of {other} over {over}. {}",
                abort_cause(cause)
            )
        }
    }
}

pub fn verdict_name(verdict: Verdict) -> &'static str {
    match verdict.is_true_sharing() {
        Some(true) => "True sharing",
        Some(false) => "False sharing",
        None => "Cause unknown",
    }
}

/// Why a conflict had to happen, or why it need not have.
pub fn verdict(snapshot: &Snapshot, conflict: &ConflictRecord) -> String {
    const NEEDLESS: &str =
        "Neither changed anything that the other's outcome depended on, so both could have run at once.";
    let reader = |writer: EntityId| {
        let reader = if writer == conflict.player { conflict.other } else { Some(conflict.player) };
        reader.map_or("the other".into(), |reader| entity(snapshot, reader))
    };
    match conflict.verdict {
        Verdict::MovedInTheWay { writer } => format!(
            "Player {} moved into or out of a place that the outcome of {} depended on. One had to go first.",
            writer.0,
            reader(writer)
        ),
        Verdict::ChangedAmount { writer, entity: changed } => format!(
            "Player {} changed the {} of {}, which {} read. One had to go first.",
            writer.0,
            match changed.index().checked_sub(snapshot.players.len()) {
                None => "life",
                Some(apple) if apple < snapshot.apples.len() => "food",
                Some(_) => "strength",
            },
            entity(snapshot, changed),
            reader(writer)
        ),
        Verdict::SharedLock => format!("They only wanted the same lock. {NEEDLESS}"),
        Verdict::SharedGridUnit => format!("They only used the same areanode. {NEEDLESS}"),
        Verdict::ScannedPast => format!("One merely scanned past what the other wrote. {NEEDLESS}"),
        Verdict::Unknown => "The other action is not known, so there is nothing to compare.".into(),
    }
}

/// A name for what went wrong, and a sentence about it.
pub fn anomaly(snapshot: &Snapshot, anomaly: Anomaly) -> (&'static str, String) {
    let named = |id| entity(snapshot, id);
    let (name, sentence) = match anomaly {
        Anomaly::Overlap(one, other) => {
            let cause = match snapshot.detail.as_ref().and_then(|detail| detail.origin_of(anomaly)) {
                Some(origin) => format!("Each found it free in frame {}.", count(origin.frame)),
                None => "Each found it free in an earlier frame, which was not recorded.".into(),
            };
            ("Overlap", format!("{} and {} stand in one place. {cause}", named(one.id()), named(other.id())))
        }
        Anomaly::LostUpdate { entity, error } => (
            "Lost update",
            format!(
                "the life or food of {} is wrong by {error:+}: one thread's write overwrote another's.",
                named(entity.id())
            ),
        ),
        Anomaly::Unlinked(thing) => (
            "Lost from the tree",
            format!("{} fell out of a list that two threads changed at once.", named(thing.id())),
        ),
    };
    (name, capitalised(&sentence))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_have_three_digits_and_a_unit() {
        assert_eq!([0, 999, 1000, 1_234_567].map(count), ["0", "999", "1,000", "1,234,567"]);
        assert_eq!([0.0, 0.004, 0.0312, 0.5].map(percent), ["0%", "0.40%", "3.1%", "50%"]);
        assert_eq!(
            [999.0, 999.9, 45_600.0, 999_999.0, 2e9].map(time),
            ["999 ns", "1.00 µs", "45.6 µs", "1.00 ms", "2.00 s"]
        );
    }

    #[test]
    fn a_verdict_names_the_writer_and_the_reader_whichever_lost_the_time() {
        let snapshot = crate::services::picture::tests::snapshot("");
        let mut record = snapshot.detail.as_ref().unwrap().conflicts[0].clone();
        assert_eq!(conflict(&snapshot, &record), "Player 0 waited 2.50 µs for player 1, who held leaf 0.");
        record.verdict = Verdict::ChangedAmount { writer: EntityId(1), entity: EntityId(3) };
        assert!(
            verdict(&snapshot, &record)
                .starts_with("Player 1 changed the food of apple 3, which player 0 read.")
        );
        record.verdict = Verdict::ChangedAmount { writer: EntityId(0), entity: EntityId(2) };
        assert!(
            verdict(&snapshot, &record)
                .starts_with("Player 0 changed the life of player 2, which player 1 read.")
        );
        record.verdict = Verdict::ChangedAmount { writer: EntityId(0), entity: EntityId(1000) };
        assert!(verdict(&snapshot, &record).starts_with("Player 0 changed the strength of a guard"));
    }
}
