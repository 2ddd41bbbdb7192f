//! Splits CDML into tokens. The braces after the word `rust` and all between them are one token.

use super::diagnostic::{Checked, Span, refuse};
use super::{embedded, limits};

/// The longer before the shorter.
const SYMBOLS: [&str; 34] = [
    "<<", "<=", ">=", "==", "!=", "=>", "&&", "||", "+=", "-=", "*=", "/=", "%=", "..", "(", ")", "[", "]",
    "{", "}", "<", ">", "=", "+", "-", "*", "/", "%", "!", "?", ":", ";", ",", ".",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    Number,
    Symbol,
    Rust,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Span,
}

/// The last token is `End`.
pub fn tokens(text: &str) -> Checked<Vec<Token<'_>>> {
    let (mut tokens, mut start, mut expects_rust) = (Vec::<Token>::new(), 0, false);
    loop {
        start = skip_blanks(text, start)?;
        let rest = &text[start..];
        let here = |length: usize| Span { start, end: start + length };
        let Some(first) = rest.chars().next() else {
            let end = tokens.last().map_or(0, |last| last.span.end);
            tokens.push(Token { kind: TokenKind::End, text: "", span: Span { start: end, end } });
            return Ok(tokens);
        };
        let (kind, length) = if first == '{' && std::mem::take(&mut expects_rust) {
            let Some(length) = embedded::block_length(rest) else {
                return refuse(here(1), "this block of Rust never ends", "close it with `}`");
            };
            (TokenKind::Rust, length)
        } else if first.is_ascii_digit() {
            (TokenKind::Number, number_length(rest))
        } else if first.is_ascii_alphabetic() {
            (TokenKind::Word, word_length(rest))
        } else if let Some(symbol) = SYMBOLS.iter().find(|&symbol| rest.starts_with(symbol)) {
            (TokenKind::Symbol, symbol.len())
        } else {
            let message = format!("`{}` has no meaning in CDML", first.escape_default());
            return refuse(here(first.len_utf8()), message, "a name begins with a letter from A to Z");
        };
        if kind != TokenKind::Rust && length > limits::NAME_LETTERS {
            let message = format!("this is longer than the limit of {} letters", limits::NAME_LETTERS);
            return refuse(here(length), message, "shorten it");
        }
        expects_rust |= &rest[..length] == "rust";
        tokens.push(Token { kind, text: &rest[..length], span: here(length) });
        start += length;
    }
}

/// Passes white space and comments.
fn skip_blanks(text: &str, mut at: usize) -> Checked<usize> {
    loop {
        let rest = text[at..].trim_start();
        at = text.len() - rest.len();
        if rest.starts_with("//") {
            at += rest.find('\n').unwrap_or(rest.len());
        } else if let Some(comment) = rest.strip_prefix("/*") {
            let Some(length) = comment.find("*/") else {
                return refuse(
                    Span { start: at, end: at + 2 },
                    "this comment never ends",
                    "close it with `*/`",
                );
            };
            at += length + 4;
        } else {
            return Ok(at);
        }
    }
}

fn word_length(text: &str) -> usize {
    text.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(text.len())
}

/// A point belongs to the number only before a digit, so that `0..n` is a range.
fn number_length(text: &str) -> usize {
    let whole = word_length(text);
    match text.as_bytes()[whole..] {
        [b'.', b'0'..=b'9', ..] => whole + 1 + word_length(&text[whole + 1..]),
        _ => whole,
    }
}
