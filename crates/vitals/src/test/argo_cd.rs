//! Test cases in Argo CD's layout: `health_test.yaml` beside `health.lua`, naming objects under `testdata/`.

use std::path::{Path, PathBuf};

use anyhow::Context;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};
use vitals_core::{Kind, State, Verdict};
use vitals_interpreter::{Call, Check, Interpreter};

use super::case::{self, Failure};
use crate::{input, output};

const CASES: &str = "health_test.yaml";
const SCRIPT: &str = "health.lua";

/// One script's cases.
pub(super) struct Suite {
    pub(super) cases: Vec<Case>,
    folder: PathBuf,
}

#[derive(Deserialize)]
pub(super) struct Case {
    #[serde(rename = "inputpath")]
    pub(super) input_path: String,
    #[serde(rename = "healthstatus")]
    health_status: Expected,
}

#[derive(Deserialize)]
struct Expected {
    status: Option<String>,
    message: Option<String>,
}

impl Suite {
    /// The suite that `file` is, if it has Argo CD's name for one and does not hold cases in Karmada's format.
    pub(super) fn at(file: &Path) -> Option<anyhow::Result<Self>> {
        let has_own_cases = || input::read(file).is_ok_and(|all| all.iter().any(|one| case::is_case(&one.value)));
        file.parent().filter(|_| file.ends_with(CASES) && !has_own_cases()).map(Self::read)
    }

    fn read(folder: &Path) -> anyhow::Result<Self> {
        let mut cases = Vec::new();
        for document in input::read(&folder.join(CASES))? {
            let tests = Vec::<Case>::deserialize(&in_lower_case(&document.value)["tests"]);
            cases.extend(tests.context("tests must be a list of inputPath and healthStatus")?);
        }
        Ok(Self { cases, folder: folder.to_owned() })
    }

    pub(super) fn run(&self, case: &Case, interpreter: &Interpreter) -> Result<(), Failure> {
        let objects = input::read(&self.folder.join(&case.input_path))?;
        let object = objects.first().context("the file holds no object")?;
        let script =
            object.kind().and_then(|kind| self.exact_script(&kind)).unwrap_or_else(|| self.folder.join(SCRIPT));
        let rule = script.display().to_string();
        let check =
            Check::as_argo_cd_tests(&format!("({rule})"), &input::text(&script)?).map_err(anyhow::Error::from)?;
        let mut call = Call::at(Timestamp::now());
        let verdict = interpreter.check(&check, &object.value, &mut call);
        output::script_output(&call.printed);
        let verdict = verdict.map_err(anyhow::Error::from)?;
        let (status, message) = verdict.as_ref().map_or(("", ""), |verdict| (verdict.state.name(), &verdict.message));
        let actual = json!({"status": status, "message": message});

        let wanted = &case.health_status;
        let one_line = Verdict::new(State::Unknown, "", wanted.message.as_deref().unwrap_or_default()).message;
        let expected = json!({"status": wanted.status.as_deref().unwrap_or_default(), "message": one_line});
        if expected == actual {
            return Ok(());
        }
        Err(Failure::Differs { rule, expected, actual })
    }

    /// A case in a wildcard's folder runs the script of its kind's own folder, if there is one.
    fn exact_script(&self, kind: &Kind) -> Option<PathBuf> {
        let folder = self.folder.canonicalize().ok()?;
        let root = folder.parent()?.parent()?;
        let is_wildcard = folder.strip_prefix(root).ok()?.to_string_lossy().contains('_');
        let names = [kind.group(), kind.name()];
        let stays_inside = names.iter().all(|name| !name.contains('/') && !name.starts_with('.'));
        let script = root.join(kind.group()).join(kind.name()).join(SCRIPT);
        (is_wildcard && stays_inside && script.is_file()).then_some(script)
    }
}

/// Argo CD matches these files' keys in any case.
fn in_lower_case(value: &Value) -> Value {
    match value {
        Value::Object(fields) => fields.iter().map(|(key, field)| (key.to_lowercase(), in_lower_case(field))).collect(),
        Value::Array(items) => items.iter().map(in_lower_case).collect(),
        other => other.clone(),
    }
}
