//! Checks on the status that a kind's scripts produce together. Most need its CRD, or objects to run on.

use std::{collections::BTreeSet, sync::Arc};

use jiff::Timestamp;
use serde_json::{Value, json};
use vitals_core::{
    Health, Kind, Operation, StatusItem,
    json::{Path, differences},
    schema::{Schema, Violation},
    settle::{after_main_resource_write, after_status_write},
};
use vitals_interpreter::{Call, Error, Interpreter, Registry, Rule};

use super::{
    fields::{self, may_write, without_indexes},
    sample,
};
use crate::{
    input::Document,
    lint::{
        evidence::Evidence,
        finding::{Check, Findings},
        script::{ScriptSource, StatusWrite},
    },
};

/// The checks of one kind.
pub(in crate::lint) struct StatusChecks<'a> {
    pub(in crate::lint) kind: &'a Kind,
    /// The first customization for the kind, which gets the findings that belong to no script.
    pub(in crate::lint) document: &'a Document,
    pub(in crate::lint) evidence: &'a Evidence,
    pub(in crate::lint) interpreter: &'a Interpreter,
    pub(in crate::lint) registry: &'a Registry,
    /// The sources of all of the registry's scripts.
    pub(in crate::lint) sources: &'a [ScriptSource<'a>],
}

/// The result of aggregating one object's copies.
struct Aggregated {
    status: Value,
    /// The fields that would change again once the status is written.
    moving_fields: Vec<Path>,
}

/// An operation whose rule raised an error.
struct FailedOperation {
    operation: Operation,
    error: Error,
}

