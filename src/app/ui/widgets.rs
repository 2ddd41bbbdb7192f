//! The few controls that every panel is made of. Each takes its tooltip, so none is without one.

use super::capture;
use super::style::{self, RADIUS, palette};
use crate::engine::config::Choice;
use crate::services::picture::{Colour, Weight};
use egui::text::LayoutJob;
use egui::{Align, Align2, Button, Layout, Rect, Response, RichText, Sense, TextFormat, Ui, vec2};
use std::ops::RangeInclusive;

/// The width of the names in front of controls.
const NAME_WIDTH: f32 = 76.0;

pub fn bold(text: impl Into<String>) -> RichText {
    RichText::new(text).font(style::font(13.0, Weight::Bold))
}

pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(6.0);
    section_title(ui, title);
}

pub fn section_title(ui: &mut Ui, title: &str) {
    let title = RichText::new(title.to_uppercase()).font(style::font(11.0, Weight::Bold));
    ui.label(title.extra_letter_spacing(0.8).color(palette(ui).muted));
}

/// Small, quiet text that wraps.
pub fn note(ui: &mut Ui, text: impl Into<String>) -> Response {
    tinted_note(ui, text, palette(ui).muted)
}

pub fn tinted_note(ui: &mut Ui, text: impl Into<String>, colour: Colour) -> Response {
    ui.add(egui::Label::new(RichText::new(text).small().color(colour)).wrap())
}

pub fn button(ui: &mut Ui, text: impl Into<egui::WidgetText>, tip: &str) -> bool {
    !capture::is_on(ui.ctx()) && ui.button(text).on_hover_text(tip).clicked()
}

/// The button that a dialog expects to be pressed.
pub fn main_button(ui: &mut Ui, text: &str, tip: &str) -> bool {
    let palette = palette(ui);
    !capture::is_on(ui.ctx())
        && ui
            .add(Button::new(bold(text).color(palette.panel)).fill(palette.accent))
            .on_hover_text(tip)
            .clicked()
}

/// An entry of a menu, with the name of its key. A click closes the menu.
pub fn menu_item(ui: &mut Ui, text: &str, key: &str, tip: &str) -> bool {
    let key = RichText::new(key).small().color(palette(ui).muted);
    let clicked = ui.add(Button::new(text).shortcut_text(key)).on_hover_text(tip).clicked();
    if clicked {
        ui.close_menu();
    }
    clicked
}

/// A button that shows whether it is on: a tab, a tool or an overlay.
pub fn chip(ui: &mut Ui, on: bool, text: &str, tip: &str) -> bool {
    let colour = if on { palette(ui).accent } else { palette(ui).muted };
    // In no scope of its own, so that a row of chips can wrap.
    let usual = ui.style().clone();
    ui.visuals_mut().selection.stroke.width = 0.0;
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    let clicked = ui.selectable_label(on, RichText::new(text).color(colour)).on_hover_text(tip).clicked();
    ui.set_style(usual);
    clicked
}

/// A name, and a control that fills the rest of the line.
pub fn row<R>(ui: &mut Ui, name: &str, tip: &str, control: impl FnOnce(&mut Ui) -> R) -> R {
    ui.horizontal(|ui| {
        let (rect, response) =
            ui.allocate_exact_size(vec2(NAME_WIDTH, ui.spacing().interact_size.y), Sense::hover());
        let font = style::font(13.0, Weight::Regular);
        ui.painter().text(rect.left_center(), Align2::LEFT_CENTER, name, font, palette(ui).text.into());
        response.on_hover_text(tip);
        control(ui)
    })
    .inner
}

/// Greys controls out while something stands in their way, and gives that as their tooltip.
pub fn unless<R>(ui: &mut Ui, obstacle: Option<&str>, controls: impl FnOnce(&mut Ui) -> R) -> R {
    let shown = ui.add_enabled_ui(obstacle.is_none(), controls);
    if let Some(reason) = obstacle.filter(|reason| !reason.is_empty()) {
        ui.interact(shown.response.rect, shown.response.id.with("reason"), Sense::hover())
            .on_hover_text(reason);
    }
    shown.inner
}

/// A name at the left and its value at the right.
pub fn fact(ui: &mut Ui, name: &str, value: impl Into<RichText>, tip: &str) {
    let line = ui.allocate_ui_with_layout(
        vec2(ui.available_width(), 16.0),
        Layout::left_to_right(Align::Center),
        |ui| {
            ui.label(RichText::new(name).color(palette(ui).muted));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.label(value.into()));
        },
    );
    if !tip.is_empty() {
        line.response.on_hover_text(tip);
    }
}

