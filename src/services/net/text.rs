//! What people type: text that is safe to show, secrets, and names.

use crate::engine::game::PersonKey;
use crate::error::Error;
use crate::limits;
use crate::services::formats::private;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::path::Path;

/// Keys from here up are guests', and those below accounts'. Key 0 plays in the host's window.
pub const FIRST_GUEST: u32 = 1 << 29;

/// One line that cannot move a cursor, change a colour or reorder what stands round it. Decoding
/// makes it so, and thus neither end can forget to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct Text(String);

fn is_unsafe(letter: char) -> bool {
    let steers_layout = matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    letter.is_control() || steers_layout
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        let safe = |letter| match letter {
            '\t' | '\n' | '\r' => ' ',
            _ if is_unsafe(letter) => '?',
            _ => letter,
        };
        Self(text.chars().take(limits::TEXT_CHARS).map(safe).collect())
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl std::ops::Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// A password or a token. No formatting shows it.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Secret(pub String);

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Secret")
    }
}

/// Names are ASCII, so that no two look alike by their alphabet.
pub fn check_name(name: &str) -> Result<(), String> {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_');
    if !name.starts_with(|letter: char| letter.is_ascii_alphabetic())
        || !name.chars().all(is_allowed)
        || name.len() > limits::NAME_CHARS
    {
        return Err(format!(
            "a name begins with a letter, and has up to {} of a-z, A-Z, 0-9, - and _",
            limits::NAME_CHARS
        ));
    }
    let name = name.to_ascii_lowercase();
    if ["host", "server", "news"].contains(&name.as_str())
        || ["guest-", "player-"].iter().any(|prefix| name.starts_with(prefix))
    {
        return Err("this name is kept for the server's own use".into());
    }
    Ok(())
}

pub fn check_password(password: &Secret) -> Result<(), String> {
    let allowed = limits::PASSWORD_CHARS;
    if allowed.contains(&password.0.chars().count()) {
        Ok(())
    } else {
        Err(format!("a password has {} to {} characters", allowed.start(), allowed.end()))
    }
}

/// A file's first line as it stands, since spaces may be part of a password.
pub fn read_password(path: &Path) -> Result<Secret, Error> {
    let password = Secret(private::first_line(path)?);
    check_password(&password).map(|()| password).map_err(|cause| Error::file(path, Some(1), cause))
}

pub fn is_guest(key: PersonKey) -> bool {
    key.0 >= FIRST_GUEST
}

/// The name of someone who has no account.
pub fn name_by_key(key: PersonKey) -> Text {
    match key.0 {
        0 => "host".into(),
        FIRST_GUEST.. => format!("guest-{}", key.0 - FIRST_GUEST).into(),
        _ => format!("player-{}", key.0).into(),
    }
}

/// As in "3 min".
pub fn span(seconds: u64) -> String {
    match seconds {
        0..60 => format!("{seconds} s"),
        60..3600 => format!("{} min", seconds / 60),
        3600..172_800 => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
        _ => format!("{} days", seconds / 86_400),
    }
}

/// Seconds since 1970.
pub fn now() -> u64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs())
}
