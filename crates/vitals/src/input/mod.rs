//! Files, read as kubectl reads them.
//!
//! ```text
//! path --file--> text --tree, scalar--> nodes with their places --document--> JSON values
//! path --dump--> the same, for one object at a time
//! ```

mod document;
mod dump;
mod encoding;
mod file;
mod json;
mod lines;
mod list;
pub(crate) mod scalar;
mod tree;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, bail, ensure};
pub(crate) use document::Document;
pub(crate) use dump::{Item, each_item};
pub(crate) use file::name;
pub(crate) use lines::Lines;
use vitals_interpreter::{Customization, Policy, Registry, Webhook};

/// The flags that name files of rules.
#[derive(clap::Args)]
pub(crate) struct Files {
    /// A file or folder of customizations or status policies, in YAML or JSON; - is standard input. May be repeated
    #[arg(short = 'f', long = "filename", value_name = "FILE", value_delimiter = ',', id = "filename")]
    paths: Vec<PathBuf>,
    /// Also read the folders inside a folder given with -f
    #[arg(short = 'R', long)]
    recursive: bool,
}

impl Files {
    /// Whether any file was named.
    pub(crate) fn given(&self) -> bool {
        !self.paths.is_empty()
    }

    /// The documents of these kinds; others are passed over. Files without a single one are an error.
    pub(crate) fn documents(&self, kinds: &[&str]) -> anyhow::Result<Vec<Document>> {
        let mut documents = Vec::new();
        for path in &self.paths {
            let mut read = read_all(path, self.recursive)?;
            read.retain(|document| kinds.iter().any(|kind| document.is(kind)));
            documents.append(&mut read);
        }
        if self.given() && documents.is_empty() {
            let names: Vec<_> = self.paths.iter().map(|path| file::name(path)).collect();
            let shallow = !self.recursive && self.paths.iter().any(|path| path.is_dir());
            let hint = if shallow { "; add -R to read the folders inside" } else { "" };
            let (policy, karmadas): (Vec<_>, Vec<_>) = kinds.iter().copied().partition(|kind| *kind == Policy::KIND);
            let policy = if policy.is_empty() { "" } else { "StatusPolicy and no " };
            bail!("no {policy}{} in {}{hint}", karmadas.join(" or "), names.join(", "));
        }
        Ok(documents)
    }

    /// The customizations, webhook configurations and policies in the files, as they were written.
    pub(crate) fn rules(&self) -> anyhow::Result<Vec<Document>> {
        self.documents(&[Customization::KIND, Webhook::KIND, Policy::KIND])
    }

    /// The customizations and policies in the files: the rules that run with no control plane.
    pub(crate) fn registry(&self) -> anyhow::Result<Registry> {
        let (mut customizations, mut policies) = (Vec::new(), Vec::new());
        for document in self.documents(&[Customization::KIND, Policy::KIND])? {
            if document.is(Policy::KIND) {
                policies.push(policy(&document)?);
            } else {
                customizations.push(Customization::parse(&document.value).with_context(|| document.place())?);
            }
        }
        Ok(Registry::new(customizations, []).with_policies(policies))
    }

    /// Every customization in the files.
    pub(crate) fn customizations(&self) -> anyhow::Result<Vec<Customization>> {
        let documents = self.documents(&[Customization::KIND])?;
        documents
            .iter()
            .map(|document| Customization::parse(&document.value).with_context(|| document.place()))
            .collect()
    }
}

/// The documents of one file. The items of a list count as documents, and empty documents do not.
pub(crate) fn read(path: &Path) -> anyhow::Result<Vec<Document>> {
    Document::all_in(file::File::read(path)?)
}

/// The documents of a text that is no file of its own.
pub(crate) fn parse(name: &str, text: &str) -> anyhow::Result<Vec<Document>> {
    Document::all_in(file::File::of(name.to_owned(), text))
}

/// The text of a file, such as a script.
pub(crate) fn text(path: &Path) -> anyhow::Result<String> {
    Ok(file::File::read(path)?.text)
}

/// The policy in a document. One whose rule does not compile is an error, since it would not do what it says.
pub(crate) fn policy(document: &Document) -> anyhow::Result<Arc<Policy>> {
    let policy = Policy::parse(&document.value).with_context(|| document.place())?;
    policy.error().cloned().map_or(Ok(()), Err).with_context(|| document.place())?;
    Ok(Arc::new(policy))
}

/// The documents of a file, or of the files in a folder.
pub(crate) fn read_all(path: &Path, recursive: bool) -> anyhow::Result<Vec<Document>> {
    let mut documents = Vec::new();
    for path in files(path, recursive)? {
        documents.append(&mut read(&path)?);
    }
    Ok(documents)
}

/// The Kubernetes objects in a file or folder. There is at least one.
pub(crate) fn objects(path: &Path) -> anyhow::Result<Vec<Document>> {
    let mut documents = read_all(path, false)?;
    documents.retain(|document| document.kind().is_some());
    ensure!(!documents.is_empty(), "{} holds no object with an apiVersion and a kind", file::name(path));
    Ok(documents)
}

/// The path itself, or the YAML and JSON files of a folder in name order. Links to folders are not followed.
pub(crate) fn files(path: &Path, recursive: bool) -> anyhow::Result<Vec<PathBuf>> {
    if path == Path::new(file::STDIN) || !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> = entries.with_context(|| format!("cannot list {}", path.display()))?;
    entries.sort();
    let mut found = Vec::new();
    for entry in entries {
        let has_extension = |wanted| entry.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
        if !entry.is_dir() && ["yaml", "yml", "json"].into_iter().any(has_extension) {
            found.push(entry);
        } else if recursive && entry.is_dir() && !entry.is_symlink() {
            found.append(&mut files(&entry, true)?);
        }
    }
    Ok(found)
}
