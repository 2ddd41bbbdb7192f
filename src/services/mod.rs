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

/// Without Rhai no script is compiled, and the server refuses options that name one.
#[cfg(not(feature = "game"))]
pub mod script {
    pub fn attach(_: &mut crate::engine::config::Options) -> crate::error::Result<()> {
        Ok(())
    }
}
