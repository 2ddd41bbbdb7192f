//! Errors and notes: where in the source, what is wrong, and what to do about it.

use std::fmt::Display;

/// A longer line is cut down to this many letters round the caret.
const SHOWN_LETTERS: usize = 120;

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
    line_starts: Vec<usize>,
}

impl Source {
    pub fn new(name: &str, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
        let text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { name: name.chars().map(printable).collect(), text, line_starts }
    }

    /// Counted from 1.
    pub fn line_of(&self, span: Span) -> usize {
        self.line_starts.partition_point(|&start| start <= span.start)
    }

    pub fn render(&self, level: &str, diagnostic: &Diagnostic) -> String {
        let Diagnostic { span, message, hint, other } = diagnostic;
        let line = self.line_of(*span);
        let column = self.text[self.line_starts[line - 1]..span.start].chars().count() + 1;
        let width =
            other.iter().map(|(span, _)| self.line_of(*span)).fold(line, usize::max).to_string().len();
        let mut lines = vec![
            format!("{level}: {message}"),
            format!("{:width$}--> {}:{line}:{column}", "", self.name),
            self.excerpt(*span, width, '^'),
        ];
        lines
            .extend(other.iter().map(|(span, label)| format!("{} {label}", self.excerpt(*span, width, '-'))));
        lines.extend((!hint.is_empty()).then(|| format!("{:width$} = hint: {hint}", "")));
        lines.join("\n")
    }

    /// The span's first line, and under it a row of marks.
    fn excerpt(&self, span: Span, width: usize, mark: char) -> String {
        let number = self.line_of(span);
        let before = &self.text[self.line_starts[number - 1]..span.start];
        let rest = self.text[span.start..].split('\n').next().unwrap_or_default();
        let hidden = before.chars().count().saturating_sub(SHOWN_LETTERS * 2 / 3);
        let mut shown = String::from(if hidden > 0 { "..." } else { "" });
        shown.extend(before.chars().skip(hidden).map(printable));
        let indent = shown.chars().count();
        let room = SHOWN_LETTERS - indent;
        shown.extend(rest.chars().take(room).map(printable));
        shown.extend(rest.chars().nth(room).map(|_| "..."));
        let marked = rest.char_indices().take(room).take_while(|&(at, _)| span.start + at < span.end).count();
        let marks = mark.to_string().repeat(marked.max(1));
        format!("{number:width$} | {shown}\n{:width$} | {:indent$}{marks}", "", "")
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
    match near.map(|name| (edits_between(given, name), name)).min() {
        Some((edits, name)) if edits <= most => format!("did you mean `{name}`?"),
        _ => otherwise.to_owned(),
    }
}

/// Case is free. The library builds without the game's dependencies, so `strsim` is not to hand.
fn edits_between(one: &str, other: &str) -> usize {
    let mut row: Vec<usize> = (0..=other.len()).collect();
    for ours in one.bytes() {
        let mut diagonal = row[0];
        row[0] += 1;
        for (at, theirs) in other.bytes().enumerate() {
            let replaced = diagonal + usize::from(!ours.eq_ignore_ascii_case(&theirs));
            diagonal = row[at + 1];
            row[at + 1] = replaced.min(row[at] + 1).min(diagonal + 1);
        }
    }
    row[other.len()]
}
