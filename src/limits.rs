//! Every limit on what the program accepts. `docs/limits.md` lists them for users.

use std::ops::RangeInclusive;
use std::time::Duration;

/// Cells along one side of a map.
pub const MAP_SIDE_CELLS: u32 = 4096;
/// World units along one side of a map: a coordinate is stored in 16 bits.
pub const MAP_SIDE_UNITS: u32 = 65_536;
/// World units along one side of a cell.
pub const CELL_SIZE: u32 = 256;
/// Characters in a map's name.
pub const MAP_NAME_CHARS: usize = 200;
/// Quests on a map, over all time.
pub const QUESTS: usize = 256;
/// A map's quests times its cells. A flow field takes a byte for each cell.
pub const QUEST_CELLS: u64 = 1 << 29;
/// Waypoints on one quest's path.
pub const WAYPOINTS: usize = 64;
/// The last frame that an option or a quest may name. JSON readers keep integers exact up to here.
pub const FRAMES: u64 = 1 << 53;
/// Bytes in a map's file.
pub const MAP_FILE_BYTES: u64 = 128 << 20;
/// Lines and values in a native map's file, and objects and lists in Tiled's JSON.
pub const MAP_FILE_ITEMS: usize = 500_000;
/// Elements in Tiled's XML: enough for two layers of 1024 x 1024 `<tile>`s.
pub const TILED_ELEMENTS: usize = 2_200_000;
/// Tile layers in a Tiled map.
pub const TILED_LAYERS: usize = 1000;
/// Groups round a layer of a Tiled map.
pub const TILED_GROUP_DEPTH: usize = 32;
/// Bytes that a picture may unpack to: the largest map, at 8 bytes a pixel, and room to decode it.
pub const PICTURE_BYTES: u64 = 192 << 20;
/// Bytes in a Moving AI scenario file.
pub const SCEN_FILE_BYTES: u64 = 16 << 20;
/// Cells across a brush.
pub const BRUSH_CELLS: u32 = 128;
/// Bytes of edits kept for undoing. Past it the oldest are forgotten.
pub const UNDO_BYTES: usize = 256 << 20;
/// Packs of agents that the pipelines put on a map, however large.
pub const PACKS: usize = 256;
/// Crates that they put on it.
pub const CRATES: usize = 4000;
/// Bytes in a quest file or in a ROS map's YAML.
pub const SMALL_FILE_BYTES: u64 = 256 << 10;

/// Pixels along one side of an exported picture.
pub const PICTURE_SIDE: u32 = 16_384;
/// Frames in an animation.
pub const ANIMATION_FRAMES: u32 = 1000;
/// Frames that a trace outlines: the last of a run.
pub const TRACE_FRAMES: usize = 10_000;
/// Actions that a trace shows one by one.
pub const TRACE_ACTIONS: u64 = 1_000_000;

/// Runs in one sweep, and so its shards too.
pub const SWEEP_RUNS: u64 = 100_000;
/// Repeats of one combination.
pub const SWEEP_REPEATS: u64 = 1000;
/// Values of one option in a sweep.
pub const SWEEP_VALUES: usize = 1000;
/// Plots of one figure in a sweep's report. The tables hold the rest.
pub const SWEEP_PLOTS: usize = 100;
/// Bytes in an experiment's journal.
pub const JOURNAL_BYTES: u64 = 1 << 30;
/// Nanoseconds that a forecast may be told a cache-line transfer takes.
pub const TRANSFER_NS: u32 = 100_000;

/// Bytes in the window's settings file.
pub const SETTINGS_BYTES: u64 = 1 << 20;

/// Characters in a lesson's title.
pub const LESSON_TITLE_CHARS: usize = 200;
/// Characters in a lesson's text, and in its thing to try.
pub const LESSON_TEXT_CHARS: usize = 20_000;
/// Frames a second that a lesson may ask for.
pub const LESSON_SPEED: u32 = 1000;
/// Steps in a lesson, and lessons in a course.
pub const LESSON_STEPS: usize = 100;
/// Frames for which the players of a step may settle.
pub const LESSON_FRAMES: u64 = 2000;
/// Bytes in a hand-in.
pub const HAND_IN_BYTES: u64 = 8 << 20;
/// Threads in the stepper.
pub const STEPPED_THREADS: usize = 4;
/// Steps of one schedule, after which the explorer calls it a livelock.
pub const SCHEDULE_STEPS: usize = 20_000;

