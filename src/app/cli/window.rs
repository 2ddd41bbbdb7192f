//! `synquake [FILE]`: all that can be refused is refused in the terminal, before a window opens.

use super::hosting::{self, Hosting};
use super::job::Job;
use super::network::Joining;
use super::{interrupt, run, world};
use crate::app::ui;
use crate::engine::config::Options;
use crate::engine::probe::FrameStats;
use crate::engine::server::Server;
use crate::error::{Error, Result};
use crate::runtime::primitives::lock;
use crate::services::formats;
use crate::services::formats::{StatsFormat, StatsWriter};
use crate::services::net::{Credentials, Host, Secret};
use crossbeam::channel::{self, Receiver};
use std::path::Path;
use std::sync::{Arc, Mutex};

/// Batches of rows that may wait for the disk.
const BACKLOG: usize = 1024;

enum ToStats {
    Rows(Box<Options>, Vec<FrameStats>),
    /// If the window never opened, an older file is left as it is.
    End {
        opened: bool,
    },
}

pub fn open(mut job: Job) -> Result<()> {
    if job == Job::default() {
        job.options = welcome();
    }
    job.check_outputs()?;
    let scene = job.scene.as_ref().map(crate::services::scene::load).transpose()?;
    let server = world::start(&job, |_| Ok(()))?;
    interrupt::listen();
    show(job, server, scene, None)
}

/// The world of a plain `synquake`, in which two threads collide from the first frame. The extra physics makes a frame
/// long enough for both to be awake in it.
fn welcome() -> Options {
    let (map, sync, balancer) = ("crossing".into(), "locks".into(), "round-robin".into());
    let (players, apples, physics) = (Some(400), Some(50), crate::engine::config::Physics::Extra(2000));
    Options {
        map,
        sync,
        balancer,
        players,
        apples,
        physics,
        cell_size: Some(3),
        depth: Some(5),
        threads: 2,
        ..Options::default()
    }
}

/// `synquake serve --window`.
pub fn serve(job: Job, hosting: Hosting) -> Result<()> {
    let tick_rate = hosting.settings.tick_rate;
    let scene = job.scene.as_ref().map(crate::services::scene::load).transpose()?;
    let (server, host) = hosting::start(&job, hosting)?;
    let host = Arc::new(Mutex::new(host));
    let shown = show(job, server, scene, Some((host.clone(), tick_rate)));
    lock(&host).stop().and(shown)
}

/// `synquake join`, without `--text`.
pub fn join(joining: Joining) -> Result<()> {
    interrupt::listen();
    let known = joining.credentials();
    // The form starts from the name that was given.
    let name = joining.name.as_deref().unwrap_or_default().into();
    let credentials = known.clone().unwrap_or(Credentials::Login { name, password: Secret(String::new()) });
    ui::join(joining.settings(credentials), known.is_none(), interrupt::requested)
}

fn show(
    job: Job,
    server: Server,
    scene: Option<crate::services::scene::Loaded>,
    host: Option<(Arc<Mutex<Host>>, u32)>,
) -> Result<()> {
    let (sender, receiver) = channel::bounded(BACKLOG);
    let writer = job.stats.map(|path| std::thread::spawn(move || write_stats(&path, &receiver)));
    let rows = writer.is_some().then(|| sender.clone());
    let launch = ui::Launch {
        frames: job.frames,
        screenshot: job.screenshot,
        overlays: job.overlays,
        theme: job.theme,
        size: job.size,
        lesson: job.lesson,
        scene,
        host,
        read_option: super::experiment::read_option,
        on_frames: Box::new(move |options, frames| {
            // A writer that has gone says why when it is joined.
            rows.iter().for_each(|rows| _ = rows.send(ToStats::Rows(options.clone().into(), frames.into())));
        }),
        interrupted: Box::new(interrupt::requested),
    };
    let closed = ui::open(server, launch);
    let _ = sender.send(ToStats::End { opened: closed.is_ok() });
    let written =
        writer.map(|writer| writer.join().unwrap_or_else(|_| Err(Error::failed("the stats were lost"))));
    let closed = closed?;
    written.transpose()?;
    // Someone who is trying `none` by hand has seen the badge. A script has only the status.
    match closed.snapshot.audit.as_ref().filter(|_| job.frames.is_some()) {
        Some(audit) => run::audit_failure(audit).map_or(Ok(()), Err),
        None => Ok(()),
    }
}

fn write_stats(path: &Path, receiver: &Receiver<ToStats>) -> Result<()> {
    let mut messages = receiver.iter().peekable();
    if matches!(messages.peek(), Some(ToStats::End { opened: false })) {
        return Ok(());
    }
    let format = StatsFormat::of(path)?;
    formats::write_atomically_with(path, |out| {
        let mut writer = StatsWriter::new(out, format)?;
        while let Some(ToStats::Rows(options, frames)) = messages.next() {
            frames.iter().try_for_each(|stats| writer.write(&options, stats))?;
        }
        writer.finish()
    })
}
