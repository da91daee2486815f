use serde_json::{Value, json};
use vitals_core::Health;

use super::{EARLY, LATE, NOW, holding, items, member, rules, template};

fn seen(stamp: i64) -> Value {
    json!({"generation": 9, "observedGeneration": 9, "resourceTemplateGeneration": stamp})
}

#[test]
fn counts_are_summed_and_other_stored_fields_are_kept() {
    let stored =
        json!({"replicas": 9, "unavailableReplicas": 4, "collisionCount": 0, "conditions": holding(&["Mine"])});
    let members = json!([{"replicas": 2, "readyReplicas": 1, "generation": 1}, null, {"replicas": 3}]);
    let status = rules("apps/v1", "Deployment").aggregated(&template(1, &stored), &members);
    assert_eq!(
        status,
        json!({"replicas": 5, "readyReplicas": 1, "collisionCount": 0, "conditions": holding(&["Mine"])})
    );
}

#[test]
fn a_sum_stops_at_the_most_that_the_api_server_takes() {
    let status = rules("apps/v1", "ReplicaSet").merged(&json!([{"replicas": i32::MAX}, {"replicas": i64::MAX}]));
    assert_eq!(status["replicas"], i32::MAX);
}

#[test]
fn a_count_that_is_no_number_is_an_error_that_names_cluster_and_field() {
    let members = items(&json!([{"replicas": 1}, {"replicas": "two"}]));
    let error = rules("apps/v1", "Deployment").aggregated_at(NOW, &template(1, &Value::Null), &members).unwrap_err();
    assert_eq!(error, "in the status from cluster b, replicas is not a whole number");
}

#[test]
fn a_generation_is_observed_only_once_every_member_has_observed_it() {
    let unobserved = json!({"generation": 9, "observedGeneration": 8, "resourceTemplateGeneration": 5});
    for kind in ["Deployment", "ReplicaSet", "DaemonSet", "StatefulSet"] {
        let observed = |other: &Value| {
            let stored = template(5, &json!({"observedGeneration": 4}));
            rules("apps/v1", kind).aggregated(&stored, &json!([seen(5), other]))["observedGeneration"].clone()
        };
        assert_eq!([&seen(4), &unobserved, &Value::Null, &seen(5)].map(observed), [4, 4, 4, 5], "{kind}");
    }
}

#[test]
fn without_the_generation_annotation_a_status_from_every_member_advances_the_generation() {
    let deployment = rules("apps/v1", "Deployment");
    let reflected = deployment.reflected(&member(7, None, &json!({"replicas": 1, "observedGeneration": 7})));
    assert_eq!(reflected, json!({"replicas": 1, "observedGeneration": 7}));
    let stored = template(3, &json!({"observedGeneration": 2}));
    assert_eq!(deployment.aggregated(&stored, &json!([reflected, reflected]))["observedGeneration"], 3);
    assert_eq!(deployment.aggregated(&stored, &json!([reflected, null]))["observedGeneration"], 2);
}

#[test]
fn a_stateful_set_advances_when_its_member_has_observed_its_own_generation() {
    let set = rules("apps/v1", "StatefulSet");
    let observed = |status: Value| {
        let members = json!([set.reflected(&member(7, Some(2), &status))]);
        set.aggregated(&template(2, &json!({"observedGeneration": 1})), &members)["observedGeneration"].clone()
    };
    assert_eq!(
        [json!({}), json!({"observedGeneration": 6}), json!({"observedGeneration": 7})].map(observed),
        [1, 1, 2]
    );
}

#[test]
fn a_stateful_set_that_karmada_reflected_advances_unless_its_counts_are_from_the_previous_spec() {
    let observed = |(updated, health)| {
        let mut members = items(&json!([{
            "generation": 7, "resourceTemplateGeneration": 2, "replicas": 3, "availableReplicas": 3, "updatedReplicas": updated,
        }]));
        members[0].health = Some(health);
        let stored = template(2, &json!({"observedGeneration": 1}));
        rules("apps/v1", "StatefulSet").aggregated_at(NOW, &stored, &members).unwrap()["observedGeneration"].clone()
    };
    assert_eq!([(3, Health::Healthy), (1, Health::Unhealthy), (3, Health::Unhealthy)].map(observed), [2, 2, 1]);
}

#[test]
fn a_workload_is_healthy_when_it_is_current_updated_and_available() {
    let healthy = |[observed, updated, available]: [i64; 3]| {
        let status =
            json!({"observedGeneration": observed, "updatedReplicas": updated, "availableReplicas": available});
        rules("apps/v1", "Deployment")
            .healthy(&json!({"metadata": {"generation": 2}, "spec": {"replicas": 3}, "status": status}))
    };
    assert_eq!([[2, 3, 3], [1, 3, 3], [2, 2, 3], [2, 3, 2]].map(healthy), [true, false, false, false]);
}

