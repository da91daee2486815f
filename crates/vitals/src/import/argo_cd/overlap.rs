//! Among Argo CD's folders the first wildcard that matches wins, and among policies the most specific target does.

use wildmatch::WildMatch;

use crate::import::policies::Target;

/// For each target, those that give its policy the kinds that it has in Argo CD; or the earlier one that takes them all.
///
/// Where two wildcards overlap, the earlier also gets the overlap as a target, which is more specific than the later.
pub(super) fn first_wins(targets: &[Target]) -> Vec<Result<Vec<Target>, &Target>> {
    let is_wild = |target: &Target| target.group.contains('*') || target.kind.contains('*');
    let mut running: Vec<&Target> = Vec::new();
    let mut own = Vec::new();
    for target in targets {
        let hidden_by = running.iter().find(|earlier| is_wild(target) && covers(earlier, target)).copied();
        running.extend((is_wild(target) && hidden_by.is_none()).then_some(target));
        own.push(hidden_by.map_or(Ok(target), Err));
    }
    let with_overlaps = |target: &Target| {
        let mut all = vec![target.clone()];
        let Some(rank) = running.iter().position(|wild| *wild == target) else { return all };
        for shared in running.iter().skip(rank + 1).filter_map(|later| overlap(target, later)) {
            let is_taken =
                targets.contains(&shared) || running.iter().take(rank).any(|earlier| covers(earlier, &shared));
            if !is_taken && !all.contains(&shared) {
                all.push(shared);
            }
        }
        all
    };
    own.into_iter().map(|target| target.map(with_overlaps)).collect()
}

fn covers(outer: &Target, inner: &Target) -> bool {
    outer.group.is_empty() == inner.group.is_empty()
        && includes(&outer.group, &inner.group)
        && includes(&outer.kind, &inner.kind)
}

/// Only a `*` of the outer pattern can match one of the inner.
fn includes(outer: &str, inner: &str) -> bool {
    WildMatch::new(outer).matches(inner)
}

fn overlap(a: &Target, b: &Target) -> Option<Target> {
    let shared = Target { group: shared(&a.group, &b.group)?, kind: shared(&a.kind, &b.kind)? };
    (a.group.is_empty() == b.group.is_empty()).then_some(shared)
}

/// A pattern for names that both match: the narrower, or else the longer start with the longer end.
fn shared(a: &str, b: &str) -> Option<String> {
    let joined = || {
        let starts = [a.split_once('*')?.0, b.split_once('*')?.0];
        let ends = [a.rsplit_once('*')?.1, b.rsplit_once('*')?.1];
        let longer = |[first, second]: [&str; 2]| if first.len() < second.len() { second } else { first }.to_owned();
        Some(format!("{}*{}", longer(starts), longer(ends)))
    };
    [a.to_owned(), b.to_owned()].into_iter().chain(joined()).find(|both| includes(a, both) && includes(b, both))
}
