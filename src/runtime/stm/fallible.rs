//! A transaction that can end in an error of the caller's.

use super::engine::Abort;
use super::transaction::{Stop, Transaction};

/// The [`Transaction`] of [`try_atomically`](super::try_atomically), which can also [`fail`](Self::fail). It can be passed
/// wherever a `&mut Transaction` is wanted.
pub struct Fallible<'t, 'run, 'vars, E> {
    pub(super) transaction: &'t mut Transaction<'run, 'vars>,
    pub(super) error: &'t mut Option<E>,
}

impl<E> Fallible<'_, '_, '_, E> {
    /// Undoes all that the transaction has done, and has `try_atomically` return `error`.
    pub fn fail<R>(&mut self, error: E) -> Result<R, Abort> {
        if self.transaction.stop.is_none() {
            (self.transaction.stop, *self.error) = (Some(Stop::Fail), Some(error));
        }
        Err(Abort(()))
    }

    /// As [`Transaction::or_else`]. A failure in either part ends the whole transaction.
    pub fn or_else<R>(
        &mut self,
        first: impl FnOnce(&mut Self) -> Result<R, Abort>,
        second: impl FnOnce(&mut Self) -> Result<R, Abort>,
    ) -> Result<R, Abort> {
        let start = self.transaction.begin_choice()?;
        let result = first(self);
        if self.transaction.takes_back_retry(start) { second(self) } else { result }
    }
}

impl<'run, 'vars, E> std::ops::Deref for Fallible<'_, 'run, 'vars, E> {
    type Target = Transaction<'run, 'vars>;

    fn deref(&self) -> &Self::Target {
        self.transaction
    }
}

impl<E> std::ops::DerefMut for Fallible<'_, '_, '_, E> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.transaction
    }
}
