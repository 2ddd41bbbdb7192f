//! A player's client, for any front end. It has a thread of its own, so none of its calls waits for
//! the network, and a front end that stops drawing is not dropped for silence.

mod keys;
mod model;
mod pages;
mod prompt;
mod session;

pub use keys::{Command, Page};
pub use model::{Line, Model, Standing, Tone, Tracked};
pub use prompt::Prompt;

use super::link::{Dialler, Lag};
use super::pins::Trust;
use super::protocol::{Credentials, Destination, Place, Question, ToServer};
use super::text::Secret;
use crate::engine::game::Order;
use crate::engine::world::Direction;
use crate::error::{Error, Result};
use crate::limits;
use crate::runtime::primitives::lock;
use session::{Session, Wish};
use std::sync::{Arc, Mutex};
use tokio::sync::mpsc;

#[derive(Clone, Debug)]
pub struct ClientSettings {
    /// With its port.
    pub address: String,
    pub credentials: Credentials,
    /// Given once the login has succeeded.
    pub admin_token: Option<Secret>,
    pub trust: Trust,
    pub lag: Lag,
}

/// Dropping it leaves the server.
pub struct Client {
    shared: Arc<Shared>,
    wishes: mpsc::Sender<Wish>,
    model: Model,
    heading: Direction,
    held: Option<Order>,
}

/// The model, and whether it has changed since it was last polled.
#[derive(Default)]
struct Shared(Mutex<(Model, bool)>);

impl Shared {
    fn change<R>(&self, change: impl FnOnce(&mut Model) -> R) -> R {
        let (model, has_changed) = &mut *lock(&self.0);
        *has_changed = true;
        change(model)
    }
}

impl Client {
    /// Returns at once. How the login goes shows in [`Model::standing`].
    pub fn start(settings: ClientSettings) -> Result<Self> {
        let (shared, (wishes, inbox)) = (Arc::<Shared>::default(), mpsc::channel(64));
        let ClientSettings { address, credentials, admin_token, trust, lag } = settings;
        let session = Session::new(shared.clone(), inbox, credentials, admin_token);
        let dialler = Dialler::new(&address, trust, lag);
        let spawn = || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            std::thread::Builder::new()
                .name("client".into())
                .spawn(move || runtime.block_on(session.run(dialler)))
        };
        spawn().map_err(|cause| Error::failed(format!("cannot start the client's thread: {cause}")))?;
        Ok(Self { shared, wishes, model: Model::default(), heading: Direction::default(), held: None })
    }

    /// Brings [`Self::model`] up to date, and says whether it has changed.
    pub fn poll(&mut self) -> bool {
        let (model, has_changed) = &mut *lock(&self.shared.0);
        if *has_changed {
            self.model.clone_from(model);
        }
        std::mem::take(has_changed)
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Orders leave one a tick. One that equals the last in the queue is dropped, so that a
    /// repeating key builds up no lag.
    pub fn order(&mut self, order: Order) {
        self.heading = order.heading;
        self.wish(Wish::Order(order));
    }

    /// For a key that is down: this order goes out in every tick that has no other, until it is changed.
    pub fn hold(&mut self, order: Option<Order>) {
        if order != self.held && self.wishes.try_send(Wish::Hold(order)).is_ok() {
            (self.held, self.heading) = (order, order.map_or(self.heading, |order| order.heading));
        }
    }

    /// The order that a command stands for, if it is one.
    pub fn order_of(&self, command: Command) -> Option<Order> {
        command.order(self.heading)
    }

    /// `answer` is to the command's prompt, if it has one. What is wrong with it is told in the log.
    pub fn perform(&mut self, command: Command, answer: &str) {
        let answer = answer.trim();
        match command {
            Command::FlyToPlace => match place_in(answer) {
                Some(place) => self.fly(Some(Destination::Place(place))),
                None => self.warn("A place is two whole numbers, such as 512 300."),
            },
            Command::FlyToApple => self.fly(Some(Destination::Apple)),
            Command::FlyToQuest => self.fly(Some(Destination::Quest)),
            Command::FlyToGuard => self.fly(Some(Destination::Guard)),
            Command::Stop => self.fly(None),
            _ if answer.chars().count() > limits::RADIO_CHARS => {
                self.warn(&format!(
                    "That was not sent: it has more than {} characters.",
                    limits::RADIO_CHARS
                ));
            }
            Command::Talk => self.send(ToServer::Radio(answer.into())),
            Command::ClaimAdmin => self.send(ToServer::ClaimAdmin(Secret(answer.into()))),
            Command::ShutDown if answer.eq_ignore_ascii_case("yes") => self.send(ToServer::ShutDown),
            Command::Show(page) => self.show(Some(page)),
            _ => self.order_of(command).into_iter().for_each(|order| self.order(order)),
        }
    }

    pub fn fly(&self, destination: Option<Destination>) {
        self.send(ToServer::Fly(destination));
    }

    /// Opens a page and asks for what is on it, or closes the one that is open.
    pub fn show(&self, page: Option<Page>) {
        self.shared.change(|model| model.page = page);
        match page {
            Some(Page::Rankings) => self.send(ToServer::Ask(Question::Rankings)),
            Some(Page::Attacks) => self.send(ToServer::Ask(Question::Attacks)),
            Some(Page::Diagnostics) => self.send(ToServer::Ask(Question::Diagnostics)),
            Some(Page::Help | Page::Radio | Page::News) | None => {}
        }
    }

    fn send(&self, message: ToServer) {
        self.wish(Wish::Send(message));
    }

    /// The queue is full only under more keys than anyone presses, and closed once the client has ended.
    fn wish(&self, wish: Wish) {
        _ = self.wishes.try_send(wish);
    }

    fn warn(&self, text: &str) {
        self.shared.change(|model| model.say(Tone::Warning, text));
    }
}

/// As people write one: `512 300`, `512,300` or `(512, 300)`.
fn place_in(text: &str) -> Option<Place> {
    let mut numbers = text.split([' ', ',', ';', '(', ')']).filter(|word| !word.is_empty());
    let place = Place(numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?);
    numbers.next().is_none().then_some(place)
}
