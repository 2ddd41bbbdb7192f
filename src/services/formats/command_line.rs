//! Options written as the command that would set them again.

use crate::engine::config::Options;
use crate::engine::server;
use serde_json::{Map, Value};

/// `command`, such as `synquake run`, and a flag for each option that is not at its default,
/// quoted for the system's shell. The threads are always named, since their default depends on the machine.
pub fn command_line(command: &str, options: &Options) -> String {
    let defaults = option_values(&Options::default());
    let mut line = command.to_owned();
    for (name, value) in option_values(options) {
        if value == defaults[&name] && name != "threads" {
            continue;
        }
        line += &format!(" --{}", name.replace('_', "-"));
        let text = match value {
            Value::Bool(true) => continue,
            Value::String(text) => text.replace('\0', ""),
            other => other.to_string(),
        };
        // After a space, a value that starts with a dash would be taken for a flag.
        line.push(if text.starts_with('-') { '=' } else { ' ' });
        line += &quoted_for_shell(&text, cfg!(windows));
    }
    line
}

/// Windows knows no single quotes, and would keep a doubled backslash, which turns a path into that of a network share.
fn quoted_for_shell(text: &str, is_windows: bool) -> String {
    match shlex::try_quote(text).expect("only a NUL cannot be quoted") {
        quoted if !is_windows || quoted == text => quoted.into(),
        _ => format!("\"{}\"", text.replace('"', "\"\"")),
    }
}

/// Every option by name, in the order of their declaration. A script is named, and its text left out.
pub fn option_values(options: &Options) -> Map<String, Value> {
    let mut options = Options { scripts: Default::default(), ..options.clone() };
    for (owner, parameter) in server::parameters() {
        options.parameters.0.entry(parameter.key(owner)).or_insert(parameter.default);
    }
    match serde_json::to_value(options) {
        Ok(Value::Object(values)) => values,
        _ => unreachable!("the options are a struct of plain values"),
    }
}

/// Options as the columns of a table. A table's `actions` are a count, so that option is `action_mix` there.
pub fn option_columns(values: &Map<String, Value>) -> Map<String, Value> {
    let column = |name: &str| if name == "actions" { "action_mix" } else { name }.to_owned();
    values.iter().map(|(name, value)| (column(name), value.clone())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_differs_is_named_and_text_is_quoted() {
        let options =
            Options { map: "my maps/$HOME.toml".into(), threads: 3, audit: true, ..Options::default() };
        assert_eq!(
            command_line("synquake run", &options),
            "synquake run --map 'my maps/$HOME.toml' --threads 3 --audit"
        );
    }

    #[test]
    fn a_windows_path_keeps_its_backslashes() {
        assert_eq!(quoted_for_shell(r"\\host\my maps\a.toml", true), r#""\\host\my maps\a.toml""#);
    }
}
