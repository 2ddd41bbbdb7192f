//! The look of every panel, taken from the same palette as the map.

use crate::services::picture::{Colour, Palette, Theme, Weight};
use egui::{Color32, Context, CornerRadius, FontFamily, FontId, Frame, Margin, Stroke, TextStyle, Ui, vec2};

pub const RADIUS: CornerRadius = CornerRadius::same(5);

impl From<Colour> for Color32 {
    fn from(Colour([red, green, blue, alpha]): Colour) -> Self {
        // The painter blends in gamma space, as PNG and SVG do, but egui would premultiply in linear.
        let times_alpha = |value: u8| ((u16::from(value) * u16::from(alpha) + 127) / 255) as u8;
        Self::from_rgba_premultiplied(times_alpha(red), times_alpha(green), times_alpha(blue), alpha)
    }
}

/// The palette of the theme in force.
pub fn palette(ui: &Ui) -> &'static Palette {
    theme(ui.ctx()).palette()
}

pub fn theme(ctx: &Context) -> Theme {
    if ctx.style().visuals.dark_mode { Theme::Dark } else { Theme::Light }
}

pub fn font(size: f32, weight: Weight) -> FontId {
    FontId::new(size, family(weight))
}

fn family(weight: Weight) -> FontFamily {
    match weight {
        Weight::Regular => FontFamily::Proportional,
        Weight::Bold => FontFamily::Name("bold".into()),
    }
}

/// Call it before the first picture. egui's own fonts stay, for letters that ours lacks.
pub fn install_fonts(ctx: &Context) {
    let mut fonts = egui::FontDefinitions::default();
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    for weight in [Weight::Regular, Weight::Bold] {
        let name = format!("{weight:?}");
        fonts.font_data.insert(name.clone(), egui::FontData::from_static(weight.font_file()).into());
        fonts.families.insert(family(weight), [vec![name], fallbacks.clone()].concat());
    }
    ctx.set_fonts(fonts);
}

pub fn apply(ctx: &Context, theme: Theme) {
    let mut style = egui::Style { visuals: visuals(theme), ..Default::default() };
    style.text_styles.extend([
        (TextStyle::Small, font(12.0, Weight::Regular)),
        (TextStyle::Body, font(13.0, Weight::Regular)),
        (TextStyle::Button, font(13.0, Weight::Regular)),
        (TextStyle::Heading, font(16.0, Weight::Bold)),
    ]);
    let spacing = &mut style.spacing;
    (spacing.item_spacing, spacing.button_padding) = (vec2(8.0, 6.0), vec2(9.0, 4.0));
    (spacing.window_margin, spacing.menu_margin) = (Margin::same(16), Margin::same(8));
    (spacing.interact_size.y, spacing.slider_rail_height, spacing.icon_width) = (24.0, 4.0, 15.0);
    (spacing.tooltip_width, spacing.combo_height) = (320.0, 560.0);
    spacing.default_area_size.y = 600.0;
    spacing.scroll =
        egui::style::ScrollStyle { dormant_handle_opacity: 0.4, ..egui::style::ScrollStyle::floating() };
    style.interaction.selectable_labels = false;
    style.interaction.tooltip_delay = 0.4;
    // Whether the pointer is still is judged over several pictures, which a busy machine does not draw in time.
    style.interaction.show_tooltips_only_when_still = false;
    ctx.set_theme(if theme == Theme::Dark { egui::Theme::Dark } else { egui::Theme::Light });
    ctx.set_style(style);
}

fn visuals(theme: Theme) -> egui::Visuals {
    let palette = theme.palette();
    let mut visuals = if theme == Theme::Dark { egui::Visuals::dark() } else { egui::Visuals::light() };
    let (border, text) = (Stroke::new(1.0, palette.border), Stroke::new(1.0, palette.text));
    let widgets = &mut visuals.widgets;
    for (widget, fill, outline) in [
        (&mut widgets.noninteractive, palette.panel, border),
        (&mut widgets.inactive, palette.raised, Stroke::NONE),
        (&mut widgets.hovered, palette.border, Stroke::NONE),
        (&mut widgets.active, palette.border, Stroke::new(1.0, palette.accent)),
        (&mut widgets.open, palette.border, Stroke::NONE),
    ] {
        (widget.bg_fill, widget.weak_bg_fill) = (palette.border.into(), fill.into());
        (widget.bg_stroke, widget.fg_stroke, widget.corner_radius, widget.expansion) =
            (outline, text, RADIUS, 0.0);
    }
    visuals.selection.bg_fill = palette.accent.faded(0.22).into();
    visuals.selection.stroke = Stroke::new(1.0, palette.accent);
    (visuals.panel_fill, visuals.window_fill) = (palette.panel.into(), palette.panel.into());
    (visuals.extreme_bg_color, visuals.faint_bg_color) = (palette.floor.into(), palette.raised.into());
    (visuals.warn_fg_color, visuals.error_fg_color) = (palette.caution.into(), palette.alarm.into());
    (visuals.hyperlink_color, visuals.window_stroke) = (palette.accent.into(), border);
    (visuals.window_corner_radius, visuals.menu_corner_radius) =
        (CornerRadius::same(8), CornerRadius::same(8));
    let shade = Color32::from_black_alpha(if theme == Theme::Dark { 90 } else { 30 });
    visuals.popup_shadow = egui::Shadow { offset: [0, 4], blur: 14, spread: 0, color: shade };
    visuals.window_shadow = visuals.popup_shadow;
    // A blinking cursor would keep a paused window drawing.
    visuals.text_cursor.blink = false;
    visuals.text_cursor.stroke.color = palette.accent.into();
    visuals
}

/// The frame of a bar or a panel, with this much room at its sides and at its top and bottom.
pub fn panel(palette: &Palette, x: i8, y: i8) -> Frame {
    Frame::new().fill(palette.panel.into()).inner_margin(Margin::symmetric(x, y))
}

/// The frame of something that lies over the map.
pub fn floating(palette: &Palette) -> Frame {
    panel(palette, 10, 6).stroke(Stroke::new(1.0, palette.border)).corner_radius(7)
}

/// Whether a menu, a list or a dialog was open in the last picture. A click then only closes it.
pub fn something_floats(ctx: &Context) -> bool {
    ctx.memory(|memory| {
        memory.areas().visible_layer_ids().iter().any(|layer| layer.order == egui::Order::Foreground)
    })
}
