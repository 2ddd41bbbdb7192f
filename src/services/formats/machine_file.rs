//! Machine files: what a simulated machine's steps cost, as TOML.

use super::fault::{Fault, Parsed};
use super::text::{line_at, read_text};
use super::{parse_toml, toml_fault};
use crate::engine::config::{MachineModel, Simulate};
use crate::error::{Error, Result};
use crate::limits;
use serde::Deserialize;
use std::path::Path;

/// The value of `--simulate`: `off`, a built-in machine, or the name of a machine file.
pub fn load_machine(text: &str) -> Result<Simulate> {
    let path = Path::new(text);
    match text.parse() {
        Ok(simulate) => Ok(simulate),
        Err(cause) if !path.exists() && (text.starts_with('{') || !text.contains(['.', '/', '\\'])) => {
            Err(Error::refused(cause))
        }
        Err(_) => read(&read_text(path, limits::SMALL_FILE_BYTES)?)
            .map(|machine| Simulate::on(renamed_if_edited(machine, path)))
            .map_err(|fault| fault.in_file(path)),
    }
}

/// An edited copy of a built-in machine must not pass for it in a report, so it takes its file's name.
fn renamed_if_edited(machine: MachineModel, path: &Path) -> MachineModel {
    let names = [machine.name.clone(), path.file_stem().unwrap_or_default().to_string_lossy().into()];
    let is_honest = |it: &MachineModel| {
        let built_in = it.name.parse::<Simulate>().ok();
        it.check().is_ok() && built_in.is_none_or(|built_in| built_in.machine() == Some(it))
    };
    let found = names.into_iter().map(|name| MachineModel { name, ..machine.clone() }).find(is_honest);
    found.unwrap_or_else(|| MachineModel { name: "edited".into(), ..machine })
}

fn read(text: &str) -> Parsed<MachineModel> {
    let table = parse_toml(text)?;
    let line_of = |key: &str| table.get_ref().get(key).map(|value| line_at(text, value.span().start));
    // A later format may have keys that this program does not know, which are not what is wrong with it.
    let format =
        table.get_ref().get("format").and_then(|it| it.get_ref().as_integer()?.as_str().parse().ok());
    let machine = match format.filter(|&format| format != MachineModel::FORMAT) {
        Some(format) => MachineModel { format, ..MachineModel::default() },
        None => MachineModel::deserialize(toml::de::Deserializer::from(table.clone()))
            .map_err(|error| toml_fault(text, &error))?,
    };
    machine.check().map_err(|(key, cause)| Fault { line: line_of(key), cause })?;
    Ok(machine)
}

/// `source` says where the figures come from.
pub fn machine_text(machine: &MachineModel, source: &str) -> String {
    let comments = source.lines().map(|line| format!("# {}\n", line.replace(char::is_control, " ")));
    comments.collect::<String>()
        + "# Costs are in nanoseconds.\n"
        + &toml::to_string(machine).expect("it is all numbers and a name")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::config::BUILT_IN_MACHINES;

    const FORMAT_1: &str = include_str!("../../../tests/data/machine-1.toml");

    #[test]
    fn a_machine_is_the_same_from_its_file_and_from_an_options_text() {
        for text in BUILT_IN_MACHINES.map(|it| it.2).into_iter().chain([FORMAT_1]) {
            let machine = read(text).unwrap();
            assert_eq!(read(&machine_text(&machine, "one\ntwo\u{7}")).as_ref(), Ok(&machine));
            let simulate = Simulate::on(machine);
            assert_eq!(simulate.to_string().parse(), Ok(simulate));
        }
        let machine = read(FORMAT_1).unwrap();
        assert_eq!(
            (machine.cores, machine.transfer.between_clusters.ns(), machine.work.entry.ns()),
            (6, 90.0, 0.125)
        );
    }

    #[test]
    fn a_bad_file_is_refused_with_its_line_and_cause() {
        for (good, bad, line, cause) in [
            ("format = 1", "format = 2\nnuma = true", 1, "format 1, not 2"),
            ("name = \"six\"", "name = \"=cmd()\"", 2, "starts with a letter"),
            ("cores = 6", "cores = 65", 3, "from 1 to 64"),
            ("cores = 6", "cores = -1", 3, "expected a whole number"),
            ("cores_per_cluster = 3", "cores_per_cluster = 0", 4, "from 1 to 64"),
            ("within_cluster = 20", "within_cluster = -20", 7, "from 0 to 1,000,000"),
            ("within_cluster = 20", "within_cluster = nan", 7, "from 0 to 1,000,000"),
            ("within_cluster = 20", "within_cluster = \"20 ns\"", 7, "expected a number"),
            ("within_cluster = 20", "within = 20", 7, "unknown field `within`"),
            ("within_cluster = 20", "", 6, "missing field `within_cluster`"),
            ("within_cluster = 20", "within_cluster = 20,5", 7, "is not TOML"),
        ] {
            let fault = read(&FORMAT_1.replacen(good, bad, 1)).unwrap_err();
            assert!(fault.line == Some(line) && fault.cause.contains(cause), "{bad}: {fault:?}");
        }
    }
}
