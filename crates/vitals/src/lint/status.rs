//! Checks on the status that a kind's scripts produce together. They need its CRD, or objects to run on.

use std::{collections::BTreeSet, sync::Arc};

use jiff::Timestamp;
use serde_json::{Value, json};
use vitals_core::{
    Health, Kind, Operation, StatusItem,
    json::Path,
    schema::{Schema, Violation},
    settle,
};
use vitals_interpreter::{Call, Error, Interpreter, Registry, Rule};

use super::{
    fields::{may_write, report_fields, without_indexes, writes},
    finding::{Check, Findings},
    sample,
    source::Source,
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
        let Some(aggregation) = self.source(Operation::AggregateStatus) else { return };

        let bare = json!({
            "apiVersion": self.kind.api_version(),
            "kind": self.kind.name(),
            "metadata": {"name": "lint", "namespace": "default", "generation": 1},
            "spec": {},
        });
        self.try_no_items(
            evidence.objects(self.kind).next().map_or(&bare, |object| &object.value),
            aggregation,
            findings,
        );
        let Some(schema) = schema else { return };

        let refusals = statuses.iter().flat_map(|status| schema.violations(status));
        for Violation { path, problem, .. } in refusals.chain(self.try_sample(&bare, &schema, aggregation)) {
            report_fields(aggregation, [path], Check::RefusedStatus, findings, |field| {
                format!("the API server would refuse the whole status: {field} {problem}")
            });
        }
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

    /// The script may fail on this template whatever the items, so only a failure that comes of having none counts.
    fn try_no_items(&self, template: &Value, aggregation: &Source<'_>, findings: &mut Findings) {
        let Err(error) = self.aggregate(template, &[]) else { return };
        let with_items = self.aggregate(template, &members(Some(&json!({})), Health::Healthy)).err();
        if with_items.is_none_or(|other| other != error && other.line() >= error.line()) {
            let message = format!(
                "fails while the template is in no cluster, when its items are nil: {}; write `items = items or {{}}`",
                error.message()
            );
            aggregation.report(aggregation.offset_of(&error), Check::NoItems, message, findings);
        }
    }

    /// What the schema refuses in the aggregation of a made-up status, less what that status may be to blame for.
    fn try_sample(&self, template: &Value, schema: &Schema, aggregation: &Source<'_>) -> Vec<Violation> {
        let Some(sample) = schema.status_schema().map(sample::of) else { return Vec::new() };
        let member = settle::after_status_write(template, &sample);
        let reflected = self.interpreter.reflect(&self.rule(Operation::InterpretStatus), &member, &mut call());
        let status = reflected.and_then(|status| self.aggregate(template, &members(status.as_ref(), Health::Healthy)));
        let Ok(status) = status else { return Vec::new() };
        let own: BTreeSet<_> = schema.violations(&sample).iter().map(|own| without_indexes(&own.path)).collect();
        let mut violations = schema.violations(&status);
        violations.retain(|Violation { path, pointer, .. }| {
            let is_for_another_branch = status.pointer(pointer).is_none() && may_write(aggregation, path);
            !own.contains(&without_indexes(path)) && !is_for_another_branch
        });
        violations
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
        let template = settle::after_status_write(&object.value, &stored);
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
            let again = self.aggregate(&settle::after_main_resource_write(template, &status), items)?;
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
                let [desired, observed] = [Value::Null, status].map(|own| settle::after_status_write(example, &own));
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
