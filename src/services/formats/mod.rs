//! The files that users bring and take away. Each format is described where it is read.

mod action_file;
mod build;
mod built_in;
mod command_line;
mod config_file;
mod dump;
mod fault;
mod folders;
mod machine_file;
mod map;
mod output;
pub mod private;
mod quest_file;
mod scen;
mod stats_file;
mod text;
mod toml_text;
mod trace;

pub use action_file::load_actions;
pub use build::BUILD;
pub use built_in::{BUILT_IN_MAPS, BuiltInMap};
pub use command_line::{command_line, option_columns, option_values};
pub use config_file::{ConfigEntry, read_config, read_sweep};
pub use dump::write_dump;
pub use fault::{Fault, Parsed, quoted};
pub use folders::Folders;
pub use machine_file::{load_machine, machine_text};
pub use map::native::{keys as native_map_keys, read as read_native_map, write as native_text};
pub use map::{
    DEFAULT_CELL_SIZE, DEFAULT_THRESHOLD, Import, Loaded, MapFile, MapFormat, check_input_name, load_map,
    load_quests, picture_of, read_map, write_map,
};
pub use output::{
    STANDARD_OUTPUT, check_writable, folder_of, open_for_locking, write_atomically, write_atomically_with,
};
pub use scen::{Journey, read_journeys};
pub use stats_file::{StatsFormat, StatsWriter, csv_cell, write_stats};
pub use text::{decode as decode_text, line_at, read_bytes, read_text, stray_mark, without_comment};
pub use toml_text::{parse_toml, toml_fault};
pub use trace::write_trace;
