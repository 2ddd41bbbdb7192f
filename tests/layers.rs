//! The layering that `docs/architecture.md` describes, checked against the paths in the sources.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// Each module of the crate, and the others that it may name. Each follows all that it names.
const LAYERS: &[(&str, &str)] = &[
    ("stm", ""),
    ("checkpoint", ""),
    ("cascade", ""),
    ("limits", ""),
    ("error", ""),
    ("config", ""),
    ("world", ""),
    ("edit", "world"),
    ("game", "world"),
    ("probe", "world"),
    ("balance", "world game probe"),
    ("sync", "world game probe stm"),
    ("server", "world edit game probe sync balance stm cascade"),
    ("formats", "world probe"),
    ("picture", "world probe"),
    ("persist", "world edit game probe server formats checkpoint"),
    ("net", "world game probe server persist"),
    ("scene", "world edit game probe server formats picture"),
    ("lab", ALL_ABOVE),
    ("ui", ALL_ABOVE),
    ("cli", ALL_ABOVE),
    ("internals", ALL_ABOVE),
];
const ALL_ABOVE: &str = "*";
const LIBRARIES: [&str; 3] = ["stm", "checkpoint", "cascade"];
/// Open to all but the libraries.
const COMMON: [&str; 3] = ["limits", "error", "config"];
/// Compiled only for tests, which may all use it.
const FOR_TESTS: &str = "fuzz";

fn sources(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| sources(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|end| end == "rs").then_some(path)),
    }
}

/// What a file names at the crate's root, if it lies `depth` modules below that.
fn modules_named(source: &str, depth: usize) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    let code: Vec<&str> = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let (code, to_root) = (code.join("\n"), "super::".repeat(depth));
    // An inline module adds a level, so `super` is not followed in one.
    let outer = code.find("mod tests {").unwrap_or(code.len());
    for (text, prefix) in [(&code[..], "crate::"), (&code[..outer], &to_root)] {
        names.extend(text.split(prefix).skip(1).flat_map(first_segments));
    }
    names
}

/// Of `a::b`, `a`. Of `{a::{b, c}, d}`, `a` and `d`.
fn first_segments(path: &str) -> Vec<String> {
    let word =
        |text: &str| text.trim_start().chars().take_while(|&it| it.is_alphanumeric() || it == '_').collect();
    let Some(list) = path.strip_prefix('{') else { return vec![word(path)] };
    let (mut words, mut nesting): (Vec<String>, _) = (vec![word(list)], 0);
    for (offset, letter) in list.char_indices() {
        match letter {
            '{' => nesting += 1,
            '}' if nesting == 0 => break,
            '}' => nesting -= 1,
            ',' if nesting == 0 => words.push(word(&list[offset + 1..])),
            _ => {}
        }
    }
    words.into_iter().filter(|word| !word.is_empty()).collect()
}

fn may_name(module: &str, other: &str) -> bool {
    let row = LAYERS.iter().position(|layer| layer.0 == module);
    let row = row.unwrap_or_else(|| panic!("`{module}` needs a row in LAYERS"));
    let is_listed = match LAYERS[row].1 {
        ALL_ABOVE => LAYERS[..row].iter().any(|layer| layer.0 == other),
        names => names.split(' ').any(|name| name == other),
    };
    is_listed
        || [module, FOR_TESTS].contains(&other)
        || COMMON.contains(&other) && !LIBRARIES.contains(&module)
}

#[test]
fn every_module_keeps_to_its_layer() {
    let (root, mut breaches) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), Vec::new());
    for path in sources(root.clone()) {
        let within = path.strip_prefix(&root).unwrap().with_extension("");
        let parts: Vec<_> =
            within.iter().map(|part| part.to_str().unwrap()).filter(|&part| part != "mod").collect();
        if !["lib", "main", FOR_TESTS].contains(&parts[0]) {
            let mut named = modules_named(&fs::read_to_string(&path).unwrap(), parts.len());
            named.insert(parts[0].into());
            let is_module = |name: &String| LAYERS.iter().any(|layer| layer.0 == name);
            named.retain(|other| !may_name(parts[0], other) && is_module(other));
            breaches.extend(named.iter().map(|other| format!("{} names `{other}`", path.display())));
        }
    }
    assert!(breaches.is_empty(), "{}", breaches.join("\n"));
}

#[test]
fn the_table_has_no_cycle() {
    for (row, (module, _)) in LAYERS.iter().enumerate() {
        let mut later = LAYERS[row + 1..].iter().filter(|layer| !COMMON.contains(&layer.0));
        assert!(later.all(|layer| !may_name(module, layer.0)), "{module}");
    }
}

#[test]
fn a_module_is_found_however_its_path_is_written() {
    let source = "use crate::{a, b::{x, y},\n c::z,\n};\n// crate::no\nfn f() { crate::d::g(super::no, super::super::e::h) }";
    assert_eq!(Vec::from_iter(modules_named(source, 2)), ["a", "b", "c", "d", "e"]);
    assert!(!may_name("persist", "sync") && !may_name("stm", "error") && !may_name("lab", "ui"));
}
