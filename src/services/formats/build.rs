//! Which program made an output.

use std::sync::LazyLock;

/// The version and a checksum of the running program, with its plug-ins, such as `0.1.0+5f3a09c1`.
pub static BUILD: LazyLock<String> = LazyLock::new(|| {
    // Linux keeps the running file there even once a new build has replaced it.
    let path = if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() };
    // A program that cannot read itself shares its runs with no other.
    let unique = |_| std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ()) as u32;
    let checksum = path.and_then(std::fs::read).map_or_else(unique, |program| crc32fast::hash(&program));
    let profile = if cfg!(debug_assertions) { " (debug build)" } else { "" };
    format!("{}+{checksum:08x}{profile}", env!("CARGO_PKG_VERSION"))
});
