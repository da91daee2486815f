//! Loopback ports with TLS, HTTP/1.1 and HTTP/2, and a slow link that they can all be put behind.

use std::{convert::Infallible, error::Error, sync::Arc, time::Duration};

use hyper::{
    server::conn::{http1, http2},
    service::service_fn,
};
use hyper_util::rt::{TokioExecutor, TokioIo};
use parking_lot::Mutex;
use tokio::{
    io::{self, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, DuplexStream},
    net::{TcpListener, TcpStream},
    time::{Instant, sleep_until},
};
use tokio_rustls::TlsAcceptor;
use vitals_e2e::{net::runtime, tls};

use super::Api;

/// What an API server allows on one connection.
const STREAMS: u32 = 100;
/// How much one connection sends on a slow link before the next has its turn.
const TURN: usize = 16 << 10;
/// Time that the link was idle counts up to this much, so that late timers do not slow it further.
const BURST: Duration = Duration::from_millis(50);
/// What the proxies and sockets on the way from a distant member hold. A later reply waits behind it.
const MEMBER_BUFFER: usize = 4 << 20;

/// The way to Vitals from one member, or from all servers.
pub(super) struct Link {
    pub(super) member: Option<usize>,
    bits_per_second: u32,
    free_at: Mutex<Instant>,
}

impl Link {
    pub(super) fn new(member: Option<usize>, bits_per_second: u32) -> Self {
        Self { member, bits_per_second, free_at: Mutex::new(Instant::now()) }
    }

    /// It works below TLS, so that pings and Lease renewals wait their turn too.
    async fn carry(&self, mut socket: TcpStream, server: DuplexStream) -> io::Result<()> {
        let ((mut requests, mut client), (mut replies, mut server)) = (socket.split(), io::split(server));
        let paced = async {
            let mut buffer = vec![0; TURN];
            while let length @ 1.. = replies.read(&mut buffer).await? {
                sleep_until(self.reserve(length)).await;
                client.write_all(&buffer[..length]).await?;
            }
            Ok(())
        };
        tokio::select! {
            sent = paced => sent,
            received = io::copy(&mut requests, &mut server) => received.map(drop),
        }
    }

    fn reserve(&self, bytes: usize) -> Instant {
        let mut free_at = self.free_at.lock();
        *free_at =
            (*free_at).max(Instant::now() - BURST) + Duration::from_secs(8 * bytes as u64) / self.bits_per_second;
        *free_at
    }
}

/// Serves the control plane and each member on a port of its own, until the process ends. Gives their URLs.
pub(super) fn listen(api: &Arc<Api>) -> (String, Vec<String>) {
    let mut config = tls::server_config(tls::LOOPBACK);
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    let acceptor = TlsAcceptor::from(Arc::new(config));
    let open = |member| {
        let listener = runtime().block_on(TcpListener::bind("127.0.0.1:0")).expect("a loopback port");
        let url = format!("https://{}", listener.local_addr().expect("the listener's address"));
        runtime().spawn(accept(listener, acceptor.clone(), api.clone(), member));
        url
    };
    (open(None), (0..api.generator.plan.clusters).map(Some).map(open).collect())
}

async fn accept(listener: TcpListener, acceptor: TlsAcceptor, api: Arc<Api>, member: Option<usize>) {
    loop {
        let Ok((socket, _)) = listener.accept().await else { continue };
        socket.set_nodelay(true).ok();
        if let Some(link) = api.link.get().filter(|link| link.member.is_none() || link.member == member).cloned() {
            let (near, far) = io::duplex(if link.member.is_some() { MEMBER_BUFFER } else { TURN });
            tokio::spawn(async move { link.carry(socket, near).await });
            tokio::spawn(serve(far, acceptor.clone(), api.clone(), member));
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
        async move { Ok::<_, Infallible>(api.answer(member, request).await) }
    });
    if stream.get_ref().1.alpn_protocol() == Some(b"h2") {
        let mut builder = http2::Builder::new(TokioExecutor::new());
        builder.max_concurrent_streams(STREAMS).serve_connection(TokioIo::new(stream), service).await?;
    } else {
        http1::Builder::new().serve_connection(TokioIo::new(stream), service).await?;
    }
    Ok(())
}
