use super::pools;
use crate::runtime::cascade::{Abandoned, Builder, MAX_TASKS};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::time::Duration;

#[test]
fn a_consumer_starts_before_its_producer_has_finished() {
    for pool in &pools()[1..] {
        let mut builder = Builder::<AtomicUsize>::new();
        let items = builder.channel("items", 64);
        builder.task("producer").sends(items).run(move |received, instance| {
            instance.send(items, ());
            instance.flush();
            while received.load(SeqCst) == 0 {
                std::thread::yield_now();
            }
        });
        builder.task("consumer").receive(items, |received, (), _| received.store(1, SeqCst));
        let mut graph = builder.build().unwrap();
        graph.set_recording(true);
        graph.run(pool, &AtomicUsize::new(0));
        let tasks = graph.recording().unwrap().tasks;
        assert!(tasks[1].time_ns.start <= tasks[0].time_ns.end);
    }
}

#[test]
fn channels_of_one_batch_keep_their_bound_and_a_single_instances_order() {
    for pool in pools() {
        let mut builder = Builder::<Mutex<Vec<u32>>>::new();
        let (first, second) = (builder.channel("first", 1), builder.channel("second", 1));
        builder.task("a").sends(first).run(move |_, out| (0..500).for_each(|item| out.send(first, item)));
        builder
            .task("b")
            .instances(1)
            .sends(second)
            .receive(first, move |_, item, out| out.send(second, item));
        builder.task("c").instances(1).receive(second, |seen, item, _| seen.lock().unwrap().push(item));
        let (mut graph, seen) = (builder.build().unwrap(), Mutex::default());
        graph.set_batch(1);
        graph.set_recording(true);
        graph.run(&pool, &seen);
        assert_eq!(seen.into_inner().unwrap(), Vec::from_iter(0..500));
        for flow in graph.recording().unwrap().edges.into_iter().map(|edge| edge.flow.unwrap()) {
            assert_eq!((flow.peak_depth, flow.items), (1, 500));
        }
    }
}

#[test]
fn a_channel_grows_in_order_when_its_receiver_must_wait_for_its_sender() {
    for pool in pools() {
        let mut builder = Builder::<Mutex<Vec<u32>>>::new();
        let items = builder.channel("items", 1);
        let a =
            builder.task("a").sends(items).run(move |_, out| (0..99).for_each(|item| out.send(items, item)));
        let b = builder.task("b").after(a).instances(1).batch(10);
        b.receive(items, |seen, item, _| seen.lock().unwrap().push(item));
        let (mut graph, seen) = (builder.build().unwrap(), Mutex::default());
        graph.set_recording(true);
        graph.run(&pool, &seen);
        assert_eq!(seen.into_inner().unwrap(), Vec::from_iter(0..99));
        assert_eq!(graph.recording().unwrap().edges[1].flow.as_ref().unwrap().peak_depth, 10);
    }
}

#[test]
fn senders_that_flood_receivers_pinned_to_each_others_workers_do_not_deadlock() {
    for pool in pools() {
        let mut builder = Builder::<AtomicUsize>::new();
        for worker in [0, 1] {
            let items = builder.channel("items", 1);
            let sender = builder.task("sender").on_worker(worker).sends(items);
            sender.run(move |_, out| (0..300).for_each(|_| out.send(items, ())));
            let receiver = builder.task("receiver").on_worker(1 - worker).batch(1);
            receiver.receive(items, |received, (), _| _ = received.fetch_add(1, SeqCst));
        }
        let received = AtomicUsize::new(0);
        builder.build().unwrap().run(&pool, &received);
        assert_eq!(received.into_inner(), 600);
    }
}

#[test]
fn an_eager_receiver_takes_each_batch_on_its_senders_worker() {
    for pool in pools() {
        let mut builder = Builder::<()>::new();
        let items = builder.channel("items", 64);
        builder.task("a").sends(items).for_each(|_| 200, move |_, _, out| out.send(items, out.worker()));
        builder.task("b").eager().receive(items, |_, sender, instance| assert_eq!(sender, instance.worker()));
        let mut graph = builder.build().unwrap();
        graph.set_recording(true);
        graph.run(&pool, &());
        let flow = graph.recording().unwrap().edges.remove(0).flow.unwrap();
        assert_eq!((flow.peak_depth, flow.items), (0, 200));
    }
}

