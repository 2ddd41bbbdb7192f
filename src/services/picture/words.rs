//! Figures as a picture or a panel shows them.

/// `12,345`.
pub fn count(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// About three figures: `0.25`, `12.3`, `1,234`.
pub fn amount(number: f64) -> String {
    match number {
        0.0 => "0".into(),
        ..9.995 => format!("{number:.2}"),
        ..99.95 => format!("{number:.1}"),
        _ => count(number.round() as u64),
    }
}

/// A time as a figure and its unit.
pub fn time_and_unit(ns: f64) -> (String, &'static str) {
    match ns {
        ..999.5 => (format!("{ns:.0}"), "ns"),
        ..999_500.0 => (amount(ns / 1e3), "µs"),
        ..999_500_000.0 => (amount(ns / 1e6), "ms"),
        _ => (amount(ns / 1e9), "s"),
    }
}

pub fn time(ns: f64) -> String {
    let (figure, unit) = time_and_unit(ns);
    format!("{figure} {unit}")
}

/// The least of 1, 2 or 5 times a power of ten that is no less than `least`.
pub fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.max(1e-9).log10().floor());
    [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|&step| step >= least).unwrap_or(10.0 * power)
}

/// `8 simulated cores of laptop`, unless the snapshot's frame ran on real threads.
pub fn simulated_cores(snapshot: &crate::engine::probe::Snapshot) -> Option<String> {
    let (machine, count) = (snapshot.options.simulate.name()?, snapshot.strategy.workers);
    let is_simulated = snapshot.stats.as_ref().is_none_or(|stats| stats.simulated);
    is_simulated.then(|| format!("{count} simulated core{} of {machine}", if count == 1 { "" } else { "s" }))
}
