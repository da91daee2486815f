//! `vitals judge`: verdicts, and the merged status, for objects in files.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{bail, ensure};
use serde_json::{Value, json};
use vitals_controller::inspect::{self, Judgement, ObjectVerdict};
use vitals_core::State;
use vitals_interpreter::Registry;

use crate::{
    input::{self, Document, Files},
    limits::ScriptLimits,
    output::{self, Format},
    rules,
};

const EXAMPLES: &str = "Exit codes: 0 if every object is Healthy or Suspended, 1 if not, 2 after an error.

Examples:
  kubectl get certificates -A -o yaml | vitals judge -
  kubectl get deploy,sts,rs,pods,events -o yaml | vitals judge -
  vitals judge -f policy.yaml --crd crd.yaml object.yaml
  vitals judge --template web.yaml east.yaml west.yaml -o json";

const ERROR: u8 = 2;

/// Say how objects of any kind fare, and what status their template would get, with no cluster
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Files or folders with objects or lists of them, in YAML or JSON; - is standard input
    #[arg(value_name = "OBJECTS", required = true)]
    objects: Vec<PathBuf>,
    #[command(flatten)]
    files: Files,
    /// A file or folder with CRDs, which say whether a kind has a status and what that may hold. May be repeated
    #[arg(long, value_name = "FILE")]
    crd: Vec<PathBuf>,
    /// A file with a template. The objects are then its copies, in the clusters member1, member2 and so on
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,
    /// The format of the result [default: a table]
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<Format>,
    #[command(flatten)]
    limits: ScriptLimits,
}

impl Args {
    pub(crate) fn run(self) -> ExitCode {
        match self.judge() {
            Ok(judgement) if judgement.failed => ERROR.into(),
            Ok(judgement) => {
                output::exit_code(judgement.verdicts.iter().all(|each| each.verdict.state >= State::Suspended))
            }
            Err(error) => {
                output::report(&error);
                ERROR.into()
            }
        }
    }

    fn judge(&self) -> anyhow::Result<Judgement> {
        let registry = rules::with_files(&Registry::default(), &self.files)?;
        let all = |paths: &[PathBuf], read: fn(&Path) -> anyhow::Result<Vec<Value>>| {
            paths.iter().map(|path| read(path)).collect::<Result<Vec<_>, _>>().map(|read| read.concat())
        };
        let (crds, template) = (all(&self.crd, crds)?, self.template.as_deref().map(template).transpose()?);
        let objects = all(&self.objects, objects)?;
        let judgement = inspect::judge(&objects, template.as_ref(), &crds, &registry, self.limits.limits())?;
        match self.output {
            Some(format) => format.print(&judgement)?,
            None => output::print(&text(&judgement))?,
        }
        judgement.warnings.iter().for_each(|warning| output::warn(warning));
        Ok(judgement)
    }
}

/// Nothing is passed over, and no objects are an error: either would let a pipeline pass on what was never judged.
fn objects(path: &Path) -> anyhow::Result<Vec<Value>> {
    let documents = input::read_all(path, false)?;
    ensure!(!documents.is_empty(), "{} holds no object", input::name(path));
    documents.into_iter().map(object).collect()
}

fn object(document: Document) -> anyhow::Result<Value> {
    ensure!(document.kind().is_some(), "{}: an object needs an apiVersion and a kind", document.place());
    let metadata = &document.value["metadata"];
    for (name, part) in [("metadata", metadata), ("metadata.annotations", &metadata["annotations"])] {
        ensure!(part.is_object() || part.is_null(), "{}: {name} must be a map", document.place());
    }
    Ok(document.value)
}

fn template(path: &Path) -> anyhow::Result<Value> {
    match <[Value; 1]>::try_from(objects(path)?) {
        Ok([template]) => Ok(template),
        Err(all) => bail!("--template takes one object, and {} holds {}", input::name(path), all.len()),
    }
}

fn crds(path: &Path) -> anyhow::Result<Vec<Value>> {
    let mut documents = input::read_all(path, false)?;
    documents.retain(|document| document.is("CustomResourceDefinition"));
    ensure!(!documents.is_empty(), "{} holds no CustomResourceDefinition", input::name(path));
    Ok(documents.into_iter().map(|document| document.value).collect())
}

fn text(Judgement { verdicts, template, .. }: &Judgement) -> String {
    let namespaced = template.is_none() && verdicts.iter().any(|each| !each.name.namespace.is_empty());
    let row = |ObjectVerdict { kind, name, cluster, verdict, .. }: &ObjectVerdict| {
        let object = match (template, kind.name().to_lowercase()) {
            (Some(_), _) => cluster.clone(),
            (None, kind) if name.name.is_empty() => kind,
            (None, kind) => format!("{kind}/{}", name.name),
        };
        [&*name.namespace, &object, verdict.state.name(), &verdict.reason, &verdict.rule, &verdict.message]
            .map(str::to_owned)
    };
    let heading =
        ["NAMESPACE", if template.is_some() { "CLUSTER" } else { "NAME" }, "STATE", "REASON", "RULE", "MESSAGE"];
    // Events are there to explain the other objects, and would crowd them out.
    let is_event =
        |each: &ObjectVerdict| each.kind.name() == "Event" && matches!(each.kind.group(), "" | "events.k8s.io");
    let only_events = verdicts.iter().all(is_event);
    let shown = verdicts.iter().filter(|each| only_events || !is_event(each));
    let rows = [heading.map(str::to_owned)].into_iter().chain(shown.map(row));
    let rows: Vec<Vec<_>> = rows.map(|row| row.into_iter().skip(usize::from(!namespaced)).collect()).collect();
    let mut text: String = output::table(&rows).lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
    if let Some(template) = template {
        text.extend(["\nThe template gets:\n", &output::yaml(&json!({"status": template["status"]}))]);
    }
    text
}
