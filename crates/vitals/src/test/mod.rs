//! `vitals test`: runs case files.

mod case;
mod compare;

use std::{path::PathBuf, process::ExitCode};

use clap::builder::styling::AnsiColor;
use vitals_interpreter::{Interpreter, Registry};

use self::case::Failure;
use crate::{
    input::{self, Files},
    limits::ScriptLimits,
    output,
};

const EXAMPLES: &str = "Examples:
  vitals test -f customization.yaml cases.yaml
  vitals test -R -f customizations/ customizations/";

/// Run files of test cases against customizations or the built-in rules
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    files: Files,
    /// A case file, or a folder to search for them; - is standard input
    #[arg(required = true, value_name = "PATH")]
    cases: Vec<PathBuf>,
    /// Also list the cases that pass
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    limits: ScriptLimits,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let interpreter = Interpreter::new(self.limits.limits());
        let registry = Registry::new(self.files.customizations()?, []);
        let mut tally = Tally { verbose: self.verbose, passed: 0, failed: 0 };
        for path in &self.cases {
            for file in input::files(path, true)? {
                match input::read(&file) {
                    Ok(documents) => {
                        for document in documents.iter().filter(|document| case::is_case(&document.value)) {
                            let title = format!("{}: {}", document.place(), case::name(&document.value));
                            tally.record(&title, case::run(&document.value, &interpreter, &registry))?;
                        }
                    }
                    Err(error) => tally.record(&file.display().to_string(), Err(error.into()))?,
                }
            }
        }
        if tally.passed + tally.failed == 0 {
            output::note("error: found no case; a case is a YAML or JSON document with a name and an operation");
        }
        output::line(&format!("{} passed, {} failed", tally.passed, tally.failed))?;
        Ok(output::exit_code(tally.passed > 0 && tally.failed == 0))
    }
}

struct Tally {
    verbose: bool,
    passed: usize,
    failed: usize,
}

impl Tally {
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
