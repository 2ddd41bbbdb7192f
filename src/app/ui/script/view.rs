//! The Script tab's bar, its text and what is said beside it.

use super::{Buffer, highlight};
use crate::app::ui::files::FileRequest;
use crate::app::ui::keys::COMMAND;
use crate::app::ui::{App, learn, markdown, widgets, words};
use crate::engine::config::Role;
use crate::error::Error;
use egui::{FontId, Ui, vec2};

macro_rules! templates {
    ($($role:ident $name:literal $summary:literal,)+) => {
        &[$((Role::$role, $name, $summary, include_str!(concat!("../../../../assets/scripts/", $name)))),+]
    };
}

const TEMPLATES: &[(Role, &str, &str, &str)] = templates! {
    Strategy "leaf-locks.rhai" "Lock every leaf that the action could reach",
    Strategy "own-lock.rhai" "A spin lock of your own, from compare-and-swap",
    Strategy "optimistic.rhai" "Run without locks, then validate",
    Balancer "in-turn.rhai" "Give the players to the threads in turn",
    Balancer "rows.rhai" "Give each thread a band of the map",
};

/// By role.
const FUNCTIONS: [&str; 2] = [
    "`action.leaves()`, `action.home()`\n`lock(n)`, `try_lock(n)`, `unlock(n)`\n`action.perform()` runs the rules.\n\
     `action.attempt()` holds the writes back. It has `read_leaves()`, `written_leaves()`, `commit()` and `abort()`.\n\
     Shared numbers: `load(k)`, `store(k, v)`, `fetch_add(k, v)`, `compare_and_swap(k, old, new)`",
    "`assign(players, threads, map)` returns a thread's number for each player.\n\
     A player has `id`, `x`, `y` and `owner`, its last thread. The map has `width` and `height`.",
];

pub fn show(app: &mut App, ui: &mut Ui) {
    ui.horizontal_wrapped(|ui| bar(app, ui));
    let room = ui.available_rect_before_wrap();
    let [mut left, mut right] = widgets::panes(ui, room, (room.width() - 270.0).max(0.62 * room.width()));
    let buffer = &mut app.editor.buffers[app.editor.role as usize];
    let stopped = app
        .session
        .crash()
        .filter(|error| matches!(error, Error::Script { name, .. } if *name == buffer.name));
    let error = buffer.error.as_ref().or(stopped).map(|error| match error {
        Error::Script { line, cause, .. } | Error::File { line: Some(line), cause, .. } => {
            (Some(*line), format!("Line {line}: {cause}"))
        }
        other => (None, other.to_string()),
    });
    let scroll =
        || egui::ScrollArea::vertical().auto_shrink(false).drag_to_scroll(false).min_scrolled_height(0.0);
    if buffer.name.is_empty() {
        left.label("Start from a template, or open a script.");
        templates(app, &mut left);
    } else {
        scroll().show(&mut left, |ui| text(buffer, error.as_ref().and_then(|error| error.0), ui));
    }
    scroll().show(&mut right, |ui| {
        if let Some((_, cause)) = error {
            widgets::callout(ui, app.palette().alarm, |ui| ui.label(cause));
        }
        search(app, ui);
        markdown::show(ui, FUNCTIONS[app.editor.role as usize], 12.0);
    });
}

