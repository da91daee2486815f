//! `vitals explain`: why one object's health and status are what they are.

mod causes;
mod text;

use std::process::ExitCode;

use anyhow::anyhow;
use vitals_inspect::{SpeltName, explain::explain};

use super::{
    flags::{FleetFlags, OutputFlag, chosen_namespace},
    names,
    progress::Progress,
};

const EXAMPLES: &str = "Examples:
  vitals explain deployment/web -n shop
  vitals explain virtualservices.gateway.solo.io default -o json";

/// Show how one object fares in each cluster and why, with the cause and cure of whatever is stale
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct ExplainArgs {
    /// A template or its binding. KIND may be a plural or a short name, and may end in .GROUP
    #[arg(value_name = "KIND/NAME")]
    object: String,
    /// The name, when only a KIND comes before it
    name: Option<String>,
    /// The object's namespace [default: the context's]
    #[arg(short, long)]
    namespace: Option<String>,
    #[command(flatten)]
    output: OutputFlag,
    #[command(flatten)]
    fleet: FleetFlags,
}

impl ExplainArgs {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let object = self.named_object()?;
        let explanation = self.fleet.inspect(&Progress::new(), |inspection| explain(inspection, &object))?;
        self.output.print(&explanation, text::of)?;
        Ok(ExitCode::SUCCESS)
    }

    fn named_object(&self) -> anyhow::Result<SpeltName> {
        let kind_and_name = match &self.name {
            Some(name) => format!("{}/{name}", self.object),
            None => self.object.clone(),
        };
        let object = names::parse(&kind_and_name)
            .map_err(|_| anyhow!("name one object, as KIND/NAME or KIND NAME, such as deployment/web"))?;
        Ok(SpeltName { namespace: chosen_namespace(self.namespace.as_deref()), ..object })
    }
}
