//! Who is playing: asked at first, and again when a connection has ended for good.

use crate::app::ui::{style, widgets, words};
use crate::services::net::{Credentials, Secret};
use egui::{Context, TextEdit, Ui};

pub struct Login {
    name: String,
    password: String,
    pub complaint: Option<String>,
}

impl Login {
    pub fn new(known: &Credentials) -> Self {
        let name = match known {
            Credentials::Guest => String::new(),
            Credentials::Login { name, .. } | Credentials::Register { name, .. } => name.to_string(),
        };
        Self { name, password: String::new(), complaint: None }
    }

    pub fn show(&mut self, ctx: &Context, address: &str) -> Option<Credentials> {
        widgets::dialog(ctx, "Join a world", 380.0, |ui| {
            let kinds = "An account keeps its player and its guards; a guest leaves nothing behind.";
            widgets::note(ui, format!("The server at {address}. {kinds}"));
            if let Some(complaint) = &self.complaint {
                let sentence = format!("{}.", words::capitalised(complaint));
                widgets::callout(ui, style::palette(ui).alarm, |ui| ui.label(sentence));
            }
            let is_entered = self.fields(ui);
            ui.add_space(4.0);
            ui.horizontal_wrapped(|ui| self.buttons(ui, is_entered)).inner
        })
        .0
    }

    /// Says whether Enter was pressed after the password.
    fn fields(&mut self, ui: &mut Ui) -> bool {
        let mut field = |name, tip, edit| widgets::row(ui, name, tip, |ui| widgets::field(ui, edit, tip));
        let name = field("Name", "What others see you as", TextEdit::singleline(&mut self.name));
        let secret = TextEdit::singleline(&mut self.password).password(true);
        let password = field("Password", "It is sent over TLS, and stored only as a hash", secret);
        let is_entered = password.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        if ui.memory(|memory| memory.focused().is_none()) && !is_entered {
            if self.name.is_empty() { name } else { password }.request_focus();
        }
        is_entered
    }

    fn buttons(&self, ui: &mut Ui, is_entered: bool) -> Option<Credentials> {
        let is_blank = self.name.trim().is_empty() || self.password.is_empty();
        let [logs_in, registers] =
            widgets::unless(ui, is_blank.then_some("Type a name and a password"), |ui| {
                [
                    widgets::main_button(ui, "Log in", "To an account that this server has (Enter)"),
                    widgets::button(ui, "Create account", "With this name and password"),
                ]
            });
        let is_guest = widgets::button(ui, "Play as a guest", "If the host allows guests");
        let (name, password) = (self.name.trim().into(), Secret(self.password.clone()));
        match (logs_in || is_entered && !is_blank, registers) {
            (true, _) => Some(Credentials::Login { name, password }),
            (_, true) => Some(Credentials::Register { name, password }),
            _ => is_guest.then_some(Credentials::Guest),
        }
    }
}
