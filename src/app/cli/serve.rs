//! `synquake serve`: a world that people and robots join.

use super::arguments::{option, switch};
use super::flags::{self, Mode};
use super::hosting::{Hosting, start};
use super::job::{self, Job};
use super::{interrupt, network, pictures, run, terminal};
use crate::error::{Error, Result};
use crate::services::formats;
use crate::services::formats::{Folders, StatsFormat, StatsWriter};
use crate::services::net::{Host, HostHandle, HostSettings};
use crate::services::picture::words;

use crate::engine::probe::FrameStats;
use crate::engine::server::Server;
use crate::limits;
use clap::{Arg, ArgMatches, Command};
use std::sync::Mutex;
use std::time::Duration;

const HEADING: &str = "Hosting";
/// Notices are printed this often, and no more than so many at a time.
const NOTICE_PACE: Duration = Duration::from_millis(100);
const NOTICES_AT_ONCE: usize = 5;

const EXAMPLES: &str = "Examples:
  synquake serve --guests --save world          a new world, for this machine alone
  synquake serve --guests --resume world        the same world and accounts, later
  synquake serve --listen 0.0.0.0 --window      for the network, with the host's window";

pub fn command() -> Command {
    let usual = HostSettings::default();
    let count = |name: &'static str, most: usize, default: usize, help: &'static str| {
        let parser = clap::value_parser!(u32).range(1..=most as i64);
        option(name, "N", help).value_parser(parser).default_value(default.to_string())
    };
    let hosting = [
        network::address(Arg::new("listen").long("listen"))
            .help("Where to listen. Port 0 picks a free one, and 0.0.0.0 lets other machines in"),
        switch("window", "Opens the window on the world, with the list of who is connected"),
        switch("guests", "Lets people and robots in without an account"),
        count("tick-rate", limits::TICK_RATE as usize, usual.tick_rate as usize, "Ticks a second"),
        option(
            "daily-limit",
            "TIME",
            "How long an account may play in a day, such as 90m, or `off` [default: 4h]",
        )
        .value_parser(daily_limit),
        count("max-clients", limits::CLIENTS, usual.most_clients, "Clients at once"),
        count(
            "max-per-address",
            limits::CLIENTS,
            usual.most_per_address,
            "Connections from one address, other than loopback",
        ),
    ];
    let helps = [
        ("frames", "Shuts down when the frame counter reaches this"),
        ("players", "How many bots play besides the clients [default: 2000, or fewer on a small map]"),
    ];
    Command::new("serve")
        .about("Hosts a world that people and robots join over the network")
        .arg(job::file())
        .args(hosting.map(|argument| argument.help_heading(HEADING)))
        .args(flags::arguments(Mode::Serve, &helps))
        .after_help(EXAMPLES)
}

fn daily_limit(text: &str) -> std::result::Result<Option<Duration>, &'static str> {
    let text = text.trim().to_lowercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let unit_seconds = match unit {
        "off" | "none" if number.is_empty() => return Ok(None),
        "s" => 1.0,
        "m" | "min" => 60.0,
        "h" => 3600.0,
        _ => f64::NAN,
    };
    let seconds = number.trim().parse().map(|number: f64| number * unit_seconds).ok();
    let seconds = seconds.filter(|seconds| (1.0..=86_400.0).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .map(Some)
        .ok_or("it is `off`, or from 1s to 24h with its unit: s, m or h")
}

pub fn run(matches: &ArgMatches) -> Result<()> {
    let job = Job::read(Mode::Serve, &[matches])?;
    let (usual, number) =
        (HostSettings::default(), |name| matches.get_one::<u32>(name).copied().unwrap_or(1));
    let settings = HostSettings {
        guests: matches.get_flag("guests"),
        tick_rate: number("tick-rate"),
        daily_limit: matches.get_one("daily-limit").copied().unwrap_or(usual.daily_limit),
        most_clients: number("max-clients") as usize,
        most_per_address: number("max-per-address") as usize,
        key_folder: Some(Folders::of_user().data),
        ..usual
    };
    let hosting = Hosting { address: network::given(matches, "listen"), settings };
    if matches.get_flag("window") {
        super::window::serve(job, hosting)
    } else {
        job.refuse_scene()?;
        without_window(&job, hosting)
    }
}

