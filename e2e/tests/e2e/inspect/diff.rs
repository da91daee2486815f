//! What `diff` predicts, against what applying the file then does.

use std::collections::BTreeMap;

use super::*;

pub(super) fn diff(fleet: &Fleet, customization: &Customization, flags: &str) -> Output {
    let file = fleet.file("customization.json", customization.0.to_string());
    fleet.cli(["diff", "-f", file.to_str().unwrap()].into_iter().chain(flags.split_whitespace()))
}

/// Every template's status, and every placement's health and status, by `KIND/NAME[/CLUSTER/FIELD]`.
fn results(workloads: &[Workload]) -> BTreeMap<String, Value> {
    let mut results = BTreeMap::new();
    for Workload { template, binding, .. } in workloads {
        let object = format!("{}/{}", template.at("/kind").as_str().unwrap(), template.name());
        for item in entries(&binding.at("/status/aggregatedStatus")) {
            for field in ["health", "status"] {
                results.insert(format!("{object}/{}/{field}", item["clusterName"]), item[field].clone());
            }
        }
        results.insert(object, template.status());
    }
    results
}

/// Runs `diff`, applies the customization, and checks that the predicted changes happen and no others do.
#[track_caller]
fn assert_comes_true(fleet: &Fleet, workloads: &[Workload], customization: Customization, code: i32) -> Value {
    let output = diff(fleet, &customization, "-o json");
    assert_eq!(output.code, code, "{output:?}");
    let (prediction, mut expected) = (parsed(&output.stdout), results(workloads));
    let mut expect = |key: String, delta: &Value| {
        if !delta.is_null() {
            assert_ne!(delta["from"], delta["to"]);
            assert_eq!(expected.insert(key, delta["to"].clone()).as_ref(), Some(&delta["from"]));
        }
    };
    for kind in entries(&prediction["kinds"]) {
        for change in entries(&kind["changes"]) {
            let object = format!("{}/{}", kind["kind"].as_str().unwrap(), change["name"].as_str().unwrap());
            for (copy, field) in
                entries(&change["clusters"]).iter().flat_map(|copy| [(copy, "health"), (copy, "status")])
            {
                expect(format!("{object}/{}/{field}", copy["cluster"]), &copy[field]);
            }
            expect(object, &change["status"]);
        }
    }
    fleet.customize(customization);
    eventually_eq(|| results(workloads), expected.clone());
    fleet.assert_at_rest();
    assert_eq!(results(workloads), expected);
    prediction
}

fn leading(launch: Launch<'_>) -> Vitals {
    let vitals = launch.start();
    vitals.wait_until_leading();
    vitals
}

#[test]
fn new_edited_retargeted_and_removed_scripts_do_what_was_predicted() {
    let fleet = Fleet::lease();
    let workloads = [WIDGET.named("web"), GADGET.named("tool")].map(|template| half_ready(&fleet, &template));
    let _vitals = leading(fleet.vitals());
    let scripts = |kind| Customization::new("scripts", kind).health(IS_READY).sum("ready");
    let doubling = |kind| scripts(kind).reflect("return {ready = object.status.ready * 2}");
    assert_comes_true(&fleet, &workloads, scripts(WIDGET), 1);
    assert_comes_true(&fleet, &workloads, doubling(WIDGET), 1);
    let retargeted = assert_comes_true(&fleet, &workloads, doubling(GADGET), 1);
    assert_eq!(entries(&retargeted["kinds"]).len(), 2);
    assert_comes_true(&fleet, &workloads, Customization::new("scripts", GADGET).sum("ready"), 1);
}

