//! The binding and the Works that Karmada would make for objects of one kind, put through the controller's reconcile.

use serde_json::{Value, json};
use vitals_client::RawObject;
use vitals_controller::{Error, evaluate::Local, pods};
use vitals_core::{
    Binding, Kind, Name, Operation, Settings, Version, Work, execution_namespace,
    outage::Waits,
    record::{Notes, Record},
    schema::Schema,
};
use vitals_interpreter::{Registry, Rule};

use crate::{
    forecast::{Forecast, Question, Questions},
    given::Given,
};

const GENERATION: &str = "resourcetemplate.karmada.io/generation";
/// What every object is filed under. Rules see its own name, which may be missing or the same as another's.
const FILED: &str = "given";

/// An object, in a cluster of its own.
pub(super) struct Placed {
    pub(super) cluster: String,
    json: String,
    replicas: i64,
}

impl Placed {
    pub(super) fn new(cluster: String, object: Value, template: Option<&Value>) -> Self {
        let replicas = replicas(&object);
        Self { cluster, json: stamped(object, generation(template)).to_string(), replicas }
    }
}

/// How objects of one kind are judged.
pub(super) struct Preview {
    pub(super) kind: Kind,
    pub(super) schema: Option<Schema>,
    pub(super) waits: Waits,
    /// Whether its templates get a status.
    pub(super) aggregates: bool,
    questions: Questions,
}

impl Preview {
    pub(super) fn new(
        registry: &Registry,
        kind: &Kind,
        schema: Option<Schema>,
        operations: &[Operation],
    ) -> Result<Self, Error> {
        for operation in operations {
            if let rule @ Rule::Webhook(_) = registry.rule(kind, *operation) {
                return Err(Error::new(format!(
                    "{rule} performs {operation} for {kind}, and cannot be called with no cluster; leave its \
                     configuration out, or ask the fleet with `vitals explain`"
                )));
            }
        }
        let mut settings = Settings::default();
        settings.replaces_work_status = true;
        settings.replaces_binding_status = true;
        let mut notes = Notes::default();
        notes.leader = Some(settings);
        let question = Question::new(registry, kind, &(Record::new(), notes), operations);
        Ok(Self {
            kind: kind.clone(),
            schema,
            waits: question.plan.rules().waits(),
            aggregates: question.plan.aggregates(),
            questions: [(kind.clone(), question)].into(),
        })
    }

    /// Hands over one forecast for the `template`, or with none, one for each of the `copies`.
    pub(super) fn run(
        &self,
        template: Option<&Value>,
        copies: &[Placed],
        rules: &Local,
        pods: &pods::Listed,
        take: impl FnMut(&Forecast<'_>),
    ) -> Result<(), Error> {
        let kind = &self.kind;
        let unreadable = |error| Error::new(format!("cannot place the objects: {error}"));
        let works = copies.iter().map(|copy| work(kind, &copy.cluster, generation(template)));
        let works: Vec<_> = works.collect::<Result<_, _>>().map_err(unreadable)?;
        let binding = template.map(|template| binding(kind, template, copies)).transpose().map_err(unreadable)?;
        let template_text = template.map(Value::to_string);
        let seen = |json, work| RawObject { name: Name::new("", FILED), version: Version::default(), work, json };
        let members = works.iter().zip(copies);
        let given = Given {
            kind,
            bindings: binding.into_iter().collect(),
            templates: template_text.iter().map(|text| seen(text.as_str(), None)).collect(),
            members: members
                .map(|(work, copy)| (work.cluster.clone(), Some(vec![seen(&copy.json, Some(work.name.clone()))])))
                .collect(),
            works,
            schema: self.schema.clone(),
            rules,
            pods,
        };
        given.forecast(&self.questions, take);
        Ok(())
    }
}

fn generation(template: Option<&Value>) -> Option<i64> {
    template?["metadata"]["generation"].as_i64()
}

fn replicas(object: &Value) -> i64 {
    object["spec"]["replicas"].as_i64().unwrap_or(0)
}

/// The copy as Karmada would have made it from the template at `generation`, unless it names another.
fn stamped(mut copy: Value, generation: Option<i64>) -> Value {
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
        "spec": {"workload": {"manifests": [stamped(manifest, generation)]}},
        "status": {"conditions": [{"type": "Applied", "status": "True"}]},
    });
    Work::parse(&work.to_string())
}

/// It has no placement, so the replicas alone say whether they are divided.
fn binding(kind: &Kind, template: &Value, copies: &[Placed]) -> serde_json::Result<Binding> {
    let clusters = copies.iter().map(|copy| json!({"name": copy.cluster, "replicas": copy.replicas}));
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
