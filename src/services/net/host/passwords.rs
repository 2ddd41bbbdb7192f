//! Hashing passwords with Argon2id, and changing them.

use super::Hub;
use super::rate::Permit;
use super::seat::Seat;
use crate::engine::game::PersonKey;
use crate::limits;
use crate::runtime::primitives::lock;
use crate::services::net::protocol::Cause;
use crate::services::net::text::{Secret, Text};
use crate::services::net::{text, tls};
use argon2::password_hash::phc::{Output, ParamsString, PasswordHash, Salt};
use argon2::{Algorithm, Argon2, Block, Params, Version};
use std::sync::Arc;
use std::time::Instant;
use tokio::time::timeout;

/// Owns the 19 MB in which Argon2 works. Allocated for each login, they stay with the allocator.
#[derive(Default)]
pub struct Hasher {
    memory: Vec<Block>,
}

impl Hasher {
    /// In the PHC form, with its salt and costs.
    pub fn hash(&mut self, password: &Secret) -> Option<String> {
        let (algorithm, version, params) = (Algorithm::Argon2id, Version::V0x13, Params::default());
        let mut hash = PasswordHash {
            algorithm: algorithm.ident(),
            version: Some(version.into()),
            params: ParamsString::try_from(&params).ok()?,
            salt: Some(Salt::new(&tls::random::<16>()).ok()?),
            hash: None,
        };
        hash.hash = Some(self.output(&hash, password)?);
        Some(hash.to_string())
    }

    pub fn verify(&mut self, password: &Secret, hash: &str) -> bool {
        // Outputs are compared in constant time.
        PasswordHash::new(hash)
            .is_ok_and(|hash| hash.hash.is_some() && self.output(&hash, password) == hash.hash)
    }

    /// What the password gives with the salt and costs of `like`.
    fn output(&mut self, like: &PasswordHash, password: &Secret) -> Option<Output> {
        let params =
            Params::try_from(like).ok().filter(|it| it.m_cost() <= limits::PASSWORD_HASH_BYTES >> 10)?;
        let version = like.version.map_or(Ok(Version::default()), Version::try_from).ok()?;
        let mut output = vec![0; params.output_len().unwrap_or(Params::DEFAULT_OUTPUT_LEN)];
        self.memory.resize(params.block_count(), Block::default());
        let argon2 = Argon2::new(Algorithm::try_from(like.algorithm.as_str()).ok()?, version, params);
        let done = argon2.hash_password_into_with_memory(
            password.0.as_bytes(),
            like.salt.as_ref()?,
            &mut output,
            &mut self.memory,
        );
        // Guesses are cheaper to test against the first blocks than against the hash.
        self.memory.fill(Block::default());
        done.ok().and_then(|()| Output::new(&output).ok())
    }
}

/// Runs `work` off the network's threads once it has the hasher, so one password is hashed at a time.
/// `None` if the turn does not come in time.
pub(super) async fn in_turn<R: Send + 'static>(
    hub: &Arc<Hub>,
    work: impl FnOnce(&Hub, &mut Hasher) -> R + Send + 'static,
) -> Option<R> {
    let mut hasher = timeout(hub.settings.patience, hub.hasher.clone().lock_owned()).await.ok()?;
    let hub = hub.clone();
    tokio::task::spawn_blocking(move || work(&hub, &mut hasher)).await.ok()
}

const BUSY: &str = "The server is busy. Try again.";

/// A person changes their own. The error is what they are told.
pub(super) async fn change(
    hub: &Arc<Hub>,
    seat: &Seat,
    permit: &Permit,
    old: Secret,
    new: Secret,
) -> Result<(), String> {
    let account = hub.records.account_named(&seat.name).ok_or("A guest has no password.")?;
    if !permit.may_guess(Instant::now()) {
        return Err("Too many tries have failed. Wait a minute.".into());
    }
    let key = seat.key;
    let change = move |hub: &Hub, hasher: &mut Hasher| {
        hasher.verify(&old, &account.hash).then(|| set(hub, hasher, key, &new))
    };
    in_turn(hub, change).await.ok_or(BUSY)?.unwrap_or_else(|| {
        permit.note_failure(Instant::now());
        Err("That is not your present password. It stays as it was.".into())
    })
}

/// The admin gives another account a new one. Whoever is logged in to it is sent away.
pub(super) async fn reset(hub: &Arc<Hub>, admin: &Seat, name: Text, new: Secret) -> Result<(), String> {
    if !admin.is_admin() {
        return Err("Only the admin can reset a password.".into());
    }
    let key = PersonKey(hub.records.account_named(&name).ok_or("There is no account of that name.")?.key);
    if key == admin.key {
        return Err("To change your own password you must give the present one.".into());
    }
    in_turn(hub, move |hub, hasher| set(hub, hasher, key, &new)).await.ok_or(BUSY)??;
    let farewell = || Cause::WrongPassword.because("the admin has reset your password");
    lock(&hub.seats).get(&key).inspect(|seat| seat.dismiss(farewell()));
    Ok(())
}

fn set(hub: &Hub, hasher: &mut Hasher, key: PersonKey, new: &Secret) -> Result<(), String> {
    text::check_password(new).map_err(|why| format!("The password stays as it was: {why}."))?;
    let hash = hasher.hash(new).ok_or("That password cannot be used.")?;
    hub.records.set_password(key, hash).map_err(|_| "The server cannot write to its disk.".into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use argon2::password_hash::{PasswordHasher, PasswordVerifier};

    /// Tries `PASSWORD_HASH_BYTES`.
    #[test]
    fn hashes_are_those_of_the_crate_and_all_use_one_buffer() {
        let (mut hasher, password) = (Hasher::default(), Secret("correct horse".into()));
        let ours = hasher.hash(&password).unwrap();
        let buffer = hasher.memory.as_ptr();
        assert!(Argon2::default().verify_password(password.0.as_bytes(), ours.as_str()).is_ok());
        let theirs = Argon2::default().hash_password(password.0.as_bytes()).unwrap().to_string();
        assert!(hasher.verify(&password, &theirs) && !hasher.verify(&Secret("wrong".into()), &theirs));
        assert_eq!(hasher.memory.as_ptr(), buffer);
        let (bare, _) = theirs.rsplit_once('$').unwrap();
        for damaged in
            ["", bare, &theirs.replace("m=19456", &format!("m={}", (limits::PASSWORD_HASH_BYTES >> 10) + 1))]
        {
            assert!(!hasher.verify(&password, damaged), "{damaged}");
        }
        assert_eq!(hasher.memory.len(), 19456);
    }
}
