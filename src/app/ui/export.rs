//! What can be taken away from the window. Files are encoded and written on threads of their own.

use super::figures::Figures;
use super::files::FileRequest;
use super::keys::{Binding, Chord, KeyCode, key};
use super::panels::{DOCK_TABS, inspector, readings};
use super::time::{self, slow_motion};
use super::{App, capture, style, widgets, words};
use crate::app::live::Command;
use crate::engine::probe::Snapshot;
use crate::error::{Error, Result};
use crate::limits;
use crate::services::picture::{Format, Notes, Picture, Scene, Size};
use crate::services::{formats, picture};
use crossbeam::channel::{Sender, bounded};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::Duration;

const ANIMATION_SIZE: Size = Size { width: 1010, height: 720 };
const ANIMATION_DELAY: Duration = Duration::from_millis(60);
/// Pictures that may wait for the encoder. While it is this far behind, frames are passed over.
const ANIMATION_BACKLOG: usize = 120;

pub const PICTURE_KEY: Chord = Chord::Command(KeyCode::E);
const ANIMATION_KEY: Chord = Chord::Command(KeyCode::G);
const STATS_KEY: Chord = Chord::CommandShift(KeyCode::E);
const TRACE_KEY: Chord = Chord::CommandShift(KeyCode::T);
const COMMAND_LINE_KEY: Chord = Chord::Command(KeyCode::L);
pub const SCREENSHOT_KEY: Chord = Chord::Key(KeyCode::F12);

pub const KEYS: &[Binding] = &[
    key(SCREENSHOT_KEY, "Screenshot of the window", ask_for_screenshot),
    key(PICTURE_KEY, "Picture of the map", ask_for_picture),
    key(ANIMATION_KEY, "Record an animation, or stop", toggle_animation),
    key(STATS_KEY, "Statistics", ask_for_stats),
    key(TRACE_KEY, "Trace", ask_for_trace),
    key(COMMAND_LINE_KEY, "Copy as command line", copy_command_line),
];

pub struct Exports {
    /// Where the shell is to save the window's next picture.
    pub screenshot: Option<PathBuf>,
    clipboard: Option<String>,
    animation_frames: u32,
    recording: Option<Recording>,
    writing: Vec<(PathBuf, JoinHandle<Result<()>>)>,
}

struct Recording {
    pictures: Sender<Picture>,
    left: u32,
    last_frame: Option<u64>,
}

impl Default for Exports {
    fn default() -> Self {
        Self {
            screenshot: None,
            clipboard: None,
            animation_frames: 100,
            recording: None,
            writing: Vec::new(),
        }
    }
}

impl Exports {
    /// Writes the bytes that `encode` makes, in the background. A notice tells how it went.
    pub fn write(
        &mut self,
        path: &Path,
        encode: impl FnOnce() -> Result<Vec<u8>> + Send + 'static,
    ) -> Result<()> {
        self.spawn(path, |path| formats::write_atomically(path, encode()?))
    }

    fn spawn(&mut self, path: &Path, write: impl FnOnce(&Path) -> Result<()> + Send + 'static) -> Result<()> {
        formats::check_writable(path)?;
        let file = path.to_owned();
        self.writing.push((path.into(), std::thread::spawn(move || write(&file))));
        Ok(())
    }

    /// Ends any recording, and waits until every file is written.
    pub fn finish(&mut self) -> Result<()> {
        self.recording = None;
        let outcomes: Vec<_> = self.writing.drain(..).map(|(_, writer)| outcome(writer)).collect();
        outcomes.into_iter().collect()
    }
}

fn outcome(writer: JoinHandle<Result<()>>) -> Result<()> {
    writer.join().unwrap_or_else(|_| Err(Error::failed("the export stopped unexpectedly")))
}

pub fn menu(app: &mut App, ui: &mut egui::Ui) {
    let tip = "The map as it is framed now, or both sides of a race, with the settings, the legend and what is selected";
    if widgets::menu_item(ui, "Picture as PNG or SVG…", &PICTURE_KEY.to_string(), tip) {
        ask_for_picture(app);
    }
    let Size { width, height } = &mut app.settings.picture;
    numbers(ui, [(width, "×"), (height, "pixels")], limits::PICTURE_SIDE, "The size of the picture");
    ui.horizontal(|ui| {
        ui.add_space(14.0);
        let tip = "The frame's time, its conflicts, and how many of them were false sharing";
        ui.checkbox(&mut app.settings.picture_figures, "With the key figures").on_hover_text(tip);
    });
    for tab in [time::LANES, time::PLOTS] {
        if widgets::menu_item(ui, &format!("{tab} as PNG or SVG…"), "", "As the tab under the map shows them")
        {
            ask_for_tab(app, tab);
        }
    }
    let name = if app.exports.recording.is_some() { "Stop recording" } else { "Animation as GIF…" };
    if widgets::menu_item(
        ui,
        name,
        &ANIMATION_KEY.to_string(),
        "Record the next frames, or the slow motion, as they are shown",
    ) {
        toggle_animation(app);
    }
    let frames = [(&mut app.exports.animation_frames, "frames")];
    numbers(ui, frames, limits::ANIMATION_FRAMES, "The length of the animation");
    let tip = "A PNG in the current folder";
    if widgets::menu_item(ui, "Screenshot of the window", &SCREENSHOT_KEY.to_string(), tip) {
        ask_for_screenshot(app);
    }
    ui.separator();
    let tip = "A row for each frame, with the seed and the options that it ran under";
    if widgets::menu_item(ui, "Statistics as CSV or JSON…", &STATS_KEY.to_string(), tip) {
        ask_for_stats(app);
    }
    let tip = "The frames since the last switch, in the Chrome trace format";
    if widgets::menu_item(ui, "Trace for Perfetto…", &TRACE_KEY.to_string(), tip) {
        ask_for_trace(app);
    }
    let tip = "The `synquake run` command that has these options";
    if widgets::menu_item(ui, "Copy as command line", &COMMAND_LINE_KEY.to_string(), tip) {
        copy_command_line(app);
    }
}

