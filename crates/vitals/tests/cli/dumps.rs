//! `vitals judge` on dumps of a cluster: large ones, and those that were not saved cleanly.

use std::fs::File;

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use crate::desk::{Desk, Ran, WIDGET, indented};

const WARNINGS: &str = "Warning: v1 Endpoints is deprecated in v1.33+; use: EndpointSlice\n\
                        W0102 15:04:05.000000    1234 warnings.go:70] unknown field: \"spec.x\"\n";

/// A Widget that waits for a pod, which crashes for a cause that only an Event names. A `ReplicaSet` links the two.
fn outage() -> Vec<Value> {
    let owned = |kind: &str, uid: &str| json!([{"apiVersion": "v1", "kind": kind, "name": uid, "uid": uid}]);
    let crashed = json!({
        "name": "app", "restartCount": 5, "state": {"waiting": {"reason": "CrashLoopBackOff"}},
        "lastState": {"terminated": {"exitCode": 137}},
    });
    vec![
        json!({
            "apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "w", "uid": "w"},
            "status": {"phase": "Pending"},
        }),
        json!({
            "apiVersion": "apps/v1", "kind": "ReplicaSet",
            "metadata": {"name": "r", "uid": "r", "ownerReferences": owned("Widget", "w")},
        }),
        json!({
            "apiVersion": "v1", "kind": "Pod",
            "metadata": {"name": "p", "uid": "p", "ownerReferences": owned("ReplicaSet", "r")},
            "status": {"phase": "Running", "containerStatuses": [crashed]},
        }),
        json!({
            "apiVersion": "v1", "kind": "Event", "metadata": {"name": "é😀\"}]\\"}, "involvedObject": {"kind": "Pod", "uid": "p"},
            "type": "Warning", "reason": "Unhealthy", "message": "Liveness probe failed",
        }),
    ]
}

/// An object's fields, one a line.
fn fields(object: &Value) -> String {
    let lines: Vec<_> = object.as_object().unwrap().iter().map(|(key, value)| format!("{key}: {value}\n")).collect();
    lines.concat()
}

/// As kubectl writes it, with its `kind` after its items.
fn yaml_list(objects: &[Value]) -> String {
    let items: String = objects.iter().map(|object| indented(&fields(object), 2).replacen(' ', "-", 1)).collect();
    format!("apiVersion: v1\nitems:\n{items}kind: List\n")
}

fn json_list(objects: &[Value]) -> String {
    format!("{:#}\n", json!({"apiVersion": "v1", "items": objects, "kind": "List"}))
}

fn forms(objects: &[Value]) -> [String; 5] {
    [
        yaml_list(objects),
        json_list(objects),
        objects.iter().map(fields).collect::<Vec<_>>().join("---\n"),
        objects.iter().map(Value::to_string).collect(),
        json!(objects).to_string(),
    ]
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn config_map(name: &str, data: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"text": data}})
}

fn judge(dump: impl AsRef<[u8]>) -> Ran {
    Desk::new().with("dump", dump).run("judge dump -o json")
}

fn verdicts(ran: &Ran) -> Vec<Value> {
    assert!(matches!(ran.code, Some(0 | 1)), "{ran:#?}");
    serde_json::from_str::<Value>(&ran.stdout).unwrap()["verdicts"].as_array().unwrap().clone()
}

#[track_caller]
fn assert_refused(ran: &Ran, cause: &str) {
    assert!(ran.code == Some(2) && ran.stdout.is_empty() && ran.stderr.contains(cause), "{cause}: {ran:#?}");
}

#[test]
fn a_dump_past_the_limits_of_other_files_is_judged_from_standard_input() {
    let mut objects = outage();
    let filler = config_map("filler", &"x".repeat(1 << 20));
    objects.splice(1..1, vec![filler; 17]);
    let judged = verdicts(&Desk::new().pipe(&yaml_list(&objects), "judge - -o json"));
    assert_eq!(judged.len(), 21);
    assert_eq!(judged[0], verdicts(&judge(yaml_list(&outage())))[0]);
}

