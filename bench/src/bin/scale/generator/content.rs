//! The specs and the members' statuses, as JSON text. They share a vocabulary and differ in their choices and digests.

use std::fmt::Write;

use fastrand::Rng;

use super::{
    deployment,
    plan::{Content, Use, Workload},
};

pub(super) const WORDS: [&str; 32] = [
    "accounts", "audit", "billing", "cache", "cart", "catalog", "checkout", "delivery", "export", "feed", "fraud",
    "gateway", "identity", "images", "indexer", "invoices", "ledger", "mailer", "metrics", "notify", "orders",
    "payments", "pricing", "profile", "queue", "ranking", "reports", "reviews", "search", "session", "stock", "tax",
];
const BASE64: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
/// One member object in this many starts out failing.
const FAILING: u32 = 50;

fn word(random: &mut Rng) -> &'static str {
    WORDS[random.usize(..WORDS.len())]
}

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

/// The image that a workload runs.
pub(super) fn image(workload: &Workload<'_>) -> String {
    let random = &mut workload.random(Use::Spec, 2);
    let repository = format!("registry.example.com/{}/{}", word(random), workload.word());
    let tag = format!("1.{}.{}", random.u8(..40), random.u8(..10));
    format!("{repository}:{tag}@sha256:{:032x}{:032x}", random.u128(..), random.u128(..))
}

/// Writes the fields of a container, but for its name.
pub(super) fn container(out: &mut String, workload: &Workload<'_>) {
    let random = &mut workload.random(Use::Spec, 0);
    out.push_str(r#""env":["#);
    for _ in 0..random.u32(12..22) {
        let subject = word(random);
        _ = write!(out, r#"{{"name":"{subject}_"#);
        _ = match random.u8(..6) {
            0 | 1 => write!(out, r#"url","value":"https://{subject}.{}.svc.cluster.local:8443"#, word(random)),
            2 => write!(out, r#"timeout_seconds","value":"{}"#, random.u32(1..600)),
            3 => write!(out, r#"{}_enabled","value":"{}"#, word(random), random.bool()),
            4 => write!(out, r#"topic","value":"{}.{}.v{}"#, word(random), word(random), random.u8(1..5)),
            _ => write!(out, r#"client_id","value":"{:032x}"#, random.u128(..)),
        };
        out.push_str(r#""},"#);
    }
    out.pop();
    let (port, cpu, memory) = (random.u32(8000..9000), random.u32(1..20) * 50, random.u32(1..16) * 64);
    _ = write!(
        out,
        concat!(
            r#"],"image":"{image}","#,
            r#""ports":[{{"containerPort":{port},"name":"http","protocol":"TCP"}}],"#,
            r#""readinessProbe":{{"failureThreshold":3,"httpGet":{{"path":"/readyz","port":{port}}},"#,
            r#""periodSeconds":10}},"resources":{{"limits":{{"memory":"{memory}Mi"}},"#,
            r#""requests":{{"cpu":"{cpu}m","memory":"{memory}Mi"}}}}"#
        ),
        image = image(workload),
        port = port,
        cpu = cpu,
        memory = memory,
    );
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
    let (failing, count) = (random.u32(..FAILING) == 0, random.u64(1..10));
    let ready = ready.unwrap_or(if failing { 0 } else { count });
    let (holds, reason) = if ready > 0 { ("True", "Succeeded") } else { ("False", "Failed") };
    let (name, revision) = (workload.word(), workload.random(Use::Spec, 1).u32(..));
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
        let (day, hour, minute, second) = (random.u8(10..29), random.u8(..24), random.u8(..60), random.u8(..60));
        _ = write!(out, r#"{{"lastTransitionTime":"2025-06-{day}T{hour:02}:{minute:02}:{second:02}Z","#);
        _ = write!(out, r#""message":"{message}","reason":"{reason}","status":"{holds}","type":"{condition}"}},"#);
    }
    out.pop();
    _ = write!(out, r#"],"observedGeneration":1,"ready":{ready}}}"#);
    Some(out)
}
