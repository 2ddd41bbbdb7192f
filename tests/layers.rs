//! The layering that `docs/architecture.md` describes, checked against the paths in the sources.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// Each module of the crate, and the others that it may name. Each follows all that it names.
const LAYERS: &[(&str, &str)] = &[
    ("runtime::primitives", ""),
    ("runtime::simulator", "primitives"),
    ("runtime::stm", "primitives"),
    ("runtime::checkpoint", "primitives"),
    ("runtime::cascade", "primitives"),
    ("runtime::simq", "primitives"),
    ("engine::config", "simulator"),
    ("engine::world", ""),
    ("engine::edit", "world"),
    ("engine::game", "world"),
    ("engine::probe", "world"),
    ("engine::balance", "world game probe"),
    ("engine::sync", "world game probe stm"),
    ("engine::server", "world edit game probe sync balance stm cascade simq simulator"),
    ("services::formats", "world edit probe sync server"),
    ("services::picture", "world probe"),
    ("services::script", "formats simulator"),
    ("services::persist", "world edit game probe server formats script checkpoint"),
    ("services::net", "world game probe server formats"),
    ("services::scene", "world edit game probe server formats picture script simq"),
    ("app::simulation", "probe sync server formats script"),
    ("app::live", "probe server"),
    ("app::learn", "world game probe sync server formats picture script simulator"),
    ("app::lab", ALL_ABOVE),
    ("app::ui", ALL_ABOVE),
    ("app::cli", ALL_ABOVE),
];
const ALL_ABOVE: &str = "*";
/// Open to every room outside `runtime`.
const COMMON: [&str; 4] = ["limits", "error", "engine::config", "runtime::primitives"];
/// Rooms in which no two files may import each other, however long the way round.
const WITHOUT_CIRCLES: [&str; 3] = ["runtime", "engine", "app/cli"];

fn sources(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| sources(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|end| end == "rs").then_some(path)),
    }
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// Each module outside the tests, as its path from the crate's root and its code without comments.
fn modules() -> BTreeMap<Vec<String>, String> {
    let read = |path: PathBuf| {
        let within = path.strip_prefix(root()).unwrap().with_extension("");
        let parts = within.iter().map(|part| part.to_str().unwrap().to_owned()).filter(|part| part != "mod");
        let text = fs::read_to_string(&path).unwrap();
        let lines = text.lines().take_while(|line| !(line.starts_with("mod ") && line.ends_with('{')));
        (
            parts.collect::<Vec<_>>(),
            lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n"),
        )
    };
    let is_test = |part: &String| ["tests", "soak"].contains(&part.as_str());
    sources(root())
        .into_iter()
        .map(read)
        .filter(|(path, _)| path.len() > 1 && !path.iter().any(is_test))
        .collect()
}

/// Every path that the code begins with `crate` or `super`, from the crate's root.
fn paths_named(code: &str, module: &[String]) -> BTreeSet<Vec<String>> {
    let mut paths = BTreeSet::new();
    for (start, _) in code.match_indices("crate::").chain(code.match_indices("super::")) {
        if code[..start].ends_with([':', '$']) {
            continue;
        }
        let (mut base, mut rest) = (module.to_vec(), &code[start..]);
        if let Some(after) = rest.strip_prefix("crate::") {
            (base, rest) = (Vec::new(), after);
        }
        while let Some(after) = rest.strip_prefix("super::") {
            base.pop();
            rest = after;
        }
        let end = rest.find(|it: char| !it.is_alphanumeric() && !"_:".contains(it)).unwrap_or(rest.len());
        base.extend(rest[..end].split("::").filter(|part| !part.is_empty()).map(String::from));
        match rest[end..].strip_prefix('{') {
            Some(list) => {
                let names = list[..list.find('}').unwrap()]
                    .split(',')
                    .filter_map(|it| it.trim().split([':', ' ']).next());
                paths.extend(
                    names.filter(|name| !name.is_empty()).map(|name| [&base[..], &[name.into()]].concat()),
                );
            }
            None => drop(paths.insert(base)),
        }
    }
    paths
}

