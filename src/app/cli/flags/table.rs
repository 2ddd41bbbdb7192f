//! Every flag, once: its help, and what it sets.

use super::Flag;
use crate::app::cli::arguments::JSON_HELP;
use crate::engine::balance::balancers;
use crate::engine::config::{
    BUILT_IN_MACHINES, CheckpointAlgorithm, Choice, Contention, Granularity, Hits, Movement, Preset,
    Protocol, Range, Role, Scheduler, Skew,
};
use crate::engine::config::{Parameter, intern};
use crate::engine::server;
use crate::engine::sync::strategies;
use crate::engine::world::Scenario;
use crate::error::Error;
use crate::limits;
use crate::services::formats::{BUILT_IN_MAPS, StatsFormat, load_actions, load_machine};
use crate::services::picture::{Format, Overlay, Theme};

pub fn all() -> Vec<Flag> {
    let groups = [
        ("World", world()),
        ("Workload", workload()),
        ("Imported maps", import()),
        ("Threads and synchronisation", parallel()),
        ("Transactions", transactions()),
        ("Parameters of strategies and balancers", parameters()),
        ("Running and checking", running()),
        ("Saving", saving()),
        (super::OUTPUT, output()),
    ];
    groups
        .into_iter()
        .flat_map(|(heading, flags)| flags.into_iter().map(move |flag| Flag { heading, ..flag }))
        .collect()
}

fn workload() -> Vec<Flag> {
    const FAR: std::ops::RangeInclusive<u32> = 0..=limits::REACH_OR_SIGHT;
    vec![
        Flag::new(
            "workload",
            "NAME",
            "A preset of the rules below. Other flags win over it",
            |job, given| Preset::read("workload", &given.word()).map(|preset| job.options.workload = preset),
        )
        .choice::<Preset>(),
        Flag::new(
            "actions",
            "LIST",
            "Each action's sub-actions: move,move,attack; or 6:move=50,eat=30,look=20; or an action file [default: bots]",
            |job, given| load_actions(&given.name()?).map(|actions| job.options.actions = Some(actions)),
        ),
        Flag::new("movement", "NAME", "How players choose their way [default: bots]", |job, given| {
            Movement::read("movement", &given.word()).map(|movement| job.options.movement = Some(movement))
        })
        .choice::<Movement>(),
        Flag::new("speed", "LEAST-MOST", "World units in a move, up to 255 [default: 8-32]", |job, given| {
            given.name()?.parse().map(|speed| job.options.speed = Some(speed)).map_err(Error::refused)
        }),
        Flag::new(
            "reach",
            "N",
            "How far round itself a player eats and attacks [default: 8]",
            |job, given| given.number(FAR).map(|reach| job.options.reach = Some(reach)),
        ),
        Flag::new("sight", "N", "How far round itself a bot sees [default: 16]", |job, given| {
            given.number(FAR).map(|sight| job.options.sight = Some(sight))
        }),
        Flag::new("hits", "NAME", "Whom an eat or an attack hits [default: nearest]", |job, given| {
            Hits::read("hits", &given.word()).map(|hits| job.options.hits = Some(hits))
        })
        .choice::<Hits>(),
        Flag::new(
            "focus",
            "0-100",
            "The percentage of a bot's moves that head for its quest [default: 90]",
            |job, given| given.number(0..=100).map(|focus| job.options.focus = Some(focus)),
        ),
        Flag::new(
            "skew",
            "X",
            "Zipf's exponent for the players' choice among quests [default: 0]",
            |job, given| {
                let text = given.name()?;
                let exponent = text
                    .trim()
                    .parse::<f64>()
                    .map_err(|_| format!("skew must be a number, not `{text:.40}`"));
                exponent
                    .and_then(Skew::try_from)
                    .map(|skew| job.options.skew = Some(skew))
                    .map_err(Error::refused)
            },
        ),
        Flag::new(
            "quest-radius",
            "N",
            "In world units [default: each quest's own, and 32 in a scenario]",
            |job, given| {
                given.number(0..=u16::MAX.into()).map(|radius| job.options.quest_radius = Some(radius))
            },
        ),
        Flag::new(
            "map-size",
            "N",
            "Makes the map `paper` anew, so many world units square [default: 1024]",
            |job, given| given.number(32..=u16::MAX.into()).map(|size| job.options.map_size = Some(size)),
        ),
        Flag::new(
            "walls",
            "0-50",
            "Makes the map `paper` anew, with this percentage of wall [default: 5]",
            |job, given| given.number(0..=50).map(|share| job.options.walls = Some(share)),
        ),
    ]
}

