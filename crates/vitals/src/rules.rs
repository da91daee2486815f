//! `vitals rules`: what performs each operation, for each kind.

use std::{
    collections::{BTreeMap, BTreeSet},
    process::ExitCode,
};

use jiff::SignedDuration;
use serde::Serialize;
use vitals_core::{Kind, Operation};
use vitals_inspect as inspect;
use vitals_interpreter::{Coverage, Registry, Rule, Target};

use crate::{
    flags::ControlPlane,
    input::RuleFiles,
    output::{self, Format},
};

const EXAMPLES: &str = "Examples:
  vitals rules
  vitals rules -f customization.yaml
  vitals rules --context karmada-apiserver -o json";

/// List each kind with the source of each operation
///
/// With --kubeconfig or --context, the list includes the customizations, webhooks and policies of that control plane.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    files: RuleFiles,
    #[command(flatten)]
    control_plane: ControlPlane,
    /// The format of the list [default: a table]
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<Format>,
}

/// One kind. The status operations are always listed, and the others when a script or a webhook performs them.
#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    kind: Kind,
    operations: BTreeMap<&'static str, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    policy: Option<Settings>,
}

/// What the policies that cover a kind ask together.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Settings {
    names: Vec<String>,
    merge: bool,
    failover: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    stale_after: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    degraded_after: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    progress_deadline: Option<String>,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let live = self
            .control_plane
            .is_named()
            .then(|| inspect::registry_with_warnings(&self.control_plane.kubeconfig(), output::warn));
        let registry = self.files.applied_to(&live.transpose()?.unwrap_or_default())?;
        let targets = registry.customizations().map(|customization| customization.target.clone());
        let named = registry.webhooks().flat_map(|webhook| webhook.named_kinds());
        // A policy is for every version, and its wildcards match themselves.
        let covered = registry.policies().flat_map(|policy| policy.targets()).map(|Target { group, kind }| {
            Kind::new(&if group.is_empty() { "v1".to_owned() } else { format!("{group}/*") }, kind)
        });
        let kinds: BTreeSet<_> = Registry::builtin_kinds().chain(targets).chain(named).chain(covered).collect();
        let rows: Vec<_> = kinds.into_iter().map(|kind| Row::of(kind, &registry)).collect();
        match self.output {
            Some(format) => format.print(&rows)?,
            None => output::print(&table(&rows))?,
        }
        for webhook in registry.webhooks() {
            output::note(&format!("webhook {} also serves any unlisted kind that its rules match", webhook.name));
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Row {
    fn of(kind: Kind, registry: &Registry) -> Self {
        let source = |operation: Operation| match registry.rule(&kind, operation) {
            Rule::Default if !Operation::STATUS.contains(&operation) => None,
            Rule::Script(_) if operation == Operation::InterpretDependency => {
                let all = registry.scripts(&kind, operation).map(|script| Rule::Script(script.clone()).to_string());
                Some(all.collect::<Vec<_>>().join(" + "))
            }
            rule => Some(rule.to_string()),
        };
        let coverage = registry.coverage(&kind);
        let source = |operation| {
            let by_policy = coverage
                .as_ref()
                .and_then(|coverage| under_policy(coverage, operation, &registry.rule(&kind, operation)));
            by_policy.or_else(|| source(operation))
        };
        let operations =
            Operation::ALL.into_iter().filter_map(|operation| Some((operation.name(), source(operation)?)));
        Self { operations: operations.collect(), policy: coverage.as_ref().map(Settings::of), kind }
    }
}

/// What takes the place of `rule` for a kind that a policy covers, if anything does.
fn under_policy(coverage: &Coverage, operation: Operation, rule: &Rule) -> Option<String> {
    match (operation, rule, &coverage.check) {
        (Operation::InterpretHealth, Rule::Builtin(_) | Rule::Default, Some(check)) => Some(check.to_string()),
        (Operation::InterpretHealth, Rule::Default, None) => Some("convention".to_owned()),
        (Operation::AggregateStatus, Rule::Default, _) if coverage.merge => Some("merge".to_owned()),
        _ => None,
    }
}

impl Settings {
    fn of(coverage: &Coverage) -> Self {
        let spelt =
            |length| format!("{:#}", SignedDuration::try_from(length).unwrap_or(SignedDuration::MAX)).replace(' ', "");
        Self {
            names: coverage.origins.iter().map(|origin| origin.name.clone()).collect(),
            merge: coverage.merge,
            failover: coverage.failover.is_some(),
            stale_after: coverage.stale_after.map(spelt),
            degraded_after: coverage.waits.degraded_after.map(spelt),
            progress_deadline: coverage.waits.progress_deadline.map(spelt),
        }
    }

    /// The names, and the settings that are not the defaults.
    fn cell(&self) -> String {
        let stale_after = self.stale_after.as_ref().map(|length| format!("stale after {length}"));
        let degraded_after = self.degraded_after.as_ref().map(|length| format!("degraded after {length}"));
        let deadline = self.progress_deadline.as_ref().map(|length| format!("progress deadline {length}"));
        let settings = [
            (!self.merge).then_some("no merge"),
            self.failover.then_some("failover"),
            stale_after.as_deref(),
            degraded_after.as_deref(),
            deadline.as_deref(),
        ];
        let (names, settings) = (self.names.join(", "), settings.into_iter().flatten().collect::<Vec<_>>().join(", "));
        if settings.is_empty() { names } else { format!("{names} ({settings})") }
    }
}

fn table(rows: &[Row]) -> String {
    let status = Operation::STATUS.map(Operation::name);
    let mut lines = vec![["APIVERSION", "KIND", "REFLECT", "HEALTH", "AGGREGATE"].map(str::to_owned).to_vec()];
    let (any_policy, mut any_other) = (rows.iter().any(|row| row.policy.is_some()), false);
    for Row { kind, operations, policy } in rows {
        let mut cells = vec![kind.api_version().to_owned(), kind.name().to_owned()];
        cells.extend(status.iter().filter_map(|name| operations.get(name).cloned()));
        cells.extend(any_policy.then(|| policy.as_ref().map_or_else(|| "<none>".to_owned(), Settings::cell)));
        let mut others = BTreeMap::<&str, Vec<&str>>::new();
        for (name, source) in operations.iter().filter(|(name, _)| !status.contains(name)) {
            others.entry(source).or_default().push(name);
        }
        if !others.is_empty() {
            let others = others.iter().map(|(source, names)| format!("{}: {source}", names.join(", ")));
            cells.push(others.collect::<Vec<_>>().join("; "));
            any_other = true;
        }
        lines.push(cells);
    }
    if let Some(header) = lines.first_mut() {
        header.extend(
            [any_policy.then_some("POLICY"), any_other.then_some("OTHER")].into_iter().flatten().map(str::to_owned),
        );
    }
    output::table(&lines)
}
