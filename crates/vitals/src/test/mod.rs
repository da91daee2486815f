//! `vitals test`: runs case files.
//!
//! ```text
//! Karmada's format --case, verdict, compare--> passed or failed --departures--> tally
//! Argo CD's layout --argo_cd-----------------> passed or failed --------------> tally
//! ```

mod argo_cd;
mod case;
mod compare;
mod departures;
mod failure;
mod tally;
mod verdict;

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::anyhow;
use vitals_interpreter::{Interpreter, Registry};

use self::{argo_cd::Suite, departures::Departures, tally::Tally};
use crate::{
    flags::ScriptLimits,
    input::{self, RuleFiles, Subfolders},
    output,
};

const EXAMPLES: &str = "Examples:
  vitals test -f customization.yaml cases.yaml
  vitals test -R -f customizations/ customizations/
  vitals test resource_customizations/";

/// Run files of test cases against customizations, status policies or the built-in rules
///
/// A folder in Argo CD's layout, with health.lua beside its cases, runs as it is.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct TestArgs {
    #[command(flatten)]
    files: RuleFiles,
    /// A case file, or a folder to search for them; - is standard input
    #[arg(required = true, value_name = "PATH")]
    cases: Vec<PathBuf>,
    /// A file that names the cases whose result must differ, with the reasons; they are counted apart
    #[arg(long, value_name = "FILE")]
    departures: Option<PathBuf>,
    /// Also list the cases that pass
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    limits: ScriptLimits,
}

impl TestArgs {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let mut runner = Runner {
            interpreter: Interpreter::new(self.limits.limits()),
            registry: self.files.registry()?,
            departures: self.departures.as_deref().map(Departures::read).transpose()?.unwrap_or_default(),
            tally: Tally { is_verbose: self.verbose, ..Tally::default() },
        };
        for path in &self.cases {
            for file in input::files(path, Subfolders::Searched)? {
                if argo_cd::is_suite(&file) {
                    runner.run_argo_cd_suite(&file)?;
                } else {
                    runner.run_cases(&file)?;
                }
            }
        }
        runner.fail_unmet_departures()?;
        self.conclude(&runner.tally)
    }

    fn conclude(&self, &Tally { passed, failed, departed, .. }: &Tally) -> anyhow::Result<ExitCode> {
        let has_no_case = passed + failed + departed == 0;
        if has_no_case {
            output::note("error: found no case; a case is a YAML or JSON document with a name and an operation");
        }
        if self.departures.is_some() {
            output::line(&format!("{passed} passed, {failed} failed, {departed} departed as listed"))?;
        } else {
            output::line(&format!("{passed} passed, {failed} failed"))?;
        }
        Ok(output::exit_code(failed == 0 && !has_no_case))
    }
}

/// Runs the cases of one file after another. A file that cannot be read counts as a case that failed.
struct Runner {
    interpreter: Interpreter,
    registry: Registry,
    departures: Departures,
    tally: Tally,
}

impl Runner {
    fn run_cases(&mut self, file: &Path) -> anyhow::Result<()> {
        let documents = match input::read(file) {
            Ok(documents) => documents,
            Err(error) => return self.tally.record_error(&file.display().to_string(), error),
        };
        for document in documents.iter().filter(|document| case::is_case(&document.value)) {
            let name = case::name(&document.value);
            let title = format!("{}: {name}", document.place());
            let outcome = case::run(&document.value, &self.interpreter, &self.registry);
            match self.departures.meet(&name) {
                Some(reason) => self.tally.record_departure(&title, reason, outcome)?,
                None => self.tally.record(&title, outcome)?,
            }
        }
        Ok(())
    }

    fn run_argo_cd_suite(&mut self, file: &Path) -> anyhow::Result<()> {
        let suite = match Suite::read(file) {
            Ok(suite) => suite,
            Err(error) => return self.tally.record_error(&file.display().to_string(), error),
        };
        for case in &suite.cases {
            let title = format!("{}: {}", file.display(), case.input_path);
            self.tally.record(&title, suite.run(case, &self.interpreter))?;
        }
        Ok(())
    }

    fn fail_unmet_departures(&mut self) -> anyhow::Result<()> {
        for name in self.departures.unmet() {
            self.tally.record_error(name, anyhow!("it is listed as a departure, but no case has this name"))?;
        }
        Ok(())
    }
}
