use super::*;
use crate::{Change, Scope};

/// What a watch has reported, in words.
pub(super) struct Reports(Arc<Mutex<Vec<String>>>);

pub(super) const LIST: [&str; 4] = ["Served", "Listing", "Listed a", "Synced 1"];

impl Reports {
    pub(super) fn of(client: &Client, scope: Scope) -> Self {
        let (client, reports) = (client.clone(), Arc::<Mutex<Vec<String>>>::default());
        let told = reports.clone();
        let report = move |change: Change<'_>| {
            told.lock().push(match change {
                Change::Listing => "Listing".into(),
                Change::Served(_) => "Served".into(),
                Change::Listed(seen) => format!("Listed {}", seen.name.name),
                Change::Synced(present) => format!("Synced {}", present.len()),
                Change::Updated(seen) => format!("Updated {}", seen.name.name),
                Change::Deleted(seen) => format!("Deleted {}", seen.name.name),
                Change::Failed(error) => format!("Failed {error}"),
                Change::Resumed => "Resumed".into(),
            });
        };
        tokio::spawn(async move { client.watch(&widget(), &scope, report).await });
        Self(reports)
    }

    /// Takes the reports up to the first that starts with `last`, without repeats.
    pub(super) async fn until(&self, last: &str) -> Vec<String> {
        let position = || self.0.lock().iter().position(|report| report.starts_with(last));
        eventually(last, || position().is_some()).await;
        let end = position().unwrap();
        let mut reports: Vec<_> = self.0.lock().drain(..=end).collect();
        reports.dedup();
        reports
    }
}

async fn synced() -> (Fake, Reports) {
    let fake = Fake::start().await;
    let reports = Reports::of(&fake.client(), Scope::default());
    assert_eq!(reports.until("Synced").await, LIST);
    fake.state().version = 11;
    fake.send(Ok(event("MODIFIED", &object("a", 11)))).await;
    assert_eq!(reports.until("Updated").await, ["Updated a"]);
    (fake, reports)
}

#[tokio::test]
async fn a_reset_resumes_from_the_last_version_with_no_failure_and_no_list() {
    let (fake, reports) = synced().await;
    fake.reset().await;
    fake.send(Ok(event("DELETED", &object("a", 12)))).await;
    assert_eq!(reports.until("Deleted").await, ["Served", "Deleted a"]);
    assert_eq!(fake.asked("resourceVersion"), ["10", "11"]);
}

#[tokio::test]
async fn after_an_outage_what_was_missed_comes_before_resumed() {
    for newest in [13, 99] {
        let (fake, reports) = synced().await;
        fake.state().failure = Some(StatusCode::SERVICE_UNAVAILABLE);
        fake.reset().await;
        assert_eq!(reports.until("Failed").await, ["Failed Service Unavailable (HTTP 503)"]);
        fake.state().missed = vec![event("ADDED", &object("b", 12)), event("DELETED", &object("a", 13))];
        fake.state().version = newest;
        fake.state().failure = None;
        reports.until("Served").await;
        assert_eq!(reports.until("Resumed").await, ["Updated b", "Deleted a", "Resumed"]);
    }
}

#[tokio::test]
async fn a_watch_that_expired_during_an_outage_is_listed_and_never_resumed() {
    let (fake, reports) = synced().await;
    fake.state().missed = vec![event("ERROR", &json!({"code": 410}))];
    fake.send(Ok(event("ERROR", &json!({"code": 500, "message": "etcd is away"})))).await;
    fake.state().watch = None;
    let expected = ["Failed etcd is away (HTTP 500)", "Served", "Listing", "Served", "Listed a", "Synced 1"];
    assert_eq!(reports.until("Synced").await, expected);
}

#[tokio::test]
async fn a_server_that_went_back_in_time_is_listed_again() {
    let (fake, reports) = synced().await;
    fake.state().version = 9;
    fake.reset().await;
    assert_eq!(reports.until("Synced").await, ["Listing", "Served", "Listed a", "Synced 1"]);
}

#[tokio::test]
async fn a_version_that_is_no_longer_served_fails_and_is_listed_when_it_is_back() {
    let (fake, reports) = synced().await;
    fake.state().failure = Some(StatusCode::NOT_FOUND);
    fake.state().watch = None;
    assert_eq!(reports.until("Failed").await, [format!("Failed the server does not serve {}", widget())]);
    fake.state().failure = None;
    assert!(reports.until("Synced").await.ends_with(&LIST.map(String::from)));
}

#[tokio::test]
async fn an_event_that_does_not_parse_is_neither_lost_nor_quoted() {
    let (fake, reports) = synced().await;
    fake.send(Ok("{\"type\":\"s3cret\",\"object\":{}}\n".into())).await;
    let reports = reports.until("Synced").await;
    assert_eq!(reports[0], "Failed the server sent a list or an event that does not parse");
    assert_eq!(reports[1..], LIST);
}

#[tokio::test]
async fn one_bad_item_does_not_fail_a_list() {
    let fake = Fake::start().await;
    fake.state().items.insert(0, json!({"metadata": {"name": 7}}).to_string());
    assert_eq!(Reports::of(&fake.client(), Scope::default()).until("Synced").await, LIST);
}

#[tokio::test]
async fn metadata_alone_is_asked_for_in_the_list_and_the_watch() {
    let fake = Fake::start().await;
    let _reports = Reports::of(&fake.client(), Scope { metadata_only: true, labels: "a=b".into(), ..Scope::default() });
    eventually("a watch", || fake.state().watch.is_some()).await;
    let forms: Vec<_> =
        fake.asked("accept").iter().map(|accept| accept.split(';').nth(1).unwrap().to_owned()).collect();
    assert_eq!(forms, ["as=PartialObjectMetadataList", "as=PartialObjectMetadata"]);
    assert_eq!(fake.asked("labelSelector"), ["a=b", "a=b"]);
}
