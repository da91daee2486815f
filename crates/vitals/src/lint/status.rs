//! Checks on the status that a kind's scripts produce together. They need its CRD, or objects to run on.

use std::{collections::BTreeSet, sync::Arc};

use jiff::Timestamp;
use serde_json::{Value, json};
use vitals_core::{Health, Kind, Operation, StatusItem, json::Path, schema::Schema, settle};
use vitals_interpreter::{Call, Error, Interpreter, Registry, Rule};

use super::{
    finding::{Check, Findings},
    source::Source,
    survey::Survey,
    tables::Write,
};
use crate::input::Document;

/// The CRDs and member objects that the user gave.
pub(super) struct Evidence {
    pub(super) crds: Vec<Document>,
    pub(super) objects: Vec<Document>,
}

impl Evidence {
    pub(super) fn crd(&self, kind: &Kind) -> Option<&Document> {
        self.crds.iter().find(|crd| {
            let spec = &crd.value["spec"];
            crd.is("CustomResourceDefinition") && spec["group"] == kind.group() && spec["names"]["kind"] == kind.name()
        })
    }

    pub(super) fn objects(&self, kind: &Kind) -> impl Iterator<Item = &Document> {
        self.objects.iter().filter(move |object| object.kind().as_ref() == Some(kind))
    }
}

/// The rules of one kind.
pub(super) struct Pipeline<'a> {
    pub(super) kind: &'a Kind,
    pub(super) interpreter: &'a Interpreter,
    pub(super) registry: &'a Registry,
    pub(super) sources: &'a [Source<'a>],
}

impl Pipeline<'_> {
    /// `document` is a customization for the kind.
    pub(super) fn check(&self, document: &Document, evidence: &Evidence, findings: &mut Findings) {
        let schema = evidence.crd(self.kind).and_then(|crd| self.schema(crd, document, findings));
        let mut statuses = Vec::new();
        for object in evidence.objects(self.kind) {
            statuses.extend(self.try_object(object, schema.as_ref(), findings));
        }
        let (Some(schema), Some(aggregation)) = (schema, self.source(Operation::AggregateStatus)) else { return };

        let bare = json!({
            "apiVersion": self.kind.api_version(),
            "kind": self.kind.name(),
            "metadata": {"name": "lint", "namespace": "default", "generation": 1},
            "spec": {},
        });
        let examples = evidence.objects(self.kind).map(|object| &object.value).chain([&bare]);
        if !schema.has_status_subresource() && !self.retains_status(examples) {
            let message = format!(
                "the CRD of {} has no status subresource and no Retain script keeps the status, so this is never \
                 written; Retain the status, or add `subresources: {{status: {{}}}}` to the CRD",
                self.kind
            );
            aggregation.report(0, Check::NoStatusSubresource, message, findings);
        }

        // The script may well fail on an object with nothing in it, which shows nothing.
        statuses.extend(self.aggregate(&bare, &members(Some(&json!({})), Health::Healthy)));
        statuses.extend(writes(aggregation).iter().map(Write::sample));
        let pruned = statuses.iter().flat_map(|status| schema.pruned(status));
        report_fields(aggregation, pruned, Check::PrunedField, findings, |field| {
            format!("the CRD has no field {field}, so the API server prunes it; add the field to the CRD's schema")
        });
    }

    fn schema(&self, crd: &Document, document: &Document, findings: &mut Findings) -> Option<Schema> {
        let schema = Schema::of(&crd.value, self.kind.version());
        if schema.is_none() {
            let (place, version) = (crd.place(), self.kind.version());
            let message = format!("the CRD ({place}) has no version {version}, so these scripts never run");
            findings.add(document, document.line(&["spec", "target", "apiVersion"]), Check::UnservedVersion, message);
        }
        schema
    }

    /// Takes the object as the copy in two members and as their template, and gives the aggregated status.
    fn try_object(&self, object: &Document, schema: Option<&Schema>, findings: &mut Findings) -> Option<Value> {
        let mut failed = |operation, error: Error| {
            if let Some(source) = self.source(operation) {
                let message = format!("fails on the object at {}: {}", object.place(), error.message());
                source.report(source.offset_of(&error), Check::ScriptError, message, findings);
            }
        };
        let (judge, reflect) = (Operation::InterpretHealth, Operation::InterpretStatus);
        let health = match self.interpreter.health(&self.rule(judge), &object.value, &mut call()) {
            Ok(true) => Health::Healthy,
            Ok(false) => Health::Unhealthy,
            Err(error) => {
                failed(judge, error);
                Health::Unknown
            }
        };
        let reflected = self.interpreter.reflect(&self.rule(reflect), &object.value, &mut call());
        let items = members(reflected.map_err(|error| failed(reflect, error)).ok()?.as_ref(), health);

        let own = &object.value["status"];
        let stored = schema.map_or_else(|| own.clone(), |schema| schema.stored_status(own));
        let template = settle::after_write(&object.value, &stored, false);
        let raises_generation = schema.is_some_and(|schema| !schema.has_status_subresource());
        let outcome = self.settle(&template, &items, raises_generation);
        let (status, moving) = outcome.map_err(|error| failed(Operation::AggregateStatus, error)).ok()?;
        report_fields(self.source(Operation::AggregateStatus)?, moving, Check::DoesNotSettle, findings, |field| {
            format!(
                "{field} never settles: it changes each time the script runs on its own output; compute it from the \
                 members' statuses alone, not from the template's status, the clock or a generation that writing raises"
            )
        });
        Some(status)
    }

    /// The aggregated status, and those of its fields that writing it would change again.
    fn settle(
        &self,
        template: &Value,
        items: &[StatusItem],
        raises_generation: bool,
    ) -> Result<(Value, Vec<Path>), Error> {
        let status = self.aggregate(template, items)?;
        let rule = self.rule(Operation::AggregateStatus);
        let mut moving = self.interpreter.moving_fields(&rule, template, items, Timestamp::now())?;
        if raises_generation {
            let again = self.aggregate(&settle::after_write(template, &status, true), items)?;
            moving.extend(vitals_core::json::differences(&status, &again));
        }
        Ok((status, moving))
    }

    fn retains_status<'v>(&self, mut examples: impl Iterator<Item = &'v Value>) -> bool {
        let Rule::Script(script) = self.rule(Operation::Retain) else { return false };
        // A script that does not parse has its own finding.
        let Some(source) = self.source(Operation::Retain) else { return true };
        !writes(source).is_empty()
            || examples.any(|example| {
                let status = example.get("status").cloned().unwrap_or_else(|| json!({"present": true}));
                let [desired, observed] = [Value::Null, status].map(|own| settle::after_write(example, &own, false));
                let retained = self.interpreter.retain(&script, &desired, &observed, &mut call());
                retained.is_ok_and(|object| object["status"].is_object())
            })
    }

    fn aggregate(&self, template: &Value, items: &[StatusItem]) -> Result<Value, Error> {
        self.interpreter.aggregate_status(&self.rule(Operation::AggregateStatus), template, items, &mut call())
    }

    fn rule(&self, operation: Operation) -> Rule {
        self.registry.rule(self.kind, operation)
    }

    /// The script that performs an operation, if there is one and it parses.
    fn source(&self, operation: Operation) -> Option<&Source<'_>> {
        let Rule::Script(script) = self.rule(operation) else { return None };
        self.sources.iter().find(|source| Arc::ptr_eq(&source.script, &script) && source.survey.is_some())
    }
}

