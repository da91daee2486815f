//! Who may write: the election, and the one way to the control plane for every write but the Lease's.

mod lease;
mod liveness;

use bytes::Bytes;
pub(crate) use lease::{Candidate, Fence, without_election};
pub use liveness::{is_alive, namespaces_with_agents};

use vitals_client::{Body, Client, Error, Returning};

pub(crate) struct Writer {
    pub client: Client,
    pub(crate) fence: Fence,
}

impl Writer {
    /// Writes, unless the Lease may have passed on.
    pub(crate) async fn write(&self, path: &str, body: Body, returning: Returning) -> Result<Bytes, Error> {
        self.client.wait_for_turn().await;
        if !self.fence.is_open() {
            return Err(Error::Unreachable("this process is not the leader".into()));
        }
        self.client.write(path, body, returning).await
    }
}
