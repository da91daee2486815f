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

/// Reads arguments as kubectl does: `KIND NAME...` or `KIND/NAME...`.
pub(super) fn parse_all(arguments: &[String]) -> anyhow::Result<Vec<SpeltName>> {
    match arguments {
        [kind, names @ ..] if !kind.contains('/') && !names.is_empty() => {
            names.iter().map(|name| parse(&format!("{kind}/{name}"))).collect()
        }
        objects => objects.iter().map(|object| parse(object)).collect(),
    }
}

/// A template, spelt so that it can be given to `explain`.
pub(super) fn spell(kind: &Kind, name: &Name) -> String {
    let resource = format!("{}.{}", kind.name().to_lowercase(), kind.group());
    format!("{}/{}", resource.trim_end_matches('.'), name.name)
}
