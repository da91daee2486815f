//! Each way that there has been around the hold. The invariants fail a test at the first placement that turns.

use std::time::Duration;

use super::{health, set_scores, settled, unhealthy};
use crate::{
    karmada::set_report,
    members::{BEST, DOWN, SHORT, WELL},
    objects::report,
    rules::{Check, Rules, Scripts},
    servers::{Cluster, Collection, Id, Placement},
    setup::{BESIDE_KARMADA, BINDING_STATUS, Setup, Workload},
    world::{Actor, World},
};

/// The clusters of 20 of the 30 placements. A policy moves no copy unless another is well.
const MOST: &[Cluster] = &["north", "west"];
const ONE_MEMBER: Setup = Setup { apps: 30, clusters: &["east"], replace: BESIDE_KARMADA, ..Setup::DEFAULT };
const WITH_AGENT: Setup = Setup { pull: Some("west"), ..Setup::DEFAULT };
const RIGHT_SCRIPT: Rules =
    Rules { scripts: Scripts { least: Some(SHORT), offset: None }, failover: None, check: None };
const FAILOVER: Rules = Rules { scripts: Scripts { least: None, offset: None }, failover: Some(true), check: None };

/// A fleet whose policy has been given a check that fails the copies in [`MOST`].
fn held_by_wrong_check() -> World {
    let mut world = settled(Setup::DEFAULT, FAILOVER);
    world.edit_rules(|rules| rules.check = Some(Check::degraded_below(BEST)));
    world.rest();
    assert!(world.held.is_some());
    world
}

/// Nothing turns, an Event says so, and its command lets so many placements turn.
fn assert_held_until_confirmed(world: &mut World, turning: usize) {
    world.rest();
    assert!(world.invariants.hold.is_due(), "the scenario is no mass failover");
    assert_eq!(unhealthy(world), 0);
    assert_eq!(world.held.as_ref().map(|held| held.rule), Some(world.invariants.hold.in_force()));
    world.confirm();
    world.rest();
    assert_eq!(unhealthy(world), turning);
}

fn apply_wrong_script_while_cut_off(world: &mut World) {
    world.env.network.cut_off.insert("east");
    world.rest();
    world.edit_rules(|rules| rules.scripts.least = Some(BEST + 1));
    world.rest();
    world.restore("east");
}

#[test]
fn a_script_is_held_when_a_watch_resumes_on_objects_that_are_beyond_the_budget() {
    let mut world = settled(Setup { body_bytes: 0, ..ONE_MEMBER }, RIGHT_SCRIPT);
    assert_eq!(world.central.objects_in_memory(), 0);
    apply_wrong_script_while_cut_off(&mut world);
    assert_held_until_confirmed(&mut world, 30);
}

#[test]
fn a_script_is_held_when_a_member_is_listed_again_with_a_few_objects_in_memory() {
    let mut world = settled(Setup { body_bytes: 1000, ..ONE_MEMBER }, RIGHT_SCRIPT);
    assert!((1..10).contains(&world.central.objects_in_memory()));
    world.env.network.expires_watches = true;
    apply_wrong_script_while_cut_off(&mut world);
    assert_held_until_confirmed(&mut world, 30);
}

#[test]
fn an_old_confirmation_of_one_policy_does_not_confirm_the_deletion_of_another() {
    let mut world = settled(Setup::DEFAULT, Rules { check: Some(Check::degraded_below(DOWN)), ..FAILOVER });
    set_scores(&mut world, MOST, DOWN);
    world.rest();
    world.confirm_by_generation();
    world.edit_rules(|rules| rules.check = None);
    assert_held_until_confirmed(&mut world, 20);
}

#[test]
fn a_rule_stays_held_when_members_go_stale_and_return_unchanged() {
    let mut world = held_by_wrong_check();
    world.env.network.cut_off.extend(MOST);
    world.wait(Duration::from_mins(3));
    world.rest();
    for cluster in MOST {
        world.restore(cluster);
    }
    assert_held_until_confirmed(&mut world, 20);
}

