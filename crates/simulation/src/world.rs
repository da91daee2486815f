//! One run: Vitals, Karmada and the members take turns at random, and the invariants are checked after each move.

use std::time::Duration;

use vitals_core::notice::Reason;
use vitals_interpreter::Customization;

use super::{
    invariants::{AtRest, Invariants},
    karmada::Karmada,
    network::Network,
    process::{Environment, Process, StoredRecord},
    rules::{HealthRule, History, Rules},
    servers::{Cluster, Collection, Id, Servers},
    setup::{RECORD, Setup},
};

/// Longer than any one wait of Vitals for a watch or for Karmada.
const TICK: Duration = Duration::from_secs(6);
/// At most so many of those waits come one after another.
const WAITS_IN_A_ROW: u32 = 3;
/// For how long Vitals yields to a writer that keeps undoing its work.
const DISPUTE: Duration = Duration::from_mins(10);

#[derive(Clone, Copy)]
pub(crate) enum Actor {
    Central,
    Agent,
    Karmada,
}

/// What a `ReevaluationHeld` Event has told.
pub(crate) struct Held {
    pub(super) rule: HealthRule,
    pub(super) cure: String,
}

pub(crate) struct World {
    pub(super) setup: Setup,
    pub(super) env: Environment,
    pub(super) karmada: Karmada,
    pub(super) rules: History,
    pub(super) central: Process,
    agent: Option<Process>,
    pub(super) record: StoredRecord,
    agents_record: StoredRecord,
    release: u32,
    /// What the central process has last found of the agent's Lease.
    agent_found: Option<bool>,
    /// The latest Event about a hold.
    pub(super) held: Option<Held>,
    has_dispute: bool,
    /// How many statuses Vitals has written.
    pub(super) writes: usize,
    pub(super) invariants: Invariants,
    /// The version up to which changes have been checked.
    checked: usize,
    /// Whether to print all that happens.
    pub(super) is_traced: bool,
}

impl World {
    /// A fleet that Karmada has propagated, and on which Vitals has just started with these `rules`.
    pub(super) fn new(setup: Setup, rules: Rules, mut random: fastrand::Rng) -> Self {
        let mut servers = Servers::new(setup.workload.kind(), setup.clusters);
        let network = Network::default();
        let mut history = History::default();
        history.apply(&mut servers, setup.workload, rules);
        if !setup.workload.is_deployment() {
            servers.put(Id::Placeholder, Customization::placeholder(&setup.workload.kind()));
        }
        let mut karmada = Karmada::new(setup, &mut servers);
        while karmada.step(&mut servers, &network, rules, &mut random) {}

        let env = Environment { servers, network, random, token_on_record: None };
        let record = StoredRecord::new();
        Self {
            setup,
            karmada,
            rules: history,
            central: Process::start(setup, None, 0, &record, &env),
            agent: setup.pull.map(|cluster| Process::start(setup, Some(cluster), 0, &record, &env)),
            checked: env.servers.version(),
            env,
            record,
            agents_record: StoredRecord::new(),
            release: 0,
            agent_found: None,
            held: None,
            has_dispute: false,
            writes: 0,
            invariants: Invariants::new(setup, rules.health_rule(setup, 0)),
            is_traced: false,
        }
    }

    /// Makes up to so many moves.
    pub(super) fn steps(&mut self, most: usize) {
        for _ in 0..most {
            self.step();
        }
    }

    /// Lets one actor do all that it can before another makes a move.
    pub(super) fn run_alone(&mut self, actor: Actor) {
        self.observe();
        while self.step_of(actor) {}
    }

    /// Makes one of the moves that can be made. False if there is none.
    fn step(&mut self) -> bool {
        self.observe();
        let mut actors = [Actor::Central, Actor::Agent, Actor::Karmada];
        self.env.random.shuffle(&mut actors);
        actors.into_iter().any(|actor| self.step_of(actor))
    }

    fn step_of(&mut self, actor: Actor) -> bool {
        let env = &mut self.env;
        let moved = match actor {
            Actor::Central => self.look_for_agent() || self.central.step(&mut self.env),
            Actor::Agent => self.agent.as_mut().is_some_and(|agent| agent.step(env)),
            Actor::Karmada => self.karmada.step(&mut env.servers, &env.network, self.rules.latest(), &mut env.random),
        };
        if moved {
            self.observe();
        }
        moved
    }

    fn look_for_agent(&mut self) -> bool {
        let Some(cluster) = self.setup.pull else { return false };
        let is_alive = self.agent.is_some();
        let is_news = self.env.network.reaches(None) && self.agent_found != Some(is_alive);
        if is_news {
            self.agent_found = Some(is_alive);
            self.central.find_agent(cluster, is_alive, &self.env);
        }
        is_news
    }

