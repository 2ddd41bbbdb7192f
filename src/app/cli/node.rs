//! `synquake node`: offers this machine to scenes.

use super::arguments::{option, path_option, switch};
use crate::error::Result;
use crate::services::scene::Offer;
use clap::{Arg, ArgMatches, Command, value_parser};

pub const SECRET: &str = "secret";

pub fn command() -> Command {
    Command::new("node")
        .about("Offers this machine to scenes")
        .arg(
            option(
                "listen",
                "ENDPOINT",
                "HOST:PORT; port 0 picks one. Any address but loopback needs --secret",
            )
            .default_value("127.0.0.1:7447"),
        )
        .arg(option("name", "NAME", "What scenes call it [default: its endpoint]"))
        .args(shared_arguments())
        .arg(switch("with-parent", "Reads its secret from standard input, and ends when that does"))
        .after_help("A scene uses it with: synquake scene run pile --connect 127.0.0.1:7447")
}

/// The process that runs a scene is a node too, and takes these as well.
pub fn shared_arguments() -> [Arg; 3] {
    [
        path_option(
            SECRET,
            "FILE",
            "A file with the secret that the scene and its nodes share. It turns on TLS",
        ),
        option(
            "can",
            "KINDS",
            "The kinds of aspect that this process may be given, such as physics,script [default: all]",
        )
        .value_delimiter(','),
        option("strength", "N", "How much load this process takes, compared with others [default: 1]")
            .value_parser(value_parser!(f64)),
    ]
}

pub fn offer(matches: &ArgMatches, name: &str) -> Offer {
    let usual = Offer::named(name);
    Offer {
        strength: matches.get_one("strength").copied().unwrap_or(usual.strength),
        kinds: matches.get_many::<String>("can").map(|kinds| kinds.map(|kind| kind.trim().into()).collect()),
        ..usual
    }
}

#[cfg(not(feature = "cluster"))]
pub fn run(_: &ArgMatches) -> Result<()> {
    Err(crate::services::scene::Cluster::missing_from_build())
}

#[cfg(feature = "cluster")]
pub fn run(matches: &ArgMatches) -> Result<()> {
    use super::{interrupt, terminal};
    use crate::services::scene::{LISTENING, Node, Registry, Secret};
    use std::path::PathBuf;

    let is_child = matches.get_flag("with-parent");
    let secret = match matches.get_one::<PathBuf>(SECRET) {
        _ if is_child => {
            let line =
                std::io::stdin().lines().next().and_then(|line| line.ok()).filter(|line| !line.is_empty());
            Some(Secret::of_text(
                &line.ok_or_else(|| crate::error::Error::refused("no secret came from the parent"))?,
            )?)
        }
        path => path.map(|path| Secret::read(path)).transpose()?,
    };
    let node = Node::listen(
        matches.get_one::<String>("listen").expect("it has a default"),
        secret,
        offer(matches, matches.get_one::<String>("name").map_or("", String::as_str)),
        Registry::built_in(),
        move |line| {
            if !is_child {
                terminal::say(&terminal::printable(&line));
            }
        },
    )?;
    if !is_child {
        interrupt::listen();
    }
    terminal::print(&format!("{LISTENING}{}", node.address))?;
    if is_child {
        drop(std::io::copy(&mut std::io::stdin(), &mut std::io::sink()));
        // There is no one left to take leave of.
        std::process::exit(0);
    }
    while !interrupt::requested() {
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    Ok(())
}
