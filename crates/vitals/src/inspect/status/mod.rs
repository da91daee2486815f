//! `vitals status`: which application is broken, where and why.

mod applications;
mod clusters;
mod layout;
mod templates;

use std::{
    io::{self, IsTerminal, Write},
    ops::ControlFlow,
    process::ExitCode,
    sync::Arc,
};

use anyhow::ensure;
use serde::Serialize;
use vitals_core::State;
use vitals_inspect::status::{Detail, Selection, StatusReport, status, watch};

use self::layout::TableLayout;
use super::{
    flags::{FleetFlags, application, chosen_namespace},
    names,
    page::counted,
    progress::Progress,
};
use crate::output::{self, Format};

const EXAMPLES: &str = "Examples:
  vitals status -A --unhealthy
  vitals status -A --by-app
  vitals status deploy,sts -n shop --app storefront --watch
  vitals status -A --by-cluster";

const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// List templates, worst first, with since when, in which clusters and why they are not Healthy
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub(crate) struct StatusArgs {
    /// Only these templates, as for kubectl: deploy, deploy,sts, deploy web or deploy/web
    #[arg(value_name = "KIND[/NAME]")]
    objects: Vec<String>,
    /// The namespace to list [default: the context's]
    #[arg(short, long)]
    namespace: Option<String>,
    /// List every namespace, and the cluster-scoped bindings
    #[arg(short = 'A', long)]
    all_namespaces: bool,
    /// Only templates with these labels, such as app=web
    #[arg(short = 'l', long, value_name = "SELECTOR")]
    selector: Option<String>,
    /// Only the templates of this application
    #[arg(long, value_name = "NAME", value_parser = application)]
    app: Option<Arc<str>>,
    /// Only templates in this member, with their state there
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    /// Only templates that are not Healthy, and not ignored
    #[arg(long)]
    unhealthy: bool,
    /// Only templates with a stored result that is out of date
    #[arg(long)]
    stale: bool,
    /// Count each cluster's copies by state
    #[arg(long)]
    by_cluster: bool,
    /// Show one row for each application, with its worst template
    #[arg(long, conflicts_with = "by_cluster")]
    by_app: bool,
    /// Keep watching, and print the result again whenever it changes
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

/// What one look gives to print.
#[derive(PartialEq)]
enum Answer {
    Text(String),
    /// A table would have no rows, and this says why.
    NoRows(String),
}

impl StatusArgs {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let selection = self.selection()?;
        let progress = Progress::new();
        if self.watch {
            self.keep_watching(&progress, &selection)?;
        } else {
            let report = self.fleet.inspect(&progress, |inspection| status(inspection, &selection))?;
            print(&self.answer(report)?)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Prints each answer that differs from the last, until stdout is closed.
    fn keep_watching(&self, progress: &Progress, selection: &Selection) -> anyhow::Result<()> {
        let mut shown = None;
        let mut show = |report| -> anyhow::Result<()> {
            progress.clear();
            let answer = self.answer(report)?;
            match &shown {
                None => print(&answer)?,
                Some(shown) if *shown != answer => self.redraw(&answer)?,
                Some(_) => {}
            }
            shown = Some(answer);
            Ok(())
        };
        let go_on = |report| if show(report).is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        Ok(self.fleet.inspect(progress, |inspection| watch(inspection, selection, go_on))?)
    }

    fn redraw(&self, answer: &Answer) -> io::Result<()> {
        let mut stdout = io::stdout();
        let separator = match self.output {
            Some(Layout::Json) => "",
            Some(Layout::Yaml) => "---\n",
            _ if stdout.is_terminal() => CLEAR_SCREEN,
            _ => "\n",
        };
        match answer {
            Answer::Text(text) => write!(stdout, "{separator}{text}")?,
            Answer::NoRows(why) => writeln!(stdout, "{separator}{why}")?,
        }
        stdout.flush()
    }

    fn is_roll_up(&self) -> bool {
        self.by_app || self.by_cluster
    }

    fn selection(&self) -> anyhow::Result<Selection> {
        let mut selection = Selection {
            namespace: chosen_namespace(self.namespace.as_deref()),
            all_namespaces: self.all_namespaces,
            kinds: Vec::new(),
            named: Vec::new(),
            labels: self.selector.clone().unwrap_or_default(),
            application: self.app.clone(),
            cluster: self.cluster.clone(),
            // A roll-up counts the Healthy templates too, and is filtered afterwards.
            only_unhealthy: self.unhealthy && !self.is_roll_up(),
            detail: Detail::Verdicts,
        };
        if self.stale || (self.output.is_some() && !self.is_roll_up()) {
            selection.detail = Detail::StoredResults;
        }
        match self.objects.as_slice() {
            [kinds] if !kinds.contains('/') => {
                selection.kinds = kinds.split(',').map(|kind| kind.trim().to_owned()).collect();
                selection.kinds.retain(|kind| !kind.is_empty());
                ensure!(!selection.kinds.is_empty(), "{kinds:?} is not a kind, such as deployments");
            }
            objects => selection.named = names::parse_all(objects)?,
        }
        ensure!(
            selection.named.is_empty() || !self.all_namespaces,
            "a name needs its namespace: give -n in place of -A"
        );
        Ok(selection)
    }

    fn answer(&self, report: StatusReport) -> anyhow::Result<Answer> {
        let StatusReport { mut summaries, healthy_left_out, mut ignored_left_out } = report;
        if self.is_roll_up() {
            ignored_left_out += summaries.extract_if(.., |summary| summary.ignored).count();
        }
        let no_rows = self.why_no_rows(summaries.len() + healthy_left_out, ignored_left_out);
        if self.stale {
            summaries.retain(|summary| summary.stored.as_ref().is_some_and(|stored| !stored.stale.is_empty()));
        }
        let layout = TableLayout {
            has_namespaces: self.all_namespaces,
            has_stored_results: self.stale || self.output == Some(Layout::Wide),
            is_wide: self.output == Some(Layout::Wide),
            has_dates: self.watch,
        };
        let text = if self.by_cluster {
            let mut totals = clusters::totals(&summaries);
            totals.retain(|total| !self.unhealthy || total.state != State::Healthy);
            self.render(&totals, clusters::table)?
        } else if self.by_app {
            let mut totals = applications::totals(&summaries);
            totals.retain(|total| !self.unhealthy || total.state != State::Healthy);
            self.render(&totals, |totals| applications::table(totals, layout))?
        } else {
            self.render(&summaries, |summaries| templates::table(summaries, layout))?
        };
        Ok(text.map_or(Answer::NoRows(no_rows), Answer::Text))
    }

    /// `None` for a table with no rows.
    fn render<T: Serialize>(&self, items: &[T], table: impl FnOnce(&[T]) -> String) -> anyhow::Result<Option<String>> {
        match self.output {
            Some(Layout::Json) => Format::Json.text(&ItemList { items }).map(Some),
            Some(Layout::Yaml) => Format::Yaml.text(&ItemList { items }).map(Some),
            _ if items.is_empty() => Ok(None),
            _ => Ok(Some(table(items))),
        }
    }

    /// What an empty table means, once this many templates have been `checked`, and that many more `ignored`.
    fn why_no_rows(&self, checked: usize, ignored: usize) -> String {
        let templates = counted(checked, "template");
        let besides = if ignored == 0 { String::new() } else { format!(" {ignored} more ignored.") };
        if checked == 0 && ignored > 0 {
            format!("Nothing to show but {}.", counted(ignored, "ignored template"))
        } else if checked == 0 {
            self.nothing_found()
        } else if self.stale {
            let among = if self.unhealthy { " among those that are not Healthy" } else { "" };
            format!("Nothing is stale{among}: {templates} checked.{besides}")
        } else if self.by_cluster {
            // A template that is in no cluster has no copy to count, so this is no all-clear.
            let which = if self.unhealthy { " that is not Healthy" } else { "" };
            format!("No cluster has a copy{which}: {templates} checked.{besides}")
        } else {
            format!("All Healthy: {templates} checked.{besides}")
        }
    }

    fn nothing_found(&self) -> String {
        let is_filtered =
            !self.objects.is_empty() || self.selector.is_some() || self.app.is_some() || self.cluster.is_some();
        let bindings = if is_filtered { "matching bindings" } else { "bindings" };
        let hint = if self.all_namespaces { "" } else { " in this namespace; try --namespace or -A" };
        format!("No {bindings} found{hint}.")
    }
}

/// With no rows, stdout stays empty for the scripts that test that.
fn print(answer: &Answer) -> anyhow::Result<()> {
    match answer {
        Answer::Text(text) => output::print(text),
        Answer::NoRows(why) => {
            output::note(why);
            Ok(())
        }
    }
}
