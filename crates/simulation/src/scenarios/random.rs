//! Runs in which users and faults act at random.

use std::time::Duration;

use fastrand::Rng;
use serde_json::json;
use vitals_core::mass_failover::Threshold;

use super::{seeds, set_scores};
use crate::{
    karmada::{Controller, set_report},
    members::{BEST, DOWN, SHORT},
    objects::{IMAGE, is_applied},
    rules::{Check, Rules, Scripts},
    servers::{Cluster, Collection, Id, Placement},
    setup::{BESIDE_KARMADA, BINDING_STATUS, BOTH, Setup, Workload},
    world::{Actor, World},
};

const ACTIONS_IN_A_RUN: usize = 8;

#[derive(Clone, Copy, Debug)]
enum Action {
    Scale,
    ChangeImage,
    ToggleOverride,
    Reschedule,
    ToggleSuspension,
    PauseController,
    ResumeControllers,
    FillQuota,
    ChangeCopy,
    ChangeMember,
    DeleteCopy,
    EditHealthRule,
    EditOtherRule,
    Confirm,
    ConfirmByGeneration,
    Upgrade,
    LoseMember,
    RestoreMembers,
    Wait,
    Restart,
    Crash,
    LoseControlPlane,
    StallWatch,
    LoseReplies,
    Touch,
    Overwrite,
}

/// The actions that a run draws from. The few that bear on one rule meet far more often than they would among all.
const THEMES: [&[Action]; 4] = {
    use Action::{
        ChangeCopy, ChangeImage, ChangeMember, Confirm, ConfirmByGeneration, Crash, DeleteCopy, EditHealthRule,
        EditOtherRule, FillQuota, LoseControlPlane, LoseMember, LoseReplies, Overwrite, PauseController, Reschedule,
        Restart, RestoreMembers, ResumeControllers, Scale, StallWatch, ToggleOverride, ToggleSuspension, Touch,
        Upgrade, Wait,
    };
    [
        &[
            EditHealthRule,
            EditHealthRule,
            EditHealthRule,
            ChangeMember,
            ChangeCopy,
            Confirm,
            ConfirmByGeneration,
            Upgrade,
        ],
        &[EditHealthRule, EditHealthRule, ChangeMember, LoseMember, RestoreMembers, Wait, Restart, Touch, StallWatch],
        &[
            Scale,
            ChangeImage,
            ToggleOverride,
            Reschedule,
            ToggleSuspension,
            PauseController,
            ResumeControllers,
            FillQuota,
            ChangeCopy,
            LoseMember,
            Wait,
            StallWatch,
        ],
        &[
            Scale,
            ChangeImage,
            ToggleOverride,
            Reschedule,
            ToggleSuspension,
            PauseController,
            FillQuota,
            ChangeCopy,
            ChangeMember,
            DeleteCopy,
            EditHealthRule,
            EditOtherRule,
            Confirm,
            Upgrade,
            LoseMember,
            RestoreMembers,
            Wait,
            Restart,
            Crash,
            LoseControlPlane,
            StallWatch,
            LoseReplies,
            Touch,
            Overwrite,
        ],
    ]
};

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// A fleet that is as small as it can be and still have a mass failover.
fn any_setup(random: &mut Rng) -> Setup {
    let (apps, clusters): (_, &[Cluster]) = pick(random, &[(2, &["east", "west"]), (1, &["east", "north", "west"])]);
    let pull = pick(random, &[None, None, Some("west")]);
    Setup {
        workload: pick(random, &[Workload::Widget, Workload::Widget, Workload::Duplicated, Workload::Divided]),
        apps,
        clusters,
        pull,
        replace: pick(random, &[BOTH, BOTH, BINDING_STATUS, BESIDE_KARMADA]),
        agent_differs: pull.is_some() && random.u8(..3) == 0,
        threshold: Threshold { placements: 2, fraction: pick(random, &[0.0, 0.4]) },
        body_bytes: pick(random, &[0, 1000, Setup::DEFAULT.body_bytes]),
        unpacked_objects: pick(random, &[0, usize::MAX]),
    }
}