fn world() -> Vec<Flag> {
    vec![
        Flag::new("map", "MAP", "A map's file, or a built-in map", |job, given| {
            given.name().map(|name| job.options.map = name)
        })
        .one_of(BUILT_IN_MAPS.iter().map(|map| (map.name, map.summary))),
        Flag::new(
            "quests",
            "QUESTS",
            "In place of the map's own quests, a quest file or a scenario",
            |job, given| given.name().map(|name| job.options.quests = Some(name)),
        )
        .choice::<Scenario>(),
        Flag::new(
            "phase-frames",
            "N",
            "How long each phase of `moving` or of a quest file lasts",
            |job, given| {
                given
                    .number(1..=limits::FRAMES / limits::QUESTS as u64)
                    .map(|frames| job.options.phase_frames = frames)
            },
        ),
        Flag::new(
            "players",
            "N",
            "How many players [default: 2000, or fewer on a small map]",
            |job, given| given.number(0..=limits::PLAYERS).map(|count| job.options.players = Some(count)),
        ),
        Flag::new("apples", "N", "How many apples [default: 1000, or fewer on a small map]", |job, given| {
            given.number(0..=limits::APPLES).map(|count| job.options.apples = Some(count))
        }),
        Flag::new("range", "RANGE", "How far an action reaches", |job, given| {
            given.word().parse().map(|range| job.options.range = range)
        })
        .choice::<Range>(),
        Flag::new(
            "physics",
            "off|on|N",
            "Whether walls stop anyone. A number adds that many rounds of arithmetic to each action",
            |job, given| given.word().parse().map(|physics| job.options.physics = physics),
        ),
        Flag::switch(
            "pipelines",
            "Adds packs of agents that hunt the players, and loose crates. No action meets them",
            |job, given| given.is_on().map(|on| job.options.pipelines = on),
        ),
        Flag::new(
            "depth",
            "N",
            "Levels of the areanode tree [default: leaves of about 64 units]",
            |job, given| given.number(0..=limits::TREE_DEPTH).map(|depth| job.options.depth = Some(depth)),
        ),
        Flag::new("seed", "N", "All randomness follows from this", |job, given| {
            given.number(0..=u64::MAX).map(|seed| job.options.seed = seed)
        }),
    ]
}

fn import() -> Vec<Flag> {
    vec![
        Flag::new("cell-size", "N", "World units per cell [default: the map's own, or 4]", |job, given| {
            given.number(1..=limits::CELL_SIZE).map(|size| job.options.cell_size = Some(size))
        }),
        Flag::new("layer", "NAME", "The layer of a Tiled map that holds the walls", |job, given| {
            given.name().map(|name| job.options.layer = Some(name))
        }),
        Flag::new(
            "wall-tiles",
            "LIST",
            "The tiles of that layer that are walls, such as 2,5-9 [default: all]",
            |job, given| {
                let tiles =
                    given.name()?.parse().map_err(|cause| Error::refused(format!("wall-tiles: {cause}")));
                tiles.map(|tiles| job.options.wall_tiles = Some(tiles))
            },
        ),
        Flag::new(
            "threshold",
            "N",
            "The brightness, 0 to 255, below which a picture's pixel is a wall",
            |job, given| given.number(0..=u8::MAX).map(|level| job.options.threshold = Some(level)),
        ),
        Flag::switch("invert", "Makes a picture's light pixels the walls", |job, given| {
            given.is_on().map(|on| job.options.invert = on)
        }),
    ]
}