/// Slots in the ring of the lesson on bit fields.
pub const RING_SLOTS: u32 = 4096;

/// Players in a world.
pub const PLAYERS: u32 = 1_000_000;
/// Apples in a world.
pub const APPLES: u32 = 1_000_000;
/// Guards that one person has deployed.
pub const GUARDS_EACH: usize = 16;
/// Orders that may wait for their frames, from whoever plays at the server's window.
pub const SEAT_ORDERS: usize = 4;
/// Worker threads.
pub const THREADS: usize = 64;
/// Views that a scheduler passes on at a time.
pub const BATCH: u32 = 4096;
/// Levels of the areanode tree below its root.
pub const TREE_DEPTH: u32 = 16;
/// Rounds of extra arithmetic in one action.
pub const PHYSICS_ROUNDS: u32 = 1_000_000;

/// Bytes of flow fields kept for quests that are not active.
pub const IDLE_FLOW_FIELD_BYTES: usize = 128 << 20;
/// Conflicts that one worker records in one frame. The rest are counted.
pub const RECORDED_CONFLICTS: usize = 4096;
/// Frames that can be rewound to.
pub const HISTORY_FRAMES: usize = 600;
/// Bytes of past worlds kept for rewinding.
pub const HISTORY_BYTES: usize = 128 << 20;
/// Frames of statistics that the window keeps.
pub const LIVE_STATS_FRAMES: usize = 20_000;
/// Recorded actions that the window keeps for a trace.
pub const LIVE_TRACE_ACTIONS: usize = 100_000;

/// Ticks a second.
pub const TICK_RATE: u32 = 1000;
/// Clients that a server may be told to take, and robots in one swarm.
pub const CLIENTS: usize = 16_384;
/// Connections that have yet to log in.
pub const LOGGING_IN: usize = 512;
/// The memory that a stored password's hash may ask for. New ones take 19 MiB.
pub const PASSWORD_HASH_BYTES: u32 = 256 << 20;
/// Addresses whose connections and failures are being counted.
pub const ADDRESSES: usize = 65_536;
/// How long a client may take to log in, or to answer a ping.
pub const LOGIN_TIME: Duration = Duration::from_secs(15);
/// A client gives up on a server after one such span, or two, without a message.
pub const SERVER_SILENCE: Duration = Duration::from_secs(6);
/// Milliseconds of added delay, and of jitter. A ping must still come back in time.
pub const LAG_MS: u64 = 1500;
/// Between new connections from one address, after a burst of twice what it may have open.
pub const CONNECTION_INTERVAL: Duration = Duration::from_millis(100);
// A rate is so many at once, and then one more in each interval.
/// Wrong names, passwords and tokens from one address.
pub const FAILED_LOGINS: (u32, Duration) = (10, Duration::from_secs(6));
/// New accounts from one address.
pub const REGISTRATIONS: (u32, Duration) = (64, Duration::from_secs(60));
/// Connections that are turned away with a reason, and not just closed.
pub const EXPLAINED_REFUSALS: (u32, Duration) = (64, Duration::from_millis(50));
/// One client's questions, flights and posts.
pub const QUESTIONS: (u32, Duration) = (20, Duration::from_millis(200));
/// One client's posts.
pub const RADIO: (u32, Duration) = (5, Duration::from_secs(1));
/// Messages that a client may send in a second, besides two for each tick.
pub const SPARE_MESSAGES: u32 = 60;
/// Seconds' worth of those that may come at once, as they do after a stall.
pub const BURST_SECONDS: u32 = 5;
/// Bytes in a client's message.
pub const CLIENT_MESSAGE_BYTES: usize = 1 << 10;
/// Bytes in a server's message.
pub const SERVER_MESSAGE_BYTES: usize = 32 << 10;
/// Bytes of walls as they are sent: the largest map, if it does not compress at all.
pub const PACKED_WALLS_BYTES: usize = 3 << 20;
/// Bytes that the system is asked to buffer for one client.
pub const SOCKET_BYTES: u32 = 32 << 10;
/// Bytes waiting for a client, past which its views are skipped.
pub const VIEW_BACKLOG_BYTES: usize = 8 << 10;
/// Bytes waiting for a client, past which it is dropped.
pub const OUTPUT_BYTES: usize = 48 << 10;
/// One client's orders that wait for their ticks.
pub const WAITING_ORDERS: usize = 8;
/// Flights that wait for the planner. Others wait to get in.
pub const WAITING_FLIGHTS: usize = 4;
/// People who enter the world in one tick. The rest wait for the next.
pub const ARRIVALS_IN_A_TICK: usize = 256;
/// Clients who get rankings or diagnostics in one tick. The rest wait for the next.
pub const ANSWERS_IN_A_TICK: usize = 128;
/// Arrivals and posts that wait for a tick, and entries that wait for the disk.
pub const MAIL: usize = 4096;
/// Accounts of one world.
pub const ACCOUNTS: usize = 10_000;
/// Bytes in a world's file of accounts.
pub const ACCOUNTS_FILE_BYTES: u64 = 512 << 20;
/// Bytes in the file of known servers.
pub const KNOWN_SERVERS_BYTES: u64 = 4 << 20;
/// Characters in an account's name.
pub const NAME_CHARS: usize = 16;
/// Characters in a password.
pub const PASSWORD_CHARS: RangeInclusive<usize> = 8..=128;
/// Characters in a post on the radio.
pub const RADIO_CHARS: usize = 200;
/// Characters in any text of a message.
pub const TEXT_CHARS: usize = 400;
/// Posts that the radio keeps, and the news.
pub const POSTS: usize = 100;
/// Attacks in an account's history.
pub const ATTACKS: usize = 50;
/// Places that the rankings show.
pub const RANKED: u32 = 15;
/// Lines in a client's log, and in the host's.
pub const LOG_LINES: usize = 200;

