//! The `kube` module and quantities.

use proptest::{prelude::*, sample::select};
use serde_json::{Value, json};
use vitals_lua::Quantity;

use crate::{failure, reflect, run, seeded};

fn kube(call: &str, object: &Value) -> Value {
    reflect(&format!("return {{v = require('kube').{call}}}"), object)["v"].take()
}

#[test]
fn quantities_add_exactly_and_print_canonically() {
    for (arguments, sum) in [
        ("'100m', '100m'", "200m"),
        ("'1536Mi'", "1536Mi"),
        ("'1Gi', '512Mi'", "1536Mi"),
        ("'1.5Gi', '0.5Gi'", "2Gi"),
        ("'0.1', nil, '0.2'", "300m"),
        ("'1k', '1Ki'", "2024"),
        ("'0', '1Ki', '1k'", "2024"),
        ("'1Ki', '1m'", "1024001m"),
        ("'1e3', '500e3'", "501e3"),
        ("'1Gi', '-1Gi'", "0"),
        ("'0.0000000001'", "1n"),
        ("'9007199254740993', '1'", "9007199254740994"),
        ("'16Ei'", "9223372036854775807"),
        ("", "0"),
    ] {
        assert_eq!(kube(&format!("resourceAdd({arguments})"), &json!({})), sum, "{arguments}");
    }
}

#[test]
fn a_quantity_is_a_number_in_base_units() {
    let body = "local get = require('kube').getResourceQuantity return {get('1536Mi'), get('250m'), get(nil)}";
    assert_eq!(run(body), json!([1_610_612_736, 0.25, 0]));
}

#[test]
fn what_is_not_a_quantity_is_an_error() {
    for (call, problem) in [
        ("resourceAdd('1', '1GB')", r#"#2 to 'resourceAdd' ("1GB" is not a quantity"#),
        ("resourceAdd('')", "is not a quantity"),
        ("resourceAdd(1)", "string expected, got number"),
        ("resourceAdd('1e2000000000', '1')", "too large"),
        ("getResourceQuantity('-1')", "negative"),
        ("getResourceQuantity('1e400')", "too large"),
        ("getPodDependencies({})", "takes a pod template and a namespace"),
        ("accuratePodRequirements{spec = {containers = 1}}", ".spec.containers must be a list"),
    ] {
        let error = failure(&format!("require('kube').{call}"));
        assert!(error.message.contains(problem), "{error:?}");
    }
}

#[test]
fn a_pod_needs_its_containers_sum_or_its_largest_init_container_plus_overhead() {
    let affinity = json!({"nodeSelectorTerms": [{"matchExpressions": [{"key": "gpu", "operator": "Exists"}]}]});
    let template = json!({"spec": {
        "containers": [
            {"resources": {"requests": {"cpu": "250m", "memory": "1Gi", "unknown": "1"}, "limits": {"cpu": 4}}},
            {"resources": {"limits": {"cpu": 0.5, "memory": "512Mi", "example.com/gpu": 1, "hugepages-2Mi": "4Mi"}}},
        ],
        "initContainers": [{"resources": {"requests": {"cpu": "2", "memory": "1Mi"}}}],
        "overhead": {"cpu": "100m"},
        "tolerations": [{"operator": "Exists", "key": ""}],
        "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": affinity}},
    }});
    let expected = json!({
        "nodeClaim": {"hardNodeAffinity": affinity, "tolerations": [{"operator": "Exists"}]},
        "resourceRequest": {"cpu": "2100m", "memory": "1536Mi", "example.com/gpu": "1", "hugepages-2Mi": "4Mi"},
    });
    assert_eq!(kube("accuratePodRequirements(o)", &template), expected);
    assert_eq!(kube("accuratePodRequirements(o) == nil", &json!({"spec": {"containers": [{"name": "a"}]}})), true);
}

#[test]
fn a_pod_depends_on_each_object_that_it_names_once() {
    let template = json!({"spec": {
        "serviceAccountName": "runner",
        "imagePullSecrets": [{"name": "pull"}, {"name": ""}],
        "initContainers": [{"env": [{"valueFrom": {"configMapKeyRef": {"name": "settings"}}}]}],
        "containers": [{"envFrom": [{"configMapRef": {"name": "settings"}}]}],
        "volumes": [
            {"projected": {"sources": [{"secret": {"name": "cert"}}]}},
            {"persistentVolumeClaim": {"claimName": "data"}},
        ],
    }});
    let named = [
        ("ConfigMap", "settings"),
        ("Secret", "cert"),
        ("Secret", "pull"),
        ("ServiceAccount", "runner"),
        ("PersistentVolumeClaim", "data"),
    ];
    let expected =
        named.map(|(kind, name)| json!({"apiVersion": "v1", "kind": kind, "namespace": "default", "name": name}));
    assert_eq!(kube("getPodDependencies(o, nil)", &template), json!(expected));
    assert_eq!(kube("getPodDependencies(o, 'web') == nil", &json!({"spec": {"serviceAccountName": "default"}})), true);
}

/// A quantity's text, and its exact amount in nanos.
fn quantity() -> impl Strategy<Value = (String, i128)> {
    let units = vec![
        ("u", 1000),
        ("m", 1_000_000),
        ("", 1_000_000_000),
        ("e3", 1_000_000_000_000),
        ("G", 1_000_000_000_000_000_000),
        ("Ki", 1_000_000_000 << 10),
        ("Gi", 1_000_000_000 << 30),
    ];
    (select(vec![("", 1), ("-", -1)]), 0..5000_i128, prop_oneof![Just(0), 0..1000_i128], select(units)).prop_map(
        |((sign, factor), whole, thousandths, (suffix, nanos))| {
            let fraction = if thousandths == 0 { String::new() } else { format!(".{thousandths:03}") };
            (format!("{sign}{whole}{fraction}{suffix}"), factor * (whole * 1000 + thousandths) * (nanos / 1000))
        },
    )
}

fn sum(texts: &[&str]) -> String {
    texts.iter().fold(Quantity::default(), |sum, text| sum.plus(text.parse().unwrap()).unwrap()).to_string()
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_printed_sum_is_exactly_the_sum_of_its_parts((a, a_nanos) in quantity(), (b, b_nanos) in quantity()) {
        let opposite = format!("{}n", -(a_nanos + b_nanos));
        prop_assert_eq!(sum(&[&sum(&[&a, &b]), &opposite]), "0");
    }

    #[test]
    fn any_text_is_a_quantity_that_prints_readably_or_is_refused(text in "[-+]?[0-9.]{0,45}[eEKMimn]{0,2}-?[0-9]{0,9}") {
        if let Ok(quantity) = text.parse::<Quantity>() {
            prop_assert!(quantity.to_string().parse::<Quantity>().is_ok(), "{quantity}");
        }
    }
}
