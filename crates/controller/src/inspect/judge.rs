//! Verdicts and a merged status for objects that come from files: the binding and the Works that Karmada would make
//! for them, put through the controller's reconcile.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use serde::Serialize;
use serde_json::{Value, json};
use vitals_core::{
    Binding, Kind, Name, Operation, Standing, Verdict, Version, Work,
    decide::{Cause, Settings},
    execution_namespace,
    outage::Inventory,
    record::{Notes, Record},
    schema::Schema,
};
use vitals_interpreter::{Limits, Policy, Registry, Rule};

use super::{
    forecast::{Forecast, Question},
    given::Given,
};
use crate::{Error, client::Seen, evaluate::Local, pods};

const GENERATION: &str = "resourcetemplate.karmada.io/generation";
/// What every object is filed under. Rules see its own name, which may be missing or the same as another's.
const FILED: &str = "given";

/// What the rules make of some objects.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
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
#[non_exhaustive]
pub struct ObjectVerdict {
    /// Its kind.
    #[serde(flatten)]
    pub kind: Kind,
    /// Its namespace and name, as far as it has any.
    #[serde(flatten)]
    pub name: Name,
    /// The cluster that it is taken to be in.
    #[serde(skip)]
    pub cluster: String,
    /// How it fares.
    #[serde(flatten)]
    pub verdict: Verdict,
}

/// Judges `objects` with no cluster, as under a policy and with both of Karmada's status controllers replaced. With a
/// `template` they are its copies, in `member1`, `member2` and so on. `crds` say how their kinds are served. The
/// pods and Events among the objects give the causes.
pub fn judge(
    objects: &[Value],
    template: Option<&Value>,
    crds: &[Value],
    registry: &Registry,
    limits: Limits,
) -> Result<Judgement, Error> {
    let everything = json!({"metadata": {"name": "any-kind"}, "spec": {"targets": [{"group": "*", "kind": "*"}]}});
    // It sets nothing, so any other policy has its way.
    let everything = Arc::new(Policy::parse(&everything).map_err(|error| Error::new(error.to_string()))?);
    let registry = registry.clone().with_policies(registry.policies().cloned().chain([everything]));
    let mut bench = Bench {
        registry,
        rules: Local::new(limits),
        pods: Inventory::of(objects).into(),
        template,
        verdicts: HashMap::new(),
        result: Judgement::default(),
    };

    let mut by_kind = BTreeMap::<Kind, Vec<Placed<'_>>>::new();
    let mut order = Vec::new();
    for (number, object) in (1_usize..).zip(objects) {
        let kind = kind_of(object)?;
        let cluster = format!("member{}", order.len() + 1);
        if let Some(wanted) = template.map(kind_of).transpose()?.filter(|wanted| *wanted != kind) {
            if matches!(kind.name(), "Pod" | "Event" | "ReplicaSet" | "Job") {
                continue;
            }
            return Err(Error::new(format!("object {number} is of {kind}, and so no copy of a template of {wanted}")));
        }
        by_kind.entry(kind.clone()).or_default().push(Placed { cluster: cluster.clone(), object });
        order.push((kind, cluster, &object["metadata"]));
    }
    if order.is_empty() {
        return Err(Error::new("no object is of the template's kind, so it has no copy"));
    }
    if !crds.is_empty() && by_kind.keys().all(|kind| definition(crds, kind).is_none()) {
        bench.result.warnings.insert("no CRD that was given is for the kind of any object".into());
    }
    for (kind, copies) in &by_kind {
        let schema = definition(crds, kind).map(|crd| Schema::of(crd, kind.version()));
        if matches!(schema, Some(None)) {
            bench.result.warnings.insert(format!("the CRD of {kind} lacks that version, so it is passed over"));
        }
        bench.judge(kind, copies, schema.flatten())?;
    }

    let Bench { mut verdicts, mut result, .. } = bench;
    for (number, (kind, cluster, metadata)) in (1_usize..).zip(order) {
        let too_deep = || Error::new(format!("object {number} nests too deeply to be judged"));
        let (verdict, text) = (verdicts.remove(&cluster).ok_or_else(too_deep)?, |key| metadata[key].as_str());
        let name = Name::new(text("namespace").unwrap_or_default(), text("name").unwrap_or_default());
        result.verdicts.push(ObjectVerdict { kind, name, cluster, verdict });
    }
    Ok(result)
}

