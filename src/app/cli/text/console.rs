//! The terminal in raw mode. However the game ends, dropping this puts it back as it was.

use crate::app::cli::interrupt;
use crate::error::{Error, Result, plain_cause};
use crate::limits;
use crossbeam::channel::{self, Receiver};
use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use crossterm::style::{Color, Print, ResetColor, SetForegroundColor};
use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{cursor, execute, queue};
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

/// Runs of text, each in its colour.
pub type Row = Vec<(Color, String)>;

pub struct Console {
    events: Receiver<io::Result<Event>>,
    /// What is on the screen, once that has been taken over.
    shown: Option<Vec<Row>>,
}

pub enum Typed {
    More,
    Done,
    Cancelled,
}

pub fn is_interrupt(key: KeyEvent) -> bool {
    key.modifiers == KeyModifiers::CONTROL && matches!(key.code, KeyCode::Char('c' | 'd'))
}

pub fn type_into(text: &mut String, key: KeyEvent) -> Typed {
    // Windows reports AltGr as Control with Alt, so only Control alone makes a letter a command.
    match (key.code, key.modifiers == KeyModifiers::CONTROL) {
        (KeyCode::Enter, _) | (KeyCode::Char('j'), true) => return Typed::Done,
        (KeyCode::Esc, _) | (KeyCode::Char('c' | 'd'), true) => return Typed::Cancelled,
        (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => _ = text.pop(),
        (KeyCode::Char('u'), true) => text.clear(),
        (KeyCode::Char(letter), false)
            if !letter.is_control() && text.chars().count() < limits::RADIO_CHARS =>
        {
            text.push(letter);
        }
        _ => {}
    }
    Typed::More
}

fn lost(error: io::Error) -> Error {
    Error::failed(format!("the terminal cannot be used: {}", plain_cause(&error)))
}

impl Console {
    pub fn open() -> Result<Self> {
        if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
            return Err(Error::refused("--text needs a terminal. For a script, there is `synquake bots`"));
        }
        terminal::enable_raw_mode().map_err(lost)?;
        let (sender, events) = channel::bounded(64);
        let console = Self { events, shown: None };
        // On a terminal that has hung up, crossterm's read never returns, and the game must still end.
        let read = move || while sender.send(event::read()).is_ok() {};
        std::thread::Builder::new().name("keys".into()).spawn(read).map_err(lost).map(|_| console)
    }

    /// Columns and rows.
    pub fn size(&self) -> (usize, usize) {
        let size =
            terminal::size().ok().filter(|&(columns, rows)| columns > 0 && rows > 0).unwrap_or((80, 24));
        (size.0.into(), size.1.into())
    }

    pub fn key(&mut self, patience: Duration) -> Result<Option<KeyEvent>> {
        match self.events.recv_timeout(patience).ok().transpose().map_err(lost)? {
            Some(Event::Key(key)) if key.kind != KeyEventKind::Release => return Ok(Some(key)),
            Some(Event::Resize(..)) => self.shown.iter_mut().for_each(Vec::clear),
            _ => {}
        }
        Ok(None)
    }

    pub fn say(&self, text: &str) -> Result<()> {
        execute!(io::stdout(), Print(crate::app::cli::terminal::printable(text)), Print("\r\n")).map_err(lost)
    }

    /// A line, or `None` if the user gives up. A secret one is not shown.
    pub fn ask(&mut self, question: &str, is_secret: bool) -> Result<Option<String>> {
        let (mut answer, mut has_changed) = (String::new(), true);
        while !interrupt::requested() {
            if has_changed {
                let shown = Print(format!("\r{question} {}", if is_secret { "" } else { &answer }));
                execute!(io::stdout(), shown, Clear(ClearType::UntilNewLine)).map_err(lost)?;
            }
            let typed = self.key(super::PACE)?.map(|key| type_into(&mut answer, key));
            has_changed = typed.is_some();
            match typed {
                Some(Typed::Done) => return self.say("").map(|()| Some(answer)),
                Some(Typed::Cancelled) => break,
                Some(Typed::More) | None => {}
            }
        }
        self.say("").map(|()| None)
    }

    pub fn take_screen(&mut self) -> Result<()> {
        self.shown = Some(Vec::new());
        execute!(io::stdout(), terminal::EnterAlternateScreen, terminal::DisableLineWrap, cursor::Hide)
            .map_err(lost)
    }

    pub fn draw(&mut self, rows: Vec<Row>) -> Result<()> {
        let shown = self.shown.take().unwrap_or_default();
        let draw = || {
            let mut bytes = Vec::new();
            for (y, row) in (0..).zip(&rows).filter(|&(y, row)| shown.get(usize::from(y)) != Some(row)) {
                queue!(bytes, cursor::MoveTo(0, y), Clear(ClearType::CurrentLine))?;
                row.iter()
                    .try_for_each(|(colour, text)| queue!(bytes, SetForegroundColor(*colour), Print(text)))?;
            }
            io::stdout().write_all(&bytes).and_then(|()| io::stdout().flush())
        };
        let drawn = draw();
        self.shown = Some(rows);
        drawn.map_err(lost)
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        if self.shown.is_some() {
            _ = execute!(
                io::stdout(),
                ResetColor,
                cursor::Show,
                terminal::EnableLineWrap,
                terminal::LeaveAlternateScreen
            );
        }
        _ = terminal::disable_raw_mode();
    }
}