/// Fields under an entry of the menu, each with the word that follows it.
fn numbers<const N: usize>(ui: &mut egui::Ui, fields: [(&mut u32, &str); N], most: u32, tip: &str) {
    ui.horizontal(|ui| {
        ui.add_space(14.0);
        ui.visuals_mut().widgets.inactive.weak_bg_fill = style::palette(ui).raised.into();
        for (value, after) in fields {
            ui.add(egui::DragValue::new(value).range(1..=most)).on_hover_text(tip);
            widgets::note(ui, after);
        }
    });
}

fn ask_for_stats(app: &mut App) {
    app.files.ask(request(app, "Export statistics", &["csv", "json"]), |app, path| {
        formats::StatsFormat::of(path)?;
        let timeline = app.session.timeline().clone();
        if timeline.dropped() > 0 {
            let (kept, dropped) =
                (words::count(timeline.frames().len() as u64), words::count(timeline.dropped()));
            app.notices.tell(format!(
                "The file has the last {kept} frames, and not the {dropped} before. --stats keeps all."
            ));
        }
        app.exports.spawn(path, move |path| formats::write_stats(path, timeline.rows()))
    });
}

fn ask_for_trace(app: &mut App) {
    app.files.ask(request(app, "Export a trace", &["json"]), |app, path| {
        let (timeline, shown) = (app.session.timeline().clone(), app.shown().clone());
        app.exports.spawn(path, move |path| {
            let latest: Vec<_> = timeline.stretch_to(shown.frame).take(limits::TRACE_FRAMES).collect();
            let frames = latest.into_iter().rev().map(|stats| (stats, timeline.detail_of(stats.frame)));
            formats::write_trace(path, timeline.options_at(shown.frame), frames)
        })
    });
}

fn copy_command_line(app: &mut App) {
    let line = formats::command_line("synquake run", app.session.options());
    let caveat = if app.studio.is_unsaved() {
        "\nSave the map first, or it will run without your changes."
    } else {
        ""
    };
    app.notices.tell(format!("Copied: {line}{caveat}"));
    app.exports.clipboard = Some(line);
}

fn frame_in_view(app: &App) -> u64 {
    app.scenes.shown().map_or(app.shown().frame, |(_, step)| step)
}