fn kind_of(object: &Value) -> Result<Kind, Error> {
    Kind::of(object).ok_or_else(|| Error::new("an object needs an apiVersion and a kind"))
}

fn definition<'a>(crds: &'a [Value], kind: &Kind) -> Option<&'a Value> {
    crds.iter().find(|crd| crd["spec"]["group"] == kind.group() && crd["spec"]["names"]["kind"] == kind.name())
}

/// An object, in a cluster of its own.
struct Placed<'a> {
    cluster: String,
    object: &'a Value,
}

struct Bench<'a> {
    registry: Registry,
    rules: Local,
    pods: pods::Listed,
    template: Option<&'a Value>,
    /// By cluster.
    verdicts: HashMap<String, Verdict>,
    result: Judgement,
}

impl Bench<'_> {
    fn judge(&mut self, kind: &Kind, copies: &[Placed<'_>], schema: Option<Schema>) -> Result<(), Error> {
        let (template, filed) = (self.template, Name::new("", FILED));
        let operations: &[_] = if template.is_some() { &Operation::STATUS } else { &[Operation::InterpretHealth] };
        for operation in operations {
            if let rule @ Rule::Webhook(_) = self.registry.rule(kind, *operation) {
                return Err(Error::new(format!(
                    "{rule} performs {operation} for {kind}, and cannot be called with no cluster; leave its \
                     configuration out, or ask the fleet with `vitals explain`"
                )));
            }
        }
        let (mut settings, mut notes) = (Settings::default(), Notes::default());
        (settings.work_status, settings.binding_status) = (true, true);
        notes.leader = Some(settings);
        let question = Question::new(&self.registry, kind, &(Record::new(), notes), operations);

        if template.is_some() && !question.plan.aggregates() {
            let cause = "a policy has `merge: false`, or the control plane owns it";
            self.result.warnings.insert(format!("the status of {kind} templates is left alone, since {cause}"));
        }

        let generation = template.and_then(|template| template["metadata"]["generation"].as_i64());
        let unreadable = |error| Error::new(format!("cannot place the objects: {error}"));
        let works = copies.iter().map(|copy| work(kind, &copy.cluster, generation));
        let works: Vec<_> = works.collect::<Result<_, _>>().map_err(unreadable)?;
        let binding = template.map(|template| binding(kind, template, copies)).transpose().map_err(unreadable)?;
        let texts: Vec<_> = copies.iter().map(|copy| stamped(copy.object, generation).to_string()).collect();
        let template_text = template.map(Value::to_string);
        let seen = |json, work| Seen { name: filed.clone(), version: Version::default(), work, json };
        let members = works.iter().zip(&texts);
        let given = Given {
            kind,
            bindings: binding.into_iter().collect(),
            templates: template_text.iter().map(|text| seen(text.as_str(), None)).collect(),
            members: members
                .map(|(work, text)| (work.cluster.clone(), Some(vec![seen(text, Some(work.name.clone()))])))
                .collect(),
            works,
            schema,
            rules: &self.rules,
            pods: &self.pods,
        };
        given.forecast(&[(kind.clone(), question)].into(), |forecast| {
            self.verdicts.extend(verdicts(forecast));
            if let Some(template) = template {
                self.result.take_template(template, forecast, given.schema.as_ref());
            }
        });
        Ok(())
    }
}

