//! A sweep on a thread of its own.

use crate::app::lab::sweep::{Part, Sweep};
use crate::app::lab::{Advance, Event, Results, Run, Watch, make_folder};
use crate::error::{Error, Result};
use crossbeam::channel::{self, Receiver, Sender, TryRecvError};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// Drawing takes the cores that are being measured. So a picture is asked for between runs, at most
/// this often, and the next run waits while it is drawn. Only a long run is disturbed to show progress.
const BETWEEN_PICTURES: Duration = Duration::from_millis(700);
const DRAWING: Duration = Duration::from_millis(100);
const LONG_RUN: Duration = Duration::from_secs(5);

enum Message {
    Found(Results),
    Advanced(Advance),
    Ran(Box<Run>),
    Ended(Result<()>),
}

pub struct Job {
    pub sweep: Sweep,
    pub folder: PathBuf,
    pub results: Results,
    /// The cause of each run that failed.
    pub failures: Vec<String>,
    advance: Advance,
    started: Instant,
    /// Gone once the sweep has ended.
    messages: Option<Receiver<Message>>,
    is_cancelled: Arc<AtomicBool>,
}

impl Job {
    /// The sweep's file goes into the folder, so that the command line can go on with it too.
    pub fn start(sweep: Sweep, folder: PathBuf, ctx: egui::Context) -> Result<Self> {
        make_folder(&folder)?;
        super::save(&sweep, &folder.join("sweep.toml"))?;
        let ((sender, messages), is_cancelled) = (channel::unbounded(), Arc::<AtomicBool>::default());
        let theirs = (sweep.clone(), folder.clone(), is_cancelled.clone());
        std::thread::Builder::new()
            .name("lab".into())
            .spawn(move || work(&theirs.0, &theirs.1, &theirs.2, &sender, &ctx))
            .map_err(|cause| Error::failed(format!("cannot start the sweep's thread: {cause}")))?;
        let (results, failures, advance) = Default::default();
        Ok(Self {
            sweep,
            folder,
            results,
            failures,
            advance,
            started: Instant::now(),
            messages: Some(messages),
            is_cancelled,
        })
    }

    pub fn is_running(&self) -> bool {
        self.messages.is_some()
    }

    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::SeqCst);
    }

    pub fn done(&self) -> u64 {
        self.results.runs().count() as u64
    }

    pub fn share_done(&self) -> f32 {
        let Advance { runs, frames_done, frames, .. } = self.advance;
        if frames == 0 {
            return 0.0;
        }
        1.0 - (1.0 - frames_done as f32 / frames as f32) * runs as f32 / self.sweep.run_count() as f32
    }

    pub fn time_left(&self) -> Option<Duration> {
        let Advance { frames_done, frames, .. } = self.advance;
        let seconds = self.started.elapsed().as_secs_f64() * frames.saturating_sub(frames_done) as f64
            / frames_done as f64;
        Duration::try_from_secs_f64(seconds.min(1e12)).ok().filter(|_| frames_done > 0)
    }

    /// Says whether there are new results, and how the sweep ended if it just has.
    pub fn poll(&mut self) -> (bool, Option<Result<()>>) {
        let mut has_news = false;
        let ending = loop {
            match self.messages.as_ref().map(Receiver::try_recv) {
                Some(Ok(Message::Advanced(advance))) => self.advance = advance,
                Some(Ok(Message::Found(results))) => (self.results, has_news) = (results, true),
                Some(Ok(Message::Ran(run))) => has_news |= self.results.add(*run),
                Some(Ok(Message::Ended(ending))) => break Some(ending),
                Some(Err(TryRecvError::Disconnected)) => {
                    break Some(Err(Error::failed("the sweep's thread failed")));
                }
                Some(Err(TryRecvError::Empty)) | None => break None,
            }
        };
        if has_news {
            self.failures = self.results.runs().filter_map(|run| run.error.clone()).collect();
            self.failures.sort();
        }
        self.messages.take_if(|_| ending.is_some());
        (has_news, ending)
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.cancel();
    }
}

fn work(
    sweep: &Sweep,
    folder: &Path,
    is_cancelled: &AtomicBool,
    sender: &Sender<Message>,
    ctx: &egui::Context,
) {
    // A window that has gone has cancelled the sweep too.
    let send = |message| _ = sender.send(message);
    let mut drawn = Instant::now();
    let mut on = |event: Event<'_>| {
        let (message, patience, pause) = match event {
            Event::Found(results) => (Message::Found(results.clone()), Duration::ZERO, DRAWING),
            Event::Ran(run) => (Message::Ran(run.clone().into()), BETWEEN_PICTURES, DRAWING),
            Event::Advanced(advance) => (Message::Advanced(advance), LONG_RUN, Duration::ZERO),
        };
        send(message);
        if drawn.elapsed() >= patience {
            ctx.request_repaint();
            std::thread::sleep(pause);
            drawn = Instant::now();
        }
    };
    let mut watch = Watch { interrupted: &|| is_cancelled.load(Ordering::SeqCst), on: &mut on };
    send(Message::Ended(sweep.run(folder, Part::default(), &mut watch).map(drop)));
    ctx.request_repaint();
}
