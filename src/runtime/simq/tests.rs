use super::*;
use crossbeam::channel::{Receiver, Sender, unbounded};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Instant;

const WORKER_COUNTS: [usize; 4] = [1, 2, 3, 8];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Note {
    Event(u32),
    Update { object: u64, value: u32 },
}

impl Message for Note {
    fn object(&self) -> Option<u64> {
        if let Self::Update { object, .. } = *self { Some(object) } else { None }
    }
}

/// Adds a service that hands all that it gets to the test.
fn sink(services: &mut Services<Note>, spec: Spec<Note>) -> (ServiceId, Receiver<Note>) {
    let (sender, receiver): (Sender<Note>, _) = unbounded();
    (services.add(spec, move |inbox, _| inbox.for_each(|note| sender.send(note).unwrap())), receiver)
}

fn relay(services: &mut Services<Note>, spec: Spec<Note>, to: ServiceId) -> ServiceId {
    services.add(spec.feeds(to), move |inbox, outbox| inbox.for_each(|note| outbox.send(to, note)))
}

#[test]
fn events_pass_through_narrow_pipes_in_order_and_no_queue_outgrows_its_bound() {
    for workers in WORKER_COUNTS {
        let mut services = Services::default();
        let (last, seen) = sink(&mut services, Spec::new("last").capacity(4).batch(1));
        let middle = relay(&mut services, Spec::new("middle").capacity(2).batch(3), last);
        let first = relay(&mut services, Spec::new("first").capacity(8).batch(2), middle);
        let mut running = services.start(workers).unwrap();
        (0..500).for_each(|number| running.post(first, [Note::Event(number)]).unwrap());
        running.settle_all().unwrap();
        assert!(seen.try_iter().eq((0..500).map(Note::Event)));
        for (stats, bound) in running.stats().into_iter().zip([3 + 3, 1 + 2, 8]) {
            assert!(stats.peak_depth <= bound, "{workers} workers: {stats:?}");
            assert_eq!((stats.received, stats.coalesced, stats.depth), (500, 0, 0));
        }
    }
}

#[test]
fn a_stuck_consumer_holds_up_no_producer_of_updates_and_then_sees_only_the_newest() {
    let ((enter, entered), (release, released), (report, seen)) =
        (unbounded(), unbounded::<()>(), unbounded());
    let mut services = Services::default();
    let graphics = services.add(Spec::new("graphics"), move |inbox, _| {
        enter.send(()).unwrap();
        released.recv().unwrap_err();
        report.send(inbox.collect::<Vec<Note>>()).unwrap();
    });
    let physics = relay(&mut services, Spec::new("physics").placed(Placement::On(0)), graphics);
    let mut running = services.start(2).unwrap();
    let step = |value| (0..10).map(move |object| Note::Update { object, value });
    for value in 0..100 {
        running.post(physics, step(value)).unwrap();
        running.settle(physics).unwrap();
        if value == 0 {
            entered.recv().unwrap();
        }
    }
    drop(release);
    running.settle_all().unwrap();
    assert_eq!(seen.try_iter().collect::<Vec<_>>(), [0, 99].map(|value| step(value).collect::<Vec<_>>()));
    let stats = running.stats()[graphics.index()];
    assert_eq!((stats.peak_depth, stats.received, stats.coalesced, stats.turns), (10, 1000, 980, 2));
}

#[test]
fn a_service_that_waits_for_upstream_cannot_deadlock_it_and_stays_bounded() {
    for workers in WORKER_COUNTS {
        let mut services = Services::default();
        let (last, seen) = sink(&mut services, Spec::new("last").capacity(2).after_upstream());
        let first = relay(&mut services, Spec::new("first").capacity(5).batch(1), last);
        let mut running = services.start(workers).unwrap();
        running.post(first, (0..50).map(Note::Event)).unwrap();
        running.settle_all().unwrap();
        assert_eq!(running.stats()[last.index()].turns, 1);
        (50..400).for_each(|number| running.post(first, [Note::Event(number)]).unwrap());
        running.settle_all().unwrap();
        assert!(seen.try_iter().eq((0..400).map(Note::Event)));
        assert_eq!(running.stats()[last.index()].peak_depth, 50);
    }
}

