//! The SynQuake paper: the world, its rules, and the server that runs them in parallel.
//! It opens no file or socket, and draws nothing.

pub mod balance;
pub mod config;
pub mod edit;
pub mod game;
pub mod probe;
pub mod server;
pub mod sync;
pub mod world;
