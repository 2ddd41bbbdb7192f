//! Saving the world as a lesson, with a teacher's own words.

use crate::app::learn::lesson::Lesson;
use crate::app::live::Speed;
use crate::app::ui::files::FileRequest;
use crate::app::ui::{App, widgets};
use crate::engine::config::{Options, PlacedPlayer};
use crate::limits;
use egui::{TextEdit, Ui};

/// The words outlast the dialog, so that a stray click or a cancelled save loses none.
#[derive(Default)]
pub struct Draft {
    is_open: bool,
    is_fresh: bool,
    title: String,
    text: String,
    to_try: String,
    /// Whether the lesson starts with the players where they stand now.
    keeps_players: bool,
}

pub fn open(app: &mut App) {
    let draft = &mut app.learn.draft;
    (draft.is_open, draft.is_fresh, draft.keeps_players) = (true, true, app.session.has_placed_players());
    let is_blank = [&draft.title, &draft.text, &draft.to_try].iter().all(|words| words.is_empty());
    if let Some(open) = app.learn.open.as_ref().filter(|_| is_blank) {
        let Lesson { title, text, to_try, .. } = open.lesson.clone();
        (draft.title, draft.text, draft.to_try) = (title, text, to_try);
    }
}

pub fn show(app: &mut App, ctx: &egui::Context) {
    let draft = &mut app.learn.draft;
    if !draft.is_open {
        return;
    }
    let ((saves, cancels), dismissed) = widgets::dialog(ctx, "Save as a lesson", 520.0, |ui| draft.form(ui));
    draft.is_open = !(saves || cancels || dismissed);
    if saves {
        let words =
            draft.title.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        let name =
            Some(words.take(6).collect::<Vec<_>>().join("-").to_lowercase()).filter(|it| !it.is_empty());
        let suggested = format!("{}.toml", name.as_deref().unwrap_or("lesson")).into();
        let request =
            FileRequest { title: "Save the lesson", saving: true, extensions: &["toml"], suggested };
        app.files.ask(request, |app, path| {
            lesson_of_world(app).write(path)?;
            app.learn.draft = Draft::default();
            app.notices.tell(format!("Saved the lesson as {}", path.display()));
            Ok(())
        });
    }
}

fn lesson_of_world(app: &App) -> Lesson {
    let (draft, open) = (&app.learn.draft, app.learn.open.as_ref().map(|open| &open.lesson));
    let shown = app.shown();
    let is_visitor =
        |index| shown.people.persons.iter().any(|person| !person.is_local && person.player.index() == index);
    let players =
        shown.players.iter().enumerate().filter(|&(index, _)| draft.keeps_players && !is_visitor(index));
    let placed = players.map(|(_, it)| PlacedPlayer { x: it.at.x, y: it.at.y, life: it.life }).collect();
    Lesson {
        title: draft.title.clone(),
        text: draft.text.clone(),
        to_try: draft.to_try.clone(),
        overlays: app.settings.overlays,
        speed: Some(match app.session.speed() {
            Speed::FramesPerSecond(rate) => rate.ceil() as u32,
            Speed::FlatOut => limits::LESSON_SPEED,
        }),
        stop_at: open.and_then(|lesson| lesson.stop_at),
        stepper: open.and_then(|lesson| lesson.stepper),
        options: Options { placed, ..app.session.options().clone() },
        map: app.session.map().clone(),
    }
}

impl Draft {
    /// Says whether the user chose to save, and whether to cancel.
    fn form(&mut self, ui: &mut Ui) -> (bool, bool) {
        let mut field = |name: &str, tip: &str, edit: TextEdit| {
            ui.label(name);
            widgets::field(ui, edit, tip)
        };
        let prose =
            |words, rows| TextEdit::multiline(words).desired_rows(rows).char_limit(limits::LESSON_TEXT_CHARS);
        let title = TextEdit::singleline(&mut self.title).char_limit(limits::LESSON_TITLE_CHARS);
        let title = field("Title", "What the lesson is called", title);
        field(
            "What to look for",
            "A few sentences. A blank line begins a paragraph",
            prose(&mut self.text, 6),
        );
        field("A thing to try", "What the reader should change, and watch", prose(&mut self.to_try, 3));
        if std::mem::take(&mut self.is_fresh) {
            title.request_focus();
        }
        ui.checkbox(&mut self.keeps_players, "Start with the players where they stand now")
            .on_hover_text("Otherwise they start at random, as the seed has it");
        widgets::note(
            ui,
            "The file also holds the map, the options, the overlays and the speed. It starts at frame 0.",
        );
        let has_title = !self.title.trim().is_empty();
        let entered = title.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        let buttons = ui.horizontal(|ui| {
            let obstacle = (!has_title).then_some("A lesson needs a title");
            let saves =
                widgets::unless(ui, obstacle, |ui| widgets::main_button(ui, "Save…", "Choose a file for it"));
            (
                saves || entered && has_title,
                widgets::button(ui, "Cancel", "The words are kept for later (Esc)"),
            )
        });
        buttons.inner
    }
}
