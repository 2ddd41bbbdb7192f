//! Errors and notes: where in the source, what is wrong, and what to do about it.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use std::fmt::Display;

/// A run of the source, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub span: Span,
    pub message: String,
    pub hint: String,
    /// A second place that has a part in it.
    pub other: Option<(Span, String)>,
}

pub type Checked<T> = Result<T, Diagnostic>;

impl Diagnostic {
    pub fn new(span: Span, message: impl Display, hint: impl Display) -> Self {
        Self { span, message: message.to_string(), hint: hint.to_string(), other: None }
    }

    pub fn and(self, span: Span, label: impl Display) -> Self {
        Self { other: Some((span, label.to_string())), ..self }
    }
}

pub fn refuse<T>(span: Span, message: impl Display, hint: impl Display) -> Checked<T> {
    Err(Diagnostic::new(span, message, hint))
}

/// A file's text, with `\n` for every line ending.
pub struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    pub fn new(name: &str, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
        let text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
        Self { name: name.chars().map(printable).collect(), text }
    }

    pub fn render(&self, level: &str, diagnostic: &Diagnostic) -> String {
        let Diagnostic { span, message, hint, other } = diagnostic;
        let other = other
            .iter()
            .map(|(span, label)| AnnotationKind::Context.span(self.first_line_of(*span)).label(label));
        let marked = AnnotationKind::Primary.span(self.first_line_of(*span));
        let snippet = Snippet::source(&self.text).path(&self.name).annotation(marked).annotations(other);
        let hint = (!hint.is_empty()).then(|| Level::HELP.with_name("hint").message(hint));
        Renderer::plain().render(&[Level::ERROR
            .with_name(level)
            .primary_title(message)
            .element(snippet)
            .elements(hint)])
    }

    fn first_line_of(&self, span: Span) -> std::ops::Range<usize> {
        let line = self.text[span.start..].split('\n').next().unwrap_or_default();
        span.start..span.end.clamp(span.start, span.start + line.len())
    }
}

/// One column wide, and harmless to a terminal.
fn printable(letter: char) -> char {
    match letter {
        '\t' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if letter.is_control() => char::REPLACEMENT_CHARACTER,
        _ => letter,
    }
}

/// Offers the name nearest to a mistyped one, or failing that says `otherwise`.
pub fn suggest<'a>(given: &str, names: impl IntoIterator<Item = &'a str>, otherwise: &str) -> String {
    let most = given.len() / 3;
    let near = names.into_iter().filter(|name| name.len().abs_diff(given.len()) <= most).take(1000);
    match near
        .map(|name| (strsim::levenshtein(&given.to_ascii_lowercase(), &name.to_ascii_lowercase()), name))
        .min()
    {
        Some((edits, name)) if edits <= most => format!("did you mean `{name}`?"),
        _ => otherwise.to_owned(),
    }
}