#[test]
fn a_rule_stays_held_when_the_member_objects_get_an_annotation() {
    let mut world = held_by_wrong_check();
    for placement in world.setup.placements() {
        world.env.servers.touch(Id::Member(placement));
    }
    assert_held_until_confirmed(&mut world, 20);
}

#[test]
fn an_edit_to_degraded_is_held_after_one_to_progressing() {
    let mut world = settled(Setup::DEFAULT, FAILOVER);
    world.edit_rules(|rules| rules.check = Some(Check { degraded_below: DOWN, progressing_below: BEST }));
    world.rest();
    assert_eq!(health(&world, Placement { app: 0, cluster: "west" }), "Unknown");
    world.edit_rules(|rules| rules.check = Some(Check::degraded_below(BEST)));
    assert_held_until_confirmed(&mut world, 20);
}

/// Both releases run the same code, so the objects change while no process runs. The new one cannot tell the
/// difference.
#[test]
fn an_upgrade_that_changes_verdicts_is_held() {
    let mut world = settled(Setup::DEFAULT, FAILOVER);
    set_scores(&mut world, MOST, DOWN);
    world.run_alone(Actor::Karmada);
    world.upgrade();
    assert_held_until_confirmed(&mut world, 20);
}

#[test]
fn the_placements_of_an_agent_are_held_even_if_it_hears_of_the_rule_first() {
    let mut world =
        settled(Setup { pull: Some("east"), apps: 20, clusters: &["east"], ..Setup::DEFAULT }, RIGHT_SCRIPT);
    world.edit_rules(|rules| rules.scripts.least = Some(BEST + 1));
    world.run_alone(Actor::Agent);
    world.env.network.stalled = Some(Collection::Customizations);
    world.run_alone(Actor::Central);
    assert_held_until_confirmed(&mut world, 20);
}

/// One member, whose health Karmada's agent writes beside Vitals' agent.
const BESIDE_KARMADAS_AGENT: Setup =
    Setup { pull: Some("east"), agent_differs: true, apps: 20, clusters: &["east"], ..Setup::DEFAULT };

fn let_karmadas_agent_judge_by_a_wrong_script(world: &mut World) {
    world.edit_rules(|rules| rules.scripts.least = Some(BEST + 1));
    for placement in world.setup.placements() {
        world.env.servers.touch(Id::Member(placement));
    }
    world.run_alone(Actor::Karmada);
    world.run_alone(Actor::Central);
}

#[test]
fn what_karmadas_agent_says_by_a_new_script_is_held_while_vitals_agent_still_names_the_old_one() {
    let mut world = settled(BESIDE_KARMADAS_AGENT, RIGHT_SCRIPT);
    let_karmadas_agent_judge_by_a_wrong_script(&mut world);
    assert_held_until_confirmed(&mut world, 20);
}

#[test]
fn a_health_that_another_writer_puts_on_an_agents_work_does_not_show_that_the_copy_has_served() {
    let mut world = settled(Setup { agent_differs: false, ..BESIDE_KARMADAS_AGENT }, RIGHT_SCRIPT);
    world.edit_rules(|rules| rules.scripts.least = Some(BEST + 1));
    world.rest();
    let placement = Placement { app: 0, cluster: "east" };
    let status = report(world.env.servers.get(Id::Work(placement)))["status"].clone();
    set_report(&mut world.env.servers, world.setup.workload, placement, "Healthy", &status);
    world.run_alone(Actor::Central);
    assert_held_until_confirmed(&mut world, 20);
}

