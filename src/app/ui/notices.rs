//! Short messages at the foot of the map. News goes by itself; an error stays until it is dismissed.

use super::{App, style, widgets};
use crate::error::Error;
use std::time::{Duration, Instant};

const NEWS_LASTS: Duration = Duration::from_secs(5);
const MOST_SHOWN: usize = 4;

struct Notice {
    text: String,
    /// `None` for an error.
    until: Option<Instant>,
}

#[derive(Default)]
pub struct Notices(Vec<Notice>);

impl Notices {
    pub fn tell(&mut self, text: impl Into<String>) {
        self.add(Notice { text: text.into(), until: Some(Instant::now() + NEWS_LASTS) });
    }

    pub fn fail(&mut self, error: &Error) {
        let text = error.to_string();
        // A file's name keeps its case.
        let text = if matches!(error, Error::File { .. }) { text } else { super::words::capitalised(&text) };
        self.add(Notice { text, until: None });
    }

    fn add(&mut self, notice: Notice) {
        self.0.retain(|shown| shown.text != notice.text);
        if self.0.len() == MOST_SHOWN {
            let oldest_news = self.0.iter().position(|shown| shown.until.is_some());
            self.0.remove(oldest_news.unwrap_or(0));
        }
        self.0.push(notice);
    }
}

pub fn show(app: &mut App, ctx: &egui::Context) {
    let (now, palette) = (Instant::now(), app.palette());
    let map = app.scenes.shown().map_or(app.canvas.rect(), |(stage, _)| stage);
    let notices = &mut app.notices.0;
    notices.retain(|notice| notice.until.is_none_or(|until| until > now));
    let mut foot = map.center_bottom() - egui::vec2(0.0, 12.0);
    let mut dismissed = None;
    for (index, notice) in notices.iter().enumerate().rev() {
        // Above dialogs too, since work that a dialog started reports here.
        let area = egui::Area::new(egui::Id::new(("notice", &notice.text))).order(egui::Order::Tooltip);
        let shown = area.pivot(egui::Align2::CENTER_BOTTOM).fixed_pos(foot).show(ctx, |ui| {
            ui.set_max_width((map.width() - 60.0).clamp(120.0, 520.0));
            let colour = if notice.until.is_some() { palette.good } else { palette.alarm };
            style::floating(palette).stroke((1.0, colour)).show(ui, |ui| {
                ui.add(egui::Label::new(&notice.text).wrap());
                match notice.until {
                    Some(until) => ctx.request_repaint_after(until - now),
                    None if widgets::button(ui, "Dismiss", "Hide this message") => dismissed = Some(index),
                    None => {}
                }
            });
        });
        foot.y -= shown.response.rect.height() + 6.0;
    }
    if let Some(index) = dismissed {
        notices.remove(index);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn news_gives_way_before_an_error_does() {
        let mut notices = Notices::default();
        notices.fail(&Error::failed("the disk is full"));
        (1..=9).for_each(|number| notices.tell(number.to_string()));
        let texts: Vec<_> = notices.0.iter().map(|notice| notice.text.as_str()).collect();
        assert_eq!(texts, ["The disk is full", "7", "8", "9"]);
    }
}
