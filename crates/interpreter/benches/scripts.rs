//! One call of each status script, conversion and sandbox included, and of the convention and the merge.

use std::{error::Error, hint::black_box};

use criterion::Criterion;
use jiff::Timestamp;
use serde_json::{Map, Value, json};
use vitals_core::{CopyVerdict, Health, Operation, StatusItem};
use vitals_interpreter::{Call, Customization, Interpreter, Judging, Limits, Merging, Rule, merge};

fn main() -> Result<(), Box<dyn Error>> {
    let interpreter = Interpreter::new(Limits::default());
    let object = member_object();
    let call = || Call::at(Timestamp::UNIX_EPOCH);
    let health = rule(Operation::InterpretHealth)?;
    let reflection = rule(Operation::InterpretStatus)?;
    let aggregation = rule(Operation::AggregateStatus)?;

    // Each is called once first, so that a script that fails is not timed as a fast one.
    let mut criterion = Criterion::default().configure_from_args();
    let judge = |interpreter: &Interpreter| interpreter.health(&health, black_box(&object), &mut call());
    judge(&interpreter)?;
    criterion.bench_function("health", |bencher| bencher.iter(|| judge(&interpreter)));
    criterion
        .bench_function("health, first call", |bencher| bencher.iter(|| judge(&Interpreter::new(Limits::default()))));

    let reflect = || interpreter.reflect(&reflection, black_box(&object), &mut call());
    let status = reflect()?;
    criterion.bench_function("reflect", |bencher| bencher.iter(reflect));

    let judging = Judging { object: &object, declares_status: Some(true), check: None, hook_answer: None };
    let convention = || interpreter.verdict(black_box(&judging), &mut call());
    let verdict = convention();
    criterion.bench_function("convention", |bencher| bencher.iter(convention));

    for members in [2, 100] {
        let items: Vec<_> = (1..=members).map(|member| item(member, status.clone())).collect();
        let aggregate = || interpreter.aggregate_status(&aggregation, black_box(&object), &items, &mut call());
        aggregate()?;
        criterion.bench_function(&format!("aggregate, {members} members"), |bencher| bencher.iter(aggregate));

        let copy_verdicts: Vec<_> = items
            .iter()
            .map(|item| CopyVerdict { cluster: item.cluster_name.clone(), verdict: verdict.clone(), current: true })
            .collect();
        let merging = Merging {
            template: &object,
            items: &items,
            copy_verdicts: &copy_verdicts,
            schema: None,
            divided: false,
            beside_karmada: false,
        };
        let merged = || merge(black_box(&merging), &mut call());
        merged()?;
        criterion.bench_function(&format!("merge, {members} members"), |bencher| bencher.iter(merged));
    }
    criterion.final_summary();
    Ok(())
}

fn rule(operation: Operation) -> Result<Rule, Box<dyn Error>> {
    let spec = json!({
        "target": {"apiVersion": "example.com/v1", "kind": "Release"},
        "customizations": {operation.key(): {"luaScript": include_str!("release.lua")}},
    });
    let mut customization = Customization::parse(&json!({"metadata": {"name": "release"}, "spec": spec}))?;
    Ok(Rule::Script(customization.scripts.pop().ok_or("the script is empty")?))
}

fn item(member: usize, status: Option<Value>) -> StatusItem {
    let cluster_name = format!("member{member}");
    StatusItem { cluster_name, status, applied: true, health: Some(Health::Healthy), ..StatusItem::default() }
}

/// About 2 kB of it is spec and `managedFields`, which the scripts never read.
fn member_object() -> Value {
    let settings = |prefix: &str, value: Value| -> Map<_, _> {
        (0..25).map(|index| (format!("{prefix}setting{index}"), value.clone())).collect()
    };
    let conditions = ["Released", "Ready"].map(|name| {
        json!({
            "type": name, "status": "True", "reason": "Succeeded", "message": "revision 6.5.0 is installed",
            "lastTransitionTime": "2026-01-01T00:00:00Z",
        })
    });
    json!({
        "apiVersion": "example.com/v1",
        "kind": "Release",
        "metadata": {
            "name": "shop", "namespace": "web", "generation": 3, "resourceVersion": "12345",
            "labels": {"karmada.io/managed": "true"},
            "annotations": {"resourcetemplate.karmada.io/generation": "7", "work.karmada.io/name": "shop-687f7fb96f"},
            "managedFields": [{"manager": "karmada", "fieldsV1": {"f:spec": settings("f:", json!({"f:value": {}}))}}],
        },
        "spec": settings("", json!({"enabled": true, "value": "the default"})),
        "status": {"conditions": conditions, "observedGeneration": 3, "revision": "6.5.0", "failures": 0},
    })
}
