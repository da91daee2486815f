//! `vitals interpret --check`: whether each script compiles.

use std::{collections::BTreeMap, process::ExitCode};

use serde::Serialize;
use vitals_core::Kind;
use vitals_interpreter::{Customization, Interpreter};

use crate::{
    evaluate::OPERATIONS,
    input::{Document, RuleFiles},
    output::{self, Format},
};

pub(super) fn run(interpreter: &Interpreter, files: &RuleFiles, format: Option<Format>) -> anyhow::Result<ExitCode> {
    let documents = files.documents(&[Customization::KIND])?;
    let reports: Vec<_> = documents.iter().map(|document| CompileReport::of(document, interpreter)).collect();
    if let Some(format) = format {
        format.print(&reports)?;
    } else {
        for report in &reports {
            output::print(&output::table(&report.rows()))?;
        }
    }
    Ok(output::exit_code(reports.iter().all(CompileReport::has_passed)))
}

/// How the scripts of one customization compile.
#[derive(Serialize)]
struct CompileReport {
    /// The customization's name, or else its file's.
    source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<Kind>,
    /// Why the customization itself cannot be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    operations: BTreeMap<&'static str, CompileResult>,
}

#[derive(Serialize)]
#[serde(tag = "result", content = "error", rename_all = "UPPERCASE")]
enum CompileResult {
    Pass,
    /// The customization has no script for the operation.
    Unset,
    Error(String),
}

impl CompileReport {
    fn of(document: &Document, interpreter: &Interpreter) -> Self {
        let source = document.name().unwrap_or(document.file()).to_owned();
        let mut operations = BTreeMap::new();
        let customization = match Customization::parse(&document.value) {
            Ok(customization) => customization,
            Err(error) => return Self { source, target: None, error: Some(error.to_string()), operations },
        };
        for operation in OPERATIONS {
            operations.insert(operation.name(), CompileResult::Unset);
        }
        for script in &customization.scripts {
            let result = match interpreter.compile(script) {
                Ok(()) => CompileResult::Pass,
                Err(error) => CompileResult::Error(error.to_string()),
            };
            operations.insert(script.operation.name(), result);
        }
        Self { source, target: Some(customization.target), error: None, operations }
    }

    fn has_passed(&self) -> bool {
        self.error.is_none() && !self.operations.values().any(|result| matches!(result, CompileResult::Error(_)))
    }

    /// The rows of karmadactl's layout.
    fn rows(&self) -> Vec<Vec<String>> {
        let mut rows = vec![vec!["-".repeat(35)], vec![format!("SOURCE: {}", self.source)]];
        if let Some(error) = &self.error {
            rows.push(vec![error.clone()]);
        }
        if let Some(target) = &self.target {
            // With its empty second cell, this row sets the width of the first column.
            rows.push(vec![format!("TARGET: {target}"), String::new()]);
            rows.push(vec!["RULERS:".to_owned()]);
        }
        for operation in OPERATIONS {
            let result = match self.operations.get(operation.name()) {
                Some(CompileResult::Pass) => "PASS".to_owned(),
                Some(CompileResult::Unset) => "UNSET".to_owned(),
                Some(CompileResult::Error(error)) => format!("ERROR: {error}"),
                None => continue,
            };
            rows.push(vec![format!("    {}:", operation.name()), result]);
        }
        rows
    }
}
