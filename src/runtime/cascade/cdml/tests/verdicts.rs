//! What lies between transformations: races, cycles, composition and narrowing.

use super::{ALERTNESS, Program, TOUR, accepted, assert_refused};

#[test]
fn transformations_that_may_race_are_refused() {
    for (program, words) in [
        ("task t() modifies: n { n = 1; } task u() views: n { int x = $n; }", "`views: n < t`"),
        ("task t() modifies: n { n = 1; } task u() modifies: n { $n = 2; }", "`t` and `u` may race on `n`"),
        ("iterator t(E[] es as e) modifies: n { $n += 1; }", "race with each other on `n`"),
        ("iterator t(E[] es as e) modifies: es { $es[0].a = 1; }", "change only `e`"),
        (
            "iterator t(E[] es as e) modifies: e { e.a = 1; } iterator u(E[] es as e) { int x = $e.a; }",
            "on `es.a`",
        ),
        ("task t() modifies: es { clear(es); } iterator u(E[] es as $e) { }", "may race on `es`"),
        (
            "int f() views: n { return n; } task t() modifies: n { n = 1; } task u() { int x = $f(); }",
            "on `n`",
        ),
        ("task t() modifies: n { rust modifies: n { } } task u() views: n { int x = $n; }", "on `n`"),
        (
            "task t() modifies: n sends: o => c { n = 1; } consumer c(int i) views: n { i = $n; }",
            "the first item",
        ),
        // Either sender may be the first, and only one has waited.
        (
            "task w() modifies: n { n = 1; } task t() views: n < w sends: o => c { } task u() sends: o => c { } \
             consumer c(int i) views: n { i = $n; }",
            "`w` and `c` may race",
        ),
        // The element was read when its flow began.
        (
            "iterator w(E[] es as e) modifies: e { e.a = 1; } iterator t(E[] es as e) sends: o => c { } \
             consumer c(int i from es as e) views: e < w { i = $e.a; }",
            "give `t` the constraint",
        ),
    ] {
        assert_refused(program, words);
    }
}

#[test]
fn an_element_flows_to_a_consumer_at_most_once() {
    let program = |body: &str| {
        format!(
            "consumer c(int i from es as e) modifies: e {{ e.a = i; }} iterator t(E[] es as e) sends: o => c {{ {body} }}"
        )
    };
    for twice in [
        "o << 1; $o << 2;",
        "if (e.f) { o << 1; } $o << 2;",
        "while (e.f) { $o << 1; }",
        "while (e.f) { if (e.b > 0) { $o << 1; continue; } return; }",
        "while (e.f) { if (e.b > 0) { $o << 1; break; } return; } o << 2;",
        "for (int k in 0..2) { while (e.f) { if (e.b > 0) { $o << 1; break; } return; } }",
        "rust sends: $o { }",
    ] {
        assert_refused(&program(twice), "race with itself");
    }
    for once in [
        "if (e.f) { o << 1; } else { o << 2; }",
        "while (e.f) { o << 1; return; } o << 2;",
        "while (e.f) { if (e.b > 0) { break; } o << 1; return; } o << 2;",
    ] {
        accepted(&program(once));
    }
}

#[test]
fn filters_keep_iterators_apart_only_if_no_element_passes_both() {
    let program = |one: &str, other: &str, field: &str| {
        format!(
            "iterator t(E[] es as e where {one}) modifies: e {{ e.{field} = 1; }} \
             iterator u(E[] es as e where {other}) modifies: e {{ e.{field} = 2; }}"
        )
    };
    for (one, other) in
        [("e.f", "!e.f"), ("e.f == true", "e.f != true"), ("e.b == 1", "e.b == 2"), ("e.b == 1", "e.b != 1")]
    {
        accepted(&program(one, other, "a"));
    }
    for (one, other, field) in [
        ("e.f", "e.f != false", "a"),
        ("e.b != 1", "e.b != 2", "a"),
        ("e.b == 1", "e.b != 2", "a"),
        ("e.f", "e.b != 1", "a"),
        ("e.b == 1", "e.b == 2", "b"),
    ] {
        assert!(
            super::check(&program(one, other, field)).unwrap_err().contains("may race"),
            "{one}, {other}"
        );
    }
}

