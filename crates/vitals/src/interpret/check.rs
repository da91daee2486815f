//! `vitals interpret --check`: whether each script compiles.

use std::{collections::BTreeMap, process::ExitCode};

use serde::Serialize;
use vitals_core::Kind;
use vitals_interpreter::{Customization, Interpreter};

use crate::{
    evaluate::LISTED,
    input::{Document, RuleFiles},
    output::{self, Format},
};

/// The outcome for one customization.
#[derive(Serialize)]
struct Checked {
    source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<Kind>,
    /// Why the customization itself cannot be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    operations: BTreeMap<&'static str, Verdict>,
}

#[derive(Serialize)]
#[serde(tag = "result", content = "error", rename_all = "UPPERCASE")]
enum Verdict {
    Pass,
    Unset,
    Error(String),
}

pub(super) fn run(interpreter: &Interpreter, files: &RuleFiles, format: Option<Format>) -> anyhow::Result<ExitCode> {
    let documents = files.documents(&[Customization::KIND])?;
    let checked: Vec<_> = documents.iter().map(|document| Checked::of(document, interpreter)).collect();
    match format {
        Some(format) => format.print(&checked)?,
        None => checked.iter().try_for_each(|checked| output::print(&output::table(&checked.rows())))?,
    }
    Ok(output::exit_code(checked.iter().all(Checked::passed)))
}

impl Checked {
    fn of(document: &Document, interpreter: &Interpreter) -> Self {
        let source = document.name().unwrap_or(document.file()).to_owned();
        let customization = match Customization::parse(&document.value) {
            Ok(customization) => customization,
            Err(error) => {
                return Self { source, target: None, error: Some(error.to_string()), operations: BTreeMap::new() };
            }
        };
        let mut operations = BTreeMap::from(LISTED.map(|operation| (operation.name(), Verdict::Unset)));
        for script in &customization.scripts {
            let failure = interpreter.compile(script).err();
            let verdict = failure.map_or(Verdict::Pass, |error| Verdict::Error(error.to_string()));
            operations.insert(script.operation.name(), verdict);
        }
        Self { source, target: Some(customization.target), error: None, operations }
    }

    fn passed(&self) -> bool {
        self.error.is_none() && !self.operations.values().any(|verdict| matches!(verdict, Verdict::Error(_)))
    }

    /// karmadactl's layout, in which the target's line also sets the width of the first column.
    fn rows(&self) -> Vec<Vec<String>> {
        let mut rows = vec![vec!["-".repeat(35)], vec![format!("SOURCE: {}", self.source)]];
        rows.extend(self.error.clone().map(|error| vec![error]));
        if let Some(target) = &self.target {
            rows.extend([vec![format!("TARGET: {target}"), String::new()], vec!["RULERS:".to_owned()]]);
        }
        for (name, verdict) in LISTED.iter().filter_map(|operation| self.operations.get_key_value(operation.name())) {
            let verdict = match verdict {
                Verdict::Pass => "PASS".to_owned(),
                Verdict::Unset => "UNSET".to_owned(),
                Verdict::Error(error) => format!("ERROR: {error}"),
            };
            rows.push(vec![format!("    {name}:"), verdict]);
        }
        rows
    }
}
