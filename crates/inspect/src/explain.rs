//! One template: what is stored, what the rules give now, and why they differ.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;
use vitals_client::{self as client, Resource, Scope};
use vitals_controller::Error;
use vitals_core::{Binding, BindingScope, Kind, ManifestStatus, Name, Operation, Reference, rules::RuleSet};
use vitals_interpreter::{Customization, Registry, Rule};

use super::{Assessed, Cause, Finding, Inspection, Session, advice::REPLACE_BINDING_STATUS, unreadable};

const UNWRITTEN: &str = "the template's status is not written";

/// All that there is to say of one template.
#[derive(Debug, Serialize)]
pub struct Explanation {
    /// Its kind, at the version that is propagated.
    #[serde(flatten)]
    pub kind: Kind,
    /// Its namespace and name.
    #[serde(flatten)]
    pub name: Name,
    /// The name of its binding, if it has one.
    pub binding: Option<String>,
    /// By operation, the rule in force; empty if the user may not see the rules.
    pub rules: BTreeMap<&'static str, String>,
    /// Its copies, by cluster name.
    pub clusters: Vec<Placement>,
    /// Its own status, if a rule aggregates one.
    pub status: Option<Aggregate>,
    /// The stored results that differ from the computed ones.
    pub stale: BTreeSet<Stale>,
    /// The causes.
    pub findings: Vec<Finding>,
}

/// A template's copy in one cluster.
#[derive(Debug, Serialize)]
pub struct Placement {
    /// The cluster.
    pub cluster: String,
    /// Whether it has a Work that is applied.
    pub applied: bool,
    /// What the binding says.
    pub stored: ManifestStatus,
    /// What the rules give now, if the member object can be read.
    pub computed: Option<ManifestStatus>,
}

/// A template's status.
#[derive(Debug, Serialize)]
pub struct Aggregate {
    /// As it is; null for none.
    pub stored: Value,
    /// As the rule gives it and the API server would keep it, unless the rule fails.
    pub computed: Option<Value>,
}

/// A stored result that can be out of date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Stale {
    /// A cluster's health, on the Work or the binding.
    Health,
    /// A cluster's reflected status, on the Work or the binding.
    Status,
    /// The template's status.
    Template,
}

impl Explanation {
    pub(super) fn of(template: &Reference, rules: Option<&RuleSet>) -> Self {
        let named = |rules: &RuleSet| {
            Operation::STATUS.map(|operation| (operation.name(), rules.of(operation).name.clone())).into()
        };
        Self {
            kind: template.kind.clone(),
            name: template.name.clone(),
            binding: None,
            rules: rules.map(named).unwrap_or_default(),
            clusters: Vec::new(),
            status: None,
            stale: BTreeSet::new(),
            findings: Vec::new(),
        }
    }

    /// Adds a finding, in the order of causes. The same one in several clusters is told once.
    pub(super) fn add(&mut self, mut new: Finding) {
        let same =
            |known: &&mut Finding| (known.cause, &known.message, &known.cure) == (new.cause, &new.message, &new.cure);
        if let Some(known) = self.findings.iter_mut().find(same) {
            known.clusters.append(&mut new.clusters);
        } else {
            self.findings.insert(self.findings.partition_point(|known| known.cause <= new.cause), new);
        }
    }
}

/// What a name on the command line stands for.
pub(super) enum Located {
    Bound(Box<Binding>),
    Unbound(Reference),
}

impl Inspection<'_> {
    /// Explains a template, or the template of a binding. `kind` is spelt as for kubectl, and with no `namespace`,
    /// the context's is used.
    pub fn explain(&self, kind: &str, name: &str, namespace: Option<&str>) -> Result<Explanation, Error> {
        Ok(self.assess(kind, name, namespace)?.subject)
    }

    /// The same, with a verdict for each cluster.
    pub fn assess(&self, kind: &str, name: &str, namespace: Option<&str>) -> Result<Assessed<Explanation>, Error> {
        self.run(async |session| {
            let rules = session.in_force().await?;
            let name = Name::new(namespace.unwrap_or(session.client.namespace()), name);
            let binding = match session.locate(kind, &name).await? {
                Located::Bound(binding) => *binding,
                Located::Unbound(template) => {
                    return Ok(Assessed::new(
                        session.unbound(&template, &rules.registry).await,
                        Vec::new(),
                        Vec::new(),
                    ));
                }
            };
            let (uid, mut found) = (binding.template_uid.clone(), None);
            session
                .assess(vec![binding], &rules, |case| {
                    found = Some((case.assessed, case.forecast.and_then(|forecast| forecast.refusal.clone())));
                })
                .await?;
            let (mut assessed, refusal) = found.ok_or_else(|| Error::new(format!("{name} has no binding")))?;
            if assessed.subject.stale.contains(&Stale::Template) {
                session.cite_refusal(&uid, refusal.as_ref(), &mut assessed.subject).await;
            }
            Ok(assessed)
        })
    }
}

