//! Everything with everything: one saved, served and audited world, through random switches, edits,
//! rewinds and crashes, while clients come and go over loopback.
//!
//! `SOAK_SECONDS` makes it run longer than its few hundred events, and `SOAK_SEED` differently. The seed
//! fixes the events; how threads and clients interleave is up to the machine.

mod changes;
mod holdings;

use crate::engine::config::Options;
use crate::engine::game::{Intent, Order};
use crate::engine::server::{Change, Plan, Server, is_replayable};
use crate::engine::world::{Bitmap, Direction, Map, Rng};
use crate::error::Error;
use crate::services::net::{
    Client, ClientSettings, Credentials, Host, HostSettings, Lag, Port, Secret, Standing, Trust,
};
use crate::services::persist;
use holdings::Holdings;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tempfile::TempDir;

const LEAST_EVENTS: u64 = 400;
const EVENTS_A_SAMPLE: u64 = 10;
const MOST_CLIENTS: usize = 12;
const ACCOUNTS: u32 = 3;

struct Soak {
    rng: Rng,
    server: Server,
    folder: TempDir,
    clients: Vec<Client>,
    address: String,
    _host: Host,
    seen: Seen,
}

/// That it did what it is for.
#[derive(Debug, Default)]
struct Seen {
    audited_frames: u64,
    frames_with_guards: u64,
    refusals: u64,
    rewinds: u64,
    crashes: u64,
    visits: u64,
}

impl Soak {
    fn new(seed: u64) -> Self {
        let options = Options {
            players: Some(300),
            apples: Some(150),
            threads: 3,
            audit: true,
            seed,
            ..Options::default()
        };
        let mut server = Server::new(options, Arc::new(Map::new("soak", 4, Bitmap::new(64, 64)))).unwrap();
        let (folder, port) = (tempfile::tempdir().unwrap(), Port::open("127.0.0.1:0").unwrap());
        persist::save(&mut server, folder.path()).unwrap();
        server.keep_history(crate::app::live::History::default());
        let address = port.address().to_string();
        let settings = HostSettings { guests: true, ..HostSettings::default() };
        let host = Host::start(port, &mut server, settings).unwrap();
        Self {
            rng: Rng::new(seed),
            server,
            folder,
            clients: Vec::new(),
            address,
            _host: host,
            seen: Seen::default(),
        }
    }

    fn event(&mut self) {
        match self.rng.below(100) {
            0..55 => {
                let switch = changes::switch(&mut self.rng);
                self.change(Change::Switch(switch));
            }
            55..70 => {
                let edit = changes::edit(&mut self.rng, &self.server.game().world().map);
                self.change(edit);
            }
            70..76 => self.rewind(),
            76..80 => self.restart_from_the_disk(),
            _ => self.client_comes_or_goes(),
        }
        self.give_orders();
        self.run_frames();
    }

    fn change(&mut self, change: Change) {
        let hash = self.server.world_hash();
        if let Err(error) = self.server.apply(change.clone()) {
            assert!(matches!(error, Error::Refused(_)), "{change:?}: {error}");
            assert_eq!(self.server.world_hash(), hash, "{change:?} was refused, and yet changed the world");
            self.seen.refusals += 1;
        }
    }

    fn rewind(&mut self) {
        let Some(frames) = self.server.history().map(|history| history.frames) else { return };
        let frame = frames.end().saturating_sub(self.rng.below(20).into()).max(*frames.start());
        self.server.go_back(frame).unwrap();
        assert_eq!(self.server.frame(), frame);
        self.seen.rewinds += 1;
    }

    /// After a crash, or after a clean stop, which must lose nothing.
    fn restart_from_the_disk(&mut self) {
        let (is_crash, hash) = (self.rng.percent(70), self.server.world_hash());
        if is_crash {
            self.server.cut_off_save_sink()
        } else {
            self.server.stop_saving().unwrap()
        }
        let recovered = persist::resume(self.folder.path(), |_| Ok(())).unwrap();
        // Replay checks the hashes in the log, so any other warning is a frame that came out differently.
        let is_expected =
            |warning: &String| warning.contains("has a gap") || warning.contains("checkpoints alone");
        assert!(recovered.recovery.warnings.iter().all(is_expected), "{:?}", recovered.recovery);
        assert!(is_crash || recovered.server.world_hash() == hash);
        self.server.replace_with(recovered.server);
        self.server.keep_history(crate::app::live::History::default());
        self.seen.crashes += u64::from(is_crash);
    }

