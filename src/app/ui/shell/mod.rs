//! The operating system's window: opening it, feeding the app with input, and closing it.

mod input;
mod join;
mod pace;
mod x11;

pub use join::join;

use super::app::Input;
use super::session::Session;
use super::settings::{Folders, Settings, SettingsWriter};
use super::{App, Closed, Launch, export, studio, style};
use crate::engine::server::Server;
use crate::error::{Error, Result};
use crate::runtime::primitives::panic_cause;
use crate::services::picture;
use crate::services::picture::{Format, Size, Sprite, Theme};
use macroquad::input::{MouseButton, is_mouse_button_down, is_quit_requested, prevent_quit, utils};
use macroquad::miniquad::{self, window};
use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

/// How long a picture waits for its turn in a race, before it is drawn regardless.
const PATIENCE: Duration = Duration::from_millis(100);

/// Shows the server in a window until that is closed. Call it once, on the main thread.
pub fn open(server: Server, launch: Launch) -> Result<Closed> {
    if let Some(path) = &launch.screenshot {
        Format::of(path)?;
        crate::services::formats::check_writable(path)?;
    }
    let folders = Folders::of_user();
    let remembered = Settings::load(&folders);
    let size = remembered.clone().unwrap_or_default().window;
    with_window(size, "`synquake run`", run(server, launch, folders, remembered))
}

/// Opens a window and runs `work` in it. `instead` is the command for one who cannot have a window.
fn with_window<T: 'static>(
    size: Size,
    instead: &str,
    work: impl Future<Output = Result<T>> + 'static,
) -> Result<T> {
    if x11::driver_is_too_old() == Some(true) {
        return Err(no_window("this one is older", instead));
    }
    let (opened, outcome) = (Rc::new(Cell::new(false)), Rc::new(RefCell::new(None)));
    // miniquad panics when it cannot open a window. Until it has, a panic is that, and is not printed.
    let usual_hook = Rc::new(Cell::new(Some(panic::take_hook())));
    panic::set_hook(Box::new(|_| ()));
    let restore_hook = move || usual_hook.take().map_or((), panic::set_hook);
    let main = {
        let (opened, outcome, restore_hook) = (opened.clone(), outcome.clone(), restore_hook.clone());
        async move {
            egui_macroquad::cfg(style::install_fonts);
            opened.set(true);
            #[cfg(windows)]
            leave_own_console();
            restore_hook();
            outcome.replace(Some(work.await));
        }
    };

    let ended = panic::catch_unwind(AssertUnwindSafe(|| macroquad::Window::from_config(config(size), main)));
    restore_hook();
    match ended {
        Err(panic) if opened.get() => panic::resume_unwind(panic),
        Err(panic) => Err(no_window(panic_cause(&*panic), instead)),
        Ok(()) => outcome.take().unwrap_or_else(|| Err(Error::failed("the system closed the window"))),
    }
}

/// A double click gives the program a console of its own, which is needed only until the window has opened.
#[cfg(windows)]
fn leave_own_console() {
    use windows_sys::Win32::System::Console::{FreeConsole, GetConsoleProcessList};
    // SAFETY: the list has room for the one entry that is asked for.
    unsafe {
        if std::env::args_os().len() == 1 && GetConsoleProcessList(&mut 0, 1) == 1 {
            FreeConsole();
        }
    }
}

fn no_window(complaint: &str, instead: &str) -> Error {
    let cause = match complaint {
        complaint if complaint.contains("XOpenDisplay") => match std::env::var("DISPLAY") {
            Ok(display) if !display.is_empty() => {
                format!("the display `{}` does not answer", display.escape_debug())
            }
            _ => "there is no display (DISPLAY is not set)".into(),
        },
        complaint if complaint.contains("X11 backend") => {
            format!("it needs libX11, libXi and libxkbcommon ({complaint})")
        }
        complaint => format!("it needs a driver for OpenGL 2.1 or later ({complaint})"),
    };
    Error::failed(format!("cannot open a window: {cause}. {instead} works without one"))
}

