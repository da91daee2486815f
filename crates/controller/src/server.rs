//! The HTTP endpoints: the metrics and the probes.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
};

use axum::{
    Router,
    extract::State,
    response::{IntoResponse, Response},
    routing::get,
};
use http::{StatusCode, header};
use tokio::{
    net::TcpListener,
    task::{JoinSet, spawn_blocking},
};
use tokio_util::sync::CancellationToken;

use crate::{
    Error, Options,
    fleet::{Activity, SharedFleet, activity, figures},
    leader::Writer,
};

/// What the endpoints report on.
#[derive(Clone)]
pub(crate) struct Server {
    pub(crate) fleet: Arc<SharedFleet>,
    pub(crate) writer: Arc<Writer>,
    /// Cancelled once the control plane's watches have synced for the first time.
    pub(crate) synced: CancellationToken,
}

impl Server {
    /// Binds the listeners, and serves them from `tasks`. The metrics and the probes may share an address.
    pub(crate) async fn start(self, options: &Options, tasks: &mut JoinSet<()>) -> Result<(), Error> {
        let metrics = Router::new().route("/metrics", get(metrics)).with_state(self.clone());
        let probes = Router::new()
            .route("/healthz", get("ok\n"))
            .route("/readyz", get(readyz))
            .route("/idlez", get(idlez))
            .with_state(self);
        if options.metrics == options.probes {
            return serve(metrics.merge(probes), options.metrics, "--metrics-bind-address", tasks).await;
        }
        serve(metrics, options.metrics, "--metrics-bind-address", tasks).await?;
        serve(probes, options.probes, "--health-probe-bind-address", tasks).await
    }

    fn scrape(&self) -> prometheus::Result<String> {
        let figures = self.fleet.with(|fleet| figures(fleet));
        self.fleet.metrics.scrape(&figures, self.writer.fence.is_open())
    }
}

/// A scrape of a large fleet takes a while, so it runs off the I/O thread.
async fn metrics(State(server): State<Server>) -> Response {
    match spawn_blocking(move || server.scrape()).await {
        Ok(Ok(text)) => ([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], text).into_response(),
        _ => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

/// A later outage does not take readiness away, since that would hide the metrics that report it.
async fn readyz(State(server): State<Server>) -> impl IntoResponse {
    if server.writer.client.is_unauthorized() {
        (StatusCode::SERVICE_UNAVAILABLE, "the control plane refuses the kubeconfig's credentials\n")
    } else if !server.synced.is_cancelled() {
        (StatusCode::SERVICE_UNAVAILABLE, "the control plane's watches have not synced\n")
    } else {
        (StatusCode::OK, "ok\n")
    }
}

/// This is for tests, and is no promise to users.
async fn idlez(State(server): State<Server>) -> impl IntoResponse {
    match activity(&server.fleet) {
        Activity::Idle => (StatusCode::OK, "idle"),
        Activity::Standby => (StatusCode::OK, "standby"),
        Activity::Busy(work) => (StatusCode::SERVICE_UNAVAILABLE, work),
    }
}

/// With no `address` the endpoints are turned off. `flag` is the one that sets it.
async fn serve(router: Router, address: Option<SocketAddr>, flag: &str, tasks: &mut JoinSet<()>) -> Result<(), Error> {
    let Some(address) = address else { return Ok(()) };
    let cannot_listen = |error| Error::new(format!("cannot listen on {address}: {error}; choose another {flag}"));
    let listener = bind(address).await.map_err(cannot_listen)?;
    tasks.spawn(async move {
        // axum tries again after any error, so this never returns.
        _ = axum::serve(listener, router).await;
    });
    Ok(())
}

/// `[::]` takes both address families, but a host may have no IPv6 at all.
async fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    match TcpListener::bind(address).await {
        Err(_) if address.is_ipv6() && address.ip().is_unspecified() => {
            TcpListener::bind((Ipv4Addr::UNSPECIFIED, address.port())).await
        }
        bound => bound,
    }
}
