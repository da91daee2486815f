//! `vitals explain`: why one object's health and status are what they are.

use std::process::ExitCode;

use anyhow::anyhow;
use serde_json::{Value, json};
use vitals_core::{Health, Operation, json::same};
use vitals_inspect::{Aggregate, Assessed, ClusterVerdict, Explanation, Placement, Stale};

use super::{FleetFlags, OutputFlag, Page, causes, cells, counted, kind_and_name, verdict};
use crate::output;

const EXAMPLES: &str = "Examples:
  vitals explain deployment/web -n shop
  vitals explain virtualservices.gateway.solo.io default -o json";

/// Show how one object fares in each cluster and why, with the cause and cure of whatever is stale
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
    output: OutputFlag,
    #[command(flatten)]
    fleet: FleetFlags,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let object = self.name.as_ref().map_or(self.object.clone(), |name| format!("{}/{name}", self.object));
        let (kind, name) = kind_and_name(&object)
            .map_err(|_| anyhow!("name one object, as KIND/NAME or KIND NAME, such as deployment/web"))?;
        let namespace = self.namespace.as_deref().filter(|namespace| !namespace.is_empty());
        self.fleet.answer(&self.output, |fleet| fleet.assess(kind, name, namespace), text)?;
        Ok(ExitCode::SUCCESS)
    }
}

fn text(assessed: &Assessed<Explanation>) -> String {
    let explanation = &assessed.subject;
    let Explanation { kind, name, binding, clusters, findings, .. } = explanation;
    let rule = |operation: Operation| explanation.rules.get(operation.name()).map_or("", String::as_str);
    let mut page = Page::default();
    page.heading(&format!("{} {name} ({})", kind.name(), kind.api_version()));
    if !clusters.is_empty() {
        let header = cells(["CLUSTER", "APPLIED", "STORED", "NOW", "HEALTH RULE", "STATE"]);
        let rows = clusters.iter().map(|placement| {
            let copy = assessed.verdicts.iter().find(|copy| copy.cluster == placement.cluster);
            row(placement, rule(Operation::InterpretHealth), copy)
        });
        page.line("");
        page.block("", &output::table(&[header].into_iter().chain(rows).collect::<Vec<_>>()));
    }
    let unwell = assessed.unwell();
    causes::write(&mut page, assessed);
    for Placement { cluster, stored, computed, .. } in clusters {
        if let Some(computed) = computed.as_ref().filter(|computed| !same(&stored.status, &computed.status)) {
            let rule = rule(Operation::InterpretStatus);
            page.heading(&format!("Status of {cluster}, by {rule}: - stored, + computed"));
            page.block("  ", &status_diff(&stored.status, &computed.status));
        }
    }
    match (&explanation.status, rule(Operation::AggregateStatus)) {
        (Some(status), "") => {
            page.heading("Status of the template, as stored");
            page.block("  ", &output::yaml(&json!({"status": status.stored})));
        }
        (Some(status), rule) => aggregate(&mut page, status, rule, explanation.stale.contains(&Stale::Template)),
        (None, "default") if binding.is_some() => page.heading("No rule aggregates a status for this kind."),
        (None, _) => {}
    }
    if !assessed.notes.is_empty() {
        page.heading("Notes");
    }
    for note in &assessed.notes {
        page.line(&format!("  {note}"));
    }
    page.heading(&match unwell.first() {
        _ if !findings.is_empty() => "Findings".into(),
        Some(worst) => {
            let others = if unwell.len() > 1 {
                format!(", and not Healthy in {}", counted(unwell.len() - 1, "other cluster"))
            } else {
                String::new()
            };
            format!("Nothing is stale, but it is {} in {}{others}.", worst.verdict.state, worst.cluster)
        }
        None if let Some(placement) = assessed.misplaced() => {
            format!("Nothing is stale, but it is {}.", placement.state)
        }
        None if assessed.verdicts.is_empty() => "Nothing is stale, but it has no cluster to stay in.".into(),
        None if !assessed.notes.is_empty() => "Nothing is stale, and every copy is Healthy.".into(),
        None => "Nothing is stale, and nothing is wrong.".into(),
    });
    for finding in findings {
        page.finding(finding, "");
    }
    page.0
}

fn row(
    Placement { cluster, applied, stored, computed }: &Placement,
    rule: &str,
    copy: Option<&ClusterVerdict>,
) -> Vec<String> {
    let health = |health: Option<Health>| health.map_or("-", Health::name);
    let now = computed.as_ref().and_then(|computed| computed.health);
    let state = copy.map(verdict::state).unwrap_or_default();
    cells([cluster, if *applied { "yes" } else { "no" }, health(stored.health), health(now), rule, &state])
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
