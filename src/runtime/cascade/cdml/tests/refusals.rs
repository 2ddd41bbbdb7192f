//! What is wrong within one declaration.

use super::{ALERTNESS, Program, assert_refused, check};

#[test]
fn an_error_shows_its_line_a_caret_and_a_hint() {
    let source = ALERTNESS.replace("views: enemies, disturbanceLevel,", "views: enemies,");
    let expected = "\
error: `distributeAlertness` reads `disturbanceLevel` without declaring it
  --> ai.cdml:45:32
   |
45 |             agent.alertness += disturbanceLevel;
   |                                ^^^^^^^^^^^^^^^^
   |
   = hint: add `views: disturbanceLevel` to its constraints";
    assert_eq!(Program::check("ai.cdml", &source).unwrap_err().to_string(), expected);
}

#[test]
fn an_undeclared_access_is_refused() {
    for (program, words) in [
        ("task t() modifies: m { m = $n; }", "reads `n` without"),
        ("task t() views: n { $n = 1; }", "add `modifies: n`"),
        ("task t() { $ns << 1; }", "add `modifies: ns`"),
        ("task t() { $out << 1; }", "sends on `out` without"),
        ("iterator t(E[] es as e) { $e.a = 1; }", "add `modifies: e`"),
        ("iterator t(E[] es as e) modifies: e { e.a = $es[0].a; }", "add `views: es`"),
        ("iterator t(E[] es as e where $n > 0) { }", "add `views: n`"),
        ("int f() { return $n; }", "add `views: n`"),
        ("int f() views: n { $n = 1; return 1; }", "a function cannot change"),
        ("int f(int[] all) { $all[0] = 1; return 1; }", "what it is lent"),
        ("task t() { rust views: $n { } }", "reads `n` without"),
        ("task t() views: n { rust modifies: $n { } }", "changes `n` without"),
        ("task t() { rust sends: $out { } }", "sends on `out` without"),
        ("sequence t(E[] es as e) modifies: es { $es[0].a = 1; }", "only through `e`"),
    ] {
        assert_refused(program, words);
    }
}

#[test]
fn a_mistyped_flow_is_refused() {
    let ints = "consumer c(int i) { } ";
    for (program, words) in [
        ("task t() sends: out => c { out << $true; }", "sends `bool` on `out`, whose receiver takes `int`"),
        ("consumer d(E e) { } task t() sends: out => c, out => $d { }", "carries `int`, but `d` takes `E`"),
        ("task u() { } task t() sends: out => $u { }", "takes no items"),
        ("task t() sends: $out { }", "leads nowhere"),
        ("task t() sends: out => $C { }", "did you mean `c`?"),
        ("task t() sends: out => c, out => $c { }", "declared twice"),
        ("task t() sends: out => c { } collector $d(int i) { }", "nothing sends to `d`"),
        ("consumer d(int i from es as e) { } task t() sends: out => c, $own => d { }", "has no such element"),
    ] {
        assert_refused(&format!("{ints}{program}"), words);
    }
}

#[test]
fn a_mistyped_value_is_refused() {
    for (statement, words) in [
        ("n = $1.5;", "convert it with `int(...)`"),
        ("if ($n) { }", "compare it"),
        ("n = es[0].$c;", "it has a, b, f"),
        ("n = $n[0];", "not a list"),
        ("n = $es[0].f + 1;", "needs a number"),
        ("n = $2147483648;", "too large"),
        ("n = $2147483647 + 1;", "overflows"),
        ("n = $n / (1 - 1);", "divides by zero"),
        ("n = ns[$-1];", "negative"),
        ("n = $min(1);", "takes 2 arguments, not 1"),
        ("E e = $E(1, 2);", "it is `E(int a, int b, bool f)`"),
        ("$ns = ns;", "a whole `int[]`"),
        ("$ns.length = 1;", "cannot be assigned"),
        ("int $n = 1;", "declared twice"),
        ("int aB; int $a_b;", "same name in Rust"),
        ("$break;", "outside any loop"),
        ("return $1;", "has no result"),
        ("for (int i in ns) { $ns << i; }", "while a loop walks it"),
        ("if (true) { int x; } n = $x;", "no variable `x`"),
        ("n = $t();", "cannot be called"),
    ] {
        assert_refused(&format!("task t() views: es modifies: n, ns {{ {statement} }}"), words);
    }
}

#[test]
fn a_faulty_declaration_is_refused() {
    for (program, words) in [
        ("int $f(int x) { if (x > 0) { return 1; } }", "without a result"),
        ("int f() { return $f(); }", "cannot call itself"),
        ("struct S { $S inner; }", "no type `S`"),
        ("struct $State { }", "reserved"),
        ("const int C = $n;", "cannot depend on `n`"),
        ("iterator t(int[] $es as e) { }", "write `E[] es as e`"),
        ("$iterater t(E[] es as e) { }", "did you mean `iterator`?"),
        ("task t() $view: n { }", "did you mean `views`?"),
        ("task t() views: es$.a { }", "whole variable"),
        ("task t() modifies: n { n = 1$ }", "expected `;`"),
        ("task t() ${ if (true) { }", "never ends"),
        ("task t() { rust ${ \"} }", "never ends"),
        ("$/* open", "never ends"),
        ("int $é;", "no meaning"),
        ("task t() { } composed g { t; $t; }", "a part twice"),
        ("composed g { h; } composed h { $g; }", "a part of itself"),
    ] {
        assert_refused(program, words);
    }
}

#[test]
fn each_transformation_reports_an_error_of_its_own() {
    let error = check("task t() { n = 1; } task u() { m = 1; }").unwrap_err();
    assert_eq!(error.matches("error: ").count(), 2);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let path = std::env::temp_dir().join(format!("synquake-{}-saved.cdml", std::process::id()));
    let summary = |bytes: Vec<u8>| {
        std::fs::write(&path, bytes).unwrap();
        Program::read(&path).map(|program| program.summary())
    };
    let marked =
        format!("\u{feff}// Île\r\n{}", ALERTNESS.trim_end().replace('\n', "\r\n").replace("    ", "\t"));
    let forms = [
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ALERTNESS.replace('\n', "\r").into(),
        marked.into(),
    ];
    let (clean, others) = (summary(ALERTNESS.into()).unwrap(), forms.map(summary));
    std::fs::remove_file(&path).unwrap();
    others.into_iter().for_each(|other| assert_eq!(other.unwrap(), clean));
}
