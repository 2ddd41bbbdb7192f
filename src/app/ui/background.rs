//! Work that may take longer than a picture. One job runs at a time, and only the newest wish counts.

use crate::app::learn::marking::Interrupted;
use crossbeam::channel::{Receiver, TryRecvError, bounded};
use std::sync::Arc;

pub struct Background<Input, Output> {
    work: fn(&Input, Interrupted) -> Output,
    /// Once it is dropped, the work is interrupted.
    alive: Arc<()>,
    running: Option<Receiver<(Input, Output)>>,
    latest: Option<(Input, Output)>,
}

impl<Input: Clone + PartialEq + Send + 'static, Output: Send + 'static> Background<Input, Output> {
    pub fn new(work: fn(&Input, Interrupted) -> Output) -> Self {
        Self { work, alive: Arc::default(), running: None, latest: None }
    }

    /// Call it in every picture. Gives the result once it is that of `input`.
    pub fn want(&mut self, ctx: &egui::Context, input: &Input) -> Option<&Output> {
        match self.running.as_ref().map(Receiver::try_recv) {
            Some(Err(TryRecvError::Empty)) | None => {}
            Some(done) => (self.latest, self.running) = (done.ok(), None),
        }
        let is_ready = self.latest.as_ref().is_some_and(|latest| latest.0 == *input);
        if !is_ready && self.running.is_none() {
            let ((sender, receiver), work, input, ctx) = (bounded(1), self.work, input.clone(), ctx.clone());
            self.running = Some(receiver);
            let alive = Arc::downgrade(&self.alive);
            std::thread::spawn(move || {
                let output = work(&input, &|| alive.strong_count() == 0);
                _ = sender.send((input, output));
                ctx.request_repaint();
            });
        }
        self.latest.as_ref().filter(|_| is_ready).map(|latest| &latest.1)
    }

    /// The last job that ended, which may be out of date.
    pub fn latest(&self) -> Option<&(Input, Output)> {
        self.latest.as_ref()
    }
}
