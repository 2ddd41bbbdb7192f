//! What scripts print, what stopped them, and what came of a save.

use super::layout::scroll_area;
use super::worker::Order;
use super::{Open, one_line};
use crate::app::ui::{style, widgets, words};
use crate::error::{Error, Result};
use crate::limits;
use crate::services::scene::{AspectState, Notice};
use egui::{RichText, Ui};
use std::collections::VecDeque;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tone {
    Plain,
    Good,
    Caution,
    Alarm,
}

struct Line {
    text: String,
    tone: Tone,
    /// Who said it, and when.
    tip: String,
}

#[derive(Default)]
pub struct Output {
    lines: VecDeque<Line>,
    dropped: u64,
    /// Why the last save was not taken in.
    broken_save: Option<Error>,
}

impl Output {
    pub fn add_notice(&mut self, notice: &Notice, step: u64) {
        let tone = match notice {
            Notice::Said { who, text } => return self.add(who, step, Tone::Plain, text.clone()),
            Notice::Joined { .. } => Tone::Good,
            Notice::Failed { .. } => Tone::Alarm,
            _ => Tone::Caution,
        };
        let kept = if let Notice::Died { .. } = notice { ". The game and your input stay" } else { "" };
        self.add("the scene", step, tone, format!("{notice}{kept}"));
    }

    pub fn add_reload(&mut self, outcome: Result<String>, step: u64) {
        self.broken_save = outcome.as_ref().err().cloned();
        match outcome {
            Ok(news) => self.add("the scene", step, Tone::Good, news),
            Err(error) => self.add("the scene", step, Tone::Alarm, format!("Not reloaded: {error}")),
        }
    }

    #[cfg(test)]
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    fn add(&mut self, who: &str, step: u64, tone: Tone, text: String) {
        if self.lines.len() == limits::SCENE_OUTPUT_LINES {
            self.lines.pop_front();
            self.dropped += 1;
        }
        let tip = format!("From {}, at about step {}", who.replace('`', ""), words::count(step));
        self.lines.push_back(Line { text, tone, tip });
    }
}

pub fn show(open: &mut Open, ui: &mut Ui) {
    let (output, palette) = (&mut open.output, style::palette(ui));
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.horizontal(|ui| {
        widgets::section_title(ui, "Output");
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            if !output.lines.is_empty() && widgets::chip(ui, false, "Clear", "Forget these lines") {
                (output.lines, output.dropped) = (VecDeque::new(), 0);
            }
        });
    });
    scroll_area("output").stick_to_bottom(true).show(ui, |ui| {
        ui.style_mut().interaction.selectable_labels = true;
        if output.lines.is_empty() {
            widgets::note(ui, "What scripts print appears here, with their errors.");
        } else if output.dropped > 0 {
            widgets::note(ui, format!("{} earlier lines are gone.", words::count(output.dropped)));
        }
        for Line { text, tone, tip } in &output.lines {
            let colour = [palette.text, palette.good, palette.caution, palette.alarm][*tone as usize];
            widgets::tinted_note(ui, text, colour).on_hover_text(tip);
        }
    });
}

/// What is wrong now. It stays in view until it is put right.
pub fn troubles(open: &mut Open, ui: &mut Ui) {
    let (palette, listing) = (style::palette(ui), open.view.listing.clone());
    let failure = open.view.failure.iter().map(|error| ("The scene cannot run", error, palette.alarm));
    let unsaved = open
        .output
        .broken_save
        .iter()
        .map(|error| ("Not reloaded. The old version runs", error, palette.caution));
    for (title, error, colour) in failure.chain(unsaved) {
        widgets::callout(ui, colour, |ui| {
            ui.label(widgets::bold(title).color(colour));
            cause(ui, &error.to_string());
        });
    }
    let Some((first, AspectState::Failed(fault))) = listing.stopped.first().map(|it| (it, &it.state)) else {
        return;
    };
    widgets::callout(ui, palette.alarm, |ui| {
        let title = match listing.stopped.len() {
            1 => format!(
                "{} of {} stopped",
                first.spec.name,
                listing.name_of(first.id.entity).unwrap_or_default()
            ),
            count => format!("{} aspects stopped", words::count(count as u64)),
        };
        ui.add(
            egui::Label::new(widgets::bold(words::capitalised(&one_line(&title))).color(palette.alarm))
                .truncate(),
        );
        cause(ui, &fault.to_string());
        ui.horizontal(|ui| {
            if widgets::button(ui, "Start again", "Saving a script starts it again too") {
                open.send(Order::Revive);
            }
            if widgets::button(ui, "Show", "Select its entity") {
                open.send(Order::Select(Some(first.id.entity)));
            }
        });
    });
}

/// A few lines of it. The output has it all.
fn cause(ui: &mut Ui, text: &str) {
    let mut job = egui::text::LayoutJob::default();
    RichText::new(text).small().append_to(&mut job, ui.style(), Default::default(), egui::Align::Min);
    job.wrap.max_rows = 5;
    ui.add(egui::Label::new(job).wrap());
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tries `SCENE_OUTPUT_LINES`.
    #[test]
    fn only_the_newest_lines_are_kept() {
        let (mut output, most) = (Output::default(), limits::SCENE_OUTPUT_LINES as u64);
        (0..=most).for_each(|step| output.add("", step, Tone::Plain, step.to_string()));
        assert!(
            output.dropped == 1
                && output.lines.iter().map(|line| line.text.parse::<u64>().unwrap()).eq(1..=most)
        );
    }
}