#[test]
fn a_timer_drives_a_pipeline_and_its_ticks_do_not_pile_up() {
    for workers in WORKER_COUNTS {
        let mut services = Services::default();
        let (last, seen) = sink(&mut services, Spec::new("last"));
        let timed = Spec::new("timed").feeds(last).every(Duration::ZERO, || Note::Event(7));
        let timed = services.add(timed, move |inbox, outbox| {
            std::thread::sleep(Duration::from_millis(2));
            inbox.for_each(|note| outbox.send(last, note));
        });
        let mut running = services.start(workers).unwrap();
        while seen.len() < 5 {
            running.run_until(Instant::now() + Duration::from_millis(5)).unwrap();
        }
        running.settle_all().unwrap();
        assert_eq!(running.stats()[timed.index()].peak_depth, 1);
    }
}

#[test]
fn a_panic_reaches_the_caller_from_any_worker_and_stays() {
    for workers in WORKER_COUNTS {
        let mut services = Services::default();
        let faulty =
            services.add(Spec::new("faulty").placed(Placement::On(7)), |_, _| panic!("out of {}", "luck"));
        let first = relay(&mut services, Spec::new("first"), faulty);
        let mut running = services.start(workers).unwrap();
        running.post(first, [Note::Event(0)]).unwrap();
        let failure = running.settle_all().unwrap_err();
        assert_eq!(failure.to_string(), "the service `faulty` failed: out of luck");
        assert_eq!(running.post(first, [Note::Event(1)]), Err(failure));
    }
}

#[test]
fn a_send_without_a_pipe_is_a_failure() {
    let mut services = Services::default();
    let (last, _seen) = sink(&mut services, Spec::new("last"));
    let stray = services.add(Spec::new("stray"), move |_, outbox| outbox.send(last, Note::Event(0)));
    let mut running = services.start(1).unwrap();
    running.post(stray, [Note::Event(0)]).unwrap();
    assert!(running.settle(stray).unwrap_err().cause.contains("no pipe"));
}

#[test]
fn pinned_queues_stay_with_their_worker_and_a_join_sees_all_that_came_before() {
    for workers in WORKER_COUNTS {
        let mut specs = Specs::default();
        let join = specs.add(Spec::new("join").after_upstream());
        let shared = specs.add(Spec::new("shared").placed(Placement::Shared).batch(3).feeds(join));
        let pinned = specs.add(Spec::new("pinned").placed(Placement::OnEach).feeds(shared));
        let (exchange, passed, joined) =
            (Exchange::new(specs, workers), AtomicU32::new(0), Mutex::new(vec![]));
        exchange.post(pinned, (0..workers).map(|worker| (worker, Note::Event(worker as u32))));
        let work = |worker: usize| {
            exchange.work_until_idle(worker, |service, inbox, outbox| {
                if service == pinned {
                    assert!(inbox.eq([Note::Event(worker as u32)]));
                    (0..20).for_each(|number| outbox.send_at(shared, 0, Note::Event(number)));
                } else if service == shared {
                    passed.fetch_add(inbox.count() as u32, Ordering::SeqCst);
                    outbox.send(join, Note::Update { object: 0, value: 0 });
                } else {
                    joined.lock().unwrap().push((inbox.count(), passed.load(Ordering::SeqCst)));
                }
            })
        };
        std::thread::scope(|scope| {
            (0..workers).for_each(|worker| drop(scope.spawn(move || work(worker).unwrap())))
        });
        assert_eq!(*joined.lock().unwrap(), [(1, 20 * workers as u32)]);
    }
}
