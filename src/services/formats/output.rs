//! Writing a file so that it is whole or as it was: to a temporary file beside it, then by renaming.

use crate::error::{Error, Result, plain_cause};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// Links followed on the way to a file. Linux gives up at the same count.
const MOST_LINKS: usize = 40;

/// The path that stands for standard output. It is never opened, so it need not exist.
pub const STANDARD_OUTPUT: &str = if cfg!(unix) { "/dev/stdout" } else { "-" };

enum Destination {
    StandardOutput,
    /// A device or a pipe, which a rename would replace instead of feed.
    Stream,
    Replacement {
        temporary: NamedTempFile,
        target: PathBuf,
    },
}

pub fn write_atomically(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    write_atomically_with(path, |out| out.write_all(bytes.as_ref()))
}

/// As [`write_atomically`], for contents that are made as they are written. `out` is buffered.
pub fn write_atomically_with(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let fill = |file: &mut dyn Write| {
        let mut out = BufWriter::new(file);
        write(&mut out)?;
        out.flush()
    };
    let written = match prepare(path).map_err(|error| unwritable(path, &error))? {
        Destination::StandardOutput => despite_closed_pipe(fill(&mut io::stdout())),
        Destination::Stream => {
            despite_closed_pipe(File::options().append(true).open(path).and_then(|mut file| fill(&mut file)))
        }
        Destination::Replacement { temporary, target } => fill(&mut temporary.as_file())
            .and_then(|()| temporary.as_file().sync_all())
            .and_then(|()| temporary.persist(target).map(drop).map_err(|failure| failure.error)),
    };
    written.map_err(|error| Error::failed(unwritable(path, &error)))
}

/// Finds out, before a long job, that its output could not be written. Leaves nothing behind.
pub fn check_writable(path: &Path) -> Result<()> {
    prepare(path).map(drop).map_err(|error| unwritable(path, &error))
}

/// Makes the file if it is missing. Windows locks none that is open for appending alone.
pub fn open_for_locking(path: &Path) -> io::Result<File> {
    File::options().create(true).read(true).append(true).open(path)
}

/// A reader that closed its pipe, as `head` does, has all that it wanted.
fn despite_closed_pipe(written: io::Result<()>) -> io::Result<()> {
    written.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

fn unwritable(path: &Path, error: &io::Error) -> Error {
    let cause = match error.kind() {
        io::ErrorKind::NotFound => "its folder does not exist".into(),
        _ => plain_cause(error),
    };
    Error::unwritable(path, cause)
}

fn prepare(path: &Path) -> io::Result<Destination> {
    if path == STANDARD_OUTPUT {
        return Ok(Destination::StandardOutput);
    }
    let existing = match fs::metadata(path) {
        Ok(metadata) if metadata.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(_) if is_stream(path) => return Ok(Destination::Stream),
        Ok(metadata) if metadata.permissions().readonly() => {
            return Err(io::Error::other("the file is read-only"));
        }
        Ok(metadata) => Some(metadata.permissions()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    if path.file_name().is_none() || path.to_string_lossy().ends_with(std::path::is_separator) {
        return Err(io::Error::other("the path names no file"));
    }
    let target = behind_links(path);
    // Opened by us, so that it has the permissions of an ordinary file and not those of a secret.
    let temporary = tempfile::Builder::new()
        .prefix(".synquake-")
        .suffix(".tmp")
        .make_in(folder_of(&target), |path| File::create_new(path))?;
    if let Some(permissions) = existing {
        // Some file systems have no permissions to set.
        let _ = temporary.as_file().set_permissions(permissions);
    }
    Ok(Destination::Replacement { temporary, target })
}

/// `/dev/stderr` and its like may lead to a file that the shell opened, which is not ours to replace.
pub(super) fn is_stream(path: &Path) -> bool {
    let is_open = cfg!(unix) && ["/dev/stderr", "/dev/fd"].iter().any(|open| path.starts_with(open));
    path == STANDARD_OUTPUT || fs::metadata(path).is_ok_and(|metadata| is_open || !metadata.is_file())
}

fn behind_links(path: &Path) -> PathBuf {
    let next = |path: &PathBuf| fs::read_link(path).ok().map(|link| folder_of(path).join(link));
    std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS).last().unwrap_or_default()
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_keeps_the_old_file_and_leaves_nothing_behind() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("kept.txt");
        write_atomically(&path, "old").unwrap();
        let failure = write_atomically_with(&path, |out| {
            out.write_all(b"half")?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(matches!(failure, Err(Error::Failed(message)) if message.contains("kept.txt")));
        check_writable(&folder.path().join("new.txt")).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn unwritable_paths_are_found_beforehand() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("file"), "").unwrap();
        for name in ["missing/out.csv", "file/out.csv", ".", "new/", &"n".repeat(300)] {
            let refusal = check_writable(&folder.path().join(name)).unwrap_err();
            assert!(refusal.to_string().contains("cannot be written"), "{refusal}");
        }
    }

    #[cfg(unix)]
    #[test]
    fn permissions_are_ordinary_or_kept_and_links_are_followed() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let [plain, ours, link] = ["plain", "ours", "link"].map(|name| folder.path().join(name));
        let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        fs::write(&plain, "").unwrap();
        write_atomically(&ours, "").unwrap();
        assert_eq!(mode(&ours), mode(&plain));

        fs::set_permissions(&ours, fs::Permissions::from_mode(0o640)).unwrap();
        symlink("ours", &link).unwrap();
        write_atomically(&link, "new").unwrap();
        assert_eq!((fs::read_to_string(&ours).unwrap().as_str(), mode(&ours)), ("new", 0o640));
    }
}
