//! A script's text into its functions and its constants.

use super::{Weigh, explain};
use crate::limits;
use crate::services::formats::{Fault, Parsed, stray_mark};
use rhai::{AST, Dynamic, Engine, Map, ParseErrorType, Scope};

/// Call it inside [`enclosed`](super::enclosed). The constants are a shared map, so that a call copies only those that it uses.
/// `advice` is for one who has put a variable outside the functions.
pub fn compile(
    engine: &Engine,
    text: &str,
    weigh: Weigh,
    advice: fn(&str) -> String,
) -> Parsed<(AST, Dynamic)> {
    if text.len() > limits::SCRIPT_FILE_BYTES {
        return Err(Fault::new(format!(
            "the script is larger than the limit of {} KiB",
            limits::SCRIPT_FILE_BYTES >> 10
        )));
    }
    let ast = engine.compile(text).map_err(|error| Fault {
        line: error.position().line(),
        cause: match error.err_type() {
            ParseErrorType::ExprTooDeep => {
                format!(
                    "blocks and expressions are nested deeper than the limit of {}",
                    limits::SCRIPT_NESTING
                )
            }
            other => {
                let line = error.position().line().and_then(|line| text.lines().nth(line - 1));
                let stray = line.and_then(stray_mark).map(|stray| format!(". {stray}"));
                other.to_string() + &stray.unwrap_or_default()
            }
        },
    })?;
    let (mut scope, mut constants) = (Scope::new(), Map::new());
    engine.run_ast_with_scope(&mut scope, &ast).map_err(|error| {
        let (line, cause) = explain(*error);
        Fault { line, cause }
    })?;
    for (name, is_constant, value) in scope.iter() {
        if !is_constant {
            return Err(Fault { line: line_of(text, "let", name), cause: advice(name) });
        }
        weigh(&value).map_err(|cause| Fault {
            line: line_of(text, "const", name),
            cause: format!("`{name}` {cause}"),
        })?;
        constants.insert(name.into(), value);
    }
    Ok((ast, Dynamic::from_map(constants).into_shared()))
}

/// Rhai does not tell where a definition stands.
pub fn line_of(text: &str, keyword: &str, name: &str) -> Option<usize> {
    let defines = |line: &str| {
        let code = line.split("//").next().unwrap_or_default();
        let words = code.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        words
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .windows(2)
            .any(|pair| pair == [keyword, name])
    };
    text.lines().position(defines).map(|index| index + 1)
}
