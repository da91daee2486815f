//! `vitals judge`.

use serde_json::{Value, json};

use crate::desk::{Desk, EXAMPLES, Ran, WIDGET, customization, rule};

const STAMP: &str = "resourcetemplate.karmada.io/generation";

/// A Widget with no name, whose controller has observed it.
fn widget(ready: bool) -> Value {
    let (status, reason, message) = if ready { ("True", "Ready", "") } else { ("False", "Expired", "it ran out") };
    json!({
        "apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"generation": 9},
        "status": {
            "observedGeneration": 9,
            "conditions": [{"type": "Ready", "status": status, "reason": reason, "message": message}],
        },
    })
}

fn list(items: &[Value]) -> String {
    json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string()
}

fn crd(version: &Value) -> String {
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "spec": {"group": "example.com", "names": {"kind": "Widget"}, "versions": [version]},
    })
    .to_string()
}

fn policy(settings: &str) -> String {
    format!(
        "apiVersion: vitals.dev/v1alpha1\nkind: StatusPolicy\nmetadata: {{name: mine}}\n\
         spec:\n  targets: [{{group: '*', kind: '*'}}]\n  {settings}\n"
    )
}

#[track_caller]
fn result(ran: &Ran, code: i32) -> Value {
    assert_eq!(ran.code, Some(code), "{ran:#?}");
    serde_json::from_str(&ran.stdout).unwrap()
}

fn each<'a>(result: &'a Value, field: &str) -> Vec<&'a str> {
    result["verdicts"].as_array().unwrap().iter().map(|verdict| verdict[field].as_str().unwrap()).collect()
}

#[test]
fn pods_among_the_objects_give_a_deployment_its_cause_with_or_without_its_replica_set() {
    let long_ago = "2020-01-01T00:00:00Z";
    let owned = |kind: &str, name: &str| json!([{"apiVersion": "apps/v1", "kind": kind, "name": name, "uid": name}]);
    let revision = json!({"deployment.kubernetes.io/revision": "2"});
    let deployment = json!({
        "apiVersion": "apps/v1", "kind": "Deployment",
        "metadata": {"name": "web", "uid": "web", "annotations": revision},
        "spec": {"replicas": 1},
        "status": {
            "replicas": 2, "updatedReplicas": 1, "availableReplicas": 1,
            "conditions": [{"type": "Progressing", "message": "ReplicaSet \"web-new\" is progressing."}],
        },
    });
    let replica_set = json!({
        "apiVersion": "apps/v1", "kind": "ReplicaSet",
        "metadata": {"name": "web-new", "uid": "web-new", "annotations": revision, "ownerReferences": owned("Deployment", "web")},
    });
    let waiting = json!({"reason": "ErrImagePull", "message": "GET /blob?signature=s3cret: not found"});
    let pod = json!({
        "apiVersion": "v1", "kind": "Pod",
        "metadata": {
            "name": "web-new-x", "creationTimestamp": long_ago,
            "labels": {"pod-template-hash": "new"}, "ownerReferences": owned("ReplicaSet", "web-new"),
        },
        "spec": {"containers": [{"name": "app", "image": "web:2"}]},
        "status": {"phase": "Pending", "containerStatuses": [{"name": "app", "state": {"waiting": waiting}}]},
    });
    for objects in [vec![deployment.clone(), pod.clone()], vec![deployment, replica_set, pod]] {
        let judged = result(&Desk::new().pipe(&list(&objects), "judge - -o json"), 1);
        let verdict = &judged["verdicts"][0];
        assert_eq!([&verdict["state"], &verdict["reason"]], ["Degraded", "ImagePullBackOff"]);
        assert_eq!(verdict["message"], "container app cannot pull the image web:2: not found");
        assert_eq!(verdict["serving"], true);
        assert!(!judged.to_string().contains("s3cret"));
    }
}