fn any_check(random: &mut Rng) -> Check {
    let degraded_below = random.i64(DOWN..=BEST + 1);
    Check { degraded_below, progressing_below: pick(random, &[degraded_below, BEST]) }
}

/// Rules under which a copy that is well is Healthy.
fn first_rules(random: &mut Rng) -> Rules {
    Rules {
        scripts: Scripts {
            least: pick(random, &[None, None, Some(SHORT)]),
            offset: pick(random, &[None, None, Some(1)]),
        },
        failover: pick(random, &[None, Some(false), Some(true), Some(true), Some(true)]),
        check: pick(random, &[None, None, Some(DOWN), Some(SHORT)]).map(Check::degraded_below),
    }
}

fn edit_health_rule(rules: &mut Rules, random: &mut Rng) {
    match random.u8(..8) {
        0..3 => rules.scripts.least = Some(random.i64(DOWN..=BEST + 1)),
        3..6 => {
            rules.scripts.least = None;
            rules.check = Some(any_check(random));
        }
        6 if rules.scripts.least.is_some() => rules.scripts.least = None,
        6 => rules.check = None,
        _ => rules.failover = Some(rules.failover != Some(true)),
    }
}

fn edit_other_rule(rules: &mut Rules, random: &mut Rng) {
    match random.u8(..3) {
        0 => rules.scripts.offset = pick(random, &[None, Some(1), Some(2)]),
        1 => rules.failover = pick(random, &[None, Some(false), Some(true)]),
        _ => *rules = Rules::default(),
    }
}

fn act(world: &mut World, action: Action, random: &mut Rng) {
    let setup = world.setup;
    let app = random.usize(..setup.apps);
    let cluster = pick(random, setup.clusters);
    let placement = Placement { app, cluster };
    let servers = &mut world.env.servers;
    let network = &mut world.env.network;
    let new_image = format!("v{}", servers.version());
    match action {
        Action::Scale => {
            servers.update(Id::Template(app), |template| template["spec"]["replicas"] = random.i64(6..12).into());
        }
        Action::ChangeImage => {
            servers.update(Id::Template(app), |template| *template.pointer_mut(IMAGE).unwrap() = new_image.into());
        }
        Action::ToggleOverride => world.karmada.set_override(placement, (random.u8(..3) > 0).then_some(new_image)),
        Action::Reschedule => world.karmada.edit_propagation(app, |propagation| {
            let is_everywhere = propagation.clusters == setup.clusters;
            propagation.clusters = setup.clusters.to_vec();
            propagation.clusters.retain(|name| !is_everywhere || *name != cluster);
        }),
        Action::ToggleSuspension => world.karmada.edit_propagation(app, |propagation| {
            propagation.suspended = propagation.suspended.is_none().then_some(cluster);
        }),
        Action::PauseController => {
            use Controller::{Binding, Detector, Execution, Scheduler, Workload};
            world.karmada.paused.insert(pick(random, &[Detector, Scheduler, Binding, Execution, Workload]));
        }
        Action::ResumeControllers => world.karmada.paused.clear(),
        Action::FillQuota => world.karmada.set_quota_full(true),
        Action::ChangeCopy => world.karmada.set_score(placement, random.i64(DOWN..=BEST)),
        Action::ChangeMember => set_scores(world, &[cluster], random.i64(DOWN..=BEST)),
        Action::DeleteCopy => servers.delete(Id::Member(placement)),
        Action::EditHealthRule => world.edit_rules(|rules| edit_health_rule(rules, random)),
        Action::EditOtherRule => world.edit_rules(|rules| edit_other_rule(rules, random)),
        Action::Confirm => world.confirm(),
        Action::ConfirmByGeneration => world.confirm_by_generation(),
        Action::Upgrade => {
            // To the new process, a copy that failed while none ran looks like one that the release judges anew.
            set_scores(world, &setup.clusters[random.usize(1..=setup.clusters.len())..], DOWN);
            world.run_alone(Actor::Karmada);
            world.upgrade();
        }
        Action::LoseMember if setup.pull == Some(cluster) && random.bool() => world.kill_agent(),
        Action::LoseMember if random.bool() => _ = network.cut_off.insert(cluster),
        Action::LoseMember => _ = network.dead.insert(cluster),
        Action::RestoreMembers => {
            network.expires_watches = random.bool();
            restore_members(world);
        }
        Action::Wait => world.wait(Duration::from_mins(pick(random, &[1, 3, 3, 11]))),
        Action::Restart => world.restart(),
        Action::Crash => world.crash(),
        Action::LoseControlPlane => world.lose_control_plane(Duration::from_mins(3)),
        Action::StallWatch => {
            use Collection::{Bindings, Customizations, Members, Policies, Templates, Works};
            network.stalled =
                Some(pick(random, &[Templates, Bindings, Works, Members(cluster), Customizations, Policies]));
        }
        Action::LoseReplies => network.loses_replies = true,
        Action::Touch => {
            servers.touch(pick(random, &[Id::Member(placement), Id::Work(placement), Id::Binding(app)]));
            // An annotation would be an edit of a template, so that only gets a new version.
            servers.put(Id::Template(app), servers.get(Id::Template(app)).clone());
        }
        Action::Overwrite => {
            let status = json!({"replicas": 99, "updatedReplicas": 99, "readyReplicas": 99, "availableReplicas": 99});
            if setup.replaces_work_status(cluster) && is_applied(servers.get(Id::Work(placement))) && random.bool() {
                set_report(servers, setup.workload, placement, "Healthy", &status);
            } else {
                servers.update(Id::Template(app), |template| template["status"] = status);
            }
        }
    }
}

