//! `vitals status`: a table of bindings.

use std::process::ExitCode;

use serde::Serialize;
use vitals_controller::inspect::{Namespaces, Summary};

use super::FleetFlags;
use crate::output;

const EXAMPLES: &str = "Examples:
  vitals status -n shop
  vitals status -A -o json";

/// List bindings, with their healthy and total clusters and what is stale
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The namespace to list [default: the context's]
    #[arg(short, long)]
    namespace: Option<String>,
    /// List every namespace, and the cluster-scoped bindings
    #[arg(short = 'A', long)]
    all_namespaces: bool,
    #[command(flatten)]
    fleet: FleetFlags,
}

#[derive(Serialize)]
struct List {
    items: Vec<Summary>,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let namespace = self.namespace.as_deref().filter(|namespace| !namespace.is_empty());
        let namespaces = if self.all_namespaces { Namespaces::All } else { Namespaces::One(namespace) };
        let list = |items| List { items };
        let list = self.fleet.answer(|fleet| fleet.status(namespaces).map(list), |list| self.table(&list.items))?;
        if list.items.is_empty() && self.fleet.output.is_none() {
            let hint = if self.all_namespaces { "" } else { " in this namespace; try --namespace or -A" };
            output::note(&format!("No bindings found{hint}."));
        }
        Ok(ExitCode::SUCCESS)
    }

    fn table(&self, summaries: &[Summary]) -> String {
        if summaries.is_empty() {
            return String::new();
        }
        let header = ["NAMESPACE", "TEMPLATE", "HEALTHY", "STALE", "CAUSES"].map(String::from);
        let rows = [header].into_iter().chain(summaries.iter().map(row));
        let skipped = usize::from(!self.all_namespaces);
        output::table(&rows.map(|row| row.into_iter().skip(skipped).collect()).collect::<Vec<_>>())
    }
}

/// The template is spelt so that it can be given to `explain`.
fn row(Summary { kind, name, healthy, total, stale, causes, .. }: &Summary) -> [String; 5] {
    let resource = format!("{}.{}", kind.name().to_lowercase(), kind.group());
    [
        name.namespace.to_string(),
        format!("{}/{}", resource.trim_end_matches('.'), name.name),
        format!("{healthy}/{total}"),
        stale.iter().map(|stale| format!("{stale:?}").to_lowercase()).collect::<Vec<_>>().join(","),
        causes.iter().map(ToString::to_string).collect::<Vec<_>>().join(","),
    ]
    .map(|cell| if cell.is_empty() { "-".into() } else { cell })
}
