//! The thesis's example of its section 4.2: a timer drives physics, whose updates feed graphics that
//! may be slower. As in its test, the services are stand-ins that only take time.

use crate::app::lab::document::Table;
use crate::error::{Error, Result};
use crate::runtime::simq::{Message, QueueStats, Services, Spec};
use std::time::{Duration, Instant};

pub const BODIES: u64 = 100;
pub const PERIOD: Duration = Duration::from_millis(2);
/// How many periods a picture takes to draw.
const SLOWNESS: [u32; 3] = [0, 2, 8];
const PERIODS: u32 = 40;

enum Packet {
    Tick,
    Moved(u64),
}

impl Message for Packet {
    fn object(&self) -> Option<u64> {
        match *self {
            Self::Tick => None,
            Self::Moved(body) => Some(body),
        }
    }
}

/// What went through the queue of graphics that take `drawing` for each picture.
fn graphics_queue(drawing: Duration) -> Result<QueueStats> {
    let mut services = Services::<Packet>::default();
    let graphics = services.add(Spec::new("graphics"), move |_, _| std::thread::sleep(drawing));
    let physics = Spec::new("physics").feeds(graphics).every(PERIOD, || Packet::Tick);
    services.add(physics, move |_, outbox| {
        (0..BODIES).for_each(|body| outbox.send(graphics, Packet::Moved(body)));
    });
    let mut running =
        services.start(2).map_err(|cause| Error::failed(format!("cannot start a thread: {cause}")))?;
    let ran = running.run_until(Instant::now() + PERIOD * PERIODS).and_then(|()| running.settle_all());
    ran.map_err(|failure| Error::failed(failure.to_string()))?;
    Ok(running.stats()[graphics.index()])
}

pub fn table() -> Result<Table> {
    let mut table =
        Table::new(["Periods a picture", "Updates sent", "Coalesced", "Pictures", "Most waiting"]);
    for periods in SLOWNESS {
        let queue = graphics_queue(PERIOD * periods)?;
        let cells =
            [u64::from(periods), queue.received, queue.coalesced, queue.turns, queue.peak_depth as u64];
        table.rows.push(cells.iter().map(u64::to_string).collect());
    }
    Ok(table)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn however_slow_the_graphics_at_most_one_update_waits_for_each_body() {
        let queue = graphics_queue(PERIOD * 8).unwrap();
        assert!(queue.peak_depth as u64 <= BODIES, "{queue:?}");
        // The timer may fire again at any moment, so the last updates may be waiting or being drawn.
        let drawn = queue.received - queue.coalesced - queue.depth as u64;
        assert!([queue.turns, queue.turns + 1].contains(&(drawn / BODIES)), "{queue:?}");
    }
}
