//! Running one unit's preview, and naming what stood in its way.

use std::{mem, sync::Arc};

use serde_json::Value;
use vitals_client as client;
use vitals_controller::evaluate::Rules;
use vitals_core::{
    Kind, Name, Reference, Work,
    decide::{DryRun, Object, Prediction, Problem, ReadError, Reader, Superseded},
    evaluation::{Answer, Evaluation, WhichRules},
    outage::{PodRead, Query},
    schema::Violation,
};

use super::{
    inputs::Inputs,
    outcome::{KindFinding, PreviewOutcome},
    unit::{MemberObject, ReconcileUnit},
};
use crate::Finding;

/// Answers what a preview asks beyond its [`Inputs`].
pub(super) trait Backend {
    /// A Work with its manifests.
    async fn whole_work(&self, name: &Name) -> Result<Object, ReadError>;

    /// A copy's pods and Events.
    async fn pods(&self, cluster: &str, query: &Query) -> PodRead;

    /// Runs one of `rules`.
    async fn evaluate(&self, rules: &Arc<Rules>, evaluation: Evaluation) -> Result<Answer, Superseded>;

    /// What the API server would keep of `status`, if that were written to a template that has `stored`.
    async fn kept_status(&self, kind: &Kind, status: &Value, stored: &Value) -> Value;

    /// Why the API server would surely refuse that write.
    fn sure_violations(&self, kind: &Kind, status: &Value, stored: &Value) -> Vec<Violation>;
}

pub(super) async fn preview<'a>(
    unit: &'a ReconcileUnit,
    inputs: &'a Inputs<'a>,
    backend: &impl Backend,
) -> PreviewOutcome<'a> {
    let mut prediction = inputs.preview_of(unit).run(&PreviewIo { inputs, backend }).await;

    let mut findings: Vec<_> = unit.member_objects().filter_map(|each| inaccessible_member(each, inputs)).collect();
    findings.extend(mem::take(&mut prediction.problems).into_iter().filter_map(finding_of));
    let mut refusal = None;
    if let Some(template) = unit.template() {
        if let Some(finding) = missing_template(template, inputs, &prediction) {
            findings.push(KindFinding { kind: template.kind.clone(), finding });
        }
        refusal = refused_status(&template.kind, inputs, backend, &prediction);
    }
    PreviewOutcome { unit, inputs, prediction, refusal, findings }
}

/// A member that cannot be read counts only if a rule was to run on its object.
fn inaccessible_member(member_object: MemberObject<'_>, inputs: &Inputs<'_>) -> Option<KindFinding> {
    let cluster = &member_object.work.cluster;
    let kind = &member_object.object.kind;
    if !inputs.plans.reads_members(kind) {
        return None;
    }
    let why = inputs.members.objects(cluster, kind)?.err()?;
    Some(KindFinding { kind: kind.clone(), finding: Finding::inaccessible(why, cluster)? })
}

fn finding_of(problem: Problem) -> Option<KindFinding> {
    let mut finding = Finding::of_notice(problem.notice)?;
    if let Some(cluster) = &problem.cluster {
        finding = finding.in_cluster(cluster);
    }
    Some(KindFinding { kind: problem.kind, finding })
}

/// Why a scheduled binding got no status for its template, if the cause lies with the template.
fn missing_template(template: &Reference, inputs: &Inputs<'_>, prediction: &Prediction) -> Option<Finding> {
    if prediction.collected.is_none() || prediction.aggregated.is_some() {
        return None;
    }
    let aggregates = inputs.plans.aggregates(&template.kind);
    match inputs.templates.get(&template.kind)? {
        Ok(objects) => {
            let is_deleted = objects.get(&template.name).is_none();
            // A rule would have given a status to the template that the binding schedules. So a template that has the
            // name and got no status is another object, created after that one was deleted.
            let is_created_anew = !is_deleted && aggregates;
            if is_deleted || is_created_anew { Some(Finding::no_template()) } else { None }
        }
        Err(client::Error::NoSuchKind(_)) => Some(Finding::no_template()),
        Err(error) if aggregates => Some(Finding::unreadable_template(error)),
        Err(_) => None,
    }
}

fn refused_status(
    kind: &Kind,
    inputs: &Inputs<'_>,
    backend: &impl Backend,
    prediction: &Prediction,
) -> Option<Finding> {
    let aggregated = prediction.aggregated.as_ref().filter(|aggregated| aggregated.stale)?;
    let violations = backend.sure_violations(kind, aggregated.computed.as_ref()?, &aggregated.stored);
    if violations.is_empty() {
        return None;
    }
    Some(Finding::refused_by_schema(&inputs.templates_of(kind)?.served.resource, &violations))
}

/// What core's preview reaches the world through.
struct PreviewIo<'a, B> {
    inputs: &'a Inputs<'a>,
    backend: &'a B,
}

impl<B: Backend> Reader for PreviewIo<'_, B> {
    async fn get(&self, cluster: Option<&Arc<str>>, object: &Reference) -> Result<Object, ReadError> {
        self.inputs.object(cluster, object)
    }

    async fn get_whole(&self, cluster: Option<&Arc<str>>, object: &Reference) -> Result<Object, ReadError> {
        match self.inputs.object(cluster, object) {
            Err(ReadError::Gone) if cluster.is_none() && object.kind == Work::kind() => {
                self.backend.whole_work(&object.name).await
            }
            // Templates and member objects are always read whole.
            read => read,
        }
    }

    async fn pods(&self, cluster: &Arc<str>, query: Query) -> PodRead {
        self.backend.pods(cluster, &query).await
    }

    async fn evaluate(&self, evaluation: Evaluation) -> Result<Answer, Superseded> {
        let planned = self.inputs.plans.by_kind.get(&evaluation.kind).ok_or(Superseded)?;
        let rules = match (&evaluation.rules, &planned.before_edit) {
            (WhichRules::BeforeEdit, Some(before_edit)) => before_edit,
            _ => &planned.rules,
        };
        self.backend.evaluate(rules, evaluation).await
    }
}

impl<B: Backend> DryRun for PreviewIo<'_, B> {
    async fn kept_status(&self, kind: &Kind, status: &Value, stored: &Value) -> Value {
        self.backend.kept_status(kind, status, stored).await
    }
}
