//! One pass over the bindings. Of each, only as much is kept and read as the result needs.

use std::collections::BTreeMap;

use vitals_controller::Error;
use vitals_core::{Binding, Name, Reference, State, notice::Cause};

use super::{
    selection::{Detail, Filter},
    summary::{BindingSummary, StatusReport},
};
use crate::{
    Explanation,
    applications::Applications,
    assess::{Assessor, Basis, ExplainedBinding, KeptVerdicts},
    read::connection::Connection,
};

pub(super) struct Survey<'a> {
    connection: &'a Connection<'a>,
    filter: &'a Filter<'a>,
    kept: Option<KeptVerdicts>,
    applications: Applications,
    /// By the binding's name.
    rows: BTreeMap<Name, Row>,
}

/// A binding that the filter's first test has let through.
struct Row {
    template: Reference,
    required_by: Vec<Name>,
    outcome: Outcome,
}

enum Outcome {
    Shown(Box<BindingSummary>),
    LeftOutAsHealthy,
    LeftOutAsIgnored,
    /// It takes a preview to say enough of this binding.
    Open(Box<Binding>),
}

impl<'a> Survey<'a> {
    pub(super) async fn begin(connection: &'a Connection<'a>, filter: &'a Filter<'a>) -> Self {
        let previews_all = filter.selection.detail == Detail::StoredResults && !filter.selection.only_unhealthy;
        let kept = if previews_all { None } else { KeptVerdicts::read(connection).await };
        Self { connection, filter, kept, applications: Applications::default(), rows: BTreeMap::new() }
    }

    pub(super) fn add(&mut self, binding: &Binding) {
        self.applications.note_stored(binding);
        if !self.filter.lets_through(binding) {
            return;
        }
        let outcome = self.by_stored_verdicts(binding).unwrap_or_else(|| Outcome::Open(Box::new(binding.clone())));
        let row = Row { template: binding.template.clone(), required_by: binding.required_by.clone(), outcome };
        self.rows.insert(binding.name.clone(), row);
    }

    /// `None` if the binding has no verdicts that are kept up, or is to be shown with more than those.
    fn by_stored_verdicts(&self, binding: &Binding) -> Option<Outcome> {
        let assessment = self.kept.as_ref()?.assess(self.connection, binding)?;
        let summary = BindingSummary::new(binding, binding.stored_markers().is_ignored, assessment);
        match Outcome::of(summary, self.filter) {
            Outcome::Shown(_) if self.filter.selection.detail == Detail::StoredResults => None,
            outcome => Some(outcome),
        }
    }

    pub(super) async fn finish(mut self) -> Result<StatusReport, Error> {
        self.filter.warn_of_missing(self.connection, self.rows.values().map(|row| &row.template));
        self.keep_selected().await?;
        self.preview_open_rows().await?;

        let mut report = StatusReport::default();
        for (binding, row) in self.rows {
            match row.outcome {
                Outcome::Shown(summary) => {
                    let apps = self.applications.of(&binding, &row.required_by);
                    report.summaries.push(BindingSummary { apps, ..*summary });
                }
                Outcome::LeftOutAsHealthy => report.healthy_left_out += 1,
                Outcome::LeftOutAsIgnored => report.ignored_left_out += 1,
                Outcome::Open(_) => {}
            }
        }
        Ok(report)
    }

    /// Applies the parts of the selection that take a read of the templates.
    async fn keep_selected(&mut self) -> Result<(), Error> {
        let Self { connection, filter, applications, rows, .. } = self;
        if let Some(labelled) = filter.labelled(connection, rows.values().map(|row| &row.template)).await? {
            rows.retain(|_, row| labelled.contains(&row.template));
        }
        if let Some(application) = &filter.selection.application {
            applications.read_templates(connection, &filter.listed_namespace).await?;
            rows.retain(|binding, row| applications.of(binding, &row.required_by).contains(application));
        }
        Ok(())
    }

    async fn preview_open_rows(&mut self) -> Result<(), Error> {
        let Self { connection, filter, applications, rows, .. } = self;
        let mut open = Vec::new();
        for (_, row) in rows.extract_if(.., |_, row| matches!(row.outcome, Outcome::Open(_))) {
            if let Outcome::Open(binding) = row.outcome {
                open.push(*binding);
            }
        }
        if open.is_empty() {
            return Ok(());
        }
        let put_back = |ExplainedBinding { binding, markers, explanation, basis, .. }| {
            match basis {
                Basis::Preview => warn_of_unread_objects(connection, &explanation),
                Basis::BindingAlone => warn_of_notes(connection, &explanation),
            }
            applications.note(&binding.name, &markers);
            let outcome = Outcome::of(BindingSummary::of_explanation(&binding, explanation), filter);
            let row = Row { template: binding.template.clone(), required_by: binding.required_by.clone(), outcome };
            rows.insert(binding.name.clone(), row);
        };
        Assessor::with_rules_in_force(connection).await?.assess(open, None, put_back).await
    }
}

impl Outcome {
    fn of(mut summary: BindingSummary, filter: &Filter<'_>) -> Self {
        if let Some(cluster) = &filter.selection.cluster {
            summary.assessment.narrow_to(cluster);
        }
        if !filter.selection.only_unhealthy {
            Self::Shown(Box::new(summary))
        } else if summary.ignored {
            Self::LeftOutAsIgnored
        } else if summary.assessment.state() == State::Healthy {
            Self::LeftOutAsHealthy
        } else {
            Self::Shown(Box::new(summary))
        }
    }
}

fn warn_of_unread_objects(connection: &Connection<'_>, explanation: &Explanation) {
    for finding in &explanation.findings {
        if !matches!(finding.cause, Cause::MemberUnreachable | Cause::Unreadable) {
            continue;
        }
        if finding.is_about_template() {
            connection.warn(&format!("{}: {}", explanation.kind, finding.message));
        }
        for cluster in &finding.clusters {
            connection.warn(&format!("{cluster}: {}", finding.message));
        }
    }
}

fn warn_of_notes(connection: &Connection<'_>, explanation: &Explanation) {
    for note in &explanation.assessment.notes {
        connection.warn(&format!("{}: {note}", explanation.kind));
    }
}