    fn client_comes_or_goes(&mut self) {
        let index = self.rng.below(MOST_CLIENTS as u32) as usize;
        if index < self.clients.len() {
            let mut client = self.clients.swap_remove(index);
            client.poll();
            return self.seen.visits += u64::from(client.model().standing == Standing::Playing);
        }
        let credentials = match self.rng.below(4 * ACCOUNTS) {
            number @ ..ACCOUNTS => Credentials::Register {
                name: format!("soak{number}").as_str().into(),
                password: Secret("a long password".into()),
            },
            _ => Credentials::Guest,
        };
        let (address, trust) = (self.address.clone(), Trust { file: None, expected: None });
        self.clients.push(
            Client::start(ClientSettings {
                address,
                credentials,
                admin_token: None,
                trust,
                lag: Lag::default(),
            })
            .unwrap(),
        );
    }

    fn give_orders(&mut self) {
        for index in 0..MOST_CLIENTS {
            let rng = &mut self.rng;
            let (heading, intent) =
                (Direction::Right.turned(rng.below(4)), Intent::ALL[rng.below(5) as usize]);
            let order = Order { heading, intent, stride: (rng.below(2) * rng.below(256)) as u8 };
            self.clients.get_mut(index).into_iter().for_each(|client| client.hold(Some(order)));
        }
    }

    fn run_frames(&mut self) {
        let failed = |server: &Server| server.audit().expect("the audit stays on").frames_failed;
        let (failed_before, frames) = (failed(&self.server), self.rng.between(1, 5).into());
        let plan = Plan { frames, deadline: None, record_last: self.rng.percent(30) };
        self.server.run(plan, &|| false).unwrap();
        // These scripts are right, though the server cannot know it.
        if is_replayable(self.server.options()) || self.server.options().scripts.sync.is_some() {
            assert_eq!(
                failed(&self.server),
                failed_before,
                "{:?} {:?}",
                self.server.audit(),
                self.server.options()
            );
            self.seen.audited_frames += frames;
            self.seen.frames_with_guards += frames * u64::from(!self.server.game().guards().is_empty());
        }
        // Clients keep to the tick rate, so frames that run flat out would seldom meet their orders.
        std::thread::sleep(Duration::from_millis(4));
    }
}

#[test]
fn everything_with_everything() {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect("a whole number"));
    let (time, seed) =
        (Duration::from_secs(number("SOAK_SECONDS").unwrap_or(0)), number("SOAK_SEED").unwrap_or(1));
    let (mut soak, start, mut events) = (Soak::new(seed), Instant::now(), 0);
    let mut quarters: [Vec<Holdings>; 4] = Default::default();
    let is_thorough = |seen: &Seen| {
        [seen.frames_with_guards, seen.rewinds, seen.crashes, seen.visits].iter().all(|&count| count > 0)
    };
    while events < LEAST_EVENTS || start.elapsed() < time || !is_thorough(&soak.seen) {
        assert!(start.elapsed() < time + Duration::from_secs(600), "only {:?}", soak.seen);
        soak.event();
        events += 1;
        if events % EVENTS_A_SAMPLE == 0 {
            let quarter = (4.0 * start.elapsed().div_duration_f64(time)).min(3.0) as usize;
            quarters[quarter].push(Holdings::now());
        }
    }
    let held = quarters.map(|samples| Holdings::median(&samples));
    println!("{events} events: {:?}\nthe medians of each quarter: {held:#?}", soak.seen);
    // Only a long run has the process to itself. Its first quarter fills the history and the allocator's pools.
    assert!(time.as_secs() < 60 || !held[3].has_grown_from(&held[1]), "something leaks");
}
