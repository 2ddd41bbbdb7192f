//! `synquake join`: playing on a server, in a window or in a terminal.

use super::arguments::{option, path_option, switch};
use super::network;
use super::network::Joining;
use crate::error::Result;
use crate::services::net;
use crate::services::net::Secret;
use clap::{ArgMatches, Command};
use std::path::PathBuf;

pub fn command() -> Command {
    let name = |name: &str| net::check_name(name).map(|()| name.to_owned());
    Command::new("join")
        .about("Plays on a server, in a window or in this terminal")
        .arg(switch("text", "Plays in this terminal, by single keys"))
        .arg(option("name", "NAME", "The account's name").value_parser(name))
        .arg(
            path_option(
                "password-file",
                "FILE",
                "Takes the password from this file's first line, and does not ask for it",
            )
            .requires("name"),
        )
        .arg(switch("register", "Makes the account, if there is none of that name"))
        .arg(switch("guest", "Plays without an account").conflicts_with_all(["name", "register", "token"]))
        .arg(option("token", "TOKEN", "Becomes the admin, by the token that the server printed"))
        .args(network::of_clients())
}

pub fn run(matches: &ArgMatches) -> Result<()> {
    let password = matches.get_one::<PathBuf>("password-file").map(|path| net::read_password(path));
    let joining = Joining {
        address: network::given(matches, network::SERVER),
        is_guest: matches.get_flag("guest"),
        name: matches.get_one("name").cloned(),
        password: password.transpose()?,
        registers: matches.get_flag("register"),
        admin_token: matches.get_one("token").cloned().map(Secret),
        trust: network::trust(matches),
        lag: network::lag(matches),
    };
    if matches.get_flag("text") { super::text::play(&joining) } else { super::window::join(joining) }
}
