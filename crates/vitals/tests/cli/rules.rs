//! `vitals rules`, with no control plane.

use serde_json::json;

use crate::desk::{Desk, customization, rule};

const WEBHOOK: &str = "kind: ResourceInterpreterWebhookConfiguration
metadata: {name: hooks}
webhooks:
- name: all.example.com
  rules: [{operations: [InterpretHealth, AggregateStatus], apiGroups: [example.com], apiVersions: ['*'], kinds: ['*']}]";

#[test]
fn built_in_kinds_are_listed_without_any_file() {
    let ran = Desk::new().run("rules");
    let rows: Vec<Vec<_>> = ran.success().lines().map(|row| row.split_whitespace().collect()).collect();
    assert_eq!(rows[0], ["APIVERSION", "KIND", "REFLECT", "HEALTH", "AGGREGATE"]);
    let workflow = "argoproj.io/v1alpha1 Workflow default built-in (third-party) default";
    assert!(rows.iter().any(|row| row.join(" ") == workflow), "{ran:#?}");
}

#[test]
fn each_operation_names_the_source_that_takes_precedence() {
    let dependencies = rule("dependencyInterpretation", "return");
    let first = customization("a", &(rule("healthInterpretation", "return") + &dependencies));
    let files = [first, customization("b", &dependencies), WEBHOOK.to_owned()].join("---\n");
    let rows = Desk::new().pipe(&files, "rules -f - -o json").json();
    let widget = rows.as_array().unwrap().iter().find(|row| row["kind"] == "Widget").unwrap();
    let expected = json!({
        "InterpretStatus": "default",
        "InterpretHealth": "customization a",
        "AggregateStatus": "webhook hooks/all.example.com",
        "InterpretDependency": "customization a + customization b",
    });
    assert_eq!(widget["operations"], expected);
}

#[test]
fn an_unusable_kubeconfig_is_an_error_and_not_an_offline_list() {
    Desk::new().run("rules --kubeconfig absent").refused("cannot use the kubeconfig absent");
}
