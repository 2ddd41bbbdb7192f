//! The selected player, conflict, anomaly or node, in plain words.

use super::{sharing, tree};
use crate::app::learn::stepper;
use crate::app::ui::figures::Figures;
use crate::app::ui::time::rewind;
use crate::app::ui::widgets::fact;
use crate::app::ui::{App, learn, markdown, play, widgets, words};
use crate::engine::probe::{ActionRecord, ConflictKind, ConflictRecord, FrameDetail, Snapshot, Verdict};
use crate::engine::world::{EntityId, MAX_LIFE, NodeId, Rect};
use crate::services::picture::{Colour, Palette, Selection};
use egui::{RichText, Ui};

/// Lists show this many entries.
const LISTED: usize = 8;

pub fn show(app: &mut App, ui: &mut Ui) {
    let (snapshot, unrecorded) = (app.shown().clone(), FrameDetail::default());
    let detail = snapshot.detail.as_deref().unwrap_or(&unrecorded);
    ui.add_space(4.0);
    ui.spacing_mut().item_spacing.y = 5.0;
    if let Some(cores) = words::simulated_cores(&snapshot) {
        widgets::tinted_note(ui, format!("This frame ran on {cores}."), app.palette().simulated);
    }
    match app.selection().filter(|selection| selection.place(&snapshot).is_some()) {
        None => overview(app, ui, &snapshot, detail),
        Some(Selection::Player(id)) => player(app, ui, &snapshot, detail, id),
        Some(Selection::Conflict(index)) => conflict(app, ui, &snapshot, detail, &detail.conflicts[index]),
        Some(Selection::Node(id)) => node(app, ui, &snapshot, id),
        Some(Selection::Anomaly(index)) => {
            let (name, sentence) = words::anomaly(&snapshot, detail.anomalies[index]);
            title(app, ui, name);
            widgets::callout(ui, app.palette().alarm, |ui| ui.label(sentence));
            for action in Selection::Anomaly(index).actions(&snapshot) {
                party(app, ui, &snapshot, action);
            }
        }
    }
}

fn title(app: &mut App, ui: &mut Ui, title: &str) {
    ui.horizontal(|ui| {
        ui.heading(title);
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            if widgets::button(ui, "×", "Select nothing (Esc)") {
                app.select(None);
            }
            if widgets::button(ui, "Zoom to", "Fill the view with it") {
                look_at_selection(app);
            }
        });
    });
}

pub fn go_to_last_conflict(app: &mut App) {
    let Some(snapshot) = app.session.last_with_conflicts().cloned() else {
        return app.notices.tell("No conflict has been seen in this world yet.");
    };
    let conflicts = snapshot.detail.iter().flat_map(|detail| detail.conflicts.iter().enumerate());
    if let Some((index, _)) = conflicts.max_by_key(|(_, conflict)| conflict.time_ns.end) {
        app.inspect_in(snapshot, Selection::Conflict(index));
        look_at_selection(app);
    }
}

/// Of the selected conflict or fault, in paragraphs.
pub fn explanation(app: &App) -> Vec<String> {
    let snapshot = app.shown();
    match app
        .selection()
        .filter(|selection| selection.place(snapshot).is_some())
        .zip(snapshot.detail.as_ref())
    {
        Some((Selection::Conflict(index), detail)) => {
            let conflict = &detail.conflicts[index];
            let verdict =
                format!("{}. {}", words::verdict_name(conflict.verdict), words::verdict(snapshot, conflict));
            vec![words::conflict(snapshot, conflict), verdict]
        }
        Some((Selection::Anomaly(index), detail)) => {
            vec![words::anomaly(snapshot, detail.anomalies[index]).1]
        }
        _ => Vec::new(),
    }
}

fn look_at_selection(app: &mut App) {
    let Some(selection) = app.selection() else { return };
    let areas = selection.actions(app.shown()).map(|action| {
        // A lock on the whole map says nothing of where to look.
        action.locked.filter(|&locked| locked != app.shown().map.bounds()).unwrap_or(action.area_of_interest)
    });
    if let Some(place) = areas.chain(selection.place(app.shown())).reduce(Rect::union) {
        app.canvas.look_at(place);
    }
}

fn overview(app: &mut App, ui: &mut Ui, snapshot: &Snapshot, detail: &FrameDetail) {
    widgets::callout(ui, app.palette().accent, |ui| {
        ui.label("Click a player on the map to see its last action, or a cross or ring to see why a thread lost time.")
    });
    let tip = "Pause on the newest wait or abort that was seen, and zoom to it (C)";
    if widgets::button(ui, "Go to the last conflict", tip) {
        go_to_last_conflict(app);
    }
    sharing::show(&Figures::shown(app), ui);
    if !detail.anomalies.is_empty() {
        widgets::section(
            ui,
            &format!("Faults in this frame: {}", words::count(detail.anomalies.len() as u64)),
        );
        for (index, &anomaly) in detail.anomalies.iter().enumerate().take(LISTED) {
            let (name, sentence) = words::anomaly(snapshot, anomaly);
            entry(app, ui, Selection::Anomaly(index), name, RichText::default(), &sentence);
        }
    }
    let all = detail.conflicts.len() as u64 + detail.conflicts_dropped;
    widgets::section(ui, &format!("Conflicts in this frame: {}", words::count(all)));
    conflicts(app, ui, snapshot, |_| true);
    if detail.conflicts_dropped > 0 {
        widgets::note(
            ui,
            format!("{} were counted but not recorded.", words::count(detail.conflicts_dropped)),
        );
    }
}

