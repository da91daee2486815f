//! `vitals wait`: a gate for a pipeline.

mod text;

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
    process::ExitCode,
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, ensure};
use clap::builder::NonEmptyStringValueParser;
use serde_json::json;
use vitals_core::markers::Markers;
use vitals_inspect::{
    SpeltName, is_propagated,
    wait::{AwaitedTemplate, ChosenClusters, Timing, WaitFor, wait},
};

use self::text::ChangeLog;
use super::{
    flags::{FleetFlags, OutputFlag, application, chosen_namespace},
    names,
    progress::Progress,
};
use crate::{
    flags::parse::duration,
    input::{self, Document, Subfolders},
    output,
};

const EXAMPLES: &str = "Exit codes: 0 once all are Healthy, 1 if one is Degraded or at the timeout, 2 after an error.

Examples:
  vitals wait deployment/web certificate/web -n shop
  kubectl apply -f shop/ && vitals wait -f shop/ --timeout 10m
  vitals wait deployments -l team=payments
  vitals wait --app storefront --cluster canary --stable-for 5m";

/// Wait until templates are Healthy in every scheduled cluster, or in some, at their current generation
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct WaitArgs {
    /// The templates; with -l, at most one KIND
    #[arg(value_name = "KIND/NAME")]
    objects: Vec<String>,
    /// A file or folder of templates; - is standard input. May be repeated
    #[arg(short = 'f', long = "filename", value_name = "FILE", value_delimiter = ',')]
    paths: Vec<PathBuf>,
    /// Also read the folders inside a folder given with -f
    #[arg(short = 'R', long)]
    recursive: bool,
    /// Wait for the templates with these labels, such as app=web
    #[arg(short = 'l', long, value_name = "SELECTOR")]
    selector: Option<String>,
    /// Wait for the templates of this application
    #[arg(long, value_name = "NAME", value_parser = application, conflicts_with_all = ["objects", "paths", "selector"])]
    app: Option<Arc<str>>,
    /// The namespace of the templates that name none [default: the context's]
    #[arg(short, long)]
    namespace: Option<String>,
    /// Wait for this member alone. May be repeated
    #[arg(long = "cluster", value_name = "NAME", value_delimiter = ',', value_parser = NonEmptyStringValueParser::new())]
    clusters: Vec<String>,
    /// Wait for the members alone whose Clusters have these labels, such as stage=canary
    #[arg(long, value_name = "SELECTOR", value_parser = NonEmptyStringValueParser::new())]
    cluster_selector: Option<String>,
    /// How long the templates get to turn Healthy; 0 looks once
    #[arg(long, value_name = "DURATION", value_parser = duration, default_value = "5m")]
    timeout: Duration,
    /// How long they must then stay so. This comes on top of --timeout
    #[arg(long, value_name = "DURATION", value_parser = duration, default_value = "0")]
    stable_for: Duration,
    #[command(flatten)]
    output: OutputFlag,
    #[command(flatten)]
    fleet: FleetFlags,
}

impl WaitArgs {
    pub(crate) fn run(self) -> ExitCode {
        output::code_or_error(self.wait())
    }

    fn wait(&self) -> anyhow::Result<ExitCode> {
        let wait_for = self.templates_to_wait_for()?;
        let progress = Progress::drawn_by_caller();
        let is_watched_live = progress.is_on_terminal() && io::stdout().is_terminal();
        let mut log = ChangeLog::default();
        let show = |templates: &[AwaitedTemplate]| {
            if is_watched_live {
                progress.draw(&text::summary(templates));
            } else if self.output.format.is_none() {
                log.print_changes(templates);
            }
        };
        let timing = Timing { timeout: self.timeout, stable_for: self.stable_for };
        let templates = self.fleet.inspect(&progress, |inspection| wait(inspection, &wait_for, timing, show))?;

        text::print_notes(&templates);
        let ready = templates.iter().all(|template| template.ready);
        match self.output.format {
            Some(format) => format.print(&json!({"ready": ready, "items": templates}))?,
            None if ready => text::print_success(&templates)?,
            None => {}
        }
        if !ready {
            text::print_failure(&templates, self.timeout);
        }
        Ok(output::exit_code(ready))
    }

    fn templates_to_wait_for(&self) -> anyhow::Result<WaitFor> {
        let mut wait_for = WaitFor {
            named: Vec::new(),
            in_files: Vec::new(),
            labels: self.selector.clone().unwrap_or_default(),
            labelled_kind: None,
            application: self.app.clone(),
            clusters: ChosenClusters {
                names: self.clusters.clone(),
                labels: self.cluster_selector.clone().unwrap_or_default(),
            },
            namespace: chosen_namespace(self.namespace.as_deref()),
        };
        if wait_for.labels.is_empty() {
            wait_for.named = names::parse_all(&self.objects)?;
        } else {
            let has_only_a_kind = self.objects.len() <= 1 && self.objects.iter().all(|kind| !kind.contains('/'));
            ensure!(has_only_a_kind, "with -l, give one KIND or none, and no name");
            wait_for.labelled_kind = self.objects.first().cloned();
        }
        for path in &self.paths {
            for document in input::read_all(path, Subfolders::searched_if(self.recursive))? {
                wait_for.in_files.extend(named_in_file(&document)?);
            }
        }
        let has_names = !wait_for.named.is_empty() || !wait_for.in_files.is_empty();
        ensure!(
            has_names || !wait_for.labels.is_empty() || self.app.is_some(),
            "no template to wait for; give KIND/NAME, -l, --app, or -f with objects that Karmada propagates and that \
             are not ignored"
        );
        Ok(wait_for)
    }
}

/// `None` for an object that Karmada gives no binding, and for one that opts out, which need not even exist any more.
fn named_in_file(document: &Document) -> anyhow::Result<Option<SpeltName>> {
    let Some(kind) = document.kind().filter(is_propagated) else { return Ok(None) };
    if Markers::of(&document.value["metadata"]).is_ignored {
        return Ok(None);
    }
    let metadata_text = |key: &str| document.value["metadata"][key].as_str().filter(|text| !text.is_empty());
    let name = metadata_text("name").with_context(|| format!("{}: it has no metadata.name", document.place()))?;
    let qualified_kind = format!("{}.{}.{}", kind.name(), kind.version(), kind.group());
    Ok(Some(SpeltName {
        kind: qualified_kind.trim_end_matches('.').into(),
        namespace: metadata_text("namespace").map(str::to_owned),
        name: name.into(),
    }))
}
