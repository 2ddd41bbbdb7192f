//! Measures the strategies against each other. Name sections to run only those:
//!
//! ```text
//! cargo bench --features internals --bench strategies -- overhead scaling
//! ```

mod costs;
mod frames;
mod measure;
mod speed;

const SECTIONS: [(&str, fn()); 11] = [
    ("stages", frames::stages),
    ("baseline", frames::baseline),
    ("threads", frames::threads),
    ("watched", frames::watched),
    ("times", speed::times),
    ("overhead", speed::overhead),
    ("scaling", speed::scaling),
    ("size", frames::size),
    ("server", speed::server),
    ("recording", costs::recording),
    ("memory", costs::memory),
];

fn main() {
    if !costs::serve_as_child(&measure::words()) {
        measure::chosen(&SECTIONS).for_each(|section| section());
    }
}
