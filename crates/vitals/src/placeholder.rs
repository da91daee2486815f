//! `vitals placeholder`: a health hook that is there only so that Karmada fails its kind over.

use std::process::ExitCode;

use anyhow::ensure;
use vitals_core::{Kind, Operation};
use vitals_interpreter::{Customization, Registry};

use crate::{flags::parse, output::Format};

const EXAMPLE: &str = "Example:
  vitals placeholder cert-manager.io/v1 Certificate | kubectl --context karmada-apiserver apply -f -";

/// Print the customization that lets Karmada fail a kind over on a policy's verdict
///
/// Karmada fails over only kinds for which it has a health hook. This one always says healthy, and Vitals ignores it.
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub(crate) struct PlaceholderArgs {
    /// The API version of the kind's templates, such as cert-manager.io/v1
    #[arg(value_name = "APIVERSION")]
    api_version: String,
    /// The kind, such as Certificate
    kind: String,
    /// The format of the customization
    #[arg(short, long, value_name = "FORMAT", default_value = "yaml")]
    output: Format,
}

impl PlaceholderArgs {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let kind = Kind::new(&self.api_version, &self.kind);
        self.check_spelling(&kind)?;
        ensure!(
            !Registry::default().karmada_has_hook(&kind, Operation::InterpretHealth),
            "{kind} needs no placeholder: Karmada has a health rule for it, which a placeholder would hide"
        );
        self.output.print(&Customization::placeholder(&kind))?;
        Ok(ExitCode::SUCCESS)
    }

    fn check_spelling(&self, kind: &Kind) -> anyhow::Result<()> {
        let has_valid_group = self.api_version == "v1" || kind.group().split('.').all(is_dns_label);
        ensure!(
            has_valid_group && is_dns_label(kind.version()),
            "{:?} is no API version, as example.com/v1 is",
            self.api_version
        );
        ensure!(
            self.kind.starts_with(char::is_uppercase) && is_dns_label(&self.kind.to_ascii_lowercase()),
            "{:?} is no kind; write it as a manifest does, such as Certificate",
            self.kind
        );
        Ok(())
    }
}

fn is_dns_label(text: &str) -> bool {
    parse::has_only_name_characters(text) && !text.starts_with('-') && !text.ends_with('-')
}
