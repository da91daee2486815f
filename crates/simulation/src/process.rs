//! A process of Vitals with no I/O: the real fleet, decisions and rules, stepped one small move at a time.

use std::{
    collections::{BTreeMap, HashMap},
    rc::Rc,
    sync::{Arc, LazyLock},
    time::Instant,
};

use futures::{FutureExt, future::LocalBoxFuture};
use serde_json::Value;
use vitals_client::RawObject;
use vitals_controller::{
    evaluate::{Declared, Local, Rules},
    fleet::{ControlPlaneWatch, Fleet, FleetOptions, Next, Ready, RuleKind, RunningJob},
    index::{self, AgentLease, Budget},
    queue::Lane,
    rollout::record::RecordAndNotes,
};
use vitals_core::{
    BindingScope, Reference,
    decide::{Object, Outcome, ReadError, Refusal, Superseded, Target, Write, WriteReply},
    notice::Event,
};
use vitals_interpreter::Limits;

use super::{
    clock::Clock,
    io::{OpenRequests, Read, Request},
    network::Network,
    servers::{Cluster, Collection, Id, Placement, Servers},
    setup::Setup,
    watch::Watch,
};

pub(crate) static INTERPRETER: LazyLock<Local> = LazyLock::new(|| Local::new(Limits::default()));

/// The data of the `ConfigMap` that holds the record of kinds.
pub(crate) type StoredRecord = BTreeMap<String, String>;

/// All that a process has to do with.
pub(crate) struct Environment {
    pub(super) servers: Servers,
    pub(super) network: Network,
    pub(super) random: fastrand::Rng,
    /// The confirmation that the record's `ConfigMap` is annotated with.
    pub(super) token_on_record: Option<String>,
}

/// For each collection that a process watches, the version up to which it has been told of every change.
#[derive(Clone, Debug, Default)]
pub(crate) struct View(BTreeMap<Collection, usize>);

impl View {
    pub(super) fn of(&self, collection: Collection) -> usize {
        self.0.get(&collection).copied().unwrap_or(0)
    }
}

#[derive(Clone, Copy)]
enum Move {
    Deliver,
    Begin,
    Serve,
    PollHolds,
}

/// One look for a token on the record.
#[derive(PartialEq)]
struct HoldPoll {
    at: Instant,
    token: Option<String>,
}

/// A reconcile that is under way.
struct Running {
    job: RunningJob,
    reconcile: LocalBoxFuture<'static, Outcome>,
    rules: Vec<Arc<Rules>>,
    open: OpenRequests,
    /// What the watches had delivered when it began.
    view: Rc<View>,
}

pub(crate) struct Process {
    setup: Setup,
    /// The member, if this is an agent.
    agent_of: Option<Cluster>,
    fleet: Fleet,
    watches: BTreeMap<Collection, Watch>,
    /// The watches that began while no user's rule read their objects. They start over once one does.
    unscripted: Vec<Collection>,
    running: Vec<Running>,
    last_poll: Option<HoldPoll>,
    /// Whether it has been asked to store its record.
    record_is_due: bool,
    /// When the queue's next timer is due.
    pub(super) timer: Option<Instant>,
    /// The Events that it has sent, until someone takes them.
    pub(super) events: Vec<Event>,
    /// If its last move was a write, the view of the reconcile that made it.
    pub(super) wrote_from: Option<Rc<View>>,
}

/// `None` for a collection that is watched only while the fleet wants it.
fn control_plane_watch(collection: Collection) -> Option<ControlPlaneWatch> {
    match collection {
        Collection::Bindings => Some(ControlPlaneWatch::Bindings(BindingScope::Namespaced)),
        Collection::Works => Some(ControlPlaneWatch::Works),
        Collection::Clusters => Some(ControlPlaneWatch::Clusters),
        Collection::Customizations => Some(ControlPlaneWatch::Rules(RuleKind::Customization)),
        Collection::Policies => Some(ControlPlaneWatch::Rules(RuleKind::Policy)),
        Collection::Templates | Collection::Members(_) => None,
    }
}

pub(crate) fn decode(stored: &StoredRecord) -> RecordAndNotes {
    if stored.is_empty() { RecordAndNotes::default() } else { RecordAndNotes::decode(stored).unwrap() }
}

impl Process {
    /// Lists the control plane, and leads from the `record`.
    pub(super) fn start(
        setup: Setup,
        agent_of: Option<Cluster>,
        release: u32,
        record: &StoredRecord,
        env: &Environment,
    ) -> Self {
        let mut collections = vec![Collection::Works, Collection::Customizations, Collection::Policies];
        if agent_of.is_none() {
            collections.extend([Collection::Bindings, Collection::Clusters]);
        }
        let options = FleetOptions {
            settings: setup.settings(agent_of.is_some(), release),
            own_cluster: agent_of.map(Into::into),
            watches: collections.iter().copied().filter_map(control_plane_watch).collect(),
            budget: Budget { body_bytes: setup.body_bytes, unpacked_objects: setup.unpacked_objects },
        };
        let mut process = Self {
            setup,
            agent_of,
            fleet: Fleet::new(options, env.servers.clock.now),
            watches: BTreeMap::new(),
            unscripted: Vec::new(),
            running: Vec::new(),
            last_poll: None,
            record_is_due: true,
            timer: None,
            events: Vec::new(),
            wrote_from: None,
        };
        for collection in collections {
            process.watches.insert(collection, Watch::new(collection, agent_of));
            process.deliver(collection, env);
            process.flush();
        }
        process.fleet.lead(&decode(record).record, 2);
        process.flush();
        process
    }

