//! What an installer would put beside the program, for one that was installed as a single file.

use super::arguments::path_option;
use super::{Entry, flags, terminal};
use crate::error::{Error, Result};
use crate::services::formats::write_atomically;
use crate::services::picture::{Sprite, encode_png};
use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;
use std::path::{Path, PathBuf};

const ENTRY: &str = include_str!("../../../assets/synquake.desktop");

pub fn commands() -> [Entry; 3] {
    let shell = Arg::new("shell").value_name("SHELL").required(true).value_parser(value_parser!(Shell));
    let script = Command::new("completions")
        .about("Prints a shell's completions for these commands")
        .arg(shell.help("Whose script to print"));
    let menu = Command::new("desktop")
        .about("Adds SynQuake and its icon to the menu of a freedesktop.org desktop, as on Linux")
        .arg(path_option("dir", "DIR", "The folder of data files [default: yours, such as ~/.local/share]"));
    let owed = Command::new("credits").about("Prints the licences, and credits the papers and fonts");
    [(script, completions), (menu, desktop), (owed, credits)]
}

fn completions(matches: &ArgMatches) -> Result<()> {
    let (shell, mut script) = (*matches.get_one::<Shell>("shell").expect("it is required"), Vec::new());
    clap_complete::generate(shell, &mut flags::with_names(super::command()), "synquake", &mut script);
    terminal::print(String::from_utf8_lossy(&script).trim_end())
}

/// The font's licence asks to go with every copy.
fn credits(_: &ArgMatches) -> Result<()> {
    terminal::print(
        concat!(include_str!("../../../CREDITS.md"), "\n", include_str!("../../../assets/fonts/OFL.txt"))
            .trim_end(),
    )
}

fn desktop(matches: &ArgMatches) -> Result<()> {
    let usual = dirs::data_dir().filter(|_| cfg!(all(unix, not(target_os = "macos"))));
    let folder = (matches.get_one::<PathBuf>("dir").cloned().or(usual)).ok_or_else(|| {
        Error::refused("this system has no usual folder for desktop entries. Name one with --dir")
    })?;
    // A desktop's session often lacks Cargo's folder in its path.
    let program = std::env::current_exe().ok().and_then(|path| quoted(&path));
    let entry =
        program.map_or(ENTRY.into(), |program| ENTRY.replace("Exec=synquake", &format!("Exec={program}")));
    let icon = format!("icons/hicolor/{0}x{0}/apps/synquake.png", Sprite::SIDE);
    for (name, bytes) in [
        (&icon[..], encode_png(&Sprite::icon(Sprite::SIDE))?),
        ("applications/synquake.desktop", entry.into()),
    ] {
        let path = folder.join(name);
        let parent = path.parent().unwrap_or(&folder);
        std::fs::create_dir_all(parent).map_err(|error| Error::unusable(parent, &error))?;
        write_atomically(&path, bytes)?;
        terminal::print(&terminal::printable(&path.display().to_string()))?;
    }
    Ok(())
}

/// As the `Exec` key wants it: escaped once as an argument, and again as a string.
fn quoted(program: &Path) -> Option<String> {
    let escaped = |letter: char| match letter {
        '"' | '`' | '$' => format!(r"\\{letter}"),
        '\\' => r"\\\\".into(),
        '%' => "%%".into(),
        _ => letter.into(),
    };
    let path = program.to_str().filter(|path| !path.contains(char::is_control))?;
    Some(format!("\"{}\"", path.chars().map(escaped).collect::<String>()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_one_argument_of_the_entry() {
        assert_eq!(quoted(Path::new(r#"/my bin/50%/$a"\b"#)).unwrap(), r#""/my bin/50%%/\\$a\\"\\\\b""#);
        assert_eq!(quoted(Path::new("/a\nTerminal=true")), None);
    }
}
