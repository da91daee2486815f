//! Rule 12: a rule's change moves nothing unconfirmed.
//!
//! A rule is trusted from the first moment at which Vitals may accept it: when a user confirms it, or when the
//! placements that it surely turns are too few for a hold. A placement may turn Unhealthy only on the word of a trusted
//! rule, or where none can be run, because it has stopped serving.

use std::collections::BTreeSet;

use serde_json::Value;

use super::moments::{AtRest, CaughtUp, Written};
use crate::{
    members::{DOWN, score},
    objects::{condition, is_applied, item, report, target},
    rules::HealthRule,
    servers::{Id, Placement, Revision, Servers},
    setup::Setup,
};

pub(crate) struct Hold {
    setup: Setup,
    pub(super) release: u32,
    /// The rule that `vitals run` has in force, and what it had caught up with when that came.
    in_force: HealthRule,
    began: CaughtUp,
    /// The placements that this rule has turned, and no trusted one, in every state since then.
    at_stake: BTreeSet<Placement>,
    trusted: Vec<HealthRule>,
    /// The rules whose token a user has given.
    confirmed: Vec<HealthRule>,
    /// Whether a trusted rule has been put back, since Vitals must last have accepted one.
    has_returned: bool,
}

impl Hold {
    pub(super) fn new(setup: Setup, rule: HealthRule) -> Self {
        Self {
            setup,
            release: 0,
            in_force: rule,
            began: CaughtUp::default(),
            at_stake: BTreeSet::new(),
            trusted: vec![rule],
            confirmed: Vec::new(),
            has_returned: false,
        }
    }

    pub(crate) fn in_force(&self) -> HealthRule {
        self.in_force
    }

    /// Whether Vitals must be holding the rule in force.
    pub(crate) fn is_due(&self) -> bool {
        !self.trusted.contains(&self.in_force)
    }

    /// Whether Vitals may not have accepted the rule in force yet.
    pub(super) fn may_be_holding(&self) -> bool {
        self.trusted != [self.in_force]
    }

    /// Notes that a user has confirmed the rule in force, and no later one.
    pub(crate) fn trust(&mut self) {
        if self.is_due() {
            self.trusted.push(self.in_force);
        }
        self.at_stake.clear();
    }

    /// Notes that a user has given the token of `rule`, which may no longer be in force.
    pub(crate) fn note_token(&mut self, rule: HealthRule) {
        self.confirmed.push(rule);
        self.review();
    }

    /// Notes that Vitals must have accepted the rule in force, so that no earlier one has a say any more.
    pub(crate) fn note_accepted(&mut self) {
        self.trusted = vec![self.in_force];
        self.has_returned = false;
    }

    pub(super) fn put_in_force(&mut self, servers: &Servers, rule: HealthRule, caught_up: &CaughtUp) {
        if rule == self.in_force {
            return;
        }
        self.in_force = rule;
        self.has_returned = self.trusted.contains(&rule);
        self.began = caught_up.clone();
        let is_at_stake = |placement: &Placement| {
            let since = caught_up.with_member(placement.cluster);
            let ids = [Id::Member(*placement), Id::Work(*placement), Id::Binding(placement.app)];
            let stays = |id| servers.since(id, since).all(|object| self.stays_at_stake(*placement, id, object));
            self.is_guarded(*placement) && ids.into_iter().all(stays)
        };
        self.at_stake = self.setup.placements().filter(is_at_stake).collect();
        self.review();
    }

    /// Notes a change by anyone.
    pub(crate) fn note_change(&mut self, revision: &Revision) {
        let mut at_stake = std::mem::take(&mut self.at_stake);
        at_stake.retain(|placement| self.stays_at_stake(*placement, revision.id, &revision.object));
        self.at_stake = at_stake;
        self.review();
    }

