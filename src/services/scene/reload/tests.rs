use super::*;
use crate::services::scene::rehearsal::{Rehearsal, scene_of};

fn counter(stride: &str) -> String {
    format!(
        "fn on_start() {{ this.count = 0; every(1, \"\") }} fn on_reload() {{ print(this.count) }}\n\
         fn on_timer(name) {{ this.count += {stride}; set(\"count\", this.count) }}"
    )
}

/// Saves a file, and says what came of it.
fn save(scene: &mut Rehearsal, name: &str, text: &str) -> Result<String> {
    std::fs::write(scene.path(name), text).unwrap();
    assert_eq!(scene.reloader.look(&mut scene.runner), [], "it may be half written");
    let [outcome] = scene.reloader.look(&mut scene.runner).try_into().unwrap();
    assert_eq!(scene.reloader.look(&mut scene.runner), [], "it is told once");
    outcome
}

#[test]
fn a_saved_script_keeps_its_state_and_a_broken_save_keeps_the_old_code() {
    let mut scene = Rehearsal::of_script(&counter("1"), "");
    scene.run(4);
    assert!(save(&mut scene, "a.rhai", &counter("100")).unwrap().starts_with("Reloaded"));
    assert_eq!((scene.run(2).get("a", "count"), scene.said()), (Value::Int(203), vec!["3".into()]));

    assert!(matches!(save(&mut scene, "a.rhai", &counter("(")), Err(Error::File { line: Some(2), .. })));
    let mut late = scene.reloader.scene().description.entities[0].clone();
    late.name = "late".into();
    scene.runner.spawn(&late).unwrap();
    assert_eq!([scene.run(2).get("a", "count"), scene.get("late", "count")], [403, 100].map(Value::Int));

    std::fs::remove_file(scene.path("a.rhai")).unwrap();
    scene.reloader.look(&mut scene.runner);
    assert!(scene.reloader.look(&mut scene.runner)[0].is_err());
    assert_eq!(scene.run(1).get("a", "count"), Value::Int(503));
    assert_eq!(save(&mut scene, "a.rhai", &counter("100")), Ok("a.rhai is as it was".into()));
}

#[test]
fn a_script_that_an_error_stopped_starts_again_once_it_is_mended() {
    for broken in ["1 / 0", "(("] {
        let mut scene = Rehearsal::of_script(&counter(broken), "");
        assert_eq!(scene.run(3).faults().len(), 1);
        save(&mut scene, "a.rhai", &counter("7")).unwrap();
        assert_eq!((scene.run(3).get("a", "count"), scene.faults()), (Value::Int(14), vec![]));
    }
}

#[test]
fn a_saved_scene_changes_what_was_edited_and_leaves_the_rest_running() {
    let int = |name: &str, value: i32| format!(r#"<variable name="{name}" type="int" value="{value}"/>"#);
    let entity = |name: &str, contents: &str| format!(r#"<entity name="{name}">{contents}</entity>"#);
    let counting = int("count", 0) + r#"<script file="a.rhai"/>"#;
    let old = [
        entity("a", &(int("x", 1) + counting.as_str())),
        entity("gone", ""),
        entity("b", &counting),
        entity("c", &int("y", 1)),
    ];
    let mut scene = Rehearsal::of_files(&[("s.xml", &scene_of(&old.concat())), ("a.rhai", &counter("1"))]);
    scene.run(5);
    let friend = r#"<variable name="friend" type="entity" value="new"/>"#;
    let new = [
        entity("new", &counting),
        entity("a", &format!("\n{}{counting}{friend}", int("x", 2))),
        entity("b", &int("count", 0)),
        entity("c", r#"<variable name="y" type="text" value="now text"/>"#),
    ]
    .concat();
    assert!(save(&mut scene, "s.xml", &scene_of(&new)).unwrap().ends_with("s.xml"));
    scene.run(3);
    let counts = ["a", "b", "new"].map(|name| scene.get(name, "count"));
    assert_eq!((counts, scene.get("a", "x")), ([7, 4, 2].map(Value::Int), Value::Int(2)));
    assert_eq!(scene.get("a", "friend"), Value::Entity(scene.named("new")[0]));
    assert_eq!((scene.named("gone"), scene.get("c", "y")), (vec![], Value::text("now text")));

    let hash = scene.runner.state_hash();
    for broken in ["<entity>", r#"<aspect kind="fysics"/>"#, r#"<script file="missing.rhai"/>"#] {
        assert!(matches!(
            save(&mut scene, "s.xml", &scene_of(broken)),
            Err(Error::File { line: Some(_), .. })
        ));
        assert_eq!(scene.runner.state_hash(), hash);
    }
    let slower = scene_of(&new).replace("format", r#"rate="5" format"#);
    assert!(save(&mut scene, "s.xml", &slower).unwrap().contains("Restart"));
}
