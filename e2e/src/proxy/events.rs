//! Passing on the events of one watch, which a test may hold back or end.

use std::sync::Arc;

use bytes::{Bytes, BytesMut};
use futures::stream;
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Frame, Incoming};
use tokio::sync::watch;

use super::{
    fault::Fault,
    progress::Cursor,
    reply::{self, Body},
    state::State,
};
use crate::net::BoxError;

pub(super) struct EventStream {
    state: Arc<State>,
    cursor: Arc<Cursor>,
    expiry: watch::Receiver<()>,
    has_expired: bool,
    /// Only whole events are passed on, so that the proxy can put in one of its own.
    partial: BytesMut,
}

impl EventStream {
    /// Begins when the watch is asked for, so that an expiry also ends a watch that the server has yet to answer.
    pub(super) fn new(state: Arc<State>, cursor: Arc<Cursor>) -> Self {
        let expiry = state.expiry.subscribe();
        Self { state, cursor, expiry, has_expired: false, partial: BytesMut::new() }
    }

    /// The body for the client, from the one that the server sends.
    pub(super) fn relay(self, upstream: Incoming) -> Body {
        let frames = stream::try_unfold((self, upstream), |(mut events, mut upstream)| async {
            let chunk = events.next(&mut upstream).await;
            if !matches!(chunk, Ok(Some(_))) {
                events.state.progress.interrupt(&events.cursor);
            }
            Ok(chunk?.map(|chunk| (Frame::data(chunk), (events, upstream))))
        });
        StreamBody::new(frames).boxed_unsync()
    }

    /// `None` once the watch has ended.
    async fn next(&mut self, upstream: &mut Incoming) -> Result<Option<Bytes>, BoxError> {
        if self.has_expired {
            return Ok(None);
        }
        let mut expiry = self.expiry.clone();
        tokio::select! {
            biased;
            Ok(()) = expiry.changed() => {
                self.has_expired = true;
                Ok(Some(reply::expired()))
            }
            events = self.next_from_server(upstream) => events,
        }
    }

    async fn next_from_server(&mut self, upstream: &mut Incoming) -> Result<Option<Bytes>, BoxError> {
        while let Some(frame) = upstream.frame().await {
            self.partial.extend_from_slice(&frame?.into_data().unwrap_or_default());
            let Some(end) = self.partial.iter().rposition(|byte| *byte == b'\n') else { continue };
            for rule in self.state.rules.strike(&self.cursor.request, |fault| matches!(fault, Fault::Hold)) {
                rule.lifted.cancelled().await;
            }
            let events = self.partial.split_to(end + 1).freeze();
            self.state.progress.deliver(&self.cursor, events.clone());
            return self.state.renamed(events).map(Some);
        }
        Ok(None)
    }
}
