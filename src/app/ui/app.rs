//! Everything that the window knows, and the order in which one picture of it is built.

use super::canvas::{self, Canvas};
use super::export::{self, Exports};
use super::files::{self, FileDialog};
use super::keys::{KeyCode, KeyPress};
use super::learn::{self, Learn};
use super::notices::{self, Notices};
use super::persistence::{self, Persistence};
use super::session::Session;
use super::settings::{Folders, Settings};
use super::studio::{self, Studio};
use super::{lab, panels, people, play, race, scaling, scene, schedule, script, style, time};
use crate::app::live::Command;
use crate::engine::probe::Snapshot;
use crate::engine::world::Rect;
use crate::services::picture::{Palette, Scene, Selection, Theme};
use std::collections::HashMap;
use std::sync::Arc;

/// How far a notch of the wheel scrolls or pans.
pub const POINTS_PER_NOTCH: f32 = 40.0;

/// What the shell saw that egui does not report, or reports wrongly.
#[derive(Debug, Default)]
pub struct Input {
    pub keys: Vec<KeyPress>,
    /// The keys that are down now.
    pub down: Vec<KeyCode>,
    /// Notches of the wheel. Away from the user, and to the left, is positive.
    pub wheel: egui::Vec2,
    /// No mouse button is down, whether or not a release was reported.
    pub buttons_up: bool,
}

/// A frame that stays on the screen, such as the one in which a selected conflict happened.
struct Held {
    snapshot: Arc<Snapshot>,
    /// The number of the command that paused for it.
    command: u64,
    /// It is from the right side of a race.
    is_rivals: bool,
}

pub struct App {
    pub session: Session,
    pub settings: Settings,
    pub folders: Folders,
    pub canvas: Canvas,
    pub studio: Studio,
    pub persistence: Persistence,
    pub time: time::Time,
    pub race: race::Race,
    pub lab: lab::Lab,
    pub schedule: schedule::Schedule,
    pub scaling: scaling::Scaling,
    pub learn: Learn,
    pub editor: script::Editor,
    pub scenes: scene::Scenes,
    /// Present while the world is served over the network.
    pub hosting: Option<people::Hosting>,
    /// Present while the keyboard steers a player.
    pub playing: Option<play::Playing>,
    pub files: FileDialog,
    pub notices: Notices,
    pub exports: Exports,
    /// The names of the side panel's open tab, and of the dock's.
    pub side_tab: &'static str,
    pub dock_tab: Option<&'static str>,
    /// Where they are not the tabs' own.
    pub dock_heights: HashMap<&'static str, f32>,
    pub is_presenting: bool,
    pub help_open: bool,
    /// A place that a panel lights up on the map, for this picture only.
    pub highlight: Option<Rect>,
    /// Set it, and the window closes without a question.
    pub closing: bool,
    selection: Option<Selection>,
    held: Option<Held>,
    styled: Option<Theme>,
    /// Whether a text field or a dialog had the keyboard when the last picture was built.
    typing: bool,
}

impl App {
    pub fn new(session: Session, settings: Settings, folders: Folders) -> Self {
        Self {
            studio: Studio::new(&session, &folders),
            session,
            settings,
            folders,
            canvas: Canvas::default(),
            time: time::Time::default(),
            race: race::Race::default(),
            lab: Default::default(),
            schedule: Default::default(),
            scaling: Default::default(),
            learn: Learn::default(),
            editor: Default::default(),
            scenes: scene::Scenes::default(),
            persistence: Persistence::default(),
            hosting: None,
            playing: None,
            files: FileDialog::default(),
            notices: Notices::default(),
            exports: Exports::default(),
            side_tab: panels::SIDE_TABS[0].name,
            dock_tab: None,
            dock_heights: HashMap::new(),
            is_presenting: false,
            help_open: false,
            highlight: None,
            closing: false,
            selection: None,
            held: None,
            styled: None,
            typing: false,
        }
    }

