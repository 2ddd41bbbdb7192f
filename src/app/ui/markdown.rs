//! Text in Markdown. The first use of each term of the glossary is underlined, and explained under the pointer.

use super::style;
use crate::services::picture::Weight;
use egui::text::LayoutJob;
use egui::{FontId, TextFormat, Ui};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use std::ops::Range;
use std::sync::LazyLock;

/// The manual's own, as terms and meanings. The longest term comes first, so that it wins over a part of itself.
static GLOSSARY: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let mut entries = Vec::new();
    for row in include_str!("../../../docs/glossary.md").lines() {
        let Some((terms, meaning)) = row.strip_prefix("| **").and_then(|row| row.split_once("** | ")) else {
            continue;
        };
        let meaning = plain(meaning.trim_end_matches([' ', '|']));
        entries.extend(terms.split("**, **").map(|term| (term.to_ascii_lowercase(), meaning.clone())));
    }
    entries.sort_by_key(|(term, _)| std::cmp::Reverse(term.len()));
    entries
});

/// Without its marks, on one line.
pub fn plain(markdown: &str) -> String {
    let words = Parser::new(markdown).map(|event| match event {
        Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => text,
        Event::SoftBreak | Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::Heading(_)) => " ".into(),
        _ => "".into(),
    });
    words.fold(String::new(), |all, word| all + &word).trim().into()
}

/// Of the term that `text` begins with.
pub fn meaning(text: &str) -> Option<&'static str> {
    term_at(text).map(|(_, meaning)| meaning)
}

/// The length of the term that `text` begins with, in any of its forms, and its meaning.
fn term_at(text: &str) -> Option<(usize, &'static str)> {
    GLOSSARY.iter().find_map(|(term, meaning)| {
        let stem = term.trim_end_matches(['f', 'y']);
        let rest = text
            .get(..stem.len())
            .filter(|start| start.eq_ignore_ascii_case(stem))
            .map(|_| &text[stem.len()..])?;
        let ending = rest.split(|letter: char| !letter.is_alphabetic()).next()?;
        let is_a_form =
            [&term[stem.len()..], "s", "ves", "ies", "ed"].iter().any(|it| it.eq_ignore_ascii_case(ending));
        is_a_form.then_some((stem.len() + ending.len(), meaning.as_str()))
    })
}

/// The block that is being gathered.
#[derive(Default)]
struct Writer {
    job: LayoutJob,
    /// In characters.
    terms: Vec<(Range<usize>, &'static str)>,
    explained: Vec<&'static str>,
    /// The next number of each list that is open.
    lists: Vec<Option<u64>>,
    bullet: Option<String>,
}

/// A line break stays one. HTML and the addresses of links and pictures are never followed.
pub fn show(ui: &mut Ui, markdown: &str, size: f32) {
    let (palette, mut writer) = (style::palette(ui), Writer::default());
    let (mut bold, mut italic, mut is_code, mut is_heading) = (0, 0, false, false);
    for event in Parser::new(markdown) {
        let font = style::font(
            size * if is_heading { 1.15 } else { 1.0 },
            if bold > 0 || is_heading { Weight::Bold } else { Weight::Regular },
        );
        let format = TextFormat {
            italics: italic > 0,
            line_height: Some(1.4 * size),
            ..TextFormat::simple(font, palette.text.into())
        };
        match event {
            Event::Text(text) if is_code => writer.job.append(
                &text,
                0.0,
                TextFormat::simple(FontId::monospace(size * 0.92), palette.accent.into()),
            ),
            Event::Code(text) => {
                writer.job.append(&text, 0.0, TextFormat { color: palette.accent.into(), ..format })
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                writer.prose(ui, &text, format)
            }
            Event::SoftBreak | Event::HardBreak => writer.job.append("\n", 0.0, format),
            Event::Start(Tag::Strong) => bold += 1,
            Event::End(TagEnd::Strong) => bold -= 1,
            Event::Start(Tag::Emphasis) => italic += 1,
            Event::End(TagEnd::Emphasis) => italic -= 1,
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) | Event::End(TagEnd::Link | TagEnd::Image) => {
            }
            block => {
                writer.flush(ui, size);
                (is_code, is_heading) = (
                    matches!(block, Event::Start(Tag::CodeBlock(_))),
                    matches!(block, Event::Start(Tag::Heading { .. })),
                );
                match block {
                    Event::Start(Tag::List(first)) => writer.lists.push(first),
                    Event::End(TagEnd::List(_)) => _ = writer.lists.pop(),
                    Event::Start(Tag::Item) => {
                        let number = writer.lists.last_mut().and_then(|next| next.replace((*next)? + 1));
                        writer.bullet = Some(number.map_or("•".into(), |number| format!("{number}.")));
                    }
                    Event::Rule => _ = ui.separator(),
                    _ => {}
                }
            }
        }
    }
}

