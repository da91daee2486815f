//! The controller's reconcile, as a preview over objects that were read once.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::Instant,
};

use futures::{StreamExt, stream};
use jiff::Timestamp;
use serde_json::Value;
use vitals_client as client;
use vitals_controller::{evaluate::Rules, index::Cached};
use vitals_core::{
    Kind, Name, Operation, Reference, Settings, Work,
    decide::{DryRun, Object, Plan, Prediction, Presence, Preview, ReadError, Reader, Snapshot, Superseded},
    evaluation::{Answer, Evaluation, Served, WhichRules},
    outage::{PodRead, Query},
    record::{KindRecord, Notes, Record},
};
use vitals_interpreter::Registry;

use super::{
    Finding, Session,
    groups::Group,
    members::{Gap, Members},
    templates::Templates,
};

const GROUPS_AT_ONCE: usize = 16;

/// What to evaluate for one kind.
pub(super) struct Question {
    pub(super) rules: Arc<Rules>,
    /// The rules that an edit replaces.
    pub(super) former: Option<Arc<Rules>>,
    /// The operations whose stored results are in doubt.
    pub(super) operations: Vec<Operation>,
    pub(super) plan: Arc<Plan>,
    pub(super) settings: Arc<Settings>,
    /// What is on record for the kind.
    pub(super) entry: KindRecord,
}

impl Question {
    /// The template is aggregated whatever the `operations`, since each bears on it.
    pub(super) fn new(
        registry: &Registry,
        kind: &Kind,
        (record, notes): &(Record, Notes),
        operations: &[Operation],
    ) -> Self {
        let settings = Arc::new(notes.leader.clone().unwrap_or_default());
        let rules = Arc::new(Rules::new(registry, kind, settings.is_beside_karmada()));
        let entry = record.get(kind).cloned().unwrap_or_default();
        let plan = Plan::new(rules.summary.clone(), &entry, &settings);
        let plan = plan.running(&[operations, &[Operation::AggregateStatus]].concat()).into();
        Self { rules, former: None, operations: operations.to_vec(), plan, settings, entry }
    }

    /// The question with verdicts, whether or not a policy asks for them.
    pub(super) fn with_verdicts(self) -> Self {
        Self { plan: self.plan.with_verdicts().into(), ..self }
    }
}

pub(super) type Questions = BTreeMap<Kind, Question>;

/// One group after a preview.
pub(super) struct Forecast<'a> {
    pub(super) group: &'a Group,
    pub(super) outcome: Prediction,
    pub(super) members: &'a Members,
    /// The template, if it was read.
    pub(super) template: Option<&'a Cached>,
    /// Why the API server would refuse the template's new status.
    pub(super) refusal: Option<Finding>,
    /// How the template's kind is served, if it was read.
    pub(super) served: Option<&'a Served>,
    /// The problems, each with the kind that has it.
    pub(super) findings: Vec<(Kind, Finding)>,
}

/// What was read for the previews.
pub(super) struct Reading<'a> {
    pub(super) questions: &'a Questions,
    pub(super) templates: BTreeMap<&'a Kind, Result<Templates, client::Error>>,
    pub(super) members: Members,
}

impl Session<'_> {
    /// Reads what the `questions` need, and hands over each group's forecast in turn.
    pub(super) async fn forecast(&self, groups: &[Group], questions: &Questions, mut take: impl FnMut(&Forecast<'_>)) {
        let mut wanted = BTreeMap::<&Kind, BTreeSet<Name>>::new();
        for Reference { kind, name } in groups.iter().filter_map(|group| Some(&group.binding.as_ref()?.template)) {
            if questions.get(kind).is_some_and(|question| question.plan.aggregates() || question.former.is_none()) {
                wanted.entry(kind).or_default().insert(name.clone());
            }
        }
        self.inspection.observer.reading("templates");
        let mut templates = BTreeMap::new();
        for (kind, names) in wanted {
            templates.insert(kind, Templates::read(self, kind, &names).await);
        }
        let echoes = |kind| matches!(templates.get(kind), Some(Ok(templates)) if !templates.served.has_status);
        let objects = groups.iter().flat_map(Group::member_objects).filter(|(_, object)| {
            questions.get(&object.kind).is_some_and(|question| question.plan.reads_members()) || echoes(&object.kind)
        });
        let reading = Reading { questions, members: self.members(objects).await, templates };

        let is_first_look = self.histories.borrow().as_ref().is_none_or(|histories| !histories.has_looked);
        let io = LiveIo { session: self, reading: &reading, is_first_look };
        let preview = async |group| reading.forecast(group, reading.preview(group, Timestamp::now()).run(&io).await);
        let mut forecasts = stream::iter(groups).map(preview).buffered(GROUPS_AT_ONCE).enumerate();
        while let Some((index, forecast)) = forecasts.next().await {
            take(&forecast);
            self.inspection.observer.evaluated(index + 1, groups.len());
        }
    }
}

/// Answers a preview from what was read, and asks the servers for the rest.
struct LiveIo<'a> {
    session: &'a Session<'a>,
    reading: &'a Reading<'a>,
    is_first_look: bool,
}

