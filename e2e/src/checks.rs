//! What must hold at the end of every test.

use serde_json::Value;

use crate::{
    consistency,
    document::{entries, text},
    fleet::Fleet,
    proxy::{Request, Requests, Verb, listing},
    rest::{self, Until},
};

/// Checks on what Vitals has written to a [`Fleet`].
pub trait Checks {
    /// Every write that Vitals has attempted on the control plane, Events included and Leases aside.
    fn writes(&self) -> Vec<Request>;

    /// How many writes Vitals has attempted to one resource, such as `works`.
    fn writes_to(&self, resource: &str) -> usize;

    /// Waits until Vitals has seen every change, and has nothing queued, in flight or due. If Vitals does not come to
    /// say so, as while a member is down or a rule is held, this is [`Self::assert_at_rest_for_a_while`].
    ///
    /// Also checks that no write so far went to a member, changed anything but a status, or lacked a version guard.
    #[track_caller]
    fn assert_at_rest(&self);

    /// Like [`Self::assert_at_rest`], but does not take Vitals' word: it waits for the writes to end, and checks that
    /// none follows, which takes four seconds. It is for tests about rest itself, and for those in which something
    /// else, such as [`keep_doing`](crate::keep_doing), answers Vitals' writes.
    #[track_caller]
    fn assert_at_rest_for_a_while(&self);

    /// Checks that every Work's status describes its manifest, and that every binding's status is what its Works give.
    /// It is for tests in which something, Vitals or the test, does all the work of `bindingStatus`.
    #[track_caller]
    fn assert_consistent(&self);

    /// [`Self::assert_at_rest`], then [`Self::assert_consistent`].
    #[track_caller]
    fn assert_settled(&self) {
        self.assert_at_rest();
        self.assert_consistent();
    }

    /// [`Self::assert_at_rest_for_a_while`], then [`Self::assert_consistent`].
    #[track_caller]
    fn assert_settled_for_a_while(&self) {
        self.assert_at_rest_for_a_while();
        self.assert_consistent();
    }
}

impl Checks for Fleet {
    fn writes(&self) -> Vec<Request> {
        self.control_plane().proxy().requests(Requests::writes())
    }

    fn writes_to(&self, resource: &str) -> usize {
        self.control_plane().proxy().requests(Requests::writes().to(resource)).len()
    }

    fn assert_at_rest(&self) {
        rest::check(self, Until::Idle);
        check_writes(self);
    }

    fn assert_at_rest_for_a_while(&self) {
        rest::check(self, Until::TimeIsUp);
        check_writes(self);
    }

    fn assert_consistent(&self) {
        consistency::check(self.control_plane());
    }
}

#[track_caller]
fn check_writes(fleet: &Fleet) {
    let mut unsafe_writes = fleet.writes();
    unsafe_writes.retain(|write| !is_bookkeeping(write) && !is_guarded_status(write));
    assert!(unsafe_writes.is_empty(), "not a status under a version guard:{}", listing(&unsafe_writes));
    for member in fleet.members() {
        let writes = member.proxy().requests(Requests::all().matching(Request::is_write));
        assert!(writes.is_empty(), "written to {}:{}", member.name(), listing(&writes));
    }
}

/// Whether a write is an Event, the record of kinds, or a policy's own status.
fn is_bookkeeping(write: &Request) -> bool {
    match write.resource.as_str() {
        "events" => true,
        "configmaps" => text(&write.body["metadata"]["name"]).ends_with("-kinds"),
        "statuspolicies" => write.subresource == "status",
        _ => false,
    }
}

/// Whether a write is a JSON patch that names the object's version, and changes only its status.
fn is_guarded_status(write: &Request) -> bool {
    let steps = entries(&write.body);
    write.verb == Verb::Patch
        && steps.iter().any(|step| step["path"] == "/metadata/resourceVersion")
        && steps.iter().all(changes_only_status)
}

fn changes_only_status(step: &Value) -> bool {
    let path = text(&step["path"]);
    let is_guard = step["op"] == "test" || path == "/metadata/resourceVersion" || path == "/metadata/uid";
    is_guard || path == "/status" || path.starts_with("/status/")
}
