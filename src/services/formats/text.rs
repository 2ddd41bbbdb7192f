//! Text files as people save them: UTF-8, or UTF-16 with its byte order mark, with any line ending.

use super::fault::{Fault, Parsed, quoted};
use crate::error::{Error, Result};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

/// A whole file of at most `limit` bytes.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let unreadable = |error| Error::unusable(path, &error);
    let too_large =
        || Error::file(path, None, format!("the file is larger than the limit of {}", size(limit)));
    let file = File::open(path).map_err(unreadable)?;
    let length = file.metadata().map_err(unreadable)?.len();
    if length > limit {
        return Err(too_large());
    }
    // A pipe or a device reports no length, and may never end.
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

/// A text file of at most `limit` bytes, with `\n` for every line ending.
pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    decode(&read_bytes(path, limit)?).map_err(|fault| fault.in_file(path))
}

pub fn decode(bytes: &[u8]) -> Parsed<String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        return Err(Fault::new("this is not a text file. If it is meant to be one, save it as UTF-8"));
    }
    if is_malformed {
        let before = with_plain_line_endings(text.split('\u{fffd}').next().unwrap_or_default());
        return Err(Fault::at(
            line_at(&before, before.len()),
            "the file has another encoding: save it as UTF-8",
        ));
    }
    // DOS editors end a file with Ctrl-Z.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    Ok(with_plain_line_endings(text))
}

/// In one pass, since the text may be very long. A file that was converted twice has `\r\r\n`.
fn with_plain_line_endings(mut rest: &str) -> String {
    let mut plain = String::with_capacity(rest.len());
    while let Some((line, after)) = rest.split_once('\r') {
        plain.extend([line, "\n"]);
        rest = after.strip_prefix("\r\n").or(after.strip_prefix('\n')).unwrap_or(after);
    }
    plain + rest
}

/// Names what a word processor or a web page has left in a line that cannot be read. It is hard to see.
pub fn stray_mark(line: &str) -> Option<String> {
    if line.trim_start().starts_with("```") {
        return Some("``` is Markdown's fence: delete the line".into());
    }
    line.chars().find_map(|mark| {
        let (what, plain) = match mark {
            '“' | '”' | '„' => ("a typographic quote", "\""),
            '‘' | '’' => ("a typographic quote", "'"),
            '–' | '—' | '−' => ("a typographic dash", "-"),
            '\u{a0}' | '\u{202f}' | '\u{200b}' => ("an invisible character", "a plain space"),
            _ => return None,
        };
        Some(format!("`{mark}` (U+{:04X}) is {what}: type {plain} in its place", u32::from(mark)))
    })
}

/// Refuses a text with more than `most` of these bytes, before a parser builds something for each.
pub fn check_marks(text: &str, marks: &[u8], most: usize, what: &str) -> Parsed<()> {
    let mut is_mark = [false; 256];
    marks.iter().for_each(|&mark| is_mark[usize::from(mark)] = true);
    match text.bytes().enumerate().filter(|&(_, byte)| is_mark[usize::from(byte)]).nth(most) {
        Some((offset, _)) => {
            Err(Fault::at(line_at(text, offset), format!("there are more than {most} {what}")))
        }
        None => Ok(()),
    }
}

/// The lines that are not blank, trimmed, each with its number.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
}

/// What stands before a `#`. A spreadsheet's error starts no comment, or its row would be lost unseen.
pub fn without_comment(line: &str) -> &str {
    const ERRORS: [&str; 8] = ["#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#SPILL!", "#VALUE!"];
    let is_comment = |&at: &usize| !ERRORS.iter().any(|error| line[at..].starts_with(error));
    &line[..line.match_indices('#').map(|(at, _)| at).find(is_comment).unwrap_or(line.len())]
}

/// The number of the line that holds the byte at `offset`.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// Finds the lines of many places in a long text, by counting on from the last that was asked for.
pub struct LineCounter<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
}

impl<'a> LineCounter<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0, line: 1 }
    }

    pub fn line_at(&mut self, offset: usize) -> usize {
        let between = &self.text.as_bytes()[self.offset.min(offset)..self.offset.max(offset)];
        let ends = between.iter().filter(|&&byte| byte == b'\n').count();
        self.line = if offset < self.offset { self.line - ends } else { self.line + ends };
        self.offset = offset;
        self.line
    }
}

/// Scripts write 2 as `2.0`.
pub fn whole_number<T: FromStr>(line: usize, what: &str, word: &str) -> Parsed<T> {
    word.strip_suffix(".0").unwrap_or(word).parse().map_err(|_| {
        let is_huge = !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit());
        let cause = if is_huge { "is too large" } else { "is not a whole number from 0" };
        Fault::at(line, format!("{what} {} {cause}", quoted(word)))
    })
}

fn size(bytes: u64) -> String {
    if bytes >= 1 << 20 { format!("{} MiB", bytes >> 20) } else { format!("{} KiB", bytes >> 10) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(bytes).collect()
    }

    #[test]
    fn every_encoding_and_line_ending_reads_the_same() {
        let forms: [Vec<u8>; 6] = [
            "a\r\r\nîle\r\r\n".into(),
            "a\r\nîle\r\n".into(),
            "a\rîle\r".into(),
            "\u{feff}a\nîle\n\u{1a}".into(),
            utf16("\u{feff}a\r\nîle\r\n", u16::to_le_bytes),
            utf16("\u{feff}a\nîle\n", u16::to_be_bytes),
        ];
        for form in forms {
            assert_eq!(decode(&form).unwrap(), "a\nîle\n", "{form:?}");
        }
    }

    #[test]
    fn any_other_encoding_is_refused_at_its_first_strange_line() {
        use encoding_rs::{SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
        for (encoding, name) in [(WINDOWS_1252, "île"), (WINDOWS_1251, "Крепость"), (SHIFT_JIS, "迷路")]
        {
            let fault = decode(&encoding.encode(&format!("a\rb\r\n{name}\n")).0).unwrap_err();
            assert!(fault.line == Some(3) && fault.cause.ends_with("save it as UTF-8"), "{name}: {fault:?}");
        }
        let without_mark = decode(&utf16("a\nb\n", u16::to_le_bytes)).unwrap_err();
        assert!(without_mark.cause.ends_with("save it as UTF-8"));
    }

    #[test]
    fn a_file_past_its_limit_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("big");
        std::fs::write(&path, [b'.'; 2049]).unwrap();
        assert!(read_bytes(&path, 2048).unwrap_err().to_string().ends_with("the limit of 2 KiB"));
        assert_eq!(read_bytes(&path, 2049).unwrap().len(), 2049);
    }
}
