//! From a report to the text that the flags ask for.

use serde::Serialize;
use vitals_core::State;
use vitals_inspect::status::StatusReport;

use super::{applications, clusters, layout::TableLayout, templates};
use crate::{inspect::page::counted, output::Format};

/// What the flags ask to see.
pub(super) struct View {
    pub(super) rows: Rows,
    pub(super) unhealthy: bool,
    pub(super) stale: bool,
    /// Whether only some templates of the namespace are selected.
    pub(super) is_filtered: bool,
    /// `None` for a table.
    pub(super) format: Option<Format>,
    pub(super) layout: TableLayout,
}

/// What each row is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rows {
    Templates,
    Applications,
    Clusters,
}

/// What one look gives to print.
#[derive(PartialEq)]
pub(super) enum Answer {
    Text(String),
    /// A table would have no rows, and this says why.
    NoRows(String),
}

#[derive(Serialize)]
struct ItemList<'a, T> {
    items: &'a [T],
}

impl View {
    pub(super) fn answer(&self, report: StatusReport) -> anyhow::Result<Answer> {
        let StatusReport { mut summaries, healthy_left_out, mut ignored_left_out } = report;
        // The survey has applied `--unhealthy` to templates. A roll-up needs them all, and is filtered below.
        if self.rows != Rows::Templates {
            ignored_left_out += summaries.extract_if(.., |summary| summary.ignored).count();
        }
        let no_rows = self.why_no_rows(summaries.len() + healthy_left_out, ignored_left_out);
        if self.stale {
            summaries.retain(|summary| summary.stored.as_ref().is_some_and(|stored| !stored.stale.is_empty()));
        }
        let layout = self.layout;
        let text = if self.rows == Rows::Clusters {
            let mut totals = clusters::totals(&summaries);
            totals.retain(|total| !self.unhealthy || total.state != State::Healthy);
            self.render(&totals, clusters::table)?
        } else if self.rows == Rows::Applications {
            let mut totals = applications::totals(&summaries);
            totals.retain(|total| !self.unhealthy || total.state != State::Healthy);
            self.render(&totals, |totals| applications::table(totals, layout))?
        } else {
            self.render(&summaries, |summaries| templates::table(summaries, layout))?
        };
        Ok(text.map_or(Answer::NoRows(no_rows), Answer::Text))
    }

    /// `None` for a table with no rows.
    fn render<T: Serialize>(&self, items: &[T], table: impl FnOnce(&[T]) -> String) -> anyhow::Result<Option<String>> {
        match self.format {
            Some(format) => format.text(&ItemList { items }).map(Some),
            None if items.is_empty() => Ok(None),
            None => Ok(Some(table(items))),
        }
    }

    /// What an empty table means, once this many templates have been `checked`, and that many more `ignored`.
    fn why_no_rows(&self, checked: usize, ignored: usize) -> String {
        let templates = counted(checked, "template");
        let besides = if ignored == 0 { String::new() } else { format!(" {ignored} more ignored.") };
        if checked == 0 && ignored > 0 {
            format!("Nothing to show but {}.", counted(ignored, "ignored template"))
        } else if checked == 0 {
            self.nothing_found()
        } else if self.stale {
            let among = if self.unhealthy { " among those that are not Healthy" } else { "" };
            format!("Nothing is stale{among}: {templates} checked.{besides}")
        } else if self.rows == Rows::Clusters {
            // A template that is in no cluster has no copy to count, so this is no all-clear.
            let which = if self.unhealthy { " that is not Healthy" } else { "" };
            format!("No cluster has a copy{which}: {templates} checked.{besides}")
        } else {
            format!("All Healthy: {templates} checked.{besides}")
        }
    }

    fn nothing_found(&self) -> String {
        let bindings = if self.is_filtered { "matching bindings" } else { "bindings" };
        let hint = if self.layout.has_namespaces { "" } else { " in this namespace; try --namespace or -A" };
        format!("No {bindings} found{hint}.")
    }
}