fn bar(app: &mut App, ui: &mut Ui) {
    ui.spacing_mut().item_spacing.x = 4.0;
    for role in Role::ALL {
        if widgets::chip(
            ui,
            app.editor.role == role,
            &words::capitalised(role.noun()),
            "Which script is edited",
        ) {
            app.editor.role = role;
        }
    }
    let Buffer { name, text, running, .. } = &app.editor.buffers[app.editor.role as usize];
    let (has_script, is_running) =
        (!name.is_empty(), running.as_ref().is_some_and(|(_, script)| script.text == *text));
    let suggested = words::file_name(name).into();
    let request = FileRequest { title: "Save the script", saving: true, extensions: &["rhai"], suggested };
    let tip = format!("It takes effect at the next frame ({COMMAND}+S)");
    if has_script
        && if is_running {
            widgets::button(ui, "Save and run", &tip)
        } else {
            widgets::main_button(ui, "Save and run", &tip)
        }
    {
        _ = super::save(app);
    }
    if app.editor.role == Role::Strategy
        && widgets::button(
            ui,
            "Find a bug",
            "Search schedules of small worlds for one that breaks the running strategy",
        )
    {
        super::find_a_bug(app);
    }
    let obstacle =
        learn::asks_for_script(app, app.editor.role).then_some("This goal asks for a script of your own");
    widgets::unless(ui, obstacle, |ui| ui.menu_button("Templates", |ui| templates(app, ui)));
    if widgets::button(ui, "Open…", "Run a script's file, and follow it when another editor saves it") {
        let request =
            FileRequest { title: "Open a script", saving: false, suggested: "".into(), ..request.clone() };
        app.files.ask(request, super::open_file);
    }
    if has_script && widgets::button(ui, "Save as…", "Give the script a file") {
        app.files.ask(request, super::save_as);
    }
}

fn templates(app: &mut App, ui: &mut Ui) {
    let role = app.editor.role;
    for &(_, name, summary, text) in TEMPLATES.iter().filter(|template| template.0 == role) {
        if widgets::menu_item(ui, summary, "", name) {
            super::load(app, role, name.into(), None, text.into());
            _ = super::run(app, role);
        }
    }
}

fn search(app: &mut App, ui: &mut Ui) {
    let (options, palette) = (app.session.options(), app.palette());
    // What was found says nothing of another text.
    app.editor.search.take_if(|search| {
        (&search.options.sync, &search.options.scripts.sync) != (&options.sync, &options.scripts.sync)
    });
    let Some(search) = &app.editor.search else { return };
    match search.work.latest().map(|latest| latest.1.clone()) {
        None => {
            ui.label("Searching schedules…");
            app.editor.search.take_if(|_| widgets::button(ui, "Stop", "End the search"));
        }
        Some(Err(error)) => _ = widgets::callout(ui, palette.caution, |ui| ui.label(error.to_string())),
        Some(Ok(found)) => {
            widgets::callout(ui, if found.failure.is_some() { palette.alarm } else { palette.good }, |ui| {
                ui.label(found.in_words());
                if let Some(failure) = found
                    .failure
                    .filter(|_| widgets::button(ui, "Step through it", "Open that schedule in the stepper"))
                {
                    learn::open_failure(app, &failure);
                }
            })
        }
    }
}

fn text(buffer: &mut Buffer, line_at_fault: Option<usize>, ui: &mut Ui) {
    const GUTTER: f32 = 30.0;
    let (palette, font) = (crate::app::ui::style::palette(ui), FontId::monospace(12.5));
    let mut layouter = |ui: &Ui, text: &str, width: f32| {
        let mut job = highlight::job(text, &font, palette);
        job.wrap.max_width = width;
        ui.painter().layout_job(job)
    };
    let edit = egui::TextEdit::multiline(&mut buffer.text)
        .id(egui::Id::new("script"))
        .code_editor()
        .layouter(&mut layouter);
    let margin = egui::Margin { left: GUTTER as i8 + 6, ..egui::Margin::same(4) };
    let edit = edit.char_limit(crate::limits::SCRIPT_FILE_BYTES).margin(margin).desired_width(f32::INFINITY);
    let shown = edit.min_size(vec2(0.0, ui.available_height())).show(ui);
    let mut line = 1;
    for (index, row) in shown.galley.rows.iter().enumerate() {
        let place = row.rect.translate(shown.galley_pos.to_vec2()).with_max_x(shown.response.rect.right());
        let is_at_fault = line_at_fault == Some(line);
        if is_at_fault {
            ui.painter().rect_filled(place, 0, palette.alarm.faded(0.22));
        }
        if index.checked_sub(1).is_none_or(|before| shown.galley.rows[before].ends_with_newline) {
            let ink = if is_at_fault { palette.alarm } else { palette.muted };
            ui.painter().text(
                place.left_top() - vec2(10.0, 0.0),
                egui::Align2::RIGHT_TOP,
                line,
                font.clone(),
                ink.into(),
            );
        }
        line += usize::from(row.ends_with_newline);
    }
}
