//! One template in one member, with closures for its rules and a clock that the test moves.

use std::{
    cell::RefCell,
    sync::Arc,
    time::{Duration, Instant},
};

use futures::FutureExt;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::{
    Binding, Kind, ManifestStatus, Operation, Reference, Settings, Work,
    decide::*,
    evaluation::{Answer, Evaluation, Question, Served},
    json::digest,
    notice::Reason,
    outage::{PodRead, Query},
    record::KindRecord,
    rules::{Provider, RuleSet, RuleSummary},
};

pub(super) struct Scene {
    pub(super) settings: Settings,
    pub(super) subresource: bool,
    pub(super) template: Value,
    pub(super) binding: Arc<Binding>,
    pub(super) work: Arc<Work>,
    /// The version that the API server has of the Work, if the watch is behind.
    pub(super) later_work: Option<crate::Version>,
    /// The member object as the watch shows it. Null for none.
    pub(super) watched_member: Value,
    /// The same as the member has it.
    pub(super) live_member: Value,
    pub(super) reflect: fn(&Value, i64) -> Value,
    pub(super) refusal: Option<u16>,
    /// Writes land, and are answered with an error.
    pub(super) loses_replies: bool,
    pub(super) is_template_unreadable: bool,
    /// In a sweep of every operation, what the rules have changed to.
    pub(super) sweep: Option<Provider>,
    pub(super) memo: Memo,
    pub(super) started: Instant,
    pub(super) elapsed: Duration,
    pub(super) reasons: Vec<Reason>,
    /// How often a status has been sent for the template.
    pub(super) sent: usize,
}

pub(super) fn binding(uid: &str, clusters: &Value) -> Arc<Binding> {
    let resource = json!({"apiVersion": "example.com/v1", "kind": "Widget", "name": "web", "uid": uid});
    let binding = json!({"metadata": {"name": "web"}, "spec": {"resource": resource, "clusters": clusters}});
    Binding::parse(&binding.to_string()).unwrap().into()
}

impl Scene {
    pub(super) fn new(status: &Value) -> Self {
        let work = json!({
            "metadata": {"namespace": "karmada-es-east", "annotations": {"clusterresourcebinding.karmada.io/name": "web"}},
            "spec": {"workload": {"manifests": [{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "web"}}]}},
            "status": {"conditions": [{"type": "Applied", "status": "True"}]},
        });
        Self {
            settings: Settings { replaces_work_status: true, replaces_binding_status: true, ..Settings::default() },
            subresource: true,
            template: json!({"metadata": {"uid": "first", "generation": 1}}),
            binding: binding("first", &json!([{"name": "east"}])),
            work: Work::parse(&work.to_string()).unwrap().into(),
            later_work: None,
            watched_member: json!({"status": status}),
            live_member: json!({"status": status}),
            reflect: |status, _| status.clone(),
            refusal: None,
            loses_replies: false,
            is_template_unreadable: false,
            sweep: None,
            memo: Memo::default(),
            started: Instant::now(),
            elapsed: Duration::ZERO,
            reasons: Vec::new(),
            sent: 0,
        }
    }

    pub(super) fn set_status(&mut self, status: &Value) {
        self.watched_member = json!({"status": status});
        self.live_member = self.watched_member.clone();
    }

    pub(super) fn report(&self) -> ManifestStatus {
        self.work.manifest_status(0).unwrap_or_default()
    }

    /// Reconciles once, this long after the last time.
    pub(super) fn after(&mut self, pause: Duration) -> Outcome {
        self.elapsed += pause;
        let sweep = self.sweep.map(|_| SweepVisit { epoch: 0, is_awaited: true });
        let reconcile = Reconcile {
            key: Key::of(&self.work).into(),
            snapshot: self.snapshot(),
            memo: self.memo.clone(),
            settings: self.settings.clone().into(),
            trigger: Trigger { is_live: sweep.is_none(), sweep },
            now: self.started + self.elapsed,
            clock: Timestamp::UNIX_EPOCH + self.elapsed,
        };
        let outcome = reconcile.run(&Servers(RefCell::new(self))).now_or_never().unwrap();
        self.memo = outcome.memo.clone();
        self.reasons.extend(outcome.events.iter().map(|event| event.notice.reason));
        outcome
    }

    fn plan(&self) -> Plan {
        let provider = self.sweep.unwrap_or(Provider::Script);
        let digest = (provider == Provider::Script).then(|| "1".into());
        let rule = RuleSummary { provider, digest, ..RuleSummary::default() };
        let rules = RuleSet {
            kind: Kind::new("example.com/v1", "Widget"),
            reflect: rule.clone(),
            health: rule.clone(),
            aggregate: rule.clone(),
            retain: rule,
            policy: None,
            karmada_judges: false,
            karmada_aggregates: false,
            has_builtin_health: false,
            scripts_replicas: false,
            scripts_revision: false,
            health_source: None,
            confirmations: Vec::new(),
        };
        let mut entry = KindRecord::default();
        if self.sweep.is_some() {
            entry.rules.extend(Operation::STATUS.map(|each| (each.name().into(), crate::record::SWEEPING.into())));
        }
        Plan::new(rules.into(), &entry, &self.settings)
    }

    fn snapshot(&self) -> Snapshot {
        let plan = Arc::new(self.plan());
        let served = Arc::new(Served { resource: String::new(), has_status: self.subresource, discoveries: 0 });
        let presence = |work: Option<&Work>, _: &Reference| {
            let object = if work.is_some() { &self.watched_member } else { &self.template };
            match found(object) {
                Ok(Object { version, .. }) => {
                    Presence::Present { version, digest: digest(object), served: served.clone() }
                }
                Err(_) => Presence::Absent,
            }
        };
        Snapshot::new(Some(self.binding.clone()), vec![self.work.clone()], |_| Some(plan.clone()), presence)
    }

    /// Karmada renders the Work again for the template's generation.
    pub(super) fn reapply(&mut self) {
        Arc::make_mut(&mut self.work).generation = self.template["metadata"]["generation"].as_i64().unwrap();
    }
}

