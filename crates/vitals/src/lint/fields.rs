//! From a field of a computed status to the line of the script that sets it.

use std::collections::BTreeSet;

use super::{
    finding::{Check, Findings},
    source::Source,
    survey::Survey,
    tables::Write,
};

pub(super) fn writes(source: &Source<'_>) -> Vec<Write> {
    source.survey.as_ref().map(Survey::status_writes).unwrap_or_default()
}

/// Whether the script sets this very field in some branch.
pub(super) fn may_write(source: &Source<'_>, path: &str) -> bool {
    let field = without_indexes(path);
    writes(source).iter().any(|write| write.place() == field)
}

/// Reports each field once, whatever its indexes, at the last write that comes closest to it.
pub(super) fn report_fields(
    source: &Source<'_>,
    paths: impl IntoIterator<Item = impl ToString>,
    check: Check,
    findings: &mut Findings,
    message: impl Fn(&str) -> String,
) {
    let writes: Vec<_> = writes(source).iter().map(|write| (write.place(), write.offset)).collect();
    let fields: BTreeSet<_> = paths.into_iter().map(|path| without_indexes(&path.to_string())).collect();
    for field in fields {
        let closeness = |place: &str| match (covers(place, &field), covers(&field, place)) {
            (true, _) => Some(2 * place.len() + 1),
            (_, true) => Some(2 * field.len()),
            _ => None,
        };
        let closest = writes.iter().filter_map(|(place, offset)| Some((closeness(place)?, *offset))).max();
        source.report(closest.map_or(0, |(_, offset)| offset), check, message(&format!("status{field}")), findings);
    }
}

fn covers(outer: &str, inner: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

pub(super) fn without_indexes(path: &str) -> String {
    path.split_inclusive('[').map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit())).collect()
}
