//! The causes that an inspection can name, each with its cure.

use serde::Serialize;
use vitals_core::{
    Binding, Kind,
    notice::{Cause, Notice},
    schema::Violation,
};
use vitals_interpreter::Customization;

use super::members::Gap;

const SHOWN_VIOLATIONS: usize = 5;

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

    /// What the controller would say in an Event, if that is a problem.
    pub(super) fn of(notice: Notice) -> Option<Self> {
        Some(Self::new(notice.cause?, notice.message, notice.cure))
    }

    /// Why a member cannot be read from here.
    pub(super) fn gap(gap: &Gap, cluster: &str) -> Option<Self> {
        let finding = match gap {
            Gap::Pull { agent: Some(false) } => Self::of(Notice::no_agent(cluster, "is a Pull cluster"))?,
            Gap::Pull { agent: Some(true) } => Self::new(
                Cause::PullMember,
                "a Pull member cannot be read from here; its vitals agent keeps the stored results current",
                "none is needed",
            ),
            Gap::Pull { agent: None } => Self::new(
                Cause::PullMember,
                "a Pull member cannot be read from here, and an edit reaches its results only through a vitals agent",
                Notice::no_agent(cluster, "").cure,
            ),
            Gap::Unreachable(cause) => Self::of(Notice::unreachable(cause))?,
            Gap::Forbidden(cause) => Self::new(
                Cause::Unreadable,
                format!("the member's credentials cannot be read, so its stored results stand: {cause}"),
                "use an account that may list Clusters and get their Secrets",
            ),
            Gap::Unserved => return None,
        };
        Some(finding.within(cluster))
    }

    pub(super) fn not_scheduled(binding: &Binding) -> Self {
        let cure = format!("see the Scheduled condition in `{}`", describe(binding));
        Self::new(Cause::NotScheduled, "the binding is not scheduled to any cluster", cure)
    }

    pub(super) fn refused(resource: &str, violations: &[Violation]) -> Self {
        let mut shown: Vec<_> = violations.iter().take(SHOWN_VIOLATIONS).map(ToString::to_string).collect();
        shown.extend(
            (violations.len() > SHOWN_VIOLATIONS).then(|| format!("and {} more", violations.len() - SHOWN_VIOLATIONS)),
        );
        Self::new(
            Cause::NotWritten,
            format!("the schema of {resource} refuses the computed status: {}", shown.join(", ")),
            "correct the rule that aggregates it, or the CRD on the control plane",
        )
    }

    pub(super) fn no_template() -> Self {
        Self::new(
            Cause::Missing,
            "the template that the binding schedules is deleted, or was created anew",
            "wait for Karmada to remove or renew the binding",
        )
    }

    pub(super) fn unreadable_template(cause: &impl std::fmt::Display) -> Self {
        let message = format!("the template cannot be read: {cause}");
        Self::new(Cause::Unreadable, message, "use an account that may get and list this kind")
    }

    /// The kind has a Retain, so Vitals can do what Karmada cannot.
    pub(super) fn no_subresource(resource: &str) -> Self {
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
}

/// The command that shows a binding.
pub(super) fn describe(binding: &Binding) -> String {
    match &binding.name {
        name if name.namespace.is_empty() => format!("kubectl describe clusterresourcebinding {name}"),
        name => format!("kubectl describe resourcebinding {} -n {}", name.name, name.namespace),
    }
}