#[test]
fn members_that_share_an_address_give_one_entry_in_any_order() {
    let balancer = |entry: Value| json!({"loadBalancer": {"ingress": [entry]}});
    let port = |port: i64| json!({"port": port, "protocol": "TCP"});
    let mut members = vec![
        balancer(json!({"ip": "192.0.2.7"})),
        balancer(json!({"hostname": "lb.example.com", "ports": [port(443), port(80)]})),
        balancer(json!({"hostname": "lb.example.com", "ports": [port(80)]})),
    ];
    let expected = json!([{"hostname": "lb.example.com", "ports": [port(80), port(443)]}, {"ip": "192.0.2.7"}]);
    for rules in [rules("v1", "Service"), rules("networking.k8s.io/v1", "Ingress")] {
        for _ in 0..3 {
            members.rotate_left(1);
            let status = rules.aggregated(&json!({"spec": {"type": "LoadBalancer"}}), &json!(members));
            assert_eq!(status["loadBalancer"]["ingress"], expected);
        }
    }
}

#[test]
fn a_service_that_is_no_load_balancer_is_healthy_and_has_nothing_to_report() {
    let service = rules("v1", "Service");
    let object = json!({"spec": {"type": "ClusterIP"}, "status": {"loadBalancer": {}}});
    assert!(service.healthy(&object));
    assert_eq!(service.reflected(&object), Value::Null);
    assert_eq!(
        service.aggregated(&object, &json!([{"loadBalancer": {"ingress": [{"ip": "192.0.2.7"}]}}])),
        object["status"]
    );
    assert!(!service.healthy(&json!({"spec": {"type": "LoadBalancer"}, "status": {"loadBalancer": {}}})));
}

#[test]
fn the_gravest_phase_wins() {
    for (kind, phases, expected) in [
        ("Pod", json!(["Succeeded", "Running"]), "Running"),
        ("Pod", json!(["Running", null]), "Pending"),
        ("Pod", json!(["Failed", null]), "Failed"),
        ("PersistentVolume", json!(["Released", "Bound", "Available"]), "Available"),
        ("PersistentVolumeClaim", json!(["Lost", "Pending"]), "Lost"),
        ("PersistentVolumeClaim", json!(["Pending", "Bound"]), "Pending"),
        ("PersistentVolumeClaim", json!(["Bound", null]), "Pending"),
        ("PersistentVolumeClaim", json!([]), "Pending"),
        ("Pod", json!(["Succeeded", "Unknown"]), "Pending"),
    ] {
        let members =
            phases.as_array().unwrap().iter().map(|phase| phase.as_str().map(|phase| json!({"phase": phase})));
        assert_eq!(rules("v1", kind).merged(&members.collect()), json!({"phase": expected}), "{kind} {phases}");
    }
}

#[test]
fn a_pods_containers_get_names_where_the_api_server_would_refuse_them_without() {
    let copy = |state: &str| json!({"phase": "Running", "containerStatuses": [{"name": "app", "state": {state: {}}}]});
    let mut pod = json!({"spec": {"containers": [{"name": "app"}]}});
    for (states, expected) in [
        (["running", "running"], ["", ""]),
        (["terminated", "running"], ["", ""]),
        (["terminated", "running"], ["", ""]),
        (["terminated", "waiting"], ["a/app", "b/app"]),
        (["terminated", "running"], ["a/app", "b/app"]),
        (["running", "running"], ["", ""]),
    ] {
        pod["status"] = rules("v1", "Pod").aggregated(&pod, &json!(states.map(copy)));
        assert_eq!([0, 1].map(|place| &pod["status"]["containerStatuses"][place]["name"]), expected, "{states:?}");
    }
}

#[test]
fn what_the_api_server_adds_to_a_status_is_kept() {
    let address = |entry: Value| json!({"loadBalancer": {"ingress": [entry]}});
    for (kind, reported, stored) in [
        ("Pod", json!({"phase": "Running"}), json!({"phase": "Running", "qosClass": "BestEffort"})),
        ("PersistentVolume", json!({"phase": "Bound"}), json!({"phase": "Bound", "lastPhaseTransitionTime": EARLY})),
        ("Service", address(json!({"ip": "192.0.2.7"})), address(json!({"ip": "192.0.2.7", "ipMode": "VIP"}))),
    ] {
        let template = json!({"spec": {"type": "LoadBalancer"}, "status": stored});
        assert_eq!(rules("v1", kind).aggregated(&template, &json!([reported])), stored, "{kind}");
    }
}

#[test]
fn a_cron_job_lists_all_active_jobs_and_the_latest_times() {
    let members = json!([
        {"active": [{"name": "x"}], "lastScheduleTime": LATE},
        {"active": [{"name": "y"}], "lastScheduleTime": EARLY, "lastSuccessfulTime": EARLY},
    ]);
    let expected =
        json!({"active": [{"name": "x"}, {"name": "y"}], "lastScheduleTime": LATE, "lastSuccessfulTime": EARLY});
    assert_eq!(rules("batch/v1", "CronJob").merged(&members), expected);
}

#[test]
fn disrupted_pods_are_named_with_their_cluster() {
    let budget = json!({"currentHealthy": 2, "disruptedPods": {"web-0": EARLY}});
    let expected = json!({
        "currentHealthy": 4, "desiredHealthy": 0, "disruptionsAllowed": 0, "expectedPods": 0,
        "disruptedPods": {"a/web-0": EARLY, "b/web-0": EARLY},
    });
    assert_eq!(rules("policy/v1", "PodDisruptionBudget").merged(&json!([budget, budget])), expected);
}
