//! What a proxy's handle shares with the tasks that serve its connections.

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::watch;

use super::{fault::Rules, progress::Progress, request::Request};
use crate::net::BoxError;

pub(super) struct State {
    /// The URL that requests are passed on to.
    pub(super) upstream: String,
    pub(super) renaming: Option<Renaming>,
    pub(super) rules: Rules,
    /// Every request so far, oldest first.
    pub(super) record: Mutex<Vec<Request>>,
    pub(super) progress: Progress,
    pub(super) network: watch::Sender<Network>,
    /// Each change of it ends the open watches with 410 Gone.
    pub(super) expiry: watch::Sender<()>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Network {
    Up,
    Cut,
    Silent,
}

/// Text to replace in replies.
pub(super) struct Renaming {
    pub(super) from: String,
    pub(super) to: String,
}

impl State {
    pub(super) fn new(upstream: &str, renaming: Option<Renaming>) -> Self {
        Self {
            upstream: upstream.to_owned(),
            renaming,
            rules: Rules::default(),
            record: Mutex::default(),
            progress: Progress::default(),
            network: watch::Sender::new(Network::Up),
            expiry: watch::Sender::new(()),
        }
    }

    /// Notes the status of the reply to a recorded request, unless the record has been emptied since.
    pub(super) fn note_reply(&self, request: &Request, code: u16) {
        let mut record = self.record.lock();
        let is_same = |recorded: &&mut Request| recorded.at == request.at && recorded.uri == request.uri;
        if let Some(recorded) = record.iter_mut().rfind(is_same) {
            recorded.code = Some(code);
        }
    }

    /// A reply as the client is to get it.
    pub(super) fn renamed(&self, reply: Bytes) -> Result<Bytes, BoxError> {
        let Some(Renaming { from, to }) = &self.renaming else { return Ok(reply) };
        Ok(str::from_utf8(&reply)?.replace(from, to).into())
    }
}
