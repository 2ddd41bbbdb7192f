//! Reaching nodes. It happens on threads of its own, so that a slow or absent node holds up no step.

use crate::error::{Error, Result};
use crate::services::scene::Offer;
use crate::services::scene::cluster::children::Child;
use crate::services::scene::cluster::endpoint::Endpoint;
use crate::services::scene::cluster::link::Link;
use crate::services::scene::cluster::secret::Secret;
use crate::services::scene::cluster::wire::{RELEASE, ToHost, ToNode};
use crate::services::scene::effects::News;
use crossbeam::channel::{Receiver, RecvTimeoutError, Sender, bounded, unbounded};
use ring::rand::{SystemRandom, generate};
use std::time::Duration;

const RETRY: Duration = Duration::from_millis(250);
/// A node that was given up is likely to fail again, so it is left alone for a while.
const RESPITE: Duration = Duration::from_secs(3);

pub enum Source {
    Child(Child),
    Endpoint(Endpoint),
}

pub struct Arrival {
    pub link: Link,
    pub offer: Offer,
    pub source: Source,
}

/// A node that is ready to join, or the name of one that is not and why.
pub type Call = std::result::Result<Arrival, (String, String)>;

pub struct Caller {
    secret: Option<Secret>,
    calls: (Sender<Call>, Receiver<Call>),
    /// Never sent on. The threads stop trying when it closes.
    interest: (Sender<()>, Receiver<()>),
}

impl Caller {
    pub fn new(secret: Option<Secret>) -> Self {
        Self { secret, calls: unbounded(), interest: bounded(0) }
    }

    /// A call that has ended since the last look.
    pub fn next(&self) -> Option<Call> {
        self.calls.1.try_recv().ok()
    }

    /// The first attempt's outcome comes on the channel that this returns.
    pub fn call_first(&self, source: Source) -> Result<Receiver<Call>> {
        let (first, outcome) = bounded(1);
        self.spawn(source, first, Duration::ZERO).map(|()| outcome)
    }

    pub fn call(&self, source: Source) -> Result<()> {
        self.spawn(source, self.calls.0.clone(), Duration::ZERO)
    }

    pub fn call_again(&self, endpoint: Endpoint) -> Result<()> {
        self.spawn(Source::Endpoint(endpoint), self.calls.0.clone(), RESPITE)
    }

    fn spawn(&self, source: Source, first: Sender<Call>, mut delay: Duration) -> Result<()> {
        let (secret, later, interest) = (self.secret.clone(), self.calls.0.clone(), self.interest.1.clone());
        let work = move || match source {
            Source::Child(child) => drop(first.send(greet_child(child))),
            Source::Endpoint(endpoint) => {
                let (mut outcomes, mut last_cause) = (&first, None);
                while interest.recv_timeout(delay) == Err(RecvTimeoutError::Timeout) {
                    match greet(&endpoint, secret.as_ref()) {
                        Ok((link, offer)) => {
                            return drop(outcomes.send(Ok(Arrival {
                                link,
                                offer,
                                source: Source::Endpoint(endpoint),
                            })));
                        }
                        Err(cause) if last_cause.as_ref() == Some(&cause) => {}
                        Err(cause) => {
                            drop(outcomes.send(Err((
                                endpoint.to_string(),
                                format!("{cause}. It will be tried again"),
                            ))));
                            last_cause = Some(cause);
                        }
                    }
                    (outcomes, delay) = (&later, RETRY);
                }
            }
        };
        let thread = std::thread::Builder::new().name("calling a node".into()).spawn(work);
        thread.map(drop).map_err(|error| Error::failed(format!("no thread can be started: {error}")))
    }
}

fn greet_child(mut child: Child) -> Call {
    let endpoint = child
        .address()
        .and_then(|address| Endpoint::parse(&address, true).map_err(|error| error.to_string()));
    let greeted = endpoint.and_then(|endpoint| greet(&endpoint, Some(&child.secret)));
    let (link, offer) = greeted.map_err(|cause| ("a local node".to_owned(), cause))?;
    Ok(Arrival { link, offer, source: Source::Child(child) })
}

fn greet(endpoint: &Endpoint, secret: Option<&Secret>) -> std::result::Result<(Link, Offer), String> {
    let (random, no_randomness) = (SystemRandom::new(), |_| "the system gives no random numbers");
    let token = u128::from_le_bytes(generate(&random).map_err(no_randomness)?.expose());
    let challenge = generate(&random).map_err(no_randomness)?.expose();
    let mut link = Link::dial(endpoint, secret, token)?;
    link.send(&ToNode::<News>::Hello { release: RELEASE.into(), challenge })?;
    match link.greeting()? {
        ToHost::Offer { proof, .. } if secret.is_some_and(|secret| !secret.is_proof(&challenge, &proof)) => {
            Err("it does not have the secret".into())
        }
        ToHost::Offer { mut offer, .. } => {
            offer.check().map_err(|error| error.to_string())?;
            if offer.name.is_empty() {
                offer.name = endpoint.to_string();
            }
            Ok((link, offer))
        }
        ToHost::Refusal(cause) => Err(cause.chars().take(200).collect()),
        _ => Err("it did not begin with an offer".into()),
    }
}