    /// Stores its record, if it has been asked to since the last time.
    pub(super) fn save_record(&mut self, stored: &mut StoredRecord) {
        if std::mem::take(&mut self.record_is_due) {
            *stored = self.fleet.record().encode();
        }
    }

    /// The version up to which its watch of `collection` has reported every change.
    pub(super) fn delivered(&self, collection: Collection) -> usize {
        self.watches[&collection].delivered
    }

    fn view(&self) -> View {
        View(self.watches.iter().map(|(collection, watch)| (*collection, watch.delivered)).collect())
    }

    /// How many member objects it has whole in memory.
    pub(super) fn objects_in_memory(&self) -> usize {
        let is_kept = |placement: &Placement| {
            let id = Id::Member(*placement);
            self.fleet.object(&self.in_index(id.collection()), &id.name()).is_some()
        };
        self.setup.placements().filter(is_kept).count()
    }

    /// Tells it whether the agent of `cluster` holds its Lease, as its poll would.
    pub(super) fn find_agent(&mut self, cluster: Cluster, is_alive: bool, env: &Environment) {
        self.fleet.now = env.servers.clock.now;
        let lease = if is_alive { AgentLease::Live } else { AgentLease::Missing };
        self.fleet.set_agents(&HashMap::from([(cluster.into(), lease)]));
        self.flush();
    }

    /// Has one watch report its next change, if there is one.
    pub(super) fn hear_of(&mut self, collection: Collection, env: &Environment) -> bool {
        let has_news = self.watches[&collection].has_news(&env.servers, &env.network);
        if has_news {
            self.fleet.now = env.servers.clock.now;
            self.deliver(collection, env);
            self.flush();
        }
        has_news
    }

    /// Makes one of the moves that it can make. False if there is none.
    pub(super) fn step(&mut self, env: &mut Environment) -> bool {
        self.fleet.now = env.servers.clock.now;
        let mut moves = [Move::Deliver, Move::Begin, Move::Serve, Move::PollHolds];
        env.random.shuffle(&mut moves);
        let has_moved = moves.into_iter().any(|chosen| match chosen {
            Move::Deliver => self.deliver_any(env),
            Move::Begin => self.begin(&env.servers.clock),
            Move::Serve => self.serve(env),
            Move::PollHolds => self.poll_holds(env),
        });
        if has_moved {
            self.flush();
        }
        has_moved
    }

    /// Carries out what the fleet asks for, as a real process does after each change.
    fn flush(&mut self) {
        let actions = self.fleet.flush();
        self.events.extend(actions.events);
        self.record_is_due |= actions.save_record;
        if actions.review_watches {
            self.start_and_stop_watches();
            self.flush();
        }
    }

    /// What the fleet calls a collection of member objects or of templates.
    fn in_index(&self, collection: Collection) -> index::Collection {
        index::Collection { kind: self.setup.workload.kind(), cluster: collection.cluster().map(Into::into) }
    }

    fn start_and_stop_watches(&mut self) {
        let wanted: Vec<_> = self.fleet.wanted_collections().collect();
        let members = self.setup.clusters.iter().map(|cluster| Collection::Members(cluster));
        for collection in members.chain([Collection::Templates]) {
            let watched = self.in_index(collection);
            let is_wanted = wanted.contains(&watched);
            let is_unscripted = self.fleet.is_unscripted(&watched);
            let needs_more = self.unscripted.contains(&collection) && !is_unscripted;
            if (!is_wanted || needs_more) && self.watches.remove(&collection).is_some() {
                self.unscripted.retain(|known| *known != collection);
                self.fleet.watch_stopped(&watched);
            }
            if is_wanted && !self.watches.contains_key(&collection) {
                self.watches.insert(collection, Watch::new(collection, self.agent_of));
                if is_unscripted {
                    self.unscripted.push(collection);
                }
                self.fleet.watch_started(&watched);
            }
        }
    }

    fn deliver_any(&mut self, env: &mut Environment) -> bool {
        let has_news = |(collection, watch): &(&Collection, &Watch)| {
            env.network.stalled != Some(**collection) && watch.has_news(&env.servers, &env.network)
        };
        let behind: Vec<_> = self.watches.iter().filter(has_news).map(|(collection, _)| *collection).collect();
        let Some(collection) = env.random.choice(behind) else { return false };
        self.deliver(collection, env);
        true
    }

    fn deliver(&mut self, collection: Collection, env: &Environment) {
        let watched = self.in_index(collection);
        let watch = self.watches.get_mut(&collection).unwrap();
        watch.step(&env.servers, &env.network, |change| match control_plane_watch(collection) {
            Some(watch) => self.fleet.observe_control_plane(watch, &change),
            None => self.fleet.observe(&watched, &change),
        });
    }

