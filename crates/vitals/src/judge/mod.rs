//! `vitals judge`: verdicts, and the merged status, for objects in files.

mod objects;
mod print;

use std::{path::PathBuf, process::ExitCode};

use vitals_core::State;
use vitals_inspect::judge::{Judge, JudgeReport};
use vitals_interpreter::Registry;

use crate::{
    flags::ScriptLimits,
    input::RuleFiles,
    output::{self, Format},
};

const EXAMPLES: &str = "Exit codes: 0 if every object is Healthy or Suspended, 1 if not, 2 after an error.

Examples:
  kubectl get certificates -A -o yaml | vitals judge -
  kubectl get deploy,sts,rs,pods,events -o yaml | vitals judge -
  vitals judge -f policy.yaml --crd crd.yaml object.yaml
  vitals judge --template web.yaml east.yaml west.yaml -o json";

/// Say how objects of any kind fare, and what status their template would get, with no cluster
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct JudgeArgs {
    /// Files or folders with objects or lists of them, in YAML or JSON; - is standard input
    #[arg(value_name = "OBJECTS", required = true)]
    objects: Vec<PathBuf>,
    #[command(flatten)]
    files: RuleFiles,
    /// A file or folder with CRDs, which say whether a kind has a status and what that may hold. May be repeated
    #[arg(long, value_name = "FILE")]
    crd: Vec<PathBuf>,
    /// A file with a template. The objects are then its copies, in the clusters member1, member2 and so on
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,
    /// The format of the result [default: a table]
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<Format>,
    #[command(flatten)]
    limits: ScriptLimits,
}

impl JudgeArgs {
    pub(crate) fn run(self) -> ExitCode {
        output::code_or_error(self.judge_and_print())
    }

    fn judge_and_print(&self) -> anyhow::Result<ExitCode> {
        let report = self.judge()?;
        output::stream(|out| match self.output {
            Some(Format::Json) => Format::Json.write(out, &report),
            Some(Format::Yaml) => print::yaml(out, &report),
            None => print::table(out, &report),
        })?;
        for warning in &report.warnings {
            output::warn(warning);
        }
        if report.failed {
            return Ok(output::ERROR_CODE.into());
        }
        let mut states = report.verdicts.iter().map(|object| object.verdict.state);
        Ok(output::exit_code(states.all(|state| matches!(state, State::Healthy | State::Suspended))))
    }

    fn judge(&self) -> anyhow::Result<JudgeReport> {
        let registry = self.files.applied_to(&Registry::default())?;
        let mut crds = Vec::new();
        for path in &self.crd {
            crds.extend(objects::crds(path)?);
        }
        let template = self.template.as_deref().map(objects::template).transpose()?;
        let mut judge = Judge::new(template, crds, &registry, self.limits.limits())?;
        for path in &self.objects {
            objects::for_each(path, |object| Ok(judge.add(object)?))?;
        }
        Ok(judge.finish()?)
    }
}
