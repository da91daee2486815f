//! `vitals import`: other tools' health rules, as policies.
//!
//! ```text
//! argo_cd/, flux --rules with their places--> policies --> YAML for kubectl
//! ```

mod argo_cd;
mod flux;
mod policies;
mod skip;

use std::{path::PathBuf, process::ExitCode};

use anyhow::ensure;
use serde_json::{Value, json};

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
pub(crate) struct ImportArgs {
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

impl Tool {
    /// What a user must give to import from the tool.
    fn expected_input(self) -> &'static str {
        match self {
            Self::ArgoCd => {
                "a folder with GROUP/KIND/health.lua, or a file with argocd-cm, an ArgoCD resource or the chart's values"
            }
            Self::Flux => "healthCheckExprs, alone or in a Kustomization or HelmRelease",
        }
    }
}

impl ImportArgs {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let policies = match self.tool {
            Tool::ArgoCd => argo_cd::import(&self.path)?,
            Tool::Flux => flux::import(&self.path)?,
        };
        ensure!(
            !policies.objects.is_empty(),
            "found no health rule to import in {}; give {}",
            input::name(&self.path),
            self.tool.expected_input()
        );
        self.print(&policies.objects)?;
        Ok(ExitCode::SUCCESS)
    }

    /// Prints the policies so that kubectl can apply them: as one list in JSON, or as a document each in YAML.
    fn print(&self, policies: &[Value]) -> anyhow::Result<()> {
        if self.output == Format::Json {
            return Format::Json.print(&json!({"apiVersion": "v1", "kind": "List", "items": policies}));
        }
        for policy in policies {
            output::print(&format!("---\n{}", output::yaml(policy)))?;
        }
        Ok(())
    }
}
