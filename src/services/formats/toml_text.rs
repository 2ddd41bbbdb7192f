//! What the readers of TOML share: a limit on size, and refusals by line.

use super::fault::{Fault, Parsed, quoted, without_type_names};
use super::text::{check_marks, line_at, stray_mark};
use crate::limits;
use toml::Spanned;
use toml::de::DeTable;

pub fn parse_toml(text: &str) -> Parsed<Spanned<DeTable<'_>>> {
    check_marks(text, b",=[{\n", limits::MAP_FILE_ITEMS, "lines and values")?;
    DeTable::parse(text).map_err(|error| syntax_fault(text, &error))
}

/// What is wrong with a table's keys or values.
pub fn toml_fault(text: &str, error: &toml::de::Error) -> Fault {
    Fault {
        line: error.span().map(|span| line_at(text.trim_end(), span.start)),
        cause: without_type_names(error.message()),
    }
}

fn syntax_fault(text: &str, error: &toml::de::Error) -> Fault {
    let Some(span) = error.span() else { return Fault::new(error.message()) };
    let line = line_at(text.trim_end(), span.start);
    let written = text.lines().nth(line - 1).unwrap_or_default().trim();
    if let Some(stray) = stray_mark(text.lines().nth(line - 1).unwrap_or_default()) {
        return Fault::at(line, format!("{} is not TOML. {stray}", quoted(written)));
    }
    let advice = if written.contains('\\') {
        "Put a path with backslashes in single quotes"
    } else {
        "Lines look like `threads = 2`, `sync = \"locks\"` or `audit = true`"
    };
    Fault::at(line, format!("{} is not TOML: {}. {advice}", quoted(written), error.message()))
}
