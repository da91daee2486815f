//! The built-in rule for Jobs, held against the API server's own validation.

use std::{collections::BTreeSet, time::SystemTime};

use fastrand::Rng;
use serde_json::{Value, json};
use vitals_core::{Operation, StatusItem};
use vitals_e2e::*;
use vitals_interpreter::{Call, Interpreter, Limits, Registry, Rule};

const JOBS: u64 = 60;
const STEPS: usize = 6;

pub(crate) fn job(name: &str) -> Value {
    let mut job = Kind::new("batch/v1", "Job").named(name);
    job["spec"]["template"]["spec"] =
        json!({"restartPolicy": "Never", "containers": [{"name": "work", "image": "work"}]});
    job
}

pub(crate) fn holding(kinds: &[&str]) -> Value {
    kinds.iter().map(|kind| json!({"type": kind, "status": "True"})).collect()
}

fn rule(operation: Operation) -> Rule {
    Registry::default().rule(&vitals_core::Kind::new("batch/v1", "Job"), operation)
}

fn call() -> Call {
    Call::at(SystemTime::now().try_into().unwrap())
}

/// A status as the Job controller of some version leaves it, in a cluster with a clock of its own; null for none.
fn member_status(random: &mut Rng) -> Value {
    const STATES: [&[&str]; 10] = [
        &[],
        &[],
        &["Suspended"],
        &["FailureTarget"],
        &["SuccessCriteriaMet"],
        &["Complete"],
        &["Complete"],
        &["SuccessCriteriaMet", "Complete"],
        &["Failed"],
        &["FailureTarget", "Failed"],
    ];
    let Some(state) = STATES.get(random.usize(..=STATES.len())) else { return Value::Null };
    let (hour, started) = (random.u8(..9), random.u8(..5) > 0);
    json!({
        "active": if state.contains(&"Complete") { 0 } else { random.u8(..3) },
        "succeeded": random.u8(..4),
        "failed": random.u8(..4),
        "startTime": started.then(|| format!("2026-01-01T0{hour}:00:00Z")),
        "completionTime": state.contains(&"Complete").then(|| format!("2026-01-01T0{hour}:30:00Z")),
        "conditions": holding(state),
    })
}

/// Members come, go and start over, so one step's owe nothing to the last's.
fn members(interpreter: &Interpreter, random: &mut Rng) -> Vec<StatusItem> {
    let count = random.u8(..4);
    let member = |number| {
        let object = json!({"status": member_status(random)});
        let status = interpreter.reflect(&rule(Operation::InterpretStatus), &object, &mut call()).unwrap();
        StatusItem { cluster_name: format!("member{number}"), status, applied: true, ..StatusItem::default() }
    };
    (0..count).map(member).collect()
}

/// Stores the status or else the rule's second choice, and gives the Job as it then is.
fn store(server: &Server, job: &Object, status: &Value) -> Result<Value, Refusal> {
    let put = |status: &Value| {
        let mut changed = job.get();
        changed["status"] = status.clone();
        server.request("PUT", &format!("{}/status", job.path()), &changed)
    };
    let Rule::Builtin(builtin) = rule(Operation::AggregateStatus) else { panic!("Jobs have a built-in rule") };
    put(status).or_else(|refusal| {
        let version = server.request("GET", "/version", &Value::Null)?;
        builtin.second_choice(status).filter(|_| version["minor"] == "30").map_or(Err(refusal), |status| put(&status))
    })
}

#[test]
fn the_api_server_accepts_the_status_of_any_mix_and_sequence_of_member_jobs() {
    let fleet = Fleet::lease();
    let interpreter = Interpreter::new(Limits::default());
    let mut endings = BTreeSet::new();
    for seed in 0..JOBS {
        let mut random = Rng::with_seed(seed);
        let mut wanted = job(&format!("job-{seed}"));
        wanted["spec"]["suspend"] = json!(random.u8(..4) == 0);
        wanted["spec"]["completions"] = json!(random.u8(1..3));
        wanted["spec"]["completionMode"] = json!(random.choice(["Indexed", "NonIndexed"]));
        let job = fleet.control_plane().apply(&wanted);
        let mut stored = job.get();
        for step in 0..STEPS {
            let items = members(&interpreter, &mut random);
            let aggregate = |template: &Value| {
                interpreter.aggregate_status(&rule(Operation::AggregateStatus), template, &items, &mut call()).unwrap()
            };
            let status = aggregate(&stored);
            stored = store(fleet.control_plane(), &job, &status).unwrap_or_else(|refusal| {
                panic!("seed {seed}, step {step}: {status} over {}: {refusal}", stored["status"])
            });
            assert_eq!(aggregate(&stored), stored["status"], "seed {seed}, step {step}: a second write would follow");
        }
        endings.insert(stored["status"]["conditions"][0]["type"].as_str().unwrap_or("none").to_owned());
    }
    assert_eq!(Vec::from_iter(endings), ["Complete", "FailureTarget", "none"], "the seeds reach every ending");
}
