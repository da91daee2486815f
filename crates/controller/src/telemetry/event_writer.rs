//! Storing one Event on the control plane. kube-runtime's recorder does not serve, since it folds Events whatever their
//! text, and would repeat them after a restart.

use jiff::Timestamp;
use k8s_openapi::api::core::v1 as core;
use serde_json::{Value, json};
use vitals_client::{Body, Error, Resource, Returning};
use vitals_core::{
    InvolvedObject, Kind, Name,
    json::digest_of,
    notice::{Event, Reason},
};

use crate::leader::Writer;

/// How much of its object's name an Event's name begins with.
const LONGEST_STEM: usize = 200;

/// Whether Events with this reason have the type Normal. All others are Warnings.
pub(super) fn is_normal(reason: Reason) -> bool {
    matches!(reason, Reason::Reevaluated | Reason::PlacementRecovered)
}

/// Creates the Event with this `message`. If it exists, a transition raises its count, and anything else has been told
/// already.
pub(super) async fn write(writer: &Writer, event: &Event, message: &str) -> Result<(), Error> {
    let events = Resource::known(Kind::new("v1", "Event"));
    let name = name_of(event);
    let path = events.object_path(&name);
    let now = format!("{:.0}", Timestamp::now());
    match writer.client.find::<core::Event>(&path).await? {
        None => {
            let body = Body::Create(new_event(event, &name, message, &now));
            writer.write(&events.collection_path(&name.namespace), body, Returning::Metadata).await?;
        }
        Some(stored) if event.is_transition => {
            let count = stored.count.unwrap_or(1).saturating_add(1);
            let repeat = json!({"count": count, "lastTimestamp": now, "message": message});
            writer.write(&path, Body::MergePatch(repeat), Returning::Metadata).await?;
        }
        Some(_) => {}
    }
    Ok(())
}

fn reason_of(event: &Event) -> String {
    format!("{:?}", event.notice.reason)
}

/// An Event's name comes from what it says, so that a new process finds the one that the last process wrote.
fn name_of(event: &Event) -> Name {
    let object = &event.object.reference.name;
    let allowed = object.name.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-');
    let stem: String = allowed.take(LONGEST_STEM).collect();
    let stem = match stem.trim_matches('-') {
        "" => "vitals".into(),
        stem => stem.to_lowercase(),
    };
    let digest = digest_of(&(&event.object.uid, &reason_of(event), event.notice.identity));
    let namespace = if object.namespace.is_empty() { "default" } else { &object.namespace };
    Name::new(namespace, &format!("{stem}.{digest:016x}"))
}

fn new_event(event: &Event, name: &Name, message: &str, now: &str) -> Value {
    let InvolvedObject { reference, uid } = &event.object;
    json!({
        "apiVersion": "v1",
        "kind": "Event",
        "metadata": {"name": name.name},
        "involvedObject": {
            "apiVersion": reference.kind.api_version(),
            "kind": reference.kind.name(),
            "namespace": reference.name.namespace,
            "name": reference.name.name,
            "uid": uid,
        },
        "type": if is_normal(event.notice.reason) { "Normal" } else { "Warning" },
        "reason": reason_of(event),
        "message": message,
        "source": {"component": "vitals"},
        "reportingComponent": "vitals",
        "count": 1,
        "firstTimestamp": now,
        "lastTimestamp": now,
    })
}
