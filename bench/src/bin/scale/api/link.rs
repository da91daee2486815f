//! A slow link that connections can be put behind.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{
    io::{self, AsyncReadExt, AsyncWriteExt, DuplexStream},
    net::TcpStream,
    time::{Instant, sleep_until},
};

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

    /// Whether the connections to a member, or with `None` to the control plane, go over this link.
    pub(super) fn leads_to(&self, server: Option<usize>) -> bool {
        self.member.is_none() || self.member == server
    }

    /// Puts the link between a client's socket and the stream that this gives, which is to be served.
    pub(super) fn attach(self: Arc<Self>, socket: TcpStream) -> DuplexStream {
        let buffer = if self.member.is_some() { MEMBER_BUFFER } else { TURN };
        let (near, far) = io::duplex(buffer);
        tokio::spawn(async move { self.carry(socket, near).await });
        far
    }

    /// It works below TLS, so that pings and Lease renewals wait their turn too.
    async fn carry(&self, mut socket: TcpStream, server: DuplexStream) -> io::Result<()> {
        let (mut requests, mut client) = socket.split();
        let (mut replies, mut server) = io::split(server);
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

    /// Gives the time by which this many more bytes will have crossed.
    fn reserve(&self, bytes: usize) -> Instant {
        let mut free_at = self.free_at.lock();
        *free_at =
            (*free_at).max(Instant::now() - BURST) + Duration::from_secs(8 * bytes as u64) / self.bits_per_second;
        *free_at
    }
}