#[test]
fn with_the_accepted_script_back_a_live_agent_ends_the_hold_and_a_dead_one_lets_nothing_through() {
    let mut world = settled(BESIDE_KARMADAS_AGENT, RIGHT_SCRIPT);
    world.kill_agent();
    let_karmadas_agent_judge_by_a_wrong_script(&mut world);
    world.edit_rules(|rules| *rules = RIGHT_SCRIPT);
    world.catch_up();
    assert_eq!(unhealthy(&world), 0);

    world.karmada.set_score(Placement { app: 0, cluster: "east" }, DOWN);
    world.start_agent();
    world.rest();
    assert_eq!(unhealthy(&world), 1);
    assert!(world.record.values().all(|entry| !entry.contains("\"hold\"")));
}

#[test]
fn what_karmadas_agent_has_said_by_a_withdrawn_script_stays_held_across_an_upgrade() {
    let mut world = settled(BESIDE_KARMADAS_AGENT, Rules::default());
    world.wait(Duration::from_mins(1));
    world.catch_up();
    world.confirm();
    world.rest();
    world.kill_agent();
    let_karmadas_agent_judge_by_a_wrong_script(&mut world);
    world.edit_rules(|rules| *rules = Rules::default());
    world.upgrade();
    world.wait(Duration::from_mins(1));
    world.rest();
    assert_eq!(unhealthy(&world), 0);
}

#[test]
fn what_karmada_has_said_by_a_script_is_swept_though_that_came_and_went_with_no_reconcile_between() {
    let mut world = settled(ONE_MEMBER, Rules { failover: Some(false), ..Rules::default() });
    world.edit_rules(|rules| rules.scripts.least = Some(BEST + 1));
    world.env.servers.touch(Id::Member(Placement { app: 0, cluster: "east" }));
    world.run_alone(Actor::Karmada);
    assert_eq!(unhealthy(&world), 1);
    world.edit_rules(|rules| rules.scripts.least = None);
    world.rest();
    assert_eq!(unhealthy(&world), 0);
}

#[test]
fn an_outage_gets_through_while_a_withdrawn_scripts_results_are_held_in_another_member() {
    let setup = Setup { workload: Workload::Duplicated, replace: BINDING_STATUS, ..WITH_AGENT };
    let mut world = settled(setup, Rules { failover: Some(false), ..Rules::default() });
    world.kill_agent();
    let_karmadas_agent_judge_by_a_wrong_script(&mut world);
    world.edit_rules(|rules| rules.scripts.least = None);
    world.rest();
    world.karmada.set_score(Placement { app: 0, cluster: "east" }, DOWN);
    world.rest();
    assert_eq!(unhealthy(&world), 1);
}

#[test]
fn an_outage_gets_through_where_only_the_agent_replaces_work_status() {
    let setup = Setup { workload: Workload::Duplicated, replace: BINDING_STATUS, ..BESIDE_KARMADAS_AGENT };
    let mut world = settled(setup, Rules::default());
    world.karmada.set_score(Placement { app: 0, cluster: "east" }, DOWN);
    world.rest();
    assert_eq!(unhealthy(&world), 1);
}

#[test]
fn a_mass_failover_stays_held_though_its_copies_recover_for_a_while() {
    let mut world = held_by_wrong_check();
    set_scores(&mut world, MOST, BEST);
    world.rest();
    set_scores(&mut world, MOST, WELL);
    world.rest();
    assert_eq!(unhealthy(&world), 0);
    world.confirm();
    world.rest();
    assert_eq!(unhealthy(&world), 20);
}

#[test]
fn turning_failover_on_is_held_before_an_agent_hears_of_it() {
    let check = Some(Check::degraded_below(BEST));
    let mut world = settled(WITH_AGENT, Rules { failover: Some(false), check, ..FAILOVER });
    world.edit_rules(|rules| rules.failover = Some(true));
    world.run_alone(Actor::Central);
    assert_held_until_confirmed(&mut world, 20);
}

#[test]
fn turning_failover_off_is_not_held_for_an_agent_whose_results_stay_the_same() {
    let mut world = settled(Setup { clusters: &["west"], ..WITH_AGENT }, FAILOVER);
    world.edit_rules(|rules| rules.failover = Some(false));
    world.wait(Duration::from_mins(1));
    world.rest();
    assert!(world.held.is_none());
}