/// A drop-down list of names, each with its explanation. Gives the place of a new choice.
pub fn list<'a>(
    ui: &mut Ui,
    id: &str,
    current: &str,
    items: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Option<usize> {
    grouped_list(ui, id, current, items.into_iter().map(|(name, summary)| ("", name, summary)))
}

/// The same, where each name follows the heading of its group.
pub fn grouped_list<'a>(
    ui: &mut Ui,
    id: &str,
    current: &str,
    items: impl IntoIterator<Item = (&'a str, &'a str, &'a str)>,
) -> Option<usize> {
    let (groups, items): (Vec<_>, Vec<_>) =
        items.into_iter().map(|(group, name, summary)| (group, (name, summary))).unzip();
    let (mut chosen, palette) = (None, palette(ui));
    let combo =
        egui::ComboBox::from_id_salt(id).selected_text(current).width(ui.available_width()).truncate().icon(
            |ui, rect, _, _, _| {
                let corners =
                    [vec2(-4.0, -2.0), vec2(0.0, 2.0), vec2(4.0, -2.0)].map(|offset| rect.center() + offset);
                ui.painter().add(egui::Shape::line(corners.into(), (1.5, style::palette(ui).muted)));
            },
        );
    let shown = combo.show_ui(ui, |ui| {
        ui.set_width(340.0_f32.min(ui.ctx().screen_rect().width()));
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Wrap);
        ui.spacing_mut().item_spacing.y = 1.0;
        for (index, &(name, summary)) in items.iter().enumerate() {
            if !groups[index].is_empty()
                && index.checked_sub(1).is_none_or(|last| groups[last] != groups[index])
            {
                section(ui, groups[index]);
            }
            let mut text = LayoutJob::default();
            text.append(name, 0.0, TextFormat::simple(style::font(13.0, Weight::Bold), palette.text.into()));
            let small = TextFormat::simple(style::font(12.0, Weight::Regular), palette.muted.into());
            text.append(&format!("\n{summary}"), 0.0, small);
            if ui.selectable_label(name == current, text).clicked() && name != current {
                chosen = Some(index);
            }
        }
    });
    shown.response.on_hover_text(items.iter().find(|item| item.0 == current).map_or(current, |item| item.1));
    chosen
}

/// A drop-down list of all the values of an option.
pub fn choice<T: Choice>(ui: &mut Ui, id: &str, current: T) -> Option<T> {
    list(ui, id, current.name(), T::ALL.iter().map(|value| (value.name(), value.summary())))
        .map(|index| T::ALL[index])
}

pub fn choice_row<T: Choice>(ui: &mut Ui, name: &str, tip: &str, current: T) -> Option<T> {
    row(ui, name, tip, |ui| choice(ui, name, current))
}

/// A few names side by side that fill the line, each with its tooltip. Gives the place of a new choice.
pub fn segments(ui: &mut Ui, current: usize, items: &[(&str, &str)]) -> Option<usize> {
    let palette = palette(ui);
    let (whole, _) =
        ui.allocate_exact_size(vec2(ui.available_width(), ui.spacing().interact_size.y), Sense::hover());
    ui.painter().rect_filled(whole, RADIUS, palette.raised);
    let (width, mut chosen) = (whole.width() / items.len() as f32, None);
    for (index, &(name, tip)) in items.iter().enumerate() {
        let rect =
            Rect::from_min_size(whole.min + vec2(width * index as f32, 0.0), vec2(width, whole.height()));
        let response = ui.interact(rect, ui.next_auto_id().with(index), Sense::click()).on_hover_text(tip);
        let (fill, ink) = match (index == current, response.hovered() || response.has_focus()) {
            (true, _) => (palette.accent.faded(0.22), palette.accent),
            (false, true) => (palette.border, palette.text),
            (false, false) => (Colour::CLEAR, palette.muted),
        };
        ui.painter().rect_filled(rect, RADIUS, fill);
        ui.painter().text(
            rect.center(),
            Align2::CENTER_CENTER,
            name,
            style::font(13.0, Weight::Regular),
            ink.into(),
        );
        if response.clicked() && index != current {
            chosen = Some(index);
        }
    }
    chosen
}

