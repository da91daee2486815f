//! The causes that an inspection can name, each with its cure.

use std::fmt;

use serde::Serialize;
use vitals_core::{Kind, Operation, json::Path, record::Count};
use vitals_interpreter::{Customization, Origin, Rule};

use super::{
    forecast::{Aggregated, Judged, NoTemplate},
    members::Gap,
};
use crate::{
    client::Resource,
    evaluate::{Failure, Rules, fields},
};

/// Why a stored result is not what a user expects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Cause {
    /// No policy propagates the template.
    NotPropagated,
    /// Its binding has no clusters.
    NotScheduled,
    /// A Work is not applied.
    NotApplied,
    /// A member object or a template is not there.
    Missing,
    /// A customization targets another `apiVersion` of the kind.
    OtherApiVersion,
    /// A script fails.
    ScriptError,
    /// A webhook gives no usable answer.
    WebhookError,
    /// A rule has changed, and nothing has evaluated the object since.
    StaleSinceEdit,
    /// Vitals has seen the edit, and has yet to get to this object.
    SweepPending,
    /// The change waits for a confirmation.
    Held,
    /// The rule is the same, and the stored result has not caught up with its inputs.
    Behind,
    /// The controller has reported that it cannot write the template's status.
    NotWritten,
    /// The template's CRD has no status subresource.
    NoStatusSubresource,
    /// The API server drops fields of the result.
    FieldsPruned,
    /// Fields of the result move by themselves.
    DoesNotSettle,
    /// A member does not answer.
    MemberUnreachable,
    /// A member cannot be read from outside.
    PullMember,
    /// The user may not read something that the answer depends on.
    Unreadable,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// One cause, as it shows on one object.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    /// What sort of thing it is.
    pub cause: Cause,
    /// The clusters that it is about; none if it is about the template.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clusters: Vec<String>,
    /// What is wrong.
    pub message: String,
    /// What to do.
    pub cure: String,
}

impl Finding {
    pub(super) fn new(cause: Cause, message: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { cause, clusters: Vec::new(), message: message.into(), cure: cure.into() }
    }

    pub(super) fn within(self, cluster: &str) -> Self {
        Self { clusters: vec![cluster.into()], ..self }
    }

    /// What keeps a member object from being judged, or is wrong with its rules.
    pub(super) fn of_member(judged: &Judged<'_>, rules: &Rules) -> Vec<Self> {
        let judgement = match &judged.outcome {
            Ok((judgement, _)) => judgement,
            Err(gap) => return vec![Self::gap(gap, judged.cluster)],
        };
        let (reflect, health) = (rules.of(Operation::InterpretStatus), rules.of(Operation::InterpretHealth));
        let found = [
            judgement.reflect_failure.as_ref().map(|failure| Self::failure(reflect, failure)),
            judgement.health_failure.as_ref().map(|failure| Self::failure(health, failure)),
            Self::moving(reflect, &judgement.moving),
        ];
        found.into_iter().flatten().map(|finding| finding.within(judged.cluster)).collect()
    }

    /// What keeps a template from showing all that its rule gives.
    pub(super) fn of_template(template: &Result<Aggregated<'_>, NoTemplate>, rules: &Rules) -> Vec<Self> {
        let rule = rules.of(Operation::AggregateStatus);
        let found = match template {
            Ok(Aggregated { outcome: Ok(computed), resource, .. }) => {
                let unretained = computed.unretained.then(|| Self::unretained(resource));
                let found =
                    [unretained, Self::pruned(resource, &computed.pruned), Self::moving(rule, &computed.moving)];
                return found.into_iter().flatten().collect();
            }
            Ok(Aggregated { outcome: Err(failure), .. }) => Self::failure(rule, failure),
            Err(NoTemplate::Gone) => Self::new(
                Cause::Missing,
                "the template that the binding schedules is deleted, or was created anew",
                "wait for Karmada to remove or renew the binding",
            ),
            Err(NoTemplate::Unreadable(cause)) => Self::new(
                Cause::Unreadable,
                format!("the template cannot be read: {cause}"),
                "use an account that may get and list this kind",
            ),
        };
        vec![found]
    }