    /// With every member in sight, Vitals has accepted a rule that turns nothing, unless it has found a mass failover
    /// before.
    pub(super) fn note_rest(&mut self, fleet: &AtRest<'_>) {
        let is_spared = |placement: Placement| {
            let member = fleet.servers.get(Id::Member(placement));
            let is_known = fleet.in_sight.contains(&placement.cluster) && !self.is_never_counted(placement);
            is_known && !self.in_force.may_fail(self.setup.workload, member)
        };
        if self.setup.placements().all(is_spared) && !fleet.has_told_of_hold {
            self.note_accepted();
        }
    }

    /// An agent that leaves the built-in rule to Karmada does not say so, and `vitals run` waits for its word.
    fn is_never_counted(&self, placement: Placement) -> bool {
        matches!(self.in_force, HealthRule::BuiltIn { release: Some(_) })
            && !self.setup.replaces_work_status(placement.cluster)
    }

    fn review(&mut self) {
        let threshold = self.setup.threshold;
        let turning = f64::from(u32::try_from(self.at_stake.len()).unwrap());
        let all = f64::from(u32::try_from(self.setup.apps * self.setup.clusters.len()).unwrap());
        let is_mass_failover = turning >= f64::from(threshold.placements) && turning > threshold.fraction * all;
        if !is_mass_failover || self.confirmed.contains(&self.in_force) {
            self.trust();
        }
    }

    /// Whether `vitals run` owns a write on the way from this placement's health to Karmada's failover.
    fn is_guarded(&self, placement: Placement) -> bool {
        self.setup.replace.binding_status || !self.is_agents(placement)
    }

    fn is_agents(&self, placement: Placement) -> bool {
        self.setup.pull == Some(placement.cluster)
    }

    /// Whether a placement can be at stake while the object `id` is in this state.
    fn stays_at_stake(&self, placement: Placement, id: Id, object: &Value) -> bool {
        let guards_items = self.setup.replace.binding_status;
        match id {
            Id::Member(of) if of == placement => {
                self.in_force.fails(self.setup.workload, object) && !self.trusted_rule_may_fail(placement, object)
            }
            Id::Work(of) if of == placement => {
                is_applied(object) && (guards_items || report(object)["health"] != "Unhealthy")
            }
            Id::Binding(app) if app == placement.app => {
                let has_turned = guards_items && item(object, placement.cluster)["health"] == "Unhealthy";
                !target(object, placement.cluster).is_null() && !has_turned
            }
            _ => true,
        }
    }

    /// Whether a rule is the built-in one, where it is Karmada that runs it. No upgrade of Vitals changes that.
    fn is_karmadas(&self, rule: HealthRule, placement: Placement) -> bool {
        matches!(rule, HealthRule::BuiltIn { .. }) && !self.setup.replaces_work_status(placement.cluster)
    }

    fn trusted_rule_may_fail(&self, placement: Placement, member: &Value) -> bool {
        let mut still_run =
            self.trusted.iter().filter(|rule| rule.runs_in(self.release) || self.is_karmadas(**rule, placement));
        still_run.any(|rule| rule.may_fail(self.setup.workload, member))
    }

    /// Whether a member object in this state is a real outage, which no hold may keep back.
    pub(super) fn must_turn(&self, placement: Placement, member: &Value) -> bool {
        let fails = |rule: &HealthRule| rule.runs_in(self.release) && rule.fails(self.setup.workload, member);
        // Where Karmada's agent runs the built-in rule, nobody can tell its word from a withdrawn script's.
        let may_be_left_over = self.has_returned && self.is_karmadas(self.in_force, placement);
        let can_ask_them = !self.is_agents(placement) || !(self.may_be_holding() || may_be_left_over);
        fails(&self.in_force) && can_ask_them && self.trusted.iter().all(fails)
    }

    /// Whether an earlier policy may find every copy down, and so move none.
    pub(super) fn may_keep_all(&self, servers: &Servers, app: usize) -> bool {
        let is_policy = |rule: &HealthRule| matches!(rule, HealthRule::Failover { .. });
        let is_scheduled = |copy: &Placement| !target(servers.get(Id::Binding(app)), copy.cluster).is_null();
        let copies: Vec<_> = self.setup.placements_of(app).filter(is_scheduled).collect();
        let finds_all_down = |rule: &HealthRule| {
            copies.len() > 1
                && copies.iter().all(|copy| rule.may_fail(self.setup.workload, servers.get(Id::Member(*copy))))
        };
        !is_policy(&self.in_force) && self.trusted.iter().any(|rule| is_policy(rule) && finds_all_down(rule))
    }

