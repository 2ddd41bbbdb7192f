//! `synquake race`: what the window's Race tab measures.

use super::arguments::option;
use super::flags::{self, Mode};
use super::job::{self, Job};
use super::progress::Progress;
use super::{interrupt, summary, terminal, world};
use crate::app::lab::race;
use crate::app::lab::race::Outcome;
use crate::app::live::Race;
use crate::engine::config::{Options, as_name};
use crate::engine::server::parameters;
use crate::engine::server::{Switch, check_options};
use crate::engine::sync;
use crate::error::{Error, Result};
use clap::{ArgAction, ArgMatches, Command};
use serde_json::json;

const RIVAL: &str = "rival";
/// As many as the window takes its result from.
const PAIRS: u64 = 120;

/// The options that say how the work is shared, and leave the world as it is.
const OF_SHARING: [&str; 12] = [
    "sync",
    "balancer",
    "scheduler",
    "batch",
    "threads",
    "pin",
    "depth",
    "stm",
    "granularity",
    "contention",
    "partial-rollback",
    "always-write",
];

const EXAMPLES: &str = "Examples:
  synquake race --quests one                    the STM against locks, in one crowd
  synquake race --rival sync=precise,threads=1  against another strategy, on one thread";

fn rival_options() -> Vec<String> {
    let parameters = parameters().map(|(owner, it)| it.key(owner).replace('_', "-"));
    OF_SHARING.map(String::from).into_iter().chain(parameters).collect()
}

pub fn command() -> Command {
    let names = rival_options().join(", ");
    let help =
        format!("How the rival differs, in any of: {names} [default: sync=locks, or sync=stm against locks]");
    Command::new("race")
        .about("Runs two configurations in turns from one world, and says which is faster")
        .arg(job::file())
        .arg(option(RIVAL, "NAME=VALUE", help).action(ArgAction::Append).value_delimiter(','))
        .args(flags::arguments(Mode::Race, &[("frames", &world::frames_help())]))
        .after_help(EXAMPLES)
}

pub fn run(matches: &ArgMatches) -> Result<()> {
    let job = Job::read(Mode::Race, &[matches])?;
    let rival = rival(&job, matches)?;
    let mut server = world::to_compare(&job)?;
    let (frame, mut race) = (server.frame(), Race::start(&server, None, Switch::of_sharing(&rival))?);
    let mut progress = Progress::new(PAIRS);
    for pair in (1..=PAIRS).take_while(|&pair| pair == 1 || !interrupt::requested()) {
        race.run_pair(&mut server, u64::MAX, false)?;
        progress.show(pair, || format!("{pair} of {PAIRS} pairs of turns"));
    }
    drop(progress);
    let view = race.view();
    let outcome =
        Outcome::of(&view.ratios).ok_or_else(|| Error::refused("a world without players has no race"))?;
    let (ours, theirs) = (server.options(), &view.rival.options);
    let (headline, frames) = (outcome.headline(&race::names(ours, theirs)), server.frame() - frame);
    let json = || {
        json!({
            "config": ours, "rival": theirs, "frame": frame, "frames": frames, "result": headline,
            "timed": if view.times_whole_frames { "frames" } else { "requests" },
            "ratio": outcome, "ratios": view.ratios,
        })
    };
    for side in [ours, theirs].into_iter().filter(|side| sync::named(&side.sync).is_ok_and(|it| !it.is_sound))
    {
        terminal::warn(format!(
            "a race checks no results, and `{}` may be fast because it is wrong. Try it with `explore`",
            side.sync
        ));
    }
    terminal::print_result(job.json, json, || {
        summary::lines(&[
            ("World", summary::world(ours)),
            ("Left", summary::server(ours, ours.threads)),
            ("Right", summary::server(theirs, theirs.threads)),
            ("Frames", format!("{frames} each, from frame {frame} on")),
            ("Result", headline.clone()),
            ("", outcome.spread(view.times_whole_frames)),
        ])
    })
}

fn rival(ours: &Job, matches: &ArgMatches) -> Result<Options> {
    let (mut rival, names) = (ours.clone(), rival_options());
    if !matches.contains_id(RIVAL) {
        race::usual_rival(&ours.options).apply_to(&mut rival.options);
    }
    for difference in matches.get_many::<String>(RIVAL).into_iter().flatten() {
        let (name, text) = difference
            .split_once('=')
            .ok_or_else(|| Error::refused("--rival takes NAME=VALUE, such as sync=precise"))?;
        let name = as_name(name.trim());
        if !names.contains(&name) {
            return Err(Error::unknown_name("option of a rival", &name, names.iter().map(String::as_str)));
        }
        flags::named(&name)?.set(&mut rival, text)?;
    }
    check_options(&rival.options).map(|()| rival.options)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rival_can_differ_in_every_way_that_work_is_shared() {
        let options = Options { depth: Some(4), ..Options::default() };
        assert_eq!(OF_SHARING.len(), Switch::of_sharing(&options).len());
        assert!(OF_SHARING.iter().all(|name| flags::named(name).is_ok()));
    }
}
