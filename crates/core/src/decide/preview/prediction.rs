//! What a preview finds.

use std::sync::Arc;

use serde_json::Value;

use crate::{
    Collected, Health, Kind, ManifestStatus, Reference, TemplateVerdicts, Verdict,
    decide::binding::{Impact, StayingCopy},
    markers::Markers,
    notice::Notice,
    outage::{History, Subject, Surroundings},
    revision::Revisions,
};

/// What the controller would make of one binding, or of one Work that has none.
#[derive(Default)]
pub struct Prediction {
    /// Each member object, by cluster.
    pub judged: Vec<Judged>,
    /// The binding's items, if it is scheduled.
    pub collected: Option<Collected>,
    /// How the template fares, if verdicts are wanted.
    pub verdicts: TemplateVerdicts,
    /// What the template's metadata says of it.
    pub markers: Markers,
    /// Which revision is where, if verdicts are wanted.
    pub revisions: Revisions,
    /// The copies that have failed, and that Karmada is not told to move.
    pub staying_copies: Vec<StayingCopy>,
    /// If the kind's health rule is held, what it would do to each placement that counts.
    pub impacts: Vec<Impact>,
    /// The template, if a rule aggregates it and it is there.
    pub aggregated: Option<Aggregated>,
    /// What the controller would send Events about.
    pub problems: Vec<Problem>,
}

/// A problem of one status.
pub struct Problem {
    /// What the problem is.
    pub notice: Notice,
    /// The kind that has it.
    pub kind: Kind,
    /// The member, if it is a Work's problem.
    pub cluster: Option<Arc<str>>,
}

/// One member object, as the controller would judge it.
#[derive(Debug)]
#[expect(clippy::struct_excessive_bools, reason = "the facts are independent")]
pub struct Judged {
    /// Its cluster.
    pub cluster: Arc<str>,
    /// Its kind and name.
    pub object: Reference,
    /// What its Work has now.
    pub stored: ManifestStatus,
    /// What the rules give, if the member could be read.
    pub computed: Option<ManifestStatus>,
    /// The health that Karmada acts on now. Under a policy with failover, that is the binding's and not the Work's.
    pub health_before: Option<Health>,
    /// The health that Karmada would act on.
    pub health_after: Option<Health>,
    /// Its verdict, if one was wanted and could be had.
    pub verdict: Option<Verdict>,
    /// With a rule's verdict, what it takes to assess the object again.
    pub subject: Option<Arc<Subject>>,
    /// With a verdict, the pods and Events behind it, if they were read.
    pub surroundings: Option<Arc<Surroundings>>,
    /// With a verdict, the history that its Work would store.
    pub history: Option<History>,
    /// With a verdict, whether its own controller has observed its generation; `None` if it reports none.
    pub observed: Option<bool>,
    /// Whether the member does not have it.
    pub missing: bool,
    /// Whether its health rule failed.
    pub health_failed: bool,
    /// Whether it would be Unhealthy, if the binding's other copies were not failing too.
    pub fails_with_all: bool,
    /// Whether a hold keeps its change of health back.
    pub held: bool,
}

/// A template, as the controller would aggregate it.
#[derive(Debug, Default)]
#[expect(clippy::struct_excessive_bools, reason = "the facts are independent")]
pub struct Aggregated {
    /// Its status now.
    pub stored: Value,
    /// The result as the API server would store it, unless the rule fails.
    pub computed: Option<Value>,
    /// Whether that calls for a write.
    pub stale: bool,
    /// Whether the write is withheld, since it would erase the members' status.
    pub unretained: bool,
    /// Whether the former rules, or the items that the binding has stored, give another result.
    pub moved: bool,
    /// Whether the former rules and items give the stored status, so that the template is only as stale as its binding.
    pub follows_items: bool,
    /// Whether the rule fails, and fails with the former rules and items too.
    pub failed_before: bool,
}
