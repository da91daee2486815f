//! A controller process with no I/O: the real fleet, decisions and rules, stepped one small move at a time.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
    time::Instant,
};

use jiff::Timestamp;
use serde_json::Value;
use vitals_core::{
    Binding, Kind, Work,
    decide::{Object, Reconcile, Refusal, Reply, Request, Settings, Ticket},
    record::{self, Notes, Record},
};

use super::{
    RULES,
    servers::{HUB, Place, Servers},
};
use crate::{
    client::{Change, Error, Resource, Seen},
    evaluate::{Declared, Rules},
    fleet::{Claimed, Feed, Fleet},
    index::{Cached, Members, Source},
    kinds,
    queue::Lane,
};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Stream {
    Feed(Feed, Kind),
    Source(Source),
}

/// How far a watch has read the servers' log; `None` before its first list. And whether it has reported a failure.
type Cursor = (Option<usize>, bool);

struct Running {
    claimed: Claimed,
    reconcile: Reconcile,
    rules: Vec<Arc<Rules>>,
    open: Vec<(Ticket, Request)>,
}

pub(super) struct Process {
    fleet: Fleet,
    watches: BTreeMap<Stream, Cursor>,
    running: Vec<Running>,
    /// Whether a write that is made now lands with no reply.
    loses_reply: bool,
    /// When the queue's next timer is due.
    pub(super) timer: Option<Instant>,
    /// Each status that it has stored.
    pub(super) written: Vec<(Place, Value)>,
}

impl Stream {
    fn objects(&self) -> (&str, &Kind) {
        match self {
            Self::Feed(_, kind) => (HUB, kind),
            Self::Source(Source { kind, cluster }) => (cluster.as_deref().unwrap_or(HUB), kind),
        }
    }
}

impl Process {
    /// Lists the control plane, and leads from the `record`.
    pub(super) fn start(settings: Settings, record: &(Record, Notes), servers: &Servers, now: Instant) -> Self {
        let feeds = [
            (Feed::Works, Work::kind()),
            (Feed::Bindings { cluster_scoped: false }, Binding::kind(false)),
            (Feed::Customizations, kinds::customization()),
            (Feed::Clusters, kinds::cluster()),
        ];
        let fleet = Fleet::new(settings, Members::default(), &feeds.each_ref().map(|(feed, _)| *feed), now);
        let (watches, running, timer, written) = Default::default();
        let mut process = Self { fleet, watches, running, loses_reply: false, timer, written };
        for (feed, kind) in feeds {
            process.deliver(&Stream::Feed(feed, kind), servers);
        }
        process.fleet.lead(&record.0, 2);
        process.settle();
        process
    }

    /// What it has on record, as the next process will read it.
    pub(super) fn record(&self) -> (Record, Notes) {
        let (record, notes) = self.fleet.rollouts.record();
        let data = record::encode(&record).into_iter().chain(notes.encode()).collect();
        (record::decode(&data).unwrap(), Notes::decode(&data))
    }

    /// Makes one of the moves that it can make, as chosen by `random`. False if there is none.
    pub(super) fn step(&mut self, servers: &mut Servers, random: &mut fastrand::Rng, now: Instant) -> bool {
        self.fleet.now = now;
        let mut choices = [0, 1, 2];
        random.shuffle(&mut choices);
        let moved = choices.into_iter().any(|choice| match choice {
            0 => random.choice(self.behind(servers)).map(|stream| self.deliver(&stream, servers)).is_some(),
            1 => self.begin(),
            _ => self.serve(servers, random),
        });
        self.settle();
        moved
    }

    /// Starts and stops the watches that are wanted.
    fn settle(&mut self) {
        self.fleet.settle();
        let wanted: Vec<_> = self.fleet.wanted_sources().collect();
        self.watches.retain(|stream, _| match stream {
            Stream::Source(source) if !wanted.contains(source) => {
                self.fleet.index.close_cache(source);
                false
            }
            _ => true,
        });
        for source in wanted {
            self.watches.entry(Stream::Source(source.clone())).or_insert_with(|| {
                self.fleet.index.open_cache(&source, self.fleet.now);
                Cursor::default()
            });
        }
        self.fleet.settle();
    }

    /// The watches that have something to report.
    fn behind(&self, servers: &Servers) -> Vec<Stream> {
        let has_news = |(stream, (read, failed)): &(&Stream, &Cursor)| {
            let objects = stream.objects();
            let unread = |from| servers.log[from..].iter().any(|((at, kind, _), ..)| (*at, kind) == objects);
            if servers.down.contains(&objects.0) { !failed } else { *failed || read.is_none_or(unread) }
        };
        self.watches.iter().filter(has_news).map(|(stream, _)| stream.clone()).collect()
    }