fn call() -> Call {
    Call::at(Timestamp::now())
}

fn members(status: Option<&Value>, health: Health) -> [StatusItem; 2] {
    ["member1", "member2"].map(|name| StatusItem {
        cluster_name: name.to_owned(),
        status: status.cloned(),
        applied: true,
        health: Some(health),
        ..StatusItem::default()
    })
}

fn writes(source: &Source<'_>) -> Vec<Write> {
    source.survey.as_ref().map(Survey::status_writes).unwrap_or_default()
}

/// Reports each field once, whatever its indexes, at the last write that comes closest to it.
fn report_fields(
    source: &Source<'_>,
    paths: impl IntoIterator<Item = Path>,
    check: Check,
    findings: &mut Findings,
    message: impl Fn(&str) -> String,
) {
    let writes: Vec<_> = writes(source).iter().map(|write| (write.place(), write.offset)).collect();
    let fields: BTreeSet<_> = paths.into_iter().map(|path| without_indexes(&path)).collect();
    for field in fields {
        let closeness = |place: &str| match (covers(place, &field), covers(&field, place)) {
            (true, _) => Some(2 * place.len() + 1),
            (_, true) => Some(2 * field.len()),
            _ => None,
        };
        let closest = writes.iter().filter_map(|(place, offset)| Some((closeness(place)?, *offset))).max();
        source.report(closest.map_or(0, |(_, offset)| offset), check, message(&format!("status{field}")), findings);
    }
}

fn covers(outer: &str, inner: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

fn without_indexes(path: &Path) -> String {
    let path = path.to_string();
    let parts = path.split_inclusive('[').map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit()));
    parts.collect()
}
