//! `vitals wait`: a gate for a pipeline.

mod text;

use std::{path::PathBuf, process::ExitCode, time::Duration};

use anyhow::{Context, ensure};
use serde_json::json;
use vitals_inspect::{
    SpeltName, is_propagated,
    wait::{AwaitedTemplate, WaitFor, wait},
};

use self::text::ChangeLog;
use super::{
    flags::{FleetFlags, OutputFlag, chosen_namespace},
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
  vitals wait deployments -l team=payments";

/// Wait until templates are Healthy in every scheduled cluster, at their current generation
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
    /// The namespace of the templates that name none [default: the context's]
    #[arg(short, long)]
    namespace: Option<String>,
    /// How long to wait; 0 looks once
    #[arg(long, value_name = "DURATION", value_parser = duration, default_value = "5m")]
    timeout: Duration,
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
        let mut log = ChangeLog::default();
        let log_changes = |templates: &[AwaitedTemplate]| {
            if self.output.format.is_none() {
                log.print_changes(templates);
            }
        };
        let progress = Progress::warnings_only();
        let templates =
            self.fleet.inspect(&progress, |inspection| wait(inspection, &wait_for, self.timeout, log_changes))?;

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
            labels: self.selector.clone().unwrap_or_default(),
            labelled_kind: None,
            namespace: chosen_namespace(self.namespace.as_deref()),
        };
        if wait_for.labels.is_empty() {
            wait_for.named = self.named_in_arguments()?;
        } else {
            let has_only_a_kind = self.objects.len() <= 1 && self.objects.iter().all(|kind| !kind.contains('/'));
            ensure!(has_only_a_kind, "with -l, give one KIND or none, and no name");
            wait_for.labelled_kind = self.objects.first().cloned();
        }
        for path in &self.paths {
            for document in input::read_all(path, Subfolders::searched_if(self.recursive))? {
                wait_for.named.extend(named_in_file(&document)?);
            }
        }
        ensure!(
            !wait_for.named.is_empty() || !wait_for.labels.is_empty(),
            "no template to wait for; give KIND/NAME, -l, or -f with objects that Karmada propagates"
        );
        Ok(wait_for)
    }

    /// As in kubectl, the arguments are either `KIND NAME...` or `KIND/NAME...`.
    fn named_in_arguments(&self) -> anyhow::Result<Vec<SpeltName>> {
        match self.objects.as_slice() {
            [kind, rest @ ..] if !kind.contains('/') && !rest.is_empty() => {
                rest.iter().map(|name| names::parse(&format!("{kind}/{name}"))).collect()
            }
            objects => objects.iter().map(|object| names::parse(object)).collect(),
        }
    }
}

/// `None` for an object that Karmada gives no binding.
fn named_in_file(document: &Document) -> anyhow::Result<Option<SpeltName>> {
    let Some(kind) = document.kind().filter(is_propagated) else { return Ok(None) };
    let metadata_text = |key: &str| document.value["metadata"][key].as_str().filter(|text| !text.is_empty());
    let name = metadata_text("name").with_context(|| format!("{}: it has no metadata.name", document.place()))?;
    let qualified_kind = format!("{}.{}.{}", kind.name(), kind.version(), kind.group());
    Ok(Some(SpeltName {
        kind: qualified_kind.trim_end_matches('.').into(),
        namespace: metadata_text("namespace").map(str::to_owned),
        name: name.into(),
    }))
}