#[test]
fn every_way_to_save_a_dump_gives_the_same_verdicts() {
    let clean = verdicts(&judge(yaml_list(&outage())));
    for form in forms(&outage()) {
        let windows = form.replace('\n', "\r\n");
        let warned = format!("{WARNINGS}{form}");
        for saved in [utf16(&windows), format!("\u{feff}{windows}").into(), utf16(&warned), form.into()] {
            assert_eq!(verdicts(&judge(saved)), clean);
        }
        assert!(judge(warned).stderr.contains("such as: Warning: v1 Endpoints is deprecated"));
    }
}

#[test]
fn characters_and_lines_that_span_two_blocks_are_read_whole() {
    let name = "é😀\u{85}".repeat(20_000);
    let objects = [config_map(&name, ""), config_map("last", "")];
    for dump in [json_list(&objects).into(), utf16(&json_list(&objects)), json!(objects).to_string().into()] {
        let judged = verdicts(&judge(dump));
        assert!(judged[0]["name"] == name && judged[1]["name"] == "last");
    }
}

#[test]
fn a_list_that_is_cut_short_is_refused() {
    for list in [yaml_list(&outage()), json_list(&outage())] {
        let ends = (20..list.len() - 2).step_by(37).chain([list.len() - 2]);
        for cut in ends.filter_map(|end| list.get(..end)) {
            assert_refused(&judge(cut), "cut short");
        }
        let bytes = utf16(&list);
        assert_refused(&judge(&bytes[..bytes.len() - 1]), "cut short");
    }
}

#[test]
fn a_dump_that_has_lost_objects_is_refused() {
    let list = yaml_list(&outage());
    let forbidden = "Error from server (Forbidden): secrets is forbidden\n";
    assert_refused(&judge(format!("{forbidden}{list}")), "kubectl could not get every object");
    assert_refused(&judge(format!("{list}{forbidden}")), "secrets is forbidden");
    assert_refused(&judge(format!("{list}{list}")), "a second `items` in one document");
    assert_refused(&judge(format!("{WIDGET}{WIDGET}")), "dump:5: a second `kind` in one document");
}

#[test]
fn a_list_beside_an_error_from_kubectl_or_with_more_pages_is_refused() {
    let list = yaml_list(&outage());
    for error in [
        "error: You must be logged in to the server (Unauthorized)",
        "Unable to connect to the server: EOF",
        "Error in configuration: context was not found",
    ] {
        assert_refused(&judge(format!("{list}{error}\n")), error);
        assert_refused(&judge(format!("{error}\n{list}")), error);
    }
    assert_refused(&judge(format!("{list}metadata: {{continue: abc}}\n")), "only one page of a list");
    assert_eq!(verdicts(&judge(format!("{list}metadata: {{continue: ''}}\n"))).len(), 4);
    assert_eq!(verdicts(&judge("apiVersion: example.com/v1\nkind: AllowList\nspec: {}\n")).len(), 1);
}

#[test]
fn each_different_error_that_kubectl_logged_is_shown_once() {
    let list = yaml_list(&outage());
    let logged =
        |process: usize, api: usize| format!("E0102 15:04:05.000000 {process} memcache.go:287] no API {api}\n");
    let notes = format!("No resources found in x namespace.\n{WARNINGS}");
    let ran = judge(format!("{notes}{}{}{list}{}", logged(1, 1), logged(2, 1), logged(2, 2)));
    assert_eq!(verdicts(&ran).len(), 4);
    for shown in ["No resources found in x namespace.", "no API 1", "no API 2"] {
        assert_eq!(ran.stderr.matches(shown).count(), 1, "{ran:#?}");
    }
    let many: String = (0..=100).map(|api| logged(1, api)).collect();
    assert_refused(&judge(format!("{many}{list}")), "limit of 100 different errors");
}