impl Writer {
    fn prose(&mut self, ui: &Ui, text: &str, format: TextFormat) {
        let (mut written, mut is_in_word) = (0, false);
        for (at, letter) in text.char_indices() {
            let begins_word = !std::mem::replace(&mut is_in_word, letter.is_alphanumeric() || letter == '-')
                && at >= written;
            let Some((length, meaning)) = begins_word.then(|| term_at(&text[at..])).flatten() else {
                continue;
            };
            if !self.explained.contains(&meaning) {
                self.job.append(&text[written..at], 0.0, format.clone());
                let (start, underline) =
                    (self.job.text.chars().count(), style::palette(ui).muted.faded(0.6).stroke(1.0).into());
                written = at + length;
                self.job.append(&text[at..written], 0.0, TextFormat { underline, ..format.clone() });
                self.terms.push((start..start + length, meaning));
                self.explained.push(meaning);
            }
        }
        self.job.append(&text[written..], 0.0, format);
    }

    fn flush(&mut self, ui: &mut Ui, size: f32) {
        let (mut job, terms) = (std::mem::take(&mut self.job), std::mem::take(&mut self.terms));
        if job.is_empty() {
            return;
        }
        let (indent, ink) = (1.3 * size * self.lists.len().min(4) as f32, style::palette(ui).text.into());
        job.wrap.max_width = ui.available_width() - indent;
        let galley = ui.painter().layout_job(job);
        let (rect, _) = ui.allocate_exact_size(galley.size() + egui::vec2(indent, 0.0), egui::Sense::hover());
        let corner = rect.min + egui::vec2(indent, 0.0);
        if let Some(bullet) = self.bullet.take() {
            ui.painter().text(
                corner - egui::vec2(5.0, 0.0),
                egui::Align2::RIGHT_TOP,
                bullet,
                style::font(size, Weight::Regular),
                ink,
            );
        }
        for (letters, meaning) in terms {
            let [first, last] = [letters.start + 1, letters.end - 1]
                .map(|at| galley.pos_from_ccursor(egui::text::CCursor::new(at)));
            let place = first.union(last).expand2(egui::vec2(size / 2.0, 0.0)).translate(corner.to_vec2());
            ui.interact(place, ui.next_auto_id().with(meaning), egui::Sense::hover()).on_hover_text(meaning);
        }
        ui.painter().galley(corner, galley, ink);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_term_is_known_in_its_forms_but_not_inside_another_word() {
        assert!(
            ["Leaves of", "leaf.", "LEAF"]
                .iter()
                .all(|text| meaning(text) == meaning("leaf") && meaning(text).is_some())
        );
        assert!(
            meaning("False sharing").is_some_and(|meaning| !meaning.contains('*'))
                && meaning("strategies").is_some()
        );
        assert_eq!(["leaflet", "lea", "both", "é", ""].map(meaning), [None; 5]);
    }
}
