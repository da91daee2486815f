//! Taking objects one at a time, and giving their verdicts once the last has come.

use std::{
    collections::{HashMap, HashSet},
    mem, slice,
    sync::Arc,
};

use jiff::Timestamp;
use serde_json::{Value, json};
use vitals_controller::{Error, evaluate::Local, pods::Listed};
use vitals_core::{
    Kind, Name, Operation, Verdict,
    outage::{History, Intake, Subject, Waits},
    schema::Schema,
};
use vitals_interpreter::{Limits, Policy, Registry};

use super::{
    copies::{TemplateCopies, report_template, verdicts_by_cluster},
    given::{GivenCopy, kind_of},
    kinds::{GivenObjects, KindJudge},
    report::{JudgeReport, ObjectVerdict},
};

const MOST_OBJECTS: usize = 2_000_000;
const MOST_KINDS: usize = 10_000;

/// Judges objects with no cluster, as under a policy and with both of Karmada's status controllers replaced. The pods
/// and Events among them give the causes, whether they come before their owners or after.
pub struct Judge {
    registry: Registry,
    evaluator: Local,
    crds: Vec<Value>,
    kinds: HashMap<Kind, Arc<KindJudge>>,
    /// How many objects have been added.
    count: usize,
    intake: Intake,
    /// `None` if each object is judged by itself.
    template: Option<TemplateCopies>,
    provisional: Vec<ProvisionalVerdict>,
    distinct_verdicts: HashSet<Arc<Verdict>>,
    report: JudgeReport,
}

impl Judge {
    /// With a `template`, the objects are its copies. `crds` say how their kinds are served.
    pub fn new(template: Option<Value>, crds: Vec<Value>, registry: &Registry, limits: Limits) -> Result<Self, Error> {
        Ok(Self {
            registry: with_policy_for_every_kind(registry)?,
            evaluator: Local::new(limits),
            crds,
            kinds: HashMap::new(),
            count: 0,
            intake: Intake::default(),
            template: template.map(TemplateCopies::new).transpose()?,
            provisional: Vec::new(),
            distinct_verdicts: HashSet::new(),
            report: JudgeReport::default(),
        })
    }

    /// Takes the next object.
    pub fn add(&mut self, object: Value) -> Result<(), Error> {
        self.count += 1;
        if self.count > MOST_OBJECTS {
            return Err(Error::new(format!("there are more objects than the limit of {MOST_OBJECTS}; split them")));
        }
        let kind = kind_of(&object)?;
        self.intake.add(&object);
        match &mut self.template {
            Some(template) => template.add(self.count, &kind, object),
            None => self.judge_alone(&kind, object),
        }
    }

    /// The result, once every object has been added.
    pub fn finish(mut self) -> Result<JudgeReport, Error> {
        let pods = Listed::from(mem::take(&mut self.intake).finish());
        if let Some(template) = self.template.take() {
            self.judge_together(template, &pods)?;
        }
        for provisional in mem::take(&mut self.provisional) {
            let verdict = self.shared(provisional.with_pods(&pods));
            if let Some(object) = self.report.verdicts.get_mut(provisional.index) {
                object.verdict = verdict;
            }
        }
        if !self.crds.is_empty() && self.kinds.keys().all(|kind| self.crd_of(kind).is_none()) {
            self.report.warnings.insert("no CRD that was given is for the kind of any object".into());
        }
        Ok(self.report)
    }

    fn judge_alone(&mut self, kind: &Kind, object: Value) -> Result<(), Error> {
        let kind_judge = self.kind_judge(kind, &[Operation::InterpretHealth])?;
        let copy = GivenCopy::new(0, object, None);
        let given = GivenObjects { template: None, copies: slice::from_ref(&copy), pods: &Listed::default() };
        let mut verdict = None;
        let mut subject = None;
        kind_judge.preview(given, &self.evaluator, |outcome| {
            if let Some(judged) = outcome.prediction.judged.first() {
                verdict.clone_from(&judged.verdict);
                subject.clone_from(&judged.subject);
            }
        });
        if let Some(subject) = subject
            && subject.depends_on_surroundings()
        {
            let index = self.report.verdicts.len();
            self.provisional.push(ProvisionalVerdict { index, subject, waits: kind_judge.waits });
        }
        // All the verdicts of a kind share the one `Kind`, which saves memory.
        self.add_verdict(&kind_judge.kind, copy.name, verdict)
    }

