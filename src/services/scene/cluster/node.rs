//! `synquake node`: it listens, and serves each host that calls on a thread of its own.

use super::endpoint::{Endpoint, Side};
use super::link::{self, Delivery, Link, TO_HOST, TO_NODE};
use super::secret::Secret;
use super::visit;
use super::wire::{RELEASE, ToHost, ToNode};
use crate::error::{Error, Result};
use crate::limits;
use crate::runtime::primitives::lock;
use crate::services::scene::{Offer, Registry};
use crossbeam::channel::{Receiver, Sender};
use std::collections::HashMap;
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use zenoh::pubsub::Subscriber;
use zenoh::sample::Sample;
use zenoh::{Session, Wait};

/// As much as a main thread has, so that a script may recurse as deeply as on the host.
const STACK_BYTES: usize = 16 << 20;

/// It serves until it is dropped.
pub struct Node {
    pub address: String,
    door: Arc<Door>,
    _subscriber: Subscriber<()>,
}

struct Door {
    session: Session,
    offer: Offer,
    registry: Registry,
    secret: Option<Secret>,
    /// By the host's token.
    guests: Mutex<HashMap<String, Sender<Delivery>>>,
    tell: Box<dyn Fn(String) + Send + Sync>,
}

impl Node {
    /// `tell` gets a line whenever a scene comes or goes.
    pub fn listen(
        endpoint: &str,
        secret: Option<Secret>,
        mut offer: Offer,
        registry: Registry,
        tell: impl Fn(String) + Send + Sync + 'static,
    ) -> Result<Self> {
        let endpoint = Endpoint::parse(endpoint, secret.is_some())?;
        let known = registry.kinds().iter().filter(|kind| !kind.is_host_only).map(|kind| kind.name);
        offer.check_against(known.clone())?;
        offer.kinds.get_or_insert_with(|| known.map(str::to_owned).collect());
        let cannot = |cause| Error::failed(format!("cannot listen on {endpoint}: {cause}"));
        let (session, address) = open(&endpoint, secret.as_ref()).map_err(cannot)?;
        let door = Arc::new(Door {
            session,
            offer,
            registry,
            secret,
            guests: Mutex::default(),
            tell: Box::new(tell),
        });
        let own = Arc::downgrade(&door);
        let subscriber = door.session.declare_subscriber(format!("{TO_NODE}*"));
        let subscriber = subscriber.callback(move |sample| {
            if let Some(door) = own.upgrade() {
                door.take(&sample);
            }
        });
        Ok(Self { address, _subscriber: subscriber.wait().map_err(|error| cannot(error.to_string()))?, door })
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        lock(&self.door.guests).values().for_each(|guest| drop(guest.try_send(None)));
        drop(self.door.session.close().wait());
    }
}

/// zenoh has no stable way to say which port it got, so port 0 is settled beforehand.
fn open(endpoint: &Endpoint, secret: Option<&Secret>) -> std::result::Result<(Session, String), String> {
    let attempt = || {
        let mut endpoint = endpoint.clone();
        if endpoint.port == 0 {
            let free = TcpListener::bind(endpoint.to_string()).and_then(|listener| listener.local_addr());
            endpoint.port = free.map_err(|error| crate::error::plain_cause(&error))?.port();
        }
        Ok((link::open(Side::Listen, &endpoint, secret)?, endpoint.to_string()))
    };
    attempt().or_else(|_: String| attempt())
}

impl Door {
    fn take(self: Arc<Self>, sample: &Sample) {
        let token = sample.key_expr().as_str().strip_prefix(TO_NODE);
        let Some(token) = token.filter(|token| u128::from_str_radix(token, 16).is_ok()) else { return };
        let mut guests = lock(&self.guests);
        if let Some(mailbox) = guests.get(token) {
            return link::deliver(mailbox, sample);
        }
        // There is room to tell a few that there is no room.
        if guests.len() >= 2 * limits::NODE_SCENES {
            return;
        }
        let (mailbox, is_full) = (link::mailbox(), guests.len() >= limits::NODE_SCENES);
        link::deliver(&mailbox.0, sample);
        let (sender, door, own) = (mailbox.0.clone(), self.clone(), token.to_owned());
        let thread = std::thread::Builder::new().name("scene".into()).stack_size(STACK_BYTES);
        if thread.spawn(move || door.receive(&own, mailbox, is_full)).is_ok() {
            guests.insert(token.to_owned(), sender);
        }
    }

    fn receive(&self, token: &str, mailbox: (Sender<Delivery>, Receiver<Delivery>), is_full: bool) {
        let serve = || {
            let mut link = Link::over(&self.session, format!("{TO_HOST}{token}"), mailbox)?;
            match self.greet(&link, is_full) {
                Ok(proof) => link.send(&ToHost::Offer { offer: self.offer.clone(), proof })?,
                Err(cause) => return link.send(&ToHost::Refusal(cause.clone())).and(Err(cause)),
            };
            (self.tell)("a scene has come".into());
            Ok(visit::serve(link, self.registry.clone()))
        };
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(serve));
        (self.tell)(
            outcome
                .unwrap_or(Ok("a scene broke down".into()))
                .unwrap_or_else(|cause| format!("a scene was turned away: {cause}")),
        );
        lock(&self.guests).remove(token);
    }

    /// Returns the proof that this node has the secret.
    fn greet(&self, link: &Link, is_full: bool) -> std::result::Result<Vec<u8>, String> {
        match link.greeting::<ToNode>()? {
            ToNode::Hello { release, .. } if release != RELEASE => {
                let release: String = release.chars().take(40).collect();
                Err(format!("the node is SynQuake {RELEASE}, and the host {release}"))
            }
            ToNode::Hello { .. } if is_full => {
                Err(format!("a node serves {} scenes at most", limits::NODE_SCENES))
            }
            ToNode::Hello { challenge, .. } => {
                Ok(self.secret.as_ref().map(|secret| secret.prove(&challenge)).unwrap_or_default())
            }
            _ => Err("it did not begin with a greeting".into()),
        }
    }
}
