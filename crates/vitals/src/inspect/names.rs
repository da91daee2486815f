//! Objects as they are named on a command line: `KIND/NAME`.

use anyhow::bail;
use vitals_core::{Kind, Name};
use vitals_inspect::SpeltName;

/// Reads `KIND/NAME`. The name becomes part of a path, so it may not lead out of that path.
pub(super) fn parse(object: &str) -> anyhow::Result<SpeltName> {
    let (kind, name) = object.split_once('/').unwrap_or_default();
    if kind.is_empty() || matches!(name, "" | "." | "..") || name.contains('/') {
        bail!("{object:?} is not KIND/NAME, such as deployment/web");
    }
    Ok(SpeltName { kind: kind.into(), namespace: None, name: name.into() })
}

/// A template, spelt so that it can be given to `explain`.
pub(super) fn spell(kind: &Kind, name: &Name) -> String {
    let resource = format!("{}.{}", kind.name().to_lowercase(), kind.group());
    format!("{}/{}", resource.trim_end_matches('.'), name.name)
}
