//! `vitals interpret`: karmadactl's command of that name, on Vitals' interpreter.

mod check;

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, bail, ensure};
use serde_json::Value;
use vitals_core::StatusItem;
use vitals_interpreter::{Interpreter, Registry, Rule};

use crate::{
    evaluate::{self, Request, Results},
    flags::ScriptLimits,
    input::{self, Document, RuleFiles, Subfolders},
    output::{self, Format},
};

const EXAMPLES: &str = "Examples:
  vitals interpret -f customization.yaml --check
  vitals interpret -f customization.yaml --operation InterpretHealth --observed-file object.yaml
  vitals interpret --operation AggregateStatus --observed-file deployment.yaml --status-file items.yaml";

/// Run one operation on objects in files, or check that scripts compile
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    files: RuleFiles,
    /// Compile every script, and run none
    #[arg(long)]
    check: bool,
    #[arg(long, help = format!("One of: {}", evaluate::LISTED.map(vitals_core::Operation::name).join(", ")))]
    operation: Option<String>,
    /// The object as a member cluster has it
    #[arg(long, value_name = "FILE")]
    observed_file: Option<PathBuf>,
    /// The object as the control plane has it
    #[arg(long, value_name = "FILE")]
    desired_file: Option<PathBuf>,
    /// The members' statuses: one item a document, a list of items, or a binding
    #[arg(long, value_name = "FILE")]
    status_file: Option<PathBuf>,
    /// The replica count to revise to
    #[arg(long, value_name = "COUNT", default_value_t = 0, allow_negative_numbers = true)]
    desired_replica: i32,
    /// The format of the results [default: karmadactl's]
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<Format>,
    #[command(flatten)]
    limits: ScriptLimits,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let interpreter = Interpreter::new(self.limits.limits());
        let operation = self.operation.as_deref().map(evaluate::operation).transpose()?;
        if self.check {
            ensure!(self.files.are_given(), "--check needs customizations; name their file with -f");
            return check::run(&interpreter, &self.files, self.output);
        }
        let operation = operation.context("name an --operation to run, or pass --check")?;
        let registry = Registry::new(self.files.customizations()?, []);
        let read = |path: &Option<PathBuf>| path.as_deref().map(|path| object(path, &registry)).transpose();
        let objects = [read(&self.desired_file)?, read(&self.observed_file)?];
        let mut request = Request::new(operation, objects, ["--desired-file", "--observed-file"])?;
        request.items = self.status_file.as_deref().map(status_items).transpose()?;
        request.replicas = self.desired_replica.into();

        let outcome = request.run(&interpreter, &registry)?;
        let rule = registry.rule(&request.kind, operation);
        if matches!(rule, Rule::Default) || (self.files.are_given() && matches!(rule, Rule::Builtin(_))) {
            output::warn(&format!("{}, so the {rule} rule was used", request.unscripted(&registry)));
        }
        match outcome {
            Ok(results) => print(results, self.output).map(|()| ExitCode::SUCCESS),
            Err(error) => {
                output::note(&format!("Execute {operation} error: {error}"));
                Ok(ExitCode::FAILURE)
            }
        }
    }
}

/// The file's only object or, among several, the only one of a kind that a customization is for.
fn object(path: &Path, registry: &Registry) -> anyhow::Result<Value> {
    let mut objects = input::objects(path)?;
    let count = objects.len();
    if count > 1 {
        objects.retain(|object| registry.customizations().any(|own| object.kind().as_ref() == Some(&own.target)));
    }
    match <[Document; 1]>::try_from(objects) {
        Ok([object]) => Ok(object.value),
        Err(_) => bail!("{} holds {count} objects; leave only the one to interpret", path.display()),
    }
}

fn status_items(path: &Path) -> anyhow::Result<Vec<StatusItem>> {
    let mut items = Vec::new();
    for document in input::read_all(path, Subfolders::Skipped)? {
        let listed = if document.is("ResourceBinding") || document.is("ClusterResourceBinding") {
            document.value["status"]["aggregatedStatus"].as_array().map_or(&[][..], Vec::as_slice)
        } else {
            std::slice::from_ref(&document.value)
        };
        for item in listed {
            let item = evaluate::status_item(item).with_context(|| document.place())?;
            if item.cluster_name.is_empty() {
                output::warn(&format!("{}: the status item has no clusterName", document.place()));
            }
            items.push(item);
        }
    }
    Ok(items)
}

fn print(results: Results, format: Option<Format>) -> anyhow::Result<()> {
    if let Some(format) = format {
        return format.print(&results.into_iter().collect::<Value>());
    }
    results.iter().zip(1..).try_for_each(|((name, value), number)| {
        output::print(&format!("---\n# [{number}/{}] {name}:\n{}", results.len(), output::yaml(value)))
    })
}
