//! `vitals status`: which application is broken, where and why.

mod clusters;
mod templates;

use std::{
    io::{self, IsTerminal, Write},
    process::ExitCode,
    thread,
    time::{Duration, Instant},
};

use serde::Serialize;
use vitals_core::State;
use vitals_inspect::status::{Selection, status};

use self::templates::TemplateTable;
use super::{
    flags::{FleetFlags, chosen_namespace},
    progress::Progress,
};
use crate::output::{self, Format};

const EXAMPLES: &str = "Examples:
  vitals status -A --unhealthy
  vitals status deployments -n shop -l app=web --watch
  vitals status -A --by-cluster";

const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
/// A watch pauses this many times as long as it took to read, so that a large fleet is not read without a break.
const PAUSE_FACTOR: u32 = 4;
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// List templates, worst first, with the clusters that are not Healthy and why
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub(crate) struct StatusArgs {
    /// Only templates of this kind. It may be a plural or a short name, and may end in .GROUP
    kind: Option<String>,
    /// The namespace to list [default: the context's]
    #[arg(short, long)]
    namespace: Option<String>,
    /// List every namespace, and the cluster-scoped bindings
    #[arg(short = 'A', long)]
    all_namespaces: bool,
    /// Only templates with these labels, such as app=web
    #[arg(short = 'l', long, value_name = "SELECTOR")]
    selector: Option<String>,
    /// Only templates in this member, with their state there
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    /// Only templates that are not Healthy
    #[arg(long)]
    unhealthy: bool,
    /// Only templates with a stored result that is out of date
    #[arg(long)]
    stale: bool,
    /// Count each cluster's copies by state
    #[arg(long)]
    by_cluster: bool,
    /// Keep looking, and print the result again whenever it changes
    #[arg(short, long)]
    watch: bool,
    /// The format of the result [default: text]
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<Layout>,
    #[command(flatten)]
    fleet: FleetFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Layout {
    Json,
    Yaml,
    Wide,
}

#[derive(Serialize)]
struct ItemList<'a, T> {
    items: &'a [T],
}

impl StatusArgs {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let progress = Progress::new();
        let started = Instant::now();
        let text = self.look(&progress)?;
        output::print(&text)?;
        if text.is_empty() {
            output::note(&self.nothing_found());
        }
        if self.watch {
            self.keep_looking(&progress, text, started);
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Goes on from the look that `started` then and gave `shown`, until stdout is closed.
    fn keep_looking(&self, progress: &Progress, mut shown: String, mut started: Instant) {
        loop {
            thread::sleep(SHORTEST_PAUSE.max(started.elapsed() * PAUSE_FACTOR));
            started = Instant::now();
            match self.look(progress) {
                Ok(text) if text == shown => {}
                Ok(text) => {
                    if self.redraw(&text).is_err() {
                        return;
                    }
                    shown = text;
                }
                Err(error) => output::warn(&format!("{error:#}. Still trying")),
            }
        }
    }

    fn redraw(&self, text: &str) -> io::Result<()> {
        let mut stdout = io::stdout();
        let separator = match self.output {
            Some(Layout::Json) => "",
            Some(Layout::Yaml) => "---\n",
            _ if stdout.is_terminal() => CLEAR_SCREEN,
            _ => "\n",
        };
        write!(stdout, "{separator}{text}")?;
        if text.is_empty() {
            writeln!(stdout, "{}", self.nothing_found())?;
        }
        stdout.flush()
    }

    fn nothing_found(&self) -> String {
        let is_filtered =
            self.unhealthy || self.stale || self.kind.is_some() || self.selector.is_some() || self.cluster.is_some();
        let bindings = if is_filtered { "matching bindings" } else { "bindings" };
        let hint = if self.all_namespaces { "" } else { " in this namespace; try --namespace or -A" };
        format!("No {bindings} found{hint}.")
    }

    fn selection(&self) -> Selection {
        Selection {
            namespace: chosen_namespace(self.namespace.as_deref()),
            all_namespaces: self.all_namespaces,
            kind: self.kind.clone(),
            labels: self.selector.clone().unwrap_or_default(),
            cluster: self.cluster.clone(),
        }
    }

    /// Reads the fleet once, and gives the text to print. A table with no rows is empty.
    fn look(&self, progress: &Progress) -> anyhow::Result<String> {
        let mut summaries = self.fleet.inspect(progress, |inspection| status(inspection, &self.selection()))?;
        if self.stale {
            summaries.retain(|summary| !summary.stale.is_empty());
        }
        if self.by_cluster {
            let mut totals = clusters::totals(&summaries);
            if self.unhealthy {
                totals.retain(|total| total.state != State::Healthy);
            }
            return self.render(&totals, clusters::table);
        }
        if self.unhealthy {
            summaries.retain(|summary| summary.assessment.state() != State::Healthy);
        }
        let table = TemplateTable { has_namespaces: self.all_namespaces, is_wide: self.output == Some(Layout::Wide) };
        self.render(&summaries, |summaries| table.of(summaries))
    }

    fn render<T: Serialize>(&self, items: &[T], table: impl FnOnce(&[T]) -> String) -> anyhow::Result<String> {
        match self.output {
            Some(Layout::Json) => Format::Json.text(&ItemList { items }),
            Some(Layout::Yaml) => Format::Yaml.text(&ItemList { items }),
            _ if items.is_empty() => Ok(String::new()),
            _ => Ok(table(items)),
        }
    }
}
