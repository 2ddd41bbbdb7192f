mod fuzz;
mod limits;
mod refusals;
mod running;
mod verdicts;

use super::Program;

const ALERTNESS: &str = include_str!("../../../../../examples/cdml-build/src/alertness.cdml");
const TOUR: &str = include_str!("tour.cdml");

/// Declarations that the short programs of these tests share.
const PRELUDE: &str = "struct E { int a; int b; bool f; } E[] es; int[] ns; int n; int m;\n";

fn check(program: &str) -> Result<Program, String> {
    Program::check("t.cdml", &format!("{PRELUDE}{program}")).map_err(|error| error.to_string())
}

/// `$` stands in the program where the caret must point.
#[track_caller]
fn assert_refused(program: &str, words: &str) {
    let error = check(&program.replace('$', "")).expect_err(program);
    let column = program.find('$').expect("the place is marked") + 1;
    assert!(
        error.contains(words) && error.contains(&format!("--> t.cdml:2:{column}\n")),
        "{program}\n{error}"
    );
    assert!(error.contains('^') && error.contains("= hint: "), "{error}");
}

#[track_caller]
fn accepted(program: &str) -> Program {
    check(program).unwrap_or_else(|error| panic!("{error}"))
}
