//! `synquake scene list` and `scene copy`: the built-in scenes, as a start for one's own.

use crate::app::cli::arguments::{JSON, json_switch, path_operand};
use crate::app::cli::terminal;
use crate::error::{Error, Result};
use crate::services::scene::{SHIPPED_SCENES, ShippedScene};
use clap::{Arg, ArgMatches, Command};
use serde_json::{Value, json};
use std::path::PathBuf;

pub fn commands() -> [Command; 2] {
    let copy = Command::new("copy")
        .about("Writes a built-in scene's files to a folder, for editing")
        .arg(Arg::new("name").value_name("NAME").required(true).help("A built-in scene"))
        .arg(path_operand("folder", "DIR", "The folder, which is made if need be"));
    [Command::new("list").about("Lists the built-in scenes").arg(json_switch()), copy]
}

pub fn list(matches: &ArgMatches) -> Result<()> {
    let scenes = SHIPPED_SCENES.iter().map(|scene| json!({ "name": scene.name, "summary": scene.summary }));
    let lines = SHIPPED_SCENES.iter().map(|scene| format!("{:12}{}", scene.name, scene.summary));
    terminal::print_result(
        matches.get_flag(JSON),
        || json!({ "scenes": scenes.collect::<Value>() }),
        || lines.collect(),
    )
}

pub fn copy(matches: &ArgMatches) -> Result<()> {
    let name = matches.get_one::<String>("name").expect("the parser requires it");
    let unknown =
        || Error::unknown_name("built-in scene", name, SHIPPED_SCENES.iter().map(|scene| scene.name));
    let scene = ShippedScene::named(&name.to_lowercase()).ok_or_else(unknown)?;
    let path = scene.copy_to(matches.get_one::<PathBuf>("folder").expect("the parser requires it"))?;
    terminal::print(&terminal::printable(&path.to_string_lossy()))
}