fn parameters() -> Vec<Flag> {
    let flag = |(owner, it): (&str, &Parameter)| {
        let (name, help) =
            (intern(&format!("{owner}-{}", it.name)), format!("{} [default: {}]", it.help, it.default));
        Flag::new(name, "N", &help, |job, given| {
            job.options.parameters.set(given.flag, given.number(0..=u32::MAX)?);
            server::check_options(&job.options)
        })
    };
    server::parameters().map(flag).collect()
}

fn parallel() -> Vec<Flag> {
    vec![
        Flag::new("threads", "N", "Worker threads, one for each core unless it is given", |job, given| {
            given.number(1..=limits::THREADS).map(|count| job.options.threads = count)
        }),
        Flag::new(
            "simulate",
            "MACHINE",
            "Runs the threads as the cores of a simulated machine, or of a machine file",
            |job, given| load_machine(&given.name()?).map(|machine| job.options.simulate = machine),
        )
        .one_of(
            [("off", "Real threads, on this computer.")]
                .into_iter()
                .chain(BUILT_IN_MACHINES.map(|it| (it.0, it.1))),
        ),
        Flag::switch("pin", "Fixes each worker to a core", |job, given| {
            given.is_on().map(|on| job.options.pin = on)
        }),
        Flag::new(
            "sync",
            "NAME",
            "How an action is made atomic. Give a FILE.rhai, or a name",
            |job, given| {
                given.algorithm(Role::Strategy, strategies().iter().map(|info| info.name), &mut job.options)
            },
        )
        .one_of(strategies().iter().map(|info| (info.name, info.summary))),
        Flag::new(
            "balancer",
            "NAME",
            "How players are given to threads. Give a FILE.rhai, or a name",
            |job, given| {
                given.algorithm(Role::Balancer, balancers().iter().map(|info| info.name), &mut job.options)
            },
        )
        .one_of(balancers().iter().map(|info| (info.name, info.summary))),
        Flag::new("scheduler", "NAME", "How a frame's stages are put on the threads", |job, given| {
            given.word().parse().map(|scheduler| job.options.scheduler = scheduler)
        })
        .choice::<Scheduler>(),
        Flag::new("batch", "N", "How many views dataflow and services pass on at a time", |job, given| {
            given.number(1..=limits::BATCH).map(|views| job.options.batch = views)
        }),
    ]
}

fn transactions() -> Vec<Flag> {
    vec![
        Flag::new(
            "stm",
            "PROTOCOL",
            "When conflicts are found, and what a writer does about readers",
            |job, given| given.word().parse().map(|protocol| job.options.stm = protocol),
        )
        .choice::<Protocol>(),
        Flag::new("granularity", "UNIT", "What one ownership record guards", |job, given| {
            given.word().parse().map(|unit| job.options.granularity = unit)
        })
        .choice::<Granularity>(),
        Flag::new("contention", "NAME", "Which of two transactions gives way", |job, given| {
            given.word().parse().map(|manager| job.options.contention = manager)
        })
        .choice::<Contention>(),
        Flag::switch(
            "partial-rollback",
            "Reruns a transaction from the sub-action that a conflict touched",
            |job, given| given.is_on().map(|on| job.options.partial_rollback = on),
        ),
        Flag::switch("always-write", "Writes a player's position even when it did not move", |job, given| {
            given.is_on().map(|on| job.options.always_write = on)
        }),
    ]
}

