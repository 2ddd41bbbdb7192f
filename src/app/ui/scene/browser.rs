//! The list of entities, and under it the selected one's aspects and variables.

use super::layout::scroll_area;
use super::listing::{Listing, Selected};
use super::worker::Order;
use super::{Open, one_line, variables};
use crate::app::ui::{style, widgets, words};
use crate::services::picture::Weight;
use crate::services::scene::{AspectState, AspectStatus, Edit, EntityId, EntityStatus, file_of};
use egui::{Align, Align2, Layout, RichText, Sense, Ui, vec2};

const ROW: f32 = 21.0;
/// A list of so many entities is shown whole, and needs no search.
const FEW: usize = 7;

#[derive(Default)]
pub struct Browser {
    filter: String,
    /// The selection to which the list has been scrolled.
    revealed: Option<EntityId>,
    draft: variables::Draft,
}

pub fn show(open: &mut Open, ui: &mut Ui) {
    let listing = open.view.listing.clone();
    if listing.entities.len() > FEW || !open.browser.filter.is_empty() {
        let hint = format!("Search {} entities", words::count(listing.entities.len() as u64));
        let field = egui::TextEdit::singleline(&mut open.browser.filter).hint_text(hint);
        widgets::field(ui, field, "By name or by id");
    }
    ui.scope(|ui| list(open, &listing, ui));
    ui.separator();
    scroll_area("entity").show(ui, |ui| match &listing.selected {
        Some(selected) if open.selected.is_some() => entity(open, &listing, selected, ui),
        _ if open.selected.is_some() && open.is_caught_up() => {
            _ = widgets::note(ui, "That entity has been removed.")
        }
        _ => _ = widgets::note(ui, "Choose an entity in the list, or click it in the view."),
    });
}

fn list(open: &mut Open, listing: &Listing, ui: &mut Ui) {
    let filter = open.browser.filter.trim().to_lowercase();
    let fits = |entity: &&EntityStatus| {
        filter.is_empty()
            || entity.name.to_lowercase().contains(&filter)
            || entity.id.to_string().contains(&filter)
    };
    let found: Vec<&EntityStatus> = listing.entities.iter().filter(fits).collect();
    if found.is_empty() && !filter.is_empty() {
        widgets::note(ui, "No entity has that in its name.");
    }
    ui.spacing_mut().item_spacing.y = 0.0;
    let height = (found.len().min(FEW) as f32 * ROW).min(ui.available_height() / 2.0);
    let mut area = scroll_area("entities").max_height(height);
    // Something that was picked in the view.
    if std::mem::replace(&mut open.browser.revealed, open.selected) != open.selected
        && let Some(place) = found.iter().position(|entity| Some(entity.id) == open.selected)
    {
        area = area.vertical_scroll_offset((place as f32 - 3.0).max(0.0) * ROW);
    }
    area.show_rows(ui, ROW, found.len(), |ui, rows| {
        for entity in &found[rows] {
            let has_stopped = listing.stopped.iter().any(|aspect| aspect.id.entity == entity.id);
            if row(ui, entity, open.selected == Some(entity.id), has_stopped) {
                open.send(Order::Select(Some(entity.id)));
                open.browser.revealed = open.selected;
            }
        }
    });
    ui.add_space(4.0);
}

fn row(ui: &mut Ui, entity: &EntityStatus, is_selected: bool, has_stopped: bool) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::click());
    let (palette, painter) = (style::palette(ui), ui.painter());
    if is_selected || response.hovered() {
        painter.rect_filled(
            rect,
            style::RADIUS,
            if is_selected { palette.accent.faded(0.22) } else { palette.raised },
        );
    }
    let ink = match (has_stopped, is_selected) {
        (true, _) => palette.alarm,
        (false, true) => palette.accent,
        (false, false) => palette.text,
    };
    let [small, usual] = [12.0, 13.0].map(|size| style::font(size, Weight::Regular));
    let id = painter.text(
        rect.right_center() - vec2(12.0, 0.0),
        Align2::RIGHT_CENTER,
        entity.id,
        small,
        palette.muted.into(),
    );
    let left = painter.with_clip_rect(rect.with_max_x(id.left() - 6.0));
    left.text(
        rect.left_center() + vec2(7.0, 0.0),
        Align2::LEFT_CENTER,
        title(&entity.name),
        usual,
        ink.into(),
    );
    response.on_hover_text("Show its aspects and variables").clicked()
}

fn title(name: &str) -> String {
    if name.is_empty() { "(no name)".into() } else { one_line(name) }
}

fn entity(open: &mut Open, listing: &Listing, selected: &Selected, ui: &mut Ui) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if selected.id != EntityId::SCENE
                && widgets::chip(ui, false, "Remove", "Take this entity out of the running scene")
            {
                open.send(Order::Edit(Edit::Despawn(selected.id)));
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(
                    egui::Label::new(widgets::bold(title(listing.name_of(selected.id).unwrap_or_default())))
                        .truncate(),
                );
            });
        });
    });
    ui.spacing_mut().item_spacing.y = 3.0;
    if !selected.aspects.is_empty() {
        widgets::section_title(ui, "Aspects");
        selected.aspects.iter().for_each(|it| aspect(ui, it));
        ui.add_space(4.0);
    }
    widgets::section_title(ui, "Variables");
    if selected.variables.is_empty() {
        widgets::note(ui, "It has none.");
    }
    for (name, value) in &selected.variables {
        if let Some(value) = variables::row(ui, &mut open.browser.draft, listing, selected.id, name, value) {
            open.send(Order::Edit(Edit::Set(selected.id, name.clone(), value)));
        }
    }
}

fn aspect(ui: &mut Ui, aspect: &AspectStatus) {
    let palette = style::palette(ui);
    let state = match &aspect.state {
        AspectState::Running(node) => RichText::new(format!("on {node}")),
        AspectState::Waiting => RichText::new("waits for a node").color(palette.caution),
        AspectState::Failed(_) => RichText::new("stopped").color(palette.alarm),
    };
    let name: String =
        one_line(file_of(&aspect.spec).unwrap_or(&aspect.spec.name)).chars().take(26).collect();
    let parameters =
        aspect.spec.parameters.iter().map(|(name, value)| one_line(&format!("{name} = {value}")));
    let tip: Vec<String> =
        std::iter::once(format!("An aspect of the kind {}", aspect.spec.kind)).chain(parameters).collect();
    widgets::fact(ui, &name, state, &tip.join("\n"));
    if let AspectState::Failed(fault) = &aspect.state {
        widgets::tinted_note(ui, fault.to_string(), palette.alarm);
    }
}
