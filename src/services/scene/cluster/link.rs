//! An ordered, reliable line between the host and one node, made of two zenoh keys.

use super::endpoint::{Endpoint, Side, configuration};
use super::secret::Secret;
use super::wire;
use crossbeam::channel::{Receiver, Sender, bounded};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::any::Any;
use std::time::Duration;
use zenoh::matching::MatchingListener;
use zenoh::pubsub::Publisher;
use zenoh::qos::CongestionControl;
use zenoh::{Session, Wait};

/// Each is followed by a token that the host picks.
pub const TO_NODE: &str = "synquake/to-node/";
pub const TO_HOST: &str = "synquake/to-host/";
pub const GREETING: Duration = Duration::from_secs(10);
pub const LOST: &str = "the connection was lost";
/// Every message is a request or an answer, so an honest peer has at most one waiting for each node.
const BACKLOG: usize = 256;

// zenoh reads and writes a TLS stream from two threads with no lock between them, which breaks connections and can corrupt
// memory (https://github.com/eclipse-zenoh/zenoh/issues/2557). On one thread the two take turns, which is safe from deadlock
// while our callbacks never block or send. Only the environment can ask for that.
ctor::declarative::ctor! {
    #[ctor(unsafe)]
    fn read_and_write_on_one_thread() {
        // SAFETY: this runs before `main`, so no other thread reads the environment.
        unsafe { std::env::set_var("ZENOH_RUNTIME", "(rx: (handover: tx), tx: (worker_threads: 1))") }
    }
}

/// A message, or `None` once the other side has gone.
pub type Delivery = Option<Vec<u8>>;

pub fn mailbox() -> (Sender<Delivery>, Receiver<Delivery>) {
    bounded(BACKLOG + 1)
}

/// Never blocks, for it runs on zenoh's threads. A peer that floods counts as gone.
pub fn deliver(mailbox: &Sender<Delivery>, sample: &zenoh::sample::Sample) {
    drop(mailbox.try_send((mailbox.len() < BACKLOG).then(|| sample.payload().to_bytes().into_owned())));
}

pub fn open(side: Side, endpoint: &Endpoint, secret: Option<&Secret>) -> Result<Session, String> {
    let configuration = zenoh::Config::from_json5(&configuration(side, endpoint, secret).to_string());
    // Its own text could quote the keys.
    zenoh::open(configuration.map_err(|_| "zenoh refused its configuration")?).wait().map_err(plain)
}

/// zenoh's errors nest, and name its own source files.
fn plain(error: zenoh::Error) -> String {
    let text = error.to_string();
    if text.contains("invalid peer certificate") {
        return "it has another secret".into();
    }
    if text.contains("early eof") || text.contains("handshake eof") {
        return "it hung up, as a node does when only one side was given --secret".into();
    }
    let cause = text.split(" (os error").next().filter(|cause| cause.len() < text.len());
    match cause.and_then(|cause| cause.rsplit(": ").next()) {
        Some(cause) => cause.to_lowercase(),
        None => text.split(" at /").next().unwrap_or_default().to_owned(),
    }
}

pub struct Link {
    pub inbox: Receiver<Delivery>,
    last_bytes: usize,
    _listener: MatchingListener<()>,
    publisher: Publisher<'static>,
    /// On the host, the subscriber and the session.
    _owned: Option<Box<dyn Any + Send>>,
}

impl Link {
    /// The host has a session for each node, so that nodes never hear of one another.
    pub fn dial(endpoint: &Endpoint, secret: Option<&Secret>, token: u128) -> Result<Self, String> {
        let session = open(Side::Connect, endpoint, secret)?;
        let (sender, inbox) = mailbox();
        let own = sender.clone();
        let subscriber = session.declare_subscriber(format!("{TO_HOST}{token:x}"));
        let subscriber = subscriber.callback(move |sample| deliver(&own, &sample)).wait().map_err(plain)?;
        let link = Self::over(&session, format!("{TO_NODE}{token:x}"), (sender, inbox))?;
        Ok(Self { _owned: Some(Box::new((subscriber, session))), ..link })
    }

    /// Waits until the other side subscribes to `key`. When it no longer does, it has gone.
    pub fn over(
        session: &Session,
        key: String,
        (mailbox, inbox): (Sender<Delivery>, Receiver<Delivery>),
    ) -> Result<Self, String> {
        let publisher =
            session.declare_publisher(key).congestion_control(CongestionControl::Block).express(true);
        let publisher = publisher.wait().map_err(plain)?;
        let (matched, has_matched) = bounded(1);
        let listener = publisher.matching_listener().callback(move |status| {
            if status.matching() {
                let _ = matched.try_send(());
            } else {
                drop(mailbox.try_send(None));
            }
        });
        let listener = listener.wait().map_err(plain)?;
        has_matched.recv_timeout(GREETING).map_err(|_| "it does not answer as a SynQuake node")?;
        Ok(Self { inbox, last_bytes: 0, _listener: listener, publisher, _owned: None })
    }

    /// Returns the message's size.
    pub fn send(&mut self, message: &impl Serialize) -> Result<usize, String> {
        let bytes = wire::encode(message, self.last_bytes + self.last_bytes / 8)?;
        self.last_bytes = bytes.len();
        self.publisher.put(bytes).wait().map_err(|_| LOST)?;
        Ok(self.last_bytes)
    }

    pub fn receive<T: DeserializeOwned>(&self) -> Result<T, String> {
        wire::decode(&self.inbox.recv().ok().flatten().ok_or(LOST)?)
    }

    /// The first message, which must come soon.
    pub fn greeting<T: DeserializeOwned>(&self) -> Result<T, String> {
        wire::decode(&self.inbox.recv_timeout(GREETING).map_err(|_| "it does not answer")?.ok_or(LOST)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ends_of_a_tls_link_can_send_at_once() {
        let secret = Secret::of_text("a secret for one test alone").unwrap();
        let free = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let endpoint = Endpoint::parse(&free.to_string(), true).unwrap();
        let session = open(Side::Listen, &endpoint, Some(&secret)).unwrap();
        let (sender, inbox) = mailbox();
        let own = sender.clone();
        let subscriber = session.declare_subscriber(format!("{TO_NODE}1"));
        let _subscriber = subscriber.callback(move |sample| deliver(&own, &sample)).wait().unwrap();
        let host = Link::dial(&endpoint, Some(&secret), 1).unwrap();
        let node = Link::over(&session, format!("{TO_HOST}1"), (sender, inbox)).unwrap();
        // Some messages are larger than zenoh's queue and the socket's buffers.
        let message = |number: usize| "x".repeat(if number % 5000 == 1 { 4 << 20 } else { number % 100 });
        let exchange = |mut link: Link| {
            for first in (0..20_000).step_by(50) {
                (first..first + 50).for_each(|number| _ = link.send(&message(number)).unwrap());
                assert!(
                    (first..first + 50).all(|number| link.greeting::<String>().unwrap() == message(number))
                );
            }
            link
        };
        std::thread::scope(|scope| {
            [host, node].map(|link| scope.spawn(|| exchange(link))).map(|end| end.join().unwrap())
        });
    }
}
