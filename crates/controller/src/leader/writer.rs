//! Writes to the control plane that only the leader may make.

use bytes::Bytes;
use vitals_client::{Body, Client, Error, Returning};

use super::fence::Fence;

pub(crate) struct Writer {
    pub(crate) client: Client,
    pub(crate) fence: Fence,
}

impl Writer {
    /// Writes, unless the Lease may have passed on. The fence is asked last, since the wait for a turn can be long.
    pub(crate) async fn write(&self, path: &str, body: Body, returning: Returning) -> Result<Bytes, Error> {
        self.client.wait_for_turn().await;
        if !self.fence.is_open() {
            return Err(Error::Unreachable("this process is not the leader".into()));
        }
        self.client.write(path, body, returning).await
    }
}
