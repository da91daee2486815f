//! kube-runtime's watcher, set up to hand its requests over in place of sending them.

use std::ops::Range;

use futures::{Stream, TryStreamExt};
use http::{Request, Response, Uri};
use http_body_util::StreamBody;
use hyper::body::Frame;
use kube::runtime::watcher::{self, Event};
use tokio::sync::{mpsc, oneshot};
use tower::BoxError;

use super::object::WatchedObject;
use crate::{
    body::Chunks,
    resource::{Resource, Scope},
};

/// The server ends a watch after a random time in this range, so that watches which began together do not end together.
const TIMEOUT_SECONDS: Range<u32> = 300..600;

pub(super) type WatcherEvent = watcher::Result<Event<WatchedObject>>;

/// The watcher's request for a page of the list, or for a watch. It gives no event until it has the reply.
pub(super) struct WatcherRequest {
    pub(super) uri: Uri,
    /// Where to send the body of the reply.
    pub(super) reply: oneshot::Sender<Chunks>,
}

/// The events of a watcher for the objects in `scope`, which sends its requests to `requests`.
pub(super) fn events(
    resource: &Resource,
    scope: &Scope,
    requests: mpsc::UnboundedSender<WatcherRequest>,
) -> impl Stream<Item = WatcherEvent> + use<> {
    let config = watcher::Config {
        label_selector: non_empty(scope.labels.clone()),
        field_selector: non_empty(scope.field_selector()),
        timeout: Some(fastrand::u32(TIMEOUT_SECONDS)),
        // Whoever sends the request for a page adds the limit.
        page_size: None,
        ..watcher::Config::default()
    };
    let api = kube::Api::namespaced_with(handing_over(requests), &scope.namespace, resource);
    watcher::watcher(api, config)
}

/// A client that has no connection. It hands each request over, and answers it with the body that comes back.
fn handing_over(requests: mpsc::UnboundedSender<WatcherRequest>) -> kube::Client {
    let service = tower::service_fn(move |request: Request<kube::client::Body>| {
        let (reply, body) = oneshot::channel();
        let sent = requests.send(WatcherRequest { uri: request.uri().clone(), reply });
        async {
            sent.map_err(|_| "the watch has ended")?;
            let frames = body.await?.map_ok(Frame::data);
            Ok::<_, BoxError>(Response::new(StreamBody::new(frames)))
        }
    });
    kube::Client::new(service, "")
}

fn non_empty(selector: String) -> Option<String> {
    if selector.is_empty() { None } else { Some(selector) }
}
