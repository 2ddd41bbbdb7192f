//! A checkpoint as one file, which is replaced whole or not at all. `docs/checkpoint.md` gives its format.

use bytemuck::Pod;
use std::io::{self, ErrorKind::InvalidData, Write};
use std::path::Path;

const MAGIC: &[u8; 8] = b"SQRECORD";
const VERSION: u64 = 1;
const HEAD_BYTES: usize = 32;

/// In the machine's own byte order, as the records are.
fn head<T>(records: usize) -> Vec<u8> {
    [*MAGIC, VERSION.to_ne_bytes(), (size_of::<T>() as u64).to_ne_bytes(), (records as u64).to_ne_bytes()]
        .concat()
}

fn naming(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

pub(super) fn write<T: Pod>(path: &Path, records: &[T]) -> io::Result<()> {
    let write = || {
        let folder = std::path::absolute(path)?.with_file_name("");
        let (mut file, mut checksum) = (tempfile::NamedTempFile::new_in(&folder)?, crc32fast::Hasher::new());
        for part in [&head::<T>(records.len())[..], bytemuck::cast_slice(records)] {
            checksum.update(part);
            file.write_all(part)?;
        }
        file.write_all(&checksum.finalize().to_ne_bytes())?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        // Only then does the new name outlast a power cut. Windows cannot open a folder.
        if cfg!(unix) { std::fs::File::open(folder)?.sync_all() } else { Ok(()) }
    };
    write().map_err(naming(path))
}

pub(super) fn read<T: Pod>(path: &Path) -> io::Result<Vec<T>> {
    let bytes = std::fs::read(path).map_err(naming(path))?;
    let refuse = |cause: String| Err(naming(path)(io::Error::new(InvalidData, cause)));
    let Some((checked, checksum)) =
        bytes.split_last_chunk::<4>().filter(|(it, _)| it.len() >= HEAD_BYTES && it.starts_with(MAGIC))
    else {
        return refuse("this is no checkpoint".into());
    };
    let ([_, version, size, count], records) =
        (bytemuck::pod_read_unaligned::<[u64; 4]>(&checked[..HEAD_BYTES]), &checked[HEAD_BYTES..]);
    if version != VERSION {
        refuse("the checkpoint is of a newer version, or from a machine with another byte order".into())
    } else if crc32fast::hash(checked) != u32::from_ne_bytes(*checksum)
        || size.checked_mul(count) != Some(records.len() as u64)
    {
        refuse("the checkpoint is damaged or cut short".into())
    } else if size != size_of::<T>() as u64 || size == 0 {
        refuse(format!(
            "the checkpoint's records have {size} bytes, and those asked for have {}",
            size_of::<T>()
        ))
    } else {
        Ok(records.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
    }
}
