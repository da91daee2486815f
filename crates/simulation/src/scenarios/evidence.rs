//! Ways in which evidence grows old.

use std::time::Duration;

use serde_json::{Value, json};

use super::settled;
use crate::{
    karmada::Controller,
    members::SHORT,
    objects::{IMAGE, condition},
    rules::Rules,
    servers::{Collection, Id, Placement},
    setup::{BESIDE_KARMADA, Setup, Workload},
    world::{Actor, World},
};

const WEST: Placement = Placement { app: 0, cluster: "west" };

/// One Deployment under a policy, with an agent in the west.
fn deployment(workload: Workload) -> World {
    let setup = Setup { workload, apps: 1, pull: Some("west"), ..Setup::DEFAULT };
    let world = settled(setup, Rules { failover: Some(false), ..Rules::default() });
    assert_eq!(healthy(&world), "True");
    world
}

fn healthy(world: &World) -> &Value {
    &condition(world.env.servers.get(Id::Binding(0)), "Healthy")["status"]
}

fn scale(world: &mut World, replicas: i64) {
    world.env.servers.update(Id::Template(0), |template| template["spec"]["replicas"] = replicas.into());
}

#[test]
fn a_scale_up_is_not_healthy_until_each_controller_has_followed() {
    use Controller::{Binding, Detector, Execution, Scheduler};
    let controllers = [Detector, Scheduler, Binding, Execution, Controller::Workload];
    let mut world = deployment(Workload::Divided);
    world.karmada.paused.extend(controllers);
    scale(&mut world, 30);
    for controller in controllers {
        world.rest();
        assert_eq!(healthy(&world), "False", "before {controller:?} has run");
        world.karmada.paused.remove(&controller);
    }
    world.rest();
    assert_eq!(healthy(&world), "True");
}

#[test]
fn a_scale_up_that_the_scheduler_refuses_is_not_healthy_and_raises_no_count() {
    let mut world = deployment(Workload::Duplicated);
    world.karmada.set_quota_full(true);
    scale(&mut world, 10);
    world.rest();
    assert_eq!(healthy(&world), "False");
    assert_eq!(world.env.servers.get(Id::Template(0))["status"]["readyReplicas"], 6);
}

#[test]
fn an_override_is_not_healthy_until_the_member_has_it_and_neither_is_its_removal() {
    let mut world = deployment(Workload::Duplicated);
    for image in [Some("patched".to_owned()), None] {
        world.karmada.paused.insert(Controller::Execution);
        world.karmada.set_override(WEST, image);
        world.rest();
        assert_eq!(healthy(&world), "False");
        world.karmada.paused.clear();
        world.rest();
        assert_eq!(healthy(&world), "True");
    }
}

fn change_image(world: &mut World, image: &str) {
    world.env.servers.update(Id::Template(0), |template| *template.pointer_mut(IMAGE).unwrap() = image.into());
}

/// Lets more time pass than any difference is waited for, and tells whether the binding is Healthy then.
fn healthy_much_later(world: &mut World) -> bool {
    world.wait(Duration::from_mins(11));
    world.catch_up();
    healthy(world) == "True"
}

#[test]
fn a_render_that_karmada_never_applies_is_not_healthy_though_it_applied_another_in_the_same_second() {
    let mut world = deployment(Workload::Duplicated);
    world.wait(Duration::from_mins(1));
    change_image(&mut world, "v2");
    world.run_alone(Actor::Karmada);
    world.karmada.paused.insert(Controller::Execution);
    world.karmada.set_override(WEST, Some("patched".to_owned()));
    assert!(!healthy_much_later(&mut world));
    world.restart();
    assert!(!healthy_much_later(&mut world));
}

#[test]
fn a_copy_that_a_webhook_begins_to_mutate_is_healthy_after_any_edit_and_across_restarts() {
    let mut world = deployment(Workload::Duplicated);
    world.wait(Duration::from_mins(1));
    world.karmada.webhook_relabels = true;
    world.env.servers.update(Id::Template(0), |template| template["metadata"]["labels"] = json!({"zone": "any"}));
    change_image(&mut world, "v2");
    world.run_alone(Actor::Karmada);
    assert!(healthy_much_later(&mut world));

    for image in ["v3", "v4"] {
        change_image(&mut world, image);
        world.run_alone(Actor::Karmada);
    }
    world.restart();
    assert!(healthy_much_later(&mut world));
}

#[test]
fn a_mutated_copy_is_healthy_though_it_is_first_judged_just_after_an_edit() {
    let mut world = settled(Setup { workload: Workload::Duplicated, apps: 1, ..Setup::DEFAULT }, Rules::default());
    world.karmada.webhook_relabels = true;
    world.env.servers.update(Id::Template(0), |template| template["metadata"]["labels"] = json!({"zone": "any"}));
    change_image(&mut world, "v2");
    world.run_alone(Actor::Karmada);
    world.edit_rules(|rules| rules.failover = Some(false));
    assert!(healthy_much_later(&mut world));
}

