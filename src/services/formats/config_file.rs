//! A config file: TOML whose keys are the names of flags, with `-` or `_`.
//!
//! ```toml
//! format = 1          # optional
//! sync = "locks"
//! phase_frames = 100
//! audit = true
//! ```
//!
//! The keys may stand under `[options]`. Values come out as the text that would follow the flag, so
//! that one parser judges both.

use super::fault::{Fault, Parsed, quoted};
use super::text::read_text;
use super::toml_text::parse_toml;
use crate::error::Result;
use crate::limits;
use std::path::Path;
use toml::de::{DeTable, DeValue};

const VERSION: &str = "1";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConfigEntry {
    /// As the flag spells it, without its dashes.
    pub name: String,
    /// A list's items are joined with commas.
    pub value: String,
    /// Those items, or the one value.
    pub items: Vec<String>,
    pub is_list: bool,
    pub line: usize,
}

/// The file's entries, in the order of their lines.
pub fn read_config(path: &Path) -> Result<Vec<ConfigEntry>> {
    let text = read_text(path, limits::SMALL_FILE_BYTES)?;
    parse(&text).map_err(|fault| fault.in_file(path))
}

/// The same, and those of each `[[contender]]`, with the line of its heading.
pub fn read_sweep(path: &Path) -> Result<(Vec<ConfigEntry>, Vec<Contender>)> {
    let (text, mut contenders) = (read_text(path, limits::SMALL_FILE_BYTES)?, Vec::new());
    parse_with(&text, Some(&mut contenders))
        .map(|entries| (entries, contenders))
        .map_err(|fault| fault.in_file(path))
}

type Contender = (usize, Vec<ConfigEntry>);

fn parse(text: &str) -> Parsed<Vec<ConfigEntry>> {
    parse_with(text, None)
}

fn parse_with(text: &str, contenders: Option<&mut Vec<Contender>>) -> Parsed<Vec<ConfigEntry>> {
    let mut table = parse_toml(text)?.into_inner();
    if table.keys().any(|key| key.get_ref() == "rows") {
        return Err(Fault::new("this is a map, not a config file: give it with --map"));
    }
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let line_of = |offset| 1 + line_ends.partition_point(|&end| end < offset);
    let is_contender = |key: &&toml::Spanned<toml::de::DeString>| {
        key.get_ref().to_lowercase().trim_end_matches('s') == "contender"
    };
    if let Some((contenders, key)) = contenders.zip(table.keys().find(is_contender).cloned()) {
        let fault =
            || Fault::at(line_of(key.span().start), "each contender has a heading of its own: [[contender]]");
        let value = table.remove(&key).ok_or_else(fault)?;
        for item in value.get_ref().as_array().ok_or_else(fault)? {
            let entries = entries_of(item.get_ref().as_table().ok_or_else(fault)?, &line_of)?;
            contenders.push((line_of(item.span().start), entries));
        }
    }
    entries_of(&table, &line_of)
}

fn entries_of(table: &DeTable, line_of: &dyn Fn(usize) -> usize) -> Parsed<Vec<ConfigEntry>> {
    let mut entries = Vec::new();
    collect(table, line_of, &mut entries)?;
    entries.sort_by(|a, b| (&a.name, a.line).cmp(&(&b.name, b.line)));
    if let Some([first, again]) = entries.windows(2).find(|pair| pair[0].name == pair[1].name) {
        return Err(Fault::at(
            again.line,
            format!("{} was already given on line {}", quoted(&again.name), first.line),
        ));
    }
    if let Some(format) = entries.extract_if(.., |entry| entry.name == "format").next()
        && format.value != VERSION
    {
        let cause = format!("this SynQuake reads format {VERSION}, not {}", quoted(&format.value));
        return Err(Fault::at(format.line, cause));
    }
    entries.sort_by_key(|entry| entry.line);
    Ok(entries)
}

fn collect(table: &DeTable, line_of: &dyn Fn(usize) -> usize, entries: &mut Vec<ConfigEntry>) -> Parsed<()> {
    for (key, value) in table {
        let line = line_of(key.span().start);
        let name = key.get_ref().trim().trim_start_matches('-').to_lowercase().replace('_', "-");
        let value = match value.get_ref() {
            DeValue::Table(inner) if name == "options" => {
                collect(inner, line_of, entries)?;
                continue;
            }
            DeValue::Table(_) => {
                let cause =
                    format!("{} is a table; options stand at the top or under [options]", quoted(&name));
                return Err(Fault::at(line, cause));
            }
            value => value,
        };
        let items: Option<Vec<String>> = match value {
            DeValue::Array(items) => items.iter().map(|item| as_text(item.get_ref())).collect(),
            single => as_text(single).map(|text| vec![text]),
        };
        let cause = || format!("{} takes a word, a number, true or false", quoted(&name));
        let items = items.ok_or_else(|| Fault::at(line, cause()))?;
        entries.push(ConfigEntry { name, value: items.join(","), items, is_list: value.is_array(), line });
    }
    Ok(())
}

fn as_text(value: &DeValue) -> Option<String> {
    match value {
        DeValue::String(text) => Some(text.to_string()),
        DeValue::Boolean(on) => Some(on.to_string()),
        DeValue::Integer(number) => Some(
            i128::from_str_radix(number.as_str(), number.radix())
                .map_or_else(|_| number.to_string(), |number| number.to_string()),
        ),
        // Scripts write 2000.0. But 2.000 may be two or two thousand, so it is left for the option to refuse.
        DeValue::Float(number) => {
            Some(number.as_str().strip_suffix(".0").unwrap_or(number.as_str()).to_owned())
        }
        DeValue::Datetime(_) | DeValue::Array(_) | DeValue::Table(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(text: &str) -> Vec<(String, String)> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        read_config(file.path()).unwrap().into_iter().map(|entry| (entry.name, entry.value)).collect()
    }

    #[test]
    fn typed_forms_read_like_the_clean_one() {
        let clean = values("sync = \"locks\"\nphase-frames = 1000\n");
        assert_eq!(clean, [("sync".into(), "locks".into()), ("phase-frames".into(), "1000".into())]);
        for form in [
            "\u{feff}sync = 'locks'\r\nphase_frames = 1_000",
            "format = 1\n[options]\n\tSync=\"locks\" # rival\n\nPHASE_FRAMES = 0x3e8",
            "sync = \"locks\"\r--phase-frames = \"1000\"",
            "sync = 'locks'\nphase-frames = 1000.0",
        ] {
            assert_eq!(values(form), clean, "{form}");
        }
        assert_eq!(values("map = \"Jo’s.toml\"")[0].1, "Jo’s.toml");
    }

    #[test]
    fn a_word_processors_mark_is_refused_by_line_and_name() {
        for (line, mark) in [("sync = “locks”", "“"), ("sync\u{a0}= 'locks'", "U+00A0"), ("```toml", "`")]
        {
            let error = parse(&format!("seed = 1\n{line}")).unwrap_err();
            assert!(error.line == Some(2) && error.cause.contains(mark), "{error:?}");
        }
    }

    #[test]
    fn a_bad_line_is_refused_by_number() {
        let deep = format!("x = {}", "[".repeat(100_000));
        for bad in [
            "sync = locks",
            "Seed = 2",
            "seed = 2",
            "format = 2",
            "[stm]",
            "x = 2020-01-01",
            "x = [[1]]",
            &deep,
        ] {
            assert_eq!(parse(&format!("seed = 1\n{bad}\n")).unwrap_err().line, Some(2), "{bad}");
        }
    }
}
