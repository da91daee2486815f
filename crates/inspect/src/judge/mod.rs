//! Verdicts and a merged status for objects that come from files, one at a time.
//!
//! ```text
//! object --+--> preview: its rule --> a verdict, and a Subject if pods could change that --+--> the final verdict
//!          +--> Intake: what can give another object its cause ----------------------------+
//! ```
//!
//! No object is kept, so memory follows their number and not their size. A template's `copies` are the exception.

mod copies;
mod preview;

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    mem,
    sync::Arc,
};

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};
use vitals_core::{
    Kind, Name, Operation, Verdict,
    outage::{History, Intake, Subject, Waits},
    schema::Schema,
};
use vitals_interpreter::{Limits, Policy, Registry};

use self::{
    copies::Copies,
    preview::{Placed, Preview},
};
use vitals_controller::{Error, evaluate::Local, pods};

const MOST_OBJECTS: usize = 2_000_000;
const MOST_KINDS: usize = 10_000;

/// What the rules make of some objects.
#[derive(Debug, Default, Serialize)]
pub struct Judgement {
    /// One for each object, in their order.
    pub verdicts: Vec<ObjectVerdict>,
    /// The template, if there is one, with the status that it would get.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub template: Option<Value>,
    /// What the controller would tell in Events, and what limits the result.
    #[serde(skip)]
    pub warnings: BTreeSet<String>,
    /// Whether a rule failed that the template's status depends on.
    #[serde(skip)]
    pub failed: bool,
}

/// The verdict on one object.
#[derive(Debug, Serialize)]
pub struct ObjectVerdict {
    /// Its kind.
    #[serde(flatten)]
    pub kind: Kind,
    /// Its namespace and name, as far as it has any.
    #[serde(flatten)]
    pub name: Name,
    /// How it fares. Objects that fare alike share one.
    #[serde(flatten)]
    pub verdict: Arc<Verdict>,
}

/// Judges objects with no cluster, as under a policy and with both of Karmada's status controllers replaced. The pods
/// and Events among them give the causes, whether they come before their owners or after.
pub struct Judge {
    registry: Registry,
    rules: Local,
    crds: Vec<Value>,
    previews: HashMap<Kind, Arc<Preview>>,
    /// How many objects have been added.
    count: usize,
    intake: Intake,
    /// `None` if each object is judged by itself.
    copies: Option<Copies>,
    provisional: Vec<Provisional>,
    distinct_verdicts: HashSet<Arc<Verdict>>,
    result: Judgement,
}

/// A verdict that the pods and Events may yet change.
struct Provisional {
    /// Its place among the verdicts.
    index: usize,
    subject: Arc<Subject>,
    waits: Waits,
}

impl Judge {
    /// With a `template`, the objects are its copies. `crds` say how their kinds are served.
    pub fn new(template: Option<Value>, crds: Vec<Value>, registry: &Registry, limits: Limits) -> Result<Self, Error> {
        let everything = json!({"metadata": {"name": "any-kind"}, "spec": {"targets": [{"group": "*", "kind": "*"}]}});
        // It sets nothing, so any other policy has its way.
        let everything = Arc::new(Policy::parse(&everything).map_err(|error| Error::new(error.to_string()))?);
        Ok(Self {
            registry: registry.clone().with_policies(registry.policies().cloned().chain([everything])),
            rules: Local::new(limits),
            crds,
            previews: HashMap::new(),
            count: 0,
            intake: Intake::default(),
            copies: template.map(Copies::of).transpose()?,
            provisional: Vec::new(),
            distinct_verdicts: HashSet::new(),
            result: Judgement::default(),
        })
    }

    /// The cluster that a template's copy is taken to be in, by its place among the verdicts.
    pub fn cluster(index: usize) -> String {
        format!("member{}", index + 1)
    }

    /// Takes the next object.
    pub fn add(&mut self, object: Value) -> Result<(), Error> {
        self.count += 1;
        if self.count > MOST_OBJECTS {
            return Err(Error::new(format!("there are more objects than the limit of {MOST_OBJECTS}; split them")));
        }
        let kind = kind_of(&object)?;
        self.intake.add(&object);
        match &mut self.copies {
            Some(copies) => copies.add(self.count, &kind, object),
            None => self.judge_alone(&kind, object),
        }
    }

