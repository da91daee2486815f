//! One read of a namespace, or of a whole member, that serves all the copies in it.

use std::{collections::HashSet, time::Duration};

use http::StatusCode;
use jiff::Timestamp;
use serde_json::Deserializer;
use tokio::time::sleep;
use vitals_client::{Client, Error, Resource, Scope};
use vitals_core::{
    Kind,
    outage::{Inventory, PodRead, Query, Reach, Surroundings, Unread},
};

/// With copies to look into in more namespaces than this, one list of the whole member takes fewer requests.
pub const MOST_NAMESPACES: usize = 32;
/// How many pods make a page of about the usual size.
const FIRST_PAGE: usize = 250;

/// Reads from one member, one request at a time.
pub struct PodLister {
    client: Client,
    /// The pause after each request.
    pause: Duration,
    /// Whether a request has had no answer. No more are made then.
    is_silent: bool,
}

/// When a read lists pods for the sake of Jobs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum JobPods {
    /// Only if the Jobs leave a doubt about a copy that the read is made for.
    IfInDoubt,
    /// In any case, so that the result also serves other copies with the same reach.
    Always,
}

/// What one read has found.
#[derive(Default)]
pub struct Listed {
    inventory: Inventory,
    /// Why the pods could not be listed, if they could not.
    pods_failure: Option<Unread>,
    /// Why the Jobs could not be listed, if they could not.
    jobs_failure: Option<Unread>,
}

/// The namespace to read for a copy. Empty stands for all.
pub fn namespace_of(query: &Query) -> &str {
    // The Events of an object at cluster scope are in `default`.
    if query.namespace.is_empty() && query.reach == Reach::Events { "default" } else { &query.namespace }
}

impl Listed {
    /// What the read shows of one copy. `clock` is the member's time, if the times that it reports are to count.
    pub fn evidence(&self, query: &Query, clock: Option<Timestamp>) -> PodRead {
        let failure = match query.reach {
            Reach::Events => None,
            Reach::Jobs => self.jobs_failure,
            _ => self.pods_failure,
        };
        match failure {
            Some(why) => PodRead::Failed(why),
            None => PodRead::Found(Surroundings::at(self.inventory.surroundings(query), clock).into()),
        }
    }
}

impl From<Inventory> for Listed {
    fn from(inventory: Inventory) -> Self {
        Self { inventory, ..Self::default() }
    }
}

impl PodLister {
    /// A lister that pauses after each request, and gives up on a member that is silent for longer than `patience`.
    pub fn new(client: &Client, pause: Duration, patience: Duration) -> Self {
        Self { client: client.with_patience(patience), pause, is_silent: false }
    }

    /// Reads what `queries` need of a `namespace`, or if that is empty, of the whole member.
    pub async fn read(&mut self, namespace: &str, queries: &[&Query], job_pods: JobPods) -> Listed {
        let mut listed = Listed::default();
        let inventory = &mut listed.inventory;
        let scope = Scope { namespace: namespace.into(), first_page: Some(FIRST_PAGE), ..Scope::default() };
        let reaches = |reach| queries.iter().any(|query| query.reach == reach);

        if reaches(Reach::Jobs) {
            let jobs = Resource::known(Kind::new("batch/v1", "Job"));
            listed.jobs_failure = self.list(&jobs, &scope, |json| inventory.add_job(&mut json_of(json))).await.err();
        }
        let needs_pods = queries.iter().any(|query| match query.reach {
            Reach::Events => false,
            Reach::Jobs => job_pods == JobPods::Always || inventory.has_doubtful_job(query),
            _ => true,
        });
        if needs_pods {
            let pods = Resource::known(Kind::new("v1", "Pod"));
            listed.pods_failure = self.list(&pods, &scope, |json| inventory.add_pod(&mut json_of(json))).await.err();
        }
        if reaches(Reach::AnyOwner) {
            self.read_owners(inventory, &scope, |_| true).await;
        } else if reaches(Reach::ReplicaSets) {
            self.read_owners(inventory, &scope, |kind| kind.name() == "ReplicaSet").await;
        }
        if needs_pods || reaches(Reach::Events) {
            let events = Resource::known(Kind::new("v1", "Event"));
            let warnings = Scope { fields: "type=Warning".into(), ..scope };
            // Events only add to a cause, so the rest stands without them.
            _ = self.list(&events, &warnings, |json| inventory.add_event(&mut json_of(json))).await;
        }
        listed
    }

    /// Follows the pods that are not well up to their owners, through the kinds that are `wanted`.
    async fn read_owners(&mut self, inventory: &mut Inventory, scope: &Scope, wanted: impl Fn(&Kind) -> bool) {
        let scope = Scope { metadata_only: true, ..scope.clone() };
        let mut listed = HashSet::new();
        for _ in 0..Inventory::MOST_LEVELS {
            for kind in inventory.missing_kinds() {
                if !wanted(&kind) || listed.contains(&kind) {
                    continue;
                }
                listed.insert(kind.clone());
                let Some(resource) = self.resource(&kind).await else { continue };
                // The pods of an owner that cannot be listed are left unattributed.
                _ = self.list(&resource, &scope, |json| inventory.add_owner(&kind, &mut json_of(json))).await;
            }
        }
    }

    /// The kinds of Kubernetes' own workloads need no discovery.
    async fn resource(&mut self, kind: &Kind) -> Option<Resource> {
        if matches!(kind.group(), "apps" | "batch") {
            return Some(Resource::known(kind.clone()));
        }
        let client = self.client.clone();
        self.request(client.discover(kind)).await.ok()
    }

    async fn list(&mut self, resource: &Resource, scope: &Scope, mut each: impl FnMut(&str)) -> Result<(), Unread> {
        let client = self.client.clone();
        let mut token = String::new();
        loop {
            token = self.request(client.page(resource, scope, &token, |object| each(object.json))).await?;
            if token.is_empty() {
                return Ok(());
            }
        }
    }

    /// Makes one request and pauses, unless the member has been silent on an earlier one.
    async fn request<T>(&mut self, request: impl Future<Output = Result<T, Error>>) -> Result<T, Unread> {
        if self.is_silent {
            return Err(Unread::Unanswered);
        }
        let answer = request.await;
        sleep(self.pause).await;
        let error = match answer {
            Ok(value) => return Ok(value),
            Err(error) => error,
        };
        tracing::debug!("cannot read what lies behind a verdict: {error}");
        self.is_silent = matches!(error, Error::Unreachable(_));
        Err(if error.is(StatusCode::FORBIDDEN) { Unread::Forbidden } else { Unread::Unanswered })
    }
}

fn json_of(text: &str) -> Deserializer<serde_json::de::StrRead<'_>> {
    Deserializer::from_str(text)
}
