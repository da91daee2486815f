//! The workloads of `OpenKruise`.

use serde_json::Value;
use vitals_core::{State, StatusItem};

use crate::{
    Call,
    builtin::{
        conditions,
        draft::Draft,
        judgement::Judgement,
        reflect,
        rollout::{Rollout, UpdateStrategy},
        rules::{Builtin, of_family},
    },
    generation::{self, CatchUp, OBSERVED, Tracking},
    status::read::{self, Fields},
};

pub(super) const V1ALPHA1: &str = "apps.kruise.io/v1alpha1";
pub(super) const V1BETA1: &str = "apps.kruise.io/v1beta1";

pub(in crate::builtin) const KINDS: &[Builtin] = &[
    of_family!(Builtin::custom_resource(V1ALPHA1, "CloneSet"), CLONE_SET),
    of_family!(Builtin::custom_resource(V1ALPHA1, "CloneSet").also(V1BETA1), CLONE_SET),
    of_family!(Builtin::custom_resource(V1ALPHA1, "DaemonSet"), OLD_DAEMON_SET),
    of_family!(Builtin::custom_resource(V1ALPHA1, "DaemonSet").also(V1BETA1), DAEMON_SET),
    of_family!(Builtin::custom_resource(V1ALPHA1, "UnitedDeployment"), UNITED_DEPLOYMENT),
    of_family!(Builtin::custom_resource(V1ALPHA1, "UnitedDeployment").also(V1BETA1), UNITED_DEPLOYMENT),
    of_family!(Builtin::custom_resource(V1BETA1, "StatefulSet"), STATEFUL_SET),
    of_family!(Builtin::custom_resource(V1BETA1, "StatefulSet").also(V1ALPHA1), OLD_STATEFUL_SET),
    SIDECAR_SET,
    SIDECAR_SET.also(V1BETA1),
];

const CLONE_SET: KruiseWorkload = KruiseWorkload {
    counts: &[
        "replicas",
        "updatedReplicas",
        "readyReplicas",
        "availableReplicas",
        "updatedReadyReplicas",
        "expectedUpdatedReplicas",
    ],
    optional: &["updatedAvailableReplicas"],
    texts: &["updateRevision", "currentRevision", "labelSelector"],
    rollout: Rollout { failures: &["FailedScale", "FailedUpdate"], ..Rollout::REPLICAS },
    unplaced: Unplaced::KeepsTexts,
};

const STATEFUL_SET: KruiseWorkload = KruiseWorkload {
    counts: &[
        "replicas",
        "updatedReplicas",
        "readyReplicas",
        "availableReplicas",
        "currentReplicas",
        "updatedReadyReplicas",
    ],
    optional: &["updatedAvailableReplicas"],
    ..OLD_STATEFUL_SET
};

const OLD_STATEFUL_SET: KruiseWorkload = KruiseWorkload {
    counts: &["replicas", "updatedReplicas", "readyReplicas", "availableReplicas", "currentReplicas"],
    optional: &[],
    texts: &["updateRevision", "currentRevision"],
    rollout: Rollout { failures: &["FailedCreatePod", "FailedUpdatePod"], ..Rollout::REPLICAS },
    unplaced: Unplaced::BlanksTexts,
};

const DAEMON_SET: KruiseWorkload = KruiseWorkload {
    counts: &[
        "currentNumberScheduled",
        "numberMisscheduled",
        "desiredNumberScheduled",
        "numberReady",
        "updatedNumberScheduled",
        "numberAvailable",
        "numberUnavailable",
    ],
    optional: &[],
    texts: &["updateRevision"],
    rollout: Rollout::NODES,
    unplaced: Unplaced::BlanksTexts,
};

const OLD_DAEMON_SET: KruiseWorkload = KruiseWorkload { texts: &["daemonSetHash"], ..DAEMON_SET };

const UNITED_DEPLOYMENT: KruiseWorkload = KruiseWorkload {
    counts: &["replicas", "updatedReplicas", "readyReplicas"],
    optional: &["updatedReadyReplicas", "availableReplicas", "unavailableReplicas"],
    texts: &["currentRevision"],
    rollout: Rollout { available: "readyReplicas", failures: &["SubsetFailure"], ..Rollout::REPLICAS },
    unplaced: Unplaced::BlanksTexts,
};

