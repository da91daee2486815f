//! `vitals explain`: why the health and status of one object, or of an application's, are what they are.

mod application;
mod causes;
mod revisions;
mod text;

use std::{process::ExitCode, sync::Arc};

use anyhow::anyhow;
use vitals_inspect::{
    Inspection, SpeltName,
    explain::{explain, explain_application},
};

use self::application::ApplicationExplanation;
use super::{
    flags::{self, FleetFlags, OutputFlag, chosen_namespace},
    names,
    progress::Progress,
};

const EXAMPLES: &str = "Examples:
  vitals explain deployment/web -n shop
  vitals explain --app storefront -n shop
  vitals explain virtualservices.gateway.solo.io default -o json";

/// Show how an object or an application fares in each cluster and why, what runs there, and what is stale
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct ExplainArgs {
    /// A template or its binding. KIND may be a plural or a short name, and may end in .GROUP
    #[arg(value_name = "KIND/NAME", required_unless_present = "app")]
    object: Option<String>,
    /// The name, when only a KIND comes before it
    name: Option<String>,
    /// An application, in place of one object
    #[arg(long, value_name = "NAME", value_parser = flags::application, conflicts_with = "object")]
    app: Option<Arc<str>>,
    /// The object's or the application's namespace [default: the context's]
    #[arg(short, long)]
    namespace: Option<String>,
    #[command(flatten)]
    output: OutputFlag,
    #[command(flatten)]
    fleet: FleetFlags,
}

impl ExplainArgs {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let progress = Progress::new();
        if let Some(name) = &self.app {
            let namespace = chosen_namespace(self.namespace.as_deref());
            let explain = |inspection: &Inspection<'_>| explain_application(inspection, name, namespace.as_deref());
            let explanation = ApplicationExplanation::new(name, self.fleet.inspect(&progress, explain)?);
            self.output.print(&explanation, ApplicationExplanation::text)?;
        } else {
            let object = self.named_object()?;
            let explanation = self.fleet.inspect(&progress, |inspection| explain(inspection, &object))?;
            self.output.print(&explanation, text::of)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn named_object(&self) -> anyhow::Result<SpeltName> {
        let object = self.object.as_deref().unwrap_or_default();
        let kind_and_name = match &self.name {
            Some(name) => format!("{object}/{name}"),
            None => object.to_owned(),
        };
        let object = names::parse(&kind_and_name)
            .map_err(|_| anyhow!("name one object, as KIND/NAME or KIND NAME, such as deployment/web"))?;
        Ok(SpeltName { namespace: chosen_namespace(self.namespace.as_deref()), ..object })
    }
}
