//! The world's ways in and out: files, pictures, saves, the network and scenes.

pub mod formats;
#[cfg(feature = "game")]
pub mod net;
pub mod persist;
pub mod picture;
#[cfg(feature = "game")]
pub mod scene;
#[cfg(feature = "game")]
pub mod script;
