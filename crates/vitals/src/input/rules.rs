//! The customizations, webhook configurations and policies in the files that `-f` names.

use std::{path::PathBuf, sync::Arc};

use anyhow::{Context, bail};
use vitals_interpreter::{Customization, Policy, Registry, Webhook};

use super::{
    document::{Document, read_all},
    path::{self, Subfolders},
};

/// The flags that name files of rules.
#[derive(clap::Args)]
pub(crate) struct RuleFiles {
    /// A file or folder of customizations or status policies, in YAML or JSON; - is standard input. May be repeated
    #[arg(short = 'f', long = "filename", value_name = "FILE", value_delimiter = ',', id = "filename")]
    paths: Vec<PathBuf>,
    /// Also read the folders inside a folder given with -f
    #[arg(short = 'R', long)]
    recursive: bool,
}

impl RuleFiles {
    /// Whether any file was named.
    pub(crate) fn are_given(&self) -> bool {
        !self.paths.is_empty()
    }

    /// The documents of these kinds. Others are passed over, but files with nothing else in them are an error.
    pub(crate) fn documents(&self, kinds: &[&str]) -> anyhow::Result<Vec<Document>> {
        let mut documents = Vec::new();
        for path in &self.paths {
            let read = read_all(path, Subfolders::searched_if(self.recursive))?;
            documents.extend(read.into_iter().filter(|document| kinds.iter().any(|kind| document.is(kind))));
        }
        if self.are_given() && documents.is_empty() {
            bail!(self.none_found(kinds));
        }
        Ok(documents)
    }

    /// The customizations, webhook configurations and policies in the files, as they were written.
    pub(crate) fn rules(&self) -> anyhow::Result<Vec<Document>> {
        self.documents(&[Customization::KIND, Webhook::KIND, Policy::KIND])
    }

    /// Every customization in the files.
    pub(crate) fn customizations(&self) -> anyhow::Result<Vec<Customization>> {
        self.documents(&[Customization::KIND])?.iter().map(customization).collect()
    }

    /// Every customization and policy in the files: the rules that can run with no control plane.
    pub(crate) fn registry(&self) -> anyhow::Result<Registry> {
        let mut customizations = Vec::new();
        let mut policies = Vec::new();
        for document in self.documents(&[Customization::KIND, Policy::KIND])? {
            if document.is(Policy::KIND) {
                policies.push(policy(&document)?);
            } else {
                customizations.push(customization(&document)?);
            }
        }
        Ok(Registry::new(customizations, []).with_policies(policies))
    }

    /// A registry as it would be after `kubectl apply` of the files: an object replaces the one of the same name.
    pub(crate) fn applied_to(&self, registry: &Registry) -> anyhow::Result<Registry> {
        let mut customizations: Vec<_> = registry.customizations().chain(registry.placeholders()).cloned().collect();
        let mut webhooks: Vec<_> = registry.webhooks().cloned().collect();
        let mut policies: Vec<_> = registry.policies().cloned().collect();
        for document in self.rules()? {
            let is_replaced = |name: &str| document.name() == Some(name);
            if document.is(Webhook::KIND) {
                webhooks.retain(|webhook| !is_replaced(&webhook.origin.name));
                webhooks.extend(Webhook::parse_all(&document.value).with_context(|| document.place())?);
            } else if document.is(Policy::KIND) {
                policies.retain(|policy| !is_replaced(&policy.origin.name));
                policies.push(policy(&document)?);
            } else {
                customizations.retain(|customization| !is_replaced(&customization.origin.name));
                customizations.push(customization(&document)?);
            }
        }
        Ok(Registry::new(customizations, webhooks).with_policies(policies))
    }

    /// The message for files that have no document of these kinds.
    fn none_found(&self, kinds: &[&str]) -> String {
        let karmada_kinds: Vec<_> = kinds.iter().copied().filter(|kind| *kind != Policy::KIND).collect();
        let mut wanted = karmada_kinds.join(" or ");
        if kinds.contains(&Policy::KIND) {
            wanted = format!("{} and no {wanted}", Policy::KIND);
        }
        let names: Vec<_> = self.paths.iter().map(|path| path::name(path)).collect();
        let may_be_deeper = !self.recursive && self.paths.iter().any(|path| path.is_dir());
        let hint = if may_be_deeper { "; add -R to read the folders inside" } else { "" };
        format!("no {wanted} in {}{hint}", names.join(", "))
    }
}

fn customization(document: &Document) -> anyhow::Result<Customization> {
    Customization::parse(&document.value).with_context(|| document.place())
}

/// The policy in a document. One whose rule does not compile is an error, since it would not do what it says.
pub(crate) fn policy(document: &Document) -> anyhow::Result<Arc<Policy>> {
    let policy = Policy::parse(&document.value).with_context(|| document.place())?;
    if let Some(error) = policy.error() {
        return Err(error.clone()).context(document.place());
    }
    Ok(Arc::new(policy))
}
