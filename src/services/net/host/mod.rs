//! A server's side of the network.
//!
//! ```text
//! tokio's threads                     the frame's threads            the backup writer's thread
//! door -> login -> connection  <-- seat -->  gateway  -- hits, posts -->  records
//! ```
//! A frame never waits for a socket, a disk or a password. It meets a connection only in a [`seat`],
//! whose locks are held just to hand something over.

mod accounts;
mod backup_writer;
mod board;
mod connection;
mod diagnostics;
mod door;
mod gateway;
mod journal;
mod login;
mod passwords;
mod rankings;
mod rate;
mod records;
mod seat;
mod status;
#[cfg(test)]
mod tests;
mod visitor;

pub use door::Port;
pub use status::{Connection, HostHandle, HostStatus};

use super::protocol::Cause;
use super::{DEFAULT_TICK_RATE, tls};
use crate::engine::game::PersonKey;
use crate::engine::probe::FrameStats;
use crate::engine::server::{Plan, Server};
use crate::engine::world::Map;
use crate::error::Result;
use crate::limits;
use crate::runtime::primitives::lock;
use accounts::LiveAccounts;
use backup_writer::BackupWriter;
use crossbeam::channel::{self, Sender};
use records::Records;
use seat::Seat;
use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tokio::sync::watch;

/// After an edit, the walls are not packed again for so long, however fast the host paints.
const WALLS_PACE: Duration = Duration::from_millis(250);

#[derive(Clone, Debug)]
pub struct HostSettings {
    pub guests: bool,
    pub tick_rate: u32,
    /// For an account in one day, and for a guest in one visit. The admin has none.
    pub daily_limit: Option<Duration>,
    pub most_clients: usize,
    /// Connections from one address that is not loopback.
    pub most_per_address: usize,
    /// Where the key of a world that is not being saved is kept. Without it, such a world gets a new key.
    pub key_folder: Option<PathBuf>,
    /// How long a client may take to log in, or to answer a ping.
    pub patience: Duration,
}

impl Default for HostSettings {
    fn default() -> Self {
        Self {
            guests: false,
            tick_rate: DEFAULT_TICK_RATE,
            daily_limit: Some(Duration::from_secs(4 * 3600)),
            most_clients: 4096,
            most_per_address: 64,
            key_folder: None,
            patience: limits::LOGIN_TIME,
        }
    }
}

/// What all of a host's threads share.
struct Hub {
    settings: HostSettings,
    address: SocketAddr,
    fingerprint: tls::Fingerprint,
    /// Until someone has given it.
    admin_token: Mutex<Option<String>>,
    records: Arc<Records>,
    admission: rate::Admission,
    /// One password is hashed at a time, which bounds the memory and the processor that logins take.
    hasher: Arc<tokio::sync::Mutex<passwords::Hasher>>,
    seats: Mutex<BTreeMap<PersonKey, Arc<Seat>>>,
    next_guest: AtomicU32,
    to_gateway: Sender<gateway::Mail>,
    packed_walls: watch::Receiver<Arc<Vec<u8>>>,
    ticks: status::TickMeter,
    log: Mutex<status::ServerLog>,
    shutdown_asked: AtomicBool,
    is_closing: AtomicBool,
}

/// Dropping it is [`Host::stop`], without the verdict.
pub struct Host {
    hub: Arc<Hub>,
    runtime: Option<tokio::runtime::Runtime>,
    backup_writer: Option<BackupWriter>,
}

