//! A template's copies. They are judged and merged together, so all of them are held until the last has come.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use vitals_controller::Error;
use vitals_core::{CopyVerdict, Kind, Name, Verdict, notice::Cause, schema::Schema};

use super::{Judge, Judgement, kind_of, name_of, preview::Placed};
use crate::forecast::Forecast;

/// A reconcile's time grows with the square of their number.
const MOST_COPIES: usize = 10_000;
/// Reflecting, merging and storing a status holds up to ten copies of it at once.
const LARGEST_MIB: usize = 128;

pub(super) struct Copies {
    pub(super) template: Value,
    pub(super) kind: Kind,
    pub(super) placed: Vec<Placed>,
    /// One for each that is placed.
    pub(super) names: Vec<Name>,
    /// The memory that the template and the copies take once they are parsed.
    footprint: usize,
}

impl Copies {
    pub(super) fn of(template: Value) -> Result<Self, Error> {
        let kind = kind_of(&template)?;
        let footprint = footprint(&template);
        let copies = Self { template, kind, placed: Vec::new(), names: Vec::new(), footprint };
        copies.check_limits()?;
        Ok(copies)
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
        self.footprint += footprint(&object);
        self.names.push(name_of(&object));
        self.check_limits()?;
        self.placed.push(Placed::new(Judge::cluster(self.placed.len()), object, Some(&self.template)));
        Ok(())
    }

    fn check_limits(&self) -> Result<(), Error> {
        if self.names.len() > MOST_COPIES {
            return Err(Error::new(format!("the template has more copies than the limit of {MOST_COPIES}")));
        }
        if self.footprint > LARGEST_MIB << 20 {
            return Err(Error::new(format!(
                "once parsed, the template and its copies pass the limit of {LARGEST_MIB} MiB; give fewer or smaller \
                 copies, or judge them without --template"
            )));
        }
        Ok(())
    }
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
pub(super) fn verdicts(Forecast { outcome, .. }: &Forecast<'_>) -> HashMap<String, Verdict> {
    let behind = outcome.verdicts.copies.iter().filter(|copy_verdict| !copy_verdict.current);
    let behind: HashSet<&str> = behind.map(|copy_verdict| &*copy_verdict.cluster).collect();
    let copy_verdicts = outcome.judged.iter().filter_map(|judged| {
        Some(
            CopyVerdict {
                cluster: judged.cluster.to_string(),
                verdict: judged.verdict.clone()?,
                current: !behind.contains(&*judged.cluster),
            }
            .shown(),
        )
    });
    copy_verdicts.map(|copy_verdict| (copy_verdict.cluster, copy_verdict.verdict)).collect()
}

impl Judgement {
    pub(super) fn take_template(&mut self, template: &Value, forecast: &Forecast<'_>, schema: Option<&Schema>) {
        let mut template = template.as_object().cloned().unwrap_or_default();
        if let Some(status) = forecast.outcome.aggregated.as_ref().and_then(|aggregated| aggregated.computed.as_ref()) {
            let violations = schema.iter().flat_map(|schema| schema.violations(status));
            self.warnings.extend(violations.map(|violation| format!("the API server would refuse this: {violation}")));
            match status {
                Value::Null => template.remove("status"),
                status => template.insert("status".into(), status.clone()),
            };
        }
        self.template = Some(template.into());

        // A health rule's error is told by the verdict, which is Unknown.
        let unjudged = |cluster: &String| {
            forecast.outcome.judged.iter().any(|judged| *judged.cluster == **cluster && judged.health_failed)
        };
        for (_, finding) in &forecast.findings {
            self.failed |= finding.cause == Cause::ScriptError && !finding.clusters.iter().any(unjudged);
            let place = finding.clusters.iter().flat_map(|cluster| [cluster, ": "]);
            self.warnings.insert(place.chain([&*finding.message, "; ", &finding.cure]).collect());
        }
    }
}
