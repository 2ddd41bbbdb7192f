//! The built program, run as a user or a script would run it.

mod bad_input;
mod cdml;
mod config;
mod install;
mod lab;
mod lessons;
mod limits;
mod manual;
mod maps;
mod network;
mod nodes;
mod outputs;
mod race;
mod report;
mod sandbox;
mod saves;
mod scenes;
mod schedule;
mod schedulers;
#[cfg(unix)]
mod signals;
#[cfg(unix)]
mod terminal;
