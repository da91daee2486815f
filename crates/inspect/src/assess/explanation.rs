//! All that there is to say of one template.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Not,
    sync::Arc,
};

use serde::Serialize;
use serde_json::Value;
use vitals_core::{
    Binding, Kind, ManifestStatus, Name, Operation, Reference,
    markers::Markers,
    revision::Revisions,
    rules::{Provider, RuleSet},
};

use super::assessment::Assessment;
use crate::Finding;

/// What is stored for one template, what the rules give now, and why the two differ.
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
    /// The applications that it belongs to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub apps: Vec<Arc<str>>,
    /// Whether it has opted out of roll-ups, alerts and gates.
    #[serde(skip_serializing_if = "Not::not")]
    pub ignored: bool,
    /// By operation, the rule in force; empty if the user may not see the rules.
    pub rules: BTreeMap<&'static str, RuleInForce>,
    /// Its copies, by cluster name.
    pub clusters: Vec<CopyStatus>,
    /// By cluster, what is wanted, what runs, and what came before.
    #[serde(skip_serializing_if = "Revisions::is_empty")]
    pub revisions: Revisions,
    /// Its own status, if a rule aggregates one.
    pub status: Option<TemplateStatus>,
    /// The stored results that differ from the computed ones.
    pub stale: BTreeSet<StaleResult>,
    /// The causes.
    pub findings: Vec<Finding>,
    /// How it fares.
    #[serde(flatten)]
    pub assessment: Assessment,
}

/// The rule that performs one operation. It serializes as its name.
#[derive(Debug, Serialize)]
#[serde(transparent)]
pub struct RuleInForce {
    /// What messages call it.
    pub name: String,
    /// What provides it.
    #[serde(skip)]
    pub provider: Provider,
}

/// The health and status of a template's copy in one cluster.
#[derive(Debug, Serialize)]
pub struct CopyStatus {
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
pub struct TemplateStatus {
    /// As it is; null for none.
    pub stored: Value,
    /// As the rule gives it and the API server would keep it, unless the rule fails.
    pub computed: Option<Value>,
}

/// A stored result that can be out of date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum StaleResult {
    /// A cluster's health, on the Work or the binding.
    Health,
    /// A cluster's reflected status, on the Work or the binding.
    Status,
    /// The template's status.
    Template,
}

impl StaleResult {
    /// Its spelling in output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Health => "health",
            Self::Status => "status",
            Self::Template => "template",
        }
    }
}

impl Explanation {
    /// Says nothing yet but which template it is about.
    pub(crate) fn of_template(template: &Reference) -> Self {
        Self {
            kind: template.kind.clone(),
            name: template.name.clone(),
            binding: None,
            apps: Vec::new(),
            ignored: false,
            rules: BTreeMap::new(),
            clusters: Vec::new(),
            revisions: Revisions::new(),
            status: None,
            stale: BTreeSet::new(),
            findings: Vec::new(),
            assessment: Assessment::default(),
        }
    }

    /// The same for the template of a binding.
    pub(super) fn of_binding(binding: &Binding) -> Self {
        Self { binding: Some(binding.name.name.to_string()), ..Self::of_template(&binding.template) }
    }

    pub(crate) fn under(mut self, rules: &RuleSet) -> Self {
        for operation in Operation::STATUS {
            let rule = rules.of(operation);
            self.rules.insert(operation.name(), RuleInForce { name: rule.name.clone(), provider: rule.provider });
        }
        self
    }

    /// Adds a finding, in the order of causes. The same one in several clusters is told once.
    pub(crate) fn add(&mut self, new: Finding) {
        for known in &mut self.findings {
            if known.cause == new.cause && known.message == new.message && known.cure == new.cure {
                known.clusters.extend(new.clusters);
                return;
            }
        }
        let position = self.findings.partition_point(|known| known.cause <= new.cause);
        self.findings.insert(position, new);
    }
}

/// A binding's explanation, with what it was made from.
pub(crate) struct ExplainedBinding {
    pub(crate) binding: Arc<Binding>,
    /// Null if the template is gone or cannot be read.
    pub(crate) template: Arc<Value>,
    pub(crate) markers: Markers,
    pub(crate) explanation: Explanation,
    pub(crate) basis: Basis,
    /// Why the schema refuses the template's new status, if a preview has shown that.
    pub(crate) refusal: Option<Finding>,
}

/// What an explanation rests on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Basis {
    /// The rules, run on the Works and the member objects.
    Preview,
    /// What the binding and the template have stored.
    BindingAlone,
}
