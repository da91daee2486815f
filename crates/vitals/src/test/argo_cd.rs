//! Test cases in Argo CD's layout: `health_test.yaml` beside `health.lua`, naming objects under `testdata/`.

use std::path::{Path, PathBuf};

use anyhow::Context;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};
use vitals_core::{Kind, State, Verdict};
use vitals_interpreter::{Call, Check, Interpreter};

use super::{case::is_case, failure::Failure};
use crate::{input, output};

const CASES: &str = "health_test.yaml";
const SCRIPT: &str = "health.lua";

/// Whether a file has Argo CD's name for one of cases, and holds none in Karmada's format.
pub(super) fn is_suite(file: &Path) -> bool {
    if !file.ends_with(CASES) {
        return false;
    }
    let documents = input::read(file).unwrap_or_default();
    !documents.iter().any(|document| is_case(&document.value))
}

/// One script's cases.
pub(super) struct Suite {
    pub(super) cases: Vec<Case>,
    folder: PathBuf,
}

/// An entry of `tests`, read with its keys in lower case.
#[derive(Deserialize)]
pub(super) struct Case {
    #[serde(rename = "inputpath")]
    pub(super) input_path: String,
    #[serde(rename = "healthstatus")]
    expected: Expected,
}

#[derive(Deserialize)]
struct Expected {
    status: Option<String>,
    message: Option<String>,
}

impl Suite {
    pub(super) fn read(file: &Path) -> anyhow::Result<Self> {
        let mut cases = Vec::new();
        for document in input::read(file)? {
            let tests = Vec::<Case>::deserialize(&with_lower_case_keys(&document.value)["tests"]);
            cases.extend(tests.context("tests must be a list of inputPath and healthStatus")?);
        }
        Ok(Self { cases, folder: file.parent().map(Path::to_owned).unwrap_or_default() })
    }

    pub(super) fn run(&self, case: &Case, interpreter: &Interpreter) -> Result<(), Failure> {
        let objects = input::read(&self.folder.join(&case.input_path))?;
        let object = objects.first().context("the file holds no object")?;
        let own_script = object.kind().and_then(|kind| self.script_of_exact_kind(&kind));
        let script = own_script.unwrap_or_else(|| self.folder.join(SCRIPT));
        let actual = health_status(&script, &object.value, interpreter)?;
        let expected = case.expected.health_status();
        if expected == actual {
            return Ok(());
        }
        Err(Failure::Differs { rule: script.display().to_string(), expected, actual })
    }

    /// A case in a wildcard's folder runs the script of its kind's own folder, if there is one.
    fn script_of_exact_kind(&self, kind: &Kind) -> Option<PathBuf> {
        let folder = self.folder.canonicalize().ok()?;
        let root = folder.parent()?.parent()?;
        let is_wildcard = folder.strip_prefix(root).ok()?.to_string_lossy().contains('_');
        let may_leave_root = [kind.group(), kind.name()].iter().any(|name| name.contains('/') || name.starts_with('.'));
        if !is_wildcard || may_leave_root {
            return None;
        }
        let script = root.join(kind.group()).join(kind.name()).join(SCRIPT);
        script.is_file().then_some(script)
    }
}

impl Expected {
    fn health_status(&self) -> Value {
        // A verdict puts its message on one line, so the expected message goes through one too.
        let message = Verdict::new(State::Unknown, "", self.message.as_deref().unwrap_or_default()).message;
        json!({"status": self.status.as_deref().unwrap_or_default(), "message": message})
    }
}

/// What the script in a file says of an object.
fn health_status(script: &Path, object: &Value, interpreter: &Interpreter) -> anyhow::Result<Value> {
    let check = Check::as_argo_cd_tests(&format!("({})", script.display()), &input::text(script)?)?;
    let mut call = Call::at(Timestamp::now());
    let verdict = interpreter.check(&check, object, &mut call);
    output::script_output(&call.printed);
    Ok(match verdict? {
        Some(verdict) => json!({"status": verdict.state.name(), "message": verdict.message}),
        None => json!({"status": "", "message": ""}),
    })
}

/// Argo CD matches these files' keys in any case.
fn with_lower_case_keys(value: &Value) -> Value {
    match value {
        Value::Object(fields) => {
            fields.iter().map(|(key, field)| (key.to_lowercase(), with_lower_case_keys(field))).collect()
        }
        Value::Array(items) => items.iter().map(with_lower_case_keys).collect(),
        other => other.clone(),
    }
}
