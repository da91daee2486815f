//! Reading the objects, the template and the CRDs that `judge` is given.

use std::path::Path;

use anyhow::{Context, ensure};
use serde_json::Value;
use vitals_core::Kind;

use crate::input::{self, Item, Subfolders};

/// Hands `take` each object in a file or a folder. Nothing is passed over, and to find no object is an error: either
/// would let a pipeline pass on what was never judged.
pub(super) fn for_each(path: &Path, mut take: impl FnMut(Value) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let mut is_empty = true;
    for file in input::files(path, Subfolders::Skipped)? {
        input::each_item(&file, |item| {
            is_empty = false;
            take(checked_object(item)?)
        })?;
    }
    ensure!(!is_empty, "{} holds no object", input::name(path));
    Ok(())
}

fn checked_object(item: Item<'_>) -> anyhow::Result<Value> {
    ensure!(Kind::of(&item.value).is_some(), "{}: an object needs an apiVersion and a kind", item.place());
    let is_map = |part: &Value| part.is_object() || part.is_null();
    let metadata = &item.value["metadata"];
    ensure!(is_map(metadata), "{}: metadata must be a map", item.place());
    ensure!(is_map(&metadata["annotations"]), "{}: metadata.annotations must be a map", item.place());
    Ok(item.value)
}

/// The one object at `path`.
pub(super) fn template(path: &Path) -> anyhow::Result<Value> {
    let mut only = None;
    let mut count = 0_usize;
    for_each(path, |object| {
        count += 1;
        only = if count == 1 { Some(object) } else { None };
        Ok(())
    })?;
    only.with_context(|| format!("--template takes one object, and {} holds {count}", input::name(path)))
}

/// The CRDs at `path`. There is at least one.
pub(super) fn crds(path: &Path) -> anyhow::Result<Vec<Value>> {
    let mut documents = input::read_all(path, Subfolders::Skipped)?;
    documents.retain(|document| document.is("CustomResourceDefinition"));
    ensure!(!documents.is_empty(), "{} holds no CustomResourceDefinition", input::name(path));
    Ok(documents.into_iter().map(|document| document.value).collect())
}
