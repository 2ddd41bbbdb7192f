//! The Lab: builds a sweep, runs it as `synquake sweep` would, and plots it as the runs come in.

mod draft;
mod form;
mod job;
pub mod plot;
#[cfg(test)]
mod tests;

use super::{App, widgets, words};
use crate::app::lab::sweep::{Axis, OptionReader, Sweep, read_literally};
use crate::app::lab::{Metric, REPORT_FILE, Table};
use crate::app::live::Command;
use crate::app::ui::files::FileRequest;
use crate::engine::config::Choice as _;
use crate::engine::config::Options;
use crate::error::Result;
use crate::services::formats;
use crate::services::picture::Format;
use crate::services::picture::chart::Chart;
use draft::Draft;
use egui::Ui;
use job::Job;
use std::path::{Path, PathBuf};

pub const LAB: &str = "Lab";
const FORM_WIDTH: f32 = 356.0;

pub struct Lab {
    pub reader: OptionReader,
    draft: Draft,
    /// The job's sweep as the form gave it.
    asked: Option<Sweep>,
    job: Option<Job>,
    choice: Choice,
    /// Worked out from the job's runs, and thrown away when another comes.
    shown: Option<(Vec<Chart>, Table)>,
    /// The world was playing, and plays on when the sweep ends.
    paused_world: bool,
}

/// Which of the results are shown.
struct Choice {
    metric: Metric,
    /// Which of the sweep's plots, or with `as_table` none of them.
    page: usize,
    as_table: bool,
}

impl Default for Lab {
    fn default() -> Self {
        Self {
            reader: read_literally,
            draft: Draft::default(),
            asked: None,
            job: None,
            choice: Choice { metric: Metric::Time, page: 0, as_table: false },
            shown: None,
            paused_world: false,
        }
    }
}

impl Lab {
    fn is_running(&self) -> bool {
        self.job.as_ref().is_some_and(Job::is_running)
    }

    /// The folder of a sweep that was stopped, if `sweep` is still that one.
    fn unfinished(&self, sweep: &Sweep) -> Option<&Path> {
        self.job
            .as_ref()
            .filter(|_| self.asked.as_ref() == Some(sweep))
            .filter(|job| job.done() < job.sweep.run_count())
            .map(|job| job.folder.as_path())
    }
}

/// Takes in what the sweep has measured, whether or not the panel is open.
pub fn update(app: &mut App) {
    let Some(job) = app.lab.job.as_mut().filter(|job| job.is_running()) else { return };
    let (has_news, ending) = job.poll();
    if has_news {
        app.lab.shown = None;
    }
    let Some(ending) = ending else { return };
    match ending {
        Ok(()) if job.done() < job.sweep.run_count() => {
            app.notices.tell("The sweep is stopped, and its finished runs are kept.")
        }
        Ok(()) => app.notices.tell("The sweep is done."),
        Err(error) => app.notices.fail(&error),
    }
    if std::mem::take(&mut app.lab.paused_world) {
        app.session.send(Command::Pause(false));
    }
}

fn start(app: &mut App, ctx: &egui::Context, mut sweep: Sweep) -> Result<()> {
    let folder = app.lab.unfinished(&sweep).map_or_else(|| fresh_folder(app), Path::to_owned);
    let asked = sweep.clone();
    if app.lab.draft.is_of_world() {
        take_map_on_screen(app, &mut sweep, &folder)?;
    }
    sweep.check()?;
    (app.lab.job, app.lab.asked) = (Some(Job::start(sweep, folder, ctx.clone())?), Some(asked));
    app.lab.shown = None;
    // The world on the map would take the cores that are being measured.
    app.lab.paused_world = !app.session.paused();
    app.session.send(Command::Pause(true));
    Ok(())
}

/// A map that was painted, generated or came with a lesson is not the one that its name would load.
/// It is then written to the sweep's folder, and the sweep names that file.
fn take_map_on_screen(app: &App, sweep: &mut Sweep, folder: &Path) -> Result<()> {
    const MAKING_THE_MAP: [&str; 9] =
        ["map", "map_size", "walls", "quests", "cell_size", "layer", "wall_tiles", "threshold", "invert"];
    let (options, map) = (app.session.options(), app.session.map());
    let values = formats::option_values(options);
    let is_as_on_screen = |axis: &Axis| axis.values == [values[&axis.name].clone()];
    let names_it = sweep
        .axes
        .iter()
        .find(|axis| axis.name == "map")
        .map_or(options.map == Options::default().map, is_as_on_screen);
    if !names_it || formats::load_map(options).is_ok_and(|named| named.map == **map) {
        return Ok(());
    }
    let name: String = map.name.chars().filter(|&letter| letter.is_alphanumeric() || letter == '-').collect();
    let path = folder.join(format!("{name}-as-edited.toml"));
    std::fs::create_dir_all(folder).map_err(|error| crate::error::Error::unusable(folder, &error))?;
    formats::write_map(&path, map)?;
    sweep.axes.retain(|axis| !(MAKING_THE_MAP.contains(&&*axis.name) && is_as_on_screen(axis)));
    sweep.axes.push(Axis { name: "map".into(), values: vec![path.to_string_lossy().into()] });
    Ok(())
}

