//! What the process holds, so that a leak shows.
//!
//! Resident memory alone cannot tell: it includes what the allocator keeps for reuse, in a pool for each
//! thread, and threads come and go all the time here. So the bytes that are in use are read too.

/// Each is 0 where the system does not tell.
#[derive(Clone, Copy, Debug, Default)]
pub struct Holdings {
    pub used_kb: u64,
    pub resident_kb: u64,
    pub threads: u64,
    pub files: u64,
}

impl Holdings {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    pub fn now() -> Self {
        let entries = |folder| std::fs::read_dir(folder).map_or(0, |entries| entries.count() as u64);
        let pages = std::fs::read_to_string("/proc/self/statm").unwrap_or_default();
        let resident_pages = pages.split(' ').nth(1).and_then(|count| count.parse().ok()).unwrap_or(0);
        // SAFETY: both only read, and `mallinfo2` takes the allocator's own locks to do so.
        let (heap, page_bytes) = unsafe { (libc::mallinfo2(), libc::sysconf(libc::_SC_PAGESIZE)) };
        Self {
            used_kb: (heap.uordblks + heap.hblkhd) as u64 / 1024,
            resident_kb: resident_pages * page_bytes as u64 / 1024,
            threads: entries("/proc/self/task"),
            files: entries("/proc/self/fd"),
        }
    }

    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    pub fn now() -> Self {
        Self::default()
    }

    /// Each on its own. A leak moves the median, where a passing peak does not.
    pub fn median(samples: &[Self]) -> Self {
        let median = |field: fn(&Self) -> u64| {
            let mut values: Vec<u64> = samples.iter().map(field).collect();
            values.sort_unstable();
            values.get(values.len() / 2).copied().unwrap_or(0)
        };
        Self {
            used_kb: median(|held| held.used_kb),
            resident_kb: median(|held| held.resident_kb),
            threads: median(|held| held.threads),
            files: median(|held| held.files),
        }
    }

    /// By more than a quarter, in anything.
    pub fn has_grown_from(&self, earlier: &Self) -> bool {
        let fields = |held: &Self| [held.used_kb, held.resident_kb, held.threads, held.files];
        fields(self).into_iter().zip(fields(earlier)).any(|(now, then)| now > then + then / 4)
    }
}
