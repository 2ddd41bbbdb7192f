//! A button and a column of steps for each thread. The columns share their rows, so time runs down them all.

use crate::app::learn::stepper::{Detail, Entry, Stage, Stepper};
use crate::app::ui::{style, words};
use crate::engine::config::SharedOperation::{CompareAndSwap, FetchAdd, Load, Store};
use crate::engine::game::ActionKind;
use crate::engine::probe::Contested;
use crate::engine::sync::{Finding, YieldPoint};
use crate::engine::world::{BODY, EntityId, Rect};
use crate::services::picture::{Colour, Palette, Weight};
use egui::text::LayoutJob;
use egui::{Sense, TextFormat, Ui, vec2};

const GAP: f32 = 10.0;
const KEYS: [&str; 4] = ["←", "→", "↑", "↓"];

/// Gives the thread whose button was pressed.
pub fn buttons(ui: &mut Ui, stepper: &Stepper, suggested: Option<usize>) -> Option<usize> {
    let (palette, mut pressed) = (style::palette(ui), None);
    let size = vec2(column_width(ui, stepper), 52.0);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = GAP;
        for (thread, key) in KEYS.into_iter().enumerate().take(stepper.thread_count()) {
            let (colour, next) = (palette.thread(thread), stepper.next(thread));
            let doing = match (next, stepper.is_waiting(thread)) {
                (Some(step), false) => phrase(stepper, thread, step),
                (Some(step), true) => format!("Try again: {}", phrase(stepper, thread, step).to_lowercase()),
                (None, false) => "Done".into(),
                (None, true) => "Stuck".into(),
            };
            let mut text = LayoutJob::default();
            text.append(
                &format!("Thread {thread}   {key}\n"),
                0.0,
                format(12.0, Weight::Bold, palette.muted),
            );
            text.append(
                &doing,
                0.0,
                format(if stepper.thread_count() > 2 { 13.0 } else { 16.0 }, Weight::Bold, palette.text),
            );
            let fill = if next.is_some() { colour.faded(0.2) } else { palette.raised };
            let outline = colour.stroke(if suggested == Some(thread) { 2.0 } else { 0.0 });
            let button = egui::Button::new(text).fill(fill).stroke(outline).min_size(size).wrap();
            let player = stepper.setup().stage.requests()[thread].player.id().0;
            let tip =
                format!("Let thread {thread}, which runs player {player}'s action, take one step ({key})");
            let button = ui.allocate_ui(size, |ui| ui.add_enabled(next.is_some(), button)).inner;
            if button.on_hover_text(tip).on_disabled_hover_text("It has no step left to take").clicked() {
                pressed = Some(thread);
            }
        }
    });
    pressed
}

fn column_width(ui: &Ui, stepper: &Stepper) -> f32 {
    ((ui.available_width() + GAP) / stepper.thread_count() as f32 - GAP).max(0.0)
}

pub fn columns(ui: &mut Ui, stepper: &Stepper) {
    let palette = style::palette(ui);
    if stepper.entries().is_empty() {
        let hint = "The threads are held. Press a button or an arrow key to let one take its next step, \
                    or press Play to watch the suggested order.";
        ui.add_space(8.0);
        ui.label(egui::RichText::new(hint).size(14.0).color(palette.muted));
    }
    let width = column_width(ui, stepper);
    ui.spacing_mut().item_spacing.y = 2.0;
    for (number, entry) in (1..).zip(stepper.entries()) {
        let mut text = LayoutJob::default();
        text.wrap.max_width = width - 44.0;
        text.append(
            &phrase(stepper, entry.thread, entry.step),
            0.0,
            format(14.0, Weight::Regular, palette.text),
        );
        let (result, ink) = result(stepper, entry, palette);
        text.append(&format!("  {result}"), 0.0, format(14.0, Weight::Bold, ink));
        if let Some(line) = entry.line {
            text.append(&format!("line {line}"), 8.0, format(12.0, Weight::Regular, palette.muted));
        }
        if let Some(cause) = entry.abort_cause() {
            let why = format!("\n{}", words::abort_cause(cause));
            text.append(&why, 0.0, format(12.0, Weight::Regular, palette.muted));
        }
        let galley = ui.painter().layout_job(text);
        let (row, _) =
            ui.allocate_exact_size(vec2(ui.available_width(), galley.size().y + 6.0), Sense::hover());
        let left = row.left() + (width + GAP) * entry.thread as f32;
        let cell = row.with_min_x(left).with_max_x(left + width);
        let (colour, is_latest) = (palette.thread(entry.thread), number == stepper.entries().len());
        let painter = ui.painter();
        painter.rect_filled(cell, 3, colour.faded(if is_latest { 0.26 } else { 0.1 }));
        painter.rect_filled(cell.with_max_x(left + 3.0), 0, colour);
        let (corner, font) = (cell.min + vec2(26.0, 4.5), style::font(12.0, Weight::Regular));
        painter.text(corner, egui::Align2::RIGHT_TOP, number, font, palette.muted.into());
        painter.galley(cell.min + vec2(36.0, 3.0), galley, palette.text.into());
        ui.interact(cell, ui.id().with(number), Sense::hover()).on_hover_text(meaning(entry));
    }
}