impl StatusChecks<'_> {
    pub(in crate::lint) fn run(&self, findings: &mut Findings) {
        let schema = self.schema(findings);
        let mut statuses = Vec::new();
        for object in self.evidence.objects_of(self.kind) {
            if let Some(status) = self.check_object(object, schema.as_ref(), findings) {
                statuses.push(status);
            }
        }
        let Some(aggregation) = self.source(Operation::AggregateStatus) else { return };
        self.check_with_no_items(aggregation, findings);
        let Some(schema) = schema else { return };
        self.check_refused_fields(aggregation, &schema, &statuses, findings);
        self.check_status_subresource(aggregation, &schema, findings);
        self.check_pruned_fields(aggregation, &schema, statuses, findings);
    }

    /// The kind's schema, if its CRD was given. A CRD that lacks the kind's version is reported.
    fn schema(&self, findings: &mut Findings) -> Option<Schema> {
        let crd = self.evidence.crd_of(self.kind)?;
        let version = self.kind.version();
        let schema = Schema::of(&crd.value, version);
        if schema.is_none() {
            let message = format!("the CRD ({}) has no version {version}, so these scripts never run", crd.place());
            findings.add_at_key(self.document, &["spec", "target", "apiVersion"], Check::UnservedVersion, message);
        }
        schema
    }

    /// Takes an object as the copy in two members and as their template. Gives the status that a script aggregates.
    fn check_object(&self, object: &Document, schema: Option<&Schema>, findings: &mut Findings) -> Option<Value> {
        let health = self.health(&object.value).unwrap_or_else(|failed| {
            self.report_failure(&failed, object, findings);
            Health::Unknown
        });
        let aggregated = match self.aggregate_copies(&object.value, health, schema) {
            Ok(aggregated) => aggregated,
            Err(failed) => {
                self.report_failure(&failed, object, findings);
                return None;
            }
        };
        let aggregation = self.source(Operation::AggregateStatus)?;
        fields::report(aggregation, aggregated.moving_fields, Check::DoesNotSettle, findings, |field| {
            format!(
                "{field} never settles: it changes each time the script runs on its own output; compute it from the \
                 members' statuses alone, not from the template's status, the clock or a generation that writing raises"
            )
        });
        Some(aggregated.status)
    }

    fn report_failure(&self, failed: &FailedOperation, object: &Document, findings: &mut Findings) {
        if let Some(source) = self.source(failed.operation) {
            let message = format!("fails on the object at {}: {}", object.place(), failed.error.message());
            source.report_error(&failed.error, Check::ScriptError, message, findings);
        }
    }

    fn health(&self, object: &Value) -> Result<Health, FailedOperation> {
        let operation = Operation::InterpretHealth;
        match self.interpreter.health(&self.rule(operation), object, &mut call()) {
            Ok(true) => Ok(Health::Healthy),
            Ok(false) => Ok(Health::Unhealthy),
            Err(error) => Err(FailedOperation { operation, error }),
        }
    }

    fn aggregate_copies(
        &self,
        object: &Value,
        health: Health,
        schema: Option<&Schema>,
    ) -> Result<Aggregated, FailedOperation> {
        let reflected =
            self.reflect(object).map_err(|error| FailedOperation { operation: Operation::InterpretStatus, error })?;
        let items = two_members(reflected.as_ref(), health);
        let template = match schema {
            Some(schema) => after_status_write(object, &schema.stored_status(&object["status"])),
            None => after_status_write(object, &object["status"]),
        };
        self.aggregate_and_repeat(&template, &items, schema)
            .map_err(|error| FailedOperation { operation: Operation::AggregateStatus, error })
    }

    /// Aggregates, and then does so again on the result, to see which fields move.
    fn aggregate_and_repeat(
        &self,
        template: &Value,
        items: &[StatusItem],
        schema: Option<&Schema>,
    ) -> Result<Aggregated, Error> {
        let status = self.aggregate(template, items)?;
        let rule = self.rule(Operation::AggregateStatus);
        let mut moving_fields = self.interpreter.moving_fields(&rule, template, items, Timestamp::now())?;
        let write_raises_generation = schema.is_some_and(|schema| !schema.has_status_subresource());
        if write_raises_generation {
            let written = after_main_resource_write(template, &status);
            moving_fields.extend(differences(&status, &self.aggregate(&written, items)?));
        }
        Ok(Aggregated { status, moving_fields })
    }

    /// A template that is in no cluster has no items, and the script gets nil for them.
    fn check_with_no_items(&self, aggregation: &ScriptSource<'_>, findings: &mut Findings) {
        let bare = self.bare_template();
        let template = self.evidence.objects_of(self.kind).next().map_or(&bare, |object| &object.value);
        let Err(error) = self.aggregate(template, &[]) else { return };
        // The script may fail on this template whatever the items, so only a failure that comes of having none counts.
        let is_for_lack_of_items = match self.aggregate(template, &two_members_with_empty_status()) {
            Ok(_) => true,
            Err(with_items) => with_items != error && with_items.line() >= error.line(),
        };
        if is_for_lack_of_items {
            let message = format!(
                "fails while the template is in no cluster, when its items are nil: {}; write `items = items or {{}}`",
                error.message()
            );
            aggregation.report_error(&error, Check::NoItems, message, findings);
        }
    }

    fn check_refused_fields(
        &self,
        aggregation: &ScriptSource<'_>,
        schema: &Schema,
        statuses: &[Value],
        findings: &mut Findings,
    ) {
        let mut violations: Vec<_> = statuses.iter().flat_map(|status| schema.violations(status)).collect();
        violations.extend(self.violations_from_a_sample(aggregation, schema));
        for Violation { path, problem, .. } in violations {
            fields::report(aggregation, [path], Check::RefusedStatus, findings, |field| {
                format!("the API server would refuse the whole status: {field} {problem}")
            });
        }
    }

    /// What the schema refuses in the aggregation of a made-up status, less what that status may be to blame for.
    fn violations_from_a_sample(&self, aggregation: &ScriptSource<'_>, schema: &Schema) -> Vec<Violation> {
        let Some(sample) = schema.status_schema().map(sample::of) else { return Vec::new() };
        let template = self.bare_template();
        let Ok(reflected) = self.reflect(&after_status_write(&template, &sample)) else { return Vec::new() };
        let Ok(status) = self.aggregate(&template, &two_members(reflected.as_ref(), Health::Healthy)) else {
            return Vec::new();
        };
        let wrong_in_sample: BTreeSet<_> =
            schema.violations(&sample).iter().map(|violation| without_indexes(&violation.path)).collect();
        let mut violations = schema.violations(&status);
        violations.retain(|Violation { path, pointer, .. }| {
            let is_set_in_another_branch = status.pointer(pointer).is_none() && may_write(aggregation, path);
            !wrong_in_sample.contains(&without_indexes(path)) && !is_set_in_another_branch
        });
        violations
    }

    /// Without the subresource, Vitals writes a status only if the members' own are retained.
    fn check_status_subresource(&self, aggregation: &ScriptSource<'_>, schema: &Schema, findings: &mut Findings) {
        if schema.has_status_subresource() || self.retains_status() {
            return;
        }
        let message = format!(
            "the CRD of {} has no status subresource and no Retain script keeps the status, so this is never \
             written; Retain the status, or add `subresources: {{status: {{}}}}` to the CRD",
            self.kind
        );
        aggregation.report(0, Check::NoStatusSubresource, message, findings);
    }

    /// Whether a Retain script sets the status, by its text or when it is run.
    fn retains_status(&self) -> bool {
        let Rule::Script(script) = self.rule(Operation::Retain) else { return false };
        // A script that does not parse has its own finding.
        let Some(source) = self.source(Operation::Retain) else { return true };
        if !source.status_writes().is_empty() {
            return true;
        }
        let bare = self.bare_template();
        let mut examples = self.evidence.objects_of(self.kind).map(|object| &object.value).chain([&bare]);
        examples.any(|example| {
            let status = example.get("status").cloned().unwrap_or_else(|| json!({"present": true}));
            let desired = after_status_write(example, &Value::Null);
            let observed = after_status_write(example, &status);
            let retained = self.interpreter.retain(&script, &desired, &observed, &mut call());
            retained.is_ok_and(|object| object["status"].is_object())
        })
    }

    /// Looks for fields that the schema lacks in the statuses of the user's objects, and in two made-up sorts.
    fn check_pruned_fields(
        &self,
        aggregation: &ScriptSource<'_>,
        schema: &Schema,
        mut statuses: Vec<Value>,
        findings: &mut Findings,
    ) {
        // The script may well fail on an object with nothing in it, which shows nothing.
        if let Ok(status) = self.aggregate(&self.bare_template(), &two_members_with_empty_status()) {
            statuses.push(status);
        }
        statuses.extend(aggregation.status_writes().iter().map(StatusWrite::smallest_status));
        let pruned = statuses.iter().flat_map(|status| schema.pruned(status));
        fields::report(aggregation, pruned, Check::PrunedField, findings, |field| {
            format!("the CRD has no field {field}, so the API server prunes it; add the field to the CRD's schema")
        });
    }

    /// An object of the kind with nothing in it.
    fn bare_template(&self) -> Value {
        json!({
            "apiVersion": self.kind.api_version(),
            "kind": self.kind.name(),
            "metadata": {"name": "lint", "namespace": "default", "generation": 1},
            "spec": {},
        })
    }

    fn reflect(&self, object: &Value) -> Result<Option<Value>, Error> {
        self.interpreter.reflect(&self.rule(Operation::InterpretStatus), object, &mut call())
    }

    fn aggregate(&self, template: &Value, items: &[StatusItem]) -> Result<Value, Error> {
        self.interpreter.aggregate_status(&self.rule(Operation::AggregateStatus), template, items, &mut call())
    }

    fn rule(&self, operation: Operation) -> Rule {
        self.registry.rule(self.kind, operation)
    }

    /// The script that performs an operation, if there is one and it parses.
    fn source(&self, operation: Operation) -> Option<&ScriptSource<'_>> {
        let Rule::Script(script) = self.rule(operation) else { return None };
        self.sources.iter().find(|source| Arc::ptr_eq(&source.script, &script) && source.parses())
    }
}

fn call() -> Call {
    Call::at(Timestamp::now())
}

/// The items of two members that report the same.
fn two_members(status: Option<&Value>, health: Health) -> [StatusItem; 2] {
    ["member1", "member2"].map(|name| StatusItem {
        cluster_name: name.to_owned(),
        status: status.cloned(),
        applied: true,
        health: Some(health),
        ..StatusItem::default()
    })
}

fn two_members_with_empty_status() -> [StatusItem; 2] {
    two_members(Some(&json!({})), Health::Healthy)
}
