//! The constants in the source, against the manual's table and against the trials.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Each keeps its own limits, as constants that are visible outside their file and begin with one of the prefixes.
const LIBRARIES: [&str; 3] = ["src/runtime/cascade", "src/runtime/checkpoint", "src/runtime/stm"];
const PREFIXES: [&str; 2] = ["MAX_", "MOST_"];
const UNITS: [(&str, f64); 4] =
    [("KiB", 1024.0), ("MiB", 1_048_576.0), ("GiB", 1_073_741_824.0), ("ms", 0.001)];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn sources(folder: &Path) -> Vec<(PathBuf, String)> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| match path.extension() {
        _ if path.is_dir() => sources(&path),
        Some(extension) if extension == "rs" => vec![(path.clone(), std::fs::read_to_string(path).unwrap())],
        _ => Vec::new(),
    };
    paths.flat_map(read).collect()
}

/// Each limit's name, with its numbers in bytes or seconds.
fn constants() -> BTreeMap<String, Vec<f64>> {
    let mut found = BTreeMap::new();
    for (path, text) in sources(&root().join("src")) {
        let is_library = LIBRARIES.iter().any(|library| path.starts_with(root().join(library)));
        for line in text.lines().map(str::trim).filter(|line| line.starts_with("pub")) {
            let Some((name, rest)) = line.split_once(" const ").and_then(|(_, rest)| rest.split_once(": "))
            else {
                continue;
            };
            if path.ends_with("limits.rs") || is_library && PREFIXES.iter().any(|it| name.starts_with(it)) {
                let numbers = numbers_in_code(rest.split_once(" = ").expect("a limit fits one line").1);
                assert_eq!(found.insert(name.to_owned(), numbers), None, "two limits are called {name}");
            }
        }
    }
    found
}

fn numbers_in_code(value: &str) -> Vec<f64> {
    let number = |part: &str| {
        let digits = |text: &str| -> f64 {
            let literal = text.trim_matches([')', ';', ' ']).rsplit('(').next().unwrap().replace('_', "");
            literal.parse().unwrap_or_else(|_| panic!("`{value}` is not made of plain numbers"))
        };
        match part.split_once("<<") {
            Some((base, bits)) => digits(base) * digits(bits).exp2(),
            None if part.contains("from_millis") => digits(part) * 0.001,
            None => digits(part),
        }
    };
    value.replace("..=", ",").split(',').map(number).collect()
}

fn numbers_in_words(cell: &str) -> Vec<f64> {
    let words: Vec<String> = cell.split_whitespace().map(|word| word.replace([',', ';'], "")).collect();
    let number = |(index, word): (usize, &String)| {
        let power = word.strip_prefix("2<sup>").and_then(|rest| rest.strip_suffix("</sup>"));
        let number = power.map_or(word.parse(), |bits| bits.parse().map(f64::exp2)).ok()?;
        let unit = UNITS.iter().find(|unit| words.get(index + 1).is_some_and(|next| next == unit.0));
        Some(number * unit.map_or(1.0, |unit| unit.1))
    };
    words.iter().enumerate().filter_map(number).collect()
}

/// The rows that have a constant in their last cell, with the numbers in their second.
fn rows() -> Vec<(String, Vec<f64>)> {
    let manual = std::fs::read_to_string(root().join("docs/limits.md")).unwrap();
    let row = |line: &str| match line.split('|').map(str::trim).collect::<Vec<_>>()[..] {
        ["", _, limit, _, constant, ""] if constant.starts_with('`') => {
            Some((constant.trim_matches('`').rsplit("::").next()?.to_owned(), numbers_in_words(limit)))
        }
        _ => None,
    };
    manual.lines().filter_map(row).collect()
}

/// The names in a comment that begins with `Tries`, right above a test.
fn tried_in(text: &str) -> impl Iterator<Item = &str> {
    text.split("/// Tries ").skip(1).flat_map(|rest| {
        let (comment, attribute) = rest.split_once("#[").unwrap_or_default();
        let is_above_test =
            comment.lines().skip(1).all(|line| line.trim().is_empty() || line.contains("///"))
                && attribute.lines().next().is_some_and(|line| line.contains("test"));
        comment.split('`').skip(1).step_by(2).filter(move |_| is_above_test)
    })
}

#[test]
fn the_manual_has_every_limit_once_and_at_its_value() {
    let (mut constants, mut wrong) = (constants(), Vec::new());
    assert!(constants.contains_key("PLAYERS") && constants.contains_key("MOST_WORKERS"));
    for (name, stated) in rows() {
        match constants.remove(&name) {
            Some(value) if value == stated => {}
            Some(value) => wrong.push(format!("{name} is {value:?}, not {stated:?}")),
            None => wrong.push(format!("{name} is there twice, or is no limit")),
        }
    }
    wrong.extend(constants.into_keys().map(|name| format!("{name} is missing")));
    assert!(wrong.is_empty(), "in docs/limits.md:\n{}", wrong.join("\n"));
}

#[test]
fn every_limit_has_a_trial() {
    let sources = [sources(&root().join("src")), sources(&root().join("tests"))].concat();
    let tried: BTreeSet<&str> =
        sources.iter().flat_map(|(_, text)| tried_in(text)).chain(super::TRIED.concat()).collect();
    let untried: Vec<String> =
        constants().into_keys().filter(|name| !tried.contains(name.as_str())).collect();
    assert!(untried.is_empty(), "no test tries {}", untried.join(", "));
}
