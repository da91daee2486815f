//! What a reconcile asks of the world, kept open until the simulation picks it.

use std::{cell::RefCell, rc::Rc, sync::Arc};

use futures::channel::oneshot;
use vitals_core::{
    Reference,
    decide::{Object, ReadError, Reader, Superseded, Write, WriteReply, Writer},
    evaluation::{Answer, Evaluation},
    outage::{PodRead, Query},
};

/// One open request, with the way back to its reconcile.
pub(crate) enum Request {
    /// From memory if it is there.
    Get(Read),
    /// From the server.
    GetLatest(Read),
    Evaluate(Evaluation, oneshot::Sender<Result<Answer, Superseded>>),
    Write(Box<Write>, oneshot::Sender<Result<WriteReply, Superseded>>),
}

pub(crate) struct Read {
    pub(crate) cluster: Option<Arc<str>>,
    pub(crate) object: Reference,
    pub(crate) reply: oneshot::Sender<Result<Object, ReadError>>,
}

/// The open requests of one reconcile.
#[derive(Clone, Default)]
pub(crate) struct OpenRequests(Rc<RefCell<Vec<Request>>>);

impl OpenRequests {
    pub(crate) fn take_any(&self, random: &mut fastrand::Rng) -> Option<Request> {
        let mut open = self.0.borrow_mut();
        let index = random.choice(0..open.len())?;
        Some(open.swap_remove(index))
    }

    async fn ask<T>(&self, request: impl FnOnce(oneshot::Sender<T>) -> Request) -> T {
        let (sender, reply) = oneshot::channel();
        self.0.borrow_mut().push(request(sender));
        reply.await.unwrap()
    }
}

impl Reader for OpenRequests {
    async fn get(&self, cluster: Option<&Arc<str>>, object: &Reference) -> Result<Object, ReadError> {
        self.ask(|reply| Request::Get(Read { cluster: cluster.cloned(), object: object.clone(), reply })).await
    }

    async fn get_whole(&self, cluster: Option<&Arc<str>>, object: &Reference) -> Result<Object, ReadError> {
        self.get(cluster, object).await
    }

    async fn pods(&self, _: &Arc<str>, _: Query) -> PodRead {
        PodRead::None
    }

    async fn evaluate(&self, evaluation: Evaluation) -> Result<Answer, Superseded> {
        self.ask(|reply| Request::Evaluate(evaluation, reply)).await
    }
}

impl Writer for OpenRequests {
    async fn get_latest(&self, cluster: Option<&Arc<str>>, object: &Reference) -> Result<Object, ReadError> {
        self.ask(|reply| Request::GetLatest(Read { cluster: cluster.cloned(), object: object.clone(), reply })).await
    }

    async fn write(&self, write: Write) -> Result<WriteReply, Superseded> {
        self.ask(|reply| Request::Write(write.into(), reply)).await
    }
}
