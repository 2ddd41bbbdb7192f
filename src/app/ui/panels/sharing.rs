//! True against false sharing, as live figures.

use crate::app::ui::figures::Figures;
use crate::app::ui::{style, widgets, words};
use egui::Ui;

/// The share of waits and aborts that need not have happened.
pub fn split(figures: &Figures, ui: &mut Ui) {
    let (sharing, share) = (figures.sharing, figures.sharing.false_share());
    let value = share.map_or("no conflicts".into(), |share| format!("{} false", words::percent(share)));
    let tip = format!(
        "Of the waits and aborts that were judged, {} were false sharing and need not have happened, and {} were true sharing",
        words::count(sharing.false_sharing),
        words::count(sharing.true_sharing),
    );
    widgets::meter(ui, "Sharing", share.unwrap_or(0.0), style::palette(ui).muted, &value, &tip);
}

/// The split, and the paper's two measures of false sharing under locks.
pub fn show(figures: &Figures, ui: &mut Ui) {
    widgets::section(ui, "False sharing");
    split(figures, ui);
    if let Some(ratio) = figures.sharing.in_space() {
        let tip = "The area that actions locked, over the area that they touched";
        widgets::fact(ui, "Area locked", format!("{} × the area used", words::amount(ratio)), tip);
    }
    if let Some(held_ns) = figures.sharing.mean_held_ns() {
        widgets::fact(
            ui,
            "Locks held",
            format!("for {}", words::time(held_ns)),
            "How long an action holds its locks",
        );
    }
}
