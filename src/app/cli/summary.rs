//! A report for people to read. It leaves out what does not apply to the strategy.

use crate::app::lab::plain;
use crate::app::simulation::{Report, SharingReport, SizeCount};
use crate::engine::config::{Actions, Options, Preset, Scheduler, Workload};
use crate::engine::probe::Breakdown;
use crate::engine::server::parameters_in_force;
use crate::engine::sync::strategies;
use crate::services::picture::words;

pub type Row = (&'static str, String);

pub fn of(report: &Report, saving: impl Iterator<Item = Row>) -> Vec<String> {
    let mut rows = setup(&report.config, report.actions_per_thread.len());
    rows.extend(report.simulated.as_ref().map(|_| {
        (
            "Simulated",
            format!("every time below is a model's. The run really took {}", duration(report.host_seconds)),
        )
    }));
    rows.extend(times(report));
    rows.extend(report.breakdown.map(|Breakdown { work, sync, waiting, aborted, idle }| {
        let parts = [
            ("work", Some(work)),
            ("sync", sync),
            ("waiting", Some(waiting)),
            ("aborted", Some(aborted)),
            ("idle", Some(idle)),
        ];
        let parts =
            parts.into_iter().filter_map(|(name, share)| Some(format!("{name} {:.0}%", share? * 100.0)));
        ("Requests", format!("{} of the threads' time", Vec::from_iter(parts).join(", ")))
    }));
    rows.extend(report.action_us.map(|it| {
        let [p50, p99, max] = [it.p50, it.p99, it.max].map(|us| duration(us / 1e6));
        ("Action time", format!("p50 {p50}, p99 {p99}, max {max}"))
    }));
    rows.extend(tasks(report));
    rows.extend(conflicts(report));
    let counters = Vec::from_iter(
        report.counters.iter().map(|(name, &count)| format!("{name} {}", words::count(count))),
    );
    rows.extend((!counters.is_empty()).then(|| ("Counters", counters.join(", "))));
    rows.extend(report.sharing.iter().flat_map(sharing));
    rows.extend(saving);
    if let Some(audit) = &report.audit {
        let (checked, failed) = (words::count(audit.frames_checked), words::count(audit.frames_failed));
        let passed = format!("passed: all {checked} frames match their serial replay");
        rows.push((
            "Audit",
            if audit.ok { passed } else { format!("FAILED in {failed} of {checked} frames") },
        ));
    }
    rows.push(("World hash", format!("{:016x}", report.world_hash)));
    lines(&rows)
}

pub fn lines(rows: &[(impl std::fmt::Display, String)]) -> Vec<String> {
    rows.iter().map(|(name, text)| format!("{name:<12}{text}")).collect()
}

pub fn setup(options: &Options, threads: usize) -> Vec<Row> {
    vec![("World", world(options)), ("Server", server(options, threads))]
}

pub fn world(options: &Options) -> String {
    let Options { map, physics, seed, .. } = options;
    let [players, apples] =
        [options.players, options.apples].map(|count| words::count(count.unwrap_or(0).into()));
    let quests = options.quests.as_ref().map_or(String::new(), |name| format!(", quests {name}"));
    let workload = workload(options).join(", ");
    format!("{map}{quests}, {players} players, {apples} apples, {workload}, physics {physics}, seed {seed}")
}

/// The preset unless it is the usual one, and the rules that differ from it.
fn workload(options: &Options) -> Vec<String> {
    let (preset, rules) = (options.workload, options.rules_of_workload());
    let [own, usual] = [rules, Workload::of(preset)].map(|rules| serde_json::json!(rules));
    let changed = own.as_object().into_iter().flatten().filter(|&(name, value)| *value != usual[name]);
    let mut parts = Vec::from_iter((preset != Preset::Bots).then(|| format!("workload {preset}")));
    parts.extend(changed.map(|(name, value)| format!("{} {}", name.replace('_', "-"), plain(value))));
    parts.extend((rules.actions == Actions::BOTS).then(|| format!("{} range", options.range)));
    parts
}

pub fn server(options: &Options, threads: usize) -> String {
    let Options { sync, balancer, stm, granularity, contention, .. } = options;
    let uses_stm = strategies().iter().any(|info| info.name == sync && info.uses_stm);
    let settings = if uses_stm { format!(" ({stm}, by {granularity}, {contention})") } else { String::new() };
    let parameters = parameters_in_force(options).into_iter().map(|(owner, it)| {
        format!(", {} {}", it.key(owner).replace('_', "-"), options.parameters.of(owner, it))
    });
    let settings = settings + &String::from_iter(parameters);
    let plural = if threads == 1 { "" } else { "s" };
    let scheduler = match options.scheduler_in_force() {
        Scheduler::Barriers => String::new(),
        other => format!(", {other} in batches of {}", options.batch),
    };
    match options.simulate.name() {
        Some(machine) => format!(
            "{sync}{settings}, {threads} simulated core{plural} of {machine}, {balancer} balancer, barriers"
        ),
        None => format!("{sync}{settings}, {threads} thread{plural}, {balancer} balancer{scheduler}"),
    }
}

fn times(report: &Report) -> Vec<Row> {
    if report.frames == 0 {
        return vec![("Frames", "0".into())];
    }
    let rate = |count: u64| count as f64 / report.seconds.max(1e-9);
    let stage = |seconds: f64| duration(seconds / report.frames as f64);
    let [p50, p99, max] =
        [report.frame_ms.p50, report.frame_ms.p99, report.frame_ms.max].map(|ms| duration(ms / 1e3));
    let counts = report.actions_per_thread.iter().copied();
    let by_thread = match (counts.clone().min(), counts.clone().max()) {
        (Some(least), Some(most)) if counts.len() > 16 => {
            format!("from {} to {}", words::count(least), words::count(most))
        }
        _ => Vec::from_iter(counts.map(words::count)).join(" / "),
    };
    let frame_rate = match rate(report.frames) {
        slow @ ..100.0 => format!("{slow:.2}"),
        fast => words::count(fast.round() as u64),
    };
    vec![
        (
            "Frames",
            format!("{} in {}: {frame_rate} a second", words::count(report.frames), duration(report.seconds)),
        ),
        ("Frame time", format!("p50 {p50}, p99 {p99}, max {max}")),
        (
            "Stages",
            format!(
                "requests {}, admin {}, replies {} a frame",
                stage(report.request_seconds),
                stage(report.admin_seconds),
                stage(report.reply_seconds)
            ),
        ),
        (
            "Actions",
            format!(
                "{}: {} a second",
                words::count(report.actions),
                words::count(rate(report.actions).round() as u64)
            ),
        ),
        ("By thread", format!("{} (imbalance {:.2})", by_thread, report.imbalance)),
    ]
}

fn tasks(report: &Report) -> Vec<Row> {
    let a_frame = |seconds: f64| duration(seconds / report.frames as f64);
    let mut times: Vec<_> =
        report.tasks.iter().map(|it| format!("{} {}", it.name, a_frame(it.busy_seconds))).collect();
    times.extend(
        (report.frames > 0)
            .then(|| format!("idle {} a frame, over all threads", a_frame(report.idle_seconds))),
    );
    // A queue that only ever holds a frame's tick says nothing.
    let workers = report.actions_per_thread.len() as u64;
    let queues = report.tasks.iter().filter(|task| task.received > report.frames * workers).map(|task| {
        let coalesced = if task.coalesced > 0 {
            format!(", {} coalesced", words::count(task.coalesced))
        } else {
            String::new()
        };
        format!(
            "{}: {} in{coalesced}, at most {} waiting",
            task.name,
            words::count(task.received),
            words::count(task.peak_depth)
        )
    });
    let labelled = |name, lines: Vec<String>| std::iter::once(name).chain(std::iter::repeat("")).zip(lines);
    labelled("Tasks", times.chunks(4).map(|line| line.join(", ")).collect())
        .chain(labelled("Queues", queues.collect()))
        .collect()
}

fn conflicts(report: &Report) -> Vec<Row> {
    let mut rows = Vec::new();
    if report.lock_waits > 0
        || strategies().iter().any(|info| info.name == report.config.sync && info.holds_locks)
    {
        rows.push((
            "Lock waits",
            format!("{}, for {} in all", words::count(report.lock_waits), duration(report.wait_seconds)),
        ));
    }
    if report.commits > 0 {
        let (aborts, wasted) = (words::count(report.aborts), duration(report.wasted_seconds));
        let share = percent(report.aborts, report.aborts + report.actions);
        let mut commits = words::count(report.commits);
        // Not every strategy that commits counts its accesses.
        if let Some(ratio) = report.write_ratio {
            commits += &format!("; {:.2}% of their accesses were writes", ratio * 100.0);
        }
        rows.push(("Commits", commits));
        let cost = format!("{aborts}: {share} of attempts, wasting about {wasted}");
        rows.push(("Aborts", if report.aborts > 0 { cost } else { aborts }));
    }
    if report.aborts > 0 {
        let causes = report.aborts_by_cause.iter().filter(|&(_, &count)| count > 0);
        let causes: Vec<_> =
            causes.map(|(cause, &count)| format!("{cause} {}", words::count(count))).collect();
        rows.push(("By cause", causes.join(", ")));
    }
    let sizes = &report.histograms;
    for (name, buckets) in
        [("Retries", &sizes.retries), ("Read sets", &sizes.read_set), ("Write sets", &sizes.write_set)]
    {
        rows.extend((!buckets.is_empty()).then(|| (name, histogram(buckets))));
    }
    rows
}

fn sharing(sharing: &SharingReport) -> Vec<Row> {
    let (true_count, false_count) = (sharing.true_sharing, sharing.false_sharing);
    let share = percent(false_count, true_count + false_count);
    let mut rows = vec![(
        "Sharing",
        format!("{} true, {} false ({share} false)", words::count(true_count), words::count(false_count)),
    )];
    rows.extend(
        sharing.locked_over_touched.map(|ratio| {
            ("Area locked", format!("actions locked {ratio:.1} times the area that they touched"))
        }),
    );
    rows.extend(
        sharing
            .mean_held_us
            .map(|us| ("Locks held", format!("an action held its locks for {}", duration(us / 1e6)))),
    );
    rows
}

fn histogram(buckets: &[SizeCount]) -> String {
    let total = buckets.iter().map(|bucket| bucket.count).sum();
    let share = |&SizeCount { from, to, count }: &SizeCount| match to {
        Some(to) if to == from => format!("{from}: {}", percent(count, total)),
        Some(to) => format!("{from}-{to}: {}", percent(count, total)),
        None => format!("{from}+: {}", percent(count, total)),
    };
    buckets.iter().map(share).collect::<Vec<_>>().join(", ")
}

fn percent(part: u64, whole: u64) -> String {
    match 100.0 * part as f64 / whole.max(1) as f64 {
        0.0 => "0%".into(),
        ..0.01 => "<0.01%".into(),
        share => format!("{share:.2}%"),
    }
}

fn duration(seconds: f64) -> String {
    words::time(seconds * 1e9)
}
