//! The difference between two values, for people.

use std::time::Duration;

use clap::builder::styling::AnsiColor;
use serde_json::Value;
use similar::{Change, ChangeTag, TextDiff};

use super::{console::paint, yaml::yaml};

const CONTEXT_LINES: usize = 3;
/// After this long the search stops. The diff is then still right, but no longer the shortest.
const TIMEOUT: Duration = Duration::from_secs(1);

/// The changed lines of the values' YAML, `-` for `old` and `+` for `new`, each behind `indent`.
pub(crate) fn diff(old: &Value, new: &Value, indent: &str) -> String {
    let old = yaml(old);
    let new = yaml(new);
    let diff = TextDiff::configure().timeout(TIMEOUT).diff_lines(&old, &new);
    let mut lines = Vec::new();
    for hunk in diff.grouped_ops(CONTEXT_LINES) {
        let follows_a_gap = hunk.first().is_some_and(|first| first.old_range().start > 0);
        if follows_a_gap {
            lines.push("  ...".to_owned());
        }
        for change in hunk.iter().flat_map(|operation| diff.iter_changes(operation)) {
            lines.push(marked(&change));
        }
    }
    lines.iter().flat_map(|line| [indent, line, "\n"]).collect()
}

fn marked(change: &Change<&str>) -> String {
    let line = change.value().trim_end_matches('\n');
    match change.tag() {
        ChangeTag::Equal => format!("  {line}"),
        ChangeTag::Delete => paint(AnsiColor::Red, &format!("- {line}")),
        ChangeTag::Insert => paint(AnsiColor::Green, &format!("+ {line}")),
    }
}