#[test]
fn the_built_in_rule_is_not_held_when_vitals_first_replaces_karmada_beside_an_agent() {
    let mut world = settled(Setup { clusters: &["west"], ..WITH_AGENT }, Rules::default());
    world.wait(Duration::from_mins(1));
    world.rest();
    assert!(world.held.is_none());
}

#[test]
fn a_check_stays_held_in_members_that_are_away_while_a_script_comes_and_goes() {
    let mut world = held_by_wrong_check();
    world.env.network.cut_off.extend(MOST);
    for least in [Some(SHORT), None] {
        world.edit_rules(|rules| rules.scripts.least = least);
        world.rest();
    }
    for cluster in MOST {
        world.restore(cluster);
    }
    assert_held_until_confirmed(&mut world, 20);
}

#[test]
fn what_a_wrong_script_has_left_in_a_member_that_is_away_stays_held_once_another_rule_is_accepted() {
    let mut world = settled(Setup::DEFAULT, FAILOVER);
    world.edit_rules(|rules| rules.scripts.least = Some(BEST + 1));
    world.rest();
    world.env.network.cut_off.insert("west");
    world.edit_rules(|rules| *rules = Rules { check: Some(Check::degraded_below(SHORT)), ..FAILOVER });
    world.rest();
    assert!(world.record.values().all(|entry| !entry.contains("\"hold\"")));
    world.restart();
    world.rest();
    assert_eq!(unhealthy(&world), 0);
}

#[test]
fn a_restart_moves_no_copy_that_stays_because_all_fail_while_a_member_is_away() {
    let mut world = settled(Setup::DEFAULT, FAILOVER);
    set_scores(&mut world, Setup::DEFAULT.clusters, DOWN);
    world.rest();
    let before = unhealthy(&world);
    world.env.network.cut_off.insert("west");
    world.restart();
    world.rest();
    assert_eq!([before, unhealthy(&world)], [0, 0]);
}

#[test]
fn an_edit_that_is_taken_back_moves_no_copy_that_stays_because_all_fail_while_members_are_away() {
    let mut world = settled(Setup::DEFAULT, FAILOVER);
    set_scores(&mut world, Setup::DEFAULT.clusters, DOWN);
    world.run_alone(Actor::Karmada);
    world.rest();
    world.env.network.cut_off.extend(MOST);
    for check in [Some(Check::degraded_below(SHORT)), None] {
        world.edit_rules(|rules| rules.check = check);
        world.rest();
        assert_eq!(unhealthy(&world), 0);
    }
}

#[test]
fn an_upgrade_moves_no_copy_of_an_agent_that_stays_because_all_fail() {
    let mut world = settled(WITH_AGENT, FAILOVER);
    set_scores(&mut world, WITH_AGENT.clusters, DOWN);
    world.rest();
    world.upgrade();
    world.run_alone(Actor::Central);
    assert_held_until_confirmed(&mut world, 0);
}

#[test]
fn a_rule_stays_held_as_members_come_back_one_at_a_time_and_across_restarts() {
    let mut world = settled(Setup { apps: 4, ..Setup::DEFAULT }, RIGHT_SCRIPT);
    world.env.network.cut_off.extend(world.setup.clusters);
    world.edit_rules(|rules| rules.scripts.least = Some(BEST + 1));
    for cluster in world.setup.clusters {
        world.restart();
        world.rest();
        world.restore(cluster);
        world.rest();
    }
    assert_held_until_confirmed(&mut world, 12);
}

#[test]
fn a_real_outage_gets_through_a_hold() {
    let mut world = held_by_wrong_check();
    let failed = Placement { app: 0, cluster: "west" };
    world.karmada.set_score(failed, DOWN);
    world.rest();
    assert_eq!(health(&world, failed), "Unhealthy");
    assert_eq!(unhealthy(&world), 1);
}
