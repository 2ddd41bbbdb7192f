//! What stands for `window.rs` in a build without the window.

use super::job::Job;
use crate::error::{Error, Result};

pub fn open(_: Job) -> Result<()> {
    Err(Error::refused("this build has no window. `synquake run` works without one"))
}

#[cfg(feature = "game")]
pub fn serve(_: Job, _: super::hosting::Hosting) -> Result<()> {
    Err(Error::refused("this build has no window. Leave out --window"))
}

#[cfg(feature = "game")]
pub fn join(_: super::network::Joining) -> Result<()> {
    Err(Error::refused("this build has no window. `synquake join --text` works without one"))
}
