//! Reading a job: the defaults or a lesson, then the config file, then the flags.

use super::flags::{self, CONFIG, Mode};
use super::job::{FILE, Job};
use super::terminal;
use crate::app::learn::lesson;
use crate::app::learn::lesson::Course;
use crate::error::{Error, Result};
use crate::services::formats;
use crate::services::formats::ConfigEntry;
use clap::ArgMatches;
use std::path::{Path, PathBuf};

impl Job {
    /// `matches` holds the flags before the command's name, and then those after it, which win.
    pub fn read(mode: Mode, matches: &[&ArgMatches]) -> Result<Self> {
        // `scene run` has no `FILE` of this kind.
        let given =
            |name: &str| matches.iter().rev().find_map(|matches| matches.try_get_one::<String>(name).ok()?);
        let mut job = Self::default();
        if let Some(path) = given(FILE).map(Path::new).filter(|path| lesson::is_lesson(path)) {
            let step = &job.lesson.insert(Course::read(path)?).lessons[0].steps[0];
            (job.options, job.overlays) = (step.settled(step.options.clone())?, Some(step.overlays));
        }
        #[cfg(feature = "game")]
        {
            job.scene = given(FILE).map(PathBuf::from).filter(|path| crate::services::scene::is_scene(path));
        }
        if !matches!(mode, Mode::Window | Mode::Serve) {
            job.refuse_scene()?;
        }
        if let Some(path) = given(CONFIG) {
            job.take_config(Path::new(path), mode)?;
        }
        for flag in flags::all() {
            let file =
                given(FILE).filter(|_| flag.name == "map" && job.lesson.is_none() && job.scene.is_none());
            match (given(flag.name), file) {
                (Some(map), Some(file)) => {
                    return Err(Error::refused(format!("two maps were given: `{file}` and --map `{map}`")));
                }
                (Some(_), _) if !mode.takes(flag.name) => {
                    return Err(Error::refused(mode.refusal(flag.name)));
                }
                (Some(text), _) | (_, Some(text)) => flag.set(&mut job, text)?,
                (None, None) => {}
            }
        }
        if job.given.contains("simulate") && !job.given.contains("threads") {
            job.options.take_machines_cores();
        }
        mode.check_cores(&job.options).map(|()| job)
    }

    fn take_config(&mut self, path: &Path, mode: Mode) -> Result<()> {
        let entries = formats::read_config(path)?;
        if entries.is_empty() {
            terminal::warn(Error::file(path, None, "it sets no option"));
        }
        for entry in entries {
            self.take(&entry, path, mode).map_err(|error| Error::file(path, Some(entry.line), error))?;
        }
        self.config = Some(path.into());
        Ok(())
    }

