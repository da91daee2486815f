//! One test case: Karmada's format, with `script` and `error` added.

use anyhow::{Context, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use vitals_core::{Kind, Operation, json};
use vitals_interpreter::{Customization, Interpreter, Registry};

use super::{compare, verdict};
use crate::{
    evaluate::{self, Request},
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

/// Why a case did not pass.
pub(super) enum Failure {
    /// The case is malformed, or the rule failed or did not fail as the case says.
    Error(anyhow::Error),
    /// The results that are not as expected, by name.
    Differs { rule: String, expected: Value, actual: Value },
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self::Error(error)
    }
}

/// Whether a document is meant as a case. Manifests and status items may lie beside the cases.
pub(super) fn is_case(document: &Value) -> bool {
    let has_case_key =
        ["operation", "desiredObj", "observedObj", "output"].iter().any(|key| document.get(key).is_some());
    has_case_key && Kind::of(document).is_none()
}

pub(super) fn name(case: &Value) -> String {
    match &case["name"] {
        Value::Null => "(no name)".to_owned(),
        name => name.as_str().map_or_else(|| name.to_string(), str::to_owned),
    }
}

pub(super) fn run(case: &Value, interpreter: &Interpreter, given: &Registry) -> Result<(), Failure> {
    check_keys(case)?;
    let request = request(case)?;
    let own = field(case, "script")?.map(|script: String| registry_of(&script, &request)).transpose()?;
    let registry = own.as_ref().unwrap_or(given);
    let rule = registry.rule(&request.kind, request.operation).to_string();
    let wanted: Map<String, Value> = field(case, "output")?.unwrap_or_default();

    let given = request.run(interpreter, registry)?.map_err(|error| error.to_string());
    let object = Some(&case["observedObj"]).filter(|object| !object.is_null()).unwrap_or(&case["desiredObj"]);
    let is_health = request.operation == Operation::InterpretHealth;
    let decided = is_health.then(|| verdict::decide(object, &wanted, &given, interpreter, registry)).flatten();
    let (rule, outcome) = decided.unwrap_or((rule, given));

    let results = match (outcome, field(case, "error")?.unwrap_or(false)) {
        (Ok(results), false) => results,
        (Err(_), true) => return Ok(()),
        (Err(error), false) => return Err(anyhow!("{error}").into()),
        (Ok(results), true) => {
            let actual = results.into_iter().collect();
            return Err(Failure::Differs { rule, expected: json!({"error": true}), actual });
        }
    };
    let (mut expected, mut actual) = (Map::new(), Map::new());
    for (name, wanted) in wanted {
        let Some((_, result)) = results.iter().find(|(given, _)| *given == name) else {
            let names = results.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(" and ");
            return Err(anyhow!("output has {name:?}, but {} gives {names}", request.operation).into());
        };
        let (wanted, result) = compare::comparable(&name, wanted, result.clone());
        if !json::same(&wanted, &result) {
            expected.insert(name.clone(), wanted);
            actual.insert(name, result);
        }
    }
    if expected.is_empty() {
        return Ok(());
    }
    Err(Failure::Differs { rule, expected: expected.into(), actual: actual.into() })
}

/// Karmada passes over unknown keys. So does this, unless one may be why the case checks less than its author meant.
fn check_keys(case: &Value) -> anyhow::Result<()> {
    let expects = case.get("output").or(case.get("error")).is_some();
    for key in case.as_object().into_iter().flat_map(Map::keys).filter(|key| !KEYS.contains(&key.as_str())) {
        if let Some(known) = spelling::nearest(key, KEYS).filter(|known| case.get(known).is_none()) {
            bail!("unknown key {key:?}; did you mean {known}?");
        }
        ensure!(expects, "unknown key {key:?}; expected results go under output");
    }
    Ok(())
}

fn request(case: &Value) -> anyhow::Result<Request> {
    let operation = evaluate::operation(&field::<String>(case, "operation")?.context("the case has no operation")?)?;
    let names = ["desiredObj", "observedObj"];
    let mut request =
        Request::new(operation, names.map(|key| Some(case[key].clone()).filter(|o| !o.is_null())), names)?;
    let items: Option<Vec<Value>> = field(case, "statusItems")?;
    request.items = items.map(|items| items.iter().map(evaluate::status_item).collect()).transpose()?;
    request.replicas = field(case, "inputReplicas")?.unwrap_or(0);
    Ok(request)
}

fn field<T: DeserializeOwned>(case: &Value, key: &str) -> anyhow::Result<Option<T>> {
    serde::Deserialize::deserialize(&case[key]).with_context(|| format!("cannot read {key}"))
}

/// A registry in which `script` alone performs the request.
fn registry_of(script: &str, request: &Request) -> anyhow::Result<Registry> {
    ensure!(!script.is_empty(), "script is empty; leave it out to use -f or the built-in rule");
    let spec = json!({"target": request.kind, "customizations": {request.operation.key(): {"luaScript": script}}});
    Ok(Registry::new([Customization::parse(&json!({"metadata": {"name": "(script)"}, "spec": spec}))?], []))
}
