//! What a pass of the controller would write for each group, worked out in memory.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use futures::{StreamExt, stream};
use jiff::Timestamp;
use serde_json::Value;
use vitals_core::{
    Binding, Collected, Kind, Name, Operation, Reference, Report, StatusItem, Version, Work,
    json::{self, Path},
};
use vitals_interpreter::Rule;

use super::{
    Session,
    groups::Group,
    members::{Gap, Members},
    templates::Templates,
};
use crate::{
    client::{self, Resource},
    evaluate::{Aggregation, Failure, Judgement, Rules, Superseded},
};

const GROUPS_AT_ONCE: usize = 16;

/// What to evaluate for one kind.
pub(super) struct Question {
    pub(super) rules: Rules,
    /// The rules that an edit replaces.
    pub(super) former: Option<Rules>,
    /// The operations whose stored results are in doubt.
    pub(super) operations: Vec<Operation>,
}

impl Question {
    fn reads_members(&self) -> bool {
        [Operation::InterpretStatus, Operation::InterpretHealth].iter().any(|read| self.operations.contains(read))
    }

    fn aggregates(&self) -> bool {
        !matches!(self.rules.of(Operation::AggregateStatus), Rule::Default)
    }
}

pub(super) type Questions = BTreeMap<Kind, Question>;

/// One group after a pass.
pub(super) struct Forecast<'a> {
    pub(super) group: &'a Group,
    pub(super) judged: Vec<Judged<'a>>,
    /// `None` without a binding that is scheduled.
    pub(super) collected: Option<Collected>,
    /// `None` if nothing is to be aggregated.
    pub(super) template: Option<Result<Aggregated<'a>, NoTemplate>>,
}

/// One member object after the Work stage.
pub(super) struct Judged<'a> {
    pub(super) cluster: &'a str,
    pub(super) object: &'a Reference,
    /// What its Work has now.
    pub(super) stored: Report,
    /// The verdict, and the version of the object that it is about.
    pub(super) outcome: Result<(Judgement, Version), Gap>,
}

pub(super) enum NoTemplate {
    /// It is deleted, or a later one has its name.
    Gone,
    Unreadable(String),
}

/// One template after its stage.
pub(super) struct Aggregated<'a> {
    pub(super) resource: &'a Resource,
    pub(super) stored: Value,
    pub(super) outcome: Result<Computed, Failure>,
    /// Whether the former rules failed too, on the stored items.
    pub(super) failed_before: bool,
}

#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "the facts are independent")]
pub(super) struct Computed {
    /// The result, as the API server would store it.
    pub(super) status: Value,
    /// Whether it calls for a write.
    pub(super) stale: bool,
    /// Whether the former rules, or the items that the binding has stored, give another result.
    pub(super) moved: bool,
    /// Whether the stored status is right for the items that the binding has stored.
    pub(super) follows_items: bool,
    /// Whether the write is withheld, since it would erase the members' status.
    pub(super) unretained: bool,
    pub(super) pruned: Vec<Path>,
    pub(super) moving: Vec<Path>,
}

/// The inputs of every pass.
struct Survey<'a> {
    session: &'a Session<'a>,
    questions: &'a Questions,
    templates: BTreeMap<&'a Kind, Result<Templates, client::Error>>,
    members: Members,
}

impl Session<'_> {
    /// Reads what the `questions` need, and hands over each group's forecast in turn.
    pub(super) async fn forecast(
        &self,
        groups: &[Group],
        questions: &Questions,
        mut take: impl FnMut(Forecast<'_>),
    ) -> Result<(), Superseded> {
        let mut wanted = BTreeMap::<&Kind, BTreeSet<Name>>::new();
        for Reference { kind, name } in groups.iter().filter_map(|group| Some(&group.binding.as_ref()?.template)) {
            if questions.get(kind).is_some_and(Question::aggregates) {
                wanted.entry(kind).or_default().insert(name.clone());
            }
        }
        self.inspection.observer.reading("templates");
        let mut templates = BTreeMap::new();
        for (kind, names) in wanted {
            templates.insert(kind, Templates::read(self, kind, &names).await);
        }
        let echoes = |kind| matches!(templates.get(kind), Some(Ok(templates)) if !templates.resource.has_status);
        let objects = groups.iter().flat_map(Group::member_objects).filter(|(_, object)| {
            questions.get(&object.kind).is_some_and(Question::reads_members) || echoes(&object.kind)
        });
        let members = self.members(objects).await;

        let survey = Survey { session: self, questions, templates, members };
        let mut passes = stream::iter(groups).map(|group| survey.pass(group)).buffered(GROUPS_AT_ONCE).enumerate();
        while let Some((index, forecast)) = passes.next().await {
            take(forecast?);
            self.inspection.observer.evaluated(index + 1, groups.len());
        }
        Ok(())
    }
}

