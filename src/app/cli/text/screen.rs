//! The whole screen as rows of coloured text: status, map, neighbours, log, and a line for keys or a prompt.

use super::console::Row;
use super::map::{self, Zoom};
use crate::engine::game::Identity;
use crate::services::net;
use crate::services::net::{Model, Page, Prompt, Standing, Tone};
use crossterm::style::Color;
use std::time::Instant;
use unicode_width::UnicodeWidthChar;

const SIDE_COLUMNS: usize = 24;
const HINT: &str = "? help  wasd move  x eat  f attack  g guard  l apple  t talk  r ranks  q quit";

/// What the terminal adds to the model.
#[derive(Default)]
pub struct Viewer {
    /// The command whose answer is being typed.
    pub prompt: Option<Prompt>,
    pub scroll: usize,
    pub zoom: Zoom,
}

impl Viewer {
    pub fn rows(
        &mut self,
        model: &Model,
        address: &str,
        (columns, height): (usize, usize),
        now: Instant,
    ) -> Vec<Row> {
        let room = height.saturating_sub(2);
        let (mut body, hint) = match model.page {
            Some(page) => self.page(model, page, (columns, room)),
            None => (self.world(model, (columns, room), now), HINT.into()),
        };
        body.resize(room, Row::new());
        let foot = match &self.prompt {
            Some(prompt) => {
                let typed = if prompt.is_hidden() {
                    "*".repeat(prompt.typed.chars().count())
                } else {
                    prompt.typed.clone()
                };
                let line = format!("{}: {typed}_", prompt.question());
                (Color::Reset, tail(&line, columns))
            }
            None => (Color::DarkGrey, hint),
        };
        let rows = [vec![status(model, address)]].into_iter().chain(body).chain([vec![foot]]);
        rows.take(height).map(|row| clipped(row, columns)).collect()
    }

    fn page(&mut self, model: &Model, page: Page, (columns, room): (usize, usize)) -> (Vec<Row>, String) {
        let mut lines = model.lines_of(page);
        if page == Page::Help {
            lines.extend(["+ -      zoom the map", map::LEGEND].map(String::from));
        }
        let lines: Vec<_> = lines.iter().flat_map(|line| wrapped(line, columns)).collect();
        self.scroll = self.scroll.min(lines.len().saturating_sub(room));
        let more = if lines.len() > room { "arrows and space scroll; " } else { "" };
        let rows = lines.into_iter().skip(self.scroll).map(|line| vec![(Color::Reset, line)]);
        (rows.collect(), format!("{}: {more}Esc goes back", page.title()))
    }

    fn world(&self, model: &Model, (columns, room): (usize, usize), now: Instant) -> Vec<Row> {
        let (log_rows, side) =
            ((room / 4).min(8), if columns >= 3 * SIDE_COLUMNS { SIDE_COLUMNS } else { 0 });
        let mut rows = map::rows(model, &self.zoom, (columns - side, room - log_rows), model.progress(now));
        rows.iter_mut().zip(neighbours(model)).filter(|_| side > 0).for_each(|(row, line)| row.push(line));
        let latest = model.log.iter().skip(model.log.len().saturating_sub(log_rows));
        let log: Vec<Row> = latest
            .flat_map(|line| {
                let colour = match line.tone {
                    Tone::Plain => Color::Reset,
                    Tone::Radio => Color::DarkCyan,
                    Tone::News => Color::DarkYellow,
                    Tone::Warning => Color::Red,
                };
                wrapped(&line.text, columns).into_iter().map(move |text| vec![(colour, text)])
            })
            .collect();
        rows.extend_from_slice(&log[log.len().saturating_sub(log_rows)..]);
        rows
    }
}

fn status(model: &Model, address: &str) -> (Color, String) {
    if let Standing::Reconnecting(failure) = &model.standing {
        return (Color::Red, format!("Reconnecting to {address}: {failure}"));
    }
    let parts = [
        Some(format!("{}{}", model.name, if model.is_admin { " (admin)" } else { "" })),
        model.me().map(|me| {
            format!("life {}  guards {}  at {} {}", me.seen.amount, model.guards, me.seen.at.x, me.seen.at.y)
        }),
        model.is_paused.then(|| "PAUSED".into()),
        model.is_flying.then(|| "autopilot".into()),
        model.latency.map(|latency| format!("{} ms", latency.as_millis())),
        model.time_left.map(|left| format!("{} left", net::span(left.as_secs()))),
    ];
    (Color::Reset, parts.into_iter().flatten().collect::<Vec<_>>().join("  "))
}