fn format(size: f32, weight: Weight, colour: Colour) -> TextFormat {
    TextFormat::simple(style::font(size, weight), colour.into())
}

pub fn entity(stepper: &Stepper, id: EntityId) -> String {
    match (stepper.world().is_player(id), stepper.world().is_apple(id)) {
        (true, _) => format!("player {}", id.0),
        (_, true) if matches!(&stepper.setup().stage, Stage::Scene(scene) if scene.apples.len() == 1) => {
            "the apple".into()
        }
        (_, true) => format!("apple {}", id.0),
        _ => "a guard".into(),
    }
}

/// Whose life or food, as `thread` would say it.
fn amount(stepper: &Stepper, thread: usize, id: EntityId) -> String {
    match stepper.world().is_apple(id) {
        _ if stepper.thread_of(id) == Some(thread) => "own life".into(),
        false => format!("{}'s life", entity(stepper, id)),
        true => format!("{}'s food", entity(stepper, id)),
    }
}

pub fn contested(stepper: &Stepper, over: Contested) -> String {
    let layout = stepper.world().layout();
    match over {
        Contested::Node(leaf) if layout.is_leaf(leaf) => format!("leaf {}", leaf.0 - layout.leaf_ids().start),
        Contested::Node(node) => format!("areanode {}", node.0),
        Contested::World => "the world".into(),
        Contested::Entity(it) => format!("{}'s record", entity(stepper, it.id())),
    }
}

fn phrase(stepper: &Stepper, thread: usize, step: YieldPoint) -> String {
    match step {
        YieldPoint::Lock(over) => format!("Lock {}", contested(stepper, over)),
        YieldPoint::TryLock(leaf) => format!("Try to lock {}", contested(stepper, Contested::Node(leaf))),
        YieldPoint::Release(leaf) => format!("Unlock {}", contested(stepper, Contested::Node(leaf))),
        YieldPoint::Shared(Load(key)) => format!("Load number {key}"),
        YieldPoint::Shared(Store(key, value)) => format!("Store {value} in number {key}"),
        YieldPoint::Shared(FetchAdd(key, value)) => format!("Add {value} to number {key}"),
        YieldPoint::Shared(CompareAndSwap(key, old, new)) => format!("Swap number {key} from {old} to {new}"),
        YieldPoint::Atomic => "Atomic operation".into(),
        YieldPoint::Query(area) => look(stepper, thread, area).into(),
        YieldPoint::Read(thing) => format!("Read {}", amount(stepper, thread, thing.id())),
        YieldPoint::Write(thing, value) => format!("Set {} to {value}", amount(stepper, thread, thing.id())),
        YieldPoint::Move(_, to) => format!("Move to ({}, {})", to.x, to.y),
        YieldPoint::Commit
            if stepper.setup().detail != Detail::Accesses
                && stepper.setup().options.scripts.sync.is_none() =>
        {
            "Commit: lock the writes".into()
        }
        YieldPoint::Commit => "Commit".into(),
        YieldPoint::Validate => "Commit: validate the reads".into(),
        YieldPoint::WriteBack => "Commit: write back".into(),
        YieldPoint::Unlock => "Unlock".into(),
        YieldPoint::Wait => "Wait".into(),
    }
}

