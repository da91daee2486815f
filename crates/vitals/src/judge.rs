//! `vitals judge`: verdicts, and the merged status, for objects in files.

use std::{
    io::{self, Write},
    iter,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use vitals_core::{Kind, State};
use vitals_inspect::{Judge, Judgement, ObjectVerdict};
use vitals_interpreter::Registry;

use crate::{
    flags::ScriptLimits,
    input::{self, Item, RuleFiles, Subfolders},
    output::{self, Format},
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
    files: RuleFiles,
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
        let registry = self.files.applied_to(&Registry::default())?;
        let mut definitions = Vec::new();
        for path in &self.crd {
            definitions.append(&mut crds(path)?);
        }
        let template = self.template.as_deref().map(template).transpose()?;
        let mut judge = Judge::new(template, definitions, &registry, self.limits.limits())?;
        for path in &self.objects {
            each_object(path, |object| Ok(judge.add(object)?))?;
        }
        let judgement = judge.finish()?;
        output::stream(|out| match self.output {
            Some(Format::Json) => Format::Json.write(out, &judgement),
            Some(Format::Yaml) => write_yaml(out, &judgement),
            None => write_table(out, &judgement),
        })?;
        judgement.warnings.iter().for_each(|warning| output::warn(warning));
        Ok(judgement)
    }
}

/// Nothing is passed over, and no objects are an error: either would let a pipeline pass on what was never judged.
fn each_object(path: &Path, mut take: impl FnMut(Value) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let mut is_empty = true;
    for file in input::files(path, Subfolders::Skipped)? {
        input::each_item(&file, |item| {
            is_empty = false;
            take(object(item)?)
        })?;
    }
    ensure!(!is_empty, "{} holds no object", input::name(path));
    Ok(())
}

fn object(item: Item<'_>) -> anyhow::Result<Value> {
    ensure!(Kind::of(&item.value).is_some(), "{}: an object needs an apiVersion and a kind", item.place());
    let metadata = &item.value["metadata"];
    for (name, part) in [("metadata", metadata), ("metadata.annotations", &metadata["annotations"])] {
        ensure!(part.is_object() || part.is_null(), "{}: {name} must be a map", item.place());
    }
    Ok(item.value)
}

fn template(path: &Path) -> anyhow::Result<Value> {
    let mut template = None;
    let mut count = 0_usize;
    each_object(path, |object| {
        count += 1;
        template = (count == 1).then_some(object);
        Ok(())
    })?;
    template.with_context(|| format!("--template takes one object, and {} holds {count}", input::name(path)))
}

fn crds(path: &Path) -> anyhow::Result<Vec<Value>> {
    let mut documents = input::read_all(path, Subfolders::Skipped)?;
    documents.retain(|document| document.is("CustomResourceDefinition"));
    ensure!(!documents.is_empty(), "{} holds no CustomResourceDefinition", input::name(path));
    Ok(documents.into_iter().map(|document| document.value).collect())
}

/// The verdicts are laid out one at a time, since all of them as one value would take ten times their memory.
fn write_yaml(out: &mut dyn Write, Judgement { verdicts, template, .. }: &Judgement) -> io::Result<()> {
    if let Some(template) = template {
        Format::Yaml.write(out, &json!({"template": template}))?;
    }
    writeln!(out, "verdicts:")?;
    verdicts.iter().try_for_each(|verdict| Format::Yaml.write(out, &[verdict]))
}

fn write_table(out: &mut dyn Write, Judgement { verdicts, template, .. }: &Judgement) -> io::Result<()> {
    let namespaced = template.is_none() && verdicts.iter().any(|each| !each.name.namespace.is_empty());
    let cells =
        |row: [&str; 6]| -> Vec<_> { row.into_iter().skip(usize::from(!namespaced)).map(str::to_owned).collect() };
    let row = |index: usize, ObjectVerdict { kind, name, verdict, .. }: &ObjectVerdict| {
        let object = match (template, kind.name().to_lowercase()) {
            (Some(_), _) => Judge::cluster(index),
            (None, kind) if name.name.is_empty() => kind,
            (None, kind) => format!("{kind}/{}", name.name),
        };
        cells([&name.namespace, &object, verdict.state.name(), &verdict.reason, &verdict.rule, &verdict.message])
    };
    let heading =
        ["NAMESPACE", if template.is_some() { "CLUSTER" } else { "NAME" }, "STATE", "REASON", "RULE", "MESSAGE"];
    // Events are there to explain the other objects, and would crowd them out.
    let is_event =
        |each: &ObjectVerdict| each.kind.name() == "Event" && matches!(each.kind.group(), "" | "events.k8s.io");
    let only_events = verdicts.iter().all(is_event);
    let shown = verdicts.iter().enumerate().filter(|(_, each)| only_events || !is_event(each));
    let rows = iter::once(cells(heading)).chain(shown.map(|(index, each)| row(index, each)));
    for line in output::table_lines(rows) {
        writeln!(out, "{}", line.trim_end())?;
    }
    if let Some(template) = template {
        writeln!(out, "\nThe template gets:")?;
        Format::Yaml.write(out, &json!({"status": template["status"]}))?;
    }
    Ok(())
}
