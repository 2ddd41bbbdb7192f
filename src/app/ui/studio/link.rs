//! Keeps the server's world and the document alike: edits go out, a refused one is taken back, and a
//! map that changed by other means is taken in.

use super::document::Document;
use crate::app::ui::App;
use crate::app::ui::session::Session;
use crate::engine::edit::{Editor, Order, Revision};
use crate::engine::server::{Change, Newcomer, Switch};
use crate::engine::world::Map;
use std::ops::RangeInclusive;
use std::sync::Arc;

pub struct Link {
    /// The last map that was sent.
    map: Arc<Map>,
    scenario: Option<String>,
    /// The newest state between steps that the server is known to have taken.
    accepted: Revision,
    /// Oldest first. The last is kept even once it is answered, until its step is closed.
    sent: Vec<Sent>,
    /// The file that the map was saved to, until the server is told.
    pub new_name: Option<String>,
}

struct Sent {
    commands: RangeInclusive<u64>,
    /// `None` in the middle of a step.
    revision: Option<Revision>,
    refused: bool,
}

impl Link {
    pub fn new(editor: &Editor) -> Self {
        let (map, scenario) = (editor.map().clone(), editor.scenario().map(String::from));
        Self { map, scenario, accepted: Revision::default(), sent: Vec::new(), new_name: None }
    }

    /// Notes the server's answers, and says whether the newest edit was refused. An earlier refusal
    /// does not matter, since each map that is sent holds all the edits before it.
    fn hear(&mut self, refused: &[u64], commands_done: u64) -> bool {
        for sent in &mut self.sent {
            sent.refused |= refused.iter().any(|command| sent.commands.contains(command));
        }
        let must_take_back = self.sent.last().is_some_and(|sent| sent.refused);
        let is_answered = |sent: &Sent| must_take_back || *sent.commands.end() <= commands_done;
        let taken = self.sent.iter().filter(|sent| is_answered(sent) && !sent.refused);
        self.accepted = taken.filter_map(|sent| sent.revision).next_back().unwrap_or(self.accepted);
        let awaits_its_step = !must_take_back && self.sent.last().is_some_and(|sent| sent.revision.is_none());
        let answered = self.sent.iter().take_while(|sent| is_answered(sent)).count();
        self.sent.drain(..answered.min(self.sent.len() - usize::from(awaits_its_step)));
        must_take_back
    }

    fn send(&mut self, editor: &mut Editor, session: &mut Session) {
        // Any switch would end a look at the past, and forget the later frames.
        if let Some(name) = self.new_name.take_if(|_| session.view().rewound.is_none())
            && name != session.options().map
        {
            session.switch(Switch::Map(name));
        }
        let first = session.commands_sent() + 1;
        if !Arc::ptr_eq(&self.map, editor.map()) {
            let is_behind =
                self.sent.last().is_some_and(|sent| *sent.commands.end() > session.view().commands_done);
            // A slow server gets a stroke in fewer, larger pieces.
            if is_behind && editor.revision().is_none() {
                return session.show_map(editor.map().clone());
            }
            self.map = editor.map().clone();
            session.change(Change::SetMap(self.map.clone()));
        }
        if self.scenario.as_deref() != editor.scenario() {
            self.scenario = editor.scenario().map(String::from);
            session.switch(Switch::Quests(self.scenario.clone()));
        }
        for order in editor.take_orders() {
            session.change(match order {
                Order::Add(group) => Change::AddPlayers(
                    group.iter().map(|player| Newcomer { at: player.at, life: player.life }).collect(),
                ),
                Order::Remove(ids) => Change::RemovePlayers(ids),
            });
        }
        let (commands, revision) = (first..=session.commands_sent(), editor.revision());
        if !commands.is_empty() {
            self.sent.push(Sent { commands, revision, refused: false });
        } else if let Some(last) = self.sent.last_mut() {
            last.revision = revision.or(last.revision);
        }
        if session.caught_up() {
            editor.recount_players(session.view().snapshot.players.len());
        }
    }
}

pub fn send(app: &mut App) {
    follow_new_world(app);
    let document = &mut app.studio.document;
    document.note_own_quests();
    document.link.send(&mut document.editor, &mut app.session);
}

pub fn listen(app: &mut App) {
    follow_new_world(app);
    let (studio, refused) = (&mut app.studio, app.session.take_refused());
    let done = app.session.view().commands_done;
    if let Some((command, document)) =
        studio.replaced.take_if(|old| old.0 <= done || refused.contains(&old.0))
        && refused.contains(&command)
    {
        studio.document = document;
    }
    if studio.document.link.hear(&refused, done) {
        studio.abandon_gesture();
        let accepted = studio.document.link.accepted;
        studio.editor().return_to(accepted);
    }
    // A world that goes on from a past frame has that frame's map. Undo brings the later one back.
    let (Document { editor, link, .. }, theirs) = (&mut studio.document, app.session.map());
    let is_settled =
        app.session.caught_up() && app.session.view().rewound.is_none() && editor.revision().is_some();
    if is_settled && Arc::ptr_eq(&link.map, editor.map()) && link.map != *theirs {
        link.scenario.clone_from(&app.session.options().quests);
        editor.commit();
        editor.change("rewind of the map", |map| map.clone_from(theirs));
        editor.set_quests(link.scenario.clone(), theirs.quests.clone());
        editor.commit();
        link.map = editor.map().clone();
        link.accepted = editor.revision().unwrap_or(link.accepted);
    }
}

/// Something else may open a world. Unsaved work that it did not ask about is kept as an autosave.
fn follow_new_world(app: &mut App) {
    let studio = &mut app.studio;
    if std::mem::replace(&mut studio.worlds_seen, app.session.worlds_opened()) == studio.worlds_seen {
        return;
    }
    studio.abandon_gesture();
    if studio.map() == app.session.map() {
        return;
    }
    match studio.autosave.set_aside(&studio.document) {
        Ok(true) => app.notices.tell("Your unsaved map was kept. To get it back, choose File, then Recover."),
        Ok(false) => {}
        Err(error) => app.notices.fail(&error),
    }
    studio.document = Document::of_session(&app.session);
}
