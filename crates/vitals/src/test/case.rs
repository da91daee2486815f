//! One test case: Karmada's format, with `script` and `error` added.

use anyhow::{Context, anyhow, bail, ensure};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};
use vitals_core::{Kind, Operation, json::same};
use vitals_interpreter::{Customization, Interpreter, Registry};

use super::{
    compare,
    failure::Failure,
    verdict::{Answer, HealthCase},
};
use crate::{
    evaluate::{self, NamedResult, ObjectArgument, Request},
    spelling,
};

const KEYS: [&str; 10] = [
    "name",
    "description",
    "operation",
    "script",
    "desiredObj",
    "observedObj",
    "statusItems",
    "inputReplicas",
    "output",
    "error",
];

/// Whether a document is meant as a case. Manifests and status items may lie beside the cases.
pub(super) fn is_case(document: &Value) -> bool {
    let has_case_key =
        ["operation", "desiredObj", "observedObj", "output"].iter().any(|key| document.get(key).is_some());
    has_case_key && Kind::of(document).is_none()
}

pub(super) fn name(case: &Value) -> String {
    match &case["name"] {
        Value::Null => "(no name)".to_owned(),
        Value::String(name) => name.clone(),
        other => other.to_string(),
    }
}

/// Runs a case on its own `script` if it has one, and otherwise on the rule that `registry` has.
pub(super) fn run(case: &Value, interpreter: &Interpreter, registry: &Registry) -> Result<(), Failure> {
    check_keys(case)?;
    let request = request(case)?;
    let registry = match field::<String>(case, "script")? {
        Some(script) => &registry_of(&script, &request)?,
        None => registry,
    };
    let expected: Map<String, Value> = field(case, "output")?.unwrap_or_default();

    let mut answer = Answer {
        rule: registry.rule(&request.kind, request.operation).to_string(),
        results: request.run(interpreter, registry)?.map_err(|error| error.to_string()),
    };
    if request.operation == Operation::InterpretHealth {
        answer = HealthCase { request: &request, expected: &expected, interpreter, registry }.with_verdict(answer);
    }

    let Answer { rule, results } = answer;
    let expects_error = field(case, "error")?.unwrap_or(false);
    match results {
        Err(_) if expects_error => Ok(()),
        Err(error) => Err(anyhow!(error).into()),
        Ok(results) if expects_error => {
            Err(Failure::Differs { rule, expected: json!({"error": true}), actual: evaluate::by_name(results) })
        }
        Ok(results) => check_results(expected, &results, request.operation, rule),
    }
}

/// Compares each result that the case names with the actual one. Those that it does not name may be anything.
fn check_results(
    expected: Map<String, Value>,
    results: &[NamedResult],
    operation: Operation,
    rule: String,
) -> Result<(), Failure> {
    let mut differing_expected = Map::new();
    let mut differing_actual = Map::new();
    for (name, mut expected) in expected {
        let Some(result) = results.iter().find(|result| result.name == name) else {
            let names: Vec<_> = results.iter().map(|result| result.name).collect();
            return Err(anyhow!("output has {name:?}, but {operation} gives {}", names.join(" and ")).into());
        };
        let mut actual = result.value.clone();
        compare::remove_what_does_not_count(&name, &mut expected, &mut actual);
        if !same(&expected, &actual) {
            differing_expected.insert(name.clone(), expected);
            differing_actual.insert(name, actual);
        }
    }
    if differing_expected.is_empty() {
        return Ok(());
    }
    Err(Failure::Differs { rule, expected: differing_expected.into(), actual: differing_actual.into() })
}

/// Karmada passes over unknown keys. So does this, unless one may be why the case checks less than its author meant.
fn check_keys(case: &Value) -> anyhow::Result<()> {
    let Some(fields) = case.as_object() else { return Ok(()) };
    let expects_something = fields.contains_key("output") || fields.contains_key("error");
    for key in fields.keys().filter(|key| !KEYS.contains(&key.as_str())) {
        if let Some(known) = spelling::nearest(key, KEYS)
            && !fields.contains_key(known)
        {
            bail!("unknown key {key:?}; did you mean {known}?");
        }
        ensure!(expects_something, "unknown key {key:?}; expected results go under output");
    }
    Ok(())
}

fn request(case: &Value) -> anyhow::Result<Request> {
    let operation: String = field(case, "operation")?.context("the case has no operation")?;
    let operation = evaluate::operation(&operation)?;
    let desired = ObjectArgument { name: "desiredObj", object: field(case, "desiredObj")? };
    let observed = ObjectArgument { name: "observedObj", object: field(case, "observedObj")? };
    let mut request = Request::new(operation, desired, observed)?;
    if let Some(items) = field::<Vec<Value>>(case, "statusItems")? {
        request.items = Some(items.iter().map(evaluate::status_item).collect::<Result<_, _>>()?);
    }
    request.replicas = field(case, "inputReplicas")?.unwrap_or(0);
    Ok(request)
}

/// A field of a case, or none if it is absent or null.
fn field<T: DeserializeOwned>(case: &Value, key: &str) -> anyhow::Result<Option<T>> {
    Option::deserialize(&case[key]).with_context(|| format!("cannot read {key}"))
}

/// A registry in which `script` alone performs the request.
fn registry_of(script: &str, request: &Request) -> anyhow::Result<Registry> {
    ensure!(!script.is_empty(), "script is empty; leave it out to use -f or the built-in rule");
    let customization = Customization::parse(&json!({
        "metadata": {"name": "(script)"},
        "spec": {"target": request.kind, "customizations": {request.operation.key(): {"luaScript": script}}},
    }))?;
    Ok(Registry::new([customization], []))
}
