//! With `failover`, the verdict sets the health on which Karmada moves an application.

use super::*;

const AS_REPORTED: &str = "return {status = obj.status.state, message = 'as reported'}";

/// Gives Karmada the health hook without which it fails nothing over.
fn add_placeholder(fleet: &Fleet, kind: Kind) {
    let mut placeholder = scripts(kind).health("return true");
    placeholder.0["metadata"]["annotations"] = json!({"vitals/placeholder": "true"});
    fleet.customize(placeholder);
}

#[test]
fn only_with_failover_does_the_state_set_the_health_on_the_binding() {
    let fleet = fleet_with_policies();
    let [moving, staying] = [(WIDGET, true), (GADGET, false)].map(|(kind, failover)| {
        add_placeholder(&fleet, kind);
        fleet.enact(Policy::new(&kind.name.to_lowercase(), &[kind]).argo_cd(AS_REPORTED).with("failover", failover));
        let workload = fleet.propagate(&kind.named("web"), vec![json!({"state": HEALTHY}); 2]);
        workload.enable_failover();
        workload.reflect_as_karmada(HEALTHY);
        workload
    });
    let histories = [&moving, &staying].map(|workload| workload.binding.history());
    let _vitals = fleet.vitals().flag("--replace=bindingStatus").start();

    for (state, health) in [
        ("Progressing", UNKNOWN),
        (DEGRADED, UNHEALTHY),
        ("Suspended", HEALTHY),
        (UNKNOWN, UNKNOWN),
        (HEALTHY, HEALTHY),
    ] {
        for workload in [&moving, &staying] {
            workload.member(MEMBER2).set_status(json!({"state": state}));
            workload.placements()[1].reflect_as_karmada(HEALTHY);
            assert_eq!(wait_for_state(workload.work(MEMBER2), state), "as reported");
            wait_for_state(&workload.binding, state);
        }
        moving.wait_for_health([HEALTHY, health]);
    }
    fleet.assert_at_rest();
    let health = "/status/aggregatedStatus/1/health";
    let [moved, stayed] = histories;
    eventually_eq(|| moved.values(health), [HEALTHY, UNKNOWN, UNHEALTHY, HEALTHY, UNKNOWN, HEALTHY]);
    assert_eq!(stayed.values(health), [HEALTHY]);
}

#[test]
fn a_policy_that_would_start_a_mass_failover_is_held_when_created_or_edited_until_it_is_confirmed() {
    let fleet = fleet_with_policies();
    add_placeholder(&fleet, WIDGET);
    let web = web(&fleet, WIDGET);
    web.enable_failover();
    web.reflect_as_karmada(HEALTHY);
    let vitals = fleet.vitals().flag("--replace=bindingStatus").flag("--hold-min-placements=2").start();
    vitals.wait_until_leading();
    let enact = |current| fleet.enact(Policy::new("widgets", &[WIDGET]).healthy_if(current).with("failover", true));
    let held = || vitals.metric("vitals_held_placements", &[("kind", "Widget.example.com")]);

    let mut told = Vec::new();
    for (generation, wrong) in [("1", "status.ready > 10"), ("3", "status.ready > 20")] {
        let history = web.binding.history();
        let policy = enact(wrong);
        let event = eventually_some("the hold", || {
            policy.events("ReevaluationHeld").into_iter().find(|event| !told.contains(event))
        });
        told.push(event.clone());
        assert_mentions(&event, &["2 of 2", "statuspolicy widgets vitals/confirm="]);
        eventually_eq(held, 2.0);
        fleet.assert_at_rest();
        for cluster in 0..2 {
            assert_eq!(history.values(&format!("/status/aggregatedStatus/{cluster}/health")), [HEALTHY]);
        }

        policy.update(|policy| policy["metadata"]["annotations"]["vitals/confirm-generation"] = json!(generation));
        // Both copies fail, so neither is moved.
        web.wait_for_health([UNKNOWN, UNKNOWN]);
        eventually_eq(held, 0.0);
        enact("status.ready > 0");
        web.wait_for_health([HEALTHY, HEALTHY]);
    }
}
