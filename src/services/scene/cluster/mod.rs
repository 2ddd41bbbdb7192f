//! A scene over several processes, joined by zenoh.
//!
//! The process that opened the scene is the host. It runs the director, and aspects like any other node.
//! In each step it sends every node one message with the news, runs its own aspect set meanwhile, and gets one
//! message back with that node's effects. Nodes talk only to the host, as in the paper.

mod children;
mod demand;
mod endpoint;
mod host;
mod link;
mod node;
mod secret;
mod visit;
mod wire;

pub use host::Host;
pub use node::Node;
pub use secret::Secret;

/// A node prints this and its address once it is ready.
pub const LISTENING: &str = "listening on ";

#[cfg(test)]
mod tests;
