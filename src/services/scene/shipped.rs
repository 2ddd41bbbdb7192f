//! The scenes that are compiled in, from `assets/scenes/`.

use super::files::Files;
use super::reload::Loaded;
use crate::error::{Error, Result};
use crate::services::formats::write_atomically;
use std::path::{Path, PathBuf};

pub struct ShippedScene {
    /// What `scene run` takes.
    pub name: &'static str,
    /// One sentence on what it shows.
    pub summary: &'static str,
    /// Names and contents. The XML file is the first.
    pub files: &'static [(&'static str, &'static str)],
}

macro_rules! shipped {
    ($($name:literal: $summary:literal,)+) => {
        &[$(ShippedScene {
            name: $name,
            summary: $summary,
            files: &[
                (concat!($name, ".xml"), include_str!(concat!("../../../assets/scenes/", $name, ".xml"))),
                (concat!($name, ".rhai"), include_str!(concat!("../../../assets/scenes/", $name, ".rhai"))),
            ],
        }),+]
    };
}

pub const SHIPPED_SCENES: &[ShippedScene] = shipped! {
    "pile": "A script drops bodies into a bin, and the mouse stirs them.",
    "director": "A script sends the crowd from quest to quest, builds walls and recruits players.",
    "tuner": "A script watches the abort rate, and switches between transactions and locks.",
};