/// A line of a list. Pointing at it lights its place up, and a click goes there.
fn entry(app: &mut App, ui: &mut Ui, selection: Selection, text: &str, tag: RichText, tip: &str) {
    let button =
        egui::Button::new(text).shortcut_text(tag.small()).min_size(egui::vec2(ui.available_width(), 0.0));
    let response = ui.add(button.truncate()).on_hover_text(tip);
    if response.hovered() {
        app.highlight = selection.place(app.shown()).map(|place| place.grown(10));
    }
    if response.clicked() {
        app.select(Some(selection));
        look_at_selection(app);
    }
}

fn verdict_colour(verdict: Verdict, palette: &Palette) -> Colour {
    verdict
        .is_true_sharing()
        .map_or(palette.muted, |is_true| if is_true { palette.alarm } else { palette.text })
}

/// The frame's conflicts that `wanted` picks, those that cost the most first.
fn conflicts(app: &mut App, ui: &mut Ui, snapshot: &Snapshot, wanted: impl Fn(&ConflictRecord) -> bool) {
    let Some(detail) = &snapshot.detail else {
        widgets::note(ui, "Nothing was recorded of this frame. Step or run to record one.");
        return;
    };
    let mut found: Vec<_> =
        detail.conflicts.iter().enumerate().filter(|(_, conflict)| wanted(conflict)).collect();
    found.sort_by_key(|(_, conflict)| std::cmp::Reverse(words::time_lost(conflict)));
    for &(index, conflict) in found.iter().take(LISTED) {
        let verb = if conflict.kind == ConflictKind::Wait { "waited" } else { "lost" };
        let text =
            format!("Player {} {verb} {}", conflict.player.0, words::time(words::time_lost(conflict) as f64));
        let tag = RichText::new(words::verdict_name(conflict.verdict))
            .color(verdict_colour(conflict.verdict, app.palette()));
        entry(app, ui, Selection::Conflict(index), &text, tag, &words::conflict(snapshot, conflict));
    }
    match found.len() {
        0 => _ = widgets::note(ui, "No waits and no aborts."),
        all if all > LISTED => _ = widgets::note(ui, format!("The {LISTED} that cost the most time.")),
        _ => {}
    }
}

fn thread(app: &App, ui: &mut Ui, thread: u8) {
    let name = widgets::bold(thread.to_string()).color(app.palette().thread(thread.into()));
    fact(ui, "Thread", name, "The worker that ran the action");
}

fn player(app: &mut App, ui: &mut Ui, snapshot: &Snapshot, detail: &FrameDetail, id: EntityId) {
    let player = snapshot.players[id.index()];
    title(app, ui, &format!("Player {}", id.0));
    if let Some(on) = widgets::toggle(
        ui,
        app.canvas.camera.following,
        "Follow",
        "Keep this player in the middle of the view",
    ) {
        if on && app.canvas.camera.is_fitted() {
            app.canvas.zoom(3.0);
        }
        app.canvas.camera.following = on;
    }
    if app.playing.is_none()
        && play::is_free(snapshot, id)
        && widgets::button(ui, "Play this player", "Steer it with the keyboard, among the bots (F2)")
    {
        play::take_over(app, id);
    }
    fact(
        ui,
        "Life",
        format!("{} of {MAX_LIFE}", player.life),
        "Eating and winning raise it; hunger and losing lower it",
    );
    let motion = format!("{} a move, facing {}", player.speed, words::direction(player.heading));
    fact(ui, "Speed", motion, "In world units");
    let place = format!(
        "({}, {}) in {}",
        player.at.x,
        player.at.y,
        words::node(snapshot, snapshot.layout.home_of(player.at))
    );
    fact(ui, "Place", place, "The smallest node of the areanode tree that contains it");
    thread(app, ui, player.thread);
    if let Some(record) = detail.actions.get(id.index()) {
        widgets::section(ui, "Last action");
        sub_actions(ui, snapshot, record);
        let took = record.time_ns.end.saturating_sub(record.time_ns.start);
        fact(
            ui,
            "Took",
            words::time(took as f64),
            "From its first attempt to its end, with every wait and abort",
        );
        areas(app, ui, record);
    }
    widgets::section(ui, "Its conflicts");
    conflicts(app, ui, snapshot, |conflict| conflict.player == id || conflict.other == Some(id));
}

