use bytes::Bytes;
use futures::StreamExt;

use super::{watches::Reports, *};
use crate::{
    Error, Resource, Scope,
    api_server::ANSWER_WITHIN,
    body::{chunks, collect},
};

/// The lengths of the pages that are asked for, which a list and a watch must agree on.
async fn limits(sizes: &[(usize, usize)]) -> Vec<String> {
    let fake = Fake::start().await;
    let sizes = sizes.iter().flat_map(|(count, bytes)| std::iter::repeat_n(*bytes, *count));
    let item = |(name, bytes)| format!(r#"{{"metadata":{{"name":"{name}"}},"data":"{}"}}"#, "x".repeat(bytes));
    fake.state().items = sizes.enumerate().map(item).collect();
    let (count, mut names) = (fake.state().items.len(), Vec::new());
    let each = |seen: crate::RawObject<'_>| names.push(seen.name.name.parse::<usize>().unwrap());
    fake.client().list(&Resource::known(widget()), &Scope::default(), each).await.unwrap();
    assert!(names.into_iter().eq(0..count));

    let limits = fake.asked("limit");
    fake.state().asked.clear();
    let reports = Reports::of(&fake.client(), Scope::default()).until("Synced").await;
    assert_eq!(reports.last(), Some(&format!("Synced {count}")));
    assert_eq!(fake.asked("limit"), limits);
    limits
}

#[tokio::test]
async fn pages_follow_the_size_of_their_items() {
    assert_eq!(limits(&[(1000, 100)]).await, ["8", "64", "500", "500"]);
    assert_eq!(limits(&[(16, 500_000)]).await, ["8", "2", "2", "2", "2"]);
}

#[tokio::test]
async fn a_page_that_turns_out_huge_is_asked_for_again_in_parts() {
    assert_eq!(limits(&[(8, 100), (20, 500_000)]).await, ["8", "64", "8", "2", "2", "2", "2", "2", "2"]);
}

#[tokio::test(start_paused = true)]
async fn a_reply_times_out_only_when_it_stops_arriving() {
    let arriving_every = |pause: Duration| {
        let parts = futures::stream::iter(0..100).then(move |_| async move {
            tokio::time::sleep(pause).await;
            Ok::<_, io::Error>(Bytes::from("x"))
        });
        let mut body = Some(Body::from_stream(parts));
        let server =
            tower::service_fn(move |_| std::future::ready(http::Response::builder().body(body.take().unwrap())));
        async move {
            let reply = kube::Client::new(server, "").send(http::Request::new(Vec::new().into())).await.unwrap();
            collect(chunks(reply.into_body(), ANSWER_WITHIN)).await.map(|body| body.len())
        }
    };
    assert_eq!(arriving_every(ANSWER_WITHIN / 2).await, Ok(100));
    assert_eq!(arriving_every(ANSWER_WITHIN * 2).await, Err(Error::timed_out(ANSWER_WITHIN)));
}

#[tokio::test]
async fn a_kind_is_found_in_whichever_version_has_it() {
    let client = Fake::start().await.client();
    for (version, kind, served) in
        [("example.com/v2", "Widget", true), ("example.com/v1", "Gadget", false), ("example.org/v1", "Widget", false)]
    {
        assert_eq!(client.serves_any_version(&Kind::new(version, kind)).await, Ok(served), "{version} {kind}");
    }
}