#[test]
fn a_script_that_adds_to_its_own_output_is_predicted_to_run_once_and_only_for_a_real_change() {
    let fleet = Fleet::lease();
    let workloads = [half_ready(&fleet, &WIDGET.named("web"))];
    let _vitals = leading(fleet.vitals().replacing_both());
    let scripts = |body: &str| Customization::new("widgets", WIDGET).aggregate(body);
    assert_comes_true(&fleet, &workloads, scripts(ADDING), 1);
    assert_comes_true(&fleet, &workloads, scripts(&format!("{ADDING} -- a comment")), 0);
    assert_comes_true(&fleet, &workloads, scripts(&ADDING.replace("+ 1", "+ 10")), 1);
    assert_eq!(workloads[0].template.status(), json!({"ready": 11}));
}

#[test]
fn pruned_and_defaulted_fields_are_predicted_as_the_server_stores_them() {
    let fleet = Fleet::lease();
    let workloads = [half_ready(&fleet, &GAUGE.named("meter"))];
    let _vitals = leading(fleet.vitals().replacing_both());
    let scripts = |status| Customization::new("gauges", GAUGE).aggregate(&format!("template.status = {status}"));
    assert_comes_true(&fleet, &workloads, scripts("{ready = 1, meow = 1}"), 1);
    let prediction = assert_comes_true(&fleet, &workloads, scripts("{ready = 1, meow = 2}"), 0);
    assert_eq!(prediction["kinds"][0]["problems"][0]["cause"], "FieldsPruned");
}

#[test]
fn with_no_subresource_a_status_is_predicted_only_once_it_is_retained() {
    let fleet = Fleet::lease();
    let workloads = [half_ready(&fleet, &VIRTUAL_SERVICE.named("shop"))];
    let _karmada = workloads[0].keep_reapplying(Reapply::RetainingStatus);
    let _vitals = leading(fleet.vitals().replacing_both());
    let scripts = Customization::new("routes", VIRTUAL_SERVICE).sum("ready");
    let prediction = assert_comes_true(&fleet, &workloads, scripts.clone(), 0);
    assert_eq!(prediction["kinds"][0]["problems"][0]["cause"], "NoStatusSubresource");
    assert_comes_true(&fleet, &workloads, scripts.retain_status(), 1);

    let predicted = results(&workloads);
    fleet.assert_at_rest_for_a_while();
    assert_eq!(results(&workloads), predicted, "applying the template again changes no result");
}

#[test]
fn a_failing_script_is_predicted_with_its_effect_and_exits_2() {
    let fleet = Fleet::lease();
    let workloads = [half_ready(&fleet, &WIDGET.named("web"))];
    let _vitals = leading(fleet.vitals());
    let scripts = Customization::new("widgets", WIDGET).health("return object.status.no.such").aggregate("error('no')");
    assert_snapshot("diff-errors.txt", &diff(&fleet, &scripts, "").stdout);
    assert_comes_true(&fleet, &workloads, scripts, 2);
}

#[test]
fn a_mass_failover_is_shown_with_the_hold_that_then_happens() {
    let fleet = Fleet::lease();
    let original = half_ready(&fleet, &WIDGET.named("original"));
    with_failover(&original);
    fleet.copy(&original, 8);
    half_ready(&fleet, &WIDGET.named("plain"));
    fleet.customize(Customization::new("widgets", WIDGET).health("return true"));
    let _vitals = leading(fleet.vitals());
    let mut scripts = Customization::new("widgets", WIDGET).health("return false").sum("ready");
    assert_snapshot("diff-held.txt", &diff(&fleet, &scripts, "--sample 2").stdout);
    let held = |scripts: &Customization, flag: &str| {
        let output = diff(&fleet, scripts, &format!("-o json {flag}"));
        assert_eq!(output.code, 1, "{output:?}");
        parsed(&output.stdout)["kinds"][0]["held"].take()
    };
    assert_eq!(held(&scripts, "--hold=false"), Value::Null);
    let predicted = held(&scripts, "");

    let event = fleet.customize(scripts.clone()).wait_for_event("ReevaluationHeld");
    assert!(event.contains(&format!("{} of {}", predicted["turning"], predicted["healthy"])), "{event}");
    assert!(event.ends_with(predicted["confirmation"].as_str().unwrap()), "{event}");
    fleet.assert_at_rest();
    scripts.0["metadata"]["annotations"] = json!({"vitals/confirm-generation": "2"});
    assert_eq!(held(&scripts, ""), Value::Null);
    fleet.customize(scripts);
    original.wait_for_health(["Unhealthy", "Unhealthy"]);
}

