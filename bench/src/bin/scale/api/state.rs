//! What all the servers share: the objects, the count of requests, and the faults that a scenario has set.

use std::{
    convert::Infallible,
    sync::{Arc, OnceLock},
    time::Duration,
};

use bytes::Bytes;
use futures::{Stream, StreamExt};
use http_body_util::{BodyExt, Full, StreamBody, combinators::UnsyncBoxBody};
use hyper::body::Frame;
use parking_lot::Mutex;
use tokio::sync::watch;

use super::{link::Link, tally::Tally};
use crate::generator::{Generator, Role, Table};

pub(super) type Body = UnsyncBoxBody<Bytes, Infallible>;

pub(crate) struct Api {
    pub(crate) generator: Generator,
    pub(crate) tally: Mutex<Tally>,
    /// How long each write of a status takes.
    pub(crate) write_delay: Mutex<Duration>,
    /// The resource whose writes hang, as they do behind a dead admission webhook.
    pub(crate) hung: watch::Sender<Option<&'static str>>,
    /// The member that is down. Its connections break, and it closes each new one.
    pub(crate) down: watch::Sender<Option<usize>>,
    pub(super) link: OnceLock<Arc<Link>>,
}

impl Api {
    pub(crate) fn new(generator: Generator) -> Self {
        Self {
            generator,
            tally: Mutex::default(),
            write_delay: Mutex::default(),
            hung: watch::Sender::new(None),
            down: watch::Sender::new(None),
            link: OnceLock::new(),
        }
    }

    /// Has all later connections share one link of this speed.
    pub(crate) fn throttle(&self, bits_per_second: u32) {
        self.link.get_or_init(|| Arc::new(Link::new(None, bits_per_second)));
    }

    /// The same for one member's connections alone. Each read of one of its objects is then counted.
    pub(crate) fn throttle_member(&self, member: usize, bits_per_second: u32) {
        self.link.get_or_init(|| Arc::new(Link::new(Some(member), bits_per_second)));
    }

    /// Whether `table` holds the workloads of the throttled member.
    pub(super) fn is_throttled(&self, table: &Arc<Table>) -> bool {
        let Some(member) = self.link.get().and_then(|link| link.member) else { return false };
        table.resource.role == Role::Member
            && self.generator.tables(Some(member)).iter().any(|known| Arc::ptr_eq(known, table))
    }

    /// A body whose bytes are counted.
    pub(super) fn whole(&self, text: String) -> Body {
        self.tally.lock().bytes += text.len();
        Full::from(text).boxed_unsync()
    }

    /// A body whose bytes are counted as they are sent.
    pub(super) fn streamed(self: &Arc<Self>, chunks: impl Stream<Item = String> + Send + 'static) -> Body {
        let api = self.clone();
        let frames = chunks.map(move |chunk| {
            api.tally.lock().bytes += chunk.len();
            Ok(Frame::data(Bytes::from(chunk)))
        });
        StreamBody::new(frames).boxed_unsync()
    }
}
