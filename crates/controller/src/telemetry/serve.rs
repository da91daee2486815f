//! The HTTP endpoints: metrics and probes.

use std::net::SocketAddr;

use axum::{Router, routing::get};
use http::{StatusCode, header};
use tokio::{net::TcpListener, task::JoinSet};

use crate::{Error, Options};

/// Binds the listeners, and serves them from `tasks`. The two sets of paths may share an address. `unready` gives the
/// reason why the process is not ready, if it is not. `idle` gives the reply of `/idlez`, which is for tests and is
/// no promise to users.
pub(crate) async fn serve(
    options: &Options,
    scrape: impl Fn() -> prometheus::Result<String> + Clone + Send + Sync + 'static,
    unready: impl Fn() -> Option<&'static str> + Clone + Send + Sync + 'static,
    idle: impl Fn() -> (StatusCode, &'static str) + Clone + Send + Sync + 'static,
    tasks: &mut JoinSet<()>,
) -> Result<(), Error> {
    let metrics = async move || match tokio::task::spawn_blocking(scrape).await {
        Ok(Ok(text)) => Ok(([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], text)),
        _ => Err(StatusCode::INTERNAL_SERVER_ERROR),
    };
    let ready = move || {
        std::future::ready(unready().map_or((StatusCode::OK, "ok\n"), |why| (StatusCode::SERVICE_UNAVAILABLE, why)))
    };
    let metrics = Router::new().route("/metrics", get(metrics));
    let probes = Router::new().route("/healthz", get("ok\n")).route("/readyz", get(ready));
    let probes = probes.route("/idlez", get(move || std::future::ready(idle())));
    let servers = if options.metrics == options.probes {
        vec![(options.metrics, "--metrics-bind-address", metrics.merge(probes))]
    } else {
        vec![
            (options.metrics, "--metrics-bind-address", metrics),
            (options.probes, "--health-probe-bind-address", probes),
        ]
    };
    for (address, flag, router) in servers {
        let Some(address) = address else { continue };
        let listener = bind(address).await;
        let listener = listener
            .map_err(|error| Error::new(format!("cannot listen on {address}: {error}; choose another {flag}")))?;
        tasks.spawn(async move { _ = axum::serve(listener, router).await });
    }
    Ok(())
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