#[test]
fn a_list_of_mixed_kinds_is_judged_in_its_order_whatever_its_names() {
    let named = |mut object: Value| {
        (object["metadata"]["namespace"], object["metadata"]["name"]) = ("shop".into(), "web".into());
        object
    };
    let config = json!({"apiVersion": "v1", "kind": "ConfigMap"});
    let objects = list(&[named(widget(false)), config, named(widget(true))]);
    let judged = result(&Desk::new().pipe(&objects, "judge - -o json"), 1);
    assert_eq!(each(&judged, "state"), ["Degraded", "Healthy", "Healthy"]);
    assert_eq!(
        judged["verdicts"][0],
        json!({
            "apiVersion": "example.com/v1", "kind": "Widget", "namespace": "shop", "name": "web",
            "state": "Degraded", "serving": false, "reason": "Expired", "message": "it ran out", "rule": "convention",
        })
    );
    assert_eq!(
        Desk::new().pipe(&objects, "judge -").stdout,
        "NAMESPACE   NAME         STATE      REASON    RULE         MESSAGE\n\
         shop        widget/web   Degraded   Expired   convention   it ran out\n            \
                     configmap    Healthy    Applied   convention\n\
         shop        widget/web   Healthy    Ready     convention\n"
    );
}

#[test]
fn the_manual_shows_what_the_example_gives() {
    let [template, copies] =
        ["template", "copies"].map(|part| std::fs::read(format!("{EXAMPLES}/certificate-{part}.yaml")).unwrap());
    let words = "judge --template certificate-template.yaml certificate-copies.yaml";
    let ran =
        Desk::new().with("certificate-template.yaml", template).with("certificate-copies.yaml", copies).run(words);
    let shown = format!("$ vitals {words}\n{}```", ran.stdout);
    assert!(include_str!("../../../../docs/README.md").contains(&shown), "{ran:#?}");
}

#[test]
fn only_a_crd_can_say_that_a_custom_kind_has_no_status() {
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": {"type": "object"}}}});
    let desk = Desk::new()
        .with("w.yaml", WIDGET)
        .with("without.json", crd(&json!({"name": "v1", "schema": schema})))
        .with("with.json", crd(&json!({"name": "v1", "schema": schema, "subresources": {"status": {}}})));
    assert_eq!(each(&result(&desk.run("judge w.yaml -o json"), 1), "state"), ["Unknown"]);
    assert_eq!(each(&result(&desk.run("judge w.yaml --crd with.json -o json"), 1), "state"), ["Unknown"]);
    assert_eq!(each(&desk.run("judge w.yaml --crd without.json -o json").json(), "state"), ["Healthy"]);
}

#[test]
fn a_script_goes_before_a_policy_and_that_before_the_convention() {
    let desk = Desk::new()
        .with("w.json", widget(false).to_string())
        .with("policy.yaml", policy("health: {argoCD: {lua: 'return {status = \"Suspended\"}'}}"))
        .with(
            "script.yaml",
            customization("c", &rule("healthInterpretation", "function InterpretHealth() return true end")),
        );
    let by_policy = desk.run("judge w.json -f policy.yaml -o json").json();
    assert_eq!(each(&by_policy, "state"), ["Suspended"]);
    assert!(each(&by_policy, "rule")[0].starts_with("policy mine"), "{by_policy}");
    let by_script = desk.run("judge w.json -f policy.yaml -f script.yaml -o json").json();
    assert_eq!((each(&by_script, "state"), each(&by_script, "rule")), (vec!["Healthy"], vec!["customization c"]));
}

#[test]
fn the_template_names_its_worst_copy_by_its_place_in_the_input() {
    let copies: Vec<_> = (1..=12).map(|number| widget(number != 11)).collect();
    let desk = Desk::new().with("template.yaml", WIDGET).with("policy.yaml", policy("merge: false"));
    let judged = result(&desk.pipe(&list(&copies), "judge --template template.yaml - -o json"), 1);
    assert_eq!(each(&judged, "state").iter().position(|state| *state == "Degraded"), Some(10));
    let Value::Object(template) = &judged["template"] else { panic!("{judged}") };
    assert_eq!(template["metadata"], json!({"name": "w", "generation": 3}));
    assert_eq!(template["status"]["observedGeneration"], 3);
    assert_eq!(template["status"]["conditions"][0]["message"], "member11: it ran out");

    let unmerged = desk.pipe(&list(&copies), "judge --template template.yaml -f policy.yaml - -o json");
    assert_eq!(result(&unmerged, 1)["template"].get("status"), None);
    assert!(unmerged.stderr.lines().count() == 1 && unmerged.stderr.contains("is left alone"), "{unmerged:#?}");
}

