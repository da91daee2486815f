mod any_kind;
mod native;
mod pod;
mod properties;
mod provenance;

use jiff::Timestamp;
use serde_json::{Value, json};
use vitals_core::{CopyVerdict, Kind, PlacementState, State, StatusItem, Verdict, schema::Schema, settle};

use super::{Merging, merge, merges};
use crate::{Call, Error};

const EARLY: &str = "2026-01-01T00:00:00Z";
const NOW: &str = "2026-03-01T00:00:00Z";
const CLUSTERS: [&str; 4] = ["east", "north", "south", "west"];

/// A template at generation 7, and its copies.
#[derive(Clone, Debug)]
struct Fleet {
    template: Value,
    copies: Vec<(StatusItem, CopyVerdict)>,
    schema: Option<Schema>,
    divided: bool,
    beside_karmada: bool,
    placement_state: PlacementState,
}

impl Fleet {
    fn of(api_version: &str, kind: &str, spec: &Value) -> Self {
        let template = json!({"apiVersion": api_version, "kind": kind, "metadata": {"generation": 7}, "spec": spec});
        let placement_state = PlacementState::default();
        Self { template, copies: Vec::new(), schema: None, divided: false, beside_karmada: false, placement_state }
    }

    fn widgets() -> Self {
        Self::of("example.com/v1", "Widget", &json!({}))
    }

    /// Adds a copy in the next of the clusters.
    fn with_verdict(mut self, verdict: Verdict, current: bool, status: &Value) -> Self {
        let cluster = CLUSTERS[self.copies.len()];
        let status = Some(status.clone()).filter(|status| !status.is_null());
        let item = StatusItem { cluster_name: cluster.into(), status, applied: true, ..StatusItem::default() };
        self.copies.push((item, CopyVerdict { cluster: cluster.into(), verdict, current }));
        self
    }

    fn with_copy(self, state: State, current: bool, status: &Value) -> Self {
        let message = if state == State::Healthy { "" } else { "why" };
        self.with_verdict(Verdict::new(state, "", message), current, status)
    }

    fn with(self, state: State, status: &Value) -> Self {
        self.with_copy(state, true, status)
    }

    /// Adds a cluster that has no Work yet.
    fn with_newcomer(self) -> Self {
        self.with_copy(State::Progressing, false, &Value::Null)
    }

    fn storing(mut self, status: &Value) -> Self {
        self.template["status"] = status.clone();
        self
    }

    fn under(self, status: &Value) -> Self {
        let root = json!({"type": "object", "properties": {"status": status}});
        let version = json!({"name": "v1", "subresources": {"status": {}}, "schema": {"openAPIV3Schema": root}});
        let crd = json!({"spec": {"versions": [version]}});
        Self { schema: Schema::of(&crd, "v1"), ..self }
    }

    fn run(&self, now: Timestamp) -> (Result<Value, Error>, Call) {
        let (items, copy_verdicts): (Vec<_>, Vec<_>) = self.copies.iter().cloned().unzip();
        let (schema, divided, beside_karmada) = (self.schema.as_ref(), self.divided, self.beside_karmada);
        let merging = Merging {
            schema,
            divided,
            beside_karmada,
            template: &self.template,
            items: &items,
            copy_verdicts: &copy_verdicts,
        };
        let mut call = Call::at(now).under(self.placement_state.clone());
        (merge(&merging, &mut call), call)
    }

    /// The merged status, once it is seen to settle without the clock and to ignore the copies' order.
    fn merged(&self) -> Value {
        let now = NOW.parse().unwrap();
        let status = self.run(now).0.unwrap();
        let (again, call) = self.clone().storing(&status).run(settle::later(now));
        assert_eq!(again.unwrap(), status, "it does not settle");
        assert!(!call.read_clock(), "it reads the clock at rest: {status}");
        let reversed = Self { copies: self.copies.iter().rev().cloned().collect(), ..self.clone() };
        assert_eq!(reversed.run(now).0.unwrap(), status, "it depends on the order");
        status
    }
}

/// The conditions of a status, as `Ready=False/Reason`.
fn summary(status: &Value) -> String {
    let spell = |condition: &Value| {
        let [name, status, reason] = ["type", "status", "reason"].map(|field| condition[field].as_str().unwrap_or(""));
        format!("{name}={status}/{reason}")
    };
    status["conditions"].as_array().into_iter().flatten().map(spell).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_status_that_another_writes_is_not_merged() {
    let merged = |api_version, kind| [false, true].map(|beside| merges(&Kind::new(api_version, kind), beside));
    assert_eq!(merged("v1", "Namespace"), [false, false]);
    assert_eq!(merged("apiextensions.k8s.io/v1", "CustomResourceDefinition"), [false, false]);
    assert_eq!(merged("policy.karmada.io/v1alpha1", "FederatedResourceQuota"), [false, false]);
    assert_eq!(merged("apps/v1", "StatefulSet"), [true, false]);
    assert_eq!(merged("kustomize.toolkit.fluxcd.io/v1", "Kustomization"), [true, false]);
    assert_eq!(merged("apps/v1", "Deployment"), [true, true]);
    assert_eq!(merged("helm.toolkit.fluxcd.io/v2", "HelmRelease"), [true, true]);
    assert_eq!(merged("example.com/v1", "Namespace"), [true, true]);
}
