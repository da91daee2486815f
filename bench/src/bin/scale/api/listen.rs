//! Serving the control plane and each member on a loopback port, with TLS, HTTP/1.1 and HTTP/2.

use std::{convert::Infallible, error::Error, sync::Arc};

use hyper::{
    server::conn::{http1, http2},
    service::service_fn,
};
use hyper_util::rt::{TokioExecutor, TokioIo};
use serde_json::json;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpListener,
};
use tokio_rustls::TlsAcceptor;
use vitals_e2e::{CLUSTER, net::runtime, tls};

use super::{answer::answer, state::Api};
use crate::generator::cluster_name;

/// What an API server allows on one connection.
const STREAMS: u32 = 100;

/// Serves the fleet until the process ends, and registers its members. Gives the control plane's URL.
pub(crate) fn listen(api: &Arc<Api>) -> String {
    let mut config = tls::server_config(tls::LOOPBACK);
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    let acceptor = TlsAcceptor::from(Arc::new(config));
    let open = |member| {
        let listener = runtime().block_on(TcpListener::bind("127.0.0.1:0")).expect("a loopback port");
        let url = format!("https://{}", listener.local_addr().expect("the listener's address"));
        runtime().spawn(accept(listener, acceptor.clone(), api.clone(), member));
        url
    };
    for member in 0..api.generator.plan.clusters {
        register(api, member, &open(Some(member)));
    }
    open(None)
}

/// Creates a member's Cluster and its Secret.
fn register(api: &Api, member: usize, endpoint: &str) {
    let secret = json!({"namespace": "karmada-cluster", "name": cluster_name(member)});
    let data = json!({"token": "YW55", "caBundle": tls::ca_bundle()});
    api.generator.apply(json!({"apiVersion": "v1", "kind": "Secret", "metadata": secret, "data": data}));
    let mut cluster = CLUSTER.named(&cluster_name(member));
    cluster["spec"] = json!({"syncMode": "Push", "apiEndpoint": endpoint, "secretRef": secret});
    cluster["status"] = json!({"conditions": [{"type": "Ready", "status": "True"}]});
    api.generator.apply(cluster);
}

async fn accept(listener: TcpListener, acceptor: TlsAcceptor, api: Arc<Api>, member: Option<usize>) {
    loop {
        let Ok((socket, _)) = listener.accept().await else { continue };
        socket.set_nodelay(true).ok();
        if let Some(link) = api.link.get().filter(|link| link.leads_to(member)) {
            tokio::spawn(serve(link.clone().attach(socket), acceptor.clone(), api.clone(), member));
        } else {
            tokio::spawn(serve(socket, acceptor.clone(), api.clone(), member));
        }
    }
}

/// Serves one connection, until it ends or its member goes down.
async fn serve(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    acceptor: TlsAcceptor,
    api: Arc<Api>,
    member: Option<usize>,
) {
    let mut down = api.down.subscribe();
    tokio::select! {
        biased;
        _ = down.wait_for(|down| down.is_some() && *down == member) => {}
        _ = converse(stream, acceptor, api, member) => {}
    }
}

async fn converse(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    acceptor: TlsAcceptor,
    api: Arc<Api>,
    member: Option<usize>,
) -> Result<(), Box<dyn Error + Send + Sync>> {
    let stream = acceptor.accept(stream).await?;
    let service = service_fn(move |request| {
        let api = api.clone();
        async move { Ok::<_, Infallible>(answer(&api, member, request).await) }
    });
    if stream.get_ref().1.alpn_protocol() == Some(b"h2") {
        let mut builder = http2::Builder::new(TokioExecutor::new());
        builder.max_concurrent_streams(STREAMS).serve_connection(TokioIo::new(stream), service).await?;
    } else {
        http1::Builder::new().serve_connection(TokioIo::new(stream), service).await?;
    }
    Ok(())
}