fn running() -> Vec<Flag> {
    vec![
        Flag::new(
            "frames",
            "N",
            "Stops when the frame counter reaches this [default: 1000 for `run`; the window stays open]",
            |job, given| given.number(0..=limits::FRAMES).map(|frames| job.frames = Some(frames)),
        ),
        Flag::switch("audit", "Checks every frame against a serial replay", |job, given| {
            given.is_on().map(|on| job.options.audit = on)
        }),
        Flag::switch("explain", "Tells true sharing from false, for every wait and abort", |job, given| {
            given.is_on().map(|on| job.options.explain = on)
        }),
    ]
}

fn saving() -> Vec<Flag> {
    vec![
        Flag::new(
            "save",
            "DIR",
            "Keeps the world in this folder, which must not hold one yet",
            |job, given| given.path().map(|path| job.save = Some(path)),
        ),
        Flag::new(
            "resume",
            "DIR",
            "Goes on from the world in this folder with its options, and keeps saving",
            |job, given| given.path().map(|path| job.resume = Some(path)),
        ),
        Flag::new("checkpoint", "NAME", "How checkpoints are taken", |job, given| {
            given.word().parse().map(|algorithm| job.options.checkpoint = algorithm)
        })
        .choice::<CheckpointAlgorithm>(),
        Flag::new(
            "checkpoint-every",
            "N",
            "Frames between checkpoints [default: 100, or fewer with more than 2000 players]",
            |job, given| {
                given
                    .number(1..=limits::CHECKPOINT_FRAMES)
                    .map(|frames| job.options.checkpoint_every = Some(frames))
            },
        ),
    ]
}

fn output() -> Vec<Flag> {
    vec![
        Flag::switch("json", JSON_HELP, |job, given| {
            given.is_on().map(|on| job.json = on)
        }),
        Flag::new("stats", "FILE", "Writes a row for each frame, as .csv or .json", |job, given| {
            StatsFormat::of(job.stats.insert(given.path()?)).map(drop)
        }),
        Flag::new("dump", "FILE", "Writes the last world as JSON", |job, given| {
            given.path().map(|path| job.dump = Some(path))
        }),
        Flag::new("trace", "FILE", "Writes a Chrome trace, which Perfetto opens", |job, given| {
            given.path().map(|path| job.trace = Some(path))
        }),
        Flag::new(
            "trace-frames",
            "N",
            "How many of the last frames the trace shows action by action [default: 10]",
            |job, given| {
                given.number(0..=limits::TRACE_FRAMES as u64).map(|frames| job.trace_frames = Some(frames))
            },
        ),
        Flag::new("screenshot", "FILE", "Draws the last frame, as .png or .svg", |job, given| {
            Format::of(job.screenshot.insert(given.path()?)).map(drop)
        }),
        Flag::new("gif", "FILE", "Draws the run as an animated GIF", |job, given| {
            given.path().map(|path| job.gif = Some(path))
        }),
        Flag::new(
            "gif-frames",
            "N",
            "Pictures in the GIF, spread evenly over the run [default: 50]",
            |job, given| given.number(1..=limits::ANIMATION_FRAMES).map(|count| job.gif_frames = Some(count)),
        ),
        Flag::new(
            "size",
            "WxH",
            "The size of pictures, in pixels [default: 1515x1080, and 1000x720 for a GIF]",
            |job, given| given.text.parse().map(|size| job.size = Some(size)),
        ),
        Flag::new("view", "X,Y,W,H", "The part of the map that pictures show, in world units [default: all]", |job, given| {
given.area().map(|area| job.view = Some(area))
}),
Flag::new("overlays",
            "LIST",
            "What is drawn over the map. Either `none`, or with commas between them any of [default: leaves,threads,conflicts]",
            |job, given| given.overlays().map(|overlays| job.overlays = Some(overlays)),
        )
        .choice::<Overlay>(),
        Flag::new("theme", "dark|light", "The colours [default: dark]", |job, given| {
            let name = given.among("theme", ["dark", "light"].into_iter())?;
            job.theme = Some(if name == "dark" { Theme::Dark } else { Theme::Light });
            Ok(())
        }),
    ]
}
