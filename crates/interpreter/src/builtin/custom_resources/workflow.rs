//! Argo's Workflow.

use serde_json::Value;
use vitals_core::State;

use crate::{
    builtin::{judgement::Judgement, rules::Builtin},
    status::read,
};

pub(in crate::builtin) const KINDS: &[Builtin] =
    &[Builtin::custom_resource("argoproj.io/v1alpha1", "Workflow").with_health(|workflow| Ok(judge(workflow)))];

fn judge(workflow: &Value) -> Judgement {
    let phase = read::text(&workflow["status"]["phase"]);
    let message = read::text(&workflow["status"]["message"]);
    match phase {
        "Succeeded" => Judgement::new(State::Healthy, phase, message),
        "Failed" | "Error" => Judgement::new(State::Degraded, phase, message),
        _ if workflow["spec"]["suspend"] == true => Judgement::suspended(),
        "" => Judgement::unreported(),
        _ => Judgement::new(State::Progressing, phase, message).passing(),
    }
}
