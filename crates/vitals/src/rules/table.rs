//! The table that `vitals rules` prints. The columns `POLICY` and `OTHER` are there only if a kind needs them.

use std::collections::BTreeMap;

use vitals_core::Operation;

use super::kind_rules::{KindRules, PolicySettings};
use crate::output;

pub(super) fn of(list: &[KindRules]) -> String {
    let has_policy_column = list.iter().any(|rules| rules.policy.is_some());
    let mut header = vec!["APIVERSION", "KIND", "REFLECT", "HEALTH", "AGGREGATE"];
    if has_policy_column {
        header.push("POLICY");
    }
    if list.iter().any(|rules| other_cell(rules).is_some()) {
        header.push("OTHER");
    }

    let mut rows = vec![header.into_iter().map(str::to_owned).collect()];
    for rules in list {
        let mut cells = vec![rules.kind.api_version().to_owned(), rules.kind.name().to_owned()];
        cells.extend(Operation::STATUS.iter().filter_map(|operation| rules.operations.get(operation.name())).cloned());
        if has_policy_column {
            cells.push(rules.policy.as_ref().map_or_else(|| "<none>".to_owned(), policy_cell));
        }
        if let Some(cell) = other_cell(rules) {
            cells.push(cell);
        }
        rows.push(cells);
    }
    output::table(&rows)
}

/// The names of the policies, and the settings that are not the defaults.
fn policy_cell(policy: &PolicySettings) -> String {
    let mut settings = Vec::new();
    if !policy.merge {
        settings.push("no merge".to_owned());
    }
    if policy.failover {
        settings.push("failover".to_owned());
    }
    if let Some(duration) = &policy.stale_after {
        settings.push(format!("stale after {duration}"));
    }
    if let Some(duration) = &policy.degraded_after {
        settings.push(format!("degraded after {duration}"));
    }
    if let Some(duration) = &policy.progress_deadline {
        settings.push(format!("progress deadline {duration}"));
    }
    let names = policy.names.join(", ");
    if settings.is_empty() { names } else { format!("{names} ({})", settings.join(", ")) }
}

/// The operations that have no column of their own, grouped by what performs them.
fn other_cell(rules: &KindRules) -> Option<String> {
    let with_a_column = Operation::STATUS.map(Operation::name);
    let mut by_source = BTreeMap::<&str, Vec<&str>>::new();
    for (operation, source) in &rules.operations {
        if !with_a_column.contains(operation) {
            by_source.entry(source).or_default().push(operation);
        }
    }
    if by_source.is_empty() {
        return None;
    }
    let groups: Vec<_> = by_source.iter().map(|(source, names)| format!("{}: {source}", names.join(", "))).collect();
    Some(groups.join("; "))
}
