//! The original program's action files.
//!
//! ```text
//! # sub-actions, drawn at random?, a move that goes nowhere ends the action?, all moves go one way?
//! 4 1 1 0
//! move 60
//! eat 40
//! ```
//! Sub-actions that are not drawn stand one on a line, and those past the count are not used.

use super::fault::{Fault, Parsed, quoted};
use super::text::{read_text, stray_mark, whole_number, without_comment};
use crate::engine::config::{Actions, Choice, Verb};
use crate::error::{Error, Result};
use crate::limits;
use std::path::Path;

/// The value of `--actions`: a list, percentages, or the name of an action file.
pub fn load_actions(text: &str) -> Result<Actions> {
    let path = Path::new(text);
    match text.parse() {
        Ok(actions) => Ok(actions),
        Err(cause) if !path.exists() && (text.contains([',', '=']) || !text.contains(['.', '/', '\\'])) => {
            Err(Error::refused(format!("actions: {cause}")))
        }
        Err(_) => read(&read_text(path, limits::SMALL_FILE_BYTES)?).map_err(|fault| fault.in_file(path)),
    }
}

fn read(text: &str) -> Parsed<Actions> {
    let mut lines = Vec::new();
    for (line, content) in (1..).zip(text.lines().map(without_comment)) {
        stray_mark(content)
            .filter(|_| !content.contains('\u{a0}'))
            .map_or(Ok(()), |cause| Err(Fault::at(line, cause)))?;
        let words = content.split(|letter: char| letter.is_whitespace() || ",;=:%\"".contains(letter));
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        lines.extend((!words.is_empty()).then_some((line, words)));
    }
    let ((first, numbers), rest) = lines.split_first().ok_or_else(|| Fault::new("the file is empty"))?;
    let &[count, is_drawn, stops, is_straight] = &numbers[..] else {
        let cause = "the first line has four whole numbers: how many sub-actions, and 0 or 1 for whether they are drawn \
                     at random, whether a move that goes nowhere ends the action, and whether all moves go one way";
        return Err(Fault::at(*first, cause));
    };
    let switch = |word: &str| match whole_number(*first, "a switch", word)? {
        number @ 0..=1u32 => Ok(number == 1),
        _ => Err(Fault::at(*first, format!("a switch is 0 or 1, not {}", quoted(word)))),
    };
    let count: u64 = whole_number(*first, "the count", count)?;
    Actions::check_count(count).map_err(|cause| Fault::at(*first, cause))?;
    let last = rest.last().map_or(*first, |(line, _)| *line);
    let actions = if switch(is_drawn)? {
        Actions::drawn(count, percents(rest)?)
    } else {
        let verbs = rest.iter().map(|(line, words)| match words[..] {
            [name] => verb(*line, name),
            _ => Err(Fault::at(
                *line,
                "expected one name, since the first line says that nothing is drawn at random",
            )),
        });
        match verbs.collect::<Parsed<Vec<_>>>()? {
            verbs if verbs.len() < count as usize => {
                Err(format!("the list has {} of its {count} sub-actions", verbs.len()))
            }
            verbs => Actions::fixed(&verbs[..count as usize]),
        }
    };
    let mut actions = actions.map_err(|cause| Fault::at(last, cause))?;
    (actions.stops, actions.is_straight) = (switch(stops)?, switch(is_straight)?);
    Ok(actions)
}

fn percents(lines: &[(usize, Vec<&str>)]) -> Parsed<[u32; 4]> {
    let mut percents = [None; 4];
    for (line, words) in lines {
        let &[name, percent] = &words[..] else {
            return Err(Fault::at(*line, "expected a name and a percentage, such as `move 60`"));
        };
        if percents[verb(*line, name)? as usize]
            .replace(whole_number(*line, "the percentage", percent)?)
            .is_some()
        {
            return Err(Fault::at(*line, format!("{} is given twice", quoted(name))));
        }
    }
    Ok(percents.map(Option::unwrap_or_default))
}

fn verb(line: usize, name: &str) -> Parsed<Verb> {
    Verb::read("sub-action", &name.to_lowercase()).map_err(|error| Fault::at(line, error))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_as_it_is_typed_reads_like_the_flag() {
        for (text, flag) in [
            ("2 0 0 1\nlook\nmove\neat\n", "look,move,straight"),
            ("# a mix\n\n3\t1\t1\t0  # why\nMove 70%\n  attack = 30\neat 0", "3:move=70,attack=30,stop"),
            ("3,1,0,0\n\"move\",70.0,,\nlook;30;;\n,,,", "3:move=70,look=30"),
        ] {
            assert_eq!(read(text), Ok(flag.parse().unwrap()), "{text}");
        }
    }

    #[test]
    fn a_mistake_is_refused_with_its_line_and_its_cause() {
        for (text, line, cause) in [
            ("2 1 0 0\nmove 50\neat 30\n", 3, "add up to 80"),
            ("2 1 0 0\nmove 50\nmove 50", 3, "twice"),
            ("2 1 0 0\nmove\n", 2, "percentage"),
            ("2 0 0 0\nmove\njump", 3, "jump"),
            ("3 0 0 0\nmove\neat", 3, "2 of its 3"),
            ("2 0 0 0\nmove 50\neat 50", 2, "one name"),
            ("\n17 1 0 0\nmove 100", 2, "1 to 16"),
            ("1 2 0 0\nmove 100", 1, "0 or 1"),
            ("move\neat", 1, "four whole numbers"),
        ] {
            let fault = read(text).unwrap_err();
            assert!(fault.line == Some(line) && fault.cause.contains(cause), "{text}: {fault:?}");
        }
    }
}
