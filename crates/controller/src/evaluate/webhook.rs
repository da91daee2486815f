//! Calling interpreter webhooks.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use bytes::Bytes;
use http::{Request, StatusCode, header};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use parking_lot::Mutex;
use serde_json::Value;
use vitals_client::{
    self as client, Client, Resource,
    webhook::{Connection, connect},
    with_causes,
};
use vitals_core::{
    Kind, Name,
    evaluation::{Evaluation, Failure, Question},
};
use vitals_interpreter::{
    Webhook,
    webhook::{Review, ServiceAddress},
};

/// The API server's own limit on a request, so no larger status could be stored.
const LARGEST_REPLY: usize = 3 << 20;
/// How long a Service's address is trusted.
const ADDRESS_LIFETIME: Duration = Duration::from_secs(30);
const DEFAULT_PORT: u16 = 443;
/// These say that the webhook could not answer for now. Any other error is its answer.
const BUSY: [StatusCode; 4] = [
    StatusCode::TOO_MANY_REQUESTS,
    StatusCode::BAD_GATEWAY,
    StatusCode::SERVICE_UNAVAILABLE,
    StatusCode::GATEWAY_TIMEOUT,
];

pub(super) struct Caller {
    /// Where the Services that webhooks name are looked up.
    control_plane: Client,
    /// Each is kept under the digest of its webhook.
    endpoints: Mutex<HashMap<Arc<str>, Endpoint>>,
}

struct Endpoint {
    connection: Connection,
    resolved_at: Instant,
}

impl Endpoint {
    fn is_fresh(&self) -> bool {
        self.resolved_at.elapsed() < ADDRESS_LIFETIME
    }
}

impl Caller {
    pub(super) fn new(control_plane: Client) -> Self {
        Self { control_plane, endpoints: Mutex::default() }
    }

    /// The webhook's answer. A failure names the webhook and the operation.
    pub(super) async fn call(&self, webhook: &Webhook, evaluation: &Evaluation) -> Result<Value, Failure> {
        let operation = evaluation.question.operation();
        let items = match &evaluation.question {
            Question::Aggregate(aggregation) => &*aggregation.items,
            _ => &[],
        };
        let uid = format!("{:032x}", fastrand::u128(..));
        let review = Review { uid, operation, object: &evaluation.object, items };
        let result = match tokio::time::timeout(webhook.timeout, self.ask(webhook, &review)).await {
            Ok(result) => result,
            Err(_) => Err(Failure::Unanswered(format!("timed out after {:?}", webhook.timeout))),
        };
        let named = |cause: String| format!("webhook {}: {operation}: {cause}", webhook.name);
        match result {
            Ok(answer) => Ok(answer),
            Err(Failure::Unanswered(cause)) => {
                // Its Service may have moved, so the next call looks it up again.
                self.endpoints.lock().remove(&webhook.digest);
                Err(Failure::Unanswered(named(cause)))
            }
            Err(failure) => Err(Failure::Rejected(named(failure.to_string()))),
        }
    }

    async fn ask(&self, webhook: &Webhook, review: &Review<'_>) -> Result<Value, Failure> {
        let connection = self.connection(webhook).await.map_err(Failure::Unanswered)?;
        let reply = post(connection, &review.request()).await?;
        review.answer(&reply).map_err(Failure::Rejected)
    }

    async fn connection(&self, webhook: &Webhook) -> Result<Connection, String> {
        if let Some(endpoint) = self.endpoints.lock().get(&webhook.digest)
            && endpoint.is_fresh()
        {
            return Ok(endpoint.connection.clone());
        }
        let connection = self.resolve(webhook).await?;
        let mut endpoints = self.endpoints.lock();
        endpoints.retain(|_, endpoint| endpoint.is_fresh());
        endpoints
            .insert(webhook.digest.clone(), Endpoint { connection: connection.clone(), resolved_at: Instant::now() });
        Ok(connection)
    }

    /// Makes a new connection from the webhook's `clientConfig`.
    async fn resolve(&self, webhook: &Webhook) -> Result<Connection, String> {
        let ca_bundle = webhook.client.ca_bundle.as_deref();
        if let Some(url) = &webhook.client.url {
            return connect(url, None, ca_bundle);
        }
        let Some(service) = &webhook.client.service else { return Err("clientConfig needs a url or a service".into()) };
        let dns_name = format!("{}.{}.svc", service.name, service.namespace);
        let port = service.port.unwrap_or(DEFAULT_PORT);
        let host = self.host_of(service, port).await?.unwrap_or_else(|| dns_name.clone());
        let path = service.path.as_deref().unwrap_or_default().trim_start_matches('/');
        connect(&format!("https://{host}:{port}/{path}"), Some(dns_name), ca_bundle)
    }

    /// The host that a Service on the control plane stands for. `None` if there is no such Service, and DNS decides.
    async fn host_of(&self, address: &ServiceAddress, port: u16) -> Result<Option<String>, String> {
        let name = Name::new(&address.namespace, &address.name);
        let path = Resource::known(Kind::new("v1", "Service")).object_path(&name);
        let found = self.control_plane.find::<Value>(&path).await;
        let Some(service) = found.map_err(|error| format!("cannot read the Service {name}: {error}"))? else {
            return Ok(None);
        };
        let spec = &service["spec"];
        if spec["type"] == "ExternalName" {
            return Ok(spec["externalName"].as_str().map(String::from));
        }
        if !spec["ports"].as_array().into_iter().flatten().any(|listed| listed["port"] == port) {
            return Err(format!("the Service {name} has no port {port}"));
        }
        match spec["clusterIP"].as_str() {
            None | Some("" | "None") => Err(format!("the Service {name} has no cluster IP")),
            Some(ipv6) if ipv6.contains(':') => Ok(Some(format!("[{ipv6}]"))),
            Some(ipv4) => Ok(Some(ipv4.into())),
        }
    }
}

/// Sends a review, and returns the body of a successful reply.
async fn post(connection: Connection, review: &Value) -> Result<Bytes, Failure> {
    let request = Request::post(connection.path)
        .header(header::CONTENT_TYPE, "application/json")
        .header(header::ACCEPT, "application/json")
        .body(review.to_string().into_bytes().into())
        .map_err(|error| Failure::Unanswered(with_causes(&error)))?;
    let response = connection.client.send(request).await;
    let response = response.map_err(|error| Failure::Unanswered(client::Error::from(error).to_string()))?;
    let code = response.status();
    if !code.is_success() {
        let cause = format!("it answered HTTP {code}");
        return Err(if BUSY.contains(&code) { Failure::Unanswered(cause) } else { Failure::Rejected(cause) });
    }
    match Limited::new(response.into_body(), LARGEST_REPLY).collect().await {
        Ok(body) => Ok(body.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => {
            Err(Failure::Rejected(format!("the reply is larger than {} MiB", LARGEST_REPLY >> 20)))
        }
        Err(error) => Err(Failure::Unanswered(with_causes(&*error))),
    }
}
