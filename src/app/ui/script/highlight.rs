//! Colours for a script's text.

use crate::services::picture::Palette;
use crate::services::script::FUNCTIONS;
use egui::text::LayoutJob;
use egui::{FontId, TextFormat};

const KEYWORDS: [&str; 16] = [
    "fn", "let", "const", "if", "else", "switch", "for", "in", "while", "loop", "do", "break", "continue",
    "return", "true", "false",
];

pub fn job(text: &str, font: &FontId, palette: &Palette) -> LayoutJob {
    let (mut job, mut rest) = (LayoutJob::default(), text);
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    while let Some(first) = rest.chars().next() {
        let until =
            |end: &str, from: usize| rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len());
        let word = &rest[..rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len())];
        let (length, colour) = match first {
            '/' if rest.starts_with("//") => (until("\n", 2), palette.muted),
            '/' if rest.starts_with("/*") => (until("*/", 2), palette.muted),
            '"' => (until("\"", 1), palette.good),
            '0'..='9' => (word.len(), palette.good),
            _ if KEYWORDS.contains(&word) => (word.len(), palette.caution),
            _ if FUNCTIONS.contains(&word) => (word.len(), palette.accent),
            _ => (word.len().max(first.len_utf8()), palette.text),
        };
        job.append(&rest[..length], 0.0, TextFormat::simple(font.clone(), colour.into()));
        rest = &rest[length..];
    }
    // Without a section, an empty text would have no height.
    job.append("", 0.0, TextFormat::simple(font.clone(), palette.text.into()));
    job
}
