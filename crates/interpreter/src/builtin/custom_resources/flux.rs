//! Flux: sources, and the kinds that apply them.

use serde_json::Value;
use vitals_core::{
    State, StatusItem,
    condition::{ConditionView, Conditions},
};

use crate::{
    Call,
    builtin::{
        conditions,
        draft::Draft,
        judgement::Judgement,
        reflect,
        rules::{Builtin, of_family},
    },
    generation::{self, CatchUp, OBSERVED, OWN, Tracking},
    status::read::{self, Fields},
};

const SOURCES: &str = "source.toolkit.fluxcd.io/v1";
const OLD_SOURCES: &str = "source.toolkit.fluxcd.io/v1beta2";
const OLD_RELEASES: Builtin = Builtin::custom_resource("helm.toolkit.fluxcd.io/v2beta1", "HelmRelease");

pub(in crate::builtin) const KINDS: &[Builtin] = &[
    of_family!(OLD_RELEASES, OLD_HELM_RELEASE),
    of_family!(OLD_RELEASES.also("helm.toolkit.fluxcd.io/v2beta2"), OLD_HELM_RELEASE),
    of_family!(OLD_RELEASES.also("helm.toolkit.fluxcd.io/v2"), HELM_RELEASE),
    of_family!(Builtin::custom_resource("kustomize.toolkit.fluxcd.io/v1", "Kustomization"), KUSTOMIZATION),
    of_family!(Builtin::custom_resource(SOURCES, "GitRepository"), GIT_REPOSITORY),
    of_family!(old_source("Bucket"), BUCKET),
    of_family!(old_source("Bucket").also(SOURCES), BUCKET),
    of_family!(old_source("HelmChart"), OLD_HELM_CHART),
    of_family!(old_source("HelmChart").also(SOURCES), HELM_CHART),
    of_family!(old_source("HelmRepository"), SOURCE),
    of_family!(old_source("HelmRepository").also(SOURCES), SOURCE),
    of_family!(old_source("OCIRepository"), OCI_REPOSITORY),
    of_family!(old_source("OCIRepository").also(SOURCES), OCI_REPOSITORY),
];

const fn old_source(kind: &'static str) -> Builtin {
    Builtin::custom_resource(OLD_SOURCES, kind)
}

const READY: &str = "Ready";

/// What a kind of Flux's reflects besides its conditions, by the way in which it is aggregated.
struct FluxKind {
    /// The template gets the last member's value.
    last: Fields,
    /// The template gets the last member's text, or else `""`.
    texts: Fields,
    /// What is applied. The template gets the last member's text, or else keeps its own.
    applied: Fields,
    /// Counts that are summed, but left out until the first failure.
    failures: Fields,
    /// These are shown on the binding, and not on the template.
    only_reflected: Fields,
    tracking: Tracking,
}

const SOURCE: FluxKind = FluxKind {
    last: &["artifact"],
    texts: &["url"],
    applied: &[],
    failures: &[],
    only_reflected: &[OBSERVED],
    tracking: Tracking::EqualAndRequired,
};

const GIT_REPOSITORY: FluxKind =
    FluxKind { texts: &[], only_reflected: &[OBSERVED, "observedIgnore", "observedRecurseSubmodules"], ..SOURCE };

const BUCKET: FluxKind = FluxKind { only_reflected: &[OBSERVED, "observedIgnore"], ..SOURCE };

const OCI_REPOSITORY: FluxKind =
    FluxKind { only_reflected: &[OBSERVED, "observedIgnore", "observedLayerSelector"], ..SOURCE };

const HELM_CHART: FluxKind =
    FluxKind { texts: &["url", "observedChartName", "observedSourceArtifactRevision"], ..SOURCE };

/// Karmada leaves `observedGeneration` out for this version. The `Ready` condition has it too.
const OLD_HELM_CHART: FluxKind = FluxKind { only_reflected: &[], ..HELM_CHART };

const KUSTOMIZATION: FluxKind = FluxKind {
    last: &[],
    texts: &[],
    applied: &["lastAppliedRevision", "lastAttemptedRevision"],
    failures: &[],
    only_reflected: &[OBSERVED],
    tracking: Tracking::Equal,
};

const HELM_RELEASE: FluxKind = FluxKind {
    last: &["history"],
    applied: &["lastAttemptedRevision", "helmChart"],
    failures: &["failures", "upgradeFailures", "installFailures"],
    ..KUSTOMIZATION
};

