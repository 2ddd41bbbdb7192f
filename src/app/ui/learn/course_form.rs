//! The dialog in which a teacher puts lessons in order.

use crate::app::learn::lesson::{BUILT_IN, Course, Lesson};
use crate::app::ui::files::FileRequest;
use crate::app::ui::{App, widgets};
use crate::limits;
use egui::Ui;

#[derive(Default)]
pub struct CourseForm {
    is_open: bool,
    title: String,
    /// Each lesson's built-in name or file, and its title.
    lessons: Vec<(String, String)>,
}

pub fn open(app: &mut App) {
    app.learn.course_form.is_open = true;
}

pub fn show(app: &mut App, ctx: &egui::Context) {
    if app.learn.course_form.is_open && !app.files.is_open() {
        let (closes, dismissed) = widgets::dialog(ctx, "Order a course", 520.0, |ui| {
            lessons(&mut app.learn.course_form, ui);
            ui.horizontal_wrapped(|ui| buttons(app, ui)).inner
        });
        app.learn.course_form.is_open = !closes && !dismissed;
    }
}

fn lessons(CourseForm { title, lessons, .. }: &mut CourseForm, ui: &mut Ui) {
    let edit = egui::TextEdit::singleline(title)
        .hint_text("The course's title")
        .char_limit(limits::LESSON_TITLE_CHARS);
    widgets::field(ui, edit, "Students see it above the list of lessons");
    let (mut raised, mut removed) = (None, None);
    for (index, (name, title)) in lessons.iter().enumerate() {
        ui.horizontal(|ui| {
            raised = raised.or(widgets::unless(ui, (index == 0).then_some(""), |ui| {
                widgets::button(ui, "↑", "Earlier")
            })
            .then_some(index));
            removed = removed.or(widgets::button(ui, "×", "Take it out of the course").then_some(index));
            ui.label(format!("{}. {title}", index + 1)).on_hover_text(name);
        });
    }
    raised.inspect(|&index| lessons.swap(index - 1, index));
    removed.map(|index| lessons.remove(index));
    let built_in = Vec::from_iter(
        Course::built_in_names().zip(&BUILT_IN.lessons).map(|(name, lesson)| (lesson.title.as_str(), name)),
    );
    let added = widgets::list(ui, "built-in lessons", "Add a built-in lesson", built_in.iter().copied());
    lessons.extend(added.map(|index| (built_in[index].1.into(), built_in[index].0.into())));
    widgets::note(ui, "Hand out the course's file together with your lessons' files, in one folder.");
}

/// Says whether the user has closed the dialog.
fn buttons(app: &mut App, ui: &mut Ui) -> bool {
    let CourseForm { title, lessons, .. } = &app.learn.course_form;
    let obstacle =
        (title.trim().is_empty() || lessons.is_empty()).then_some("A course needs a title and a lesson");
    let suggested = format!("{}.toml", super::author::file_stem(title, "course")).into();
    let request = FileRequest { title: "Save the course", saving: true, extensions: &["toml"], suggested };
    if widgets::unless(ui, obstacle, |ui| {
        widgets::main_button(ui, "Save the course…", "A file that names its lessons")
    }) {
        app.files.ask(request.clone(), |app, path| {
            let form = &mut app.learn.course_form;
            Course::write(
                &form.title,
                &Vec::from_iter(form.lessons.iter().map(|lesson| lesson.0.clone())),
                path,
            )?;
            form.is_open = false;
            app.notices.tell(format!("Saved the course as {}", path.display()));
            Ok(())
        });
    }
    if widgets::button(ui, "Add a lesson's file…", "One that you have written") {
        app.files.ask(
            FileRequest { title: "Add a lesson", saving: false, suggested: "".into(), ..request },
            |app, path| {
                let name = std::path::absolute(path).unwrap_or(path.into()).to_string_lossy().into();
                Lesson::read(path).map(|lesson| app.learn.course_form.lessons.push((name, lesson.title)))
            },
        );
    }
    widgets::button(ui, "Close", "The list is kept until you leave the program (Esc)")
}
