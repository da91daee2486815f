//! Prints the outcome of each case, and counts the outcomes.

use anyhow::anyhow;
use clap::builder::styling::AnsiColor;

use super::failure::Failure;
use crate::output;

const INDENT: &str = "    ";

#[derive(Default)]
pub(super) struct Tally {
    /// Whether the cases that did not fail are printed too.
    pub(super) is_verbose: bool,
    pub(super) passed: usize,
    pub(super) failed: usize,
    pub(super) departed: usize,
}

impl Tally {
    pub(super) fn record(&mut self, title: &str, outcome: Result<(), Failure>) -> anyhow::Result<()> {
        match outcome {
            Ok(()) => self.record_pass(title),
            Err(failure) => self.record_failure(title, failure),
        }
    }

    /// Records a case that is listed as a departure. Its result must differ, and an error is still a failure.
    pub(super) fn record_departure(
        &mut self,
        title: &str,
        reason: &str,
        outcome: Result<(), Failure>,
    ) -> anyhow::Result<()> {
        match outcome {
            Ok(()) => self.record_error(title, anyhow!("it passes, but is listed as a departure")),
            Err(Failure::Error(error)) => self.record_error(title, error),
            Err(Failure::Differs { .. }) => {
                self.departed += 1;
                if self.is_verbose {
                    output::line(&format!("DEPARTS {title}: {reason}"))?;
                }
                Ok(())
            }
        }
    }

    pub(super) fn record_error(&mut self, title: &str, error: anyhow::Error) -> anyhow::Result<()> {
        self.record_failure(title, Failure::Error(error))
    }

    fn record_pass(&mut self, title: &str) -> anyhow::Result<()> {
        self.passed += 1;
        if self.is_verbose {
            print_heading(AnsiColor::Green, "PASS", title)?;
        }
        Ok(())
    }

    fn record_failure(&mut self, title: &str, failure: Failure) -> anyhow::Result<()> {
        self.failed += 1;
        print_heading(AnsiColor::Red, "FAIL", title)?;
        match failure {
            Failure::Error(error) => output::line(&format!("{INDENT}{error:#}"))?,
            Failure::Differs { rule, expected, actual } => {
                output::line(&format!("{INDENT}rule: {rule} (- expected, + actual)"))?;
                output::print(&output::diff(&expected, &actual, INDENT))?;
            }
        }
        output::line("")
    }
}

fn print_heading(colour: AnsiColor, outcome: &str, title: &str) -> anyhow::Result<()> {
    output::print(&output::paint(colour, outcome))?;
    output::line(&format!(" {title}"))
}
