//! The specs and the members' statuses, as JSON text. They share a vocabulary and differ in their choices and digests.

use std::fmt::Write;

use fastrand::Rng;

use super::{
    container::container,
    deployment,
    plan::{Content, Use, Workload},
    timestamps::random_time,
    words::word,
};

const BASE64: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
/// One member object in this many starts out failing.
const FAILING: u32 = 50;

fn base64(out: &mut String, bytes: usize, random: &mut Rng) {
    out.extend((0..bytes / 4 * 4).map(|_| char::from(BASE64[random.usize(..BASE64.len())])));
}

/// Writes the fields that follow `metadata`, each with its leading comma.
pub(super) fn body(out: &mut String, workload: &Workload<'_>) {
    let random = &mut workload.random(Use::Spec, 0);
    match workload.family.content {
        Content::Varied | Content::Padded(_) => {
            out.push_str(r#","spec":{"#);
            if let Content::Padded(bytes) = workload.family.content {
                out.push_str(r#""bundle":""#);
                base64(out, bytes, random);
                out.push_str(r#"","#);
            }
            container(out, workload);
            _ = write!(out, r#","serviceAccountName":"{}"}}"#, workload.word());
        }
        Content::Deployment => deployment::body(out, workload),
        Content::Settings => {
            out.push_str(r#","spec":{"settings":["#);
            for number in 0..30 {
                _ = write!(out, r#"{{"name":"OPTION_{number:02}","value":"{:032x}"}},"#, random.u128(..));
            }
            out.pop();
            out.push_str("]}");
        }
        Content::Data(bytes) if workload.family.kind == "Secret" => {
            out.push_str(r#","data":{"content":""#);
            base64(out, bytes, random);
            out.push_str(r#""},"type":"Opaque""#);
        }
        Content::Data(bytes) => {
            out.push_str(r#","data":{"content":""#);
            let end = out.len() + bytes;
            while out.len() < end {
                _ = write!(out, r"{}.{}.limit = {}\n", word(random), word(random), random.u32(..));
            }
            out.push_str(r#""}"#);
        }
    }
}

/// What `managedFields` says of [`body`].
pub(super) fn body_fields(content: Content) -> &'static str {
    match content {
        Content::Varied | Content::Padded(_) => concat!(
            r#""f:spec":{".":{},"f:env":{},"f:image":{},"f:ports":{},"f:readinessProbe":{},"f:resources":{},"#,
            r#""f:serviceAccountName":{}}"#
        ),
        Content::Deployment => deployment::FIELDS,
        Content::Settings => r#""f:spec":{".":{},"f:settings":{}}"#,
        Content::Data(_) => r#""f:data":{".":{},"f:content":{}}"#,
    }
}

/// A member object's status, with this `ready` or else its first. At 0 it is failing.
pub(super) fn member_status(workload: &Workload<'_>, cluster: usize, ready: Option<u64>) -> Option<String> {
    match workload.family.content {
        Content::Varied | Content::Padded(_) => {}
        Content::Settings => return Some(format!(r#"{{"ready":{}}}"#, ready.unwrap_or(1))),
        Content::Deployment => return Some(deployment::status(workload, ready.unwrap_or(deployment::REPLICAS))),
        Content::Data(_) => return None,
    }
    let random = &mut workload.random(Use::Status, cluster);
    let failing = random.u32(..FAILING) == 0;
    let count = random.u64(1..10);
    let ready = ready.unwrap_or(if failing { 0 } else { count });
    let holds = if ready > 0 { "True" } else { "False" };
    let reason = if ready > 0 { "Succeeded" } else { "Failed" };
    let name = workload.word();
    let revision = workload.random(Use::Spec, 1).u32(..);
    let mut out = String::with_capacity(600);
    out.push_str(r#"{"conditions":["#);
    for (condition, holds, reason, message) in [
        ("Synced", "True", "Applied", format_args!("Applied revision {revision:08x} of {name}")),
        ("Available", holds, reason, format_args!("{ready} instances of {name} answer")),
        (
            "Ready",
            holds,
            reason,
            format_args!("Checked from node-{:06x} in {} ms", random.u32(..1 << 24), random.u8(..)),
        ),
    ] {
        _ = write!(out, r#"{{"lastTransitionTime":"{}","#, random_time(random));
        _ = write!(out, r#""message":"{message}","reason":"{reason}","status":"{holds}","type":"{condition}"}},"#);
    }
    out.pop();
    _ = write!(out, r#"],"observedGeneration":1,"ready":{ready}}}"#);
    Some(out)
}
