//! The frame on the screen, thread by thread. A span and its place on the map select each other.

mod axis;
mod draw;
mod legend;
mod sentences;

pub use sentences::action_in_words;

use super::strip;
use crate::app::ui::{App, widgets, words};
use crate::engine::probe::{Activity, Contested, Lane, Snapshot, Span};
use crate::services::picture::Selection;
use axis::{Axis, Zoom};
use draw::{LaneRows, Pen};
use egui::{Align, Layout, Rangef, Rect, Response, Sense, Ui, vec2};
use std::ops::Range;
use std::sync::Arc;

const NAME_WIDTH: f32 = 62.0;
const NAME_HEIGHT: f32 = 12.0;
const RULER_HEIGHT: f32 = 15.0;
const LANE_HEIGHTS: Rangef = Rangef { min: 2.0, max: 66.0 };
/// What the dock needs besides the lanes, and what it grows by for each lane and for all.
const ROOM: (f32, f32, f32) = (104.0, 14.0, 192.0);
/// Scrolling this many points doubles the zoom.
const POINTS_TO_DOUBLE: f64 = 110.0;

#[derive(Default)]
pub struct Lanes {
    zoom: Zoom,
    /// Sorted once for each snapshot.
    sorted: Option<(Arc<Snapshot>, Arc<[Lane]>)>,
    /// The selection that the view was last moved to.
    followed: Option<Selection>,
    /// The most lanes that the dock has grown for.
    grown_for: usize,
}

impl Lanes {
    /// Shows so much of the frame's start, or all of it.
    pub fn show_span(&mut self, ns: Option<f64>) {
        self.zoom = ns.map(Zoom::from_start).unwrap_or_default();
    }

    fn of(&mut self, snapshot: &Arc<Snapshot>) -> Arc<[Lane]> {
        self.sorted.take_if(|(sorted, _)| !Arc::ptr_eq(sorted, snapshot));
        let sort = || match (&snapshot.stats, &snapshot.detail) {
            (Some(stats), Some(detail)) if !detail.stages.is_empty() => Lane::all(detail, stats.frame_ns()),
            (Some(stats), _) => Lane::outlines(stats),
            (None, _) => Vec::new(),
        };
        self.sorted.get_or_insert_with(|| (snapshot.clone(), sort().into())).1.clone()
    }
}

pub fn show(app: &mut App, ui: &mut Ui) {
    ui.spacing_mut().item_spacing.y = 4.0;
    strip::show(app, ui, 26.0);
    let snapshot = app.shown().clone();
    let lanes = app.time.lanes.of(&snapshot);
    if lanes.is_empty() {
        widgets::note(ui, "Once a frame has run, each thread's part in it is shown here.");
        return;
    }
    grow_dock(app, lanes.len());
    let room = ui.available_rect_before_wrap();
    let (chart, foot) = room.split_top_bottom_at_y((room.bottom() - 24.0).max(room.top()));
    ui.scope_builder(egui::UiBuilder::new().max_rect(chart.with_max_y(chart.bottom() - 4.0)), |ui| {
        self::chart(app, ui, &snapshot, &lanes)
    });
    let foot = egui::UiBuilder::new().max_rect(foot).layout(Layout::right_to_left(Align::Center));
    ui.scope_builder(foot, |ui| {
        buttons(app, ui, &snapshot);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| legend::show(app, ui, &snapshot, &lanes));
    });
}

/// Once for each larger count, so that the user can shrink it again.
pub fn grow_dock(app: &mut App, lanes: usize) {
    if lanes > app.time.lanes.grown_for {
        app.time.lanes.grown_for = lanes;
        let height = app.dock_heights.entry(super::LANES).or_insert(200.0);
        *height = height.max(ROOM.0 + (ROOM.1 * lanes as f32).min(ROOM.2));
    }
}

