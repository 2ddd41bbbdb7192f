//! Which part of a frame the lanes show, and how spans thinner than a pixel are drawn together.

use crate::engine::probe::Span;
use egui::Rangef;
use std::ops::Range;

/// The least time that can fill the view.
const CLOSEST_NS: f64 = 200.0;
/// A span this many points wide is drawn by itself.
const DISTINCT: f32 = 3.0;
/// Shades in which crowded columns are drawn. Few, so that neighbours can often be joined.
const SHADES: f32 = 8.0;

/// The stretch of time in view. `None` is the whole frame, however long each one is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Zoom(Option<Range<f64>>);

impl Zoom {
    pub fn is_fitted(&self) -> bool {
        self.0.is_none()
    }

    /// Never reaches outside a frame of `length_ns`.
    pub fn axis(&self, length_ns: u64, x: Rangef) -> Axis {
        let length_ns = (length_ns as f64).max(CLOSEST_NS);
        let wanted = self.0.clone().unwrap_or(0.0..length_ns);
        let width = (wanted.end - wanted.start).clamp(CLOSEST_NS, length_ns);
        let start = wanted.start.clamp(0.0, length_ns - width);
        Axis { ns: start..start + width, x: Rangef::new(x.min, x.max.max(x.min + 1.0)), length_ns }
    }

    pub fn from_start(ns: f64) -> Self {
        Self(Some(0.0..ns))
    }

    /// Puts `time_ns` in the middle, with room round it.
    pub fn on(time_ns: &Range<u64>) -> Self {
        let room = ((time_ns.end - time_ns.start) as f64 * 0.15).max(2000.0);
        Self(Some(time_ns.start as f64 - room..time_ns.end as f64 + room))
    }
}

/// Time laid along the screen.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub ns: Range<f64>,
    pub x: Rangef,
    length_ns: f64,
}

/// One span, or the many that fall within a few pixels.
#[derive(Clone, Debug, PartialEq)]
pub struct Block<'a> {
    pub x: Rangef,
    /// The share of its width that spans really cover.
    pub cover: f32,
    pub span: Option<&'a Span>,
}

impl Axis {
    pub fn ns_per_point(&self) -> f64 {
        (self.ns.end - self.ns.start) / f64::from(self.x.span())
    }

    pub fn x_of(&self, ns: f64) -> f32 {
        self.x.min + ((ns - self.ns.start) / self.ns_per_point()) as f32
    }

    pub fn ns_at(&self, x: f32) -> f64 {
        self.ns.start + f64::from(x - self.x.min) * self.ns_per_point()
    }

    /// Cut off at the ends of the view.
    pub fn place(&self, time_ns: &Range<u64>) -> Rangef {
        let [min, max] = [time_ns.start, time_ns.end].map(|ns| self.x.clamp(self.x_of(ns as f64)));
        Rangef::new(min, max)
    }

    pub fn shows(&self, time_ns: &Range<u64>) -> bool {
        time_ns.end as f64 >= self.ns.start && time_ns.start as f64 <= self.ns.end
    }

    /// Whatever is at `anchor` stays there.
    pub fn zoomed(&self, anchor: f32, factor: f64) -> Zoom {
        let old = self.ns.end - self.ns.start;
        let (width, kept) = ((old / factor).max(CLOSEST_NS), self.ns_at(anchor));
        let start = kept - (kept - self.ns.start) * width / old;
        Zoom((width < self.length_ns).then_some(start..start + width))
    }

    pub fn panned(&self, points: f32) -> Zoom {
        let shift = f64::from(points) * self.ns_per_point();
        Zoom(
            (self.ns.end - self.ns.start < self.length_ns)
                .then_some(self.ns.start - shift..self.ns.end - shift),
        )
    }

