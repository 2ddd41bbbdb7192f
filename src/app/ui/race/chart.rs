//! The race's result as a picture.

use crate::app::lab::race::{Outcome, is_sound};
use crate::app::ui::style;
use crate::app::ui::time::{caption, caption_width};
use egui::{Align2, Rect, Sense, Ui, pos2, vec2};

/// A dot for each pair of turns, on the side that won it, with the newest lowest. The scale is
/// logarithmic, so that twice as fast is as far from the middle on either side.
pub fn show(ui: &mut Ui, ratios: &[f64], outcome: &Outcome, names: &[String; 2]) {
    let palette = style::palette(ui);
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), ui.available_height().max(60.0)), Sense::hover());
    let (painter, field) = (ui.painter_at(rect), rect.with_max_y(rect.bottom() - 16.0));
    let widest = outcome.high.max(outcome.low.recip()) * 1.25;
    let ticks: &[f64] = match widest {
        ..1.6 => &[1.2, 1.4, 1.6],
        ..3.0 => &[1.5, 2.0, 3.0],
        ..8.0 => &[2.0, 4.0, 8.0],
        _ => &[4.0, 16.0, 64.0],
    };
    let reach = field.width() / 2.0 - 16.0;
    let x_of = |ratio: f64| field.center().x + (ratio.ln() / ticks[2].ln()).clamp(-1.02, 1.02) as f32 * reach;
    painter.rect_filled(field, style::RADIUS, palette.floor);
    for (ratio, times) in
        ticks.iter().flat_map(|&times| [(times, times), (times.recip(), times)]).chain([(1.0, 1.0)])
    {
        let (colour, text) = if times == 1.0 {
            (palette.muted, "equal".into())
        } else {
            (palette.border.faded(0.6), format!("{times}×"))
        };
        painter.vline(x_of(ratio), field.y_range(), colour.stroke(1.0));
        caption(&painter, pos2(x_of(ratio), rect.bottom()), Align2::CENTER_BOTTOM, &text, palette.muted);
    }
    let dots = field.with_min_y(field.top() + 16.0).shrink(5.0);
    painter.rect_filled(
        Rect::from_x_y_ranges(x_of(outcome.low)..=x_of(outcome.high), dots.y_range().expand(5.0)),
        0,
        palette.accent.faded(0.18),
    );
    for (index, &ratio) in ratios.iter().filter(|ratio| is_sound(ratio)).enumerate() {
        let recency = (index + 1) as f32 / outcome.pairs as f32;
        painter.circle_filled(
            pos2(x_of(ratio), egui::lerp(dots.y_range(), recency)),
            2.0,
            palette.text.faded(0.25 + 0.55 * recency),
        );
    }
    painter.vline(x_of(outcome.median), dots.y_range().expand(5.0), palette.accent.stroke(2.0));
    let mut labels = [format!("← {} is faster", names[0]), format!("{} is faster →", names[1])];
    if labels.iter().any(|label| caption_width(&painter, label) > field.width() / 2.0 - 24.0) {
        labels = ["← left".into(), "right →".into()];
    }
    for (corner, label) in [Align2::LEFT_TOP, Align2::RIGHT_TOP].into_iter().zip(labels) {
        caption(&painter, corner.pos_in_rect(&field.shrink2(vec2(20.0, 3.0))), corner, &label, palette.text);
    }
    response.on_hover_text(
        "Each dot is one pair of turns, the newest lowest: the time per action, one side over the other. \
         The line is the median, and the band holds the middle half.",
    );
}
