//! The HTTP endpoints: metrics and probes.

use std::{net::SocketAddr, sync::Arc};

use axum::{Router, extract::State, response::IntoResponse, routing::get};
use http::{StatusCode, header};
use tokio::{net::TcpListener, task::JoinSet};

use crate::{Controller, Error};

impl Controller {
    /// Binds the listeners, and serves them from `tasks`. The two sets of paths may share an address.
    pub(crate) async fn serve(self: &Arc<Self>, tasks: &mut JoinSet<()>) -> Result<(), Error> {
        let metrics = Router::new().route("/metrics", get(metrics));
        let probes = Router::new().route("/healthz", get("ok\n")).route("/readyz", get(ready));
        let (metrics_at, probes_at) = (self.options.metrics, self.options.probes);
        let servers = if metrics_at == probes_at {
            vec![(metrics_at, "--metrics-bind-address", metrics.merge(probes))]
        } else {
            vec![(metrics_at, "--metrics-bind-address", metrics), (probes_at, "--health-probe-bind-address", probes)]
        };
        for (address, flag, router) in servers {
            let Some(address) = address else { continue };
            let listener = bind(address).await;
            let listener = listener
                .map_err(|error| Error::new(format!("cannot listen on {address}: {error}; choose another {flag}")))?;
            let server = axum::serve(listener, router.with_state(self.clone()));
            tasks.spawn(async move { _ = server.await });
        }
        Ok(())
    }
}

/// `[::]` takes both address families, but a host may have no IPv6 at all.
async fn bind(address: SocketAddr) -> std::io::Result<TcpListener> {
    match TcpListener::bind(address).await {
        Err(_) if address.is_ipv6() && address.ip().is_unspecified() => {
            TcpListener::bind((std::net::Ipv4Addr::UNSPECIFIED, address.port())).await
        }
        bound => bound,
    }
}

async fn metrics(State(controller): State<Arc<Controller>>) -> impl IntoResponse {
    match tokio::task::spawn_blocking(move || controller.scrape()).await {
        Ok(Ok(text)) => Ok(([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], text)),
        _ => Err(StatusCode::INTERNAL_SERVER_ERROR),
    }
}

/// A later outage does not take readiness away: that would hide the metrics that report it.
async fn ready(State(controller): State<Arc<Controller>>) -> impl IntoResponse {
    if controller.control_plane.is_refused() {
        (StatusCode::SERVICE_UNAVAILABLE, "the control plane refuses the kubeconfig's credentials\n")
    } else if *controller.ready.borrow() {
        (StatusCode::OK, "ok\n")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "the control plane's watches have not synced\n")
    }
}
