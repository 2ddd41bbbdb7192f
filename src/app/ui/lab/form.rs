//! The Lab's left half: the sweep's options, and the buttons that run it.

use super::draft::{Draft, Row};
use crate::app::lab::sweep::{Sweep, option_names};
use crate::app::ui::files::FileRequest;
use crate::app::ui::{App, style, widgets, words};
use crate::engine::config::cores;
use crate::error::Result;
use crate::limits;
use egui::{DragValue, TextEdit, Ui};

const NAME_WIDTH: f32 = 90.0;

pub fn show(app: &mut App, ui: &mut Ui) {
    let sweep = app.lab.draft.sweep(app.lab.reader);
    let scroll = egui::ScrollArea::vertical().auto_shrink(false).drag_to_scroll(false);
    scroll.min_scrolled_height(0.0).show(ui, |ui| {
        if app.lab.is_running() {
            progress(app, ui);
        } else {
            ui.horizontal_wrapped(|ui| buttons(app, ui, sweep.as_ref().ok()));
            verdict(ui, &sweep);
        }
        widgets::unless(ui, app.lab.is_running().then_some("The sweep is running"), |ui| options(app, ui));
    });
}

fn progress(app: &App, ui: &mut Ui) {
    let Some(job) = &app.lab.job else { return };
    ui.horizontal(|ui| {
        let tip = "Stops the sweep. Its finished runs are kept, and it can go on later";
        if widgets::button(ui, "Cancel", tip) {
            job.cancel();
        }
        let bar = egui::ProgressBar::new(job.share_done()).desired_height(8.0);
        ui.add(bar.fill(style::palette(ui).accent.into()));
    });
    let left = job.time_left().map(|left| format!(", about {} left", indicatif::HumanDuration(left)));
    let (done, all) = (words::count(job.done()), words::count(job.sweep.run_count()));
    widgets::note(ui, format!("{done} of {all} runs done{}", left.unwrap_or_default()));
}

fn buttons(app: &mut App, ui: &mut Ui, sweep: Option<&Sweep>) {
    let request =
        |title, saving| FileRequest { title, saving, extensions: &["toml"], suggested: "sweep.toml".into() };
    let name =
        if sweep.and_then(|sweep| app.lab.unfinished(sweep)).is_some() { "Go on" } else { "Run sweep" };
    let obstacle = sweep.is_none().then_some("Mend the option that is named below");
    let [runs, saves] = widgets::unless(ui, obstacle, |ui| {
        [
            widgets::main_button(ui, name, "Measures every combination"),
            widgets::button(ui, "Save…", "Writes a file for synquake sweep"),
        ]
    });
    if let Some(sweep) = sweep.filter(|_| runs)
        && let Err(error) = super::start(app, ui.ctx(), sweep.clone())
    {
        app.notices.fail(&error);
    }
    if let Some(sweep) = sweep.filter(|_| saves).cloned() {
        app.files.ask(request("Save the sweep", true), move |_, path| super::save(&sweep, path));
    }
    if widgets::button(ui, "Open…", "Reads a sweep file") {
        app.files.ask(request("Open a sweep", false), |app, path| {
            Sweep::read(path, app.lab.reader).map(|sweep| app.lab.draft = Draft::of(sweep))
        });
    }
    let tip = "Takes the window's options, and keeps following them. Its strategy and threads join those that are compared";
    if widgets::button(ui, "Use this world", tip) {
        app.lab.draft.use_world(app.session.options());
    }
}

/// How many runs the sweep has, or what is wrong with it.
fn verdict(ui: &mut Ui, sweep: &Result<Sweep>) {
    let (palette, cores) = (style::palette(ui), cores());
    let (text, colour) = match sweep {
        Err(error) => (words::capitalised(&error.to_string()), palette.alarm),
        Ok(sweep) => {
            let runs = format!("{}.", words::counted(sweep.run_count(), "run"));
            let mut threads =
                sweep.axes.iter().filter(|axis| axis.name == "threads").flat_map(|axis| &axis.values);
            if threads.any(|count| count.as_u64() > Some(cores as u64)) && !sweep.simulated().all(|it| it) {
                (format!("{runs} Some have more threads than cores ({cores})."), palette.caution)
            } else {
                (runs, palette.muted)
            }
        }
    };
    widgets::tinted_note(ui, text, colour);
}

fn options(app: &mut App, ui: &mut Ui) {
    let draft = &mut app.lab.draft;
    draft.rows.retain_mut(|row| ui.push_id(row.name.clone(), |ui| option(ui, row)).inner);
    ui.horizontal_wrapped(|ui| {
        let menu = ui.menu_button("Add option", |ui| {
            egui::ScrollArea::vertical().max_height(260.0).show(ui, |ui| {
                for name in option_names() {
                    if !draft.has(&name)
                        && widgets::menu_item(ui, &name, "", "Give it one value, or several to compare")
                    {
                        draft.add(&name, app.session.options());
                    }
                }
            });
        });
        menu.response.on_hover_text("Any option of a world");
        let Sweep { repeats, warmup, .. } = &mut draft.sweep;
        ui.label("Repeats");
        ui.add(DragValue::new(repeats).range(1..=limits::SWEEP_REPEATS).speed(0.1))
            .on_hover_text("Runs of each combination. It takes 5 to tell a difference from noise");
        ui.label("Warm-up");
        ui.add(DragValue::new(warmup).range(0..=limits::FRAMES))
            .on_hover_text("Frames that run before the measured ones");
    });
}

/// Says whether the row is to stay.
fn option(ui: &mut Ui, row: &mut Row) -> bool {
    let (choices, mut stays) = (row.choices(), true);
    ui.horizontal(|ui| {
        let name = ui.add(egui::Label::new(&row.name).extend()).on_hover_text(format!("--{}", row.name));
        ui.add_space((NAME_WIDTH - name.rect.width()).max(0.0));
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            stays = !widgets::button(ui, "×", "Leaves this option at its default");
            if !choices.is_empty() {
                let menu = ui.menu_button("Pick", |ui| {
                    let values = row.values();
                    for (name, summary) in choices {
                        if widgets::toggle(ui, values.iter().any(|value| value == name), name, summary)
                            .is_some()
                        {
                            row.toggle(name);
                        }
                    }
                });
                menu.response.on_hover_text("The values that this option takes");
            }
            let field = TextEdit::singleline(&mut row.text).hint_text("values");
            widgets::field(ui, field, "One value, or several with commas between");
        });
    });
    stays
}
