use super::*;
use crate::engine::probe::{FrameSchedule, Task};

fn under(scheduler: Scheduler, options: Options) -> Options {
    Options { scheduler, ..options }
}

fn last_schedule(server: &Server) -> FrameSchedule {
    server.snapshot().detail.unwrap().schedule.clone().unwrap()
}

#[test]
fn no_batch_size_changes_the_world() {
    let expected = hash_after(crowd("regions", 1), 8);
    for (scheduler, threads) in schedulers().flat_map(|it| THREAD_COUNTS.map(|threads| (it, threads))) {
        for batch in [1, 7, 400, crate::limits::BATCH] {
            let options = Options { scheduler, batch, audit: false, ..crowd("regions", threads) };
            assert_eq!(hash_after(options, 8), expected, "{scheduler}, {threads} threads, batch {batch}");
        }
    }
}

#[test]
fn no_batch_size_changes_what_the_pipelines_do() {
    let options = |threads| Options { pipelines: true, audit: false, ..crowd("regions", threads) };
    let expected = hash_after(options(1), 12);
    for (scheduler, threads) in schedulers().flat_map(|it| THREAD_COUNTS.map(|threads| (it, threads))) {
        let mut server = start(under(scheduler, options(threads)));
        for batch in [1, 5, 1000] {
            switch(&mut server, Switch::Batch(batch));
            run(&mut server, 4);
            let schedule = last_schedule(&server);
            let [sight, contacts] =
                [Task::Sight, Task::Contacts].map(|task| schedule.extent_ns(task).unwrap());
            assert!(sight.start.min(contacts.start) >= schedule.extent_ns(Task::Upkeep).unwrap().end);
        }
        assert_eq!(server.world_hash(), expected, "{scheduler}, {threads} threads");
    }
}

#[test]
fn requests_run_on_the_threads_that_the_balancer_chose() {
    for info in balance::balancers() {
        let threads = |scheduler| {
            let options = Options { balancer: info.name.into(), audit: false, ..crowd("regions", 3) };
            let mut server = start(under(scheduler, options));
            run(&mut server, 6);
            server.snapshot().detail.unwrap().actions.iter().map(|action| action.thread).collect::<Vec<_>>()
        };
        assert!(
            schedulers().all(|scheduler| threads(scheduler) == threads(Scheduler::Barriers)),
            "{}",
            info.name
        );
    }
}

#[test]
fn a_recorded_frame_kept_to_every_edge_of_its_graph() {
    for (scheduler, threads) in schedulers().flat_map(|it| THREAD_COUNTS.map(|threads| (it, threads))) {
        let mut server = start(Options { scheduler, batch: 16, ..crowd("stm", threads) });
        for _ in 0..10 {
            run(&mut server, 2);
            assert_follows_its_graph(&last_schedule(&server));
        }
    }
}

#[track_caller]
fn assert_follows_its_graph(schedule: &FrameSchedule) {
    let extent =
        |task| schedule.extent_ns(task).unwrap_or_else(|| panic!("{task:?} did not run: {schedule:?}"));
    for edge in &schedule.edges {
        let (from, to) = (extent(edge.from), extent(edge.to));
        assert!(
            edge.from < edge.to && to.start >= if edge.streams { from.start } else { from.end },
            "{edge:?}"
        );
    }
    for spans in &schedule.spans {
        assert_eq!(spans[0].task, Task::Requests);
        assert!(spans.windows(2).all(|pair| pair[0].time_ns.end <= pair[1].time_ns.start), "{spans:?}");
        assert!(spans.iter().all(|span| span.time_ns.end <= schedule.frame_ns));
    }
    assert!(schedule.loads.iter().map(|(task, _)| task).eq(schedule.tasks()));
    assert_eq!(schedule.critical_path()[..2], [Task::Requests, Task::Upkeep]);
}

#[test]
fn a_lone_persons_update_does_not_wait_for_the_last_view() {
    let mut server = start(Options { scheduler: Scheduler::Dataflow, batch: 16, ..crowd("stm", 1) });
    let (_seat, gateway) = LocalSeat::at(crate::engine::world::EntityId(0));
    server.connect(gateway);
    run(&mut server, 2);
    let [updates, views] =
        [Task::Updates, Task::Views].map(|task| last_schedule(&server).extent_ns(task).unwrap());
    assert!(updates.start < views.end);
}

#[test]
fn bots_start_before_the_last_view_is_built() {
    for scheduler in [Scheduler::Dataflow, Scheduler::Services] {
        let mut server = start(Options { scheduler, batch: 16, ..crowd("stm", 1) });
        run(&mut server, 2);
        let schedule = last_schedule(&server);
        assert!(schedule.extent_ns(Task::Bots).unwrap().start < schedule.extent_ns(Task::Views).unwrap().end);
        assert!((1..=2 * 16).contains(&schedule.loads[Task::Bots].peak_depth), "{:?}", schedule.loads);
    }
}

#[test]
fn services_coalesce_one_view_for_each_hit_and_nothing_else() {
    for threads in THREAD_COUNTS {
        let mut server = start(under(Scheduler::Services, crowd("stm", threads)));
        run(&mut server, 20);
        let (loads, detail) = (last_schedule(&server).loads, server.snapshot().detail.unwrap());
        let is_hit = |sub_action: &&crate::engine::probe::SubAction| matches!(sub_action.kind, crate::engine::probe::SubActionKind::Attack(Some(hit)) if hit.gained != 0);
        let hits =
            detail.actions.iter().flat_map(|action| action.sub_actions()).filter(is_hit).count() as u64;
        let views = loads[Task::Views];
        assert!(hits > 0);
        assert_eq!((views.received, views.coalesced, views.peak_depth), (400 + hits, hits, 400));
        assert_eq!(loads.iter().map(|(_, load)| load.coalesced).sum::<u64>(), hits);
    }
}

#[test]
fn a_past_frame_shows_its_own_scheduler_and_any_other_goes_on_from_it() {
    let mut server = start(Options { audit: false, ..crowd("regions", 3) });
    server.keep_history(crate::app::live::History::default());
    run_under_each_scheduler(&mut server, 4);
    let hash = server.world_hash();
    for (frame, scheduler) in (2..).step_by(4).zip(schedulers()) {
        let past = server.look_back(Moment { frame, actions: None }).unwrap();
        assert_eq!(past.detail.unwrap().schedule.as_ref().unwrap().scheduler, scheduler);
    }
    for scheduler in schedulers() {
        switch(&mut server, Switch::Scheduler(scheduler));
        server.go_back(3).unwrap();
        run(&mut server, 9);
        assert_eq!(server.world_hash(), hash, "{scheduler}");
    }
}

/// The caller's question is asked as a frame closes, where the other workers are waiting for the next.
#[test]
fn a_panic_between_frames_ends_the_run_too() {
    for scheduler in schedulers() {
        let (mut server, asked) = (start(under(scheduler, crowd("stm", 3))), Mutex::new(0..3));
        let interrupted = || asked.lock().unwrap().next().expect("out of luck") > 3;
        let error =
            server.run(Plan { frames: 9, deadline: None, record_last: false }, &interrupted).unwrap_err();
        assert!(error.to_string().contains("out of luck"), "{scheduler}: {error}");
    }
}
