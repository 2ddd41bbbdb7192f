//! The field's algorithms. Each is written against the public [`plugin`](crate::plugin) API alone, as a user's would be.

mod aria;
mod block_stm;
mod norec;
mod tictoc;
mod wound_wait;

pub use aria::Aria;
pub use block_stm::BlockStm;
pub use norec::NoRec;
pub use tictoc::TicToc;
pub use wound_wait::WoundWait;