/// A slider over the `usual` values, and a field for any up to `most`. Gives a new value only when
/// the user lets go, because each one on the way would rebuild the world or its threads.
pub fn number(ui: &mut Ui, value: u32, usual: RangeInclusive<u32>, most: u32, tip: &str) -> Option<u32> {
    const FIELD: f32 = 76.0;
    let id = ui.next_auto_id();
    let mut draft = ui.data(|data| data.get_temp(id)).unwrap_or(value);
    ui.spacing_mut().slider_width = (ui.available_width() - FIELD - ui.spacing().item_spacing.x).max(20.0);
    let (least, wide) = (*usual.start(), *usual.end() > 1000);
    let slid = slider(ui, egui::Slider::new(&mut draft, usual).logarithmic(wide).smallest_positive(10.0));
    let field = egui::DragValue::new(&mut draft)
        .range(least..=most)
        .speed((f64::from(value) / 100.0).max(0.05))
        .update_while_editing(false)
        .custom_formatter(|number, _| super::words::count(number as u64))
        .custom_parser(|text| text.replace([',', ' ', '_'], "").parse().ok());
    ui.spacing_mut().button_padding.x = 2.0;
    let typed = ui.add_sized([FIELD, ui.spacing().interact_size.y], field);
    let held = [slid, typed].map(|part| part.on_hover_text(tip).is_pointer_button_down_on()).contains(&true);
    ui.data_mut(|data| if held { data.insert_temp(id, draft) } else { data.remove::<u32>(id) });
    if held {
        ui.data_mut(|data| data.insert_temp(egui::Id::new(HELD_NUMBER), draft));
    }
    (!held && draft != value).then_some(draft)
}

const HELD_NUMBER: &str = "held number";

/// The value under the pointer in a [`number`] that was dragged since the last call.
pub fn take_held_number(ui: &Ui) -> Option<u32> {
    ui.data_mut(|data| data.remove_temp(egui::Id::new(HELD_NUMBER)))
}

pub fn number_row(
    ui: &mut Ui,
    name: &str,
    tip: &str,
    value: u32,
    usual: RangeInclusive<u32>,
    most: u32,
) -> Option<u32> {
    row(ui, name, tip, |ui| number(ui, value, usual, most, tip))
}

/// Adds a slider in our look, without its number.
pub fn slider(ui: &mut Ui, slider: egui::Slider) -> Response {
    ui.scope(|ui| {
        let accent = palette(ui).accent;
        ui.spacing_mut().interact_size.y = 16.0;
        let visuals = ui.visuals_mut();
        visuals.selection.bg_fill = accent.into();
        for widget in
            [&mut visuals.widgets.inactive, &mut visuals.widgets.hovered, &mut visuals.widgets.active]
        {
            widget.fg_stroke = egui::Stroke::new(2.0, accent);
        }
        ui.add(slider.show_value(false).trailing_fill(true).clamping(egui::SliderClamping::Never))
    })
    .inner
}

/// A check box. Gives its new state.
pub fn toggle(ui: &mut Ui, mut on: bool, name: &str, tip: &str) -> Option<bool> {
    ui.checkbox(&mut on, name).on_hover_text(tip).changed().then_some(on)
}

/// Adds a field for text in our look. It fills the line.
pub fn field(ui: &mut Ui, edit: egui::TextEdit, tip: &str) -> Response {
    let outline = palette(ui).border.stroke(1.0).into();
    let usual = std::mem::replace(&mut ui.visuals_mut().widgets.inactive.bg_stroke, outline);
    let response = ui.add(edit.desired_width(f32::INFINITY).margin(vec2(6.0, 4.0))).on_hover_text(tip);
    ui.visuals_mut().widgets.inactive.bg_stroke = usual;
    response
}

/// A field for several lines, under its name.
pub fn prose_field(ui: &mut Ui, name: &str, tip: &str, text: &mut String, rows: usize) -> Response {
    note(ui, name);
    field(
        ui,
        egui::TextEdit::multiline(text).desired_rows(rows).char_limit(crate::limits::LESSON_TEXT_CHARS),
        tip,
    )
}

/// A part of `ui` that cannot draw outside `rect`, or make `ui` grow.
pub fn pane(ui: &mut Ui, name: &str, rect: Rect) -> Ui {
    let mut pane = ui.new_child(egui::UiBuilder::new().id_salt(name).max_rect(rect));
    pane.shrink_clip_rect(rect.expand(2.0));
    pane
}

/// Two parts of `whole` side by side, the first of this width.
pub fn panes(ui: &mut Ui, whole: Rect, width: f32) -> [Ui; 2] {
    const GUTTER: f32 = 16.0;
    let (left, right) = whole.split_left_right_at_x(whole.left() + width);
    let right = right.with_min_x((right.left() + GUTTER).min(right.right()));
    [pane(ui, "left", left), pane(ui, "right", right)]
}