/// Each cluster's verdict as its binding would report it, with the reason and the rule that a Work does not store.
fn verdicts<'a>(Forecast { outcome, .. }: &'a Forecast<'_>) -> impl Iterator<Item = (String, Verdict)> + 'a {
    outcome.judged.iter().filter_map(|judged| {
        let behind =
            outcome.standings.copies.iter().any(|standing| *standing.cluster == *judged.cluster && !standing.current);
        let Standing { cluster, verdict, .. } =
            Standing::new(&judged.cluster, judged.verdict.clone()?, !behind).shown();
        Some((cluster, verdict))
    })
}

impl Judgement {
    fn take_template(&mut self, template: &Value, forecast: &Forecast<'_>, schema: Option<&Schema>) {
        let mut template = template.as_object().cloned().unwrap_or_default();
        if let Some(status) = forecast.outcome.aggregated.as_ref().and_then(|aggregated| aggregated.computed.as_ref()) {
            let violations = schema.iter().flat_map(|schema| schema.violations(status));
            self.warnings.extend(violations.map(|violation| format!("the API server would refuse this: {violation}")));
            match status {
                Value::Null => template.remove("status"),
                status => template.insert("status".into(), status.clone()),
            };
        }
        self.template = Some(template.into());

        // A health rule's error is told by the verdict, which is Unknown.
        let unjudged = |cluster: &String| {
            forecast.outcome.judged.iter().any(|judged| *judged.cluster == **cluster && judged.health_failed)
        };
        for (_, finding) in &forecast.findings {
            self.failed |= finding.cause == Cause::ScriptError && !finding.clusters.iter().any(unjudged);
            let place = finding.clusters.iter().flat_map(|cluster| [cluster, ": "]);
            self.warnings.insert(place.chain([&*finding.message, "; ", &finding.cure]).collect());
        }
    }
}

/// The copy as Karmada would have made it from the template at `generation`, unless it names another.
fn stamped(copy: &Value, generation: Option<i64>) -> Value {
    let mut copy = copy.clone();
    let stamp = match &copy["metadata"]["annotations"][GENERATION] {
        Value::Null => generation.map(|generation| generation.to_string()),
        Value::Number(unquoted) => Some(unquoted.to_string()),
        _ => None,
    };
    let is_map = |value: &Value| value.is_object() || value.is_null();
    if let Some(stamp) = stamp.filter(|_| is_map(&copy["metadata"]) && is_map(&copy["metadata"]["annotations"])) {
        copy["metadata"]["annotations"][GENERATION] = stamp.into();
    }
    copy
}

fn work(kind: &Kind, cluster: &str, generation: Option<i64>) -> serde_json::Result<Work> {
    let manifest = json!({"apiVersion": kind.api_version(), "kind": kind.name(), "metadata": {"name": FILED}});
    let work = json!({
        "metadata": {
            "namespace": execution_namespace(cluster),
            "name": FILED,
            "uid": cluster,
            "generation": 1,
            "annotations": {"clusterresourcebinding.karmada.io/name": FILED},
        },
        "spec": {"workload": {"manifests": [stamped(&manifest, generation)]}},
        "status": {"conditions": [{"type": "Applied", "status": "True"}]},
    });
    Work::parse(&work.to_string())
}

/// It has no placement, so the replicas alone say whether they are divided.
fn binding(kind: &Kind, template: &Value, copies: &[Placed<'_>]) -> serde_json::Result<Binding> {
    let replicas = |object: &Value| object["spec"]["replicas"].as_i64().unwrap_or(0);
    let clusters = copies.iter().map(|copy| json!({"name": copy.cluster, "replicas": replicas(copy.object)}));
    let binding = json!({
        "metadata": {"name": FILED, "generation": 1},
        "spec": {
            "resource": {"apiVersion": kind.api_version(), "kind": kind.name(), "name": FILED},
            "replicas": replicas(template),
            "clusters": clusters.collect::<Value>(),
        },
    });
    Binding::parse(&binding.to_string())
}
