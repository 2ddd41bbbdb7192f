use super::*;
use crate::engine::config::Scheduler;
use crate::engine::probe::Task::*;
use crate::engine::probe::{TaskEdge, TaskLoads, TaskSpan};
use crate::services::picture::Shape;

/// The widest graph that a scheduler makes, with a span a microsecond on each of two threads.
fn workload(spans: u64) -> Workload {
    let after_upkeep = [Save, Stats, Snapshot, Balance, Views, Sight, Contacts].map(|task| (Upkeep, task));
    let others = [(Requests, Upkeep), (Stats, Collect), (Balance, Collect), (Bots, Collect)];
    let streams = [
        (Requests, Views),
        (Views, Bots),
        (Views, Updates),
        (Sight, Alertness),
        (Alertness, Hunt),
        (Contacts, Response),
    ];
    let edge = |(from, to)| TaskEdge { from, to, streams: streams.contains(&(from, to)) };
    let span =
        |at: u64| TaskSpan { task: [Views, Bots][at as usize % 2], time_ns: at * 1000..(at + 1) * 1000 };
    let schedule = FrameSchedule {
        scheduler: Scheduler::Services,
        edges: after_upkeep.into_iter().chain(others).chain(streams).map(edge).collect(),
        loads: TaskLoads::default(),
        spans: vec![(0..spans).map(span).collect(); 2],
        frame_ns: spans * 1000,
    };
    Workload::of(schedule, std::iter::empty())
}

fn drawn(drawing: Drawing<'_>, width: f32) -> (Area, Diagram) {
    let (area, mut diagram) = (Area::new(10.0, 20.0, width, drawing.heights().0), Diagram::new(Theme::Dark));
    drawing.draw(area, &mut diagram);
    (area, diagram)
}

#[test]
fn no_node_covers_another_and_no_edge_crosses_one() {
    let optional: [&[Task]; 4] =
        [&[Save], &[Snapshot], &[Updates], &[Sight, Alertness, Hunt, Contacts, Response]];
    for (width, without) in
        [500.0, 930.0, 2000.0].into_iter().flat_map(|width| (0..16).map(move |bits| (width, bits)))
    {
        let mut workload = workload(4);
        for (_, tasks) in optional.iter().enumerate().filter(|(bit, _)| without >> bit & 1 == 1) {
            workload.schedule.edges.retain(|edge| !tasks.contains(&edge.to));
        }
        let (_, diagram) = drawn(Drawing::Graph(&workload), width);
        assert_eq!(diagram.tips.len(), workload.schedule.tasks().count());
        for (at, (node, _)) in diagram.tips.iter().enumerate() {
            assert!(diagram.tips[..at].iter().all(|(other, _)| other.within(*node).is_none()));
            for shape in &diagram.sketch.shapes {
                let &Shape::Line { from, to, .. } = shape else { continue };
                let along = |share: f32| from.offset((to.x - from.x) * share, (to.y - from.y) * share);
                let mut dots = (0..=20).map(|step| Area::square(along(step as f32 / 20.0), 0.1));
                assert!(dots.all(|dot| dot.within(node.grown(-1.0)).is_none()), "{width}: {shape:?}");
            }
        }
    }
}

#[test]
fn every_drawing_keeps_its_text_inside_its_area_even_of_an_empty_frame() {
    for workloads in [[workload(0)], [workload(400)]] {
        for drawing in
            [Drawing::Graph(&workloads[0]), Drawing::Timeline(&workloads), Drawing::Queues(&workloads[0])]
        {
            let (area, diagram) = drawn(drawing, 700.0);
            for shape in &diagram.sketch.shapes {
                let Shape::Text { at, text, size, weight, .. } = shape else { continue };
                assert!(at.x >= area.min.x && at.x + weight.width_of(text, *size) <= area.max.x, "{text}");
                assert!((area.min.y..area.max.y).contains(&at.y), "{text}");
            }
        }
    }
}

#[test]
fn a_crowd_of_spans_makes_at_most_a_block_a_point_and_still_fills_its_lane() {
    let (_, diagram) = drawn(Drawing::Timeline(&[workload(50_000)]), 558.0);
    let covered: f32 = diagram.tips.iter().map(|(block, _)| block.width()).sum();
    assert!(diagram.tips.len() <= 2 * 500 && covered > 2.0 * 490.0, "{} cover {covered}", diagram.tips.len());
}
