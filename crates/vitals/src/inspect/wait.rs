//! `vitals wait`: a gate for a pipeline.

use std::{collections::HashMap, path::PathBuf, process::ExitCode, time::Duration};

use anyhow::{Context, bail, ensure};
use serde_json::json;
use vitals_core::{Name, State};
use vitals_inspect::{Assessed, Awaited, Selection, is_propagated};

use super::{FleetFlags, OutputFlag, kind_and_name, progress::Progress, spelling, verdict};
use crate::{
    flags::parse::duration,
    input::{self, Subfolders},
    output,
};

const EXAMPLES: &str = "Exit codes: 0 once all are Healthy, 1 if one is Degraded or at the timeout, 2 after an error.

Examples:
  vitals wait deployment/web certificate/web -n shop
  kubectl apply -f shop/ && vitals wait -f shop/ --timeout 10m
  vitals wait deployments -l team=payments";

const ERROR: u8 = 2;

/// Wait until templates are Healthy in every scheduled cluster, at their current generation
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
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

impl Args {
    pub(crate) fn run(self) -> ExitCode {
        self.wait().map_or_else(
            |error| {
                output::report(&error);
                ERROR.into()
            },
            output::exit_code,
        )
    }

    fn wait(&self) -> anyhow::Result<bool> {
        let (named, selection) = self.targets()?;
        let (observer, mut shown) = (Progress::silent(), HashMap::new());
        let show = |templates: &[Assessed<Awaited>]| {
            for (subject, line) in templates.iter().flat_map(lines).filter(|_| self.output.format.is_none()) {
                if shown.insert(subject.clone(), line.clone()).as_ref() != Some(&line) {
                    // The exit code is the answer, whether or not anyone reads this.
                    _ = output::line(&format!("{subject}: {line}"));
                }
            }
        };
        let templates = self.fleet.inspection(&observer).wait(&named, &selection, self.timeout, show)?;
        for template in &templates {
            for note in &template.notes {
                output::note(&format!("note: {}: {note}", name(template)));
            }
        }
        let ready = templates.iter().all(|template| template.subject.ready);
        match self.output.format {
            Some(format) => format.print(&json!({"ready": ready, "items": templates}))?,
            None if ready => templates.iter().try_for_each(|template| output::line(&passed(template)))?,
            None => {}
        }
        if !ready {
            self.report(&templates);
        }
        Ok(ready)
    }

    fn report(&self, templates: &[Assessed<Awaited>]) {
        match templates.iter().find(|template| template.subject.failed) {
            Some(failed) => output::note(&format!("error: {} is Degraded", name(failed))),
            None => output::note(&format!("error: timed out after {:?}", self.timeout)),
        }
        for template in templates.iter().filter(|template| !template.subject.ready) {
            let subject = name(template);
            if let Some(obstacle) = obstacle(template) {
                output::note(&format!("  {subject}: {obstacle}"));
            }
            for copy in template.unwell() {
                output::note(&format!("  {subject} in {}: {}", copy.cluster, verdict::line(copy)));
            }
        }
    }

    fn targets(&self) -> anyhow::Result<(Vec<(String, Name)>, Selection)> {
        let (mut named, mut selection) = (Vec::new(), Selection::default());
        selection.namespace = self.namespace.clone().filter(|namespace| !namespace.is_empty());
        selection.labels = self.selector.clone().unwrap_or_default();
        match self.objects.as_slice() {
            [kind] if !selection.labels.is_empty() && !kind.contains('/') => selection.kind = Some(kind.clone()),
            [_, ..] if !selection.labels.is_empty() => bail!("with -l, give one KIND or none, and no name"),
            [kind, rest @ ..] if !kind.contains('/') && !rest.is_empty() => {
                for name in rest {
                    named.push((kind.clone(), Name::new("", kind_and_name(&format!("{kind}/{name}"))?.1)));
                }
            }
            objects => {
                for object in objects {
                    let (kind, name) = kind_and_name(object)?;
                    named.push((kind.into(), Name::new("", name)));
                }
            }
        }
        for path in &self.paths {
            for document in input::read_all(path, Subfolders::searched_if(self.recursive))? {
                let Some(kind) = document.kind().filter(is_propagated) else { continue };
                let text = |key: &str| document.value["metadata"][key].as_str().filter(|text| !text.is_empty());
                let name = text("name").with_context(|| format!("{}: it has no metadata.name", document.place()))?;
                let spelt = format!("{}.{}.{}", kind.name(), kind.version(), kind.group());
                named
                    .push((spelt.trim_end_matches('.').into(), Name::new(text("namespace").unwrap_or_default(), name)));
            }
        }
        ensure!(
            !named.is_empty() || !selection.labels.is_empty(),
            "no template to wait for; give KIND/NAME, -l, or -f with objects that Karmada propagates"
        );
        Ok((named, selection))
    }
}

fn name(Assessed { subject: Awaited { kind, name, .. }, .. }: &Assessed<Awaited>) -> String {
    let namespace = if name.namespace.is_empty() { String::new() } else { format!(" -n {}", name.namespace) };
    spelling(kind, name) + &namespace
}

/// What a template waits for, other than its copies.
fn obstacle(template: &Assessed<Awaited>) -> Option<String> {
    match template.misplaced() {
        Some(placement) if placement.state == State::Degraded => Some(format!("Degraded: {}", placement.message)),
        _ => template.subject.obstacle.clone(),
    }
}

/// What each line of progress is about, and what it says.
fn lines(template: &Assessed<Awaited>) -> impl Iterator<Item = (String, String)> {
    let obstacle = obstacle(template).map(|obstacle| (name(template), obstacle));
    let copies =
        template.verdicts.iter().map(|copy| (format!("{} in {}", name(template), copy.cluster), verdict::line(copy)));
    obstacle.into_iter().chain(copies)
}

fn passed(template: &Assessed<Awaited>) -> String {
    let generation = template.subject.generation.map(|number| format!(" at generation {number}")).unwrap_or_default();
    format!("{} is Healthy in {}{generation}", name(template), super::counted(template.verdicts.len(), "cluster"))
}
