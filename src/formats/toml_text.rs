//! What the readers of TOML share: text that a word processor has touched, and refusals by line.

use super::fault::{Fault, Parsed, quoted, without_type_names};
use super::text::{check_marks, line_at, plainly_typed};
use crate::limits;
use toml::Spanned;
use toml::de::DeTable;

/// Hands `read` the text's table, and the text that its spans count in.
pub fn with_toml<T>(text: &str, read: impl FnOnce(&str, Spanned<DeTable>) -> Parsed<T>) -> Parsed<T> {
    check_marks(text, b",=[{\n", limits::MAP_FILE_ITEMS, "lines and values")?;
    match DeTable::parse(text) {
        Ok(table) => read(text, table),
        Err(error) => {
            let plain = plainly_typed(text);
            read(&plain, DeTable::parse(&plain).map_err(|_| syntax_fault(text, &error))?)
        }
    }
}

/// What is wrong with a table's keys or values.
pub fn toml_fault(text: &str, error: &toml::de::Error) -> Fault {
    Fault {
        line: error.span().map(|span| line_at(text.trim_end(), span.start)),
        cause: without_type_names(error.message()),
    }
}

pub fn syntax_fault(text: &str, error: &toml::de::Error) -> Fault {
    let Some(span) = error.span() else { return Fault::new(error.message()) };
    let line = line_at(text.trim_end(), span.start);
    let written = text.lines().nth(line - 1).unwrap_or_default().trim();
    let advice = if written.contains('\\') {
        "Put a path with backslashes in single quotes"
    } else {
        "Lines look like `threads = 2`, `sync = \"locks\"` or `audit = true`"
    };
    Fault::at(line, format!("{} is not TOML: {}. {advice}", quoted(written), error.message()))
}
