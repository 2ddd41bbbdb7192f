//! `synquake join --text`: the game in a terminal, by single keys.

mod console;
mod login;
mod map;
mod screen;

use super::network::Joining;
use super::{interrupt, terminal};
use crate::engine::world::Direction;
use crate::error::{Error, Result};
use crate::services::net::{Cause, Client, Command, Failure, Prompt, Standing};
use console::{Console, Typed, is_interrupt, type_into};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use screen::Viewer;
use std::time::{Duration, Instant};

/// The screen is drawn about this often, and only its changed rows are sent.
const PACE: Duration = Duration::from_millis(25);
const SCROLL_LINES: usize = 10;

pub fn play(joining: &Joining) -> Result<()> {
    interrupt::listen();
    let mut console = Console::open()?;
    let Some(mut client) = login::enter(joining, &mut console)? else { return Ok(()) };
    console.take_screen()?;
    let mut viewer = Viewer::default();
    let failure = loop {
        client.poll();
        if let Standing::Ended(failure) = &client.model().standing {
            break Some(failure.clone());
        }
        let size = console.size();
        console.draw(viewer.rows(client.model(), &joining.address, size, Instant::now()))?;
        let goes_on = console.key(PACE)?.is_none_or(|key| press(key, &mut viewer, &mut client));
        if !goes_on || interrupt::requested() {
            break None;
        }
    };
    drop(console);
    match failure {
        None => Ok(()),
        Some(Failure::Told(bye)) if bye.cause == Cause::TimeUp => {
            terminal::print(&format!("Goodbye: {}.", bye.text))
        }
        Some(failure) => Err(Error::failed(format!("disconnected from {}: {failure}", joining.address))),
    }
}

/// Says whether to go on.
fn press(key: KeyEvent, viewer: &mut Viewer, client: &mut Client) -> bool {
    if is_interrupt(key) {
        return false;
    }
    if let Some(mut prompt) = viewer.prompt.take() {
        match type_into(&mut prompt.typed, key) {
            Typed::More => viewer.prompt = Some(prompt),
            Typed::Done => viewer.prompt = prompt.enter(client),
            Typed::Cancelled => {}
        }
        return true;
    }
    let page = client.model().page;
    match key.code {
        KeyCode::Up if page.is_some() => viewer.scroll = viewer.scroll.saturating_sub(1),
        KeyCode::Down if page.is_some() => viewer.scroll += 1,
        KeyCode::PageUp => viewer.scroll = viewer.scroll.saturating_sub(SCROLL_LINES),
        KeyCode::PageDown | KeyCode::Char(' ') => viewer.scroll += SCROLL_LINES,
        KeyCode::Char('+' | '=') => viewer.zoom.closer(),
        KeyCode::Char('-') => viewer.zoom.farther(),
        // Any other key closes a page. So does the page's own, and so does `q`, without leaving.
        _ => {
            viewer.scroll = 0;
            client.show(None);
            match command_of(key) {
                Some(Command::Quit) => return page.is_some(),
                Some(Command::Show(asked)) if page == Some(asked) => {}
                Some(command) if Prompt::of(command).is_some() => viewer.prompt = Prompt::of(command),
                Some(command) => client.perform(command, ""),
                None => {}
            }
        }
    }
    true
}

fn command_of(key: KeyEvent) -> Option<Command> {
    let heading = match key.code {
        KeyCode::Char(_) if key.modifiers == KeyModifiers::CONTROL => return None,
        KeyCode::Char(letter) => return Command::of_key(letter),
        KeyCode::Up => Direction::Up,
        KeyCode::Down => Direction::Down,
        KeyCode::Left => Direction::Left,
        KeyCode::Right => Direction::Right,
        _ => return None,
    };
    Some(if key.modifiers.contains(KeyModifiers::SHIFT) {
        Command::Run(heading)
    } else {
        Command::Step(heading)
    })
}
