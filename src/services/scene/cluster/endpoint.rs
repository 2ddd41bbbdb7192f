//! Addresses, and a zenoh configuration that does nothing but use them.

use super::secret::Secret;
use crate::error::{Error, Result};
use crate::limits;
use serde_json::{Value, json};
use std::net::{IpAddr, SocketAddr};

/// How long a peer may be silent before zenoh gives it up. It sends keep-alives meanwhile.
const LEASE_MS: u32 = 8000;
const HANDSHAKE_MS: u32 = 5000;

/// `HOST:PORT`. The text that zenoh gets is built from these parts, so it cannot carry options.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint {
    pub host: String,
    pub port: u16,
}

impl Endpoint {
    /// Also takes zenoh's `tcp/` and `tls/` in front, and a bare port, which means loopback.
    pub fn parse(text: &str, has_secret: bool) -> Result<Self> {
        let refuse = |cause: &str| Error::refused(format!("the endpoint `{}` {cause}", text.escape_debug()));
        let address = match text.split_once('/') {
            Some(("tcp", _)) if has_secret => return Err(refuse("says tcp/, but a secret means TLS")),
            Some(("tls", _)) if !has_secret => return Err(refuse("says tls/, which needs --secret FILE")),
            Some(("tcp" | "tls", address)) => address,
            _ => text,
        };
        let (host, port) = address.rsplit_once(':').unwrap_or(("127.0.0.1", address));
        let is_name = !host.is_empty()
            && host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
        let port = port.parse().ok().filter(|_| is_name || address.parse::<SocketAddr>().is_ok());
        let port = port.ok_or_else(|| refuse("is not of the form HOST:PORT, such as 127.0.0.1:7447"))?;
        let host = if host.eq_ignore_ascii_case("localhost") { "127.0.0.1" } else { host };
        let endpoint = Self { host: host.into(), port };
        if !has_secret && !endpoint.is_loopback() {
            return Err(refuse("is not on loopback, so it needs --secret FILE, the same on every machine"));
        }
        Ok(endpoint)
    }

    /// A name is never taken for loopback: what it resolves to can change.
    fn is_loopback(&self) -> bool {
        self.host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    }
}

impl std::fmt::Display for Endpoint {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}:{}", self.host, self.port)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Listen,
    Connect,
}

/// Left to itself, a zenoh peer listens on every interface, scouts by multicast and gossip, and
/// connects to whatever it finds.
pub fn configuration(side: Side, endpoint: &Endpoint, secret: Option<&Secret>) -> Value {
    let protocol = if secret.is_some() { "tls" } else { "tcp" };
    let only = |wanted| {
        let endpoints = Vec::from_iter((side == wanted).then(|| format!("{protocol}/{endpoint}")));
        json!({ "endpoints": endpoints, "timeout_ms": 0, "exit_on_failure": true })
    };
    json!({
        "mode": "peer",
        "listen": only(Side::Listen),
        "connect": only(Side::Connect),
        "scouting": { "multicast": { "enabled": false }, "gossip": { "enabled": false } },
        "open": { "return_conditions": { "connect_scouted": false, "declares": false } },
        "adminspace": { "enabled": false },
        "transport": {
            "unicast": {
                "open_timeout": HANDSHAKE_MS,
                "accept_timeout": HANDSHAKE_MS,
                "max_sessions": limits::NODE_SCENES * 4,
                // One queue, so that nothing overtakes anything.
                "qos": { "enabled": false },
            },
            "shared_memory": { "enabled": false },
            "link": {
                "protocols": [protocol],
                "tx": { "lease": LEASE_MS, "queue": { "size": { "data": 16 } } },
                "rx": { "max_message_size": limits::NODE_MESSAGE_BYTES + 1024 },
                "tls": secret.map_or(json!({}), Secret::tls),
            },
        },
    })
}
