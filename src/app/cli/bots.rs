//! `synquake bots`: robot guests over real connections.

use super::arguments::{JSON, json_switch, option};
use super::{interrupt, network, terminal};
use crate::error::{Error, Result};
use crate::limits;
use crate::services::net::robots;
use crate::services::net::robots::{Latency, Report, Settings};
use crate::services::picture::words;
use clap::{ArgMatches, Command, value_parser};
use std::path::PathBuf;
use std::time::Duration;

/// A year.
const MOST_SECONDS: f64 = 365.0 * 86_400.0;

pub fn command() -> Command {
    Command::new("bots")
        .about("Plays robots on a server over real connections, and reports their latency")
        .arg(
            option("count", "N", "How many robots")
                .value_parser(value_parser!(u32).range(1..=limits::CLIENTS as i64))
                .default_value("100"),
        )
        .arg(
            option("seconds", "S", "How long they play once all have joined")
                .value_parser(seconds)
                .default_value("10"),
        )
        .arg(
            option("stay", "S", "Each leaves after about so many seconds, and a new one comes")
                .value_parser(seconds),
        )
        .arg(
            option("seed", "N", "Their choices follow from this")
                .value_parser(value_parser!(u64))
                .default_value("1"),
        )
        .arg(
            option(
                "password-file",
                "FILE",
                "They log in as robot1, robot2, ... with this password, and not as guests",
            )
            .value_parser(value_parser!(PathBuf)),
        )
        .args(network::of_clients())
        .arg(json_switch())
}

fn seconds(text: &str) -> std::result::Result<Duration, String> {
    let seconds =
        text.trim().trim_end_matches('s').parse().ok().filter(|it| (0.1..=MOST_SECONDS).contains(it));
    seconds.map(Duration::from_secs_f64).ok_or(format!("it is a number from 0.1 to {MOST_SECONDS}"))
}

pub fn run(matches: &ArgMatches) -> Result<()> {
    let settings = Settings {
        address: network::given(matches, network::SERVER),
        count: matches.get_one::<u32>("count").map_or(1, |&count| count as usize),
        duration: matches.get_one("seconds").copied().unwrap_or_default(),
        trust: network::trust(matches),
        lag: network::lag(matches),
        stay: matches.get_one("stay").copied(),
        seed: matches.get_one("seed").copied().unwrap_or_default(),
        password: matches
            .get_one::<PathBuf>("password-file")
            .map(|path| crate::services::net::read_password(path))
            .transpose()?,
    };
    interrupt::listen();
    let report = robots::run(settings, &interrupt::requested, &|failure| {
        let next = if failure.passes() { ". Trying again" } else { "" };
        terminal::warn(format!("a robot has no connection: {failure}{next}."));
    })?;
    report.newly_pinned.iter().for_each(|key| terminal::say(&format!("Pinned the server's key: {key}")));
    terminal::print_result(matches.get_flag(JSON), || serde_json::json!(report), || lines(&report))?;
    match report.failures.values().sum::<u64>() {
        0 => Ok(()),
        count => Err(Error::failed(format!("{} connections were refused or lost", words::count(count)))),
    }
}

fn lines(report: &Report) -> Vec<String> {
    let Latency { p50, p90, p99, max } = report.latency_ms;
    let each_second = |sum: u64| sum as f64 / (report.seconds * report.connected as f64).max(1e-3);
    let [connected, count, visits] =
        [report.connected as u64, report.count as u64, report.visits].map(words::count);
    let [requests, replies, replaced, unanswered] =
        [report.requests, report.replies, report.replaced, report.unanswered].map(words::count);
    let (up, down) = (each_second(report.bytes_sent), each_second(report.bytes_received));
    let mut rows = vec![
        (
            "Robots",
            format!(
                "{connected} of {count} joined, in {visits} visits, and played for {:.1} s",
                report.seconds
            ),
        ),
        ("Ticks", format!("{:.1} a second", report.ticks_per_second)),
        (
            "Requests",
            format!(
                "{requests}: {replies} ran, {replaced} were replaced by newer ones, {unanswered} got no reply"
            ),
        ),
        (
            "Latency",
            format!(
                "p50 {p50:.1} ms, p90 {p90:.1} ms, p99 {p99:.1} ms, max {max:.1} ms, from the scheduled time"
            ),
        ),
        (
            "Each robot",
            format!(
                "{:.0} things in view; {up:.0} bytes a second sent, {down:.0} received",
                report.things_in_view
            ),
        ),
    ];
    rows.extend(
        report
            .failures
            .iter()
            .map(|(reason, &count)| ("Failed", format!("{}: {reason}", words::count(count)))),
    );
    super::summary::lines(&rows)
}