#[test]
fn a_new_rule_does_not_keep_an_agents_unseen_member_from_turning_unknown() {
    let setup = Setup { apps: 1, pull: Some("west"), replace: BESIDE_KARMADA, ..Setup::DEFAULT };
    let mut world = settled(setup, Rules { failover: Some(false), ..Rules::default() });
    world.edit_rules(|rules| rules.scripts.least = Some(SHORT));
    world.rest();
    world.env.network.cut_off.insert("west");
    world.rest();
    world.edit_rules(|rules| rules.scripts.least = None);
    world.wait(Duration::from_mins(3));
    world.rest();
    assert_eq!(healthy(&world), "Unknown");
}

#[test]
fn an_edit_is_not_healthy_when_the_only_work_that_had_it_is_removed() {
    let mut world = settled(Setup { apps: 1, ..Setup::DEFAULT }, Rules { failover: Some(false), ..Rules::default() });
    world.karmada.paused.insert(Controller::Detector);
    change_image(&mut world, "v2");
    world.karmada.set_override(WEST, None);
    world.rest();

    world.karmada.paused = [Controller::Binding].into();
    world.karmada.edit_propagation(0, |propagation| propagation.clusters.retain(|name| *name != WEST.cluster));
    world.rest();
    world.env.servers.delete(Id::Work(WEST));
    world.rest();
    assert_eq!(healthy(&world), "False");
}

#[test]
fn an_edit_is_not_healthy_while_the_watch_of_templates_is_down() {
    let mut world = deployment(Workload::Duplicated);
    world.karmada.paused.insert(Controller::Binding);
    world.env.network.control_plane_cut_off = true;
    world.run_alone(Actor::Central);
    change_image(&mut world, "v2");
    world.run_alone(Actor::Karmada);

    world.env.network.control_plane_cut_off = false;
    world.env.network.stalled = Some(Collection::Templates);
    for _ in 0..2 {
        world.run_alone(Actor::Central);
        world.env.servers.clock.advance(Duration::from_mins(1));
    }
    assert_eq!(healthy(&world), "False");
}

#[test]
fn a_status_that_is_overwritten_is_restored_though_vitals_reads_the_template_before_its_watch_tells() {
    let setup = Setup { apps: 1, body_bytes: 0, ..Setup::DEFAULT };
    let mut world = settled(setup, Rules { failover: Some(false), ..Rules::default() });
    let right = world.env.servers.get(Id::Template(0))["status"].clone();
    world.env.network.stalled = Some(Collection::Templates);
    world.karmada.set_score(WEST, SHORT);
    world.run_alone(Actor::Karmada);
    world.run_alone(Actor::Central);
    let short = world.env.servers.get(Id::Template(0))["status"].clone();

    world.env.servers.update(Id::Template(0), |template| template["status"] = right);
    world.env.servers.touch(Id::Member(WEST));
    world.run_alone(Actor::Central);
    world.catch_up();
    assert_eq!(world.env.servers.get(Id::Template(0))["status"], short);
}

#[test]
fn an_edit_is_not_healthy_by_the_verdicts_on_works_whose_watch_is_behind() {
    let mut world = deployment(Workload::Duplicated);
    world.karmada.paused.insert(Controller::Execution);
    world.env.network.stalled = Some(Collection::Works);
    change_image(&mut world, "v2");
    world.run_alone(Actor::Karmada);
    world.run_alone(Actor::Central);
    world.rest();
    assert_eq!(healthy(&world), "False");
}

#[test]
fn a_dead_member_and_a_dead_agent_turn_unknown_after_two_minutes_and_a_blip_writes_nothing() {
    let faults: [fn(&mut World); 2] = [|world| _ = world.env.network.dead.insert("east"), World::kill_agent];
    for fault in faults {
        let mut world = deployment(Workload::Duplicated);
        let writes = world.writes;
        fault(&mut world);
        world.wait(Duration::from_secs(90));
        world.rest();
        assert_eq!(world.writes, writes);
        world.wait(Duration::from_mins(1));
        world.rest();
        assert_eq!(healthy(&world), "Unknown");
        world.restart();
        world.rest();
        assert_eq!(healthy(&world), "Unknown", "after a restart");
        world.restore("east");
        world.start_agent();
        world.rest();
        assert_eq!(healthy(&world), "True");
    }
}

#[test]
fn an_outage_of_vitals_own_network_rewrites_nothing() {
    let mut world = deployment(Workload::Duplicated);
    let writes = world.writes;
    world.env.network.cut_off.extend(world.setup.clusters);
    world.lose_control_plane(Duration::from_mins(10));
    for cluster in world.setup.clusters {
        world.restore(cluster);
    }
    world.rest();
    assert_eq!(world.writes, writes);
}