impl Session<'_> {
    /// The customizations that seem meant for `kind`, and miss it. One for a namesake in another group that the
    /// control plane also serves is not among them.
    pub(super) async fn misaimed(&self, registry: &Registry, kind: &Kind) -> Vec<Finding> {
        let unscripted = |operation| !matches!(registry.rule(kind, operation), Rule::Script(_));
        let mut findings = Vec::new();
        for customization @ Customization { target, scripts, .. } in registry.customizations() {
            let near = target != kind
                && target.name().eq_ignore_ascii_case(kind.name())
                && scripts.iter().any(|script| unscripted(script.operation));
            if near
                && (target.group() == kind.group()
                    || matches!(self.client.discover(target).await, Err(client::Error::NoSuchKind(_))))
            {
                findings.push(Finding::other_version(customization, kind));
            }
        }
        findings
    }

    async fn unbound(&self, template: &Reference, registry: &Registry) -> Explanation {
        let mut explanation = Explanation::of(
            template,
            Some(&vitals_controller::evaluate::Rules::new(registry, &template.kind, true).summary),
        );
        explanation.add(Finding::new(
            Cause::NotPropagated,
            "no policy propagates the template, so it has no binding and no status from any member",
            format!(
                "select it in a {}PropagationPolicy, with apiVersion {} and kind {}",
                if template.name.namespace.is_empty() { "Cluster" } else { "" },
                template.kind.api_version(),
                template.kind.name(),
            ),
        ));
        for finding in self.misaimed(registry, &template.kind).await {
            explanation.add(finding);
        }
        explanation
    }

    pub(super) async fn locate(&self, spelling: &str, wanted: &Name) -> Result<Located, Error> {
        let mut missing = None;
        for resource in self.resolve(spelling).await? {
            let name = if resource.namespaced { wanted.clone() } else { Name::new("", &wanted.name) };
            let object = Reference { kind: resource.kind.clone(), name };
            if let Some(binding) = self.binding_of(&object).await? {
                return Ok(Located::Bound(binding.into()));
            }
            let found = self.client.find::<serde::de::IgnoredAny>(&resource.object_path(&object.name)).await;
            if found.map_err(|error| unreadable(&self.client, &error))?.is_some() {
                return Ok(Located::Unbound(object));
            }
            missing.get_or_insert(resource);
        }
        let name = &wanted.name;
        Err(Error::new(match missing {
            Some(resource) if !resource.namespaced => format!("{resource} {name:?} not found"),
            resource => format!(
                "{} {name:?} not found in namespace {}; choose another with --namespace",
                resource.map_or(spelling.into(), |resource| resource.to_string()),
                wanted.namespace,
            ),
        }))
    }

    /// The binding that `object` is, or that schedules it at any version of its kind.
    pub(super) async fn binding_of(&self, Reference { kind, name }: &Reference) -> Result<Option<Binding>, Error> {
        let binding_scope = BindingScope::of(name);
        let same_kind = |other: &Kind| (other.group(), other.name()) == (kind.group(), kind.name());
        let named =
            |binding: String| Scope { namespace: name.namespace.to_string(), name: binding, ..Scope::default() };
        if same_kind(&binding_scope.kind()) {
            return Ok(self.bindings(binding_scope, &named(name.name.to_string())).await?.pop());
        }
        // Karmada's name for it is tried first, which spares a list of the whole namespace.
        let usual = format!("{}-{}", name.name, kind.name()).to_lowercase().replace([':', ',', '=', '\\'], ".");
        for scope in [named(usual), named(String::new())] {
            let mut bindings = self.bindings(binding_scope, &scope).await?.into_iter();
            let found = bindings.find(|binding| binding.template.name == *name && same_kind(&binding.template.kind));
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// Only a write shows all that the API server refuses, so the writer's word is added to what was `foreseen`.
    async fn cite_refusal(&self, uid: &str, foreseen: Option<&Finding>, explanation: &mut Explanation) {
        let waiting = |finding: &Finding| {
            Some(finding) == foreseen
                || (matches!(finding.cause, Cause::Behind | Cause::SweepPending) && finding.clusters.is_empty())
        };
        let Some(position) = explanation.findings.iter().position(waiting) else { return };
        let scope = Scope { namespace: explanation.name.namespace.to_string(), ..Scope::default() };
        let about = format!("involvedObject.uid={uid},type=Warning");
        let path = Resource::known(Kind::new("v1", "Event")).list_path(&scope, &[("fieldSelector", &about)]);
        let events = self.client.find::<Value>(&path).await.ok().flatten().unwrap_or_default();
        let refusals = events["items"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|event| event["reason"] == "AggregateStatusFailed" || event["reason"] == "ResultsDisagree");
        let last = refusals.max_by_key(|event| event["lastTimestamp"].as_str());
        if let Some(message) = last.and_then(|event| event["message"].as_str()) {
            let karmadas = explanation.findings.remove(position).cure.contains(REPLACE_BINDING_STATUS);
            let (cause, cure) = match foreseen {
                Some(foreseen) => (&*foreseen.message, foreseen.cure.clone()),
                None if karmadas => {
                    (UNWRITTEN, format!("Karmada's own rule gives that status: {REPLACE_BINDING_STATUS}"))
                }
                None => (UNWRITTEN, "remove that cause; the write is tried again by itself".into()),
            };
            explanation.add(Finding::new(
                Cause::NotWritten,
                format!("{cause}, and its last warning says: {message}"),
                cure,
            ));
        }
    }
}
