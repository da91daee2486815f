//! `vitals lint`: finds what will not work in a customization or a policy before it is applied.
//!
//! ```text
//! customization --keys--> script: reads each script's text --> status: runs a kind's scripts together
//! policy ---------keys--> its rule's variables --------------> its rule, run on objects
//! ```
//!
//! The last step of each needs `evidence`: the CRDs and member objects that the user gave.

mod customization;
mod evidence;
mod finding;
mod keys;
mod policy;
mod script;
mod status;

use std::{path::PathBuf, process::ExitCode, thread};

use anyhow::{Context, anyhow, ensure};
use vitals_core::Kind;
use vitals_interpreter::{Customization, Interpreter, Policy};

pub(crate) use self::policy::EMPTY_ALL;
use self::{
    evidence::Evidence,
    finding::{Check, Findings},
};
use crate::{
    flags::ScriptLimits,
    input::RuleFiles,
    output::{self, Format},
};

/// `full_moon` and the walk over its tree recurse. This holds the deepest script that is let through, in a debug build.
const STACK_BYTES: usize = 256 << 20;

const EXAMPLES: &str = "Examples:
  vitals lint -f customization.yaml
  vitals lint -f customization.yaml --crd crd.yaml --observed-file object.yaml";

/// Find mistakes in customizations and status policies before they are applied
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("filename", |files| files.required(true)))]
pub(crate) struct LintArgs {
    #[command(flatten)]
    files: RuleFiles,
    /// A file or folder with the CRD as the control plane has it. May be repeated
    #[arg(long, value_name = "FILE")]
    crd: Vec<PathBuf>,
    /// A file or folder with member objects to run the status scripts on. May be repeated
    #[arg(long, value_name = "FILE")]
    observed_file: Vec<PathBuf>,
    /// Checks to leave out, separated by commas
    #[arg(long, value_name = "CHECK", value_delimiter = ',')]
    allow: Vec<Check>,
    /// The format of the findings [default: one a line]
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<Format>,
    #[command(flatten)]
    limits: ScriptLimits,
}

impl LintArgs {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let findings = self.lint_on_a_large_stack()?.without(&self.allow);
        if let Some(format) = self.output {
            format.print(&findings)?;
        } else {
            for finding in &findings {
                output::line(&finding.to_string())?;
            }
        }
        Ok(output::exit_code(findings.is_empty()))
    }

    fn lint_on_a_large_stack(&self) -> anyhow::Result<Findings> {
        thread::scope(|scope| {
            let started = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || self.lint());
            let linter = started.context("cannot start the linter")?;
            linter.join().map_err(|_| anyhow!("the linter crashed"))?
        })
    }

    fn lint(&self) -> anyhow::Result<Findings> {
        let interpreter = Interpreter::new(self.limits.limits());
        let documents = self.files.documents(&[Customization::KIND, Policy::KIND])?;
        let evidence = Evidence::read(&self.crd, &self.observed_file)?;
        let mut findings = Findings::default();
        let targets = customization::check_all(&documents, &evidence, &interpreter, &mut findings);
        let policies = policy::check_all(&documents, &evidence, &interpreter, &mut findings);
        ensure_evidence_fits(&evidence, &targets, &policies)?;
        Ok(findings)
    }
}

/// Refuses CRDs or objects that fit none of the rules, since the result would pass for a clean one.
fn ensure_evidence_fits(evidence: &Evidence, targets: &[Kind], policies: &[Policy]) -> anyhow::Result<()> {
    let crds_fit = evidence.crds.is_empty() || targets.iter().any(|kind| evidence.crd_of(kind).is_some());
    let objects_fit = evidence.objects.is_empty()
        || targets.iter().any(|kind| evidence.objects_of(kind).next().is_some())
        || policies.iter().any(|policy| evidence.objects_under(policy).next().is_some());
    if let Some(target) = targets.first() {
        ensure!(crds_fit, "--crd holds no CustomResourceDefinition for {target}");
        ensure!(objects_fit, "--observed-file holds no {target}");
    } else if !policies.is_empty() {
        ensure!(objects_fit, "--observed-file holds no object that a policy covers");
    }
    Ok(())
}
