//! The questions before the game. Whatever the flags have answered is not asked.

use super::console::{Console, is_interrupt};
use crate::app::cli::interrupt;
use crate::app::cli::network::Joining;
use crate::error::{Error, Result};
use crate::services::net;
use crate::services::net::{Cause, Client, Credentials, Failure, Secret, Standing};

/// A client that is playing, or `None` if the user gives up.
pub fn enter(joining: &Joining, console: &mut Console) -> Result<Option<Client>> {
    let mut next = joining.credentials();
    loop {
        let Some(credentials) = next.take().map_or_else(|| ask(joining, console), |given| Ok(Some(given)))?
        else {
            return Ok(None);
        };
        let mut client = Client::start(joining.settings(credentials.clone()))?;
        while client.model().standing == Standing::Connecting {
            if interrupt::requested() || console.key(super::PACE)?.is_some_and(is_interrupt) {
                return Ok(None);
            }
            client.poll();
        }
        if let Some(key) = &client.model().newly_pinned {
            console.say(&format!("Pinned the key of {}, which is new to you:", joining.address))?;
            console.say(&key.to_string())?;
        }
        let bye = match &client.model().standing {
            Standing::Ended(Failure::Untrusted(error)) => return Err(error.clone()),
            Standing::Ended(Failure::Told(bye))
                if joining.credentials().is_none() && is_mendable(bye.cause) =>
            {
                bye
            }
            Standing::Ended(failure) => {
                return Err(Error::failed(format!("cannot join {}: {failure}", joining.address)));
            }
            _ => return Ok(Some(client)),
        };
        console.say(&format!("Refused: {}.", bye.text))?;
        if let (Cause::NoAccount, Credentials::Login { name, password }) = (bye.cause, credentials) {
            let Some(answer) = console.ask(&format!("Make the account {name}? [y/n]"), false)? else {
                return Ok(None);
            };
            if answer.trim().to_lowercase().starts_with('y') && is_confirmed(&password, console)? {
                next = Some(Credentials::Register { name, password });
            }
        }
    }
}

fn is_mendable(cause: Cause) -> bool {
    matches!(
        cause,
        Cause::NoGuests | Cause::NoAccount | Cause::WrongPassword | Cause::NameTaken | Cause::Unfit
    )
}

fn ask(joining: &Joining, console: &mut Console) -> Result<Option<Credentials>> {
    loop {
        let name = match &joining.name {
            Some(name) => Some(name.clone()),
            None => console.ask("Name, or nothing to play as a guest:", false)?,
        };
        let Some(name) = name.as_deref().map(str::trim) else { return Ok(None) };
        if name.is_empty() {
            return Ok(Some(Credentials::Guest));
        }
        if let Err(rule) = net::check_name(name) {
            console.say(&format!("Refused: {rule}."))?;
            continue;
        }
        let Some(password) = console.ask(&format!("Password for {name}:"), true)?.map(Secret) else {
            return Ok(None);
        };
        match net::check_password(&password) {
            Err(rule) => console.say(&format!("Refused: {rule}."))?,
            Ok(()) if !joining.registers => {
                return Ok(Some(Credentials::Login { name: name.into(), password }));
            }
            Ok(()) if is_confirmed(&password, console)? => {
                return Ok(Some(Credentials::Register { name: name.into(), password }));
            }
            Ok(()) => {}
        }
    }
}

fn is_confirmed(password: &Secret, console: &mut Console) -> Result<bool> {
    match console.ask("The password again:", true)? {
        Some(again) if again != password.0 => console.say("The two differ.").map(|()| false),
        again => Ok(again.is_some()),
    }
}
