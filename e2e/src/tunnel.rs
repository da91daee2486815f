//! A forward proxy, as a Cluster's `proxyURL` names one.

use std::{net::SocketAddr, sync::Arc};

use parking_lot::Mutex;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, copy_bidirectional},
    net::TcpStream,
};

use crate::{
    net::{BoxError, Listener},
    server::Server,
};

/// An HTTP proxy that answers `CONNECT` for one server and no other. It runs until it is dropped.
pub struct Tunnel {
    listener: Listener,
    route: Arc<Route>,
}

/// Where a tunnel leads, and for whom.
struct Route {
    /// The host and port that a caller must ask for.
    name: String,
    target: SocketAddr,
    /// The header line that a caller must send.
    password: String,
    admitted: Mutex<Vec<Vec<String>>>,
}

impl Tunnel {
    /// One that leads to the proxy of `server`, for callers that send the header line `password`, such as `key: value`.
    pub fn to(server: &Server, password: &str) -> Self {
        let target = server.proxy().address();
        Self::resolving(&target.to_string(), target, password)
    }

    /// One that leads to `target` when it is asked for `name`, a host and port that nothing else knows.
    pub fn resolving(name: &str, target: SocketAddr, password: &str) -> Self {
        let route = Route { name: name.to_owned(), target, password: password.to_owned(), admitted: Mutex::default() };
        let route = Arc::new(route);
        let served = route.clone();
        let listener = Listener::serve(move |socket| relay(socket, served.clone()));
        Self { listener, route }
    }

    /// Its host and port.
    pub fn address(&self) -> SocketAddr {
        self.listener.address
    }

    /// The header lines of each `CONNECT` that it has let through, with the names in lower case.
    pub fn admitted(&self) -> Vec<Vec<String>> {
        self.route.admitted.lock().clone()
    }
}

async fn relay(socket: TcpStream, route: Arc<Route>) -> Result<(), BoxError> {
    let mut lines = BufReader::new(socket).lines();
    let request = lines.next_line().await?.unwrap_or_default();
    let mut headers = Vec::new();
    while let Some((name, value)) = lines.next_line().await?.unwrap_or_default().split_once(':') {
        headers.push(format!("{}: {}", name.to_lowercase(), value.trim()));
    }
    let mut caller = lines.into_inner();
    if request != format!("CONNECT {} HTTP/1.1", route.name) {
        caller.write_all(b"HTTP/1.1 403 Forbidden\r\n\r\n").await?;
    } else if !headers.contains(&route.password) {
        caller.write_all(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n").await?;
    } else {
        route.admitted.lock().push(headers);
        let mut server = TcpStream::connect(route.target).await?;
        caller.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
        copy_bidirectional(&mut caller, &mut server).await?;
    }
    Ok(())
}
