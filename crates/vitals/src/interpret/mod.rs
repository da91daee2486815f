//! `vitals interpret`: karmadactl's command of that name, on Vitals' interpreter.

mod check;

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
    slice,
};

use anyhow::{Context, bail, ensure};
use serde_json::Value;
use vitals_core::{Operation, StatusItem};
use vitals_interpreter::{Interpreter, Registry, Rule};

use crate::{
    evaluate::{self, NamedResult, ObjectArgument, Request},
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
pub(crate) struct InterpretArgs {
    #[command(flatten)]
    files: RuleFiles,
    /// Compile every script, and run none
    #[arg(long)]
    check: bool,
    #[arg(long, help = format!("One of: {}", evaluate::operation_names()))]
    operation: Option<String>,
    #[command(flatten)]
    arguments: OperationArguments,
    /// The format of the results [default: karmadactl's]
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<Format>,
    #[command(flatten)]
    limits: ScriptLimits,
}

#[derive(clap::Args)]
struct OperationArguments {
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
}

impl InterpretArgs {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let interpreter = Interpreter::new(self.limits.limits());
        let operation = self.operation.as_deref().map(evaluate::operation).transpose()?;
        if self.check {
            ensure!(self.files.are_given(), "--check needs customizations; name their file with -f");
            return check::run(&interpreter, &self.files, self.output);
        }
        let operation = operation.context("name an --operation to run, or pass --check")?;
        let registry = Registry::new(self.files.customizations()?, []);
        let request = self.arguments.request(operation, &registry)?;
        let outcome = request.run(&interpreter, &registry)?;
        self.warn_if_no_script_ran(&request, &registry);
        match outcome {
            Ok(results) => {
                self.print(results)?;
                Ok(ExitCode::SUCCESS)
            }
            Err(error) => {
                output::note(&format!("Execute {operation} error: {error}"));
                Ok(ExitCode::FAILURE)
            }
        }
    }

    /// A built-in rule is a surprise only to someone who gave scripts. The default rule is one to everyone.
    fn warn_if_no_script_ran(&self, request: &Request, registry: &Registry) {
        let rule = registry.rule(&request.kind, request.operation);
        let is_unexpected = match rule {
            Rule::Default => true,
            Rule::Builtin(_) => self.files.are_given(),
            _ => false,
        };
        if is_unexpected {
            output::warn(&format!("{}, so the {rule} rule was used", request.no_script_message(registry)));
        }
    }

    fn print(&self, results: Vec<NamedResult>) -> anyhow::Result<()> {
        if let Some(format) = self.output {
            return format.print(&evaluate::by_name(results));
        }
        let count = results.len();
        for (index, NamedResult { name, value }) in results.iter().enumerate() {
            output::print(&format!("---\n# [{}/{count}] {name}:\n{}", index + 1, output::yaml(value)))?;
        }
        Ok(())
    }
}

impl OperationArguments {
    fn request(&self, operation: Operation, registry: &Registry) -> anyhow::Result<Request> {
        let read = |path: Option<&Path>| path.map(|path| object_in(path, registry)).transpose();
        let desired = ObjectArgument { name: "--desired-file", object: read(self.desired_file.as_deref())? };
        let observed = ObjectArgument { name: "--observed-file", object: read(self.observed_file.as_deref())? };
        let mut request = Request::new(operation, desired, observed)?;
        request.items = self.status_file.as_deref().map(status_items_in).transpose()?;
        request.replicas = self.desired_replica.into();
        Ok(request)
    }
}

/// The file's only object or, among several, the only one of a kind that a customization is for.
fn object_in(path: &Path, registry: &Registry) -> anyhow::Result<Value> {
    let mut objects = input::objects(path)?;
    let count = objects.len();
    if count > 1 {
        objects.retain(|object| is_customized(object, registry));
    }
    match objects.pop() {
        Some(object) if objects.is_empty() => Ok(object.value),
        _ => bail!("{} holds {count} objects; leave only the one to interpret", path.display()),
    }
}

fn is_customized(object: &Document, registry: &Registry) -> bool {
    let Some(kind) = object.kind() else { return false };
    registry.customizations().any(|customization| customization.target == kind)
}

fn status_items_in(path: &Path) -> anyhow::Result<Vec<StatusItem>> {
    let mut items = Vec::new();
    for document in input::read_all(path, Subfolders::Skipped)? {
        for written in written_items(&document) {
            let item = evaluate::status_item(written).with_context(|| document.place())?;
            if item.cluster_name.is_empty() {
                output::warn(&format!("{}: the status item has no clusterName", document.place()));
            }
            items.push(item);
        }
    }
    Ok(items)
}

/// The status items of a binding. Any other document is an item itself.
fn written_items(document: &Document) -> &[Value] {
    if document.is("ResourceBinding") || document.is("ClusterResourceBinding") {
        document.value["status"]["aggregatedStatus"].as_array().map(Vec::as_slice).unwrap_or_default()
    } else {
        slice::from_ref(&document.value)
    }
}
