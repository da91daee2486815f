//! The flags that these commands share.

use std::{sync::Arc, time::Duration};

use serde::Serialize;
use vitals_core::{Name, markers::application_name};
use vitals_inspect::Inspection;

use super::progress::Progress;
use crate::{
    flags::{ControlPlane, ScriptLimits, parse::duration},
    output::{self, Format},
};

const CONTROLLER: &str = "As given to vitals run";

#[derive(clap::Args)]
pub(super) struct FleetFlags {
    #[command(flatten)]
    control_plane: ControlPlane,
    /// How long a member may be silent before it is reported as unreachable
    #[arg(long, value_name = "DURATION", value_parser = patience, default_value = "5s")]
    member_timeout: Duration,
    /// The namespace of the controller's Lease and of its record of kinds
    #[arg(long, value_name = "NAMESPACE", default_value = "karmada-system", help_heading = CONTROLLER)]
    leader_elect_resource_namespace: String,
    /// The name of the controller's Lease; the record of kinds is NAME-kinds
    #[arg(long, value_name = "NAME", default_value = "vitals", help_heading = CONTROLLER)]
    leader_elect_resource_name: String,
    #[command(flatten)]
    pub(super) limits: ScriptLimits,
}

#[derive(clap::Args)]
pub(super) struct OutputFlag {
    /// The format of the result [default: text]
    #[arg(id = "output", short, long, value_name = "FORMAT")]
    pub(super) format: Option<Format>,
}

impl FleetFlags {
    /// Runs a command on the fleet, and then clears the line that has shown its `progress`.
    pub(super) fn inspect<T>(&self, progress: &Progress, command: impl FnOnce(&Inspection<'_>) -> T) -> T {
        let result = command(&Inspection {
            control_plane: self.control_plane.kubeconfig(),
            limits: self.limits.limits(),
            member_timeout: self.member_timeout,
            lease: Name::new(&self.leader_elect_resource_namespace, &self.leader_elect_resource_name),
            observer: progress,
        });
        progress.clear();
        result
    }
}

impl OutputFlag {
    /// Prints a result in the chosen format, or else as `text` words it.
    pub(super) fn print<T: Serialize>(&self, result: &T, text: impl FnOnce(&T) -> String) -> anyhow::Result<()> {
        match self.format {
            Some(format) => format.print(result),
            None => output::print(&text(result)),
        }
    }
}

/// The value of `--namespace`. As in kubectl, an empty one is the same as none.
pub(super) fn chosen_namespace(flag: Option<&str>) -> Option<String> {
    flag.filter(|namespace| !namespace.is_empty()).map(str::to_owned)
}

/// The value of `--app`, as Vitals spells such a name.
pub(super) fn application(text: &str) -> Result<Arc<str>, &'static str> {
    application_name(text).ok_or("expected the name of an application")
}

fn patience(text: &str) -> Result<Duration, String> {
    let patience = duration(text)?;
    if patience.is_zero() {
        return Err("expected more than 0".into());
    }
    Ok(patience)
}
