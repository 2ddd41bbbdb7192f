//! Hosts and clients in this process, over loopback.

mod accounts;
mod at_limits;
mod codec;
mod files;
mod misbehaving;
mod playing;

use super::link::Dialler;
use super::protocol::{ToClient, ToServer, VERSION};
use super::wire::Wire;
use super::*;
use crate::engine::config::Options;
use crate::engine::server::Server;
use crate::engine::world::{Bitmap, Map};
use crossbeam::channel::{self, Sender};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Instant;

/// Only a test that fails waits so long.
const DEADLINE: Duration = Duration::from_secs(60);
pub const PASSWORD: &str = "correct horse";

/// 256 units square, with no walls and no bots.
pub fn small_world(adjust: impl FnOnce(&mut Options)) -> Server {
    let mut options =
        Options { players: Some(0), apples: Some(20), threads: 2, audit: true, ..Options::default() };
    adjust(&mut options);
    Server::new(options, Arc::new(Map::new("test", 4, Bitmap::new(64, 64)))).unwrap()
}

type Errand = Box<dyn FnOnce(&mut Server) + Send>;

/// A host whose ticks run on a thread of their own.
pub struct Rig {
    pub handle: HostHandle,
    pub address: String,
    errands: Option<Sender<Errand>>,
    thread: Option<JoinHandle<Server>>,
}

pub fn saved_in(folder: &std::path::Path, mut server: Server) -> Server {
    crate::services::persist::save(&mut server, folder).unwrap();
    server
}

/// As a new process would find the world on the disk.
pub fn resumed(mut server: Server) -> Server {
    let folder = server.save_sink().unwrap().status().folder;
    server.stop_saving().unwrap();
    crate::services::persist::resume(&folder, |_| Ok(())).unwrap().server
}

impl Rig {
    pub fn start(adjust: impl FnOnce(&mut HostSettings)) -> Self {
        Self::of(small_world(|_| {}), "127.0.0.1:0", adjust)
    }

    pub fn of(mut server: Server, address: &str, adjust: impl FnOnce(&mut HostSettings)) -> Self {
        let mut settings = HostSettings { guests: true, tick_rate: 100, ..HostSettings::default() };
        adjust(&mut settings);
        let mut host = Host::start(Port::open(address).unwrap(), &mut server, settings).unwrap();
        let (handle, (errands, inbox)) = (host.handle(), channel::unbounded::<Errand>());
        let thread = std::thread::spawn(move || {
            loop {
                let mut errand = Err(channel::TryRecvError::Empty);
                let is_idle = |_: &Server, _: &[_]| {
                    errand = inbox.try_recv();
                    errand.as_ref().is_err_and(|error| error.is_empty())
                };
                host.run(&mut server, is_idle).unwrap();
                let Ok(errand) = errand else { break };
                errand(&mut server);
            }
            host.stop().unwrap();
            server.admit(false);
            server
        });
        Self {
            address: handle.status().address.to_string(),
            handle,
            errands: Some(errands),
            thread: Some(thread),
        }
    }

    /// Between two ticks.
    pub fn with_server<R: Send + 'static>(&self, work: impl FnOnce(&mut Server) -> R + Send + 'static) -> R {
        let (to, result) = channel::bounded(1);
        self.errands.as_ref().unwrap().send(Box::new(move |server| _ = to.send(work(server)))).unwrap();
        result.recv().unwrap()
    }

    /// Every frame must have passed its audit.
    pub fn stop(mut self) -> Server {
        self.errands = None;
        let server = self.thread.take().unwrap().join().unwrap();
        assert!(server.audit().is_none_or(|audit| audit.frames_failed == 0), "{:?}", server.audit());
        assert!(!server.has_gateway());
        server
    }

    pub fn settings(&self, credentials: Credentials) -> ClientSettings {
        let (address, trust, lag) = (self.address.clone(), Trust::default(), Lag::default());
        ClientSettings { address, credentials, admin_token: None, trust, lag }
    }

    pub fn guest(&self) -> Client {
        playing(self.settings(Credentials::Guest))
    }

    pub fn member(&self, name: &str) -> Client {
        playing(self.settings(registration(name, PASSWORD)))
    }

    #[track_caller]
    fn refusal_of(&self, credentials: Credentials) -> Cause {
        cause_of_end(&mut Client::start(self.settings(credentials)).unwrap())
    }

    #[track_caller]
    fn wait_until(&self, holds: impl Fn(&HostStatus) -> bool) {
        eventually(|| holds(&self.handle.status()));
    }

    fn run_ticks(&self, count: u64) {
        let end = self.handle.status().ticks + count;
        self.wait_until(|status| status.ticks > end);
    }
}

