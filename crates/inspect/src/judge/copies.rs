//! A template's copies. They are judged and merged together, so all of them are held until the last has come.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use vitals_controller::Error;
use vitals_core::{CopyVerdict, Kind, Verdict, generation, notice::Cause, schema::Schema};

use super::{
    given::{GivenCopy, kind_of},
    report::JudgeReport,
};
use crate::{Finding, preview::PreviewOutcome};

/// A reconcile's time grows with the square of the number of copies.
const MOST_COPIES: usize = 10_000;
/// Reflecting, merging and storing a status holds up to ten copies of it at once.
const LARGEST_MIB: usize = 128;

pub(super) struct TemplateCopies {
    pub(super) template: Value,
    pub(super) kind: Kind,
    pub(super) copies: Vec<GivenCopy>,
    /// The memory that the template and the copies take once they are parsed.
    footprint: usize,
}

impl TemplateCopies {
    pub(super) fn new(template: Value) -> Result<Self, Error> {
        let kind = kind_of(&template)?;
        let footprint = footprint(&template);
        check_footprint(footprint)?;
        Ok(Self { template, kind, copies: Vec::new(), footprint })
    }

    /// Adds the object with this `number` in the input, unless it is there only to give a cause.
    pub(super) fn add(&mut self, number: usize, kind: &Kind, object: Value) -> Result<(), Error> {
        if *kind != self.kind {
            if matches!(kind.name(), "Pod" | "Event" | "ReplicaSet" | "Job") {
                return Ok(());
            }
            let wanted = &self.kind;
            return Err(Error::new(format!("object {number} is of {kind}, and so no copy of a template of {wanted}")));
        }
        if self.copies.len() == MOST_COPIES {
            return Err(Error::new(format!("the template has more copies than the limit of {MOST_COPIES}")));
        }
        self.footprint += footprint(&object);
        check_footprint(self.footprint)?;
        self.copies.push(GivenCopy::new(self.copies.len(), object, generation::of(&self.template)));
        Ok(())
    }
}

fn check_footprint(bytes: usize) -> Result<(), Error> {
    if bytes > LARGEST_MIB << 20 {
        return Err(Error::new(format!(
            "once parsed, the template and its copies pass the limit of {LARGEST_MIB} MiB; give fewer or smaller \
             copies, or judge them without --template"
        )));
    }
    Ok(())
}

/// About how many bytes of memory a value takes. Even the smallest map has room for eleven fields.
fn footprint(value: &Value) -> usize {
    const VALUE: usize = 32;
    const MAP: usize = 640;
    let contents = match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(footprint).sum(),
        Value::Object(fields) if !fields.is_empty() => {
            MAP + fields.iter().map(|(key, field)| VALUE + key.len() + footprint(field)).sum::<usize>()
        }
        _ => 0,
    };
    VALUE + contents
}

/// Each cluster's verdict as its binding would report it, with the reason and the rule that a Work does not store.
pub(super) fn verdicts_by_cluster(outcome: &PreviewOutcome<'_>) -> HashMap<String, Verdict> {
    let collected = &outcome.prediction.verdicts.copies;
    let behind: HashSet<&str> =
        collected.iter().filter(|copy| !copy.current).map(|copy| copy.cluster.as_str()).collect();
    let mut verdicts = HashMap::new();
    for judged in &outcome.prediction.judged {
        let Some(verdict) = judged.verdict.clone() else { continue };
        let current = !behind.contains(&*judged.cluster);
        let shown = CopyVerdict { cluster: judged.cluster.to_string(), verdict, current }.shown();
        verdicts.insert(shown.cluster, shown.verdict);
    }
    verdicts
}

/// Puts the template in the report, with the status that it would get and with what went wrong on the way there.
pub(super) fn report_template(
    report: &mut JudgeReport,
    template: &Value,
    outcome: &PreviewOutcome<'_>,
    schema: Option<&Schema>,
) {
    let mut fields = template.as_object().cloned().unwrap_or_default();
    if let Some(aggregated) = &outcome.prediction.aggregated
        && let Some(status) = &aggregated.computed
    {
        for violation in schema.iter().flat_map(|schema| schema.violations(status)) {
            report.warnings.insert(format!("the API server would refuse this: {violation}"));
        }
        if status.is_null() {
            fields.remove("status");
        } else {
            fields.insert("status".into(), status.clone());
        }
    }
    report.template = Some(Value::Object(fields));

    for finding in outcome.findings.iter().map(|each| &each.finding) {
        // A health rule's error is told by the verdict, which is Unknown.
        if finding.cause == Cause::ScriptError && !is_where_health_failed(finding, outcome) {
            report.failed = true;
        }
        report.warnings.insert(as_warning(finding));
    }
}

fn is_where_health_failed(finding: &Finding, outcome: &PreviewOutcome<'_>) -> bool {
    let mut failed = outcome.prediction.judged.iter().filter(|judged| judged.health_failed);
    failed.any(|judged| finding.clusters.iter().any(|cluster| **cluster == *judged.cluster))
}

fn as_warning(finding: &Finding) -> String {
    let place: String = finding.clusters.iter().flat_map(|cluster| [cluster, ": "]).collect();
    format!("{place}{}; {}", finding.message, finding.cure)
}
