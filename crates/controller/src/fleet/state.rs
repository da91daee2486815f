//! The fleet itself, which passes each change on between its parts.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
    time::Instant,
};

use jiff::Timestamp;
use vitals_client::{Change, RawObject};
use vitals_core::{
    Kind, Name, Operation, Reference, Settings, Work,
    decide::{Key, Outcome, Presence, Reconcile, Snapshot, Target},
    notice::Event,
    record::Record,
    rollout::FinishedSweep,
    text::printable,
};
use vitals_interpreter::{Policy, Rule};

use super::{
    actions::{Actions, SweepTime},
    configuration::{PolicyStatus, RuleKind},
    control_plane::{ControlPlane, ControlPlaneWatch},
    jobs::{Next, Ready, RunningJob},
    pod_requests::PodRequests,
};
use crate::{
    evaluate::Rules,
    index::{AgentLease, BindingAndWorks, Budget, Cached, Collection, Index, Members},
    queue::{Job, Lane, Queue, Wakeup},
    rollout::{KindEffects, Rollouts, record::RecordAndNotes},
};

/// What is fixed for the life of a [`Fleet`].
pub struct FleetOptions {
    /// The flags that decisions depend on.
    pub settings: Settings,
    /// The one member of an agent.
    pub own_cluster: Option<Arc<str>>,
    /// The watches on the control plane that the driver runs. Nothing is reconciled until they have synced.
    pub watches: Vec<ControlPlaneWatch>,
    /// How much the index keeps at hand.
    pub budget: Budget,
}

/// All that one process knows of the fleet, and has yet to do.
pub struct Fleet {
    /// The present time. The driver sets it before each change.
    pub now: Instant,
    pub(crate) index: Index,
    pub(crate) pods: PodRequests,
    pub(super) rollouts: Rollouts,
    /// `None` while this process is not the leader.
    pub(super) queue: Option<Queue>,
    pub(super) settings: Arc<Settings>,
    control_plane: ControlPlane,
}

impl Fleet {
    /// A fleet of which nothing is known yet.
    pub fn new(options: FleetOptions, now: Instant) -> Self {
        let settings = Arc::new(options.settings);
        let members = Members::new(options.own_cluster, &settings.cluster_selector);
        Self {
            now,
            index: Index::new(members, options.budget),
            pods: PodRequests::default(),
            rollouts: Rollouts::new(settings.clone()),
            queue: None,
            settings,
            control_plane: ControlPlane::new(&options.watches),
        }
    }

    /// Passes what has changed in the index on to the rollouts, and what both ask for on to the queue. It must follow
    /// every change before the next reconcile begins.
    pub fn flush(&mut self) -> Actions {
        let changed_kinds = self.index.graph.readers.take_changed_kinds();
        for kind in &changed_kinds {
            self.rollouts.add_kind(kind, &self.index.graph, self.now);
        }
        let mut actions = Actions {
            review_watches: self.index.members.take_changed() || !changed_kinds.is_empty(),
            save_record: self.rollouts.take_registry_changed() || !changed_kinds.is_empty(),
            read_pods: self.pods.needs_listers(),
            ..Actions::default()
        };
        let mut wakeups = self.index.graph.take_wakeups();
        for effects in self.rollouts.take_effects() {
            pass_on(effects, &mut wakeups, &mut actions);
        }

        // A standby drops these. When it comes to lead, it looks at every key and every member afresh.
        let member_events = self.index.members.take_events();
        if let Some(queue) = &mut self.queue {
            actions.events.extend(member_events);
            actions.start_jobs = !wakeups.is_empty();
            for wakeup in wakeups {
                queue.push(wakeup, self.now);
            }
        }
        actions
    }

    // The watches.

    /// Stores what one of the control plane's watches reports.
    pub fn observe_control_plane(&mut self, watch: ControlPlaneWatch, change: &Change<'_>) {
        if let Some(registry) = self.control_plane.observe(watch, change, &mut self.index, self.now) {
            self.rollouts.set_registry(registry, &self.index.graph, self.now);
        }
    }

    pub(crate) fn is_control_plane_current(&self) -> bool {
        self.control_plane.is_current()
    }

    /// The collections that reconciles need to read, and that the driver is therefore to watch.
    pub fn wanted_collections(&self) -> impl Iterator<Item = Collection> {
        let named = self.rollouts.kinds().flat_map(|kind| self.index.graph.readers.collections(kind));
        named.filter(|collection| {
            let Some(plan) = self.rollouts.plan(&collection.kind) else { return false };
            match &collection.cluster {
                Some(cluster) => plan.reads_members() && self.index.members.serves(cluster),
                None => plan.reads_templates(),
            }
        })
    }

