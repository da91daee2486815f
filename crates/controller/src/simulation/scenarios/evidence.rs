//! Ways in which evidence grows old.

use std::time::Duration;

use serde_json::Value;

use super::settled;
use crate::simulation::{
    karmada::Controller,
    objects::{IMAGE, condition},
    rules::Rules,
    servers::{Collection, Id, Placement},
    setup::{Setup, Workload},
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

#[test]
fn an_edit_is_not_healthy_by_the_verdicts_on_works_whose_watch_is_behind() {
    let mut world = deployment(Workload::Duplicated);
    world.karmada.paused.insert(Controller::Execution);
    world.env.network.stalled = Some(Collection::Works);
    world.env.servers.update(Id::Template(0), |template| *template.pointer_mut(IMAGE).unwrap() = "v2".into());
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
