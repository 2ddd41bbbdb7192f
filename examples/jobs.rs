//! A worker sleeps until there is an urgent job or an ordinary one, and leaves when it has had none for a while.
//!
//! `cargo run --no-default-features --example jobs`

use std::time::Duration;
use synquake::stm::{Queue, atomically};

fn main() {
    let (urgent, ordinary) = (Queue::<String>::bounded(2), Queue::bounded(2));
    let next_job = || {
        atomically(|t| {
            t.or_else(
                |t| t.or_else(|t| urgent.pop(t), |t| ordinary.pop(t)).map(Some),
                |t| t.retry_for(Duration::from_millis(500)).map(|()| None),
            )
        })
    };
    std::thread::scope(|scope| {
        scope.spawn(|| std::iter::from_fn(next_job).for_each(|job| println!("doing {job}")));
        for number in 0..6 {
            let queue = if number % 3 == 2 { &urgent } else { &ordinary };
            // This waits while the queue is full.
            atomically(|t| queue.push(t, format!("job {number}")));
        }
    });
}