/// What a query is for shows in its shape.
fn look(stepper: &Stepper, thread: usize, area: Rect) -> &'static str {
    let actor = stepper.setup().stage.requests()[thread];
    let (narrow, long) = (area.width().min(area.height()), area.width().max(area.height()));
    match actor.kind {
        ActionKind::Eat if narrow > BODY => "Look for food",
        ActionKind::Attack if narrow > BODY => "Look for a rival",
        ActionKind::Shoot if long > BODY + i32::from(actor.stride) => "Take aim",
        ActionKind::Generated if narrow > BODY => "Look round",
        _ => "Look ahead",
    }
}

/// What came of a step, in a word or two.
fn result(stepper: &Stepper, entry: &Entry, palette: &Palette) -> (String, Colour) {
    // A script holds its writes back, and its locks are never shared.
    let (holds_back, is_script) =
        (stepper.strategy().can_abort, stepper.setup().options.scripts.sync.is_some());
    let plain = match (entry.findings.last(), entry.step) {
        _ if entry.is_aborted() => return ("aborted".into(), palette.alarm),
        _ if entry.waits && entry.is_retry => return ("still waits".into(), palette.caution),
        _ if entry.waits => return ("must wait".into(), palette.caution),
        (Some(Finding::Amount(amount)), _) => amount.to_string(),
        (Some(Finding::Number(number)), _) => number.to_string(),
        (Some(Finding::Refused), _) => return ("fails".into(), palette.caution),
        (Some(Finding::Entities(things)), _) => {
            let mut others: Vec<_> = things
                .iter()
                .map(|it| it.id())
                .filter(|id| stepper.thread_of(*id) != Some(entry.thread))
                .collect();
            others.sort_unstable();
            others.dedup();
            match others.len() {
                0 => "finds nothing".into(),
                1 | 2 => format!(
                    "finds {}",
                    Vec::from_iter(others.iter().map(|&id| entity(stepper, id))).join(" and ")
                ),
                count => format!("finds {count} entities"),
            }
        }
        (_, YieldPoint::Write(..) | YieldPoint::Move(..)) if holds_back => {
            return ("held back".into(), palette.muted);
        }
        (_, YieldPoint::Commit | YieldPoint::Validate | YieldPoint::WriteBack) => {
            return ("done".into(), palette.good);
        }
        (_, YieldPoint::Lock(_)) if holds_back && !is_script && !has_aborted_before(stepper, entry) => {
            "shared".into()
        }
        _ if entry.is_retry => "now free".into(),
        _ => String::new(),
    };
    (plain, palette.text)
}

/// Reader-writer locks are shared in an action's first attempt only.
fn has_aborted_before(stepper: &Stepper, entry: &Entry) -> bool {
    stepper
        .entries_of(entry.thread)
        .take_while(|&earlier| !std::ptr::eq(earlier, entry))
        .any(Entry::is_aborted)
}

fn meaning(entry: &Entry) -> &'static str {
    match entry.step {
        _ if entry.is_aborted() => "What it had held back is thrown away, and it runs again.",
        _ if entry.waits => "Another thread is in the way. Step that one, and then try again.",
        YieldPoint::Lock(_) => "It takes the lock before it looks at anything that the lock guards.",
        YieldPoint::Query(_) => "It asks the areanode tree what lies in a box.",
        YieldPoint::Read(_) => "It reads a number that another thread can write.",
        YieldPoint::Write(..) | YieldPoint::Move(..) => {
            "A write. One that is held back is seen by nobody until the commit."
        }
        YieldPoint::Commit => {
            "It locks what it has written. Unless commits are split, it then validates and writes back."
        }
        YieldPoint::Validate => "It checks that nothing which it has read has been written since.",
        YieldPoint::WriteBack => "It can no longer fail. Its writes take effect, and it unlocks.",
        YieldPoint::TryLock(_) => "It takes the lock if that is free, and never waits.",
        YieldPoint::Release(_) => "It gives back this lock.",
        YieldPoint::Shared(_) => "One atomic operation on a number that all the threads share.",
        YieldPoint::Atomic => "One load, store or compare-and-swap, inside the step before.",
        YieldPoint::Unlock | YieldPoint::Wait => "It gives back all its locks.",
    }
}