    /// Checks what has changed since the last call.
    fn observe(&mut self) {
        let servers = &self.env.servers;
        let writer = self.central.wrote_from.take().or_else(|| self.agent.as_mut()?.wrote_from.take());
        for revision in &servers.log[self.checked..] {
            if self.is_traced {
                let by = if writer.is_some() { "Vitals writes" } else { "changed:" };
                let text = if revision.object.is_null() { "deleted" } else { &revision.text };
                println!("{} {by} {:?} {text}", self.env.servers.clock.time, revision.id);
            }
            if let Some(view) = &writer {
                let rules = self.rules.seen(view.of(Collection::Customizations), view.of(Collection::Policies));
                self.invariants.check_write(servers, revision, rules, view);
                self.writes += 1;
            }
            self.invariants.hold.note_change(revision);
        }
        self.checked = servers.version();
        self.invariants.note_rule(servers, self.rule_in_force());

        let of_agent = self.agent.as_mut().map(|agent| std::mem::take(&mut agent.events)).unwrap_or_default();
        for event in std::mem::take(&mut self.central.events).into_iter().chain(of_agent) {
            if self.is_traced {
                println!("Event {:?}: {}", event.notice.reason, event.notice);
            }
            self.has_dispute |= event.notice.reason == Reason::ResultsDisagree;
            if event.notice.reason == Reason::ReevaluationHeld {
                self.held = Some(Held { rule: self.rule_in_force(), cure: event.notice.cure });
            }
        }
    }

    /// The health rule by what the central process has been told.
    fn rule_in_force(&self) -> HealthRule {
        let customizations = self.central.delivered(Collection::Customizations);
        let rules = self.rules.seen(customizations, self.central.delivered(Collection::Policies));
        rules.health_rule(self.setup, self.release)
    }

    fn is_in_sight(&self, cluster: Cluster) -> bool {
        self.env.network.reaches(Some(cluster)) && (self.setup.pull != Some(cluster) || self.agent.is_some())
    }

    /// Makes every move that can be made without time passing.
    fn run_until_idle(&mut self) {
        self.env.network.stalled = None;
        let is_idle = (0..100_000).any(|_| !self.step());
        assert!(is_idle, "Vitals does not come to rest");
        for cluster in self.setup.clusters {
            if !self.is_in_sight(cluster) && self.env.network.reaches(None) {
                self.invariants.unseen.note_away(cluster, self.env.servers.clock.now);
            }
        }
    }

    /// Lets time pass in one leap.
    pub(super) fn wait(&mut self, length: Duration) {
        self.run_until_idle();
        self.env.servers.clock.advance(length);
    }

    /// Runs until Vitals has caught up, which takes some seconds if it has anything to wait for.
    pub(super) fn catch_up(&mut self) {
        self.env.network.loses_replies = false;
        self.run_until_idle();
        let mut quiet_ticks = 0;
        while quiet_ticks < WAITS_IN_A_ROW && self.next_timer_is_within(TICK) {
            let version = self.env.servers.version();
            self.env.servers.clock.advance(TICK);
            self.run_until_idle();
            quiet_ticks = if self.env.servers.version() == version { quiet_ticks + 1 } else { 0 };
        }
        if std::mem::take(&mut self.has_dispute) {
            self.env.servers.clock.advance(DISPUTE);
            self.catch_up();
        }
        self.save_records();
    }

    fn next_timer_is_within(&self, length: Duration) -> bool {
        let mut timers = self.agent.iter().chain([&self.central]).filter_map(|process| process.timer);
        timers.any(|due| due <= self.env.servers.clock.now + length)
    }

    /// Lets Vitals catch up, and checks all that is stored.
    pub(super) fn rest(&mut self) {
        self.catch_up();
        self.invariants.check_at_rest(&AtRest {
            setup: self.setup,
            servers: &self.env.servers,
            rules: self.rules.latest(),
            in_sight: self.setup.clusters.iter().copied().filter(|cluster| self.is_in_sight(cluster)).collect(),
            has_told_of_hold: self.held.as_ref().is_some_and(|held| held.rule == self.rule_in_force()),
            now: self.env.servers.clock.now,
        });
    }

    pub(super) fn save_records(&mut self) {
        self.central.save_record(&mut self.record);
        if let Some(agent) = &mut self.agent {
            agent.save_record(&mut self.agents_record);
        }
    }