/// Frames between two checkpoints. Recovery replays up to so many.
pub const CHECKPOINT_FRAMES: u64 = 1_000_000;
/// Bytes of the action log that may wait for the disk. Past that, a checkpoint takes the log's place.
pub const LOG_BACKLOG_BYTES: usize = 32 << 20;
/// Bytes in one file of a saved world.
pub const SAVE_FILE_BYTES: u64 = 128 << 20;
/// Pauses, writes and syncs that the Persistence panel keeps.
pub const SAVE_SPANS: usize = 600;
/// Objects in a schedule of the checkpoint exercise.
pub const EXERCISE_OBJECTS: u32 = 12;
/// The last tick that such a schedule may name, and its longest period.
pub const EXERCISE_TICKS: u32 = 1000;
/// Ticks that writing one of its objects may take.
pub const EXERCISE_WRITE_TICKS: u32 = 100;
/// Updates in it.
pub const EXERCISE_UPDATES: usize = 1000;

/// Bytes in a scene's file, and in any file that it uses.
pub const SCENE_FILE_BYTES: u64 = 32 << 20;
/// Elements, comments and runs of text in a scene's file.
pub const SCENE_FILE_NODES: u32 = 2_000_000;
/// Equals signs in one tag of it.
pub const SCENE_TAG_ATTRIBUTES: usize = 200;
/// Bytes in all the files that a scene uses.
pub const SCENE_ASSET_BYTES: usize = 256 << 20;
/// Files and folders that a search by name or type looks at.
pub const SCENE_FOLDER_ENTRIES: usize = 20_000;
/// Steps in one simulated second.
pub const SCENE_RATE: u64 = 10_000;
/// Changes that a scene may have waiting for the window's world.
pub const SCENE_GAME_BACKLOG: usize = 1000;
/// Players that one message adds.
pub const SCENE_NEWCOMERS: usize = 10_000;
/// Lines of a scene's output that the window keeps.
pub const SCENE_OUTPUT_LINES: usize = 500;