fn config(size: Size) -> macroquad::conf::Conf {
    fn icon<const BYTES: usize>(side: u32) -> [u8; BYTES] {
        let image = Sprite::icon(side);
        std::array::from_fn(|index| image.as_raw()[index])
    }
    let mut window = miniquad::conf::Conf {
        window_title: "SynQuake".into(),
        window_width: size.width as i32,
        window_height: size.height as i32,
        high_dpi: true,
        // egui smooths its own edges, and multisampling is dear in software.
        sample_count: 0,
        icon: Some(miniquad::conf::Icon { small: icon(16), medium: icon(32), big: icon(64) }),
        ..Default::default()
    };
    window.platform.linux_wm_class = "synquake";
    window.into()
}

async fn run(
    server: Server,
    launch: Launch,
    folders: Folders,
    remembered: Result<Settings>,
) -> Result<Closed> {
    let session = Session::start(server, launch.frames, launch.on_frames);
    let mut app = App::new(session, remembered.clone().unwrap_or_default(), folders);
    app.studio.unattended = launch.frames.is_some();
    app.lab.reader = launch.read_option;
    launch.theme.inspect(|&theme| app.settings.impose_theme(theme));
    launch.overlays.inspect(|&overlays| app.settings.impose_overlays(overlays));
    app.learn.keeps_last_frame = launch.frames.is_some();
    launch.lesson.into_iter().for_each(|course| super::learn::present(&mut app, course));
    launch.scene.map(|scene| super::scene::open(&mut app, scene)).transpose()?;
    launch.host.into_iter().for_each(|(host, rate)| super::people::begin(&mut app, host, rate));
    let mut writer = SettingsWriter::new(
        remembered.inspect_err(|error| app.notices.fail(error)).ok().map(|_| app.settings.clone()),
    );
    let mut shell = Shell::new(app.settings.window);
    loop {
        let last =
            app.closing || (launch.interrupted)() || launch.frames.is_some_and(|frame| is_over(&app, frame));
        let turn = app.session.live().drawing_turn(PATIENCE);
        draw(&mut shell, &mut app);
        if last && shell.pictures > 2 {
            break;
        }
        if let Err(error) = writer.save_soon(&app.settings, &app.folders) {
            app.notices.fail(&error);
        }
        macroquad::window::next_frame().await;
        drop(turn);
        if let Some(path) = macroquad::input::get_dropped_files().into_iter().find_map(|file| file.path) {
            studio::open_dropped(&mut app, &path);
        }
        if is_quit_requested() {
            app.request_close();
        }
        shell.wait(last || app.closing, || app.poll() || (launch.interrupted)());
    }
    studio::closed(&mut app);
    super::script::keep_unsaved(&mut app);
    super::learn::keep_unsaved(&mut app);
    let world_saved = super::persistence::closed(&mut app);
    // Settings that cannot be kept are no reason to fail a run.
    _ = writer.save_now(&app.settings, &app.folders);
    if let Some(path) = &launch.screenshot {
        last_picture(&mut app, path, launch.size)?;
    }
    app.exports.finish()?;
    world_saved?;
    match app.session.crash() {
        Some(error) => Err(error.clone()),
        None => Ok(Closed { snapshot: app.session.view().snapshot.clone() }),
    }
}

fn draw(shell: &mut Shell, app: &mut App) {
    let screenshot = app.exports.screenshot.take();
    if std::mem::replace(&mut shell.is_full_screen, app.is_presenting) != app.is_presenting {
        window::set_fullscreen(app.is_presenting);
    }
    let scale = super::presentation::scale(app, macroquad::window::screen_height());
    shell.draw(scale, app.settings.theme, |ctx, input| app.show(ctx, input));
    // One picture after it was asked for, so that the menu that asked has closed.
    if let Some(Err(error)) = screenshot.map(|path| save_screen(app, &path)) {
        app.notices.fail(&error);
    }
    // The first sizes that the system reports can be wrong.
    if shell.pictures > 5 && !app.is_presenting {
        let (width, height) = (macroquad::window::screen_width(), macroquad::window::screen_height());
        app.settings.window = Size { width: width.round() as u32, height: height.round() as u32 };
    }
}