fn fresh_folder(app: &App) -> PathBuf {
    let mut folders = (1..).map(|number| app.folders.data.join("lab").join(format!("sweep-{number}")));
    folders.find(|folder| !folder.exists()).unwrap_or_default()
}

fn save(sweep: &Sweep, path: &Path) -> Result<()> {
    formats::write_atomically(path, sweep.to_toml())
}

pub fn show(app: &mut App, ui: &mut Ui) {
    app.lab.draft.follow(app.session.options());
    let pages = [("Sweep", "Its options, and the button that runs it"), ("Results", "Its plots and table")];
    let [form, results] = widgets::panes_or_pages(ui, FORM_WIDTH, pages);
    form.into_iter().for_each(|mut ui| form::show(app, &mut ui));
    results.into_iter().for_each(|mut ui| show_results(app, &mut ui));
}

fn show_results(app: &mut App, ui: &mut Ui) {
    let (is_disturbed, palette) = (!app.session.paused() || app.scenes.is_running(), app.palette());
    let Lab { job: Some(job), shown, choice, .. } = &mut app.lab else {
        let help = "Give each option one value or several, and press Run sweep. Every combination is measured \
                    in turn, and the plot fills in as it goes. The world on the map pauses meanwhile.";
        widgets::note(ui, help);
        return;
    };
    let metric = choice.metric;
    let (charts, table) = shown.get_or_insert_with(|| {
        let findings = job.sweep.findings(job.results.clone());
        (findings.charts(metric), findings.table(&[metric]))
    });
    ui.horizontal_wrapped(|ui| {
        choice.show(ui, charts.len());
        if !job.is_running() {
            show_outputs(ui, &job.folder);
            if let Some(chart) = charts.get(choice.page)
                && widgets::button(ui, "Save plot…", "As PNG or SVG, for a slide or a paper")
            {
                let (chart, suggested) = (chart.clone(), format!("{}.png", chart.name).into());
                let request = FileRequest {
                    title: "Save the plot",
                    saving: true,
                    extensions: &["png", "svg"],
                    suggested,
                };
                app.files.ask(request, move |_, path| {
                    formats::write_atomically(path, chart.encode(Format::of(path)?)?)
                });
            }
        }
    });
    if job.is_running() && is_disturbed {
        widgets::tinted_note(
            ui,
            "The world or a scene is running, which disturbs these timings.",
            palette.caution,
        );
    }
    if let Some(cause) = job.failures.first() {
        let count = words::count(job.failures.len() as u64);
        widgets::tinted_note(ui, format!("{count} of the runs failed: {cause}"), palette.alarm);
    }
    match charts.get(choice.page) {
        _ if choice.as_table => plot::table(ui, table),
        Some(chart) if chart.points().next().is_some() => plot::show(ui, chart, &mut app.canvas.textures),
        _ if metric == Metric::Speedup => {
            _ = widgets::note(ui, "A speed-up needs runs on one thread and on more.")
        }
        _ => _ = widgets::note(ui, "No run has finished yet."),
    }
    shown.take_if(|_| choice.metric != metric);
}

impl Choice {
    fn show(&mut self, ui: &mut Ui, pages: usize) {
        let all = Metric::all();
        let items = all.iter().map(|metric| (metric.name(), metric.summary()));
        let chosen = ui.allocate_ui(egui::vec2(120.0, 22.0), |ui| {
            widgets::list(ui, "metric", self.metric.name(), items)
        });
        self.metric = chosen.inner.map_or(self.metric, |index| all[index]);
        let tip = "The medians, and which differences are within the noise";
        self.as_table ^= widgets::chip(ui, self.as_table, "Table", tip);
        self.page = self.page.min(pages.saturating_sub(1));
        let tip = "There is a plot for each value of the other options. Click for the next";
        if pages > 1
            && !self.as_table
            && widgets::button(ui, format!("Plot {} of {pages}", self.page + 1), tip)
        {
            self.page = (self.page + 1) % pages;
        }
    }
}

fn show_outputs(ui: &mut Ui, folder: &Path) {
    let folder = std::path::absolute(folder).unwrap_or_else(|_| folder.into());
    if widgets::button(ui, "Open report", "Shows report.html in your browser") {
        ui.ctx().open_url(egui::OpenUrl::new_tab(folder.join(REPORT_FILE).display()));
    }
    let tip = format!("The report, the SVG plots, runs.csv and the sweep's file are in {}", folder.display());
    if widgets::button(ui, "Copy folder", &tip) {
        ui.ctx().copy_text(folder.display().to_string());
    }
}