/// What a workload of Kruise's reflects besides its conditions and generations, by the way in which it is aggregated.
struct KruiseWorkload {
    /// These are summed.
    counts: Fields,
    /// These are summed if any member reports them.
    optional: Fields,
    /// The template gets the last member's text, or else `""`.
    texts: Fields,
    rollout: Rollout,
    unplaced: Unplaced,
}

/// What a template with no member does with its texts.
#[derive(PartialEq)]
enum Unplaced {
    KeepsTexts,
    BlanksTexts,
}

impl KruiseWorkload {
    fn reflect(&self, object: &Value) -> Result<Option<Value>, String> {
        reflect::chosen(object, |status| {
            let fields = [self.counts, self.optional, self.texts, &[OBSERVED, "conditions"]];
            let mut reflected = read::pick(status, &fields.concat());
            Tracking::Equal.reflect(object, &mut reflected);
            reflected
        })
    }

    fn health(&self, object: &Value) -> Result<Judgement, String> {
        self.rollout.judge(object)
    }

    fn aggregate(&self, template: &Value, items: &[StatusItem], call: &Call) -> Result<Value, String> {
        let mut draft = Draft::new(template, items);
        draft.sum(self.counts)?;
        draft.sum_if_reported(self.optional)?;
        if !items.is_empty() || self.unplaced == Unplaced::BlanksTexts {
            draft.take_last_or_blank(self.texts);
        }
        draft.set("conditions", conditions::worst_of_each_type(draft.members));
        let catch_up = CatchUp::new(Tracking::Equal, template, items, &call.placement_state);
        draft.set(OBSERVED, catch_up.observed_generation()?);
        draft.keep_undecided();
        Ok(draft.finish_like_lua())
    }
}

const SIDECAR_SET: Builtin = Builtin::custom_resource(V1ALPHA1, "SidecarSet")
    .with_reflect(reflect_sidecar_set)
    .with_health(judge_sidecar_set)
    .with_aggregate(|template, items, call| aggregate_sidecar_set(template, items, call));

const SIDECAR_COUNTS: Fields = &["matchedPods", "updatedPods", "readyPods"];
const OPTIONAL_SIDECAR_COUNTS: Fields = &["updatedReadyPods"];

fn reflect_sidecar_set(sidecar_set: &Value) -> Result<Option<Value>, String> {
    reflect::chosen(sidecar_set, |status| {
        let mut reflected = read::pick(status, &[SIDECAR_COUNTS, OPTIONAL_SIDECAR_COUNTS, &[OBSERVED]].concat());
        for field in SIDECAR_COUNTS {
            reflected.entry(*field).or_insert(0.into());
        }
        Tracking::AtLeast.reflect(sidecar_set, &mut reflected);
        reflected
    })
}

fn judge_sidecar_set(sidecar_set: &Value) -> Result<Judgement, String> {
    let Some(status) = read::status(sidecar_set)? else { return Ok(Judgement::unreported()) };
    let matched = read::count(status, "matchedPods")?;
    let updated = read::count(status, "updatedPods")?;
    let ready = read::count(status, "readyPods")?;
    let strategy = UpdateStrategy::of(sidecar_set);
    let due = strategy.pods_to_update(matched)?;
    let readiness = format!("{ready} of {matched} pods are ready");
    Ok(if generation::is_behind(status, sidecar_set)? {
        Judgement::outdated()
    } else if strategy.is_paused() {
        Judgement::suspended()
    } else if updated < due {
        Judgement::new(State::Progressing, "Updating", &format!("{updated} of {due} pods are updated"))
    } else if ready < matched {
        // The pods belong to other workloads, so the sidecar need not be why they are not ready.
        Judgement::new(State::Progressing, "PodsUnavailable", &readiness).passing()
    } else {
        Judgement::new(State::Healthy, "Available", &readiness)
    })
}

fn aggregate_sidecar_set(template: &Value, items: &[StatusItem], call: &Call) -> Result<Value, String> {
    let mut draft = Draft::new(template, items);
    draft.sum(SIDECAR_COUNTS)?;
    draft.sum_if_reported(OPTIONAL_SIDECAR_COUNTS)?;
    CatchUp::new(Tracking::AtLeast, template, items, &call.placement_state).renumber_status(draft.finish_like_lua())
}