const OLD_HELM_RELEASE: FluxKind = FluxKind {
    last: &["lastReleaseRevision"],
    applied: &["lastAppliedRevision", "lastAttemptedRevision", "lastAttemptedValuesChecksum", "helmChart"],
    ..HELM_RELEASE
};

impl FluxKind {
    fn reflect(&self, object: &Value) -> Result<Option<Value>, String> {
        reflect::chosen(object, |status| {
            let fields = [self.last, self.texts, self.applied, self.failures, self.only_reflected, &["conditions"]];
            let mut reflected = read::pick(status, &fields.concat());
            self.tracking.reflect(object, &mut reflected);
            reflected
        })
    }

    #[expect(clippy::unused_self, reason = "every family has this method")]
    fn health(&self, object: &Value) -> Result<Judgement, String> {
        let status = read::status(object)?.unwrap_or(&Value::Null);
        let ready = Conditions::of(status).find(READY);
        if is_static(object, status) {
            return Ok(Judgement::new(State::Healthy, "Static", "an OCI repository has no status"));
        }
        if object["spec"]["suspend"] == true {
            return Ok(Judgement::suspended().passing_if(!ready.is_some_and(ConditionView::is_false)));
        }
        if is_outdated(object, ready)? {
            return Ok(Judgement::outdated());
        }
        Ok(judge_conditions(Conditions::of(status)))
    }

    fn aggregate(&self, template: &Value, items: &[StatusItem], call: &mut Call) -> Result<Value, String> {
        let mut draft = Draft::new(template, items);
        draft.take_last(self.last);
        draft.take_last_or_blank(self.texts);
        if items.is_empty() {
            // With no member left, nothing is applied anywhere.
            draft.take_last_or_blank(self.applied);
        } else {
            draft.take_last_or_stored(self.applied);
        }
        for field in self.failures {
            let total = draft.members.sum(&[], field)?;
            if total > 0 || items.is_empty() || !draft.stored[field].is_null() {
                draft.set(field, total);
            }
        }

        let mut merged = conditions::worst_of_each_type(draft.members);
        conditions::wait_for_all(&mut merged, READY, draft.members, draft.stored, call);
        let catch_up = CatchUp::new(self.tracking, template, items, &call.placement_state);
        catch_up.renumber_conditions(&mut merged)?;
        draft.set("conditions", merged);
        draft.set(OBSERVED, catch_up.observed_generation_by(|status| observed_by_member(template, status))?);
        draft.keep_undecided();
        Ok(draft.finish_like_lua())
    }
}

/// Since Flux 2.2 an OCI Helm repository is plain data, which no controller reports on.
fn is_static(object: &Value, status: &Value) -> bool {
    object["spec"]["type"] == "oci" && Conditions::of(status).find(READY).is_none()
}

/// The generation that a member's reflected status is about.
fn observed_by_member(template: &Value, status: &Value) -> Result<Option<i64>, String> {
    if is_static(template, status) {
        read::number(status, OWN)
    } else if status[OBSERVED].is_null()
        && let Some(ready) = Conditions::of(status).find(READY)
    {
        read::number(ready.fields, OBSERVED)
    } else {
        read::number(status, OBSERVED)
    }
}

/// A failing object's own `observedGeneration` lags behind that of its conditions, so it counts only beside a True `Ready`.
fn is_outdated(object: &Value, ready: Option<ConditionView>) -> Result<bool, String> {
    if generation::is_behind(ready.map_or(&Value::Null, |ready| ready.fields), object)? {
        return Ok(true);
    }
    Ok(ready.is_some_and(ConditionView::is_true) && generation::is_behind(&object["status"], object)?)
}

/// The reason of a True `Ready` is not checked against a list: it differs by kind, release and last action.
fn judge_conditions(conditions: Conditions) -> Judgement {
    if let Some(stalled) = conditions.find_true("Stalled") {
        return Judgement::quoting(State::Degraded, stalled);
    }
    let reconciling = conditions.find_true("Reconciling").map(|found| Judgement::quoting(State::Progressing, found));
    let Some(ready) = conditions.find(READY).filter(|ready| ready.fields["status"].is_string()) else {
        return reconciling.unwrap_or_else(Judgement::unreported);
    };
    let is_waiting = matches!(ready.reason(), "Progressing" | "DependencyNotReady");
    match ready.status() {
        "True" if !is_waiting => match reconciling {
            Some(reconciling) => reconciling.passing(),
            None => Judgement::quoting(State::Healthy, ready),
        },
        "False" if !is_waiting => Judgement::quoting(State::Degraded, ready),
        _ => Judgement::quoting(State::Progressing, ready),
    }
}
