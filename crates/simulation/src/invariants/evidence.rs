//! Rule 10: Healthy needs current evidence.

use serde_json::Value;

use super::{
    moments::{AtRest, CaughtUp, Written},
    unseen::Unseen,
};
use crate::{
    objects::{
        IMAGE, condition, generation, is_applied, is_live, is_observed, is_terminating, manifest, number, says_healthy,
        target, template_generation,
    },
    servers::{Id, Placement},
    setup::Setup,
};

/// Whether the scheduler has placed what the template asks.
fn is_scheduled(setup: Setup, template: &Value, binding: &Value) -> bool {
    number(&binding["status"]["schedulerObservedGeneration"]) == generation(binding)
        && condition(binding, "Scheduled")["status"] == "True"
        && (!setup.workload.is_deployment() || binding["spec"]["replicas"] == template["spec"]["replicas"])
}

/// Whether a Work holds the template, with the share that the binding has as its `target`.
fn is_rendered(setup: Setup, template: &Value, target: &Value, work: &Value) -> bool {
    // A template that was scaled away and back asks for what its Works still hold.
    let is_unchanged = setup.workload.is_deployment() && has_image_of(template, work);
    is_applied(work)
        && (template_generation(manifest(work)) == generation(template) || is_unchanged)
        && (!setup.workload.is_deployment() || manifest(work)["spec"]["replicas"] == target["replicas"])
}

/// Whether a Work has the template's image, or one that an override puts in its place.
fn has_image_of(template: &Value, work: &Value) -> bool {
    let image = manifest(work).pointer(IMAGE);
    let overrides = work["metadata"]["annotations"]["policy.karmada.io/applied-overrides"].as_str();
    image == template.pointer(IMAGE) || overrides.zip(image).is_some_and(|(all, it)| all.contains(&it.to_string()))
}

/// Whether a member object holds its Work, and its controller has seen that. A webhook may have added to it.
fn runs(work: &Value, member: &Value) -> bool {
    let manifest = manifest(work);
    !member.is_null()
        && template_generation(member) == template_generation(manifest)
        && member["spec"]["replicas"] == manifest["spec"]["replicas"]
        && member.pointer(IMAGE) == manifest.pointer(IMAGE)
        && is_observed(member)
}

/// Whether any of the states that a `written` status can rest on make every copy of this template and binding current.
pub(super) fn may_be_current(written: &Written<'_>, app: usize, template: &Value, binding: &Value) -> bool {
    let setup = written.setup;
    let copy_may_be_current = |placement: Placement| {
        let target = target(binding, placement.cluster);
        written.seen(Id::Work(placement)).any(|work| {
            if target.is_null() {
                return !is_live(work);
            }
            is_rendered(setup, template, target, work) && written.judged(placement).any(|member| runs(work, member))
        })
    };
    is_scheduled(setup, template, binding) && setup.placements_of(app).all(copy_may_be_current)
}

pub(super) fn check_work(written: &Written<'_>, placement: Placement) {
    if says_healthy(written.after) && !says_healthy(written.before) {
        let is_evidence = |member| runs(written.after, member) && written.rules.finds_healthy(member);
        let has_evidence = written.seen(Id::Member(placement)).any(is_evidence);
        assert!(has_evidence, "rule 10: the Work of {placement:?} turns Healthy, and its member does not run it well");
    }
}

pub(super) fn check_binding(written: &Written<'_>, app: usize, unseen: &Unseen) {
    let binding = written.after;
    if !says_healthy(binding) || !written.rules.has_policy() {
        return;
    }
    let is_current = written.seen(Id::Template(app)).any(|template| may_be_current(written, app, template, binding));
    assert!(is_current, "rule 10: the binding of app{app} is written as Healthy, and is not current");
    for placement in written.setup.placements_of(app).filter(|it| !target(binding, it.cluster).is_null()) {
        let is_healthy = written.seen(Id::Work(placement)).any(says_healthy);
        assert!(is_healthy, "rule 10: a binding is written as Healthy, and the Work of {placement:?} is not");
        assert!(!unseen.is_stale(placement.cluster), "rule 10: {placement:?} is written as Healthy, and is stale");
    }
}

/// A binding that has stood for a while is Healthy if there is evidence for that, and only then.
pub(super) fn check_at_rest(fleet: &AtRest<'_>, app: usize, caught_up: &CaughtUp, unseen: &Unseen) {
    let AtRest { setup, servers, rules, .. } = *fleet;
    let template = servers.get(Id::Template(app));
    let binding = servers.get(Id::Binding(app));
    let healthy = condition(binding, "Healthy");
    if !rules.has_policy() {
        assert!(healthy.is_null(), "app{app} keeps a verdict with no policy");
        return;
    }
    let lack_of = |placement: Placement| {
        let target = target(binding, placement.cluster);
        let work = servers.get(Id::Work(placement));
        let member = servers.get(Id::Member(placement));
        if target.is_null() {
            return is_live(work).then_some("a Work is left");
        }
        if !is_rendered(setup, template, target, work) {
            return Some("a Work is behind");
        }
        if fleet.in_sight.contains(&placement.cluster) {
            return (!runs(work, member) || !rules.finds_healthy(member)).then_some("a copy is behind or unwell");
        }
        let mut last_seen = servers.since(Id::Member(placement), caught_up.with_member(placement.cluster));
        (unseen.is_stale(placement.cluster) || !last_seen.any(|member| runs(work, member)))
            .then_some("a copy is unseen")
    };
    let unscheduled = (!is_scheduled(setup, template, binding)).then_some("the scheduler is behind");
    if let Some(lack) = unscheduled.or_else(|| setup.placements_of(app).find_map(lack_of)) {
        assert!(healthy["status"] != "True", "rule 10: app{app} stays Healthy, though {lack}");
        return;
    }
    let is_in_doubt = |placement: Placement| {
        let work = servers.get(Id::Work(placement));
        let has_old_stamp = is_live(work) && template_generation(manifest(work)) != generation(template);
        !fleet.in_sight.contains(&placement.cluster) || is_terminating(work) || has_old_stamp
    };
    if !setup.placements_of(app).any(is_in_doubt) {
        assert!(says_healthy(binding), "rule 10: app{app} lacks no evidence, and stays {healthy}");
    }
}