impl Host {
    /// Connects a gateway to the server, and begins to take connections. Whoever runs the server's
    /// frames sets their pace; [`Self::run`] does both.
    pub fn start(port: Port, server: &mut Server, mut settings: HostSettings) -> Result<Self> {
        let room = super::make_room_for(settings.most_clients + limits::LOGGING_IN);
        settings.most_clients = settings.most_clients.min(room - limits::LOGGING_IN.min(room / 8));
        let accounts = Arc::new(LiveAccounts::of(server, settings.key_folder.as_deref())?);
        let ((acceptor, fingerprint), records) = (tls::acceptor(&accounts.key)?, accounts.records.clone());
        server.set_accounts(accounts)?;
        let (backup_writer, (to_gateway, mail)) =
            (BackupWriter::start(records.clone())?, channel::bounded(limits::MAIL));
        let map = server.game().world().map.clone();
        let (packed, packed_walls) = watch::channel(Arc::new(super::walls::pack(&map)));
        let (maps, edited) = watch::channel(map);
        let hub = Arc::new(Hub {
            address: port.address(),
            fingerprint,
            admin_token: Mutex::new((!records.has_admin()).then(|| tls::hex(&tls::random::<12>()))),
            records,
            admission: rate::Admission::new(settings.most_per_address),
            hasher: Arc::default(),
            seats: Mutex::default(),
            next_guest: AtomicU32::new(1),
            to_gateway,
            packed_walls,
            ticks: status::TickMeter::new(settings.tick_rate),
            log: Mutex::default(),
            shutdown_asked: AtomicBool::new(false),
            is_closing: AtomicBool::new(false),
            settings,
        });
        server.connect(Box::new(gateway::NetworkGateway::new(
            hub.clone(),
            mail,
            backup_writer.queue(),
            maps,
        )));
        // Guests that a crash left in the world must be gone before their keys are given out again.
        server.admit(false);
        let runtime = port.serve(hub.clone(), acceptor);
        runtime.spawn(pack_edits(edited, packed));
        Ok(Self { hub, runtime: Some(runtime), backup_writer: Some(backup_writer) })
    }

    /// Sends everyone away from `old`, and serves `new` at the same address. It has accounts of its own,
    /// and its own key unless it was never served. If those cannot be read, `old` is still served.
    pub fn hand_over(&mut self, old: &mut Server, new: &mut Server) -> Result<()> {
        let mut files = new.accounts().files();
        files.key = files.key.or(old.accounts().files().key);
        new.set_accounts(Arc::new(files))?;
        LiveAccounts::of(new, None)?;
        // The records are written again as the old world's saving stops, and a failure is told then.
        _ = self.stop();
        old.admit(false);
        *self = Self::start(Port::open(&self.hub.address.to_string())?, new, self.hub.settings.clone())?;
        Ok(())
    }

    pub fn handle(&self) -> HostHandle {
        HostHandle(self.hub.clone())
    }

    /// Runs the frames at the tick rate, until the admin or `goes_on` ends it. A tick that overruns
    /// is followed by the next at once, and the time is never made up by a burst.
    pub fn run(
        &self,
        server: &mut Server,
        mut goes_on: impl FnMut(&Server, &[FrameStats]) -> bool,
    ) -> Result<()> {
        let (mut due, mut stats) = (Instant::now(), Vec::new());
        while goes_on(server, &stats) && !self.hub.shutdown_asked.load(Ordering::SeqCst) {
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
            stats = server.run(Plan { frames: 1, deadline: None, record_last: false }, &|| false)?;
            due = (due + self.hub.ticks.tick()).max(Instant::now());
        }
        Ok(())
    }

    /// Says goodbye to everyone, and waits until the records are on the disk. At its next turn the
    /// gateway parks the players and leaves the server.
    pub fn stop(&mut self) -> Result<()> {
        let Some(runtime) = self.runtime.take() else { return Ok(()) };
        self.hub.is_closing.store(true, Ordering::SeqCst);
        lock(&self.hub.seats).values().for_each(|seat| seat.dismiss(Cause::ShuttingDown.into()));
        let deadline = Instant::now() + 2 * door::LINGER;
        while self.hub.admission.seated() > 0 && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(5));
        }
        runtime.shutdown_timeout(door::LINGER);
        self.backup_writer.take().map_or(Ok(()), BackupWriter::stop)
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        _ = self.stop();
    }
}

async fn pack_edits(mut maps: watch::Receiver<Arc<Map>>, packed: watch::Sender<Arc<Vec<u8>>>) {
    while maps.changed().await.is_ok() {
        let map = maps.borrow_and_update().clone();
        let Ok(walls) = tokio::task::spawn_blocking(move || super::walls::pack(&map)).await else { return };
        if **packed.borrow() != walls {
            packed.send_replace(Arc::new(walls));
        }
        tokio::time::sleep(WALLS_PACE).await;
    }
}
