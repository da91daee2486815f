//! One pass over the bindings. Of each, only as much is kept and read as the result needs.

use std::{collections::BTreeMap, sync::Arc};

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
    read::{connection::Connection, discovery::is_same_template, marked::MarkedTemplate},
};

pub(super) struct Survey<'a> {
    connection: &'a Connection<'a>,
    filter: &'a Filter<'a>,
    kept: Option<KeptVerdicts>,
    applications: Applications,
    /// The bindings whose stored verdicts say enough, by name.
    rows: BTreeMap<Name, Row>,
    /// The bindings that need a preview.
    to_preview: Vec<Binding>,
}

struct Row {
    template: Reference,
    required_by: Vec<Name>,
    outcome: Outcome,
}

enum Outcome {
    Shown(Box<BindingSummary>),
    LeftOutAsHealthy,
    LeftOutAsIgnored,
}

impl Row {
    fn new(binding: &Binding, outcome: Outcome) -> Self {
        Self { template: binding.template.clone(), required_by: binding.required_by.clone(), outcome }
    }
}

impl<'a> Survey<'a> {
    pub(super) async fn begin(connection: &'a Connection<'a>, filter: &'a Filter<'a>) -> Self {
        let previews_all = filter.selection.detail == Detail::StoredResults && !filter.selection.only_unhealthy;
        let kept = if previews_all { None } else { KeptVerdicts::read(connection).await };
        Self {
            connection,
            filter,
            kept,
            applications: Applications::default(),
            rows: BTreeMap::new(),
            to_preview: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, binding: &Binding) {
        self.applications.note_stored(binding);
        if !self.filter.lets_through(binding) {
            return;
        }
        if let Some(outcome) = self.by_stored_verdicts(binding) {
            self.rows.insert(binding.name.clone(), Row::new(binding, outcome));
        } else {
            self.to_preview.push(binding.clone());
        }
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
        let mut unbound = match &self.filter.selection.application {
            Some(application) => self.search_application(application).await?,
            None => self.named_and_not_found(),
        };
        if let Some(cluster) = &self.filter.selection.cluster {
            for template in self.named_and_not_found() {
                self.connection.warn(&format!("{} is not scheduled to {cluster}", template.reference));
            }
            // A template with no binding is in no cluster.
            unbound.clear();
        }
        self.keep_selected(&mut unbound).await?;
        self.preview().await?;

        let mut report = StatusReport::default();
        for (binding, mut row) in self.rows {
            if let Outcome::Shown(summary) = &mut row.outcome {
                summary.apps = self.applications.of(&binding, &row.required_by);
            }
            row.outcome.add_to(&mut report);
        }
        for template in unbound {
            Outcome::of(BindingSummary::of_unbound(template), self.filter).add_to(&mut report);
        }
        Ok(report)
    }

    /// The named templates of which no binding has been let through.
    fn named_and_not_found(&self) -> Vec<MarkedTemplate> {
        let is_found = |named: &Reference| self.templates().any(|template| is_same_template(template, named));
        self.filter.named().filter(|named| !is_found(&named.reference)).collect()
    }

    /// Notes which bindings' templates name the application, and returns those of its templates that have no binding.
    async fn search_application(&mut self, application: &Arc<str>) -> Result<Vec<MarkedTemplate>, Error> {
        let marked = self.filter.marked(self.connection, application).await?;
        let in_rows = self.rows.iter().map(|(binding, row)| (binding, &row.template));
        let to_preview = self.to_preview.iter().map(|binding| (&binding.name, &binding.template));
        Ok(self.applications.note_bound_and_return_unbound(&marked, in_rows.chain(to_preview)))
    }

    fn templates(&self) -> impl Iterator<Item = &Reference> {
        let to_preview = self.to_preview.iter().map(|binding| &binding.template);
        self.rows.values().map(|row| &row.template).chain(to_preview)
    }

    /// Applies the parts of the selection that take a read of the templates.
    async fn keep_selected(&mut self, unbound: &mut Vec<MarkedTemplate>) -> Result<(), Error> {
        let all = self.templates().chain(unbound.iter().map(|template| &template.reference));
        if let Some(labelled) = self.filter.labelled(self.connection, all).await? {
            self.rows.retain(|_, row| labelled.contains(&row.template));
            self.to_preview.retain(|binding| labelled.contains(&binding.template));
            unbound.retain(|template| labelled.contains(&template.reference));
        }
        if let Some(application) = &self.filter.selection.application {
            self.applications.read_templates(self.connection, &self.filter.listed_namespace).await?;
            let belongs =
                |binding: &Name, required_by: &[Name]| self.applications.of(binding, required_by).contains(application);
            self.rows.retain(|binding, row| belongs(binding, &row.required_by));
            self.to_preview.retain(|binding| belongs(&binding.name, &binding.required_by));
        }
        Ok(())
    }

    /// Gives each binding that needs a preview its row.
    async fn preview(&mut self) -> Result<(), Error> {
        let Self { connection, filter, applications, rows, to_preview, .. } = self;
        if to_preview.is_empty() {
            return Ok(());
        }
        let add_row = |ExplainedBinding { binding, markers, explanation, basis, .. }| {
            match basis {
                Basis::Preview => warn_of_unread_objects(connection, &explanation),
                Basis::BindingAlone => warn_of_notes(connection, &explanation),
            }
            applications.note(&binding.name, &markers);
            let outcome = Outcome::of(BindingSummary::of_explanation(&binding, explanation), filter);
            rows.insert(binding.name.clone(), Row::new(&binding, outcome));
        };
        Assessor::with_rules_in_force(connection).await?.assess(std::mem::take(to_preview), None, add_row).await
    }
}

impl Outcome {
    fn add_to(self, report: &mut StatusReport) {
        match self {
            Self::Shown(summary) => report.summaries.push(*summary),
            Self::LeftOutAsHealthy => report.healthy_left_out += 1,
            Self::LeftOutAsIgnored => report.ignored_left_out += 1,
        }
    }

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