    /// Without a verdict, an agent's report of an absence looks like a held rule's doing.
    pub(super) fn may_hide_absence(&self, placement: Placement) -> bool {
        self.setup.replace.binding_status && self.is_agents(placement) && self.may_be_holding()
    }

    /// Beside Karmada's `bindingStatus`, a Work's health is the last that Vitals writes.
    pub(super) fn check_work(&self, written: &Written<'_>, placement: Placement) {
        if !self.setup.replace.binding_status && self.is_guarded(placement) {
            self.check_turn(written, placement, report(written.before), report(written.after));
        }
    }

    pub(super) fn check_item(&self, written: &Written<'_>, placement: Placement) {
        let cluster = placement.cluster;
        if self.setup.replace.binding_status {
            self.check_turn(written, placement, item(written.before, cluster), item(written.after, cluster));
        }
    }

    fn check_turn(&self, written: &Written<'_>, placement: Placement, before: &Value, after: &Value) {
        if before["health"] == "Unhealthy" || after["health"] != "Unhealthy" {
            return;
        }
        let is_real =
            written.judged(placement).any(|member| member.is_null() || self.trusted_rule_may_fail(placement, member));
        assert!(
            is_real || self.has_stopped_serving(written, placement),
            "rule 12: {placement:?} turns Unhealthy under {:?}, and the trusted rules are {:?}",
            self.in_force,
            self.trusted,
        );
        let is_settled_policy = matches!(self.in_force, HealthRule::Failover { .. })
            && written.rules.health_rule(self.setup, self.release) == self.in_force
            && !self.may_be_holding()
            && !self.has_returned;
        assert!(
            !(is_settled_policy && all_are_down(written, placement.app)),
            "{placement:?} moves, and all copies fail"
        );
    }

    /// The test for a placement of which the accepted rule cannot be asked.
    fn has_stopped_serving(&self, written: &Written<'_>, placement: Placement) -> bool {
        let workload = self.setup.workload;
        let is_no_rule =
            |rule: &HealthRule| *rule == HealthRule::BuiltIn { release: None } && !workload.is_deployment();
        let cannot_ask = self.is_agents(placement)
            || self.trusted.iter().any(|rule| !rule.runs_in(self.release) || is_no_rule(rule));
        // It has stopped if it is down in a state that the write can rest on, and was up in one before that.
        let has_stopped = |is_up: &dyn Fn(&Value) -> bool, is_down: &dyn Fn(&Value) -> bool| {
            let states = written.servers.since(Id::Member(placement), self.began.with_member(placement.cluster));
            let mut since_it_served = states.skip_while(|member| member.is_null() || !is_up(member));
            since_it_served.any(|member| is_down(member) && written.judged(placement).any(|judged| judged == member))
        };
        let by_the_held_rule = has_stopped(&|member| !self.in_force.fails(workload, member), &|member| {
            self.in_force.may_fail(workload, member)
        });
        let by_its_own_counts =
            !self.is_agents(placement) && has_stopped(&|member| score(member) > DOWN, &|member| score(member) == DOWN);
        self.is_due() && cannot_ask && (by_the_held_rule || by_its_own_counts)
    }
}

/// Whether there are several copies, and the Work of each says that it is down in every state that a write can rest on.
fn all_are_down(written: &Written<'_>, app: usize) -> bool {
    let is_scheduled = |copy: &Placement| !target(written.after, copy.cluster).is_null();
    let copies: Vec<_> = written.setup.placements_of(app).filter(is_scheduled).collect();
    let is_down = |work: &Value| {
        condition(work, "Healthy")["reason"] == "Degraded" && condition(work, "vitals.dev/Serving")["status"] == "False"
    };
    copies.len() > 1 && copies.iter().all(|copy| written.seen(Id::Work(*copy)).all(is_down))
}