fn sub_actions(ui: &mut Ui, snapshot: &Snapshot, action: &ActionRecord) {
    for (number, step) in (1..).zip(words::sub_actions(snapshot, action)) {
        ui.label(format!("{number}.  {step}"));
    }
}

/// What the locks took beside what the action needed, to scale.
fn areas(app: &App, ui: &mut Ui, action: &ActionRecord) {
    let (palette, colour) = (app.palette(), app.palette().thread(action.thread.into()));
    let touched: u64 = action.sub_actions().map(|sub_action| sub_action.touched.area()).sum();
    let (reach, locked) = (action.area_of_interest.area(), action.locked.map(Rect::area));
    let largest = reach.max(locked.unwrap_or(0)).max(1) as f64;
    widgets::section(ui, "Area, in square units");
    let mut bar = |name, area: u64, colour, tip| {
        widgets::meter(ui, name, area as f64 / largest, colour, &words::count(area), tip)
    };
    if let Some(locked) = locked {
        bar(
            "Locked",
            locked,
            palette.caution,
            "What the strategy held for it: whole leaves, or the whole map",
        );
    }
    bar(
        "Could reach",
        reach,
        colour.faded(0.45),
        "Its area of interest: a box round every way that it could have gone",
    );
    bar("Touched", touched, colour, "What its outcome really depended on");
    if let Some(locked) = locked {
        let (ratio, held) =
            (words::amount(locked as f64 / touched.max(1) as f64), words::time(action.held_ns as f64));
        widgets::note(
            ui,
            format!("It locked {ratio} times the area that it touched, and held that for {held}."),
        );
    }
}

fn conflict(
    app: &mut App,
    ui: &mut Ui,
    snapshot: &Snapshot,
    detail: &FrameDetail,
    conflict: &ConflictRecord,
) {
    title(app, ui, if conflict.kind == ConflictKind::Wait { "Lock wait" } else { "Abort" });
    markdown::show(ui, &words::conflict(snapshot, conflict), 13.0);
    let colour = verdict_colour(conflict.verdict, app.palette());
    widgets::callout(ui, colour, |ui| {
        let name = words::verdict_name(conflict.verdict);
        ui.label(widgets::bold(name).color(colour)).on_hover_text(markdown::meaning(name).unwrap_or(name));
        ui.label(words::verdict(snapshot, conflict));
    });
    fact(ui, "Over", words::contested(snapshot, conflict.over), "What the two met over");
    fact(
        ui,
        "Time lost",
        words::time(words::time_lost(conflict) as f64),
        "The wait, or the attempt that was thrown away",
    );
    let obstacle = match &app.session.view().history {
        _ if snapshot.options.scripts.sync.is_none()
            && stepper::strategies().all(|info| info.name != snapshot.options.sync) =>
        {
            Some("This strategy runs whole batches, and the stepper runs two actions")
        }
        Some(history) if history.frames.contains(&snapshot.frame) => None,
        _ => Some(rewind::why_no_history(app).unwrap_or("This frame is no longer in the history")),
    };
    let tip = "Open these two actions in the stepper, just before they collided";
    if widgets::unless(ui, obstacle, |ui| widgets::main_button(ui, "Step through this", tip)) {
        learn::open_conflict(app, snapshot.frame, conflict.clone());
    }
    for (role, player) in [("Lost the time", Some(conflict.player)), ("Was in the way", conflict.other)] {
        let Some(action) = player.and_then(|player| detail.actions.get(player.index())) else { continue };
        widgets::section(ui, role);
        party(app, ui, snapshot, action);
    }
}

/// One of the players involved, and what it did.
fn party(app: &mut App, ui: &mut Ui, snapshot: &Snapshot, action: &ActionRecord) {
    let tag =
        RichText::new(format!("Thread {}", action.thread)).color(app.palette().thread(action.thread.into()));
    entry(
        app,
        ui,
        Selection::Player(action.player),
        &format!("Player {}", action.player.0),
        tag,
        "Inspect this player",
    );
    sub_actions(ui, snapshot, action);
}

fn node(app: &mut App, ui: &mut Ui, snapshot: &Snapshot, id: NodeId) {
    let (layout, region) = (&snapshot.layout, snapshot.layout.region(id));
    title(app, ui, &words::capitalised(&words::node(snapshot, id)));
    let covers =
        format!("{} × {} from ({}, {})", region.width(), region.height(), region.min.x, region.min.y);
    fact(ui, "Covers", covers, "In world units");
    fact(ui, "Level", format!("{} of {}", id.level(), layout.depth()), "The root is at level 0");
    let tip = "In this node's own list: those that fit in none of its children";
    let players = snapshot.players.iter().filter(|player| layout.home_of(player.at) == id).count();
    let apples = snapshot.apples.iter().filter(|apple| layout.home_of(apple.at) == id).count();
    fact(ui, "Players", words::count(players as u64), tip);
    fact(ui, "Apples", words::count(apples as u64), tip);
    widgets::section(ui, "Conflicts here");
    conflicts(app, ui, snapshot, |conflict| tree::node_of(snapshot, conflict.over) == id);
}
