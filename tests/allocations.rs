//! Once warm, an action allocates nothing. This counts the whole process's allocations, so it is a test binary of its own.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicU64, Ordering};
use synquake::Preset;
use synquake::internals::{Choice, strategies};
use synquake::{Options, Scheduler, Simulation};

struct Counting(AtomicU64);

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(1, Ordering::Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting(AtomicU64::new(0));

#[test]
fn a_frame_of_two_thousand_actions_allocates_only_for_its_own_bookkeeping() {
    const FRAMES: u64 = 50;
    let usual = Scheduler::ALL.iter().map(|&scheduler| (scheduler, Preset::Bots));
    let setups = usual.chain([(Scheduler::Barriers, Preset::WriteHeavy)]);
    for (info, (scheduler, workload)) in
        strategies().iter().flat_map(|info| setups.clone().map(move |it| (info, it)))
    {
        let mut options = Options::default();
        (options.sync, options.threads, options.balancer) = (info.name.into(), 2, "round-robin".into());
        (options.scheduler, options.workload) = (scheduler, workload);
        let mut simulation = Simulation::new(options).unwrap();
        // A batch keeps buffers for each player, and these are warm only once the crowd has gathered.
        simulation.run(if info.name == "block-stm" { 150 } else { 30 }).unwrap();
        let before = ALLOCATOR.0.load(Ordering::Relaxed);
        simulation.run(FRAMES).unwrap();
        let per_frame = (ALLOCATOR.0.load(Ordering::Relaxed) - before) / FRAMES;
        assert!(per_frame < 40, "{}, {scheduler}, {workload}: {per_frame} allocations a frame", info.name);
    }
}
