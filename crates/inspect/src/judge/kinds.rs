//! How the objects of one kind are judged: by a preview of the binding and the Works that Karmada would make for them.

use std::{collections::BTreeMap, sync::Arc};

use serde_json::Value;
use vitals_client::RawObject;
use vitals_controller::{
    Error,
    evaluate::{Local, Rules},
    pods::Listed,
};
use vitals_core::{
    Binding, Kind, Name, Operation, Reference, Settings, Share, Version, Work, generation, outage::Waits,
    record::KindRecord, schema::Schema,
};
use vitals_interpreter::{Registry, Rule};

use super::given::{GivenCopy, replicas};
use crate::{
    InMemoryFleet, InMemoryMember,
    preview::{KindPlan, Plans, PreviewOutcome},
};

/// The name that the template, its binding, its Works and its copies are filed under. Rules see an object's own.
const FILED_AS: &str = "given";

/// One kind's rules, ready for objects.
pub(super) struct KindJudge {
    pub(super) kind: Kind,
    pub(super) schema: Option<Schema>,
    pub(super) waits: Waits,
    plans: Plans,
}

/// What one preview is of.
#[derive(Clone, Copy)]
pub(super) struct GivenObjects<'a> {
    /// With none, each copy is judged by itself.
    pub(super) template: Option<&'a Value>,
    pub(super) copies: &'a [GivenCopy],
    pub(super) pods: &'a Listed,
}

impl KindJudge {
    /// Runs `operations` as the controller does when it replaces both of Karmada's status controllers.
    pub(super) fn new(
        registry: &Registry,
        kind: &Kind,
        schema: Option<Schema>,
        operations: &[Operation],
    ) -> Result<Self, Error> {
        for operation in operations {
            let rule = registry.rule(kind, *operation);
            if matches!(rule, Rule::Webhook(_)) {
                return Err(Error::new(format!(
                    "{rule} performs {operation} for {kind}, and cannot be called with no cluster; leave its \
                     configuration out, or ask the fleet with `vitals explain`"
                )));
            }
        }
        let settings = Settings { replaces_work_status: true, replaces_binding_status: true, ..Settings::default() };
        let rules = Arc::new(Rules::new(registry, kind, settings.is_beside_karmada()));
        let waits = rules.summary.waits();
        let plan = KindPlan::new(rules, &KindRecord::default(), &settings, operations);
        let plans = Plans { settings: Arc::new(settings), by_kind: BTreeMap::from([(kind.clone(), plan)]) };
        Ok(Self { kind: kind.clone(), schema, waits, plans })
    }

    /// Whether the kind's templates get a status.
    pub(super) fn aggregates(&self) -> bool {
        self.plans.aggregates(&self.kind)
    }

    /// Hands `take` one result for the template, or with no template, one for each copy.
    pub(super) fn preview(&self, given: GivenObjects<'_>, evaluator: &Local, take: impl FnMut(&PreviewOutcome<'_>)) {
        let filed = Reference { kind: self.kind.clone(), name: Name::new("", FILED_AS) };
        let template_json = given.template.map(Value::to_string);
        let mut fleet = InMemoryFleet {
            kind: &self.kind,
            schema: self.schema.clone(),
            templates: template_json.iter().map(|json| raw_object(&filed, json, None)).collect(),
            bindings: given.template.iter().map(|template| binding(&filed, template, given.copies)).collect(),
            works: Vec::new(),
            members: Vec::new(),
            pods: given.pods,
            evaluator,
        };
        for copy in given.copies {
            let work = Work::supposed(&filed, &copy.cluster, given.template.and_then(generation::of));
            let objects = Some(vec![raw_object(&filed, &copy.json, Some(work.name.clone()))]);
            fleet.members.push(InMemoryMember { cluster: work.cluster.clone(), objects });
            fleet.works.push(work);
        }
        fleet.preview(&self.plans, take);
    }
}

fn binding(filed: &Reference, template: &Value, copies: &[GivenCopy]) -> Binding {
    let shares = copies.iter().map(|copy| Share { cluster: copy.cluster.as_str().into(), replicas: copy.replicas });
    Binding::supposed(filed, replicas(template), shares.collect())
}

fn raw_object<'a>(filed: &Reference, json: &'a str, work: Option<Name>) -> RawObject<'a> {
    RawObject { name: filed.name.clone(), version: Version::default(), work, json }
}
