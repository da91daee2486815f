//! The body of a reply, as a stream that fails when it stops arriving.

use std::time::Duration;

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use http_body_util::BodyExt;
use tokio::time::timeout;

use crate::error::Error;

/// The body of a reply, still arriving.
pub(crate) type Chunks = BoxStream<'static, Result<Bytes, Error>>;

/// Streams `body`. The stream fails after a silence of `longest_gap`, however long the body takes in all.
pub(crate) fn chunks(body: kube::client::Body, longest_gap: Duration) -> Chunks {
    let chunks = futures::stream::try_unfold(body, move |mut body| async move {
        let next = timeout(longest_gap, body.frame()).await.map_err(|_| Error::timed_out(longest_gap))?;
        let Some(frame) = next else { return Ok(None) };
        // A frame of trailers has no data.
        let chunk = frame?.into_data().unwrap_or_default();
        Ok(Some((chunk, body)))
    });
    chunks.boxed()
}

/// Waits for the whole body.
pub(crate) async fn collect(chunks: Chunks) -> Result<Bytes, Error> {
    let chunks: Vec<Bytes> = chunks.try_collect().await?;
    match chunks.as_slice() {
        [only] => Ok(only.clone()),
        all => Ok(all.concat().into()),
    }
}