fn restore_members(world: &mut World) {
    for cluster in world.setup.clusters {
        world.restore(cluster);
    }
    world.start_agent();
}

/// With every fault ended and any hold confirmed, all is as the rules say, and stays so across a restart.
fn assert_converges(world: &mut World) {
    restore_members(world);
    world.karmada.paused.clear();
    world.karmada.set_quota_full(false);
    world.catch_up();
    // Past every deadline of a copy that is not well.
    world.wait(Duration::from_mins(11));
    world.catch_up();
    world.confirm();
    world.catch_up();
    world.invariants.hold.note_accepted();
    world.rest();

    let writes = world.writes;
    world.restart();
    world.catch_up();
    assert_eq!(world.writes, writes, "rule 1: writes after a restart");
}

#[test]
fn whatever_happens_every_step_keeps_the_rules_and_all_converges() {
    seeds::for_each(seeds::wanted(), run_at_random);
}

fn run_at_random(mut random: fastrand::Rng) {
    let setup = any_setup(&mut random);
    let rules = first_rules(&mut random);
    let mut world = World::new(setup, rules, random.fork());
    world.is_traced = seeds::only().is_some();
    if world.is_traced {
        println!("{setup:?}\n{rules:?}");
    }
    world.confirm_by_generation();
    if setup.agent_differs {
        // The built-in rule has no generation, and may be held for want of the agent's word.
        world.wait(Duration::from_mins(1));
        world.catch_up();
        world.confirm();
    }
    world.rest();

    let theme = pick(&mut random, &THEMES);
    for _ in 0..ACTIONS_IN_A_RUN {
        let action = pick(&mut random, theme);
        if world.is_traced {
            println!("{action:?}");
        }
        act(&mut world, action, &mut random);
        match random.u8(..8) {
            0..3 => world.rest(),
            3..6 => world.steps(random.usize(..40)),
            _ => {}
        }
        world.env.servers.clock.advance(Duration::from_millis(random.u64(..2000)));
    }
    assert_converges(&mut world);
}
