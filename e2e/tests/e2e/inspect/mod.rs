//! `explain`, `status`, `wait` and `diff`.

mod applications;
mod diff;
mod explain;
mod habits;
mod jobs;
mod on_call;
mod policies;
mod stages;
mod status;
mod upkeep;
mod wait;

use std::{env, fs};

use serde_json::{Value, json};
use vitals_e2e::*;

use crate::{
    outcome::Outcome,
    policies::{fleet_with_policies, issued},
    scene::{DEPLOYMENT, IS_READY, assert_mentions, pods, rolled_out},
};

const ADDING: &str = "template.status = {ready = (template.status and template.status.ready or 0) + 1}";

/// Compares `text` with a file in `snapshots`. With `UPDATE_SNAPSHOTS` set, it writes the file first.
#[track_caller]
fn assert_snapshot(file: &str, text: &str) {
    // A hold's token depends on the release.
    let token = text.split_once("vitals/confirm=").and_then(|(_, rest)| rest.lines().next());
    let text = &token.map_or_else(|| text.to_owned(), |token| text.replace(token, "TOKEN"));
    let path = repository().join("e2e/tests/e2e/inspect/snapshots").join(file);
    if env::var_os("UPDATE_SNAPSHOTS").is_some() {
        fs::write(&path, text).unwrap();
    }
    let held = fs::read_to_string(&path).unwrap_or_default();
    assert!(*text == held, "{file} holds\n{held}\nbut the output is\n{text}\nUPDATE_SNAPSHOTS=1 accepts it");
}

/// A workload with 2 ready in one member and 0 in the other, which Karmada has judged Healthy in both.
fn half_ready(fleet: &Fleet, template: &Value) -> Workload {
    let workload = fleet.propagate(template, [json!({"ready": 2}), json!({"ready": 0})]);
    workload.reflect_as_karmada("Healthy");
    workload
}

fn with_failover(workload: &Workload) {
    let failover = json!({"application": {"decisionConditions": {"tolerationSeconds": 60}}});
    workload.binding.update(|binding| binding["spec"]["failover"] = failover.clone());
}

/// Runs a command line that must succeed.
#[track_caller]
fn run(fleet: &Fleet, line: &str) -> String {
    fleet.cli(line.split(' ')).succeeded()
}

/// Runs a command line with an account that may get and list these API groups' resources, and no others.
fn run_as_reader_of(fleet: &Fleet, groups: &[&str], line: &str) -> Output {
    let server = fleet.control_plane();
    let account = Account::new(server, "default", "developer");
    account.grant("developer", &json!([{"apiGroups": groups, "resources": ["*"], "verbs": ["get", "list"]}]));
    let kubeconfig = server.kubeconfig(&server.proxy().url(), &account.token());
    Output::of(fleet.command(binary()).args(line.split(' ')).arg("--kubeconfig").arg(kubeconfig))
}

/// Starts a command line, and waits until it has said something.
#[track_caller]
fn start(fleet: &Fleet, line: &str, said: &str) -> Process {
    let kubeconfig = fleet.cli_kubeconfig();
    let process = fleet.spawn(fleet.command(binary()).args(line.split(' ')).env("KUBECONFIG", kubeconfig));
    says(&process, said);
    process
}

#[track_caller]
fn says(process: &Process, text: &str) {
    eventually(text, || process.log().contains(text) || process.exit_status().is_some());
    assert_mentions(&process.log(), &[text]);
}

#[track_caller]
fn ends(process: &Process, code: i32, words: &[&str]) {
    assert_eq!(process.wait().code(), Some(code), "{}", process.log());
    assert_mentions(&process.log(), words);
}

/// A template with the label that names its application.
fn of_app(mut template: Value, app: &str) -> Value {
    template["metadata"]["labels"] = json!({"app.kubernetes.io/instance": app});
    template
}

fn parsed(json: &str) -> Value {
    serde_json::from_str(json).unwrap_or_else(|error| panic!("{error}: {json}"))
}

fn entries(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

/// The causes of an explanation's findings.
fn causes(explanation: &Value) -> Vec<String> {
    entries(&explanation["findings"]).iter().map(|finding| finding["cause"].as_str().unwrap().to_owned()).collect()
}
