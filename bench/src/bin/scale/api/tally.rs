//! The requests that were served, by type.

use std::{collections::BTreeMap, time::Instant};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verb {
    Get,
    /// One page.
    List,
    Watch,
    Write,
    /// A write that changed nothing.
    NoChange,
    DryRun,
    /// A write that met a conflict or another error.
    Refused,
}

impl Verb {
    pub(crate) const ALL: [(Self, &str); 7] = [
        (Self::Write, "Writes"),
        (Self::NoChange, "Writes that changed nothing"),
        (Self::Refused, "Refused writes"),
        (Self::DryRun, "Dry runs"),
        (Self::Get, "Gets"),
        (Self::List, "Pages of lists"),
        (Self::Watch, "Watches"),
    ];
}

const LEASES: &str = "leases";

/// Whether a request shows that Vitals is not yet at rest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Activity {
    Work,
    /// Such requests are made at rest too.
    Upkeep,
}

/// A request that a member got, whatever came of it.
pub(crate) struct MemberRequest {
    pub(crate) cluster: usize,
    /// `list`, `watch`, `get`, `discover` or `write`.
    pub(crate) verb: &'static str,
    /// The plural, or the API version that is discovered.
    pub(crate) resource: String,
    pub(crate) in_namespace: bool,
    pub(crate) arrived: Instant,
    /// When the reply began.
    pub(crate) answered: Instant,
}

#[derive(Default)]
pub(crate) struct Tally {
    counts: BTreeMap<(Verb, &'static str), usize>,
    pub(crate) member_requests: Vec<MemberRequest>,
    /// By name, how often each object of the throttled member was listed whole.
    pub(crate) slow_reads: BTreeMap<String, usize>,
    /// The size of the replies' bodies.
    pub(crate) bytes: usize,
    /// The last request that is not also made at rest.
    pub(crate) active: Option<Instant>,
    /// Whether a member was asked for pods, Events or owners.
    pub(crate) sought_causes: bool,
    /// The first request that the generator does not implement, which makes the run worthless.
    pub(crate) unsupported: Option<String>,
}

impl Tally {
    pub(super) fn count(&mut self, verb: Verb, what: &'static str, activity: Activity) {
        *self.counts.entry((verb, what)).or_default() += 1;
        if activity == Activity::Work && what != LEASES {
            self.active = Some(Instant::now());
        }
    }

    /// The writes of anything but Leases, whatever came of them.
    pub(crate) fn writes(&self) -> usize {
        let writes = |verb| matches!(verb, Verb::Write | Verb::NoChange | Verb::Refused);
        self.counts.iter().filter(|((verb, what), _)| writes(*verb) && *what != LEASES).map(|(_, count)| count).sum()
    }

    /// Such as `bindings 2, works 4`. Leases are left out, since they follow the clock.
    pub(crate) fn describe(&self, wanted: Verb) -> String {
        let mut parts = Vec::new();
        for (&(verb, what), count) in &self.counts {
            if verb == wanted && what != LEASES {
                parts.push(format!("{what} {count}"));
            }
        }
        parts.join(", ")
    }
}