impl Reader for LiveIo<'_> {
    async fn get(&self, cluster: Option<&Arc<str>>, object: &Reference) -> Result<Object, ReadError> {
        self.reading.object(cluster, object)
    }

    async fn get_whole(&self, cluster: Option<&Arc<str>>, object: &Reference) -> Result<Object, ReadError> {
        if cluster.is_none() && object.kind == Work::kind() {
            return self.session.whole_work(&object.name).await;
        }
        self.reading.object(cluster, object)
    }

    async fn pods(&self, cluster: &Arc<str>, query: Query) -> PodRead {
        match self.reading.members.pods(cluster) {
            Some(pods) => pods.evidence(&query, self.is_first_look).await,
            None => PodRead::None,
        }
    }

    async fn evaluate(&self, evaluation: Evaluation) -> Result<Answer, Superseded> {
        self.session.evaluator.run(self.reading.rules_for(&evaluation)?, evaluation).await
    }
}

impl DryRun for LiveIo<'_> {
    async fn kept_status(&self, kind: &Kind, status: &Value, stored: &Value) -> Value {
        let Some(Ok(templates)) = self.reading.templates.get(kind) else { return status.clone() };
        templates.read_schema(self.session).await;
        templates.keep(status, stored)
    }
}

impl<'q> Reading<'q> {
    /// The rules that are to answer an `evaluation`.
    pub(super) fn rules_for(&self, evaluation: &Evaluation) -> Result<&'q Arc<Rules>, Superseded> {
        let question = self.questions.get(&evaluation.kind).ok_or(Superseded)?;
        match (&evaluation.rules, &question.former) {
            (WhichRules::BeforeEdit, Some(former)) => Ok(former),
            _ => Ok(&question.rules),
        }
    }

    /// A member object or a template that was read.
    pub(super) fn object(&self, cluster: Option<&Arc<str>>, object: &Reference) -> Result<Object, ReadError> {
        let found = match cluster {
            Some(cluster) => self.members.find(cluster, object).and_then(|found| found.ok()?.0),
            None => self.templates.get(&object.kind).and_then(|read| read.as_ref().ok()?.objects.get(&object.name)),
        };
        found.ok_or(ReadError::Gone)?.parse(&object.kind).ok_or(ReadError::Unreadable)
    }

    fn presence(&self, work: Option<&Work>, object: &Reference, now: Instant) -> Presence {
        match (work.map(|work| self.members.find(&work.cluster, object)), self.templates.get(&object.kind)) {
            (Some(Some(Ok((found, served)))), _) => Cached::presence(found, work, served),
            (Some(Some(Err(Gap::Unserved))), _) => Presence::Unserved(now),
            (Some(None | Some(Err(Gap::Pull { .. }))), _) | (None, None) => Presence::Unwatched,
            (None, Some(Ok(templates))) => {
                Cached::presence(templates.objects.get(&object.name), None, &templates.served)
            }
            (_, _) => Presence::Unreachable(now),
        }
    }

    pub(super) fn preview(&self, Group { binding, works }: &Group, clock: Timestamp) -> Preview {
        let now = Instant::now();
        let plan = |kind: &Kind| Some(self.questions.get(kind)?.plan.clone());
        let snapshot =
            Snapshot::new(binding.clone(), works.clone(), plan, |work, object| self.presence(work, object, now));
        let question = binding.as_ref().and_then(|binding| self.questions.get(&binding.template.kind));
        let is_edit = question.is_some_and(|question| question.former.is_some());
        let settings = self.questions.values().next().map(|question| question.settings.clone()).unwrap_or_default();
        Preview { snapshot, settings, is_edit, now, clock }
    }

    pub(super) fn forecast<'a>(&'a self, group: &'a Group, mut outcome: Prediction) -> Forecast<'a> {
        let mut findings = Vec::new();
        for (work, object) in group.member_objects() {
            let asked = self.questions.get(&object.kind).is_some_and(|question| question.plan.reads_members());
            let gap = self.members.find(&work.cluster, object).and_then(Result::err).filter(|_| asked);
            findings
                .extend(gap.and_then(|gap| Finding::gap(gap, &work.cluster)).map(|found| (object.kind.clone(), found)));
        }
        for event in std::mem::take(&mut outcome.problems) {
            let clusters = event.cluster.iter().map(ToString::to_string).collect();
            findings.extend(Finding::of(event.notice).map(|found| (event.kind, Finding { clusters, ..found })));
        }
        let template = group.binding.as_ref().map(|binding| &binding.template);
        let read = template.and_then(|template| self.templates.get(&template.kind));
        let templates = read.and_then(|read| read.as_ref().ok());
        let cached = templates.zip(template).and_then(|(all, template)| all.objects.get(&template.name));
        let aggregates = template.and_then(|it| self.questions.get(&it.kind)).is_some_and(|it| it.plan.aggregates());
        let absence = match read.filter(|_| outcome.collected.is_some() && outcome.aggregated.is_none()) {
            Some(Ok(_) | Err(client::Error::NoSuchKind(_))) if aggregates || cached.is_none() => {
                Some(Finding::no_template())
            }
            Some(Err(error)) if aggregates => Some(Finding::unreadable_template(error)),
            _ => None,
        };
        findings.extend(template.map(|template| template.kind.clone()).zip(absence));
        let due = outcome.aggregated.as_ref().filter(|template| template.stale);
        let refusal = templates.zip(due).and_then(|(all, due)| all.refusal(due.computed.as_ref()?, &due.stored));
        let served = templates.map(|all| &*all.served);
        Forecast { group, outcome, members: &self.members, template: cached, refusal, served, findings }
    }
}