    /// Whether no user's rule reads the objects of a collection, so that only their status matters. A watch that began
    /// while this held may bring too little, and is to start over once it does not.
    pub fn is_unscripted(&self, collection: &Collection) -> bool {
        let Some(of_kind) = self.rollouts.get(&collection.kind) else { return false };
        let has_no_rule = |operation| matches!(of_kind.rules.of(operation), Rule::Default);
        if collection.is_in_member() {
            of_kind.rules.check().is_none()
                && has_no_rule(Operation::InterpretStatus)
                && has_no_rule(Operation::InterpretHealth)
        } else {
            has_no_rule(Operation::AggregateStatus)
        }
    }

    /// Notes that the driver has started to watch a collection.
    pub fn watch_started(&mut self, collection: &Collection) {
        self.index.caches.open(collection, self.now);
    }

    /// Stores what the watch of a collection reports.
    pub fn observe(&mut self, collection: &Collection, change: &Change<'_>) {
        self.index.observe(collection, change, self.now);
    }

    /// Forgets what the watch of a collection has shown.
    pub fn watch_stopped(&mut self, collection: &Collection) {
        self.index.close_cache(collection);
    }

    /// Stores what was found of the Lease of every member that is left to an agent.
    pub fn set_agents(&mut self, leases: &HashMap<Arc<str>, AgentLease>) {
        self.index.set_agents(leases, self.now);
    }

    // Leading.

    /// Begins to lead from the `record`, with `concurrency` reconciles of each kind in each lane. Every key is looked
    /// at once, and in order, so that each start spends its allowance of Events on the same objects.
    pub fn lead(&mut self, record: &Record, concurrency: usize) {
        self.queue = Some(Queue::new(concurrency));
        self.index.retell_absent_members();
        self.rollouts.lead(record, &self.index.graph, self.now);
        self.index.graph.sweep_all();
    }

    /// Stops leading. Another leader may write meanwhile, so nothing that reconciles have learnt is kept.
    pub(crate) fn stand_by(&mut self) {
        self.queue = None;
        self.pods = PodRequests::default();
        self.rollouts.stand_by();
        self.index.graph.groups.forget_memos();
    }

    /// What the driver is to store for the next leader.
    pub fn record(&self) -> RecordAndNotes {
        self.rollouts.record()
    }

    /// Whether the health rule of any kind is held, so that the driver is to call [`Self::recheck_holds`] now and then.
    pub fn has_holds(&self) -> bool {
        self.rollouts.has_holds()
    }

    /// Looks at each hold again, with the tokens that the record's `ConfigMap` is annotated with.
    pub fn recheck_holds(&mut self, tokens: &[String]) {
        self.rollouts.recheck_holds(tokens, &self.index.graph, self.now);
    }

    /// Whether the policies have been listed, or are known not to be installed.
    pub(crate) fn knows_policies(&self) -> bool {
        self.control_plane.configuration.knows_policies()
    }

    pub(crate) fn policy_statuses_to_write(&self, clock: Timestamp) -> Vec<PolicyStatus> {
        let report = |policy: &Policy| self.rollouts.policy_report(policy, &self.index.graph);
        self.control_plane.configuration.statuses_to_write(report, clock)
    }

    /// Stores the reply to a write of a policy's status, unless the watch has reported the policy's deletion first.
    pub(crate) fn store_written_policy(&mut self, policy: RawObject<'_>) {
        if self.control_plane.configuration.policy_version(&policy.name).is_some() {
            self.observe_control_plane(ControlPlaneWatch::Rules(RuleKind::Policy), &Change::Updated(policy));
        }
    }

    // Reconciles.

    /// Begins the next reconcile, if there is one that may run. `clock` is the wall clock.
    pub fn begin(&mut self, clock: Timestamp) -> Next {
        let Some(queue) = &mut self.queue else { return Next::WaitForChange };
        if self.control_plane.blocks_reconciles() {
            return Next::WaitForChange;
        }
        let works_of = |key: &Key| self.index.graph.groups.get(key).map_or(0, |group| group.works);
        let wait_for_lists = |kind: &Kind| self.index.caches.wait_for_lists(kind, self.now);
        if let Some(job) = queue.pop(self.now, works_of, |kind| wait_for_lists(kind).is_some()) {
            return self.prepare(job, clock);
        }
        let ends_of_waits = self.rollouts.kinds().filter_map(wait_for_lists).map(|wait| self.now + wait);
        ends_of_waits.chain(queue.next_timer()).min().map_or(Next::WaitForChange, Next::WaitUntil)
    }

    fn prepare(&mut self, job: Job, clock: Timestamp) -> Next {
        let groups = &mut self.index.graph.groups;
        // The driver finds the damage when it comes to wait, and ends the process.
        let Ok(objects) = groups.objects(&job.key) else { return Next::WaitForChange };
        let memo = groups.get(&job.key).and_then(|group| group.memo.as_deref()).cloned().unwrap_or_default();
        let running = RunningJob { sweeps: self.rollouts.sweep_parts(&job), job };
        let rules = self.rules_for(&objects);
        let reconcile = Reconcile {
            key: running.job.key.clone(),
            snapshot: self.snapshot(objects),
            memo,
            settings: self.settings.clone(),
            trigger: running.trigger(),
            now: self.now,
            clock,
        };
        Next::Run(Box::new(Ready { running, reconcile, rules }))
    }

