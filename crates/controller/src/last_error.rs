//! Keeps a loop that retries from logging the same error each time.

use vitals_client::Error;

/// The error of the last attempt, unless that succeeded.
#[derive(Default)]
pub(crate) struct LastError(Option<Error>);

impl LastError {
    /// Notes a failed attempt, and returns whether the one before it ended otherwise.
    pub(crate) fn is_news(&mut self, error: &Error) -> bool {
        self.0.replace(error.clone()).as_ref() != Some(error)
    }

    /// Notes an attempt that has succeeded.
    pub(crate) fn clear(&mut self) {
        self.0 = None;
    }

    pub(crate) fn is_set(&self) -> bool {
        self.0.is_some()
    }
}
