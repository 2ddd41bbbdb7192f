//! Programs that are as large as is allowed, and larger.

use super::Program;
use crate::runtime::cascade::cdml::limits::*;

fn numbered(count: usize, each: &str) -> String {
    (0..count).map(|number| each.replace('#', &number.to_string())).collect()
}

fn in_body(statements: &[&str]) -> String {
    format!("int n; task t() modifies: n {{ {} }}", statements.concat())
}

#[track_caller]
fn assert_past_limit(source: &str) {
    let error = Program::check("t.cdml", source).unwrap_err().to_string();
    assert!(error.contains("limit of") && error.len() < 600, "{error}");
}

/// Tries `SOURCE_BYTES`, `NAME_LETTERS`, `NESTING`, `EXPRESSION_HEIGHT`, `FIELDS`, `TRANSFORMATIONS`, `DECLARATIONS`, `STATE_VARIABLES`, `LINKS` and `LIST_ENTRIES`.
#[test]
fn a_program_at_a_limit_translates_and_one_just_past_it_is_refused() {
    type OfSize = fn(usize) -> String;
    let programs: [(usize, OfSize); 11] = [
        (SOURCE_BYTES, |n| " ".repeat(n)),
        (NAME_LETTERS, |n| format!("int {};", "x".repeat(n))),
        (NESTING, |n| {
            in_body(&[&"if (true) {".repeat(n - 2), "n = 1", &"+n".repeat(99), ";", &"}".repeat(n - 2)])
        }),
        (EXPRESSION_HEIGHT, |n| in_body(&["n = n", &"+n".repeat(n - 1), ";"])),
        (FIELDS, |n| format!("struct S {{ {} }}", numbered(n, "int f#;"))),
        (TRANSFORMATIONS, |n| numbered(n, "task t#() { }")),
        (DECLARATIONS, |n| numbered(n, "const int C# = 1;")),
        (STATE_VARIABLES, |n| numbered(n, "int s#;")),
        (LINKS, |n| format!("{} task u() views: n {} {{ }}", in_body(&[]), "< t ".repeat(n))),
        (LIST_ENTRIES, |n| in_body(&[&numbered(n, "int x#;")])),
        (LIST_ENTRIES, |n| format!("int f(int y{}) {{ return 0; }}", numbered(n - 1, ", int x#"))),
    ];
    for (limit, program) in programs {
        assert!(Program::check("t.cdml", &program(limit)).unwrap().to_rust().contains("pub fn graph()"));
        assert_past_limit(&program(limit + 1));
    }
}

#[test]
fn no_kind_of_nesting_overflows_the_stack() {
    for opening in ["(", "-", "1+", "n[", "abs(", "true ? 1 : "] {
        assert_past_limit(&in_body(&["n = ", &opening.repeat(20_000)]));
    }
    assert_past_limit(&in_body(&["n = n", &".a".repeat(20_000)]));
    for opening in ["if (true) {", "while (true) {", "if (true) { } else "] {
        assert_past_limit(&in_body(&[&opening.repeat(20_000)]));
    }
}