    fn take(&mut self, entry: &ConfigEntry, config: &Path, mode: Mode) -> Result<()> {
        let flag = flags::named(&entry.name)?;
        if entry.is_list && !flag.takes_list() {
            return Err(Error::refused(format!("{} takes one value, not a list", flag.name)));
        }
        if !mode.takes(flag.name) {
            // One file may serve several commands.
            terminal::warn(Error::file(config, Some(entry.line), mode.refusal(flag.name)));
            return Ok(());
        }
        // A file that is shared with `run` means the world's frames and outputs, and not a scene's.
        if mode == Mode::Scene && ["frames", "json", "dump", "gif"].contains(&flag.name) {
            let cause = format!("`synquake scene run` takes --{} only as a flag", flag.name);
            terminal::warn(Error::file(config, Some(entry.line), cause));
            return Ok(());
        }
        // A config file travels with its map, so that is where an input is looked for first.
        let beside = config.with_file_name(&entry.value);
        let is_input = matches!(flag.name, "map" | "quests" | "actions" | "simulate" | "sync" | "balancer")
            && !flag.lists(&entry.value);
        let value = beside.to_str().filter(|_| is_input && beside.is_file()).unwrap_or(&entry.value);
        formats::check_input_name(flag.name, value)?;
        flag.set(self, value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::config::{
        CheckpointAlgorithm, Choice, Contention, Granularity, Options, Physics, Protocol, Range, Scheduler,
    };
    use crate::limits;
    use proptest::prelude::*;
    use proptest::sample::select;

    fn read(line: &str) -> Result<Job> {
        let matches = crate::app::cli::command().try_get_matches_from(shlex::split(line).unwrap()).unwrap();
        Job::read(Mode::Run, &[&matches, matches.subcommand_matches("run").unwrap()])
    }

    prop_compose! {
        fn any_options()(
            (map, layer, quests) in (r"[^\x00]{1,12}\.map", prop::option::of(r#"[-'" $a\\\n=]{1,6}"#), prop::option::of(r"-?[0-9a-z]{1,3}\.txt")),
            (cell_size, threshold) in (prop::option::of(1..=limits::CELL_SIZE), any::<Option<u8>>()),
            (players, apples) in (prop::option::of(0..=limits::PLAYERS), prop::option::of(0..=limits::APPLES)),
            (phase_frames, depth, threads, seed) in (1..1u64 << 40, prop::option::of(0..=limits::TREE_DEPTH), 1..=limits::THREADS, any::<u64>()),
            physics in select(vec![Physics::Off, Physics::On, Physics::Extra(0), Physics::Extra(limits::PHYSICS_ROUNDS)]),
            (range, granularity, stm) in (select(Range::ALL), select(Granularity::ALL), select(Protocol::ALL)),
            (contention, scheduler, batch) in (select(Contention::ALL), select(Scheduler::ALL), 1..=limits::BATCH),
            (checkpoint, checkpoint_every) in (select(CheckpointAlgorithm::ALL), prop::option::of(1..=limits::CHECKPOINT_FRAMES)),
            (sync, balancer) in (0..crate::engine::sync::strategies().len(), 0..crate::engine::balance::balancers().len()),
            [invert, pin, partial_rollback, always_write, audit, explain, pipelines] in any::<[bool; 7]>(),
        ) -> Options {
            let (sync, balancer) = (crate::engine::sync::strategies()[sync].name.into(), crate::engine::balance::balancers()[balancer].name.into());
            // Every field is named, so that a new one must be added here.
            Options {
                map, cell_size, layer, threshold, invert, quests, phase_frames, players, apples, range, physics, depth,
                threads, pin, sync, granularity, stm, contention, partial_rollback, always_write, balancer, scheduler, batch,
                seed, audit, explain, pipelines, checkpoint, checkpoint_every,
                placed: Default::default(),
                scripts: Default::default(),
                parameters: Default::default(),
                simulate: if always_write { crate::engine::config::Simulate::built_in(threads % 3) } else { Default::default() },
                workload: crate::engine::config::Preset::ALL[threads % 5],
                actions: pin.then(|| "3:move=50,look=50,stop".parse().unwrap()),
                movement: audit.then_some(crate::engine::config::Movement::Original),
                speed: invert.then(|| "2-200".parse().unwrap()),
                reach: threshold.map(u32::from),
                sight: depth,
                hits: explain.then_some(crate::engine::config::Hits::All),
                focus: depth,
                skew: depth.map(|depth| (f64::from(depth) / 7.0).try_into().unwrap()),
                quest_radius: cell_size,
                map_size: None,
                walls: depth,
                wall_tiles: threshold.map(|tile| [2, u32::from(tile) + 1].into_iter().collect()),
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 100,
            rng_seed: prop::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_options_come_back_from_their_command_line(options in any_options()) {
            prop_assert_eq!(read(&formats::command_line("synquake run", &options)).unwrap().options, options);
        }

        #[test]
        fn any_options_come_back_from_a_config_file(options in any_options(), seed in 0..1u64 << 63) {
            let (options, file) = (Options { seed, ..options }, tempfile::NamedTempFile::new().unwrap());
            std::fs::write(&file, toml::to_string(&options).unwrap()).unwrap();
            let line = format!("synquake run --config '{}'", file.path().display());
            prop_assert_eq!(read(&line).unwrap().options, options);
        }

        #[test]
        fn no_text_makes_a_flag_panic(text in r"(-?[0-9]{0,22}|[0-9]{1,6}x[0-9]{1,6}|\PC{0,8})") {
            for flag in flags::all() {
                if let Err(error) = flag.set(&mut Job::default(), &text) {
                    prop_assert!(!matches!(error, Error::Failed(_)), "--{} {text}", flag.name);
                }
            }
        }
    }

    #[test]
    fn a_mutant_of_a_config_file_gives_options_within_their_limits_or_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let line = ["synquake", "--config", file.path().to_str().unwrap()];
        let matches = crate::app::cli::command().get_matches_from(line);
        crate::fuzz::file(file.path(), include_bytes!("../../../tests/data/config-1.toml"), 1000, |_| {
            Job::read(Mode::Run, &[&matches]).map(|job| job.options.check_limits().unwrap())
        });
    }

    #[test]
    fn the_last_flag_wins_on_either_side_of_the_command() {
        let job = read("synquake --seed 2 --threads 5 run Bridge --threads 4 --threads 3 --sync Global_Lock")
            .unwrap();
        let Options { seed, threads, map, sync, .. } = job.options;
        assert_eq!((seed, threads, map.as_str(), sync.as_str()), (2, 3, "bridge", "global-lock"));
    }

    #[test]
    fn the_manual_names_every_flag() {
        let manual = include_str!("../../../docs/command-line.md");
        for flag in flags::all() {
            let spellings = [" ", "`"].map(|end| format!("`--{}{end}", flag.name));
            assert!(spellings.iter().any(|spelling| manual.contains(spelling)), "--{}", flag.name);
        }
    }
}
