//! The proxy's data path: connections, then requests, then the events of a watch.

use std::sync::Arc;

use bytes::{Bytes, BytesMut};
use futures::{TryStreamExt, stream};
use http::{Response, StatusCode};
use http_body_util::{BodyExt, Full, StreamBody, combinators::UnsyncBoxBody};
use hyper::{
    body::{Frame, Incoming},
    server::conn::{http1, http2},
    service::service_fn,
};
use hyper_util::rt::{TokioExecutor, TokioIo};
use serde_json::{Value, json};
use tokio::{
    io::{DuplexStream, copy_bidirectional, duplex},
    net::{TcpListener, TcpStream},
    sync::watch,
    task::JoinSet,
};
use tokio_rustls::TlsAcceptor;

use super::{Fault, Network, Request, State, Verb};
use crate::{
    net::{BoxError, CLIENT},
    tls,
};

type Body = UnsyncBoxBody<Bytes, BoxError>;

pub(super) async fn listen(listener: TcpListener, state: Arc<State>) {
    let mut config = tls::server_config(tls::LOOPBACK);
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    let acceptor = TlsAcceptor::from(Arc::new(config));
    let mut connections = JoinSet::new();
    loop {
        let Ok((socket, _)) = listener.accept().await else { continue };
        let (near, far) = duplex(1 << 16);
        connections.spawn(carry(socket, near, state.network.subscribe()));
        let served = serve(far, acceptor.clone(), state.clone());
        connections.spawn(async { served.await.unwrap_or_default() });
        while connections.try_join_next().is_some() {}
    }
}

/// Plays the network. It works below TLS, so that silence swallows HTTP/2 pings too.
async fn carry(mut socket: TcpStream, mut server: DuplexStream, mut network: watch::Receiver<Network>) {
    socket.set_nodelay(true).ok();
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

async fn answer(state: Arc<State>, incoming: http::Request<Incoming>) -> Result<Response<Body>, BoxError> {
    let (head, body) = incoming.into_parts();
    let body = body.collect().await?.to_bytes();
    let request = Request::parse(&head, &body);
    let mut outgoing = http::Request::builder()
        .method(head.method)
        .uri(format!("{}{}", state.upstream, request.uri))
        .body(Full::new(body))?;
    *outgoing.headers_mut() = head.headers;

    let index = {
        let mut record = state.record.lock();
        record.push(request.clone());
        record.len() - 1
    };
    let arrived = request.at;
    let response = pass_on(&state, request, outgoing).await?;
    if let Some(recorded) = state.record.lock().get_mut(index).filter(|recorded| recorded.at == arrived) {
        recorded.code = Some(response.status().as_u16());
    }
    Ok(response)
}

async fn pass_on(
    state: &Arc<State>,
    request: Request,
    outgoing: http::Request<Full<Bytes>>,
) -> Result<Response<Body>, BoxError> {
    let expiry = state.expiry.subscribe();
    for rule in state.rules.strike(&request, |_| true) {
        match rule.fault {
            Fault::Delay(delay) => tokio::time::sleep(delay).await,
            Fault::Hold => rule.lifted.cancelled().await,
            Fault::Status(code) => return refuse(code),
            Fault::Disconnect => return Err("disconnected".into()),
            Fault::LoseReply => return CLIENT.request(outgoing).await.map(|_| Err("reply lost".into()))?,
        }
    }
    let response = CLIENT.request(outgoing).await?;
    if request.verb == Verb::Watch && response.status().is_success() {
        let state = state.clone();
        Ok(response.map(|upstream| Watch { state, request, upstream, expiry, partial: BytesMut::new() }.into_body()))
    } else if state.renaming.is_some() {
        let (mut head, body) = response.into_parts();
        head.headers.remove("content-length");
        let body = Full::from(renamed(state, body.collect().await?.to_bytes())?);
        Ok(Response::from_parts(head, body.map_err(BoxError::from).boxed_unsync()))
    } else {
        Ok(response.map(|body| body.map_err(BoxError::from).boxed_unsync()))
    }
}

fn renamed(state: &State, text: Bytes) -> Result<Bytes, BoxError> {
    let Some((from, to)) = &state.renaming else { return Ok(text) };
    Ok(str::from_utf8(&text)?.replace(from, to).into())
}

fn refuse(code: u16) -> Result<Response<Body>, BoxError> {
    let mut response = Response::builder().status(code).header("content-type", "application/json");
    if code == StatusCode::TOO_MANY_REQUESTS {
        response = response.header("retry-after", "1");
    }
    Ok(response.body(Full::from(failure(code).to_string()).map_err(BoxError::from).boxed_unsync())?)
}

fn failure(code: u16) -> Value {
    let reason = match code {
        410 => "Expired",
        422 => "Invalid",
        500 => "InternalError",
        _ => StatusCode::from_u16(code).ok().and_then(|code| code.canonical_reason()).unwrap_or_default(),
    };
    json!({
        "apiVersion": "v1",
        "kind": "Status",
        "metadata": {},
        "status": "Failure",
        "code": code,
        "reason": reason.replace(' ', ""),
        "message": "a fault injected by the test",
    })
}

struct Watch {
    state: Arc<State>,
    request: Request,
    upstream: Incoming,
    expiry: watch::Receiver<()>,
    /// Only whole events are passed on, so that the proxy can put in one of its own.
    partial: BytesMut,
}

impl Watch {
    fn into_body(self) -> Body {
        let chunks = stream::try_unfold(Some(self), |watch| async {
            let Some(mut watch) = watch else { return Ok(None) };
            let mut expiry = watch.expiry.clone();
            tokio::select! {
                biased;
                Ok(()) = expiry.changed() => {
                    Ok(Some((format!("{}\n", json!({"type": "ERROR", "object": failure(410)})).into(), None)))
                }
                events = watch.next_events() => events.map(|events| events.map(|events| (events, Some(watch)))),
            }
        });
        StreamBody::new(chunks.map_ok(Frame::data)).boxed_unsync()
    }

    async fn next_events(&mut self) -> Result<Option<Bytes>, BoxError> {
        while let Some(frame) = self.upstream.frame().await {
            self.partial.extend_from_slice(&frame?.into_data().unwrap_or_default());
            if let Some(end) = self.partial.iter().rposition(|byte| *byte == b'\n') {
                for rule in self.state.rules.strike(&self.request, |fault| matches!(fault, Fault::Hold)) {
                    rule.lifted.cancelled().await;
                }
                return renamed(&self.state, self.partial.split_to(end + 1).freeze()).map(Some);
            }
        }
        Ok(None)
    }
}
