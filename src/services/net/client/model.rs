//! All that a player knows, as plain data for a front end to draw.

use super::keys::Page;
use crate::engine::game::{Identity, PersonKey, Seen};
use crate::engine::world::Map;
use crate::limits;
use crate::services::net::link::Failure;
use crate::services::net::protocol::{
    Attack, Channel, EntityOnWire, Post, QuestSite, Rankings, ToClient, Update, Welcome,
};
use crate::services::net::text::Text;
use crate::services::net::tls::Fingerprint;
use crate::services::net::walls::Pieces;
use crate::services::net::{delta, text, tick_of};
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Farther than any action goes. What moves more was put there, and does not glide.
const LONGEST_GLIDE: f32 = 200.0;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Standing {
    #[default]
    Connecting,
    Playing,
    /// The server went away for this reason, and the client keeps trying.
    Reconnecting(Failure),
    /// For good. To try again, start another client.
    Ended(Failure),
}

/// A thing in view, on its way from where it was drawn when the latest tick arrived.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tracked {
    pub seen: Seen,
    pub from: [f32; 2],
}

impl Tracked {
    /// Its corner, given [`Model::progress`].
    pub fn place(&self, progress: f32) -> [f32; 2] {
        let to = [self.seen.at.x as f32, self.seen.at.y as f32];
        [0, 1].map(|axis| self.from[axis] + (to[axis] - self.from[axis]) * progress)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Radio,
    News,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub tone: Tone,
    pub text: String,
}

#[derive(Clone, Default)]
pub struct Model {
    pub standing: Standing,
    /// The server's key, if this client was the one to pin it.
    pub newly_pinned: Option<Fingerprint>,
    /// Present from the first login on.
    pub key: Option<PersonKey>,
    pub name: Text,
    pub is_admin: bool,
    /// The walls and the name alone.
    pub map: Option<Arc<Map>>,
    pub quests: Vec<QuestSite>,
    /// Sorted by identity, oneself included.
    pub things: Vec<Tracked>,
    pub frame: u64,
    /// When the latest tick arrived.
    pub arrived: Option<Instant>,
    pub tick: Duration,
    pub speed: u8,
    /// The life in all of one's guards.
    pub guards: u32,
    pub is_flying: bool,
    pub is_paused: bool,
    pub latency: Option<Duration>,
    pub time_left: Option<Duration>,
    /// Oldest first.
    pub log: VecDeque<Line>,
    /// The page that is open. The attacks open by themselves at a login, if any are new.
    pub page: Option<Page>,
    pub rankings: Option<Rankings>,
    pub attacks: Option<Vec<Attack>>,
    pub diagnostics: Option<Vec<(Text, Text)>>,
    /// By channel, oldest first.
    pub posts: [VecDeque<Post>; 2],
    /// The server's clock less ours, in seconds.
    pub(super) clock_lead: i64,
    /// By how much ticks usually arrive early or late.
    unsteadiness: Duration,
    names: HashMap<PersonKey, Text>,
    view: Vec<EntityOnWire>,
    pieces: Pieces,
}

impl Model {
    pub fn me(&self) -> Option<&Tracked> {
        self.find(Identity::Person(self.key?))
    }

    pub fn life(&self) -> Option<u8> {
        self.me().map(|me| me.seen.amount)
    }

    pub fn name_of(&self, key: PersonKey) -> Text {
        self.names.get(&key).cloned().unwrap_or_else(|| text::name_by_key(key))
    }

    /// How far things have come, from 0 to 1. A glide lasts a tick, and longer on an unsteady line,
    /// so that it has seldom ended when the next begins.
    pub fn progress(&self, now: Instant) -> f32 {
        let glide = (self.tick + 2 * self.unsteadiness).max(Duration::from_millis(1));
        self.arrived.map_or(1.0, |arrived| now.duration_since(arrived).div_duration_f32(glide).min(1.0))
    }

    fn find(&self, identity: Identity) -> Option<&Tracked> {
        let index =
            self.things.binary_search_by_key(&identity.to_bits(), |thing| thing.seen.identity.to_bits());
        index.ok().map(|index| &self.things[index])
    }

    pub(super) fn say(&mut self, tone: Tone, text: impl Into<String>) {
        if self.log.len() == limits::LOG_LINES {
            self.log.pop_front();
        }
        self.log.push_back(Line { tone, text: text.into() });
    }