fn chart(app: &mut App, ui: &mut Ui, snapshot: &Arc<Snapshot>, lanes: &[Lane]) {
    let (room, palette) = (ui.available_rect_before_wrap(), app.palette());
    let x = Rangef::new(room.left() + NAME_WIDTH, room.right());
    let length_ns = lanes.iter().map(Lane::end_ns).max().unwrap_or(0);
    let chosen = chosen_spans(app.selection(), snapshot, lanes);
    follow(app, &chosen, length_ns, x);
    let cursor_ns = super::slow_motion::instant(app).map(|instant| instant.ns);
    if let Some(ns) = cursor_ns {
        let axis = app.time.lanes.zoom.axis(length_ns, x);
        app.time.lanes.zoom = axis.panned(x.center() - axis.x_of(ns));
    }
    let axis = app.time.lanes.zoom.axis(length_ns, x);
    let (ruler, _) = ui.allocate_exact_size(vec2(room.width(), RULER_HEIGHT), Sense::hover());
    let height = LANE_HEIGHTS.clamp((ui.available_height() / lanes.len() as f32).floor());
    let scroll =
        egui::ScrollArea::vertical().auto_shrink(false).drag_to_scroll(false).min_scrolled_height(0.0);
    Pen { painter: ui.painter_at(ruler), palette, axis: &axis }.ruler(ruler);
    if words::simulated_cores(snapshot).is_some() {
        super::caption(
            ui.painter(),
            ruler.left_center(),
            egui::Align2::LEFT_CENTER,
            "Simulated",
            palette.simulated,
        );
    }
    // Thin lanes have room for only every so many names.
    let named = ((NAME_HEIGHT / height).ceil() as usize).next_power_of_two();
    scroll.show(ui, |ui| {
        let (all, _) =
            ui.allocate_exact_size(vec2(room.width(), height * lanes.len() as f32), Sense::hover());
        let field = Rect::from_x_y_ranges(axis.x, all.y_range());
        let response = ui.interact(field, ui.id().with("field"), Sense::click_and_drag());
        let rows = |thread: usize| LaneRows::new(all.top() + height * thread as f32, height);
        let pen = Pen { painter: ui.painter_at(field), palette, axis: &axis };
        for (thread, lane) in lanes.iter().enumerate() {
            if thread % named == 0 {
                let top = rows(thread).all.min;
                let rect = Rect::from_x_y_ranges(
                    all.left()..=field.left(),
                    top..=top + rows(thread).all.span().max(NAME_HEIGHT),
                );
                legend::thread_name(ui, rect, thread, lane);
            }
            pen.lane(lane, &rows(thread), palette.thread(thread), snapshot);
        }
        let boxes: Vec<Rect> = chosen.iter().map(|&(thread, span)| pen.box_of(span, &rows(thread))).collect();
        pen.chosen(&boxes, matches!(app.selection(), Some(Selection::Conflict(_))));
        cursor_ns.into_iter().for_each(|ns| pen.cursor(ns, field));
        let hovered = response.hover_pos().filter(|_| !response.dragged()).and_then(|pointer| {
            let thread = (((pointer.y - all.top()) / height) as usize).min(lanes.len() - 1);
            Some((thread, rows(thread).span_at(&lanes[thread], &axis, pointer)?))
        });
        steer(app, ui, &response, &axis);
        if let Some((thread, span)) = hovered {
            pen.hovered(pen.box_of(span, &rows(thread)));
            point_at(app, response, snapshot, thread, span);
        }
    });
}

/// The wheel zooms and a drag pans, as on the map. Over the threads' names the wheel scrolls instead.
fn steer(app: &mut App, ui: &Ui, response: &Response, axis: &Axis) {
    let take_scroll = || ui.input_mut(|input| std::mem::take(&mut input.smooth_scroll_delta));
    app.time.lanes.zoom = match response.hover_pos().map(|pointer| (pointer, take_scroll())) {
        _ if response.drag_delta().x != 0.0 => axis.panned(response.drag_delta().x),
        Some((_, scrolled)) if scrolled.x.abs() > scrolled.y.abs() => axis.panned(scrolled.x),
        Some((pointer, scrolled)) if scrolled.y != 0.0 => {
            axis.zoomed(pointer.x, (f64::from(scrolled.y) / POINTS_TO_DOUBLE).exp2())
        }
        _ => return,
    };
    ui.ctx().request_repaint();
}

