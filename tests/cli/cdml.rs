//! `cdml check`, `translate` and `graph`.

use crate::sandbox::{Sandbox, messages};

const AGING: &str =
    "int[] lives;\niterator age ( int[] lives as life )\n    modifies: lives\n{ life -= 1; }\n";

#[test]
fn a_program_is_checked_translated_and_drawn() {
    let sandbox = Sandbox::new();
    sandbox.write("age.cdml", AGING);
    assert!(
        messages(&sandbox.call("cdml check age.cdml")).contains("`modifies: lives` is narrowed to `life`")
    );
    assert!(sandbox.done("cdml check age.cdml").starts_with("iterator age\n    modifies: life\n"));
    assert!(sandbox.done("cdml graph age.cdml").starts_with("digraph"));
    sandbox.done("cdml translate age.cdml --out age.rs");
    assert!(sandbox.text("age.rs").contains("pub fn age(life: &mut i32)"));
    assert_eq!(sandbox.text("age.rs"), sandbox.done("cdml translate age.cdml"));
}

#[test]
fn a_faulty_program_is_refused_and_its_old_translation_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("age.cdml", AGING.replace("modifies", "views"));
    sandbox.write("age.rs", "old");
    let output = sandbox.call("cdml translate age.cdml --out age.rs");
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
    assert!(
        messages(&output)
            .contains("--> age.cdml:4:3\n  |\n4 | { life -= 1; }\n  |   ^^^^\n  |\n  = hint: add")
    );
    assert_eq!(sandbox.text("age.rs"), "old");
    sandbox.refused("cdml check missing.cdml", &["missing.cdml"]);
}