    pub(in crate::services::net) fn welcome(&mut self, welcome: Welcome) {
        let Welcome { key, name, is_admin, tick_us, time } = welcome;
        let greeting = if self.key.is_some() { "Connected again" } else { "Welcome" };
        self.say(Tone::Plain, format!("{greeting}, {name}. Press ? for help."));
        *self = Self {
            standing: Standing::Playing,
            key: Some(PersonKey(key)),
            name,
            is_admin,
            tick: tick_of(tick_us),
            clock_lead: time.wrapping_sub(text::now()) as i64,
            newly_pinned: self.newly_pinned.take(),
            log: std::mem::take(&mut self.log),
            ..Self::default()
        };
    }

    /// `None` if no sound server would have sent this.
    pub(in crate::services::net) fn take(&mut self, message: ToClient, now: Instant) -> Option<()> {
        match message {
            ToClient::Bye(_) | ToClient::Welcome(_) => return None,
            ToClient::Ping(ping) => {
                (self.tick, self.is_paused) = (tick_of(ping.tick_us), ping.is_paused);
                self.latency = ping.latency_us.map(|micros| Duration::from_micros(micros.into()));
                self.time_left = ping.seconds_left.map(|seconds| Duration::from_secs(seconds.into()));
            }
            ToClient::Walls { offset, total, bytes } => {
                self.map = self.pieces.add(offset, total, &bytes)?.map(Arc::new).or(self.map.take());
            }
            ToClient::Quests(quests) => self.quests = quests,
            ToClient::Name(key, name) => {
                self.names.insert(PersonKey(key), name);
                return (self.names.len() <= limits::ACCOUNTS).then_some(());
            }
            ToClient::Update(update) => return self.take_update(&update, now),
            ToClient::Post { channel, post, is_live } => self.take_post(channel, post, is_live),
            ToClient::Rankings(rankings) => self.rankings = Some(rankings),
            ToClient::Attacks(attacks) => {
                if attacks.iter().any(|attack| attack.is_new) && self.page != Some(Page::Attacks) {
                    self.say(Tone::Warning, "You were attacked. Press e for the history.");
                    self.page = Some(Page::Attacks);
                }
                self.attacks = Some(attacks);
            }
            ToClient::Diagnostics(rows) => self.diagnostics = Some(rows),
            ToClient::Note(text) => self.say(Tone::Plain, text.to_string()),
            ToClient::PasswordChanged => self.say(Tone::Plain, "Your password has been changed."),
            ToClient::MadeAdmin => {
                self.is_admin = true;
                self.say(Tone::Plain, "You are the admin now.");
            }
        }
        Some(())
    }

    fn take_update(&mut self, update: &Update, now: Instant) -> Option<()> {
        delta::apply(&mut self.view, update)?;
        let progress = self.progress(now);
        let track = |thing: &EntityOnWire| {
            let seen = Seen::from(thing);
            let to = [seen.at.x as f32, seen.at.y as f32];
            let walks = matches!(seen.identity, Identity::Bot(_) | Identity::Person(_));
            let from = self.find(seen.identity).filter(|_| walks).map(|before| before.place(progress));
            let is_near =
                |from: &[f32; 2]| (from[0] - to[0]).abs() + (from[1] - to[1]).abs() <= LONGEST_GLIDE;
            Tracked { seen, from: from.filter(is_near).unwrap_or(to) }
        };
        self.things = self.view.iter().map(track).collect();
        if let Some(before) = self.arrived.replace(now) {
            let error = now.duration_since(before).abs_diff(self.tick).min(2 * self.tick);
            self.unsteadiness = (self.unsteadiness * 15 + error) / 16;
        }
        (self.frame, self.speed, self.guards) = (update.frame, update.speed, update.guards);
        (self.is_flying, self.is_paused) = (update.is_flying, false);
        Some(())
    }

    /// The history arrives newest first.
    fn take_post(&mut self, channel: Channel, post: Post, is_live: bool) {
        match channel {
            _ if !is_live => {}
            Channel::Radio => self.say(Tone::Radio, format!("{}: {}", post.from, post.text)),
            Channel::News => self.say(Tone::News, format!("* {}", post.text)),
        }
        let posts = &mut self.posts[channel as usize];
        posts.insert(if is_live { posts.len() } else { 0 }, post);
        if posts.len() > limits::POSTS {
            posts.pop_front();
        }
    }
}
