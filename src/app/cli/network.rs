//! The flags that `serve`, `join` and `bots` share.

use super::arguments::option;
use crate::limits;
use crate::services::net;
use crate::services::net::{ClientSettings, Credentials, Fingerprint, Lag, Secret, Trust};
use clap::{Arg, ArgMatches};
use std::time::Duration;

pub const SERVER: &str = "address";

pub fn address(argument: Arg) -> Arg {
    let usual = format!("127.0.0.1:{}", net::DEFAULT_PORT);
    argument.value_name("ADDR").value_parser(net::full_address).default_value(usual)
}

/// Of an argument that has a default.
pub fn given(matches: &ArgMatches, name: &str) -> String {
    matches.get_one::<String>(name).cloned().unwrap_or_default()
}

pub fn of_clients() -> [Arg; 4] {
    let millis = |name, help: &'static str| option(name, "MS", help).value_parser(milliseconds);
    [
        address(Arg::new(SERVER)).help("The server: a host, a port, or both"),
        millis("delay", "Milliseconds added to every message, in each direction"),
        millis("jitter", "Up to so many more, at random"),
        option(
            "fingerprint",
            "KEY",
            "Takes only this key, as the server printed it, and pins it in place of any other",
        )
        .value_parser(str::parse::<Fingerprint>),
    ]
}

fn milliseconds(text: &str) -> Result<Duration, String> {
    let millis =
        text.trim().trim_end_matches("ms").trim().parse().ok().filter(|&millis| millis <= limits::LAG_MS);
    millis.map(Duration::from_millis).ok_or(format!("it is a whole number from 0 to {}", limits::LAG_MS))
}

pub fn lag(matches: &ArgMatches) -> Lag {
    let [delay, jitter] = ["delay", "jitter"].map(|name| matches.get_one(name).copied().unwrap_or_default());
    Lag { delay, jitter }
}

pub fn trust(matches: &ArgMatches) -> Trust {
    Trust::of_user(matches.get_one("fingerprint").cloned())
}

/// What the flags say. The front end asks for the rest.
pub struct Joining {
    pub address: String,
    pub is_guest: bool,
    pub name: Option<String>,
    pub password: Option<Secret>,
    pub registers: bool,
    pub admin_token: Option<Secret>,
    pub trust: Trust,
    pub lag: Lag,
}

impl Joining {
    /// If nothing is left to ask.
    pub fn credentials(&self) -> Option<Credentials> {
        if self.is_guest {
            return Some(Credentials::Guest);
        }
        let (name, password) = (self.name.as_deref()?.into(), self.password.clone()?);
        Some(if self.registers {
            Credentials::Register { name, password }
        } else {
            Credentials::Login { name, password }
        })
    }

    pub fn settings(&self, credentials: Credentials) -> ClientSettings {
        let (address, admin_token, trust) =
            (self.address.clone(), self.admin_token.clone(), self.trust.clone());
        ClientSettings { address, credentials, admin_token, trust, lag: self.lag }
    }
}