    /// Has a watch fail, list, or report its next change.
    fn deliver(&mut self, stream: &Stream, servers: &Servers) {
        let ((server, kind), (read, failed)) = (stream.objects(), self.watches.entry(stream.clone()).or_default());
        let mut report = |change: Change<'_>| match stream {
            Stream::Feed(feed, _) => self.fleet.take_in(*feed, &change),
            Stream::Source(source) => self.fleet.observe(source, change),
        };
        if servers.down.contains(&server) {
            *failed = true;
            report(Change::Failed(&Error::Unreachable("down".into())));
        } else if let Some(from) = read.filter(|_| !*failed) {
            let mut unread = servers.log.iter().enumerate().skip(from);
            let (position, (_, text, deleted)) =
                unread.find(|(_, ((at, of, _), ..))| (*at, of) == (server, kind)).unwrap();
            *read = Some(position + 1);
            report(if *deleted { Change::Deleted } else { Change::Updated }(Seen::parse(text).unwrap()));
        } else {
            (*read, *failed) = (Some(servers.log.len()), false);
            report(Change::Served(&Resource::known(kind.clone()).into()));
            let all: Vec<_> = servers.list(server, kind).map(|(_, text)| Seen::parse(text).unwrap()).collect();
            let present: HashSet<_> = all.iter().map(|seen| seen.name.clone()).collect();
            for seen in all {
                report(Change::Listed(seen));
            }
            report(Change::Synced(&present));
        }
        self.fleet.settle();
    }

    fn begin(&mut self) -> bool {
        let begun = self.fleet.begin(Timestamp::UNIX_EPOCH).map_err(|timer| self.timer = timer);
        begun
            .map(|(claimed, (reconcile, rules))| {
                self.running.push(Running { claimed, reconcile, rules, open: Vec::new() });
            })
            .is_ok()
    }

    /// Replies to one open request of one reconcile, or ends one that has none.
    fn serve(&mut self, servers: &mut Servers, random: &mut fastrand::Rng) -> bool {
        let Some(index) = random.choice(0..self.running.len()) else { return false };
        let mut running = self.running.swap_remove(index);
        running.open.extend(std::iter::from_fn(|| running.reconcile.poll()));
        if let Some(index) = random.choice(0..running.open.len()) {
            let (ticket, request) = running.open.swap_remove(index);
            self.loses_reply = servers.loses_replies && random.u8(..3) == 0;
            running.reconcile.reply(ticket, self.reply(request, &running.rules, servers));
            self.running.push(running);
        } else {
            self.fleet.end(&running.claimed, running.reconcile.finish());
        }
        true
    }

    fn reply(&mut self, request: Request, rules: &[Arc<Rules>], servers: &mut Servers) -> Reply {
        let whole = |object: Option<Cached>, kind| {
            object.and_then(|object| object.folded(kind, rules[0].folding)).map_or(Reply::Gone, Reply::Object)
        };
        let refused = |code| Reply::Refused(Refusal::new(code, String::new()));
        match request {
            Request::Recall(cluster, object) => whole(
                self.fleet.index.object(&Source { kind: object.kind.clone(), cluster }, &object.name),
                &object.kind,
            ),
            Request::Whole(None, work) => {
                let text = servers.text(&(HUB, work.kind.clone(), work.name));
                let work = text.and_then(|text| Cached::new(&Seen::parse(&text).unwrap()).parse(&work.kind));
                work.map_or(Reply::Gone, Reply::Object)
            }
            Request::Whole(cluster, object) => {
                let kept = self.fleet.index.object(&Source { kind: object.kind.clone(), cluster }, &object.name);
                kept.and_then(|kept| kept.parse(&object.kind)).map_or(Reply::Gone, Reply::Object)
            }
            Request::Pods(..) => Reply::Pods(vitals_core::outage::PodRead::None),
            Request::Fetch(Some(cluster), _) if servers.down.contains(&&*cluster) => refused(None),
            Request::Fetch(cluster, object) => {
                let server =
                    super::servers::CLUSTERS.into_iter().find(|name| Some(*name) == cluster.as_deref()).unwrap_or(HUB);
                let text = servers.text(&(server, object.kind.clone(), object.name));
                let seen = text.as_deref().map(|text| Seen::parse(text).unwrap());
                if let Some(seen) = seen.as_ref().filter(|_| server == HUB) {
                    self.fleet.index.refresh(&object.kind, seen, None, Some(Lane::Live)).unwrap();
                }
                whole(seen.as_ref().map(Cached::new), &object.kind)
            }
            Request::Run(_) | Request::Write(_) if rules[0].superseded.is_cancelled() => Reply::Superseded,
            Request::Run(run) => Reply::Answer(RULES.run(&rules[0], &run, &Declared::default())),
            Request::Write(write) => {
                let object = write.target.object();
                let place = (HUB, object.kind, object.name);
                let Some(patched) = servers.patched(&place, &write.patch) else { return refused(Some(409)) };
                if write.dry_run {
                    return Reply::Object(Object::new("".into(), patched.into()));
                }
                self.written.push((place.clone(), patched["status"].clone()));
                servers.put(&place, patched);
                if self.loses_reply {
                    return refused(None);
                }
                let text = servers.text(&place).unwrap();
                let seen = Seen::parse(&text).unwrap();
                self.fleet.index.refresh(&place.1, &seen, Some(write.target), None).unwrap();
                Reply::Object(Object::new(seen.version, servers.get(&place).clone().into()))
            }
            request => panic!("{request:?} is not simulated"),
        }
    }
}