    /// The result, once every object has been added.
    pub fn finish(mut self) -> Result<Judgement, Error> {
        let pods = pods::Listed::from(mem::take(&mut self.intake).finish());
        if let Some(copies) = self.copies.take() {
            self.judge_together(copies, &pods)?;
        }
        for provisional in mem::take(&mut self.provisional) {
            let verdict = self.shared(provisional.assess(&pods));
            if let Some(object) = self.result.verdicts.get_mut(provisional.index) {
                object.verdict = verdict;
            }
        }
        if !self.crds.is_empty() && self.previews.keys().all(|kind| definition(&self.crds, kind).is_none()) {
            self.result.warnings.insert("no CRD that was given is for the kind of any object".into());
        }
        Ok(self.result)
    }

    fn judge_alone(&mut self, kind: &Kind, object: Value) -> Result<(), Error> {
        let preview = self.preview(kind, &[Operation::InterpretHealth])?;
        let name = name_of(&object);
        let placed = [Placed::new(Self::cluster(0), object, None)];
        let mut verdict = None;
        let mut subject = None;
        preview.run(None, &placed, &self.rules, &pods::Listed::default(), |forecast| {
            if let Some(judged) = forecast.outcome.judged.first() {
                verdict.clone_from(&judged.verdict);
                subject.clone_from(&judged.subject);
            }
        })?;
        if let Some(subject) = subject.filter(|subject| subject.depends_on_surroundings()) {
            self.provisional.push(Provisional { index: self.result.verdicts.len(), subject, waits: preview.waits });
        }
        self.record(&preview.kind, name, verdict)
    }

    fn judge_together(&mut self, copies: Copies, pods: &pods::Listed) -> Result<(), Error> {
        let Copies { template, kind, placed, names, .. } = copies;
        if placed.is_empty() {
            return Err(Error::new("no object is of the template's kind, so it has no copy"));
        }
        let preview = self.preview(&kind, &Operation::STATUS)?;
        if !preview.aggregates {
            let cause = "a policy has `merge: false`, or the control plane owns it";
            self.result.warnings.insert(format!("the status of {kind} templates is left alone, since {cause}"));
        }
        let mut verdicts = HashMap::new();
        preview.run(Some(&template), &placed, &self.rules, pods, |forecast| {
            verdicts.extend(copies::verdicts(forecast));
            self.result.take_template(&template, forecast, preview.schema.as_ref());
        })?;
        for (copy, name) in placed.iter().zip(names) {
            self.record(&kind, name, verdicts.remove(&copy.cluster))?;
        }
        Ok(())
    }

    fn preview(&mut self, kind: &Kind, operations: &[Operation]) -> Result<Arc<Preview>, Error> {
        if let Some(preview) = self.previews.get(kind) {
            return Ok(preview.clone());
        }
        if self.previews.len() == MOST_KINDS {
            return Err(Error::new(format!("there are more kinds than the limit of {MOST_KINDS}; split the objects")));
        }
        let schema = definition(&self.crds, kind).map(|crd| Schema::of(crd, kind.version()));
        if matches!(schema, Some(None)) {
            self.result.warnings.insert(format!("the CRD of {kind} lacks that version, so it is passed over"));
        }
        let preview = Arc::new(Preview::new(&self.registry, kind, schema.flatten(), operations)?);
        self.previews.insert(kind.clone(), preview.clone());
        Ok(preview)
    }

    fn record(&mut self, kind: &Kind, name: Name, verdict: Option<Verdict>) -> Result<(), Error> {
        let number = self.result.verdicts.len() + 1;
        let verdict = verdict.ok_or_else(|| Error::new(format!("object {number} nests too deeply to be judged")))?;
        let verdict = self.shared(verdict);
        self.result.verdicts.push(ObjectVerdict { kind: kind.clone(), name, verdict });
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

impl Provisional {
    /// The verdict that the preview would have given with these `pods`. An object from a file has no history.
    fn assess(&self, pods: &pods::Listed) -> Verdict {
        let now = Timestamp::now();
        let history = self.subject.history(History::default());
        let evidence = pods.evidence(&self.subject.query(&history, self.waits), Some(now));
        self.subject.assess(history, None, &evidence, self.waits, now).verdict
    }
}

fn name_of(object: &Value) -> Name {
    let text = |key| object["metadata"][key].as_str().unwrap_or_default();
    Name::new(text("namespace"), text("name"))
}

fn kind_of(object: &Value) -> Result<Kind, Error> {
    Kind::of(object).ok_or_else(|| Error::new("an object needs an apiVersion and a kind"))
}

fn definition<'a>(crds: &'a [Value], kind: &Kind) -> Option<&'a Value> {
    crds.iter().find(|crd| crd["spec"]["group"] == kind.group() && crd["spec"]["names"]["kind"] == kind.name())
}
