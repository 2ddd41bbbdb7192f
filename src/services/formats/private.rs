//! Files that only their owner may read: keys, accounts, pins and passwords.

use crate::error::{Error, Result, plain_cause};
use crate::limits;
use crate::services::formats::{decode_text, folder_of, open_for_locking, read_bytes, read_text};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

/// The text of a file, if there is one. What an append that was cut off leaves at its end is no
/// obstacle: zeros, or half a character.
pub fn read(path: &Path, limit: u64) -> Result<Option<String>> {
    if path.try_exists().is_ok_and(|exists| !exists) {
        return Ok(None);
    }
    let mut bytes = read_bytes(path, limit)?;
    // UTF-16 may end in one zero.
    if bytes.ends_with(&[0, 0]) {
        bytes.truncate(bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
    }
    if let Some(cut) = str::from_utf8(&bytes).err().filter(|error| error.error_len().is_none()) {
        bytes.truncate(cut.valid_up_to());
    }
    // A copy or an archive may have opened it to others. Some file systems have no permissions to set.
    let _ = keep_to_owner(path);
    decode_text(&bytes).map(Some).map_err(|fault| fault.in_file(path))
}

/// Of a file that is the user's own, and so is left as it is.
pub fn first_line(path: &Path) -> Result<String> {
    Ok(read_text(path, limits::SMALL_FILE_BYTES)?.lines().next().unwrap_or_default().into())
}

/// Replaces the file, for good by the time this returns. The handle writes on at its end.
pub fn write(path: &Path, bytes: &[u8]) -> Result<File> {
    let replace = || {
        let folder = folder_of(path);
        fs::create_dir_all(folder)?;
        let mut temporary =
            tempfile::Builder::new().prefix(".synquake-").suffix(".tmp").tempfile_in(folder)?;
        let _ = keep_to_owner(temporary.path());
        temporary.as_file_mut().write_all(bytes)?;
        temporary.as_file().sync_all()?;
        let file = temporary.persist(path)?;
        sync_folder(folder).map(|()| file)
    };
    replace().map_err(|error| unwritable(path, &error))
}

#[cfg(not(windows))]
fn keep_to_owner(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o600))
}

/// A new file would inherit its folder's access list.
#[cfg(windows)]
fn keep_to_owner(path: &Path) -> io::Result<()> {
    use std::os::windows::ffi::OsStrExt;
    use windows_sys::Win32::Foundation::LocalFree;
    use windows_sys::Win32::Security::Authorization::{
        ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
    };
    use windows_sys::Win32::Security::{
        DACL_SECURITY_INFORMATION, PROTECTED_DACL_SECURITY_INFORMATION, SetFileSecurityW,
    };
    // Nothing inherited, and full access for the owner and the system.
    let rights = windows_sys::w!("D:P(A;;FA;;;OW)(A;;FA;;;SY)");
    let (path, mut descriptor) =
        (Vec::from_iter(path.as_os_str().encode_wide().chain([0])), std::ptr::null_mut());
    // SAFETY: both strings end in a zero, and the descriptor is used only if it was made, and then freed once.
    unsafe {
        let is_set = ConvertStringSecurityDescriptorToSecurityDescriptorW(
            rights,
            SDDL_REVISION_1,
            &mut descriptor,
            std::ptr::null_mut(),
        ) != 0
            && SetFileSecurityW(
                path.as_ptr(),
                DACL_SECURITY_INFORMATION | PROTECTED_DACL_SECURITY_INFORMATION,
                descriptor,
            ) != 0;
        let result = if is_set { Ok(()) } else { Err(io::Error::last_os_error()) };
        LocalFree(descriptor);
        result
    }
}

/// Keeps other processes from changing a file between our reading and our writing it.
pub fn lock_beside(path: &Path) -> Result<File> {
    let lock = || {
        fs::create_dir_all(folder_of(path))?;
        let file = open_for_locking(&path.with_extension("lock"))?;
        file.lock().map(|()| file)
    };
    lock().map_err(|error| unwritable(path, &error))
}

/// Only Unix can open a folder, and some of its file systems cannot sync one.
pub fn sync_folder(path: &Path) -> io::Result<()> {
    match if cfg!(unix) { File::open(path)?.sync_all() } else { Ok(()) } {
        Err(error) if matches!(error.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported) => {
            Ok(())
        }
        synced => synced,
    }
}

pub fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::unwritable(path, plain_cause(error))
}
