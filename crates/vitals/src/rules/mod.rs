//! `vitals rules`: what performs each operation, for each kind.

mod kind_rules;
mod table;

use std::{collections::BTreeSet, process::ExitCode};

use vitals_core::Kind;
use vitals_interpreter::{Registry, Target};

use self::kind_rules::KindRules;
use crate::{
    flags::ControlPlane,
    input::RuleFiles,
    output::{self, Format},
};

const EXAMPLES: &str = "Examples:
  vitals rules
  vitals rules -f customization.yaml
  vitals rules --context karmada-apiserver -o json";

/// List each kind with the source of each operation
///
/// With --kubeconfig or --context, the list includes the customizations, webhooks and policies of that control plane.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct RulesArgs {
    #[command(flatten)]
    files: RuleFiles,
    #[command(flatten)]
    control_plane: ControlPlane,
    /// The format of the list [default: a table]
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<Format>,
}

impl RulesArgs {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let live = if self.control_plane.is_named() {
            vitals_inspect::registry_in_force(&self.control_plane.kubeconfig(), output::warn)?
        } else {
            Registry::default()
        };
        let registry = self.files.applied_to(&live)?;
        let list: Vec<_> = named_kinds(&registry).into_iter().map(|kind| KindRules::of(kind, &registry)).collect();
        match self.output {
            Some(format) => format.print(&list)?,
            None => output::print(&table::of(&list))?,
        }
        for webhook in registry.webhooks() {
            output::note(&format!("webhook {} also serves any unlisted kind that its rules match", webhook.name));
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// The kinds that a built-in rule, a customization, a webhook or a policy names.
fn named_kinds(registry: &Registry) -> BTreeSet<Kind> {
    let mut kinds: BTreeSet<_> = Registry::builtin_kinds().collect();
    kinds.extend(registry.customizations().map(|customization| customization.target.clone()));
    kinds.extend(registry.webhooks().flat_map(|webhook| webhook.named_kinds()));
    kinds.extend(registry.policies().flat_map(|policy| policy.targets()).map(kind_for_target));
    kinds
}

/// A kind that stands for a policy's target. The policy covers it, since a wildcard matches itself in any version.
fn kind_for_target(Target { group, kind }: &Target) -> Kind {
    let api_version = if group.is_empty() { "v1".to_owned() } else { format!("{group}/*") };
    Kind::new(&api_version, kind)
}
