//! `vitals status`: which application is broken, where and why.

mod applications;
mod clusters;
mod layout;
mod screen;
mod templates;
mod view;

use std::{ops::ControlFlow, process::ExitCode, sync::Arc};

use anyhow::ensure;
use vitals_inspect::status::{Detail, Selection, status, watch};

use self::{
    layout::TableLayout,
    screen::Screen,
    view::{Rows, View},
};
use super::{
    flags::{FleetFlags, application, chosen_namespace},
    names,
    progress::Progress,
};
use crate::output::Format;

const EXAMPLES: &str = "Examples:
  vitals status -A --unhealthy
  vitals status -A --by-app
  vitals status deploy,sts -n shop --app storefront --watch
  vitals status -A --by-cluster";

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
    #[arg(long, conflicts_with_all = ["by_cluster", "stale"])]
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

impl StatusArgs {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let selection = self.selection()?;
        let view = self.view();
        let progress = Progress::new();
        let mut screen = Screen::new(view.format);
        if !self.watch {
            let report = self.fleet.inspect(&progress, |inspection| status(inspection, &selection))?;
            screen.show(view.answer(report)?)?;
            return Ok(ExitCode::SUCCESS);
        }
        let show = |look: Result<_, vitals_controller::Error>| {
            progress.clear();
            match look {
                Ok(report) => match view.answer(report).and_then(|answer| screen.show(answer)) {
                    Ok(()) => ControlFlow::Continue(()),
                    // Standard output is closed.
                    Err(_) => ControlFlow::Break(()),
                },
                Err(error) => {
                    screen.show_failure(&error.to_string());
                    ControlFlow::Continue(())
                }
            }
        };
        self.fleet.inspect(&progress, |inspection| watch(inspection, &selection, show))?;
        Ok(ExitCode::SUCCESS)
    }

    fn rows(&self) -> Rows {
        if self.by_app {
            Rows::Applications
        } else if self.by_cluster {
            Rows::Clusters
        } else {
            Rows::Templates
        }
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
            only_unhealthy: self.unhealthy && self.rows() == Rows::Templates,
            detail: Detail::Verdicts,
        };
        if self.stale || (self.output.is_some() && self.rows() == Rows::Templates) {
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

    fn view(&self) -> View {
        let is_wide = self.output == Some(Layout::Wide);
        View {
            rows: self.rows(),
            unhealthy: self.unhealthy,
            stale: self.stale,
            is_filtered: !self.objects.is_empty()
                || self.selector.is_some()
                || self.app.is_some()
                || self.cluster.is_some(),
            format: match self.output {
                Some(Layout::Json) => Some(Format::Json),
                Some(Layout::Yaml) => Some(Format::Yaml),
                Some(Layout::Wide) | None => None,
            },
            layout: TableLayout {
                has_namespaces: self.all_namespaces,
                has_stored_results: self.stale || is_wide,
                is_wide,
                has_dates: self.watch,
            },
        }
    }
}