    fn judge_together(&mut self, template: TemplateCopies, pods: &Listed) -> Result<(), Error> {
        let TemplateCopies { template, kind, copies, .. } = template;
        if copies.is_empty() {
            return Err(Error::new("no object is of the template's kind, so it has no copy"));
        }
        let kind_judge = self.kind_judge(&kind, &Operation::STATUS)?;
        if !kind_judge.aggregates() {
            let cause = "a policy has `merge: false`, or the control plane owns it";
            self.report.warnings.insert(format!("the status of {kind} templates is left alone, since {cause}"));
        }
        let given = GivenObjects { template: Some(&template), copies: &copies, pods };
        let mut verdicts = HashMap::new();
        kind_judge.preview(given, &self.evaluator, |outcome| {
            verdicts.extend(verdicts_by_cluster(outcome));
            report_template(&mut self.report, &template, outcome, kind_judge.schema.as_ref());
        });
        for copy in copies {
            self.add_verdict(&kind, copy.name, verdicts.remove(&copy.cluster))?;
        }
        Ok(())
    }

    /// The judge of a kind, which is made when its first object comes.
    fn kind_judge(&mut self, kind: &Kind, operations: &[Operation]) -> Result<Arc<KindJudge>, Error> {
        if let Some(known) = self.kinds.get(kind) {
            return Ok(known.clone());
        }
        if self.kinds.len() == MOST_KINDS {
            return Err(Error::new(format!("there are more kinds than the limit of {MOST_KINDS}; split the objects")));
        }
        let schema = self.schema_of(kind);
        let kind_judge = Arc::new(KindJudge::new(&self.registry, kind, schema, operations)?);
        self.kinds.insert(kind.clone(), kind_judge.clone());
        Ok(kind_judge)
    }

    fn schema_of(&mut self, kind: &Kind) -> Option<Schema> {
        let schema = Schema::of(self.crd_of(kind)?, kind.version());
        if schema.is_none() {
            self.report.warnings.insert(format!("the CRD of {kind} lacks that version, so it is passed over"));
        }
        schema
    }

    fn crd_of(&self, kind: &Kind) -> Option<&Value> {
        self.crds.iter().find(|crd| crd["spec"]["group"] == kind.group() && crd["spec"]["names"]["kind"] == kind.name())
    }

    /// A preview gives no `verdict` only for an object that it cannot parse.
    fn add_verdict(&mut self, kind: &Kind, name: Name, verdict: Option<Verdict>) -> Result<(), Error> {
        let Some(verdict) = verdict else {
            let number = self.report.verdicts.len() + 1;
            return Err(Error::new(format!("object {number} nests too deeply to be judged")));
        };
        let verdict = self.shared(verdict);
        self.report.verdicts.push(ObjectVerdict { kind: kind.clone(), name, verdict });
        Ok(())
    }

    fn shared(&mut self, verdict: Verdict) -> Arc<Verdict> {
        if let Some(shared) = self.distinct_verdicts.get(&verdict) {
            return shared.clone();
        }
        let shared = Arc::new(verdict);
        self.distinct_verdicts.insert(shared.clone());
        shared
    }
}

/// Only a kind under a policy gets verdicts and a merge. The added policy sets nothing, so any other has its way.
fn with_policy_for_every_kind(registry: &Registry) -> Result<Registry, Error> {
    let policy = json!({"metadata": {"name": "any-kind"}, "spec": {"targets": [{"group": "*", "kind": "*"}]}});
    let policy = Policy::parse(&policy).map_err(|error| Error::new(error.to_string()))?;
    Ok(registry.clone().with_policies(registry.policies().cloned().chain([Arc::new(policy)])))
}

/// A verdict that pods and Events may yet change.
struct ProvisionalVerdict {
    /// Its position among the verdicts.
    index: usize,
    subject: Arc<Subject>,
    waits: Waits,
}

impl ProvisionalVerdict {
    /// The verdict that the preview would have given with these `pods`. An object from a file has no history.
    fn with_pods(&self, pods: &Listed) -> Verdict {
        let now = Timestamp::now();
        let history = self.subject.history(History::default());
        let evidence = pods.evidence(&self.subject.query(&history, self.waits), Some(now));
        self.subject.assess(history, None, &evidence, self.waits, now).verdict
    }
}