/// A request to save a file that is named after the frame on the screen.
fn request(app: &App, title: &'static str, extensions: &'static [&'static str]) -> FileRequest {
    let suggested = format!("synquake-{}.{}", frame_in_view(app), extensions[0]).into();
    FileRequest { title, saving: true, extensions, suggested }
}

fn expect_extension(path: &Path, extension: &str) -> Result<()> {
    match path.extension() {
        Some(found) if found.eq_ignore_ascii_case(extension) => Ok(()),
        _ => Err(Error::file(path, None, format!("the name must end in .{extension}"))),
    }
}

/// What the map shows now, or the scene that has its place.
pub fn picture(app: &App, size: Size) -> Result<Picture> {
    if let Some(picture) = super::scene::picture(app, size) {
        return picture;
    }
    let (view, mut snapshot) = (app.session.view(), Snapshot::clone(app.shown()));
    // A past frame is captioned with the options that it ran under, and not with today's.
    if app.shown_side() == 0 && (view.rewound.is_some() || snapshot.frame != view.snapshot.frame) {
        snapshot.options = app.session.timeline().options_at(snapshot.frame).clone();
    }
    let (shown, sides) = (app.canvas.framed(app.session.map().bounds()), app.sides());
    let side = |side: usize| {
        let (is_selected, is_race) = (side == app.shown_side(), sides.len() > 1);
        // Only our side has a timeline, so in a race both give their last frame.
        let figures = if is_race { Figures::of(sides[side].stats.iter()) } else { Figures::shown(app) };
        let figures = readings::key_figures(&figures)
            .into_iter()
            .filter(|_| app.settings.picture_figures && figures.frames > 0);
        let notes = Notes {
            figures: figures.collect(),
            explanation: if is_selected { inspector::explanation(app) } else { Vec::new() },
        };
        let scene = if is_selected {
            Scene { snapshot: &snapshot, heat: app.scene().heat.filter(|_| side == 0), ..app.scene() }
        } else {
            Scene { snapshot: &sides[side], heat: None, selection: None, instant: None, ..app.scene() }
        };
        Picture::with_notes(&scene, shown, size, &notes)
    };
    (1..sides.len()).try_fold(side(0)?, |left, right| Ok(left.beside(side(right)?)))
}

/// Asks for a file, and writes the picture that `make` then gives.
pub fn ask_for(app: &mut App, title: &'static str, make: impl Fn(&mut App) -> Result<Picture> + 'static) {
    app.files.ask(request(app, title, &["png", "svg"]), move |app, path| {
        let (format, picture) = (Format::of(path)?, make(app)?);
        app.exports.write(path, move || picture.encode(format))
    });
}

fn ask_for_picture(app: &mut App) {
    ask_for(app, "Export a picture", |app| picture(app, app.settings.picture));
}

fn ask_for_tab(app: &mut App, name: &'static str) {
    let Some(tab) = DOCK_TABS.iter().find(|tab| tab.name == name) else { return };
    ask_for(app, "Export a picture", move |app| {
        Ok(capture::picture(app, egui::vec2(1000.0, 480.0), |app, ui| {
            let (snapshot, options) = (app.shown(), &app.shown().options);
            let cores = words::simulated_cores(snapshot)
                .unwrap_or_else(|| words::counted(snapshot.strategy.workers as u64, "thread"));
            ui.heading(format!(
                "{name}: {} on {cores}, frame {}",
                words::file_name(&options.sync),
                words::count(snapshot.frame)
            ));
            let room = ui.available_rect_before_wrap();
            (tab.show)(app, &mut widgets::pane(ui, name, room));
            ui.advance_cursor_after_rect(room);
        }))
    });
}

pub fn ask_for_screenshot(app: &mut App) {
    let frame = frame_in_view(app);
    let name = |copy| {
        PathBuf::from(if copy == 1 {
            format!("synquake-{frame}.png")
        } else {
            format!("synquake-{frame}-{copy}.png")
        })
    };
    let is_free =
        |path: &PathBuf| !path.exists() && app.exports.writing.iter().all(|writing| writing.0 != *path);
    app.exports.screenshot = (1..).map(name).find(is_free);
}

fn toggle_animation(app: &mut App) {
    if app.exports.recording.take().is_some() {
        return;
    }
    app.files.ask(request(app, "Record an animation", &["gif"]), |app, path| {
        expect_extension(path, "gif")?;
        if let Some(pictures) = slow_motion::pictures(app, ANIMATION_SIZE, ANIMATION_DELAY) {
            let pictures = pictures.take(app.exports.animation_frames as usize);
            return app.exports.write(path, move || picture::gif(pictures, ANIMATION_DELAY));
        }
        let (pictures, received) = bounded(ANIMATION_BACKLOG);
        app.exports.write(path, move || picture::gif(received, ANIMATION_DELAY))?;
        app.exports.recording =
            Some(Recording { pictures, left: app.exports.animation_frames, last_frame: None });
        if !super::scene::run_in_view(app) {
            app.session.send(Command::Pause(false));
        }
        Ok(())
    });
}

/// Feeds a recording, and reports the files that have been written.
pub fn update(app: &mut App, ctx: &egui::Context) {
    if let Some(text) = app.exports.clipboard.take() {
        ctx.copy_text(text);
    }
    if let Some(mut recording) = app.exports.recording.take() {
        let frame = Some(frame_in_view(app));
        if recording.last_frame != frame
            && picture(app, ANIMATION_SIZE).is_ok_and(|picture| recording.pictures.try_send(picture).is_ok())
        {
            (recording.last_frame, recording.left) = (frame, recording.left - 1);
        }
        app.exports.recording = (recording.left > 0).then_some(recording);
    }
    for (path, writer) in app.exports.writing.extract_if(.., |(_, writer)| writer.is_finished()) {
        match outcome(writer) {
            Ok(()) => {
                app.notices.tell(format!("Saved {}", std::path::absolute(&path).unwrap_or(path).display()))
            }
            Err(error) => app.notices.fail(&error),
        }
    }
    if !app.exports.writing.is_empty() {
        ctx.request_repaint_after(Duration::from_millis(200));
    }
}

/// What is going on in the background, for the status bar.
pub fn progress(exports: &Exports) -> Option<String> {
    match (&exports.recording, exports.writing.first()) {
        (Some(recording), _) => Some(format!("● Recording, {} frames to go", recording.left)),
        (None, Some((path, _))) => Some(format!("Writing {}…", path.file_name()?.display())),
        (None, None) => None,
    }
}
