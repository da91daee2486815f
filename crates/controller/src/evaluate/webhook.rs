//! Calling interpreter webhooks.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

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

pub(super) struct Caller {
    control_plane: Client,
    /// By the digest of the webhook's entry.
    endpoints: Mutex<HashMap<Arc<str>, Endpoint>>,
}

#[derive(Clone)]
struct Endpoint {
    connection: Connection,
    resolved: Instant,
}

impl Caller {
    pub(super) fn new(control_plane: Client) -> Self {
        Self { control_plane, endpoints: Mutex::default() }
    }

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
        result.map_err(|failure| match failure {
            Failure::Unanswered(cause) => {
                self.endpoints.lock().remove(&webhook.digest);
                Failure::Unanswered(named(cause))
            }
            wrong => Failure::Rejected(named(wrong.to_string())),
        })
    }

    async fn ask(&self, webhook: &Webhook, review: &Review<'_>) -> Result<Value, Failure> {
        let connection = self.endpoint(webhook).await?.connection;
        let request = Request::post(connection.path).header(header::CONTENT_TYPE, "application/json");
        let request = request.header(header::ACCEPT, "application/json");
        let request = request
            .body(review.request().to_string().into_bytes().into())
            .map_err(|error| Failure::Unanswered(with_causes(&error)))?;
        let response = connection.client.send(request).await.map_err(client::Error::from);
        let response = response.map_err(|error| Failure::Unanswered(error.to_string()))?;
        let code = response.status();
        if !code.is_success() {
            let busy = matches!(code.as_u16(), 502..=504) || code == StatusCode::TOO_MANY_REQUESTS;
            let cause = format!("it answered HTTP {code}");
            return Err(if busy { Failure::Unanswered(cause) } else { Failure::Rejected(cause) });
        }
        let body = Limited::new(response.into_body(), LARGEST_REPLY).collect().await.map_err(|error| {
            if error.is::<LengthLimitError>() {
                Failure::Rejected(format!("the reply is larger than {} MiB", LARGEST_REPLY >> 20))
            } else {
                Failure::Unanswered(with_causes(&*error))
            }
        })?;
        review.answer(&body.to_bytes()).map_err(Failure::Rejected)
    }

    async fn endpoint(&self, webhook: &Webhook) -> Result<Endpoint, Failure> {
        let fresh = |endpoint: &Endpoint| endpoint.resolved.elapsed() < ADDRESS_LIFETIME;
        if let Some(endpoint) = self.endpoints.lock().get(&webhook.digest).filter(|endpoint| fresh(endpoint)) {
            return Ok(endpoint.clone());
        }
        let (url, server_name) = match (&webhook.client.url, &webhook.client.service) {
            (Some(url), _) => (url.clone(), None),
            (None, Some(service)) => {
                let dns_name = format!("{}.{}.svc", service.name, service.namespace);
                let (host, port) = (self.host(service).await?, service.port.unwrap_or(443));
                let path = service.path.as_deref().unwrap_or_default().trim_start_matches('/');
                (format!("https://{}:{port}/{path}", host.as_ref().unwrap_or(&dns_name)), Some(dns_name))
            }
            (None, None) => return Err(Failure::Unanswered("clientConfig needs a url or a service".into())),
        };
        let connection =
            connect(&url, server_name, webhook.client.ca_bundle.as_deref()).map_err(Failure::Unanswered)?;
        let endpoint = Endpoint { connection, resolved: Instant::now() };
        let mut endpoints = self.endpoints.lock();
        endpoints.retain(|_, endpoint| fresh(endpoint));
        endpoints.insert(webhook.digest.clone(), endpoint.clone());
        Ok(endpoint)
    }

    /// The host that a Service on the control plane stands for; `None` if there is no such Service, and DNS decides.
    async fn host(&self, address: &ServiceAddress) -> Result<Option<String>, Failure> {
        let name = Name::new(&address.namespace, &address.name);
        let service =
            self.control_plane.find::<Value>(&Resource::known(Kind::new("v1", "Service")).object_path(&name)).await;
        let service =
            service.map_err(|error| Failure::Unanswered(format!("cannot read the Service {name}: {error}")))?;
        let Some(service) = service else { return Ok(None) };
        let (spec, port) = (&service["spec"], address.port.unwrap_or(443));
        if spec["type"] == "ExternalName" {
            return Ok(spec["externalName"].as_str().map(String::from));
        }
        if !spec["ports"].as_array().into_iter().flatten().any(|listed| listed["port"] == port) {
            return Err(Failure::Unanswered(format!("the Service {name} has no port {port}")));
        }
        match spec["clusterIP"].as_str() {
            None | Some("" | "None") => Err(Failure::Unanswered(format!("the Service {name} has no cluster IP"))),
            Some(ip) if ip.contains(':') => Ok(Some(format!("[{ip}]"))),
            Some(ip) => Ok(Some(ip.into())),
        }
    }
}
