//! Text for a terminal, put together a line at a time.

use clap::builder::styling::AnsiColor;
use serde_json::{Value, json};
use vitals_core::text::printable;
use vitals_inspect::Finding;

use crate::output;

const SHOWN_CLUSTERS: usize = 5;

/// Every control character in what is added is escaped, here or by [`output`].
#[derive(Default)]
pub(super) struct Page(String);

impl Page {
    pub(super) fn line(&mut self, line: &str) {
        self.styled(&printable(line));
    }

    /// Adds a line that is printable already, apart from its colours.
    pub(super) fn styled(&mut self, line: &str) {
        self.0.push_str(line);
        self.0.push('\n');
    }

    /// Starts a paragraph.
    pub(super) fn heading(&mut self, heading: &str) {
        if !self.0.is_empty() {
            self.0.push('\n');
        }
        self.line(heading);
    }

    /// Ends a list that has shown at most `shown` of its `total` items.
    pub(super) fn rest_of_list(&mut self, indent: &str, shown: usize, total: usize) {
        if total > shown {
            self.line(&format!("{indent}and {} more", total - shown));
        }
    }

    /// Adds a table, after an empty line.
    pub(super) fn table(&mut self, indent: &str, header: Vec<String>, mut rows: Vec<Vec<String>>) {
        rows.insert(0, header);
        self.line("");
        self.indented(indent, &output::table(&rows));
    }

    /// Adds a status, as YAML.
    pub(super) fn status(&mut self, status: &Value) {
        self.indented("  ", &output::yaml(&json!({"status": status})));
    }

    /// Adds the difference between two statuses, either of which may be null for none.
    pub(super) fn status_diff(&mut self, from: &Value, to: &Value) {
        self.indented("  ", &output::diff(&json!({"status": from}), &json!({"status": to}), ""));
    }

    /// Adds a finding. `extent` follows its cause and its clusters.
    pub(super) fn finding(&mut self, finding: &Finding, extent: &str) {
        let cause = output::paint(AnsiColor::Yellow, &finding.cause.to_string());
        self.styled(&format!("  {cause}{}{}", printable(&in_clusters(&finding.clusters)), printable(extent)));
        self.line(&format!("    Cause: {}", finding.message));
        self.line(&format!("    Cure:  {}", finding.cure));
    }

    fn indented(&mut self, indent: &str, printable_lines: &str) {
        for line in printable_lines.lines() {
            self.0.push_str(indent);
            self.styled(line);
        }
    }

    pub(super) fn into_text(self) -> String {
        self.0
    }
}

fn in_clusters(clusters: &[String]) -> String {
    if clusters.is_empty() {
        return String::new();
    }
    match clusters.split_at_checked(SHOWN_CLUSTERS) {
        Some((shown, rest)) if !rest.is_empty() => format!(" in {} and {} more", shown.join(", "), rest.len()),
        _ => format!(" in {}", clusters.join(", ")),
    }
}

/// A row of a table, with a dash for each empty cell.
pub(super) fn cells<const N: usize>(row: [&str; N]) -> Vec<String> {
    row.iter().map(|cell| if cell.is_empty() { "-".to_owned() } else { (*cell).to_owned() }).collect()
}

/// A number with its noun, such as `1 cluster` or `2 clusters`.
pub(super) fn counted(count: usize, noun: &str) -> String {
    if count == 1 { format!("1 {noun}") } else { format!("{count} {noun}s") }
}
