//! Damaged programs. Each must be refused with a place, or translate; none may panic.

use super::{ALERTNESS, Program, TOUR};
use crate::runtime::cascade::cdml::lexer::tokens;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

/// Says whether it translates.
fn survives(source: &str) -> bool {
    match Program::check("fuzz.cdml", source) {
        Ok(program) => {
            let texts =
                [program.to_rust(), program.to_graphviz(), program.summary(), program.notes().concat()];
            assert!(texts[0].contains("pub fn graph()") && texts[1].starts_with("digraph"));
            true
        }
        Err(error) => {
            let text = error.to_string();
            assert!(
                text.contains("--> fuzz.cdml:") && text.contains('^') && text.contains("= hint: "),
                "{text}"
            );
            assert!(!text.contains(|letter: char| letter.is_control() && letter != '\n'), "{text:?}");
            false
        }
    }
}

#[cfg(feature = "game")]
#[test]
fn no_mutant_makes_the_parser_panic() {
    crate::fuzz::bytes(TOUR.as_bytes(), 1000, |mutant| survives(&String::from_utf8_lossy(mutant)));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(9),
        failure_persistence: None,
        cases: ProptestConfig::default().cases * 4,
        ..ProptestConfig::default()
    })]

    /// Swapping a token for one of its own kind often leaves a program that reaches the later passes.
    #[test]
    fn no_change_of_tokens_makes_the_translator_panic(
        is_tour: bool,
        edits in prop::collection::vec((0..6_u8, any::<Index>(), any::<Index>()), 1..3),
    ) {
        let all = tokens(if is_tour { TOUR } else { ALERTNESS }).unwrap();
        let mut words: Vec<&str> = all.iter().map(|token| token.text).collect();
        for (edit, at, other) in edits {
            let at = at.index(all.len());
            let alike: Vec<_> = all.iter().filter(|token| token.kind == all[at].kind).collect();
            words[at] = match edit {
                0 => "",
                1 => other.get(&all).text,
                _ => other.get(&alike).text,
            };
        }
        survives(&words.join(" "));
    }

    #[test]
    fn no_text_makes_the_lexer_panic(source in "(rust|[ -~\n{}\"'é]){0,40}") {
        survives(&source);
    }
}
