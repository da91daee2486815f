//! The difference between two values, for people.

use std::time::Duration;

use clap::builder::styling::AnsiColor;
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use super::{paint, yaml};

const CONTEXT_LINES: usize = 3;
/// Past this the diff is still right, but no longer the shortest.
const PATIENCE: Duration = Duration::from_secs(1);

/// The changed lines of the values' YAML, `-` for `old` and `+` for `new`, each behind `indent`.
pub(crate) fn diff(old: &Value, new: &Value, indent: &str) -> String {
    let (old, new) = (yaml(old), yaml(new));
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(&old, &new);
    let mut lines = Vec::new();
    for hunk in diff.grouped_ops(CONTEXT_LINES) {
        if hunk.first().is_some_and(|first| first.old_range().start > 0) {
            lines.push("  ...".to_owned());
        }
        lines.extend(hunk.iter().flat_map(|op| diff.iter_changes(op)).map(|change| {
            let line = change.value().trim_end_matches('\n');
            match change.tag() {
                ChangeTag::Equal => format!("  {line}"),
                ChangeTag::Delete => paint(AnsiColor::Red, &format!("- {line}")),
                ChangeTag::Insert => paint(AnsiColor::Green, &format!("+ {line}")),
            }
        }));
    }
    lines.iter().flat_map(|line| [indent, line, "\n"]).collect()
}
