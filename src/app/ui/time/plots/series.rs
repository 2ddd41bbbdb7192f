//! Frames boiled down to a few hundred points. No point mixes frames from before and after a switch.

use crate::app::ui::time::percentile;
use crate::app::ui::timeline::Timeline;
use crate::engine::config::Info;
use crate::engine::probe::{Counters, FrameStats};

const MOST_POINTS: usize = 150;
/// Percentiles are of at least this many frames, where as many have run since the last switch.
const PERCENTILE_FRAMES: usize = 100;
/// The same for rates, which would hide a change of level in their noise if each frame stood alone.
const RATE_FRAMES: usize = 10;

/// The figures of a few frames, of which `frame` is the last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub frame: u64,
    pub p50_ns: f64,
    pub p99_ns: f64,
    pub actions_per_second: f64,
    pub abort_rate: f64,
    pub waits_per_action: f64,
    pub imbalance: f64,
    /// A plug-in's counters, in a frame.
    pub own: [f64; Info::MOST_COUNTERS],
}

/// Samples of the last `count` frames, oldest first.
pub fn samples(timeline: &Timeline, count: usize) -> Vec<Sample> {
    let all = timeline.frames();
    let first = all.len().saturating_sub(count);
    // Points end on multiples of a power of two, so that they stand still as new frames come.
    let step = (all.len() - first).div_ceil(MOST_POINTS).next_power_of_two() as u64;
    let switches: Vec<u64> = timeline.marks().iter().map(|mark| mark.frame).collect();
    let (mut samples, mut start) = (Vec::new(), first);
    for end in first + 1..=all.len() {
        let frame = all[end - 1].frame;
        if frame.is_multiple_of(step) || end == all.len() || switches.binary_search(&frame).is_ok() {
            let switched =
                switches[..switches.partition_point(|&at| at < frame)].last().copied().unwrap_or(0);
            let recent = |least: usize| {
                all.range(..end).rev().take(least.max(end - start)).take_while(|stats| stats.frame > switched)
            };
            samples.push(sample(frame, recent(RATE_FRAMES), recent(PERCENTILE_FRAMES)));
            start = end;
        }
    }
    samples
}

fn sample<'a>(
    frame: u64,
    for_rates: impl Iterator<Item = &'a FrameStats>,
    for_percentiles: impl Iterator<Item = &'a FrameStats>,
) -> Sample {
    let mut times: Vec<u64> = for_percentiles.map(FrameStats::frame_ns).collect();
    times.sort_unstable();
    let (mut frames, mut counters, mut request_ns, mut imbalance) = (0, Counters::default(), 0, 0.0);
    for stats in for_rates {
        frames += 1;
        counters += &stats.counters;
        request_ns += stats.request_ns;
        imbalance += stats.imbalance();
    }
    let [p50_ns, p99_ns] = [0.5, 0.99].map(|share| percentile(&times, share).unwrap_or(0) as f64);
    Sample {
        frame,
        own: counters.own.map(|sum| sum as f64 / f64::from(frames).max(1.0)),
        p50_ns,
        p99_ns,
        actions_per_second: counters.actions as f64 * 1e9 / request_ns.max(1) as f64,
        abort_rate: counters.abort_rate(),
        waits_per_action: counters.lock_waits as f64 / counters.actions.max(1) as f64,
        imbalance: imbalance / f64::from(frames.max(1)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(timeline: &mut Timeline, frames: std::ops::RangeInclusive<u64>, request_ns: impl Fn(u64) -> u64) {
        let counters =
            Counters { actions: 30, aborts_by_cause: [10, 0, 0, 0, 0], lock_waits: 3, ..Default::default() };
        frames.for_each(|frame| {
            timeline.push(FrameStats { frame, request_ns: request_ns(frame), counters, ..Default::default() })
        });
    }

    #[test]
    fn a_switch_shows_as_a_clean_step_at_any_length() {
        for frames in [80, 300, 5000, 20_000] {
            let switch = frames - 43;
            let mut timeline = Timeline::default();
            run(&mut timeline, 1..=switch, |_| 1000);
            timeline.mark(switch, &crate::engine::server::Switch::Threads(3));
            run(&mut timeline, switch + 1..=frames, |_| 3000);
            let samples = samples(&timeline, usize::MAX);
            assert!(samples.len() <= MOST_POINTS + 2 && samples.last().unwrap().frame == frames);
            for sample in samples {
                let ns = if sample.frame <= switch { 1000.0 } else { 3000.0 };
                assert_eq!([sample.p50_ns, sample.p99_ns, sample.actions_per_second], [ns, ns, 30e9 / ns]);
                assert_eq!([sample.abort_rate, sample.waits_per_action], [0.25, 0.1]);
            }
        }
    }

    #[test]
    fn rare_slow_frames_move_p99_and_not_p50() {
        let mut timeline = Timeline::default();
        run(&mut timeline, 1..=1000, |frame| if frame % 50 == 0 { 9000 } else { 1000 });
        let last = *samples(&timeline, 300).last().unwrap();
        assert_eq!((last.p50_ns, last.p99_ns), (1000.0, 9000.0));
        assert_eq!(samples(&Timeline::default(), 300), []);
    }
}
