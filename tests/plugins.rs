//! Plug-ins that are wrong. They join the process's lists of strategies, so this is a test binary of its own.

use synquake::plugin::Ordering::SeqCst;
use synquake::plugin::*;

const CARELESS: u8 = 0;
const IDLE: u8 = 1;
const TWICE: u8 = 2;
const GREEDY: u8 = 3;
const MISNAMED: u8 = 4;
const CLASHING: u8 = 5;
const ENDLESS: u8 = 6;
const SIZE: &[Parameter] = &[Parameter::new("size", "", 1..=2, 1)];

struct Faulty<const FAULT: u8>(AtomicU32);

impl<const FAULT: u8> Strategy for Faulty<FAULT> {
    const INFO: Info =
        Info::new(["careless", "idle", "twice", "greedy", "Mis named", "map", "endless"][FAULT as usize], "")
            .parameters(SIZE);
    type Worker = ();

    fn new(_: &Setup) -> Self {
        Self(AtomicU32::new(0))
    }

    fn run(&self, action: &mut Action<'_>, _: &mut ()) {
        action.wait(None, || FAULT != GREEDY || self.0.swap(1, SeqCst) == 0);
        while FAULT == ENDLESS && self.0.load(SeqCst) == 0 {
            charge(1);
        }
        (0..[1, 0, 2, 1, 1, 1, 1][FAULT as usize]).for_each(|_| action.perform());
    }
}

struct Batch<const PANICS: bool>;

impl<const PANICS: bool> BatchStrategy for Batch<PANICS> {
    const INFO: Info = Info::new(if PANICS { "panicking" } else { "forgetful" }, "");
    type Worker = ();

    fn new(_: &Setup) -> Self {
        Self
    }

    fn run(&self, stage: &mut Stage<'_>, _: &mut ()) {
        if stage.thread() == 0 {
            assert!(!PANICS, "out of luck");
            (1..stage.actions()).for_each(|player| stage.action(player).perform());
        }
        stage.barrier();
    }
}

struct Wild;

impl Balancer for Wild {
    const INFO: Info = Info::new("wild", "");

    fn new(_: &Setup) -> Self {
        Self
    }

    fn assign(&mut self, jobs: &mut [Job]) {
        jobs[0].thread = 64;
    }
}

#[test]
fn the_test_kit_names_each_kind_of_fault() {
    for (plugin, cause) in [
        (Plugin::strategy::<Faulty<CARELESS>>(), "To see it again: run"),
        (Plugin::strategy::<Faulty<IDLE>>(), "did not commit"),
        (Plugin::strategy::<Faulty<TWICE>>(), "twice"),
        (Plugin::strategy::<Faulty<GREEDY>>(), "deadlock"),
        (Plugin::strategy::<Faulty<ENDLESS>>(), "livelock"),
        (Plugin::strategy::<Faulty<MISNAMED>>(), "lower-case"),
        (Plugin::strategy::<Faulty<CLASHING>>(), "--map-size is taken"),
        (Plugin::batch_strategy::<Batch<false>>(), "left 1 of the frame's actions"),
        (Plugin::batch_strategy::<Batch<true>>(), "out of luck"),
        (Plugin::balancer::<Wild>(), "chose thread 64"),
    ] {
        let error = plugin.audit().unwrap_err().to_string();
        assert!(error.contains(cause), "{plugin:?}: {error}");
    }
}

#[test]
fn a_panic_in_a_batch_does_not_leave_real_threads_waiting() {
    Plugin::batch_strategy::<Batch<true>>().register().unwrap();
    let mut options = synquake::Options::default();
    (options.sync, options.threads) = ("panicking".into(), 3);
    let error = synquake::Simulation::new(options).unwrap().step().unwrap_err();
    assert!(error.to_string().contains("out of luck"), "{error}");
}
