//! The live figures: recent frames, summed so that they are steady enough to read.

use super::App;
use crate::engine::probe::{Counters, FrameStats, Sharing};
use std::time::Instant;

/// Figures cover at most this many frames, and none from before the last switch.
const FRAMES: usize = 60;
/// Side by side, the busiest thread works for all of the request stage. Two that take turns work for half each.
const PRESENT_PERCENT: u64 = 70;

#[derive(Debug, Default)]
pub struct Figures {
    pub frames: usize,
    /// Medians.
    pub frame_ns: u64,
    pub request_ns: u64,
    /// Sums.
    pub counters: Counters,
    pub sharing: Sharing,
    /// For each thread, its actions a frame and the share of the request stage for which it was busy.
    pub threads: Vec<(f64, f64)>,
    pub are_simulated: bool,
    /// In most frames even the busiest thread was absent for much of the request stage.
    pub took_turns: bool,
}

impl Figures {
    /// Of the frames that led to the one on the screen.
    pub fn shown(app: &App) -> Self {
        Self::of(app.session.timeline().stretch_to(app.shown().frame).take(FRAMES))
    }

    pub fn of<'a>(frames: impl Iterator<Item = &'a FrameStats> + Clone) -> Self {
        let median = |figure: fn(&FrameStats) -> u64| {
            let mut values: Vec<u64> = frames.clone().map(figure).collect();
            values.sort_unstable();
            values.get(values.len() / 2).copied().unwrap_or(0)
        };
        let mut figures = Self {
            frames: frames.clone().count(),
            frame_ns: median(FrameStats::frame_ns),
            request_ns: median(|stats| stats.request_ns),
            are_simulated: frames.clone().any(|stats| stats.simulated),
            took_turns: frames.clone().count() >= FRAMES / 3 && median(busiest_percent) < PRESENT_PERCENT,
            ..Self::default()
        };
        let all_requests_ns = frames.clone().map(|stats| stats.request_ns).sum::<u64>().max(1);
        for stats in frames {
            figures.counters += &stats.counters;
            figures.sharing += &stats.sharing.unwrap_or_default();
            figures.threads.resize(figures.threads.len().max(stats.threads.len()), (0.0, 0.0));
            for (sum, load) in figures.threads.iter_mut().zip(&stats.threads) {
                sum.0 += f64::from(load.actions) / figures.frames as f64;
                sum.1 += load.busy_ns as f64 / all_requests_ns as f64;
            }
        }
        figures
    }

    pub fn per_frame(&self, sum: u64) -> f64 {
        sum as f64 / self.frames.max(1) as f64
    }

    /// While the request stage runs, so the speed at which the world is played does not count.
    pub fn actions_per_second(&self) -> f64 {
        self.per_frame(self.counters.actions) * 1e9 / self.request_ns.max(1) as f64
    }
}

fn busiest_percent(stats: &FrameStats) -> u64 {
    let busiest = stats.threads.iter().map(|thread| thread.busy_ns).max().filter(|_| stats.threads.len() > 1);
    busiest.map_or(100, |ns| 100 * ns / stats.request_ns.max(1))
}

/// Frames by the clock on the wall, counted over a second or more.
pub struct Rate {
    pub per_second: Option<f64>,
    since: Instant,
    frames: usize,
}

impl Rate {
    pub fn since(since: Instant) -> Self {
        Self { per_second: None, since, frames: 0 }
    }

    pub fn count(&mut self, frames: usize, now: Instant) {
        self.frames += frames;
        let seconds = (now - self.since).as_secs_f64();
        if seconds >= 1.0 {
            *self = Self { per_second: Some(self.frames as f64 / seconds), ..Self::since(now) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::probe::ThreadLoad;

    #[test]
    fn the_rate_is_unknown_for_a_second_and_then_covers_only_the_last() {
        let start = Instant::now();
        let mut rate = Rate::since(start);
        let rates = [(500, 10), (1000, 10), (3000, 4)].map(|(ms, frames)| {
            rate.count(frames, start + std::time::Duration::from_millis(ms));
            rate.per_second
        });
        assert_eq!(rates, [None, Some(20.0), Some(2.0)]);
    }

    #[test]
    fn one_slow_frame_does_not_move_the_figures() {
        let frame = |request_ns| FrameStats {
            request_ns,
            counters: Counters { actions: 100, ..Default::default() },
            threads: vec![ThreadLoad { actions: 100, busy_ns: request_ns / 2 }],
            ..Default::default()
        };
        let figures = Figures::of([frame(1000), frame(90_000), frame(1000)].iter());
        assert_eq!((figures.request_ns, figures.actions_per_second()), (1000, 1e8));
        assert!((figures.threads[0].0 - 100.0).abs() < 1e-9 && (figures.threads[0].1 - 0.5).abs() < 1e-9);
    }

    #[test]
    fn threads_are_seen_to_take_turns_and_an_unbalanced_frame_is_not_taken_for_that() {
        let took_turns = |busy_ns: [u64; 2]| {
            let threads = busy_ns.map(|busy_ns| ThreadLoad { actions: 1, busy_ns }).into();
            Figures::of(vec![FrameStats { request_ns: 1000, threads, ..Default::default() }; FRAMES].iter())
                .took_turns
        };
        assert_eq!([[480, 490], [950, 980], [20, 990]].map(took_turns), [true, false, false]);
    }
}