/// A room is a folder of a wing, and a file at the root stands for itself.
fn room_of(path: &[String]) -> String {
    path[..if root().join(&path[0]).is_dir() { 2.min(path.len()) } else { 1 }].join("::")
}

fn may_name(room: &str, other: &str) -> bool {
    let row = LAYERS.iter().position(|layer| layer.0 == room);
    let row = row.unwrap_or_else(|| panic!("`{room}` needs a row in LAYERS"));
    let is_listed = |name: &str| other.split_once("::").is_some_and(|(_, other)| other == name);
    let is_above = LAYERS[..row].iter().any(|layer| layer.0 == other);
    room == other
        || is_above && (LAYERS[row].1 == ALL_ABOVE || LAYERS[row].1.split(' ').any(is_listed))
        || COMMON.contains(&other) && !room.starts_with("runtime")
}

#[test]
fn every_room_keeps_to_its_layer() {
    let mut breaches = BTreeSet::new();
    for (module, code) in modules() {
        let named = paths_named(&code, &module).into_iter().map(|path| room_of(&path));
        let forbidden = named.filter(|other| !may_name(&room_of(&module), other));
        breaches.extend(forbidden.map(|other| format!("{} names {other}", module.join("::"))));
    }
    assert!(breaches.is_empty(), "{breaches:#?}");
}

#[test]
fn the_concurrent_code_takes_its_atomics_and_its_clock_from_the_primitives() {
    for (module, code) in modules() {
        if ["runtime::stm", "engine::sync", "engine::world"].contains(&room_of(&module).as_str()) {
            let own = ["std::sync::atomic", "std::time::Instant", "spin_loop", "yield_now"];
            assert_eq!(own.iter().find(|name| code.contains(*name)), None, "{module:?}");
        }
    }
}

/// A file may use what its parent module declares. It is siblings and cousins that must not need each other.
#[test]
fn no_files_import_each_other_in_a_circle() {
    let modules = modules();
    let file_of = |path: Vec<String>| {
        (1..=path.len()).rev().find_map(|length| modules.get_key_value(&path[..length])).map(|it| it.0)
    };
    let mut imports: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (module, code) in &modules {
        // Code that CDML generates calls back into its host, by design.
        if module[module.len() - 1] != "translated"
            && WITHOUT_CIRCLES.iter().any(|folder| module.join("/").starts_with(folder))
        {
            let named = paths_named(code, module).into_iter().filter_map(file_of);
            imports.insert(
                module,
                named.filter(|other| !module.starts_with(other) && !other.starts_with(module)).collect(),
            );
        }
    }
    // What imports nothing that is left, or is imported by nothing, is in no circle.
    loop {
        let before = imports.clone();
        imports.retain(|module, named| {
            named.retain(|other| before.contains_key(other));
            !named.is_empty() && before.values().any(|named| named.contains(module))
        });
        if imports == before {
            break;
        }
    }
    let line = |(module, named): (&&Vec<String>, &BTreeSet<&Vec<String>>)| {
        format!(
            "{} imports {}",
            module.join("::"),
            Vec::from_iter(named.iter().map(|it| it[it.len() - 1].as_str())).join(" ")
        )
    };
    assert!(imports.is_empty(), "{:#?}", Vec::from_iter(imports.iter().map(line)));
}

#[test]
fn the_checks_see_every_way_to_name_a_module() {
    let module = ["engine", "sync", "locks"].map(String::from);
    let code =
        "use crate::app::{lab, ui::App};\nuse super::super::server::Server;\nfn f() { crate::limits::X; }";
    let rooms: Vec<_> = paths_named(code, &module).iter().map(|path| room_of(path)).collect();
    assert_eq!(rooms, ["app::lab", "app::ui", "engine::server", "limits"]);
    assert!(may_name("engine::sync", "runtime::stm") && may_name("app::ui", "app::lab"));
    assert!(
        !may_name("services::net", "services::persist")
            && !may_name("runtime::stm", "error")
            && !may_name("app::lab", "app::ui")
    );
}