#[test]
fn works_with_no_binding_are_counted_and_a_dead_member_is_only_reported() {
    let fleet = Fleet::lease();
    for cluster in [MEMBER1, MEMBER2] {
        fleet.dispatch(cluster, &WIDGET.named("loose"), json!({"ready": 0})).reflect_as_karmada("Healthy");
    }
    let _outage = fleet.member(MEMBER2).proxy().cut();
    let output = diff(&fleet, &Customization::new("widgets", WIDGET).health(IS_READY), "");
    let said =
        ["1 Healthy → Unhealthy", "MemberUnreachable in member2"].iter().all(|text| output.stdout.contains(text));
    assert!(output.code == 1 && said, "{output:?}");
}

#[test]
fn a_file_that_changes_nothing_exits_0_and_says_why_if_it_misses() {
    let fleet = Fleet::lease();
    half_ready(&fleet, &WIDGET.named("web"));
    let live = Customization::new("first", WIDGET).health(IS_READY);
    fleet.customize(live.clone());
    for (customization, warning) in [
        (live, ""),
        (Customization::new("second", WIDGET).health("return false"), "since first has one too"),
        (Customization::new("old", Kind::new("example.com/v0", "Widget")), "did you mean example.com/v1 Widget?"),
    ] {
        let output = diff(&fleet, &customization, "");
        assert!(output.stderr.contains(warning), "{output:?}");
        assert_eq!(output.succeeded(), "");
    }
}

#[test]
fn a_template_that_is_stale_anyway_is_not_put_down_to_the_edit() {
    let fleet = Fleet::lease();
    half_ready(&fleet, &WIDGET.named("web"));
    let scripts = Customization::new("widgets", WIDGET).sum("ready");
    fleet.customize(scripts.clone());
    let output = diff(&fleet, &scripts.health("return true"), "").succeeded();
    assert!(output.starts_with("Widget (example.com/v1): 0 of 1 object would change"), "{output}");
}

#[test]
fn a_script_that_kubectl_apply_would_not_remove_gets_a_warning() {
    let fleet = Fleet::lease();
    let applied = Customization::new("widgets", WIDGET).sum("ready");
    let mut live = applied.clone().health(IS_READY);
    live.0["metadata"]["annotations"] =
        json!({"kubectl.kubernetes.io/last-applied-configuration": applied.0.to_string()});
    fleet.customize(live);
    let output = diff(&fleet, &applied, "");
    assert!(output.stderr.contains("without its healthInterpretation script"), "{output:?}");
}

#[test]
fn every_error_exits_above_1() {
    let fleet = Fleet::lease();
    let good = Customization::new("widgets", WIDGET).health(IS_READY);
    let mut outputs = vec![
        (fleet.cli(["diff"]), "--filename"),
        (fleet.cli(["diff", "-f", "absent.yaml"]), "absent.yaml"),
        (diff(&fleet, &Customization(WIDGET.named("web")), ""), "no ResourceInterpreterCustomization"),
        (diff(&fleet, &Customization::new("", WIDGET), ""), "metadata.name"),
        (diff(&fleet, &good.clone().health("return ("), ""), "line 3"),
        (diff(&fleet, &good, "--kubeconfig absent"), "cannot use the kubeconfig"),
    ];
    let _refusal = fleet.control_plane().proxy().inject(Requests::all().to("works"), Fault::Status(403));
    outputs.push((diff(&fleet, &good, ""), "ask for that permission"));
    for (output, error) in outputs {
        assert!(output.code == 2 && output.stderr.contains(error), "{error}: {output:?}");
    }
}
