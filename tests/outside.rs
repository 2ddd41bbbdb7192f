//! The crates under `examples`, built and run by Cargo as anyone else's would be.

use std::fs;
use std::path::Path;
use std::process::Command;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn run(name: &str) -> String {
    cargo("run", name, &[])
}

/// Gives what it prints. A copy is built, with this project's versions of its dependencies.
fn cargo(command: &str, name: &str, arguments: &[&str]) -> String {
    let (example, work) =
        (Path::new(ROOT).join("examples").join(name), Path::new(env!("CARGO_TARGET_TMPDIR")));
    let copy = work.join(name);
    for folder in ["", "src"] {
        fs::create_dir_all(copy.join(folder)).unwrap();
        for file in
            fs::read_dir(example.join(folder)).unwrap().map(Result::unwrap).filter(|it| it.path().is_file())
        {
            fs::copy(file.path(), copy.join(folder).join(file.file_name())).unwrap();
        }
    }
    let manifest =
        fs::read_to_string(copy.join("Cargo.toml")).unwrap().replace("\"../..\"", &format!("'{ROOT}'"));
    fs::write(copy.join("Cargo.toml"), manifest + "\n[workspace]\n[profile.dev]\ndebug = false\n").unwrap();
    fs::copy(Path::new(ROOT).join("Cargo.lock"), copy.join("Cargo.lock")).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args([command, "--offline", "--quiet", "--example", name, "--"])
        .args(arguments)
        .current_dir(copy)
        .env("CARGO_TARGET_DIR", work.join("outside-target"));
    let output = cargo.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn another_crate_uses_the_three_libraries_and_a_run() {
    assert_eq!(run("outside").trim_end(), "3000 actions, 1 world");
}

#[test]
fn another_crate_translates_cdml_in_its_build_script() {
    assert!(run("cdml-build").trim_end().ends_with("hunting"));
}

#[test]
fn another_crates_plug_ins_are_audited_run_and_saved_and_their_save_opens_without_them() {
    assert!(cargo("test", "plugins", &[]).contains("1 passed"));
    let program = |line: String| cargo("run", "plugins", &Vec::from_iter(line.split('|')));
    assert!(program("run|--help".into()).contains("--versions-cell"));
    let folder = tempfile::tempdir().unwrap();
    let world = folder.path().join("world").display().to_string();
    let flags =
        "--sync|versions|--versions-cell|8|--balancer|columns|--players|100|--simulate|laptop|--audit";
    let report: serde_json::Value =
        serde_json::from_str(&program(format!("run|{flags}|--frames|3|--json|--save|{world}"))).unwrap();
    assert!(
        report["counters"]["keys_locked"].as_u64() > Some(0) && report["audit"]["ok"] == true,
        "{report}"
    );
    assert_eq!([&report["config"]["versions_cell"], &report["config"]["columns_width"]], [8, 128]);

    let ours = Command::new(env!("CARGO_BIN_EXE_synquake"))
        .args(["run", "--json", "--frames", "3", "--resume", &world])
        .output()
        .unwrap();
    let (said, resumed) = (
        String::from_utf8_lossy(&ours.stderr),
        serde_json::from_slice::<serde_json::Value>(&ours.stdout).unwrap(),
    );
    assert!(said.contains("`versions`, a plug-in") && said.contains("`columns`, a plug-in"), "{said}");
    assert!(resumed["world_hash"] == report["world_hash"] && resumed["build"] != report["build"]);
}

#[test]
fn the_manual_shows_the_example_plug_ins_and_the_rivals_use_the_public_api_alone() {
    let read = |path: &str| fs::read_to_string(Path::new(ROOT).join(path)).unwrap();
    for file in ["main", "columns", "versions"] {
        assert!(
            read("docs/extending.md").contains(&read(&format!("examples/plugins/src/{file}.rs"))),
            "{file}"
        );
    }
    for file in ["aria", "block_stm", "norec", "tictoc", "wound_wait"] {
        let text = read(&format!("src/engine/sync/rivals/{file}.rs"));
        assert!(
            ["crate::", "super::", "unsafe", "std::sync"].iter().all(|private| !text.contains(private)),
            "{file}"
        );
    }
}

/// `cargo install --git` searches the whole repository, and stops if two crates have a binary.
#[test]
fn only_the_product_has_a_binary_to_install() {
    let has_binary = |folder: &Path| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["metadata", "--offline", "--no-deps", "--format-version=1"]).current_dir(folder);
        let output = cargo.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).contains(r#""kind":["bin"]"#)
    };
    assert!(has_binary(Path::new(ROOT)));
    for example in fs::read_dir(Path::new(ROOT).join("examples")).unwrap() {
        let folder = example.unwrap().path();
        assert!(!folder.join("Cargo.toml").exists() || !has_binary(&folder), "{}", folder.display());
    }
}
