//! Measures the strategies against each other and the STM library against its rivals, and prints
//! each figure beside its target. Name sections to run only those:
//!
//! ```text
//! cargo bench --features internals --bench strategies -- overhead scaling
//! ```

mod costs;
mod library;
mod measure;
mod speed;

const SECTIONS: [(&str, fn()); 8] = [
    ("times", speed::times),
    ("overhead", speed::overhead),
    ("scaling", speed::scaling),
    ("size", speed::size),
    ("server", speed::server),
    ("recording", costs::recording),
    ("memory", costs::memory),
    ("library", library::rivals),
];

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if costs::serve_as_child(&wanted) {
        return;
    }
    if let Some(unknown) = wanted.iter().find(|word| SECTIONS.iter().all(|(name, _)| name != word)) {
        eprintln!(
            "there is no section `{unknown}`; choose from {}",
            SECTIONS.map(|(name, _)| name).join(", ")
        );
        std::process::exit(2);
    }
    for (name, run) in
        SECTIONS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        println!("\n== {name}");
        run();
    }
}
