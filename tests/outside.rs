//! The crates under `examples`, built and run by Cargo as anyone else's would be.

use std::fs;
use std::path::Path;
use std::process::Command;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Gives what it prints. A copy is built, with this project's versions of its dependencies.
fn run(name: &str) -> String {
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
        .args(["run", "--offline", "--quiet", "--example", name])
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
