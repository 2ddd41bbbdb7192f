//! One variable, with the control that suits its type.

use super::listing::Listing;
use super::one_line;
use crate::app::ui::{style, widgets, words};
use crate::services::scene::{EntityId, Value};
use egui::{Align, DragValue, Layout, RichText, Ui, vec2};

const NAME_WIDTH: f32 = 96.0;
const HEIGHT: f32 = 22.0;

/// The variable that the user is at. The scene may change it in every step, and must not do so under their hands.
#[derive(Default)]
pub struct Draft(Option<(egui::Id, Value)>);

/// Gives the value that the user has set, if they have.
pub fn row(
    ui: &mut Ui,
    draft: &mut Draft,
    listing: &Listing,
    entity: EntityId,
    name: &str,
    value: &Value,
) -> Option<Value> {
    let id = egui::Id::new(("variable", entity, name));
    let before = draft.0.take_if(|draft| draft.0 == id).map_or_else(|| value.clone(), |draft| draft.1);
    let mut after = before.clone();
    (ui.spacing_mut().interact_size.y, ui.spacing_mut().button_padding) = (HEIGHT, vec2(4.0, 2.0));
    let line = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.allocate_ui_with_layout(vec2(NAME_WIDTH, HEIGHT), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(NAME_WIDTH);
            let label = egui::Label::new(RichText::new(one_line(name)).color(style::palette(ui).muted));
            ui.add(label.truncate()).on_hover_text(format!("Its type is {}", value.type_name()));
        });
        control(ui, &mut after, listing)
    };
    let parts = ui.push_id(id, |ui| ui.horizontal(line).inner).inner;
    let is_typing = parts.iter().any(|part| part.has_focus());
    if is_typing || parts.iter().any(|part| part.dragged()) {
        draft.0 = Some((id, after.clone()));
    }
    let is_entered =
        parts.iter().any(|part| part.lost_focus()) && !ui.input(|input| input.key_pressed(egui::Key::Escape));
    let is_set =
        if matches!(after, Value::Text(_)) { is_entered && after != *value } else { after != before };
    is_set.then_some(after)
}

fn control(ui: &mut Ui, value: &mut Value, listing: &Listing) -> Vec<egui::Response> {
    let width = ui.available_width();
    match value {
        Value::Bool(on) => vec![ui.checkbox(on, "").on_hover_text("True or false")],
        Value::Int(whole) => {
            vec![ui.add_sized([width, HEIGHT], |ui: &mut Ui| number(ui, DragValue::new(whole).speed(0.25)))]
        }
        Value::Float(part) => vec![float(ui, width, part)],
        Value::Vector(parts) => parts.iter_mut().map(|part| float(ui, width / 2.0 - 2.0, part)).collect(),
        Value::Text(text) => {
            let mut typed = text.to_string();
            let response =
                widgets::field(ui, egui::TextEdit::singleline(&mut typed), "Type, and press Enter");
            *text = typed.into();
            vec![response]
        }
        other => {
            let whole: String = other.to_string().chars().take(1200).collect();
            ui.label(summary(other, listing)).on_hover_text(whole);
            Vec::new()
        }
    }
}

fn number(ui: &mut Ui, field: DragValue) -> egui::Response {
    ui.add(field.update_while_editing(false)).on_hover_text("Drag it, or click and type")
}

/// While it has the keyboard it shows every digit, since leaving it sets the variable to what it shows.
fn float(ui: &mut Ui, width: f32, part: &mut f64) -> egui::Response {
    let speed = if *part == 0.0 { 0.01 } else { (part.abs() / 100.0).max(1e-4) };
    ui.add_sized([width, HEIGHT], |ui: &mut Ui| {
        let (id, ctx) = (ui.next_auto_id(), ui.ctx().clone());
        let text = move |value: f64, _| {
            if ctx.memory(|memory| memory.has_focus(id)) { format!("{value:?}") } else { four_digits(value) }
        };
        number(ui, DragValue::new(part).speed(speed).custom_formatter(text))
    })
}

fn four_digits(number: f64) -> String {
    match number.abs() {
        0.0 => "0".into(),
        size @ 1e-3..1e7 => {
            let decimals = (3.0 - size.log10().floor()).clamp(1.0, 4.0) as usize;
            format!("{number:.decimals$}").trim_end_matches('0').trim_end_matches('.').into()
        }
        _ => format!("{number:.1e}"),
    }
}

fn summary(value: &Value, listing: &Listing) -> String {
    let of = |count: usize| format!("{} of {}", value.type_name(), words::count(count as u64));
    match value {
        Value::List(items) => of(items.len()),
        Value::Map(items) => of(items.len()),
        Value::Entity(id) => {
            let name: String = one_line(listing.name_of(*id).unwrap_or("gone")).chars().take(14).collect();
            format!("{name} {id}")
        }
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_zero_is_shown_as_zero() {
        assert_eq!(
            [-0.0, 2e-6, -0.012345, 9.81, 1200.0, 3e9].map(super::four_digits),
            ["0", "2.0e-6", "-0.0123", "9.81", "1200", "3.0e9"]
        );
    }
}
