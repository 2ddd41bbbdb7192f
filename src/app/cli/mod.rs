//! The command line. Results go to standard output, and everything else to standard error.

mod arguments;
#[cfg(feature = "game")]
mod bots;
#[cfg(feature = "game")]
mod calibrate;
#[cfg(feature = "game")]
mod cdml;
#[cfg(feature = "game")]
mod checkpoint;
mod experiment;
mod explore;
mod flags;
#[cfg(feature = "game")]
mod forecast;
#[cfg(feature = "game")]
mod grade;
#[cfg(feature = "game")]
mod hosting;
#[cfg(feature = "game")]
mod install;
mod interrupt;
mod job;
#[cfg(feature = "game")]
mod join;
#[cfg(feature = "game")]
mod map;
#[cfg(feature = "game")]
mod network;
#[cfg(feature = "game")]
mod node;
#[cfg(feature = "game")]
mod paper;
mod pictures;
mod progress;
mod race;
mod reading;
#[cfg(feature = "game")]
mod ring;
mod run;
mod save;
#[cfg(feature = "game")]
mod scene;
#[cfg(feature = "game")]
mod schedule;
#[cfg(feature = "game")]
mod serve;
mod summary;
mod sweep;
mod terminal;
#[cfg(feature = "game")]
mod text;
#[cfg(feature = "window")]
mod window;
mod world;

#[cfg(not(feature = "window"))]
#[path = "no_window.rs"]
mod window;

use crate::error::{Error, Result};
use clap::{ArgMatches, Command};
use flags::Mode;
use job::Job;
use std::path::Path;
use std::process::ExitCode;

/// The job was begun and failed.
const FAILED: u8 = 1;
/// An option is wrong or an input unusable.
const REFUSED: u8 = 2;

const EXAMPLES: &str = "Examples:
  synquake                                    watch two threads collide
  synquake bridge --sync locks --range long   another map and strategy
  synquake run --sync precise --audit         measure and check, without a window
  synquake run --json --stats frames.csv      for scripts and spreadsheets

Exit status: 0 done; 1 the job ran and failed; 2 a wrong option or an unusable input.";