#[test]
fn a_sender_that_cannot_send_helps_further_downstream() {
    let mut builder = Builder::<AtomicUsize>::new();
    let (first, second) = (builder.channel("first", 1), builder.channel("second", 1));
    builder.task("a").on_worker(0).sends(first).run(move |progress, out| {
        out.send(first, ());
        while progress.load(SeqCst) == 0 {
            std::thread::yield_now();
        }
        out.send_all(first, [(); 3]);
    });
    // Until `c` has run, this holds the only other worker.
    builder.task("b").on_worker(1).sends(second).receive(first, move |progress, (), out| {
        out.send(second, ());
        progress.fetch_max(1, SeqCst);
        while progress.load(SeqCst) < 2 {
            std::thread::yield_now();
        }
    });
    builder.task("c").receive(second, |progress, (), _| _ = progress.fetch_add(2, SeqCst));
    let (mut graph, progress) = (builder.build().unwrap(), AtomicUsize::new(0));
    graph.set_batch(1);
    graph.run(&pools()[1], &progress);
    assert_eq!(progress.into_inner(), 1 + 4 * 2);
}

#[test]
fn send_all_cuts_the_same_batches_however_the_items_are_grouped() {
    for group in [1, 3, 7, 8, 100] {
        let mut builder = Builder::<Mutex<Vec<Vec<u32>>>>::new();
        let items = builder.channel("items", 2);
        builder.task("a").sends(items).run(move |_, out| {
            Vec::from_iter(0..30).chunks(group).for_each(|chunk| out.send_all(items, chunk.iter().copied()));
            out.send_all(items, (30..).take_while(|&item| item < 45));
        });
        let receiver = builder.task("b").instances(1).batch(7);
        receiver.receive_batch(items, |batches, batch, _| batches.lock().unwrap().push(batch.collect()));
        let batches = Mutex::default();
        builder.build().unwrap().run_here(&batches);
        assert_eq!(batches.into_inner().unwrap(), Vec::from_iter(Vec::from_iter(0..45).chunks(7)));
    }
}

#[test]
fn the_longest_chain_fits_a_threads_stack() {
    let mut builder = Builder::<AtomicUsize>::new();
    let channels: Vec<_> = (1..MAX_TASKS).map(|_| builder.channel::<()>("link", 1)).collect();
    let (first, last) = (channels[0], channels[channels.len() - 1]);
    builder.task("first").sends(first).for_each(|_| MAX_TASKS + 9, move |_, _, out| out.send(first, ()));
    for &[from, to] in channels.array_windows() {
        builder.task("link").sends(to).receive(from, move |_, (), out| out.send(to, ()));
    }
    builder.task("last").receive(last, |received, (), _| _ = received.fetch_add(1, SeqCst));
    let (mut graph, received) = (builder.build().unwrap(), AtomicUsize::new(0));
    graph.set_batch(1);
    graph.run(&pools()[0], &received);
    assert_eq!(received.into_inner(), MAX_TASKS + 9);
}

#[test]
fn a_panic_anywhere_reaches_the_caller_and_the_graph_runs_again() {
    struct Trial {
        fails_in: usize,
        token: Arc<()>,
        received: AtomicUsize,
        ended: AtomicUsize,
    }
    fn pass(trial: &Trial, place: usize) {
        if trial.fails_in == place {
            std::panic::resume_unwind(Box::new(place));
        }
    }
    let mut builder = Builder::<Trial>::new();
    let (first, second) = (builder.channel("first", 1), builder.channel("second", 1));
    let count = |trial: &Trial| (pass(trial, 0), 200).1;
    builder.task("a").sends(first).for_each(count, move |trial, at, out| {
        out.send(first, trial.token.clone());
        pass(trial, if at == 150 { 1 } else { 9 });
    });
    builder.task("b").sends(second).receive(first, move |trial, token, out| {
        out.send(second, token);
        pass(trial, 2);
    });
    let c = builder.task("c").instances(1).receive(second, |trial, _, _| {
        pass(trial, if trial.received.fetch_add(1, SeqCst) == 100 { 3 } else { 9 });
    });
    builder.task("d").after(c).run(|trial, _| trial.ended.store(1, SeqCst));
    let (mut graph, token) = (builder.build().unwrap(), Arc::new(()));
    for (pool, place) in pools().iter().flat_map(|pool| (0..4).map(move |place| (pool, place))) {
        let trial = |fails_in| Trial { fails_in, token: token.clone(), received: 0.into(), ended: 0.into() };
        let (failing, sound) = (trial(place), trial(4));
        let panic = catch_unwind(AssertUnwindSafe(|| graph.run(pool, &failing))).unwrap_err();
        assert_eq!((panic.downcast_ref(), failing.ended.load(SeqCst)), (Some(&place), 0));
        graph.run(pool, &sound);
        assert_eq!((sound.received.load(SeqCst), Arc::strong_count(&token)), (200, 3));
    }
}

