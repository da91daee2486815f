//! `vitals import`: other tools' health rules, as policies.
//!
//! ```text
//! argo_cd/, flux --rules with their places--> policies --> YAML for kubectl
//! ```

mod argo_cd;
mod flux;
mod policies;

use std::{path::PathBuf, process::ExitCode};

use anyhow::ensure;
use serde_json::json;

use self::policies::Policies;
use crate::{
    input,
    output::{self, Format},
};

const EXAMPLES: &str = "Examples:
  vitals import argo-cd argo-cd/resource_customizations > policies.yaml
  kubectl get configmap argocd-cm -n argocd -o yaml | vitals import argo-cd - > policies.yaml
  kubectl get kustomizations,helmreleases -A -o yaml | vitals import flux - > policies.yaml";

/// Print Argo CD's or Flux's health rules as status policies
///
/// What cannot be imported is named on standard error, and the rest is printed.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The tool that the rules come from
    tool: Tool,
    /// A file, or a folder with the folders inside it; - is standard input
    path: PathBuf,
    /// The format of the policies
    #[arg(short, long, value_name = "FORMAT", default_value = "yaml")]
    output: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Tool {
    /// A folder of resource customizations, the config map argocd-cm, the operator's resource, or the chart's values
    #[value(alias = "argocd")]
    ArgoCd,
    /// Kustomizations, Helm releases, or a list of health check expressions
    Flux,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let (policies, wanted) = match self.tool {
            Tool::ArgoCd => (
                argo_cd::import(&self.path)?,
                "a folder with GROUP/KIND/health.lua, or a file with argocd-cm, an ArgoCD resource or the chart's values",
            ),
            Tool::Flux => (flux::import(&self.path)?, "healthCheckExprs, alone or in a Kustomization or HelmRelease"),
        };
        let Policies { objects, .. } = policies;
        ensure!(!objects.is_empty(), "found no health rule to import in {}; give {wanted}", input::name(&self.path));
        match self.output {
            Format::Json => Format::Json.print(&json!({"apiVersion": "v1", "kind": "List", "items": objects}))?,
            Format::Yaml => {
                objects.iter().try_for_each(|object| output::print(&format!("---\n{}", output::yaml(object))))?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Names something that is left out, and why.
fn skip(place: &str, reason: impl std::fmt::Display) {
    output::note(&format!("skipped {place}: {reason}"));
}
