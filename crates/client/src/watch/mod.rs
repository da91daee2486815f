//! Watching the objects of a kind, with kube-runtime's `watcher`.
//!
//! The watcher pages through the list, decodes events, and knows the version to resume from. But it tells nothing of a
//! reconnection, so it is given no connection of its own, and its requests come back here to be sent. That is where
//! pages are sized, pauses are made, and a server that returns is checked.
//!
//! ```text
//!            requests                      requests
//! watcher  ----------->  run: Watch  ---------------->  the API server
//!          <-----------              <----------------
//!    |        bodies                        bodies
//!    |
//!    '---- events ---->  progress: Progress ---- Change ---->  the caller
//! ```

mod change;
mod object;
mod progress;
mod run;
mod watcher;

pub use change::Change;
pub(crate) use run::Watch;
