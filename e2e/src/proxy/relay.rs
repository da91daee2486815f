//! The proxy's data path: connections, and then their requests.

use std::sync::Arc;

use bytes::Bytes;
use http::Response;
use http_body_util::{BodyExt, Full};
use hyper::{
    body::Incoming,
    server::conn::{http1, http2},
    service::service_fn,
};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::{
    io::{DuplexStream, copy_bidirectional, duplex},
    net::TcpStream,
    sync::watch,
};
use tokio_rustls::TlsAcceptor;

use super::{
    events::EventStream,
    fault::Fault,
    reply::{self, Body},
    request::{Request, Verb},
    state::{Network, State},
};
use crate::{
    net::{BoxError, CLIENT, Listener},
    tls,
};

pub(super) fn listen(state: Arc<State>) -> Listener {
    let mut config = tls::server_config(tls::LOOPBACK);
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    let acceptor = TlsAcceptor::from(Arc::new(config));
    Listener::serve(move |socket| {
        let (near, far) = duplex(1 << 16);
        let carried = carry(socket, near, state.network.subscribe());
        let served = serve(far, acceptor.clone(), state.clone());
        async { tokio::join!(carried, served).1 }
    })
}

/// Plays the network. It works below TLS, so that silence swallows HTTP/2 pings too.
async fn carry(mut socket: TcpStream, mut server: DuplexStream, mut network: watch::Receiver<Network>) {
    let mut now = *network.borrow_and_update();
    if now == Network::Up {
        tokio::select! {
            biased;
            _ = network.changed() => now = *network.borrow(),
            _ = copy_bidirectional(&mut socket, &mut server) => return,
        }
    }
    drop(server);
    if now == Network::Silent {
        tokio::io::copy(&mut socket, &mut tokio::io::sink()).await.ok();
    }
}

async fn serve(stream: DuplexStream, acceptor: TlsAcceptor, state: Arc<State>) -> Result<(), BoxError> {
    let stream = acceptor.accept(stream).await?;
    let service = service_fn(move |request| answer(state.clone(), request));
    if stream.get_ref().1.alpn_protocol() == Some(b"h2") {
        http2::Builder::new(TokioExecutor::new()).serve_connection(TokioIo::new(stream), service).await?;
    } else {
        http1::Builder::new().serve_connection(TokioIo::new(stream), service).await?;
    }
    Ok(())
}

/// Records a request, and answers it.
async fn answer(state: Arc<State>, incoming: http::Request<Incoming>) -> Result<Response<Body>, BoxError> {
    let (head, body) = incoming.into_parts();
    let body = body.collect().await?.to_bytes();
    let request = Request::parse(&head, &body);
    let url = format!("{}{}", state.upstream, request.uri);
    let mut outgoing = http::Request::builder().method(head.method).uri(url).body(Full::new(body))?;
    *outgoing.headers_mut() = head.headers;

    state.record.lock().push(request.clone());
    let response = pass_on(&state, &request, outgoing).await?;
    state.note_reply(&request, response.status().as_u16());
    Ok(response)
}

/// Sends a request to the server, unless a fault has other plans.
async fn pass_on(
    state: &Arc<State>,
    request: &Request,
    outgoing: http::Request<Full<Bytes>>,
) -> Result<Response<Body>, BoxError> {
    let events = match request.verb {
        Verb::Watch => Some(EventStream::new(state.clone(), state.progress.open(request))),
        _ => None,
    };
    for rule in state.rules.strike(request, |_| true) {
        match rule.fault {
            Fault::Delay(delay) => tokio::time::sleep(delay).await,
            Fault::Hold => rule.lifted.cancelled().await,
            Fault::Status(code) => return reply::refusal(code),
            Fault::Disconnect => return Err("disconnected".into()),
            Fault::LoseReply => {
                CLIENT.request(outgoing).await?;
                return Err("reply lost".into());
            }
        }
    }
    let response = CLIENT.request(outgoing).await?;
    if let Some(events) = events
        && response.status().is_success()
    {
        Ok(response.map(|upstream| events.relay(upstream)))
    } else if state.renaming.is_some() {
        let (mut head, body) = response.into_parts();
        head.headers.remove("content-length");
        let body = state.renamed(body.collect().await?.to_bytes())?;
        Ok(Response::from_parts(head, reply::whole(body)))
    } else {
        Ok(response.map(|body| body.map_err(BoxError::from).boxed_unsync()))
    }
}
