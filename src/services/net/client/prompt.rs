//! What a command asks before it is carried out. The terminal and the window both show this.

use super::{Client, Command};
use crate::services::net::protocol::ToServer;
use crate::services::net::text::Secret;

/// The questions of a command, as far as they have been answered.
#[derive(Clone)]
pub struct Prompt {
    command: Command,
    answers: Vec<String>,
    /// The answer to the present question, so far.
    pub typed: String,
}

#[derive(Clone, Copy)]
enum Question {
    Open(&'static str),
    /// What is typed is not shown.
    Hidden(&'static str),
}

fn questions(command: Command) -> &'static [Question] {
    use Question::{Hidden, Open};
    const NEW: Question = Hidden("New password");
    const AGAIN: Question = Hidden("New password again");
    match command {
        Command::FlyToPlace => &[Open("Fly to x y")],
        Command::Talk => &[Open("Radio")],
        Command::ChangePassword => &[Hidden("Present password"), NEW, AGAIN],
        Command::ClaimAdmin => &[Hidden("Admin token")],
        Command::ResetPassword => &[Open("Whose password"), NEW, AGAIN],
        Command::ShutDown => &[Open("Shut the server down? Type yes")],
        _ => &[],
    }
}

impl Prompt {
    /// `None` for a command that asks nothing.
    pub fn of(command: Command) -> Option<Self> {
        (!questions(command).is_empty()).then(|| Self { command, answers: Vec::new(), typed: String::new() })
    }

    pub fn question(&self) -> &'static str {
        let (Question::Open(text) | Question::Hidden(text)) = questions(self.command)[self.answers.len()];
        text
    }

    pub fn is_hidden(&self) -> bool {
        matches!(questions(self.command)[self.answers.len()], Question::Hidden(_))
    }

    /// Takes what was typed. Gives the next question, or carries the command out. An empty answer cancels it.
    pub fn enter(mut self, client: &mut Client) -> Option<Self> {
        if self.typed.trim().is_empty() {
            return None;
        }
        self.answers.push(std::mem::take(&mut self.typed));
        if self.answers.len() < questions(self.command).len() {
            return Some(self);
        }
        match (self.command, &self.answers[..]) {
            (_, [_, new, again]) if new != again => {
                client.warn("The two new passwords differ. Nothing was changed.")
            }
            (Command::ChangePassword, [old, new, _]) => {
                client.send(ToServer::ChangePassword { old: Secret(old.clone()), new: Secret(new.clone()) });
            }
            (Command::ResetPassword, [name, new, _]) => {
                client.send(ToServer::ResetPassword { name: name.trim().into(), new: Secret(new.clone()) });
            }
            (command, answers) => client.perform(command, &answers[0]),
        }
        None
    }
}
