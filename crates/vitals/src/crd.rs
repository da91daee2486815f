//! `vitals crd`.

use std::process::ExitCode;

use vitals_interpreter::Policy;

use crate::output::Format;

/// Print the CRD of status policies, for the Karmada API server
#[derive(clap::Args)]
#[command(after_help = "Example:\n  vitals crd | kubectl --context karmada-apiserver apply -f -")]
pub(crate) struct Args {
    /// The format of the CRD
    #[arg(short, long, value_name = "FORMAT", default_value = "yaml")]
    output: Format,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        self.output.print(&Policy::crd()).map(|()| ExitCode::SUCCESS)
    }
}
