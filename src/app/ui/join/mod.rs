//! `synquake join` in a window: one player's view of a server somewhere else.

mod bars;
mod login;
#[cfg(test)]
mod tests;
mod view;

use super::app::Input;
use super::canvas::Textures;
use super::keys::{KeyCode, KeyPress};
use super::play::controls::{self, Held};
use super::settings::Settings;
use super::style;
use crate::services::net::{Client, ClientSettings, Command, Prompt, Standing};
use crate::services::picture::Theme;
use egui::Context;
use login::Login;

pub struct Join {
    /// Its theme and scale are those of the server's window.
    pub settings: Settings,
    pub closing: bool,
    server: ClientSettings,
    /// `None` until the user has said who is playing.
    client: Option<Client>,
    login: Login,
    /// A command that waits for its answer, and the answer so far.
    prompt: Option<Prompt>,
    held: Held,
    /// 1 shows all that is in sight.
    zoom: f32,
    textures: Textures,
    styled: Option<Theme>,
}

impl Join {
    /// Unless `asks_who`, it enters at once with the settings' credentials.
    pub fn new(server: ClientSettings, asks_who: bool, settings: Settings) -> Self {
        let (login, client) = (Login::new(&server.credentials), None);
        let (held, textures) = Default::default();
        let mut join = Self {
            settings,
            closing: false,
            server,
            client,
            login,
            prompt: None,
            held,
            zoom: 1.0,
            textures,
            styled: None,
        };
        if !asks_who {
            join.connect();
        }
        join
    }

    fn connect(&mut self) {
        let started = Client::start(self.server.clone());
        self.login.complaint = started.as_ref().err().map(ToString::to_string);
        self.client = started.ok();
    }

    /// Says whether there is something new to show.
    pub fn poll(&mut self) -> bool {
        let news = self.client.as_mut().is_some_and(Client::poll);
        if let Some(Standing::Ended(failure)) = self.client.as_ref().map(|client| &client.model().standing) {
            (self.login.complaint, self.client, self.prompt) = (Some(failure.to_string()), None, None);
        }
        news
    }

    /// Why the last connection ended or failed, unless another is open.
    pub fn complaint(&self) -> Option<&str> {
        self.login.complaint.as_deref()
    }

    pub fn show(&mut self, ctx: &Context, input: &Input) {
        if self.styled.replace(self.settings.theme) != Some(self.settings.theme) {
            style::apply(ctx, self.settings.theme);
        }
        let Some(mut client) = self.client.take() else {
            if let Some(credentials) = self.login.show(ctx, &self.server.address) {
                self.server.credentials = credentials;
                self.connect();
            }
            return;
        };
        let was_typing = self.prompt.is_some();
        let held = self.held.update(ctx, input, !was_typing);
        client.hold(held.and_then(|command| client.order_of(command)));
        let pressed = bars::top(ctx, client.model(), &self.server.address);
        bars::log(ctx, &mut client, &mut self.prompt);
        bars::page(ctx, &client);
        // After the bars, so that the key that opens a prompt is not typed into it.
        pressed.into_iter().for_each(|command| self.perform(&mut client, command));
        for &press in input.keys.iter().filter(|press| !was_typing && (!press.repeat || held.is_none())) {
            self.press(&mut client, press);
        }
        self.zoom = (self.zoom * 1.2_f32.powf(input.wheel.y * f32::from(client.model().page.is_none())))
            .clamp(0.1, 4.0);
        view::show(ctx, &client, self.zoom, self.settings.theme, &mut self.textures);
        if client.poll() || self.prompt.is_some() != was_typing {
            ctx.request_repaint();
        }
        self.client = Some(client);
    }

    fn press(&mut self, client: &mut Client, press: KeyPress) {
        match (press.code, press.command, press.typed) {
            _ if self.prompt.is_some() => {
                self.prompt.iter_mut().for_each(|prompt| prompt.typed.extend(press.typed))
            }
            (KeyCode::Escape, ..) => client.show(None),
            (KeyCode::Q, true, _) => self.closing = true,
            (KeyCode::T, true, _) => self.settings.toggle_theme(),
            (KeyCode::Equal, true, _) => self.settings.step_scale(1),
            (KeyCode::Minus, true, _) => self.settings.step_scale(-1),
            (_, false, Some('+' | '=')) => self.zoom *= 1.5,
            (_, false, Some('-')) => self.zoom /= 1.5,
            _ => controls::command_of(press).into_iter().for_each(|command| self.perform(client, command)),
        }
    }

    fn perform(&mut self, client: &mut Client, command: Command) {
        match command {
            Command::Quit => self.closing = true,
            Command::Show(page) if client.model().page == Some(page) => client.show(None),
            _ if Prompt::of(command).is_some() => self.prompt = Prompt::of(command),
            _ => client.perform(command, ""),
        }
    }
}