#[test]
fn workers_of_one_broadcast_run_frame_after_frame_each_on_its_own_thread() {
    for pool in pools() {
        let workers = pool.current_num_threads();
        let mut builder = Builder::<AtomicUsize>::new();
        let each = builder.task("each").on_each_worker().run(|calls, instance| {
            assert_eq!(Some(instance.index()), rayon::current_thread_index());
            calls.fetch_add(1, SeqCst);
        });
        let admin = builder.task("admin").on_worker(0).after(each);
        admin.run(move |calls, _| assert_eq!(calls.swap(0, SeqCst), workers));
        let (mut graph, calls) = (builder.build().unwrap(), AtomicUsize::new(0));
        graph.set_workers(workers);
        pool.broadcast(|thread| {
            for frame in 0..60 {
                graph.work(thread.index(), &calls).unwrap();
                assert_eq!(calls.load(SeqCst), 0);
                if frame % 20 == 0 && thread.index() == 0 {
                    // Long enough for the others to park.
                    std::thread::sleep(Duration::from_millis(5));
                }
            }
        });
    }
}

#[test]
fn a_worker_that_will_never_come_releases_the_others() {
    let mut graph = Builder::<()>::new().build().unwrap();
    graph.set_workers(3);
    let outcomes = pools()[2].broadcast(|thread| match thread.index() {
        0 => (graph.abandon(), None).1,
        worker => graph.work(worker, &()).err(),
    });
    assert_eq!(outcomes, [None, Some(Abandoned), Some(Abandoned)]);
}

#[test]
fn the_batch_size_changes_between_runs() {
    for pool in pools() {
        let mut builder = Builder::<Mutex<Vec<usize>>>::new();
        let items = builder.channel("items", 2);
        builder.task("a").sends(items).run(move |_, out| (0..60).for_each(|_| out.send(items, ())));
        builder.task("b").receive_batch(items, |sizes, batch, _| sizes.lock().unwrap().push(batch.len()));
        let (mut batches, mut sizes) = ([30, 1, 20].into_iter(), Mutex::default());
        let goes_on = |_: &mut _, graph: &crate::runtime::cascade::Graph<_>| {
            batches.next().map(|b| graph.set_batch(b)).is_some()
        };
        builder.build().unwrap().run_while(&pool, &mut sizes, goes_on);
        assert_eq!(sizes.into_inner().unwrap(), [vec![30; 2], vec![1; 60], vec![20; 3]].concat());
    }
}

#[test]
fn the_critical_path_goes_through_the_branch_that_ended_last() {
    for pool in pools() {
        let mut builder = Builder::<()>::new();
        let start = builder.task("start").run(|_, _| {});
        let short = builder.task("short").after(start).run(|_, _| {});
        let long = builder.task("long").after(short).run(|_, _| std::thread::sleep(Duration::from_millis(2)));
        builder.task("end").after(start).after(long).after(short).run(|_, _| {});
        let mut graph = builder.build().unwrap();
        graph.run(&pool, &());
        assert!(graph.recording().is_none());
        graph.set_recording(true);
        graph.run(&pool, &());
        let recording = graph.recording().unwrap();
        assert_eq!(recording.critical_path, [0, 1, 2, 3]);
        assert!(recording.tasks[long.index()].busy_ns >= 2_000_000);
        for spans in &recording.workers {
            assert!(spans.array_windows().all(|[a, b]| a.time_ns.end <= b.time_ns.start));
        }
    }
}

#[test]
fn an_error_stops_the_run_reaches_the_caller_and_leaves_the_graph_usable() {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    for threads in [1, 2, 3, 8] {
        let mut builder = Builder::<(usize, AtomicUsize)>::new();
        let texts = builder.channel::<String>("texts", 2);
        builder.task("write").sends(texts).for_each(
            |_| 5000,
            move |(bad, _), at, it| it.send(texts, if at == *bad { "x".into() } else { at.to_string() }),
        );
        let parse = builder.task("parse").try_receive(texts, |_, text, _| text.parse::<u32>().map(drop));
        builder.task("report").after(parse).run(|(_, reports), _| _ = reports.fetch_add(1, Relaxed));
        let (mut graph, pool) =
            (builder.build().unwrap(), rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
        for bad in [0, 4999, usize::MAX] {
            let mut data = (bad, AtomicUsize::new(0));
            let results = [
                graph.try_run(&pool, &data),
                graph.try_run_here(&data),
                graph.try_run_while(&pool, &mut data, |data, _| *data.1.get_mut() < 3),
            ];
            let failures = results.iter().filter(|it| {
                it.as_ref().is_err_and(|it| it.task == "parse" && it.error.is::<std::num::ParseIntError>())
            });
            assert_eq!(
                (failures.count(), data.1.into_inner()),
                if bad == usize::MAX { (0, 3) } else { (3, 0) }
            );
        }
    }
}