    fn gap(gap: &Gap, cluster: &str) -> Self {
        let finding = match gap {
            Gap::Pull { agent: Some(true) } => Self::new(
                Cause::PullMember,
                "a Pull member cannot be read from here; its vitals agent keeps the stored results current",
                "none is needed",
            ),
            Gap::Pull { agent } => Self::new(
                Cause::PullMember,
                if agent.is_some() {
                    "a Pull member cannot be read from here, and with no vitals agent in it, no edit reaches its results"
                } else {
                    "a Pull member cannot be read from here, and an edit reaches its results only through a vitals agent"
                },
                format!("run `vitals agent --cluster-name={cluster}` in it"),
            ),
            Gap::Unreachable(cause) => Self::new(
                Cause::MemberUnreachable,
                format!("the member cannot be read, so its stored results stand: {cause}"),
                "check the Cluster's apiEndpoint and Secret, and that this machine can reach the member",
            ),
            Gap::Forbidden(cause) => Self::new(
                Cause::Unreadable,
                format!("the member's credentials cannot be read, so its stored results stand: {cause}"),
                "use an account that may list Clusters and get their Secrets",
            ),
            Gap::Missing => Self::new(
                Cause::Missing,
                "the Work is applied, but the member has no object that came from it",
                "find out what deleted or replaced it; any change to the template makes Karmada apply it again",
            ),
        };
        finding.within(cluster)
    }

    fn failure(rule: &Rule, failure: &Failure) -> Self {
        let (cause, cure) = match rule {
            Rule::Webhook(_) => (Cause::WebhookError, "check the webhook's log, and that this machine can reach it"),
            Rule::Script(_) => (Cause::ScriptError, "correct the script; `vitals interpret` runs it on one object"),
            Rule::Builtin(_) | Rule::Default => {
                (Cause::ScriptError, "correct the object, or give its kind a customization")
            }
        };
        Self::new(cause, failure.to_string(), cure)
    }

    fn moving(rule: &Rule, paths: &[Path]) -> Option<Self> {
        (!paths.is_empty() && rule.origin().is_some()).then(|| {
            Self::new(
                Cause::DoesNotSettle,
                format!("{rule} gives another value for {} each time it runs", fields(paths)),
                "compute it from the members alone: not from the clock, the stored status or metadata.generation",
            )
        })
    }

    fn pruned(resource: &Resource, paths: &[Path]) -> Option<Self> {
        (!paths.is_empty()).then(|| {
            Self::new(
                Cause::FieldsPruned,
                format!("{resource} has no field {} in its schema, so the API server drops it", fields(paths)),
                if resource.kind.group().contains('.') {
                    "add the field to the CRD on the control plane, or leave it out of the script"
                } else {
                    "leave it out of the script, since the schema of this kind is Kubernetes' own"
                },
            )
        })
    }

    fn unretained(resource: &Resource) -> Self {
        Self::new(
            Cause::NoStatusSubresource,
            format!("{resource} has no status subresource, and with no Retain a write would erase the members' status"),
            "add the subresource to the CRD, or a retention script with `desiredObj.status = observedObj.status`",
        )
    }

    /// The kind has a Retain, so Vitals can do what Karmada cannot.
    pub(super) fn no_subresource(resource: &Resource) -> Self {
        Self::new(
            Cause::NoStatusSubresource,
            format!("{resource} has no status subresource, and Karmada writes only to /status"),
            "start `vitals run`, which writes through the main resource, or add the subresource to the CRD",
        )
    }

    pub(super) fn other_version(customization: &Customization, kind: &Kind) -> Self {
        let Customization { origin, target, .. } = customization;
        Self::new(
            Cause::OtherApiVersion,
            format!("customization {} targets {target}, so it does not apply to {kind}", origin.name),
            format!("set its spec.target to apiVersion {} and kind {}", kind.api_version(), kind.name()),
        )
    }

    pub(super) fn held(origin: &Origin, Count { turning, healthy }: Count) -> Self {
        Self::new(
            Cause::Held,
            format!(
                "customization {} would turn {turning} of {healthy} Healthy placements with application failover \
                 Unhealthy, so the change is held",
                origin.name,
            ),
            format!("correct the script, or confirm with: {}", origin.confirmation()),
        )
    }
}