    pub fn visible<'a>(&self, spans: &'a [Span]) -> &'a [Span] {
        let first = spans.partition_point(|span| (span.time_ns.end as f64) < self.ns.start);
        &spans[first..spans.partition_point(|span| span.time_ns.start as f64 <= self.ns.end).max(first)]
    }

    /// The span under `x`, or the nearest within `reach` points.
    pub fn span_near<'a>(&self, spans: &'a [Span], x: f32, reach: f32) -> Option<&'a Span> {
        let ns = self.ns_at(x);
        let distance =
            |span: &&Span| (span.time_ns.start as f64 - ns).max(ns - span.time_ns.end as f64).max(0.0);
        let next = spans.partition_point(|span| (span.time_ns.end as f64) < ns);
        let nearest = spans
            .iter()
            .skip(next.saturating_sub(1))
            .take(2)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)));
        nearest.filter(|span| distance(span) <= f64::from(reach) * self.ns_per_point())
    }

    /// At most about one block a point, however many spans there are. No span is too short to show.
    pub fn blocks<'a>(&self, spans: &'a [Span]) -> Vec<Block<'a>> {
        let (mut wide, mut covered) = (Vec::new(), vec![0.0f32; self.x.span() as usize + 1]);
        for span in self.visible(spans) {
            let x = self.place(&span.time_ns);
            if x.span() >= DISTINCT {
                wide.push(Block { x, cover: 1.0, span: Some(span) });
                continue;
            }
            let (from, to) = (x.min - self.x.min, x.max - self.x.min);
            for (column, cover) in covered.iter_mut().enumerate().take(to as usize + 1).skip(from as usize) {
                *cover += (to.min(column as f32 + 1.0) - from.max(column as f32)).max(1e-6);
            }
        }
        covered.iter_mut().for_each(|cover| *cover = (cover.min(1.0) * SHADES).ceil() / SHADES);
        let mut left = self.x.min;
        let crowded = covered.chunk_by(|a, b| a == b).map(|run| {
            left += run.len() as f32;
            Block { x: Rangef::new(left - run.len() as f32, left), cover: run[0], span: None }
        });
        crowded.filter(|block| block.cover > 0.0).chain(wide).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::probe::Activity;
    use crate::engine::world::Rng;

    const SCREEN: Rangef = Rangef { min: 100.0, max: 900.0 };

    #[test]
    fn zooming_keeps_the_moment_under_the_pointer_and_ends_fitted_again() {
        let mut zoom = Zoom::default();
        let moment = zoom.axis(2_000_000, SCREEN).ns_at(300.0);
        for _ in 0..60 {
            zoom = zoom.axis(2_000_000, SCREEN).zoomed(300.0, 1.3);
            assert!((zoom.axis(2_000_000, SCREEN).ns_at(300.0) - moment).abs() < 0.01);
        }
        assert!(zoom.axis(2_000_000, SCREEN).zoomed(300.0, 1e-6).is_fitted());
    }

    #[test]
    fn no_run_of_moves_leaves_the_frame() {
        let (mut zoom, mut rng) = (Zoom::default(), Rng::new(2));
        for _ in 0..2000 {
            let length = u64::from(rng.below(1000)) << rng.below(24);
            let (axis, far) =
                (zoom.axis(length, Rangef::new(0.0, rng.below(900) as f32)), rng.below(8000) as f32 - 4000.0);
            assert!(
                axis.ns.start >= 0.0 && axis.ns.end <= (length as f64).max(CLOSEST_NS) + 0.01,
                "{axis:?}"
            );
            zoom = if rng.percent(50) {
                axis.panned(far)
            } else {
                axis.zoomed(far, f64::from(far / 500.0).exp())
            };
        }
    }

    #[test]
    fn a_crowd_of_spans_makes_few_blocks_that_cover_what_it_covers() {
        let span =
            |start: u64, length: u64| Span { activity: Activity::Idle, time_ns: start..start + length };
        let mut spans: Vec<Span> = (0..100_000).map(|index| span(index * 40, 19)).collect();
        spans.extend([span(5_000_000, 1), span(6_000_000, 1_000_000)]);
        let axis = Zoom::default().axis(8_000_000, SCREEN);
        let blocks = axis.blocks(&spans);
        let found: Vec<_> = blocks.iter().map(|block| (block.x.min, block.x.max, block.cover)).collect();
        assert_eq!(found, [(100.0, 500.0, 0.5), (600.0, 601.0, 1.0 / SHADES), (700.0, 800.0, 1.0)]);
        assert_eq!([602.0, 610.0].map(|x| axis.span_near(&spans, x, 3.0)), [Some(&spans[100_000]), None]);
    }
}