#[test]
fn a_copy_of_an_earlier_generation_keeps_the_template_waiting() {
    let desk = Desk::new().with("template.yaml", WIDGET);
    for (stamp, code, state, observed) in
        [(json!("3"), 0, "Healthy", 3), (json!(3), 0, "Healthy", 3), (json!("2"), 1, "Progressing", 0)]
    {
        let mut copy = widget(true);
        copy["metadata"]["annotations"] = json!({STAMP: stamp});
        let judged = result(&desk.pipe(&list(&[widget(true), copy]), "judge --template template.yaml - -o json"), code);
        assert_eq!(each(&judged, "state"), ["Healthy", state]);
        assert_eq!(judged["template"]["status"]["observedGeneration"], observed);
    }
}

#[test]
fn replicas_add_up_only_where_they_are_divided() {
    let deployment = |replicas: i64| {
        json!({
            "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"generation": 2}, "spec": {"replicas": replicas},
            "status": {
                "observedGeneration": 2, "replicas": replicas, "updatedReplicas": replicas,
                "readyReplicas": replicas, "availableReplicas": replicas,
            },
        })
    };
    let desk = Desk::new().with("template.json", deployment(5).to_string());
    for shares in [[2, 3], [5, 5]] {
        let judged = desk.pipe(&list(&shares.map(deployment)), "judge --template template.json - -o json").json();
        assert_eq!(judged["template"]["status"]["readyReplicas"], 5, "{shares:?}");
    }
}

#[test]
fn a_script_aggregates_what_the_schema_keeps_and_its_error_is_an_error() {
    let aggregating = |body: &str| {
        customization("c", &rule("statusAggregation", &format!("function AggregateStatus(t, items) {body} end")))
    };
    let status = json!({"type": "object", "properties": {"copies": {"type": "integer"}}});
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"status": status}}});
    let desk = Desk::new()
        .with("template.yaml", WIDGET)
        .with("copies.json", list(&[widget(true), widget(true)]))
        .with("crd.json", crd(&json!({"name": "v1", "schema": schema, "subresources": {"status": {}}})))
        .with("good.yaml", aggregating("t.status = {copies = #items, meow = 1} return t"))
        .with("bad.yaml", aggregating("error('no sum')"));
    let ran = desk.run("judge --template template.yaml copies.json --crd crd.json -f good.yaml -o json");
    assert_eq!(ran.json()["template"]["status"], json!({"copies": 2}));
    assert!(ran.stderr.contains("status.meow"), "{ran:#?}");
    let ran = desk.run("judge --template template.yaml copies.json -f bad.yaml");
    assert!(ran.code == Some(2) && ran.stderr.contains("no sum"), "{ran:#?}");
}

#[test]
fn whatever_cannot_be_judged_exits_2_with_its_cause() {
    let hook = json!({
        "apiVersion": "config.karmada.io/v1alpha1", "kind": "ResourceInterpreterWebhookConfiguration",
        "metadata": {"name": "hooks"},
        "webhooks": [{
            "name": "widgets.example.com", "clientConfig": {"url": "https://127.0.0.1:1/"},
            "interpreterContextVersions": ["v1alpha1"],
            "rules": [{"operations": ["*"], "apiGroups": ["*"], "apiVersions": ["*"], "kinds": ["*"]}],
        }],
    });
    let desk = Desk::new()
        .with("w.yaml", WIDGET)
        .with("none.json", list(&[]))
        .with("two.json", list(&[widget(true), widget(true)]))
        .with("config.yaml", "apiVersion: v1\nkind: ConfigMap\n")
        .with("half.yaml", format!("{WIDGET}---\nkind: Widget\n"))
        .with("hook.json", hook.to_string());
    for (words, cause) in [
        ("judge", "OBJECTS"),
        ("judge absent.yaml", "cannot read absent.yaml"),
        ("judge -", "<stdin> holds no object"),
        ("judge none.json", "none.json holds no object"),
        ("judge half.yaml", "half.yaml:5: an object needs an apiVersion and a kind"),
        ("judge w.yaml -f w.yaml", "no StatusPolicy"),
        ("judge w.yaml --crd w.yaml", "holds no CustomResourceDefinition"),
        ("judge w.yaml --template two.json", "two.json holds 2"),
        ("judge w.yaml config.yaml --template w.yaml", "object 2 is of v1 ConfigMap"),
        ("judge w.yaml -f hook.json", "cannot be called with no cluster"),
    ] {
        let ran = desk.run(words);
        assert!(ran.code == Some(2) && ran.stdout.is_empty() && ran.stderr.contains(cause), "{words}: {ran:#?}");
    }
}
