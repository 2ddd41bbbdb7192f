//! The world's ways in and out: files, pictures, saves, the network and scenes.

pub mod formats;
pub mod net;
pub mod persist;
pub mod picture;
pub mod scene;
pub mod script;
