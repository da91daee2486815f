//! `vitals explain`: why one object's health and status are what they are.

use std::process::ExitCode;

use anyhow::bail;
use serde_json::{Value, json};
use vitals_controller::inspect::{Aggregate, Explanation, Placement, Stale};
use vitals_core::{Health, Operation, json::same};

use super::{FleetFlags, Page};
use crate::output;

const EXAMPLES: &str = "Examples:
  vitals explain deployment/web -n shop
  vitals explain virtualservices.gateway.solo.io default -o json";

/// Show one object's stored and computed health and status, with the cause and cure of each difference
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A template or its binding. KIND may be a plural or a short name, and may end in .GROUP
    #[arg(value_name = "KIND/NAME")]
    object: String,
    /// The name, when only a KIND comes before it
    name: Option<String>,
    /// The object's namespace [default: the context's]
    #[arg(short, long)]
    namespace: Option<String>,
    #[command(flatten)]
    fleet: FleetFlags,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let (kind, name) = match (self.object.split_once('/'), &self.name) {
            (Some(parts), None) => parts,
            (None, Some(name)) => (self.object.as_str(), name.as_str()),
            _ => ("", ""),
        };
        if kind.is_empty() || matches!(name, "" | "." | "..") || name.contains('/') {
            bail!("name one object, as KIND/NAME or KIND NAME, such as deployment/web");
        }
        let namespace = self.namespace.as_deref().filter(|namespace| !namespace.is_empty());
        self.fleet.answer(|fleet| fleet.explain(kind, name, namespace), text)?;
        Ok(ExitCode::SUCCESS)
    }
}

fn text(explanation: &Explanation) -> String {
    let Explanation { kind, name, binding, clusters, findings, .. } = explanation;
    let rule = |operation: Operation| explanation.rules.get(operation.name()).map_or("", String::as_str);
    let mut page = Page::default();
    page.heading(&format!("{} {name} ({})", kind.name(), kind.api_version()));
    if !clusters.is_empty() {
        let header = ["CLUSTER", "APPLIED", "STORED", "NOW", "HEALTH RULE"].map(String::from).to_vec();
        let rows = clusters.iter().map(|placement| row(placement, rule(Operation::InterpretHealth)));
        page.line("");
        page.block("", &output::table(&[header].into_iter().chain(rows).collect::<Vec<_>>()));
    }
    for Placement { cluster, stored, computed, .. } in clusters {
        if let Some(computed) = computed.as_ref().filter(|computed| !same(&stored.status, &computed.status)) {
            let rule = rule(Operation::InterpretStatus);
            page.heading(&format!("Status of {cluster}, by {rule}: - stored, + computed"));
            page.block("  ", &status_diff(&stored.status, &computed.status));
        }
    }
    match (&explanation.status, rule(Operation::AggregateStatus)) {
        (Some(status), rule) => aggregate(&mut page, status, rule, explanation.stale.contains(&Stale::Template)),
        (None, "default") if binding.is_some() => page.heading("No rule aggregates a status for this kind."),
        (None, _) => {}
    }
    page.heading(if findings.is_empty() { "Nothing is stale, and nothing is wrong." } else { "Findings" });
    for finding in findings {
        page.finding(finding, "");
    }
    page.0
}

fn row(Placement { cluster, applied, stored, computed }: &Placement, rule: &str) -> Vec<String> {
    let health = |health: Option<Health>| health.map_or("-", Health::name);
    let now = computed.as_ref().and_then(|computed| computed.health);
    [cluster.as_str(), if *applied { "yes" } else { "no" }, health(stored.health), health(now), rule]
        .map(String::from)
        .to_vec()
}

fn aggregate(page: &mut Page, Aggregate { stored, computed }: &Aggregate, rule: &str, stale: bool) {
    let verdict = match computed {
        Some(computed) if stale => {
            page.heading(&format!("Aggregated status, by {rule}: - stored, + computed"));
            return page.block("  ", &status_diff(stored, computed));
        }
        Some(computed) if same(stored, computed) => "up to date",
        Some(_) => "up to date, apart from fields that move by themselves",
        None => "as stored, since the rule fails",
    };
    page.heading(&format!("Aggregated status, by {rule}: {verdict}"));
    page.block("  ", &output::yaml(&json!({"status": stored})));
}

/// The difference between two statuses, either of which may be null for none.
pub(super) fn status_diff(from: &Value, to: &Value) -> String {
    output::diff(&json!({"status": from}), &json!({"status": to}), "")
}