impl Survey<'_> {
    async fn pass<'a>(&'a self, group: &'a Group) -> Result<Forecast<'a>, Superseded> {
        let (mut judged, mut works) = (Vec::new(), Vec::new());
        for work in &group.works {
            works.push(self.work(work, &mut judged).await?);
        }
        let binding = group.binding.as_ref().filter(|binding| !binding.terminating);
        let collected = binding.and_then(|binding| binding.collect(&works));
        let mut template = None;
        if let Some((binding, collected)) = binding.zip(collected.as_ref())
            && let Some(question) = self.questions.get(&binding.template.kind)
            && let Some(templates) = self.templates.get(&binding.template.kind)
        {
            template = Some(match scheduled(templates, binding) {
                Ok((templates, object)) => Ok(self.template(group, question, templates, object, collected).await?),
                Err(absence) => Err(absence),
            });
        }
        Ok(Forecast { group, judged, collected, template })
    }

    /// The Work as the first stage would leave it.
    async fn work<'a>(&self, before: &'a Arc<Work>, judged: &mut Vec<Judged<'a>>) -> Result<Arc<Work>, Superseded> {
        let mut work = before.clone();
        for (ordinal, object) in before.member_objects() {
            let question = self.questions.get(&object.kind).filter(|question| question.reads_members());
            let Some(Question { rules, operations, .. }) = question else { continue };
            let stored = before.report(ordinal).unwrap_or_default();
            let outcome = match self.members.find(before, object) {
                Ok((member, version)) => {
                    let judgement = self.session.evaluator.judge(rules, operations, &member, &stored).await?;
                    if judgement.report != stored {
                        work = Arc::new(work.with_report(ordinal, &judgement.report));
                    }
                    Ok((judgement, version))
                }
                Err(gap) => Err(gap),
            };
            judged.push(Judged { cluster: &before.cluster, object, stored, outcome });
        }
        Ok(work)
    }

    async fn template<'a>(
        &self,
        group: &Group,
        Question { rules, former, .. }: &Question,
        templates: &'a Templates,
        template: Arc<Value>,
        collected: &Collected,
    ) -> Result<Aggregated<'a>, Superseded> {
        let (evaluator, resource) = (&self.session.evaluator, &templates.resource);
        let echo = if resource.has_status {
            None
        } else {
            let mut objects = group.member_objects().filter(|(_, object)| object.kind == resource.kind);
            let member = objects.find_map(|(work, object)| self.members.find(work, object).ok());
            Some(evaluator.echo(rules, member.map(|(member, _)| member)).await?)
        };
        let (stored, items) = (template["status"].clone(), collected.items.as_slice().into());
        let aggregation = Aggregation { evaluator, rules, template, items, now: Timestamp::now(), echo };
        let former_items = collected.items_changed.then(|| Arc::from(collected.stored.as_slice()));

        // What a running controller has as its baseline: the result before the edit, or before the members changed.
        let mut baseline = None;
        if former.is_some() || former_items.is_some() {
            let (rules, items) = (former.as_ref().unwrap_or(rules), collected.stored.as_slice().into());
            baseline = Some(Aggregation { rules, items, ..aggregation.clone() }.run().await?);
        }
        let failed_before = matches!(baseline, Some(Err(_)));
        let baseline = baseline.and_then(Result::ok).map(|answer| answer.value);
        let outcome = match aggregation.run().await? {
            Ok(result) if !result.read_clock && json::same(&result.value, &stored) => {
                Ok(Computed { status: result.value, ..Computed::default() })
            }
            Ok(result) => Ok(self.compare(&aggregation, templates, &result.value, baseline, former_items).await?),
            Err(failure) => Err(failure),
        };
        Ok(Aggregated { resource, stored, outcome, failed_before })
    }

    async fn compare(
        &self,
        aggregation: &Aggregation<'_>,
        templates: &Templates,
        result: &Value,
        baseline: Option<Value>,
        former_items: Option<Arc<[StatusItem]>>,
    ) -> Result<Computed, Superseded> {
        let stored = &aggregation.template["status"];
        let real = match (&baseline, former_items) {
            (Some(baseline), _) => !json::same(baseline, result),
            (None, Some(items)) => aggregation.moved_from(items, result).await?,
            (None, None) => false,
        };
        let moving = aggregation.moving(result).await?;
        let (status, pruned) = templates.keep(self.session, result, stored).await;
        let stale = [result, &status].iter().all(|wanted| moving.calls_for_write(stored, wanted, real));
        let follows_items = match &baseline {
            Some(baseline) => moving.explains(stored, &templates.keep(self.session, baseline, stored).await.0),
            None => false,
        };
        let unretained = stale && aggregation.obstacle(&templates.resource).await?.is_some();
        Ok(Computed { status, stale, moved: real, follows_items, unretained, pruned, moving: moving.paths().to_vec() })
    }
}

/// The very template that `binding` schedules.
fn scheduled<'a>(
    templates: &'a Result<Templates, client::Error>,
    binding: &Binding,
) -> Result<(&'a Templates, Arc<Value>), NoTemplate> {
    let templates = templates.as_ref().map_err(|error| match error {
        client::Error::NoSuchKind(_) => NoTemplate::Gone,
        error => NoTemplate::Unreadable(error.to_string()),
    })?;
    let template = templates.objects.get(&binding.template.name).ok_or(NoTemplate::Gone)?;
    let template = template.parse(&binding.template.kind).map_err(NoTemplate::Unreadable)?;
    if binding.schedules(&template) { Ok((templates, template)) } else { Err(NoTemplate::Gone) }
}