#[track_caller]
pub fn playing(settings: ClientSettings) -> Client {
    let mut client = Client::start(settings).unwrap();
    wait_for(&mut client, |model| model.me().is_some() || matches!(model.standing, Standing::Ended(_)));
    assert_eq!(client.model().standing, Standing::Playing);
    client
}

#[track_caller]
pub fn wait_for(client: &mut Client, holds: impl Fn(&Model) -> bool) {
    let start = Instant::now();
    while !holds(client.model()) {
        assert!(start.elapsed() < DEADLINE, "{:?} {:#?}", client.model().standing, client.model().log);
        std::thread::sleep(Duration::from_millis(2));
        client.poll();
    }
}

#[track_caller]
fn eventually(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < DEADLINE);
        std::thread::sleep(Duration::from_millis(2));
    }
}

#[track_caller]
fn wait_for_line(client: &mut Client, text: &str) {
    wait_for(client, |model| model.log.iter().any(|line| line.text.contains(text)));
}

#[track_caller]
fn cause_of_end(client: &mut Client) -> Cause {
    wait_for(client, |model| matches!(model.standing, Standing::Ended(_)));
    match &client.model().standing {
        Standing::Ended(Failure::Told(bye)) => bye.cause,
        other => panic!("{other:?}"),
    }
}

fn registration(name: &str, password: &str) -> Credentials {
    Credentials::Register { name: name.into(), password: Secret(password.into()) }
}

fn login(name: &str, password: &str) -> Credentials {
    Credentials::Login { name: name.into(), password: Secret(password.into()) }
}

/// A client that does only what a test tells it, and so can do anything.
struct Puppet {
    wire: Wire<tokio_rustls::client::TlsStream<tokio::net::TcpStream>>,
    runtime: tokio::runtime::Runtime,
}

impl Puppet {
    fn connect(rig: &Rig) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let wire =
            runtime.block_on(Dialler::new(&rig.address, Trust::default(), Lag::default()).connect()).unwrap();
        Self { wire, runtime }
    }

    /// With its key.
    fn guest(rig: &Rig) -> (Self, u32) {
        let mut puppet = Self::connect(rig);
        puppet.send(&[ToServer::Hello { version: VERSION }, ToServer::Enter(Credentials::Guest)]);
        let ToClient::Welcome(welcome) = puppet.receive() else { panic!("no welcome") };
        (puppet, welcome.key)
    }

    fn send(&mut self, messages: &[ToServer]) {
        messages.iter().for_each(|message| self.wire.queue(message));
        // The server may have hung up, which the next read tells.
        _ = self.runtime.block_on(self.wire.flush());
    }

    fn receive(&mut self) -> ToClient {
        self.runtime
            .block_on(async { tokio::time::timeout(DEADLINE, self.wire.receive()).await })
            .unwrap()
            .unwrap()
    }

    /// The first message that `pick` takes. Pings are answered meanwhile.
    fn next<T>(&mut self, mut pick: impl FnMut(ToClient) -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            assert!(start.elapsed() < DEADLINE);
            match self.receive() {
                ToClient::Ping(ping) => self.send(&[ToServer::Pong(ping.nonce)]),
                message => match pick(message) {
                    Some(picked) => return picked,
                    None => continue,
                },
            }
        }
    }

    fn update(&mut self) -> protocol::Update {
        self.next(|message| if let ToClient::Update(update) = message { Some(update) } else { None })
    }

    fn cause_of_end(&mut self) -> Cause {
        self.next(|message| if let ToClient::Bye(bye) = message { Some(bye.cause) } else { None })
    }
}
