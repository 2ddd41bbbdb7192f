use crate::runtime::cascade::{BuildError, Builder, MAX_BATCH, MAX_CAPACITY, MAX_TASKS};

fn refusal(declare: impl FnOnce(&mut Builder)) -> BuildError {
    let mut builder = Builder::new();
    declare(&mut builder);
    builder.build().unwrap_err()
}

#[test]
fn a_cycle_through_both_kinds_of_edge_is_refused_with_its_path_alone() {
    let error = refusal(|builder| {
        let items = builder.channel::<u8>("items", 1);
        let outside = builder.task("outside").run(|_, _| {});
        let a = builder.task("a").sends(items).run(|_, _| {});
        let b = builder.task("b").receive(items, |_, _, _| {});
        let c = builder.task("c").after(b).run(|_, _| {});
        builder.order(c, a);
        builder.order(c, outside);
    });
    assert_eq!(error.to_string(), "the tasks form a cycle: c -> a -> b -> c");
}

#[test]
fn a_task_that_feeds_itself_is_a_cycle() {
    let error = refusal(|builder| {
        let items = builder.channel::<u8>("items", 1);
        builder.task("a").sends(items).receive(items, |_, _, _| {});
    });
    assert_eq!(error, BuildError::Cycle(vec!["a".into(), "a".into()]));
}

#[test]
fn a_channel_needs_exactly_one_receiver() {
    for (receivers, expected) in
        [(0, BuildError::NoReceiver("c".into())), (2, BuildError::ManyReceivers("c".into()))]
    {
        let error = refusal(|builder| {
            let items = builder.channel::<u8>("c", 1);
            builder.task("sender").sends(items).run(|_, _| {});
            (0..receivers).for_each(|_| _ = builder.task("receiver").receive(items, |_, _, _| {}));
        });
        assert_eq!(error, expected);
    }
}

/// Tries `MAX_TASKS`, `MAX_BATCH` and `MAX_CAPACITY`.
#[test]
fn sizes_out_of_range_are_refused_by_name() {
    let mut largest = Builder::<()>::new();
    let items = largest.channel::<u8>("c", MAX_CAPACITY);
    largest.task("t").batch(MAX_BATCH).receive(items, |_, _, _| {});
    (1..MAX_TASKS).for_each(|_| _ = largest.task("t").run(|_, _| {}));
    assert!(largest.build().is_ok());
    for capacity in [0, MAX_CAPACITY + 1] {
        assert_eq!(refusal(|b| _ = b.channel::<u8>("c", capacity)), BuildError::Capacity("c".into()));
    }
    for batch in [0, MAX_BATCH + 1] {
        assert_eq!(refusal(|b| _ = b.task("t").batch(batch).run(|_, _| {})), BuildError::Batch("t".into()));
    }
    assert_eq!(refusal(|b| _ = b.task("t").instances(0).run(|_, _| {})), BuildError::NoInstances("t".into()));
    let crowd = |b: &mut Builder| (0..=MAX_TASKS).for_each(|_| _ = b.task("t").run(|_, _| {}));
    assert_eq!(refusal(crowd), BuildError::TooManyTasks);
}

#[test]
#[should_panic(expected = "belongs to another builder")]
fn a_channel_of_another_builder_is_refused() {
    let foreign = Builder::<()>::new().channel::<u8>("items", 1);
    Builder::<()>::new().task("a").sends(foreign).run(|_, _| {});
}

#[test]
#[should_panic(expected = "`a` sent on a channel that it did not declare")]
fn an_undeclared_send_names_its_task() {
    let mut builder = Builder::<()>::new();
    let items = builder.channel::<u8>("items", 1);
    builder.task("a").run(move |_, instance| instance.send(items, 1));
    builder.build().unwrap().run_here(&());
}
