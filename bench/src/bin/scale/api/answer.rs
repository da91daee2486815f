//! Answering one request, and counting it.

use std::{
    io::Read,
    sync::Arc,
    time::{Duration, Instant},
};

use flate2::{Compression, read::GzEncoder};
use http::{HeaderValue, Method, Response, StatusCode, header, request::Parts};
use http_body_util::{BodyExt, Collected, Full};
use hyper::body::Incoming;
use tokio::time::sleep;

use super::{
    discovery::discovery,
    read::{list, watch},
    request::{Refusal, Request},
    state::{Api, Body},
    tally::{Activity, MemberRequest, Verb},
    write::write,
};
use crate::generator::{Form, Key, Role, State, Table};

/// How long a member takes over a read of pods or the like. With no delay, two reads at once could not be seen.
const POD_READ: Duration = Duration::from_millis(10);
/// kube-apiserver compresses no smaller reply.
const COMPRESS_FROM: usize = 128 << 10;

/// Answers a request to a member, or with `None` to the control plane.
pub(super) async fn answer(api: &Arc<Api>, member: Option<usize>, request: http::Request<Incoming>) -> Response<Body> {
    let arrived = Instant::now();
    let (head, body) = request.into_parts();
    let mut response = match body.collect().await {
        Ok(body) => respond(api, member, &head, &body.to_bytes()).await,
        Err(_) => response(StatusCode::BAD_REQUEST, Body::default()),
    };
    if head.headers.get(header::ACCEPT_ENCODING).is_some_and(|encoding| encoding == "gzip") {
        compress(api, &mut response).await;
    }
    if let Some(cluster) = member {
        record(api, cluster, &head, arrived);
    }
    response
}

async fn respond(api: &Arc<Api>, member: Option<usize>, head: &Parts, body: &[u8]) -> Response<Body> {
    match route(api, member, head, body).await {
        Ok(body) if head.method == Method::POST => response(StatusCode::CREATED, body),
        Ok(body) => response(StatusCode::OK, body),
        Err(refusal) => {
            if matches!(refusal, Refusal::Unsupported) {
                api.tally.lock().unsupported.get_or_insert(format!("{} {}", head.method, head.uri));
            }
            response(refusal.code(), api.whole(refusal.status().to_string()))
        }
    }
}

fn response(code: StatusCode, body: Body) -> Response<Body> {
    Response::builder().status(code).header(header::CONTENT_TYPE, "application/json").body(body).expect("a reply")
}

/// Compresses a large reply as kube-apiserver does, at the fastest level.
async fn compress(api: &Api, response: &mut Response<Body>) {
    let plain = response.body_mut().collect().await.map(Collected::to_bytes).unwrap_or_default();
    if plain.len() < COMPRESS_FROM {
        *response.body_mut() = Full::from(plain).boxed_unsync();
        return;
    }
    let mut packed = Vec::new();
    GzEncoder::new(&*plain, Compression::fast()).read_to_end(&mut packed).expect("memory is read");
    api.tally.lock().bytes -= plain.len().saturating_sub(packed.len());
    response.headers_mut().insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    *response.body_mut() = Full::from(packed).boxed_unsync();
}

fn record(api: &Api, cluster: usize, head: &Parts, arrived: Instant) {
    // A request that cannot be parsed ends the run anyway.
    let Ok(request) = Request::parse(head) else { return };
    let resource = if request.plural.is_empty() { request.api_version } else { request.plural };
    api.tally.lock().member_requests.push(MemberRequest {
        cluster,
        verb: request.verb(),
        resource: resource.to_owned(),
        in_namespace: !request.namespace.is_empty(),
        arrived,
        answered: Instant::now(),
    });
}

async fn route(api: &Arc<Api>, member: Option<usize>, head: &Parts, body: &[u8]) -> Result<Body, Refusal> {
    let request = Request::parse(head)?;
    let tables = api.generator.tables(member);
    if request.plural.is_empty() {
        api.tally.lock().count(Verb::Get, "discovery", Activity::Upkeep);
        return Ok(api.whole(discovery(tables, request.api_version)?.to_string()));
    }
    let serves = |table: &&Arc<Table>| {
        table.resource.plural == request.plural && table.resource.api_version == request.api_version
    };
    let table = tables.iter().find(serves).ok_or(Refusal::NotFound)?;
    let count = |verb, activity| api.tally.lock().count(verb, counted_as(table, &request), activity);
    let reply_with =
        |key: &Key, state: &State| api.whole(api.generator.text(table, key, state, request.form(Form::Whole)));

    // Reads of pods and the like go on at rest, for as long as a copy is not sound.
    let seeks_cause = member.is_some() && table.resource.role != Role::Member;
    let reading = if seeks_cause { Activity::Upkeep } else { Activity::Work };
    if seeks_cause {
        api.tally.lock().sought_causes = true;
        sleep(POD_READ).await;
    }

    if head.method != Method::GET {
        let written = write(api, table, &head.method, &request, body).await;
        count(written.as_ref().map_or(Verb::Refused, |written| written.verb), Activity::Work);
        written.map(|written| reply_with(&written.key, &written.state))
    } else if !request.name.is_empty() {
        count(Verb::Get, reading);
        let key = api.generator.key(table, request.namespace, request.name);
        let state = table.get(&key).ok_or(Refusal::NotFound)?;
        Ok(reply_with(&key, &state))
    } else if request.parameter("watch").is_empty() {
        // Before it resumes a watch, a client asks for one item to learn the server's version.
        let is_probe = request.parameter("limit") == "1" && request.parameter("continue").is_empty();
        count(Verb::List, if is_probe { Activity::Upkeep } else { reading });
        list(api, table, &request)
    } else {
        count(Verb::Watch, Activity::Upkeep);
        watch(api, table, &request)
    }
}

/// What the report calls the objects that a request is about.
fn counted_as(table: &Table, request: &Request<'_>) -> &'static str {
    match table.resource.role {
        Role::Work => "works",
        Role::Binding => "bindings",
        Role::Member => "member objects",
        Role::Template if !request.namespace.starts_with("karmada-") => "templates",
        Role::Template | Role::Dependent(_) | Role::Stored => table.resource.plural,
    }
}
