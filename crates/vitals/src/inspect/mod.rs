//! The commands that look at a live fleet and write nothing, and the flags that they share.

mod causes;
pub(crate) mod diff;
pub(crate) mod explain;
mod progress;
pub(crate) mod status;
mod verdict;
pub(crate) mod wait;

use std::time::Duration;

use anyhow::Context;
use clap::builder::styling::AnsiColor;
use progress::Progress;
use vitals_controller::Error;
use vitals_core::{Kind, Name, text::printable};
use vitals_inspect::{Finding, Inspection};

use crate::{
    flags::{ControlPlane, ScriptLimits, parse::duration},
    output::{self, Format},
};

const CONTROLLER: &str = "As given to vitals run";
const SHOWN_CLUSTERS: usize = 5;

#[derive(clap::Args)]
struct FleetFlags {
    #[command(flatten)]
    control_plane: ControlPlane,
    /// How long a member may be silent before it is reported as unreachable
    #[arg(long, value_name = "DURATION", value_parser = patience, default_value = "5s")]
    member_timeout: Duration,
    /// The namespace of the controller's Lease and of its record of kinds
    #[arg(long, value_name = "NAMESPACE", default_value = "karmada-system", help_heading = CONTROLLER)]
    leader_elect_resource_namespace: String,
    /// The name of the controller's Lease; the record of kinds is NAME-kinds
    #[arg(long, value_name = "NAME", default_value = "vitals", help_heading = CONTROLLER)]
    leader_elect_resource_name: String,
    #[command(flatten)]
    limits: ScriptLimits,
}

#[derive(clap::Args)]
struct OutputFlag {
    /// The format of the result [default: text]
    #[arg(id = "output", short, long, value_name = "FORMAT")]
    format: Option<Format>,
}

impl FleetFlags {
    fn inspection<'a>(&self, observer: &'a Progress) -> Inspection<'a> {
        Inspection {
            control_plane: self.control_plane.kubeconfig(),
            limits: self.limits.limits(),
            member_timeout: self.member_timeout,
            lease: Name::new(&self.leader_elect_resource_namespace, &self.leader_elect_resource_name),
            record: Name::new(
                &self.leader_elect_resource_namespace,
                &format!("{}-kinds", self.leader_elect_resource_name),
            ),
            observer,
        }
    }

    /// Puts a question to the fleet, and prints the answer: in the format of `-o`, or else as `text` words it.
    fn answer<T: serde::Serialize>(
        &self,
        output: &OutputFlag,
        ask: impl FnOnce(&Inspection<'_>) -> Result<T, Error>,
        text: impl FnOnce(&T) -> String,
    ) -> anyhow::Result<T> {
        let progress = Progress::new();
        let answer = ask(&self.inspection(&progress));
        progress.clear();
        let answer = answer?;
        match output.format {
            Some(format) => format.print(&answer)?,
            None => output::print(&text(&answer))?,
        }
        Ok(answer)
    }
}

/// The two parts of `KIND/NAME`.
fn kind_and_name(object: &str) -> anyhow::Result<(&str, &str)> {
    let valid =
        |(kind, name): &(&str, &str)| !kind.is_empty() && !matches!(*name, "" | "." | "..") && !name.contains('/');
    object.split_once('/').filter(valid).with_context(|| format!("{object:?} is not KIND/NAME, such as deployment/web"))
}

/// A template, spelt so that it can be given to `explain`.
fn spelling(kind: &Kind, name: &Name) -> String {
    let resource = format!("{}.{}", kind.name().to_lowercase(), kind.group());
    format!("{}/{}", resource.trim_end_matches('.'), name.name)
}

/// A row of a table, with a dash for each empty cell.
fn cells<const N: usize>(row: [&str; N]) -> Vec<String> {
    row.map(|cell| if cell.is_empty() { "-" } else { cell }.to_owned()).into()
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn patience(text: &str) -> Result<Duration, String> {
    Some(duration(text)?).filter(|time| !time.is_zero()).ok_or_else(|| "expected more than 0".into())
}

/// Text for a terminal, a line at a time.
#[derive(Default)]
struct Page(String);

impl Page {
    fn line(&mut self, line: &str) {
        self.styled(&printable(line));
    }

    /// Adds a line that is printable already, apart from its colours.
    fn styled(&mut self, line: &str) {
        self.0.extend([line, "\n"]);
    }

    /// Starts a paragraph.
    fn heading(&mut self, heading: &str) {
        if !self.0.is_empty() {
            self.0.push('\n');
        }
        self.line(heading);
    }

    /// Adds lines from [`output`], which has made them printable.
    fn block(&mut self, indent: &str, lines: &str) {
        self.0.extend(lines.lines().flat_map(|line| [indent, line, "\n"]));
    }

    /// Adds a finding. `extent` follows its cause and its clusters.
    fn finding(&mut self, Finding { cause, clusters, message, cure }: &Finding, extent: &str) {
        let place = match clusters.split_at_checked(SHOWN_CLUSTERS) {
            _ if clusters.is_empty() => String::new(),
            Some((shown, rest @ [_, ..])) => format!(" in {} and {} more", shown.join(", "), rest.len()),
            _ => format!(" in {}", clusters.join(", ")),
        };
        let cause = output::paint(AnsiColor::Yellow, &cause.to_string());
        self.styled(&format!("  {cause}{}{}", printable(&place), printable(extent)));
        self.line(&format!("    Cause: {message}"));
        self.line(&format!("    Cure:  {cure}"));
    }
}
