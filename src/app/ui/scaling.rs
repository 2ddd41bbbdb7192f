//! The Scaling tab: the world on the screen on 1 to 64 simulated cores, under each strategy that is chosen.

use super::files::FileRequest;
use super::lab::plot;
use super::{App, widgets, words};
use crate::app::lab::forecast::scaling::{self, Finding, Findings};
use crate::app::live::{Command, Errand};
use crate::engine::config::{Options, Role, Simulate};
use crate::engine::server::Switch;
use crate::engine::sync::{Concurrency, strategies};
use crate::error::{Error, Result};
use crate::services::picture::Format;
use crate::services::picture::chart::Chart;
use crossbeam::channel::{Receiver, TryRecvError, unbounded};
use egui::Ui;

pub const SCALING: &str = "Scaling";
const FIRST_CHOSEN: [&str; 3] = ["locks", "stm", "precise"];

#[derive(Default)]
pub struct Scaling {
    /// Empty until the tab has been opened. A script that is running joins them.
    chosen: Vec<&'static str>,
    study: Option<Study>,
}

struct Study {
    subject: Subject,
    subtitle: String,
    findings: Findings,
    /// Dropping it stops the work.
    awaited: Option<Receiver<Result<Finding>>>,
    failure: Option<Error>,
}

/// A change in any of it begins a new study. A new frame does not, or a running world would never have one finished.
#[derive(PartialEq)]
struct Subject {
    options: Options,
    world: u64,
    /// Each with its name.
    chosen: Vec<(String, Switch)>,
}

pub fn show(app: &mut App, ui: &mut Ui) {
    if app.scaling.chosen.is_empty() {
        app.scaling.chosen = FIRST_CHOSEN.into();
    }
    ui.horizontal_wrapped(|ui| bar(app, ui));
    refresh(app, ui.ctx());
    if let Some(error) = app.scaling.study.as_ref().and_then(|study| study.failure.as_ref()) {
        widgets::tinted_note(ui, format!("The study stopped: {error}"), app.palette().alarm);
    }
    let (Some(charts), room) = (charts(app), ui.available_rect_before_wrap()) else { return };
    for (mut pane, chart) in widgets::panes(ui, room, 0.56 * room.width()).into_iter().zip(charts) {
        plot::show(&mut pane, &chart, &mut app.canvas.textures);
    }
}

/// The breakdown is of the running strategy if that is chosen, and else of the one that was chosen last.
fn charts(app: &App) -> Option<[Chart; 2]> {
    let Study { subject: Subject { chosen, .. }, subtitle, findings, .. } = app.scaling.study.as_ref()?;
    let names = Vec::from_iter(chosen.iter().map(|it| it.0.as_str()));
    let running = names.iter().position(|&name| name == words::file_name(&app.session.options().sync));
    let shown = running.or(names.len().checked_sub(1))?;
    Some([findings.speedups(&names, subtitle), findings.breakdown(shown, names[shown], subtitle)])
}

fn bar(app: &mut App, ui: &mut Ui) {
    ui.spacing_mut().item_spacing.x = 4.0;
    let chosen = &mut app.scaling.chosen;
    for info in strategies().iter().filter(|info| info.is_sound && info.concurrency != Concurrency::OneThread)
    {
        let place = chosen.iter().position(|&name| name == info.name);
        match place {
            _ if !widgets::chip(ui, place.is_some(), info.name, info.summary) => {}
            Some(place) if chosen.len() > 1 => _ = chosen.remove(place),
            Some(_) => {}
            None => chosen.push(info.name),
        }
    }
    ui.add_space(8.0);
    if widgets::button(ui, "Work out again", "From the frame that is on the screen now") {
        app.scaling.study = None;
    }
    if widgets::button(
        ui,
        "Export…",
        "The speed-ups as PNG or SVG, and the breakdown in a second file beside it",
    ) {
        let suggested = "synquake-scaling.svg".into();
        let request =
            FileRequest { title: "Export the scaling", saving: true, extensions: &["svg", "png"], suggested };
        app.files.ask(request, |app, path| {
            let [speedups, breakdown] =
                charts(app).ok_or_else(|| Error::refused("nothing has been worked out yet"))?;
            let (format, ending) =
                (Format::of(path)?, path.extension().unwrap_or_default().to_string_lossy());
            app.exports.write(&path.with_extension(format!("breakdown.{ending}")), move || {
                breakdown.encode(format)
            })?;
            app.exports.write(path, move || speedups.encode(format))
        });
    }
    if app.scaling.study.as_ref().is_some_and(|study| study.awaited.is_some()) {
        widgets::note(ui, "Working…");
    }
}

fn refresh(app: &mut App, ctx: &egui::Context) {
    // The study chooses the strategy and the threads itself.
    let options = Options { sync: String::new(), threads: 1, ..app.session.options().clone() };
    let own = app.session.options();
    let script = own
        .scripts
        .sync
        .iter()
        .map(|_| (words::file_name(&own.sync).into(), Switch::of_role(Role::Strategy, own)));
    let chosen = app
        .scaling
        .chosen
        .iter()
        .map(|&name| (name.into(), Switch::Sync(name.into())))
        .chain(script)
        .collect();
    let subject = Subject { options, world: app.session.worlds_opened(), chosen };
    if app.scaling.study.as_ref().is_none_or(|study| study.subject != subject) && app.session.caught_up() {
        app.scaling.study = Some(begin(app, subject, ctx.clone()));
    }
    let Some(study) = &mut app.scaling.study else { return };
    while let Some(received) = study.awaited.as_ref().map(Receiver::try_recv) {
        match received {
            Ok(Ok(finding)) => study.findings.add(finding),
            Ok(Err(error)) => (study.failure, study.awaited) = (Some(error), None),
            Err(TryRecvError::Disconnected) => study.awaited = None,
            Err(TryRecvError::Empty) => break,
        }
    }
}

/// Real threads are timed on the server's thread, so that the world's own workers do not compete with them.
fn begin(app: &mut App, subject: Subject, ctx: egui::Context) -> Study {
    let own = Some(subject.options.simulate.clone()).filter(Simulate::is_on);
    let machine = own.or("server".parse().ok()).unwrap_or_default();
    let chosen = Vec::from_iter(subject.chosen.iter().map(|it| it.1.clone()));
    let (frame, (sender, receiver)) = (app.shown().frame, unbounded());
    let subtitle =
        format!("Frame {}, simulated on {}", words::count(frame), machine.name().unwrap_or_default());
    app.send_while_holding(Command::Errand(Errand::new(move |server| {
        let world = server.fork_at(frame).or_else(|_| server.fork())?;
        let measured = scaling::measure(&world, &chosen)?;
        std::thread::spawn(move || {
            for finding in measured.into_iter().map(Ok).chain(scaling::simulate(world, chosen, machine)) {
                if sender.send(finding).is_err() {
                    return;
                }
                ctx.request_repaint();
            }
            drop(sender);
            ctx.request_repaint();
        });
        Ok(())
    })));
    Study { subject, subtitle, findings: Findings::default(), awaited: Some(receiver), failure: None }
}