    pub fn palette(&self) -> &'static Palette {
        self.settings.theme.palette()
    }

    /// The snapshot on the screen: the newest, unless a conflict in an earlier one is selected.
    pub fn shown(&self) -> &Arc<Snapshot> {
        self.held.as_ref().map_or(&self.session.view().snapshot, |held| &held.snapshot)
    }

    /// Which of [`Self::sides`] is the shown snapshot.
    pub fn shown_side(&self) -> usize {
        usize::from(self.held.as_ref().is_some_and(|held| held.is_rivals))
    }

    /// Our world as it is drawn, and in a race the rival's.
    pub fn sides(&self) -> Vec<Arc<Snapshot>> {
        let view = self.session.view();
        let newest = std::iter::once(&view.snapshot).chain(view.race.as_ref().map(|race| &race.rival));
        let drawn = |(side, newest)| if side == self.shown_side() { self.shown() } else { newest };
        newest.enumerate().map(drawn).cloned().collect()
    }

    /// What the map shows.
    pub fn scene(&self) -> Scene<'_> {
        Scene {
            snapshot: self.shown(),
            map: self.session.map(),
            overlays: self.settings.overlays,
            theme: self.settings.theme,
            heat: Some(self.session.heat()),
            selection: self.selection,
            instant: time::slow_motion::instant(self),
        }
    }

    pub fn selection(&self) -> Option<Selection> {
        self.selection
    }

    /// Selects something in the shown snapshot.
    pub fn select(&mut self, selection: Option<Selection>) {
        self.select_in(self.shown().clone(), selection);
    }

    /// Selects something in the shown snapshot, and opens the inspector on it.
    pub fn inspect(&mut self, selection: Selection) {
        self.inspect_in(self.shown().clone(), selection);
    }

    pub fn inspect_in(&mut self, snapshot: Arc<Snapshot>, selection: Selection) {
        self.select_in(snapshot, Some(selection));
        (self.side_tab, self.settings.side_panel) = (panels::INSPECT, true);
    }

    /// A conflict or an anomaly belongs to one frame, so the world pauses and that frame stays on
    /// the screen until the next command.
    fn select_in(&mut self, snapshot: Arc<Snapshot>, selection: Option<Selection>) {
        let of_one_frame = matches!(selection, Some(Selection::Conflict(_) | Selection::Anomaly(_)));
        if of_one_frame {
            self.hold(snapshot);
        } else {
            self.held = None;
        }
        self.canvas.camera.following &= matches!(selection, Some(Selection::Player(_)));
        self.selection = selection;
    }

    /// Pauses, and keeps `snapshot` on the screen until the next command.
    pub fn hold(&mut self, snapshot: Arc<Snapshot>) {
        let is_rivals = self.canvas.drawn().get(1).is_some_and(|rival| Arc::ptr_eq(rival, &snapshot));
        self.held = Some(Held { snapshot, command: self.session.send(Command::Pause(true)), is_rivals });
    }

    /// For a command that leaves the world as it is, so that a held frame can stay.
    pub fn send_while_holding(&mut self, command: Command) {
        let number = self.session.send(command);
        self.held.iter_mut().for_each(|held| held.command = number);
    }

    /// Opens a tab of the dock, or closes the dock if that is the open one.
    pub fn toggle_dock(&mut self, tab: &'static str) {
        self.dock_tab = (self.dock_tab != Some(tab)).then_some(tab);
    }

    /// The user asked to close the window.
    pub fn request_close(&mut self) {
        self.closing |= studio::may_close(self);
    }

    /// Takes what the server has sent, and says whether there is something new to show.
    pub fn poll(&mut self) -> bool {
        let news = self.session.poll(&mut self.notices) | scene::poll(self);
        let moved_on = self.held.as_ref().is_some_and(|held| self.session.commands_sent() > held.command);
        if moved_on || self.selection.is_some_and(|selection| selection.place(self.shown()).is_none()) {
            self.select(None);
        }
        news
    }

    /// Acts on the input and builds one picture of the window.
    pub fn show(&mut self, ctx: &egui::Context, input: &Input) {
        if self.styled.replace(self.settings.theme) != Some(self.settings.theme) {
            style::apply(ctx, self.settings.theme);
        }
        let menu_was_open = style::something_floats(ctx);
        let mut presses = play::take_keys(self, ctx, input, self.typing);
        script::update(self, ctx, &input.keys, &mut presses);
        scene::act(self, &presses);
        play::follow(self);
        self.highlight = None;
        persistence::listen(self);
        people::update(self, ctx);
        time::rewind::update(self);
        time::slow_motion::update(self, ctx);
        lab::update(self);
        panels::show(self, ctx);
        studio::show(self, ctx);
        if self.scenes.is_in_view() {
            scene::show(self, ctx, input);
        } else {
            canvas::show(self, ctx, input, menu_was_open);
            race::badges(self, ctx);
            time::slow_motion::bar(self, ctx);
        }
        learn::dialogs(self, ctx, input);
        persistence::show(self, ctx);
        export::update(self, ctx);
        files::show(self, ctx);
        notices::show(self, ctx);
        self.typing = ctx.wants_keyboard_input() || ctx.memory(|memory| memory.top_modal_layer().is_some());
    }
}
