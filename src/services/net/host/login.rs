//! From a stream to a seat: the version, the credentials, and room for one more.

use super::Hub;
use super::door::{Ending, Stream, ending_of};
use super::gateway::Mail;
use super::passwords::{self, Hasher};
use super::rate::Permit;
use super::seat::Seat;
use crate::engine::game::PersonKey;
use crate::runtime::primitives::lock;
use crate::services::net::protocol::{Bye, Cause, Credentials, ToServer, VERSION};
use crate::services::net::text;
use crate::services::net::text::{FIRST_GUEST, Secret, Text};
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;
use tokio::time::timeout_at;

pub(super) async fn enter(
    hub: &Arc<Hub>,
    wire: &mut Stream,
    address: SocketAddr,
    permit: &Arc<Permit>,
    deadline: tokio::time::Instant,
) -> Result<Arc<Seat>, Ending> {
    let credentials = timeout_at(deadline, greet(wire)).await.map_err(|_| Bye::from(Cause::Silent))??;
    let (key, name) = match credentials {
        Credentials::Guest if !hub.settings.guests => return Err(Some(Cause::NoGuests.into())),
        Credentials::Guest => {
            let number = hub.next_guest.fetch_add(1, Ordering::SeqCst) % (PersonKey::END - FIRST_GUEST);
            let key = PersonKey(FIRST_GUEST + number);
            (key, text::name_by_key(key))
        }
        Credentials::Login { name, password } => identify(hub, permit, name, password, false).await?,
        Credentials::Register { name, password } => identify(hub, permit, name, password, true).await?,
    };
    if hub.records.time_left(key, hub.settings.daily_limit).is_some_and(|left| left.is_zero()) {
        return Err(Some(Cause::TimeUp.into()));
    }
    let seat = Arc::new(Seat::new(key, name, address, hub.records.is_admin(key)));
    take_seat(hub, &seat).map_err(Bye::from)?;
    permit.sit_down();
    Ok(seat)
}

async fn greet(wire: &mut Stream) -> Result<Credentials, Ending> {
    match wire.receive().await.map_err(ending_of)? {
        ToServer::Hello { version: VERSION } => {}
        ToServer::Hello { version } => {
            let text =
                format!("the server speaks version {VERSION} of the protocol, and the client {version}");
            return Err(Some(Cause::Version.because(&text)));
        }
        _ => return Err(Some(Cause::Garbage.into())),
    }
    match wire.receive().await.map_err(ending_of)? {
        ToServer::Enter(credentials) => Ok(credentials),
        _ => Err(Some(Cause::Garbage.into())),
    }
}

/// The newer of an account's connections wins, since the older may be dead without knowing it.
fn take_seat(hub: &Hub, seat: &Arc<Seat>) -> Result<(), Cause> {
    let mut seats = lock(&hub.seats);
    if hub.is_closing.load(Ordering::SeqCst) {
        return Err(Cause::ShuttingDown);
    }
    let has_room =
        seats.len() < hub.settings.most_clients || seats.contains_key(&seat.key) || seat.is_admin();
    if !has_room || hub.to_gateway.try_send(Mail::Arrival(seat.clone())).is_err() {
        return Err(Cause::Full);
    }
    if let Some(older) = seats.insert(seat.key, seat.clone()) {
        older.dismiss(Cause::Replaced.into());
    }
    Ok(())
}

async fn identify(
    hub: &Arc<Hub>,
    permit: &Arc<Permit>,
    name: Text,
    password: Secret,
    may_be_new: bool,
) -> Result<(PersonKey, Text), Bye> {
    let permit = permit.clone();
    // Failures are counted within the turn, so guesses that are sent side by side gain nothing.
    let check = move |hub: &Hub, hasher: &mut Hasher| {
        if !permit.may_guess(Instant::now()) {
            return Err(Cause::TooManyFailures.into());
        }
        let refusal = match hub.records.account_named(&name) {
            Some(account) if hasher.verify(&password, &account.hash) => {
                return Ok((PersonKey(account.key), account.name));
            }
            None if may_be_new => return register(hub, hasher, &permit, name, &password),
            None => Cause::NoAccount,
            Some(_) if may_be_new => Cause::NameTaken,
            Some(_) => Cause::WrongPassword,
        };
        permit.note_failure(Instant::now());
        Err(refusal.into())
    };
    let checked = passwords::in_turn(hub, check).await;
    checked.ok_or_else(|| Cause::Full.because("the server has too many logins to check"))?
}

fn register(
    hub: &Hub,
    hasher: &mut Hasher,
    permit: &Permit,
    name: Text,
    password: &Secret,
) -> Result<(PersonKey, Text), Bye> {
    text::check_name(&name).and(text::check_password(password)).map_err(|why| Cause::Unfit.because(&why))?;
    if !permit.may_register(Instant::now()) {
        return Err(Cause::Crowded.because("too many accounts have been made from this address"));
    }
    let key = hub.records.register(&name, hasher.hash(password).ok_or(Cause::Unfit)?)?;
    hub.announce(&format!("{name} has made an account"));
    Ok((key, name))
}