fn selection_of(activity: Activity) -> Option<Selection> {
    match activity {
        Activity::Action(player) => Some(Selection::Player(player)),
        Activity::Wait(index) | Activity::Abort(index) => Some(Selection::Conflict(index)),
        Activity::Stage(_) | Activity::Idle => None,
    }
}

fn point_at(app: &mut App, response: Response, snapshot: &Arc<Snapshot>, thread: usize, span: &Span) {
    let selection = selection_of(span.activity);
    let actions = selection.into_iter().flat_map(|selection| selection.actions(snapshot));
    app.highlight = actions.map(|action| action.area_of_interest).reduce(crate::engine::world::Rect::union);
    if response.double_clicked() {
        app.time.lanes.zoom = Zoom::on(&span.time_ns);
        app.highlight.into_iter().for_each(|place| app.canvas.look_at(place));
    } else if response.clicked() {
        choose(app, snapshot, selection);
    }
    response.on_hover_ui_at_pointer(|ui| {
        ui.label(widgets::bold(format!(
            "{}, {}",
            span.activity.name(),
            words::time(span.length_ns() as f64)
        )));
        sentences::explanation(snapshot, span.activity)
            .into_iter()
            .for_each(|sentence| _ = ui.label(sentence));
        let offer = if selection.is_some() { "Click to select, double-click" } else { "Double-click" };
        let start = words::time(span.time_ns.start as f64);
        widgets::note(ui, format!("Thread {thread}, {start} into the frame. {offer} to zoom in."));
    });
}

/// A span belongs to one frame, so choosing one pauses on that frame.
fn choose(app: &mut App, snapshot: &Arc<Snapshot>, selection: Option<Selection>) {
    match selection {
        Some(selection) => app.inspect_in(snapshot.clone(), selection),
        None => app.select(None),
    }
    app.hold(snapshot.clone());
    bring_into_view(app);
}

/// Moves the map, if it must, so that what is selected can be seen.
pub fn bring_into_view(app: &mut App) {
    let viewport = app.canvas.viewport();
    let place = app.selection().and_then(|selection| selection.place(app.shown()));
    if let Some(place) = place.filter(|&place| !viewport.visible().overlaps(place)) {
        app.canvas.camera.look_at(place.centre().into(), viewport.scale);
    }
}

/// The spans that a selection on the map is about, each with its thread. The one that matters most is first.
fn chosen_spans<'a>(
    selection: Option<Selection>,
    snapshot: &Snapshot,
    lanes: &'a [Lane],
) -> Vec<(usize, &'a Span)> {
    let (Some(selection), Some(detail)) = (selection, &snapshot.detail) else { return Vec::new() };
    let is_chosen = |span: &Span| match (selection, span.activity) {
        (Selection::Player(player), Activity::Action(actor)) => actor == player,
        (Selection::Conflict(chosen), Activity::Wait(index) | Activity::Abort(index)) => index == chosen,
        (Selection::Conflict(chosen), Activity::Action(actor)) => {
            detail.conflicts.get(chosen).is_some_and(|conflict| conflict.other == Some(actor))
        }
        (Selection::Node(node), Activity::Action(actor)) => detail
            .actions
            .get(actor.index())
            .is_some_and(|action| snapshot.layout.region(node).contains(action.from)),
        (Selection::Node(node), Activity::Wait(index) | Activity::Abort(index)) => {
            detail.conflicts[index].over == Contested::Node(node)
        }
        _ => false,
    };
    let spans = |of: fn(&Lane) -> &Vec<Span>| {
        lanes
            .iter()
            .enumerate()
            .flat_map(move |(thread, lane)| of(lane).iter().map(move |span| (thread, span)))
    };
    let all = spans(|lane| &lane.waits).chain(spans(|lane| &lane.aborts)).chain(spans(|lane| &lane.actions));
    all.filter(|(_, span)| is_chosen(span)).collect()
}

