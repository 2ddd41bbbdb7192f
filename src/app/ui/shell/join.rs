//! The loop of a client's window.

use super::{Shell, with_window};
use crate::app::ui::join::Join;
use crate::app::ui::settings::{Folders, Settings};
use crate::error::{Error, Result};
use crate::services::net::ClientSettings;
use macroquad::input::is_quit_requested;

/// Plays in a window until that is closed. Call it once, on the main thread. Unless `asks_who`, it
/// enters with the credentials that it was given.
pub fn join(server: ClientSettings, asks_who: bool, interrupted: fn() -> bool) -> Result<()> {
    // They are only read, so that a server's window on the same machine keeps its own.
    let settings = Settings::load(&Folders::of_user()).unwrap_or_default();
    with_window(settings.window, "`synquake join --text`", async move {
        let mut shell = Shell::new(settings.window);
        let mut join = Join::new(server, asks_who, settings);
        while !join.closing && !interrupted() && !is_quit_requested() {
            shell.draw(join.settings.scale, join.settings.theme, |ctx, input| join.show(ctx, input));
            macroquad::window::next_frame().await;
            shell.wait(join.closing, || join.poll() || interrupted());
        }
        join.complaint().map_or(Ok(()), |cause| Err(Error::failed(cause)))
    })
}