#[test]
fn other_fields_and_orders_through_others_are_no_race() {
    accepted(
        "iterator t(E[] es as e) modifies: e { e.a = 1; } iterator u(E[] es as e) modifies: e { e.b = 1; }",
    );
    accepted("task t() modifies: n { n = 1; } task u() views: n > t { int x = n; }");
    accepted(
        "task t() modifies: n, m { n = 1; m = 1; } task u() views: n < t sends: o => c { o << n; } \
         consumer c(int i) views: m { i = m; }",
    );
}

#[test]
fn a_cycle_is_refused_with_its_path() {
    assert_refused(
        "task t() views: m < u modifies: n { n = m; } task u() views: n < $t modifies: m { m = n; }",
        "cycle: t -> u -> t",
    );
    assert_refused(
        "consumer c(int i) sends: $o => d { } consumer d(int i) sends: o => c { }",
        "cycle: c => d => c",
    );
    assert_refused(
        "task t() modifies: n < u { n = 1; } task u() modifies: n { n = 2; } composed g { t; $u; }",
        "cycle",
    );
    assert_refused("task t() views: n { } task u() views: n < $t { }", "`t` does not modify `n`");
}

#[test]
fn a_composed_transformation_inherits_constraints_and_orders_only_parts_that_conflict() {
    let program = accepted(
        "task t() modifies: n { n = 1; } task u() modifies: m { m = 1; } task v() modifies: n { n *= 2; } \
         composed inner { t; u; } composed outer { inner; v; } task w() views: m < outer { int x = m; }",
    );
    let expected = "task t\n    modifies: n\ntask u\n    modifies: m\ntask v\n    modifies: n\n    after: t\n\
                    task w\n    views: m\n    after: u\n";
    assert_eq!(program.summary(), expected);
}

#[test]
fn a_stated_order_is_kept_though_nothing_needs_it() {
    for idle in ["task t() views: n < w { }", "task t() { } composed g views: n < w { t; }"] {
        let program = accepted(&format!("task w() modifies: n {{ n = 1; }} {idle}"));
        assert!(program.summary().ends_with("task t\n    after: w\n"), "{idle}");
    }
}

#[test]
fn constraints_that_are_too_wide_are_narrowed_and_named() {
    let headlines = |program: Program| -> Vec<String> {
        program.notes().iter().map(|note| note.lines().next().unwrap().replace("note: ", "")).collect()
    };
    let check = |source: &str| Program::check("alertness.cdml", source).unwrap();
    let wide = check(&ALERTNESS.replace("modifies: agent", "modifies: enemies"));
    assert_eq!(wide.to_rust(), check(ALERTNESS).to_rust());
    assert_eq!(headlines(wide), ["`modifies: enemies` is narrowed to `agent`"]);
    assert_eq!([headlines(check(ALERTNESS)), headlines(check(TOUR))].concat(), [""; 0]);

    // As they are written, these two would race on `n`.
    let program = accepted(
        "iterator t(E[] es as e) views: es, m modifies: n { int x = e.a + n; } task u() modifies: n { int x = n; }",
    );
    let viewed = "`modifies: n` is narrowed to `views: n`";
    assert_eq!(
        headlines(program),
        ["`views: es` is narrowed to `views: e`", "`views: m` is dropped", viewed, viewed]
    );
}

#[test]
fn the_graph_draws_orders_and_flows_apart() {
    let graph = Program::check("a \"b\".cdml", ALERTNESS).unwrap().to_graphviz();
    let edge = |ends: &str| graph.lines().find(|line| line.contains(ends)).unwrap();
    assert!(graph.starts_with("digraph \"a \\\"b\\\".cdml\" {"));
    assert!(edge("\"Input.check\" -> \"distributeAlertness\"").contains("arrowhead=vee"));
    assert!(edge("\"distributeAlertness\" -> \"AI.initiateHunt\"").contains("arrowhead=empty"));
}