impl ShippedScene {
    pub fn named(name: &str) -> Option<&'static Self> {
        SHIPPED_SCENES.iter().find(|scene| scene.name == name)
    }

    pub fn load(&'static self) -> Result<Loaded> {
        Loaded::from_files(Files::of_shipped(self))
    }

    /// Writes its files to a folder, and gives the XML file's path. It replaces no file.
    pub fn copy_to(&self, folder: &Path) -> Result<PathBuf> {
        if let Some(taken) = self.files.iter().map(|file| folder.join(file.0)).find(|path| path.exists()) {
            return Err(Error::file(
                &taken,
                None,
                "there is already a file of that name: choose another folder",
            ));
        }
        std::fs::create_dir_all(folder).map_err(|error| Error::unusable(folder, &error))?;
        self.files.iter().try_for_each(|(name, text)| write_atomically(&folder.join(name), text))?;
        Ok(folder.join(self.files[0].0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::config::Options;
    use crate::engine::probe::{Counters, FrameStats};
    use crate::engine::server::{Change, Server};
    use crate::services::scene::rehearsal::{Rehearsal, small_world};
    use crate::services::scene::{GameLink, Input, Mode, Registry, Runner, Settings, Steer, Value, load};

    fn open(name: &str, world: Options) -> Rehearsal {
        Rehearsal::new(load(name).unwrap(), world, Mode::Standalone)
    }

    fn pile(bodies: i64, mode: Mode) -> Rehearsal {
        let mut scene = Rehearsal::new(load("pile").unwrap(), small_world(), mode);
        scene.set("scene", "bodies", Value::Int(bodies));
        scene
    }

    fn places(pile: &mut Rehearsal) -> Vec<[f64; 2]> {
        pile.named("body").into_iter().map(|body| pile.value(body, "position").as_vector().unwrap()).collect()
    }

    #[test]
    fn the_pile_settles_in_its_bin_and_the_mouse_stirs_it() {
        let [mut stirred, mut still] = [(); 2].map(|()| pile(60, Mode::Standalone));
        let (settled, floor) = (places(stirred.run(300)), stirred.get("floor", "size").as_vector().unwrap());
        assert_eq!(settled.len(), 60);
        assert!(
            settled.iter().all(|&[x, y]| x.abs() < floor[0] / 2.0 - 2.0 && (0.0..6.0).contains(&y)),
            "{settled:?}"
        );
        for step in 0..60 {
            let position = [f64::from(step) / 6.0 - 5.0, 1.0];
            stirred.runner.input(Input::Pointer { position, is_pressed: true });
            still.runner.input(Input::Pointer { position, is_pressed: false });
            stirred.run(1);
            still.run(1);
        }
        let moved = |now: Vec<[f64; 2]>| {
            now.iter().zip(&settled).filter(|(now, then)| (now[0] - then[0]).abs() > 0.5).count()
        };
        assert!(moved(places(&mut stirred)) > 15 && moved(places(still.run(240))) < 3);
        stirred.set("scene", "bodies", Value::Int(75));
        assert_eq!((stirred.run(10).named("body").len(), stirred.faults()), (75, vec![]));
    }

    #[test]
    fn the_pile_is_the_same_on_services_and_from_a_copy() {
        let (folder, hash) =
            (tempfile::tempdir().unwrap(), pile(30, Mode::Standalone).run(60).runner.state_hash());
        assert_eq!(pile(30, Mode::Services).run(60).runner.state_hash(), hash);
        let mut copy =
            open(SHIPPED_SCENES[0].copy_to(folder.path()).unwrap().to_str().unwrap(), small_world());
        copy.set("scene", "bodies", Value::Int(30));
        assert_eq!(copy.run(60).runner.state_hash(), hash);
        assert!(SHIPPED_SCENES[0].copy_to(folder.path()).is_err());
    }

    #[test]
    fn the_director_leads_the_crowd_from_quest_to_quest_alike_on_any_number_of_threads() {
        let hashes = [1, 2, 3, 8].map(|threads| {
            let mut scene = open(
                "director",
                Options { threads, players: Some(60), map: "empty".into(), ..small_world() },
            );
            let Value::Int(won @ 2..) = scene.run(160).get("director", "won") else {
                panic!("{:?}", scene.said())
            };
            let world = scene.game.snapshot().unwrap();
            assert_eq!((world.players.len() as i64, world.map.quests.len()), (60 + 20 * won, 1));
            assert!(world.map.walls.count() as i64 >= 36 * won);
            world.world_hash
        });
        assert_eq!(hashes, [hashes[0]; 4]);
    }

    #[test]
    fn the_director_gives_up_a_quest_that_too_few_reach() {
        let mut scene = open("director", small_world());
        scene.set("director", "share", Value::Float(2.0));
        scene.set("director", "patience", Value::Int(30));
        assert_eq!(
            [scene.run(40).get("director", "lost"), scene.get("game", "players")],
            [1, 180].map(Value::Int)
        );
    }

    /// Real aborts depend on how the threads happen to interleave, so the test plays the window and reports its own.
    #[test]
    fn the_tuner_takes_locks_while_aborts_are_many_and_transactions_while_they_are_few() {
        let map = crate::services::formats::load_map(&small_world()).unwrap().map;
        let mut world = Server::new(small_world(), map.into()).unwrap().snapshot();
        let (game, scene, mut registry) =
            (GameLink::to_window(world.clone().into()), load("tuner").unwrap(), Registry::built_in());
        registry.register(game.kind());
        let mut runner = Runner::open(
            &scene.description,
            Settings { registry, assets: scene.files, ..Settings::default() },
        )
        .unwrap();
        let mut switches = Vec::new();
        for frame in 1..700 {
            let aborts = if (200..320).contains(&frame) && world.options.sync == "stm" { 50 } else { 1 };
            let counters =
                Counters { actions: 1000, aborts_by_cause: [aborts, 0, 0, 0, 0], ..Counters::default() };
            world.frame = frame;
            for steer in
                game.exchange(&world.clone().into(), &[FrameStats { counters, ..FrameStats::default() }])
            {
                let Steer::Change(Change::Switch(switch)) = steer else { panic!("{steer:?}") };
                switch.apply_to(&mut world.options);
                switches.push((frame / 100, world.options.sync.clone()));
            }
            runner.step();
        }
        let switches: Vec<_> = switches.iter().map(|(hundreds, name)| (*hundreds, name.as_str())).collect();
        assert!(matches!(switches[..], [(0, "stm"), (2, "locks"), (3 | 4, "stm")]), "{switches:?}");
    }

    #[test]
    fn the_tuner_steers_a_world_of_its_own() {
        let mut scene = open("tuner", small_world());
        assert_eq!(scene.run(5).game.snapshot().unwrap().options.sync, "stm");
        scene.set("tuner", "limit", Value::Float(-1.0));
        assert_eq!(scene.run(35).game.snapshot().unwrap().options.sync, "locks");
    }
}
