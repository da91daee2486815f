//! Among Argo CD's folders the first wildcard that matches wins, and among policies the most specific target does.
//!
//! To keep Argo CD's choice where two wildcards overlap, the earlier also gets the overlap as a target, which is more
//! specific than the later.

use wildmatch::WildMatch;

use crate::import::policies::Target;

/// Which kinds a folder's script runs for in Argo CD.
pub(super) enum Reach<'a> {
    /// Those that a policy with these targets would get.
    Targets(Vec<Target>),
    /// None, because this earlier wildcard takes them all.
    HiddenBy(&'a Target),
}

/// The reach of each of the folders' targets, which must be in Argo CD's order.
pub(super) fn first_wins(targets: &[Target]) -> Vec<Reach<'_>> {
    let mut reaches = Vec::new();
    let mut live_wildcards: Vec<&Target> = Vec::new();
    for target in targets {
        if !is_wildcard(target) {
            reaches.push(Reach::Targets(vec![target.clone()]));
        } else if let Some(earlier) = live_wildcards.iter().find(|earlier| covers(earlier, target)) {
            reaches.push(Reach::HiddenBy(earlier));
        } else {
            live_wildcards.push(target);
            reaches.push(Reach::Targets(vec![target.clone()]));
        }
    }
    for (target, reach) in targets.iter().zip(&mut reaches) {
        if let Reach::Targets(own) = reach {
            own.extend(overlaps_won_by(target, &live_wildcards, targets));
        }
    }
    reaches
}

/// The overlaps of a wildcard with later ones, but for those that have a folder or belong to an earlier wildcard.
fn overlaps_won_by(target: &Target, wildcards: &[&Target], all_targets: &[Target]) -> Vec<Target> {
    let Some(rank) = wildcards.iter().position(|wildcard| *wildcard == target) else { return Vec::new() };
    let mut won = Vec::new();
    for later in wildcards.iter().skip(rank + 1) {
        let Some(shared) = overlap(target, later) else { continue };
        let has_own_folder = all_targets.contains(&shared);
        let goes_to_earlier = wildcards.iter().take(rank).any(|earlier| covers(earlier, &shared));
        if !has_own_folder && !goes_to_earlier && !won.contains(&shared) {
            won.push(shared);
        }
    }
    won
}

fn is_wildcard(target: &Target) -> bool {
    target.group.contains('*') || target.kind.contains('*')
}

/// In Argo CD, a pattern with a group never matches a kind of the core group.
fn have_same_form(a: &Target, b: &Target) -> bool {
    a.group.is_empty() == b.group.is_empty()
}

/// Whether `outer` matches every kind that `inner` does.
fn covers(outer: &Target, inner: &Target) -> bool {
    have_same_form(outer, inner) && includes(&outer.group, &inner.group) && includes(&outer.kind, &inner.kind)
}

/// Whether one pattern matches every name that another does. Only a `*` of the outer can match a `*` of the inner.
fn includes(outer: &str, inner: &str) -> bool {
    WildMatch::new(outer).matches(inner)
}

/// A target for the kinds that both of these match.
fn overlap(a: &Target, b: &Target) -> Option<Target> {
    if !have_same_form(a, b) {
        return None;
    }
    Some(Target { group: intersection(&a.group, &b.group)?, kind: intersection(&a.kind, &b.kind)? })
}

/// A pattern for names that both match: the narrower of the two, or else the two spliced.
fn intersection(a: &str, b: &str) -> Option<String> {
    let candidates = [Some(a.to_owned()), Some(b.to_owned()), spliced(a, b)];
    candidates.into_iter().flatten().find(|candidate| includes(a, candidate) && includes(b, candidate))
}

/// The longer start of two patterns with their longer end: `a*` and `*b` give `a*b`.
fn spliced(a: &str, b: &str) -> Option<String> {
    let start = longer(a.split_once('*')?.0, b.split_once('*')?.0);
    let end = longer(a.rsplit_once('*')?.1, b.rsplit_once('*')?.1);
    Some(format!("{start}*{end}"))
}

fn longer<'a>(a: &'a str, b: &'a str) -> &'a str {
    if a.len() < b.len() { b } else { a }
}
