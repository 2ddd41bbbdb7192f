use super::*;
use proptest::prelude::*;
use std::fs;

/// A scene in `own`, and a secret beside that folder. Each file holds its own path.
fn scene() -> (tempfile::TempDir, Files) {
    let top = tempfile::tempdir().unwrap();
    let own = ["scene.xml", "a.rhai", "deep/b.rhai", "deep/twin.txt", "more/twin.txt", ".keys/secret"];
    let own = own.map(|name| format!("own/{name}"));
    for name in own.iter().map(String::as_str).chain(["secret", "own-too/secret"]) {
        let path = top.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, name).unwrap();
    }
    #[cfg(unix)]
    for (link, target) in [("leak.rhai", "../secret"), ("up", ".."), ("keys", ".keys"), ("alias", "a.rhai")] {
        std::os::unix::fs::symlink(target, top.path().join("own").join(link)).unwrap();
    }
    let files = Files::open(top.path().join("own/scene.xml")).unwrap();
    (top, files)
}

#[test]
fn a_file_is_found_by_path_name_or_type() {
    let (top, files) = scene();
    let absolute = top.path().join("own/deep/b.rhai");
    for wanted in
        [absolute.to_str().unwrap(), "deep/b.rhai", r"deep\b.rhai", "./more/../deep/b.rhai", "b.rhai", "b"]
    {
        let asset = files.load(wanted).unwrap();
        assert_eq!((Path::new(&asset.path), &*asset.bytes), (&*absolute, &b"own/deep/b.rhai"[..]));
    }
    assert_eq!(files.list(".RHAI").unwrap(), ["a.rhai", "deep/b.rhai"]);
    assert_eq!(files.scene().bytes, b"own/scene.xml");
    assert!(files.load("twin.txt").unwrap_err().contains("`deep/twin.txt` or `more/twin.txt`"));
}

#[test]
fn a_file_outside_is_refused_in_the_same_words_as_one_that_is_not_there() {
    let (top, files) = scene();
    let absolute = top.path().join("secret");
    let outside = ["../secret", "../own-too/secret", "leak.rhai", "up/secret", ".keys/secret", "keys/secret"];
    for wanted in outside.into_iter().chain([absolute.to_str().unwrap(), "secret", "../nothing", "", "deep"])
    {
        assert_eq!(files.load(wanted), Err(folder::missing(wanted).to_string()));
    }
}

#[test]
fn no_path_leads_out_of_the_folder() {
    let (_top, files) = scene();
    let parts =
        vec!["..", ".", "", "own", "own-too", "deep", "up", "keys", ".keys", "secret", "leak.rhai", "a.rhai"];
    let paths = prop::collection::vec(prop::sample::select(parts), 1..5);
    let mut found = 0;
    let mut runner = prop::test_runner::TestRunner::deterministic();
    for _ in 0..4000 {
        let path = prop::strategy::ValueTree::current(&paths.new_tree(&mut runner).unwrap()).join("/");
        if let Ok(asset) = files.read(&format!("./{path}")) {
            assert_eq!(asset.bytes, b"own/a.rhai", "{path}");
            found += 1;
        }
    }
    assert!(found > 50);
}

#[test]
fn a_changed_file_is_served_only_once_it_is_accepted() {
    let (top, files) = scene();
    files.read("a").unwrap();
    assert_eq!(files.newer("a.rhai"), Ok(None));
    fs::write(top.path().join("own/a.rhai"), "new").unwrap();
    assert_eq!(files.read("a.rhai").unwrap().bytes, b"own/a.rhai");
    files.accept("a.rhai", files.newer("a.rhai").unwrap().unwrap());
    assert_eq!(files.read("a").unwrap().bytes, b"new");
}

#[cfg(unix)]
#[test]
fn a_link_that_takes_a_served_files_place_is_not_followed_out() {
    let (top, files) = scene();
    files.read("a").unwrap();
    fs::rename(top.path().join("own/leak.rhai"), top.path().join("own/a.rhai")).unwrap();
    assert!(files.newer("a.rhai").is_err());
}

#[test]
fn a_built_in_scene_serves_its_own_files_alone() {
    let files = Files::open("Pile").unwrap();
    assert_eq!(files.scene().path, "pile.xml");
    assert_eq!(files.list("rhai").unwrap(), ["pile.rhai"]);
    assert!(files.read("Cargo.toml").is_err());
    assert!(Files::open("pyle").err().unwrap().to_string().contains("Did you mean `pile`?"));
}
