//! The report of `judge`, as YAML or as a table. Either is laid out one verdict at a time, since all of them at once
//! would take ten times their memory.

use std::{
    io::{self, Write},
    iter,
};

use serde_json::json;
use vitals_inspect::judge::{JudgeReport, ObjectVerdict, cluster_of_copy};

use crate::output::{self, Format};

pub(super) fn yaml(out: &mut dyn Write, report: &JudgeReport) -> io::Result<()> {
    if let Some(template) = &report.template {
        Format::Yaml.write(out, &json!({"template": template}))?;
    }
    writeln!(out, "verdicts:")?;
    for verdict in &report.verdicts {
        Format::Yaml.write(out, &[verdict])?;
    }
    Ok(())
}

pub(super) fn table(out: &mut dyn Write, report: &JudgeReport) -> io::Result<()> {
    let naming = RowNaming::of(report);
    // Events are there to explain the other objects, and would crowd them out.
    let shows_events = report.verdicts.iter().all(is_event);
    let shown = report.verdicts.iter().enumerate().filter(|(_, object)| shows_events || !is_event(object));
    let rows = iter::once(naming.header()).chain(shown.map(|(index, object)| naming.row(index, object)));
    for line in output::table_lines(rows) {
        writeln!(out, "{}", line.trim_end())?;
    }
    if let Some(template) = &report.template {
        writeln!(out, "\nThe template gets:")?;
        Format::Yaml.write(out, &json!({"status": template["status"]}))?;
    }
    Ok(())
}

fn is_event(object: &ObjectVerdict) -> bool {
    object.kind.name() == "Event" && matches!(object.kind.group(), "" | "events.k8s.io")
}

/// How the first columns say which object a row is about.
#[derive(Clone, Copy)]
enum RowNaming {
    /// For the copies of a template.
    Cluster,
    Name,
    NamespaceAndName,
}

impl RowNaming {
    fn of(report: &JudgeReport) -> Self {
        if report.template.is_some() {
            Self::Cluster
        } else if report.verdicts.iter().all(|object| object.name.namespace.is_empty()) {
            Self::Name
        } else {
            Self::NamespaceAndName
        }
    }

    fn header(self) -> Vec<String> {
        let first: &[&str] = match self {
            Self::Cluster => &["CLUSTER"],
            Self::Name => &["NAME"],
            Self::NamespaceAndName => &["NAMESPACE", "NAME"],
        };
        [first, &["STATE", "REASON", "RULE", "MESSAGE"]].concat().into_iter().map(str::to_owned).collect()
    }

    fn row(self, index: usize, object: &ObjectVerdict) -> Vec<String> {
        let mut row = match self {
            Self::Cluster => vec![cluster_of_copy(index)],
            Self::Name => vec![kind_and_name(object)],
            Self::NamespaceAndName => vec![object.name.namespace.to_string(), kind_and_name(object)],
        };
        let verdict = &object.verdict;
        row.extend([verdict.state.name(), &verdict.reason, &verdict.rule, &verdict.message].map(str::to_owned));
        row
    }
}

fn kind_and_name(object: &ObjectVerdict) -> String {
    let kind = object.kind.name().to_lowercase();
    if object.name.name.is_empty() { kind } else { format!("{kind}/{}", object.name.name) }
}