/// Bytes in a script's file.
pub const SCRIPT_FILE_BYTES: usize = 512 << 10;
/// Steps of Rhai in one call of a hook.
pub const SCRIPT_STEPS: u64 = 5_000_000;
/// The same in one action of a strategy's script, apart from its waits.
pub const ACTION_STEPS: u64 = 1_000_000;
/// What a balancer's script gets for each player, besides the steps of a call.
pub const BALANCER_STEPS_PER_PLAYER: u64 = 1000;
/// Rounds of a script's own spin loop, while no other thread can run, that count as a deadlock.
pub const SPIN_ROUNDS: usize = 1000;
/// The shared numbers that a strategy's script may use in a frame.
pub const SHARED_NUMBERS: usize = 100_000;
/// Seconds that one call may take. Only steps that each copy large values come near it.
pub const SCRIPT_SECONDS: u64 = 10;
/// Calls within calls.
pub const SCRIPT_CALL_DEPTH: usize = 64;
/// Blocks within each other. The expressions in them take from the same count.
pub const SCRIPT_NESTING: usize = 64;
/// Bytes of text in one of a script's values.
pub const SCRIPT_TEXT_BYTES: usize = 1 << 20;
/// Items of arrays in one of its values, and again of maps.
pub const SCRIPT_ITEMS: usize = 100_000;
/// Bytes that one call may hold at once, in all its values together.
pub const SCRIPT_CALL_BYTES: usize = 64 << 20;
/// Bytes that one script keeps in `this`.
pub const SCRIPT_STATE_BYTES: usize = 4 << 20;
/// The same for all the scripts of a node.
pub const SCRIPTS_STATE_BYTES: usize = 256 << 20;

/// Entities in a scene.
pub const SCENE_ENTITIES: usize = 100_000;
/// Aspects in a scene.
pub const SCENE_ASPECTS: usize = 300_000;
/// Variables in a scene.
pub const SCENE_VARIABLES: usize = 2_000_000;
/// Variables of one entity.
pub const ENTITY_VARIABLES: usize = 256;
/// Bytes in the name of an entity, a variable, a topic or a timer.
pub const SCENE_NAME_BYTES: usize = 200;
/// Bytes in one value.
pub const SCENE_VALUE_BYTES: usize = 256 << 10;
/// Levels of lists and maps in one value.
pub const SCENE_VALUE_DEPTH: usize = 16;
/// Bytes of texts, lists and maps in all of a scene's variables.
pub const SCENE_HEAP_BYTES: usize = 256 << 20;
/// Bytes that one aspect may write, create and publish in one step.
pub const SCENE_EFFECT_BYTES: usize = 16 << 20;
/// Messages in one step.
pub const SCENE_MESSAGES: usize = 200_000;
/// Timers, watches and subscriptions of one aspect.
pub const ASPECT_BINDINGS: usize = 100_000;
/// Characters that an aspect may say at once. The rest is cut off.
pub const SCENE_SAID_CHARS: usize = 2000;
/// Notices that wait to be shown. The rest are counted.
pub const SCENE_NOTICES: usize = 1000;
/// The size of any number that physics or graphics is given.
pub const SCENE_MAGNITUDE: f64 = 1e6;
/// Nodes in a scene, the host included: a set of them is 32 bits.
pub const NODES: usize = 32;
/// Bytes in one message between nodes.
pub const NODE_MESSAGE_BYTES: usize = 256 << 20;
/// The least and the most strength that a node may declare.
pub const NODE_STRENGTH: (f64, f64) = (0.001, 1000.0);
/// Seconds that a scene may be told to wait for a silent node.
pub const NODE_PATIENCE_SECONDS: u64 = 86_400;
/// Scenes that one node serves at once.
pub const NODE_SCENES: usize = 8;
/// The least and the most bytes in the nodes' shared secret.
pub const NODE_SECRET_BYTES: (usize, usize) = (16, 4096);
/// The shortest and the longest step of a scene.
pub const STEP_SECONDS: (f64, f64) = (0.0001, 10.0);

// Workloads
pub const SUB_ACTIONS: usize = 16;
/// In world units, for each of them.
pub const REACH_OR_SIGHT: u32 = 255;
pub const SKEW: u32 = 10;
