//! What the members are asked, and whether that is within the bound.

use std::{collections::BTreeMap, time::Duration};

use crate::{
    api::{MemberRequest, Tally},
    generator::{CROWDED, cluster_name},
    scenario::report::row,
};

const WINDOW: Duration = Duration::from_secs(10);
/// Five a second, and one that was sent before the window and arrived in it.
const MOST_IN_WINDOW: usize = 51;

/// Fails if a member was asked about anything but its Deployments.
pub(super) fn assert_none_for_pods(tally: &Tally) {
    let requests = tally.member_requests.iter();
    let others: Vec<_> =
        requests.filter(|request| request.verb != "discover" && request.resource != "deployments").collect();
    assert!(
        others.is_empty(),
        "a sound fleet must make no request for pods or Events, and made {:?}",
        by_type(&others)
    );
    row("Requests for pods or Events", "none");
}

/// Reports all that the failed member got in a phase of this `length`, and fails if that is beyond the bound.
pub(super) fn report(tally: &Tally, length: Duration) {
    let mut requests: Vec<_> = tally.member_requests.iter().filter(|request| request.cluster == CROWDED).collect();
    requests.sort_by_key(|request| request.arrived);
    let member = cluster_name(CROWDED);
    println!("\nAll requests to {member}, in {length:.1?}");
    for (name, count) in by_type(&requests) {
        row(&name, count);
    }
    let total = u32::try_from(requests.len()).unwrap_or(u32::MAX);
    row("Total", format_args!("{total}, or {:.2} a second", f64::from(total) / length.as_secs_f64()));
    let most = most_in_window(&requests);
    row(&format!("Most in any {WINDOW:?}"), most);
    assert!(most <= MOST_IN_WINDOW, "{member} got {most} requests in {WINDOW:?}, and the bound is 5 a second");

    // The watch of Deployments is renewed at times of its own.
    requests.retain(|request| request.resource != "deployments");
    if let Some(pair) = requests.windows(2).find(|pair| pair[1].arrived < pair[0].answered) {
        panic!("{member} got two requests at once, and the bound is one: {:?}", by_type(pair));
    }
}

fn by_type(requests: &[&MemberRequest]) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for request in requests {
        let scope = if request.verb == "list" && !request.in_namespace { " -A" } else { "" };
        *counts.entry(format!("{} {}{scope}", request.verb, request.resource)).or_default() += 1;
    }
    counts
}

/// `requests` are in the order of their arrival.
fn most_in_window(requests: &[&MemberRequest]) -> usize {
    let from = |first: usize| {
        let end = requests[first].arrived + WINDOW;
        requests[first..].partition_point(|later| later.arrived < end)
    };
    (0..requests.len()).map(from).max().unwrap_or(0)
}