fn is_over(app: &App, last_frame: u64) -> bool {
    app.session.view().snapshot.frame >= last_frame || app.session.crash().is_some()
}

fn buttons_up() -> bool {
    ![MouseButton::Left, MouseButton::Middle, MouseButton::Right].into_iter().any(is_mouse_button_down)
}

fn last_picture(app: &mut App, path: &Path, size: Option<Size>) -> Result<()> {
    match Format::of(path)? {
        Format::Png if size.is_none() => save_screen(app, path),
        format => {
            let picture = export::picture(app, size.unwrap_or_default())?;
            app.exports.write(path, move || picture.encode(format))
        }
    }
}

/// Saves what has just been drawn.
fn save_screen(app: &mut App, path: &Path) -> Result<()> {
    let screen = macroquad::texture::get_screen_data();
    app.exports.write(path, move || {
        let mut image = image::RgbaImage::from_raw(screen.width.into(), screen.height.into(), screen.bytes)
            .ok_or_else(|| Error::failed("the window's pixels could not be read"))?;
        // OpenGL's rows run upwards, and blending leaves holes in its alpha.
        image::imageops::flip_vertical_in_place(&mut image);
        image.pixels_mut().for_each(|pixel| pixel.0[3] = u8::MAX);
        picture::encode_png(&image)
    })
}

struct Shell {
    listener: input::Listener,
    subscriber: usize,
    pace: pace::Pace,
    pictures: u64,
    is_full_screen: bool,
    drawn_size: (f32, f32),
}

impl Shell {
    fn new(size: Size) -> Self {
        prevent_quit();
        // X11 alone counts the first size in pixels.
        if cfg!(target_os = "linux") && window::dpi_scale() > 1.0 {
            let [width, height] =
                [size.width, size.height].map(|side| (side as f32 * window::dpi_scale()) as u32);
            window::set_window_size(width, height);
        }
        let mut ctx = egui::Context::default();
        egui_macroquad::cfg(|ours| ctx = ours.clone());
        // The listener scrolls, and our own keys scale.
        ctx.options_mut(|options| (options.line_scroll_speed, options.zoom_with_keyboard) = (0.0, false));
        let (listener, subscriber) = (input::Listener::default(), utils::register_input_subscriber());
        Self {
            listener,
            subscriber,
            pace: pace::Pace::new(&ctx),
            pictures: 0,
            is_full_screen: false,
            drawn_size: (0.0, 0.0),
        }
    }

    fn draw(&mut self, scale: f32, theme: Theme, mut show: impl FnMut(&egui::Context, &Input)) {
        egui_macroquad::cfg(|ctx| ctx.set_pixels_per_point(window::dpi_scale() * scale));
        let [red, green, blue, _] = theme.palette().backdrop.0;
        macroquad::window::clear_background(macroquad::color::Color::from_rgba(red, green, blue, u8::MAX));
        egui_macroquad::ui(|ctx| {
            // Bars and dialogs are placed by their sizes in the picture before.
            if self.drawn_size != window::screen_size() {
                ctx.request_repaint();
            }
            show(ctx, &self.listener.finish(ctx, buttons_up()));
        });
        egui_macroquad::draw();
        self.pictures += 1;
        self.drawn_size = window::screen_size();
    }

    /// Takes in the input, and sleeps until the next picture is due.
    fn wait(&mut self, hurry: bool, has_news: impl FnMut() -> bool) {
        utils::repeat_all_miniquad_input(&mut self.listener, self.subscriber);
        let is_stirred = self.listener.stirred || self.drawn_size != window::screen_size();
        self.pace.wait(hurry || is_stirred || is_quit_requested(), has_news);
    }
}