    /// The rules of the template's kind, and of each member object's.
    fn rules_for(&self, objects: &BindingAndWorks) -> Vec<Arc<Rules>> {
        let member_objects = objects.works.iter().flat_map(|work| work.member_objects());
        let mut kinds: BTreeSet<_> = member_objects.map(|object| &object.kind).collect();
        if let Some(binding) = &objects.binding {
            kinds.insert(&binding.template.kind);
        }
        kinds.into_iter().filter_map(|kind| self.rollouts.get(kind)).map(|of_kind| of_kind.rules.clone()).collect()
    }

    fn snapshot(&self, objects: BindingAndWorks) -> Snapshot {
        let plan = |kind: &Kind| self.rollouts.plan(kind).cloned();
        Snapshot::new(objects.binding, objects.works, plan, |work, object| self.presence(work, object))
    }

    /// What is seen of the member object of `work`, or with no Work, of a template.
    fn presence(&self, work: Option<&Work>, object: &Reference) -> Presence {
        let Some(plan) = self.rollouts.plan(&object.kind) else { return Presence::Unwatched };
        let is_read = if work.is_some() { plan.reads_members() } else { plan.reads_templates() };
        if is_read { self.index.presence(work, object, self.now) } else { Presence::Unwatched }
    }

    /// The whole object as its watch shows it, if that is kept in memory.
    pub fn object(&self, collection: &Collection, name: &Name) -> Option<Cached> {
        self.index.caches.object(collection, name)
    }

    /// Stores an object that a reconcile has read from the control plane. If it is news, its key is reconciled again:
    /// in `lane` for a Work or a binding, and as a live change for a template.
    pub fn store_fetched(&mut self, kind: &Kind, object: &RawObject<'_>, lane: Lane) -> serde_json::Result<()> {
        self.index.store_fetched(kind, object, lane)
    }

    /// Stores what a reconcile has written, with the server's `reply`, so that the watch's echo of it is no news.
    pub fn store_written(&mut self, written: Target, reply: &RawObject<'_>) {
        self.index.store_written(written, reply);
    }

    /// Ends a reconcile, and returns the Events that are to be sent for it.
    pub fn end(&mut self, running: &RunningJob, outcome: Outcome) -> Vec<Event> {
        let Some(queue) = &mut self.queue else { return Vec::new() };
        let job = &running.job;
        if job.lane == Lane::Live && outcome.writes.any() {
            queue.note_live_write(self.now);
        }
        queue.finish(job, running.timer_after(&outcome, self.now));
        self.rollouts.count_for_holds(&job.key, &outcome, &self.index.graph, self.now);
        for part in &running.sweeps {
            self.rollouts.advance_sweep(part, &job.key, &outcome, self.now);
        }
        self.index.graph.groups.set_memo(&job.key, outcome.memo);
        outcome.events
    }
}

/// Turns what a rollout wants done into wakeups for the queue and actions for the driver.
fn pass_on(of_kind: KindEffects, wakeups: &mut Vec<Wakeup>, actions: &mut Actions) {
    let KindEffects { kind, effects } = of_kind;
    for key in effects.wake {
        wakeups.push(Wakeup { key, kind: kind.clone(), lane: Lane::Sweep, cluster: None });
    }
    actions.events.extend(effects.events);
    if effects.replanned {
        actions.review_watches = true;
        actions.save_record = true;
    }
    if let Some(FinishedSweep { took, summary }) = effects.finished_sweep {
        if let Some(summary) = summary {
            tracing::info!("{}", printable(&summary));
        }
        actions.sweeps.push(SweepTime { kind, took });
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use vitals_core::Version;

    use super::*;

    fn policy(version: &str) -> String {
        let metadata = json!({"name": "all", "resourceVersion": version, "generation": 1});
        json!({"metadata": metadata, "spec": {"targets": [{"group": "*", "kind": "*"}]}}).to_string()
    }

    #[test]
    fn a_late_reply_to_a_status_write_does_not_bring_a_deleted_policy_back() {
        let policies = ControlPlaneWatch::Rules(RuleKind::Policy);
        let options = FleetOptions {
            settings: Settings::default(),
            own_cluster: None,
            watches: vec![policies],
            budget: Budget::default(),
        };
        let mut fleet = Fleet::new(options, Instant::now());
        let [created, written, deleted] = ["1", "2", "3"].map(policy);
        fleet.observe_control_plane(policies, &Change::Updated(RawObject::parse(&created).unwrap()));
        fleet.store_written_policy(RawObject::parse(&written).unwrap());
        assert_eq!(fleet.policy_statuses_to_write(Timestamp::now())[0].version, Version::from("2"));

        fleet.observe_control_plane(policies, &Change::Deleted(RawObject::parse(&deleted).unwrap()));
        fleet.store_written_policy(RawObject::parse(&written).unwrap());
        assert_eq!(fleet.policy_statuses_to_write(Timestamp::now()), []);
    }
}