fn found(object: &Value) -> Result<Object, ReadError> {
    if object.is_null() {
        return Err(ReadError::Gone);
    }
    Ok(Object { version: digest(object).to_string().as_str().into(), value: object.clone().into() })
}

/// The scene's servers and rules, which answer at once.
struct Servers<'a>(RefCell<&'a mut Scene>);

impl Reader for Servers<'_> {
    async fn get(&self, cluster: Option<&Arc<str>>, _: &Reference) -> Result<Object, ReadError> {
        let scene = self.0.borrow();
        if cluster.is_none() && scene.is_template_unreadable {
            return Err(ReadError::Unreadable);
        }
        found(if cluster.is_some() { &scene.watched_member } else { &scene.template })
    }

    async fn get_whole(&self, cluster: Option<&Arc<str>>, object: &Reference) -> Result<Object, ReadError> {
        self.get(cluster, object).await
    }

    async fn pods(&self, _: &Arc<str>, _: Query) -> PodRead {
        PodRead::None
    }

    async fn evaluate(&self, evaluation: Evaluation) -> Result<Answer, Superseded> {
        let scene = self.0.borrow();
        let status = &evaluation.object["status"];
        let result = match &evaluation.question {
            Question::Reflect => (scene.reflect)(status, evaluation.now.as_second()),
            Question::Aggregate(aggregation) => {
                let ready = aggregation.items[0].status.as_ref().map(|status| &status["ready"]);
                let by = scene.sweep.map(|provider| format!("{provider:?}"));
                json!({"ready": ready, "of": aggregation.items.len(), "by": by})
            }
            _ => (status["ready"] != 0).into(),
        };
        let read_clock = matches!(evaluation.question, Question::Reflect) && status["notAfter"].is_number();
        Ok(Answer { read_clock, ..Ok(result).into() })
    }
}

impl Writer for Servers<'_> {
    async fn get_latest(&self, cluster: Option<&Arc<str>>, object: &Reference) -> Result<Object, ReadError> {
        let scene = self.0.borrow();
        if *object == scene.work.reference() {
            let version = scene.later_work.clone().unwrap_or(scene.work.version.clone());
            return Ok(Object { version, value: Arc::default() });
        }
        found(if cluster.is_some() { &scene.live_member } else { &scene.template })
    }

    async fn write(&self, write: Write) -> Result<WriteReply, Superseded> {
        let mut scene = self.0.borrow_mut();
        scene.sent += usize::from(matches!(write.target, Target::Template(_)));
        if scene.refusal.is_some() {
            return Ok(WriteReply::Refused(Refusal { code: scene.refusal, message: "no".into() }));
        }
        let mut template = scene.template.clone();
        match write.target {
            Target::Work(work) => scene.work = work.into(),
            Target::Binding(binding) => scene.binding = binding.into(),
            Target::Template(_) => {
                let patch: Value = serde_json::from_str(&write.patch).unwrap();
                let after_write = if scene.subresource {
                    crate::settle::after_status_write
                } else {
                    crate::settle::after_main_resource_write
                };
                template = after_write(&template, &patch[1]["value"]);
            }
        }
        if !write.dry_run {
            scene.template = template.clone();
            if scene.loses_replies {
                return Ok(WriteReply::Refused(Refusal { code: Some(500), message: "lost".into() }));
            }
        }
        Ok(WriteReply::Accepted(found(&template).unwrap()))
    }
}