/// Reads the arguments, does what they ask, and gives the exit status.
/// `registered` is how adding the program's plug-ins went.
pub fn main(registered: Result<()>) -> ExitCode {
    let outcome = match registered.map(|()| command().try_get_matches()) {
        Err(error) => Err(error),
        Ok(Ok(matches)) => dispatch(&matches),
        Ok(Err(help)) if !help.use_stderr() => terminal::printed(help.print()),
        Ok(Err(misuse)) => {
            terminal::say(misuse.render().to_string().trim_end());
            return ExitCode::from(REFUSED);
        }
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    terminal::complain(&error);
    ExitCode::from(if matches!(error, Error::Failed(_) | Error::Script { .. }) { FAILED } else { REFUSED })
}

/// Whether any command has a flag of this name.
pub fn has_flag(name: &str) -> bool {
    let has = |command: &Command| command.get_arguments().any(|argument| argument.get_long() == Some(name));
    command().get_subcommands().any(has)
}

/// A command, and what does it.
type Entry = (Command, fn(&ArgMatches) -> Result<()>);

#[cfg(not(feature = "game"))]
fn commands() -> impl Iterator<Item = Entry> {
    let entries: [Entry; 3] =
        [(race::command(), race::run), (sweep::command(), sweep::run), (explore::command(), explore::run)];
    entries.into_iter()
}

/// All but `run`, which also takes flags before its name. They are in the order of the help.
#[cfg(feature = "game")]
fn commands() -> impl Iterator<Item = Entry> {
    let entries: Vec<Entry> = vec![
        (race::command(), race::run),
        (explore::command(), explore::run),
        (grade::command(), grade::run),
        (schedule::command(), schedule::run),
        (sweep::command(), sweep::run),
        (paper::command(), paper::run),
        (forecast::command(), forecast::run),
        (calibrate::command(), calibrate::run),
        (serve::command(), serve::run),
        (join::command(), join::run),
        (bots::command(), bots::run),
        (map::command(), map::run),
        (save::command(), save::run),
        (scene::command(), scene::run),
        (node::command(), node::run),
        (cdml::command(), cdml::run),
        (checkpoint::command(), checkpoint::run),
        (ring::command(), ring::run),
    ];
    entries.into_iter().chain(install::commands())
}

fn command() -> Command {
    let run = Command::new("run")
        .about("Runs a world without a window, and reports on it")
        .arg(job::file())
        .args(flags::arguments(Mode::Run, &[]))
        .after_help(EXAMPLES);
    Command::new("synquake")
        .version(env!("CARGO_PKG_VERSION"))
        .about(
            "Watch, steer and measure a real parallel game server. Without a command, it opens the window.",
        )
        .override_usage("synquake [OPTIONS] [FILE]\n       synquake <COMMAND> [OPTIONS]")
        .max_term_width(110)
        .args_override_self(true)
        .arg(job::file().help("A map, as for --map, a lesson or a scene"))
        .args(flags::arguments(Mode::Window, &[]))
        .subcommand(run)
        .subcommands(commands().map(|(command, _)| command))
        .after_help(EXAMPLES)
}

fn dispatch(matches: &ArgMatches) -> Result<()> {
    let Some((name, after)) = matches.subcommand() else {
        refuse_mistyped_command(matches)?;
        return window::open(Job::read(Mode::Window, &[matches])?);
    };
    let Some((_, work)) = commands().find(|(command, _)| command.get_name() == name) else {
        return run::run(&Job::read(Mode::Run, &[matches, after])?);
    };
    let Some(early) = matches.ids().next() else { return work(after) };
    let early = if early == job::FILE { "a file".into() } else { format!("--{early}") };
    Err(Error::refused(format!("`{name}` takes its options after it, and {early} was given before")))
}

/// Any word may be a file, so the parser itself cannot tell that `rnu` was meant for `run`.
fn refuse_mistyped_command(matches: &ArgMatches) -> Result<()> {
    let Some(word) = matches.get_one::<String>(job::FILE) else { return Ok(()) };
    let is_word = word.chars().all(|letter| letter.is_alphanumeric() || letter == '-');
    #[cfg(feature = "game")]
    let is_word = is_word && !crate::services::scene::is_scene(Path::new(word));
    if !is_word
        || Path::new(word).exists()
        || crate::services::formats::BuiltInMap::named(&word.to_lowercase()).is_some()
    {
        return Ok(());
    }
    let command = command();
    let maps = crate::services::formats::BUILT_IN_MAPS.iter().map(|map| map.name);
    let maps = maps.filter(|&name| command.find_subcommand(name).is_none());
    let names = command.get_subcommands().map(Command::get_name).chain(maps);
    Err(Error::unknown_name("command, file or built-in map", word, names))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_in_the_manual_is_one_that_the_program_takes() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let pages = std::fs::read_dir(root.join("docs")).unwrap().map(|page| page.unwrap().path());
        let mut tried = 0;
        for page in
            pages.chain([root.join("README.md")]).filter(|page| page.extension().is_some_and(|it| it == "md"))
        {
            let text = std::fs::read_to_string(&page).unwrap().replace("cargo run --release --", "synquake");
            let blocks = text.split("```sh").skip(1).filter_map(|rest| rest.split("```").next());
            let commands = blocks.flat_map(|block| block.split(['\n', '|', '&', ';', '>'])).map(str::trim);
            for line in commands.filter(|line| line.starts_with("synquake ") && !line.contains(['$', '{'])) {
                let parsed = command().try_get_matches_from(shlex::split(line).unwrap());
                assert!(parsed.is_ok(), "{}: {line}\n{}", page.display(), parsed.unwrap_err());
                tried += 1;
            }
        }
        assert!(tried > 30, "only {tried}");
    }

    #[test]
    fn every_command_is_in_the_manual_and_every_argument_has_help() {
        fn check(command: &Command) {
            let bare = command.get_arguments().find(|argument| argument.get_help().is_none());
            assert!(bare.is_none() && command.get_about().is_some(), "{command}: {bare:?}");
            command.get_subcommands().for_each(check);
        }
        check(&command());
        command().debug_assert();
        let manual = include_str!("../../../docs/command-line.md");
        for (command, _) in commands() {
            let spellings = ["`synquake ", "`"].map(|start| format!("{start}{command}"));
            assert!(spellings.iter().any(|spelling| manual.contains(spelling)), "{command}");
        }
    }
}
