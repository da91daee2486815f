//! `vitals placeholder`.

use std::process::ExitCode;

use anyhow::ensure;
use vitals_core::{Kind, Operation};
use vitals_interpreter::{Customization, Registry};

use crate::output::Format;

const EXAMPLE: &str = "Example:
  vitals placeholder cert-manager.io/v1 Certificate | kubectl --context karmada-apiserver apply -f -";

/// Print the customization that lets Karmada fail a kind over on a policy's verdict
///
/// Karmada fails over only kinds for which it has a health hook. This one always says healthy, and Vitals ignores it.
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub(crate) struct Args {
    /// The API version of the kind's templates, such as cert-manager.io/v1
    #[arg(value_name = "APIVERSION")]
    api_version: String,
    /// The kind, such as Certificate
    kind: String,
    /// The format of the customization
    #[arg(short, long, value_name = "FORMAT", default_value = "yaml")]
    output: Format,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let kind = Kind::new(&self.api_version, &self.kind);
        let is_word = |word: &str| {
            let inside = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
            !word.is_empty() && word.chars().all(inside) && word.trim_matches('-') == word
        };
        let has_group = kind.group().split('.').all(is_word) || self.api_version == "v1";
        ensure!(has_group && is_word(kind.version()), "{:?} is no API version, as example.com/v1 is", self.api_version);
        ensure!(
            self.kind.starts_with(char::is_uppercase) && is_word(&self.kind.to_ascii_lowercase()),
            "{:?} is no kind; write it as a manifest does, such as Certificate",
            self.kind
        );
        ensure!(
            !Registry::default().karmada_has_hook(&kind, Operation::InterpretHealth),
            "{kind} needs no placeholder: Karmada has a health rule for it, which a placeholder would hide"
        );
        self.output.print(&Customization::placeholder(&kind)).map(|()| ExitCode::SUCCESS)
    }
}
