//! From a field of a computed status to the line of the script that sets it.
//!
//! A path is relative to the status, as `.conditions[0].type` is. A field is a path without its indexes.

use std::collections::BTreeSet;

use crate::lint::{
    finding::{Check, Findings},
    script::{ScriptSource, StatusWrite},
};

/// How close a write comes to a field. Of two, the greater is the closer.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Closeness {
    /// How much of the field's path the write shares.
    shared_bytes: usize,
    /// Whether the write sets the field or something around it, and not only something inside it.
    sets_whole_field: bool,
    /// Of writes that are equally close, the last in the script counts.
    offset: usize,
}

pub(super) fn without_indexes(path: &str) -> String {
    path.split_inclusive('[').map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit())).collect()
}

/// Whether the script sets this very field in some branch.
pub(super) fn may_write(source: &ScriptSource<'_>, path: &str) -> bool {
    let field = without_indexes(path);
    source.status_writes().iter().any(|write| write.field() == field)
}

/// Reports each field once, at the write that comes closest to it. `message` is given the field's full name.
pub(super) fn report(
    source: &ScriptSource<'_>,
    paths: impl IntoIterator<Item = impl ToString>,
    check: Check,
    findings: &mut Findings,
    message: impl Fn(&str) -> String,
) {
    let writes = source.status_writes();
    // There may be thousands of both writes and fields, so each write is spelt only once.
    let written_fields: Vec<_> = writes.iter().map(StatusWrite::field).collect();
    let fields: BTreeSet<_> = paths.into_iter().map(|path| without_indexes(&path.to_string())).collect();
    for field in fields {
        let candidates = writes.iter().zip(&written_fields);
        let closest = candidates.filter_map(|(write, written)| closeness(written, write.offset, &field)).max();
        let offset = closest.map_or(0, |closest| closest.offset);
        source.report(offset, check, message(&format!("status{field}")), findings);
    }
}

/// How close a write to `written`, at a byte of the script, comes to `field`. It is none if they are unrelated.
fn closeness(written: &str, offset: usize, field: &str) -> Option<Closeness> {
    if contains(written, field) {
        Some(Closeness { shared_bytes: written.len(), sets_whole_field: true, offset })
    } else if contains(field, written) {
        Some(Closeness { shared_bytes: field.len(), sets_whole_field: false, offset })
    } else {
        None
    }
}

/// Whether one field is the other, or has the other inside it.
fn contains(outer: &str, inner: &str) -> bool {
    inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}
