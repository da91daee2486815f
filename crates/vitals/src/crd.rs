//! `vitals crd`: the CRD of status policies.

use std::process::ExitCode;

use vitals_interpreter::Policy;

use crate::output::Format;

/// Print the CRD of status policies, for the Karmada API server
#[derive(clap::Args)]
#[command(after_help = "Example:\n  vitals crd | kubectl --context karmada-apiserver apply -f -")]
pub(crate) struct CrdArgs {
    /// The format of the CRD
    #[arg(short, long, value_name = "FORMAT", default_value = "yaml")]
    output: Format,
}

impl CrdArgs {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        self.output.print(&Policy::crd())?;
        Ok(ExitCode::SUCCESS)
    }
}
