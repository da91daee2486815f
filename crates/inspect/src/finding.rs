//! The causes that a command can name, each with its cure.

use serde::Serialize;
use vitals_client as client;
use vitals_core::{
    Applied, Binding, Kind, Name, Reference,
    notice::{Cause, Notice},
    schema::Violation,
};
use vitals_interpreter::Customization;

use crate::read::members::Inaccessible;

/// The cure for whatever Karmada's `bindingStatus` controller gets wrong or undoes.
pub(crate) const REPLACE_BINDING_STATUS: &str =
    "turn Karmada's bindingStatus controller off, and run Vitals with --replace=bindingStatus";

const SHOWN_VIOLATIONS: usize = 5;

/// One cause, as it shows on one object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// What sort of thing is wrong.
    pub cause: Cause,
    /// The clusters that it is about; none if it is about the template.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clusters: Vec<String>,
    /// What is wrong.
    pub message: String,
    /// What to do.
    pub cure: String,
    /// Whether it is about a result that is behind its rule, and that Vitals leaves to Karmada's controller.
    #[serde(skip)]
    pub(crate) is_left_to_karmada: bool,
}

impl Finding {
    pub(crate) fn new(cause: Cause, message: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { cause, clusters: Vec::new(), message: message.into(), cure: cure.into(), is_left_to_karmada: false }
    }

    pub(crate) fn in_cluster(self, cluster: &str) -> Self {
        Self { clusters: vec![cluster.into()], ..self }
    }

    pub(crate) fn is_about_template(&self) -> bool {
        self.clusters.is_empty()
    }

    /// What the controller would say in an Event, if that is a problem.
    pub(crate) fn of_notice(notice: Notice) -> Option<Self> {
        Some(Self::new(notice.cause?, notice.message, notice.cure))
    }

    /// Why a member cannot be read from here.
    pub(crate) fn inaccessible(why: &Inaccessible, cluster: &str) -> Option<Self> {
        let no_agent = || Notice::no_agent(cluster, "is a Pull cluster");
        let finding = match why {
            Inaccessible::Pull { has_agent: Some(false) } => Self::of_notice(no_agent())?,
            Inaccessible::Pull { has_agent: Some(true) } => Self::new(
                Cause::PullMember,
                "a Pull member cannot be read from here; its vitals agent keeps the stored results current",
                "none is needed",
            ),
            Inaccessible::Pull { has_agent: None } => Self::new(
                Cause::PullMember,
                "a Pull member cannot be read from here, and an edit reaches its results only through a vitals agent",
                no_agent().cure,
            ),
            Inaccessible::Unreachable(cause) => Self::of_notice(Notice::unreachable(cause))?,
            Inaccessible::Forbidden(cause) => Self::new(
                Cause::Unreadable,
                format!("the member's credentials cannot be read, so its stored results stand: {cause}"),
                "use an account that may list Clusters and get their Secrets",
            ),
            // The decisions report this one themselves.
            Inaccessible::Unserved => return None,
        };
        Some(finding.in_cluster(cluster))
    }

    pub(crate) fn not_propagated(template: &Reference) -> Self {
        let policy = if template.name.namespace.is_empty() { "ClusterPropagationPolicy" } else { "PropagationPolicy" };
        let kind = &template.kind;
        Self::new(
            Cause::NotPropagated,
            "no policy propagates the template, so it has no binding and no status from any member",
            format!("select it in a {policy}, with apiVersion {} and kind {}", kind.api_version(), kind.name()),
        )
    }

    pub(crate) fn not_scheduled(binding: &Binding) -> Self {
        let cure = format!("see the Scheduled condition in `{}`", describe_command(binding));
        Self::new(Cause::NotScheduled, "the binding is not scheduled to any cluster", cure)
    }

    pub(crate) fn no_work(binding: &Binding) -> Self {
        let cure = format!("see the Events in `{}`", describe_command(binding));
        Self::new(Cause::NotApplied, "there is no Work for the cluster", cure)
    }

    /// A Work is not in its member. Karmada has given a `refusal` if it has tried to apply it.
    pub(crate) fn not_applied(refusal: Option<&str>, cure: impl Into<String>) -> Self {
        let message = match refusal {
            Some(refusal) => Applied::refusal_message(refusal),
            None => Applied::NOT_YET_MESSAGE.to_owned(),
        };
        Self::new(Cause::NotApplied, message, cure)
    }

    pub(crate) fn refused_by_schema(resource: &str, violations: &[Violation]) -> Self {
        let mut shown: Vec<_> = violations.iter().take(SHOWN_VIOLATIONS).map(ToString::to_string).collect();
        if violations.len() > SHOWN_VIOLATIONS {
            shown.push(format!("and {} more", violations.len() - SHOWN_VIOLATIONS));
        }
        Self::new(
            Cause::NotWritten,
            format!("the schema of {resource} refuses the computed status: {}", shown.join(", ")),
            "correct the rule that aggregates it, or the CRD on the control plane",
        )
    }

    pub(crate) fn no_template() -> Self {
        Self::new(
            Cause::Missing,
            "the template that the binding schedules is deleted, or was created anew",
            "wait for Karmada to remove or renew the binding",
        )
    }

    pub(crate) fn unreadable_template(error: &client::Error) -> Self {
        let message = format!("the template cannot be read: {error}");
        Self::new(Cause::Unreadable, message, "use an account that may get and list this kind")
    }

    /// For a kind that has a Retain, so that Vitals can write the status that Karmada cannot.
    pub(crate) fn no_subresource(resource: &str) -> Self {
        Self::new(
            Cause::NoStatusSubresource,
            format!("{resource} has no status subresource, and Karmada writes only to /status"),
            "start `vitals run`, which writes through the main resource, or add the subresource to the CRD",
        )
    }

    pub(crate) fn other_api_version(customization: &Customization, kind: &Kind) -> Self {
        let Customization { origin, target, .. } = customization;
        Self::new(
            Cause::OtherApiVersion,
            format!("customization {} targets {target}, so it does not apply to {kind}", origin.name),
            format!("set its spec.target to apiVersion {} and kind {}", kind.api_version(), kind.name()),
        )
    }
}

fn describe_command(binding: &Binding) -> String {
    let Name { namespace, name } = &binding.name;
    if namespace.is_empty() {
        format!("kubectl describe clusterresourcebinding {name}")
    } else {
        format!("kubectl describe resourcebinding {name} -n {namespace}")
    }
}
