//! The world as a lasting multiplayer game, after Ray Yeargin's *Space Tyrant*.
//!
//! A [`Host`] lets people into a server, a [`Client`] plays in one, and [`robots`] load one. The game
//! knows people only by their keys; names, accounts and all that is said live here.

mod client;
mod delta;
mod host;
mod link;
mod pins;
mod protocol;
pub mod robots;
#[cfg(test)]
pub mod tests;
mod text;
mod tls;
mod walls;
mod wire;

pub use client::{Client, ClientSettings, Command, Line, Model, Page, Prompt, Standing, Tone, Tracked};
pub use host::{Connection, Host, HostHandle, HostSettings, HostStatus, Port};
pub use link::{Failure, Lag};
pub use pins::Trust;
pub use protocol::{Cause, Credentials, Destination};
pub use text::{Secret, check_name, check_password, read_password, span};
pub use tls::Fingerprint;

use crate::error::Error;
use crate::limits;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

pub const DEFAULT_PORT: u16 = 7460;
pub const DEFAULT_TICK_RATE: u32 = 20;
/// Open files that a process needs besides its connections.
const SPARE_FILES: u64 = 64;

/// `host:port`, from a host, a port or both. Without a host it is this machine's loopback.
pub fn full_address(given: &str) -> Result<String, String> {
    let given = given.trim();
    if let Ok(address) = given.trim_matches(['[', ']']).parse::<IpAddr>() {
        return Ok(SocketAddr::new(address, DEFAULT_PORT).to_string());
    }
    let (host, port) = match given.rsplit_once(':') {
        Some((host, port)) => (host, port.parse().ok()),
        None if given.bytes().all(|byte| byte.is_ascii_digit()) => ("", given.parse().ok()),
        None => (given, Some(DEFAULT_PORT)),
    };
    let is_name = host.chars().all(|letter| letter.is_ascii_alphanumeric() || "-._".contains(letter));
    let port = port.filter(|_| is_name || given.parse::<SocketAddr>().is_ok());
    let port = port.ok_or("an address is a host, a port from 0 to 65535, or both, as in 127.0.0.1:7460")?;
    Ok(format!("{}:{port}", if host.is_empty() { "127.0.0.1" } else { host }))
}

/// Raises the limit on open files as far as is needed and allowed. Gives the connections that fit.
pub fn make_room_for(connections: usize) -> usize {
    let files = rlimit::increase_nofile_limit(connections as u64 + SPARE_FILES);
    files.map_or(connections, |files| connections.min(files.saturating_sub(SPARE_FILES) as usize))
}

/// A tick's length as a server states it, held to what a server may have.
fn tick_of(micros: u32) -> Duration {
    let second = Duration::from_secs(1);
    Duration::from_micros(micros.into()).clamp(second / limits::TICK_RATE, second)
}

/// For connections. It leaves half of the cores to the frame's workers.
fn runtime(name: &str) -> Result<tokio::runtime::Runtime, Error> {
    let threads = (crate::engine::config::cores() / 2).clamp(1, 8);
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(threads)
        .thread_name(name)
        .enable_all()
        .build();
    runtime.map_err(|cause| Error::failed(format!("cannot start the network's threads: {cause}")))
}