    /// Has Vitals hear of every edit of the rules so far, and store that.
    pub(super) fn deliver_rules(&mut self) {
        for collection in [Collection::Customizations, Collection::Policies] {
            self.observe();
            while self.central.hear_of(collection, &self.env) {
                self.observe();
            }
            while self.agent.as_mut().is_some_and(|agent| agent.hear_of(collection, &self.env)) {}
        }
        self.save_records();
    }

    pub(super) fn edit_rules(&mut self, edit: impl FnOnce(&mut Rules)) {
        let mut rules = self.rules.latest();
        edit(&mut rules);
        self.rules.apply(&mut self.env.servers, self.setup.workload, rules);
        // Other rules may need other watches, which start afresh.
        self.invariants.unseen.note_interruption();
        if !rules.has_policy() {
            for cluster in self.setup.clusters {
                self.invariants.unseen.note_back(cluster);
            }
        }
        // What Karmada's `workStatus` says by a script that Vitals has yet to hear of, Vitals cannot tell from an
        // outage.
        if !self.setup.clusters.iter().all(|cluster| self.setup.replaces_work_status(cluster)) {
            self.deliver_rules();
        }
    }

    /// Runs the command of the latest `ReevaluationHeld` Event, whether or not its rule is still in force.
    pub(super) fn confirm(&mut self) {
        let Some(Held { rule, cure }) = self.held.take() else { return };
        self.invariants.hold.note_token(rule);
        let words: Vec<_> = cure.split_whitespace().collect();
        let [.., name, annotation] = words[..] else { panic!("no command in {cure:?}") };
        let (key, token) = annotation.split_once('=').unwrap();
        if name == RECORD {
            self.env.token_on_record = Some(token.to_owned());
        } else {
            let author = rule.authors().iter().find(|author| *author.name().name == *name).unwrap();
            self.annotate(*author, key, token);
        }
    }

    /// Gives each object that the rule in force comes from the annotation that names its generation.
    pub(super) fn confirm_by_generation(&mut self) {
        self.deliver_rules();
        self.invariants.hold.trust();
        for author in self.rule_in_force().authors() {
            let generation = self.env.servers.get(*author)["metadata"]["generation"].to_string();
            self.annotate(*author, "vitals/confirm-generation", &generation);
        }
        self.deliver_rules();
    }

    fn annotate(&mut self, id: Id, key: &str, value: &str) {
        if self.env.servers.find(id).is_some() {
            self.env.servers.update(id, |object| object["metadata"]["annotations"][key] = value.into());
        }
    }

    /// Ends every cut of a member, and brings it back to life.
    pub(super) fn restore(&mut self, cluster: Cluster) {
        self.env.network.cut_off.remove(cluster);
        self.env.network.dead.remove(cluster);
        if self.is_in_sight(cluster) {
            self.invariants.unseen.note_back(cluster);
        }
    }

    /// Keeps every process of Vitals from the control plane for a while.
    pub(super) fn lose_control_plane(&mut self, length: Duration) {
        self.env.network.control_plane_cut_off = true;
        self.invariants.unseen.note_interruption();
        self.wait(length);
        self.run_until_idle();
        self.env.network.control_plane_cut_off = false;
        // The longest backoff after a write that failed.
        self.wait(Duration::from_secs(30));
    }

    /// Replaces the central process, which gets no time to store its record.
    pub(super) fn crash(&mut self) {
        self.central = Process::start(self.setup, None, self.release, &self.record, &self.env);
        self.agent_found = None;
        self.invariants.unseen.note_interruption();
    }

    /// Stops and starts every process that is running.
    pub(super) fn restart(&mut self) {
        self.save_records();
        self.crash();
        if self.agent.take().is_some() {
            self.start_agent();
        }
    }

    /// Restarts them as a later release.
    pub(super) fn upgrade(&mut self) {
        self.observe();
        self.release += 1;
        let rule = self.rules.latest().health_rule(self.setup, self.release);
        self.restart();
        self.invariants.note_upgrade(&self.env.servers, rule, self.release);
    }

    pub(super) fn kill_agent(&mut self) {
        if self.agent.take().is_some() {
            self.invariants.unseen.note_interruption();
        }
    }

    pub(super) fn start_agent(&mut self) {
        let Some(cluster) = self.setup.pull.filter(|_| self.agent.is_none()) else { return };
        self.agent = Some(Process::start(self.setup, Some(cluster), self.release, &self.agents_record, &self.env));
        self.invariants.unseen.note_interruption();
        if self.is_in_sight(cluster) {
            self.invariants.unseen.note_back(cluster);
        }
    }
}
