//! What must hold whatever happens, worked out from the stored objects with none of Vitals' decisions.
//!
//! Each write of Vitals is checked as it is made. Its watches lag, so a write is right if it is right for any version
//! of each object from the one that had been delivered when its reconcile began. Whenever Vitals has had time to catch
//! up, what is stored is also checked against the objects as they are.

mod at_rest;
mod evidence;
mod hold;
mod merge;
mod moments;
mod unseen;

use serde_json::Value;

pub(crate) use self::moments::AtRest;
use self::{
    hold::Hold,
    moments::{CaughtUp, Written},
    unseen::Unseen,
};
use super::{
    objects::{is_applied, item, report},
    process::View,
    rules::{HealthRule, Rules},
    servers::{Id, Placement, Revision, Servers},
    setup::Setup,
};

pub(super) struct Invariants {
    setup: Setup,
    caught_up: CaughtUp,
    pub(super) hold: Hold,
    pub(super) unseen: Unseen,
}

impl Invariants {
    /// For a fleet whose first `rule` is taken to be right.
    pub(super) fn new(setup: Setup, rule: HealthRule) -> Self {
        Self { setup, caught_up: CaughtUp::default(), hold: Hold::new(setup, rule), unseen: Unseen::default() }
    }

    /// Notes the health rule that `vitals run` has in force.
    pub(super) fn note_rule(&mut self, servers: &Servers, rule: HealthRule) {
        self.hold.put_in_force(servers, rule, &self.caught_up);
    }

    /// Notes that Vitals has been replaced by a `release` that has this `rule`.
    pub(super) fn note_upgrade(&mut self, servers: &Servers, rule: HealthRule, release: u32) {
        let version = servers.version();
        let members = self.setup.clusters.iter().map(|cluster| (*cluster, version)).collect();
        self.hold.release = release;
        self.hold.put_in_force(servers, rule, &CaughtUp { control_plane: version, members });
    }

    /// Checks a write that Vitals made under these `rules`, from a reconcile that began with this `view`.
    pub(super) fn check_write(&self, servers: &Servers, revision: &Revision, rules: Rules, view: &View) {
        let written = Written {
            setup: self.setup,
            servers,
            before: servers.before(revision),
            after: &revision.object,
            rules,
            view,
            caught_up: &self.caught_up,
        };
        match revision.id {
            Id::Work(placement) => {
                evidence::check_work(&written, placement);
                merge::check_work(&written, placement);
                self.hold.check_work(&written, placement);
                // A hold leaves Unknown on a Work that has had no health yet.
                let before = &report(written.before)["health"];
                let is_first = (before.is_null() || before == "Unknown") && self.hold.may_be_holding();
                let is_unknown = report(written.after)["health"] == "Unknown";
                assert!(is_first || !is_unknown, "rule 5: Unknown on the Work of {placement:?}");
            }
            Id::Binding(app) => {
                evidence::check_binding(&written, app, &self.unseen);
                for placement in self.setup.placements_of(app) {
                    self.hold.check_item(&written, placement);
                    check_no_passing_unknown(&written, placement);
                }
            }
            Id::Template(app) => merge::check_template(&written, app),
            other => panic!("Vitals wrote {other:?}"),
        }
    }

    pub(super) fn check_at_rest(&mut self, fleet: &AtRest<'_>) {
        self.unseen.note_rest(fleet.now);
        self.hold.note_rest(fleet);
        for app in 0..self.setup.apps {
            evidence::check_at_rest(fleet, app, &self.caught_up, &self.unseen);
            at_rest::check(fleet, app, &self.hold);
        }
        let version = fleet.servers.version();
        self.caught_up.control_plane = version;
        self.caught_up.members.extend(fleet.in_sight.iter().map(|cluster| (*cluster, version)));
    }
}

/// Rule 5. Only a policy with failover gives Unknown as a result, of a copy that stays applied.
fn check_no_passing_unknown(written: &Written<'_>, placement: Placement) {
    let before = &item(written.before, placement.cluster)["health"];
    let after = &item(written.after, placement.cluster)["health"];
    if after != "Unknown" || before.is_null() || before == "Unknown" || written.rules.failover == Some(true) {
        return;
    }
    let is_new = |work: &Value| !is_applied(work) || report(work).is_null();
    assert!(written.seen(Id::Work(placement)).any(is_new), "rule 5: a passing Unknown for {placement:?}");
}
