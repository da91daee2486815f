//! As much of the Kubernetes API as Vitals uses. It has no authentication, validation or pruning.

mod listen;
mod patch;
mod read;
mod request;
mod tally;
mod write;

use std::{
    convert::Infallible,
    io::Read,
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};

use bytes::Bytes;
use flate2::{Compression, read::GzEncoder};
use futures::{Stream, StreamExt};
use http::{Method, Response, StatusCode, header, request::Parts, response::Builder};
use http_body_util::{BodyExt, Collected, Full, StreamBody, combinators::UnsyncBoxBody};
use hyper::body::{Frame, Incoming};
use listen::Link;
use parking_lot::Mutex;
use request::{Refusal, Request};
use serde_json::{Value, json};
pub(crate) use tally::{MemberRequest, Tally, Verb};
use tokio::{sync::watch, time::sleep};
use vitals_e2e::{CLUSTER, tls};

use crate::generator::{Form, Generator, Key, Role, State, Table, cluster_name};

type Body = UnsyncBoxBody<Bytes, Infallible>;

/// How long a member takes over a read of pods or the like. With no delay, two reads at once could not be seen.
const POD_READ: Duration = Duration::from_millis(10);

pub(crate) struct Api {
    pub(crate) generator: Generator,
    pub(crate) tally: Mutex<Tally>,
    /// How long each write of a status takes.
    pub(crate) write_delay: Mutex<Duration>,
    /// The resource whose writes hang, as they do behind a dead admission webhook.
    pub(crate) hung: watch::Sender<Option<&'static str>>,
    /// The member that is down. Its connections break, and it closes each new one.
    pub(crate) down: watch::Sender<Option<usize>>,
    link: OnceLock<Arc<Link>>,
}

impl Api {
    /// Serves the fleet and registers its members. Gives the control plane's URL.
    pub(crate) fn serve(generator: Generator) -> (Arc<Self>, String) {
        let (tally, write_delay, hung) = (Mutex::default(), Mutex::default(), watch::Sender::new(None));
        let api = Arc::new(Self {
            generator,
            tally,
            write_delay,
            hung,
            down: watch::Sender::new(None),
            link: OnceLock::new(),
        });
        let (url, members) = listen::listen(&api);
        for (cluster, endpoint) in members.iter().enumerate() {
            let secret = json!({"namespace": "karmada-cluster", "name": cluster_name(cluster)});
            let data = json!({"token": "YW55", "caBundle": tls::ca_bundle()});
            api.generator.apply(json!({"apiVersion": "v1", "kind": "Secret", "metadata": secret, "data": data}));
            let mut cluster = CLUSTER.named(&cluster_name(cluster));
            cluster["spec"] = json!({"syncMode": "Push", "apiEndpoint": endpoint, "secretRef": secret});
            cluster["status"] = json!({"conditions": [{"type": "Ready", "status": "True"}]});
            api.generator.apply(cluster);
        }
        (api, url)
    }

    /// Has all later connections share one link of this speed.
    pub(crate) fn throttle(&self, bits_per_second: u32) {
        self.link.get_or_init(|| Arc::new(Link::new(None, bits_per_second)));
    }

    /// The same for one member's connections alone. Each read of one of its objects is then counted.
    pub(crate) fn throttle_member(&self, member: usize, bits_per_second: u32) {
        self.link.get_or_init(|| Arc::new(Link::new(Some(member), bits_per_second)));
    }

    /// Whether `table` holds the workloads of the throttled member.
    fn is_throttled(&self, table: &Arc<Table>) -> bool {
        let Some(member) = self.link.get().and_then(|link| link.member) else { return false };
        table.resource.role == Role::Member
            && self.generator.tables(Some(member)).iter().any(|known| Arc::ptr_eq(known, table))
    }

    async fn answer(self: Arc<Self>, member: Option<usize>, request: http::Request<Incoming>) -> Response<Body> {
        let arrived = Instant::now();
        let (head, body) = request.into_parts();
        let (code, body) = match body.collect().await {
            Ok(body) => match self.route(member, &head, &body.to_bytes()).await {
                Ok(body) => (if head.method == Method::POST { StatusCode::CREATED } else { StatusCode::OK }, body),
                Err(refusal) => {
                    if matches!(refusal, Refusal::Unsupported) {
                        self.tally.lock().unsupported.get_or_insert(format!("{} {}", head.method, head.uri));
                    }
                    let (code, status) = refusal.status();
                    (code, self.whole(status.to_string()))
                }
            },
            Err(_) => (StatusCode::BAD_REQUEST, Body::default()),
        };
        let reply = Response::builder().status(code).header(header::CONTENT_TYPE, "application/json");
        let (reply, body) = match head.headers.get(header::ACCEPT_ENCODING) {
            Some(encoding) if encoding == "gzip" => self.compressed(reply, body).await,
            _ => (reply, body),
        };
        if let Some(cluster) = member {
            self.record(cluster, &head, arrived);
        }
        reply.body(body).expect("a reply")
    }

    fn record(&self, cluster: usize, head: &Parts, arrived: Instant) {
        // One that cannot be parsed ends the run.
        let Ok(request) = Request::parse(head) else { return };
        let resource = if request.plural.is_empty() { request.api_version } else { request.plural };
        self.tally.lock().member_requests.push(MemberRequest {
            cluster,
            verb: request.verb(),
            resource: resource.to_owned(),
            in_namespace: !request.namespace.is_empty(),
            arrived,
            answered: Instant::now(),
        });
    }

