//! The container that a workload runs, as JSON text.

use std::fmt::Write;

use super::{
    plan::{Use, Workload},
    words::word,
};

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
    let port = random.u32(8000..9000);
    let cpu = random.u32(1..20) * 50;
    let memory = random.u32(1..16) * 64;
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
