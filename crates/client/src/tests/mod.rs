//! The client against a scripted server, for the faults that a real one cannot be made to show.

#![allow(clippy::unwrap_used, clippy::panic, reason = "these are tests")]

mod credentials;
mod lists;
mod location;
mod traffic;
mod watches;

use std::{collections::HashMap, io, sync::Arc, time::Duration};

use axum::{Router, body::Body, extract::Request, response::IntoResponse};
use futures::channel::mpsc::{UnboundedSender, unbounded};
use http::{StatusCode, header};
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use vitals_core::Kind;

use super::Client;

fn widget() -> Kind {
    Kind::new("example.com/v1", "Widget")
}

fn object(name: &str, version: usize) -> Value {
    json!({"metadata": {"name": name, "resourceVersion": version.to_string()}})
}

async fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let wait = async {
        while !holds() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_mins(1), wait).await.unwrap_or_else(|_| panic!("still waiting for {what}"));
}

/// Serves Widgets on loopback.
#[derive(Clone)]
struct Fake {
    url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    version: usize,
    items: Vec<String>,
    /// The status of every reply, if it is an error.
    failure: Option<StatusCode>,
    /// The one token that is accepted, if any is needed.
    token: Option<&'static str>,
    /// What the next watch starts with.
    missed: Vec<String>,
    watch: Option<UnboundedSender<io::Result<String>>>,
    /// The parameters of each list and watch, and its `accept` header.
    asked: Vec<HashMap<String, String>>,
}

impl Fake {
    async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let state = State { version: 10, items: vec![object("a", 1).to_string()], ..State::default() };
        let fake = Self { url: format!("http://{}", listener.local_addr().unwrap()), state: Arc::new(state.into()) };
        let served = fake.clone();
        let router = Router::new().fallback(async move |request| served.state().answer(&request));
        tokio::spawn(axum::serve(listener, router).into_future());
        fake
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    fn client(&self) -> Client {
        Client::new(&kube::Config::new(self.url.parse().unwrap()).into(), None).unwrap()
    }

    /// The values of a parameter, in the requests that had it.
    fn asked(&self, parameter: &str) -> Vec<String> {
        self.state().asked.iter().filter_map(|query| query.get(parameter).cloned()).collect()
    }

    async fn send(&self, chunk: io::Result<String>) {
        eventually("a watch", || self.state().watch.is_some()).await;
        let watch = if chunk.is_ok() { self.state().watch.clone() } else { self.state().watch.take() };
        watch.unwrap().unbounded_send(chunk).unwrap();
    }

    async fn reset(&self) {
        self.send(Err(io::ErrorKind::ConnectionReset.into())).await;
    }
}

fn event(kind: &str, object: &Value) -> String {
    format!("{{\"type\":\"{kind}\",\"object\":{object}}}\n")
}

impl State {
    fn answer(&mut self, request: &Request) -> axum::response::Response {
        let header = |name| request.headers().get(name).map_or("", |value| value.to_str().unwrap());
        let refused = self.token.is_some_and(|token| header(header::AUTHORIZATION) != format!("Bearer {token}"));
        if let Some(code) = self.failure.or(refused.then_some(StatusCode::UNAUTHORIZED)) {
            return code.into_response();
        }
        let reply = match request.uri().path() {
            "/apis/example.com" => {
                json!({"name": "example.com", "versions": [{"groupVersion": "example.com/v1", "version": "v1"}]})
            }
            "/apis/example.com/v1" => json!({"resources": [{"name": "widgets", "kind": "Widget", "namespaced": true}]}),
            "/apis/example.com/v1/widgets" => {
                let query = form_urlencoded::parse(request.uri().query().unwrap().as_bytes());
                let mut query: HashMap<_, _> = query.into_owned().collect();
                query.insert("accept".into(), header(header::ACCEPT).into());
                self.asked.push(query.clone());
                return if query.contains_key("watch") { self.open() } else { self.page(&query) }.into_response();
            }
            _ => return StatusCode::NOT_FOUND.into_response(),
        };
        reply.to_string().into_response()
    }

    fn open(&mut self) -> Body {
        let (watch, events) = unbounded();
        self.missed.drain(..).for_each(|event| watch.unbounded_send(Ok(event)).unwrap());
        self.watch = Some(watch);
        Body::from_stream(events)
    }

    fn page(&self, query: &HashMap<String, String>) -> Body {
        let [first, limit] = ["continue", "limit"].map(|key| query.get(key).map_or(0, |text| text.parse().unwrap()));
        let end = self.items.len().min(first + limit);
        let next = if end < self.items.len() { end.to_string() } else { String::new() };
        let metadata = json!({"resourceVersion": self.version.to_string(), "continue": next});
        format!("{{\"metadata\":{metadata},\"items\":[{}]}}", self.items[first..end].join(",")).into()
    }
}