fn without_window(job: &Job, hosting: Hosting) -> Result<()> {
    let (mut server, host) = start(job, hosting)?;
    let (handle, disk_problem) = (host.handle(), Mutex::new(None));
    let mut failures = Vec::new();
    // The ticks have a thread of their own, so that a terminal that takes no output cannot hold them up.
    std::thread::scope(|scope| {
        let ticking = scope.spawn(|| {
            let mut failures: Vec<_> =
                tick(job, &mut server, &host, &disk_problem).err().into_iter().collect();
            failures.extend(finish(job, &mut server, host));
            failures
        });
        let mut announcer = Announcer { handle: &handle, said: 0, problem: None };
        while !ticking.is_finished() {
            std::thread::sleep(NOTICE_PACE);
            announcer.cry(disk_problem.lock().ok().and_then(|problem| problem.clone()));
        }
        failures = ticking.join().unwrap_or_else(|_| vec![Error::failed("the server's thread has failed")]);
    });
    let status = handle.status();
    for (cause, count) in &status.drops {
        terminal::say(&format!("Dropped {}: {}.", words::count(*count), cause.text()));
    }
    let saved = if job.save.is_some() || job.resume.is_some() { " and saved" } else { "" };
    terminal::say(&format!(
        "Stopped{} at frame {}, after {} ticks of which {} overran.",
        if failures.is_empty() { saved } else { "" },
        words::count(server.frame()),
        words::count(status.ticks),
        words::count(status.overruns)
    ));
    failures.extend(server.audit().and_then(run::audit_failure));
    terminal::fail_with(failures)
}

fn tick(job: &Job, server: &mut Server, host: &Host, disk_problem: &Mutex<Option<String>>) -> Result<()> {
    let goes_on = |server: &Server| {
        if let Ok(mut problem) = disk_problem.lock() {
            *problem = server.save_sink().and_then(|save_sink| save_sink.problem());
        }
        !interrupt::requested() && job.frames.is_none_or(|end| server.frame() < end)
    };
    let Some(path) = &job.stats else { return host.run(server, |server, _| goes_on(server)) };
    let (format, mut ran) = (StatsFormat::of(path)?, Ok(()));
    let written = formats::write_atomically_with(path, |out| {
        let (mut rows, mut written) = (StatsWriter::new(out, format)?, Ok(()));
        // A file that fails is no reason to throw the players out.
        ran = host.run(server, |server, frames: &[FrameStats]| {
            if written.is_ok() {
                written = frames.iter().try_for_each(|frame| rows.write(server.options(), frame));
            }
            goes_on(server)
        });
        written.and_then(|()| rows.finish())
    });
    ran.and(written)
}

/// The full save. One part that fails does not keep the others from being made.
fn finish(job: &Job, server: &mut Server, mut host: Host) -> Vec<Error> {
    let snapshot = job.screenshot.is_some().then(|| server.snapshot());
    let stopped = host.stop();
    server.admit(false);
    let saved = server.stop_saving();
    let drawn = snapshot.map_or(Ok(()), |snapshot| {
        pictures::write_screenshot(job, |size| pictures::of_world(job, &snapshot, None, size))
    });
    [stopped, saved, drawn].into_iter().filter_map(Result::err).collect()
}

/// Tells the terminal what has happened since it last did.
struct Announcer<'a> {
    handle: &'a HostHandle,
    said: u64,
    problem: Option<String>,
}

impl Announcer<'_> {
    fn cry(&mut self, world_problem: Option<String>) {
        let notices = self.handle.notices(self.said);
        let (shown, last) =
            (notices.len().min(NOTICES_AT_ONCE), notices.last().map_or(self.said, |last| last.number));
        notices[..shown].iter().for_each(|notice| terminal::say(&notice.text));
        match last - std::mem::replace(&mut self.said, last) - shown as u64 {
            0 => {}
            more => terminal::say(&format!("and {more} more")),
        }
        let problem = world_problem.or_else(|| self.handle.problem());
        match &problem {
            _ if problem == self.problem => {}
            Some(problem) => terminal::warn(format!("{problem}. The world runs on.")),
            None => terminal::say("All is being saved again."),
        }
        self.problem = problem;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_daily_limit_needs_its_unit() {
        let seconds = |text| daily_limit(text).map(|limit| limit.map(|limit| limit.as_secs()));
        assert_eq!(["4h", "1.5H", "90 min", "2s"].map(seconds), [14_400, 5400, 5400, 2].map(Some).map(Ok));
        assert_eq!(seconds("off"), Ok(None));
        assert!(
            ["4", "", "0s", "25h", "-1h", "nanh", "1h30m", "4off", "é"]
                .iter()
                .all(|text| seconds(text).is_err())
        );
    }
}
