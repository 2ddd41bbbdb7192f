//! The pages as lines of text, for a font whose letters are all as wide.

use super::keys::{BINDINGS, Page};
use super::model::Model;
use crate::services::net::protocol::{Attack, Channel, Place, Rank, Rankings};
use crate::services::net::text;
use crate::services::net::text::span;

impl Page {
    pub fn title(self) -> &'static str {
        match self {
            Self::Help => "Keys",
            Self::Rankings => "Rankings",
            Self::Attacks => "Attacks",
            Self::Radio => "Radio",
            Self::News => "News",
            Self::Diagnostics => "Buffers and backups",
        }
    }
}

impl Model {
    /// Histories have their newest line first.
    pub fn lines_of(&self, page: Page) -> Vec<String> {
        let lines = match page {
            Page::Help => Some(BINDINGS.iter().map(|key| format!("{:<9}{}", key.label, key.help)).collect()),
            Page::Rankings => self.rankings.as_ref().map(|rankings| self.ranking_lines(rankings)),
            Page::Attacks => {
                self.attacks.as_ref().map(|all| all.iter().rev().map(|one| self.attack_line(one)).collect())
            }
            Page::Radio => Some(self.post_lines(Channel::Radio)),
            Page::News => Some(self.post_lines(Channel::News)),
            Page::Diagnostics => (self.diagnostics.as_ref())
                .map(|rows| rows.iter().map(|(name, text)| format!("{name:<14}{text}")).collect()),
        };
        match lines {
            None => vec!["Asking the server...".into()],
            Some(lines) if lines.is_empty() => vec!["Nothing so far.".into()],
            Some(lines) => lines,
        }
    }

    fn ago(&self, time: u64) -> String {
        format!("{} ago", span(text::now().saturating_add_signed(self.clock_lead).saturating_sub(time)))
    }

    fn ranking_lines(&self, rankings: &Rankings) -> Vec<String> {
        let row = |Rank { place, name, life, guards, is_away }: &Rank| {
            let mark = match is_away {
                _ if *name == self.name => "  you",
                true => "  away",
                false => "",
            };
            format!(
                "{place:>5}  {name:<18}{:>8}{life:>6}{guards:>8}{mark}",
                u64::from(*life) + u64::from(*guards)
            )
        };
        let heading = format!("{:>5}  {:<18}{:>8}{:>6}{:>8}", "place", "name", "strength", "life", "guards");
        let footing = format!("{} ranked, {} s ago", rankings.people, rankings.age_ms / 1000);
        [heading].into_iter().chain(rankings.rows.iter().map(row)).chain([footing]).collect()
    }

    fn attack_line(&self, attack: &Attack) -> String {
        let Attack { time, attacker, at: Place(x, y), on_guard, hits, lost, destroyed, is_new } = attack;
        let kind = match (destroyed, on_guard) {
            (true, _) => "destroyed your guard",
            (false, true) => "hit your guard",
            (false, false) => "hit you",
        };
        format!(
            "{} {}: {attacker} {kind} at {x} {y}; {hits} blow{}, {} life {}",
            if *is_new { '*' } else { ' ' },
            self.ago(*time),
            if *hits == 1 { "" } else { "s" },
            lost.unsigned_abs(),
            if *lost < 0 { "won" } else { "lost" },
        )
    }

    fn post_lines(&self, channel: Channel) -> Vec<String> {
        let posts = self.posts[channel as usize].iter().rev();
        let colon = if channel == Channel::Radio { ": " } else { "" };
        posts.map(|post| format!("{:>14}  {}{colon}{}", self.ago(post.time), post.from, post.text)).collect()
    }
}
