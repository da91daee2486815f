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
use vitals_inspect::{Assessed, Selection, Summary};

use super::{FleetFlags, progress::Progress};
use crate::output::{self, Format};

const EXAMPLES: &str = "Examples:
  vitals status -A --unhealthy
  vitals status deployments -n shop -l app=web --watch
  vitals status -A --by-cluster";

const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
/// A watch pauses this many times as long as it took to read, so that a large fleet is not read without a break.
const REST: u32 = 4;

/// List templates, worst first, with the clusters that are not Healthy and why
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub(crate) struct Args {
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
struct List<T> {
    items: Vec<T>,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let (progress, mut started) = (Progress::new(), Instant::now());
        let mut shown = self.look(&progress)?;
        output::print(&shown)?;
        if shown.is_empty() {
            output::note(&self.nothing());
        }
        if !self.watch {
            return Ok(ExitCode::SUCCESS);
        }
        loop {
            thread::sleep(SHORTEST_PAUSE.max(started.elapsed() * REST));
            started = Instant::now();
            match self.look(&progress) {
                Ok(text) if text == shown => {}
                Ok(text) if self.redraw(&text).is_err() => break,
                Ok(text) => shown = text,
                Err(error) => output::warn(&format!("{error:#}. Still trying")),
            }
        }
        Ok(ExitCode::SUCCESS)
    }

    fn redraw(&self, text: &str) -> io::Result<()> {
        let mut stdout = io::stdout();
        let separator = match self.output {
            Some(Layout::Json) => "",
            Some(Layout::Yaml) => "---\n",
            _ if stdout.is_terminal() => "\x1b[H\x1b[2J",
            _ => "\n",
        };
        write!(stdout, "{separator}{text}")?;
        if text.is_empty() {
            writeln!(stdout, "{}", self.nothing())?;
        }
        stdout.flush()
    }

    fn nothing(&self) -> String {
        let filtered =
            self.unhealthy || self.stale || self.kind.is_some() || self.selector.is_some() || self.cluster.is_some();
        let hint = if self.all_namespaces { "" } else { " in this namespace; try --namespace or -A" };
        format!("No {}bindings found{hint}.", if filtered { "matching " } else { "" })
    }

    fn look(&self, progress: &Progress) -> anyhow::Result<String> {
        let mut selection = Selection::default();
        selection.namespace = self.namespace.clone().filter(|namespace| !namespace.is_empty());
        (selection.all_namespaces, selection.labels) = (self.all_namespaces, self.selector.clone().unwrap_or_default());
        (selection.kind, selection.cluster) = (self.kind.clone(), self.cluster.clone());
        let summaries = self.fleet.inspection(progress).survey(&selection);
        progress.clear();
        let mut summaries: Vec<Assessed<Summary>> = summaries?;
        summaries.retain(|summary| !self.stale || !summary.subject.stale.is_empty());
        let wide = self.output == Some(Layout::Wide);
        if self.by_cluster {
            let mut totals = clusters::totals(&summaries);
            totals.retain(|total| !self.unhealthy || total.state != State::Healthy);
            return self.render(totals, clusters::table);
        }
        summaries.retain(|summary| !self.unhealthy || summary.state != State::Healthy);
        self.render(summaries, |summaries| templates::table(summaries, self.all_namespaces, wide))
    }

    fn render<T: Serialize>(&self, items: Vec<T>, table: impl FnOnce(&[T]) -> String) -> anyhow::Result<String> {
        match self.output {
            Some(Layout::Json) => Format::Json.text(&List { items }),
            Some(Layout::Yaml) => Format::Yaml.text(&List { items }),
            _ if items.is_empty() => Ok(String::new()),
            _ => Ok(table(&items)),
        }
    }
}