    fn begin(&mut self, clock: &Clock) -> bool {
        match self.fleet.begin(clock.time) {
            Next::Run(ready) => {
                let Ready { running: job, reconcile, rules } = *ready;
                let open = OpenRequests::default();
                let io = open.clone();
                let reconcile = async move { reconcile.run(&io).await }.boxed_local();
                self.running.push(Running { job, reconcile, rules, open, view: self.view().into() });
                return true;
            }
            Next::WaitUntil(due) => self.timer = Some(due),
            Next::WaitForChange => self.timer = None,
        }
        false
    }

    /// Replies to one open request of one reconcile, or ends one that has none.
    fn serve(&mut self, env: &mut Environment) -> bool {
        let Some(index) = env.random.choice(0..self.running.len()) else { return false };
        let mut running = self.running.swap_remove(index);
        if let Some(outcome) = running.reconcile.as_mut().now_or_never() {
            self.events.extend(self.fleet.end(&running.job, outcome));
            return true;
        }
        let version = env.servers.version();
        if let Some(request) = running.open.take_any(&mut env.random) {
            self.reply(request, &running.rules[0], env);
        }
        if env.servers.version() > version {
            self.wrote_from = Some(running.view.clone());
        }
        self.running.push(running);
        true
    }

    /// Reads the record's `ConfigMap` for a confirmation, if it or the time has changed since the last look.
    fn poll_holds(&mut self, env: &Environment) -> bool {
        let poll = HoldPoll { at: env.servers.clock.now, token: env.token_on_record.clone() };
        if self.last_poll.as_ref() == Some(&poll) || !env.network.reaches(None) || !self.fleet.has_holds() {
            return false;
        }
        self.last_poll = Some(poll);
        self.fleet.recheck_holds(env.token_on_record.as_slice());
        true
    }

    fn reply(&mut self, request: Request, rules: &Rules, env: &mut Environment) {
        let is_superseded = rules.superseded.is_cancelled();
        match request {
            Request::Get(Read { cluster, object, reply }) => reply.send(self.get(cluster, &object, env)).unwrap(),
            Request::GetLatest(Read { cluster, object, reply }) => {
                reply.send(self.fetch(cluster.as_deref(), &object, env)).unwrap();
            }
            Request::Evaluate(_, reply) if is_superseded => reply.send(Err(Superseded)).unwrap(),
            Request::Evaluate(evaluation, reply) => {
                reply.send(Ok(INTERPRETER.run(rules, &evaluation, &Declared::default()))).unwrap();
            }
            Request::Write(_, reply) if is_superseded => reply.send(Err(Superseded)).unwrap(),
            Request::Write(write, reply) => reply.send(Ok(self.write(*write, env))).unwrap(),
        }
    }

    /// Takes an object from memory, or else from its server.
    fn get(&mut self, cluster: Option<Arc<str>>, object: &Reference, env: &Environment) -> Result<Object, ReadError> {
        let watched = index::Collection { kind: object.kind.clone(), cluster };
        match self.fleet.object(&watched, &object.name) {
            Some(kept) => Ok(kept.parse(&object.kind).unwrap()),
            None => self.fetch(watched.cluster.as_deref(), object, env),
        }
    }

    /// Reads an object from its server. One of the control plane's goes into the index.
    fn fetch(&mut self, cluster: Option<&str>, object: &Reference, env: &Environment) -> Result<Object, ReadError> {
        let id = env.servers.id_of(cluster, object);
        if !env.network.reaches(id.collection().cluster()) {
            return Err(ReadError::Failed);
        }
        let revision = env.servers.find(id).ok_or(ReadError::Gone)?;
        let seen = RawObject::parse(&revision.text).unwrap();
        if cluster.is_none() {
            self.fleet.store_fetched(&object.kind, &seen, Lane::Live).unwrap();
        }
        Ok(Object { version: seen.version, value: revision.object.clone().into() })
    }

    fn write(&mut self, write: Write, env: &mut Environment) -> WriteReply {
        let object = write.target.object();
        let id = env.servers.id_of(None, &object);
        if !env.network.reaches(None) {
            return refused(None);
        }
        let Some(patched) = env.servers.patched(id, &write.patch) else { return refused(Some(409)) };
        if write.dry_run {
            return WriteReply::Accepted(Object { version: "".into(), value: patched.into() });
        }
        env.servers.put(id, patched);
        if env.network.loses_replies && env.random.u8(..3) == 0 {
            return refused(None);
        }
        let revision = env.servers.find(id).unwrap();
        let seen = RawObject::parse(&revision.text).unwrap();
        let value = if matches!(write.target, Target::Template(_)) { revision.object.clone() } else { Value::Null };
        self.fleet.store_written(write.target, &seen);
        WriteReply::Accepted(Object { version: seen.version, value: value.into() })
    }
}

/// With no `code`, the server did not answer.
fn refused(code: Option<u16>) -> WriteReply {
    WriteReply::Refused(Refusal { code, message: String::new() })
}
