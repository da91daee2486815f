//! The clock is paused in these tests, so none of them waits.

use std::{future::pending, sync::Arc, time::Duration};

use bytes::Bytes;
use futures::{StreamExt, stream};
use tokio::time::{Instant, sleep};

use crate::{
    Error,
    body::{Chunks, collect},
    traffic::{LARGE_REPLY, LEAST_PROGRESS, Traffic},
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
    Ok(collect(traffic.clone().follow(body, PATIENCE)).await?.len())
}

/// How long it takes to give up on a request that is never answered.
async fn time_to_give_up(traffic: &Traffic) -> Duration {
    let began = Instant::now();
    let result: Result<(), _> = traffic.unless_silent(began, PATIENCE, pending()).await;
    assert_eq!(result, Err(Error::timed_out(PATIENCE)));
    began.elapsed()
}

#[tokio::test(start_paused = true)]
async fn a_reply_may_take_any_time_while_it_keeps_arriving() {
    assert_eq!(length(&Arc::default(), arriving(100, LEAST_PROGRESS / 2)).await, Ok(50 * LEAST_PROGRESS));
}

#[tokio::test(start_paused = true)]
async fn a_trickle_is_given_up_even_after_a_large_start() {
    for large_parts in [0_u8, 2] {
        let began = Instant::now();
        let body = arriving(large_parts.into(), LARGE_REPLY).chain(arriving(100, 1)).boxed();
        assert_eq!(length(&Arc::default(), body).await, Err(Error::timed_out(PATIENCE)));
        assert_eq!(began.elapsed(), SECOND * u32::from(large_parts) + PATIENCE);
    }
}

#[tokio::test(start_paused = true)]
async fn large_replies_that_share_a_link_make_progress_together() {
    let traffic = Arc::default();
    let share = LEAST_PROGRESS / 8;
    let read = |_| length(&traffic, arriving(1, LARGE_REPLY).chain(arriving(20, share)).boxed());
    let lengths = futures::future::try_join_all((0..8).map(read)).await;
    assert_eq!(lengths, Ok(vec![LARGE_REPLY + 20 * share; 8]));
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
    let small_replies = async {
        for _ in 0..20 {
            assert_eq!(length(&traffic, arriving(1, LEAST_PROGRESS)).await, Ok(LEAST_PROGRESS));
        }
    };
    let ((), waited) = tokio::join!(small_replies, time_to_give_up(&traffic));
    assert_eq!(waited, PATIENCE);
}