/// Fills `ui` with [`panes`]. Where both do not fit, the user chooses one by its name.
pub fn panes_or_pages(ui: &mut Ui, width: f32, pages: [(&str, &str); 2]) -> [Option<Ui>; 2] {
    const LEAST_FOR_SECOND: f32 = 250.0;
    if ui.available_width() >= width + LEAST_FOR_SECOND {
        return panes(ui, ui.max_rect(), width).map(Some);
    }
    let id = ui.id().with(pages);
    let open = ui.data(|data| data.get_temp(id)).unwrap_or(0);
    let open = segments(ui, open, &pages).unwrap_or(open);
    ui.data_mut(|data| data.insert_temp(id, open));
    [0, 1].map(|page| (page == open).then(|| pane(ui, pages[page].0, ui.available_rect_before_wrap())))
}

/// A large figure with its unit, under its name.
pub fn tile(ui: &mut Ui, name: &str, value: &str, unit: &str, tip: &str) {
    let palette = palette(ui);
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 48.0), Sense::hover());
    let (painter, small) = (ui.painter_at(rect), style::font(12.0, Weight::Regular));
    painter.rect_filled(rect, RADIUS, palette.raised);
    painter.text(rect.min + vec2(9.0, 5.0), Align2::LEFT_TOP, name, small.clone(), palette.muted.into());
    let corner = rect.left_bottom() + vec2(9.0, -5.0);
    let figure = painter.text(
        corner,
        Align2::LEFT_BOTTOM,
        value,
        style::font(17.0, Weight::Bold),
        palette.text.into(),
    );
    painter.text(
        figure.right_bottom() + vec2(4.0, -1.0),
        Align2::LEFT_BOTTOM,
        unit,
        small,
        palette.muted.into(),
    );
    response.on_hover_text(tip);
}

/// A name, a bar that is `share` full, and a value.
pub fn meter(ui: &mut Ui, name: &str, share: f64, colour: Colour, value: &str, tip: &str) {
    const VALUE_WIDTH: f32 = 92.0;
    let (palette, font) = (palette(ui), style::font(12.0, Weight::Regular));
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 13.0), Sense::hover());
    let painter = ui.painter();
    painter.text(rect.left_center(), Align2::LEFT_CENTER, name, font.clone(), palette.muted.into());
    painter.text(rect.right_center(), Align2::RIGHT_CENTER, value, font, palette.text.into());
    let left = rect.left() + NAME_WIDTH + ui.spacing().item_spacing.x;
    let track =
        Rect::from_x_y_ranges(left..=(rect.right() - VALUE_WIDTH).max(left), rect.y_range().shrink(3.0));
    painter.rect_filled(track, 3, palette.raised);
    painter.rect_filled(track.with_max_x(left + track.width() * share.clamp(0.0, 1.0) as f32), 3, colour);
    response.on_hover_text(tip);
}

/// A box round something that the user should read, tinted with `colour`.
pub fn callout<R>(ui: &mut Ui, colour: Colour, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let frame = egui::Frame::new().fill(colour.faded(0.1).into()).corner_radius(RADIUS).inner_margin(9);
    let shown = frame.show(ui, |ui| {
        ui.set_width(ui.available_width());
        // A button's usual fill is too like the box's.
        ui.visuals_mut().widgets.inactive.weak_bg_fill = colour.faded(0.18).into();
        contents(ui)
    });
    shown.inner
}

/// A dialog over the whole window, under a title. No key of ours acts while it is open.
/// Also says whether the user dismissed it, with Escape or a click outside.
pub fn dialog<R>(
    ctx: &egui::Context,
    title: &str,
    width: f32,
    contents: impl FnOnce(&mut Ui) -> R,
) -> (R, bool) {
    let frame = egui::Frame::window(&ctx.style());
    let shade = egui::Color32::from_black_alpha(if ctx.style().visuals.dark_mode { 110 } else { 50 });
    let room = (ctx.screen_rect().size() - vec2(64.0, 96.0)).max(vec2(40.0, 40.0));
    // A click outside belongs to an open list first.
    let list_was_open = ctx.memory(|memory| memory.any_popup_open());
    let shown = egui::Modal::new(egui::Id::new(title)).frame(frame).backdrop_color(shade).show(ctx, |ui| {
        ui.set_width(width.min(room.x));
        ui.heading(title);
        ui.add_space(4.0);
        ui.spacing_mut().scroll.floating_allocated_width = 12.0;
        egui::ScrollArea::vertical().max_height(room.y).min_scrolled_height(room.y).show(ui, contents).inner
    });
    let dismissed = shown.should_close() && !list_was_open;
    (shown.inner, dismissed)
}