    /// Compresses as kube-apiserver does: at the fastest level, and only from 128 KiB.
    async fn compressed(&self, reply: Builder, body: Body) -> (Builder, Body) {
        let plain = body.collect().await.map(Collected::to_bytes).unwrap_or_default();
        if plain.len() < 128 << 10 {
            return (reply, Full::from(plain).boxed_unsync());
        }
        let mut packed = Vec::new();
        GzEncoder::new(&*plain, Compression::fast()).read_to_end(&mut packed).expect("memory is read");
        self.tally.lock().bytes -= plain.len().saturating_sub(packed.len());
        (reply.header(header::CONTENT_ENCODING, "gzip"), Full::from(packed).boxed_unsync())
    }

    async fn route(self: &Arc<Self>, member: Option<usize>, head: &Parts, body: &[u8]) -> Result<Body, Refusal> {
        let (request, tables) = (Request::parse(head)?, self.generator.tables(member));
        if request.plural.is_empty() {
            self.count(Verb::Get, "discovery", false);
            return Ok(self.whole(discovery(tables, request.api_version)?.to_string()));
        }
        let serves = |table: &&Arc<Table>| {
            table.resource.plural == request.plural && table.resource.api_version == request.api_version
        };
        let table = tables.iter().find(serves).ok_or(Refusal::NotFound)?;
        let what = match table.resource.role {
            Role::Work => "works",
            Role::Binding => "bindings",
            Role::Member => "member objects",
            Role::Template if !request.namespace.starts_with("karmada-") => "templates",
            Role::Template | Role::Dependent(_) | Role::Stored => table.resource.plural,
        };
        // These go on at rest, for as long as a copy is not sound.
        let seeks_cause = member.is_some() && table.resource.role != Role::Member;
        if seeks_cause {
            self.tally.lock().sought_causes = true;
            sleep(POD_READ).await;
        }
        let (key, state) = if head.method != Method::GET {
            let written = self.write(table, &head.method, &request, body).await;
            self.count(written.as_ref().map_or(Verb::Refused, |written| written.0), what, true);
            written.map(|(_, key, state)| (key, state))?
        } else if !request.name.is_empty() {
            self.count(Verb::Get, what, !seeks_cause);
            let key = self.generator.key(table, request.namespace, request.name);
            table.get(&key).map(|state| (key, state)).ok_or(Refusal::NotFound)?
        } else if request.parameter("watch").is_empty() {
            // Before it resumes a watch, a client asks for one item to learn the server's version.
            let probe = request.parameter("limit") == "1" && request.parameter("continue").is_empty();
            self.count(Verb::List, what, !probe && !seeks_cause);
            return self.list(table, &request);
        } else {
            self.count(Verb::Watch, what, false);
            return self.watch(table, &request);
        };
        Ok(self.whole(self.text(table, &key, &state, request.form(Form::Whole))))
    }

    pub(crate) fn text(&self, table: &Table, key: &Key, state: &State, form: Form) -> String {
        let mut out = String::with_capacity(8 << 10);
        self.generator.render(&mut out, table, key, state, form);
        out
    }

    fn count(&self, verb: Verb, what: &'static str, active: bool) {
        let mut tally = self.tally.lock();
        *tally.counts.entry((verb, what)).or_default() += 1;
        if active && what != tally::LEASES {
            tally.active = Some(Instant::now());
        }
    }

    fn whole(&self, text: String) -> Body {
        self.tally.lock().bytes += text.len();
        Full::from(text).boxed_unsync()
    }

    fn streamed(self: &Arc<Self>, chunks: impl Stream<Item = String> + Send + 'static) -> Body {
        let api = self.clone();
        let frames = chunks.map(move |chunk| {
            api.tally.lock().bytes += chunk.len();
            Ok(Frame::data(Bytes::from(chunk)))
        });
        StreamBody::new(frames).boxed_unsync()
    }
}

/// The resources of a group's version, or the versions of a group.
fn discovery(tables: &[Arc<Table>], path: &str) -> Result<Value, Refusal> {
    let (mut resources, mut versions) = (Vec::new(), Vec::new());
    for resource in tables.iter().map(|table| &table.resource) {
        if resource.api_version == path {
            for suffix in ["", "/status"].into_iter().take(1 + usize::from(resource.has_status)) {
                resources.push(json!({
                    "name": format!("{}{suffix}", resource.plural),
                    "singularName": "",
                    "kind": resource.kind,
                    "namespaced": resource.namespaced,
                    "verbs": ["get", "list", "watch", "create", "update", "patch"],
                }));
            }
        } else if let Some((_, version)) = resource.api_version.split_once('/').filter(|(group, _)| *group == path) {
            versions.push(json!({"groupVersion": resource.api_version, "version": version}));
        }
    }
    versions.dedup();
    match (resources.is_empty(), versions.is_empty()) {
        (false, _) => {
            Ok(json!({"apiVersion": "v1", "kind": "APIResourceList", "groupVersion": path, "resources": resources}))
        }
        (_, false) => Ok(json!({"apiVersion": "v1", "kind": "APIGroup", "name": path, "versions": versions})),
        _ => Err(Refusal::NotFound),
    }
}