#[test]
fn objects_in_the_items_of_another_kind_are_refused_by_its_name() {
    let bundle = yaml_list(&outage()).replace("kind: List", "kind: Bundle");
    assert_refused(&judge(bundle), "`kind: Bundle`, which is not a list");
}

#[test]
fn an_error_names_its_line_after_warnings_and_other_values() {
    let sound = config_map("a", "");
    assert_refused(&judge(format!("{WARNINGS}{sound}\n\n{sound}\n{{\"kind\": \"A\"}}")), "dump:6: an object needs");
}

#[test]
fn items_take_their_kind_from_their_list_and_may_share_an_anchor() {
    let items = "items:\n- metadata: &shared {name: a}\n- {apiVersion: v1, kind: Secret, metadata: *shared}\n";
    let kind = "apiVersion: v1\nkind: ConfigMapList\n";
    for list in [format!("{kind}{items}"), format!("{items}{kind}")] {
        let judged = verdicts(&judge(list));
        assert_eq!([&judged[0]["kind"], &judged[1]["kind"], &judged[1]["name"]], ["ConfigMap", "Secret", "a"]);
    }
    let no_list = verdicts(&judge(format!("items: [{{name: a}}]\n{WIDGET}")));
    assert!(no_list.len() == 1 && no_list[0]["kind"] == "Widget");
}

#[test]
fn a_dump_past_a_limit_is_refused() {
    let desk = Desk::new();
    File::create(desk.path().join("huge")).unwrap().set_len((2 << 30) + 1).unwrap();
    assert_refused(&desk.run("judge huge"), "larger than the limit of 2048 MiB");
    assert_refused(
        &judge(format!("{WIDGET}#{}", " ".repeat(16 << 20))),
        "an object is larger than the limit of 16 MiB",
    );

    let first = format!("- {{apiVersion: v1, kind: ConfigMap, data: &data {}}}\n", "x".repeat(100_000));
    let alias = "- {apiVersion: v1, kind: List, items: [], unused: *data}\n";
    assert_refused(&judge(format!("{first}{}", alias.repeat(700))), "pass the limit of 64 MiB");
}

#[test]
fn one_huge_name_does_not_widen_the_other_rows() {
    let name = "n".repeat(1_000_000);
    let mut objects = vec![config_map("small", ""); 3_000];
    objects[1] = config_map(&name, "");
    let ran = Desk::new().with("dump", json!(objects).to_string()).run("judge dump");
    let lines: Vec<_> = ran.success().lines().collect();
    assert_eq!(lines.len(), 3_001);
    assert_eq!(lines[1], "configmap/small   Healthy   Applied   convention");
    assert!(lines[2] == format!("configmap/{name}   Healthy   Applied   convention"));
}

#[test]
fn copies_that_would_take_gigabytes_to_merge_are_refused() {
    let copy = format!("{WIDGET}status:\n  maps: [{}]\n", "{a: {b: {c: {d: 1}}}},".repeat(50_000));
    let desk = Desk::new().with("template", WIDGET).with("copy", copy);
    assert_refused(&desk.run("judge --template template copy"), "its copies pass the limit of 128 MiB");
}

#[test]
fn yaml_output_has_the_template_and_each_verdict() {
    let copy = config_map("a", "").to_string();
    let ran = Desk::new().with("a", copy).run("judge --template a a a -o yaml");
    let printed: Value = serde_saphyr::from_str(ran.success()).unwrap();
    assert_eq!(printed["template"]["metadata"]["name"], "a");
    assert_eq!(printed["verdicts"].as_array().unwrap().len(), 2);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
    #[test]
    fn pods_and_events_give_the_cause_in_any_order(objects in Just(outage()).prop_shuffle(), form in 0..5_usize) {
        let judged = verdicts(&judge(&forms(&objects)[form]));
        let place = objects.iter().position(|object| object["kind"] == "Widget").unwrap();
        let message = judged[place]["message"].as_str().unwrap();
        prop_assert!(message.ends_with("it exits with code 137, and fails its liveness probe"), "{message}");
    }
}
