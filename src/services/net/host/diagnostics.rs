//! The page on `z`. Anyone may ask, so it names no other client, and a path only to the admin.

use super::Hub;
use super::backup_writer::BackupQueue;
use super::visitor::Visitor;
use crate::engine::game::Game;
use crate::engine::probe::SaveStatus;
use crate::limits;
use crate::runtime::primitives::lock;
use crate::services::net::text::Text;
use std::sync::atomic::{AtomicU64, Ordering};

pub(super) fn rows(
    hub: &Hub,
    visitor: &Visitor,
    game: &Game,
    saving: Option<&SaveStatus>,
    queue: &BackupQueue,
) -> Vec<(Text, Text)> {
    let (seat, ticks, backups) = (&visitor.seat, &hub.ticks, hub.records.backups());
    let count = |meter: &AtomicU64| meter.load(Ordering::Relaxed);
    let (waiting, passed_over) = {
        let inbox = lock(&seat.inbox);
        (inbox.orders.len(), inbox.orders_passed_over)
    };
    let [radio, news] = visitor.read.each_ref().map(|read| format!("{} up to {}", read.start, read.end));
    let (sent, received) = (count(&seat.meters.bytes_sent), count(&seat.meters.bytes_received));
    let mut rows = vec![
        (
            "Ticks",
            format!(
                "{} a second; {} run, {} overrun; frame {}",
                ticks.rate(),
                count(&ticks.ticks),
                count(&ticks.overruns),
                game.frame()
            ),
        ),
        (
            "Clients",
            format!(
                "{} of {}; {} logging in",
                hub.admission.seated(),
                hub.settings.most_clients,
                hub.admission.logging_in()
            ),
        ),
        (
            "Your orders",
            format!(
                "{waiting} of {} waiting; number {} ran last; {passed_over} passed over",
                limits::WAITING_ORDERS,
                visitor.order
            ),
        ),
        (
            "Your output",
            format!(
                "{} of {} bytes waiting; {} views skipped",
                seat.backlog(),
                limits::OUTPUT_BYTES,
                count(&seat.meters.views_skipped)
            ),
        ),
        ("Your traffic", format!("{sent} bytes to you, {received} from you")),
        ("Your posts", format!("radio {radio}; news {news}")),
        ("Clerk", format!("{} of {} entries waiting; {} lost", queue.waiting(), limits::MAIL, queue.lost)),
    ];
    match saving {
        None => rows.push(("World", "not saved".into())),
        Some(status) => {
            let sum = |figure: fn(&crate::engine::probe::SaveTally) -> u64| {
                status.tallies.iter().map(|it| figure(&it.1)).sum::<u64>()
            };
            let (written, skipped, bytes) = (sum(|it| it.written), sum(|it| it.skipped), sum(|it| it.bytes));
            rows.push((
                "World",
                format!("safe up to frame {}; {} bytes logged", status.safe_frame, status.log_bytes),
            ));
            rows.push((
                "Checkpoints",
                format!(
                    "{written} written, {skipped} skipped, {bytes} bytes; last at frame {}",
                    status.checkpoint_frame
                ),
            ));
        }
    }
    let kept = match backups.writes {
        0 => "not saved".into(),
        writes => format!(
            "{writes} writes, the last in {:.1} ms; {} bytes",
            backups.last_write.as_secs_f64() * 1e3,
            backups.bytes
        ),
    };
    rows.push(("Accounts", format!("{}; {kept}", backups.accounts)));
    for problem in saving.and_then(|status| status.problem.clone()).into_iter().chain(backups.problem) {
        rows.push((
            "Trouble",
            if seat.is_admin() { problem } else { "the disk is failing or falling behind".into() },
        ));
    }
    rows.into_iter().map(|(name, text)| (name.into(), text.into())).collect()
}
