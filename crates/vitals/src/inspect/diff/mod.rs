//! `vitals diff`: what an edit of the rules would do to the fleet.

mod text;

use std::process::ExitCode;

use anyhow::{Context, ensure};
use serde_json::Value;
use vitals_inspect::diff::{ProposedEdit, diff};
use vitals_interpreter::{Customization, Interpreter, Policy, Webhook};

use super::{
    flags::{FleetFlags, OutputFlag},
    names,
    progress::Progress,
};
use crate::{
    flags::HoldFlags,
    input::{self, RuleFiles},
    output,
};

const EXAMPLES: &str =
    "Exit codes: 0 if nothing would change, 1 if something would, 2 after an error or if a rule would fail.

Examples:
  vitals diff -f customization.yaml
  vitals diff --delete statuspolicy/certificates
  kustomize build . | vitals diff -f - -o json";

/// Show what applying or deleting policies and customizations would change in the live fleet, and write nothing
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("filename", |files| files.required_unless_present("delete")))]
pub(crate) struct DiffArgs {
    #[command(flatten)]
    files: RuleFiles,
    /// A policy, customization or webhook configuration to show the deletion of. May be repeated
    #[arg(long, value_name = "KIND/NAME")]
    delete: Vec<String>,
    /// How many verdicts, status diffs and possible failovers of each kind to show; -o has them all
    #[arg(long, value_name = "COUNT", default_value = "3")]
    sample: usize,
    #[command(flatten)]
    output: OutputFlag,
    #[command(flatten)]
    fleet: FleetFlags,
    #[command(flatten)]
    hold: HoldFlags,
}

impl DiffArgs {
    pub(crate) fn run(self) -> ExitCode {
        output::code_or_error(self.diff())
    }

    fn diff(&self) -> anyhow::Result<ExitCode> {
        let proposed = ProposedEdit {
            applied: self.objects_in_files()?,
            deleted: self.delete.iter().map(|object| names::parse(object)).collect::<anyhow::Result<_>>()?,
        };
        let threshold = self.hold.threshold();
        let diff = self.fleet.inspect(&Progress::new(), |inspection| diff(inspection, &proposed, threshold))?;
        self.output.print(&diff, |diff| text::of(diff, self.sample))?;
        if diff.has_errors() {
            return Ok(output::ERROR_CODE.into());
        }
        Ok(output::exit_code(!diff.changes_anything()))
    }

    /// An object that Karmada would refuse is an error.
    fn objects_in_files(&self) -> anyhow::Result<Vec<Value>> {
        let interpreter = Interpreter::new(self.fleet.limits.limits());
        let mut objects = Vec::new();
        for document in self.files.rules()? {
            check_name_and_hooks(&document.value, &interpreter).with_context(|| document.place())?;
            if document.is(Policy::KIND) {
                input::policy(&document)?;
            }
            objects.push(document.value);
        }
        Ok(objects)
    }
}

fn check_name_and_hooks(object: &Value, interpreter: &Interpreter) -> anyhow::Result<()> {
    let name = object["metadata"]["name"].as_str().unwrap_or_default();
    ensure!(!name.is_empty(), "it has no metadata.name");
    if object["kind"] == Webhook::KIND {
        Webhook::parse_all(object)?;
    } else if object["kind"] != Policy::KIND {
        for script in &Customization::parse(object)?.scripts {
            interpreter.compile(script)?;
        }
    }
    Ok(())
}
