//! A client's end of a connection: dialling, the pin, the login, and a delay that is added on purpose.

use super::pins::{self, Trust};
use super::protocol::{Bye, Credentials, ToClient, ToServer, VERSION, Welcome};
use super::tls::{self, Fingerprint};
use super::wire::{Fault, Wire};
use crate::engine::world::Rng;
use crate::error::Error;
use crate::limits;
use crate::runtime::primitives::lock;
use std::collections::VecDeque;
use std::fmt;
use std::pin::Pin;
use std::sync::Mutex;
use std::time::Duration;
use tokio::net::TcpStream;
use tokio::time::{Instant, Sleep, sleep, sleep_until, timeout};
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

/// Messages that may be held back on their way in. Past that, the socket is left to fill.
const MOST_HELD: usize = 4096;

/// Added to every message, in each direction. Messages keep their order, as they do over TCP.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lag {
    pub delay: Duration,
    /// Up to so much more, drawn evenly.
    pub jitter: Duration,
}

/// Why there is no connection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The server said so.
    Told(Bye),
    /// It cannot be reached, or has gone without a word.
    Lost(String),
    /// Its key is not the pinned one, or the pins cannot be used.
    Untrusted(Error),
}

impl Failure {
    pub fn passes(&self) -> bool {
        match self {
            Self::Told(bye) => bye.cause.passes(),
            Self::Lost(_) => true,
            Self::Untrusted(_) => false,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Told(bye) => bye.text.fmt(formatter),
            Self::Lost(cause) => cause.fmt(formatter),
            Self::Untrusted(error) => error.fmt(formatter),
        }
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::Lost(match fault {
            Fault::TooLarge | Fault::Garbage => {
                "what answers there does not speak SynQuake's protocol".into()
            }
            Fault::Closed(cause) => cause,
        })
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Fault::from(error).into()
    }
}

/// Makes connections to one server.
pub struct Dialler {
    address: String,
    trust: Trust,
    lag: Lag,
    connector: TlsConnector,
    /// The key of the first connection, and whether that pinned it.
    known: Mutex<Option<(Fingerprint, bool)>>,
}

impl Dialler {
    pub fn new(address: &str, trust: Trust, lag: Lag) -> Self {
        Self { address: address.into(), trust, lag, connector: tls::connector(), known: Mutex::default() }
    }

    pub fn newly_pinned(&self) -> Option<Fingerprint> {
        lock(&self.known).clone().and_then(|(key, is_new)| is_new.then_some(key))
    }

    pub async fn enter(&self, credentials: Credentials) -> Result<(Link, Welcome), Failure> {
        let entering = async {
            let mut link = Link::new(self.connect().await?, self.lag);
            link.send(ToServer::Hello { version: VERSION });
            link.send(ToServer::Enter(credentials));
            match link.receive().await? {
                ToClient::Welcome(welcome) => Ok((link, welcome)),
                _ => Err(Fault::Garbage.into()),
            }
        };
        timeout(2 * limits::LOGIN_TIME, entering).await.unwrap_or_else(|_| Err(no_answer()))
    }

    /// A stream to the server whose key is trusted. Nothing has been sent on it.
    pub async fn connect(&self) -> Result<Wire<TlsStream<TcpStream>>, Failure> {
        let shaking_hands = async {
            let socket = TcpStream::connect(&self.address).await?;
            socket.set_nodelay(true)?;
            self.connector.connect(socket.peer_addr()?.ip().into(), socket).await
        };
        let stream = timeout(limits::LOGIN_TIME, shaking_hands).await.map_err(|_| no_answer())??;
        let certificate = stream.get_ref().1.peer_certificates().and_then(<[_]>::first);
        let key = certificate.and_then(Fingerprint::of_certificate).ok_or(Fault::Garbage)?;
        match &mut *lock(&self.known) {
            Some((known, _)) if *known == key => {}
            Some(_) => return Err(Failure::Untrusted(pins::changed(&self.address, &key))),
            first => {
                let is_new = self.trust.check(&self.address, &key).map_err(Failure::Untrusted)?;
                *first = Some((key, is_new));
            }
        }
        Ok(Wire::new(stream, limits::SERVER_MESSAGE_BYTES))
    }
}

fn no_answer() -> Failure {
    Failure::Lost("the server does not answer".into())
}

pub struct Link {
    pub wire: Wire<TlsStream<TcpStream>>,
    lag: Lag,
    rng: Rng,
    /// Each with the time at which it is due.
    leaving: VecDeque<(Instant, ToServer)>,
    arriving: VecDeque<(Instant, Result<ToClient, Fault>)>,
    has_heard: bool,
    watchdog: Pin<Box<Sleep>>,
}

impl Link {
    pub(super) fn new(wire: Wire<TlsStream<TcpStream>>, lag: Lag) -> Self {
        Self {
            wire,
            lag,
            rng: Rng::new(u64::from_le_bytes(tls::random())),
            leaving: VecDeque::new(),
            arriving: VecDeque::new(),
            has_heard: true,
            watchdog: Box::pin(sleep(limits::SERVER_SILENCE)),
        }
    }

    /// It leaves while [`Self::receive`] is awaited.
    pub fn send(&mut self, message: ToServer) {
        match self.due() {
            Some(due) => self.leaving.push_back((due, message)),
            None => self.wire.queue(&message),
        }
    }

    /// Pings are answered here, and a goodbye is a failure. The future may be dropped at any time.
    pub async fn receive(&mut self) -> Result<ToClient, Failure> {
        let message = self.next().await?;
        match message {
            ToClient::Bye(bye) => return Err(Failure::Told(bye)),
            ToClient::Ping(ping) => self.send(ToServer::Pong(ping.nonce)),
            _ => {}
        }
        Ok(message)
    }

    async fn next(&mut self) -> Result<ToClient, Fault> {
        loop {
            let now = Instant::now();
            while let Some((_, message)) = self.leaving.pop_front_if(|(due, _)| *due <= now) {
                self.wire.queue(&message);
            }
            if let Some((_, message)) = self.arriving.pop_front_if(|(due, _)| *due <= now) {
                return message;
            }
            let dues = [self.leaving.front().map(|held| held.0), self.arriving.front().map(|held| held.0)];
            let due = dues.into_iter().flatten().min();
            let reads =
                self.arriving.len() < MOST_HELD && self.arriving.back().is_none_or(|held| held.1.is_ok());
            tokio::select! {
                biased;
                message = self.wire.receive(), if reads => {
                    self.has_heard = true;
                    match self.due() {
                        Some(due) => self.arriving.push_back((due, message)),
                        None => return message,
                    }
                }
                () = async { sleep_until(due.unwrap_or(now)).await }, if due.is_some() => {}
                () = &mut self.watchdog => {
                    if !std::mem::take(&mut self.has_heard) {
                        return Err(Fault::Closed("the server has fallen silent".into()));
                    }
                    self.watchdog.as_mut().reset(Instant::now() + limits::SERVER_SILENCE);
                }
            }
        }
    }

    /// When a message that sets out now arrives, if there is any lag.
    fn due(&mut self) -> Option<Instant> {
        let Lag { delay, jitter } = self.lag;
        (self.lag != Lag::default()).then(|| Instant::now() + delay + jitter * self.rng.below(1001) / 1000)
    }
}
