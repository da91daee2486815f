//! `vitals test`: runs case files.

mod argo_cd;
mod case;
mod compare;
mod departures;
mod verdict;

use std::{path::PathBuf, process::ExitCode};

use anyhow::anyhow;
use clap::builder::styling::AnsiColor;
use vitals_interpreter::Interpreter;

use self::{argo_cd::Suite, case::Failure, departures::Departures};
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
pub(crate) struct Args {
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

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let interpreter = Interpreter::new(self.limits.limits());
        let registry = self.files.registry()?;
        let mut departures = self.departures.as_deref().map(Departures::read).transpose()?.unwrap_or_default();
        let mut tally = Tally { verbose: self.verbose, passed: 0, failed: 0, departed: 0 };
        for path in &self.cases {
            for file in input::files(path, Subfolders::Searched)? {
                if let Some(suite) = Suite::at(&file) {
                    tally.record_suite(&file.display().to_string(), suite, &interpreter)?;
                    continue;
                }
                match input::read(&file) {
                    Ok(documents) => {
                        for document in documents.iter().filter(|document| case::is_case(&document.value)) {
                            let name = case::name(&document.value);
                            let title = format!("{}: {name}", document.place());
                            let outcome = case::run(&document.value, &interpreter, &registry);
                            match departures.meet(&name) {
                                Some(reason) => tally.record_departure(&title, reason, outcome)?,
                                None => tally.record(&title, outcome)?,
                            }
                        }
                    }
                    Err(error) => tally.record(&file.display().to_string(), Err(error.into()))?,
                }
            }
        }
        for name in departures.unmet() {
            tally.record(name, Err(anyhow!("it is listed as a departure, but no case has this name").into()))?;
        }
        let Tally { passed, failed, departed, .. } = tally;
        if passed + failed + departed == 0 {
            output::note("error: found no case; a case is a YAML or JSON document with a name and an operation");
        }
        let apart = self.departures.map(|_| format!(", {departed} departed as listed")).unwrap_or_default();
        output::line(&format!("{passed} passed, {failed} failed{apart}"))?;
        Ok(output::exit_code(passed + departed > 0 && failed == 0))
    }
}

struct Tally {
    verbose: bool,
    passed: usize,
    failed: usize,
    departed: usize,
}

impl Tally {
    fn record_suite(
        &mut self,
        file: &str,
        suite: anyhow::Result<Suite>,
        interpreter: &Interpreter,
    ) -> anyhow::Result<()> {
        let suite = match suite {
            Ok(suite) => suite,
            Err(error) => return self.record(file, Err(error.into())),
        };
        suite
            .cases
            .iter()
            .try_for_each(|case| self.record(&format!("{file}: {}", case.input_path), suite.run(case, interpreter)))
    }

    /// A listed case must give another result than its own. An error is still a failure.
    fn record_departure(&mut self, title: &str, reason: &str, outcome: Result<(), Failure>) -> anyhow::Result<()> {
        match outcome {
            Err(Failure::Differs { .. }) => {
                self.departed += 1;
                if self.verbose { output::line(&format!("DEPARTS {title}: {reason}")) } else { Ok(()) }
            }
            Err(error) => self.record(title, Err(error)),
            Ok(()) => self.record(title, Err(anyhow!("it passes, but is listed as a departure").into())),
        }
    }

    fn record(&mut self, title: &str, outcome: Result<(), Failure>) -> anyhow::Result<()> {
        let heading = |colour, verdict| {
            output::print(&output::paint(colour, verdict)).and_then(|()| output::line(&format!(" {title}")))
        };
        let Err(failure) = outcome else {
            self.passed += 1;
            return if self.verbose { heading(AnsiColor::Green, "PASS") } else { Ok(()) };
        };
        self.failed += 1;
        heading(AnsiColor::Red, "FAIL")?;
        match failure {
            Failure::Error(error) => output::line(&format!("    {error:#}"))?,
            Failure::Differs { rule, expected, actual } => {
                output::line(&format!("    rule: {rule} (- expected, + actual)"))?;
                output::print(&output::diff(&expected, &actual, "    "))?;
            }
        }
        output::line("")
    }
}
