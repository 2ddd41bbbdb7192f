//! Reading a program's file, and translating it from a build script.

use super::{Error, Program, limits};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

/// For a build script: translates `NAME.cdml` to `NAME.rs` in `OUT_DIR`, and returns that path.
///
/// Cargo is told to run the script again when the file changes, and shows narrowed constraints as warnings.
///
/// ```no_run
/// // In build.rs. The crate then has `mod ai { include!(concat!(env!("OUT_DIR"), "/ai.rs")); }`.
/// synquake::cascade::cdml::build("src/ai.cdml").unwrap();
/// ```
pub fn build(path: impl AsRef<Path>) -> Result<PathBuf, Error> {
    let (path, folder) = (path.as_ref(), std::env::var_os("OUT_DIR"));
    let unset = || {
        Error::of_file(&path.display().to_string(), "OUT_DIR is not set; call `build` from a build script")
    };
    let folder = folder.ok_or_else(unset)?;
    println!("cargo::rerun-if-changed={}", path.display());
    let program = Program::read(path)?;
    program.notes().iter().flat_map(|note| note.lines()).for_each(|line| println!("cargo::warning={line}"));
    let output = Path::new(&folder).join(program.file_name()).with_extension("rs");
    let temporary = output.with_extension("rs.tmp");
    let written = fs::write(&temporary, program.to_rust()).and_then(|()| fs::rename(&temporary, &output));
    written.map_err(|cause| Error::of_file(&output.display().to_string(), cause))?;
    Ok(output)
}

/// The game reads its own files alike, but this library must build without it.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let (name, mut bytes) = (path.display().to_string(), Vec::new());
    let read =
        File::open(path).and_then(|file| file.take(limits::SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| Error::of_file(&name, cause))? > limits::SOURCE_BYTES {
        return Err(Error::too_large(&name));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(Error::of_file(&name, "the file has another encoding: save it as UTF-8")),
    }
}
