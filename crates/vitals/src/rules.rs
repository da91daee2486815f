//! `vitals rules`: what performs each operation, for each kind.

use std::{
    collections::{BTreeMap, BTreeSet},
    process::ExitCode,
    sync::Arc,
};

use anyhow::Context;
use serde::Serialize;
use vitals_controller::inspect;
use vitals_core::{Kind, Operation};
use vitals_interpreter::{Customization, Registry, Rule, Webhook};

use crate::{
    control_plane::ControlPlane,
    input::Files,
    output::{self, Format},
};

const EXAMPLES: &str = "Examples:
  vitals rules
  vitals rules -f customization.yaml
  vitals rules --context karmada-apiserver -o json";

/// List each kind with the source of each operation
///
/// With --kubeconfig or --context, the list includes the customizations and webhooks of that control plane.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    control_plane: ControlPlane,
    /// The format of the list [default: a table]
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<Format>,
}

/// One kind. The status operations are always listed, and the others when a script or a webhook performs them.
#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    kind: Kind,
    operations: BTreeMap<&'static str, String>,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let live = self.control_plane.is_named().then(|| inspect::registry(&self.control_plane.kubeconfig()));
        let registry = with_files(&live.transpose()?.unwrap_or_default(), &self.files)?;
        let targets = registry.customizations().map(|customization| customization.target.clone());
        let named = registry.webhooks().flat_map(|webhook| webhook.named_kinds());
        let kinds: BTreeSet<_> = Registry::builtin_kinds().chain(targets).chain(named).collect();
        let rows: Vec<_> = kinds.into_iter().map(|kind| Row::of(kind, &registry)).collect();
        match self.output {
            Some(format) => format.print(&rows)?,
            None => output::print(&table(&rows))?,
        }
        for webhook in registry.webhooks() {
            output::note(&format!("webhook {} also serves any unlisted kind that its rules match", webhook.name));
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// The registry as it would be with the files applied: an object in them replaces the one of the same name.
pub(crate) fn with_files(registry: &Registry, files: &Files) -> anyhow::Result<Registry> {
    let mut customizations: Vec<_> = registry.customizations().cloned().collect();
    let mut webhooks: Vec<Arc<Webhook>> = registry.webhooks().cloned().collect();
    for document in files.documents(&[Customization::KIND, Webhook::KIND])? {
        let name = &document.value["metadata"]["name"];
        if document.is(Webhook::KIND) {
            webhooks.retain(|webhook| *name != webhook.origin.name);
            webhooks.extend(Webhook::parse_all(&document.value).with_context(|| document.place())?);
        } else {
            customizations.retain(|customization| *name != customization.origin.name);
            customizations.push(Customization::parse(&document.value).with_context(|| document.place())?);
        }
    }
    Ok(Registry::new(customizations, webhooks))
}

impl Row {
    fn of(kind: Kind, registry: &Registry) -> Self {
        let source = |operation: Operation| match registry.rule(&kind, operation) {
            Rule::Default if !Operation::STATUS.contains(&operation) => None,
            Rule::Script(_) if operation == Operation::InterpretDependency => {
                let all = registry.scripts(&kind, operation).map(|script| Rule::Script(script.clone()).to_string());
                Some(all.collect::<Vec<_>>().join(" + "))
            }
            rule => Some(rule.to_string()),
        };
        let operations =
            Operation::ALL.into_iter().filter_map(|operation| Some((operation.name(), source(operation)?)));
        Self { operations: operations.collect(), kind }
    }
}

fn table(rows: &[Row]) -> String {
    let status = Operation::STATUS.map(Operation::name);
    let mut lines = vec![["APIVERSION", "KIND", "REFLECT", "HEALTH", "AGGREGATE"].map(str::to_owned).to_vec()];
    let mut any_other = false;
    for Row { kind, operations } in rows {
        let mut cells = vec![kind.api_version().to_owned(), kind.name().to_owned()];
        cells.extend(status.iter().filter_map(|name| operations.get(name).cloned()));
        let mut others = BTreeMap::<&str, Vec<&str>>::new();
        for (name, source) in operations.iter().filter(|(name, _)| !status.contains(name)) {
            others.entry(source).or_default().push(name);
        }
        if !others.is_empty() {
            let others = others.iter().map(|(source, names)| format!("{}: {source}", names.join(", ")));
            cells.push(others.collect::<Vec<_>>().join("; "));
            any_other = true;
        }
        lines.push(cells);
    }
    if let Some(header) = lines.first_mut().filter(|_| any_other) {
        header.push("OTHER".to_owned());
    }
    output::table(&lines)
}
