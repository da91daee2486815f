//! The clock is paused in these tests, so none of them waits.

use std::{future::pending, sync::Arc, time::Duration};

use bytes::Bytes;
use futures::{StreamExt, stream};
use tokio::time::{Instant, sleep};

use crate::client::{
    Error,
    connection::{Chunks, collect},
    traffic::{LARGE_REPLY, Traffic},
};

const SECOND: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(3);

/// A body of which one part arrives each second.
fn arriving(parts: usize, bytes_each: usize) -> Chunks {
    let part = move |_| async move {
        sleep(SECOND).await;
        Ok(Bytes::from(vec![b'x'; bytes_each]))
    };
    stream::iter(0..parts).then(part).boxed()
}

async fn length(traffic: &Arc<Traffic>, body: Chunks) -> Result<usize, Error> {
    Ok(collect(traffic.clone().follow(body, Some(PATIENCE))).await?.len())
}

/// How long it takes to give up on a request that is never answered.
async fn time_to_give_up(traffic: &Traffic) -> Duration {
    let began = Instant::now();
    let result: Result<(), _> = traffic.unless_silent(Some(PATIENCE), pending()).await;
    assert_eq!(result, Err(Error::timed_out(PATIENCE)));
    began.elapsed()
}

#[tokio::test(start_paused = true)]
async fn a_reply_may_take_any_time_while_it_keeps_arriving() {
    assert_eq!(length(&Arc::default(), arriving(100, 1)).await, Ok(100));
}

#[tokio::test(start_paused = true)]
async fn a_server_that_hangs_before_or_in_a_reply_is_given_up_after_the_patience() {
    let traffic = Arc::default();
    assert_eq!(time_to_give_up(&traffic).await, PATIENCE);

    let began = Instant::now();
    let stalling = arriving(5, LARGE_REPLY).chain(stream::pending()).boxed();
    assert_eq!(length(&traffic, stalling).await, Err(Error::timed_out(PATIENCE)));
    assert_eq!(began.elapsed(), 5 * SECOND + PATIENCE);
    assert_eq!(time_to_give_up(&traffic).await, PATIENCE, "earlier traffic is no excuse");
}

#[tokio::test(start_paused = true)]
async fn a_reply_may_wait_behind_a_large_one_until_that_has_arrived() {
    let traffic = Arc::default();
    let (large, waited) = tokio::join!(length(&traffic, arriving(20, LARGE_REPLY)), time_to_give_up(&traffic));
    assert_eq!(large, Ok(20 * LARGE_REPLY));
    assert_eq!(waited, 20 * SECOND + PATIENCE);
}

#[tokio::test(start_paused = true)]
async fn small_replies_do_not_excuse_one_that_hangs() {
    let traffic = Arc::default();
    let (small, waited) = tokio::join!(length(&traffic, arriving(20, 100)), time_to_give_up(&traffic));
    assert_eq!(small, Ok(2000));
    assert_eq!(waited, PATIENCE);
}