/// Pans to a new selection that is out of view.
fn follow(app: &mut App, chosen: &[(usize, &Span)], length_ns: u64, x: Rangef) {
    let selection = app.selection();
    let lanes = &mut app.time.lanes;
    let axis = lanes.zoom.axis(length_ns, x);
    if std::mem::replace(&mut lanes.followed, selection) != selection
        && let Some((_, span)) = chosen.first().filter(|(_, span)| !axis.shows(&span.time_ns))
    {
        lanes.zoom = axis.panned(x.center() - axis.x_of(span.time_ns.start as f64));
    }
}

/// From the first start to the last end of what is selected.
fn time_of(selection: Selection, snapshot: &Snapshot) -> Option<Range<u64>> {
    let is_of_this_frame = selection.frame(snapshot) == snapshot.frame;
    let times = selection.actions(snapshot).filter(|_| is_of_this_frame).map(|action| action.time_ns.clone());
    times.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).filter(|time| time.start <= time.end)
}

/// From the right.
fn buttons(app: &mut App, ui: &mut Ui, snapshot: &Arc<Snapshot>) {
    ui.spacing_mut().item_spacing.x = 4.0;
    let mut offer = |obstacle: Option<&str>, text: &str, tip: &str| {
        widgets::unless(ui, obstacle, |ui| widgets::button(ui, text, tip))
    };
    let obstacle = app
        .time
        .lanes
        .zoom
        .is_fitted()
        .then_some("It is all in view. Over the lanes, the wheel zooms and a drag pans");
    if offer(obstacle, "Whole frame", "Zoom out again") {
        app.time.lanes.zoom = Zoom::default();
    }
    let selected = app.selection().and_then(|selection| time_of(selection, snapshot));
    let obstacle = selected.is_none().then_some("Select a player or a conflict first");
    if offer(obstacle, "Selection", "Zoom in on the player or conflict that is selected") {
        app.time.lanes.zoom = selected.as_ref().map(Zoom::on).unwrap_or_default();
    }
    let conflicts = snapshot.detail.iter().flat_map(|detail| detail.conflicts.iter().enumerate());
    let worst = conflicts
        .max_by_key(|(_, conflict)| words::time_lost(conflict))
        .map(|(index, _)| Selection::Conflict(index));
    let obstacle = worst.is_none().then_some("No wait or abort was recorded in this frame");
    if offer(obstacle, "Worst conflict", "Select the wait or abort that lost the most time in this frame") {
        choose(app, snapshot, worst);
        app.time.lanes.zoom =
            worst.and_then(|worst| time_of(worst, snapshot)).as_ref().map(Zoom::on).unwrap_or_default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::probe::{Stage, StageSpan};
    use crate::engine::world::EntityId;

    #[test]
    fn whatever_is_selected_on_the_map_has_its_spans() {
        let mut snapshot = crate::services::picture::tests::snapshot("");
        let detail = Arc::make_mut(snapshot.detail.as_mut().unwrap());
        detail.stages = vec![vec![StageSpan { stage: Stage::Requests, time_ns: 0..5000 }]; 2];
        let lanes = Lane::all(detail, 5000);
        let chosen = |selection| {
            let spans = chosen_spans(Some(selection), &snapshot, &lanes);
            spans.into_iter().map(|(thread, span)| (thread, span.activity)).collect::<Vec<_>>()
        };
        let [first, second, third] = [0, 1, 2].map(|id| Activity::Action(EntityId(id)));
        assert_eq!(chosen(Selection::Player(EntityId(2))), [(0, third)]);
        assert_eq!(chosen(Selection::Conflict(0)), [(0, Activity::Wait(0)), (1, second)]);
        let leaf = snapshot.layout.leaf_at(snapshot.players[0].at);
        assert_eq!(chosen(Selection::Node(leaf)), [(0, Activity::Wait(0)), (0, first), (1, second)]);
    }
}
