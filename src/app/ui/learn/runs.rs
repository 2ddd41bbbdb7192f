//! For a lesson whose runs all stop at one frame: the world that each of them came to.

use crate::app::ui::panels::transport;
use crate::app::ui::session::Session;
use crate::app::ui::{App, widgets, words};
use crate::engine::probe::FrameStats;
use egui::{RichText, Ui};

const MOST_SHOWN: usize = 6;

#[derive(Default)]
pub struct Runs {
    /// How each was run, and its world's hash.
    pub ended: Vec<(String, u64)>,
    /// How the one that is under way is being run, and its latest frame.
    current: Option<(String, u64)>,
    /// While the world stands at the last frame: how long that took. It tells one run from the next,
    /// even if all of that passed between two pictures.
    stopped: Option<u64>,
}

impl Runs {
    pub fn watch(&mut self, session: &Session, last_frame: u64) {
        let view = session.view();
        if !session.caught_up() || view.rewound.is_some() {
            return;
        }
        let (frame, options) = (view.snapshot.frame, &view.snapshot.options);
        let threads = words::counted(options.threads as u64, "thread");
        let how = match (self.current.take(), format!("{}, {threads}", options.sync)) {
            (Some((before, latest)), now) if (1..=frame).contains(&latest) && before != now => {
                "switched midway".into()
            }
            (_, now) => now,
        };
        let took_ns = session.timeline().frames().back().map_or(0, FrameStats::frame_ns);
        if frame < last_frame {
            (self.current, self.stopped) = (Some((how, frame)), None);
        } else if frame == last_frame && self.stopped.replace(took_ns) != Some(took_ns) {
            self.ended.push((how, view.snapshot.world_hash));
            self.ended.drain(..self.ended.len().saturating_sub(MOST_SHOWN));
        }
    }

    pub fn show(&self, app: &mut App, ui: &mut Ui, last_frame: u64) {
        widgets::section(ui, &format!("The world at frame {last_frame}"));
        for (how, hash) in &self.ended {
            let has_twin = self.ended.iter().filter(|run| run.1 == *hash).count() > 1;
            let (colour, sign) = if has_twin { (app.palette().good, "= ") } else { (app.palette().text, "") };
            let short = RichText::new(format!("{sign}{:08x}", hash >> 32)).monospace().color(colour);
            widgets::fact(
                ui,
                how,
                short,
                &format!("The world's hash is {hash:016x}. Equal hashes mean the same world"),
            );
        }
        if self.stopped.is_none() {
            widgets::note(ui, "This run has not got there yet.");
        } else if widgets::button(
            ui,
            "Run again",
            "From frame 0, with the same seed and the switches as they are (R)",
        ) {
            transport::restart(app);
        }
    }
}
