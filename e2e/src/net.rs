//! Loopback ports, and the HTTP client and runtime behind the blocking calls.

use std::{
    error::Error,
    fmt,
    net::{Ipv4Addr, SocketAddr, TcpListener, UdpSocket},
    sync::LazyLock,
    time::Duration,
};

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::TokioExecutor,
};
use tokio::{
    net::TcpStream,
    runtime::{Builder, Runtime},
    task::JoinSet,
};
use tokio_util::task::AbortOnDropHandle;

use crate::{tls, wait::PATIENCE};

pub(crate) type BoxError = Box<dyn Error + Send + Sync>;

pub(crate) static CLIENT: LazyLock<Client<HttpsConnector<HttpConnector>, Full<Bytes>>> = LazyLock::new(|| {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    let https = HttpsConnectorBuilder::new().with_tls_config(tls::client_config()).https_or_http().enable_http1();
    Client::builder(TokioExecutor::new()).build(https.wrap_connector(tcp))
});

/// The runtime that the proxies run on. A test's own servers may use it too.
pub fn runtime() -> &'static Runtime {
    static RUNTIME: LazyLock<Runtime> =
        LazyLock::new(|| Builder::new_multi_thread().worker_threads(2).enable_all().build().expect("a runtime"));
    &RUNTIME
}

/// What a server answered.
#[derive(Debug, Default)]
pub struct Response {
    /// The HTTP status.
    pub code: u16,
    /// The body, as text.
    pub body: String,
}

/// What is at `url`, or why there was no response.
pub fn get(url: &str) -> Result<Response, String> {
    send(http::Request::get(url), String::new())
}

/// The response to any request, or why there was none.
pub fn send(request: http::request::Builder, body: String) -> Result<Response, String> {
    send_within(PATIENCE, request, body)
}

pub(crate) fn send_within(
    patience: Duration,
    request: http::request::Builder,
    body: String,
) -> Result<Response, String> {
    let exchange = async {
        let response = CLIENT.request(request.body(body.into())?).await?;
        let code = response.status().as_u16();
        let body = response.into_body().collect().await?.to_bytes();
        Ok::<_, BoxError>(Response { code, body: String::from_utf8_lossy(&body).into_owned() })
    };
    runtime().block_on(async { tokio::time::timeout(patience, exchange).await? }).map_err(|error| format!("{error:?}"))
}

/// A server on a loopback port. Dropping it closes the port and every connection.
pub(crate) struct Listener {
    pub(crate) address: SocketAddr,
    _task: AbortOnDropHandle<()>,
}

impl Listener {
    pub(crate) fn serve<F>(connection: impl Fn(TcpStream) -> F + Send + 'static) -> Self
    where
        F: Future<Output = Result<(), BoxError>> + Send + 'static,
    {
        let listener = runtime().block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).expect("a loopback port");
        let address = listener.local_addr().expect("the listener's address");
        let task = runtime().spawn(async move {
            let mut connections = JoinSet::new();
            loop {
                let Ok((socket, _)) = listener.accept().await else { continue };
                socket.set_nodelay(true).ok();
                connections.spawn(connection(socket));
                while connections.try_join_next().is_some() {}
            }
        });
        Self { address, _task: AbortOnDropHandle::new(task) }
    }
}

/// A loopback address that is kept free for a child process to listen on. Prints as `127.0.0.1:PORT`.
#[derive(Debug)]
pub struct Address {
    socket: SocketAddr,
    /// Holding the UDP port of the same number tells other test runs that the TCP port is taken.
    _claim: UdpSocket,
}

impl Address {
    /// Picks from below the ephemeral range, where no outgoing connection can take the port first.
    pub fn reserve() -> Self {
        let claim = |_| {
            let socket = SocketAddr::from((Ipv4Addr::LOCALHOST, fastrand::u16(20_000..32_000)));
            let claim = UdpSocket::bind(socket).ok()?;
            TcpListener::bind(socket).ok()?;
            Some(Self { socket, _claim: claim })
        };
        (0..1000).find_map(claim).expect("a free port")
    }

    /// The port alone.
    pub fn port(&self) -> u16 {
        self.socket.port()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.socket.fmt(f)
    }
}
