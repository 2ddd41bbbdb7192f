//! Scenes in the window. While a scene's own view is shown it has the whole window and the keys.
//! While the map is shown, as for a scene that steers the game, the scene has a panel beside it.

mod browser;
mod layout;
mod listing;
mod menu;
mod nodes;
mod output;
mod stage;
#[cfg(test)]
mod tests;
mod transport;
mod variables;
mod worker;

pub use layout::{panel, show};
pub use menu::{KEYS, act, menu};
pub use stage::picture;
pub use transport::top_bar;

use super::{App, studio};
use crate::error::Result;
use crate::services::scene;
use crate::services::scene::{EntityId, GameLink, Loaded, SYNQUAKE, Steer};
use output::Output;
use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;
use worker::{Event, Order, Spread, View, Worker};

#[derive(Default)]
pub struct Scenes {
    open: Option<Open>,
    /// The threads of closed scenes, which may still be stopping their nodes.
    closing: Vec<JoinHandle<()>>,
}

struct Open {
    worker: Worker,
    view: View,
    /// Which built-in scene it is.
    shipped: Option<&'static scene::ShippedScene>,
    game: GameLink,
    /// The last frame of the game whose figures the scene has been given.
    frame_told: u64,
    /// Which of the session's worlds the map showed when it was last looked at.
    world: u64,
    /// The scene's own view is shown, and not the map.
    is_in_view: bool,
    is_paused: bool,
    /// A place in the transport's list.
    speed: usize,
    spread: Spread,
    selected: Option<EntityId>,
    /// Which part the panel shows, where there is room for only one.
    tab: usize,
    browser: browser::Browser,
    stage: stage::Stage,
    output: Output,
}

impl Open {
    fn send(&mut self, order: Order) {
        match order {
            Order::Pause(is_paused) => self.is_paused = is_paused,
            Order::Step => self.is_paused = true,
            Order::Restart(spread) => self.spread = spread,
            Order::Select(entity) => self.selected = entity,
            _ => {}
        }
        self.worker.send(order);
    }

    fn is_caught_up(&self) -> bool {
        self.view.orders_done >= self.worker.orders_sent
    }
}

impl Scenes {
    fn in_view(&self) -> Option<&Open> {
        self.open.as_ref().filter(|open| open.is_in_view)
    }

    /// Where the scene is drawn and which step it shows, while it has the map's place.
    pub fn shown(&self) -> Option<(egui::Rect, u64)> {
        self.in_view().map(|open| (open.stage.rect(), open.view.step))
    }

    pub fn is_in_view(&self) -> bool {
        self.in_view().is_some()
    }

    pub fn is_running(&self) -> bool {
        self.open.as_ref().is_some_and(|open| !open.is_paused)
    }

    fn close(&mut self) {
        self.closing.retain(|thread| !thread.is_finished());
        self.closing.extend(self.open.take().map(|open| open.worker.close()));
    }
}

/// No node outlives the window.
impl Drop for Scenes {
    fn drop(&mut self) {
        self.close();
        self.closing.drain(..).for_each(|thread| _ = thread.join());
    }
}

/// Opens a scene's file or a built-in scene. One that cannot be read leaves the open one running.
pub fn open_file(app: &mut App, path: &Path) -> Result<()> {
    open(app, scene::load(path)?)
}

pub fn open(app: &mut App, scene: Loaded) -> Result<()> {
    let entities = &scene.description.entities;
    let is_in_view = scene.description.has_aspect(scene::GRAPHICS) || !scene.description.has_aspect(SYNQUAKE);
    // Such a scene keeps what may be tuned on its first entity.
    let first =
        if is_in_view || entities.is_empty() { EntityId::SCENE } else { EntityId { creator: 0, number: 1 } };
    let world = &app.session.view().snapshot;
    let game = GameLink::to_window(world.clone());
    let mut open = Open {
        shipped: scene.files.shipped(),
        worker: Worker::start(scene, &game)?,
        view: View::default(),
        game,
        frame_told: world.frame,
        world: app.session.worlds_opened(),
        is_in_view,
        is_paused: false,
        speed: transport::REAL_TIME,
        spread: Spread::default(),
        selected: None,
        tab: 0,
        browser: browser::Browser::default(),
        stage: stage::Stage::default(),
        output: Output::default(),
    };
    open.send(Order::Select(Some(first)));
    open.send(Order::Restart(open.spread));
    app.scenes.close();
    app.scenes.open = Some(open);
    Ok(())
}

/// Ends the pause of the scene in view, and says whether there is one.
pub fn run_in_view(app: &mut App) -> bool {
    let open = app.scenes.open.as_mut().filter(|open| open.is_in_view);
    open.map(|open| open.send(Order::Pause(false))).is_some()
}

/// Takes what the scene has sent, and says whether there is something new to show.
pub fn poll(app: &mut App) -> bool {
    let Some(open) = &mut app.scenes.open else { return false };
    let (view, events) = open.worker.take();
    // Whoever opens a map, a lesson or a saved world wants to see it.
    let is_another_world = std::mem::replace(&mut open.world, app.session.worlds_opened()) != open.world;
    open.is_in_view &= !is_another_world;
    let mut news = is_another_world || !events.is_empty();
    if let Some(view) = view {
        news |= open.is_in_view || !Arc::ptr_eq(&view.listing, &open.view.listing);
        open.view = view;
    }
    for event in events {
        match event {
            Event::Notice(notice) => open.output.add_notice(&notice, open.view.step),
            Event::Reloaded(outcome) => open.output.add_reload(outcome, open.view.step),
            Event::Refused(error) => app.notices.fail(&error),
        }
    }
    news | steer(app)
}

/// Shows the scene the world, and does what it asks. Says whether it asked anything.
fn steer(app: &mut App) -> bool {
    // A change would end the user's look at the past, or cut a stroke of the brush in two.
    let may_steer = app.session.view().rewound.is_none() && !studio::is_editing(app);
    let Some(open) = app.scenes.open.as_mut().filter(|_| may_steer) else { return false };
    let world = &app.session.view().snapshot;
    let told = std::mem::replace(&mut open.frame_told, world.frame);
    let frames = app.session.timeline().frames().iter().rev().skip_while(|stats| stats.frame > world.frame);
    let steers = open.game.exchange(world, frames.take_while(|stats| stats.frame > told));
    let has_asked = !steers.is_empty();
    for steer in steers {
        match steer {
            Steer::Change(change) => _ = app.session.change(change),
            Steer::Map(edit) => studio::edit_for_scene(app, |map| edit.apply_to(map)),
        }
    }
    has_asked
}

/// A scene's text, fit for one line of a panel.
fn one_line(text: &str) -> String {
    text.chars().take(200).map(|letter| if letter.is_control() { ' ' } else { letter }).collect()
}