/// The nearest quest, and then people and guards before the rest, each from the nearest.
fn neighbours(model: &Model) -> Vec<(Color, String)> {
    let Some(me) = model.me().map(|me| me.seen) else { return Vec::new() };
    let mut others: Vec<_> = model.things.iter().map(|thing| thing.seen).filter(|seen| *seen != me).collect();
    others.sort_by_key(|it| {
        (matches!(it.identity, Identity::Bot(_) | Identity::Apple(_)), me.at.steps_to(it.at))
    });
    let lines = others.iter().map(|seen| {
        let (colour, name) = match (seen.identity, seen.owner) {
            (Identity::Person(key), _) => (Color::Magenta, model.name_of(key).to_string()),
            (_, Some(owner)) if Some(owner) == model.key => (Color::Blue, "your guard".into()),
            (_, Some(owner)) => (Color::Red, format!("X {}", model.name_of(owner))),
            (Identity::Apple(_), _) => (Color::Green, "apple".into()),
            _ => (Color::DarkYellow, "bot".into()),
        };
        (colour, format!(" {name:<14.14}{:>4}{:>5}", seen.amount, me.at.steps_to(seen.at)))
    });
    let quest =
        model.quests.iter().map(|quest| quest.centre).min_by_key(|&centre| me.at.steps_to(centre.into()));
    let quest = quest.map(|at| (Color::DarkCyan, format!(" quest at {} {}", at.0, at.1)));
    let heading = (Color::Reset, format!(" {:<14}{:>4}{:>5}", "in view", "life", "away"));
    quest.into_iter().chain([heading]).chain(lines).collect()
}

/// The letters that fit in `room` columns, which is left with what they did not take.
fn fitting(letters: impl Iterator<Item = char>, room: &mut usize) -> String {
    letters
        .take_while(|letter| room.checked_sub(letter.width().unwrap_or(0)).map(|left| *room = left).is_some())
        .collect()
}

fn clipped(row: Row, mut columns: usize) -> Row {
    row.into_iter().map(|(colour, text)| (colour, fitting(text.chars(), &mut columns))).collect()
}

fn tail(text: &str, mut columns: usize) -> String {
    fitting(text.chars().rev(), &mut columns).chars().rev().collect()
}

/// Later lines are indented, so that nobody's post can pass for a line of someone else's.
fn wrapped(mut text: &str, columns: usize) -> Vec<String> {
    let mut lines = Vec::new();
    while !text.is_empty() {
        let indent = if lines.is_empty() { "" } else { "  " };
        let fits = fitting(text.chars(), &mut (columns.max(4) - indent.len()));
        let space = fits.rfind(' ').filter(|&space| fits.len() < text.len() && space > fits.len() / 2);
        let (line, rest) = text.split_at(space.unwrap_or(fits.len().max(text.ceil_char_boundary(1))));
        lines.push(format!("{indent}{line}"));
        text = rest.trim_start();
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::services::net::tests::{Rig, wait_for};
    use unicode_width::UnicodeWidthStr;

    #[test]
    fn every_screen_fits_a_terminal_of_any_size() {
        let rig = Rig::start(|_| {});
        let mut client = rig.guest();
        client.perform(crate::services::net::Command::Talk, &"宽 wide \u{1b}[2J".repeat(12));
        wait_for(&mut client, |model| {
            model.map.is_some() && model.log.iter().any(|line| line.tone == Tone::Radio)
        });
        for size in [(1, 1), (2, 3), (20, 6), (71, 10), (80, 24), (200, 60)] {
            for page in [None, Some(Page::Help), Some(Page::Radio), Some(Page::Rankings)] {
                let mut model = client.model().clone();
                model.page = page;
                let mut viewer = Viewer {
                    prompt: Prompt::of(crate::services::net::Command::Talk).map(|mut prompt| {
                        prompt.typed = "x".repeat(150);
                        prompt
                    }),
                    ..Viewer::default()
                };
                let rows = viewer.rows(&model, "here", size, Instant::now());
                let rows: Vec<String> =
                    rows.into_iter().map(|row| row.into_iter().map(|run| run.1).collect()).collect();
                assert!(rows.len() == size.1 && rows.iter().all(|row| row.width() <= size.0), "{size:?}");
                assert!(!rows.concat().contains(char::is_control));
                let shows = |text| rows.iter().any(|row| row.contains(text));
                if size == (80, 24) {
                    assert!(shows("xxx_") && (page.is_some() || shows("@")), "{rows:#?}");
                    assert_eq!(shows(map::LEGEND), page == Some(Page::Help));
                }
            }
        }
    }
}
